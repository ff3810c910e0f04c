package io.github.randomfeatures.tuning;

/** The scalings of {@code zoo.Scaling}, which documents them, for the packages below the zoo. */
public enum InputScaling {
    NONE,
    COMMON,
    STANDARD,
    RANKS,
    BINS;

    /** Returns whether each column is transformed by an affine function. */
    public boolean isAffine() {
        return this != RANKS && this != BINS;
    }
}

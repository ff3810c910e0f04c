package io.github.randomfeatures.limits;

import java.util.Locale;

/** The losses of Section 1, for a prediction f and a label y. All except {@link #SQUARED} require labels of ±1. */
public enum PointLoss {
    /** 1 if yf ≤ 0. */
    ZERO_ONE,
    /** 1 if yf ≤ 1. */
    MARGIN,
    /** max(0, 1 − yf). */
    HINGE,
    /** (f − y)² / 2, with the paper's factor of one half. */
    SQUARED;

    public double of(double prediction, double label) {
        return switch (this) {
            case ZERO_ONE -> prediction * label <= 0 ? 1 : 0;
            case MARGIN -> prediction * label <= 1 ? 1 : 0;
            case HINGE -> Math.max(0, 1 - prediction * label);
            case SQUARED -> (prediction - label) * (prediction - label) / 2;
        };
    }

    /** Returns the name that precedes "loss" in a sentence, such as "hinge" or "0/1". */
    public String getDisplayName() {
        return this == ZERO_ONE ? "0/1" : name().toLowerCase(Locale.ROOT);
    }

    boolean isConvex() {
        return this == HINGE || this == SQUARED;
    }

    /** Returns the mean loss of {@code predictions} multiplied by {@code scale}. */
    double computeMean(double scale, double[] predictions, double[] labels) {
        double sum = 0;
        for (int i = 0; i < labels.length; i++) {
            sum += of(scale * predictions[i], labels[i]);
        }
        return sum / labels.length;
    }
}

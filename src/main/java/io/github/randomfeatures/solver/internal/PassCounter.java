package io.github.randomfeatures.solver.internal;

/** Counts a fit's passes over the features against its limit. */
final class PassCounter {
    private final int maxPassCount;
    private int passCount;

    PassCounter(int maxPassCount) {
        this.maxPassCount = maxPassCount;
    }

    /** Increments the count and returns true, or returns false if the limit is reached. */
    boolean tryIncrement() {
        if (isExhausted()) {
            return false;
        }
        passCount++;
        return true;
    }

    boolean isExhausted() {
        return passCount >= maxPassCount;
    }

    int getPassCount() {
        return passCount;
    }
}

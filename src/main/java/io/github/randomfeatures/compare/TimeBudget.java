package io.github.randomfeatures.compare;

/** A time limit in seconds, measured from the {@link System#nanoTime} value {@code startNanos}. */
record TimeBudget(long startNanos, double limitSeconds) {
    static TimeBudget startTimer(double seconds) {
        return new TimeBudget(System.nanoTime(), seconds);
    }

    double getElapsedSeconds() {
        return (double) (System.nanoTime() - startNanos) / 1e9;
    }

    double getRemainingSeconds() {
        return limitSeconds - getElapsedSeconds();
    }
}

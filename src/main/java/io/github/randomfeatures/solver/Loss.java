package io.github.randomfeatures.solver;

/** The loss of a score f for a target y. In classification, y is −1 or +1. */
public enum Loss {
    /** max(0, 1 − yf)², the default. */
    SQUARED_HINGE,
    /** max(0, 1 − yf), the classical SVM. */
    HINGE,
    /** (f − y)²: ridge regression, and the only loss for real targets. */
    SQUARED,
    /** log(1 + exp(−yf)). */
    LOGISTIC;

    public double value(double y, double f) {
        double slack = Math.max(0, 1 - y * f);
        return switch (this) {
            case SQUARED_HINGE -> slack * slack;
            case HINGE -> slack;
            case SQUARED -> (f - y) * (f - y);
            case LOGISTIC -> Math.max(0, -y * f) + Math.log1p(Math.exp(-Math.abs(f)));
        };
    }

    /** Returns the derivative with respect to {@code f}. For the hinge loss at yf = 1, it returns 0. */
    public double computeDerivative(double y, double f) {
        return switch (this) {
            case SQUARED_HINGE -> -2 * y * Math.max(0, 1 - y * f);
            case HINGE -> y * f < 1 ? -y : 0;
            case SQUARED -> 2 * (f - y);
            case LOGISTIC -> -y / (1 + Math.exp(y * f));
        };
    }
}

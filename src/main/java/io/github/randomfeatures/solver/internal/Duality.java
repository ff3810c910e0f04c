package io.github.randomfeatures.solver.internal;

import io.github.randomfeatures.solver.Loss;

/**
 * The dual form of each loss. Each row has a dual variable a, and w = Σ a x. At the optimum, a is −c times the
 * derivative of the loss, where the row's cost c is C times its weight.
 */
final class Duality {
    private static final int MAX_LOGISTIC_ITERATIONS = 30;

    private Duality() {}

    /** Returns the second derivative of {@code loss} at the score where its first derivative is {@code slope}. */
    static double computeCurvature(Loss loss, double slope) {
        return switch (loss) {
            case SQUARED_HINGE -> slope == 0 ? 0 : 2;
            case HINGE -> 0;
            case SQUARED -> 2;
            case LOGISTIC -> Math.abs(slope) * (1 - Math.abs(slope));
        };
    }

    /** Returns whether rows outside the margin have zero dual variables. */
    static boolean hasMargin(Loss loss) {
        return loss == Loss.SQUARED_HINGE || loss == Loss.HINGE;
    }

    /** Returns one row's term of the dual objective, −c·loss*(−a/c), for a feasible {@code a}. */
    static double computeDualValue(Loss loss, double y, double a, double c) {
        if (a == 0) {
            return 0;
        }
        return switch (loss) {
            case SQUARED_HINGE, SQUARED -> a * y - a * a / (4 * c);
            case HINGE -> a * y;
            case LOGISTIC -> {
                double p = a * y / c;
                yield p >= 1 ? 0 : -c * (p * Math.log(p) + (1 - p) * Math.log1p(-p));
            }
        };
    }

    /**
     * Returns the optimal dual variable of one row, where changing {@code a} by δ changes the score {@code f} by qδ.
     */
    static double solveCoordinate(Loss loss, double y, double a, double c, double f, double q) {
        return switch (loss) {
            case SQUARED -> 2 * c * (y - f + q * a) / (1 + 2 * c * q);
            case SQUARED_HINGE -> y * Math.max(0, y * solveCoordinate(Loss.SQUARED, y, a, c, f, q));
            case HINGE -> y * Math.min(c, Math.max(0, y * a + (1 - y * f) / q));
            case LOGISTIC -> y * c * solveLogisticEquation(y * (f - q * a), q * c);
        };
    }

    /** Solves p = sigmoid(−margin − gain·p) by Newton's method on the logit t of p. */
    private static double solveLogisticEquation(double margin, double gain) {
        // The equation is convex for t < 0 and concave for t > 0, so an iterate between 0 and the root cannot
        // overshoot.
        double t = Math.min(-margin, Math.max(-margin - gain, 0));
        double p = sigmoid(t);
        for (int i = 0; i < MAX_LOGISTIC_ITERATIONS; i++) {
            double step = (t + margin + gain * p) / (1 + gain * p * (1 - p));
            t -= step;
            p = sigmoid(t);
            if (Math.abs(step) < 1e-4) {
                break;
            }
        }
        return p;
    }

    private static double sigmoid(double t) {
        return 1 / (1 + Math.exp(-t));
    }
}

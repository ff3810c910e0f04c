package io.github.randomfeatures.limits;

import io.github.randomfeatures.linalg.Blas;
import io.github.randomfeatures.linalg.Matrices;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Precision;
import io.github.randomfeatures.linalg.Vectors;
import java.util.Arrays;

/**
 * Tightens the {@link Spectrum} bound by increasing the weights of the hypotheses with the largest losses.
 *
 * <p>The maximum loss is at least any weighted mean, so every weighting gives a valid bound. By the minimax theorem,
 * the optimal weighting gives the probabilistic dimension complexity. Multiplicative updates approach it within a fixed
 * budget of floating-point operations.
 */
final class Reweighting {
    private static final double FLOP_BUDGET = 2e10;
    private static final int MAX_STEPS = 300;

    private Reweighting() {}

    /** Returns a certified lower bound on the dimension that is at least {@code initialBound}. */
    static int computeLowerBound(HypothesisClass hypotheses, double epsilon, int initialBound) {
        double gramSize = Math.min(hypotheses.size(), hypotheses.getPointCount());
        double flopsPerStep =
                gramSize * gramSize * (4 * gramSize + Math.max(hypotheses.size(), hypotheses.getPointCount()));
        int stepCount = (int) Math.max(3, Math.min(MAX_STEPS, FLOP_BUDGET / flopsPerStep));
        double[] weights = Vectors.createFilled(hypotheses.size(), 1);
        double[] totalLosses = new double[weights.length];
        int bound = initialBound;
        for (int step = 1; step <= stepCount && bound < gramSize; step++) {
            double[] losses;
            try (PrincipalAxes directions = computeWeightedAxes(hypotheses, weights)) {
                bound = Math.max(bound, new Spectrum(directions.eigenvalues(), hypotheses).lowerBound(epsilon));
                losses = computeProjectionLosses(hypotheses, directions.vectors(), bound);
            }
            Vectors.add(1, losses, totalLosses);
            double maxLoss = losses[Vectors.argmax(losses)];
            // This subspace, or a uniform mixture of all so far, reaches epsilon, so the bound is tight.
            if (maxLoss <= epsilon || totalLosses[Vectors.argmax(totalLosses)] <= step * epsilon) {
                break;
            }
            double learningRate = 3 / Math.sqrt(step);
            Arrays.setAll(weights, h -> weights[h] * Math.exp(learningRate * (losses[h] / maxLoss - 1)));
        }
        return bound;
    }

    private static PrincipalAxes computeWeightedAxes(HypothesisClass hypotheses, double[] weights) {
        double totalWeight = Arrays.stream(weights).sum();
        try (Matrix weighted = hypotheses.getValues().copy(Precision.DOUBLE)) {
            RowScaling.scaleRows(weighted, h -> Math.sqrt(weights[h] / totalWeight));
            return PrincipalAxes.computeAxes(1.0 / hypotheses.getPointCount(), weighted);
        }
    }

    private static double[] computeProjectionLosses(HypothesisClass hypotheses, Matrix directions, int dimension) {
        Matrix leadingDirections =
                directions.sliceRows(Math.max(0, directions.getRowCount() - dimension), directions.getRowCount());
        double[] losses = new double[hypotheses.size()];
        try (Matrix coefficients = Matrices.multiplyTransposed(
                1 / Math.sqrt(hypotheses.getPointCount()), hypotheses.getValues(), leadingDirections)) {
            Arrays.setAll(
                    losses,
                    h -> Math.max(0, hypotheses.getSquaredNorm(h) - Blas.dot(coefficients, h, coefficients, h)) / 2);
        }
        return losses;
    }
}

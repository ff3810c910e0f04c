package io.github.randomfeatures.solver.internal;

import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Vectors;
import java.util.Arrays;

/** Runs one line search per problem in shared passes. Iterations read only the scores, not the features. */
final class LineSearch {
    private static final int MAX_ITERATIONS = 60;
    // Each iteration is a job on a cluster, so a correction within these tolerances is applied without another
    // iteration.
    private static final double STEP_TOLERANCE = 0.1;
    private static final double DUAL_SUM_TOLERANCE = 1e-3;

    private LineSearch() {}

    /** Updates {@code weights} and the scores to the approximate minimum along each of {@code directions}. */
    static void minimiseAlongDirections(
            FeatureRows rows, DualVariableFunction dualFunction, double[][] weights, double[][] directions) {
        try (Matrix vectors = Matrix.fromRows(rows.getPrecision(), directions)) {
            rows.update(block -> block.multiply(vectors, block.scoreDirections));
        }
        minimise(rows, dualFunction, weights, directions, 1);
    }

    /** Optimises the intercepts, so that the dual variables implied by the scores sum to zero. */
    static void optimiseIntercepts(
            FeatureRows rows, DualVariableFunction dualFunction, double[][] weights, double constant) {
        double[][] directions = new double[weights.length][rows.getFeatureCount() + 1];
        Arrays.stream(directions).forEach(direction -> direction[rows.getFeatureCount()] = 1 / constant);
        rows.update(block -> Arrays.stream(block.scoreDirections).forEach(steps -> Arrays.fill(steps, 1)));
        minimise(rows, dualFunction, weights, directions, 0);
    }

    /** Finds the root of the directional derivative by Newton's method, safeguarded by a bracket. */
    private static void minimise(
            FeatureRows rows,
            DualVariableFunction dualFunction,
            double[][] weights,
            double[][] directions,
            double initialStep) {
        int problemCount = weights.length;
        double[] stepLengths = Vectors.createFilled(problemCount, initialStep);
        double[] low = Vectors.createFilled(problemCount, Double.NEGATIVE_INFINITY);
        double[] high = Vectors.createFilled(problemCount, Double.POSITIVE_INFINITY);
        boolean[] converged = new boolean[problemCount];
        for (int iteration = 0, activeCount = problemCount;
                iteration < MAX_ITERATIONS && activeCount > 0;
                iteration++) {
            double[][] sums = Sums.sumMatrices(
                    rows,
                    problemCount,
                    3,
                    (total, block) -> addSlopes(dualFunction, stepLengths, converged, total, block));
            for (int k = 0; k < problemCount; k++) {
                if (converged[k]) {
                    continue;
                }
                double squaredNorm = Bounds.dotWithoutIntercept(directions[k], directions[k]);
                double slope = Bounds.dotWithoutIntercept(weights[k], directions[k])
                        + stepLengths[k] * squaredNorm
                        + sums[k][0];
                double curvature = squaredNorm + sums[k][1];
                (slope < 0 ? low : high)[k] = stepLengths[k];
                double newtonStep = stepLengths[k] - slope / curvature;
                double slopeTolerance = initialStep > 0
                        ? STEP_TOLERANCE * Math.abs(stepLengths[k]) * curvature
                        : DUAL_SUM_TOLERANCE * sums[k][2];
                boolean bracketed = newtonStep > low[k] && newtonStep < high[k];
                converged[k] =
                        slope == 0 || newtonStep == stepLengths[k] || (bracketed && Math.abs(slope) <= slopeTolerance);
                activeCount -= converged[k] ? 1 : 0;
                if (bracketed) {
                    stepLengths[k] = newtonStep;
                } else if (!converged[k]) {
                    stepLengths[k] = bisectOrExpand(stepLengths[k], low[k], high[k]);
                }
            }
        }
        rows.update(block -> {
            for (int k = 0; k < stepLengths.length; k++) {
                Vectors.add(stepLengths[k], block.scoreDirections[k], block.scores[k]);
            }
        });
        for (int k = 0; k < problemCount; k++) {
            Vectors.add(stepLengths[k], directions[k], weights[k]);
        }
    }

    private static double bisectOrExpand(double current, double low, double high) {
        if (Double.isFinite(high - low)) {
            return (low + high) / 2;
        }
        return current + (Double.isInfinite(high) ? 1 : -1) * (0.1 + Math.abs(current));
    }

    private static void addSlopes(
            DualVariableFunction dualFunction, double[] stepLengths, boolean[] converged, Matrix total, Block block) {
        for (int k = 0; k < stepLengths.length; k++) {
            double slope = 0;
            double curvature = 0;
            double dualMagnitude = 0;
            for (int i = 0; i < block.rowCount && !converged[k]; i++) {
                double step = block.scoreDirections[k][i];
                double dual = dualFunction.computeDual(block, k, i, block.scores[k][i] + stepLengths[k] * step);
                slope -= dual * step;
                curvature += dualFunction.computeCurvature(block, k, i, dual) * step * step;
                dualMagnitude += Math.abs(dual) + 1e-3 * block.costs[i];
            }
            Sums.add(total, k, 0, slope, curvature, dualMagnitude);
        }
    }
}

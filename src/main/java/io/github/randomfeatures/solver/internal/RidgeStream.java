package io.github.randomfeatures.solver.internal;

import io.github.randomfeatures.linalg.Blas;
import io.github.randomfeatures.linalg.FeatureMap;
import io.github.randomfeatures.linalg.Lapack;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Parallel;
import io.github.randomfeatures.linalg.Precision;
import io.github.randomfeatures.linalg.Vectors;
import io.github.randomfeatures.solver.LinearModel;
import io.github.randomfeatures.solver.Loss;
import io.github.randomfeatures.solver.Solution;
import io.github.randomfeatures.solver.Svm;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Solves ridge regression by conjugate gradients, given the {@link RidgeSums} of a subset of the rows. Each pass
 * recomputes the features in cache-sized tiles, so they are never stored.
 *
 * <p>The preconditioner is the subset's Hessian H, scaled to the weight of all rows. Unscaled, H is a lower bound on
 * the true Hessian, so the suboptimality at gradient g is at most gᵀH⁻¹g / 2. This equals the duality gap when the dual
 * variables of the other rows are their residuals.
 *
 * <p>A problem's vector holds its weights, followed by its score at the subset's mean. Objectives are divided by 2C.
 */
final class RidgeStream {
    /** Above this pass count, a solver that stores the features is faster. */
    private static final int MAX_PASSES = 16;

    private static final int TILE_ROWS = 256;
    /** The maximum number of rows that a thread accumulates in the precision of the features. */
    private static final int MAX_CHUNK_ROWS = 64 * TILE_ROWS;

    private final RidgeSums sums;
    private final Matrix factor;
    private final FeatureMap map;
    private final Iterable<RidgePath.Batch> batches;
    private final double cost;
    private final int featureCount;
    private final double[] mean;

    /** The objective and gradient of each problem, and the total row weight. */
    private record Evaluation(double[] values, double[][] gradients, double weight) {}

    /** @param factor the Cholesky factor of {@code sums} for {@code cost} */
    RidgeStream(RidgeSums sums, Matrix factor, FeatureMap map, Iterable<RidgePath.Batch> batches, double cost) {
        this.sums = sums;
        this.factor = factor;
        this.map = map;
        this.batches = batches;
        this.cost = cost;
        featureCount = sums.getFeatureCount();
        mean = sums.getFeatureMean();
    }

    /** Returns the solution, or null if it does not converge within {@link #MAX_PASSES} passes. */
    @Nullable
    Solution solve(Svm settings) {
        LinearModel start = sums.solve(factor);
        double[][] x = new double[start.weights().length][];
        for (int k = 0; k < x.length; k++) {
            x[k] = Arrays.copyOf(start.weights()[k], featureCount + 1);
            x[k][featureCount] = start.intercepts()[k] + Vectors.dot(mean, x[k]);
        }
        settings.progress().update("solving", 0);
        Evaluation current = evaluateAllRows(x);
        Solution solution = tryCertify(x, current, settings.tolerance(), 1);
        return solution != null ? solution : runConjugateGradients(x, current, settings);
    }

    private @Nullable Solution runConjugateGradients(double[][] x, Evaluation current, Svm settings) {
        double weightRatio = current.weight / sums.getTotalWeight();
        try (Matrix scaled = Matrix.allocate(factor.getPrecision(), featureCount, featureCount)) {
            Matrix preconditioner = sums.tryFactorise(weightRatio * cost, scaled) ? scaled : factor;
            double[][] directions = new double[x.length][featureCount + 1];
            double[][] hessianProducts = new double[x.length][featureCount + 1];
            for (int passCount = 2; passCount <= Math.min(MAX_PASSES, settings.maxPasses()); passCount++) {
                settings.progress().update("solving", 1 - 2.0 / (passCount + 1));
                double[][] preconditionedGradients = solveHessianSystem(preconditioner, current.gradients);
                double[][] trialPoints = new double[x.length][];
                for (int k = 0; k < x.length; k++) {
                    double beta = divideByCurvature(
                            Vectors.dot(preconditionedGradients[k], hessianProducts[k]),
                            Vectors.dot(directions[k], hessianProducts[k]));
                    directions[k] = Vectors.scale(beta / weightRatio, directions[k]);
                    Vectors.add(-1 / weightRatio, preconditionedGradients[k], directions[k]);
                    trialPoints[k] = x[k].clone();
                    Vectors.add(1, directions[k], trialPoints[k]);
                }
                // The gradient is affine, so one pass gives the objective along the whole line.
                double[][] trialGradients = evaluateAllRows(trialPoints).gradients;
                for (int k = 0; k < x.length; k++) {
                    hessianProducts[k] = trialGradients[k];
                    Vectors.add(-1, current.gradients[k], hessianProducts[k]);
                    double descentRate = -Vectors.dot(directions[k], current.gradients[k]);
                    double curvature = Vectors.dot(directions[k], hessianProducts[k]);
                    // A longer step can only result from rounding errors, which it would amplify.
                    double stepLength = Math.min(divideByCurvature(descentRate, curvature), 4 * weightRatio);
                    Vectors.add(stepLength, directions[k], x[k]);
                    Vectors.add(stepLength, hessianProducts[k], current.gradients[k]);
                    current.values[k] -= stepLength * (descentRate - stepLength * curvature / 2);
                }
                Solution solution = tryCertify(x, current, settings.tolerance(), passCount);
                if (solution != null) {
                    return solution;
                }
            }
            return null;
        }
    }

    /** Returns slope / curvature, or 0 if the curvature is not positive, as for a problem that is already solved. */
    private static double divideByCurvature(double slope, double curvature) {
        return curvature > 0 ? slope / curvature : 0;
    }

    private @Nullable Solution tryCertify(double[][] x, Evaluation evaluation, double tolerance, int passCount) {
        double[][] steps = solveHessianSystem(factor, evaluation.gradients);
        double unitRoundoff = factor.getPrecision() == Precision.FLOAT ? Math.ulp(1f) / 2 : Math.ulp(1d) / 2;
        // Rounding errors may inflate the Hessian by this factor in directions whose only curvature is the penalty.
        double roundingFactor = 1 + 2 * cost * unitRoundoff * sums.computeMeanSquaredNorm() * sums.getTotalWeight();
        double gap = roundingFactor
                * cost
                * IntStream.range(0, x.length)
                        .mapToDouble(k -> Math.abs(Vectors.dot(steps[k], evaluation.gradients[k])))
                        .sum();
        double objective = 2 * cost * Arrays.stream(evaluation.values).sum();
        if (!(gap <= tolerance * objective)) {
            return null;
        }
        return new Solution(
                Arrays.stream(x).map(w -> Arrays.copyOf(w, featureCount)).toArray(double[][]::new),
                Arrays.stream(x)
                        .mapToDouble(w -> w[featureCount] - Vectors.dot(mean, w))
                        .toArray(),
                Loss.SQUARED,
                cost,
                objective,
                gap,
                gap == 0 ? 0 : gap / objective,
                true,
                "",
                "conjugate gradients from a Gram matrix",
                passCount);
    }

    /**
     * Solves with the Hessian whose Cholesky factor is {@code lower}. Centring decouples the intercept from the
     * weights.
     */
    private double[][] solveHessianSystem(Matrix lower, double[][] gradients) {
        try (Matrix steps = Matrix.fromRows(lower.getPrecision(), gradients)) {
            Lapack.solveCholesky(lower, steps.sliceColumns(0, featureCount));
            double[][] solved = steps.toArrays();
            Arrays.stream(solved).forEach(step -> step[featureCount] /= sums.getTotalWeight());
            return solved;
        }
    }

    private Evaluation evaluateAllRows(double[][] x) {
        double[] values = new double[x.length];
        double[][] gradients = new double[x.length][];
        for (int k = 0; k < x.length; k++) {
            values[k] = Bounds.computePenalty(x[k]) / (2 * cost);
            gradients[k] = Vectors.scale(0.5 / cost, x[k]);
            gradients[k][featureCount] = 0;
        }
        double weight = 0;
        try (Matrix vectors = Matrix.fromRows(factor.getPrecision(), x)) {
            for (RidgePath.Batch batch : batches) {
                int rowCount = batch.inputs().getRowCount();
                int threadCount = Math.min(Parallel.getThreadCount(), 1 + rowCount / TILE_ROWS);
                int chunkCount = threadCount * (1 + rowCount / (threadCount * MAX_CHUNK_ROWS));
                for (int first = 0; first < chunkCount; first += threadCount) {
                    long offset = first;
                    List<Evaluation> chunkEvaluations = Parallel.map(
                            threadCount,
                            i -> evaluateChunk(x, vectors, batch, (int) ((offset + i) * rowCount / chunkCount), (int)
                                    ((offset + i + 1) * rowCount / chunkCount)));
                    for (Evaluation chunk : chunkEvaluations) {
                        weight += chunk.weight;
                        Vectors.add(1, chunk.values, values);
                        IntStream.range(0, x.length).forEach(k -> Vectors.add(1, chunk.gradients[k], gradients[k]));
                    }
                }
            }
        }
        return new Evaluation(values, gradients, weight);
    }

    /** Returns the loss and gradient terms of rows {@code startIndex} to {@code endIndex} of {@code batch}. */
    private Evaluation evaluateChunk(
            double[][] x, Matrix vectors, RidgePath.Batch batch, int startIndex, int endIndex) {
        Precision precision = vectors.getPrecision();
        double[] values = new double[x.length];
        double[] residualSums = new double[x.length];
        double weight = 0;
        try (Matrix features = Matrix.allocate(precision, Math.min(TILE_ROWS, endIndex - startIndex), featureCount);
                Matrix inputs = Matrix.allocate(precision, features.getRowCount(), map.getInputCount());
                Matrix scores = Matrix.allocate(precision, x.length, features.getRowCount());
                Matrix total = Matrix.allocate(precision, x.length, featureCount + 1)) {
            for (int tileStart = startIndex; tileStart < endIndex; tileStart += TILE_ROWS) {
                int tileRowCount = Math.min(TILE_ROWS, endIndex - tileStart);
                Matrix tile = features.sliceRows(0, tileRowCount);
                Matrix tileScores = scores.sliceColumns(0, tileRowCount);
                inputs.sliceRows(0, tileRowCount).assign(batch.inputs().sliceRows(tileStart, tileStart + tileRowCount));
                map.forward(inputs.sliceRows(0, tileRowCount), tile);
                RidgeSums.subtractOrigin(mean, tile);
                Blas.multiplyTransposed(vectors.sliceColumns(0, featureCount), tile, tileScores);
                double[][] residuals = tileScores.toArrays();
                for (int i = 0; i < tileRowCount; i++) {
                    double[] targets = batch.targets().apply(tileStart + i);
                    double rowWeight = batch.weights().applyAsDouble(tileStart + i);
                    weight += rowWeight;
                    for (int k = 0; k < x.length; k++) {
                        double residual = residuals[k][i] + x[k][featureCount] - targets[k];
                        values[k] += rowWeight * residual * residual / 2;
                        residualSums[k] += rowWeight * residual;
                        residuals[k][i] = rowWeight * residual;
                    }
                }
                IntStream.range(0, x.length).forEach(k -> tileScores.writeRow(k, residuals[k]));
                Blas.gemm(1, tileScores, false, tile, false, 1, total.sliceColumns(0, featureCount));
            }
            double[][] gradients = total.toArrays();
            IntStream.range(0, x.length).forEach(k -> gradients[k][featureCount] = residualSums[k]);
            return new Evaluation(values, gradients, weight);
        }
    }
}

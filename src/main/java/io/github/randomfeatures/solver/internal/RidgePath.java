package io.github.randomfeatures.solver.internal;

import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.linalg.Blas;
import io.github.randomfeatures.linalg.FeatureMap;
import io.github.randomfeatures.linalg.Lapack;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Precision;
import io.github.randomfeatures.linalg.Vectors;
import io.github.randomfeatures.solver.LinearModel;
import io.github.randomfeatures.solver.Solution;
import io.github.randomfeatures.solver.Svm;
import java.util.Arrays;
import java.util.function.IntFunction;
import java.util.function.IntToDoubleFunction;
import org.apache.commons.math3.linear.Array2DRowRealMatrix;
import org.apache.commons.math3.linear.LUDecomposition;
import org.jspecify.annotations.Nullable;

/**
 * Ridge regression at one cost after another, with exact leave-one-out or leave-group-out scores.
 *
 * <p>The objective is |w|²/2 + C Σ weightᵢ (w·xᵢ + b − yᵢ)². One Gram matrix, of the rows or of the columns, whichever
 * is smaller, serves all costs. With d its order, each cost takes a Cholesky factorisation (d³/3 operations) and each
 * leave-one-out score d² more. For the few costs that a search visits, that is well below one eigendecomposition.
 *
 * <p>Not thread-safe.
 */
public abstract sealed class RidgePath implements AutoCloseable {
    final double[][] targets;
    final double[] rowWeights;
    final int[] groupSizes;
    final int firstValidationIndex;
    final Matrix factor;

    /**
     * The solution at one cost.
     *
     * @param validationScores for each validation row, its scores under the solution on all rows outside its group
     */
    public record Point(double cost, LinearModel model, double[][] validationScores) {}

    /** Input rows, with functions from a row index to the row's targets and weight. */
    public record Batch(Matrix inputs, IntFunction<double[]> targets, IntToDoubleFunction weights) {}

    private RidgePath(Matrix factor, double[][] targets, double[] rowWeights, int[] groupSizes) {
        this.targets = targets;
        this.rowWeights = rowWeights;
        this.groupSizes = groupSizes;
        firstValidationIndex = targets.length - Arrays.stream(groupSizes).sum();
        this.factor = factor;
    }

    /**
     * Creates a path for the features that {@code map} computes from at least two {@code inputs} rows.
     *
     * @param targets indexed by row, then by problem
     * @param rowWeights one positive weight per row
     * @param groupSizes the sizes of consecutive groups of validation rows, which together are the last rows
     */
    public static RidgePath create(
            Matrix inputs, FeatureMap map, double[][] targets, double[] rowWeights, int[] groupSizes) {
        int rowCount = inputs.getRowCount();
        Checks.require(rowCount > 1, "leave-one-out validation needs at least 2 rows");
        Checks.require(
                targets.length == rowCount
                        && rowWeights.length == rowCount
                        && Arrays.stream(groupSizes).sum() <= rowCount,
                "each of the %d rows needs targets and a weight, and groupSizes must sum to at most that",
                rowCount);
        Arrays.stream(rowWeights).forEach(weight -> Checks.requirePositive("a row's weight", weight));
        return rowCount > map.getOutputCount()
                ? new Primal(inputs, map, targets, rowWeights, groupSizes)
                : new Dual(inputs, map, targets, rowWeights, groupSizes);
    }

    /** Returns the solution at {@code cost}, or null if it is too large for the precision of the Gram matrix. */
    public @Nullable Point solveAt(double cost) {
        LinearModel model = solve(Checks.requirePositive("cost", cost));
        if (model == null) {
            return null;
        }
        double[][] scores = computeResiduals(model);
        for (int i = 0; i < scores.length; i++) {
            for (int k = 0; k < scores[i].length; k++) {
                scores[i][k] = targets[firstValidationIndex + i][k] - scores[i][k];
                if (!Double.isFinite(scores[i][k])) {
                    return null;
                }
            }
        }
        return new Point(cost, model, scores);
    }

    /**
     * Adds rows and returns the solution, or null as {@link #solveAt} does. {@link #solveAt} must not be called
     * afterwards.
     *
     * @param inputs the path's rows followed by the new rows; the targets and weights have the same order
     */
    public @Nullable LinearModel solveExtended(
            Matrix inputs, FeatureMap map, double[][] allTargets, double[] allWeights, double cost) {
        try (RidgePath extendedPath = create(inputs, map, allTargets, allWeights, new int[0])) {
            return extendedPath.solve(cost);
        }
    }

    /**
     * Solves on {@code batches}, which must include the path's rows, in a few passes that store no features. Returns
     * null if convergence is slow, or if the path uses the dual Gram matrix.
     */
    public @Nullable Solution solveAll(Iterable<Batch> batches, FeatureMap map, double cost, Svm settings) {
        return null;
    }

    /**
     * Returns the mean squared norm of the centred features. Useful costs are within a few powers of ten of its
     * reciprocal.
     */
    public abstract double getMeanSquaredNorm();

    abstract @Nullable LinearModel solve(double cost);

    /** Returns the target minus the leave-out score for each validation row and problem. */
    abstract double[][] computeResiduals(LinearModel solution);

    @Override
    public void close() {
        factor.close();
    }

    interface MatrixEntries {
        double getEntry(int rowIndex, int columnIndex);
    }

    /** Multiplies each group's rows of {@code values} by the inverse of that group's diagonal block of {@code matrix}. */
    final void solveWithinGroups(double[][] values, MatrixEntries matrix) {
        int startIndex = 0;
        for (int size : groupSizes) {
            double[][] block = new double[size][size];
            for (int i = 0; i < size; i++) {
                for (int j = 0; j < size; j++) {
                    block[i][j] = matrix.getEntry(startIndex + i, startIndex + j);
                }
            }
            double[][] solution = size == 1
                    ? new double[][] {Vectors.scale(1 / block[0][0], values[startIndex])}
                    : new LUDecomposition(new Array2DRowRealMatrix(block, false), 0)
                            .getSolver()
                            .solve(new Array2DRowRealMatrix(
                                    Arrays.copyOfRange(values, startIndex, startIndex + size), false))
                            .getData();
            System.arraycopy(solution, 0, values, startIndex, size);
            startIndex += size;
        }
    }

    /** Leaving a group out multiplies its residuals by (I − H)⁻¹, where H is the group's block of the hat matrix. */
    private static final class Primal extends RidgePath {
        private final RidgeSums sums;
        private final Matrix validationFeatures;
        private final Matrix whitened;
        /** The cost for which {@link #factor} was computed. */
        private double factoredCost = Double.NaN;

        Primal(Matrix inputs, FeatureMap map, double[][] targets, double[] weights, int[] groupSizes) {
            // A FLOAT factor adds little to the rounding error of the sums, and takes half the time.
            super(
                    Matrix.allocate(inputs.getPrecision(), map.getOutputCount(), map.getOutputCount()),
                    targets,
                    weights,
                    groupSizes);
            sums = new RidgeSums(map.getOutputCount(), targets[0].length);
            sums.add(inputs, map, targets, weights);
            validationFeatures = map.computeFeatures(inputs.sliceRows(firstValidationIndex, inputs.getRowCount()));
            RidgeSums.subtractOrigin(sums.getFeatureMean(), validationFeatures);
            whitened = Matrix.allocate(
                    validationFeatures.getPrecision(),
                    validationFeatures.getRowCount(),
                    validationFeatures.getColumnCount());
        }

        @Override
        public @Nullable LinearModel solveExtended(
                Matrix inputs, FeatureMap map, double[][] allTargets, double[] allWeights, double cost) {
            int startIndex = targets.length;
            int endIndex = inputs.getRowCount();
            sums.add(
                    inputs.sliceRows(startIndex, endIndex),
                    map,
                    Arrays.copyOfRange(allTargets, startIndex, endIndex),
                    Arrays.copyOfRange(allWeights, startIndex, endIndex));
            factoredCost = Double.NaN;
            return solve(cost);
        }

        @Override
        public @Nullable Solution solveAll(Iterable<Batch> batches, FeatureMap map, double cost, Svm settings) {
            return tryFactorise(cost) ? new RidgeStream(sums, factor, map, batches, cost).solve(settings) : null;
        }

        private boolean tryFactorise(double cost) {
            if (cost != factoredCost) {
                factoredCost = sums.tryFactorise(cost, factor) ? cost : Double.NaN;
            }
            return cost == factoredCost;
        }

        @Override
        public double getMeanSquaredNorm() {
            return sums.computeMeanSquaredNorm();
        }

        @Override
        @Nullable
        LinearModel solve(double cost) {
            return tryFactorise(cost) ? sums.solve(factor) : null;
        }

        @Override
        double[][] computeResiduals(LinearModel solution) {
            double[] mean = sums.getFeatureMean();
            double[] scoresAtMean = solution.intercepts().clone();
            Arrays.setAll(scoresAtMean, k -> scoresAtMean[k] + Vectors.dot(solution.weights()[k], mean));
            double[][] residuals =
                    Scores.compute(new LinearModel(solution.weights(), scoresAtMean), validationFeatures);
            if (residuals.length == 0) {
                return residuals;
            }
            whitened.assign(validationFeatures);
            Lapack.solveTriangular(factor, false, whitened);
            // A leverage closer to 1 than this is rounding error.
            double minComplement = validationFeatures.getPrecision() == Precision.FLOAT ? 1e-4 : 1e-13;
            for (int i = 0; i < residuals.length; i++) {
                for (int k = 0; k < residuals[i].length; k++) {
                    residuals[i][k] = targets[firstValidationIndex + i][k] - residuals[i][k];
                }
            }
            solveWithinGroups(residuals, (i, j) -> {
                double leverage = rowWeights[firstValidationIndex + j]
                        * (1 / sums.getTotalWeight() + Blas.dot(whitened, i, whitened, j));
                return i == j ? Math.max(minComplement, 1 - leverage) : -leverage;
            });
            return residuals;
        }

        @Override
        public void close() {
            super.close();
            sums.close();
            validationFeatures.close();
            whitened.close();
        }
    }

    /**
     * With A = XXᵀ + diag(1 / 2C weight) and P the inverse of A on the vectors that sum to zero, the dual variables are
     * a = Py and a group g has the residuals (P_gg)⁻¹ a_g when left out. Nothing cancels as the penalty vanishes.
     */
    private static final class Dual extends RidgePath {
        private final Matrix centred;
        private final double[] mean;
        private final Matrix kernel;
        private final double meanSquaredNorm;
        /** A⁻¹1. */
        private double[] inverseTimesOnes = {};

        private double[][] duals = {};

        Dual(Matrix inputs, FeatureMap map, double[][] targets, double[] weights, int[] groupSizes) {
            super(Matrix.allocateDoubles(inputs.getRowCount(), inputs.getRowCount()), targets, weights, groupSizes);
            int rowCount = inputs.getRowCount();
            centred = map.computeFeatures(inputs);
            mean = RidgeSums.computeMean(centred);
            RidgeSums.subtractOrigin(mean, centred);
            try (Matrix products = Matrix.allocate(inputs.getPrecision(), rowCount, rowCount)) {
                Blas.addRowGram(1, centred, 0, products);
                kernel = products.copy(Precision.DOUBLE);
            }
            meanSquaredNorm = RidgeSums.computeTrace(kernel) / rowCount;
            // Centring makes the kernel singular along the all-ones vector. Adding a constant removes the singularity,
            // and the intercept absorbs it.
            try (Matrix ones = Matrix.fromRows(Precision.DOUBLE, Vectors.createFilled(rowCount, 1))) {
                Blas.addColumnGram(meanSquaredNorm / rowCount, ones, 1, kernel);
            }
        }

        @Override
        public double getMeanSquaredNorm() {
            return meanSquaredNorm;
        }

        @Override
        @Nullable
        LinearModel solve(double cost) {
            int rowCount = targets.length;
            factor.assign(kernel);
            for (int i = 0; i < rowCount; i++) {
                factor.set(i, i, factor.get(i, i) + 0.5 / (cost * rowWeights[i]));
            }
            if (!Lapack.factorCholesky(factor)) {
                return null;
            }
            int problemCount = targets[0].length;
            double[][] rightHandSides = new double[problemCount + 1][rowCount];
            for (int i = 0; i < rowCount; i++) {
                for (int k = 0; k < problemCount; k++) {
                    rightHandSides[k][i] = targets[i][k];
                }
                rightHandSides[problemCount][i] = 1;
            }
            try (Matrix solution = Matrix.fromRows(Precision.DOUBLE, rightHandSides)) {
                Lapack.solveCholesky(factor, solution);
                inverseTimesOnes = solution.getRow(problemCount);
                duals = solution.sliceRows(0, problemCount).toArrays();
            }
            double[] intercepts = new double[problemCount];
            for (int k = 0; k < problemCount; k++) {
                intercepts[k] = Arrays.stream(duals[k]).sum()
                        / Arrays.stream(inverseTimesOnes).sum();
                Vectors.add(-intercepts[k], inverseTimesOnes, duals[k]);
            }
            try (Matrix coefficients = Matrix.fromRows(centred.getPrecision(), duals);
                    Matrix product = Matrix.allocate(centred.getPrecision(), problemCount, centred.getColumnCount())) {
                Blas.multiply(coefficients, centred, product);
                double[][] weights = product.toArrays();
                Arrays.setAll(intercepts, k -> intercepts[k] - Vectors.dot(weights[k], mean));
                return new LinearModel(weights, intercepts);
            }
        }

        /**
         * The inverse of a triangular factor is triangular, so the validation rows need only its trailing diagonal
         * block.
         */
        @Override
        double[][] computeResiduals(LinearModel solution) {
            int rowCount = targets.length;
            double inverseSum = Arrays.stream(inverseTimesOnes).sum();
            double[][] residuals = new double[rowCount - firstValidationIndex][duals.length];
            try (Matrix inverseFactor = Matrix.allocateDoubles(residuals.length, residuals.length)) {
                for (int i = 0; i < residuals.length; i++) {
                    inverseFactor.set(i, i, 1);
                }
                Lapack.solveTriangular(
                        factor.sliceRows(firstValidationIndex, rowCount).sliceColumns(firstValidationIndex, rowCount),
                        false,
                        inverseFactor);
                for (int i = 0; i < residuals.length; i++) {
                    int row = firstValidationIndex + i;
                    Arrays.setAll(residuals[i], k -> duals[k][row]);
                }
                solveWithinGroups(
                        residuals,
                        (i, j) -> Blas.dot(inverseFactor, i, inverseFactor, j)
                                - inverseTimesOnes[firstValidationIndex + i]
                                        * inverseTimesOnes[firstValidationIndex + j]
                                        / inverseSum);
            }
            return residuals;
        }

        @Override
        public void close() {
            super.close();
            centred.close();
            kernel.close();
        }
    }
}

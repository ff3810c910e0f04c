package io.github.randomfeatures.solver.internal;

import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.linalg.Blas;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Moments;
import io.github.randomfeatures.linalg.Parallel;
import io.github.randomfeatures.linalg.Precision;
import io.github.randomfeatures.solver.Loss;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A block of feature rows with their targets and per-row solver state.
 *
 * <p>Each row has {@code featureCount + 1} columns. The last column is a constant whose weight gives the intercept.
 */
public sealed class Block implements AutoCloseable permits SparseBlock {
    private static final int MAX_BYTES = 32 << 20;
    private static final int MAX_ROWS = 4096;
    private static final int HUGE_PAGE_BYTES = 1 << 21;
    private static final int CACHE_LINE_FLOATS = 16;
    private static final int VARIANCE_SAMPLE_ROWS = 32;
    private static final int MIN_ROW_WISE_FEATURES = 1000;

    /** Unique within a fit; it seeds the block's random numbers. */
    final long id;

    final int rowCount;
    final int featureCount;
    final double[] weights;
    /** The product of C, the row weight and the class weight, for each row. */
    final double[] costs;

    final double[] squaredNorms;
    // The next five arrays are indexed by problem, then by row.
    final double[][] targets;
    final double[][] scores;
    final double[][] duals;
    /** The directional derivatives of the scores along the current search direction. */
    final double[][] scoreDirections;
    /** Whether shrinking has removed the row from the active set of dual ascent. */
    final boolean[][] inactive;

    /** The coordinates of the rows in the preconditioner's basis; null if the basis is the whole space. */
    @Nullable
    Matrix projectedFeatures;

    /** Null while the features are spilled to disk; {@link #loader} then reads them. */
    @Nullable
    Matrix storage;

    @Nullable
    Supplier<Matrix> loader;

    boolean featuresChanged;

    /**
     * Creates a block in memory.
     *
     * @param id unique among the blocks of a fit
     * @param targets indexed by row, then by problem
     * @param weights one weight per row, or null for unit weights
     * @param featureWriter writes the features into its argument
     */
    public static Block create(
            long id,
            Precision precision,
            int featureCount,
            double[][] targets,
            double @Nullable [] weights,
            Consumer<Matrix> featureWriter) {
        Block block = new Block(id, featureCount, targets, weights);
        block.writeFeatures(Matrix.allocate(precision, targets.length, computeStride(featureCount)), featureWriter);
        return block;
    }

    Block(long id, int featureCount, double[][] targetsByRow, double @Nullable [] rowWeights) {
        this.id = id;
        this.featureCount = featureCount;
        rowCount = Checks.requirePositive("the number of rows", targetsByRow.length);
        int problemCount = targetsByRow[0].length;
        weights = new double[rowCount];
        targets = new double[problemCount][rowCount];
        for (int i = 0; i < rowCount; i++) {
            weights[i] = rowWeights == null ? 1 : Checks.requireNonNegative("a row's weight", rowWeights[i]);
            for (int k = 0; k < problemCount; k++) {
                targets[k][i] = targetsByRow[i][k];
            }
        }
        costs = new double[rowCount];
        squaredNorms = new double[rowCount];
        scores = new double[problemCount][rowCount];
        duals = new double[problemCount][rowCount];
        scoreDirections = new double[problemCount][rowCount];
        inactive = new boolean[problemCount][rowCount];
    }

    /** Returns a block size that is large enough for full BLAS throughput and small enough for streaming. */
    public static int getPreferredRowCount(int featureCount, Precision precision) {
        return (int) Math.max(64, Math.min(MAX_ROWS, MAX_BYTES / ((long) featureCount * precision.getByteCount())));
    }

    /** Returns the row stride. Long rows are aligned to cache lines, which makes inner products about 10% faster. */
    static int computeStride(int featureCount) {
        return featureCount < 256
                ? featureCount + 1
                : (featureCount + CACHE_LINE_FLOATS) / CACHE_LINE_FLOATS * CACHE_LINE_FLOATS;
    }

    /** Returns the bytes of solver state per row, excluding the features. */
    static long getStateBytesPerRow(int problemCount) {
        return (3 + 4L * problemCount) * Double.BYTES + problemCount;
    }

    void writeFeatures(Matrix buffer, Consumer<Matrix> featureWriter) {
        storage = buffer;
        // Page faults are slow and contend within a huge page, so each thread first touches its own range.
        Parallel.forEachPartition(
                rowCount,
                buffer.getByteCount() / HUGE_PAGE_BYTES,
                (startIndex, endIndex) -> buffer.sliceRows(startIndex, endIndex)
                        .sliceColumns(featureCount, featureCount + 1)
                        .clear());
        featureWriter.accept(buffer.sliceColumns(0, featureCount));
        featuresChanged = true;
    }

    Matrix getFeatures() {
        if (storage == null) {
            storage = Objects.requireNonNull(loader, "the block is closed").get();
        }
        return storage.sliceColumns(0, featureCount + 1);
    }

    /** Estimates the mean squared distance of the rows from their centroid. */
    double estimateTotalVariance() {
        Moments sample = new Moments(featureCount + 1);
        sample.add(getFeatures().sliceRows(0, Math.min(VARIANCE_SAMPLE_ROWS, rowCount)));
        return Arrays.stream(sample.getVariances()).sum();
    }

    /** Subtracts {@code shift} from every row, and updates {@link #squaredNorms}. */
    void subtractRow(Matrix shift) {
        Matrix features = getFeatures();
        for (int i = 0; i < rowCount; i++) {
            Blas.axpy(-1, shift, 0, features, i);
            squaredNorms[i] = Blas.dot(features, i, features, i);
        }
        featuresChanged = true;
    }

    int getProblemCount() {
        return targets.length;
    }

    /**
     * Returns the index of the largest target of {@code row}. For a single problem, it returns 1 if the target is
     * positive.
     */
    int getClassIndex(int row) {
        int classIndex = getProblemCount() == 1 && targets[0][row] > 0 ? 1 : 0;
        for (int k = 1; k < getProblemCount(); k++) {
            classIndex = targets[k][row] > targets[classIndex][row] ? k : classIndex;
        }
        return classIndex;
    }

    /**
     * Returns the sum of {@link Duality#computeDualValue} over the rows, for the dual {@code variables} of {@code
     * problem}.
     */
    double sumDualValues(Loss loss, int problem, double[] variables) {
        double sum = 0;
        for (int i = 0; i < rowCount; i++) {
            sum += Duality.computeDualValue(loss, targets[problem][i], variables[i], costs[i]);
        }
        return sum;
    }

    /** Sets {@code products[k][i]} to the inner product of row k of {@code vectors} with row i of the features. */
    void multiply(Matrix vectors, double[][] products) {
        try (Matrix result = Matrix.allocate(vectors.getPrecision(), vectors.getRowCount(), rowCount)) {
            Blas.multiplyTransposed(vectors, getFeatures(), result);
            for (int k = 0; k < vectors.getRowCount(); k++) {
                result.readRow(k, products[k]);
            }
        }
    }

    /** Adds Σᵢ coefficients[k][i] · features[i] to the first columns of row k of {@code total}. */
    void addCombinations(double[][] coefficients, Matrix total) {
        Matrix features = getFeatures();
        try (Matrix partialSum =
                Matrix.allocate(features.getPrecision(), coefficients.length, features.getColumnCount())) {
            if (isSparseEnough(coefficients)) {
                for (int i = 0; i < rowCount; i++) {
                    for (int k = 0; k < coefficients.length; k++) {
                        if (coefficients[k][i] != 0) {
                            Blas.axpy(coefficients[k][i], features, i, partialSum, k);
                        }
                    }
                }
            } else {
                try (Matrix dense = Matrix.fromRows(features.getPrecision(), coefficients)) {
                    Blas.multiply(dense, features, partialSum);
                }
            }
            total.sliceColumns(0, features.getColumnCount()).add(partialSum);
        }
    }

    /** Adds Σᵢ factors[k][i] (xᵢ · v) xᵢ to row k of {@code total}, where v is row k of {@code vectors}. */
    void addGramProducts(double[][] factors, Matrix vectors, Matrix total) {
        // The row-wise loop loads each row from memory once for both products.
        if (!isSparseEnough(factors) && (factors.length > 1 || featureCount <= MIN_ROW_WISE_FEATURES)) {
            addGramProductsInTwoPasses(factors, vectors, total);
            return;
        }
        Matrix features = getFeatures();
        try (Matrix partialSum = Matrix.allocate(vectors.getPrecision(), factors.length, vectors.getColumnCount())) {
            for (int i = 0; i < rowCount; i++) {
                for (int k = 0; k < factors.length; k++) {
                    if (factors[k][i] != 0) {
                        Blas.axpy(factors[k][i] * Blas.dot(features, i, vectors, k), features, i, partialSum, k);
                    }
                }
            }
            total.add(partialSum);
        }
    }

    final void addGramProductsInTwoPasses(double[][] factors, Matrix vectors, Matrix total) {
        double[][] coefficients = new double[factors.length][rowCount];
        multiply(vectors, coefficients);
        for (int k = 0; k < factors.length; k++) {
            for (int i = 0; i < rowCount; i++) {
                coefficients[k][i] *= factors[k][i];
            }
        }
        addCombinations(coefficients, total);
    }

    /** Returns whether one BLAS call per nonzero coefficient is faster than a dense matrix product. */
    private boolean isSparseEnough(double[][] coefficients) {
        long nonzeroCount = 0;
        for (double[] row : coefficients) {
            for (double coefficient : row) {
                nonzeroCount += coefficient != 0 ? 1 : 0;
            }
        }
        double callCost = featureCount + 300;
        double productCostPerRow = featureCount * (coefficients.length == 1 ? 1 : 3 + coefficients.length / 5.0);
        return (double) nonzeroCount * callCost < rowCount * productCostPerRow;
    }

    @Override
    public void close() {
        if (storage != null && loader == null) {
            storage.close();
        }
        if (projectedFeatures != null) {
            projectedFeatures.close();
        }
        storage = null;
        loader = null;
    }
}

package io.github.randomfeatures.solver.internal;

import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.linalg.Blas;
import io.github.randomfeatures.linalg.FeatureMap;
import io.github.randomfeatures.linalg.Lapack;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.MemoryBudget;
import io.github.randomfeatures.linalg.Precision;
import io.github.randomfeatures.linalg.Vectors;
import io.github.randomfeatures.solver.LinearModel;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The sufficient statistics of ridge regression: the total row weight, and the joint mean and scatter matrix of the
 * features and targets. They occupy 8 (featureCount + targetCount)² bytes for any row count. Not thread-safe.
 */
public final class RidgeSums implements AutoCloseable {
    static final int BLOCK_ROWS = 1024;
    /** The maximum number of rows whose products are accumulated in the precision of the features. */
    private static final int MAX_CHUNK_ROWS = 32 * BLOCK_ROWS;

    private final int featureCount;
    private final double[] mean;
    /** The lower triangle of Σ weight (z − mean)(z − mean)ᵀ, where z is a row's features and then its targets. */
    private final Matrix scatter;

    private double totalWeight;

    public RidgeSums(int featureCount, int targetCount) {
        requireMemory(featureCount, targetCount, "use a smaller width");
        this.featureCount = featureCount;
        mean = new double[featureCount + targetCount];
        scatter = Matrix.allocateDoubles(mean.length, mean.length);
    }

    /** Throws unless sums of this shape and their solution fit in memory. */
    public static void requireMemory(int featureCount, int targetCount, String remedy) {
        double size = (double) featureCount + targetCount;
        MemoryBudget.require(3 * size * size * Double.BYTES, "the sums of " + featureCount + " features", remedy);
    }

    public int getFeatureCount() {
        return featureCount;
    }

    public int getTargetCount() {
        return mean.length - featureCount;
    }

    /** Returns the total weight of the added rows. */
    public double getTotalWeight() {
        return totalWeight;
    }

    /**
     * Adds the features that {@code map} computes from {@code inputs}, block by block.
     *
     * @param rowWeights one weight per row, or null for unit weights
     */
    public void add(Matrix inputs, FeatureMap map, double[][] targets, double @Nullable [] rowWeights) {
        int rowCount = inputs.getRowCount();
        Checks.require(
                map.getOutputCount() == featureCount
                        && targets.length == rowCount
                        && (rowCount == 0 || targets[0].length == getTargetCount()),
                "each row needs %d features and %d targets",
                featureCount,
                getTargetCount());
        for (int startIndex = 0; startIndex < rowCount; startIndex += MAX_CHUNK_ROWS) {
            int endIndex = Math.min(rowCount, startIndex + MAX_CHUNK_ROWS);
            addChunk(
                    inputs.sliceRows(startIndex, endIndex),
                    map,
                    Arrays.copyOfRange(targets, startIndex, endIndex),
                    rowWeights == null
                            ? Vectors.createFilled(endIndex - startIndex, 1)
                            : Arrays.copyOfRange(rowWeights, startIndex, endIndex));
        }
    }

    /**
     * Accumulates the Gram matrix of the rows sqrt(weight) (z − origin, 1). An origin near the mean avoids
     * cancellation.
     */
    private void addChunk(Matrix inputs, FeatureMap map, double[][] targets, double[] weights) {
        int size = mean.length;
        double[] origin = new double[size];
        System.arraycopy(targets[0], 0, origin, featureCount, getTargetCount());
        try (Matrix buffer = Matrix.allocate(inputs.getPrecision(), Math.min(BLOCK_ROWS, targets.length), size + 1);
                Matrix products = Matrix.allocate(inputs.getPrecision(), size + 1, size + 1)) {
            for (int startIndex = 0; startIndex < targets.length; startIndex += BLOCK_ROWS) {
                Matrix block = buffer.sliceRows(0, Math.min(BLOCK_ROWS, targets.length - startIndex));
                Matrix featureColumns = block.sliceColumns(0, featureCount);
                map.forward(inputs.sliceRows(startIndex, startIndex + block.getRowCount()), featureColumns);
                if (startIndex == 0) {
                    System.arraycopy(computeMean(featureColumns), 0, origin, 0, featureCount);
                }
                subtractOrigin(origin, featureColumns);
                double[] targetColumns = Vectors.createFilled(getTargetCount() + 1, 1);
                for (int i = 0; i < block.getRowCount(); i++) {
                    for (int k = 0; k < getTargetCount(); k++) {
                        targetColumns[k] = targets[startIndex + i][k] - origin[featureCount + k];
                    }
                    block.sliceColumns(featureCount, size + 1).writeRow(i, targetColumns);
                    if (weights[startIndex + i] != 1) {
                        Blas.scale(Math.sqrt(weights[startIndex + i]), block.sliceRows(i, i + 1));
                    }
                }
                Blas.addColumnGram(1, block, 1, products);
            }
            double chunkWeight = Arrays.stream(weights).sum();
            if (chunkWeight > 0) {
                double[] offset = Vectors.scale(1 / chunkWeight, Arrays.copyOf(products.getRow(size), size));
                Vectors.add(1, offset, origin);
                addOuterProduct(-chunkWeight, offset);
                mergeMoments(origin, chunkWeight, products.sliceRows(0, size).sliceColumns(0, size));
            }
        }
    }

    /** Adds the statistics of {@code other}. */
    public void merge(RidgeSums other) {
        Checks.require(
                other.featureCount == featureCount && other.getTargetCount() == getTargetCount(),
                "cannot merge sums with different feature or target counts");
        if (other.totalWeight > 0) {
            mergeMoments(other.mean, other.totalWeight, other.scatter);
        }
    }

    /** Returns a copy whose target k is target {@code sourceIndices[k]}, or constant zero if that index is negative. */
    public RidgeSums withTargets(int[] sourceIndices) {
        RidgeSums copy = new RidgeSums(featureCount, sourceIndices.length);
        copy.totalWeight = totalWeight;
        System.arraycopy(mean, 0, copy.mean, 0, featureCount);
        copy.scatter.sliceRows(0, featureCount).sliceColumns(0, featureCount).assign(getFeatureScatter());
        double[][] targetScatter = scatter.sliceRows(featureCount, mean.length).toArrays();
        for (int k = 0; k < sourceIndices.length; k++) {
            if (sourceIndices[k] >= 0) {
                copy.mean[featureCount + k] = mean[featureCount + sourceIndices[k]];
                double[] row =
                        Arrays.copyOf(Arrays.copyOf(targetScatter[sourceIndices[k]], featureCount), copy.mean.length);
                for (int j = 0; j <= k; j++) {
                    int low = Math.min(sourceIndices[j], sourceIndices[k]);
                    row[featureCount + j] = low < 0
                            ? 0
                            : targetScatter[Math.max(sourceIndices[j], sourceIndices[k])][featureCount + low];
                }
                copy.scatter.writeRow(featureCount + k, row);
            }
        }
        return copy;
    }

    /**
     * Writes the Cholesky factor of the feature scatter + I/2C to {@code factor}, and returns whether it exists
     * numerically.
     */
    boolean tryFactorise(double cost, Matrix factor) {
        factor.assign(getFeatureScatter());
        double ridge = 0.5 / Checks.requirePositive("cost", cost);
        for (int j = 0; j < featureCount; j++) {
            factor.set(j, j, factor.get(j, j) + ridge);
        }
        return Lapack.factorCholesky(factor);
    }

    LinearModel solve(Matrix factor) {
        try (Matrix weights = scatter.sliceRows(featureCount, mean.length)
                .sliceColumns(0, featureCount)
                .copy(factor.getPrecision())) {
            Lapack.solveCholesky(factor, weights);
            double[][] solved = weights.toArrays();
            double[] intercepts = new double[solved.length];
            Arrays.setAll(intercepts, k -> mean[featureCount + k] - Vectors.dot(solved[k], mean, featureCount));
            return new LinearModel(solved, intercepts);
        }
    }

    /** Returns the weighted mean squared norm of the centred features. */
    double computeMeanSquaredNorm() {
        return computeTrace(getFeatureScatter()) / totalWeight;
    }

    static double computeTrace(Matrix square) {
        return IntStream.range(0, square.getRowCount())
                .mapToDouble(j -> square.get(j, j))
                .sum();
    }

    double[] getFeatureMean() {
        return Arrays.copyOf(mean, featureCount);
    }

    /** Writes big-endian doubles: the weight, the mean, and the scatter's lower triangle by rows. */
    public void writeTo(DataOutput out) throws IOException {
        out.writeDouble(totalWeight);
        writeDoubles(mean, mean.length, out);
        for (int j = 0; j < mean.length; j++) {
            writeDoubles(scatter.getRow(j), j + 1, out);
        }
    }

    /** Replaces these sums by what {@link #writeTo} wrote for the same shape. */
    public void readFrom(DataInput in) throws IOException {
        totalWeight = in.readDouble();
        readDoubles(mean, mean.length, in);
        double[] row = new double[mean.length];
        for (int j = 0; j < mean.length; j++) {
            readDoubles(row, j + 1, in);
            scatter.writeRow(j, row);
        }
    }

    @Override
    public void close() {
        scatter.close();
    }

    private static void writeDoubles(double[] values, int count, DataOutput out) throws IOException {
        ByteBuffer bytes = ByteBuffer.allocate(count * Double.BYTES);
        bytes.asDoubleBuffer().put(values, 0, count);
        out.write(bytes.array());
    }

    private static void readDoubles(double[] values, int count, DataInput in) throws IOException {
        byte[] bytes = new byte[count * Double.BYTES];
        in.readFully(bytes);
        ByteBuffer.wrap(bytes).asDoubleBuffer().get(values, 0, count);
    }

    private Matrix getFeatureScatter() {
        return scatter.sliceRows(0, featureCount).sliceColumns(0, featureCount);
    }

    static double[] computeMean(Matrix rows) {
        try (Matrix coefficients = Matrix.fromRows(
                        rows.getPrecision(), Vectors.createFilled(rows.getRowCount(), 1.0 / rows.getRowCount()));
                Matrix mean = Matrix.allocate(rows.getPrecision(), 1, rows.getColumnCount())) {
            Blas.multiply(coefficients, rows, mean);
            return mean.getRow(0);
        }
    }

    /** Subtracts the leading elements of {@code origin} from every row. */
    static void subtractOrigin(double[] origin, Matrix rows) {
        try (Matrix shift = Matrix.fromRows(rows.getPrecision(), Arrays.copyOf(origin, rows.getColumnCount()))) {
            for (int i = 0; i < rows.getRowCount(); i++) {
                Blas.axpy(-1, shift, 0, rows, i);
            }
        }
    }

    /** Merges moments by the update of Chan, Golub and LeVeque. */
    private void mergeMoments(double[] otherMean, double otherWeight, Matrix otherScatter) {
        double[] shift = otherMean.clone();
        Vectors.add(-1, mean, shift);
        double fraction = otherWeight / (totalWeight + otherWeight);
        scatter.add(otherScatter);
        addOuterProduct(totalWeight * fraction, shift);
        Vectors.add(fraction, shift, mean);
        totalWeight += otherWeight;
    }

    private void addOuterProduct(double factor, double[] vector) {
        try (Matrix row = Matrix.fromRows(Precision.DOUBLE, vector)) {
            Blas.addColumnGram(factor, row, 1, scatter);
        }
    }
}

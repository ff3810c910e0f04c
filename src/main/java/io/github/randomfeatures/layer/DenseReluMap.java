package io.github.randomfeatures.layer;

import io.github.randomfeatures.linalg.Blas;
import io.github.randomfeatures.linalg.FeatureMap;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Parallel;
import io.github.randomfeatures.linalg.Precision;
import io.github.randomfeatures.linalg.SparseRows;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Computes ReLU(Wx + b) in tiles, so that each product gets its bias and activation while it is still in the cache. */
final class DenseReluMap implements FeatureMap {
    private static final int TILE_COLUMNS = 2048;
    private static final int SPARSE_TILE_ROWS = 16;
    /** A call with fewer multiply-adds than this runs on one thread. */
    private static final long MIN_PARALLEL_OPERATIONS = 1 << 20;

    private final Matrix weights;
    private final double[] biases;
    private final double stepHeight;
    /** Sparse rows nearly always come with the same background, whose product costs as much as a dense row's. */
    private volatile @Nullable Background lastBackground;

    private record Background(double[] row, double[] productsAndBiases) {}

    /**
     * @param weights one neuron a column, so that a sparse row's entries each add one contiguous row
     * @param stepHeight the output of an active neuron under the threshold activation, or 0 for ReLU
     */
    DenseReluMap(Matrix weights, double[] biases, double stepHeight) {
        this.weights = weights;
        this.biases = biases;
        this.stepHeight = stepHeight;
    }

    Thaw.DenseWeights getDenseWeights() {
        return new Thaw.DenseWeights(weights, biases);
    }

    @Override
    public void release() {
        weights.close();
    }

    @Override
    public int getInputCount() {
        return weights.getRowCount();
    }

    @Override
    public int getOutputCount() {
        return weights.getColumnCount();
    }

    @Override
    public void forward(Matrix inputs, Matrix outputs) {
        SparseRows sparse = SparseRows.tryCompressWithBackground(inputs);
        if (sparse != null) {
            forward(sparse, outputs);
            return;
        }
        int threadCount = (long) inputs.getRowCount() * getInputCount() * getOutputCount() < MIN_PARALLEL_OPERATIONS
                ? 1
                : Parallel.getThreadCount();
        // BLAS repacks the weights for each tile, which favours tall tiles. With few inputs, cache size matters more.
        computeTiles(
                outputs,
                Math.min(1024, Math.max(64, 2 * getInputCount())),
                Math.min(getOutputCount(), threadCount * (1 + (getOutputCount() - 1) / (threadCount * TILE_COLUMNS))),
                biases,
                (startRow, tileWeights, products) -> Blas.multiply(
                        inputs.sliceRows(startRow, startRow + products.getRowCount()), tileWeights, products));
    }

    @Override
    public void forward(SparseRows inputs, Matrix outputs) {
        computeTiles(
                outputs,
                SPARSE_TILE_ROWS,
                1,
                computeBackgroundBiases(inputs.getBackgroundRow()),
                (startRow, tileWeights, products) -> {
                    products.clear();
                    for (int i = 0; i < products.getRowCount(); i++) {
                        int row = i;
                        inputs.forEachEntry(
                                startRow + i, (j, offset) -> Blas.axpy(offset, tileWeights, j, products, row));
                    }
                });
    }

    private double[] computeBackgroundBiases(double[] background) {
        Background cached = lastBackground;
        if (cached == null || !Arrays.equals(cached.row, background)) {
            try (Matrix row = Matrix.fromRows(weights.getPrecision(), background);
                    Matrix sums = Matrix.fromRows(weights.getPrecision(), biases)) {
                Blas.gemm(1, row, false, weights, false, 1, sums);
                cached = new Background(background, sums.getRow(0));
            }
            lastBackground = cached;
        }
        return cached.productsAndBiases;
    }

    /** Overwrites a tile with the products of the rows from {@code startRow} on and some neurons' weights. */
    private interface TileProduct {
        void writeTile(int startRow, Matrix weights, Matrix products);
    }

    private void computeTiles(Matrix outputs, int tileRows, int columnTiles, double[] bias, TileProduct product) {
        int rowTiles = (outputs.getRowCount() + tileRows - 1) / tileRows;
        Parallel.forEach(rowTiles * columnTiles, tile -> {
            int startRow = tile / columnTiles * tileRows;
            int startColumn = (int) ((long) getOutputCount() * (tile % columnTiles) / columnTiles);
            int endColumn = (int) ((long) getOutputCount() * (tile % columnTiles + 1) / columnTiles);
            Matrix products = outputs.sliceRows(startRow, Math.min(outputs.getRowCount(), startRow + tileRows))
                    .sliceColumns(startColumn, endColumn);
            product.writeTile(startRow, weights.sliceColumns(startColumn, endColumn), products);
            if (products.getPrecision() == Precision.FLOAT && stepHeight == 0) {
                applyFloatRelu(products, bias, startColumn);
            } else {
                applyActivation(products, Arrays.copyOfRange(bias, startColumn, endColumn));
            }
        });
    }

    private void applyActivation(Matrix products, double[] bias) {
        double[] row = new double[bias.length];
        for (int i = 0; i < products.getRowCount(); i++) {
            products.readRow(i, row);
            for (int j = 0; j < row.length; j++) {
                row[j] = Math.max(0, row[j] + bias[j]);
            }
            if (stepHeight != 0) {
                for (int j = 0; j < row.length; j++) {
                    row[j] = stepHeight * Math.signum(row[j]);
                }
            }
            products.writeRow(i, row);
        }
    }

    /** This path is separate because the JIT does not vectorise conversions to double and back. */
    private static void applyFloatRelu(Matrix products, double[] biases, int firstNeuron) {
        float[] bias = new float[products.getColumnCount()];
        for (int j = 0; j < bias.length; j++) {
            bias[j] = (float) biases[firstNeuron + j];
        }
        float[] row = new float[bias.length];
        for (int i = 0; i < products.getRowCount(); i++) {
            products.readRow(i, row);
            addAndClamp(row, bias);
            products.writeRow(i, row);
        }
    }

    private static void addAndClamp(float[] row, float[] bias) {
        for (int j = 0; j < row.length; j++) {
            row[j] = Math.max(0, row[j] + bias[j]);
        }
    }

    @Override
    public void backward(Matrix inputs, Matrix outputGradient, Matrix inputGradient) {
        if (stepHeight != 0) {
            inputGradient.clear();
            return;
        }
        try (Matrix preactivationGradient = computeFeatures(inputs)) {
            Parallel.forEachPartition(
                    inputs.getRowCount(),
                    preactivationGradient.getByteCount() / MIN_PARALLEL_OPERATIONS,
                    (startIndex, endIndex) -> {
                        double[] features = new double[getOutputCount()];
                        double[] gradient = new double[getOutputCount()];
                        for (int i = startIndex; i < endIndex; i++) {
                            preactivationGradient.readRow(i, features);
                            outputGradient.readRow(i, gradient);
                            for (int j = 0; j < gradient.length; j++) {
                                gradient[j] *= Math.signum(features[j]);
                            }
                            preactivationGradient.writeRow(i, gradient);
                        }
                    });
            Blas.multiplyTransposed(preactivationGradient, weights, inputGradient);
        }
    }
}

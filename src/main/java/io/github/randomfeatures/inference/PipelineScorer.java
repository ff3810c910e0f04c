package io.github.randomfeatures.inference;

import io.github.randomfeatures.data.InputBlock;
import io.github.randomfeatures.linalg.Blas;
import io.github.randomfeatures.linalg.FeatureMap;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Precision;
import io.github.randomfeatures.linalg.SparseRows;
import io.github.randomfeatures.linalg.Vectors;
import io.github.randomfeatures.pipeline.FeaturePipeline;
import io.github.randomfeatures.solver.LinearModel;
import io.github.randomfeatures.solver.internal.Scores;
import java.util.List;
import java.util.stream.IntStream;

/** Scores frozen layers under a linear model without ND4J, whose overhead for each call exceeds the cost of a row. */
public final class PipelineScorer extends Scorer {
    private static final int MAX_TILE_VALUE_COUNT = 1 << 22;

    private final FeaturePipeline pipeline;
    private final Precision precision;
    private final List<FeatureMap> layerMaps;
    private final FeatureMap composedMap;
    private final LinearModel model;
    private final Matrix weights;
    private final int tileRowCount;

    /** Allocating native memory takes a global lock, on which callers with single rows would queue. */
    private final ThreadLocal<List<Matrix>> singleRowBuffers = ThreadLocal.withInitial(() -> allocateBuffers(1));

    public PipelineScorer(FeaturePipeline pipeline, LinearModel model, Precision precision) {
        this.pipeline = pipeline;
        this.precision = precision;
        this.model = model;
        composedMap = pipeline.createFeatureMap(precision);
        layerMaps = pipeline.layers().stream()
                .map(layer -> layer.getFeatureMap(precision))
                .toList();
        weights = Matrix.fromRows(precision, model.weights());
        // With few inputs the features are cheap and should stay in the cache. With many, a tall product is faster.
        int maxInputCount =
                layerMaps.stream().mapToInt(FeatureMap::getInputCount).max().orElse(1);
        int maxOutputCount =
                layerMaps.stream().mapToInt(FeatureMap::getOutputCount).max().orElse(1);
        tileRowCount = Math.max(
                1, Math.min(Math.min(512, Math.max(64, maxInputCount)), MAX_TILE_VALUE_COUNT / maxOutputCount));
    }

    @Override
    public double[][] computeScores(InputBlock inputs) {
        pipeline.checkInputs(inputs);
        return super.computeScores(inputs);
    }

    @Override
    double[][] scoreChunk(InputBlock inputs) {
        SparseRows sparseRows = inputs.getSparseRows();
        if (sparseRows != null) {
            return scoreSparseRows(sparseRows);
        }
        try (Matrix rows = inputs.toMatrix(precision)) {
            // For a linear model, finding the entries costs as much as using the whole row.
            SparseRows entries = composedMap.getColumnFunction() == null ? SparseRows.tryCompress(rows) : null;
            return entries != null
                    ? scoreSparseRows(entries)
                    : scoreTiles(rows.getRowCount(), (startIndex, endIndex, buffers) -> {
                        Matrix features = rows.sliceRows(startIndex, endIndex);
                        for (int layerIndex = 0; layerIndex < layerMaps.size(); layerIndex++) {
                            Matrix output = buffers.get(layerIndex).sliceRows(0, endIndex - startIndex);
                            layerMaps.get(layerIndex).forward(features, output);
                            features = output;
                        }
                        return features;
                    });
        }
    }

    private double[][] scoreSparseRows(SparseRows rows) {
        FeatureMap.ColumnFunction function = composedMap.getColumnFunction();
        if (function != null) {
            return Scores.compute(model, layerMaps.isEmpty() ? rows : rows.mapColumns(function));
        }
        return scoreTiles(rows.getRowCount(), (startIndex, endIndex, buffers) -> {
            Matrix features = buffers.get(layerMaps.size() - 1).sliceRows(0, endIndex - startIndex);
            composedMap.forward(rows.sliceRows(startIndex, endIndex), features);
            return features;
        });
    }

    private interface TileFunction {
        Matrix computeFeatures(int startIndex, int endIndex, List<Matrix> buffers);
    }

    private double[][] scoreTiles(int rowCount, TileFunction function) {
        double[][] scores = new double[rowCount][];
        List<Matrix> buffers =
                rowCount == 1 ? singleRowBuffers.get() : allocateBuffers(Math.min(tileRowCount, rowCount));
        try {
            for (int startIndex = 0; startIndex < rowCount; startIndex += tileRowCount) {
                int endIndex = Math.min(rowCount, startIndex + tileRowCount);
                Matrix products = buffers.get(layerMaps.size()).sliceRows(0, endIndex - startIndex);
                Blas.multiplyTransposed(function.computeFeatures(startIndex, endIndex, buffers), weights, products);
                for (int rowIndex = startIndex; rowIndex < endIndex; rowIndex++) {
                    scores[rowIndex] = products.getRow(rowIndex - startIndex);
                    Vectors.add(1, model.intercepts(), scores[rowIndex]);
                }
            }
            return scores;
        } finally {
            if (rowCount > 1) {
                buffers.forEach(Matrix::close);
            }
        }
    }

    /** Returns one buffer for the output of each layer, and a last one for the scores. */
    private List<Matrix> allocateBuffers(int rowCount) {
        return IntStream.concat(
                        layerMaps.stream().mapToInt(FeatureMap::getOutputCount), IntStream.of(weights.getRowCount()))
                .mapToObj(columnCount -> Matrix.allocate(precision, rowCount, columnCount))
                .toList();
    }
}

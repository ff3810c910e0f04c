package io.github.randomfeatures.layer;

import io.github.randomfeatures.linalg.FeatureMap;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Parallel;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The function of a {@link RandomConv1DLayer}. Input rows may have any whole number of time steps. */
final class SeriesFeatureMap implements FeatureMap {
    private final int inputCount;
    private final SeriesConvolution convolution;
    private final float[] featureMeans;
    private final float[] featureScales;
    private final Function<double[], float @Nullable []> cachedStatistics;

    /** @param cachedStatistics returns the statistics of a row if they are already known, and null otherwise */
    SeriesFeatureMap(
            int inputCount,
            SeriesConvolution convolution,
            double[] featureMeans,
            double[] featureScales,
            Function<double[], float @Nullable []> cachedStatistics) {
        this.inputCount = inputCount;
        this.convolution = convolution;
        this.featureMeans = new float[featureMeans.length];
        this.featureScales = new float[featureScales.length];
        this.cachedStatistics = cachedStatistics;
        for (int i = 0; i < featureMeans.length; i++) {
            this.featureMeans[i] = (float) featureMeans[i];
            this.featureScales[i] = (float) featureScales[i];
        }
    }

    @Override
    public int getInputCount() {
        return inputCount;
    }

    @Override
    public int getOutputCount() {
        return featureMeans.length;
    }

    @Override
    public void forward(Matrix in, Matrix out) {
        int chunkSize = SeriesConvolution.getChunkSize(in.getColumnCount());
        float[] features = new float[getOutputCount()];
        List<double[]> rows = new ArrayList<>();
        int[] rowIndices = new int[chunkSize];
        for (int rowIndex = 0; rowIndex < in.getRowCount(); rowIndex++) {
            double[] row = in.getRow(rowIndex);
            float[] cached = cachedStatistics.apply(row);
            if (cached != null) {
                out.writeRow(rowIndex, standardise(cached, features));
            } else {
                rowIndices[rows.size()] = rowIndex;
                rows.add(row);
            }
            if (rows.size() == chunkSize || (rowIndex == in.getRowCount() - 1 && !rows.isEmpty())) {
                float[][] statistics = convolution.computeStatistics(rows);
                Parallel.forEach(
                        rows.size(), i -> out.writeRow(rowIndices[i], standardise(statistics[i], statistics[i])));
                rows.clear();
            }
        }
    }

    @Override
    public void backward(Matrix in, Matrix outGradient, Matrix inGradient) {
        Parallel.forEach(in.getRowCount(), rowIndex -> {
            double[] statisticGradient = outGradient.getRow(rowIndex);
            for (int i = 0; i < statisticGradient.length; i++) {
                statisticGradient[i] *= featureScales[i];
            }
            inGradient.writeRow(
                    rowIndex, SeriesGradient.computeRowGradient(convolution, in.getRow(rowIndex), statisticGradient));
        });
    }

    private float[] standardise(float[] statistics, float[] features) {
        for (int i = 0; i < features.length; i++) {
            features[i] = (statistics[i] - featureMeans[i]) * featureScales[i];
        }
        return features;
    }
}

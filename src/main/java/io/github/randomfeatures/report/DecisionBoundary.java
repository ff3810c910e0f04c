package io.github.randomfeatures.report;

import static io.github.randomfeatures.internal.Formats.format;

import io.github.randomfeatures.geometry.Hyperplane;
import io.github.randomfeatures.internal.dl4j.NdArrays;
import io.github.randomfeatures.layer.ConditioningLayer;
import io.github.randomfeatures.layer.FixedLayer;
import io.github.randomfeatures.layer.RandomReluLayer;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Parallel;
import io.github.randomfeatures.linalg.Precision;
import io.github.randomfeatures.linalg.Vectors;
import io.github.randomfeatures.pipeline.FeaturePipeline;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Creates the charts of a hyperplane in the feature space of {@code layers}. Captions refer to it by {@code name}. */
record DecisionBoundary(List<? extends FixedLayer> layers, Hyperplane hyperplane, String name) {
    private static final int HISTOGRAM_ROW_COUNT = 4_000;
    private static final int SCATTER_ROW_COUNT = 600;
    private static final int MAX_HYPERPLANE_COUNT = 32;
    private static final int ROWS_PER_TASK = 256;

    /** Returns the histogram of margins, preceded by the decision regions if the rows have two columns. */
    List<Chart> createCharts(OneVsRestDataset dataset, long seed) {
        List<Chart> charts = new ArrayList<>();
        if (dataset.rows().getColumnCount() == 2) {
            charts.add(createRegionChart(dataset.sampleRows(SCATTER_ROW_COUNT, seed), dataset.getRowCount()));
        }
        charts.add(createHistogram(dataset.sampleRows(HISTOGRAM_ROW_COUNT, seed), dataset.getRowCount()));
        return charts;
    }

    private Chart createHistogram(OneVsRestDataset sample, int totalRowCount) {
        double[] distances = computeSignedDistances(sample.rows());
        Map<String, double[]> distancesByClass = new LinkedHashMap<>();
        for (int label = 0; label < 2; label++) {
            distancesByClass.put(sample.classNames().get(label), sample.selectByLabel(label, distances));
        }
        return Chart.create("Margins of the rows", "signed distance from the hyperplane", "rows")
                .setCaption("How far each row lies from " + name + "." + describeSample(sample, totalRowCount))
                .addHistograms(distancesByClass)
                .addVerticalMarker("hyperplane", 0);
    }

    private Chart createRegionChart(OneVsRestDataset sample, int totalRowCount) {
        double[][] points = sample.rows().toArrays();
        double[] xs = Arrays.stream(points).mapToDouble(point -> point[0]).toArray();
        double[] ys = Arrays.stream(points).mapToDouble(point -> point[1]).toArray();
        Chart chart = Chart.create("Decision regions", "first column", "second column")
                .setCaption("The two sides of " + name + "." + describeSample(sample, totalRowCount));
        for (int label = 0; label < 2; label++) {
            chart.addPoints(
                    sample.classNames().get(label), sample.selectByLabel(label, xs), sample.selectByLabel(label, ys));
        }
        DecisionRegions regions = new DecisionRegions(chart, points)
                .addRegions(
                        sample.classNames(),
                        grid -> Arrays.stream(computeSignedDistances(Matrix.fromRows(Precision.DOUBLE, grid)))
                                .mapToInt(distance -> distance > 0 ? 1 : 0)
                                .toArray());
        List<? extends FixedLayer> conditioningLayers =
                layers.stream().takeWhile(ConditioningLayer.class::isInstance).toList();
        if (conditioningLayers.size() < layers.size()
                && layers.get(conditioningLayers.size()) instanceof RandomReluLayer reluLayer) {
            List<double[]> lines = computeNeuronLines(conditioningLayers, reluLayer);
            regions.addLines(format("%d of the random hyperplanes", lines.size()), lines);
        }
        return chart;
    }

    /** Returns {a, b, c} for each of the first neurons, whose pre-activation at the input (x, y) is a x + b y + c. */
    private static List<double[]> computeNeuronLines(
            List<? extends FixedLayer> conditioningLayers, RandomReluLayer reluLayer) {
        double[][] corners = {{0, 0}, {1, 0}, {0, 1}};
        double[][] mapped = FeaturePipeline.computeFeatures(
                        conditioningLayers, Matrix.fromRows(Precision.DOUBLE, corners))
                .toArrays();
        Matrix neurons = NdArrays.asMatrix(reluLayer.weights().transpose());
        double[] biases = reluLayer.biases().toDoubleVector();
        return IntStream.range(0, Math.min(MAX_HYPERPLANE_COUNT, biases.length))
                .mapToObj(i -> {
                    double[] products = Arrays.stream(mapped)
                            .mapToDouble(corner -> Vectors.dot(neurons.getRow(i), corner))
                            .toArray();
                    return new double[] {products[1] - products[0], products[2] - products[0], products[0] + biases[i]};
                })
                .toList();
    }

    private double[] computeSignedDistances(Matrix rows) {
        double[] distances = new double[rows.getRowCount()];
        Parallel.forEachChunk(rows.getRowCount(), ROWS_PER_TASK, (startIndex, endIndex) -> {
            try (Matrix features = FeaturePipeline.computeFeatures(layers, rows.sliceRows(startIndex, endIndex))) {
                for (int i = startIndex; i < endIndex; i++) {
                    distances[i] = hyperplane.computeSignedDistance(features.getRow(i - startIndex));
                }
            }
        });
        return distances;
    }

    private static String describeSample(OneVsRestDataset sample, int totalRowCount) {
        return sample.getRowCount() == totalRowCount
                ? ""
                : format(" A sample of %,d of the %,d rows.", sample.getRowCount(), totalRowCount);
    }
}

package io.github.randomfeatures.report;

import io.github.randomfeatures.Progress;
import io.github.randomfeatures.data.Labels;
import io.github.randomfeatures.geometry.ClosestPair;
import io.github.randomfeatures.internal.dl4j.NdArrays;
import io.github.randomfeatures.layer.RandomReluLayer;
import io.github.randomfeatures.linalg.Matrices;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Vectors;
import io.github.randomfeatures.pipeline.FeaturePipeline;
import io.github.randomfeatures.random.RandomStream;
import io.github.randomfeatures.theory.DistancePreservation;
import io.github.randomfeatures.theory.LayerHypotheses;
import io.github.randomfeatures.theory.LeastWidths;
import io.github.randomfeatures.theory.MarginSweep;
import io.github.randomfeatures.theory.ReluKernel;
import io.github.randomfeatures.theory.Satellites;
import io.github.randomfeatures.theory.ScalingLaws;
import io.github.randomfeatures.theory.SilentNeurons;
import io.github.randomfeatures.theory.TheoremSizes;
import io.github.randomfeatures.theory.WidthSearch;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.nd4j.linalg.dataset.DataSet;

/**
 * The measurements of the theory package on two classes. A few hundred rows take several seconds.
 *
 * @param layers the studied layers; the components from {@code distances} to {@code satellites} apply to the first
 *     layer
 * @param byWidth the margin against width, at the maximal biases of {@code layers}
 * @param byMaxBias the margin against λ, for one layer of width {@link #SWEEP_WIDTH}
 * @param oneLayer the minimum widths of a single layer
 * @param twoLayers the minimum widths of a second layer after the first
 * @param preservation empty for λ = 0, where the formulas of Theorem 19 are undefined
 * @param sizes the scaling laws at {@link #FAILURE_RATE}; empty for δ = 0
 */
record SeparationStudy(
        int rowCount,
        List<RandomReluLayer> layers,
        List<MarginSweep.Point> byWidth,
        List<MarginSweep.Point> byMaxBias,
        LeastWidths oneLayer,
        LeastWidths twoLayers,
        List<Distance> distances,
        LayerHypotheses hypotheses,
        Optional<DistancePreservation> preservation,
        Optional<SilentNeurons> silentNeurons,
        Satellites satellites,
        Optional<TheoremSizes> sizes) {

    /** The failure probability η of all reported widths and hypotheses. */
    static final double FAILURE_RATE = 0.1;

    static final int SWEEP_WIDTH = 1_024;
    static final int SWEEP_SEED_COUNT = 5;
    private static final int PAIR_COUNT = 200;
    private static final int MAX_WIDTH = 4_096;

    /**
     * The feature distance of two rows: measured, from the exact kernel, and from eq. 30 (NaN where it is undefined).
     */
    record Distance(double measured, double exact, double approximate) {}

    /**
     * @param data the DOUBLE input rows of the first layer, with two classes
     * @param layers one or more random ReLU layers whose sizes and seeds are set
     */
    static SeparationStudy runStudy(DataSet data, List<RandomReluLayer> layers, long seed, Progress progress) {
        double[] maxBiases =
                layers.stream().mapToDouble(RandomReluLayer::getMaxBias).toArray();
        RandomReluLayer firstLayer = layers.get(0);
        Matrix rows = NdArrays.asMatrix(data.getFeatures());
        double rmsNorm = Math.sqrt(
                Arrays.stream(Matrices.computeSquaredNorms(rows)).average().orElseThrow());

        progress.update("margin against width", 0);
        int[] widths = IntStream.iterate(16, width -> width <= MAX_WIDTH / layers.size(), width -> 2 * width)
                .toArray();
        List<MarginSweep.Point> byWidth = MarginSweep.sweepWidths(data, widths, maxBiases, SWEEP_SEED_COUNT, seed);
        progress.update("margin against bias", 0);
        double[] biases =
                DoubleStream.of(0, 0.5, 1, 2, 4).map(factor -> factor * rmsNorm).toArray();
        List<MarginSweep.Point> byMaxBias =
                MarginSweep.sweepMaxBiases(data, SWEEP_WIDTH, biases, SWEEP_SEED_COUNT, seed);

        WidthSearch oneLayerSearch = WidthSearch.oneLayer(maxBiases[0]);
        WidthSearch twoLayerSearch = WidthSearch.twoLayers(
                (int) Math.min(firstLayer.getNOut(), SWEEP_WIDTH),
                maxBiases[0],
                maxBiases[Math.min(1, layers.size() - 1)]);
        boolean hasPositiveDelta = ClosestPair.of(data).distance() > 0;
        return new SeparationStudy(
                rows.getRowCount(),
                List.copyOf(layers),
                byWidth,
                byMaxBias,
                oneLayerSearch.maxWidth(MAX_WIDTH).seed(seed).progress(progress).run(data),
                twoLayerSearch.maxWidth(MAX_WIDTH).seed(seed).progress(progress).run(data),
                sampleDistances(firstLayer, data, seed),
                LayerHypotheses.measure(firstLayer, data, FAILURE_RATE, seed),
                maxBiases[0] > 0 ? Optional.of(DistancePreservation.measure(firstLayer, data)) : Optional.empty(),
                SilentNeurons.of(firstLayer, data),
                Satellites.ofRows(firstLayer, data),
                hasPositiveDelta
                        ? Optional.of(TheoremSizes.of(data, ScalingLaws.forFailureRate(FAILURE_RATE), seed))
                        : Optional.empty());
    }

    /** Returns the width of the first layer in the two-layer search. */
    int getFirstLayerWidth() {
        return (int) Math.min(layers.get(0).getNOut(), SWEEP_WIDTH);
    }

    private static List<Distance> sampleDistances(RandomReluLayer layer, DataSet data, long seed) {
        double maxBias = layer.getMaxBias();
        RandomStream random = RandomStream.of(seed);
        int[] classes = Labels.classes(data);
        int[] negativeRows = Labels.findRowIndices(classes, 0);
        int[] positiveRows = Labels.findRowIndices(classes, 1);
        Matrix rows = NdArrays.asMatrix(data.getFeatures());
        try (Matrix features = FeaturePipeline.computeFeatures(List.of(layer), rows)) {
            List<Distance> distances = new ArrayList<>();
            for (int pair = 0; pair < PAIR_COUNT; pair++) {
                int i = negativeRows[random.nextInt(negativeRows.length)];
                int j = positiveRows[random.nextInt(positiveRows.length)];
                double inputDistance = Vectors.distance(rows.getRow(i), rows.getRow(j));
                distances.add(new Distance(
                        Vectors.distance(features.getRow(i), features.getRow(j)),
                        ReluKernel.of(maxBias).computeDistance(rows.getRow(i), rows.getRow(j)),
                        Math.sqrt(DistancePreservation.predictSquaredDistance(inputDistance, maxBias))));
            }
            return distances;
        }
    }
}

package io.github.randomfeatures.theory;

import io.github.randomfeatures.data.Labels;
import io.github.randomfeatures.geometry.HardMargin;
import io.github.randomfeatures.geometry.Radius;
import io.github.randomfeatures.geometry.Separability;
import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.internal.dl4j.NdArrays;
import io.github.randomfeatures.layer.FixedLayer;
import io.github.randomfeatures.layer.ReluStack;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Parallel;
import io.github.randomfeatures.pipeline.FeaturePipeline;
import io.github.randomfeatures.random.RandomStream;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;

/**
 * Measures the margin of random layers over several seeds, and its infinite-width limit, as the width or λ varies. Each
 * margin is a certified lower bound with a tolerance of 0.1%. It is divided by the radius of the features about their
 * centroid, so that feature maps are comparable. With more than two classes it is the minimum one-vs-rest margin.
 */
public final class MarginSweep {
    private MarginSweep() {}

    /**
     * The median, minimum and maximum relative margin over the seeds at one width or λ, and the infinite-width limit.
     */
    public record Point(double setting, double median, double min, double max, double limit) {}

    /** Measures each of {@code widths} on a network that has one layer of that width for each of {@code maxBiases}. */
    public static List<Point> sweepWidths(DataSet data, int[] widths, double[] maxBiases, int seedCount, long seed) {
        List<ReluStack> stacks = Arrays.stream(widths)
                .mapToObj(width -> createStack(width, maxBiases))
                .toList();
        double[] settings = Arrays.stream(widths).asDoubleStream().toArray();
        List<Double> limits = Collections.nCopies(widths.length, computeInfiniteWidthMargin(data, maxBiases));
        return runSweep(data, settings, stacks, limits, seedCount, seed);
    }

    /** Measures each of {@code maxBiases} on a single layer of width {@code width}. */
    public static List<Point> sweepMaxBiases(DataSet data, int width, double[] maxBiases, int seedCount, long seed) {
        List<ReluStack> stacks = Arrays.stream(maxBiases)
                .mapToObj(maxBias -> createStack(width, maxBias))
                .toList();
        List<Double> limits = Parallel.map(maxBiases.length, i -> computeInfiniteWidthMargin(data, maxBiases[i]));
        return runSweep(data, maxBiases, stacks, limits, seedCount, seed);
    }

    private static List<Point> runSweep(
            DataSet data, double[] settings, List<ReluStack> stacks, List<Double> limits, int seedCount, long seed) {
        int[] classes = Labels.classes(data);
        double[][] margins = new double[stacks.size()][Checks.requirePositive("seedCount", seedCount)];
        try (Matrix rows = RowMatrices.projectOntoRowSpan(data.getFeatures())) {
            Parallel.forEach(stacks.size() * seedCount, task -> {
                List<FixedLayer> layers = stacks.get(task / seedCount)
                        .createLayers(rows.getColumnCount(), RandomStream.deriveSeed(seed, task % seedCount));
                try (Matrix features = FeaturePipeline.computeFeatures(layers, rows)) {
                    margins[task / seedCount][task % seedCount] =
                            computeRelativeMargin(NdArrays.asArray(features), classes);
                }
            });
        }
        return IntStream.range(0, settings.length)
                .mapToObj(i -> {
                    double[] sorted = Arrays.stream(margins[i]).sorted().toArray();
                    double median = (sorted[(seedCount - 1) / 2] + sorted[seedCount / 2]) / 2;
                    return new Point(settings[i], median, sorted[0], sorted[seedCount - 1], limits.get(i));
                })
                .toList();
    }

    private static ReluStack createStack(int width, double... maxBiases) {
        return ReluStack.create(
                Arrays.stream(maxBiases).mapToInt(maxBias -> width).toArray(), maxBiases);
    }

    private static double computeInfiniteWidthMargin(DataSet data, double... maxBiases) {
        DataSet embedded = ReluKernel.of(maxBiases).embedRows(data);
        return computeRelativeMargin(embedded.getFeatures(), Labels.classes(data));
    }

    private static double computeRelativeMargin(INDArray features, int[] classes) {
        double margin = HardMargin.defaults().tolerance(1e-3).oneVsRest(features, classes).stream()
                .mapToDouble(Separability::marginLower)
                .min()
                .orElseThrow();
        return margin == 0 ? 0 : margin / Radius.aboutCentroid(features);
    }
}

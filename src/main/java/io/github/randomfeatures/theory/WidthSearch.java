package io.github.randomfeatures.theory;

import io.github.randomfeatures.Progress;
import io.github.randomfeatures.data.Labels;
import io.github.randomfeatures.geometry.ClosestPair;
import io.github.randomfeatures.geometry.HardMargin;
import io.github.randomfeatures.geometry.Separability;
import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.internal.dl4j.NdArrays;
import io.github.randomfeatures.layer.FixedLayer;
import io.github.randomfeatures.layer.ReluStack;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Parallel;
import io.github.randomfeatures.linalg.Precision;
import io.github.randomfeatures.pipeline.FeaturePipeline;
import io.github.randomfeatures.random.RandomStream;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.nd4j.linalg.dataset.DataSet;

/**
 * Measures the minimum width at which a random ReLU layer makes the classes linearly separable. Instances are
 * immutable.
 *
 * <p>A wider layer contains all neurons of a narrower layer with the same seed, so separability is monotonic in the
 * width. The search finds the minimum width of each seed by bisection, with one {@link HardMargin} verdict at each
 * step. An undecided verdict counts as not separable. With more than two classes, every class must be separable from
 * the rest.
 */
public final class WidthSearch {
    private static final int INITIAL_WIDTH = 16;

    /** The layers to sample. The width of the last layer is the upper limit of the search. */
    private final ReluStack maxStack;

    private final int seedCount;
    private final long seed;
    private final Progress progress;

    private WidthSearch(ReluStack maxStack, int seedCount, long seed, Progress progress) {
        this.maxStack = maxStack;
        this.seedCount = seedCount;
        this.seed = seed;
        this.progress = progress;
    }

    /** Returns a search over the width of a single layer, up to 8,192, with 40 seeds. */
    public static WidthSearch oneLayer(double maxBias) {
        return createWithDefaults(ReluStack.create(new int[] {8_192}, maxBias));
    }

    /**
     * Returns a search over the width of the second layer, up to 8,192, with 40 seeds. Each seed samples both layers.
     */
    public static WidthSearch twoLayers(int firstWidth, double firstMaxBias, double secondMaxBias) {
        return createWithDefaults(ReluStack.create(new int[] {firstWidth, 8_192}, firstMaxBias, secondMaxBias));
    }

    private static WidthSearch createWithDefaults(ReluStack maxStack) {
        return new WidthSearch(maxStack, 40, 0, Progress.NONE);
    }

    /**
     * Returns a search that samples {@code networkCount} networks. The 95% interval for failure rate η has a finite
     * upper limit only if {@code networkCount} is at least 3.7/η.
     */
    public WidthSearch seeds(int networkCount) {
        return new WidthSearch(maxStack, Checks.requirePositive("seeds", networkCount), seed, progress);
    }

    /** Returns a search that derives the seed of each network from {@code rootSeed}. */
    public WidthSearch seed(long rootSeed) {
        return new WidthSearch(maxStack, seedCount, rootSeed, progress);
    }

    public WidthSearch maxWidth(int width) {
        return new WidthSearch(maxStack.withLastWidth(width), seedCount, seed, progress);
    }

    public WidthSearch progress(Progress listener) {
        return new WidthSearch(maxStack, seedCount, seed, listener);
    }

    /** Runs the search. The rows of {@code data} are not scaled, so scale them to about unit norm first. */
    public LeastWidths run(DataSet data) {
        int[] classes = Labels.classes(data);
        if (ClosestPair.of(data).distance() == 0) {
            return new LeastWidths(Collections.nCopies(seedCount, LeastWidths.BEYOND), getMaxWidth());
        }
        try (Matrix rows = RowMatrices.projectOntoRowSpan(data.getFeatures())) {
            int[] minWidths = new int[seedCount];
            AtomicInteger completedCount = new AtomicInteger();
            minWidths[0] = findMinWidth(rows, classes, 0, INITIAL_WIDTH);
            Parallel.forEach(seedCount - 1, task -> {
                minWidths[task + 1] = findMinWidth(rows, classes, task + 1, minWidths[0]);
                synchronized (completedCount) {
                    progress.update("least width", (completedCount.incrementAndGet() + 1.0) / seedCount);
                }
            });
            return new LeastWidths(Arrays.stream(minWidths).boxed().toList(), getMaxWidth());
        }
    }

    private int getMaxWidth() {
        return maxStack.widths().get(maxStack.widths().size() - 1);
    }

    /**
     * Widens the last layer until it separates the classes, and then bisects. The previous layers are evaluated once.
     */
    private int findMinWidth(Matrix rows, int[] classes, int drawIndex, int initialWidth) {
        long networkSeed = RandomStream.deriveSeed(seed, drawIndex);
        int lastIndex = maxStack.widths().size() - 1;
        try (Matrix input = FeaturePipeline.computeFeatures(
                maxStack.createLayers(rows.getColumnCount(), networkSeed).subList(0, lastIndex), rows)) {
            SeparabilityChecker checker = new SeparabilityChecker(classes);
            int maxFailingWidth = 0;
            for (long stride = computeInitialStride(initialWidth); maxFailingWidth < getMaxWidth(); stride *= 2) {
                int width = (int)
                        Math.min(getMaxWidth(), maxFailingWidth == 0 ? initialWidth : maxFailingWidth + stride / 2);
                List<FixedLayer> layers =
                        maxStack.withLastWidth(width).createLayers(rows.getColumnCount(), networkSeed);
                try (Matrix features =
                        FeaturePipeline.computeFeatures(layers.subList(lastIndex, lastIndex + 1), input)) {
                    if (checker.isSeparable(features)) {
                        return findMinPrefixWidth(features, checker, maxFailingWidth);
                    }
                }
                maxFailingWidth = width;
            }
            return LeastWidths.BEYOND;
        }
    }

    /**
     * Bisects over column prefixes of {@code features}, which equal the features of narrower layers up to a scale
     * factor.
     */
    private static int findMinPrefixWidth(Matrix features, SeparabilityChecker checker, int failingWidth) {
        int maxFailingWidth = failingWidth;
        int width = features.getColumnCount();
        for (long stride = computeInitialStride(width); width - maxFailingWidth > 1; stride *= 2) {
            int trialWidth = (int) Math.max(maxFailingWidth == 0 ? width - stride : 0, (maxFailingWidth + width) >>> 1);
            if (checker.isSeparable(features.sliceColumns(0, trialWidth))) {
                width = trialWidth;
            } else {
                maxFailingWidth = trialWidth;
            }
        }
        return width;
    }

    /**
     * Returns a small stride relative to {@code initialWidth}, because the minimum width varies little between seeds.
     */
    private static int computeInitialStride(int initialWidth) {
        return 1 + initialWidth / 16;
    }

    /** Tests the widths of one seed, warm-starting each solve from the previous verdicts. */
    private static final class SeparabilityChecker {
        private static final HardMargin SOLVER = HardMargin.defaults().firstVerdict();

        private final int[] classes;
        private List<Separability> previousVerdicts = List.of();

        SeparabilityChecker(int[] classes) {
            this.classes = classes;
        }

        boolean isSeparable(Matrix features) {
            try (Matrix contiguous = features.copy(Precision.DOUBLE)) {
                previousVerdicts = SOLVER.oneVsRest(NdArrays.asArray(contiguous), classes, previousVerdicts);
            }
            return previousVerdicts.stream().allMatch(Separability.Separable.class::isInstance);
        }
    }
}

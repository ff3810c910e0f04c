package io.github.randomfeatures.limits;

import static io.github.randomfeatures.internal.Formats.format;

import io.github.randomfeatures.Progress;
import io.github.randomfeatures.internal.Checks;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.ndarray.INDArray;

/** Configures and runs the lower bounds and measurements that {@code randfeat limits} prints for one class. */
public final class Limits {
    private static final int MAX_DEFAULT_DIMENSION = 4_096;
    private static final int MAX_SAMPLE_COUNT = 4_096;
    private static final int MAX_NORM_DRAWS = 2;
    /** Every loss except the squared loss takes hundreds of SVM fits for each hypothesis. */
    private static final int MAX_SVM_HYPOTHESES = 16;
    /** A fit on sampled points estimates the population loss only if there are far fewer features than points. */
    private static final int SAMPLED_POINTS_PER_FEATURE = 16;

    private final String name;
    private final LongFunction<HypothesisClass> hypothesesBySeed;
    private final @Nullable FunctionFamily<?> family;
    private double epsilon = 0.1;
    private PointLoss loss = PointLoss.SQUARED;
    private @Nullable Embeddings embeddings;
    private String embeddingsDescription = "random ReLUs";
    private int drawCount = 4;
    private int maxDimension;
    private boolean measureLearningCurve = true;
    private long seed;
    private Progress progress = Progress.NONE;

    private Limits(String name, LongFunction<HypothesisClass> hypothesesBySeed, @Nullable FunctionFamily<?> family) {
        this.name = name;
        this.hypothesesBySeed = hypothesesBySeed;
        this.family = family;
    }

    public static Limits of(HardClass hardClass) {
        return new Limits(hardClass.name(), hardClass::tabulateHypotheses, hardClass.getFamily());
    }

    public static Limits of(String name, HypothesisClass hypotheses) {
        return new Limits(name, seed -> hypotheses, null);
    }

    /** Sets the target loss. The default is 0.1. */
    public Limits epsilon(double value) {
        epsilon = Checks.requireNonNegative("epsilon", value);
        return this;
    }

    /** Sets the loss of the headline, the measurements and the cover. The default is the squared loss. */
    public Limits loss(PointLoss value) {
        loss = value;
        return this;
    }

    /** Sets the embeddings to measure. The default is random ReLUs with biases up to half the points' RMS norm. */
    public Limits embeddings(String description, Embeddings value) {
        embeddingsDescription = description;
        embeddings = value;
        return this;
    }

    /** Sets the number of embeddings to average over, 4 by default. Norms and learning curves use at most two. */
    public Limits draws(int count) {
        drawCount = Checks.requirePositive("draws", count);
        return this;
    }

    /**
     * Sets the largest dimension to measure. The default is twice the point count and at least 64, or a sixteenth of
     * the point count for sampled points, and at most 4,096.
     */
    public Limits maxDimension(int featureCount) {
        maxDimension = Checks.requirePositive("maxDimension", featureCount);
        return this;
    }

    /** Sets whether to measure the learning curve, which takes about a third of the time. The default is true. */
    public Limits learningCurve(boolean enabled) {
        measureLearningCurve = enabled;
        return this;
    }

    public Limits seed(long value) {
        seed = value;
        return this;
    }

    public Limits progress(Progress listener) {
        progress = listener;
        return this;
    }

    public LimitsResult run() {
        HypothesisClass hypotheses = hypothesesBySeed.apply(seed);
        Complexity.requireCompatibleLabels(hypotheses, loss);
        int searchLimit = maxDimension > 0 ? maxDimension : computeDefaultMaxDimension(hypotheses);
        progress.update("lower bounds", 0);
        LowerBound bound = LowerBound.of(hypotheses, epsilon);
        int rankingDimension =
                Math.max(1, Math.min(searchLimit, bound.spectrum().lowerBound(epsilon)) / 2);
        Complexity complexity = createComplexity(
                        usesHardestSubset(hypotheses)
                                ? createComplexity(hypotheses)
                                        .selectHardestHypotheses(MAX_SVM_HYPOTHESES, rankingDimension)
                                : hypotheses)
                .loss(loss);
        // Orthogonal hypotheses are linearly independent, so their rank needs no factorisation.
        boolean orthogonal = hypotheses.isEnumerated()
                && hypotheses.isNormalised()
                && bound.spectrum().isFlat();
        int rank = orthogonal ? hypotheses.size() : hypotheses.rank();
        Complexity.Dimension dimension = complexity.dimension(epsilon, searchLimit);
        // The norm is very large at the minimum dimension, so it is measured at twice that dimension.
        Integer minDimension = dimension.estimate();
        int normDimension =
                minDimension == null ? searchLimit : (int) Math.min(searchLimit, Math.max(64, 2L * minDimension));
        Complexity normComplexity = complexity.draws(Math.min(drawCount, MAX_NORM_DRAWS));
        Complexity.NormAndLearningCurve learning = measureLearningCurve && loss == PointLoss.SQUARED
                ? normComplexity.measureNormAndLearningCurve(epsilon, normDimension, listSampleCounts(hypotheses))
                : new Complexity.NormAndLearningCurve(normComplexity.norm(epsilon, normDimension), List.of());
        return new LimitsResult(
                name,
                hypotheses.size(),
                hypotheses.hasSampledHypotheses(),
                hypotheses.getPointCount(),
                hypotheses.isEnumerated(),
                epsilon,
                loss,
                embeddingsDescription,
                drawCount,
                seed,
                bound,
                rank,
                RankRelation.determineRelation(hypotheses, rank, loss),
                Cover.greedy(hypotheses, loss, epsilon),
                searchLimit,
                dimension,
                learning.norm(),
                learning.curve(),
                createRemarks(hypotheses));
    }

    private Complexity createComplexity(HypothesisClass hypotheses) {
        return Complexity.of(hypotheses, embeddings == null ? createDefaultEmbeddings(hypotheses) : embeddings)
                .draws(drawCount)
                .seed(seed)
                .progress(progress);
    }

    private boolean usesHardestSubset(HypothesisClass hypotheses) {
        return loss != PointLoss.SQUARED && hypotheses.size() > MAX_SVM_HYPOTHESES;
    }

    private static Embeddings createDefaultEmbeddings(HypothesisClass hypotheses) {
        INDArray points = hypotheses.points();
        return Embeddings.relu(points.norm2Number().doubleValue() / Math.sqrt(hypotheses.getPointCount()) / 2);
    }

    private static int computeDefaultMaxDimension(HypothesisClass hypotheses) {
        long pointCount = hypotheses.getPointCount();
        long dimension =
                hypotheses.isEnumerated() ? Math.max(64, 2 * pointCount) : pointCount / SAMPLED_POINTS_PER_FEATURE;
        return (int) Math.max(1, Math.min(MAX_DEFAULT_DIMENSION, dimension));
    }

    private static int[] listSampleCounts(HypothesisClass hypotheses) {
        long pointCount = hypotheses.getPointCount();
        int maxSampleCount = (int)
                Math.min(MAX_SAMPLE_COUNT, hypotheses.isEnumerated() ? 4 * pointCount : Math.max(1, pointCount / 2));
        return IntStream.of(64, 16, 8, 4, 1)
                .map(divisor -> Math.max(1, maxSampleCount / divisor))
                .distinct()
                .toArray();
    }

    private List<String> createRemarks(HypothesisClass hypotheses) {
        List<String> remarks = new ArrayList<>();
        if (!hypotheses.isEnumerated()) {
            remarks.add(format(
                    "The measurements are estimates from %,d hypotheses at %,d sampled points.%s",
                    hypotheses.size(),
                    hypotheses.getPointCount(),
                    family == null
                            ? ""
                            : " The lower bounds use exact inner products instead, and hold for the whole class."));
        }
        if (usesHardestSubset(hypotheses)) {
            remarks.add(format(
                    "The %s loss was measured on the %d hypotheses that are hardest under the squared loss.",
                    loss.getDisplayName(), MAX_SVM_HYPOTHESES));
        }
        if (family instanceof Parities parities && parities.maxSubsetSize() == 1 && parities.minSubsetSize() == 1) {
            remarks.add(format(
                    "Under the 0/1 loss, the dimension grows linearly with the number of bits: Theorem 22's scaling law"
                            + " gives %.3g features.",
                    LowerBound.oneSparseScalingLaw(parities.inputCount(), epsilon)));
        }
        if (family instanceof DecisionLists lists && epsilon > 0) {
            remarks.add(format(
                    "Under the 0/1 loss, hashing each block needs at most %,.0f features for any block length"
                            + " (Theorem 6).",
                    new BlockHashing(lists.blockCount(), lists.bitsPerBlock()).computeDimension(epsilon)));
        }
        return List.copyOf(remarks);
    }
}

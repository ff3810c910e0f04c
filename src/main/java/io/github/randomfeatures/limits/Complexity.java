package io.github.randomfeatures.limits;

import io.github.randomfeatures.Progress;
import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.internal.dl4j.NdArrays;
import io.github.randomfeatures.linalg.Matrices;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.MemoryBudget;
import io.github.randomfeatures.linalg.Parallel;
import io.github.randomfeatures.linalg.Precision;
import io.github.randomfeatures.random.RandomStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.DoubleFunction;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.ndarray.INDArray;

/**
 * Measures the dimension, norm and sample size that one family of random embeddings needs for a class (Definitions 2,
 * 4, 9 and 12). Instances are immutable.
 *
 * <p>Another family may need less, so the results estimate <i>upper</i> bounds on the paper's complexities. The squared
 * loss is minimised exactly. The other losses are evaluated on SVM solutions, whose intercept counts as a feature.
 */
public final class Complexity {
    private static final int CURVE_STEP_COUNT = 16;
    private static final double MAX_NORM = 0x1p40;
    private static final double[] WHITENED_COSTS = {1, 1e2, 1e4};

    private final HypothesisClass hypotheses;
    private final Embeddings embeddings;
    private final PointLoss loss;
    private final int drawCount;
    private final long seed;
    private final Progress progress;

    /** The losses at one dimension, and the rank of the feature matrix averaged over the draws. */
    public record AtDimension(int dimension, double rank, LossSummary loss) {}

    /** The minimum dimension that reaches ε, or null if no evaluated dimension does, and the loss curve. */
    public record Dimension(@Nullable Integer estimate, List<AtDimension> curve) {}

    /** The losses when the norm of the weights is at most {@code norm}. */
    public record AtNorm(double norm, LossSummary loss) {}

    /** The minimum norm that reaches ε at {@code dimension}, or null if no norm does, and the loss curve. */
    public record Norm(int dimension, @Nullable Double estimate, List<AtNorm> curve) {}

    /**
     * The squared losses on all points after training on {@code samples} of them.
     *
     * @param leastNorm the losses of the minimum-norm least-squares solution
     * @param withinNorm the losses of the norm-constrained solution
     */
    public record AtSamples(int samples, LossSummary leastNorm, LossSummary withinNorm) {}

    record NormAndLearningCurve(Norm norm, List<AtSamples> curve) {}

    private record DrawLosses(int rank, double[] losses) {}

    private Complexity(
            HypothesisClass hypotheses,
            Embeddings embeddings,
            PointLoss loss,
            int drawCount,
            long seed,
            Progress progress) {
        this.hypotheses = hypotheses;
        this.embeddings = embeddings;
        this.loss = loss;
        this.drawCount = drawCount;
        this.seed = seed;
        this.progress = progress;
    }

    /** Creates a measurement with the squared loss, 4 draws and seed 0. */
    public static Complexity of(HypothesisClass hypotheses, Embeddings embeddings) {
        return new Complexity(hypotheses, embeddings, PointLoss.SQUARED, 4, 0, Progress.NONE);
    }

    public Complexity loss(PointLoss value) {
        requireCompatibleLabels(hypotheses, value);
        return new Complexity(hypotheses, embeddings, value, drawCount, seed, progress);
    }

    /** Sets the number of embeddings over which losses are averaged, from 1 to 1,000. */
    public Complexity draws(int count) {
        Checks.require(count >= 1 && count <= 1_000, "draws must be from 1 to 1,000, but is %d", count);
        return new Complexity(hypotheses, embeddings, loss, count, seed, progress);
    }

    public Complexity seed(long value) {
        return new Complexity(hypotheses, embeddings, loss, drawCount, value, progress);
    }

    public Complexity progress(Progress listener) {
        return new Complexity(hypotheses, embeddings, loss, drawCount, seed, listener);
    }

    /**
     * Finds the minimum dimension, up to {@code maxDimension}, at which every hypothesis has a mean loss of at most
     * {@code epsilon}.
     */
    public Dimension dimension(double epsilon, int maxDimension) {
        double targetLoss = addRoundingTolerance(epsilon);
        Checks.requirePositive("maxDimension", maxDimension);
        if (loss != PointLoss.SQUARED || !embeddings.isNested()) {
            return searchMinDimension(targetLoss, maxDimension, false, this::evaluateDimension);
        }
        List<PrefixLosses> prefixes =
                mapDraws("dimension", maxDimension, (draw, features) -> new PrefixLosses(features, hypotheses));
        try {
            return searchMinDimension(
                    targetLoss,
                    maxDimension,
                    true,
                    dimension -> prefixes.stream()
                            .map(prefix -> new DrawLosses(prefix.getRank(dimension), prefix.getLosses(dimension)))
                            .toList());
        } finally {
            prefixes.forEach(PrefixLosses::close);
        }
    }

    /**
     * Finds the minimum weight norm at which every hypothesis has a mean loss of at most {@code epsilon}, with each
     * embedding scaled into the unit ball. The 0/1 loss is scale-invariant, so the margin loss replaces it, as in the
     * paper.
     */
    public Norm norm(double epsilon, int dimension) {
        double targetLoss = addRoundingTolerance(epsilon);
        Checks.requirePositive("dimension", dimension);
        return searchMinNorm(
                targetLoss,
                dimension,
                mapDraws("norm", dimension - getInterceptCount(), (draw, features) -> computeFrontiers(features)));
    }

    private static Norm searchMinNorm(double targetLoss, int dimension, List<List<NormLossFrontier>> frontiers) {
        DoubleFunction<LossSummary> lossByNorm = norm -> LossSummary.summariseDraws(frontiers.stream()
                .map(draw -> draw.stream()
                        .mapToDouble(frontier -> frontier.getLossWithinNorm(norm))
                        .toArray())
                .toList());
        double unconstrainedLoss = lossByNorm.apply(Double.POSITIVE_INFINITY).worst();
        List<AtNorm> curve = new ArrayList<>();
        for (double norm = 0.5; norm < MAX_NORM; norm *= 2) {
            curve.add(new AtNorm(norm, lossByNorm.apply(norm)));
            if (curve.get(curve.size() - 1).loss().worst() <= Math.max(1.01 * unconstrainedLoss, targetLoss / 4)) {
                break;
            }
        }
        if (unconstrainedLoss > targetLoss) {
            return new Norm(dimension, null, List.copyOf(curve));
        }
        double lower = 0;
        double upper = lossByNorm.apply(0).worst() <= targetLoss ? 0 : 1;
        while (lossByNorm.apply(upper).worst() > targetLoss) {
            upper *= 2;
        }
        while (upper - lower > 1e-4 * upper) {
            double middle = (lower + upper) / 2;
            if (lossByNorm.apply(middle).worst() <= targetLoss) {
                upper = middle;
            } else {
                lower = middle;
            }
        }
        return new Norm(dimension, upper, List.copyOf(curve));
    }

    /**
     * Fits each hypothesis by least squares on points sampled with replacement, for each of {@code sampleCounts}. It
     * evaluates the minimum-norm solution, which is one of the minimisers that Definition 9 allows, and the solution
     * whose norm is at most {@code norm} (Definition 12).
     */
    public List<AtSamples> learningCurve(int dimension, double norm, int... sampleCounts) {
        Checks.require(loss == PointLoss.SQUARED, "learningCurve requires the SQUARED loss, but loss is %s", loss);
        Checks.require(norm >= 0, "norm must not be negative, but is %s", norm);
        Arrays.stream(sampleCounts).forEach(count -> Checks.requirePositive("each of sampleCounts", count));
        return summariseLearningCurve(
                sampleCounts,
                mapDraws("learning curve", Checks.requirePositive("dimension", dimension), (draw, features) -> {
                    try (LeastSquares fit = new LeastSquares(features, hypotheses)) {
                        return computeLearningLosses(fit, draw, norm, sampleCounts);
                    }
                }));
    }

    /** Computes {@link #norm} and {@link #learningCurve} for the squared loss from one factorisation of each draw. */
    NormAndLearningCurve measureNormAndLearningCurve(double epsilon, int dimension, int... sampleCounts) {
        List<LeastSquares> fits =
                mapDraws("norm", dimension, (draw, features) -> new LeastSquares(features, hypotheses));
        try {
            Norm norm = searchMinNorm(
                    addRoundingTolerance(epsilon),
                    dimension,
                    Parallel.map(drawCount, draw -> fits.get(draw).computeFrontiers()));
            double maxNorm = Objects.requireNonNullElse(norm.estimate(), Double.POSITIVE_INFINITY);
            progress.update("learning curve", 0);
            return new NormAndLearningCurve(
                    norm,
                    summariseLearningCurve(
                            sampleCounts,
                            Parallel.map(
                                    drawCount,
                                    draw -> computeLearningLosses(fits.get(draw), draw, maxNorm, sampleCounts))));
        } finally {
            fits.forEach(LeastSquares::close);
        }
    }

    /** Returns the {@code count} hypotheses with the largest mean loss at {@code dimension}. */
    HypothesisClass selectHardestHypotheses(int count, int dimension) {
        List<DrawLosses> results = evaluateDimension(dimension);
        return hypotheses.selectHypotheses(IntStream.range(0, hypotheses.size())
                .boxed()
                .sorted(Comparator.comparingDouble(h ->
                        -results.stream().mapToDouble(draw -> draw.losses()[h]).sum()))
                .limit(count)
                .mapToInt(Integer::intValue)
                .toArray());
    }

    static void requireCompatibleLabels(HypothesisClass hypotheses, PointLoss loss) {
        Checks.require(
                loss == PointLoss.SQUARED || hypotheses.isBinary(),
                "the %s loss requires values of 1 and -1, but the class has other values, so only the squared loss applies",
                loss.getDisplayName());
    }

    private double addRoundingTolerance(double epsilon) {
        return Checks.requireNonNegative("epsilon", epsilon) + 32 * Math.ulp(1.0) * hypotheses.getMaxSquaredNorm();
    }

    private int getInterceptCount() {
        return loss == PointLoss.SQUARED ? 0 : 1;
    }

    /**
     * Doubles the dimension until the loss reaches {@code targetLoss}, and then bisects. The curve holds the evaluated
     * dimensions, or an evenly spaced grid if {@code useUniformGrid} is set.
     */
    private Dimension searchMinDimension(
            double targetLoss, int maxDimension, boolean useUniformGrid, IntFunction<List<DrawLosses>> evaluator) {
        TreeMap<Integer, AtDimension> curve = new TreeMap<>();
        IntFunction<AtDimension> pointByDimension = dimension -> curve.computeIfAbsent(dimension, key -> {
            List<DrawLosses> results = evaluator.apply(key);
            return new AtDimension(
                    key,
                    results.stream().mapToInt(DrawLosses::rank).average().orElseThrow(),
                    LossSummary.summariseDraws(
                            results.stream().map(DrawLosses::losses).toList()));
        });
        int upper = getInterceptCount();
        int lower = upper - 1;
        while (pointByDimension.apply(upper).loss().worst() > targetLoss && upper < maxDimension) {
            lower = upper;
            upper = (int) Math.min(maxDimension, Math.max(1, 2L * upper));
        }
        boolean reached = pointByDimension.apply(upper).loss().worst() <= targetLoss;
        while (reached && upper - lower > 1) {
            int middle = (lower + upper) >>> 1;
            if (pointByDimension.apply(middle).loss().worst() <= targetLoss) {
                upper = middle;
            } else {
                lower = middle;
            }
        }
        if (!useUniformGrid) {
            return new Dimension(reached ? upper : null, List.copyOf(curve.values()));
        }
        long maxGridDimension = Math.min(maxDimension, Math.max(4, upper * 4L / 3));
        IntStream gridDimensions = IntStream.rangeClosed(0, CURVE_STEP_COUNT)
                .map(step -> (int) (maxGridDimension * step / CURVE_STEP_COUNT));
        return new Dimension(
                reached ? upper : null,
                IntStream.concat(gridDimensions, IntStream.of(upper))
                        .distinct()
                        .sorted()
                        .mapToObj(pointByDimension)
                        .toList());
    }

    private List<DrawLosses> evaluateDimension(int dimension) {
        return mapDraws("dimension " + dimension, dimension - getInterceptCount(), (draw, features) -> {
            if (loss == PointLoss.SQUARED) {
                try (PrefixLosses prefix = new PrefixLosses(features, hypotheses)) {
                    return new DrawLosses(prefix.getRank(dimension), prefix.getLosses(dimension));
                }
            }
            // The unconstrained loss depends only on the span, and the solver is fastest on an orthonormal basis.
            try (OrthonormalBasis basis = OrthonormalBasis.orthonormaliseColumns(features);
                    Matrix whitened = Matrices.transpose(basis.getVectors())) {
                double[] losses =
                        SurrogateLossSolver.computeFrontiers(whitened, hypotheses, loss, WHITENED_COSTS).stream()
                                .mapToDouble(frontier -> frontier.getLossWithinNorm(Double.POSITIVE_INFINITY))
                                .toArray();
                return new DrawLosses(Math.min(basis.getRank() + 1, hypotheses.getPointCount()), losses);
            }
        });
    }

    private List<NormLossFrontier> computeFrontiers(Matrix features) {
        if (loss == PointLoss.SQUARED) {
            try (LeastSquares fit = new LeastSquares(features, hypotheses)) {
                return fit.computeFrontiers();
            }
        }
        Matrices.scaleIntoUnitBall(features);
        double[] costs = IntStream.rangeClosed(1, 7)
                .mapToDouble(exponent -> Math.pow(10, exponent) / features.getRowCount())
                .toArray();
        return SurrogateLossSolver.computeFrontiers(
                features, hypotheses, loss == PointLoss.ZERO_ONE ? PointLoss.MARGIN : loss, costs);
    }

    private List<double[][]> computeLearningLosses(LeastSquares fit, int draw, double norm, int[] sampleCounts) {
        RandomStream random = RandomStream.of(seed, -1L - draw);
        return Arrays.stream(sampleCounts)
                .mapToObj(count -> fit.computeLearningLosses(count, norm, random))
                .toList();
    }

    private static List<AtSamples> summariseLearningCurve(int[] sampleCounts, List<List<double[][]>> lossesByDraw) {
        return IntStream.range(0, sampleCounts.length)
                .mapToObj(i -> new AtSamples(
                        sampleCounts[i],
                        LossSummary.summariseDraws(lossesByDraw.stream()
                                .map(draw -> draw.get(i)[0])
                                .toList()),
                        LossSummary.summariseDraws(lossesByDraw.stream()
                                .map(draw -> draw.get(i)[1])
                                .toList())))
                .toList();
    }

    /**
     * Applies {@code task} to the index and the features of each draw, in parallel. The task may overwrite the
     * features. {@link Embeddings#embed} is called only from the calling thread.
     */
    private <T> List<T> mapDraws(String stage, int dimension, BiFunction<Integer, Matrix, T> task) {
        int batchSize = Math.min(drawCount, Parallel.getThreadCount());
        MemoryBudget.require(
                (double) Double.BYTES
                        * dimension
                        * (4.0 * batchSize * hypotheses.getPointCount() + (drawCount + 2.0) * hypotheses.size()),
                "measuring " + dimension + " features",
                "use fewer features, draws or points");
        INDArray points = hypotheses.points();
        List<T> results = new ArrayList<>();
        while (results.size() < drawCount) {
            int startIndex = results.size();
            progress.update(stage, (double) startIndex / drawCount);
            List<Matrix> batch = IntStream.range(startIndex, Math.min(drawCount, startIndex + batchSize))
                    .mapToObj(draw -> computeEmbedding(points, dimension, RandomStream.deriveSeed(seed, draw)))
                    .toList();
            try {
                results.addAll(Parallel.map(batch.size(), i -> task.apply(startIndex + i, batch.get(i))));
            } finally {
                batch.forEach(Matrix::close);
            }
        }
        return results;
    }

    private Matrix computeEmbedding(INDArray points, int dimension, long drawSeed) {
        if (dimension == 0) {
            return Matrix.allocateDoubles(hypotheses.getPointCount(), 0);
        }
        Matrix features = NdArrays.asMatrix(embeddings.embed(points, dimension, drawSeed));
        Checks.require(
                features.getRowCount() == hypotheses.getPointCount() && features.getColumnCount() == dimension,
                "embed must return a matrix of %d points by %d features, but returned %d by %d",
                hypotheses.getPointCount(),
                dimension,
                features.getRowCount(),
                features.getColumnCount());
        Matrices.requireFinite("the embedding", features);
        return features.copy(Precision.DOUBLE);
    }
}

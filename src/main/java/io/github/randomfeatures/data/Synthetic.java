package io.github.randomfeatures.data;

import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.internal.dl4j.NdArrays;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.MemoryBudget;
import io.github.randomfeatures.random.RandomStream;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.dataset.DataSet;

/**
 * A distribution of two classes in the unit ball: the examples of Dirksen et al. and standard toy data sets.
 *
 * <p>A sample has DOUBLE features, one-hot labels and balanced classes in random order. The seed of a sample does not
 * affect the distribution.
 */
public final class Synthetic {
    private static final int DEFAULT_ROW_COUNT = 1_000;
    private static final List<Synthetic> BUILT_IN_SETS = List.of(
            spirals(2),
            concentricSpheres(10, 0.3),
            moons(),
            checkerboard(4, 0.06),
            randomLabels(10),
            balls(5, 16, 0.1, 0.2, 1),
            subspaces(30, 6, 3, 0.5, 1),
            ballInSphere(20, 0.25),
            alternatingRay(8),
            bulkWithOutliers(5, 0.1));

    private final String name;
    private final int dimension;
    private final int defaultRowCount;
    private final OptionalDouble delta;
    private final boolean hasTestSample;
    private final PointSampler sampler;

    private Synthetic(
            String name,
            int dimension,
            int defaultRowCount,
            OptionalDouble delta,
            boolean hasTestSample,
            PointSampler sampler) {
        this.name = name;
        this.dimension = Checks.requirePositive("dimension", dimension);
        this.defaultRowCount = defaultRowCount;
        this.delta = delta;
        this.hasTestSample = hasTestSample;
        this.sampler = sampler;
    }

    private static Synthetic createSeparated(double delta, String name, int dimension, PointSampler sampler) {
        return new Synthetic(name, dimension, DEFAULT_ROW_COUNT, OptionalDouble.of(delta), true, sampler);
    }

    /** Returns the names that {@link #named} accepts. */
    public static List<String> names() {
        return BUILT_IN_SETS.stream().map(Synthetic::name).toList();
    }

    /** Returns the built-in set {@code name} with its default parameters. */
    public static Synthetic named(String name) {
        return BUILT_IN_SETS.stream()
                .filter(set -> set.name.equals(name))
                .findFirst()
                .orElseThrow(() -> Checks.createException(
                        "unknown built-in set \"%s\"; the names are %s", name, String.join(", ", names())));
    }

    /** Two interleaved arms in the plane, each winding {@code turns} times round the origin. */
    public static Synthetic spirals(double turns) {
        PointSampler sampler = PointSampler.createSpirals(Checks.requirePositive("turns", turns));
        return new Synthetic("spirals", 2, DEFAULT_ROW_COUNT, OptionalDouble.empty(), true, sampler);
    }

    /** Class 0 on the unit sphere, and class 1 on a sphere {@code gap} inside it. */
    public static Synthetic concentricSpheres(int dimension, double gap) {
        return createSeparated(
                gap, "spheres", dimension, PointSampler.createSpheres(dimension, Checks.requireFraction("gap", gap)));
    }

    /** Two interlocking half rings in the plane. */
    public static Synthetic moons() {
        return createSeparated(PointSampler.MOON_GAP, "moons", 2, PointSampler.createMoons());
    }

    /** A board of {@code cells} by {@code cells} squares in the plane, with a {@code gap} between adjacent squares. */
    public static Synthetic checkerboard(int cells, double gap) {
        return createSeparated(
                gap, "checkerboard", 2, PointSampler.createCheckerboard(cells, Checks.requirePositive("gap", gap)));
    }

    /** Uniform points in the unit ball with independent labels, which a model can only memorise. */
    public static Synthetic randomLabels(int dimension) {
        PointSampler sampler = (label, index, random) -> PointSampler.sampleInBall(dimension, 1, random);
        return new Synthetic("random-labels", dimension, 200, OptionalDouble.empty(), true, sampler);
    }

    /**
     * A union of {@code count} balls (Theorem 3), positioned by {@code layoutSeed}. Balls of different classes are at
     * least {@code gap} apart.
     */
    public static Synthetic balls(int dimension, int count, double radius, double gap, long layoutSeed) {
        Checks.requirePositive("dimension", dimension);
        Checks.requireNonNegative("radius", radius);
        Checks.requirePositive("gap", gap);
        return createSeparated(
                gap,
                "balls",
                dimension,
                PointSampler.createBalls(dimension, count, radius, gap, RandomStream.of(layoutSeed)));
    }

    /**
     * A union of {@code count} orthogonal subspaces of dimension {@code rank} (Remark 5), oriented by {@code
     * layoutSeed}. A ball around the origin is excluded, so that the subspaces are {@code gap} apart.
     */
    public static Synthetic subspaces(int dimension, int count, int rank, double gap, long layoutSeed) {
        Checks.requirePositive("rank", rank);
        Checks.requireFraction("gap", gap);
        PointSampler sampler = PointSampler.createSubspaces(dimension, count, rank, gap, RandomStream.of(layoutSeed));
        return createSeparated(gap, "subspaces", dimension, sampler);
    }

    /** Class 0 on the unit sphere, and class 1 in a small ball at its centre (Figure 6). */
    public static Synthetic ballInSphere(int dimension, double radius) {
        Checks.requireFraction("radius", radius);
        PointSampler sampler = (label, index, random) -> label == 0
                ? PointSampler.sampleOnSphere(dimension, 1, random)
                : PointSampler.sampleInBall(dimension, radius, random);
        return createSeparated(1 - radius, "ball-in-sphere", dimension, sampler);
    }

    /**
     * Evenly spaced points of alternating class on a ray from the origin of the plane (Figure 3b), which no layer
     * without biases separates. A larger sample repeats them.
     */
    public static Synthetic alternatingRay(int points) {
        Checks.require(points >= 2 && points % 2 == 0, "points must be even and at least 2, but is %d", points);
        PointSampler sampler = (label, index, random) -> {
            double distance = (index % points + 1.0) / points;
            return new double[] {0.6 * distance, 0.8 * distance};
        };
        return new Synthetic("ray", 2, points, OptionalDouble.of(1.0 / points), false, sampler);
    }

    /**
     * Two distant balls, in which 1 row in 25 is an outlier at distance {@code gap} from the other class's outliers
     * (Figure 5).
     */
    public static Synthetic bulkWithOutliers(int dimension, double gap) {
        return createSeparated(
                gap,
                "outliers",
                dimension,
                PointSampler.createBulkWithOutliers(dimension, Checks.requireFraction("gap", gap)));
    }

    /** Returns the name that the command line accepts. */
    public String name() {
        return name;
    }

    public int dimension() {
        return dimension;
    }

    /**
     * Returns the distance between the supports of the classes, if it is known. It is a lower bound on a sample's δ.
     */
    public OptionalDouble delta() {
        return delta;
    }

    /** Returns a sample of the default size. */
    public DataSet train(long seed) {
        return sample(defaultRowCount, seed);
    }

    /**
     * Returns a sample of the default size that is independent of {@link #train}, unless that already contains every
     * point.
     */
    public Optional<DataSet> test(long seed) {
        return hasTestSample
                ? Optional.of(sample(defaultRowCount, RandomStream.deriveSeed(seed, -1)))
                : Optional.empty();
    }

    public DataSet sample(int rowCount, long seed) {
        Checks.require(rowCount >= 2, "two classes need at least 2 rows, but rowCount is %d", rowCount);
        MemoryBudget.require(2.0 * Double.BYTES * rowCount * (dimension + 3.0), "the sample", "ask for fewer rows");
        RandomStream random = RandomStream.of(seed, 0);
        int[] order = random.nextPermutation(rowCount);
        int[] classes = new int[rowCount];
        try (Matrix features = Matrix.allocateDoubles(rowCount, dimension)) {
            for (int i = 0; i < rowCount; i++) {
                classes[i] = order[i] % 2;
                features.writeRow(i, sampler.drawPoint(classes[i], order[i], random));
            }
            return new DataSet(NdArrays.toArray(features), Labels.oneHot(classes, 2, DataType.DOUBLE));
        }
    }

    @Override
    public String toString() {
        return name;
    }
}

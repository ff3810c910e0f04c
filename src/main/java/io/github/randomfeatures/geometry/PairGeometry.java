package io.github.randomfeatures.geometry;

import io.github.randomfeatures.Progress;
import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.internal.dl4j.NdArrays;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;

/**
 * The quantities in the theorems of Dirksen et al., for two classes and one λ. Computing them compares all pairs of
 * rows several times, so the data is limited to {@link #MAX_ROW_COUNT} rows.
 *
 * @param differenceWidth w(X⁺ − X⁻)
 * @param directionWidth the mean width of the unit vectors from class 0 to class 1
 * @param coveringRadius δ²/λ, the radius of the coverings in Theorem 4
 * @param angular (ε, γ) along the maximum-margin normal; null unless the classes are separable
 * @param hyperplaneChance the probability that the hyperplane of one random neuron separates the classes
 */
public record PairGeometry(
        double lambda,
        Side negative,
        Side positive,
        Estimate differenceWidth,
        Estimate directionWidth,
        double coveringRadius,
        MutualComplexity mutualComplexity,
        @Nullable AngularSeparation angular,
        Estimate hyperplaneChance) {

    public static final int MAX_ROW_COUNT = 100_000;

    private static final int WIDTH_DRAW_COUNT = 64;
    private static final int HYPERPLANE_DRAW_COUNT = 2_000;

    /** The mean width of one class, and certified bounds on its covering number. */
    public record Side(Estimate meanWidth, int coveringLower, int coveringUpper) {}

    /** @param separation the result of {@link Separation#measure(DataSet)} for {@code data} */
    public static PairGeometry of(DataSet data, Separation separation, double lambda, long seed, Progress progress) {
        boolean[] isPositive = BinaryClassPartition.createBinaryMask(data);
        checkRowCount(isPositive.length);
        double radius = separation.delta() * separation.delta() / Checks.requirePositive("lambda", lambda);
        progress.update("coverings", 0);
        Side negativeSide = measureClass(data, BinaryClassPartition.findRowIndices(isPositive, false), radius, seed);
        Side positiveSide = measureClass(data, BinaryClassPartition.findRowIndices(isPositive, true), radius, seed);
        progress.update("mutual covering", 0);
        MutualComplexity complexity = MutualCovering.greedy(data, lambda).complexity(data, WIDTH_DRAW_COUNT, seed);
        progress.update("directions", 0);
        return new PairGeometry(
                lambda,
                negativeSide,
                positiveSide,
                MeanWidth.ofDifferences(data, WIDTH_DRAW_COUNT, seed),
                MeanWidth.ofDirections(data, WIDTH_DRAW_COUNT, seed),
                radius,
                complexity,
                separation.verdicts().get(0) instanceof Separability.Separable separable
                        ? AngularSeparation.along(separable.hyperplane().normal(), data)
                                .orElse(null)
                        : null,
                RandomHyperplanes.gaussian(lambda).separationChance(data, 0, HYPERPLANE_DRAW_COUNT, seed));
    }

    /**
     * Throws if {@code rowCount} exceeds {@link #MAX_ROW_COUNT}. Callers can use it to fail before other work starts.
     */
    public static void checkRowCount(int rowCount) {
        Checks.require(
                rowCount <= MAX_ROW_COUNT,
                "coverings compare all pairs of rows and are limited to %,d rows, but the data has %,d; use a sample",
                MAX_ROW_COUNT,
                rowCount);
    }

    private static Side measureClass(DataSet data, int[] rows, double radius, long seed) {
        try (INDArray points = NdArrays.selectRows(data.getFeatures(), rows)) {
            Covering covering = Covering.greedy(points, radius);
            return new Side(
                    MeanWidth.estimate(points, WIDTH_DRAW_COUNT, seed),
                    covering.lowerBound(),
                    covering.getUpperBound());
        }
    }
}

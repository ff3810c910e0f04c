package io.github.randomfeatures.theory;

import io.github.randomfeatures.geometry.ClosestPair;
import io.github.randomfeatures.geometry.Covering;
import io.github.randomfeatures.geometry.MeanWidth;
import io.github.randomfeatures.geometry.MutualComplexity;
import io.github.randomfeatures.geometry.MutualCovering;
import io.github.randomfeatures.geometry.Radius;
import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.internal.dl4j.NdArrays;
import io.github.randomfeatures.theory.ScalingLaws.Complexity;
import io.github.randomfeatures.theory.ScalingLaws.Sizes;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;

/**
 * The {@link ScalingLaws} for the measured geometry of two classes, after scaling them into the unit ball. Each law
 * uses the class order that needs the narrower second layer (Remark 11).
 *
 * @param delta the distance between the classes after scaling
 * @param finiteSets the sizes of Theorem 2
 * @param balls the sizes of Theorem 3, for the balls of the greedy coverings
 * @param generalSets the sizes of Theorem 4
 * @param mutual the sizes of Theorem 10, for a greedy mutual covering with C′ = 1
 */
public record TheoremSizes(double delta, Sizes finiteSets, Sizes balls, Sizes generalSets, Sizes mutual) {
    private static final int DRAW_COUNT = 64;

    /** Measures {@code data} by comparing all pairs of rows. The mean widths are estimated with {@code seed}. */
    public static TheoremSizes of(DataSet data, ScalingLaws laws, long seed) {
        int[][] classRows = RowMatrices.findRowIndicesByClass(data);
        ClosestPair closest = ClosestPair.of(data);
        Checks.require(
                closest.distance() > 0,
                "the theorems require δ > 0, but rows %d and %d are equal and have different classes",
                closest.first() + 1,
                closest.second() + 1);
        double radius = Radius.aboutOrigin(data.getFeatures());
        DataSet scaled = new DataSet(data.getFeatures().castTo(DataType.DOUBLE).div(radius), data.getLabels());
        double delta = Math.min(2, closest.distance() / radius);
        double coveringRadius = laws.computeCoveringRadius(delta);

        Complexity negative = measureComplexity(scaled, classRows[0], coveringRadius, seed);
        Complexity positive = measureComplexity(scaled, classRows[1], coveringRadius, seed);
        MutualComplexity mutualComplexity =
                MutualCovering.greedy(scaled, laws.maxBias(delta, 1)).complexity(scaled, DRAW_COUNT, seed);
        Complexity mutualNegative = new Complexity(
                mutualComplexity.negativeCount(),
                negative.meanWidth(),
                mutualComplexity.negativeWidth().value(),
                negative.directionWidth());
        Complexity mutualPositive = new Complexity(
                mutualComplexity.positiveCount(),
                positive.meanWidth(),
                mutualComplexity.positiveWidth().value(),
                positive.directionWidth());
        int dimension = NdArrays.asMatrix(scaled.getFeatures()).getColumnCount();
        return new TheoremSizes(
                delta,
                selectNarrower(
                        laws.finiteSets(delta, classRows[0].length, classRows[1].length),
                        laws.finiteSets(delta, classRows[1].length, classRows[0].length)),
                selectNarrower(
                        laws.balls(
                                delta,
                                (int) negative.ballCount(),
                                (int) positive.ballCount(),
                                coveringRadius,
                                dimension),
                        laws.balls(
                                delta,
                                (int) positive.ballCount(),
                                (int) negative.ballCount(),
                                coveringRadius,
                                dimension)),
                selectNarrower(
                        laws.computeGeneralSetSizes(delta, negative, positive),
                        laws.computeGeneralSetSizes(delta, positive, negative)),
                selectNarrower(
                        laws.computeMutualComplexitySizes(delta, 1, mutualNegative, mutualPositive),
                        laws.computeMutualComplexitySizes(delta, 1, mutualPositive, mutualNegative)));
    }

    private static Complexity measureComplexity(DataSet data, int[] classRows, double radius, long seed) {
        try (INDArray rows = NdArrays.selectRows(data.getFeatures(), classRows)) {
            return new Complexity(
                    Covering.greedy(rows, radius).getUpperBound(),
                    MeanWidth.estimate(rows, DRAW_COUNT, seed).value(),
                    0,
                    MeanWidth.ofDirections(rows, DRAW_COUNT, seed).value());
        }
    }

    private static Sizes selectNarrower(Sizes first, Sizes second) {
        return first.log10SecondWidth() <= second.log10SecondWidth() ? first : second;
    }
}

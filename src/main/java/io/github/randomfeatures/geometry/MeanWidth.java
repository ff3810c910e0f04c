package io.github.randomfeatures.geometry;

import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.linalg.Vectors;
import org.apache.commons.math3.special.Gamma;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;

/**
 * Estimates the Gaussian mean width w(X) = E sup ⟨g, x⟩ (Dirksen et al., section 1.3), whose square is an effective
 * dimension.
 *
 * <p>Each draw averages the suprema along a direction g and along −g. The width of a set or of its differences costs
 * rows × columns × draws operations. Normalised differences cost pairs × columns, plus pairs × draws in the worst case.
 */
public final class MeanWidth {
    private MeanWidth() {}

    /** Returns the exact mean width of the unit ball, which is an upper bound for all of its subsets. */
    public static double ofUnitBall(int dimension) {
        Checks.requirePositive("dimension", dimension);
        return Math.sqrt(2) * Math.exp(Gamma.logGamma((dimension + 1.0) / 2) - Gamma.logGamma(dimension / 2.0));
    }

    /** Estimates w(X) for the rows X of {@code points}, which equals the mean width of their convex hull. */
    public static Estimate estimate(INDArray points, int drawCount, long seed) {
        CentredPointSet pointSet = new CentredPointSet(points);
        try (GaussianDirections directions = new GaussianDirections(pointSet, drawCount, seed)) {
            return directions.computeProjectionRange(pointSet.getRowIndices()).estimateMeanWidth();
        }
    }

    /** Estimates w(X⁺ − X⁻) for two classes, as used in Theorem 6. */
    public static Estimate ofDifferences(DataSet data, int drawCount, long seed) {
        boolean[] isPositive = BinaryClassPartition.createBinaryMask(data);
        try (GaussianDirections directions =
                new GaussianDirections(new CentredPointSet(data.getFeatures()), drawCount, seed)) {
            double[] samples = directions
                    .computeProjectionRange(BinaryClassPartition.findRowIndices(isPositive, true))
                    .computeHalfWidths();
            Vectors.add(
                    1,
                    directions
                            .computeProjectionRange(BinaryClassPartition.findRowIndices(isPositive, false))
                            .computeHalfWidths(),
                    samples);
            return Estimate.estimateMean(samples);
        }
    }

    /** Estimates w(cone(X − X) ∩ S), the mean width of the normalised differences between rows, as used in eq. 9. */
    public static Estimate ofDirections(INDArray points, int drawCount, long seed) {
        CentredPointSet pointSet = new CentredPointSet(points);
        return estimateNormalisedWidth(pointSet, pointSet.getRowIndices(), pointSet.getRowIndices(), drawCount, seed);
    }

    /** Estimates w(cone(X⁺ − X⁻) ∩ S), the mean width of the unit vectors from class 0 to class 1. */
    public static Estimate ofDirections(DataSet data, int drawCount, long seed) {
        boolean[] isPositive = BinaryClassPartition.createBinaryMask(data);
        CentredPointSet pointSet = new CentredPointSet(data.getFeatures());
        return estimateNormalisedWidth(
                pointSet,
                BinaryClassPartition.findRowIndices(isPositive, true),
                BinaryClassPartition.findRowIndices(isPositive, false),
                drawCount,
                seed);
    }

    private static Estimate estimateNormalisedWidth(
            CentredPointSet pointSet, int[] endRows, int[] startRows, int drawCount, long seed) {
        try (GaussianDirections directions = new GaussianDirections(pointSet, drawCount, seed)) {
            return new NormalisedDifferences(pointSet, directions).estimateMeanWidth(endRows, startRows);
        }
    }
}

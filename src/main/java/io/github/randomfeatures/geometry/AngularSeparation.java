package io.github.randomfeatures.geometry;

import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.linalg.Vectors;
import java.util.Arrays;
import java.util.Optional;
import org.nd4j.linalg.dataset.DataSet;

/**
 * (ε, γ)-linear separability (Dirksen et al., Definition 12b): the distance between the classes is at least γ, and
 * every difference x⁺ − x⁻ has a cosine of at least 1 − ε with a fixed direction. A smaller ε allows a wider range of
 * separating normals.
 */
public record AngularSeparation(double epsilon, double gamma) {
    public AngularSeparation {
        Checks.require(epsilon >= 0 && epsilon <= 1, "epsilon must be in [0, 1], but is %s", epsilon);
        Checks.requirePositive("gamma", gamma);
    }

    /**
     * Returns the minimum ε and maximum γ for {@code direction}, each accurate to 1e-9, by comparing all pairs of rows.
     * The result is empty if γ is 0, or if a row of class 1 has a smaller projection than a row of class 0.
     */
    public static Optional<AngularSeparation> along(double[] direction, DataSet data) {
        boolean[] isPositive = BinaryClassPartition.createBinaryMask(data);
        CentredPointSet pointSet = new CentredPointSet(data.getFeatures());
        Checks.require(
                direction.length == pointSet.getColumnCount(),
                "data has %d columns, but direction has %d entries",
                pointSet.getColumnCount(),
                direction.length);
        double directionNorm = Checks.requirePositive("the norm of direction", Vectors.norm(direction));
        double[] projections = pointSet.projectRows(Vectors.scale(1 / directionNorm, direction));
        double[] minCosines = Vectors.createFilled(pointSet.getRowCount(), 1);
        double[] minDistances = Vectors.createFilled(pointSet.getRowCount(), Double.POSITIVE_INFINITY);
        PairwiseDistances.forEachRow(
                pointSet,
                BinaryClassPartition.findRowIndices(isPositive, true),
                BinaryClassPartition.findRowIndices(isPositive, false),
                (row, otherRows, squaredDistances, minSquaredDistance) -> {
                    minDistances[row] = Math.min(minDistances[row], Math.sqrt(minSquaredDistance));
                    for (int j = 0; j < otherRows.length; j++) {
                        double projectedDifference = projections[row] - projections[otherRows[j]];
                        // Comparing signed squares avoids a square root for most pairs.
                        if (projectedDifference * Math.abs(projectedDifference)
                                < minCosines[row] * Math.abs(minCosines[row]) * squaredDistances[j]) {
                            minCosines[row] = projectedDifference / Math.sqrt(squaredDistances[j]);
                        }
                    }
                });
        double minCosine = Arrays.stream(minCosines).min().orElseThrow();
        double gamma = Arrays.stream(minDistances).min().orElseThrow();
        return gamma > 0 && minCosine >= 0
                ? Optional.of(new AngularSeparation(1 - minCosine, gamma))
                : Optional.empty();
    }

    /**
     * Returns the (ε, γ) that {@code margin} implies by Proposition 13(iv).
     *
     * @param maxDistance an upper bound on the norm of every x⁺ − x⁻, such as twice the radius. The paper states the
     *     diameter of X⁺ − X⁻, but its proof requires this bound.
     */
    public static AngularSeparation fromMargin(double margin, double maxDistance) {
        Checks.requirePositive("margin", margin);
        Checks.require(
                maxDistance >= 2 * margin,
                "maxDistance must be at least twice the margin %s, but is %s",
                margin,
                maxDistance);
        return new AngularSeparation(1 - 2 * margin / maxDistance, 2 * margin);
    }

    /** Returns the lower bound (1 − ε) γ / 2 on the margin, from Proposition 13(iii). */
    public double marginLower() {
        return (1 - epsilon) * gamma / 2;
    }
}

package io.github.randomfeatures.geometry;

import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Vectors;
import java.util.Arrays;
import java.util.Optional;

/**
 * A convex combination of the rows of each class. Half the distance between the two points is an upper bound on the
 * margin.
 *
 * @param rows the indices of the combined rows of both classes; at the optimum, the support vectors
 * @param weights the non-negative weight of each of {@code rows}; the weights of each class sum to 1
 */
public record HullPoints(int[] rows, double[] weights) {
    /** Returns the distance between the two points, or infinity if {@code weights} are not two convex combinations. */
    double computeDistance(Matrix features, int[] classes, int positiveClass) {
        return computeDifference(features, classes, positiveClass)
                .map(Vectors::norm)
                .orElse(Double.POSITIVE_INFINITY);
    }

    /**
     * Returns whether the two points differ in every column by at most {@code tolerance} times the range of that
     * column.
     */
    boolean isWithinTolerance(Matrix features, int[] classes, int positiveClass, double tolerance) {
        double[] difference =
                computeDifference(features, classes, positiveClass).orElse(null);
        if (difference == null) {
            return false;
        }
        double[] min = features.getRow(0);
        double[] max = features.getRow(0);
        double[] row = new double[difference.length];
        // Ranges only increase with more rows, so a column that passes on the rows read so far is verified.
        int verifiedColumnCount = 0;
        for (int i = 0; i < features.getRowCount() && verifiedColumnCount < row.length; i++) {
            features.readRow(i, row);
            for (int j = verifiedColumnCount; j < row.length; j++) {
                min[j] = Math.min(min[j], row[j]);
                max[j] = Math.max(max[j], row[j]);
            }
            while (verifiedColumnCount < row.length
                    && Math.abs(difference[verifiedColumnCount])
                            <= tolerance * (max[verifiedColumnCount] - min[verifiedColumnCount])) {
                verifiedColumnCount++;
            }
        }
        return verifiedColumnCount == row.length;
    }

    /**
     * Returns whether {@code rows} are valid indices and {@code weights} form a convex combination within each class.
     */
    boolean hasConvexWeights(int[] classes, int positiveClass) {
        return rows.length == weights.length
                && Arrays.stream(rows).allMatch(row -> row >= 0 && row < classes.length)
                && Arrays.stream(weights).allMatch(weight -> weight >= 0)
                && Arrays.stream(sumWeightsByClass(classes, positiveClass))
                        .allMatch(total -> Math.abs(total - 1) < 1e-9);
    }

    private double[] sumWeightsByClass(int[] classes, int positiveClass) {
        double[] totals = new double[2];
        for (int i = 0; i < rows.length; i++) {
            totals[classes[rows[i]] == positiveClass ? 1 : 0] += weights[i];
        }
        return totals;
    }

    private Optional<double[]> computeDifference(Matrix features, int[] classes, int positiveClass) {
        if (!hasConvexWeights(classes, positiveClass)) {
            return Optional.empty();
        }
        double[] totals = sumWeightsByClass(classes, positiveClass);
        // Both combinations sum to 1, so the difference is independent of the origin. A row minimises cancellation.
        double[] origin = features.getRow(rows[0]);
        double[] difference = new double[origin.length];
        for (int i = 0; i < rows.length; i++) {
            double weight = classes[rows[i]] == positiveClass ? weights[i] / totals[1] : -weights[i] / totals[0];
            double[] row = features.getRow(rows[i]);
            for (int j = 0; j < row.length; j++) {
                difference[j] += weight * (row[j] - origin[j]);
            }
        }
        return Optional.of(difference);
    }
}

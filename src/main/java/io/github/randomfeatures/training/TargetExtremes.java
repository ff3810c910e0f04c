package io.github.randomfeatures.training;

import io.github.randomfeatures.data.Interval;
import io.github.randomfeatures.linalg.Vectors;
import java.io.Serializable;
import java.util.Arrays;
import java.util.stream.DoubleStream;

/** The smallest and the largest values of one regression target, from which isolated outliers are found. */
public final class TargetExtremes implements Serializable {
    private static final long serialVersionUID = 1;
    private static final int MAX_OUTLIER_COUNT = 64;
    private static final int MIN_ROW_COUNT = 20;
    private static final int ROWS_PER_OUTLIER = 200;

    /** An outlier is separated from the other values by at least this many times their range. */
    private static final double MIN_RELATIVE_GAP = 10;

    private double[] smallest = {};

    /** Negated, so that both arrays ascend from the most extreme value. */
    private double[] negatedLargest = {};

    private long rowCount;

    void addValues(double[] values) {
        smallest = mergeSmallest(smallest, values);
        negatedLargest = mergeSmallest(negatedLargest, Vectors.scale(-1, values));
        rowCount += values.length;
    }

    void merge(TargetExtremes other) {
        smallest = mergeSmallest(smallest, other.smallest);
        negatedLargest = mergeSmallest(negatedLargest, other.negatedLargest);
        rowCount += other.rowCount;
    }

    public Interval getRange() {
        return new Interval(smallest[0] + 0.0, 0.0 - negatedLargest[0]);
    }

    /**
     * Returns the range without outliers, of which there are at most 1 in 200 rows on each side. A long tail has none.
     */
    public Interval getInlierRange() {
        if (rowCount < MIN_ROW_COUNT) {
            return getRange();
        }
        int maxCount = (int) Math.min(MAX_OUTLIER_COUNT, Math.max(1, rowCount / ROWS_PER_OUTLIER));
        return new Interval(
                findInnerEdge(smallest, -negatedLargest[maxCount], maxCount) + 0.0,
                0.0 - findInnerEdge(negatedLargest, -smallest[maxCount], maxCount));
    }

    /** Returns the value after the innermost wide gap among the first {@code maxCount} gaps of {@code ascending}. */
    private static double findInnerEdge(double[] ascending, double oppositeEdge, int maxCount) {
        for (int index = maxCount; index > 0; index--) {
            double innerRange = oppositeEdge - ascending[index];
            if (innerRange > 0 && ascending[index] - ascending[index - 1] > MIN_RELATIVE_GAP * innerRange) {
                return ascending[index];
            }
        }
        return ascending[0];
    }

    private static double[] mergeSmallest(double[] ascending, double[] values) {
        double threshold =
                ascending.length > MAX_OUTLIER_COUNT ? ascending[MAX_OUTLIER_COUNT] : Double.POSITIVE_INFINITY;
        return DoubleStream.concat(
                        Arrays.stream(ascending), Arrays.stream(values).filter(value -> value < threshold))
                .sorted()
                .limit(MAX_OUTLIER_COUNT + 1)
                .toArray();
    }
}

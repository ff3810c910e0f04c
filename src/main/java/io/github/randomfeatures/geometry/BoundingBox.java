package io.github.randomfeatures.geometry;

import java.util.Arrays;

/**
 * Axis-aligned bounds on the coordinates of a subset of the rows of a {@link DistanceLowerBoundIndex}.
 *
 * @param commonClass the class of all rows in the box, or −1 if they have several classes
 */
record BoundingBox(int commonClass, double[] low, double[] high) {
    BoundingBox computeUnion(BoundingBox other) {
        BoundingBox union =
                new BoundingBox(commonClass == other.commonClass ? commonClass : -1, low.clone(), high.clone());
        Arrays.setAll(union.low, j -> Math.min(low[j], other.low[j]));
        Arrays.setAll(union.high, j -> Math.max(high[j], other.high[j]));
        return union;
    }

    /**
     * Returns false if this box and {@code other} cannot contain rows of different classes within {@code maxDistance}.
     */
    boolean mayContainPair(BoundingBox other, double maxDistance) {
        if (commonClass >= 0 && commonClass == other.commonClass) {
            return false;
        }
        double squaredDistance = 0;
        for (int j = 0; j < low.length && squaredDistance <= maxDistance * maxDistance; j++) {
            double axisDistance = Math.max(0, Math.max(low[j] - other.high[j], other.low[j] - high[j]));
            squaredDistance += axisDistance * axisDistance;
        }
        return squaredDistance <= maxDistance * maxDistance;
    }
}

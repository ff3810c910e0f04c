package io.github.randomfeatures.geometry;

import io.github.randomfeatures.linalg.Matrix;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * A compact group of rows of a {@link DistanceLowerBoundIndex}. All coordinates are inside the unit ball.
 *
 * @param axisCoordinates the coordinates of the rows, indexed by axis of {@code box} and then by row
 */
record KdTreeLeaf(Rows rows, float[][] axisCoordinates, BoundingBox box) {
    static final int MAX_ROW_COUNT = 256;

    /** An upper bound on the relative and absolute rounding error of a row-to-box distance computed in floats. */
    private static final double MAX_FLOAT_ERROR = 4e-6;

    /**
     * The rows of a leaf. The distance between rows i and j is at least sqrt(2 (hᵢ + hⱼ − p)), where p is the computed
     * inner product of their coordinates.
     *
     * @param indices the row indices in the point set
     * @param bytes a direct view of {@code coordinates}, because a native call for each short row costs more than its
     *     products
     * @param halfSquaredNorms h: half the squared norm of each row's coordinates, minus the maximum rounding error of p
     */
    record Rows(int[] indices, Matrix coordinates, ByteBuffer bytes, double[] halfSquaredNorms) {
        Rows(int[] indices, Matrix coordinates, double[] halfSquaredNorms) {
            this(indices, coordinates, coordinates.asBytes(), halfSquaredNorms);
        }

        /**
         * Copies the rows at {@code selectedIndices} into {@code buffer}. Returns this instance instead if more than
         * three quarters of the rows are selected.
         */
        Rows selectRows(int[] selectedIndices, Matrix buffer, ByteBuffer bufferBytes) {
            if (4 * selectedIndices.length > 3 * indices.length) {
                return this;
            }
            Rows selected = new Rows(
                    new int[selectedIndices.length],
                    buffer.sliceRows(0, selectedIndices.length),
                    bufferBytes,
                    new double[selectedIndices.length]);
            int rowByteCount = buffer.getColumnCount() * buffer.getPrecision().getByteCount();
            for (int i = 0; i < selectedIndices.length; i++) {
                selected.indices[i] = indices[selectedIndices[i]];
                selected.halfSquaredNorms[i] = halfSquaredNorms[selectedIndices[i]];
                bufferBytes.put(i * rowByteCount, bytes, selectedIndices[i] * rowByteCount, rowByteCount);
            }
            return selected;
        }
    }

    /**
     * Returns the indices within this leaf of the rows that may be within {@code maxDistance} of {@code other}. Two
     * boxes often intersect although none of their rows are close.
     */
    int[] findRowsNear(BoundingBox other, double maxDistance) {
        float[] squaredDistances = new float[rows.indices.length];
        for (int j = 0; j < axisCoordinates.length; j++) {
            // An axis on which the two boxes nearly coincide excludes too few rows to justify a pass.
            double maxOffset = Math.max(other.low()[j] - box.low()[j], box.high()[j] - other.high()[j]);
            if (maxOffset > (box.high()[j] - box.low()[j]) / 4) {
                addSquaredAxisDistances(
                        axisCoordinates[j], (float) other.low()[j], (float) other.high()[j], squaredDistances);
            }
        }
        double paddedDistance = maxDistance + MAX_FLOAT_ERROR * (1 + maxDistance);
        int[] nearIndices = new int[squaredDistances.length];
        int nearCount = 0;
        for (int i = 0; i < nearIndices.length; i++) {
            nearIndices[nearCount] = i;
            nearCount += squaredDistances[i] <= paddedDistance * paddedDistance ? 1 : 0;
        }
        return Arrays.copyOf(nearIndices, nearCount);
    }

    private static void addSquaredAxisDistances(float[] coordinates, float low, float high, float[] sums) {
        float middle = (low + high) / 2;
        float halfWidth = (high - low) / 2;
        for (int i = 0; i < sums.length; i++) {
            // Computes max(0, excess) without the branches of Math.max in the scalar tail of a vectorised loop.
            float excess = Math.abs(coordinates[i] - middle) - halfWidth;
            float axisDistance = (excess + Math.abs(excess)) * 0.5f;
            sums[i] += axisDistance * axisDistance;
        }
    }
}

package io.github.randomfeatures.geometry;

import io.github.randomfeatures.linalg.Parallel;
import io.github.randomfeatures.linalg.Vectors;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Partitions rows into compact leaves: first by class, and then recursively near the median of a high-spread axis. */
final class KdTree {
    private static final int SAMPLE_SIZE = 127;
    private static final double MIN_RELATIVE_SPREAD = 0.7;
    /** The top levels are split on one thread, into about this many subtrees. */
    private static final int PARALLEL_SUBTREE_COUNT = 6;

    private final int[] classes;
    private final float[][] axisCoordinates;

    private KdTree(int[] classes, float[][] axisCoordinates) {

        this.classes = classes;
        this.axisCoordinates = axisCoordinates;
    }

    /**
     * @param axisCoordinates the coordinates, indexed by axis and then by row; if empty, the rows of each class are
     *     split in half by index
     */
    static List<int[]> partitionIntoLeaves(int[] rows, int maxLeafRowCount, int[] classes, float[][] axisCoordinates) {
        KdTree tree = new KdTree(classes, axisCoordinates);
        List<int[]> subtrees = tree.splitRows(
                IndexSorter.sortByKey(rows, row -> classes[row]),
                Math.max(maxLeafRowCount, rows.length / PARALLEL_SUBTREE_COUNT));
        return Parallel.map(subtrees.size(), i -> tree.splitRows(subtrees.get(i), maxLeafRowCount)).stream()
                .flatMap(List::stream)
                .toList();
    }

    private List<int[]> splitRows(int[] rows, int maxRowCount) {
        if (rows.length <= maxRowCount) {
            return new ArrayList<>(List.of(rows));
        }
        int splitIndex = rows.length / 2;
        if (classes[rows[0]] != classes[rows[rows.length - 1]]) {
            splitIndex = findNearestClassBoundary(rows, splitIndex);
        } else if (axisCoordinates.length > 0) {
            splitIndex = partitionAtMedian(rows, selectSplitAxis(rows));
        }
        List<int[]> leaves = splitRows(Arrays.copyOfRange(rows, 0, splitIndex), maxRowCount);
        leaves.addAll(splitRows(Arrays.copyOfRange(rows, splitIndex, rows.length), maxRowCount));
        return leaves;
    }

    /** Returns the index nearest to {@code targetIndex} at which the class of {@code rows} changes. */
    private int findNearestClassBoundary(int[] rows, int targetIndex) {
        int nearestIndex = 0;
        for (int i = 1; i < rows.length; i++) {
            if (classes[rows[i]] != classes[rows[i - 1]]
                    && (nearestIndex == 0 || Math.abs(i - targetIndex) < Math.abs(nearestIndex - targetIndex))) {
                nearestIndex = i;
            }
        }
        return nearestIndex;
    }

    /**
     * Returns the first axis whose spread is at least {@code MIN_RELATIVE_SPREAD} times the maximum. Preferring the
     * same axes in all subtrees reduces the overlap of their bounding boxes.
     */
    private float[] selectSplitAxis(int[] rows) {
        double[] spreads = new double[axisCoordinates.length];
        for (int a = 0; a < spreads.length; a++) {
            float[] sample = sampleCoordinates(rows, axisCoordinates[a]);
            for (int i = 0; i < SAMPLE_SIZE / 2; i++) {
                spreads[a] += Math.abs(sample[i] - sample[i + SAMPLE_SIZE / 2]);
            }
        }
        double minSpread = MIN_RELATIVE_SPREAD * spreads[Vectors.argmax(spreads)];
        int axis = 0;
        while (spreads[axis] < minSpread) {
            axis++;
        }
        return axisCoordinates[axis];
    }

    /** Partitions {@code rows} in place around the median of a sample of {@code axis}, and returns the split index. */
    private static int partitionAtMedian(int[] rows, float[] axis) {
        float[] sample = sampleCoordinates(rows, axis);
        Arrays.sort(sample);
        float median = sample[SAMPLE_SIZE / 2];
        int lowerEnd = 0;
        int upperStart = rows.length;
        for (int i = 0; i < upperStart; ) {
            int row = rows[i];
            if (axis[row] > median) {
                rows[i] = rows[--upperStart];
                rows[upperStart] = row;
            } else {
                if (axis[row] < median) {
                    rows[i] = rows[lowerEnd];
                    rows[lowerEnd++] = row;
                }
                i++;
            }
        }
        // Keeping ties on one side makes the halves disjoint along the axis, which justifies some imbalance.
        int splitIndex = lowerEnd > rows.length - upperStart ? lowerEnd : upperStart;
        return Math.min(splitIndex, rows.length - splitIndex) > rows.length / 16
                ? splitIndex
                : Math.max(lowerEnd, Math.min(upperStart, rows.length / 2));
    }

    private static float[] sampleCoordinates(int[] rows, float[] axis) {
        float[] sample = new float[SAMPLE_SIZE];
        for (int i = 0; i < SAMPLE_SIZE; i++) {
            sample[i] = axis[rows[(int) ((long) i * rows.length / SAMPLE_SIZE)]];
        }
        return sample;
    }
}

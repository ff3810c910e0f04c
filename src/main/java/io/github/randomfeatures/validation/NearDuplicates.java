package io.github.randomfeatures.validation;

import io.github.randomfeatures.linalg.Parallel;
import io.github.randomfeatures.random.RandomStream;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * Finds small clusters of rows that are much closer to each other than to any other row, such as repeated measurements
 * of one subject.
 *
 * <p>Among independent rows, the number of pairs within a distance r grows at least in proportion to r. Such clusters
 * instead make it level off. A few probe rows find the radius at which it does, and only then are all rows compared,
 * within the leaves of random projection trees.
 */
final class NearDuplicates {
    private static final int PROBE_COUNT = 200;

    /** The largest radius, as a fraction of the median distance between rows. */
    private static final double MAX_RELATIVE_RADIUS = 0.25;

    private static final double RADIUS_STEP = 1.25;
    private static final int RADIUS_COUNT = 40;

    /** Two steps multiply the radius by 1.56, and may add at most this fraction to the number of pairs. */
    private static final double MAX_PLATEAU_GROWTH = 0.2;

    private static final int MIN_PAIR_COUNT = 30;
    private static final int MIN_CLUSTER_COUNT = 30;
    private static final int TREE_COUNT = 8;
    private static final int LEAF_SIZE = 64;

    private final float[][] coordinates;
    private final int[] rows;

    /** @param rows the rows to compare, in random order and without exact duplicates */
    NearDuplicates(float[][] coordinates, int[] rows) {
        this.rows = rows;
        this.coordinates = new float[coordinates.length][rows.length];
        for (int axis = 0; axis < coordinates.length; axis++) {
            for (int index = 0; index < rows.length; index++) {
                this.coordinates[axis][index] = coordinates[axis][rows[index]];
            }
        }
    }

    /** Merges the sets of the rows in each cluster, and returns whether there are clusters. */
    boolean mergeClusters(DisjointSets groups) {
        double squaredRadius = findSquaredRadius();
        if (Double.isNaN(squaredRadius)) {
            return false;
        }
        DisjointSets clusters = new DisjointSets(rows.length);
        float[][] points = new float[rows.length][coordinates.length];
        for (int axis = 0; axis < coordinates.length; axis++) {
            for (int index = 0; index < rows.length; index++) {
                points[index][axis] = coordinates[axis][index];
            }
        }
        RandomStream random = RandomStream.of(0);
        for (int tree = 0; tree < TREE_COUNT; tree++) {
            mergeWithinLeaves(points, IntStream.range(0, rows.length).toArray(), squaredRadius, random, clusters);
        }
        // Points on a lattice also give a plateau, but their neighbours chain into a few large clusters.
        if (2.0 * MIN_CLUSTER_COUNT * (double) clusters.countPairs() > (double) rows.length * rows.length) {
            return false;
        }
        IntStream.range(0, rows.length).forEach(index -> groups.mergeSets(rows[index], rows[clusters.findRoot(index)]));
        return true;
    }

    /** Returns the square of the largest radius at which the number of pairs levels off, or NaN if there is none. */
    private double findSquaredRadius() {
        int probeCount = Math.min(PROBE_COUNT, rows.length);
        double[] sampledDistances = new double[probeCount];
        Arrays.setAll(
                sampledDistances,
                probe -> Arrays.stream(coordinates)
                        .mapToDouble(axis -> Math.pow(axis[probe] - axis[(probe + 1) % rows.length], 2))
                        .sum());
        Arrays.sort(sampledDistances);
        double outerSquaredRadius =
                sampledDistances[probeCount / 2] * Math.pow(MAX_RELATIVE_RADIUS * RADIUS_STEP * RADIUS_STEP, 2);
        double[] squaredRadii = IntStream.range(0, RADIUS_COUNT)
                .mapToDouble(step -> outerSquaredRadius / Math.pow(RADIUS_STEP, 2 * step))
                .toArray();
        long[] pairCounts = new long[RADIUS_COUNT];
        for (int[] counts : Parallel.map(probeCount, probe -> countNeighbours(probe, squaredRadii))) {
            Arrays.setAll(pairCounts, step -> pairCounts[step] + counts[step]);
        }
        for (int step = 2; step < RADIUS_COUNT && pairCounts[step] >= MIN_PAIR_COUNT; step++) {
            boolean areClustersSmall = pairCounts[step] * MIN_CLUSTER_COUNT <= (long) probeCount * rows.length;
            if (areClustersSmall
                    && (double) pairCounts[step - 2] <= (1 + MAX_PLATEAU_GROWTH) * (double) pairCounts[step]) {
                return squaredRadii[step - 1];
            }
        }
        return Double.NaN;
    }

    /** Returns the number of other rows within each of the descending {@code squaredRadii} of row {@code probe}. */
    private int[] countNeighbours(int probe, double[] squaredRadii) {
        float[] squaredDistances = new float[rows.length];
        for (float[] axis : coordinates) {
            addSquaredDifferences(axis, axis[probe], squaredDistances);
        }
        squaredDistances[probe] = Float.POSITIVE_INFINITY;
        int[] counts = new int[squaredRadii.length];
        for (float squaredDistance : squaredDistances) {
            for (int step = 0; step < counts.length && squaredDistance < squaredRadii[step]; step++) {
                counts[step]++;
            }
        }
        return counts;
    }

    private static void addSquaredDifferences(float[] values, float centre, float[] sums) {
        for (int index = 0; index < sums.length; index++) {
            sums[index] += (values[index] - centre) * (values[index] - centre);
        }
    }

    private static void mergeWithinLeaves(
            float[][] points, int[] indices, double squaredRadius, RandomStream random, DisjointSets clusters) {
        if (indices.length <= LEAF_SIZE) {
            for (int first = 1; first < indices.length; first++) {
                for (int second = 0; second < first; second++) {
                    if (isWithinRadius(points[indices[first]], points[indices[second]], squaredRadius)) {
                        clusters.mergeSets(indices[first], indices[second]);
                    }
                }
            }
            return;
        }
        double[] direction = random.fillGaussian(new double[points[0].length]);
        long[] keys = new long[indices.length];
        for (int position = 0; position < keys.length; position++) {
            float projection = 0;
            for (int axis = 0; axis < direction.length; axis++) {
                projection += (float) direction[axis] * points[indices[position]][axis];
            }
            // These bits sort as the float does, and leave the low half for the index.
            int bits = Float.floatToIntBits(projection);
            keys[position] = ((long) (bits ^ ((bits >> 31) >>> 1)) << Integer.SIZE) | indices[position];
        }
        Arrays.sort(keys);
        int[] sorted = Arrays.stream(keys).mapToInt(key -> (int) key).toArray();
        int splitIndex = sorted.length / 3 + random.nextInt(sorted.length / 3);
        mergeWithinLeaves(points, Arrays.copyOf(sorted, splitIndex), squaredRadius, random, clusters);
        mergeWithinLeaves(
                points, Arrays.copyOfRange(sorted, splitIndex, sorted.length), squaredRadius, random, clusters);
    }

    private static boolean isWithinRadius(float[] first, float[] second, double squaredRadius) {
        double squaredDistance = 0;
        for (int axis = 0; axis < first.length && squaredDistance < squaredRadius; axis++) {
            squaredDistance += (first[axis] - second[axis]) * (first[axis] - second[axis]);
        }
        return squaredDistance < squaredRadius;
    }
}

package io.github.randomfeatures.geometry;

import java.util.Arrays;
import java.util.function.IntToDoubleFunction;
import org.apache.commons.math3.util.KthSelector;

/** Selects and sorts indices by a numeric key. */
final class IndexSorter {
    private IndexSorter() {}

    /**
     * Returns the indices of at most {@code maxCount} smallest {@code keys} below {@code limit}, in ascending order of
     * key.
     */
    static int[] selectSmallest(double[] keys, int maxCount, double limit) {
        double cutoff = findCutoff(keys, maxCount, limit);
        int[] selected = new int[Math.min(maxCount, keys.length)];
        int selectedCount = 0;
        for (int i = 0; i < keys.length; i++) {
            if (keys[i] < cutoff) {
                selected[selectedCount++] = i;
            }
        }
        for (int i = 0; i < keys.length && selectedCount < selected.length && cutoff < limit; i++) {
            if (keys[i] == cutoff) {
                selected[selectedCount++] = i;
            }
        }
        return sortByKey(Arrays.copyOf(selected, selectedCount), i -> keys[i]);
    }

    /** Returns {@code rows} in ascending order of {@code key}, compared at float precision. */
    static int[] sortByKey(int[] rows, IntToDoubleFunction key) {
        long[] packed = new long[rows.length];
        for (int i = 0; i < rows.length; i++) {
            int bits = Float.floatToIntBits((float) key.applyAsDouble(rows[i]));
            // Inverting the non-sign bits of a negative float makes integer order match float order.
            packed[i] = (long) (bits ^ (bits >> 31 >>> 1)) << 32 | rows[i];
        }
        Arrays.sort(packed);
        int[] order = new int[rows.length];
        Arrays.setAll(order, i -> (int) packed[i]);
        return order;
    }

    /** Returns the key of zero-based rank {@code maxCount}, or {@code limit} if that is smaller. */
    private static double findCutoff(double[] keys, int maxCount, double limit) {
        double[] candidates = new double[(int) Math.min(keys.length, 3L * maxCount + 16)];
        double cutoff = limit;
        int candidateCount = 0;
        for (double key : keys) {
            if (key < cutoff) {
                candidates[candidateCount++] = key;
                if (candidateCount == candidates.length && candidateCount > maxCount) {
                    cutoff = new KthSelector().select(candidates, null, maxCount);
                    candidateCount = maxCount;
                }
            }
        }
        return candidateCount > maxCount
                ? Math.min(cutoff, new KthSelector().select(Arrays.copyOf(candidates, candidateCount), null, maxCount))
                : cutoff;
    }
}

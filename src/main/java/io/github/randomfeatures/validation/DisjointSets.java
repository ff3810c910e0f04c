package io.github.randomfeatures.validation;

import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;

/** A union-find structure over row indices. */
final class DisjointSets {
    private final int[] parents;

    DisjointSets(int size) {
        parents = IntStream.range(0, size).toArray();
    }

    /** Returns the smallest index in the set of {@code index}. */
    int findRoot(int index) {
        int root = index;
        while (parents[root] != root) {
            parents[root] = parents[parents[root]];
            root = parents[root];
        }
        return root;
    }

    void mergeSets(int first, int second) {
        int firstRoot = findRoot(first);
        int secondRoot = findRoot(second);
        parents[Math.max(firstRoot, secondRoot)] = Math.min(firstRoot, secondRoot);
    }

    /** Merges the sets of all indices that have equal {@code keys}. */
    void mergeEqualKeys(long[] keys) {
        Map<Long, Integer> firstIndices = new HashMap<>(2 * keys.length);
        for (int index = 0; index < keys.length; index++) {
            Integer firstIndex = firstIndices.putIfAbsent(keys[index], index);
            if (firstIndex != null) {
                mergeSets(firstIndex, index);
            }
        }
    }

    int[] getRoots() {
        return IntStream.range(0, parents.length).map(this::findRoot).toArray();
    }

    /** Returns the number of unordered pairs of indices that share a set. */
    long countPairs() {
        int[] sizes = new int[parents.length];
        long pairCount = 0;
        for (int root : getRoots()) {
            pairCount += sizes[root]++;
        }
        return pairCount;
    }
}

package io.github.randomfeatures.solver.internal;

import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Parallel;
import io.github.randomfeatures.linalg.Vectors;
import io.github.randomfeatures.random.RandomStream;
import io.github.randomfeatures.solver.Loss;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * One pass of {@link DualAscent} over the rows. Each partition starts from the same weights and scales its updates as
 * if all partitions were identical to it. Averaging the results never decreases the dual objective (Ma et al., 2015).
 *
 * @param damping see {@link DualProblem}
 * @param totalRowCount the row count of all partitions together
 * @param shardCount the number of shards into which each partition is randomly split, so that one problem can use
 *     several threads
 */
record Epoch(int epochIndex, Loss loss, double damping, long totalRowCount, int shardCount, List<Input> inputs)
        implements FeatureRows.Sweep {
    /** The number of epochs between visits to an inactive row. With a longer interval, its score becomes too stale. */
    private static final int REVISIT_INTERVAL = 8;
    /** Consecutive rows load twice as fast as scattered rows, but longer ranges slow convergence on sorted rows. */
    private static final int MAX_RANGE_ROWS = 8;

    private static final int MIN_RANGE_COUNT = 1024;

    /** Sparse rows access weights at random, so a thread works on only as many weights as fit in its cache. */
    private static final int CACHED_WEIGHT_COUNT = 1 << 17;

    private record RowRange(Block block, int startIndex, int endIndex) {}

    /**
     * The state of one problem before the epoch.
     *
     * @param shrinkingThreshold the minimum distance between a row's score and the margin at which the row is
     *     deactivated
     * @param expectedVisitCount the estimated number of rows to visit, for load balancing
     */
    record Input(int problemIndex, double[] weights, double shrinkingThreshold, long expectedVisitCount)
            implements Serializable {}

    /**
     * The state of one problem after the epoch.
     *
     * @param residualSum the sum of the duality gap terms of the updated rows, each at the time of its update
     * @param dualGain the change in the sum of {@link Duality#computeDualValue}
     */
    record Result(double[] weights, double residualSum, double dualGain, long visitCount) {}

    /** Returns one result per element of {@code inputs}. */
    List<Result> run(FeatureRows rows) {
        int size = rows.getFeatureCount() + 1;
        try (Matrix sums = rows.sweep(inputs.size(), size + 3, this)) {
            Matrix weights = sums.sliceColumns(0, size);
            double[][] totals = sums.sliceColumns(size, size + 3).toArrays();
            return IntStream.range(0, totals.length)
                    .mapToObj(k -> new Result(weights.getRow(k), totals[k][0], totals[k][1], (long) totals[k][2]))
                    .toList();
        }
    }

    @Override
    public void addTo(Matrix total, LocalRows partition) {
        double fraction = partition.countRows() / (double) totalRowCount / shardCount;
        List<ShardTask> tasks = new ArrayList<>();
        try {
            for (int shardIndex = 0; shardIndex < shardCount; shardIndex++) {
                for (Input input : inputs) {
                    tasks.add(new ShardTask(
                            input, shardIndex, partition.createIncrementalWeights(input.weights), fraction));
                }
            }
            List<ShardTask[]> groups = assignToThreads(tasks);
            RandomStream random = RandomStream.of(epochIndex, partition.getFirstBlockId());
            int rangeLength = (int) Math.max(1, Math.min(MAX_RANGE_ROWS, partition.countRows() / MIN_RANGE_COUNT));
            int tileSize = partition.isSparse()
                    ? Math.max(1, CACHED_WEIGHT_COUNT / partition.getFeatureCount())
                    : tasks.size();
            partition.forEachWindow(
                    random, window -> visitRanges(createShuffledRanges(window, rangeLength, random), groups, tileSize));
            for (int w = 0; w < tasks.size(); w++) {
                ShardTask task = tasks.get(w);
                double[] weights = task.weights.toArray();
                Sums.add(total, w % inputs.size(), 0, fraction == 1 ? weights : Vectors.scale(fraction, weights));
                Sums.add(
                        total,
                        w % inputs.size(),
                        partition.getFeatureCount() + 1,
                        task.residualSum,
                        task.dualGain,
                        (double) task.visitCount);
            }
        } finally {
            tasks.forEach(task -> task.weights.close());
        }
    }

    /** @param tileSize the number of problems for which each range is loaded from memory once */
    private void visitRanges(List<RowRange> ranges, List<ShardTask[]> groups, int tileSize) {
        Parallel.forEach(groups.size(), g -> {
            ShardTask[] group = groups.get(g);
            for (int startIndex = 0; startIndex < group.length; startIndex += tileSize) {
                ShardTask[] tile = Arrays.copyOfRange(group, startIndex, Math.min(group.length, startIndex + tileSize));
                for (int i = 0; i < ranges.size(); i++) {
                    for (ShardTask task : tile) {
                        if (task.shardIndex == i % shardCount) {
                            task.visitRange(ranges.get(i));
                        }
                    }
                }
            }
        });
    }

    private static List<RowRange> createShuffledRanges(List<Block> window, int rangeLength, RandomStream random) {
        List<RowRange> ranges = new ArrayList<>();
        for (Block block : window) {
            for (int startIndex = -random.nextInt(rangeLength);
                    startIndex < block.rowCount;
                    startIndex += rangeLength) {
                ranges.add(new RowRange(
                        block, Math.max(0, startIndex), Math.min(block.rowCount, startIndex + rangeLength)));
            }
        }
        return Arrays.stream(random.nextPermutation(ranges.size()))
                .mapToObj(ranges::get)
                .toList();
    }

    /** Assigns each task to the least loaded thread, in order of descending cost. */
    private static List<ShardTask[]> assignToThreads(List<ShardTask> tasks) {
        List<List<ShardTask>> groups = new ArrayList<>();
        for (int g = 0; g < Math.min(Parallel.getThreadCount(), tasks.size()); g++) {
            groups.add(new ArrayList<>());
        }
        Comparator<List<ShardTask>> byWorkload = Comparator.comparingLong(group -> group.stream()
                .mapToLong(task -> task.input.expectedVisitCount + 1)
                .sum());
        tasks.stream()
                .sorted(Comparator.comparingLong(task -> -task.input.expectedVisitCount))
                .forEachOrdered(task -> Collections.min(groups, byWorkload).add(task));
        return groups.stream().map(group -> group.toArray(ShardTask[]::new)).toList();
    }

    /** Returns whether a row with target {@code y}, dual variable {@code a} and cost {@code c} remains active. */
    static boolean isActive(Loss loss, double shrinkingThreshold, double y, double a, double c, double score) {
        if (!Duality.hasMargin(loss)) {
            return true;
        }
        return a == 0
                ? y * score < 1 + shrinkingThreshold
                : (loss != Loss.HINGE || Math.abs(a) < c || y * score > 1 - shrinkingThreshold);
    }

    /** Updates one problem on one shard of one partition. */
    private final class ShardTask {
        final Input input;
        final int shardIndex;
        final IncrementalWeights weights;
        /** The multiple of a row that is added to the weights per unit change of its dual variable. */
        final double stepScale;

        double residualSum;
        double dualGain;
        long visitCount;

        ShardTask(Input input, int shardIndex, IncrementalWeights weights, double fraction) {
            this.input = input;
            this.shardIndex = shardIndex;
            this.weights = weights;
            stepScale = 1 / (damping * fraction);
        }

        void visitRange(RowRange range) {
            boolean[] inactive = range.block.inactive[input.problemIndex];
            for (int row = range.startIndex; row < range.endIndex; row++) {
                if (!inactive[row] || (row / MAX_RANGE_ROWS + epochIndex) % REVISIT_INTERVAL == 0) {
                    updateCoordinate(range.block, row);
                }
            }
        }

        /** Optimises the dual variable of {@code row} with all other variables fixed. */
        void updateCoordinate(Block block, int row) {
            int k = input.problemIndex;
            visitCount++;
            double y = block.targets[k][row];
            double c = block.costs[row];
            double a = block.duals[k][row];
            double score = weights.dot(block, row);
            double newDual = Duality.solveCoordinate(loss, y, a, c, score, block.squaredNorms[row] * stepScale);
            if (newDual != a) {
                double value = Duality.computeDualValue(loss, y, a, c);
                residualSum += c * loss.value(y, score) + a * score - value;
                dualGain += Duality.computeDualValue(loss, y, newDual, c) - value;
                block.duals[k][row] = newDual;
                weights.add((newDual - a) * stepScale, block, row);
            }
            block.inactive[k][row] = newDual == a && !isActive(loss, input.shrinkingThreshold, y, a, c, score);
        }
    }
}

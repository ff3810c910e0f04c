package io.github.randomfeatures.spark;

import io.github.randomfeatures.training.FeatureRowEncoder;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.rdd.CoalescedRDDPartition;

/**
 * The examples, coalesced without a shuffle into about one partition per core, so that a pass is one wave of tasks.
 *
 * @param rowCounts the row count of each partition
 */
record PartitionLayout(JavaRDD<Example> examples, long[] rowCounts, ExecutorMemoryBudget budget) {
    /** Larger partitions would leave newly added executors idle, and would be slow to rebuild. */
    private static final double MAX_PARTITION_BYTES = 2e9;

    static PartitionLayout create(
            JavaRDD<Example> examples, Map<Integer, Long> partitionRowCounts, FeatureRowEncoder encoder) {
        SparkContext spark = examples.context();
        double featureBytes = (double) partitionRowCounts.values().stream()
                        .mapToLong(count -> count)
                        .sum()
                * encoder.pipeline().getOutputCount()
                * encoder.precision().getByteCount();
        int targetPartitionCount =
                Math.max(spark.defaultParallelism(), (int) Math.ceil(featureBytes / MAX_PARTITION_BYTES));
        boolean shouldCoalesce = targetPartitionCount < examples.getNumPartitions();
        JavaRDD<Example> partitions = shouldCoalesce ? examples.coalesce(targetPartitionCount) : examples;
        long[] rowCounts = partitions.partitions().stream()
                .map(partition -> shouldCoalesce
                        ? ((CoalescedRDDPartition) partition).parentsIndices()
                        : new int[] {partition.index()})
                .mapToLong(parentIndices -> Arrays.stream(parentIndices)
                        .mapToLong(index -> partitionRowCounts.getOrDefault(index, 0L))
                        .sum())
                .toArray();
        return new PartitionLayout(partitions, rowCounts, ExecutorMemoryBudget.create(spark, rowCounts.length));
    }

    /** Returns the indices of the partitions that have rows. */
    List<Integer> listNonEmptyPartitions() {
        return IntStream.range(0, rowCounts.length)
                .filter(partition -> rowCounts[partition] > 0)
                .boxed()
                .toList();
    }
}

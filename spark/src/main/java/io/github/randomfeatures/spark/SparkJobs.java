package io.github.randomfeatures.spark;

import io.github.randomfeatures.InvalidInputException;
import io.github.randomfeatures.linalg.Parallel;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.stream.IntStream;
import org.apache.spark.Partitioner;
import org.apache.spark.SparkContext;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.broadcast.Broadcast;
import org.jspecify.annotations.Nullable;
import scala.Tuple2;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;
import scala.reflect.ClassTag;
import scala.runtime.AbstractFunction2;

/**
 * Runs Spark jobs that return one result per partition, in partition order. Each task uses a single thread, and an
 * {@link InvalidInputException} in a task is rethrown unwrapped.
 */
final class SparkJobs {
    /** Spark warns about a task that carries 1,000 KiB. */
    private static final int MAX_INLINE_BYTES = 512 << 10;
    /** If the total size of the results exceeds this, they are first merged on the executors. */
    private static final long MAX_DRIVER_BYTES = 64 << 20;

    private SparkJobs() {}

    @FunctionalInterface
    interface Task<T, R> extends Serializable {
        R run(int partition, Iterator<T> items);
    }

    @FunctionalInterface
    interface Merge<R> extends BinaryOperator<R>, Serializable {}

    /**
     * Returns the number of results to merge on each executor, which balances the load of the executors and the driver.
     */
    static int computeFanIn(int partitionCount, long resultBytes) {
        return partitionCount < 4 || partitionCount * resultBytes <= MAX_DRIVER_BYTES
                ? 1
                : (int) Math.ceil(Math.sqrt(partitionCount));
    }

    /** Returns the result of {@code task} for each of {@code partitions}. */
    static <T, R> List<R> mapPartitions(JavaRDD<T> items, List<Integer> partitions, Task<T, R> task) {
        try (TaskRunner<T, R> runner = new TaskRunner<>(items.context(), task)) {
            Seq<Object> partitionIndices = toSeq(List.copyOf(partitions));
            byte[][] results =
                    (byte[][]) items.context().runJob(items.rdd(), runner, partitionIndices, getClassTag(byte[].class));
            return Arrays.stream(results)
                    .map(bytes -> new SerializedValue<R>(bytes).get())
                    .toList();
        } catch (Exception e) {
            // Scala throws SparkException without declaring it.
            if (e.getCause() instanceof InvalidInputException invalidInput) {
                throw invalidInput;
            }
            throw e;
        }
    }

    /**
     * Returns one result per group of {@code fanIn} consecutive partitions. The merge order is fixed, so rounding is
     * deterministic.
     */
    static <T, R> List<R> reducePartitions(JavaRDD<T> items, int fanIn, Task<T, R> task, Merge<R> merge) {
        int partitionCount = items.getNumPartitions();
        if (fanIn == 1) {
            return mapPartitions(items, listIndices(partitionCount), task);
        }
        GroupPartitioner partitioner = new GroupPartitioner(partitionCount, fanIn);
        try (TaskRunner<T, R> runner = new TaskRunner<>(items.context(), task)) {
            JavaRDD<Tuple2<Integer, byte[]>> results = items.mapPartitionsWithIndex(
                    (index, iterator) -> List.of(new Tuple2<>(index, runner.run(index, iterator)))
                            .iterator(),
                    false);
            JavaRDD<byte[]> sorted = JavaPairRDD.fromJavaRDD(results)
                    .repartitionAndSortWithinPartitions(partitioner)
                    .values();
            return mapPartitions(sorted, listIndices(partitioner.numPartitions()), (groupIndex, iterator) -> {
                R total = new SerializedValue<R>(iterator.next()).get();
                while (iterator.hasNext()) {
                    total = merge.apply(total, new SerializedValue<R>(iterator.next()).get());
                }
                return total;
            });
        }
    }

    static List<Integer> listIndices(int partitionCount) {
        return IntStream.range(0, partitionCount).boxed().toList();
    }

    static <T> Seq<T> toSeq(List<T> items) {
        return CollectionConverters.asScala(items).toList();
    }

    static <T> ClassTag<T> getClassTag(Class<T> type) {
        return ClassTag.apply(type);
    }

    /** This is a class because Spark's closure cleaner would parse the bytecode of a lambda for every job. */
    private static final class TaskRunner<T, R>
            extends AbstractFunction2<TaskContext, scala.collection.Iterator<T>, byte[]>
            implements Serializable, AutoCloseable {
        private static final long serialVersionUID = 1;

        private final byte[] inlineBytes;
        private final @Nullable Broadcast<byte[]> broadcastBytes;

        TaskRunner(SparkContext spark, Task<T, R> task) {
            byte[] bytes = SerializedValue.serialize(task).getBytes();
            broadcastBytes = bytes.length > MAX_INLINE_BYTES ? spark.broadcast(bytes, getClassTag(byte[].class)) : null;
            inlineBytes = broadcastBytes == null ? bytes : new byte[0];
        }

        @Override
        public byte[] apply(TaskContext context, scala.collection.Iterator<T> items) {
            return run(context.partitionId(), CollectionConverters.asJava(items));
        }

        byte[] run(int partition, Iterator<T> items) {
            SerializedValue<Task<T, R>> serializedTask =
                    new SerializedValue<>(broadcastBytes == null ? inlineBytes : broadcastBytes.value());
            return Parallel.runSingleThreaded(() ->
                            serializedTask.applyToCopy(task -> SerializedValue.serialize(task.run(partition, items))))
                    .getBytes();
        }

        @Override
        public void close() {
            if (broadcastBytes != null) {
                broadcastBytes.unpersist(false);
            }
        }
    }

    private static final class GroupPartitioner extends Partitioner {
        private static final long serialVersionUID = 1;

        private final int partitionCount;
        private final int groupSize;

        GroupPartitioner(int partitionCount, int groupSize) {
            this.partitionCount = partitionCount;
            this.groupSize = groupSize;
        }

        @Override
        public int numPartitions() {
            return (partitionCount + groupSize - 1) / groupSize;
        }

        @Override
        public int getPartition(Object index) {
            return (Integer) index / groupSize;
        }
    }
}

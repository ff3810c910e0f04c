package io.github.randomfeatures.spark;

import io.github.randomfeatures.linalg.MemoryBudget;
import java.io.File;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.OptionalLong;
import java.util.stream.Collectors;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkEnv;
import org.apache.spark.SparkExecutorInfo;

/** The off-heap memory of one partition on its executor, and the directory for the features that exceed it. */
record ExecutorMemoryBudget(int partitionsPerExecutor, long processesPerHost) implements Serializable {
    private static final String OVERHEAD_KEY = "spark.executor.memoryOverhead";

    static ExecutorMemoryBudget create(SparkContext spark, int partitionCount) {
        // This list includes the driver.
        SparkExecutorInfo[] processes = spark.statusTracker().getExecutorInfos();
        int executorCount = Math.max(1, processes.length - 1);
        Map<String, Long> processCountByHost =
                Arrays.stream(processes).collect(Collectors.groupingBy(SparkExecutorInfo::host, Collectors.counting()));
        return new ExecutorMemoryBudget(
                (partitionCount + executorCount - 1) / executorCount,
                processCountByHost.values().stream().reduce(1L, Math::max));
    }

    /** Returns the off-heap bytes of one partition. It must be called on the executor. */
    long getBytesPerPartition() {
        OptionalLong overheadBytes = getOverheadBytes(SparkEnv.get().conf());
        // A container that exceeds its overhead is killed, and the JVM itself needs part of the overhead.
        long executorBytes = overheadBytes.isPresent()
                ? overheadBytes.getAsLong() / 4 * 3
                : MemoryBudget.getAvailableBytes(MemoryBudget.getDefaultLimit() / processesPerHost);
        return executorBytes / partitionsPerExecutor;
    }

    /** Returns the executor's memory overhead by Spark's rules, or nothing if it is neither set nor enforced. */
    static OptionalLong getOverheadBytes(SparkConf conf) {
        if (conf.contains(OVERHEAD_KEY)) {
            return OptionalLong.of(conf.getSizeAsMb(OVERHEAD_KEY) << 20);
        }
        String master = conf.get("spark.master", "");
        boolean isKubernetes = master.startsWith("k8s");
        if (!isKubernetes && !master.startsWith("yarn")) {
            return OptionalLong.empty();
        }
        double factor = conf.getDouble(
                "spark.executor.memoryOverheadFactor",
                isKubernetes ? conf.getDouble("spark.kubernetes.memoryOverheadFactor", 0.1) : 0.1);
        long scaledMebibytes = (long) (factor * (double) conf.getSizeAsMb("spark.executor.memory", "1g"));
        return OptionalLong.of(
                Math.max(conf.getSizeAsMb("spark.executor.minMemoryOverhead", "384m"), scaledMebibytes) << 20);
    }

    /**
     * Returns one of the executor's scratch directories, which Spark takes from {@code spark.local.dir} or from the
     * cluster manager. Partitions are spread over them. It must be called on the executor.
     */
    static Path getSpillDirectory(int partitionIndex) {
        File[] directories = SparkEnv.get().blockManager().diskBlockManager().localDirs();
        return directories[partitionIndex % directories.length].toPath();
    }
}

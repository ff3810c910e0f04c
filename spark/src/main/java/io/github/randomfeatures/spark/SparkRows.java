package io.github.randomfeatures.spark;

import io.github.randomfeatures.data.RowSource;
import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Precision;
import io.github.randomfeatures.solver.internal.FeatureRows;
import io.github.randomfeatures.solver.internal.LocalRows;
import io.github.randomfeatures.training.FeatureRowEncoder;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.spark.SparkEnv;
import org.apache.spark.api.java.JavaRDD;
import org.nd4j.shade.guava.collect.Lists;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import scala.Tuple2;
import scala.collection.immutable.Seq;

/**
 * Feature rows on a cluster. Each sum is one Spark job, which also applies the updates since the previous job.
 *
 * <p>These jobs do not read the data frame: each task is sent to the executor that holds its {@link
 * ExecutorFeatureCache}. If a cache is lost, its examples are read again and all updates are replayed.
 */
final class SparkRows implements FeatureRows, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(SparkRows.class);
    private static final int MAX_ATTEMPTS = 10;

    private final long fitId = FitRegistry.beginFit();
    private final PartitionLayout layout;
    private final FeatureRowEncoder encoder;
    private final List<SerializedValue<ExecutorFeatureCache.Step>> log = new ArrayList<>();
    /** The executors that have loaded each partition, in chronological order. */
    private final Map<Integer, List<String>> executorLocations = new HashMap<>();
    /** The number of log entries that every partition has applied. */
    private int appliedStepCount;

    private long availableBytes;

    private record LoadResult(String location, long availableBytes) implements Serializable {}

    /** The shape of a sum whose terms are transferred as bytes. An empty array marks a missing term. */
    private record SumShape(Precision precision, int rowCount, int columnCount) implements Serializable {
        Matrix sumTerms(List<byte[]> terms) {
            Matrix total = Matrix.allocate(precision, rowCount, columnCount);
            try (Matrix term = Matrix.allocate(precision, rowCount, columnCount)) {
                for (byte[] bytes : terms) {
                    term.asBytes().put(bytes);
                    total.add(term);
                }
            }
            return total;
        }

        byte[] mergeTerms(byte[] a, byte[] b) {
            return a.length == 0 || b.length == 0 ? new byte[0] : toBytesAndClose(sumTerms(List.of(a, b)));
        }

        static byte[] toBytesAndClose(Matrix term) {
            try (term) {
                byte[] bytes = new byte[Math.toIntExact(term.getByteCount())];
                term.asBytes().get(bytes);
                return bytes;
            }
        }
    }

    /** The features are computed by the first sum. */
    SparkRows(PartitionLayout layout, FeatureRowEncoder encoder) {
        this.layout = layout;
        this.encoder = encoder;
    }

    @Override
    public int getFeatureCount() {
        return encoder.pipeline().getOutputCount();
    }

    @Override
    public int getProblemCount() {
        return encoder.targetEncoding().getProblemCount();
    }

    @Override
    public Precision getPrecision() {
        return encoder.precision();
    }

    @Override
    public long getAvailableBytes() {
        return availableBytes;
    }

    @Override
    public int getPartitionCount() {
        return layout.listNonEmptyPartitions().size();
    }

    @Override
    public void update(Update change) {
        log.add(SerializedValue.serialize(partition -> {
            partition.update(change);
            return new byte[0];
        }));
    }

    @Override
    public Matrix sum(Precision precision, int rowCount, int columnCount, Term term) {
        return sumQueryResults(
                new SumShape(precision, rowCount, columnCount),
                (partition, lastStepResult) ->
                        SumShape.toBytesAndClose(partition.sum(precision, rowCount, columnCount, term)));
    }

    @Override
    public Matrix sweep(int rowCount, int columnCount, Sweep sweep) {
        log.add(SerializedValue.serialize(
                partition -> SumShape.toBytesAndClose(partition.sweep(rowCount, columnCount, sweep))));
        return sumQueryResults(
                new SumShape(Precision.DOUBLE, rowCount, columnCount), (partition, lastStepResult) -> lastStepResult);
    }

    /** Returns the sum of the results of {@code query} over all partitions. */
    private Matrix sumQueryResults(SumShape shape, ExecutorFeatureCache.Query query) {
        Checks.throwIfInterrupted();
        if (executorLocations.isEmpty()) {
            availableBytes = loadPartitions(layout.listNonEmptyPartitions());
        }
        long capturedFitId = fitId;
        ExecutorFeatureCache.LogSuffix logSuffix = getLogSuffix(appliedStepCount);
        Matrix total = shape.sumTerms(collectTerms(
                (taskIndex, partition) -> ExecutorFeatureCache.runQuery(
                        new ExecutorFeatureCache.Key(capturedFitId, partition.next()), logSuffix, query),
                shape));
        appliedStepCount = log.size();
        return total;
    }

    /** Returns one term per group of partitions. A group with a missing result is recovered and queried again. */
    private List<byte[]> collectTerms(SparkJobs.Task<Integer, byte[]> task, SumShape shape) {
        List<Integer> allPartitions = layout.listNonEmptyPartitions();
        int fanIn = SparkJobs.computeFanIn(
                allPartitions.size(), (long) shape.rowCount * shape.columnCount * shape.precision.getByteCount());
        List<List<Integer>> groups = Lists.partition(allPartitions, fanIn);
        byte[][] terms = new byte[groups.size()][0];
        List<Integer> pendingGroups = SparkJobs.listIndices(groups.size());
        for (int attempt = 0; !pendingGroups.isEmpty(); attempt++) {
            if (attempt == MAX_ATTEMPTS) {
                throw new IllegalStateException("the executors lost their features " + attempt + " times in one pass");
            }
            List<Integer> partitions = pendingGroups.stream()
                    .flatMap(groupIndex -> groups.get(groupIndex).stream())
                    .toList();
            if (attempt > 0) {
                recoverPartitions(partitions);
            }
            List<byte[]> results =
                    SparkJobs.reducePartitions(createTasksAtCaches(partitions), fanIn, task, shape::mergeTerms);
            for (int i = 0; i < results.size(); i++) {
                terms[pendingGroups.get(i)] = results.get(i);
            }
            pendingGroups = pendingGroups.stream()
                    .filter(groupIndex -> terms[groupIndex].length == 0)
                    .toList();
        }
        return Arrays.asList(terms);
    }

    /**
     * Checks the caches again before rebuilding them, because Spark also relocates a task whose executor is merely
     * busy.
     */
    private void recoverPartitions(List<Integer> partitions) {
        long capturedFitId = fitId;
        ExecutorFeatureCache.LogSuffix logSuffix = getLogSuffix(appliedStepCount);
        List<Boolean> isCached = SparkJobs.mapPartitions(
                createTasksAtCaches(partitions),
                SparkJobs.listIndices(partitions.size()),
                (taskIndex, partition) -> ExecutorFeatureCache.tryReplayLog(
                        new ExecutorFeatureCache.Key(capturedFitId, partition.next()), logSuffix));
        List<Integer> lostPartitions = IntStream.range(0, partitions.size())
                .filter(i -> !isCached.get(i))
                .mapToObj(partitions::get)
                .toList();
        if (!lostPartitions.isEmpty()) {
            LOG.warn("Rebuilding the features of partitions {}, which their executors no longer hold", lostPartitions);
            loadPartitions(lostPartitions);
        }
    }

    /**
     * Computes the features of {@code partitions} and replays the log. Returns the bytes available for solver state.
     */
    private long loadPartitions(List<Integer> partitions) {
        LoadTask loader = new LoadTask(
                fitId, encoder, layout.rowCounts(), layout.budget(), getLogSuffix(0), FitRegistry.getEndedFits());
        List<LoadResult> loadResults = SparkJobs.mapPartitions(layout.examples(), partitions, loader);
        double availableBytesPerRow = Double.POSITIVE_INFINITY;
        for (int i = 0; i < partitions.size(); i++) {
            executorLocations
                    .computeIfAbsent(partitions.get(i), partition -> new ArrayList<>())
                    .add(loadResults.get(i).location);
            availableBytesPerRow = Math.min(
                    availableBytesPerRow,
                    loadResults.get(i).availableBytes / (double) layout.rowCounts()[partitions.get(i)]);
        }
        return (long) (availableBytesPerRow
                * (double) Arrays.stream(layout.rowCounts()).sum());
    }

    private record LoadTask(
            long fitId,
            FeatureRowEncoder encoder,
            long[] rowCounts,
            ExecutorMemoryBudget budget,
            ExecutorFeatureCache.LogSuffix log,
            FitRegistry.EndedFits endedFits)
            implements SparkJobs.Task<Example, LoadResult> {
        @Override
        public LoadResult run(int partition, Iterator<Example> examples) {
            ExecutorFeatureCache.evictFits(endedFits);

            LocalRows localRows = new LocalRows(
                    encoder.pipeline().getOutputCount(),
                    encoder.targetEncoding().getProblemCount(),
                    encoder.precision(),
                    rowCounts[partition],
                    budget.getBytesPerPartition(),
                    partition,
                    ExecutorMemoryBudget.getSpillDirectory(partition));
            int batchRowCount =
                    Math.min(localRows.getBlockRowCount(), encoder.pipeline().getBlockRowCount(encoder.precision()));
            RowSource source =
                    ExampleBatches.toRowSource(examples, batchRowCount, encoder.targetEncoding(), encoder.precision());
            try {
                Checks.require(
                        encoder.addRows(source, localRows, rowCount -> {}) == rowCounts[partition],
                        "the data frame gave other rows when it was read again; checkpoint it, or write it to a file");
            } catch (Throwable e) {
                localRows.close();
                throw e;
            }
            ExecutorFeatureCache.Key key = new ExecutorFeatureCache.Key(fitId, partition);
            ExecutorFeatureCache.registerRows(key, localRows);
            ExecutorFeatureCache.tryReplayLog(key, log);
            SparkEnv executor = SparkEnv.get();
            String location =
                    "executor_" + executor.blockManager().blockManagerId().host() + "_" + executor.executorId();
            return new LoadResult(location, localRows.getAvailableBytes());
        }
    }

    private ExecutorFeatureCache.LogSuffix getLogSuffix(int first) {
        return new ExecutorFeatureCache.LogSuffix(first, List.copyOf(log.subList(first, log.size())));
    }

    private JavaRDD<Integer> createTasksAtCaches(List<Integer> partitions) {
        return createTasksAtExecutors(partitions, partition -> {
            List<String> executors = Objects.requireNonNull(executorLocations.get(partition));
            return executors.get(executors.size() - 1);
        });
    }

    /** Returns an RDD with one partition per item, whose preferred location is the result of {@code executor}. */
    private JavaRDD<Integer> createTasksAtExecutors(List<Integer> items, Function<Integer, String> executor) {
        List<Tuple2<Integer, Seq<String>>> preferredLocations = items.stream()
                .map(item -> new Tuple2<>(item, SparkJobs.toSeq(List.of(executor.apply(item)))))
                .toList();
        return layout.examples()
                .context()
                .makeRDD(SparkJobs.toSeq(preferredLocations), SparkJobs.getClassTag(Integer.class))
                .toJavaRDD();
    }

    @Override
    public void close() {
        FitRegistry.endFit(fitId);
        FitRegistry.EndedFits endedFits = FitRegistry.getEndedFits();
        // In local mode the executor is this process.
        ExecutorFeatureCache.evictFits(endedFits);
        List<String> executors = executorLocations.values().stream()
                .flatMap(List::stream)
                .distinct()
                .toList();
        if (!layout.examples().context().isLocal() && !executors.isEmpty()) {
            List<Integer> executorIndices = SparkJobs.listIndices(executors.size());
            try {
                SparkJobs.mapPartitions(
                        createTasksAtExecutors(executorIndices, executors::get),
                        executorIndices,
                        (taskIndex, item) -> ExecutorFeatureCache.evictFits(endedFits));
            } catch (Exception e) {
                if (e instanceof InterruptedException) {
                    Thread.currentThread().interrupt();
                }
                LOG.warn("Executors may hold this fit's features until the next fit: {}", e.toString());
            }
        }
    }
}

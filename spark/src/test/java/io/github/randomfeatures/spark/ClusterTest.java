package io.github.randomfeatures.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.github.randomfeatures.solver.Solution;
import io.github.randomfeatures.solver.Svm;
import io.github.randomfeatures.solver.internal.Solver;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.api.java.function.FilterFunction;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerJobStart;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.util.LongAccumulator;
import org.bytedeco.javacpp.Pointer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs on a cluster of two executor processes on the loopback interface. */
@Timeout(600)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ClusterTest {
    private static final int WIDTH = 256;
    private static final RingDataset SAMPLE = RingDataset.createInterleaved(1200, 3, 1);
    private static SparkSession spark;

    private record Executor(long pid, long residentBytes, int cacheCount) implements Serializable {}

    @BeforeAll
    static void startSession() throws IOException {
        // The whole heap is resident from the start, so that any growth is native.
        spark = Sessions.configureCluster(512, "-Xms512m -XX:+AlwaysPreTouch -XX:+UseSerialGC -XX:TieredStopAtLevel=1")
                .getOrCreate();
    }

    @AfterAll
    static void stopSession() {
        spark.stop();
    }

    private static RandomReluClassifier createClassifier() {
        return new RandomReluClassifier().setWidth(WIDTH).setWeightCol("weight");
    }

    @ParameterizedTest
    @CsvSource({"1, false", "2, false", "7, true"})
    void objectiveMatchesLocalFit(int partitionCount, boolean sorted) {
        RingDataset sample = sorted ? RingDataset.createSorted(1200, 3, 1) : SAMPLE;
        Dataset<Row> data = sample.toDataFrame(spark, partitionCount);
        RandomReluClassificationModel model = createClassifier().fit(data);
        RingDataset.assertSameOptimum(model.summary(), sample.solveLocally(WIDTH, 3, Svm.defaults()), 1e-3);
        assertThat(model.transform(data).where("prediction = label").count()).isGreaterThan(1100);
        assertThat(queryExecutors()).extracting(Executor::cacheCount).containsExactly(0, 0);
    }

    @Test
    void trafficForEachJobDoesNotGrowWithTheRows() throws Exception {
        assertThat(measureMaxResultBytes(8000)).isCloseTo(measureMaxResultBytes(1000), withinPercentage(5));
    }

    private static long measureMaxResultBytes(int rowCount) throws Exception {
        AtomicLong maxBytes = new AtomicLong();
        SparkListener listener = new SparkListener() {
            @Override
            public void onTaskEnd(SparkListenerTaskEnd end) {
                long bytes = end.taskMetrics().resultSize()
                        + end.taskMetrics().shuffleWriteMetrics().bytesWritten();
                maxBytes.accumulateAndGet(bytes, Math::max);
            }
        };
        spark.sparkContext().addSparkListener(listener);
        createClassifier()
                .setWidth(64)
                .fit(RingDataset.createInterleaved(rowCount, 3, 2).toDataFrame(spark, 2));
        spark.sparkContext().listenerBus().waitUntilEmpty();
        spark.sparkContext().removeSparkListener(listener);
        return maxBytes.get();
    }

    @Test
    void nativeMemoryStaysFlatAcrossIterations() {
        List<List<Executor>> readings = new ArrayList<>();
        try (SparkRows rows = RingDataset.createSorted(3000, 3, 3).createFeatureRows(spark, 2, 600)) {
            // In each Newton step, every executor allocates 4 MB of Hessians.
            new Solver(Svm.defaults()
                            .relativeCost(1e4)
                            .maxPasses(44)
                            .progress((stage, fraction) -> readings.add(queryExecutors())))
                    .solve(rows);
        }
        assertThat(readings).hasSizeGreaterThan(20);
        for (int i = 0; i < 2; i++) {
            Executor early = readings.get(3).get(i);
            Executor last = readings.get(readings.size() - 1).get(i);
            assertThat(last.cacheCount).isOne();
            assertThat(last.residentBytes - early.residentBytes).isLessThan(32 << 20);
        }
    }

    @Test
    @Order(Integer.MAX_VALUE)
    void resultIsBitIdenticalAfterExecutorLoss() {
        LongAccumulator readCount = spark.sparkContext().longAccumulator();
        Dataset<Row> data = SAMPLE.toDataFrame(spark, 2).filter((FilterFunction<Row>) row -> {
            readCount.add(1);
            return true;
        });
        RandomReluClassifier classifier = createClassifier().setTol(1e-6);
        Solution expected = classifier.fit(data).summary();
        long baselineReadCount = readCount.value();

        long killedPid = queryExecutors().get(0).pid;
        spark.sparkContext().addSparkListener(new SparkListener() {
            private int jobs;

            @Override
            public void onJobStart(SparkListenerJobStart start) {
                if (++jobs == 20) {
                    ProcessHandle.current()
                            .descendants()
                            .filter(child -> child.pid() == killedPid)
                            .forEach(ProcessHandle::destroyForcibly);
                }
            }
        });
        readCount.reset();
        Solution recovered = classifier.fit(data).summary();

        assertThat(readCount.value()).as("the lost half is read once more").isEqualTo(baselineReadCount + 600);
        assertThat(recovered.weights()).isDeepEqualTo(expected.weights());
        assertThat(recovered.intercepts()).isEqualTo(expected.intercepts());
    }

    private static List<Executor> queryExecutors() {
        JavaRDD<Integer> tasks =
                JavaSparkContext.fromSparkContext(spark.sparkContext()).parallelize(SparkJobs.listIndices(2), 2);
        List<Executor> executors = SparkJobs.mapPartitions(
                tasks,
                SparkJobs.listIndices(2),
                (taskIndex, items) -> new Executor(
                        ProcessHandle.current().pid(), Pointer.physicalBytes(), ExecutorFeatureCache.getCacheCount()));
        assertThat(executors)
                .extracting(Executor::pid)
                .doesNotHaveDuplicates()
                .doesNotContain(ProcessHandle.current().pid());
        return executors.stream()
                .sorted(Comparator.comparingLong(Executor::pid))
                .toList();
    }
}

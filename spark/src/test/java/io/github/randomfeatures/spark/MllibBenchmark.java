package io.github.randomfeatures.spark;

import dev.ludovic.netlib.blas.BLAS;
import io.github.randomfeatures.data.LabelledData;
import io.github.randomfeatures.data.Labels;
import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.internal.dl4j.NdArrays;
import io.github.randomfeatures.io.DataFiles;
import io.github.randomfeatures.io.ReadOptions;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Parallel;
import io.github.randomfeatures.linalg.SparseRows;
import io.github.randomfeatures.solver.Solution;
import io.github.randomfeatures.train.Metrics;
import io.github.randomfeatures.train.Predictor;
import io.github.randomfeatures.train.Readout;
import io.github.randomfeatures.zoo.RandomReluNet;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.ml.Estimator;
import org.apache.spark.ml.Transformer;
import org.apache.spark.ml.classification.LinearSVC;
import org.apache.spark.ml.classification.LogisticRegression;
import org.apache.spark.ml.classification.OneVsRest;
import org.apache.spark.ml.evaluation.MulticlassClassificationEvaluator;
import org.apache.spark.ml.feature.StandardScaler;
import org.apache.spark.ml.linalg.DenseVector;
import org.apache.spark.ml.linalg.Vector;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerJobStart;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;

/**
 * Times fits on cached data frames against the fit on one machine and against MLlib, which receives precomputed
 * features. {@code spark/run MllibBenchmark DIRECTORY [JOB...]}, where DIRECTORY holds IDX files, and a job is one of:
 *
 * <ul>
 *   <li>{@code local}: {@code Readout.fit} without Spark;
 *   <li>{@code spark}, {@code sorted}: {@link RandomReluClassifier}, on rows in file order or sorted by class;
 *   <li>{@code logistic}, {@code svc}: MLlib's, with {@code :N} for another limit than its 100 iterations.
 * </ul>
 *
 * <p>The properties {@code width} and {@code rows} change the size, {@code parts} the number of tasks that share
 * the cores, {@code cluster} uses two executor processes,
 * {@code uncentred} leaves the zeros in the features that MLlib gets, and {@code limit} ends the run once one of its
 * fits has taken that many seconds. With {@code test} naming a file of test rows, DIRECTORY may be a file too.
 */
public final class MllibBenchmark {
    private static final int WIDTH = Integer.getInteger("width", 2048);

    private final SparkSession spark;
    private final LabelledData training;
    private final LabelledData test;
    private final Dataset<Row> trainingFrame;
    private final Dataset<Row> testFrame;
    private final TrafficListener trafficListener = new TrafficListener();
    private double cost;

    private MllibBenchmark(SparkSession spark, Path directory) {
        this.spark = spark;
        LabelledData allRows = DataFiles.read(directory);
        training = new LabelledData(
                NdArrays.sliceRows(allRows.rows(), 0, Integer.getInteger("rows", allRows.size())), allRows.schema());
        Path testPath = DataFiles.testSplit(directory).orElseGet(() -> Path.of(System.getProperty("test")));
        test = DataFiles.read(testPath, allRows.schema(), ReadOptions.defaults());
        trainingFrame = toDataFrame(training);
        testFrame = toDataFrame(test);
        spark.sparkContext().addSparkListener(trafficListener);
    }

    public static void main(String[] arguments) throws Exception {
        // MLlib's own BLAS is far slower, so it gets the OpenBLAS that this library loads.
        System.setProperty("dev.ludovic.netlib.blas.nativeLib", "libopenblas.so.0");
        int coreCount = Runtime.getRuntime().availableProcessors();
        SparkSession spark = (Boolean.getBoolean("cluster")
                        ? Sessions.configureCluster(2048, "")
                        : Sessions.configureLocal(Integer.getInteger("parts", coreCount)))
                .getOrCreate();
        MllibBenchmark benchmark = new MllibBenchmark(spark, Path.of(arguments[0]));
        List<String> jobs = arguments.length > 1
                ? List.of(arguments).subList(1, arguments.length)
                : List.of("local", "spark", "local", "spark", "local", "spark", "logistic", "svc");
        for (String job : jobs) {
            benchmark.runJob(job);
        }
        spark.stop();
    }

    private void runJob(String job) throws Exception {
        String[] jobFields = job.split(":", -1);
        int iterations = jobFields.length > 1 ? Integer.parseInt(jobFields[1]) : 100;
        switch (jobFields[0]) {
            case "local" -> fitLocally();
            case "spark" -> fitOnSpark(job, trainingFrame);
            case "sorted" ->
                fitOnSpark(
                        job,
                        materialise(trainingFrame.repartitionByRange(
                                trainingFrame.javaRDD().getNumPartitions(), functions.col("label"))));
            // The penalties match this library's: C for the hinge loss, and 10 C for the logistic loss.
            case "logistic" ->
                fitWithMllib(
                        job,
                        new LogisticRegression()
                                .setMaxIter(iterations)
                                .setStandardization(false)
                                .setRegParam(getRegParam() / 10));
            case "svc" ->
                fitWithMllib(
                        job,
                        new OneVsRest()
                                .setClassifier(new LinearSVC()
                                        .setMaxIter(iterations)
                                        .setStandardization(false)
                                        .setRegParam(getRegParam())));
            default -> throw new IllegalArgumentException("unknown job: " + job);
        }
    }

    private double getRegParam() {
        Checks.require(cost > 0, "run the job local or spark first, to determine C");
        return 1 / (cost * training.size());
    }

    private void fitLocally() {
        Timing start = Timing.getCurrent();
        MultiLayerNetwork net = RandomReluNet.builder().widths(WIDTH).build().init(training.schema());
        Solution solution = Readout.fit(net, training.rows());
        printResult(
                "local",
                start.getElapsed(),
                ((Metrics.Classification) Predictor.of(net).evaluate(test)).accuracy(),
                describeSolution(solution));
    }

    private void fitOnSpark(String job, Dataset<Row> data) throws Exception {
        trafficListener.formatAndReset(spark);
        Timing start = Timing.getCurrent();
        RandomReluClassificationModel model = new RandomReluClassifier()
                .setWidth(WIDTH)
                .setStandardization(false)
                .fit(data);
        Timing elapsed = start.getElapsed();
        String traffic = trafficListener.formatAndReset(spark);
        start = Timing.getCurrent();
        double accuracy = computeAccuracy(model.transform(testFrame));
        printResult(
                job,
                elapsed,
                accuracy,
                String.format(
                        Locale.ROOT,
                        "%s; %s; test rows in %.2f s",
                        describeSolution(model.summary()),
                        traffic,
                        start.getElapsed().seconds));
    }

    private void fitWithMllib(String job, Estimator<?> estimator) {
        RandomReluFeaturesModel layer = new RandomReluFeatures()
                .setWidth(WIDTH)
                .setStandardization(false)
                .fit(trainingFrame);
        // Half the features are 0, for which MLlib takes a far slower sparse path. The intercept absorbs a shift.
        Transformer centring = new StandardScaler()
                .setWithMean(!Boolean.getBoolean("uncentred"))
                .setWithStd(false)
                .setInputCol("randomFeatures")
                .setOutputCol("centred")
                .fit(layer.transform(trainingFrame.limit(1000)));
        UnaryOperator<Dataset<Row>> features = data -> centring.transform(layer.transform(data))
                .select(functions.col("centred").as("features"), functions.col("label"));
        Dataset<Row> featureFrame = materialise(features.apply(trainingFrame));
        Timing start = Timing.getCurrent();
        long timeoutSeconds = Long.getLong("limit", Long.MAX_VALUE);
        CompletableFuture<Void> timeout = CompletableFuture.runAsync(
                () -> {
                    printResult(job, start.getElapsed(), Double.NaN, "stopped at the limit");
                    System.exit(0);
                },
                CompletableFuture.delayedExecutor(timeoutSeconds, TimeUnit.SECONDS));
        // This keeps OpenBLAS to one thread for each task, as MLlib advises.
        Transformer model = Parallel.runSingleThreaded(() -> estimator.fit(featureFrame));
        timeout.cancel(false);
        Timing elapsed = start.getElapsed();
        printResult(
                job,
                elapsed,
                computeAccuracy(model.transform(features.apply(testFrame))),
                BLAS.getInstance().getClass().getSimpleName());
        featureFrame.unpersist(true);
    }

    private String describeSolution(Solution solution) {
        cost = solution.cost();
        return String.format(
                Locale.ROOT,
                "objective %.1f, %d passes of %s",
                solution.objective(),
                solution.passes(),
                solution.method());
    }

    private static double computeAccuracy(Dataset<Row> predictions) {
        return new MulticlassClassificationEvaluator().setMetricName("accuracy").evaluate(predictions);
    }

    private static void printResult(String job, Timing elapsed, double accuracy, String details) {
        System.out.printf(
                Locale.ROOT,
                "%-12s %7.2f s %7.1f core-s  %.2f%%  %s%n",
                job,
                elapsed.seconds,
                elapsed.coreSeconds,
                100 * accuracy,
                details);
    }

    /** Wall-clock time and the CPU time of this process. */
    private record Timing(double seconds, double coreSeconds) {
        static Timing getCurrent() {
            Duration cpuTime = ProcessHandle.current().info().totalCpuDuration().orElseThrow();
            return new Timing((double) System.nanoTime() / 1e9, (double) cpuTime.toMillis() / 1e3);
        }

        Timing getElapsed() {
            Timing now = getCurrent();
            return new Timing(now.seconds - seconds, now.coreSeconds - coreSeconds);
        }
    }

    /** Broadcasts the rows, because each task would otherwise serialise its partition. */
    private Dataset<Row> toDataFrame(LabelledData data) {
        JavaSparkContext context = JavaSparkContext.fromSparkContext(spark.sparkContext());
        Matrix features = NdArrays.asMatrix(data.rows().getFeatures());
        Broadcast<Vector[]> x = context.broadcast(IntStream.range(0, features.getRowCount())
                .mapToObj(i -> toVector(features.getRow(i)))
                .toArray(Vector[]::new));
        int[] classes = Labels.classes(data.rows());
        JavaRDD<Row> rows = spark.range(classes.length)
                .javaRDD()
                .map(index -> RowFactory.create(x.value()[index.intValue()], (double) classes[index.intValue()], 1.0));
        return materialise(spark.createDataFrame(rows, RingDataset.SCHEMA));
    }

    private static Vector toVector(double[] values) {
        Vector dense = new DenseVector(values);
        return SparseRows.isSparseEnough(dense.numNonzeros(), 1, values.length) ? dense.toSparse() : dense;
    }

    private static Dataset<Row> materialise(Dataset<Row> data) {
        data.cache().count();
        return data;
    }

    /** Counts jobs, task run time and result bytes. */
    private static final class TrafficListener extends SparkListener {
        private final AtomicLong jobCount = new AtomicLong();
        private final AtomicLong byteCount = new AtomicLong();
        private final AtomicLong milliseconds = new AtomicLong();

        @Override
        public void onJobStart(SparkListenerJobStart start) {
            jobCount.incrementAndGet();
        }

        @Override
        public void onTaskEnd(SparkListenerTaskEnd end) {
            byteCount.addAndGet(end.taskMetrics().resultSize()
                    + end.taskMetrics().shuffleWriteMetrics().bytesWritten());
            milliseconds.addAndGet(end.taskMetrics().executorRunTime());
        }

        /** Returns the counts since the previous call. */
        String formatAndReset(SparkSession spark) throws Exception {
            spark.sparkContext().listenerBus().waitUntilEmpty();
            return String.format(
                    Locale.ROOT,
                    "%d jobs, %.1f core-s in tasks, %.1f MB back",
                    jobCount.getAndSet(0),
                    (double) milliseconds.getAndSet(0) / 1e3,
                    (double) byteCount.getAndSet(0) / 1e6);
        }
    }
}

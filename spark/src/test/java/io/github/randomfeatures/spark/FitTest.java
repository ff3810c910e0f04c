package io.github.randomfeatures.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Precision;
import io.github.randomfeatures.solver.Loss;
import io.github.randomfeatures.solver.Solution;
import io.github.randomfeatures.solver.Svm;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.IntStream;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.GenerationMode;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.lifecycle.AfterContainer;
import net.jqwik.api.lifecycle.BeforeContainer;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.ml.linalg.DenseVector;
import org.apache.spark.ml.regression.LinearRegression;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.nd4j.linalg.factory.Nd4j;

/** Compares fits on Spark with local fits. It uses Kryo, which rejects more objects than the default serialiser. */
class FitTest {
    private static final int SMALL_WIDTH = 24;
    private static final int LARGE_WIDTH = 256;
    private static SparkSession spark;

    @BeforeContainer
    static void startSession() {
        spark = Sessions.configureLocal(2)
                .config("spark.serializer", "org.apache.spark.serializer.KryoSerializer")
                .config("spark.default.parallelism", 5)
                .getOrCreate();
    }

    @AfterContainer
    static void stopSession() {
        spark.stop();
    }

    @Property(tries = 8, seed = "1", generation = GenerationMode.RANDOMIZED)
    void anyPartitioningGivesTheSameObjective(
            @ForAll @IntRange(min = 1, max = 12) int partitionCount,
            @ForAll @IntRange(min = 2, max = 4) int classCount,
            @ForAll boolean sorted,
            @ForAll boolean wide) {
        RingDataset sample = sorted
                ? RingDataset.createSorted(400, classCount, partitionCount)
                : RingDataset.createInterleaved(400, classCount, partitionCount);
        int width = wide ? LARGE_WIDTH : SMALL_WIDTH;
        RandomReluClassificationModel model = new RandomReluClassifier()
                .setWidth(width)
                .setWeightCol("weight")
                .fit(sample.toDataFrame(spark, partitionCount));
        RingDataset.assertSameOptimum(model.summary(), sample.solveLocally(width, classCount, Svm.defaults()), 1e-3);
        assertThat(ExecutorFeatureCache.getCacheCount()).isZero();
    }

    @Property
    void everyLossGivesTheSameObjective(@ForAll Loss loss) {
        RingDataset sample = RingDataset.createInterleaved(300, 2, 2);
        RandomReluClassifier classifier = new RandomReluClassifier()
                .setLoss(loss.name().toLowerCase(Locale.ROOT).replace('_', '-'))
                .setWidth(LARGE_WIDTH)
                .setCost(2)
                .setWeightCol("weight");
        RingDataset.assertSameOptimum(
                classifier.fit(sample.toDataFrame(spark, 2)).summary(),
                sample.solveLocally(LARGE_WIDTH, 2, Svm.withCost(2).loss(loss)),
                1e-3);
    }

    @Example
    void meetsTightToleranceWithEmptyPartitions() {
        RingDataset sample = RingDataset.createSorted(300, 3, 3);
        Dataset<Row> emptyFrame = RingDataset.toDataFrame(spark, List.of(), 1);
        RandomReluClassifier classifier =
                new RandomReluClassifier().setWidth(LARGE_WIDTH).setTol(1e-9).setWeightCol("weight");
        RingDataset.assertSameOptimum(
                classifier
                        .fit(emptyFrame.union(sample.toDataFrame(spark, 3)).union(emptyFrame))
                        .summary(),
                sample.solveLocally(LARGE_WIDTH, 3, Svm.defaults().tolerance(1e-9)),
                1e-9);
    }

    @Example
    void regressionMatchesMllibRidgeOnRandomFeatures() {
        Dataset<Row> data = RingDataset.createSorted(200, 4, 4).toDataFrame(spark, 2);
        RandomReluRegressionModel model = new RandomReluRegressor()
                .setWidth(SMALL_WIDTH)
                .setCost(3)
                .setTol(1e-9)
                .fit(data);
        Dataset<Row> features =
                new RandomReluFeatures().setWidth(SMALL_WIDTH).fit(data).transform(data);
        // MLlib halves the mean squared error, and divides its penalty by the labels' standard deviation.
        double penalty = Math.sqrt(1.25) / (2 * 3 * 200);
        LinearRegression ridge = new LinearRegression()
                .setFeaturesCol("randomFeatures")
                .setPredictionCol("mllibPrediction")
                .setStandardization(false)
                .setRegParam(penalty);
        assertThat(model.transform(ridge.fit(features).transform(features)).collectAsList())
                .hasSize(200)
                .allSatisfy(row -> assertThat(row.<Double>getAs("prediction"))
                        .isCloseTo(row.getAs("mllibPrediction"), within(1e-4)));
    }

    @Example
    void sparseVectorsMatchDenseVectors() {
        RingDataset narrow = RingDataset.createInterleaved(200, 2, 7);
        double[][] x = new double[200][3000];
        for (int i = 0; i < x.length; i++) {
            System.arraycopy(narrow.x()[i], 0, x[i], 300 * (i % 7), 5);
        }
        RingDataset wide = new RingDataset(x, narrow.labels(), narrow.weights());
        List<Row> rows = IntStream.range(0, x.length)
                .mapToObj(i -> RowFactory.create(new DenseVector(x[i]).toSparse(), wide.labels()[i], wide.weights()[i]))
                .toList();
        RandomReluClassificationModel model = new RandomReluClassifier()
                .setWidth(SMALL_WIDTH)
                .setWeightCol("weight")
                .fit(RingDataset.toDataFrame(spark, rows, 2));
        RingDataset.assertSameOptimum(model.summary(), wide.solveLocally(SMALL_WIDTH, 2, Svm.defaults()), 1e-3);
        assertThat(model.predictRaw(rows.get(3).getAs(0)).toArray())
                .containsExactly(
                        model.network()
                                .output(Nd4j.create(new double[][] {x[3]}))
                                .toDoubleVector(),
                        within(1e-4));
    }

    @Example
    void largeOffsetsPreservePrecision() {
        RingDataset original = RingDataset.createSorted(200, 4, 5);
        RingDataset shiftedInputs = new RingDataset(
                Arrays.stream(original.x())
                        .map(row -> Arrays.stream(row).map(v -> v + 1.7e9).toArray())
                        .toArray(double[][]::new),
                original.labels(),
                original.weights());
        RingDataset shiftedLabels = new RingDataset(
                original.x(), Arrays.stream(original.labels()).map(y -> y + 1e8).toArray(), original.weights());
        Solution expected = original.solveLocally(SMALL_WIDTH, 0, Svm.defaults());
        for (RingDataset sample : List.of(shiftedInputs, shiftedLabels)) {
            RandomReluRegressor regressor =
                    new RandomReluRegressor().setWidth(SMALL_WIDTH).setWeightCol("weight");
            RingDataset.assertSameOptimum(
                    regressor.fit(sample.toDataFrame(spark, 2)).summary(), expected, 1e-3);
        }
    }

    @Example
    void resultsAreMergedInOrderOnTheExecutors() {
        JavaRDD<Integer> items =
                JavaSparkContext.fromSparkContext(spark.sparkContext()).parallelize(SparkJobs.listIndices(8), 8);
        assertThat(SparkJobs.<Integer, String>reducePartitions(
                        items, 3, (partition, iterator) -> "" + iterator.next(), String::concat))
                .containsExactly("012", "345", "67");
    }

    @Example
    void largeSumRecoversFromLossOfAllCaches() {
        RingDataset sample = RingDataset.createInterleaved(50, 2, 6);
        try (SparkRows rows = sample.createFeatureRows(spark, 5, SMALL_WIDTH)) {
            for (int round = 0; round < 2; round++) {
                try (Matrix blocks = rows.sum(
                        Precision.DOUBLE, 2048, 1024, (total, block) -> total.set(7, 9, total.get(7, 9) + 1))) {
                    assertThat(blocks.get(7, 9)).isEqualTo(5);
                }
                ExecutorFeatureCache.evictFits(new FitRegistry.EndedFits(Long.MAX_VALUE, Set.of()));
            }
        }
    }
}

package io.github.randomfeatures.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.github.randomfeatures.data.Labels;
import io.github.randomfeatures.layer.ConditioningLayer;
import io.github.randomfeatures.layer.RandomReluLayer;
import io.github.randomfeatures.layer.SvmOutputLayer;
import io.github.randomfeatures.linalg.Vectors;
import io.github.randomfeatures.random.RandomStream;
import io.github.randomfeatures.solver.Solution;
import io.github.randomfeatures.solver.Svm;
import io.github.randomfeatures.train.Readout;
import io.github.randomfeatures.training.FeatureRowEncoder;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.ml.linalg.DenseVector;
import org.apache.spark.ml.linalg.SQLDataTypes;
import org.apache.spark.ml.linalg.Vector;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;

/** Noisy concentric spheres, which are not linearly separable, with a local reference fit. */
record RingDataset(double[][] x, double[] labels, double[] weights) {
    static final StructType SCHEMA = new StructType()
            .add("features", SQLDataTypes.VectorType())
            .add("label", DataTypes.DoubleType)
            .add("weight", DataTypes.DoubleType);

    /** Returns rows sorted by class, so that some partitions lack some classes. */
    static RingDataset createSorted(int rowCount, int classCount, long seed) {
        return createForClasses(
                IntStream.range(0, rowCount).map(i -> i * classCount / rowCount).toArray(), seed);
    }

    static RingDataset createInterleaved(int rowCount, int classCount, long seed) {
        return createForClasses(
                IntStream.range(0, rowCount).map(i -> i % classCount).toArray(), seed);
    }

    private static RingDataset createForClasses(int[] classes, long seed) {
        RandomStream random = RandomStream.of(seed);
        double[][] x = new double[classes.length][];
        for (int i = 0; i < x.length; i++) {
            double[] direction = random.fillGaussian(new double[5]);
            direction[i % direction.length] = 0;
            x[i] = Vectors.scale((1 + classes[i] + 0.2 * random.nextGaussian()) / Vectors.norm(direction), direction);
        }
        return new RingDataset(
                x,
                Arrays.stream(classes).asDoubleStream().toArray(),
                Arrays.stream(classes).mapToDouble(c -> random.nextInt(4)).toArray());
    }

    /** Every other vector is sparse. */
    List<Row> toRows() {
        return IntStream.range(0, x.length)
                .mapToObj(i -> {
                    Vector dense = new DenseVector(x[i]);
                    return RowFactory.create(i % 2 == 0 ? dense : dense.toSparse(), labels[i], weights[i]);
                })
                .toList();
    }

    Dataset<Row> toDataFrame(SparkSession spark, int partitionCount) {
        return toDataFrame(spark, toRows(), partitionCount);
    }

    static Dataset<Row> toDataFrame(SparkSession spark, List<Row> rows, int partitionCount) {
        return spark.createDataFrame(
                JavaSparkContext.fromSparkContext(spark.sparkContext()).parallelize(rows, partitionCount), SCHEMA);
    }

    /** Returns the feature rows that a classifier passes to the solver. */
    SparkRows createFeatureRows(SparkSession spark, int partitionCount, int width) {
        Dataset<Row> data = toDataFrame(spark, partitionCount);
        NetworkEvaluator features = new RandomReluFeatures().setWidth(width).fit(data).evaluator;
        Example.Columns columns = new Example.Columns("features", "label", "weight", Example.MAX_CLASS_COUNT);
        SparkBackend backend = new SparkBackend(columns.readExamples(data), false, 0);
        return backend.createFeatureRows(
                new FeatureRowEncoder(features.pipeline(), features.precision(), backend.getTargetEncoding()));
    }

    /** @param classCount 0 for regression */
    Solution solveLocally(int width, int classCount, Svm svm) {
        MultiLayerNetwork net = new MultiLayerNetwork(new NeuralNetConfiguration.Builder()
                .dataType(DataType.DOUBLE)
                .list()
                .layer(new ConditioningLayer.Builder().standardise(true).build())
                .layer(new RandomReluLayer.Builder()
                        .seed(RandomStream.deriveSeed(1, 0))
                        .nOut(width)
                        .build())
                .layer(new SvmOutputLayer.Builder()
                        .nOut(Math.max(1, classCount))
                        .regression(classCount == 0)
                        .build())
                .setInputType(InputType.feedForward(x[0].length))
                .build());
        net.init();
        INDArray y = classCount == 0
                ? toColumnVector(labels)
                : Labels.oneHot(Arrays.stream(labels).mapToInt(c -> (int) c).toArray(), classCount, DataType.DOUBLE);
        return Readout.fit(net, new DataSet(Nd4j.createFromArray(x), y, null, toColumnVector(weights)), svm);
    }

    private static INDArray toColumnVector(double[] values) {
        return Nd4j.createFromArray(values).reshape(values.length, 1);
    }

    /** Both objectives lie within their tolerance above the same minimum. */
    static void assertSameOptimum(Solution actual, Solution expected, double tolerance) {
        assertThat(actual.converged() && expected.converged())
                .as(actual.advice())
                .isTrue();
        assertThat(actual.cost()).isCloseTo(expected.cost(), withinPercentage(1e-3));
        assertThat(actual.objective()).isCloseTo(expected.objective(), withinPercentage(100 * tolerance));
    }
}

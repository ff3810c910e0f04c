package io.github.randomfeatures.train;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.github.randomfeatures.InvalidInputException;
import io.github.randomfeatures.data.Column;
import io.github.randomfeatures.data.Column.Kind;
import io.github.randomfeatures.data.LabelledData;
import io.github.randomfeatures.data.Schema;
import io.github.randomfeatures.io.DataSource;
import io.github.randomfeatures.layer.FilterBank;
import io.github.randomfeatures.layer.RandomConvLayer;
import io.github.randomfeatures.layer.RandomReluLayer;
import io.github.randomfeatures.layer.SvmOutputLayer;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.datavec.api.writable.IntWritable;
import org.datavec.api.writable.Text;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.ConvolutionLayer;
import org.deeplearning4j.nn.conf.layers.DenseLayer;
import org.deeplearning4j.nn.conf.layers.Layer;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;

class PredictorTest {
    /** Inputs: age, whether it is missing, and an indicator for each plan. */
    private static final Schema CUSTOMERS = Schema.regression(4, 4)
            .withTable(new Schema.Table(
                    List.of(
                            Column.of("id", Kind.LEFT_OUT, 0),
                            Column.of("age", Kind.NUMBER, 40).flaggingMissing(),
                            Column.of("spent", Kind.LABEL, 0),
                            Column.ofCategories("plan", List.of("basic", "pro"))),
                    true,
                    List.of("NA"),
                    ","));

    private static final Schema NO_YES = Schema.classification(2, List.of("no", "yes"));

    private static MultiLayerNetwork createNetwork(DataType type, InputType input, Layer first) {
        MultiLayerNetwork net = new MultiLayerNetwork(new NeuralNetConfiguration.Builder()
                .seed(3)
                .dataType(type)
                .biasInit(0.25)
                .list()
                .layer(first)
                .layer(new RandomReluLayer.Builder().nOut(67).build())
                .layer(new SvmOutputLayer.Builder().nOut(3).build())
                .setInputType(input)
                .build());
        net.init();
        return net;
    }

    private static MultiLayerNetwork createNetwork(DataType type, boolean trained) {
        return createNetwork(
                type,
                InputType.feedForward(12),
                trained
                        ? new DenseLayer.Builder().nOut(9).build()
                        : new RandomReluLayer.Builder().nOut(9).build());
    }

    private static INDArray createRows(int count) {
        return Nd4j.createFromArray(new Random(count).doubles(12L * count).toArray())
                .reshape(count, 12);
    }

    private static void assertClose(double[][] actual, INDArray expected) {
        assertThat(Arrays.stream(actual).flatMapToDouble(Arrays::stream).toArray())
                .containsExactly(expected.dup('c').data().asDouble(), within(1e-5));
    }

    @ParameterizedTest
    @CsvSource({"FLOAT,false,1", "FLOAT,false,2131", "DOUBLE,false,131", "FLOAT,true,601", "DOUBLE,true,1"})
    void scoresAreTheNetworksOutputs(DataType type, boolean trained, int count) {
        MultiLayerNetwork net = createNetwork(type, trained);
        INDArray rows = createRows(count);
        Predictor predictor = Predictor.of(net);
        assertClose(predictor.scores(rows), net.output(rows));
        assertClose(predictor.scores(rows.dup('f')), net.output(rows));
        assertThat(predictor.predict(rows).stream().mapToInt(Prediction::classIndex))
                .containsExactly(Arrays.stream(net.predict(rows)).boxed().toArray(Integer[]::new));
    }

    @Test
    void aRandomConvolutionShowsItsInputWithoutASchema() {
        MultiLayerNetwork net = createNetwork(
                DataType.DOUBLE,
                InputType.convolutional(6, 5, 2),
                new RandomConvLayer.Builder(FilterBank.fine(2)).build());
        INDArray images =
                Nd4j.math().sin(Nd4j.arange(240).castTo(DataType.DOUBLE)).reshape(4, 2, 6, 5);
        Readout.fitConstants(net, new DataSet(images, null));
        assertThat(Predictor.of(net).schema().imageShape()).containsExactly(2, 6, 5);
        assertClose(Predictor.of(net).scores(images), net.output(images));
    }

    @Test
    void aTrainedConvolutionTakesFlatRowsOrImages() {
        INDArray rows = createRows(5);
        INDArray images = rows.reshape(5, 1, 3, 4);
        Layer convolution = new ConvolutionLayer.Builder(2, 2).nOut(2).build();
        MultiLayerNetwork flat =
                createNetwork(DataType.DOUBLE, InputType.convolutionalFlat(3, 4, 1), convolution.clone());
        assertThat(Predictor.of(flat).schema().imageShape()).containsExactly(1, 3, 4);
        assertClose(Predictor.of(flat).scores(images), flat.output(rows));

        MultiLayerNetwork net = createNetwork(DataType.DOUBLE, InputType.convolutional(3, 4, 1), convolution);
        assertThatThrownBy(() -> Predictor.of(net)).hasMessageContaining("Schema");
        assertClose(
                Predictor.of(net, Schema.classification(12, 3).withImageShape(1, 3, 4))
                        .scores(rows),
                net.output(images));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void concurrentPredictionsEqualSequentialOnesEvenIfTheNetworkChanges(boolean trained) throws Exception {
        MultiLayerNetwork net = createNetwork(DataType.FLOAT, trained);
        Predictor predictor = Predictor.of(net);
        double[][] rows = createRows(60).toDoubleMatrix();
        Callable<double[][]> job = () ->
                Arrays.stream(rows).map(row -> predictor.predict(row).scores()).toArray(double[][]::new);
        double[][] expected = job.call();
        net.params().assign(0);
        ExecutorService threads = Executors.newFixedThreadPool(4);
        try {
            for (Future<double[][]> result :
                    threads.invokeAll(IntStream.range(0, 8).mapToObj(i -> job).toList())) {
                assertThat(result.get()).isDeepEqualTo(expected);
            }
        } finally {
            threads.shutdown();
        }
    }

    @Test
    void rawRecordsMatchByNameOrPosition() {
        Predictor predictor = Predictor.of(LinearModels.createIdentityNetwork(CUSTOMERS));
        assertThat(predictor
                        .predict(Map.of("plan", "pro", "age", 31, "other", "x"))
                        .scores())
                .containsExactly(31, 0, 0, 1);
        assertThat(predictor.predict(Map.of("Plan ", " BASIC", "AGE", "31,5")).scores())
                .containsExactly(31.5, 0, 1, 0);
        assertThat(predictor.predict(Arrays.asList(7, null, "pro")).scores()).containsExactly(40, 1, 0, 1);
        assertThat(predictor
                        .predict(List.of(new Text("x"), new IntWritable(5), new Text("9"), new Text("NA")))
                        .scores())
                .containsExactly(5, 0, 0, 0);
    }

    @Test
    void anUnseenCategoryIsMissingAndNamed() {
        Prediction prediction =
                Predictor.of(LinearModels.createIdentityNetwork(CUSTOMERS)).predict(Map.of("plan", "gold", "age", 2.5));
        assertThat(prediction.scores()).containsExactly(2.5, 0, 0, 0);
        assertThat(prediction.unseenColumns()).containsExactly("plan");
    }

    @Test
    void aDateMayBeAnObjectOrText() {
        Schema schema = Schema.regression(5, 1).withTable(Schema.Table.of(List.of(Column.of("day", Kind.DATE, 0))));
        Predictor days = Predictor.of(LinearModels.createNetwork(schema, new double[] {1, 0, 0, 0, 0}));
        for (Object day : List.of(
                LocalDate.of(1970, 2, 1), "1 Feb 1970", LocalDate.of(1970, 2, 1).atStartOfDay())) {
            assertThat(days.predict(Map.of("day", day)).value()).isEqualTo(31);
        }
    }

    @Test
    void invalidRowsAreRejectedWithTheirCause() {
        Predictor predictor = Predictor.of(LinearModels.createIdentityNetwork(CUSTOMERS));
        Map<String, Runnable> calls = Map.of(
                "lacks the column \"plan\"", () -> predictor.predict(Map.of("age", 3)),
                "column \"age\": \"old\" is not a number", () -> predictor.predict(Map.of("age", "old", "plan", "pro")),
                "decimals or thousands", () -> predictor.predict(Map.of("age", "1.234", "plan", "pro")),
                "has 2 values, but the model takes 3", () -> predictor.predict(List.of(1, 2)),
                "has 3 numbers, but the model takes 4", () -> predictor.predict(1, 2, 3),
                "column 2 is NaN", () -> predictor.predict(1, Double.NaN, 3, 4));
        calls.forEach((cause, call) -> assertThatThrownBy(call::run)
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining(cause));
    }

    @Test
    void probabilitiesComeFromTheSavedCalibration() {
        Prediction prediction = Predictor.of(LinearModels.addCalibration(LinearModels.createIdentityNetwork(NO_YES)))
                .predict(0, 2);
        assertThat(prediction.label()).isEqualTo("yes");
        assertThat(prediction.probabilities()).containsExactly(new double[] {0.1, 0.9}, within(1e-3));
        assertThatThrownBy(
                        Predictor.of(LinearModels.createIdentityNetwork(NO_YES)).predict(0, 2)::probabilities)
                .isInstanceOf(IllegalStateException.class);
    }

    @Test
    void classificationMetricsMatchAManualCount() {
        // Four rows get "yes" at odds of 3, and three deserve it; two get "no" at odds of 9, and one deserves it.
        INDArray rows = Nd4j.createFromArray(new double[][] {{0, 1}, {0, 1}, {0, 1}, {0, 1}, {2, 0}, {2, 0}});
        INDArray labels = Nd4j.createFromArray(new double[][] {{1}, {1}, {1}, {-1}, {-1}, {1}});
        LabelledData data = new LabelledData(new DataSet(rows, labels), NO_YES);
        Predictor predictor = Predictor.of(LinearModels.addCalibration(LinearModels.createIdentityNetwork(NO_YES)));
        for (Metrics metrics : List.of(predictor.evaluate(data), predictor.evaluate(DataSource.of(data)))) {
            Metrics.Classification figures = (Metrics.Classification) metrics;
            assertThat(figures.confusion()).isDeepEqualTo(new long[][] {{1, 1}, {1, 3}});
            assertThat(figures.accuracy()).isEqualTo(4 / 6.0);
            assertThat(figures.balancedAccuracy()).isEqualTo(0.625);
            assertThat(figures.perClass().get(1)).isEqualTo(new Metrics.ClassFigures(4, 0.75, 0.75, 0.75));
            assertThat(figures.calibrationError()).isCloseTo(0.4 * 2 / 6, within(1e-3));
            assertThat(figures.logLoss()).isCloseTo(-Math.log(0.75 * 0.75 * 0.75 * 0.25 * 0.9 * 0.1) / 6, within(1e-3));
        }
    }

    @Test
    void regressionMetricsMatchAManualSumFarFromZero() {
        Schema schema = Schema.regression(1, 1);
        DataSet rows = new DataSet(
                Nd4j.createFromArray(new double[][] {{1}, {2}, {7}}).add(1e9),
                Nd4j.createFromArray(new double[][] {{0}, {3}, {6}}).add(1e9));
        Metrics metrics =
                Predictor.of(LinearModels.createIdentityNetwork(schema)).evaluate(new LabelledData(rows, schema));
        assertThat(metrics)
                .isEqualTo(new Metrics.Regression(3, List.of(new Metrics.TargetFigures(1, 1, 1 - 3 / 18.0))));
    }

    @Test
    void dataWithItsOwnClassOrderIsRejected() {
        DataSet rows = new DataSet(Nd4j.eye(2), Nd4j.eye(2));
        LabelledData swapped = new LabelledData(rows, NO_YES.withLabelNames(List.of("yes", "no")));
        assertThatThrownBy(() ->
                        Predictor.of(LinearModels.createIdentityNetwork(NO_YES)).evaluate(swapped))
                .hasMessageContaining("predictor.schema()");
    }
}

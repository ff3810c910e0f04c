package io.github.randomfeatures.train;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.github.randomfeatures.InvalidInputException;
import io.github.randomfeatures.data.Labels;
import io.github.randomfeatures.data.Synthetic;
import io.github.randomfeatures.internal.dl4j.NdArrays;
import io.github.randomfeatures.layer.ConditioningLayer;
import io.github.randomfeatures.layer.RandomReluLayer;
import io.github.randomfeatures.layer.SvmOutputLayer;
import io.github.randomfeatures.linalg.Parallel;
import io.github.randomfeatures.solver.Loss;
import io.github.randomfeatures.solver.Solution;
import io.github.randomfeatures.solver.Svm;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.deeplearning4j.datasets.iterator.ExistingDataSetIterator;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.ConvolutionLayer;
import org.deeplearning4j.nn.conf.layers.DenseLayer;
import org.deeplearning4j.nn.conf.layers.LSTM;
import org.deeplearning4j.nn.conf.layers.Layer;
import org.deeplearning4j.nn.conf.layers.OutputLayer;
import org.deeplearning4j.nn.conf.layers.recurrent.LastTimeStep;
import org.deeplearning4j.nn.graph.ComputationGraph;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.deeplearning4j.optimize.listeners.CollectScoresListener;
import org.deeplearning4j.optimize.listeners.PerformanceListener;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.nd4j.evaluation.classification.Evaluation;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.NDArrayIndex;
import org.nd4j.linalg.learning.config.Nesterovs;

class ReadoutTest {
    private static final Svm EXACT = Svm.withCost(3).tolerance(1e-9);

    private static MultiLayerNetwork createNetwork(InputType input, Layer... layers) {
        return createNetwork(0, input, layers);
    }

    private static MultiLayerNetwork createNetwork(double l2, InputType input, Layer... layers) {
        MultiLayerNetwork net = new MultiLayerNetwork(new NeuralNetConfiguration.Builder()
                .seed(1)
                .dataType(DataType.DOUBLE)
                .updater(new Nesterovs(0.05, 0.9))
                .l2(l2)
                .list(layers)
                .setInputType(input)
                .build());
        net.init();
        return net;
    }

    /** With a global l2, which must not reach the objective. */
    private static MultiLayerNetwork createRandomNetwork(int width, SvmOutputLayer head) {
        return createNetwork(
                0.3,
                InputType.feedForward(2),
                new ConditioningLayer.Builder().build(),
                new RandomReluLayer.Builder().nOut(width).build(),
                head);
    }

    private static SvmOutputLayer createOutputLayer(int classCount) {
        return new SvmOutputLayer.Builder().nOut(classCount).build();
    }

    private static DataSet generateNoise(int classCount, long... shape) {
        Nd4j.getRandom().setSeed(5);
        int[] labels =
                IntStream.range(0, (int) shape[0]).map(i -> i % classCount).toArray();
        return new DataSet(Nd4j.randn(DataType.DOUBLE, shape), Labels.oneHot(labels, classCount, DataType.DOUBLE));
    }

    /** DL4J's own forward pass, loss and regularisation must give the solver's objective. */
    private static void assertScore(double score, Solution solution, DataSet data) {
        int outputsPerProblem =
                solution.weights().length == 1 && data.getLabels().columns() == 2 ? 2 : 1;
        assertThat(solution.converged()).isTrue();
        assertThat(score * solution.cost() * data.numExamples() / outputsPerProblem)
                .isCloseTo(solution.objective(), withinPercentage(1e-6));
    }

    @Test
    void separatesSpiralsForEvaluateAndPredict() {
        MultiLayerNetwork net = createRandomNetwork(1024, createOutputLayer(2));
        DataSet test = Synthetic.spirals(1.5).sample(500, 2);
        Readout.fit(net, Synthetic.spirals(1.5).sample(1000, 1), Svm.withCost(1000));
        Evaluation evaluation = net.evaluate(createBatches(test, 100));
        int[] predicted = net.predict(test.getFeatures());
        int[] truth = Labels.classes(test);
        long right =
                IntStream.range(0, 500).filter(i -> predicted[i] == truth[i]).count();
        assertThat(evaluation.accuracy()).isGreaterThan(0.97).isEqualTo(right / 500.0);
    }

    private static ExistingDataSetIterator createBatches(DataSet data, int size) {
        return new ExistingDataSetIterator(IntStream.iterate(
                        0, startIndex -> startIndex < data.numExamples(), startIndex -> startIndex + size)
                .mapToObj(startIndex ->
                        NdArrays.sliceRows(data, startIndex, Math.min(data.numExamples(), startIndex + size)))
                .toList());
    }

    @ParameterizedTest
    @EnumSource
    void gradientDescentReachesTheSolversObjective(Loss loss) {
        DataSet data = generateNoise(3, 60, 2);
        data.setLabelsMaskArray(Nd4j.rand(DataType.DOUBLE, 60, 1).muli(2));
        MultiLayerNetwork solved = createRandomNetwork(
                8, new SvmOutputLayer.Builder().nOut(3).loss(loss).cost(0.2, 60).build());
        Solution solution = Readout.fit(solved, data, Svm.defaults().tolerance(1e-9));
        assertThat(solution.loss()).isEqualTo(loss);
        assertScore(solved.score(data), solution, data);

        MultiLayerNetwork descended = solved.clone();
        descended.params().assign(0);
        Parallel.forEach(1, task -> IntStream.range(0, 250).forEach(step -> descended.fit(data)));
        assertThat(descended.score(data))
                .isCloseTo(solved.score(data), withinPercentage(loss == Loss.HINGE ? 0.5 : 1e-3));
    }

    @Test
    void everyFormOfLabelsAndBatchesGivesOneModel() {
        DataSet data = generateNoise(2, 700, 2);
        MultiLayerNetwork expected = createRandomNetwork(16, createOutputLayer(2));
        assertScore(Readout.fit(expected, data, EXACT), expected, data);
        INDArray oneHot = data.getLabels();
        INDArray column = oneHot.getColumn(1, true);
        for (INDArray labels :
                new INDArray[] {oneHot.mul(2).sub(1), column, column.mul(2).sub(1)}) {
            DataSet relabelled = new DataSet(data.getFeatures(), labels);
            MultiLayerNetwork net = createRandomNetwork(16, createOutputLayer(2));
            Readout.fit(net, createBatches(relabelled, 33), EXACT);
            assertThat(net.params().distance2(expected.params())).isLessThan(1e-6);
            assertThat(net.score(relabelled)).isCloseTo(expected.score(data), withinPercentage(1e-6));
        }
        MultiLayerNetwork once = createRandomNetwork(16, createOutputLayer(2));
        Readout.fit(once, new ExistingDataSetIterator(data.batchBy(100).iterator()), EXACT);
        assertThat(once.params().distance2(expected.params())).isLessThan(1e-6);
    }

    private static void assertScore(Solution solution, MultiLayerNetwork net, DataSet data) {
        assertScore(net.score(data), solution, data);
    }

    @Test
    void readsAStreamOnceForTheConstantsAndOnceForTheFeatures() {
        DataSet data = generateNoise(2, 50, 2);
        AtomicInteger reads = new AtomicInteger();
        Readout.fit(
                createRandomNetwork(8, createOutputLayer(2)),
                new ExistingDataSetIterator(() -> Stream.of(data)
                        .map(DataSet::copy)
                        .peek(batch -> reads.incrementAndGet())
                        .iterator()));
        assertThat(reads).hasValue(2);
    }

    @Test
    void fitsAnOutputLayerWithoutChangingTheConvolutions() {
        DataSet data = generateNoise(3, 40, 1, 6, 5);
        INDArray pixels = data.getFeatures().dup();
        MultiLayerNetwork net = createNetwork(
                InputType.convolutional(6, 5, 1),
                new ConvolutionLayer.Builder(3, 3).nOut(2).build(),
                new ConditioningLayer.Builder().components(4).build(),
                new DenseLayer.Builder().nOut(7).dropOut(0.5).build(),
                createOutputLayer(3));
        ComputationGraph graph = net.toComputationGraph();
        INDArray filters = net.getLayer(0).params().dup();
        assertScore(Readout.fit(net, data, EXACT), net, data);
        Solution ofGraph = Readout.fit(graph, createBatches(data, 7), EXACT);
        assertScore(graph.score(data), ofGraph, data);
        assertThat(graph.params().distance2(net.params())).isLessThan(1e-6);
        assertThat(net.getLayer(0).params().distance2(filters)).isZero();
        assertThat(data.getFeatures().distance2(pixels)).isZero();
        assertThat(Readout.features(net, data)
                        .getFeatures()
                        .distance2(net.feedForward(pixels, false).get(3)))
                .isLessThan(1e-12);
    }

    @Test
    void honoursTheMaskOfSequences() {
        DataSet data = generateNoise(2, 20, 3, 4);
        INDArray mask = Nd4j.ones(DataType.DOUBLE, 20, 4);
        mask.get(NDArrayIndex.interval(0, 9), NDArrayIndex.interval(2, 4)).assign(0);
        data.setFeaturesMaskArray(mask);
        MultiLayerNetwork net = createNetwork(
                InputType.recurrent(3),
                new LastTimeStep(new LSTM.Builder().nOut(5).build()),
                createOutputLayer(2));
        ComputationGraph graph = net.toComputationGraph();
        assertScore(Readout.fit(net, data, EXACT), net, data);
        Readout.fit(graph, data, EXACT);
        assertThat(graph.params().distance2(net.params())).isLessThan(1e-6);
    }

    @Test
    void regressesOnSeveralTargets() {
        INDArray x = generateNoise(2, 50, 3).getFeatures();
        INDArray y = x.mmul(Nd4j.createFromArray(new double[][] {{1, 0}, {-2, 5}, {0, 3}}))
                .addi(100);
        MultiLayerNetwork net = createNetwork(
                InputType.feedForward(3),
                new SvmOutputLayer.Builder().nOut(2).regression(true).build());
        Readout.fit(net, new DataSet(x, y), Svm.withCost(1e6).tolerance(1e-9));
        assertThat(net.output(x).distance2(y)).isLessThan(1e-4);
    }

    @Test
    void stockListenersAreNotifiedOfTheSolution() {
        DataSet data = generateNoise(2, 50, 2);
        MultiLayerNetwork net = createRandomNetwork(8, createOutputLayer(2));
        CollectScoresListener scores = new CollectScoresListener(1);
        net.setListeners(scores, new PerformanceListener(1, true));
        Readout.fit(net, data);
        assertThat(scores.getListScore().toDoubleArray()).hasSize(1);
        assertThat(scores.getListScore().getDouble(0)).isCloseTo(net.score(data), withinPercentage(1e-6));
    }

    @Test
    void keepsTheUpdatersStateForFurtherTraining() {
        DataSet data = generateNoise(2, 50, 2);
        MultiLayerNetwork net = createNetwork(
                InputType.feedForward(2), new DenseLayer.Builder().nOut(3).build(), createOutputLayer(2));
        net.setListeners(new CollectScoresListener(1));
        net.fit(data);
        double[] momentum = net.getUpdater().getStateViewArray().toDoubleVector();
        Readout.fit(net, data);
        assertThat(net.getUpdater().getStateViewArray().toDoubleVector()).containsExactly(momentum);
    }

    @Test
    void rejectsInvalidInputWithoutChangingTheNetwork() {
        assertRejected(
                "row 4, column 2 is NaN",
                data -> new DataSet(data.getFeatures().putScalar(3, 1, Double.NaN), data.getLabels()));
        assertRejected("3 columns, but the network expects 2", data -> generateNoise(2, 10, 3));
        assertRejected("labels have 3 columns", data -> generateNoise(3, 10, 2));
        assertRejected(
                "same class", data -> new DataSet(data.getFeatures(), Labels.oneHot(new int[10], 2, DataType.DOUBLE)));
        assertRejected(
                "10 rows of features but 9",
                data -> new DataSet(data.getFeatures(), generateNoise(2, 9, 2).getLabels()));
        assertRejected(
                "weight",
                data -> new DataSet(
                        data.getFeatures(),
                        data.getLabels(),
                        null,
                        Nd4j.ones(10, 1).negi()));
        MultiLayerNetwork softmax = createNetwork(
                InputType.feedForward(2), new OutputLayer.Builder().nOut(2).build());
        assertThatThrownBy(() -> Readout.fit(softmax, generateNoise(2, 10, 2))).hasMessageContaining("SvmOutputLayer");
    }

    private static void assertRejected(String message, UnaryOperator<DataSet> damage) {
        MultiLayerNetwork net = createRandomNetwork(4, createOutputLayer(2));
        String before = net.getLayerWiseConfigurations().toJson();
        DataSet data = damage.apply(generateNoise(2, 10, 2));
        assertThatThrownBy(() -> Readout.fit(net, data))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining(message);
        assertThat(net.getLayerWiseConfigurations().toJson()).isEqualTo(before);
    }
}

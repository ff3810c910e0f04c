package io.github.randomfeatures.train;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.github.randomfeatures.data.Labels;
import io.github.randomfeatures.data.Synthetic;
import io.github.randomfeatures.geometry.Separability.Verdict;
import io.github.randomfeatures.geometry.Separation;
import io.github.randomfeatures.layer.RandomReluLayer;
import io.github.randomfeatures.train.SeparationListener.Entry;
import io.github.randomfeatures.train.SeparationListener.Reading;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.deeplearning4j.nn.api.Model;
import org.deeplearning4j.nn.api.NeuralNetwork;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.graph.MergeVertex;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.BatchNormalization;
import org.deeplearning4j.nn.conf.layers.ConvolutionLayer;
import org.deeplearning4j.nn.conf.layers.DenseLayer;
import org.deeplearning4j.nn.conf.layers.DropoutLayer;
import org.deeplearning4j.nn.conf.layers.GlobalPoolingLayer;
import org.deeplearning4j.nn.conf.layers.LSTM;
import org.deeplearning4j.nn.conf.layers.Layer;
import org.deeplearning4j.nn.conf.layers.OutputLayer;
import org.deeplearning4j.nn.conf.weightnoise.DropConnect;
import org.deeplearning4j.nn.graph.ComputationGraph;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.dataset.MultiDataSet;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.config.Adam;

class SeparationListenerTest {
    private static final DataSet DATA = Synthetic.concentricSpheres(16, 0.3).sample(80, 1);

    @Test
    void readsEveryLayerOfAMixedNetwork() {
        MultiLayerNetwork net = generateNoisyRows();
        List<Reading> readings = new SeparationListener(DATA).measure(net);
        assertThat(readings)
                .extracting(Reading::layer)
                .containsExactly("input", "layer0", "layer1", "layer2", "layer3", "layer4");
        assertThat(readings)
                .extracting(Reading::verdict)
                .startsWith(Verdict.OVERLAPPING, Verdict.OVERLAPPING, Verdict.SEPARABLE);
        assertAgree(readings, net.feedForward(DATA.getFeatures(), false));
    }

    @Test
    void trainingIsTheSameToTheBit() {
        assertUnchanged(SeparationListenerTest::generateNoisyRows, DATA);
        assertUnchanged(() -> generateNoisyRows().toComputationGraph(), DATA);
    }

    @Test
    void imagesAreFlattened() {
        MultiLayerNetwork net = createNetwork(
                InputType.convolutionalFlat(4, 4, 1),
                new ConvolutionLayer.Builder(2, 2).nOut(12).build());
        assertAgree(new SeparationListener(DATA).measure(net), net.feedForward(DATA.getFeatures(), false));
    }

    @Test
    void sequencesKeepTheirMasks() {
        INDArray mask = Nd4j.ones(DataType.DOUBLE, 80, 4);
        mask.getColumn(3).assign(0);
        DataSet sequences = new DataSet(DATA.getFeatures().reshape(80, 4, 4), DATA.getLabels(), mask, null);
        Supplier<MultiLayerNetwork> nets = () -> createNetwork(
                InputType.recurrent(4), new LSTM.Builder().nOut(30).build(), new GlobalPoolingLayer());
        MultiLayerNetwork net = nets.get();
        assertAgree(
                new SeparationListener(sequences).measure(net),
                net.feedForward(sequences.getFeatures(), mask, null).stream()
                        .map(activations ->
                                activations.rank() == 3 ? activations.mul(mask.reshape(80, 1, 4)) : activations)
                        .toList());
        assertUnchanged(nets, sequences);
    }

    @Test
    void aGraphMayHaveSeveralInputsAndOutputs() {
        ComputationGraph graph = new ComputationGraph(settings()
                .graphBuilder()
                .addInputs("a", "b")
                .addLayer("left", new DenseLayer.Builder().nOut(90).build(), "a")
                .addVertex("both", new MergeVertex(), "left", "b")
                .addLayer(
                        "first",
                        new OutputLayer.Builder()
                                .nOut(2)
                                .activation(Activation.SOFTMAX)
                                .build(),
                        "both")
                .addLayer(
                        "second",
                        new OutputLayer.Builder()
                                .nOut(2)
                                .activation(Activation.SOFTMAX)
                                .build(),
                        "left")
                .setOutputs("first", "second")
                .setInputTypes(InputType.feedForward(16), InputType.feedForward(16))
                .build());
        graph.init();
        INDArray[] inputs = {DATA.getFeatures(), DATA.getFeatures().mul(3)};
        MultiDataSet data = new MultiDataSet(inputs, new INDArray[] {DATA.getLabels(), DATA.getLabels()});
        SeparationListener listener = SeparationListener.builder(data).build();
        graph.setListeners(listener);
        graph.fit(data);

        List<Reading> readings = listener.history().get(0).readings();
        assertThat(readings)
                .extracting(Reading::layer)
                .containsExactlyInAnyOrder("input0", "input1", "left", "first", "second");
        Map<String, INDArray> byName = graph.feedForward(inputs, false);
        List<INDArray> expected = new ArrayList<>(List.of(inputs));
        readings.stream().skip(2).forEach(reading -> expected.add(byName.get(reading.layer())));
        assertAgree(readings, expected);
    }

    @Test
    void entriesAreSkippedUntilTheyFitTheTimeBudget() {
        // The clock is read before and after an entry, so each costs one tick; an iteration takes one too.
        AtomicLong ticks = new AtomicLong();
        SeparationListener listener = SeparationListener.builder(DATA)
                .budget(0.125)
                .clock(ticks::getAndIncrement)
                .build();
        MultiLayerNetwork net = createNetwork(InputType.feedForward(16));
        for (int iteration = 0; iteration < 40; iteration++) {
            listener.iterationDone(net, iteration, 0);
        }
        assertThat(listener.history()).extracting(Entry::iteration).containsExactly(0, 8, 16, 24, 32);
        assertThat(listener.timeSpent()).hasNanos(5);
    }

    @Test
    void aSampleKeepsRareClasses() {
        int[] classes = new int[80];
        classes[17] = 1;
        classes[60] = 2;
        DataSet rare = new DataSet(DATA.getFeatures(), Labels.oneHot(classes, 3, DataType.FLOAT));
        assertThat(new Probe(rare.toMultiDataSet(), 5).getClassIndices()).containsExactlyInAnyOrder(0, 0, 0, 1, 2);
    }

    @Test
    void aNetworkThatDivergesIsNotStopped() {
        MultiLayerNetwork net = createNetwork(InputType.feedForward(16));
        net.params().assign(Double.NaN);
        assertThat(new SeparationListener(DATA).measure(net))
                .extracting(Reading::layer)
                .containsExactly("input");
    }

    @Test
    void anInvalidProbeIsRejectedBeforeTraining() {
        assertThatThrownBy(() -> new SeparationListener(new DataSet(DATA.getFeatures(), Nd4j.ones(80, 1))))
                .hasMessageContaining("two classes");
        assertThatThrownBy(() ->
                        new SeparationListener(new DataSet(DATA.getFeatures().div(0), DATA.getLabels())))
                .hasMessageContaining("row 1, column 1");
    }

    private static void assertAgree(List<Reading> readings, List<INDArray> activations) {
        assertThat(readings).hasSameSizeAs(activations);
        for (int i = 0; i < readings.size(); i++) {
            Separation expected = Separation.measure(new DataSet(activations.get(i), DATA.getLabels()));
            Reading reading = readings.get(i);
            assertThat(reading.delta()).isCloseTo(expected.delta(), withinPercentage(1e-6));
            assertThat(reading.radius()).isCloseTo(expected.centroidRadius(), withinPercentage(1e-6));
            assertThat(reading.marginLower()).isBetween(0.99 * expected.marginLower(), expected.marginUpper());
            assertThat(reading.verdict()).isEqualTo(expected.verdict());
        }
    }

    private static <T extends Model & NeuralNetwork> void assertUnchanged(Supplier<T> nets, DataSet data) {
        SeparationListener listener = SeparationListener.builder(data).every(2).build();
        double[][] parameters = new double[2][];
        for (int run = 0; run < 2; run++) {
            T net = nets.get();
            // toComputationGraph seeds the dropout from the time of day.
            Nd4j.getRandom().setSeed(3);
            if (run == 1) {
                net.setListeners(listener);
            }
            for (int iteration = 0; iteration < 4; iteration++) {
                net.fit(data);
            }
            parameters[run] = ((Model) net).params().toDoubleVector();
        }
        assertThat(listener.history()).extracting(Entry::iteration).containsExactly(0, 2);
        assertThat(listener.history().get(0).readings())
                .isNotEqualTo(listener.history().get(1).readings());
        assertThat(parameters[1]).isEqualTo(parameters[0]);
    }

    private static MultiLayerNetwork generateNoisyRows() {
        return createNetwork(
                InputType.feedForward(16),
                new DropoutLayer.Builder(0.9).build(),
                new RandomReluLayer.Builder().nOut(200).build(),
                new DenseLayer.Builder()
                        .nOut(20)
                        .weightNoise(new DropConnect(0.9))
                        .build(),
                new BatchNormalization());
    }

    private static MultiLayerNetwork createNetwork(InputType input, Layer... hidden) {
        Layer[] layers = Arrays.copyOf(hidden, hidden.length + 1);
        layers[hidden.length] =
                new OutputLayer.Builder().nOut(2).activation(Activation.SOFTMAX).build();
        MultiLayerNetwork net = new MultiLayerNetwork(
                settings().list(layers).setInputType(input).build());
        net.init();
        return net;
    }

    private static NeuralNetConfiguration.Builder settings() {
        return new NeuralNetConfiguration.Builder()
                .seed(7)
                .dataType(DataType.DOUBLE)
                .activation(Activation.IDENTITY)
                .updater(new Adam(0.01));
    }
}

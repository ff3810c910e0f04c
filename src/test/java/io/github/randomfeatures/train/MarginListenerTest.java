package io.github.randomfeatures.train;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.github.randomfeatures.data.Labels;
import io.github.randomfeatures.data.Synthetic;
import io.github.randomfeatures.geometry.HardMargin;
import io.github.randomfeatures.geometry.Separability;
import io.github.randomfeatures.layer.RandomReluLayer;
import io.github.randomfeatures.layer.SvmOutputLayer;
import io.github.randomfeatures.linalg.Parallel;
import io.github.randomfeatures.solver.Loss;
import io.github.randomfeatures.solver.Svm;
import java.util.List;
import org.deeplearning4j.datasets.iterator.ExistingDataSetIterator;
import org.deeplearning4j.nn.api.Model;
import org.deeplearning4j.nn.api.NeuralNetwork;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.AutoEncoder;
import org.deeplearning4j.nn.conf.layers.DenseLayer;
import org.deeplearning4j.nn.conf.layers.Layer;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.deeplearning4j.optimize.api.TrainingListener;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.config.Adam;

class MarginListenerTest {
    private static MultiLayerNetwork createNetwork(Layer... layers) {
        MultiLayerNetwork net = new MultiLayerNetwork(new NeuralNetConfiguration.Builder()
                .seed(1)
                .dataType(DataType.DOUBLE)
                .updater(new Adam(0.01))
                .list(layers)
                .setInputType(InputType.feedForward(2))
                .build());
        net.init();
        return net;
    }

    @Test
    void measuresDistancesToTheDecisionBoundary() {
        MultiLayerNetwork net =
                createNetwork(new SvmOutputLayer.Builder().nOut(3).build());
        // Class 0 is right of x = 0 and class 1 left of it; class 2 begins at y = 10 + |x|.
        Readout.install(net, new double[][] {{1, 0}, {-1, 0}, {0, 1}}, new double[] {0, 0, -10});
        INDArray points = Nd4j.createFromArray(new double[][] {{3, 0}, {0.5, 0}, {-4, 0}, {0.5, 0}});
        int[] classes = {0, 0, 1, 1};

        Margins margins = Margins.of(net, new DataSet(points, Labels.oneHot(classes, 3, DataType.DOUBLE)));

        assertThat(margins.overall()).isEqualTo(new Margins.Summary(4, -0.5, -0.5, -0.5, 0.5, 0.5, 1));
        assertThat(margins.perClass().get(0)).isEqualTo(new Margins.Summary(2, 0.5, 0.5, 0.5, 0.5, 0.5, 0));
        assertThat(margins.perClass().get(2).least()).isNaN();
        assertThat(margins.leastOverRadius()).isCloseTo(-0.5 / 4, within(1e-12));
        assertThat(margins.separated()).isFalse();
    }

    @Test
    void aLargeCostReachesTheHardMargin() {
        DataSet data = Synthetic.moons().sample(100, 1);
        MultiLayerNetwork net = createNetwork(
                new RandomReluLayer.Builder().nOut(64).build(),
                new SvmOutputLayer.Builder().nOut(2).build());
        MarginListener listener = new MarginListener(data, 50);
        net.setListeners(listener);
        Readout.fit(net, data, Svm.withCost(1e-3));
        Readout.fit(net, data, Svm.withCost(1e6).loss(Loss.HINGE).tolerance(1e-7));

        assertThat(listener.history())
                .extracting(entry -> entry.margins().separated())
                .containsExactly(false, true);
        Separability hard = HardMargin.defaults().solve(Readout.features(net, data));
        assertThat(listener.history().get(1).margins().overall().least()).isCloseTo(hard.marginLower(), within(1e-6));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void leavesTrainingUnchanged(boolean graph) {
        DataSet data = Synthetic.moons().sample(100, 1);
        MarginListener listener = new MarginListener(data, 4);
        assertThat(trainNetwork(graph, data, List.of(listener))).containsExactly(trainNetwork(graph, data, List.of()));
        assertThat(listener.history())
                .extracting(MarginListener.Entry::iteration)
                .containsExactly(0, 4, 8, 9);
    }

    @Test
    void neitherPretrainingNorDivergenceStopsIt() {
        DataSet data = Synthetic.moons().sample(20, 1);
        MultiLayerNetwork net = createNetwork(
                new AutoEncoder.Builder().nOut(4).build(),
                new SvmOutputLayer.Builder().nOut(2).build());
        MarginListener listener = new MarginListener(data, 1);
        net.setListeners(listener);
        net.pretrainLayer(0, data.getFeatures());
        assertThat(listener.history()).isEmpty();

        net.params().assign(Double.NaN);
        net.fit(data);
        assertThat(listener.history()).singleElement().satisfies(entry -> {
            assertThat(entry.margins().overall().errors()).isEqualTo(20);
            assertThat(entry.margins().radius()).isNaN();
        });
    }

    private static double[] trainNetwork(boolean graph, DataSet data, List<TrainingListener> listeners) {
        MultiLayerNetwork net = createNetwork(
                new DenseLayer.Builder().nOut(8).build(),
                new DenseLayer.Builder().nOut(8).dropOut(0.7).build(),
                new SvmOutputLayer.Builder().nOut(2).build());
        Model model = graph ? net.toComputationGraph() : net;
        model.setListeners(listeners);
        Nd4j.getRandom().setSeed(1);
        List<DataSet> batches = data.batchBy(10);
        batches.forEach(batch -> batch.setLabelsMaskArray(Nd4j.arange(10).reshape(10, 1)));
        Parallel.forEach(1, task -> ((NeuralNetwork) model).fit(new ExistingDataSetIterator(batches)));
        return model.params().toDoubleVector();
    }
}

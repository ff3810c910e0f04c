package io.github.randomfeatures.layer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.github.randomfeatures.InvalidInputException;
import io.github.randomfeatures.random.RandomStream;
import io.github.randomfeatures.solver.Loss;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.function.UnaryOperator;
import org.deeplearning4j.nn.conf.MultiLayerConfiguration;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.constraint.MaxNormConstraint;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.DenseLayer;
import org.deeplearning4j.nn.conf.weightnoise.DropConnect;
import org.deeplearning4j.nn.graph.ComputationGraph;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.deeplearning4j.nn.transferlearning.FineTuneConfiguration;
import org.deeplearning4j.nn.transferlearning.TransferLearning;
import org.deeplearning4j.nn.workspace.LayerWorkspaceMgr;
import org.deeplearning4j.optimize.listeners.CollectScoresListener;
import org.deeplearning4j.optimize.listeners.PerformanceListener;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.config.Adam;

/** What every {@link FixedLayer} promises. Each is tested between a dense layer and an SVM. */
abstract class FixedLayerContract {
    private static final int ROWS = 13;
    private static final int COLUMNS = 4;
    private static final int CLASSES = 3;

    /** A new layer with every setting off its default, and with nIn set. */
    abstract FixedLayer newLayer();

    static INDArray gaussian(long seed, int rowCount, long columnCount) {
        double[] values = RandomStream.of(seed).fillGaussian(new double[rowCount * (int) columnCount]);
        return Nd4j.createFromArray(values).reshape(rowCount, columnCount);
    }

    private INDArray probe() {
        return gaussian(1, ROWS, newLayer().getNIn());
    }

    private FixedLayer fittedLayer() {
        FixedLayer layer = newLayer();
        layer.fit(gaussian(2, 50, layer.getNIn()));
        return layer;
    }

    private static DataSet data() {
        INDArray labels = Nd4j.zeros(DataType.DOUBLE, ROWS, CLASSES);
        for (int i = 0; i < ROWS; i++) {
            labels.putScalar(i, i % CLASSES, 1);
        }
        return new DataSet(gaussian(3, ROWS, COLUMNS), labels);
    }

    private MultiLayerNetwork network(UnaryOperator<NeuralNetConfiguration.Builder> settings) {
        FixedLayer layer = fittedLayer();
        MultiLayerNetwork net = new MultiLayerNetwork(settings.apply(new NeuralNetConfiguration.Builder()
                        .seed(7)
                        .dataType(DataType.DOUBLE)
                        .updater(new Adam(0.01)))
                .list()
                .layer(new DenseLayer.Builder()
                        .nOut(layer.getNIn())
                        .activation(Activation.TANH)
                        .build())
                .layer(layer)
                .layer(new SvmOutputLayer.Builder()
                        .loss(Loss.LOGISTIC)
                        .nOut(CLASSES)
                        .build())
                .setInputType(InputType.feedForward(COLUMNS))
                .build());
        net.init();
        return net;
    }

    private MultiLayerNetwork network() {
        return network(UnaryOperator.identity());
    }

    private double[] features(MultiLayerNetwork net) {
        return flat(net.getLayer(1).activate(probe(), true, LayerWorkspaceMgr.noWorkspaces()));
    }

    static double[] flat(INDArray array) {
        return array.castTo(DataType.DOUBLE).dup('c').data().asDouble();
    }

    @Test
    void noGlobalSettingChangesItWhileTheLayerBelowLearns() {
        MultiLayerNetwork net = network(conf -> conf.l1(0.1)
                .l2(0.1)
                .weightDecay(0.1)
                .dropOut(0.5)
                .biasInit(1)
                .activation(Activation.SIGMOID)
                .weightNoise(new DropConnect(0.5))
                .constrainWeights(new MaxNormConstraint(0.5, 0)));
        net.setListeners(new CollectScoresListener(1), new PerformanceListener(1, true));
        double[] below = flat(net.getLayer(0).params());
        for (int step = 0; step < 5; step++) {
            net.fit(data());
        }
        assertThat(features(net)).containsExactly(features(network()));
        assertThat(flat(net.getLayer(0).params())).isNotEqualTo(below);
    }

    @Test
    void gradientsBelowItMatchFiniteDifferences() {
        MultiLayerNetwork net = network();
        DataSet data = data();
        double[] gradient = flat(net.calculateGradients(data.getFeatures(), data.getLabels(), null, null)
                .getFirst()
                .gradient());
        INDArray parameters = net.params();
        long below = net.getLayer(0).numParams();
        double step = 1e-6;
        for (long i = 0; i < below; i += 1 + below / 25) {
            double value = parameters.getDouble(i);
            parameters.putScalar(i, value + step);
            double up = net.score(data);
            parameters.putScalar(i, value - step);
            double down = net.score(data);
            parameters.putScalar(i, value);
            assertThat(gradient[(int) i] / ROWS).isCloseTo((up - down) / (2 * step), within(1e-6));
        }
    }

    @Test
    void survivesCloningJsonYamlAndSaving(@TempDir Path directory) throws IOException {
        MultiLayerNetwork net = network();
        MultiLayerConfiguration conf = net.getLayerWiseConfigurations();
        assertThat(MultiLayerConfiguration.fromJson(conf.toJson())).isEqualTo(conf);
        assertThat(MultiLayerConfiguration.fromYaml(conf.toYaml())).isEqualTo(conf);
        File file = directory.resolve("net.zip").toFile();
        net.save(file);
        MultiLayerNetwork loaded = MultiLayerNetwork.load(file, true);
        loaded.fit(data());
        assertThat(features(loaded)).containsExactly(features(net));
        assertThat(features(net.clone())).containsExactly(features(net));
    }

    @Test
    void survivesTransferLearning() {
        MultiLayerNetwork net = network();
        MultiLayerNetwork tuned = new TransferLearning.Builder(net)
                .fineTuneConfiguration(new FineTuneConfiguration.Builder()
                        .seed(99)
                        .activation(Activation.SOFTSIGN)
                        .l2(0.5)
                        .updater(new Adam(0.1))
                        .build())
                .removeOutputLayer()
                .addLayer(new SvmOutputLayer.Builder()
                        .nIn(net.layerSize(1))
                        .nOut(CLASSES)
                        .build())
                .build();
        tuned.fit(data());
        assertThat(features(tuned)).containsExactly(features(net));
    }

    @Test
    void worksInAGraph() {
        MultiLayerNetwork net = network();
        ComputationGraph graph = net.toComputationGraph();
        DataSet data = data();
        net.fit(data);
        graph.fit(data);
        assertThat(flat(graph.outputSingle(data.getFeatures())))
                .containsExactly(flat(net.output(data.getFeatures())), within(1e-12));
    }

    @Test
    void floatAgreesWithDouble() {
        MultiLayerNetwork net = network();
        assertThat(features(net.convertDataType(DataType.FLOAT))).containsExactly(features(net), within(1e-4));
    }

    @Test
    void aRowHasTheSameFeaturesAloneAsInABatch() {
        MultiLayerNetwork net = network();
        INDArray features = data().getFeatures();
        assertThat(flat(net.output(features.getRow(5, true))))
                .containsExactly(flat(net.output(features).getRow(5)), within(1e-12));
    }

    @Test
    void refusesTheWrongNumberOfColumns() {
        MultiLayerNetwork net = network();
        long columnCount = newLayer().getNIn() + 1;
        assertThatThrownBy(() ->
                        net.getLayer(1).activate(gaussian(1, 2, columnCount), false, LayerWorkspaceMgr.noWorkspaces()))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining(columnCount + " columns");
    }

    @Test
    void refusesANewerFormat() {
        String json = network().getLayerWiseConfigurations().toJson();
        MultiLayerNetwork newer = new MultiLayerNetwork(
                MultiLayerConfiguration.fromJson(json.replaceFirst("(\"formatVersion\" : )\\d+", "$1 99")));
        assertThatThrownBy(newer::init).hasMessageContaining("format 99");
    }
}

package io.github.randomfeatures.layer;

import static io.github.randomfeatures.layer.FixedLayerContract.flat;
import static io.github.randomfeatures.layer.FixedLayerContract.gaussian;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.util.ArrayList;
import java.util.List;
import org.deeplearning4j.nn.api.Model;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.DenseLayer;
import org.deeplearning4j.nn.conf.layers.Layer;
import org.deeplearning4j.nn.conf.layers.OutputLayer;
import org.deeplearning4j.nn.graph.ComputationGraph;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.deeplearning4j.optimize.api.BaseTrainingListener;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.config.Sgd;
import org.nd4j.linalg.lossfunctions.LossFunctions.LossFunction;

/** The reference is DL4J's own output layer under its squared loss. */
class SvmOutputLayerTest {
    private static final int ROWS = 6;
    private final INDArray x = gaussian(1, ROWS, 4);
    private final INDArray y = gaussian(2, ROWS, 3);

    private static MultiLayerNetwork createNetwork(DataType type, Layer... layers) {
        MultiLayerNetwork net = new MultiLayerNetwork(new NeuralNetConfiguration.Builder()
                .seed(5)
                .dataType(type)
                .updater(new Sgd(0.05))
                .list(layers)
                .setInputType(InputType.feedForward(4))
                .build());
        net.init();
        return net;
    }

    private static Layer createOutputLayer(boolean stock) {
        return stock
                ? new OutputLayer.Builder(LossFunction.L2)
                        .activation(Activation.IDENTITY)
                        .nOut(3)
                        .build()
                : new SvmOutputLayer.Builder().regression(true).nOut(3).build();
    }

    private static Layer createRandomLayer() {
        return new RandomReluLayer.Builder().nOut(7).build();
    }

    @ParameterizedTest
    @CsvSource({"DOUBLE, false, 1e-12", "DOUBLE, true, 1e-12", "FLOAT, true, 1e-5", "HALF, true, 0.02"})
    void learnsAsTheStockLayerDoes(DataType type, boolean learnsBelow, double tolerance) {
        List<double[]> reached = new ArrayList<>();
        for (boolean stock : new boolean[] {true, false}) {
            Layer middle = learnsBelow ? new DenseLayer.Builder().nOut(7).build() : createRandomLayer();
            MultiLayerNetwork net =
                    createNetwork(type, createRandomLayer(), middle, createRandomLayer(), createOutputLayer(stock));
            ComputationGraph graph = net.toComputationGraph();
            double[] start = flat(net.params());
            DataSet data = new DataSet(x, y, null, Nd4j.ones(ROWS, 1).putScalar(2, 0));
            for (int step = 0; step < 3; step++) {
                net.fit(data);
                graph.fit(data);
            }
            assertThat(net.params().getDouble(learnsBelow ? 50 : 21)).isNotEqualTo(start[learnsBelow ? 50 : 21]);
            reached.addAll(List.of(flat(net.params()), flat(graph.params())));
        }
        reached.forEach(params -> assertThat(params).containsExactly(reached.get(0), within(tolerance)));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void calculateGradientsReturnsTheInputGradientAfterAFit(boolean stock) {
        MultiLayerNetwork net =
                createNetwork(DataType.DOUBLE, createRandomLayer(), createRandomLayer(), createOutputLayer(stock));
        net.fit(x, y);
        INDArray gradient = net.calculateGradients(x, y, null, null).getSecond();
        INDArray step = gaussian(4, ROWS, 4).mul(1e-6);
        double change = net.score(new DataSet(x.add(step), y)) - net.score(new DataSet(x.sub(step), y));
        assertThat(gradient.mul(step).sumNumber().doubleValue() / ROWS)
                .isNotZero()
                .isCloseTo(change / 2, within(1e-12));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void calculateGradientsReturnsTheInputGradientDuringAFit(boolean stock) {
        MultiLayerNetwork net = createNetwork(DataType.DOUBLE, createRandomLayer(), createOutputLayer(stock));
        MultiLayerNetwork probed = net.clone();
        List<double[]> seen = new ArrayList<>();
        net.setListeners(new BaseTrainingListener() {
            @Override
            public void onGradientCalculation(Model model) {
                seen.add(flat(probed.calculateGradients(x, y, null, null).getSecond()));
            }
        });
        net.fit(x, y);
        assertThat(seen)
                .containsExactly(
                        flat(probed.calculateGradients(x, y, null, null).getSecond()));
    }

    @Test
    void rejectsAMaskOfAnotherShape() {
        MultiLayerNetwork net = createNetwork(DataType.DOUBLE, createOutputLayer(false));
        assertThatThrownBy(() -> net.fit(new DataSet(x, y, null, Nd4j.ones(ROWS, 2))))
                .hasMessageContaining("label mask");
    }
}

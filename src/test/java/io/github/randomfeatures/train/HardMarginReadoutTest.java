package io.github.randomfeatures.train;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.github.randomfeatures.data.Labels;
import io.github.randomfeatures.data.Synthetic;
import io.github.randomfeatures.geometry.Separability;
import io.github.randomfeatures.layer.ConditioningLayer;
import io.github.randomfeatures.layer.RandomReluLayer;
import io.github.randomfeatures.layer.SvmOutputLayer;
import java.util.Arrays;
import java.util.List;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.Layer;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;

class HardMarginReadoutTest {
    @Test
    void theBoundaryLiesHalfWay() {
        MultiLayerNetwork net = createNetwork(1, 2);
        HardMarginReadout.fit(net, createLineData(2, new double[] {1000, 1002}, 0, 1));
        assertThat(net.output(Nd4j.createFromArray(new float[][] {{1001}, {1004}}))
                        .toDoubleMatrix())
                .isDeepEqualTo(new double[][] {{0, 0}, {-3, 3}});
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 5})
    void randomLabelsAreMemorisedWithScoresOfOne(int count) {
        INDArray points = Synthetic.randomLabels(10).sample(100, 1).getFeatures();
        int[] classes = new int[100];
        Arrays.setAll(classes, i -> i % count);
        DataSet data = new DataSet(points, Labels.oneHot(classes, count, DataType.FLOAT));
        MultiLayerNetwork net = createNetwork(
                10,
                count,
                new ConditioningLayer.Builder().build(),
                new RandomReluLayer.Builder().nOut(400).build());

        List<Separability> verdicts = HardMarginReadout.fit(net, data);

        assertThat(verdicts).allMatch(verdict -> verdict.holdsFor(Readout.features(net, data)));
        INDArray margins = net.output(points).mul(data.getLabels().mul(2).sub(1));
        for (double least : margins.min(0).toDoubleVector()) {
            assertThat(least).isCloseTo(1, within(1e-3));
        }
    }

    @Test
    void aClassWithoutRowsIsNeverPredicted() {
        MultiLayerNetwork net = createNetwork(1, 3);
        HardMarginReadout.fit(net, createLineData(3, new double[] {0, 2}, 2, 1));
        assertThat(net.predict(Nd4j.createFromArray(new float[][] {{-9}, {0.9f}, {1.1f}, {9}})))
                .containsExactly(2, 2, 1, 1);
    }

    @Test
    void aRejectionDoesNotChangeTheNetwork() {
        MultiLayerNetwork net = createNetwork(1, 2);
        double[] before = net.params().toDoubleVector();
        assertThatThrownBy(() -> HardMarginReadout.fit(net, createLineData(2, new double[] {0, 1, 2}, 0, 1, 0)))
                .hasMessageContaining("overlapping");
        // Neighbouring floats: no float lies between them to be the boundary.
        assertThatThrownBy(() ->
                        HardMarginReadout.fit(net, createLineData(2, new double[] {0x1p24 - 2, 0x1p24 - 1}, 0, 1)))
                .hasMessageContaining("make the network DOUBLE");
        assertThat(net.params().toDoubleVector()).isEqualTo(before);
    }

    private static DataSet createLineData(int count, double[] points, int... classes) {
        return new DataSet(
                Nd4j.createFromArray(points).reshape(points.length, 1), Labels.oneHot(classes, count, DataType.FLOAT));
    }

    private static MultiLayerNetwork createNetwork(int inputCount, int classCount, Layer... hidden) {
        Layer[] layers = Arrays.copyOf(hidden, hidden.length + 1);
        layers[hidden.length] = new SvmOutputLayer.Builder().nOut(classCount).build();
        MultiLayerNetwork net = new MultiLayerNetwork(new NeuralNetConfiguration.Builder()
                .seed(1)
                .list(layers)
                .setInputType(InputType.feedForward(inputCount))
                .build());
        net.init();
        return net;
    }
}

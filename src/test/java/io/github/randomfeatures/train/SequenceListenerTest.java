package io.github.randomfeatures.train;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.github.randomfeatures.data.Labels;
import io.github.randomfeatures.data.Schema;
import io.github.randomfeatures.layer.SvmOutputLayer;
import io.github.randomfeatures.random.RandomStream;
import java.util.List;
import java.util.stream.DoubleStream;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.RNNFormat;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.DenseLayer;
import org.deeplearning4j.nn.conf.layers.GlobalPoolingLayer;
import org.deeplearning4j.nn.conf.layers.LSTM;
import org.deeplearning4j.nn.conf.layers.Layer;
import org.deeplearning4j.nn.conf.layers.OutputLayer;
import org.deeplearning4j.nn.conf.layers.RnnOutputLayer;
import org.deeplearning4j.nn.conf.layers.recurrent.LastTimeStep;
import org.deeplearning4j.nn.conf.layers.recurrent.SimpleRnn;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;

class SequenceListenerTest {
    private static final int[] CLASSES = {0, 1, 1, 0, 1, 0};
    private static final int[] LENGTHS = {5, 3, 7, 7, 2, 4};

    /** Returns series in NCW whose padding has this value, with the label at the last retained step. */
    private static DataSet createSeries(double padding) {
        RandomStream random = RandomStream.of(1);
        DataSet data = new DataSet(
                Nd4j.valueArrayOf(new long[] {6, 3, 7}, padding, DataType.DOUBLE),
                Nd4j.zeros(DataType.DOUBLE, 6, 2, 7),
                Nd4j.zeros(DataType.DOUBLE, 6, 7),
                Nd4j.zeros(DataType.DOUBLE, 6, 7));
        for (int row = 0; row < CLASSES.length; row++) {
            for (int step = 0; step < LENGTHS[row]; step++) {
                data.getFeaturesMaskArray().putScalar(row, step, 1);
                for (int channel = 0; channel < 3; channel++) {
                    data.getFeatures().putScalar(row, channel, step, random.nextGaussian());
                }
            }
            data.getLabels().putScalar(row, CLASSES[row], LENGTHS[row] - 1, 1);
            data.getLabelsMaskArray().putScalar(row, LENGTHS[row] - 1, 1);
        }
        return data;
    }

    private static MultiLayerNetwork createNetwork(RNNFormat format, Layer... layers) {
        MultiLayerNetwork net = new MultiLayerNetwork(new NeuralNetConfiguration.Builder()
                .seed(1)
                .dataType(DataType.DOUBLE)
                .activation(Activation.TANH)
                .list(layers)
                .setInputType(InputType.recurrent(3, format))
                .build());
        net.init();
        return net;
    }

    /** The reference is the same recurrent layer under LastTimeStep, with one label for each series. */
    @ParameterizedTest
    @EnumSource
    void measuresTheLabelledStepsUnderRnnOutputLayer(RNNFormat format) {
        DataSet data = createSeries(9);
        DataSet lastSteps = new DataSet(
                data.getFeatures(), Labels.oneHot(CLASSES, 2, DataType.DOUBLE), data.getFeaturesMaskArray(), null);
        if (format == RNNFormat.NWC) {
            data = new DataSet(
                    data.getFeatures().permute(0, 2, 1),
                    data.getLabels().permute(0, 2, 1),
                    data.getFeaturesMaskArray(),
                    data.getLabelsMaskArray());
        }
        MultiLayerNetwork net = createNetwork(
                format,
                new LSTM.Builder().nOut(8).dataFormat(format).build(),
                new RnnOutputLayer.Builder()
                        .activation(Activation.SOFTMAX)
                        .nOut(2)
                        .dataFormat(format)
                        .build());
        MultiLayerNetwork reference = createNetwork(
                RNNFormat.NCW,
                new LastTimeStep(new LSTM.Builder().nOut(8).build()),
                new OutputLayer.Builder().activation(Activation.SOFTMAX).nOut(2).build());
        MarginListener margins = new MarginListener(data, 1);
        SeparationListener separation =
                SeparationListener.builder(data).every(1).build();
        net.setListeners(margins, separation);
        net.fit(data);
        reference.setParams(net.params());
        List<SeparationListener.Reading> expected = new SeparationListener(lastSteps).measure(reference);

        assertThat(margins.history().get(0).margins())
                .hasToString(Margins.of(reference, lastSteps).toString());
        for (int layer = 0; layer < 3; layer++) {
            assertThat(separation.history().get(0).readings().get(layer).delta())
                    .isCloseTo(expected.get(layer).delta(), within(1e-6));
        }
    }

    @Test
    void paddingChangesNoReading() {
        MultiLayerNetwork net = createNetwork(
                RNNFormat.NCW,
                new DenseLayer.Builder().nOut(4).build(),
                new SimpleRnn.Builder().nOut(4).build(),
                new GlobalPoolingLayer.Builder().build(),
                new OutputLayer.Builder().activation(Activation.SOFTMAX).nOut(2).build());
        List<List<SeparationListener.Reading>> readings = DoubleStream.of(0, 50)
                .mapToObj(SequenceListenerTest::createSeries)
                .map(data -> new DataSet(
                        data.getFeatures(),
                        Labels.oneHot(CLASSES, 2, DataType.DOUBLE),
                        data.getFeaturesMaskArray(),
                        null))
                .map(data -> new SeparationListener(data).measure(net))
                .toList();

        assertThat(readings.get(0)).hasSize(5).hasToString(readings.get(1).toString());
    }

    @Test
    void predictorMasksThePaddingOfSeriesForARecurrentNetwork() {
        MultiLayerNetwork net = createNetwork(
                RNNFormat.NCW,
                new LastTimeStep(new LSTM.Builder().nOut(4).build()),
                new SvmOutputLayer.Builder().nOut(2).build());
        Predictor predictor = Predictor.of(net, Schema.classification(1, 2).withSeriesShape(3, 5));
        double[] expected = net.output(Nd4j.createFromArray(new double[][][] {{{1, 2}, {3, 4}, {5, 6}}}))
                .toDoubleVector();

        assertThat(predictor
                        .predict(1, 2, Double.NaN, 3, 4, Double.NaN, 5, 6, Double.NaN)
                        .scores())
                .containsExactly(expected, within(1e-6));
    }
}

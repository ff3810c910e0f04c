package io.github.randomfeatures.layer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.github.randomfeatures.data.Labels;
import io.github.randomfeatures.data.SeriesRow;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Precision;
import io.github.randomfeatures.linalg.Vectors;
import io.github.randomfeatures.random.RandomStream;
import io.github.randomfeatures.solver.Svm;
import io.github.randomfeatures.train.Predictor;
import io.github.randomfeatures.train.Readout;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.deeplearning4j.datasets.iterator.ExistingDataSetIterator;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.RNNFormat;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.recurrent.SimpleRnn;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.deeplearning4j.nn.workspace.LayerWorkspaceMgr;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.nd4j.common.util.SerializationUtils;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.ops.transforms.Transforms;

class RandomConv1DLayerTest extends FixedLayerContract {
    private static final double NAN = Double.NaN;

    @Override
    FixedLayer newLayer() {
        return new RandomConv1DLayer.Builder()
                .kernels(64)
                .inputShape(2, 12)
                .seed(5)
                .name("series")
                .build();
    }

    /** Returns a layer whose channel standardisation is the identity, since each series is there with both signs. */
    private static RandomConv1DLayer createFittedLayer(int channelCount, int length, RNNFormat format) {
        RandomConv1DLayer layer = new RandomConv1DLayer.Builder()
                .kernels(256)
                .inputShape(channelCount, length)
                .dataFormat(format)
                .seed(3)
                .build();
        INDArray half = gaussian(9, 10, (long) channelCount * length).reshape(10, channelCount, length);
        INDArray series = Nd4j.concat(0, half, half.neg());
        INDArray deviations = Transforms.sqrt(series.mul(series).mean(true, 0, 2));
        layer.fit(series.div(deviations).dup('c').reshape(20, -1));
        return layer;
    }

    private static MultiLayerNetwork createNetwork(RandomConv1DLayer layer, RNNFormat format) {
        MultiLayerNetwork net = new MultiLayerNetwork(new NeuralNetConfiguration.Builder()
                .seed(1)
                .dataType(DataType.DOUBLE)
                .list()
                .layer(layer)
                .layer(new SvmOutputLayer.Builder().nOut(2).build())
                .setInputType(InputType.recurrent(2, format))
                .build());
        net.init();
        return net;
    }

    private static double[][] computeFeatures(RandomConv1DLayer layer, double[]... rows) {
        return layer.getFeatureMap(Precision.DOUBLE)
                .computeFeatures(Matrix.fromRows(Precision.DOUBLE, rows))
                .toArrays();
    }

    private static double[] computePlainStatistics(RandomConv1DLayer layer, double[] row) {
        int channelCount = layer.getInputShape()[0];
        SeriesRow series = new SeriesRow(row, channelCount);
        return PlainSeriesConvolution.computeStatistics(
                layer.createConvolution().getBanks(),
                IntStream.range(0, channelCount)
                        .mapToObj(channel -> series.getValues(channel, 0))
                        .toArray(double[][]::new));
    }

    @ParameterizedTest
    @CsvSource({
        "1,1,1",
        "1,2,9",
        "1,9,8",
        "1,40,1",
        "1,200,25",
        "1,200,67",
        "1,200,331",
        "2,33,49",
        "5,150,97",
        "40,20,23"
    })
    void fusedStatisticsMatchTheirDefinitions(int channelCount, int trainingLength, int length) {
        RandomConv1DLayer layer = createFittedLayer(channelCount, trainingLength, RNNFormat.NCW);
        double[] row = flat(gaussian(4, 1, (long) channelCount * length));
        float[] fused = layer.createConvolution().computeStatistics(List.of(row))[0];
        double[] expected = computePlainStatistics(layer, row);

        assertThat(IntStream.range(0, fused.length).mapToDouble(i -> fused[i]).toArray())
                .containsExactly(expected, within(2e-3));
    }

    /** The forward pass has single precision, so the finite differences are those of the plain version. */
    @Test
    @Override
    void gradientsBelowItMatchFiniteDifferences() {
        RandomConv1DLayer layer = createFittedLayer(2, 90, RNNFormat.NCW);
        double[] row = flat(gaussian(4, 1, 2 * 45));
        row[0] = row[45] = row[7] = row[8] = row[89] = NAN;
        double[] weights = flat(gaussian(5, 1, layer.getNOut()));
        double[] gradient = SeriesGradient.computeRowGradient(layer.createConvolution(), row, weights);
        for (int index = 0; index < row.length; index += 4) {
            double[] above = row.clone();
            double[] below = row.clone();
            above[index] += 1e-8;
            below[index] -= 1e-8;
            double difference = Vectors.dot(weights, computePlainStatistics(layer, above))
                    - Vectors.dot(weights, computePlainStatistics(layer, below));
            assertThat(gradient[index]).isCloseTo(difference / 2e-8, within(0.02 + 0.01 * Math.abs(gradient[index])));
        }
    }

    @Test
    void neitherTheBatchNorPaddingChangesFeatures() {
        RandomConv1DLayer layer = createFittedLayer(1, 100, RNNFormat.NCW);
        RandomStream random = RandomStream.of(1);
        double[][] series = new double[700][];
        double[][] padded = new double[series.length][];
        for (int i = 0; i < series.length; i++) {
            series[i] = random.fillGaussian(new double[1 + random.nextInt(150)]);
            padded[i] = Vectors.createFilled(160, NAN);
            System.arraycopy(series[i], 0, padded[i], random.nextInt(10), series[i].length);
        }
        double[][] features = computeFeatures(layer, padded);
        for (int i = 0; i < series.length; i += 23) {
            assertThat(features[i]).containsExactly(computeFeatures(layer, series[i])[0]);
        }
    }

    @Test
    void interpolatesMissingValues() {
        RandomConv1DLayer layer = createFittedLayer(2, 20, RNNFormat.NCW);
        double[][] features =
                computeFeatures(layer, new double[] {1, NAN, NAN, NAN, 5, 0, NAN, 2, NAN, 3, 4, NAN}, new double[] {
                    1, 2, 3, 4, 5, 0, 2, 2, 2.5, 3, 4, 4
                });
        assertThat(features[0]).containsExactly(features[1]);
    }

    @Test
    void cachedFeaturesOfTrainingSeriesEqualComputedOnes() {
        RandomConv1DLayer layer = (RandomConv1DLayer) newLayer();
        INDArray series = gaussian(1, 9, 24);
        layer.fit(series);
        assertThat(computeFeatures(layer, series.toDoubleMatrix()))
                .isDeepEqualTo(computeFeatures(
                        SerializationUtils.<RandomConv1DLayer>fromByteArray(SerializationUtils.toByteArray(layer)),
                        series.toDoubleMatrix()));
    }

    @ParameterizedTest
    @EnumSource
    void masksSelectTimeStepsInBothFormats(RNNFormat format) {
        MultiLayerNetwork reference = createNetwork(createFittedLayer(2, 30, RNNFormat.NCW), RNNFormat.NCW);
        MultiLayerNetwork net = createNetwork(createFittedLayer(2, 30, format), format);
        INDArray series = gaussian(2, 3, 2 * 25).reshape(3, 2, 25);
        INDArray labels = Labels.oneHot(new int[] {0, 1, 0}, 2, DataType.DOUBLE);
        INDArray padded = Nd4j.concat(2, series, gaussian(3, 3, 2 * 6).reshape(3, 2, 6));
        INDArray mask = Nd4j.hstack(Nd4j.ones(DataType.DOUBLE, 3, 25), Nd4j.zeros(DataType.DOUBLE, 3, 6));
        padded = format == RNNFormat.NCW ? padded : padded.permute(0, 2, 1);
        double[] expected = flat(reference.output(series));

        assertThat(flat(net.output(padded, false, mask, null))).containsExactly(expected);
        assertThat(flat(net.toComputationGraph().output(false, new INDArray[] {padded}, new INDArray[] {mask})[0]))
                .containsExactly(expected);
        assertThat(flat(Nd4j.createFromArray(Predictor.of(net).scores(new DataSet(padded, labels, mask, null)))))
                .containsExactly(expected, within(1e-9));
        INDArray gradient = computeInputGradient(net, padded, mask);
        INDArray expectedGradient = computeInputGradient(reference, series, null);
        assertThat(expectedGradient.amaxNumber().doubleValue()).isPositive();
        assertThat(flat(format == RNNFormat.NCW ? gradient : gradient.permute(0, 2, 1)))
                .containsExactly(flat(Nd4j.concat(2, expectedGradient, Nd4j.zeros(DataType.DOUBLE, 3, 2, 6))));
        double score = reference.score(new DataSet(series, labels));
        net.fit(new DataSet(padded, labels, mask, null));
        assertThat(net.score()).isCloseTo(score, within(1e-9));
    }

    /** DL4J's calculateGradients would pass the feature mask to the output layer as a label mask. */
    private static INDArray computeInputGradient(MultiLayerNetwork net, INDArray input, INDArray mask) {
        net.setLayerMaskArrays(mask, null);
        INDArray features = net.getLayer(0).activate(input, false, LayerWorkspaceMgr.noWorkspaces());
        // The first backward pass after net.output counts as one of training, in which the input's gradient is skipped.
        net.getLayer(0).backpropGradient(features, LayerWorkspaceMgr.noWorkspaces());
        return net.getLayer(0)
                .backpropGradient(features, LayerWorkspaceMgr.noWorkspaces())
                .getSecond();
    }

    @Test
    void fitsFromBatchesOfDifferentLengths() {
        List<DataSet> batches = new ArrayList<>();
        for (int length : new int[] {20, 35, 12}) {
            INDArray mask = Nd4j.ones(DataType.DOUBLE, 4, length);
            mask.putScalar(1, length - 1, 0);
            batches.add(new DataSet(
                    gaussian(length, 4, 2L * length).reshape(4, length, 2),
                    Labels.oneHot(new int[] {0, 1, 1, 0}, 2, DataType.DOUBLE),
                    mask,
                    null));
        }
        MultiLayerNetwork net =
                createNetwork(new RandomConv1DLayer.Builder().kernels(64).build(), RNNFormat.NWC);
        Readout.fit(net, new ExistingDataSetIterator(batches), Svm.defaults().cost(100));

        for (DataSet batch : batches) {
            INDArray scores = net.output(batch.getFeatures(), false, batch.getFeaturesMaskArray(), null);
            assertThat(scores.argMax(1).toIntVector()).containsExactly(0, 1, 1, 0);
        }
    }

    @Test
    void fitsAboveATrainedLayer() {
        MultiLayerNetwork net = new MultiLayerNetwork(new NeuralNetConfiguration.Builder()
                .seed(1)
                .dataType(DataType.DOUBLE)
                .list()
                .layer(new SimpleRnn.Builder()
                        .nOut(3)
                        .activation(Activation.TANH)
                        .build())
                .layer(new RandomConv1DLayer.Builder().kernels(32).build())
                .layer(new SvmOutputLayer.Builder().nOut(2).build())
                .setInputType(InputType.recurrent(2))
                .build());
        net.init();
        DataSet data = new DataSet(
                gaussian(1, 4, 40).reshape(4, 2, 20), Labels.oneHot(new int[] {0, 1, 1, 0}, 2, DataType.DOUBLE));
        Readout.fit(net, data, Svm.defaults().cost(100));

        assertThat(net.output(data.getFeatures()).argMax(1).toIntVector()).containsExactly(0, 1, 1, 0);
    }

    @Test
    void rejectsExchangedDimensionsAndInfinity() {
        MultiLayerNetwork net = createNetwork(createFittedLayer(2, 30, RNNFormat.NCW), RNNFormat.NCW);
        assertThatThrownBy(() -> net.output(Nd4j.zeros(DataType.DOUBLE, 1, 30, 2)))
                .hasMessageContaining("[batch, channels, time] with 2 channels");
        assertThatThrownBy(() -> Predictor.of(net).predict(1, 2, Double.POSITIVE_INFINITY, 4))
                .hasMessageContaining("column 3 is Infinity");
    }
}

package io.github.randomfeatures.train;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.github.randomfeatures.data.Labels;
import io.github.randomfeatures.layer.ConditioningLayer;
import io.github.randomfeatures.layer.RandomReluLayer;
import io.github.randomfeatures.layer.SvmOutputLayer;
import io.github.randomfeatures.linalg.Vectors;
import io.github.randomfeatures.random.RandomStream;
import io.github.randomfeatures.solver.Loss;
import io.github.randomfeatures.solver.Svm;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.deeplearning4j.nn.api.Model;
import org.deeplearning4j.nn.conf.MultiLayerConfiguration;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.GlobalPoolingLayer;
import org.deeplearning4j.nn.conf.layers.Layer;
import org.deeplearning4j.nn.conf.layers.PoolingType;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.deeplearning4j.nn.transferlearning.TransferLearning;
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

/** Networks with these layers behave as DL4J users expect of stock layers. */
class Dl4jConventionsTest {
    /**
     * Returns rows {@code offset + scale · z} for a standard normal z, whose class is whether |z| exceeds its median.
     */
    private static DataSet generateRings(double offset, double scale, long seed) {
        double[][] rows = new double[400][2];
        Arrays.stream(rows).forEach(RandomStream.of(seed)::fillGaussian);
        int[] classIndices = Arrays.stream(rows)
                .mapToInt(row -> Vectors.dot(row, row) > 2 * Math.log(2) ? 1 : 0)
                .toArray();
        return new DataSet(
                Nd4j.createFromArray(rows).mul(scale).add(offset), Labels.oneHot(classIndices, 2, DataType.DOUBLE));
    }

    private static MultiLayerConfiguration createConfiguration(InputType inputType, Layer... upperLayers) {
        NeuralNetConfiguration.ListBuilder builder = new NeuralNetConfiguration.Builder()
                .seed(1)
                .dataType(DataType.DOUBLE)
                .list()
                .layer(new ConditioningLayer.Builder().build())
                .layer(new RandomReluLayer.Builder().nOut(64).build());
        Arrays.stream(upperLayers).forEach(builder::layer);
        return builder.setInputType(inputType).build();
    }

    private static MultiLayerConfiguration createConfiguration(SvmOutputLayer.Builder outputLayer) {
        return createConfiguration(InputType.feedForward(2), outputLayer.nOut(2).build());
    }

    private static MultiLayerNetwork fitNetwork(MultiLayerConfiguration configuration, DataSet data) {
        MultiLayerNetwork net = new MultiLayerNetwork(configuration);
        Readout.fit(net, data);
        return net;
    }

    private static MultiLayerNetwork fitNetwork(DataSet data) {
        return fitNetwork(createConfiguration(new SvmOutputLayer.Builder()), data);
    }

    private static double computeDistance(MultiLayerNetwork first, MultiLayerNetwork second, DataSet data) {
        return first.output(data.getFeatures()).distance2(second.output(data.getFeatures()));
    }

    @ParameterizedTest
    @CsvSource({"LOGISTIC, , 1", "SQUARED_HINGE, SOFTMAX, 2", "LOGISTIC, IDENTITY, 0", "HINGE, , 0"})
    void outputsAreProbabilitiesUnderTheLogisticLossOrSoftmax(Loss loss, Activation activation, double logitFactor) {
        DataSet data = generateRings(0, 1, 1);
        SvmOutputLayer.Builder outputLayer = new SvmOutputLayer.Builder().loss(loss);
        MultiLayerNetwork fitted = fitNetwork(
                createConfiguration(activation == null ? outputLayer : outputLayer.activation(activation)), data);
        MultiLayerNetwork net =
                new MultiLayerNetwork(fitted.getLayerWiseConfigurations().toJson(), fitted.params());

        double[][] scores = Predictor.of(net).scores(data);
        double[][] outputs = net.output(data.getFeatures()).toDoubleMatrix();
        MultiLayerNetwork frozen =
                new TransferLearning.Builder(net).setFeatureExtractor(1).build();

        for (int row = 0; row < scores.length; row++) {
            assertThat(outputs[row][1])
                    .isCloseTo(
                            logitFactor == 0 ? scores[row][1] : 1 / (1 + Math.exp(-logitFactor * scores[row][1])),
                            within(1e-9));
        }
        assertThat(Nd4j.createFromArray(Predictor.of(frozen).scores(data)).distance2(Nd4j.createFromArray(scores)))
                .isLessThan(1e-9);
    }

    @Test
    void otherActivationsAreRejected() {
        assertThatThrownBy(() ->
                        new SvmOutputLayer.Builder().activation(Activation.TANH).build())
                .hasMessageContaining("tanh");
        assertThatThrownBy(() -> new SvmOutputLayer.Builder()
                        .regression(true)
                        .activation(Activation.SOFTMAX)
                        .build())
                .hasMessageContaining("SOFTMAX for classes");
    }

    @ParameterizedTest
    @CsvSource({"500, 20", "3, 1", "0, 0.1"})
    void aSecondFitReplacesStaleConditioning(double offset, double scale) {
        MultiLayerNetwork net = fitNetwork(generateRings(0, 1, 1));
        DataSet shifted = generateRings(offset, scale, 2);
        Readout.fit(net, shifted, Svm.defaults().relativeCost(5));
        assertThat(computeDistance(net, fitNetwork(shifted), shifted)).isLessThan(1e-9);
    }

    @Test
    void aSecondFitOnSimilarRowsKeepsTheFeatures() {
        DataSet data = generateRings(0, 1, 1);
        MultiLayerNetwork net = fitNetwork(data);
        INDArray features = Readout.features(net, data).getFeatures();
        Readout.fit(net, generateRings(0, 1, 2));
        assertThat(Readout.features(net, data).getFeatures().distance2(features))
                .isZero();
    }

    @Test
    void networksThatShareAConfigurationAreIndependent() {
        MultiLayerConfiguration configuration = createConfiguration(new SvmOutputLayer.Builder());
        DataSet firstData = generateRings(0, 1, 1);
        DataSet secondData = generateRings(0.1, 1.1, 2);
        MultiLayerNetwork first = fitNetwork(configuration, firstData);
        MultiLayerNetwork second = fitNetwork(configuration, secondData);

        assertThat(computeDistance(first, fitNetwork(firstData), firstData)).isLessThan(1e-9);
        assertThat(computeDistance(second, fitNetwork(secondData), secondData)).isLessThan(1e-9);
        assertThat(computeDistance(second, second.clone(), secondData)).isZero();
    }

    @Test
    void inputsWhoseSquaresUnderflowAreRejected() {
        assertThatThrownBy(() -> fitNetwork(generateRings(0, 1e-170, 1))).hasMessageContaining("too little to square");
        DataSet small = generateRings(0, 1e-140, 1);
        assertThat(fitNetwork(small)
                        .params()
                        .distance2(fitNetwork(generateRings(0, 1, 1)).params()))
                .isLessThan(1e-6);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void listenersCanReadTheGradient(boolean isGraph) {
        MultiLayerNetwork net = new MultiLayerNetwork(createConfiguration(new SvmOutputLayer.Builder()));
        net.init();
        Model model = isGraph ? net.toComputationGraph() : net;
        List<Long> gradientLengths = new ArrayList<>();
        model.setListeners(new BaseTrainingListener() {
            @Override
            public void iterationDone(Model trained, int iteration, int epoch) {
                trained.gradient().gradientForVariable().values().forEach(array -> gradientLengths.add(array.length()));
            }
        });
        Readout.fit(model, generateRings(0, 1, 1));
        assertThat(gradientLengths).containsExactlyInAnyOrder(128L, 2L);
    }

    /** The class is the variance of the steps. Padding holds a value that would dominate the conditioning. */
    @Test
    void frozenLayersApplyToEachStepOfASequenceBeforePooling() {
        RandomStream random = RandomStream.of(1);
        double[][][] sequences = new double[200][4][12];
        int[] classIndices = IntStream.range(0, 200).map(row -> row % 2).toArray();
        INDArray mask = Nd4j.ones(DataType.DOUBLE, 200, 12);
        mask.getColumn(11).assign(0);
        for (int row = 0; row < 200; row++) {
            double deviation = 1 + 2 * classIndices[row];
            Arrays.stream(sequences[row])
                    .forEach(channel ->
                            Arrays.setAll(channel, step -> step == 11 ? 1e6 : deviation * random.nextGaussian()));
        }
        DataSet data = new DataSet(
                Nd4j.createFromArray(sequences), Labels.oneHot(classIndices, 2, DataType.DOUBLE), mask, null);
        MultiLayerNetwork net = fitNetwork(
                createConfiguration(
                        InputType.recurrent(4, 12),
                        new GlobalPoolingLayer.Builder(PoolingType.AVG).build(),
                        new SvmOutputLayer.Builder().nOut(2).build()),
                data);

        int[] predicted =
                net.output(data.getFeatures(), false, mask, null).argMax(1).toIntVector();
        assertThat(IntStream.range(0, 200)
                        .filter(row -> predicted[row] != classIndices[row])
                        .count())
                .isLessThan(5);
    }
}

package io.github.randomfeatures.layer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.github.randomfeatures.InvalidInputException;
import io.github.randomfeatures.internal.dl4j.NdArrays;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Precision;
import java.io.File;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Arrays;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.deeplearning4j.nn.conf.MultiLayerConfiguration;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.ConvolutionLayer;
import org.deeplearning4j.nn.conf.layers.LSTM;
import org.deeplearning4j.nn.conf.layers.Layer;
import org.deeplearning4j.nn.conf.layers.RnnOutputLayer;
import org.deeplearning4j.nn.graph.ComputationGraph;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.deeplearning4j.nn.transferlearning.TransferLearning;
import org.deeplearning4j.nn.weights.WeightInit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.config.Sgd;
import org.nd4j.linalg.lossfunctions.LossFunctions.LossFunction;
import org.nd4j.linalg.ops.transforms.Transforms;

class RandomReluLayerTest extends FixedLayerContract {
    @Override
    FixedLayer newLayer() {
        return new RandomReluLayer.Builder().nIn(5).nOut(17).maxBias(0.7).build();
    }

    private static RandomReluLayer.Builder random(int width) {
        return new RandomReluLayer.Builder().nOut(width);
    }

    private static Layer createOutputLayer() {
        return new SvmOutputLayer.Builder().nOut(2).build();
    }

    private static MultiLayerNetwork createNetwork(InputType input, Layer... layers) {
        MultiLayerNetwork net = new MultiLayerNetwork(new NeuralNetConfiguration.Builder()
                .seed(5)
                .dataType(DataType.DOUBLE)
                .updater(new Sgd(0.1))
                .list(layers)
                .setInputType(input)
                .build());
        net.init();
        return net;
    }

    private static INDArray applyLayer(RandomReluLayer layer, Precision precision, INDArray inputs) {
        Matrix out = Matrix.allocate(precision, inputs.rows(), (int) layer.getNOut());
        layer.getFeatureMap(precision).forward(NdArrays.asMatrix(inputs.castTo(precision.getDataType())), out);
        return NdArrays.toArray(out);
    }

    private static RandomReluLayer getRandomLayer(MultiLayerNetwork net, int index) {
        return (RandomReluLayer) net.getLayer(index).conf().getLayer();
    }

    @Property(tries = 25, seed = "1")
    void followsTheDefinition(
            @ForAll @IntRange(min = 1, max = 150) int rowCount,
            @ForAll @IntRange(min = 1, max = 20) int inputCount,
            @ForAll @IntRange(min = 1, max = 5000) int width,
            @ForAll boolean threshold) {
        RandomReluLayer layer =
                random(width).nIn(inputCount).seed(width).threshold(threshold).build();
        INDArray x = gaussian(rowCount, rowCount, inputCount);
        INDArray relu = Transforms.relu(x.mmul(layer.weights()).addRowVector(layer.biases()));
        INDArray expected = (threshold ? Transforms.sign(relu) : relu).mul(Math.sqrt(2.0 / width));
        assertThat(applyLayer(layer, Precision.DOUBLE, x).distance2(expected)).isLessThan(1e-11);
        if (!threshold) {
            INDArray single = applyLayer(layer, Precision.FLOAT, x).castTo(DataType.DOUBLE);
            assertThat(single.distance2(expected)).isLessThan(1e-4);
        }
    }

    /** The expectations come from quadrature; the tolerance is four standard errors. */
    @ParameterizedTest
    @CsvSource({"0, 0.02326427033, 0.0008", "1, 0.27343808449, 0.005", "3, 2.86234723909, 0.035"})
    void innerProductsApproachTheKernel(double maxBias, double kernel, double tolerance) {
        RandomReluLayer layer = random(400_000).nIn(2).maxBias(maxBias).seed(1).build();
        INDArray features =
                applyLayer(layer, Precision.DOUBLE, Nd4j.createFromArray(new double[][] {{0.6, 0}, {-0.3, 0.4}}));
        assertThat(features.getRow(0).mul(features.getRow(1)).sumNumber().doubleValue())
                .isCloseTo(kernel, within(tolerance));
    }

    @Test
    void aWiderLayerExtendsANarrowerOne() {
        RandomReluLayer narrow = random(3).nIn(4).seed(9).build();
        RandomReluLayer wide = random(700).nIn(4).seed(9).build();
        assertThat(flat(wide.weights().getColumns(0, 1, 2))).containsExactly(flat(narrow.weights()));
        assertThat(flat(wide.biases())).startsWith(flat(narrow.biases()));
    }

    @Test
    void stackedLayersGetTheirOwnSeedsAndKeepThemWhenMoved() {
        InputType input = InputType.feedForward(6);
        MultiLayerNetwork net =
                createNetwork(input, random(6).build(), random(6).build(), createOutputLayer());
        Long second = getRandomLayer(net, 1).getSeed();
        assertThat(second).isNotNull().isNotEqualTo(getRandomLayer(net, 0).getSeed());

        MultiLayerNetwork moved = createNetwork(
                input, getRandomLayer(net, 1), random(6).name("new").build(), createOutputLayer());
        assertThat(getRandomLayer(moved, 0).getSeed()).isEqualTo(second);
        assertThat(getRandomLayer(moved, 1).getSeed()).isNotEqualTo(second);
    }

    @Test
    void resizingRenewsTheChecksumAndCorruptionIsDetected() {
        MultiLayerNetwork net =
                createNetwork(InputType.feedForward(3), random(6).seed(123456).build(), createOutputLayer());
        MultiLayerNetwork wider = new TransferLearning.Builder(net)
                .nOutReplace(0, 9, WeightInit.XAVIER)
                .build();
        String json = wider.getLayerWiseConfigurations().toJson();
        MultiLayerNetwork reread = new MultiLayerNetwork(MultiLayerConfiguration.fromJson(json));
        reread.init();
        assertThat(reread.feedForward(gaussian(1, 2, 3)).get(1).columns()).isEqualTo(9);

        MultiLayerNetwork corrupt =
                new MultiLayerNetwork(MultiLayerConfiguration.fromJson(json.replace("123456", "123457")));
        assertThatThrownBy(corrupt::init).hasMessageContaining("corrupt");
    }

    @Test
    void convolutionalAndRecurrentLayersBelowItLearn() {
        MultiLayerNetwork images = createNetwork(
                InputType.convolutional(5, 4, 2),
                new ConvolutionLayer.Builder(2, 2).nOut(3).build(),
                random(11).build(),
                createOutputLayer());
        double[] filters = flat(images.getLayer(0).params());
        images.fit(gaussian(1, 2, 40).reshape(2, 2, 5, 4), Nd4j.eye(2));
        assertThat(flat(images.getLayer(0).params())).isNotEqualTo(filters);

        MultiLayerNetwork series = createNetwork(
                InputType.recurrent(3),
                new LSTM.Builder().nOut(4).build(),
                random(11).build(),
                new RnnOutputLayer.Builder(LossFunction.MSE)
                        .activation(Activation.IDENTITY)
                        .nOut(1)
                        .build());
        double[] gates = flat(series.getLayer(0).params());
        INDArray mask = Nd4j.createFromArray(new double[][] {{1, 1, 1, 1, 1}, {1, 1, 1, 0, 0}});
        series.fit(gaussian(1, 2, 15).reshape(2, 3, 5), gaussian(2, 2, 5).reshape(2, 1, 5), mask, mask);
        assertThat(flat(series.getLayer(0).params())).isNotEqualTo(gates);
    }

    @Test
    void thawingKeepsTheOutputsAndLetsTheWeightsLearn() {
        MultiLayerNetwork net = createNetwork(
                InputType.feedForward(3),
                new GuidedReluLayer.Builder()
                        .directions(0.5, new double[][] {{1, 2, 0}})
                        .nOut(8)
                        .build(),
                random(7).build(),
                createOutputLayer());
        INDArray x = gaussian(4, 2, 3);
        MultiLayerNetwork thawed = Thaw.randomLayers(net, new Sgd(0.1));
        ComputationGraph graph = Thaw.randomLayers(net.toComputationGraph(), new Sgd(0.1));
        assertThat(thawed.numParams()).isEqualTo(4 * 8 + 9 * 7 + 8 * 2);
        assertThat(flat(thawed.output(x))).containsExactly(flat(net.output(x)), within(1e-12));
        assertThat(flat(graph.outputSingle(x))).containsExactly(flat(net.output(x)), within(1e-12));

        double[] before = flat(thawed.getLayer(0).params());
        thawed.fit(x, Nd4j.eye(2));
        assertThat(flat(thawed.getLayer(0).params())).isNotEqualTo(before);
    }

    @Test
    void rejectsWidthZero() {
        assertThatThrownBy(() -> random(0).build()).isInstanceOf(InvalidInputException.class);
    }

    @Test
    void loadsInAFreshJvmOnOneCore(@TempDir Path directory) throws Exception {
        MultiLayerNetwork net =
                createNetwork(InputType.feedForward(3), random(600).build(), createOutputLayer());
        File file = directory.resolve("net.zip").toFile();
        net.save(file);
        Process process = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:ActiveProcessorCount=1",
                        "-cp",
                        System.getProperty("java.class.path"),
                        PrintOutputs.class.getName(),
                        file.getPath())
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
        String printed = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        assertThat(process.waitFor()).isZero();
        assertThat(printed.lines().mapToDouble(Double::parseDouble).toArray())
                .containsExactly(flat(net.output(gaussian(1, 2, 3))), within(1e-12));
    }

    static final class PrintOutputs {
        public static void main(String[] args) throws Exception {
            MultiLayerNetwork net = MultiLayerNetwork.load(new File(args[0]), false);
            Arrays.stream(flat(net.output(gaussian(1, 2, 3)))).forEach(System.out::println);
        }
    }
}

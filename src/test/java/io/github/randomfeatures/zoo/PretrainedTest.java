package io.github.randomfeatures.zoo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.github.randomfeatures.InvalidInputException;
import io.github.randomfeatures.train.Prediction;
import io.github.randomfeatures.train.Predictor;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.zip.Adler32;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.deeplearning4j.zoo.PretrainedType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** The models in the jar are the fixtures of format 1: if a figure here moves, so would users' saved models. */
class PretrainedTest {
    private static final List<BiPredicate<Integer, Integer>> DIGITS = List.of(
            (y, x) -> Math.abs(Math.hypot((y - 14) / 8.5, (x - 14) / 5.5) - 1) < 0.2,
            (y, x) -> y >= 4 && y < 24 && x >= 13 && x < 16,
            (y, x) ->
                    (y >= 7 && y < 10 && x >= 7 && x < 21) || (y >= 7 && y < 26 && Math.abs(x + y / 2.0 - 23.5) < 1.6));
    private static final List<BiPredicate<Integer, Integer>> CLOTHES = List.of(
            (y, x) -> (x >= 7 && x < 21 && y >= 1) || (x >= 2 && x < 26 && y >= 2 && y < 10),
            (y, x) -> x >= 9 && x < 20 && (y < 8 || Math.abs(x - 14) > 1),
            (y, x) -> (y >= 11 && y < 25) || (y < 11 && Math.abs(Math.hypot(y - 11, x - 14) - 7) < 1));

    /** A zero, a one and a seven; or a T-shirt, trousers and a bag. */
    private static INDArray createImages(Pretrained model) {
        List<BiPredicate<Integer, Integer>> shapes = model.name().startsWith("FASHION") ? CLOTHES : DIGITS;
        float[] pixels = new float[3 * 784];
        for (int j = 0; j < pixels.length; j++) {
            pixels[j] = shapes.get(j / 784).test(j / 28 % 28, j % 28) ? 0.9f : 0;
        }
        return Nd4j.createFromArray(pixels).reshape(3, 1, 28, 28);
    }

    @ParameterizedTest
    @CsvSource({
        "MNIST_CONV, 0, 0, 1.9271, -2.3675, -11.1744",
        "MNIST_CONV, 1, 1, 3.2406, -3.3071, -16.3036",
        "MNIST_CONV, 2, 7, 2.2621, -3.2606, -13.7579",
        "MNIST_RELU, 0, 0, 2.3686, -2.2065, -12.6264",
        "MNIST_RELU, 1, 1, 2.1187, -3.4586, -15.1769",
        "MNIST_RELU, 2, 7, 2.7132, -3.3749, -16.2284",
        "FASHION_MNIST_CONV, 0, 0, 1.9930, -4.8239, -15.4671",
        "FASHION_MNIST_CONV, 1, 1, 2.3062, -3.6037, -13.1025",
        "FASHION_MNIST_CONV, 2, 8, 1.5219, -3.6531, -11.9982",
        "FASHION_MNIST_RELU, 0, 0, 2.0924, -5.7071, -15.0986",
        "FASHION_MNIST_RELU, 1, 1, 2.2681, -4.2256, -13.0074",
        "FASHION_MNIST_RELU, 2, 8, 2.9421, -4.6019, -15.4876",
    })
    void givesThePinnedOutputs(
            Pretrained model, int drawing, int label, double score, double lastScore, double lastLogChance)
            throws IOException {
        MultiLayerNetwork net = model.load();
        double[] scores = net.output(createImages(model)).getRow(drawing).toDoubleVector();
        Prediction prediction = Predictor.of(net).predict(createImages(model)).get(drawing);
        assertThat(prediction.label()).isEqualTo(Integer.toString(label));
        assertThat(new double[] {scores[label], scores[9], Math.log(prediction.probabilities()[9])})
                .containsExactly(new double[] {score, lastScore, lastLogChance}, within(2e-3));
    }

    @ParameterizedTest
    @EnumSource
    void isSmallAndRejectedIfCorrupt(Pretrained model) throws IOException {
        byte[] zip = parseImage(model.getUrl().toString());
        assertThat(zip.length).isLessThan(1_000_000);
        zip[zip.length / 2]++;
        assertThatThrownBy(() -> model.load(zip))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining(model + " is corrupt");
    }

    @Test
    void loadsThroughTheZoo() throws IOException {
        checkZoo(RandomConvNet.builder().build(), Pretrained.MNIST_CONV);
        checkZoo(RandomReluNet.builder().build(), Pretrained.MNIST_RELU);
    }

    private static void checkZoo(RandomFeatureModel zoo, Pretrained model) throws IOException {
        INDArray flat = createImages(model).reshape(3, 784);
        assertThat(zoo.initPretrained(PretrainedType.MNIST).output(flat))
                .isEqualTo(model.load().output(createImages(model)));
        Adler32 checksum = new Adler32();
        checksum.update(parseImage(String.valueOf(zoo.pretrainedUrl(PretrainedType.MNIST))));
        assertThat(zoo.pretrainedChecksum(PretrainedType.MNIST)).isEqualTo(checksum.getValue());
        assertThatThrownBy(zoo::initPretrained)
                .isInstanceOf(UnsupportedOperationException.class)
                .hasMessageContaining("PretrainedType.MNIST");
    }

    private static byte[] parseImage(String url) throws IOException {
        try (InputStream in = URI.create(url).toURL().openStream()) {
            return in.readAllBytes();
        }
    }
}

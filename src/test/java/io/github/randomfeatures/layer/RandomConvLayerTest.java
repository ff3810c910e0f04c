package io.github.randomfeatures.layer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.github.randomfeatures.InvalidInputException;
import io.github.randomfeatures.internal.dl4j.NdArrays;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Precision;
import io.github.randomfeatures.linalg.Vectors;
import io.github.randomfeatures.pipeline.FeaturePipeline;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.deeplearning4j.nn.conf.CNN2DFormat;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.ConvolutionLayer;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.eigen.Eigen;
import org.nd4j.linalg.factory.Nd4j;

class RandomConvLayerTest extends FixedLayerContract {
    @Override
    FixedLayer newLayer() {
        return new RandomConvLayer.Builder(
                        new FilterBank(3, 2, 2, 9, 0.4, 0.1, 1), new FilterBank(2, 3, 2, 4, 0.2, 0.3, 0.7))
                .inputShape(3, 5, 7)
                .seed(11)
                .maxBias(0.5)
                .name("patches")
                .build();
    }

    private static RandomConvLayer fitLayer(FilterBank bank, int channels, int height, int width, INDArray images) {
        RandomConvLayer layer = new RandomConvLayer.Builder(bank)
                .inputShape(channels, height, width)
                .seed(4)
                .build();
        layer.fit(images);
        return layer;
    }

    private static double[][] computeFeatures(RandomConvLayer layer, INDArray images) {
        try (Matrix out = FeaturePipeline.computeFeatures(List.of(layer), NdArrays.asMatrix(images))) {
            return out.toArrays();
        }
    }

    @Property(tries = 60, seed = "1")
    void agreesWithPlainLoops(
            @ForAll @IntRange(min = 1, max = 3) int channels,
            @ForAll @IntRange(min = 1, max = 19) int height,
            @ForAll @IntRange(min = 1, max = 19) int width,
            @ForAll @IntRange(min = 2, max = 5) int patch,
            @ForAll @IntRange(min = 1, max = 7) int grid,
            @ForAll @IntRange(min = 5, max = 19) int resolution) {
        FilterBank bank = new FilterBank(5, patch, grid, resolution, 0.3, 0.2, 1.5);
        INDArray images =
                gaussian(1, 11, (long) channels * height * width).mul(3).add(2);
        RandomConvLayer layer = fitLayer(bank, channels, height, width, images);
        PlainConvolution plain = new PlainConvolution(bank, channels, height, width, flat(images));
        double[][] filters = layer.createFilterMatrix(0, channels * patch * patch);
        double[][] doubles = computeFeatures(layer, images);
        double[][] floats = computeFeatures(layer, images.castTo(DataType.FLOAT));
        for (int i : new int[] {0, 10}) {
            double[] expected = plain.computeFeatures(flat(images.getRow(i)), filters);
            assertThat(doubles[i]).containsExactly(expected, within(1e-10));
            assertThat(floats[i]).containsExactly(expected, within(2e-4));
        }
    }

    @Test
    void fullWhiteningGivesOrthogonalFiltersUncorrelatedResponses() {
        FilterBank bank = new FilterBank(9, 3, 2, 16, 0.5, 0, 1);
        // Running sums make neighbouring pixels alike, as they are in pictures.
        INDArray images = gaussian(1, 40, 12 * 12).add(gaussian(2, 40, 12 * 12).cumsum(1));
        double[][] filters = fitLayer(bank, 1, 12, 12, images).createFilterMatrix(0, 9);
        PlainConvolution plain = new PlainConvolution(bank, 1, 12, 12, flat(images));
        List<double[]> patches = new ArrayList<>();
        for (double[] image : images.toDoubleMatrix()) {
            patches.addAll(plain.extractPatches(image));
        }
        INDArray taps = Nd4j.createFromArray(
                patches.stream().map(patch -> Arrays.copyOf(patch, 9)).toArray(double[][]::new));
        INDArray responses = taps.mmul(Nd4j.createFromArray(Arrays.copyOf(filters, 9)));
        INDArray covariance = responses.transpose().mmul(responses).div(patches.size());
        // A patch without its mean has 8 directions, which share the 9 filters' total variance of 9.
        double[] spectrum = Arrays.stream(flat(Eigen.symmetricGeneralizedEigenvalues(covariance)))
                .sorted()
                .toArray();
        assertThat(spectrum[0]).isCloseTo(0, within(1e-6));
        assertThat(Arrays.copyOfRange(spectrum, 1, 9)).containsExactly(Vectors.createFilled(8, 9 / 8.0), within(0.03));
    }

    @Test
    void aWiderBankExtendsANarrowerOne() {
        INDArray images = gaussian(1, 5, 64);
        double[][] narrow = fitLayer(FilterBank.fine(11), 1, 8, 8, images).createFilterMatrix(0, 9);
        double[][] wide = fitLayer(FilterBank.fine(30), 1, 8, 8, images).createFilterMatrix(0, 9);
        for (int row = 0; row < narrow.length; row++) {
            assertThat(wide[row]).startsWith(narrow[row]);
        }
    }

    @Test
    void aNonFiniteImageDoesNotAffectOthers() {
        INDArray images = gaussian(1, 3, 81);
        for (int grid = 2; grid <= 3; grid++) {
            RandomConvLayer layer = fitLayer(new FilterBank(2, 3, grid, 9, 0.5, 0, 1), 1, 9, 9, images);
            double[][] clean = computeFeatures(layer, images);
            double[][] mixed = computeFeatures(layer, images.dup().putScalar(0, 80, Double.NaN));
            assertThat(mixed[0][0]).isNaN();
            assertThat(mixed[1]).containsExactly(clean[1]);
        }
    }

    @Test
    void blankImagesGiveFiniteFeatures() {
        for (double value : new double[] {0, 0.1, 255}) {
            INDArray blank = Nd4j.valueArrayOf(new long[] {4, 900}, value, DataType.FLOAT);
            RandomConvLayer layer = fitLayer(FilterBank.coarse(3), 1, 30, 30, blank);
            assertThat(Vectors.norm(
                            computeFeatures(layer, blank.add(gaussian(1, 4, 900).castTo(DataType.FLOAT)))[0]))
                    .isBetween(0.0, 10.0);
        }
    }

    @Test
    void samplesImagesFromAllOfSortedData() {
        double[][] pixels = new double[4000][];
        Arrays.setAll(pixels, i -> Vectors.createFilled(4, i < 3000 ? 0 : 1));
        try (Matrix images = Matrix.fromRows(Precision.DOUBLE, pixels)) {
            PatchStatistics statistics =
                    PatchStatistics.compute(List.of(images.sliceRows(0, 700), images.sliceRows(700, 4000)), List.of());
            // Three standard errors of a sample of 512.
            assertThat(statistics.pixelMean()).isCloseTo(0.25, within(0.06));
        }
    }

    @Test
    void takesItsShapeFromAStockConvolutionBelow() {
        RandomConvLayer layer = new RandomConvLayer.Builder(FilterBank.fine(2)).build();
        MultiLayerNetwork net = new MultiLayerNetwork(new NeuralNetConfiguration.Builder()
                .seed(1)
                .list()
                .layer(new ConvolutionLayer.Builder(3, 3).nOut(2).build())
                .layer(layer)
                .layer(new SvmOutputLayer.Builder().nOut(2).build())
                .setInputType(InputType.convolutionalFlat(9, 12, 1))
                .build());
        net.init();
        assertThat(layer.inputShape()).containsExactly(2, 7, 10);
        INDArray images = gaussian(1, 2, 9 * 12).castTo(DataType.FLOAT);
        layer.fit(net.feedForwardToLayer(0, images).get(1));
        double[] before = flat(net.getLayer(0).params());
        net.fit(images, Nd4j.eye(2));
        assertThat(flat(net.getLayer(0).params())).isNotEqualTo(before);
    }

    @Test
    void rejectsAnInvalidShapeWithItsCause() {
        RandomConvLayer.Builder builder = new RandomConvLayer.Builder(FilterBank.coarse(2));
        assertRefused(() -> builder.build().setNIn(InputType.feedForward(64), true), "inputShape");
        assertRefused(() -> builder.build().setNIn(InputType.convolutional(8, 8, 3, CNN2DFormat.NHWC), true), "NCHW");
        assertRefused(() -> builder.inputShape(224, 224, 3).build(), "order channels, height, width");
        assertRefused(() -> builder.inputShape(1, 0, 3).build(), "positive");
        assertRefused(
                () -> builder.inputShape(1, 8, 9).build().setNIn(InputType.convolutional(9, 8, 1), true), "[1, 9, 8]");
        assertRefused(() -> FilterBank.fine(0), "filters");
    }

    private static void assertRefused(ThrowingCallable call, String message) {
        assertThatThrownBy(call).isInstanceOf(InvalidInputException.class).hasMessageContaining(message);
    }
}

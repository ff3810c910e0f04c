package io.github.randomfeatures.zoo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.github.randomfeatures.InvalidInputException;
import io.github.randomfeatures.data.LabelledData;
import io.github.randomfeatures.train.Predictor;
import io.github.randomfeatures.train.Readout;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.nd4j.evaluation.classification.Evaluation;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;

class RandomConvNetTest {
    private static DataSet generateStripes(long seed) {
        return SyntheticImages.generateImages(SyntheticImages.STRIPES, 60, 3, 12, 17, seed);
    }

    private static RandomConvNet.Builder small() {
        return RandomConvNet.builder().width(600);
    }

    private static double computeAccuracy(MultiLayerNetwork net, DataSet test) {
        Evaluation evaluation = new Evaluation();
        evaluation.eval(test.getLabels(), net.output(test.getFeatures()));
        return evaluation.accuracy();
    }

    @ParameterizedTest
    @CsvSource({"1, 28, 28", "3, 12, 17", "1, 5, 90", "3, 70, 50"})
    void learnsTexturesWithNoSettings(int channels, int height, int width) {
        MultiLayerNetwork net = RandomConvNet.builder()
                .build()
                .fit(SyntheticImages.generateImages(SyntheticImages.STRIPES, 60, channels, height, width, 1));
        assertThat(computeAccuracy(
                        net, SyntheticImages.generateImages(SyntheticImages.STRIPES, 60, channels, height, width, 2)))
                .isEqualTo(1);
    }

    @Test
    void distinguishesUniformBrightnessAndColour() {
        SyntheticImages.Pattern brightness = (label, channel, y, x) -> label / 2.0;
        SyntheticImages.Pattern colour = (label, channel, y, x) -> label == channel ? 1 : 0;
        for (SyntheticImages.Pattern pattern : new SyntheticImages.Pattern[] {brightness, colour}) {
            MultiLayerNetwork net = small().build().fit(SyntheticImages.generateImages(pattern, 60, 3, 12, 12, 1));
            assertThat(computeAccuracy(net, SyntheticImages.generateImages(pattern, 60, 3, 12, 12, 2)))
                    .isEqualTo(1);
        }
    }

    @Test
    void flatRowsAndAnotherPixelScaleGiveTheSameScores() {
        DataSet train = generateStripes(1);
        INDArray test = generateStripes(2).getFeatures();
        INDArray expected = small().build().fit(train).output(test);

        DataSet flat = new DataSet(train.getFeatures().reshape(60, -1).mul(255).sub(100), train.getLabels());
        MultiLayerNetwork net = small().inputShape(3, 12, 17).build().fit(flat);
        INDArray actual = net.output(test.reshape(60, -1).mul(255).sub(100));
        assertThat(actual.sub(expected).amaxNumber().doubleValue()).isLessThan(0.01);
    }

    @Test
    void greyImagesNeedNoChannelAxis() {
        DataSet train = SyntheticImages.generateImages(SyntheticImages.STRIPES, 30, 1, 9, 14, 1);
        INDArray planes = train.getFeatures().reshape(30, 9, 14);
        assertThat(small().build().fit(new DataSet(planes, train.getLabels())).output(planes))
                .isEqualTo(small().build().fit(train).output(train.getFeatures()));
    }

    @Test
    void initThenReadoutIsFit() {
        RandomConvNet model =
                small().inputShape(3, 12, 17).numClasses(3).seed(5).build();
        MultiLayerNetwork net = model.init();
        INDArray images = generateStripes(2).getFeatures();
        assertThatThrownBy(() -> net.output(images)).hasMessageContaining("Readout.fit");
        Readout.fit(net, generateStripes(1), model.svm());
        assertThat(net.output(images)).isEqualTo(model.fit(generateStripes(1)).output(images));
        assertThat(net.output(images))
                .isNotEqualTo(small().seed(6).build().fit(generateStripes(1)).output(images));
    }

    @Test
    void fitsRealTargets() {
        SyntheticImages.Pattern brightness = (label, channel, y, x) -> label / 2.0;
        DataSet train = SyntheticImages.generateImages(brightness, 90, 1, 10, 10, 1);
        DataSet test = SyntheticImages.generateImages(brightness, 9, 1, 10, 10, 2);
        MultiLayerNetwork net = small().inputShape(1, 10, 10)
                .build()
                .fit(LabelledData.regression(new DataSet(train.getFeatures(), computeMeanPixel(train))));
        assertThat(net.output(test.getFeatures()).toDoubleVector())
                .containsExactly(computeMeanPixel(test).toDoubleVector(), within(0.15));
    }

    private static INDArray computeMeanPixel(DataSet images) {
        return images.getFeatures().reshape(images.numExamples(), -1).mean(true, 1);
    }

    @Test
    void hasTheStatedWidths() {
        for (RandomConvNet.Size size : RandomConvNet.Size.values()) {
            assertThat(RandomConvNet.builder().size(size).build().init().layerSize(0))
                    .isEqualTo(size == RandomConvNet.Size.WIDE ? 12_624 : 3_104);
        }
        assertThat(small().build().init().layerSize(0)).isEqualTo(582);
    }

    @Test
    void rejectsImagesOfAnotherShapeOnEveryPath() {
        DataSet train = generateStripes(1);
        MultiLayerNetwork net = small().build().fit(train);
        INDArray channelsLast = train.getFeatures().permute(0, 2, 3, 1).dup('c');
        Runnable[] uses = {
            () -> net.output(channelsLast),
            () -> Readout.fit(net, new DataSet(channelsLast, train.getLabels())),
            () -> Predictor.of(net).predict(channelsLast)
        };
        for (Runnable use : uses) {
            assertThatThrownBy(use::run)
                    .isInstanceOf(InvalidInputException.class)
                    .hasMessageContaining("[60, 12, 17, 3]");
        }
        DataSet flat = new DataSet(train.getFeatures().reshape(60, -1), train.getLabels());
        assertThatThrownBy(() -> small().build().fit(flat)).hasMessageContaining("inputShape");
        assertThatThrownBy(() -> small().build().fit(new DataSet(channelsLast, train.getLabels())))
                .hasMessageContaining("channels last");
    }
}

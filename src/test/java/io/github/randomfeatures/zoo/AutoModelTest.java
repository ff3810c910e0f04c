package io.github.randomfeatures.zoo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.github.randomfeatures.data.LabelledData;
import io.github.randomfeatures.data.Labels;
import io.github.randomfeatures.io.DataSource;
import io.github.randomfeatures.layer.ConditioningLayer;
import io.github.randomfeatures.layer.RandomReluLayer;
import io.github.randomfeatures.pipeline.FeaturePipeline;
import io.github.randomfeatures.random.RandomStream;
import io.github.randomfeatures.solver.Loss;
import io.github.randomfeatures.solver.Solution;
import io.github.randomfeatures.solver.Svm;
import io.github.randomfeatures.train.Metrics.Classification;
import io.github.randomfeatures.train.Metrics.Regression;
import io.github.randomfeatures.train.Predictor;
import io.github.randomfeatures.train.Readout;
import io.github.randomfeatures.zoo.AutoModel.Net;
import io.github.randomfeatures.zoo.FittedModel.Neurons;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;

class AutoModelTest {
    private static final AutoModel NARROW = AutoModel.defaults().widths(96);

    private static double[][] generateGaussianRows(long seed, int rowCount, int columnCount) {
        double[][] x = new double[rowCount][columnCount];
        Arrays.stream(x).forEach(RandomStream.of(seed)::fillGaussian);
        return x;
    }

    /** Each row is of class 1 with this chance. */
    private static LabelledData createClassification(double[][] x, ToDoubleFunction<double[]> probability) {
        RandomStream random = RandomStream.of(x.length);
        int[] classes = Arrays.stream(x)
                .mapToInt(row -> random.nextDouble() < probability.applyAsDouble(row) ? 1 : 0)
                .toArray();
        return LabelledData.classification(
                new DataSet(Nd4j.createFromArray(x), Labels.oneHot(classes, 2, DataType.DOUBLE)));
    }

    private static LabelledData createRegression(double[][] x, Function<double[], double[]> function) {
        double[][] y = Arrays.stream(x).map(function).toArray(double[][]::new);
        return LabelledData.regression(new DataSet(Nd4j.createFromArray(x), Nd4j.createFromArray(y)));
    }

    private static Classification evaluateClassifier(FittedModel model, LabelledData test) {
        return (Classification) Predictor.of(model.network()).evaluate(test);
    }

    private static double computeSigmoid(double logit) {
        return 1 / (1 + Math.exp(-logit));
    }

    @Test
    void findsTheTwoColumnsThatMatterAmongTwenty() {
        ToDoubleFunction<double[]> xor = x -> x[3] * x[11] > 0 ? 1 : 0;
        LabelledData train = createClassification(generateGaussianRows(1, 1500, 20), xor);
        LabelledData test = createClassification(generateGaussianRows(2, 2000, 20), xor);

        FittedModel model = NARROW.widths(256).fit(train);

        assertThat(model.layers().neurons()).isNotEqualTo(Neurons.PLAIN);
        assertThat(evaluateClassifier(model, test).accuracy()).isGreaterThan(0.9);
        assertThat(evaluateClassifier(NARROW.widths(256).net(Net.RELU).fit(train), test)
                        .accuracy())
                .isLessThan(0.8);
    }

    @Test
    void randomLabelsGiveAChanceLevelEstimateAndProbabilities() {
        LabelledData train = createClassification(generateGaussianRows(1, 400, 30), x -> 0.5);
        LabelledData test = createClassification(generateGaussianRows(2, 2000, 30), x -> 0.5);
        AutoModel memorising =
                AutoModel.defaults().net(Net.RELU).widths(600).maxBiases(1).cost(100);

        FittedModel overfitted = memorising.fit(train);

        assertThat(evaluateClassifier(overfitted, train).accuracy()).isEqualTo(1);
        for (FittedModel model : List.of(overfitted, NARROW.fit(train))) {
            assertThat(((Classification) model.estimate().metrics()).accuracy()).isLessThan(0.68);
            assertThat(evaluateClassifier(model, test).logLoss()).isLessThan(Math.log(2) + 0.04);
        }
    }

    @Test
    void threeRowsGiveNoCertainty() {
        FittedModel model = NARROW.fit(createClassification(new double[][] {{1}, {2}, {3}}, x -> x[0] == 2 ? 1 : 0));
        assertThat(Predictor.of(model.network()).predict(1.0).probabilities()[0])
                .isBetween(0.3, 0.8);
    }

    @Test
    void calibratesAGuidedNetAtAGivenCost() {
        ToDoubleFunction<double[]> probability = x -> computeSigmoid(3 * x[0] * x[1]);
        FittedModel model = NARROW.cost(2).fit(createClassification(generateGaussianRows(1, 6000, 8), probability));
        assertThat(model.layers().neurons()).isNotEqualTo(Neurons.PLAIN);
        assertThat(evaluateClassifier(model, createClassification(generateGaussianRows(2, 5000, 8), probability))
                        .calibrationError())
                .isLessThan(0.04);
    }

    @Test
    void imagesGetTheConvolutionalNet() {
        double[][] pixels = generateGaussianRows(1, 60, 64);
        Arrays.stream(pixels).filter(x -> x[0] > 0).forEach(x -> Arrays.fill(x, 1, 40, 1));
        LabelledData flat = createClassification(pixels, x -> x[0] > 0 ? 1 : 0);
        LabelledData images = new LabelledData(flat.rows(), flat.schema().withImageShape(1, 8, 8));

        FittedModel model = AutoModel.defaults().widths(194).fit(images);

        assertThat(model.layers().net()).isEqualTo(Net.CONV);
        assertThat(((Classification) model.estimate().metrics()).accuracy()).isGreaterThan(0.9);
        assertThat(Predictor.of(model.network()).isCalibrated()).isTrue();
    }

    @Test
    void everyLossGivesTheTrueProbabilities() {
        LabelledData train = createClassification(generateGaussianRows(1, 6000, 2), x -> computeSigmoid(2 * x[0] - 1));
        for (Loss loss : Loss.values()) {
            FittedModel model = AutoModel.defaults().net(Net.LINEAR).loss(loss).fit(train);
            assertThat(model.solution().loss()).isEqualTo(loss);
            Predictor predictor = Predictor.of(model.network());
            for (double x = -1; x < 2; x += 0.5) {
                assertThat(predictor.predict(x, 0).probabilities()[1])
                        .as("%s", loss)
                        .isCloseTo(computeSigmoid(2 * x - 1), within(0.07));
            }
        }
    }

    @Test
    void balancedWeightsDetectTheRareClassAndKeepItsProbabilities() {
        ToDoubleFunction<double[]> rare = x -> computeSigmoid(2 * x[0] - 4.5);
        LabelledData train = createClassification(generateGaussianRows(1, 4000, 2), rare);
        LabelledData test = createClassification(generateGaussianRows(2, 5000, 2), rare);
        AutoModel linear = AutoModel.defaults().net(Net.LINEAR);

        FittedModel balanced = linear.balanced(true).fit(train);

        assertThat(evaluateClassifier(linear.fit(train), test).perClass().get(1).recall())
                .isLessThan(0.4);
        assertThat(evaluateClassifier(balanced, test).perClass().get(1).recall())
                .isGreaterThan(0.7);
        assertThat(Predictor.of(balanced.network()).predict(1.5, 0).probabilities()[1])
                .isCloseTo(computeSigmoid(-1.5), within(0.06));
    }

    @Test
    void fitsTargetsOfVeryDifferentSizes() {
        Function<double[], double[]> function = x -> new double[] {1e6 * x[0], 1e-3 * Math.abs(x[1])};
        FittedModel model = NARROW.fit(createRegression(generateGaussianRows(1, 600, 3), function));
        Regression errors = (Regression)
                Predictor.of(model.network()).evaluate(createRegression(generateGaussianRows(2, 500, 3), function));
        assertThat(errors.perTarget()).allMatch(target -> target.r2() > 0.97);
    }

    @Test
    void keepsTheDigitsOfAColumnFarFromZero() {
        double[][] x = generateGaussianRows(1, 300, 2);
        Arrays.stream(x).forEach(row -> row[0] += 1.7e9);
        FittedModel model = NARROW.fit(createClassification(x, row -> row[0] > 1.7e9 ? 1 : 0));
        assertThat(((Classification) model.estimate().metrics()).accuracy()).isGreaterThan(0.9);
    }

    @Test
    void usesSpecifiedSettingsUnchanged() {
        FittedModel model = AutoModel.defaults()
                .net(Net.RELU)
                .widths(40, 30)
                .maxBiases(0.25, 3)
                .loss(Loss.HINGE)
                .cost(0.5)
                .fit(createClassification(generateGaussianRows(1, 200, 40), x -> x[0] > 0 ? 1 : 0));

        assertThat(FeaturePipeline.extractLeading(model.network()).layers())
                .extracting(layer -> List.of(layer.getClass(), layer.getNOut()))
                .containsExactly(
                        List.of(ConditioningLayer.class, 40L),
                        List.of(RandomReluLayer.class, 40L),
                        List.of(RandomReluLayer.class, 30L));
        assertThat(((RandomReluLayer) model.network().getLayer(2).conf().getLayer()).getMaxBias())
                .isEqualTo(3);
        assertThat(model.solution().loss()).isEqualTo(Loss.HINGE);
        assertThat(model.solution().cost()).isEqualTo(0.5);
    }

    @Test
    void theBareSolverFindsTheBoundaryBetweenTwoRows() {
        FittedModel model = AutoModel.defaults()
                .net(Net.LINEAR)
                .scaling(Scaling.NONE)
                .loss(Loss.HINGE)
                .cost(100)
                .tolerance(1e-9)
                .fit(createClassification(new double[][] {{1000}, {1002}}, x -> x[0] > 1001 ? 1 : 0));

        assertThat(model.solution().weights()[0][0]).isCloseTo(1, within(1e-6));
        assertThat(model.solution().intercepts()[0]).isCloseTo(-1001, within(1e-3));
        assertThat(model.estimate()).isNull();
    }

    @Test
    void batchingAndTheEstimateDoNotChangeTheModel() {
        LabelledData data = createClassification(generateGaussianRows(1, 700, 5), x -> computeSigmoid(3 * x[0] * x[1]));
        FittedModel whole = NARROW.fit(data);
        FittedModel streamed =
                NARROW.estimate(false).fit(DataSource.of(data).iterator(33, DataType.DOUBLE), data.schema());

        assertThat(streamed.layers()).isEqualTo(whole.layers());
        assertThat(streamed.solution().objective() / whole.solution().objective())
                .isCloseTo(1, within(1e-4));
    }

    @Test
    void rowsBeyondTheGramMatrixReachTheGeneralSolversObjective() {
        LabelledData data =
                createClassification(generateGaussianRows(1, 60_000, 3), x -> computeSigmoid(3 * x[0] * x[1] - 2));
        FittedModel model = NARROW.widths(32).loss(Loss.SQUARED).balanced(true).fit(data);
        Solution streamed = model.solution();
        double ones = Labels.findRowIndices(Labels.classes(data.rows()), 1).length;
        Svm same = Svm.defaults().tolerance(1e-6).classWeights(30_000 / (60_000 - ones), 30_000 / ones);

        Solution general = Readout.fit(model.network(), data.rows(), same);

        assertThat(streamed.method()).contains("Gram");
        assertThat(streamed.objective() / general.objective()).isBetween(1 - 1e-5, 1 + streamed.relativeGap() + 1e-5);
        assertThat(((Classification) model.estimate().metrics()).calibrationError())
                .isLessThan(0.05);
    }

    @Test
    void oneSeedDrawsTheZoosLayers() {
        LabelledData data = createClassification(generateGaussianRows(1, 50, 3), x -> 0.5);
        FittedModel model =
                NARROW.net(Net.RELU).widths(9, 7).maxBiases(1).cost(1).seed(5).fit(data);
        assertThat(FeaturePipeline.extractLeading(model.network()).layers().subList(1, 3))
                .isEqualTo(FeaturePipeline.extractLeading(RandomReluNet.builder()
                                .widths(9, 7)
                                .seed(5)
                                .build()
                                .fit(data))
                        .layers()
                        .subList(1, 3));
    }

    /** Tiny sets, with classes that have one row or none, and columns that never vary. */
    @Property(tries = 40, seed = "1")
    void fitsAnySmallSet(
            @ForAll long seed,
            @ForAll @IntRange(min = 2, max = 60) int rowCount,
            @ForAll @IntRange(min = 2, max = 6) int count,
            @ForAll Loss loss,
            @ForAll boolean lossGiven,
            @ForAll boolean constant,
            @ForAll boolean balanced) {
        RandomStream random = RandomStream.of(seed);
        int[] classes = new int[rowCount];
        Arrays.setAll(classes, i -> i < 2 ? i : random.nextInt(1 + random.nextInt(count)));
        double[][] x = constant ? new double[rowCount][2] : generateGaussianRows(seed, rowCount, 1 + random.nextInt(3));
        LabelledData data = LabelledData.classification(
                new DataSet(Nd4j.createFromArray(x), Labels.oneHot(classes, count, DataType.DOUBLE)));
        AutoModel settings = AutoModel.defaults().widths(16).balanced(balanced);

        FittedModel model = (lossGiven ? settings.loss(loss) : settings).fit(data);

        assertThat(model.solution().converged()).as(model.solution().advice()).isTrue();
        assertThat(evaluateClassifier(model, data).rows()).isEqualTo(rowCount);
    }

    @Test
    void rejectsInvalidDataAndSettings() {
        LabelledData data = createClassification(generateGaussianRows(1, 50, 2), x -> 0.5);
        assertThatThrownBy(() -> NARROW.fit(createClassification(generateGaussianRows(1, 50, 2), x -> 1)))
                .hasMessageContaining("at least two");
        assertThatThrownBy(() -> NARROW.net(Net.LINEAR).fit(data)).hasMessageContaining("no random layer");
        assertThatThrownBy(() -> NARROW.net(Net.CONV).fit(data)).hasMessageContaining("kind [IMAGE]");
        assertThatThrownBy(() -> NARROW.maxBiases(1, 2).fit(data)).hasMessageContaining("2 maximal biases for 1");
        assertThatThrownBy(() -> NARROW.loss(Loss.HINGE).fit(createRegression(generateGaussianRows(1, 50, 2), x -> x)))
                .hasMessageContaining("squared loss");
        assertThatThrownBy(() -> NARROW.widths(2_000_000_000).fit(data)).hasMessageContaining("memory");
    }

    @Test
    void interruptingCancelsTheTuning() {
        AutoModel interrupted =
                NARROW.progress((stage, fraction) -> Thread.currentThread().interrupt());
        try {
            assertThatThrownBy(() -> interrupted.fit(createClassification(generateGaussianRows(1, 200, 2), x -> 0.5)))
                    .isInstanceOf(CancellationException.class);
        } finally {
            assertThat(Thread.interrupted()).isTrue();
        }
    }
}

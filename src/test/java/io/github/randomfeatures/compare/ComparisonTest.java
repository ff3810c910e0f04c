package io.github.randomfeatures.compare;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.github.randomfeatures.compare.Verdict.Outcome;
import io.github.randomfeatures.data.LabelledData;
import io.github.randomfeatures.data.Labels;
import io.github.randomfeatures.data.Synthetic;
import io.github.randomfeatures.geometry.Separability;
import io.github.randomfeatures.layer.ConditioningLayer;
import io.github.randomfeatures.layer.RandomReluLayer;
import io.github.randomfeatures.layer.SvmOutputLayer;
import io.github.randomfeatures.limits.HardClass;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.random.RandomStream;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.DenseLayer;
import org.deeplearning4j.nn.conf.layers.OutputLayer;
import org.deeplearning4j.nn.graph.ComputationGraph;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.deeplearning4j.nn.weights.WeightInit;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.config.Adam;

class ComparisonTest {
    private static final DataSet MOONS = Synthetic.moons().sample(400, 1);

    @Test
    void withholdsRandomWinWhileLearnedArmsImprove() {
        Synthetic spirals = Synthetic.named("spirals");
        ComparisonResult result = configureShortRun(Comparison.on(spirals.train(1)), 40)
                .test(spirals.test(1).orElseThrow())
                .widths(16, 512)
                .run();
        Verdict verdict = result.verdict();
        assertThat(verdict.outcomeWithinBudget()).isEqualTo(Outcome.RANDOM_WINS);
        assertThat(verdict.outcome()).as("40 steps are too few to converge").isEqualTo(Outcome.INCOMPLETE);
        assertThat(verdict.evidence()).startsWith("Within this budget");
        assertThat(verdict.atConvergence()).contains("unknown", "learned 16-16 could still improve");
        assertThat(verdict.advice()).contains("--budget " + verdict.rerun().budgetSeconds() + " --steps 1500");
        assertThat(result.notes()).isEmpty();
        ArmResult wideArm = result.arm("random 512");
        assertThat(wideArm.score().lower()).isGreaterThan(0.98);
        assertThat(wideArm.footprint())
                .isEqualTo(new ArmResult.Footprint(513, 4 * (513 + 3 * 512), 4 * (513 + 803 * 512)));
        assertThat(wideArm.layers())
                .extracting(ArmResult.LayerSeparation::verdict)
                .containsExactly(Separability.Verdict.OVERLAPPING, Separability.Verdict.SEPARABLE);
        assertThat(wideArm.byRows()).extracting(ArmResult.Point::x).containsExactly(50.0, 200.0, 800.0);
    }

    @Test
    void recommendsRandomFeaturesOnlyIfEveryLearnedArmConverged() {
        Comparison comparison =
                configureShortRun(Comparison.on(createSeparableRows()), 60).widths(16);
        Verdict settled = comparison.run().verdict();
        assertThat(settled.outcome()).isEqualTo(Outcome.RANDOM_SUFFICES);
        assertThat(settled.atConvergence()).contains("had stopped improving");
        assertThat(settled.rerun()).isNull();

        Verdict cutShort = comparison.arm(createCutShortArm()).run().verdict();
        assertThat(cutShort.outcomeWithinBudget()).isEqualTo(Outcome.RANDOM_SUFFICES);
        assertThat(cutShort.outcome()).isEqualTo(Outcome.INCOMPLETE);
        assertThat(cutShort.atConvergence()).contains("slow ran out of time");
        assertThat(cutShort.rerun()).isEqualTo(new Verdict.Rerun(7_200, 60));
    }

    @Test
    void recommendsNearPerfectRandomFeaturesDespiteImprovingArm() {
        Verdict verdict = configureShortRun(Comparison.on(createSeparableRows()), 60)
                .test(createSeparableRows())
                .widths(16)
                .arm(Arm.trained("untrained", ComparisonTest::createConstantNetwork, 1e-9))
                .run()
                .verdict();
        assertThat(verdict.outcome()).isEqualTo(Outcome.RANDOM_SUFFICES);
        assertThat(verdict.atConvergence()).contains("within one point of 100%");
    }

    @Test
    void withholdsRandomWinIfLearnedArmFails() {
        Verdict verdict = configureShortRun(Comparison.on(createSeparableRows()), 60)
                .widths(16)
                .arm(Arm.features("broken", (train, seed) -> rows -> rows.div(0))
                        .as(Arm.Kind.LEARNED))
                .run()
                .verdict();
        assertThat(verdict.outcome()).isEqualTo(Outcome.INCOMPLETE);
        assertThat(verdict.advice()).isEqualTo("Fix the failure that the notes report.");
        assertThat(verdict.rerun()).isNull();
    }

    @Test
    void reportsLearnedWinOnSparseParity() {
        ComparisonResult result = configureShortRun(
                        Comparison.on(HardClass.sparseParities(24, 3).sample(3_000, 1)), 300)
                .widths(48)
                .run();
        assertThat(result.verdict().outcome()).isEqualTo(Outcome.LEARNED_WINS);
        assertThat(result.verdict().advantage().lower()).isGreaterThan(0.2);
        assertThat(result.arm("learned 48 + SVM").getLastLayerMargin())
                .isGreaterThan(result.arm("random 48").getLastLayerMargin());
    }

    @Test
    void initialisesLearnedArmFromRandomWeights() {
        Split split = Split.create(LabelledData.classification(MOONS), null, 0.2, 1);
        NetworkAdapter frozen = NetworkAdapter.create(
                Architectures.createRandomNetwork(split.getEncoding(), InputForm.CONDITIONED, 5, 8, 8),
                InputForm.CONDITIONED,
                split.train());
        NetworkAdapter thawed = NetworkAdapter.create(
                Architectures.createLearnedNetwork(split.getEncoding(), 5, 8, 8), InputForm.CONDITIONED, split.train());
        try (Matrix expected = frozen.computeFeatures(split.test());
                Matrix actual = thawed.computeFeatures(split.test())) {
            assertThat(actual.getRow(3)).containsExactly(expected.getRow(3), within(1e-6));
        }
        assertThat(thawed.countWeights()).isEqualTo(frozen.countWeights()).isEqualTo(thawed.countHiddenParameters());
    }

    @Test
    void reportsReproducibleRmseInTargetUnits() {
        INDArray x = MOONS.getFeatures();
        double[][] y = Arrays.stream(x.toDoubleMatrix())
                .map(row -> new double[] {1e6 + 1_000 * Math.abs(row[0])})
                .toArray(double[][]::new);
        Comparison comparison = configureShortRun(
                        Comparison.on(LabelledData.regression(new DataSet(x, Nd4j.createFromArray(y)))), 40)
                .widths(32)
                .seeds(0, 7);
        ComparisonResult result = comparison.run();
        double targetDeviation = Nd4j.createFromArray(y).stdNumber().doubleValue();
        assertThat(result.arm(ComparisonResult.CONSTANT).score().value())
                .isBetween(0.8 * targetDeviation, 1.2 * targetDeviation);
        assertThat(result.arm("learned 32 + SVM").score().upper()).isLessThan(0.2 * targetDeviation);
        assertThat(result.arm("random 32").seeds()).hasSize(2);
        assertThat(comparison.run().arms().stream().map(ArmResult::seeds))
                .containsExactlyElementsOf(
                        result.arms().stream().map(ArmResult::seeds).toList());
    }

    @Test
    void addsConvolutionalArmsForImages() {
        RandomStream random = RandomStream.of(1);
        int[] classes = IntStream.range(0, 100).map(i -> i % 2).toArray();
        float[] pixels = new float[100 * 144];
        for (int i = 0; i < pixels.length; i++) {
            int stripe = classes[i / 144] == 0 ? i % 12 : i % 144 / 12;
            pixels[i] = (float) (stripe % 2 + 0.3 * random.nextGaussian());
        }
        DataSet stripes = new DataSet(
                Nd4j.createFromArray(pixels).reshape(100, 1, 12, 12), Labels.oneHot(classes, 2, DataType.FLOAT));
        ComparisonResult result =
                configureShortRun(Comparison.on(stripes), 20).widths(8).run();
        assertThat(result.notes()).isEmpty();
        assertThat(result.arm("random conv").score().value()).isEqualTo(1);
        assertThat(result.arm("learned CNN").score().value()).isEqualTo(1);
    }

    @Test
    void runsCustomArmsAndIsolatesFailures() {
        ComparisonResult result = configureShortRun(Comparison.on(MOONS), 20)
                .widths(4)
                .arm(Arm.trained("graph", ComparisonTest::createGraph, 0.05))
                .arm(Arm.frozen("wide", ComparisonTest::createFrozenNetwork).as(Arm.Kind.RANDOM))
                .arm(Arm.features("raw", (train, seed) -> rows -> rows))
                .arm(Arm.features("broken", (train, seed) -> rows -> rows.div(0)))
                .run();
        assertThat(result.verdict().bestRandom()).isEqualTo("wide");
        assertThat(result.arm("graph + SVM").footprint().trainedParameters()).isEqualTo(3 * 16 + 17);
        assertThat(result.arm("graph").score().value()).isGreaterThan(0.8);
        assertThat(result.arm("raw").score().value())
                .isCloseTo(result.arm(ComparisonResult.LINEAR).score().value(), within(0.05));
        assertThat(result.notes())
                .anyMatch(note -> note.startsWith("The arm broken failed: the extracted features: row 1"));
        assertThatThrownBy(() -> Comparison.on(MOONS)
                        .arm(Arm.frozen("linear", ComparisonTest::createFrozenNetwork))
                        .run())
                .hasMessageContaining("two arms");
    }

    @Test
    void returnsFinishedArmsAfterInterrupt() {
        Thread caller = Thread.currentThread();
        ComparisonResult result = configureShortRun(Comparison.on(MOONS), 20)
                .widths(4)
                .arm(Arm.features("last", (train, seed) -> {
                    caller.interrupt();
                    return ComparisonTest::blockUntilInterrupted;
                }))
                .run();
        assertThat(Thread.interrupted()).isTrue();
        assertThat(result.interrupted()).isTrue();
        assertThat(result.arm(ComparisonResult.CONSTANT).score().value()).isCloseTo(0.5, within(0.05));
        assertThat(result.notes()).anyMatch(note -> note.startsWith("An interruption"));
    }

    @Test
    void stopsBlockedArmAtTimeBudget() {
        ComparisonResult result = configureShortRun(Comparison.on(MOONS), 20)
                .widths(4)
                .budget(Duration.ofMillis(500))
                .arm(Arm.features("endless", (train, seed) -> ComparisonTest::blockUntilInterrupted))
                .run();
        assertThat(result.interrupted()).isFalse();
        assertThat(result.notes()).anyMatch(note -> note.startsWith("There is no result") && note.contains("endless"));
    }

    /** Creates two well-separated classes, on which every arm reaches a validation error of 0. */
    private static DataSet createSeparableRows() {
        int[] classes = IntStream.range(0, 2_000).map(i -> i % 2).toArray();
        double[][] features = IntStream.range(0, classes.length)
                .mapToObj(i -> new double[] {100 * classes[i] + i % 7, 100 * classes[i] + i % 11})
                .toArray(double[][]::new);
        return new DataSet(Nd4j.createFromArray(features), Labels.oneHot(classes, 2, DataType.FLOAT));
    }

    /** Creates a learned arm whose own time budget has already expired. */
    private static Arm createCutShortArm() {
        Arm arm = Arm.trained("slow", ComparisonTest::createGraph, 0.05);
        return new Arm(arm.label, (job, budget) -> arm.fitter.fit(job, TimeBudget.startTimer(0)));
    }

    /** Creates a network whose zero hidden weights keep its validation error at one half. */
    private static MultiLayerNetwork createConstantNetwork(long seed) {
        return new MultiLayerNetwork(new NeuralNetConfiguration.Builder()
                .seed(seed)
                .weightInit(WeightInit.ZERO)
                .list()
                .layer(new DenseLayer.Builder()
                        .nOut(2)
                        .activation(Activation.RELU)
                        .build())
                .layer(new OutputLayer.Builder().nOut(2).build())
                .setInputType(InputType.feedForward(2))
                .build());
    }

    private static Comparison configureShortRun(Comparison comparison, int stepCount) {
        return comparison.seeds(1).steps(stepCount).budget(Duration.ofHours(1));
    }

    private static INDArray blockUntilInterrupted(INDArray rows) {
        while (!Thread.currentThread().isInterrupted()) {
            LockSupport.park();
        }
        return rows;
    }

    private static ComputationGraph createGraph(long seed) {
        return new ComputationGraph(new NeuralNetConfiguration.Builder()
                .seed(seed)
                .updater(new Adam())
                .graphBuilder()
                .addInputs("in")
                .addLayer(
                        "hidden",
                        new DenseLayer.Builder()
                                .nOut(16)
                                .activation(Activation.TANH)
                                .build(),
                        "in")
                .addLayer("out", new OutputLayer.Builder().nOut(2).build(), "hidden")
                .setOutputs("out")
                .setInputTypes(InputType.feedForward(2))
                .build());
    }

    private static MultiLayerNetwork createFrozenNetwork(long seed) {
        return new MultiLayerNetwork(new NeuralNetConfiguration.Builder()
                .seed(seed)
                .list()
                .layer(new ConditioningLayer.Builder().build())
                .layer(new RandomReluLayer.Builder().nOut(128).build())
                .layer(new SvmOutputLayer.Builder().nOut(2).build())
                .setInputType(InputType.feedForward(2))
                .build());
    }
}

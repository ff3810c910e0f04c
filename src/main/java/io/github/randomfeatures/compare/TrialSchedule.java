package io.github.randomfeatures.compare;

import io.github.randomfeatures.compare.Arm.Kind;
import io.github.randomfeatures.compare.Arm.Label;
import io.github.randomfeatures.compare.ArmResult.Footprint;
import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.zoo.RandomConvNet;
import io.github.randomfeatures.zoo.RandomSeriesNet;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The fits of a comparison, ordered so that those which the verdict needs run before the time budget expires. */
final class TrialSchedule {
    private static final double[] SHALLOW_RATES = {1e-2, 3e-2, 1e-1};
    private static final double[] DEEP_RATES = {1e-2, 3e-3, 3e-2};
    /** The CNN is limited by time, and benefits more from additional steps than from a learning rate search. */
    private static final double[] CONVOLUTIONAL_RATES = {3e-3};
    /** The training row count is divided by each of these for the points of the learning curve. */
    private static final int[] LEARNING_CURVE_DIVISORS = {16, 4};

    /** The labels of all arms, in report order. */
    final List<Label> labels = new ArrayList<>();

    final List<Job> jobs = new ArrayList<>();
    /** The pairs of arms that differ in only one respect. */
    final List<Pair> pairs = new ArrayList<>();

    private final int stepCount;

    /** One fit. A {@code stepCount} of 0 selects the arm's default number of gradient descent steps. */
    record Job(Arm arm, Split split, long seed, int stepCount, Purpose purpose) {}

    enum Purpose {
        FIRST_SEED,
        ADDITIONAL_SEED,
        LEARNING_CURVE
    }

    record Pair(String first, String second) {}

    /** Creates the schedule. {@code widths} must be in ascending order. */
    TrialSchedule(Split split, int[] widths, long[] seeds, int stepCount, List<Arm> customArms) {
        this.stepCount = stepCount;
        int medianWidth = widths[(widths.length - 1) / 2];
        int maxWidth = widths[widths.length - 1];
        Arm constant = createConstantArm();
        Arm linear = createLinearArm();
        List<Arm> random = IntStream.of(1, 2)
                .boxed()
                .flatMap(depth -> Arrays.stream(widths).mapToObj(width -> createRandomArm(width, depth)))
                .toList();
        Arm widestRandom = random.get(widths.length - 1);
        List<Arm> learned = List.of(createLearnedArm(medianWidth, 1), createLearnedArm(medianWidth, 2));
        List<Arm> convolutional = split.getEncoding().isImages()
                ? List.of(createRandomConvArm(), createCnnArm())
                : split.getEncoding().isSeries() ? List.of(createRandomSeriesArm(), createSeriesCnnArm()) : List.of();
        Stream.of(List.of(constant, linear), random, learned, convolutional, customArms)
                .flatMap(List::stream)
                .forEach(this::registerArm);
        for (int depth = 1; depth <= 2; depth++) {
            pairs.add(new Pair(
                    formatArmName("learned", medianWidth, depth), formatArmName("random", medianWidth, depth)));
        }
        if (!convolutional.isEmpty()) {
            pairs.add(new Pair(
                    convolutional.get(1).toString(), convolutional.get(0).toString()));
        }
        pairs.add(new Pair(formatArmName("random", maxWidth, 2), formatArmName("random", maxWidth, 1)));

        List<Arm> priorityArms = Stream.of(
                        List.of(learned.get(0), widestRandom), convolutional, List.of(learned.get(1)), customArms)
                .flatMap(List::stream)
                .toList();
        List<Arm> remainingArms =
                random.stream().filter(arm -> !priorityArms.contains(arm)).toList();
        // The narrowest arm is fast, and provides a random result even if the wide arms do not finish.
        addJobs(List.of(constant, linear, remainingArms.get(0)), split, seeds[0], Purpose.FIRST_SEED);
        addJobs(priorityArms, split, seeds[0], Purpose.FIRST_SEED);
        addJobs(remainingArms.subList(1, remainingArms.size()), split, seeds[0], Purpose.FIRST_SEED);
        for (int divisor : LEARNING_CURVE_DIVISORS) {
            Split subsample = split.truncateTrainingRows(split.train().getRowCount() / divisor);
            if (subsample.train().getRowCount() >= Split.MIN_ROWS && subsample.canTrain()) {
                addJobs(List.of(linear, widestRandom, learned.get(0)), subsample, seeds[0], Purpose.LEARNING_CURVE);
            }
        }
        for (List<Arm> arms : List.of(priorityArms, remainingArms)) {
            Arrays.stream(seeds).skip(1).forEach(seed -> addJobs(arms, split, seed, Purpose.ADDITIONAL_SEED));
        }
        Set<String> names = new HashSet<>();
        labels.forEach(label -> Checks.require(names.add(label.name()), "two arms have the name \"%s\"", label.name()));
    }

    private void registerArm(Arm arm) {
        labels.add(arm.label);
        if (arm.isTrained()) {
            labels.add(arm.label.createSvmLabel());
            pairs.add(new Pair(arm.label.createSvmLabel().name(), arm.label.name()));
        }
    }

    private void addJobs(List<Arm> arms, Split split, long seed, Purpose purpose) {
        arms.forEach(arm -> jobs.add(new Job(arm, split, seed, stepCount, purpose)));
    }

    private static Arm createConstantArm() {
        return new Arm(new Label(ComparisonResult.CONSTANT, Kind.BASELINE), (job, budget) -> {
            Split split = job.split();
            double[] constantOutput = split.getEncoding().computeConstantOutput();
            Function<RowView, double[][]> predict = rows ->
                    Collections.nCopies(rows.getRowCount(), constantOutput).toArray(double[][]::new);
            ValidationScore score = ValidationScore.compute(split.validation(), predict.apply(split.validation()));
            return new TrialModel(predict, null, score, Footprint.countFloatBytes(0, 0, 0), 0, "", false, null);
        });
    }

    private static Arm createLinearArm() {
        return Arm.createSvmArm(
                new Label(ComparisonResult.LINEAR, Kind.BASELINE),
                (split, seed) -> NetworkAdapter.create(
                        Architectures.createRandomNetwork(split.getEncoding(), InputForm.CENTRED, seed),
                        InputForm.CENTRED,
                        split.train()));
    }

    private static Arm createRandomArm(int width, int depth) {
        return Arm.createSvmArm(
                createLabel("random", Kind.RANDOM, width, depth),
                (split, seed) -> NetworkAdapter.create(
                        Architectures.createRandomNetwork(
                                split.getEncoding(), InputForm.CONDITIONED, seed, repeatWidth(width, depth)),
                        InputForm.CONDITIONED,
                        split.train()));
    }

    private static Arm createLearnedArm(int width, int depth) {
        return new Arm(
                createLabel("learned", Kind.LEARNED, width, depth),
                new GradientDescentFitter(
                        job -> NetworkAdapter.create(
                                Architectures.createLearnedNetwork(
                                        job.split().getEncoding(), job.seed(), repeatWidth(width, depth)),
                                InputForm.CONDITIONED,
                                job.split().train()),
                        depth == 1 ? SHALLOW_RATES : DEEP_RATES,
                        256,
                        20,
                        1_500));
    }

    private static Arm createRandomConvArm() {
        return Arm.createSvmArm(new Label("random conv", Kind.RANDOM), (split, seed) -> {
            long[] shape = split.getEncoding().getExampleShape(InputForm.IMAGES);
            RandomConvNet zoo = RandomConvNet.builder()
                    .inputShape((int) shape[0], (int) shape[1], (int) shape[2])
                    .seed(seed)
                    .build();
            return NetworkAdapter.create(zoo.init(), InputForm.IMAGES, split.train());
        });
    }

    private static Arm createCnnArm() {
        return new Arm(
                new Label("learned CNN", Kind.LEARNED),
                new GradientDescentFitter(
                        job -> NetworkAdapter.create(
                                Architectures.createCnn(job.split().getEncoding(), job.seed()),
                                InputForm.CENTRED,
                                job.split().train()),
                        CONVOLUTIONAL_RATES,
                        128,
                        6,
                        600));
    }

    private static Arm createRandomSeriesArm() {
        return Arm.createSvmArm(new Label("random conv", Kind.RANDOM), (split, seed) -> {
            long[] shape = split.getEncoding().getExampleShape(InputForm.ORIGINAL);
            RandomSeriesNet zoo = RandomSeriesNet.builder()
                    .inputShape((int) shape[0], (int) shape[1])
                    .seed(seed)
                    .build();
            return NetworkAdapter.create(zoo.init(), InputForm.ORIGINAL, split.train());
        });
    }

    private static Arm createSeriesCnnArm() {
        return new Arm(
                new Label("learned CNN", Kind.LEARNED),
                new GradientDescentFitter(
                        job -> NetworkAdapter.create(
                                Architectures.createSeriesCnn(job.split().getEncoding(), job.seed()),
                                InputForm.CENTRED,
                                job.split().train()),
                        CONVOLUTIONAL_RATES,
                        32,
                        20,
                        600));
    }

    private static Label createLabel(String prefix, Kind kind, int width, int depth) {
        return new Label(
                formatArmName(prefix, width, depth), kind, prefix + (depth == 1 ? ", 1 layer" : ", 2 layers"), width);
    }

    private static String formatArmName(String prefix, int width, int depth) {
        return prefix + " " + (depth == 1 ? width : width + "-" + width);
    }

    private static int[] repeatWidth(int width, int depth) {
        return IntStream.range(0, depth).map(layer -> width).toArray();
    }
}

package io.github.randomfeatures.family.dense;

import io.github.randomfeatures.data.InputKind;
import io.github.randomfeatures.data.RowBatch;
import io.github.randomfeatures.data.RowSource;
import io.github.randomfeatures.data.Schema;
import io.github.randomfeatures.data.TargetEncoding;
import io.github.randomfeatures.layer.ReluStack;
import io.github.randomfeatures.linalg.Vectors;
import io.github.randomfeatures.solver.Svm;
import io.github.randomfeatures.training.LocalBackend;
import io.github.randomfeatures.training.OutputLayerTrainer;
import io.github.randomfeatures.tuning.Architecture;
import io.github.randomfeatures.tuning.FitMemory;
import io.github.randomfeatures.tuning.InputScaling;
import io.github.randomfeatures.tuning.OutputLayerSearch;
import io.github.randomfeatures.tuning.TuningOptions;
import io.github.randomfeatures.tuning.TuningSample;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.jspecify.annotations.Nullable;
import org.nd4j.shade.guava.collect.Iterables;

/** Chooses the scaling, projection, neurons, maximum bias and width of a dense network, one after another. */
final class ArchitectureSearch {
    private static final int TRIAL_WIDTH = 512;
    private static final int DEFAULT_WIDTH = 2048;

    /** With at most this many rows and columns, trials are fast even at the default width. */
    private static final int MAX_SMALL_SIZE = 1000;

    /** From this many rows on, a further trial costs little compared with a wrong choice. */
    private static final int MIN_LARGE_ROW_COUNT = 40_000;

    private static final int MIN_PROJECTED_INPUT_COUNT = 32;
    private static final int MAX_PROJECTED_INPUT_COUNT = 1024;
    private static final int MAX_COMPONENT_COUNT = 64;
    private static final int DOMINANT_COLUMN_DIVISOR = 256;
    private static final int MAX_GUIDE_ROUND_COUNT = 6;

    /** A round of guiding that lowers the loss by less than this fraction is the last. */
    private static final double MIN_ROUND_GAIN = 0.025;

    /** A candidate whose loss is within this factor of the lowest may become the best once it is guided. */
    private static final double MAX_CONTENDING_RATIO = 1.1;

    /** Differences between classifiers whose losses are well below this do not matter. */
    private static final double NEGLIGIBLE_LOSS = 0.2;

    private static final long MAX_FEATURE_VALUE_COUNT = 1L << 30;

    private final DenseFamily family;
    private final TuningSample sample;
    private final Schema schema;
    private final TuningOptions options;
    private final CandidateEvaluator evaluator;

    /** Whether sparse neurons won the first round of guiding; null before that round. */
    private @Nullable Boolean prefersSparseNeurons;

    ArchitectureSearch(DenseFamily family, TuningSample sample, TuningOptions options, CandidateEvaluator evaluator) {
        this.family = family;
        this.sample = sample;
        this.options = options;
        this.evaluator = evaluator;
        schema = sample.getSchema();
    }

    Architecture selectArchitecture() {
        List<InputScaling> scalings = family.listScalings(schema, options);
        if (TuningSample.isWideSparse(sample.getStatistics())) {
            return createUntunedArchitecture(scalings.size() == 1 ? scalings.get(0) : selectSparseScaling());
        } else if (!family.searchesLayers(schema, options) || !evaluator.canValidate(false)) {
            return createUntunedArchitecture(scalings.get(0));
        }
        List<Trial> plainTrials = new ArrayList<>();
        for (InputScaling scaling : scalings) {
            if (scalings.size() == 1 || InputStage.isApplicable(scaling, sample.getInputMoments())) {
                plainTrials.add(evaluator.evaluateAtBestCost(
                        createTrialCandidate(scaling), Iterables.getLast(plainTrials, null)));
            }
        }
        Trial best = selectBestTrial(plainTrials);
        if (!best.candidate().isLinear()) {
            best = selectMaxBias(selectNeurons(Stream.concat(plainTrials.stream(), tryProjection(plainTrials))
                    .toList()));
            best = family.allowsLinear(options) ? compareWithLinear(best, plainTrials) : best;
        }
        ArchitectureCandidate candidate = best.candidate().isLinear()
                ? best.candidate()
                : best.candidate().withWidths(resolveWidths(selectWidth(best)));
        // A guide is valid only with the conditioning that it was learned on. Otherwise that is refitted on all rows.
        InputStage stage = candidate.stage();
        return createArchitecture(
                candidate.guide() != null
                        ? candidate
                        : candidate.withStage(stage.withNewConditioning(stage.componentCount())),
                best.cost());
    }

    private Architecture createArchitecture(ArchitectureCandidate candidate, @Nullable Double initialCost) {
        FitMemory.requireOutputLayerFits(
                candidate.isLinear() ? candidate.stage().getOutputCount() : Iterables.getLast(candidate.widths()),
                sample);
        MultiLayerNetwork net = candidate
                .createPipeline(options.seed())
                .createNetwork(InputKind.TABLE.getInputType(schema), schema, options.seed(), sample.getPrecision());
        BitSet labelGuidedRows = candidate.guide() == null ? new BitSet() : evaluator.getGuideRows();
        return new Architecture(
                net,
                candidate.getSummary(),
                Svm.defaults().memory(options.memoryLimit()),
                true,
                initialCost,
                labelGuidedRows);
    }

    private Architecture createUntunedArchitecture(InputScaling scaling) {
        ArchitectureCandidate candidate = createTrialCandidate(scaling);
        return createArchitecture(
                candidate.isLinear() ? candidate : candidate.withWidths(resolveWidths(DEFAULT_WIDTH)), null);
    }

    /** Standardising lets rare columns dominate, so it is tried only if a few columns hold half of the variance. */
    private InputScaling selectSparseScaling() {
        double[] variances = sample.getInputMoments().getVariances();
        Arrays.sort(variances);
        double dominantVariance = Arrays.stream(
                        variances, variances.length - variances.length / DOMINANT_COLUMN_DIVISOR, variances.length)
                .sum();
        if (2 * dominantVariance < Vectors.sum(variances) || !evaluator.canValidate(false)) {
            return InputScaling.COMMON;
        }
        return computeLinearLoss(InputScaling.STANDARD) < computeLinearLoss(InputScaling.COMMON)
                ? InputScaling.STANDARD
                : InputScaling.COMMON;
    }

    private double computeLinearLoss(InputScaling scaling) {
        Architecture architecture =
                createArchitecture(ArchitectureCandidate.createLinear(InputStage.create(scaling, 0, sample)), null);
        try (RowBatch rows = sample.selectRows(sample.getTuningRows(Integer.MAX_VALUE))) {
            OutputLayerTrainer.fitConstants(
                    architecture.getPipeline(),
                    new LocalBackend(RowSource.wrap(rows), new TargetEncoding(schema)),
                    sample.getPrecision());
        }
        return new OutputLayerSearch(architecture, sample).computeDefaultLoss();
    }

    private List<Integer> resolveWidths(int selectedWidth) {
        return options.widths().isEmpty()
                ? List.of(Math.min(selectedWidth, sample.getMaxGramOrder()))
                : options.widths();
    }

    /** Returns the narrow candidate with which {@code scaling} is first validated. */
    private ArchitectureCandidate createTrialCandidate(InputScaling scaling) {
        InputStage stage = InputStage.create(scaling, Objects.requireNonNullElse(options.componentCount(), 0), sample);
        // With more inputs, a random layer of any practical width loses more information than it adds.
        if (family == DenseFamily.LINEAR
                || (family.allowsLinear(options) && stage.getOutputCount() > TuningSample.MAX_DENSE_INPUT_COUNT)) {
            return ArchitectureCandidate.createLinear(stage);
        }
        int maxWidth =
                Math.max(evaluator.getRowCount(), stage.inputCount()) <= MAX_SMALL_SIZE ? DEFAULT_WIDTH : TRIAL_WIDTH;
        List<Integer> widths = resolveWidths(maxWidth).stream()
                .map(width -> Math.min(width, maxWidth))
                .toList();
        return new ArchitectureCandidate(stage, widths, new ReluStack(widths, options.maxBiases()).maxBiases(), null);
    }

    /** Returns whether a classifier makes so few errors that further trials cannot be told apart. */
    private boolean isSaturated(Trial trial) {
        return !schema.isRegression()
                && trial.getMeanLoss()
                        < 0.15 * Math.min(0.2, sample.getStatistics().getMinorityFraction());
    }

    /** Among trials that do not differ significantly, returns the first. */
    private static Trial selectBestTrial(List<Trial> trials) {
        return trials.stream()
                .reduce((best, trial) -> trial.isBetterThan(best) ? trial : best)
                .orElseThrow();
    }

    /** Returns the best trial repeated on principal components, or nothing if those do not apply. */
    private Stream<Trial> tryProjection(List<Trial> trials) {
        Trial best = Collections.min(trials, Comparator.comparingDouble(Trial::getMeanLoss));
        InputStage stage = best.candidate().stage();
        if (options.componentCount() != null
                || isSaturated(best)
                || family.isPlainRelu(options)
                || stage.scaling() == InputScaling.NONE
                || stage.getOutputCount() < MIN_PROJECTED_INPUT_COUNT
                || stage.getOutputCount() > MAX_PROJECTED_INPUT_COUNT) {
            return Stream.of();
        }
        int componentCount = Math.min(MAX_COMPONENT_COUNT, stage.getOutputCount() / 2);
        return Stream.of(evaluator.evaluateAtBestCost(
                best.candidate().withStage(stage.withNewConditioning(componentCount)), best));
    }

    /** Bins win at first if columns act separately, but may lose once guided neurons find their interactions. */
    private Trial selectNeurons(List<Trial> plainTrials) {
        Trial best = selectBestTrial(plainTrials);
        if (sample.getStatistics().getRowCount() < MIN_LARGE_ROW_COUNT || isSaturated(best) || !hasBins(best)) {
            return guideNeurons(plainTrials, 2);
        }
        return selectBestTrial(
                plainTrials.stream().collect(Collectors.partitioningBy(ArchitectureSearch::hasBins)).values().stream()
                        .filter(trials -> !trials.isEmpty())
                        .map(trials -> guideNeurons(trials, 1))
                        .toList());
    }

    private static boolean hasBins(Trial trial) {
        return trial.candidate().stage().scaling() == InputScaling.BINS;
    }

    /** Guides the best {@code maxStartCount} trials once, and then the winner for as long as its loss falls. */
    private Trial guideNeurons(List<Trial> plainTrials, int maxStartCount) {
        Trial best = selectBestTrial(plainTrials);
        if (family != DenseFamily.AUTOMATIC || options.widths().size() > 1 || !evaluator.canValidate(true)) {
            return best;
        }
        double maxContendingLoss = MAX_CONTENDING_RATIO * best.getMeanLoss();
        List<Trial> starts = plainTrials.stream()
                .filter(trial -> trial.getMeanLoss() <= maxContendingLoss)
                .sorted(Comparator.comparingDouble(Trial::getMeanLoss))
                .limit(maxStartCount)
                .toList();
        prefersSparseNeurons = null;
        for (int round = 0; round < MAX_GUIDE_ROUND_COUNT; round++) {
            double previousLoss = best.getMeanLoss();
            best = selectBestTrial(
                    Stream.concat(Stream.of(best), starts.stream().flatMap(this::guideOnce))
                            .toList());
            if (best.candidate().guide() == null
                    || isSaturated(best)
                    || best.getMeanLoss() > (1 - MIN_ROUND_GAIN) * previousLoss) {
                break;
            }
            starts = List.of(best);
        }
        return best;
    }

    /** Tries dense and sparse guided neurons, or only the kind that won the first round. */
    private Stream<Trial> guideOnce(Trial start) {
        GradientOuterProduct guide = start.candidate().stage().getOutputCount() <= GradientOuterProduct.MAX_INPUT_COUNT
                ? evaluator.learnGuide(start)
                : null;
        if (guide == null) {
            return Stream.of();
        }
        Supplier<Trial> denseTrial =
                () -> evaluator.evaluateAtSameCost(start.candidate().withGuide(guide.withoutSparseNeurons()), start);
        Supplier<Trial> sparseTrial =
                () -> evaluator.evaluateAtBestCost(start.candidate().withGuide(guide), start);
        if (prefersSparseNeurons != null) {
            return Stream.of((prefersSparseNeurons ? sparseTrial : denseTrial).get());
        }
        Trial dense = denseTrial.get();
        Trial sparse = sparseTrial.get();
        prefersSparseNeurons = sparse.isBetterThan(dense);
        return Stream.of(dense, sparse);
    }

    private Trial selectMaxBias(Trial start) {
        if (options.maxBiases().isEmpty() && !isSaturated(start)) {
            for (double maxBias : new double[] {0.5, 2}) {
                List<Double> maxBiases =
                        Collections.nCopies(start.candidate().widths().size(), maxBias);
                Trial trial = evaluator.evaluateAtSameCost(start.candidate().withMaxBiases(maxBiases), start);
                if (trial.isBetterThan(start)) {
                    return trial;
                }
            }
        }
        return start;
    }

    private Trial compareWithLinear(Trial reluTrial, List<Trial> plainTrials) {
        Stream<Trial> linearTrials = plainTrials.stream()
                .map(trial -> trial.candidate().stage())
                .filter(stage -> stage.scaling().isAffine())
                .map(stage -> evaluator.evaluateAtBestCost(ArchitectureCandidate.createLinear(stage), null));
        return selectBestTrial(Stream.concat(Stream.of(reluTrial), linearTrials).toList());
    }

    /** Extrapolates from the loss that halving the trial's width adds, which matters more with more rows. */
    private int selectWidth(Trial best) {
        long rowCount = sample.getStatistics().getRowCount();
        if (!options.widths().isEmpty() || rowCount <= MAX_SMALL_SIZE) {
            return 2 * DEFAULT_WIDTH;
        }
        int minWidth = DEFAULT_WIDTH / 2;
        if (rowCount >= MIN_LARGE_ROW_COUNT && isSaturated(best)) {
            return minWidth;
        }
        Trial halfWidthTrial = evaluator.evaluateAtSameCost(
                best.candidate().withWidths(List.of(best.candidate().widths().get(0) / 2)), best);
        double predictedGain = computeGain(halfWidthTrial.getMeanLoss(), best.getMeanLoss())
                * Math.sqrt((double) rowCount / evaluator.getRowCount());
        int width = predictedGain < 0.25 || rowCount < 6 * DEFAULT_WIDTH ? DEFAULT_WIDTH : 3 * DEFAULT_WIDTH / 2;
        long maxWidth = Math.min(sample.getMaxGramOrder(), Long.highestOneBit(MAX_FEATURE_VALUE_COUNT / rowCount));
        if (predictedGain < 0.03 || maxWidth <= minWidth) {
            return minWidth;
        } else if (rowCount >= MIN_LARGE_ROW_COUNT) {
            // Width is expensive here, so a trial on more rows must confirm the predicted gain.
            double measuredGain = computeGain(
                    evaluator.computeLossAtWidth(best, minWidth / 2), evaluator.computeLossAtWidth(best, minWidth));
            width = measuredGain < 0.015 ? minWidth : measuredGain < 0.04 ? DEFAULT_WIDTH : width;
        }
        return (int) Math.min(width, maxWidth);
    }

    private double computeGain(double previousLoss, double newLoss) {
        return (previousLoss - newLoss) / (newLoss + (schema.isRegression() ? 0 : NEGLIGIBLE_LOSS));
    }
}

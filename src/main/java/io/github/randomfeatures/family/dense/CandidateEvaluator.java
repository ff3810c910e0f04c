package io.github.randomfeatures.family.dense;

import io.github.randomfeatures.layer.ConditioningLayer;
import io.github.randomfeatures.layer.LayerInput;
import io.github.randomfeatures.linalg.FeatureMap;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Vectors;
import io.github.randomfeatures.pipeline.FeaturePipeline;
import io.github.randomfeatures.random.RandomStream;
import io.github.randomfeatures.tuning.RidgeValidation;
import io.github.randomfeatures.tuning.TuningOptions;
import io.github.randomfeatures.tuning.TuningSample;
import io.github.randomfeatures.validation.DataSplitter;
import io.github.randomfeatures.validation.Fold;
import java.util.Arrays;
import java.util.BitSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Validates narrow candidates by ridge regression on a few thousand tuning rows. A guide is learned from the labels of
 * two thirds of these rows, so only the other third validates a guided candidate.
 */
final class CandidateEvaluator implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(CandidateEvaluator.class);
    private static final int DEFAULT_ROW_COUNT = 4500;
    private static final int WIDTH_TRIAL_ROW_COUNT = 24_000;
    private static final int MAX_VALUE_COUNT = 1 << 24;
    private static final int GRADIENT_ROW_COUNT = 1000;
    private static final int MIN_VALIDATION_ROW_COUNT = 12;

    /** Used only to report progress. */
    private static final int TYPICAL_TRIAL_COUNT = 20;

    private final TuningSample sample;
    private final TuningOptions options;
    private final int[] rows;
    private final int[] guideRows;
    private final BitSet isGuideRow = new BitSet();
    private final Fold plainFold;
    private final Fold guidedFold;
    private final IdentityHashMap<InputStage, Matrix> conditionedInputs = new IdentityHashMap<>();
    private int trialCount;

    CandidateEvaluator(TuningSample sample, TuningOptions options) {
        this.sample = sample;
        this.options = options;
        int maxRowCount = Math.max(
                Trial.MIN_DECISIVE_ROW_COUNT,
                MAX_VALUE_COUNT / sample.getSchema().inputs());
        rows = sample.getTuningRows(sample.getClassCount()
                + Math.min(
                        TuningSample.scaleRowCountForImbalance(DEFAULT_ROW_COUNT, sample.getStatistics()),
                        maxRowCount));
        DataSplitter splitter = sample.getSplitter();
        int validationRowCount = (rows.length - sample.getClassCount()) / 3;
        guideRows =
                splitter.createHoldOut(rows, validationRowCount, new BitSet()).trainingRows();
        Arrays.stream(guideRows).forEach(isGuideRow::set);
        guidedFold = splitter.createLeaveOutFold(rows, validationRowCount, isGuideRow);
        plainFold =
                splitter.createLeaveOutFold(rows, Math.max(DEFAULT_ROW_COUNT / 3, validationRowCount), new BitSet());
    }

    int getRowCount() {
        return rows.length;
    }

    /** Returns the sample rows whose labels a guide is learned from. */
    BitSet getGuideRows() {
        return isGuideRow;
    }

    /** Returns whether enough rows can be validated to compare guided or unguided candidates. */
    boolean canValidate(boolean isGuided) {
        Fold fold = isGuided ? guidedFold : plainFold;
        return fold.validationRows().length >= MIN_VALIDATION_ROW_COUNT
                && (fold.leaveOutGroupSizes().length > 0 || fold.trainingRows().length >= MIN_VALIDATION_ROW_COUNT);
    }

    /** Validates {@code candidate} at its best cost, searching from the cost of {@code reference} if there is one. */
    Trial evaluateAtBestCost(ArchitectureCandidate candidate, @Nullable Trial reference) {
        try (RidgeValidation ridge = startTrial(candidate)) {
            return createTrial(
                    candidate, ridge.searchCost(reference == null ? null : reference.cost(), candidate.isLinear()));
        }
    }

    /** Validates {@code candidate} at the cost of {@code reference}, and returns {@code reference} if that fails. */
    Trial evaluateAtSameCost(ArchitectureCandidate candidate, Trial reference) {
        try (RidgeValidation ridge = startTrial(candidate)) {
            RidgeValidation.Result result = ridge.solveAt(reference.cost());
            return result == null ? reference : createTrial(candidate, result);
        }
    }

    /** Returns the mean loss of the trial's candidate at {@code width}, on enough rows for that width to matter. */
    double computeLossAtWidth(Trial trial, int width) {
        options.progress().update("tuning", 1);
        ArchitectureCandidate candidate = trial.candidate().withWidths(List.of(width));
        Fold fold = sample.getSplitter()
                .createLeaveOutFold(
                        sample.getTuningRows(Math.max(rows.length, WIDTH_TRIAL_ROW_COUNT)),
                        WIDTH_TRIAL_ROW_COUNT / 4,
                        isGuideRow);
        if (fold.validationRows().length == 0) {
            return trial.getMeanLoss();
        }
        FeatureMap map = candidate.createPipeline(options.seed()).createFeatureMap(sample.getPrecision());
        try (RidgeValidation ridge = new RidgeValidation(sample, fold, sample::selectInputs, map)) {
            return createTrial(candidate, ridge.searchCost(trial.cost(), false)).getMeanLoss();
        }
    }

    /** Returns null if the fit of the trial's candidate on the guide rows is constant. */
    @Nullable
    GradientOuterProduct learnGuide(Trial trial) {
        InputStage stage = trial.candidate().stage();
        FeatureMap map = createRandomMap(trial.candidate());
        int[] gradientRows =
                Arrays.copyOfRange(guideRows, Math.max(0, guideRows.length - GRADIENT_ROW_COUNT), guideRows.length);
        try (RidgeValidation ridge = new RidgeValidation(
                        sample,
                        new Fold(guideRows, new int[0], new int[0]),
                        indices -> selectInputs(stage, indices),
                        map);
                Matrix inputs = selectInputs(stage, gradientRows)) {
            RidgeValidation.Result result = ridge.solveAt(trial.cost());
            if (result == null) {
                return null;
            }
            double[][] weights = result.model().weights();
            Arrays.setAll(weights, problem -> Vectors.scale(sample.getTargetScale(problem), weights[problem]));
            return GradientOuterProduct.compute(
                    inputs, map, weights, stage.getGroupSizes(), RandomStream.of(options.seed(), -trialCount));
        }
    }

    @Override
    public void close() {
        conditionedInputs.values().forEach(Matrix::close);
    }

    private RidgeValidation startTrial(ArchitectureCandidate candidate) {
        options.progress().update("tuning", Math.min(1, trialCount++ / (double) TYPICAL_TRIAL_COUNT));
        return new RidgeValidation(
                sample,
                candidate.guide() == null ? plainFold : guidedFold,
                indices -> selectInputs(candidate.stage(), indices),
                createRandomMap(candidate));
    }

    private Trial createTrial(ArchitectureCandidate candidate, RidgeValidation.Result result) {
        Trial trial = new Trial(
                candidate, result.cost(), result.validation().rows(), sample.computeRowLosses(result.validation()));
        LOG.debug("{} at C = {}: loss {}", candidate.getSummary(), trial.cost(), trial.getMeanLoss());
        return trial;
    }

    private FeatureMap createRandomMap(ArchitectureCandidate candidate) {
        return candidate.createRandomPipeline(options.seed()).createFeatureMap(sample.getPrecision());
    }

    private Matrix selectInputs(InputStage stage, int[] sampleRows) {
        int[] positions = Arrays.stream(sampleRows)
                .map(row -> Arrays.binarySearch(rows, row))
                .toArray();
        return TuningSample.selectMatrixRows(
                conditionedInputs.computeIfAbsent(stage, this::fitAndApplyStage), positions);
    }

    private Matrix fitAndApplyStage(InputStage stage) {
        try (Matrix inputs = sample.selectInputs(rows)) {
            Matrix encoded = FeaturePipeline.computeFeatures(
                    Stream.ofNullable(stage.encoding()).toList(), inputs);
            ConditioningLayer conditioning = stage.conditioning();
            if (conditioning == null) {
                return encoded;
            }
            try (encoded) {
                conditioning.fitConstants(LayerInput.wrap(encoded));
                return FeaturePipeline.computeFeatures(List.of(conditioning), encoded);
            }
        }
    }
}

package io.github.randomfeatures.tuning;

import io.github.randomfeatures.Progress;
import io.github.randomfeatures.data.RowBatch;
import io.github.randomfeatures.data.RowSource;
import io.github.randomfeatures.data.TargetEncoding;
import io.github.randomfeatures.inference.PipelineScorer;
import io.github.randomfeatures.linalg.Vectors;
import io.github.randomfeatures.pipeline.FeaturePipeline;
import io.github.randomfeatures.pipeline.Standardisation;
import io.github.randomfeatures.solver.LinearModel;
import io.github.randomfeatures.solver.Loss;
import io.github.randomfeatures.solver.Solution;
import io.github.randomfeatures.solver.Svm;
import io.github.randomfeatures.solver.internal.SvmProblem;
import io.github.randomfeatures.training.DatasetStatistics;
import io.github.randomfeatures.training.FeatureRowEncoder;
import io.github.randomfeatures.training.LocalBackend;
import io.github.randomfeatures.validation.Fold;
import java.util.Arrays;
import java.util.Iterator;
import java.util.Objects;
import java.util.function.DoubleFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.nd4j.shade.guava.primitives.Ints;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Chooses the loss and the cost for fitted frozen layers, and collects out-of-sample scores for calibration. */
public final class OutputLayerSearch {
    private static final Logger LOG = LoggerFactory.getLogger(OutputLayerSearch.class);

    /** This relative gap is sufficient to rank costs and to calibrate. */
    private static final double VALIDATION_TOLERANCE = 0.05;

    private static final int DEFAULT_GRAM_ROW_COUNT = 40_000;
    private static final double MAX_GRAM_OPERATIONS = 3e11;
    private static final int MAX_DUAL_ROW_COUNT = 3000;
    private static final long MAX_SEARCH_VALUE_COUNT = 1 << 26;

    /** A sparse entry takes about as long as this many dense features. */
    private static final int SPARSE_ENTRY_COST = 20;

    private static final int DEFAULT_VALIDATION_ROW_COUNT = 2000;
    private static final int CALIBRATION_TRAINING_ROW_COUNT = 1500;
    private static final int CALIBRATION_VALIDATION_ROW_COUNT = 1200;

    /** Further folds are fitted until this many rows have been validated. */
    private static final int MIN_VALIDATED_ROW_COUNT = 300;

    private static final int FOLD_COUNT = 5;

    /** Solves take longer as the cost grows, so no larger cost is tried after a solve with more passes than this. */
    private static final int MAX_PASS_COUNT = 60;

    /** If ridge regression chooses a larger relative cost than this, the squared hinge is far slower to solve. */
    private static final double MAX_HINGE_RELATIVE_COST = 16;

    /** The squared hinge is slower to solve than ridge regression, so it must lower the loss by this fraction. */
    private static final double MIN_HINGE_GAIN = 0.01;

    /** Texts are nearly orthogonal, so a larger relative cost hardly changes the solution, but takes more passes. */
    private static final double MAX_TEXT_RELATIVE_COST = 3;

    /** Labels are noisy if the error rate is at least this fraction of that of predicting the largest class. */
    private static final double MIN_NOISY_ERROR_RATIO = 0.25;

    private static final double SMALL_COST_PENALTY = 0.01;

    /** With fewer rows for each feature, ridge regression fits about as closely as any other loss. */
    private static final int MIN_ROWS_PER_FEATURE = 4;

    private final Architecture architecture;
    private final FeaturePipeline pipeline;
    private final TuningSample sample;
    private final DatasetStatistics statistics;
    private final int excludedRowCount;
    private final int validationRowCount;
    private int maxObservedPassCount;

    public OutputLayerSearch(Architecture architecture, TuningSample sample) {
        this.architecture = architecture;
        this.sample = sample;
        pipeline = architecture.getPipeline();
        statistics = sample.getStatistics();
        excludedRowCount =
                Math.max(sample.getClassCount(), architecture.labelGuidedRows().cardinality());
        validationRowCount = Math.max(
                TuningSample.scaleRowCountForImbalance(DEFAULT_VALIDATION_ROW_COUNT, statistics),
                sample.getTuningRowCount() / 20);
    }

    /**
     * Returns the number of rows that {@link #validateSettings} uses, which is small enough to add little to the fit.
     */
    static int getCalibrationRowCount(DatasetStatistics statistics) {
        long trainingRowCount = Math.max(
                TuningSample.scaleRowCountForImbalance(CALIBRATION_TRAINING_ROW_COUNT, statistics),
                100L * statistics.getClassSizes().length);
        return Ints.saturatedCast(TuningSample.scaleRowCountForImbalance(CALIBRATION_VALIDATION_ROW_COUNT, statistics)
                + Math.max(trainingRowCount, statistics.getRowCount() / 40));
    }

    /** Returns the validation loss at the solver's default settings. */
    public double computeDefaultLoss() {
        Svm svm = architecture
                .solverSettings()
                .loss(sample.getSchema().isRegression() ? Loss.SQUARED : Loss.SQUARED_HINGE);
        return sample.computeSelectionLoss(crossValidate(svm, sample.getTuningRowCount(), validationRowCount)
                .validation());
    }

    /** Validates settings that leave nothing to choose. Regression needs no calibration, so it is not validated. */
    OutputLayerFit validateSettings(Svm svm) {
        int maxValidatedRowCount = TuningSample.scaleRowCountForImbalance(CALIBRATION_VALIDATION_ROW_COUNT, statistics);
        int rowCount = Math.min(
                sample.getTuningRowCount(),
                Math.max(getCalibrationRowCount(statistics), excludedRowCount + maxValidatedRowCount));
        return crossValidate(svm, sample.getSchema().isRegression() ? 0 : rowCount, maxValidatedRowCount);
    }

    /** @param loss null to choose the loss as well as the cost */
    OutputLayerFit searchSettings(Svm svm, @Nullable Loss loss) {
        int ridgeRowCount = getRidgeRowCount();
        Fold fold = sample.getSplitter()
                .createLeaveOutFold(
                        sample.getTuningRows(ridgeRowCount), validationRowCount, architecture.labelGuidedRows());
        if (fold.validationRows().length == 0
                || (fold.leaveOutGroupSizes().length == 0 && fold.trainingRows().length < 2)) {
            return validateSettings(svm);
        }
        long minHingeRowCount = (long) MIN_ROWS_PER_FEATURE * pipeline.getOutputCount();
        boolean mayUseHinge = loss == null && statistics.getRowCount() >= minHingeRowCount;
        // On sparse rows, a pass over the entries costs far less than a Gram matrix.
        if (TuningSample.isWideSparse(statistics)
                || (loss != null && loss != Loss.SQUARED)
                || (mayUseHinge && ridgeRowCount < Math.min(sample.getTuningRowCount(), minHingeRowCount))) {
            Svm settings = svm.loss(Objects.requireNonNullElse(loss, Loss.SQUARED_HINGE));
            return architecture.isLinear() && Standardisation.isOnlyText(sample.getSchema()) && loss != Loss.LOGISTIC
                    ? searchTextCost(settings)
                    : searchCost(
                            crossValidate(settings, getSearchRowCount(), validationRowCount),
                            CostSearch.MAX_RELATIVE_COST);
        }
        OutputLayerFit ridgeFit = searchRidgeCost(svm, fold, ridgeRowCount);
        OutputLayerFit hingeFit = mayUseHinge ? findBetterHingeFit(ridgeFit) : null;
        if (hingeFit == null) {
            return ridgeFit;
        }
        ridgeFit.close();
        return searchCost(hingeFit, CostSearch.MAX_RELATIVE_COST);
    }

    /** Starts at the largest useful cost. Smaller costs are tried only if the labels are noisy, or are real numbers. */
    private OutputLayerFit searchTextCost(Svm svm) {
        OutputLayerFit fit =
                crossValidate(svm.relativeCost(MAX_TEXT_RELATIVE_COST), getSearchRowCount(), validationRowCount);
        double[][] scores = fit.validation().scores();
        int[] classIndices = sample.getClassIndices(fit.validation().rows());
        long errorCount = IntStream.range(0, scores.length)
                .filter(row -> Vectors.argmax(scores[row]) != classIndices[row])
                .count();
        boolean isNoisy = errorCount >= MIN_NOISY_ERROR_RATIO * statistics.getMinorityFraction() * scores.length;
        return sample.getSchema().isRegression() || isNoisy ? searchCost(fit, 1) : fit;
    }

    /** The larger the fraction of the rows in the Gram matrix, the fewer passes the final solve takes. */
    private int getRidgeRowCount() {
        int width = pipeline.getOutputCount();
        int maxOrder = sample.getMaxGramOrder();
        double preferredRowCount = Math.max(
                TuningSample.scaleRowCountForImbalance(DEFAULT_GRAM_ROW_COUNT, statistics),
                (double) statistics.getRowCount() / 10);
        double maxRowCount = width <= maxOrder
                ? Math.min(preferredRowCount, MAX_GRAM_OPERATIONS / width / width)
                : Math.min(Math.min(MAX_DUAL_ROW_COUNT, maxOrder), Math.sqrt(MAX_GRAM_OPERATIONS / width));
        return (int)
                Math.min(sample.getTuningRowCount(), Math.max(excludedRowCount + MIN_VALIDATED_ROW_COUNT, maxRowCount));
    }

    private int getSearchRowCount() {
        long valuesPerRow = TuningSample.isWideSparse(statistics) && architecture.isLinear()
                ? 1 + SPARSE_ENTRY_COST * statistics.getEntryCount() / statistics.getRowCount()
                : pipeline.getOutputCount();
        return (int) Math.min(
                sample.getTuningRowCount(),
                excludedRowCount + Math.max(2L * validationRowCount, MAX_SEARCH_VALUE_COUNT / valuesPerRow));
    }

    private OutputLayerFit searchRidgeCost(Svm svm, Fold fold, int rowCount) {
        svm.progress().update("choosing C", 0);
        RidgeValidation ridge = new RidgeValidation(
                sample, fold, sample::selectInputs, pipeline.createFeatureMap(sample.getPrecision()));
        RidgeValidation.Result best = ridge.searchCost(architecture.initialCost(), architecture.isLinear());
        return new OutputLayerFit(
                svm.loss(Loss.SQUARED).cost(best.cost()),
                best.cost(),
                best.validation(),
                rowCount,
                best.model(),
                ridge.getFittedRowCount(),
                ridge);
    }

    private @Nullable OutputLayerFit findBetterHingeFit(OutputLayerFit ridgeFit) {
        boolean isFast = architecture.isLinear()
                || ridgeFit.cost() * Objects.requireNonNull(ridgeFit.ridge()).getMeanSquaredNorm()
                        <= MAX_HINGE_RELATIVE_COST;
        // If the sample has more rows than the Gram matrix, one more solve adds little to the total time.
        boolean isWorthTrying =
                isFast && (ridgeFit.rowCount() < sample.getTuningRowCount() || isHingePromising(ridgeFit.validation()));
        if (!isWorthTrying && !sample.hasDominantClass()) {
            return null;
        }
        // Ridge regression needs a large cost to hold a dominant class at its target, which the hinge does not require.
        Svm svm = isFast ? ridgeFit.svm() : ridgeFit.svm().relativeCost(1);
        OutputLayerFit hingeFit = crossValidate(svm.loss(Loss.SQUARED_HINGE), ridgeFit.rowCount(), validationRowCount);
        double hingeLoss = sample.computeSelectionLoss(hingeFit.validation().intersect(ridgeFit.validation()));
        double ridgeLoss = sample.computeSelectionLoss(ridgeFit.validation().intersect(hingeFit.validation()));
        return hingeLoss < (1 - MIN_HINGE_GAIN) * ridgeLoss ? hingeFit : null;
    }

    /**
     * The squared hinge differs from the squared loss only for scores beyond ±1, and helps only if there are errors.
     */
    private boolean isHingePromising(ValidationScores validation) {
        int[] classIndices = sample.getClassIndices(validation.rows());
        double squaredLoss = 0;
        double hingeLoss = 0;
        int errorCount = 0;
        for (int row = 0; row < classIndices.length; row++) {
            double[] scores = validation.scores()[row];
            for (int output = 0; output < scores.length; output++) {
                squaredLoss += Loss.SQUARED.value(output == classIndices[row] ? 1 : -1, scores[output]);
                hingeLoss += Loss.SQUARED_HINGE.value(output == classIndices[row] ? 1 : -1, scores[output]);
            }
            errorCount += scores[classIndices[row]] < scores[Vectors.argmax(scores)] ? 1 : 0;
        }
        return hingeLoss < 0.9 * squaredLoss && errorCount > 0.005 * classIndices.length;
    }

    /** Starts at the cost of {@code initialFit}, and tries smaller costs first, since they are faster to solve. */
    private OutputLayerFit searchCost(OutputLayerFit initialFit, double maxCostFactor) {
        if (initialFit.model() == null) {
            return initialFit;
        }
        double initialCost = initialFit.cost();
        DoubleFunction<@Nullable OutputLayerFit> fitAtCost = cost -> {
            if (cost > initialCost && maxObservedPassCount > MAX_PASS_COUNT) {
                return null;
            }
            Svm svm = initialFit.svm().cost(cost);
            return cost == initialCost
                    ? initialFit.withSvm(svm)
                    : crossValidate(svm, initialFit.rowCount(), validationRowCount);
        };
        // The best cost on all rows is larger than that on a small sample, so a smaller cost must win by a margin.
        double penalty = SMALL_COST_PENALTY * Math.log((double) statistics.getRowCount() / initialFit.rowCount());
        return new CostSearch(initialCost, initialCost * maxCostFactor, false)
                .selectBestFit(
                        fitAtCost,
                        fit -> sample.computeSelectionLoss(fit.validation())
                                * (1 + penalty * Math.max(0, Math.log(initialCost / fit.cost()))));
    }

    /** Validates {@code svm} on the first {@code rowCount} tuning rows, with as few folds as give enough scores. */
    private OutputLayerFit crossValidate(Svm svm, int rowCount, int maxFoldRowCount) {
        int foldRowCount = Math.min(
                maxFoldRowCount,
                Math.min(
                        rowCount / 2,
                        (sample.getTuningRowCount() - sample.getClassCount() + FOLD_COUNT - 1) / FOLD_COUNT));
        Iterator<Fold> folds = sample.getSplitter()
                .createFolds(sample.getTuningRows(rowCount), foldRowCount, architecture.labelGuidedRows());
        OutputLayerFit fit = new OutputLayerFit(svm, Double.NaN, ValidationScores.EMPTY, rowCount, null, 0, null);
        while (fit.validation().rows().length < MIN_VALIDATED_ROW_COUNT && folds.hasNext()) {
            svm.progress().update("validating", fit.validation().rows().length / (double) MIN_VALIDATED_ROW_COUNT);
            Fold fold = folds.next();
            Solution solution = solveOnRows(
                    fold.trainingRows(), svm.tolerance(VALIDATION_TOLERANCE).progress(Progress.NONE));
            LinearModel model = new LinearModel(solution.weights(), solution.intercepts());
            ValidationScores validation = fit.validation().prepend(scoreRows(fold.validationRows(), model));
            fit = new OutputLayerFit(
                    svm, solution.cost(), validation, rowCount, model, fold.trainingRows().length, null);
        }
        return fit;
    }

    private Solution solveOnRows(int[] rowIndices, Svm svm) {
        TargetEncoding encoding = new TargetEncoding(sample.getSchema());
        try (RowBatch rows = sample.selectRows(rowIndices);
                SvmProblem problem = new LocalBackend(RowSource.wrap(rows), encoding)
                        .createProblem(new FeatureRowEncoder(pipeline, sample.getPrecision(), encoding), svm)) {
            Solution solution = problem.solve();
            maxObservedPassCount = Math.max(maxObservedPassCount, solution.passes());
            LOG.debug(
                    "{} at C = {} on {} rows: {} passes",
                    solution.loss(),
                    solution.cost(),
                    rowIndices.length,
                    solution.passes());
            return solution;
        }
    }

    private ValidationScores scoreRows(int[] rowIndices, LinearModel model) {
        try (RowBatch rows = sample.selectRows(rowIndices)) {
            double[][] scores = new PipelineScorer(pipeline, model, sample.getPrecision()).computeScores(rows.inputs());
            return new ValidationScores(
                    rowIndices,
                    Arrays.stream(scores)
                            .map(new TargetEncoding(sample.getSchema())::toOutputScores)
                            .toArray(double[][]::new));
        }
    }
}

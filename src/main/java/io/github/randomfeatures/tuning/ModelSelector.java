package io.github.randomfeatures.tuning;

import io.github.randomfeatures.data.Calibration;
import io.github.randomfeatures.data.RowBatch;
import io.github.randomfeatures.data.RowSource;
import io.github.randomfeatures.data.Schema;
import io.github.randomfeatures.data.TargetEncoding;
import io.github.randomfeatures.data.TrainingRange;
import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.layer.ReluStack;
import io.github.randomfeatures.layer.SvmOutputLayer;
import io.github.randomfeatures.linalg.MemoryBudget;
import io.github.randomfeatures.linalg.Precision;
import io.github.randomfeatures.linalg.Vectors;
import io.github.randomfeatures.pipeline.Standardisation;
import io.github.randomfeatures.solver.LinearModel;
import io.github.randomfeatures.solver.Loss;
import io.github.randomfeatures.solver.Solution;
import io.github.randomfeatures.solver.Svm;
import io.github.randomfeatures.solver.internal.Solver;
import io.github.randomfeatures.train.Margins;
import io.github.randomfeatures.train.Metrics;
import io.github.randomfeatures.train.Predictor;
import io.github.randomfeatures.training.DatasetStatistics;
import io.github.randomfeatures.training.LocalBackend;
import io.github.randomfeatures.training.OutputLayerTrainer;
import io.github.randomfeatures.training.OutputWeights;
import io.github.randomfeatures.training.TargetExtremes;
import io.github.randomfeatures.training.TrainingBackend;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.jspecify.annotations.Nullable;
import org.nd4j.shade.guava.collect.Iterables;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Chooses a model of one family on a sample, measures the choice on held-out rows, and then fits all rows. */
public final class ModelSelector {
    private static final Logger LOG = LoggerFactory.getLogger(ModelSelector.class);
    private static final int MAX_SAMPLE_ROW_COUNT = 100_000;
    private static final long MAX_SAMPLE_VALUE_COUNT = 1 << 26;
    private static final long MAX_MARGIN_VALUE_COUNT = 1 << 24;
    private static final double ESTIMATE_TOLERANCE = 0.01;

    /** The estimate reuses a fit of the search if that had at least this fraction of the tuning rows. */
    private static final double MIN_REUSED_FRACTION = 0.7;

    private static final int MIN_CALIBRATION_ROW_COUNT = 30;

    private final ModelFamily family;
    private final Schema schema;
    private final TuningOptions options;

    private record Estimate(Metrics metrics, int fittedRowCount) {}

    /** Rejects options that contradict each other or {@code schema}, before any row is read. */
    public ModelSelector(ModelFamily family, Schema schema, TuningOptions options) {
        this.family = family;
        this.schema = schema;
        this.options = options;
        ReluStack.checkCounts(options.widths().size(), options.maxBiases().size());
        Checks.require(
                !schema.isRegression()
                        || ((options.loss() == null || options.loss() == Loss.SQUARED) && !options.isBalanced()),
                "regression has only the squared loss, and no classes to balance");
        family.validateOptions(options);
        FitMemory.requireSchemaFits(schema, options.memoryLimit());
    }

    public SelectedModel fitModel(TrainingBackend data) {
        long startTime = System.nanoTime();
        List<String> warnings = TrainingWarnings.describeClippedTargets(scanRows(data), schema)
                .collect(Collectors.toCollection(ArrayList::new));
        TrainingBackend backend = warnings.isEmpty()
                ? data
                : data.clipTargets(data.getStatistics().getTargetExtremes().stream()
                        .map(TargetExtremes::getInlierRange)
                        .toList());
        return TextStacking.isApplicable(schema)
                ? fitStackedModel(backend, warnings, startTime)
                : selectAndFit(backend, warnings, startTime);
    }

    private SelectedModel fitStackedModel(TrainingBackend backend, List<String> warnings, long startTime) {
        TextStacking stacking = new TextStacking(backend, schema, options);
        stacking.describeUnusedText().forEach(warnings::add);
        SelectedModel model = new ModelSelector(family, stacking.getReducedSchema(), options)
                .selectAndFit(stacking.getReducedRows(), warnings, startTime);
        return model.withNetwork(stacking.prependScoreLayer(model.network()));
    }

    private SelectedModel selectAndFit(TrainingBackend backend, List<String> warnings, long startTime) {
        DatasetStatistics statistics = scanRows(backend);
        Precision precision = statistics.selectPrecision(true) == Precision.DOUBLE
                ? Precision.DOUBLE
                : family.getPreferredPrecision(schema);
        requireFeasible(statistics, precision);
        TuningSample sample =
                new TuningSample(backend, schema, precision, getSampleRowCount(statistics, precision), options);
        Architecture architecture;
        OutputLayerFit fit;
        Calibration calibration;
        Estimate estimate;
        RowBatch marginRows;
        TrainingRange range;
        // The sample is released before the final solve, which needs the memory.
        try (sample) {
            architecture = family.selectArchitecture(sample, options);
            LOG.debug(
                    "Chose {} on {} of {} rows",
                    architecture.summary(),
                    sample.getRowCount(),
                    statistics.getRowCount());
            OutputLayerTrainer.fitConstants(architecture.getPipeline(), backend, precision);
            fit = selectOutputLayer(architecture, sample);
            if (!options.isBalanced()) {
                TrainingWarnings.describeUndetectedClasses(fit.validation(), sample)
                        .forEach(warnings::add);
            }
            range = TrainingRanges.compute(sample);
            calibration = fitCalibration(fit.validation(), sample);
            estimate = options.computesEstimate() && sample.getHeldOutRows().length > 0
                    ? computeEstimate(architecture, fit, calibration, range, sample)
                    : null;
            fit = extendToAllRows(fit, sample);
            marginRows = copyMarginRows(architecture, sample);
        }
        MultiLayerNetwork net = architecture.network();
        try (marginRows) {
            Solution solution = solveAndRelease(architecture, fit, backend);
            LOG.debug("Solved the loss {} by {} in {} passes", solution.loss(), solution.method(), solution.passes());
            SvmOutputLayer.of(net).setSchema(schema);
            SvmOutputLayer.of(net).setCalibration(calibration);
            SvmOutputLayer.of(net).setTrainingRange(range);
            Duration time = Duration.ofNanos(System.nanoTime() - startTime);
            return new SelectedModel(
                    net,
                    architecture.summary(),
                    solution,
                    sample.getSplitter().getScheme(),
                    estimate == null ? null : estimate.metrics(),
                    estimate == null ? 0 : estimate.fittedRowCount(),
                    schema.isRegression() ? null : Margins.compute(net, marginRows),
                    time,
                    List.copyOf(warnings));
        }
    }

    private DatasetStatistics scanRows(TrainingBackend backend) {
        if (schema.getInputKind().hasColumnUnits() && !Standardisation.isOnlyText(schema)) {
            // The statistics then include the input moments.
            backend.getInputMoments();
        }
        return backend.getStatistics();
    }

    /** Rejects a job that cannot be fitted, before any time is spent on tuning it. */
    private void requireFeasible(DatasetStatistics statistics, Precision precision) {
        Checks.require(
                statistics.getRowCount() > 1,
                "training needs at least two rows, but the data has %d",
                statistics.getRowCount());
        if (!options.widths().isEmpty()) {
            new Solver(Svm.defaults().memory(options.memoryLimit()))
                    .allocateRows(
                            Iterables.getLast(options.widths()),
                            new TargetEncoding(schema).getProblemCount(),
                            precision,
                            statistics.getRowCount())
                    .close();
        }
    }

    private int getSampleRowCount(DatasetStatistics statistics, Precision precision) {
        // The estimate improves with the fraction of the rows that its fit has.
        long maxValueCount = Math.min(
                (options.computesEstimate() ? 4 : 1) * MAX_SAMPLE_VALUE_COUNT,
                MemoryBudget.getAvailableBytes(options.memoryLimit()) / 4 / precision.getByteCount());
        long valuesPerRow = (TuningSample.isWideSparse(statistics) ? 0 : schema.inputs())
                + 4L * schema.labelNames().size();
        long rowCount = Math.min(MAX_SAMPLE_ROW_COUNT, maxValueCount / valuesPerRow);
        if (!options.computesEstimate() && !family.requiresSearch(schema, options)) {
            rowCount = Math.min(
                    rowCount,
                    Math.max(
                            OutputLayerSearch.getCalibrationRowCount(statistics),
                            MAX_MARGIN_VALUE_COUNT / 8 / schema.inputs()));
        }
        return (int) Math.max(2, rowCount);
    }

    private OutputLayerFit selectOutputLayer(Architecture architecture, TuningSample sample) {
        Loss loss = schema.isRegression() ? Loss.SQUARED : options.loss();
        Svm svm = architecture.solverSettings().memory(options.memoryLimit()).progress(options.progress());
        svm = options.isBalanced() ? svm.classWeights(sample.getClassWeights()) : svm;
        svm = options.tolerance() == null ? svm : svm.tolerance(options.tolerance());
        svm = options.cost() == null ? svm : svm.cost(options.cost());
        svm = loss == null ? svm : svm.loss(loss);
        OutputLayerSearch search = new OutputLayerSearch(architecture, sample);
        return options.cost() == null && architecture.searchesCost()
                ? search.searchSettings(svm, loss)
                : search.validateSettings(svm);
    }

    /** Returns null if no row was validated, since the scores of training rows are overconfident. */
    private @Nullable Calibration fitCalibration(ValidationScores validation, TuningSample sample) {
        double[][] scores = validation.scores();
        if (schema.isRegression() || scores.length == 0) {
            return null;
        }
        int[] classIndices = sample.getClassIndices(validation.rows());
        if (scores.length < MIN_CALIBRATION_ROW_COUNT) {
            // So few scores may all lie near zero. One extra row of class 0 on the margin bounds the slope of the link.
            scores = Arrays.copyOf(scores, scores.length + 1);
            classIndices = Arrays.copyOf(classIndices, scores.length);
            scores[scores.length - 1] = Vectors.createFilled(scores[0].length, -1);
            scores[scores.length - 1][0] = 1;
        }
        return Calibration.fit(scores, classIndices, sample.getClassWeights());
    }

    private Estimate computeEstimate(
            Architecture architecture,
            OutputLayerFit fit,
            @Nullable Calibration calibration,
            TrainingRange range,
            TuningSample sample) {
        MultiLayerNetwork net = architecture.network();
        int fittedRowCount = fit.fittedRowCount();
        if (fit.model() != null && fittedRowCount >= MIN_REUSED_FRACTION * sample.getTuningRowCount()) {
            OutputWeights.install(net, fit.model());
        } else {
            fittedRowCount = sample.getTuningRowCount();
            Svm svm = fit.svm()
                    .tolerance(ESTIMATE_TOLERANCE)
                    .progress((stage, fraction) -> options.progress().update("estimate: " + stage, fraction));
            try (RowBatch rows = sample.selectRows(sample.getTuningRows(fittedRowCount))) {
                solve(
                        architecture,
                        fit.withSvm(svm),
                        new LocalBackend(RowSource.wrap(rows), new TargetEncoding(schema)));
            }
        }
        SvmOutputLayer.of(net).setCalibration(calibration);
        SvmOutputLayer.of(net).setTrainingRange(range);
        try (RowBatch rows = sample.selectRows(sample.getHeldOutRows())) {
            return new Estimate(Predictor.of(net, schema).evaluate(schema, Stream.of(rows)), fittedRowCount);
        }
    }

    /** If the sample is the whole data set and the Gram matrix has most of it, adding the rest solves the problem. */
    private static OutputLayerFit extendToAllRows(OutputLayerFit fit, TuningSample sample) {
        boolean isExtensible = fit.rowCount() == sample.getTuningRowCount()
                && sample.getRowCount() == sample.getStatistics().getRowCount();
        LinearModel solution = isExtensible && fit.ridge() != null ? fit.ridge().extendToSample(fit.cost()) : null;
        return solution == null ? fit : fit.withSvm(fit.svm().startFrom(solution));
    }

    private RowBatch copyMarginRows(Architecture architecture, TuningSample sample) {
        long valuesPerRow = TuningSample.isWideSparse(sample.getStatistics()) && architecture.isLinear()
                ? 64L * schema.labelNames().size()
                : Math.max(schema.inputs(), architecture.getPipeline().getOutputCount());
        // The inputs, features and scores of these rows together take at most a quarter of the available memory.
        long maxRowCount = Math.min(
                MAX_MARGIN_VALUE_COUNT / valuesPerRow,
                sample.getAvailableBytes() / 8 / Double.BYTES / (valuesPerRow + 2L * sample.getClassCount()));
        int rowCount = (int) Math.min(sample.getRowCount(), sample.getClassCount() + maxRowCount);
        return RowBatch.concatenate(
                List.of(sample.selectRows(IntStream.range(0, rowCount).toArray())));
    }

    private static Solution solveAndRelease(Architecture architecture, OutputLayerFit fit, TrainingBackend backend) {
        try (fit) {
            return solve(architecture, fit, backend);
        }
    }

    /** @param backend includes all rows that the search has fitted */
    private static Solution solve(Architecture architecture, OutputLayerFit fit, TrainingBackend backend) {
        RowSource rows = backend.getStatistics().isSparse() ? null : backend.getLocalRows();
        Solution solution =
                fit.ridge() == null || rows == null ? null : fit.ridge().solveStreaming(rows, fit.cost(), fit.svm());
        if (solution == null) {
            return OutputLayerTrainer.fit(architecture.network(), architecture.getPipeline(), backend, fit.svm());
        }
        OutputLayerTrainer.installSolution(
                architecture.network(), solution, backend.getStatistics().getRowCount());
        return solution;
    }
}

package io.github.randomfeatures.train;

import io.github.randomfeatures.data.Calibration;
import io.github.randomfeatures.data.LabelledData;
import io.github.randomfeatures.data.RowBatch;
import io.github.randomfeatures.data.RowSource;
import io.github.randomfeatures.data.Schema;
import io.github.randomfeatures.data.TrainingRange;
import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.internal.ExclusiveFileLock;
import io.github.randomfeatures.internal.text.CellParser;
import io.github.randomfeatures.io.DataSource;
import io.github.randomfeatures.layer.LinearScoreLayer;
import io.github.randomfeatures.layer.SvmOutputLayer;
import io.github.randomfeatures.linalg.FeatureMap;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Precision;
import io.github.randomfeatures.linalg.Vectors;
import io.github.randomfeatures.pipeline.FeaturePipeline;
import io.github.randomfeatures.solver.LinearModel;
import io.github.randomfeatures.solver.Loss;
import io.github.randomfeatures.solver.internal.RidgeSolution;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import org.deeplearning4j.nn.conf.MultiLayerConfiguration;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.dataset.api.iterator.DataSetIterator;
import org.nd4j.shade.jackson.core.JsonProcessingException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The sufficient statistics of the squared loss, with which a network can be refitted on new rows and classes without
 * the old rows. The solution equals that of one fit on all rows with the same layers and C.
 *
 * <p>Classes match by name. The statistics take 8 · features² bytes for any number of rows. Not thread-safe.
 */
public final class RidgeAccumulator implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(RidgeAccumulator.class);

    /** Each addition has a fixed cost of features² operations, so small batches are regrouped to this many values. */
    private static final int BLOCK_VALUES = 1 << 22;

    private static final int MAX_PROBED_INPUTS = 256;
    private static final double PROBE_OFFSET = 1e6;

    private final MultiLayerNetwork net;
    private final Precision precision;
    private final FeatureMap featureMap;
    private final Schema modelSchema;
    private final long modelRowCount;

    /** The checksums that files had when this accumulator last read or wrote them, by real path. */
    private final Map<Path, Long> checksumsByFile = new HashMap<>();

    private RowSummary summary;
    private AccumulatorHistory history = new AccumulatorHistory();
    private @Nullable Path loadedFile;
    private double lastCost;
    private long lastSolvedRowCount;

    private RidgeAccumulator(MultiLayerNetwork net) {
        Checks.require(
                FeaturePipeline.tryExtract(net) != null,
                "an accumulator needs a network whose layers before the output layer are all fixed");
        Checks.require(
                FeaturePipeline.extractLeading(net).layers().stream().noneMatch(LinearScoreLayer.class::isInstance),
                "a model with text scores cannot be updated, because they are too accurate on its training rows; fit it again on all rows");
        this.net = net.clone();
        precision = Precision.forDataType(net.getLayerWiseConfigurations().getDataType());
        featureMap = FeaturePipeline.extractLeading(net).createFeatureMap(precision);
        modelSchema = Predictor.of(net).schema();
        modelRowCount = SvmOutputLayer.of(net).getTrainingRowCount();
        lastCost = Objects.requireNonNullElse(SvmOutputLayer.of(net).cost(), 1.0);
        summary = new RowSummary(
                featureMap.getInputCount(),
                featureMap.getOutputCount(),
                modelSchema.labelNames(),
                modelSchema.isRegression());
        history.modelRowCounts.add(modelRowCount);
    }

    /**
     * Creates an accumulator without rows. The conditioning layers of {@code net} must be fitted, and do not change.
     */
    public static RidgeAccumulator of(MultiLayerNetwork net) {
        return new RidgeAccumulator(net);
    }

    /** @throws io.github.randomfeatures.InvalidInputException if {@code file} is corrupt or belongs to other layers */
    public static RidgeAccumulator load(Path file, MultiLayerNetwork net) throws IOException {
        RidgeAccumulator accumulator = new RidgeAccumulator(net);
        accumulator.summary.close();
        SumsFile saved = SumsFile.read(
                file,
                accumulator.computeFingerprint(),
                accumulator.featureMap,
                accumulator.modelSchema.isRegression(),
                accumulator.modelRowCount);
        accumulator.summary = saved.summary();
        accumulator.history = saved.history();
        accumulator.loadedFile = file;
        accumulator.checksumsByFile.put(file.toRealPath(), saved.checksum());
        return accumulator;
    }

    /**
     * Writes {@code file} atomically. Save the sums before the model, so that a failed update can be repeated.
     *
     * @throws io.github.randomfeatures.InvalidInputException if another update has replaced {@code file} since this
     *     accumulator loaded or saved it
     */
    @SuppressWarnings("try")
    public void save(Path file) throws IOException {
        if (lastSolvedRowCount != rows() && summary.sample.hasInputs()) {
            solveAndScore(lastCost);
        }
        Long expectedChecksum = Files.exists(file) ? checksumsByFile.get(file.toRealPath()) : null;
        try (ExclusiveFileLock lock = expectedChecksum == null ? null : ExclusiveFileLock.acquire(file)) {
            Checks.require(
                    expectedChecksum == null || SumsFile.hasChecksum(file, expectedChecksum),
                    "another update changed %s after it was loaded; load it again and repeat this update",
                    file);
            history.modelRowCounts.add(rows());
            long checksum = SumsFile.write(file, computeFingerprint(), summary, history);
            checksumsByFile.put(file.toRealPath(), checksum);
        }
    }

    /** Returns the network's schema with every class added so far. Read new data against it. */
    public Schema schema() {
        return modelSchema.withLabelNames(summary.getLabelNames());
    }

    public long rows() {
        return summary.getRowCount();
    }

    /** See {@link #add(DataSetIterator, Schema)}. */
    public void add(LabelledData data) {
        addRows(RowSource.wrap(RowBatch.wrap(data.rows())), data.schema(), -1);
    }

    /**
     * See {@link #add(DataSetIterator, Schema)}. A source that was already added is skipped however few rows it has.
     */
    public void add(DataSource data) {
        requireNoneIgnored(data.getChangedConstants().entrySet().stream()
                .filter(entry -> entry.getValue() > NewRowCollector.MIN_VARYING_FRACTION * (double) data.rows())
                .map(Map.Entry::getKey)
                .toList());
        addRows(RowSource.wrap(data.stream(precision.getDataType())), data.schema(), data.rows());
    }

    /**
     * Adds all rows, or none if one is invalid. If the data equals or starts with a data set of at least 20 rows that
     * was already added, in any row order, those rows are skipped.
     *
     * @throws io.github.randomfeatures.InvalidInputException also if an input varies that the layers ignore because it
     *     was constant in training
     */
    public void add(DataSetIterator data, Schema dataSchema) {
        addRows(RowSource.wrap(data), dataSchema, -1);
    }

    private void addRows(RowSource rows, Schema dataSchema, long fileRowCount) {
        modelSchema.requireSameInputs(dataSchema);
        requireSameTargets(dataSchema);
        int blockRowCount = Math.max(
                1024,
                BLOCK_VALUES
                        / (featureMap.getInputCount() + dataSchema.labelNames().size()));
        try (NewRowCollector collector =
                new NewRowCollector(featureMap, precision, dataSchema, history.digests, summary, fileRowCount)) {
            rows.mapBatches(dataSchema::validateBatch).regroup(blockRowCount).forEach(collector::addBatch);
            // In images, border pixels that start to vary are normal and carry little information.
            if (modelSchema.imageShape() == null) {
                requireNoneIgnored(collector
                        .findVaryingInputs()
                        .limit(MAX_PROBED_INPUTS)
                        .filter(this::isIgnored)
                        .mapToObj(modelSchema::getColumnName)
                        .distinct()
                        .toList());
            }
            summary.merge(collector.getSummary());
            history.digests.addAll(collector.getDigests());
            if (collector.getSkippedRowCount() > 0) {
                LOG.warn("Skipped {} rows that were already added", collector.getSkippedRowCount());
            }
        }
    }

    /** Returns whether the features are the same for a very low and a very high value of an input. */
    private boolean isIgnored(int inputIndex) {
        double[][] features = new double[2][];
        for (int side = 0; side < 2; side++) {
            double[] row = new double[featureMap.getInputCount()];
            double constant = summary.minima[inputIndex];
            row[inputIndex] = constant + (2 * side - 1) * PROBE_OFFSET * (1 + Math.abs(constant));
            try (Matrix inputs = Matrix.fromRows(precision, row);
                    Matrix outputs = featureMap.computeFeatures(inputs)) {
                features[side] = outputs.getRow(0);
            }
        }
        return Vectors.distance(features[0], features[1]) == 0;
    }

    private static void requireNoneIgnored(List<String> columnNames) {
        Checks.require(
                columnNames.isEmpty(),
                "the new rows have other values in %s, which the model cannot use because it was constant in training;"
                        + " train a new model on all rows",
                CellParser.quoteAll(columnNames));
    }

    /**
     * Adds the rows of {@code other}, which is not modified.
     *
     * @throws io.github.randomfeatures.InvalidInputException if both accumulators contain the same data set
     */
    public void merge(RidgeAccumulator other) {
        Checks.require(
                other.computeFingerprint().equals(computeFingerprint()),
                "the accumulators are for networks with different layers");
        requireSameTargets(other.schema());
        Checks.require(
                Collections.disjoint(history.digests, other.history.digests),
                "%s has rows that were already added, so merging would count them twice",
                Objects.requireNonNullElse(other.loadedFile, "the other accumulator"));
        summary.merge(other.summary);
        history.digests.addAll(other.history.digests);
        history.modelRowCounts.add(other.rows());
    }

    private void requireSameTargets(Schema dataSchema) {
        Checks.require(
                dataSchema.isRegression() == modelSchema.isRegression()
                        && (!modelSchema.isRegression()
                                || dataSchema.labelNames().equals(modelSchema.labelNames())),
                "the data's labels are not the model's; read it against the model's schema");
    }

    /**
     * Returns a new network with an output for every class added so far. A classifier is recalibrated on a sample of
     * leave-one-out scores.
     *
     * @throws io.github.randomfeatures.InvalidInputException if loaded sums lack rows that the network was trained on
     */
    public MultiLayerNetwork solve(double cost) {
        Checks.require(
                loadedFile == null
                        || modelRowCount == 0
                        || (history.modelRowCounts.contains(modelRowCount) && rows() >= modelRowCount),
                "%s does not contain the %,d rows that the model was trained on, so the new model would lose some; use"
                        + " the sums file that was saved with this model",
                loadedFile,
                modelRowCount);
        LinearModel model = solveAndScore(cost);
        history.modelRowCounts.add(rows());
        int outputCount = summary.getLabelNames().size();
        MultiLayerConfiguration configuration = net.getLayerWiseConfigurations().clone();
        SvmOutputLayer outputLayer = SvmOutputLayer.of(configuration.getConf(net.getnLayers() - 1));
        Calibration calibration = selectCalibration(outputLayer);
        TrainingRange range = outputLayer.getTrainingRange();
        outputLayer.setNOut(outputCount);
        outputLayer.setObjective(Loss.SQUARED, cost, rows());
        outputLayer.setSchema(schema());
        MultiLayerNetwork solved = new MultiLayerNetwork(configuration);
        solved.init();
        Readout.install(solved, model.weights(), model.intercepts());
        outputLayer.setCalibration(calibration);
        outputLayer.setTrainingRange(range == null ? null : summary.extendTrainingRange(range));
        return solved;
    }

    /** Keeps the previous link if too few rows were sampled, as in sums of format 1. */
    private @Nullable Calibration selectCalibration(SvmOutputLayer previousLayer) {
        int classCount = summary.getLabelNames().size();
        Calibration refitted = summary.sample.fitCalibration(classCount, rows());
        Calibration previous = previousLayer.loss() == Loss.SQUARED ? previousLayer.getCalibration() : null;
        return refitted != null || previous == null ? refitted : previous.withoutClassWeights(classCount);
    }

    /** Updates the scores of the calibration sample, and returns the model for class targets of -1 and +1. */
    private LinearModel solveAndScore(double cost) {
        try (RidgeSolution solution = new RidgeSolution(summary.getSums(), cost)) {
            summary.sample.updateScores(solution, featureMap, precision);
            lastCost = cost;
            lastSolvedRowCount = rows();
            LinearModel model = solution.getModel();
            return modelSchema.isRegression()
                    ? model
                    : new LinearModel(
                            Arrays.stream(model.weights())
                                    .map(w -> Vectors.scale(2, w))
                                    .toArray(double[][]::new),
                            Arrays.stream(model.intercepts())
                                    .map(b -> 2 * b - 1)
                                    .toArray());
        }
    }

    /** Hashes everything that the features depend on. */
    private String computeFingerprint() {
        List<Object> parts = new ArrayList<>(FeaturePipeline.extractLeading(net).layers());
        parts.add(modelSchema.withLabelNames(List.of("")));
        try {
            return UUID.nameUUIDFromBytes(NeuralNetConfiguration.mapper().writeValueAsBytes(parts))
                    .toString();
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        summary.close();
    }
}

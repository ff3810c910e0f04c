package io.github.randomfeatures.train;

import io.github.randomfeatures.data.Calibration;
import io.github.randomfeatures.data.DenseInputs;
import io.github.randomfeatures.data.InputBlock;
import io.github.randomfeatures.data.InputKind;
import io.github.randomfeatures.data.LabelledData;
import io.github.randomfeatures.data.Labels;
import io.github.randomfeatures.data.RowBatch;
import io.github.randomfeatures.data.Schema;
import io.github.randomfeatures.data.SeriesLayout;
import io.github.randomfeatures.data.TrainingRange;
import io.github.randomfeatures.inference.NetworkInputs;
import io.github.randomfeatures.inference.RecordEncoder;
import io.github.randomfeatures.inference.Scorer;
import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.io.DataSource;
import io.github.randomfeatures.layer.SvmOutputLayer;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Precision;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.shade.guava.base.Suppliers;

/**
 * Serves a network that ends in an {@link SvmOutputLayer}. Any number of threads may share one, and each keeps only
 * one row's buffers between calls. One row runs on the caller's thread; a batch uses every core.
 *
 * <p>It is a snapshot: training the network further does not change it. Inputs that are not finite are refused.
 */
public final class Predictor {
    private final Schema schema;
    private final @Nullable Calibration calibration;
    private final @Nullable TrainingRange trainingRange;
    private final int[] boundedInputs;
    private final Precision precision;

    private final Scorer scorer;
    /** Null unless the network takes time series. */
    private final @Nullable SeriesLayout seriesLayout;
    /** Made on first use, since it describes every column and there may be millions. */
    private final Supplier<RecordEncoder> recordEncoder;

    private final ThreadLocal<Matrix> singleRowBuffer;

    private Predictor(MultiLayerNetwork net, Schema schema) {
        SvmOutputLayer outputLayer = SvmOutputLayer.of(net);
        Checks.require(net.isInitCalled(), "the network has no weights yet; call init() and fit it");
        Checks.require(
                outputLayer.getNOut() == schema.labelNames().size()
                        && outputLayer.regression() == schema.isRegression(),
                "the schema has %s, but the network has %d %s",
                schema,
                outputLayer.getNOut(),
                outputLayer.regression() ? "targets" : "classes");
        this.schema = schema;
        calibration = schema.isRegression() ? null : outputLayer.getCalibration();
        precision = Precision.forDataType(net.getLayerWiseConfigurations().getDataType());

        trainingRange = outputLayer.getTrainingRange();
        boundedInputs = trainingRange == null || trainingRange.inputMinima().length == 0
                ? new int[0]
                : schema.findNonTextInputs();
        scorer = Scorer.create(net, schema);
        seriesLayout = NetworkInputs.findSeriesLayout(net, schema);
        recordEncoder = Suppliers.memoize(() -> new RecordEncoder(schema));
        singleRowBuffer = ThreadLocal.withInitial(() -> Matrix.allocate(precision, 1, schema.inputs()));
    }

    /** With the schema saved in the network. Without one, rows are plain numbers and classes are 0, 1, 2 and so on. */
    public static Predictor of(MultiLayerNetwork net) {
        Schema saved = SvmOutputLayer.of(net).getSchema();
        return new Predictor(net, saved != null ? saved : NetworkInputs.inferSchema(net));
    }

    /** With the schema of the data that the network was trained on. */
    public static Predictor of(MultiLayerNetwork net, Schema schema) {
        return new Predictor(net, schema);
    }

    /** What to read data against, and the names of the outputs. */
    public Schema schema() {
        return schema;
    }

    /** The precision that the network computes in: FLOAT or DOUBLE. */
    public DataType dataType() {
        return precision.getDataType();
    }

    /** Whether predictions have probabilities. */
    public boolean isCalibrated() {
        return calibration != null;
    }

    /** From one row of {@link Schema#inputs()} numbers, already encoded, or one series of any length, channel after channel. */
    public Prediction predict(double... inputs) {
        return predict(new RecordEncoder.Encoded(inputs, List.of()));
    }

    /**
     * From a raw record, by column name. Values are numbers, text, booleans, dates or DataVec writables, and null is a
     * missing value. Entries that the model does not use are ignored.
     */
    public Prediction predict(Map<String, ? extends @Nullable Object> record) {
        return predict(recordEncoder.get().encodeByName(record));
    }

    /** From a raw record in the order of the training file's columns, with or without the label. */
    public Prediction predict(List<? extends @Nullable Object> record) {
        return predict(recordEncoder.get().encodeByPosition(record));
    }

    /** From encoded rows, one for each index of the first dimension. */
    public List<Prediction> predict(INDArray rows) {
        return createPredictions(wrapRows(rows), List.of()).toList();
    }

    /** From data opened against {@link #schema()}, in order and a batch at a time. Close a stream left unfinished. */
    public Stream<Prediction> predict(DataSource data) {
        schema.requireSameInputs(data.schema());
        return data.openBatches(precision).flatMap(batch -> createPredictions(batch.inputs(), List.of()));
    }

    /** Returns the raw scores of encoded rows, one row for each index of dimension 0. */
    public double[][] scores(INDArray rows) {
        return computeScores(wrapRows(rows));
    }

    /** Returns the raw scores of the features of {@code data}. */
    public double[][] scores(DataSet data) {
        return data.getFeaturesMaskArray() == null
                ? scores(data.getFeatures())
                : computeScores(DenseInputs.wrap(data.getFeatures(), data.getFeaturesMaskArray()));
    }

    /** Measures the model on rows in memory that were read against {@link #schema()}. */
    public Metrics evaluate(LabelledData data) {
        return evaluate(data.schema(), Stream.of(RowBatch.wrap(data.rows())));
    }

    /** Measures the model on data opened against {@link #schema()}. Rows of a class that the model lacks are errors. */
    public Metrics evaluate(DataSource data) {
        try (Stream<RowBatch> batches = data.openBatches(precision)) {
            return evaluate(data.schema(), batches);
        }
    }

    /** Measures the model on {@code batches}, whose inputs and labels {@code dataSchema} describes. */
    public Metrics evaluate(Schema dataSchema, Stream<RowBatch> batches) {
        schema.requireSameInputs(dataSchema);
        List<String> labelNames = dataSchema.labelNames();
        int outputCount = schema.labelNames().size();
        Checks.require(
                dataSchema.isRegression() == schema.isRegression()
                        && (dataSchema.isRegression()
                                ? labelNames.size() == outputCount
                                : labelNames.size() >= outputCount
                                        && labelNames.subList(0, outputCount).equals(schema.labelNames())),
                "the data's labels are not the model's; read it against predictor.schema()");
        if (schema.isRegression()) {
            RegressionMetricsAccumulator accumulator = new RegressionMetricsAccumulator(outputCount);
            batches.forEach(batch -> accumulator.addRows(batch.requireLabels(), computeScores(batch.inputs())));
            return accumulator.getMetrics();
        }
        ClassificationMetricsAccumulator accumulator = new ClassificationMetricsAccumulator(labelNames.size());
        batches.forEach(batch -> accumulator.addRows(
                Labels.getClassIndices(batch.requireLabels()), computeScores(batch.inputs()), calibration));
        return accumulator.getMetrics();
    }

    private DenseInputs wrapRows(INDArray rows) {
        return DenseInputs.wrap(
                rows.rank() == 1 && (schema.inputs() > 1 || seriesLayout != null) ? rows.reshape(1, -1) : rows, null);
    }

    private Stream<Prediction> createPredictions(InputBlock inputs, List<String> unseenColumns) {
        double[][] scores = computeScores(inputs);
        Prediction[] predictions = new Prediction[scores.length];
        double[] row = new double[boundedInputs.length == 0 ? 0 : schema.inputs()];
        for (int rowIndex = 0; rowIndex < scores.length; rowIndex++) {
            List<String> outlyingColumns = List.of();
            if (trainingRange != null && row.length > 0) {
                inputs.readRow(rowIndex, row);
                int[] indices = trainingRange.findOutlyingInputs(row, boundedInputs);
                outlyingColumns = indices.length == 0
                        ? List.of()
                        : Arrays.stream(indices)
                                .mapToObj(schema::getColumnName)
                                .distinct()
                                .toList();
            }
            predictions[rowIndex] =
                    new Prediction(schema, calibration, scores[rowIndex], unseenColumns, outlyingColumns);
        }
        return Arrays.stream(predictions);
    }

    private Prediction predict(RecordEncoder.Encoded record) {
        Matrix row = record.inputs().length == schema.inputs()
                ? singleRowBuffer.get()
                : Matrix.allocate(precision, 1, record.inputs().length);
        row.writeRow(0, record.inputs());
        return createPredictions(new DenseInputs(row), record.unseen())
                .findFirst()
                .orElseThrow();
    }

    private double[][] computeScores(InputBlock rows) {
        InputBlock inputs =
                seriesLayout != null ? seriesLayout.toSeries(rows) : InputKind.TABLE.validateInputs(rows, schema);
        inputs.requireFinite("features");
        double[][] scores = scorer.computeScores(inputs);
        for (double[] row : scores) {
            for (double score : row) {
                Checks.require(
                        Double.isFinite(score), "a row's numbers are so large that the model's output overflows");
            }
            if (trainingRange != null) {
                trainingRange.clipPredictions(row);
            }
        }
        return scores;
    }
}

package io.github.randomfeatures.tuning;

import io.github.randomfeatures.data.Column;
import io.github.randomfeatures.data.DenseInputs;
import io.github.randomfeatures.data.InputBlock;
import io.github.randomfeatures.data.RowBatch;
import io.github.randomfeatures.data.RowSample;
import io.github.randomfeatures.data.RowSource;
import io.github.randomfeatures.data.Schema;
import io.github.randomfeatures.data.SparseInputs;
import io.github.randomfeatures.data.TargetEncoding;
import io.github.randomfeatures.data.TrainingRange;
import io.github.randomfeatures.internal.text.CellParser;
import io.github.randomfeatures.layer.ColumnEncodingLayer;
import io.github.randomfeatures.layer.LinearScoreLayer;
import io.github.randomfeatures.layer.SvmOutputLayer;
import io.github.randomfeatures.linalg.MemoryBudget;
import io.github.randomfeatures.linalg.Moments;
import io.github.randomfeatures.linalg.Precision;
import io.github.randomfeatures.linalg.SparseRows;
import io.github.randomfeatures.linalg.Vectors;
import io.github.randomfeatures.random.RandomStream;
import io.github.randomfeatures.training.LocalBackend;
import io.github.randomfeatures.training.TrainingBackend;
import io.github.randomfeatures.validation.DataSplitters;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.deeplearning4j.nn.conf.MultiLayerConfiguration;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;

/**
 * Reduces a table with text and other columns to a table without text, which any model family can fit. The n-grams are
 * replaced by the out-of-fold scores of a linear model, one for each problem.
 */
final class TextStacking {
    private static final int PARTITION_COUNT = 5;

    /** The rows are held as a sample, with scaled entries, and as the training rows of one fold. */
    private static final int COPY_COUNT = 3;

    private final Schema schema;
    private final int[] otherInputs;
    private final TextScores.Result textScores;
    private final Schema reducedSchema;
    private final TrainingBackend reducedRows;

    TextStacking(TrainingBackend backend, Schema schema, TuningOptions options) {
        this.schema = schema;
        otherInputs = schema.findNonTextInputs();
        MemoryBudget.require(
                (double) COPY_COUNT
                        * SparseRows.ENTRY_BYTES
                        * (double) backend.getStatistics().getEntryCount(),
                "fitting the text columns",
                "raise the memory limit, use fewer rows, or leave the text out");
        TargetEncoding encoding = new TargetEncoding(schema);
        RowSample sample =
                backend.sampleRows(Integer.MAX_VALUE, Precision.DOUBLE, RandomStream.deriveSeed(options.seed(), -1));
        try (RowBatch rows = sample.rows()) {
            SparseRows inputs = convertToSparseRows(rows.inputs());
            double[] scales = computeScales(backend.getInputMoments());
            textScores = new TextScores(
                            inputs.mapColumns((inputIndex, value) -> scales[inputIndex] * value),
                            encoding.encodeProblems(rows.labels()),
                            rows.getWeights(),
                            schema,
                            options)
                    .fitModel(DataSplitters.selectSplitter(sample, schema).assignPartitions(PARTITION_COUNT));
            reducedSchema = createReducedSchema(encoding.getProblemCount());
            // The original order is restored, since it shows whether a date column orders the rows.
            int[] positions = new int[rows.getRowCount()];
            IntStream.range(0, positions.length).forEach(row -> positions[sample.sourceIndices()[row]] = row);
            try (RowBatch reduced = rows.withInputs(reduceInputs(inputs))) {
                reducedRows = new LocalBackend(
                        RowSource.wrap(reduced.selectRows(positions)),
                        encoding,
                        sample.metadata().selectRows(positions));
            }
        }
    }

    static boolean isApplicable(Schema schema) {
        return schema.countTextInputs() > 0 && schema.countTextInputs() < schema.inputs();
    }

    Schema getReducedSchema() {
        return reducedSchema;
    }

    TrainingBackend getReducedRows() {
        return reducedRows;
    }

    /** Returns a warning if the text is not used. */
    Stream<String> describeUnusedText() {
        return Arrays.stream(textScores.model().weights()).anyMatch(row -> Vectors.norm(row) > 0)
                ? Stream.of()
                : Stream.of("the model does not use the text in "
                        + CellParser.quoteAll(schema.columnNames(Column.Kind.TEXT))
                        + ", which did not predict the label of validation rows");
    }

    /** Returns a copy of {@code reducedNet} with a first layer that reduces the rows of the original schema. */
    MultiLayerNetwork prependScoreLayer(MultiLayerNetwork reducedNet) {
        MultiLayerConfiguration configuration =
                reducedNet.getLayerWiseConfigurations().clone();
        NeuralNetConfiguration first = configuration.getConf(0).clone();
        first.clearVariables();
        first.setLayer(new LinearScoreLayer(otherInputs, textScores.model()));
        first.getLayer().setLayerName("text");
        List<NeuralNetConfiguration> layers = new ArrayList<>(configuration.getConfs());
        layers.add(0, first);
        configuration.setConfs(layers);
        MultiLayerNetwork net = new MultiLayerNetwork(configuration);
        net.init(reducedNet.params(), true);
        SvmOutputLayer outputLayer = SvmOutputLayer.of(net);
        outputLayer.setSchema(schema);
        TrainingRange range = Objects.requireNonNull(outputLayer.getTrainingRange());
        int boundCount = Math.min(otherInputs.length, range.inputMinima().length);
        outputLayer.setTrainingRange(new TrainingRange(
                Arrays.copyOf(range.inputMinima(), boundCount),
                Arrays.copyOf(range.inputMaxima(), boundCount),
                range.targetMinima(),
                range.targetMaxima()));
        return net;
    }

    /** Gives the numeric inputs a total variance of 1, and leaves n-grams and indicators unchanged. */
    private double[] computeScales(Moments moments) {
        int[] numericInputs = Arrays.stream(ColumnEncodingLayer.findNumericColumns(moments))
                .filter(inputIndex -> Arrays.binarySearch(otherInputs, inputIndex) >= 0)
                .toArray();
        double[] variances = moments.getVariances();
        double[] scales = Vectors.createFilled(variances.length, 1);
        for (int inputIndex : numericInputs) {
            scales[inputIndex] =
                    variances[inputIndex] > 0 ? 1 / Math.sqrt(variances[inputIndex] * numericInputs.length) : 0;
        }
        return scales;
    }

    private Schema createReducedSchema(int scoreCount) {
        Schema.Table table = schema.tableOrPlain();
        List<Column> columns = Stream.concat(
                        table.columns().stream().filter(column -> column.kind() != Column.Kind.TEXT),
                        IntStream.rangeClosed(1, scoreCount)
                                .mapToObj(index -> Column.of("text score " + index, Column.Kind.NUMBER, 0)))
                .toList();
        int inputCount = otherInputs.length + scoreCount;
        return (schema.isRegression()
                        ? Schema.regression(inputCount, schema.labelNames())
                        : Schema.classification(inputCount, schema.labelNames()))
                .withTable(Schema.Table.of(columns));
    }

    private InputBlock reduceInputs(SparseRows inputs) {
        double[][] scores = textScores.outOfFoldScores();
        SparseRows.Builder builder = new SparseRows.Builder();
        for (int row = 0; row < scores.length; row++) {
            inputs.forEachEntry(row, (inputIndex, value) -> {
                int outputIndex = Arrays.binarySearch(otherInputs, inputIndex);
                if (outputIndex >= 0) {
                    builder.add(outputIndex, value);
                }
            });
            for (int scoreIndex = 0; scoreIndex < scores[row].length; scoreIndex++) {
                builder.add(otherInputs.length + scoreIndex, scores[row][scoreIndex]);
            }
            builder.endRow();
        }
        SparseInputs reduced = new SparseInputs(builder.build(new double[reducedSchema.inputs()]));
        return SparseRows.isSparseEnough(reduced.rows().getEntryCount(), scores.length, reduced.getColumnCount())
                ? reduced
                : new DenseInputs(reduced.toMatrix(Precision.DOUBLE));
    }

    private static SparseRows convertToSparseRows(InputBlock inputs) {
        SparseRows sparseRows = inputs.getSparseRows();
        if (sparseRows != null) {
            return sparseRows;
        }
        SparseRows.Builder builder = new SparseRows.Builder();
        double[] values = new double[inputs.getColumnCount()];
        for (int row = 0; row < inputs.getRowCount(); row++) {
            inputs.readRow(row, values);
            for (int inputIndex = 0; inputIndex < values.length; inputIndex++) {
                if (values[inputIndex] != 0) {
                    builder.add(inputIndex, values[inputIndex]);
                }
            }
            builder.endRow();
        }
        return builder.build(new double[values.length]);
    }
}

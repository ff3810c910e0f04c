package io.github.randomfeatures.data;

import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.internal.text.MissingValueMarkers;
import java.io.Serializable;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.nd4j.shade.jackson.annotation.JsonAutoDetect;
import org.nd4j.shade.jackson.annotation.JsonAutoDetect.Visibility;
import org.nd4j.shade.jackson.annotation.JsonCreator;
import org.nd4j.shade.jackson.annotation.JsonInclude;
import org.nd4j.shade.jackson.annotation.JsonProperty;

/**
 * How a user's records became rows, and what the outputs are called. Immutable; it is saved in the model's JSON.
 *
 * <p>A schema only turns cells into plain numbers. Centring, scaling and other transforms are layers of the network.
 */
@JsonAutoDetect(getterVisibility = Visibility.NONE, isGetterVisibility = Visibility.NONE)
@JsonInclude(JsonInclude.Include.NON_NULL)
public final class Schema implements Serializable {
    private static final long serialVersionUID = 1;

    @JsonProperty
    private final int inputs;

    @JsonProperty
    private final boolean regression;

    @JsonProperty
    private final List<String> labelNames;

    @JsonProperty
    private final int @Nullable [] imageShape;

    @JsonProperty
    private final @Nullable Integer indexBase;

    @JsonProperty
    private final @Nullable Table table;

    @JsonProperty
    private final @Nullable Series series;

    /**
     * The columns of the table that a model was trained on.
     *
     * @param columns all columns in file order, including the label and the unused columns
     * @param named whether the names came from a header; if not, records match by position
     * @param missingWords the markers of a missing value, besides an empty cell
     * @param decimalMark "." or ",", or empty if the file did not show one
     */
    public record Table(List<Column> columns, boolean named, List<String> missingWords, String decimalMark)
            implements Serializable {
        public Table {
            columns = List.copyOf(columns);
            missingWords = List.copyOf(missingWords);
        }

        /** Returns a table of named columns with the default missing-value markers. */
        public static Table of(List<Column> columns) {
            return new Table(columns, true, MissingValueMarkers.DEFAULT_MARKERS, "");
        }

        /** Returns the total number of inputs of all columns. */
        public int width() {
            return columns.stream().mapToInt(Column::width).sum();
        }

        /** Returns the names of the columns whose kind is {@code kind}. */
        public List<String> names(Column.Kind kind) {
            return columns.stream()
                    .filter(column -> column.kind() == kind)
                    .map(Column::name)
                    .toList();
        }
    }

    /**
     * The channels of the series that a model was trained on.
     *
     * @param columns the roles of the columns if the series came from a table, and null otherwise
     */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record Series(int channels, @Nullable SeriesColumns columns) implements Serializable {}

    @JsonCreator
    private Schema(
            @JsonProperty("inputs") int inputCount,
            @JsonProperty("regression") boolean regression,
            @JsonProperty(value = "labelNames", required = true) List<String> labelNames,
            @JsonProperty("imageShape") int @Nullable [] imageShape,
            @JsonProperty("indexBase") @Nullable Integer indexBase,
            @JsonProperty("table") @Nullable Table table,
            @JsonProperty("series") @Nullable Series series) {
        this.inputs = Checks.requirePositive("the number of inputs", inputCount);
        this.regression = regression;
        this.labelNames = List.copyOf(labelNames);
        this.imageShape = imageShape;
        this.indexBase = indexBase;
        this.table = table;
        this.series = series;
        Checks.require(
                series == null || (series.channels > 0 && inputCount % series.channels == 0),
                "%d inputs are not a whole number of time steps of %d channels",
                inputCount,
                series == null ? 0 : series.channels);
        Checks.require(!labelNames.isEmpty(), "a schema needs at least one class or target");
        Checks.require(
                imageShape == null
                        || (imageShape.length == 3
                                && (long) imageShape[0] * imageShape[1] * imageShape[2] == inputCount),
                "an image of shape %s does not have %d values",
                Arrays.toString(imageShape),
                inputCount);
        Checks.require(table == null || table.width() == inputCount, "the columns do not give %d inputs", inputCount);
    }

    /** Rows of plain numbers, with these classes in the order of the label columns. */
    public static Schema classification(int inputCount, List<String> classes) {
        return new Schema(inputCount, false, classes, null, null, null, null);
    }

    /** Rows of plain numbers, with classes named 0, 1, 2 and so on. */
    public static Schema classification(int inputCount, int classCount) {
        return classification(
                inputCount,
                IntStream.range(0, classCount).mapToObj(Integer::toString).toList());
    }

    public static Schema regression(int inputCount, List<String> targets) {
        return new Schema(inputCount, true, targets, null, null, null, null);
    }

    /** Rows of plain numbers, with a target named "target", or several named "target1", "target2" and so on. */
    public static Schema regression(int inputCount, int targets) {
        return regression(
                inputCount,
                IntStream.rangeClosed(1, targets)
                        .mapToObj(i -> targets == 1 ? "target" : "target" + i)
                        .toList());
    }

    public Schema withImageShape(int channels, int height, int width) {
        return new Schema(inputs, regression, labelNames, new int[] {channels, height, width}, null, null, null);
    }

    /** For sparse rows, whose first input has this index. */
    public Schema withIndexBase(int base) {
        return new Schema(inputs, regression, labelNames, null, base, null, null);
    }

    public Schema withTable(Table columns) {
        return new Schema(inputs, regression, labelNames, null, null, columns, null);
    }

    /** Returns the schema of series with {@code channelCount} channels, whose longest has {@code stepCount} time steps. */
    public Schema withSeriesShape(int channelCount, int stepCount) {
        return withSeries(new Series(channelCount, null), stepCount);
    }

    public Schema withSeries(Series newSeries, int stepCount) {
        return new Schema(
                Math.multiplyExact(newSeries.channels, stepCount), regression, labelNames, null, null, null, newSeries);
    }

    public Schema withLabelNames(List<String> names) {
        return new Schema(inputs, regression, names, imageShape, indexBase, table, series);
    }

    /** The length of a row. */
    public int inputs() {
        return inputs;
    }

    public boolean isRegression() {
        return regression;
    }

    /** One name for each label column: the classes as the user wrote them, or the targets. */
    public List<String> labelNames() {
        return labelNames;
    }

    /** Channels, height and width, or null unless rows are images. An image's row is flat and channel-major. */
    public int @Nullable [] imageShape() {
        return imageShape == null ? null : imageShape.clone();
    }

    /** Whether the rows came from a CSV or LIBSVM file or from records, so that each input has its own unit. */
    public boolean isTable() {
        return table != null || indexBase != null;
    }

    public InputKind getInputKind() {
        return series != null ? InputKind.SEQUENCE : imageShape != null ? InputKind.IMAGE : InputKind.TABLE;
    }

    /** Returns null unless the rows are time series. */
    public @Nullable Series getSeries() {
        return series;
    }

    /** The columns' encodings, or null if the rows were plain numbers from the start. */
    public @Nullable Table table() {
        return table;
    }

    /** As {@link #table()}. Plain numbers count as columns named "column 1" and so on, followed by the label. */
    public Table tableOrPlain() {
        if (table != null) {
            return table;
        }
        Stream<Column> numbers = IntStream.rangeClosed(1, inputs)
                .mapToObj(i -> Column.of("column " + i, Column.Kind.NUMBER, Double.NaN));
        Stream<Column> labels = (regression ? labelNames : List.of("label"))
                .stream().map(name -> Column.of(name, Column.Kind.LABEL, 0));
        return new Table(Stream.concat(numbers, labels).toList(), false, MissingValueMarkers.DEFAULT_MARKERS, "");
    }

    /** Returns the indices of the inputs that hold a date as a number of days. */
    public int[] findDateInputs() {
        IntStream.Builder indices = IntStream.builder();
        int startIndex = 0;
        for (Column column : table == null ? List.<Column>of() : table.columns()) {
            if (column.isDate()) {
                indices.add(startIndex);
            }
            startIndex += column.width();
        }
        return indices.build().toArray();
    }

    /** Returns the indices of the inputs that are not n-grams of a text column. */
    public int[] findNonTextInputs() {
        BitSet isText = new BitSet();
        int startIndex = 0;
        for (Column column : table == null ? List.<Column>of() : table.columns()) {
            isText.set(startIndex, startIndex + column.width(), column.kind() == Column.Kind.TEXT);
            startIndex += column.width();
        }
        return IntStream.range(0, inputs).filter(index -> !isText.get(index)).toArray();
    }

    /** Returns the number of inputs that are n-grams of a text column. */
    public int countTextInputs() {
        return table == null
                ? 0
                : table.columns().stream()
                        .filter(column -> column.kind() == Column.Kind.TEXT)
                        .mapToInt(Column::width)
                        .sum();
    }

    /** Returns the name of the column that gives the input at {@code inputIndex}. */
    public String getColumnName(int inputIndex) {
        int endIndex = 0;
        for (Column column : table == null ? List.<Column>of() : table.columns()) {
            endIndex += column.width();
            if (inputIndex < endIndex) {
                return column.name();
            }
        }
        return "column " + (inputIndex + 1);
    }

    /** The LIBSVM index of the first input: 1, unless the training file used 0. */
    public int indexBase() {
        return indexBase == null ? 1 : indexBase;
    }

    /** The names of the table's columns of one kind, such as {@link Column.Kind#LABEL}. */
    public List<String> columnNames(Column.Kind kind) {
        return table == null ? List.of() : table.names(kind);
    }

    /** Refuses data that defined its own encodings: it could have the right width and still mean something else. */
    public void requireSameInputs(Schema given) {
        Checks.require(
                ((given.series != null && series != null)
                                ? given.series.channels == series.channels
                                : given.inputs == inputs)
                        && (given.table == null || table == null || given.table.equals(table))
                        && (!given.isTable() || !isTable() || given.indexBase() == indexBase()),
                "the data is not encoded as the model's training data was; read it against predictor.schema()");
    }

    /** Returns {@code batch} in the form that training takes, and rejects masks and column counts that do not fit. */
    public RowBatch validateBatch(RowBatch batch) {
        int labelCount = batch.requireLabels().getColumnCount();
        Checks.require(
                (series != null || batch.inputs().getColumnCount() == inputs)
                        && (labelCount == labelNames.size()
                                || (labelCount == 1 && labelNames.size() == 2 && !regression)),
                "rows with %d features and %d label columns do not match the schema, which has %s",
                batch.inputs().getColumnCount(),
                labelCount,
                this);
        InputBlock validInputs = getInputKind().validateInputs(batch.inputs(), this);
        Checks.require(
                batch.weights() == null && validInputs.getMask() == null,
                "the data has masks, which only Readout.fit takes");
        return batch.withInputs(validInputs);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Schema that && state().equals(that.state());
    }

    @Override
    public int hashCode() {
        return state().hashCode();
    }

    @Override
    public String toString() {
        int outputCount = labelNames.size();
        return inputs
                + (inputs == 1 ? " input, " : " inputs, ")
                + outputCount
                + (regression ? (outputCount == 1 ? " target" : " targets") : " classes");
    }

    private List<@Nullable Object> state() {
        return Arrays.asList(inputs, regression, labelNames, Arrays.toString(imageShape), indexBase, table, series);
    }
}

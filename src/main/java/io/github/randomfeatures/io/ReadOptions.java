package io.github.randomfeatures.io;

import io.github.randomfeatures.data.Column.DateOrder;
import io.github.randomfeatures.internal.Checks;
import java.io.Serializable;
import java.nio.charset.Charset;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.buffer.DataType;

/**
 * Settings for reading data. The class is immutable, so each method returns a modified copy. A column is specified by
 * its name, or by its position from 1.
 */
public final class ReadOptions implements Serializable, Cloneable {
    private static final long serialVersionUID = 1;

    /** Whether the label is a class or a numeric target. */
    public enum Task {
        CLASSIFY,
        REGRESS
    }

    /** The file formats. CSV denotes any delimited text. */
    public enum Format {
        CSV,
        LIBSVM,
        IDX,
        IMAGES,
        /** A table in Weka's format. */
        ARFF,
        /** Time series in any supported layout. It makes a CSV or ARFF table a table of series. */
        SERIES
    }

    List<String> labels = List.of();

    @Nullable
    Task task;

    @Nullable
    Format format;

    String encoding = "UTF-8";

    @Nullable
    Character separator;

    @Nullable
    Character decimalMark;

    @Nullable
    Boolean header;

    @Nullable
    DateOrder dateOrder;

    @Nullable
    String groupColumn;

    @Nullable
    String timeColumn;

    @Nullable
    String seriesId;

    List<String> missingWords = List.of();
    boolean usesDefaultMissingWords = true;
    List<String> categorical = List.of();
    List<String> numeric = List.of();
    List<String> text = List.of();

    @Nullable
    Integer maxTextInputs;
    /** Whether the caller stores every input of every row, so that text must have few inputs. */
    boolean isDense;

    List<String> ignored = List.of();
    List<String> columnNames = List.of();
    int @Nullable [] imageSize;
    boolean newClasses;
    DataType dataType = DataType.FLOAT;

    private ReadOptions() {}

    public static ReadOptions defaults() {
        return new ReadOptions();
    }

    /** Sets the label column, which is the last by default. Several columns are the targets of a regression. */
    public ReadOptions label(String... columns) {
        return copyWith(copy -> copy.labels = List.of(columns));
    }

    /** Sets the encoding of a text file, which is UTF-8 by default. */
    public ReadOptions encoding(Charset charset) {
        return copyWith(copy -> copy.encoding = charset.name());
    }

    /** Sets the decimal mark. It is required if the file does not show whether 1,234 is 1.234 or 1234. */
    public ReadOptions decimalMark(char mark) {
        Checks.require(mark == '.' || mark == ',', "the decimal mark must be . or , but is %s", mark);
        return copyWith(copy -> copy.decimalMark = mark);
    }

    /** Sets the size to which images are resized. The default is their most frequent size, with sides of at most 64. */
    public ReadOptions imageSize(int height, int width) {
        Checks.require(
                Math.min(height, width) > 0 && Math.max(height, width) <= Limits.MAX_IMAGE_SIDE,
                "an image's sides must be from 1 to %d, but are %d x %d",
                Limits.MAX_IMAGE_SIDE,
                height,
                width);
        return copyWith(copy -> copy.imageSize = new int[] {height, width});
    }

    /** Sets the task. It is required if a numeric label has fractions or more than 20 values. */
    public ReadOptions task(Task task) {
        return copyWith(copy -> copy.task = task);
    }

    /** Sets the format, which is detected from the content by default. */
    public ReadOptions format(Format format) {
        return copyWith(copy -> copy.format = format);
    }

    /** Sets the separator. By default, a comma, semicolon, tab, bar or white space is detected from the first rows. */
    public ReadOptions separator(char separator) {
        Checks.require("\"\r\n".indexOf(separator) < 0, "a quote or a line end cannot separate cells");
        return (format == Format.SERIES ? this : format(Format.CSV)).copyWith(copy -> copy.separator = separator);
    }

    /** Sets whether the table's first row names its columns. */
    public ReadOptions header(boolean header) {
        return copyWith(copy -> copy.header = header);
    }

    /** Sets the order of day and month. It is required if no date in a column shows the order. */
    public ReadOptions dateOrder(DateOrder dateOrder) {
        return copyWith(copy -> copy.dateOrder = dateOrder);
    }

    /** Sets words or numeric codes that denote a missing value, in addition to the defaults such as NA and null. */
    public ReadOptions missingWords(String... words) {
        return copyWith(copy -> copy.missingWords = List.of(words));
    }

    /** Sets whether NA, NaN, ?, null and the other default markers denote a missing value, as they do by default. */
    public ReadOptions defaultMissingWords(boolean enabled) {
        return copyWith(copy -> copy.usesDefaultMissingWords = enabled);
    }

    /**
     * Sets the column that identifies related training rows, such as those of one patient. Validation keeps each group
     * on one side of every split. The column is not an input, and a row with a missing value is a group of its own.
     */
    public ReadOptions group(String column) {
        return copyWith(copy -> copy.groupColumn = column);
    }

    /**
     * Sets the column of dates or numbers that orders the training rows, so that validation uses the latest rows. The
     * column remains an input, and must have a value in every row.
     */
    public ReadOptions time(String column) {
        return copyWith(copy -> copy.timeColumn = column);
    }

    /** Sets the columns to read as categories, whatever they contain. */
    public ReadOptions categorical(String... columns) {
        return copyWith(copy -> copy.categorical = List.of(columns));
    }

    /** Sets the columns to read as numbers, even if they resemble identifiers or dates. */
    public ReadOptions numeric(String... columns) {
        return copyWith(copy -> copy.numeric = List.of(columns));
    }

    /** Sets the columns to read as free text, whatever they contain. Other columns of free text are still detected. */
    public ReadOptions text(String... columns) {
        return copyWith(copy -> copy.text = List.of(columns));
    }

    /** Sets the maximum number of n-grams of all text columns together. The value 0 leaves text columns out. */
    public ReadOptions maxTextInputs(int maxTextInputs) {
        Checks.require(maxTextInputs >= 0, "maxTextInputs must not be negative, but is %d", maxTextInputs);
        return copyWith(copy -> copy.maxTextInputs = maxTextInputs);
    }

    /** Declares that the rows will be stored densely, which lowers the default of {@link #maxTextInputs}. */
    public ReadOptions denseRows() {
        return copyWith(copy -> copy.isDense = true);
    }

    /** Sets the columns to leave out. */
    public ReadOptions ignored(String... columns) {
        return copyWith(copy -> copy.ignored = List.of(columns));
    }

    /** Reads a table as time series, and sets the column that identifies each. Rows with the same identifier are the time steps of one series, in the order of {@link #time}. */
    public ReadOptions seriesId(String column) {
        return copyWith(copy -> copy.seriesId = column);
    }

    /** Sets the names of the columns of a {@code RecordReader}, which has no header. */
    public ReadOptions columnNames(String... columns) {
        return copyWith(copy -> copy.columnNames = List.of(columns));
    }

    /** Sets whether classes that a model lacks are appended to its classes. By default they are rejected. */
    public ReadOptions newClasses(boolean newClasses) {
        return copyWith(copy -> copy.newClasses = newClasses);
    }

    /** Sets the type of the arrays that {@link DataFiles#read} returns, which is FLOAT by default. */
    public ReadOptions dataType(DataType dataType) {
        return copyWith(copy -> copy.dataType = dataType);
    }

    boolean refersToColumns() {
        return !labels.isEmpty()
                || !ignored.isEmpty()
                || !categorical.isEmpty()
                || !text.isEmpty()
                || groupColumn != null
                || timeColumn != null;
    }

    private ReadOptions copyWith(Consumer<ReadOptions> change) {
        try {
            ReadOptions copy = (ReadOptions) clone();
            change.accept(copy);
            return copy;
        } catch (CloneNotSupportedException exception) {
            throw new AssertionError(exception);
        }
    }
}

package io.github.randomfeatures.data;

import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.internal.text.Cell;
import io.github.randomfeatures.internal.text.CellParser;
import io.github.randomfeatures.internal.text.DateParser;
import io.github.randomfeatures.internal.text.Vocabulary;
import io.github.randomfeatures.linalg.SparseRows;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.nd4j.shade.jackson.annotation.JsonAutoDetect;
import org.nd4j.shade.jackson.annotation.JsonAutoDetect.Visibility;
import org.nd4j.shade.jackson.annotation.JsonCreator;
import org.nd4j.shade.jackson.annotation.JsonInclude;
import org.nd4j.shade.jackson.annotation.JsonProperty;

/** The encoding of one table column as inputs. It is immutable, and its JSON form is part of the model format. */
@JsonAutoDetect(getterVisibility = Visibility.NONE, isGetterVisibility = Visibility.NONE)
@JsonInclude(JsonInclude.Include.NON_EMPTY)
public final class Column implements Serializable {
    private static final long serialVersionUID = 1;
    private static final double[] PERIODS_IN_DAYS = {365.2425, 7, 1};

    /** The type of a column, which determines its inputs. */
    public enum Kind {
        /** The number as read. */
        NUMBER,
        /** The only value in the training data, whatever the cell contains. */
        CONSTANT,
        /** 1 or 0. */
        BOOLEAN,
        /** One indicator for each category. */
        CATEGORY,
        /** Days since 1970, then the sine and cosine of the phase in the year and in the week. */
        DATE,
        /** The inputs of a date, then the sine and cosine of the time of day. */
        DATE_TIME,
        /** No inputs: this is what the model predicts. */
        LABEL,
        /** No inputs: an identifier, or a column that the user excluded. */
        LEFT_OUT,
        /** A time without a date, in days since midnight, then its sine and cosine. */
        TIME,
        /** Free text: one input for each n-gram of a {@link TextEncoding}. */
        TEXT
    }

    /** The order of day and month in a date such as 01/02/2024. */
    public enum DateOrder {
        DAY_FIRST,
        MONTH_FIRST
    }

    @JsonProperty
    private final String name;

    @JsonProperty
    private final Kind kind;

    @JsonProperty
    private final double fill;

    @JsonProperty
    private final boolean flagsMissing;

    @JsonProperty
    private final List<String> categories;

    @JsonProperty
    private final @Nullable DateOrder dateOrder;

    @JsonProperty
    private final @Nullable TextEncoding text;

    private final Vocabulary vocabulary;
    private final DateParser dateParser = new DateParser();

    @JsonCreator
    private Column(
            @JsonProperty("name") @Nullable String name,
            @JsonProperty(value = "kind", required = true) Kind kind,
            @JsonProperty("fill") double fill,
            @JsonProperty("flagsMissing") boolean flagsMissing,
            @JsonProperty("categories") @Nullable List<String> categories,
            @JsonProperty("dateOrder") @Nullable DateOrder dateOrder,
            @JsonProperty("text") @Nullable TextEncoding text) {
        Checks.require(
                (kind == Kind.TEXT) == (text != null),
                "the column %s must have a text encoding if and only if its kind is TEXT",
                name);
        this.name = name == null ? "" : name;
        this.kind = kind;
        this.fill = fill;
        this.flagsMissing = flagsMissing;
        this.categories = categories == null ? List.of() : List.copyOf(categories);
        this.dateOrder = dateOrder;
        this.text = text;
        vocabulary = new Vocabulary(this.categories);
    }

    /** @param fill the value for a missing cell, such as the training mean; NaN rejects missing cells */
    public static Column of(String name, Kind kind, double fill) {
        return new Column(name, kind, fill, false, null, null, null);
    }

    public static Column ofCategories(String name, List<String> categories) {
        return new Column(name, Kind.CATEGORY, 0, false, categories, null, null);
    }

    public static Column ofText(String name, TextEncoding text) {
        return new Column(name, Kind.TEXT, 0, false, null, null, text);
    }

    /** Returns an omitted column that had the same word in every training row, in one of {@code spellings}. */
    public static Column ofConstantWord(String name, List<String> spellings) {
        return new Column(name, Kind.LEFT_OUT, 0, false, spellings, null, null);
    }

    /** Returns whether the column had one value in all training rows, so that the inputs do not depend on its cells. */
    public boolean isConstant() {
        return kind == Kind.CONSTANT || (kind == Kind.LEFT_OUT && !categories.isEmpty());
    }

    /** Returns whether {@code cell} has a value other than that of this {@linkplain #isConstant constant} column. */
    public boolean differsFromConstant(Cell cell) {
        return kind == Kind.CONSTANT
                ? !cell.isMissingAmongNumbers() && cell.getNumber() != fill
                : !cell.isMissing() && vocabulary.indexOf(cell) == Vocabulary.ABSENT;
    }

    /** Returns a copy with one more input, which is 1 if the cell is missing. */
    public Column flaggingMissing() {
        return new Column(name, kind, fill, true, categories, dateOrder, text);
    }

    public Column withDateOrder(@Nullable DateOrder order) {
        return new Column(name, kind, fill, flagsMissing, categories, order, text);
    }

    public String name() {
        return name;
    }

    public Kind kind() {
        return kind;
    }

    public List<String> categories() {
        return categories;
    }

    /** Returns the encoding of a column of kind {@link Kind#TEXT}. */
    public TextEncoding getTextEncoding() {
        return Objects.requireNonNull(text, "the column is not text");
    }

    public boolean isDate() {
        return kind == Kind.DATE || kind == Kind.DATE_TIME;
    }

    /** Returns the order of day and month, or null if neither the training data nor the options determined one. */
    public @Nullable DateOrder dateOrder() {
        return dateOrder;
    }

    /** Returns the number of inputs for this column. */
    public int width() {
        return getValueCount() + (flagsMissing ? 1 : 0);
    }

    /** Returns whether the inputs depend on this column's cells, so that a record must have it. */
    public boolean isRequired() {
        return kind != Kind.LABEL && kind != Kind.LEFT_OUT && kind != Kind.CONSTANT;
    }

    /**
     * Writes the {@link #width()} inputs for {@code cell} to {@code inputs}, starting at {@code offset}. For a category
     * or text, only the non-zero inputs are written, so the caller must fill the range with zeros first.
     *
     * @return false if {@code cell} is an unseen category, which is encoded as a missing value
     */
    public boolean encode(Cell cell, double[] inputs, int offset) {
        boolean isMissing = kind == Kind.CATEGORY ? cell.isMissing() : cell.isMissingAmongNumbers();
        boolean isUnseen = false;
        switch (kind) {
            case NUMBER -> inputs[offset] = isMissing ? requireFill() : parseNumber(cell);
            case CONSTANT -> inputs[offset] = fill;
            case BOOLEAN -> {
                double value = cell.isWord() ? CellParser.parseBoolean(cell.getText()) : cell.getNumber();
                isUnseen = !isMissing && value != 0 && value != 1;
                inputs[offset] = isMissing || isUnseen ? requireFill() : value;
            }
            case CATEGORY -> {
                int index = findIndicatorIndex(cell);
                if (index != Vocabulary.ABSENT) {
                    inputs[offset + index] = 1;
                }
                return isMissing || (index != Vocabulary.ABSENT && index < categories.size());
            }
            case DATE, DATE_TIME, TIME -> {
                double days = isMissing ? requireFill() : parseDays(cell);
                inputs[offset] = days;
                for (int index = 1; index < getValueCount(); index += 2) {
                    double cycles = kind == Kind.TIME ? days : days / PERIODS_IN_DAYS[index / 2];
                    double angle = 2 * Math.PI * (cycles - Math.floor(cycles));
                    inputs[offset + index] = isMissing ? 0 : Math.sin(angle);
                    inputs[offset + index + 1] = isMissing ? 0 : Math.cos(angle);
                }
            }
            case TEXT -> encodeText(cell, (index, value) -> inputs[offset + index] = value);
            case LABEL, LEFT_OUT -> {}
        }
        if (flagsMissing) {
            inputs[offset + getValueCount()] = isMissing || isUnseen ? 1 : 0;
        }
        return !isUnseen;
    }

    /** Passes the non-zero inputs of a text column to {@code visitor}. A missing cell has none. */
    public void encodeText(Cell cell, SparseRows.EntryVisitor visitor) {
        getTextEncoding().encode(cell.isMissing() ? "" : cell.getText(), visitor);
    }

    /** Returns which input of a category column is 1 for {@code cell}, or -1 if none is. */
    public int findIndicatorIndex(Cell cell) {
        int index = vocabulary.indexOf(cell);
        return index == Vocabulary.ABSENT && flagsMissing ? categories.size() : index;
    }

    private int getValueCount() {
        return switch (kind) {
            case NUMBER, CONSTANT, BOOLEAN -> 1;
            case CATEGORY -> categories.size();
            case TEXT -> getTextEncoding().getWidth();
            case TIME -> 3;
            case DATE -> 5;
            case DATE_TIME -> 7;
            case LABEL, LEFT_OUT -> 0;
        };
    }

    private double requireFill() {
        Checks.require(!Double.isNaN(fill), "the value is missing, and the model has no fill value for this column");
        return fill;
    }

    private static double parseNumber(Cell cell) {
        if (cell.isNumber()) {
            return cell.getNumber();
        }
        String word = cell.getText();
        if (word.equalsIgnoreCase("true") || word.equalsIgnoreCase("false")) {
            return CellParser.parseBoolean(word);
        }
        throw Checks.createException("%s is not a number", CellParser.quote(word));
    }

    private double parseDays(Cell cell) {
        DateParser.Result date = cell.parseDate(dateParser);
        if (dateOrder == null && date.isAmbiguous()) {
            throw Checks.createException(
                    "%s may have the day or the month first; write it year first", CellParser.quote(cell.getText()));
        }
        double days = dateOrder == null
                ? date.getDays()
                : dateOrder == DateOrder.DAY_FIRST ? date.daysIfDayFirst() : date.daysIfMonthFirst();
        if (Double.isNaN(days) || (kind == Kind.TIME) != (date.form() == DateParser.Form.TIME)) {
            throw Checks.createException(
                    "%s is not %s",
                    CellParser.quote(cell.getText()),
                    kind == Kind.TIME ? "a time such as 13:45" : "a date like those in training; write it year first");
        }
        return days;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Column that && getState().equals(that.getState());
    }

    @Override
    public int hashCode() {
        return getState().hashCode();
    }

    @Override
    public String toString() {
        return name + ": " + kind;
    }

    private List<@Nullable Object> getState() {
        return Arrays.asList(name, kind, fill, flagsMissing, categories, dateOrder, text);
    }
}

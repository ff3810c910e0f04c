package io.github.randomfeatures.internal.text;

import io.github.randomfeatures.internal.Checks;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.ZonedDateTime;
import java.util.Date;
import org.datavec.api.writable.DoubleWritable;
import org.datavec.api.writable.FloatWritable;
import org.datavec.api.writable.NullWritable;
import org.jspecify.annotations.Nullable;

/**
 * One value of a table: a number, a word, or a missing value. A number may also have its text, which distinguishes
 * codes such as 01 and 1. A missing value has the text of its marker, which may turn out to name a category.
 */
public final class Cell {
    public static final Cell EMPTY = new Cell(Double.NaN, "", true);

    private final double number;
    private final @Nullable String text;
    private final boolean isMissing;

    // The cached result of parseDate. The volatile write of dateForm publishes the two other fields.
    private double daysIfDayFirst;
    private double daysIfMonthFirst;
    private volatile DateParser.@Nullable Form dateForm;

    private Cell(double number, @Nullable String text, boolean isMissing) {
        this.number = number;
        this.text = text;
        this.isMissing = isMissing;
    }

    /** Returns a cell without text, or {@link #EMPTY} if {@code number} is NaN. */
    public static Cell fromNumber(double number) {
        return Double.isNaN(number) ? EMPTY : new Cell(number, null, false);
    }

    /** Returns a number or a word. No text is treated as a missing value. */
    public static Cell fromText(String text) {
        return new Cell(NumberParser.PLAIN.parse(text), text, false);
    }

    /** Returns the cell for the trimmed {@code text}, whose numeric value is {@code number}, or NaN if it has none. */
    public static Cell create(String text, double number, MissingValueMarkers markers) {
        if (markers.isMarker(text) || markers.isCode(number)) {
            return new Cell(Double.NaN, text, true);
        }
        return new Cell(number, Double.isNaN(number) ? text : toPlainNotation(text, number), false);
    }

    /**
     * Converts a number, text, boolean, date or DataVec writable.
     *
     * @param decimalMark the decimal mark of the training file, or empty. Text may use that mark or a point
     */
    public static Cell fromValue(@Nullable Object value, MissingValueMarkers markers, String decimalMark) {
        if (value == null || value instanceof NullWritable) {
            return EMPTY;
        } else if (value instanceof DoubleWritable writable) {
            return fromValue(writable.get(), markers, decimalMark);
        } else if (value instanceof FloatWritable writable) {
            return fromValue(writable.get(), markers, decimalMark);
        } else if (value instanceof ZonedDateTime time) {
            return fromValue(time.toInstant(), markers, decimalMark);
        } else if (value.getClass() == Date.class) {
            return fromValue(((Date) value).toInstant(), markers, decimalMark);
        } else if (value instanceof Number number && !Double.isInfinite(number.doubleValue())) {
            double converted = number.doubleValue();
            if (markers.isCode(converted)) {
                return EMPTY;
            }
            boolean isExactType = value instanceof Long || value instanceof BigInteger || value instanceof BigDecimal;
            return isExactType && CellParser.exceedsExactIntegers(converted)
                    ? new Cell(converted, value.toString(), false)
                    : fromNumber(converted);
        }
        String text = CellParser.clean(value.toString());
        double plainNumber = NumberParser.PLAIN.parse(text);
        double localNumber = decimalMark.isEmpty()
                ? plainNumber
                : NumberParser.forDecimalMark(decimalMark.charAt(0)).parse(text);
        if (Math.abs(plainNumber - localNumber) > 0) {
            throw Checks.createException(
                    "%s may have decimals or thousands; pass it as a Number", CellParser.quote(text));
        }
        return create(text, Double.isNaN(plainNumber) ? localNumber : plainNumber, markers);
    }

    /** Returns the value, or NaN for a word or a missing value. */
    public double getNumber() {
        return number;
    }

    /** Returns the text. A number is in a notation that {@link NumberParser#PLAIN} parses. */
    public String getText() {
        return text != null ? text : CellParser.formatNumber(number);
    }

    /** Returns whether the text is retained, instead of being formatted from the number. */
    public boolean hasText() {
        return text != null;
    }

    public boolean isNumber() {
        return !Double.isNaN(number);
    }

    public boolean isWord() {
        return !isMissing && Double.isNaN(number);
    }

    public boolean isMissing() {
        return isMissing;
    }

    /** Returns whether the cell is missing in a column of numbers, booleans or dates, where more markers apply. */
    public boolean isMissingAmongNumbers() {
        return isMissing || (isWord() && MissingValueMarkers.isMarkerAmongNumbers(getText()));
    }

    /** Returns {@code parser.parse(getText())}, which is computed once. */
    public DateParser.Result parseDate(DateParser parser) {
        DateParser.Form form = dateForm;
        if (form == null) {
            DateParser.Result result = parser.parse(getText());
            daysIfDayFirst = result.daysIfDayFirst();
            daysIfMonthFirst = result.daysIfMonthFirst();
            form = result.form();
            dateForm = form;
        }
        return new DateParser.Result(daysIfDayFirst, daysIfMonthFirst, form);
    }

    /** The name of a class or category must denote the same number in every file, which 1,5 and 1.000 need not. */
    private static String toPlainNotation(String text, double number) {
        String withPoint = text.replace(',', '.');
        return NumberParser.PLAIN.parse(withPoint) == number ? withPoint : CellParser.formatNumber(number);
    }
}

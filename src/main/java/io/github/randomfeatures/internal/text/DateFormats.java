package io.github.randomfeatures.internal.text;

import io.github.randomfeatures.internal.text.DateParser.Form;
import java.time.Month;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.SignStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.IsoFields;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The accepted formats of dates and of times. */
final class DateFormats {
    private static final int MIN_TWO_DIGIT_YEAR = 1969;
    private static final int MIN_MONTH_NAME_LENGTH = 3;
    private static final int MAX_MONTH_NAME_LENGTH = 9;

    /** Matches the first three or more letters of an English month name. */
    private static final DateTimeFormatter MONTH_NAME = createMonthNameFormatter();

    /** Matches what may follow a clock time: AM or PM after any kind of space, then an offset from UTC. */
    private static final String TIME_SUFFIX = "[ ][\u00a0][\u202f][a][ ]['UTC']['GMT'][XXX][X]";

    static final List<Format> DATES = createDateFormats();
    static final List<Format> TIMES = createTimeFormats();

    /** @param isOrderAmbiguous whether the day and the month may be swapped, as in 01/02/2024 */
    record Format(DateTimeFormatter formatter, Form form, boolean isOrderAmbiguous) {}

    private DateFormats() {}

    private static List<Format> createDateFormats() {
        List<Format> formats = new ArrayList<>();
        for (String separator : List.of("-", "/", ".", " ")) {
            addFormats(formats, Form.DATE, false, "Y_m_d".replace("_", separator + "[ ]"));
            if (!separator.equals(".")) {
                String template = "d_m_".replace("_", separator + "[ ]");
                addFormats(formats, Form.DATE, true, template + "Y", template + "y");
            }
        }
        // Only day-first locales use dots. 1.2.10 is more often a version than a date, so a short year needs D and M.
        addFormats(
                formats, Form.DATE, false, "d.[ ]m.[ ]Y", "d.m[,] Y", "D.[ ]M.[ ]y", "YMD", "Y_N_d", "d_N_Y", "d_N_y");
        addFormats(formats, Form.DATE, true, "d/m[,] Y", "d-m[,] Y");
        for (String separator : List.of("-", "/", ".[ ]", ",[ ]", " ")) {
            addFormats(formats, Form.DATE, false, "N_d" + separator + "Y", "N_d" + separator + "y");
        }
        addFormats(formats, Form.MONTH, false, "Y-M", "Y/M", "YM", "Y'M'M", "m/Y", "M-Y", "N_Y", "Y_N");
        addFormats(formats, Form.MONTH, false, "Y_'Q'q", "'Q'q_Y");
        return List.copyOf(formats);
    }

    /** {@link DateParser} removes the seconds from a time with colons. */
    private static List<Format> createTimeFormats() {
        return Stream.of(
                        createBuilder().appendPattern("H:mm"),
                        createBuilder().appendPattern("HHmmss").appendFraction(ChronoField.NANO_OF_SECOND, 0, 9, true),
                        createBuilder().appendPattern("HHmm"))
                .map(clock -> new Format(clock.appendPattern(TIME_SUFFIX).toFormatter(Locale.US), Form.TIME, false))
                .toList();
    }

    /**
     * In a template, Y and y are years of four and two digits; M and D are a month and a day of two digits; m and d have
     * one or two digits; N is a month name; q is a quarter; and _ is an optional separator. Quotes and brackets enclose
     * literal and optional text, as in {@link DateTimeFormatter}.
     */
    private static void addFormats(List<Format> formats, Form form, boolean isOrderAmbiguous, String... templates) {
        for (String template : templates) {
            DateTimeFormatterBuilder builder = createBuilder();
            boolean isQuoted = false;
            for (int index = 0; index < template.length(); index++) {
                char symbol = template.charAt(index);
                if (symbol == '\'') {
                    isQuoted = !isQuoted;
                } else if (isQuoted) {
                    builder.appendLiteral(symbol);
                } else {
                    appendSymbol(builder, symbol);
                }
            }
            formats.add(new Format(builder.toFormatter(Locale.US), form, isOrderAmbiguous));
        }
    }

    private static void appendSymbol(DateTimeFormatterBuilder builder, char symbol) {
        switch (symbol) {
            case 'Y' -> builder.appendValue(ChronoField.YEAR, 4);
            case 'y' -> builder.appendValueReduced(ChronoField.YEAR, 2, 2, MIN_TWO_DIGIT_YEAR);
            case 'M' -> builder.appendValue(ChronoField.MONTH_OF_YEAR, 2);
            case 'D' -> builder.appendValue(ChronoField.DAY_OF_MONTH, 2);
            case 'm' -> builder.appendValue(ChronoField.MONTH_OF_YEAR, 1, 2, SignStyle.NOT_NEGATIVE);
            case 'd' -> builder.appendValue(ChronoField.DAY_OF_MONTH, 1, 2, SignStyle.NOT_NEGATIVE);
            case 'N' -> builder.append(MONTH_NAME);
            case 'q' -> builder.appendValue(IsoFields.QUARTER_OF_YEAR, 1);
            case '_' -> builder.appendPattern("[-][/][.][,][ ]");
            case '[' -> builder.optionalStart();
            case ']' -> builder.optionalEnd();
            default -> builder.appendLiteral(symbol);
        }
    }

    private static DateTimeFormatter createMonthNameFormatter() {
        DateTimeFormatterBuilder builder = createBuilder();
        for (int length = MAX_MONTH_NAME_LENGTH; length >= MIN_MONTH_NAME_LENGTH; length--) {
            int prefixLength = length;
            Map<Long, String> prefixes = Arrays.stream(Month.values())
                    .filter(month -> month.name().length() >= prefixLength)
                    .collect(Collectors.toMap(
                            month -> (long) month.getValue(),
                            month -> month.name().substring(0, prefixLength)));
            builder.optionalStart()
                    .appendText(ChronoField.MONTH_OF_YEAR, prefixes)
                    .optionalEnd();
        }
        return builder.toFormatter(Locale.US);
    }

    private static DateTimeFormatterBuilder createBuilder() {
        return new DateTimeFormatterBuilder().parseCaseInsensitive();
    }
}

package io.github.randomfeatures.internal.text;

import io.github.randomfeatures.internal.text.DateFormats.Format;
import java.io.Serializable;
import java.text.ParsePosition;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.Month;
import java.time.Year;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.time.temporal.IsoFields;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalField;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Parses dates and times to days since 1970-01-01 in UTC. A time without an offset is in UTC.
 *
 * <p>Use one parser for each column: it tries the last successful format first, and caches the date and the minute of the
 * day separately, since both repeat even if the timestamps do not. It is thread-safe.
 */
public final class DateParser implements Serializable {
    private static final long serialVersionUID = 1;
    private static final Pattern WEEKDAY =
            Pattern.compile("(?i)^(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?,? ");
    private static final int MIN_TEXT_LENGTH = 4;
    private static final int MAX_TEXT_LENGTH = 60;
    private static final int BASIC_DATE_LENGTH = 8;
    private static final int MIN_MONTH_YEAR = 1700;
    private static final int MAX_MONTH_YEAR = 2199;
    private static final int MAX_DURATION_HOURS = 999;
    private static final double SECONDS_PER_DAY = 86_400;
    private static final int MAX_CACHE_SIZE = 1 << 16;

    private transient @Nullable PartParser dateParts;
    private transient @Nullable PartParser timeParts;

    /** What a text denotes. */
    public enum Form {
        INVALID,
        /** A day, with or without a time. */
        DATE,
        /** A month or a quarter. Its value is its first day. */
        MONTH,
        /** A time of day, or a duration such as 36:15. Its value is the days since midnight. */
        TIME
    }

    /**
     * The value of a text in both orders of day and month, or NaN for an order in which it is invalid. The values are
     * equal unless the format is ambiguous, as that of 01/02/2024 is.
     */
    public record Result(double daysIfDayFirst, double daysIfMonthFirst, Form form) {
        public static final Result INVALID = new Result(Double.NaN, Double.NaN, Form.INVALID);

        public boolean isValid() {
            return form != Form.INVALID;
        }

        public boolean isAmbiguous() {
            return Math.abs(daysIfDayFirst - daysIfMonthFirst) > 0;
        }

        /** Returns the day-first value if it is valid, and otherwise the month-first value. */
        public double getDays() {
            return Double.isNaN(daysIfDayFirst) ? daysIfMonthFirst : daysIfDayFirst;
        }
    }

    public Result parse(String text) {
        int length = text.length();
        if (length < MIN_TEXT_LENGTH || length > MAX_TEXT_LENGTH || !containsDigit(text)) {
            return Result.INVALID;
        }
        PartParser dates = dateParts;
        PartParser times = timeParts;
        if (dates == null || times == null) {
            dateParts = dates = new PartParser(DateFormats.DATES);
            timeParts = times = new PartParser(DateFormats.TIMES);
        }
        int timeIndex = findTimeIndex(text);
        if (timeIndex < 0) {
            return dates.parse(text);
        } else if (timeIndex == 0) {
            return parseTime(times, text, 0);
        }
        int dateEndIndex = text.startsWith(", ", timeIndex - 2)
                ? timeIndex - 2
                : "Tt :".indexOf(text.charAt(timeIndex - 1)) >= 0 ? timeIndex - 1 : timeIndex;
        Result date = dates.parse(text.substring(0, dateEndIndex));
        Result time = date.form == Form.DATE ? parseTime(times, text, timeIndex) : Result.INVALID;
        return time.form == Form.TIME && hasClockHour(text, timeIndex)
                ? new Result(date.daysIfDayFirst + time.getDays(), date.daysIfMonthFirst + time.getDays(), Form.DATE)
                : Result.INVALID;
    }

    /** The seconds are parsed as a decimal number and removed, so that the rest of the time is found in the cache. */
    private static Result parseTime(PartParser times, String text, int timeIndex) {
        int secondsIndex = text.indexOf(':', timeIndex) + ":mm:".length();
        if (secondsIndex <= timeIndex + 4 || !text.startsWith(":", secondsIndex - 1)) {
            return times.parse(text.substring(timeIndex));
        }
        int endIndex = skipDigits(text, secondsIndex);
        if (endIndex != secondsIndex + 2) {
            return Result.INVALID;
        }
        boolean hasComma = text.startsWith(",", endIndex);
        endIndex = hasComma || text.startsWith(".", endIndex) ? skipDigits(text, endIndex + 1) : endIndex;
        double seconds =
                (hasComma ? NumberParser.COMMA : NumberParser.PLAIN).parse(text.toCharArray(), secondsIndex, endIndex);
        Result minute = times.parse(text.substring(timeIndex, secondsIndex - 1).concat(text.substring(endIndex)));
        double days = (Math.rint(minute.getDays() * SECONDS_PER_DAY) + seconds) / SECONDS_PER_DAY;
        return minute.isValid() && seconds < 61 ? new Result(days, days, Form.TIME) : Result.INVALID;
    }

    /** Returns the index at which the time of day starts, or -1. ISO 8601's basic format has no colon. */
    private static int findTimeIndex(String text) {
        int colonIndex = text.indexOf(':');
        if (colonIndex >= 0) {
            // SAS and web servers separate the year from the hour with a colon.
            int digitIndex = skipDigitsBackwards(text, colonIndex);
            return digitIndex > 0 && colonIndex - digitIndex == 4 ? colonIndex + 1 : digitIndex;
        } else if (text.length() <= BASIC_DATE_LENGTH + 3 || skipDigitsBackwards(text, BASIC_DATE_LENGTH) > 0) {
            return -1;
        }
        return text.charAt(BASIC_DATE_LENGTH) == 'T' ? BASIC_DATE_LENGTH + 1 : BASIC_DATE_LENGTH;
    }

    /** Returns whether a valid time is a time of day, since a duration cannot follow a date. */
    private static boolean hasClockHour(String text, int timeIndex) {
        int colonIndex = text.indexOf(':', timeIndex);
        int hourLength = colonIndex == timeIndex + 1 ? 1 : 2;
        return colonIndex != timeIndex + 3
                && TextScanner.isDigit(text.charAt(timeIndex))
                && Integer.parseInt(text, timeIndex, timeIndex + hourLength, 10) <= 24;
    }

    private static int skipDigits(String text, int startIndex) {
        int index = startIndex;
        while (index < text.length() && TextScanner.isDigit(text.charAt(index))) {
            index++;
        }
        return index;
    }

    private static int skipDigitsBackwards(String text, int endIndex) {
        int index = endIndex;
        while (index > 0 && TextScanner.isDigit(text.charAt(index - 1))) {
            index--;
        }
        return index;
    }

    private static boolean containsDigit(String text) {
        for (int index = 0; index < text.length(); index++) {
            if (TextScanner.isDigit(text.charAt(index))) {
                return true;
            }
        }
        return false;
    }

    private static Result resolveDate(TemporalAccessor fields, Format format) {
        long year = fields.getLong(ChronoField.YEAR);
        long month =
                getField(fields, ChronoField.MONTH_OF_YEAR, 3 * getField(fields, IsoFields.QUARTER_OF_YEAR, 0) - 2);
        long day = getField(fields, ChronoField.DAY_OF_MONTH, 1);
        if (format.form() == Form.MONTH && (year < MIN_MONTH_YEAR || year > MAX_MONTH_YEAR)) {
            return Result.INVALID;
        }
        double days = toEpochDay(year, month, day);
        double swappedDays = format.isOrderAmbiguous() ? toEpochDay(year, /* month= */ day, /* day= */ month) : days;
        return Double.isNaN(days) && Double.isNaN(swappedDays)
                ? Result.INVALID
                : new Result(days, swappedDays, format.form());
    }

    /** Returns NaN for an invalid date. An exception would be slow, as most dates are invalid in one order. */
    private static double toEpochDay(long year, long month, long day) {
        return month >= 1
                        && month <= 12
                        && day >= 1
                        && day <= Month.of((int) month).length(Year.isLeap(year))
                ? (double) LocalDate.of((int) year, (int) month, (int) day).toEpochDay()
                : Double.NaN;
    }

    private static Result resolveTime(TemporalAccessor fields) {
        long hour = fields.getLong(ChronoField.HOUR_OF_DAY);
        long minute = fields.getLong(ChronoField.MINUTE_OF_HOUR);
        long second = getField(fields, ChronoField.SECOND_OF_MINUTE, 0);
        long offset = getField(fields, ChronoField.OFFSET_SECONDS, 0);
        if (hour < 0
                || hour > MAX_DURATION_HOURS
                || minute > 59
                || second > 60
                || Math.abs(offset) > ZoneOffset.MAX.getTotalSeconds()) {
            return Result.INVALID;
        }
        if (fields.isSupported(ChronoField.AMPM_OF_DAY)) {
            hour = hour % 12 + 12 * fields.getLong(ChronoField.AMPM_OF_DAY);
        }
        double fraction = (double) getField(fields, ChronoField.NANO_OF_SECOND, 0) / 1e9;
        double days = ((double) (3600 * hour + 60 * minute + second - offset) + fraction) / SECONDS_PER_DAY;
        return new Result(days, days, Form.TIME);
    }

    private static long getField(TemporalAccessor fields, TemporalField field, long defaultValue) {
        return fields.isSupported(field) ? fields.getLong(field) : defaultValue;
    }

    /** Parses either the dates or the times of a column, through a bounded cache. */
    private static final class PartParser {
        private final List<Format> formats;
        private final Map<String, Result> cache = new ConcurrentHashMap<>();
        private int lastFormatIndex;

        PartParser(List<Format> formats) {
            this.formats = formats;
        }

        Result parse(String part) {
            Result result = cache.get(part);
            if (result == null) {
                result = parseWithAnyFormat(part);
                if (cache.size() < MAX_CACHE_SIZE) {
                    cache.put(part, result);
                }
            }
            return result;
        }

        private Result parseWithAnyFormat(String part) {
            String text = !part.isEmpty() && Character.isLetter(part.charAt(0))
                    ? WEEKDAY.matcher(part).replaceFirst("")
                    : part;
            Result result = parseWithFormat(text, formats.get(lastFormatIndex));
            for (int index = 0; !result.isValid() && index < formats.size(); index++) {
                result = parseWithFormat(text, formats.get(index));
                if (result.isValid()) {
                    lastFormatIndex = index;
                }
            }
            return result;
        }

        private static Result parseWithFormat(String text, Format format) {
            ParsePosition position = new ParsePosition(0);
            try {
                TemporalAccessor fields = format.formatter().parseUnresolved(text, position);
                if (fields == null || position.getIndex() < text.length()) {
                    return Result.INVALID;
                }
                return format.form() == Form.TIME ? resolveTime(fields) : resolveDate(fields, format);
            } catch (DateTimeException exception) {
                // The formatter throws for an offset of 24 hours or more, instead of reporting an error index.
                return Result.INVALID;
            }
        }
    }
}

package io.github.randomfeatures.io;

import io.github.randomfeatures.data.Column;
import io.github.randomfeatures.data.Column.DateOrder;
import io.github.randomfeatures.data.Column.Kind;
import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.internal.text.Cell;
import io.github.randomfeatures.internal.text.CellParser;
import io.github.randomfeatures.internal.text.DateParser;
import io.github.randomfeatures.internal.text.DateParser.Form;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** Determines whether the cells of a column are dates or times, and whether the day or the month comes first. */
final class DateProfile {
    /** Parsing stops when the invalid cells outnumber the valid ones by this many. */
    private static final int MAX_EXCESS_INVALID_COUNT = 20;

    /** The smallest number that can be a date is January 1700, written as 170001. */
    private static final double MIN_NUMERIC_DATE = 170_001;

    private final DateParser parser = new DateParser();
    private long validCount;
    private long invalidCount;
    private long timeCount;
    private long monthCount;
    private double sumIfDayFirst;
    private double sumIfMonthFirst;
    private boolean hasTimeOfDay;
    private boolean hasInvalidCode;
    private @Nullable Example invalidIfDayFirst;
    private @Nullable Example invalidIfMonthFirst;
    private @Nullable Example ambiguousDate;
    private @Nullable Example firstTime;

    private record Example(String text, long position) {
        String describe(LongFunction<String> locationFormatter) {
            return locationFormatter.apply(position) + ": " + CellParser.quote(text);
        }
    }

    /** Returns false once the column is evidently not a column of dates, after which cells are ignored. */
    boolean isCandidate() {
        return invalidCount <= validCount + MAX_EXCESS_INVALID_COUNT;
    }

    /** Adds the cells of a column that must contain dates. */
    void addCells(CellBlock block, int columnIndex) {
        for (int rowIndex = 0; rowIndex < block.getRowCount(); rowIndex++) {
            Cell cell = block.getCell(rowIndex, columnIndex);
            if (!cell.isMissingAmongNumbers()) {
                add(cell, block.getPosition(rowIndex));
            }
        }
    }

    /** Adds a cell that is not missing. */
    void add(Cell cell, long position) {
        if (!isCandidate()) {
            return;
        }
        DateParser.Result date =
                cell.getNumber() < MIN_NUMERIC_DATE ? DateParser.Result.INVALID : cell.parseDate(parser);
        if (invalidIfDayFirst == null && Double.isNaN(date.daysIfDayFirst())) {
            invalidIfDayFirst = new Example(cell.getText(), position);
        }
        if (invalidIfMonthFirst == null && Double.isNaN(date.daysIfMonthFirst())) {
            invalidIfMonthFirst = new Example(cell.getText(), position);
        }
        if (ambiguousDate == null && date.isAmbiguous()) {
            ambiguousDate = new Example(cell.getText(), position);
        }
        if (!date.isValid()) {
            invalidCount++;
            hasInvalidCode = hasInvalidCode
                    || (cell.isWord() && Character.isDigit(cell.getText().charAt(0)));
            return;
        }
        if (date.form() == Form.TIME && timeCount++ == 0) {
            firstTime = new Example(cell.getText(), position);
        }
        validCount++;
        monthCount += date.form() == Form.MONTH ? 1 : 0;
        sumIfDayFirst += date.daysIfDayFirst();
        sumIfMonthFirst += date.daysIfMonthFirst();
        hasTimeOfDay |= date.getDays() != Math.rint(date.getDays());
    }

    /**
     * Returns whether most of {@code cellCount} cells are dates or times. Seasons such as 2011-12 and ratios such as 1:10
     * resemble months and times, so those forms do not count beside an invalid code such as 2012-13 or 1:100.
     */
    boolean isMajorityOf(long cellCount) {
        return 2 * (hasInvalidCode ? validCount - monthCount - timeCount : validCount) > cellCount;
    }

    /** Returns whether every cell is a date with a day. */
    boolean hasOnlyCompleteDates() {
        return invalidCount == 0 && monthCount == 0 && timeCount == 0;
    }

    Column createColumn(String name, ReadOptions options, LongFunction<String> locationFormatter) {
        DateOrder order = detectOrder(options, locationFormatter);
        double mean = (order == DateOrder.MONTH_FIRST ? sumIfMonthFirst : sumIfDayFirst) / (double) validCount;
        return timeCount > 0
                ? Column.of(name, Kind.TIME, mean)
                : Column.of(name, hasTimeOfDay ? Kind.DATE_TIME : Kind.DATE, mean)
                        .withDateOrder(order);
    }

    /** Returns the order in which every cell is valid, or null if both orders give the same dates. */
    @Nullable
    DateOrder detectOrder(ReadOptions options, LongFunction<String> locationFormatter) {
        if (firstTime != null && timeCount < validCount) {
            throw Checks.createException(
                    "%s is a time without a date, but other cells of the column are dates",
                    firstTime.describe(locationFormatter));
        }
        DateOrder order = options.dateOrder;
        if (order == null && invalidIfDayFirst != null && invalidIfMonthFirst != null) {
            // The order that fails later is assumed, so that the error names the cell at which it fails.
            order = invalidIfDayFirst.position() > invalidIfMonthFirst.position()
                    ? DateOrder.DAY_FIRST
                    : DateOrder.MONTH_FIRST;
        } else if (order == null && (invalidIfDayFirst != null || invalidIfMonthFirst != null)) {
            order = invalidIfDayFirst == null ? DateOrder.DAY_FIRST : DateOrder.MONTH_FIRST;
        } else if (order == null && ambiguousDate != null) {
            throw Checks.createException(
                    "%s may have the day or the month first; specify --dates day-first or --dates month-first",
                    ambiguousDate.describe(locationFormatter));
        }
        Example invalidCell = order == DateOrder.MONTH_FIRST ? invalidIfMonthFirst : invalidIfDayFirst;
        if (invalidCell != null) {
            throw Checks.createException(
                    "%s is not a %s; correct it, or list it with --missing",
                    invalidCell.describe(locationFormatter),
                    timeCount > 0 ? "time" : "date, or not in the order of the others");
        }
        return order;
    }
}

package io.github.randomfeatures.io;

import io.github.randomfeatures.data.Column.DateOrder;
import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.internal.text.Cell;
import io.github.randomfeatures.internal.text.CellParser;
import io.github.randomfeatures.internal.text.DateParser;
import org.jspecify.annotations.Nullable;

/** Converts the cells of a time column, which are numbers, dates or times of day, to numbers that order them. */
final class TimeColumnReader {
    private final SeriesRoles roles;
    private final DateParser parser = new DateParser();
    private final DateProfile dates = new DateProfile();
    private boolean hasWords;
    private @Nullable DateOrder dateOrder;

    TimeColumnReader(SeriesRoles roles) {
        this.roles = roles;
    }

    /** Examines the times in {@code block}. Every block must be added before {@link #finish} is called. */
    void addBlock(CellBlock block) {
        for (int rowIndex = 0; roles.timeIndex >= 0 && rowIndex < block.getRowCount(); rowIndex++) {
            Cell cell = block.getCell(rowIndex, roles.timeIndex);
            if (cell.isWord()) {
                hasWords = true;
                dates.add(cell, block.getPosition(rowIndex));
            }
        }
    }

    void finish(ReadOptions options) {
        dateOrder = hasWords ? dates.detectOrder(options, this::formatLocation) : null;
    }

    /** Returns the time of a row, or its position in the file if there is no time column. */
    double readTime(CellBlock block, int rowIndex) {
        if (roles.timeIndex < 0) {
            return (double) block.getPosition(rowIndex);
        }
        Cell cell = block.getCell(rowIndex, roles.timeIndex);
        double time = cell.getNumber();
        if (hasWords && !cell.isMissing()) {
            DateParser.Result date = cell.parseDate(parser);
            time = dateOrder == DateOrder.MONTH_FIRST ? date.daysIfMonthFirst() : date.daysIfDayFirst();
        }
        if (Double.isNaN(time)) {
            throw Checks.createException(
                    "%s: the time %s",
                    formatLocation(block.getPosition(rowIndex)),
                    cell.isMissing()
                            ? "is missing"
                            : CellParser.quote(cell.getText()) + " is not a " + (hasWords ? "date" : "number"));
        }
        return time;
    }

    private String formatLocation(long position) {
        return roles.table.formatLocation(position, roles.names.get(roles.timeIndex));
    }
}

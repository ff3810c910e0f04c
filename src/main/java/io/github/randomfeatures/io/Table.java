package io.github.randomfeatures.io;

import io.github.randomfeatures.internal.text.CellParser;
import java.util.BitSet;
import java.util.List;
import java.util.function.Function;

/**
 * Rows of cells, from a delimited file or from DataVec records.
 *
 * @param positionUnit "line" or "record", for messages
 * @param titles one title for each column, which is empty if the column has none
 * @param decimalMark "." or ",", or empty if the cells do not determine it
 * @param retainsAllText whether every pass retains the text of numbers, whichever columns were requested
 * @param passFactory starts a pass, given the indices of the columns in which numbers must retain their text
 */
record Table(
        String name,
        String positionUnit,
        List<String> titles,
        boolean hasHeader,
        String decimalMark,
        List<String> notes,
        boolean retainsAllText,
        Function<BitSet, Pass> passFactory) {

    interface Pass extends AutoCloseable {
        /** Returns the next blocks, or an empty list at the end. */
        List<CellBlock> readBlocks();

        @Override
        default void close() {}
    }

    /** Returns whether the first title is blank, as pandas and R write it above row names. */
    boolean hasUntitledFirstColumn() {
        return hasHeader && titles.get(0).isEmpty();
    }

    String formatLocation(long position, String columnName) {
        return name + ", " + positionUnit + " " + position + ", column " + CellParser.quote(columnName);
    }
}

package io.github.randomfeatures.io;

import io.github.randomfeatures.data.Column;
import io.github.randomfeatures.data.RowMetadata;
import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.internal.text.Cell;
import io.github.randomfeatures.internal.text.Vocabulary;
import java.util.function.LongFunction;
import java.util.stream.DoubleStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Reads the group key and the timestamp of each training row. */
final class RowMetadataReader {
    private static final long FNV_OFFSET_BASIS = 0xcbf29ce484222325L;
    private static final long FNV_PRIME = 0x100000001b3L;

    /** The column that orders the rows. {@code locationFormatter} formats the location of its cell at a position. */
    record TimeColumn(int index, Column encoding, LongFunction<String> locationFormatter) {}

    private RowMetadataReader() {}

    /** @param groupIndex the index of the group column, or -1 if there is none */
    static RowMetadata read(TableRows rows, int groupIndex, @Nullable TimeColumn timeColumn) {
        if (groupIndex < 0 && timeColumn == null) {
            return RowMetadata.NONE;
        }
        LongStream.Builder groupKeys = LongStream.builder();
        DoubleStream.Builder timestamps = DoubleStream.builder();
        rows.forEachBlock(block -> {
            for (int rowIndex = 0; rowIndex < block.getRowCount(); rowIndex++) {
                if (groupIndex >= 0) {
                    groupKeys.add(hashGroup(block.getCell(rowIndex, groupIndex), block.getPosition(rowIndex)));
                }
                if (timeColumn != null) {
                    timestamps.add(readTimestamp(block, rowIndex, timeColumn));
                }
            }
        });
        return new RowMetadata(
                groupIndex < 0 ? null : groupKeys.build().toArray(),
                timeColumn == null ? null : timestamps.build().toArray());
    }

    /** Returns the FNV-1a hash of the text. A missing group hashes its position after a space, which no cell starts with. */
    private static long hashGroup(Cell cell, long position) {
        String text = cell.isMissing()
                ? " " + position
                : cell.isNumber() ? Vocabulary.normalizeNumber(cell.getText()) : cell.getText();
        long hash = FNV_OFFSET_BASIS;
        for (int index = 0; index < text.length(); index++) {
            hash = (hash ^ text.charAt(index)) * FNV_PRIME;
        }
        return hash;
    }

    private static double readTimestamp(CellBlock block, int rowIndex, TimeColumn timeColumn) {
        Cell cell = block.getCell(rowIndex, timeColumn.index());
        if (cell.isMissingAmongNumbers()) {
            throw Checks.createException(
                    "%s: the time is missing; --time requires a value in every row",
                    timeColumn.locationFormatter().apply(block.getPosition(rowIndex)));
        }
        // The first input of a number or a date is its value.
        double[] inputs = new double[timeColumn.encoding().width()];
        timeColumn.encoding().encode(cell, inputs, 0);
        return inputs[0];
    }
}

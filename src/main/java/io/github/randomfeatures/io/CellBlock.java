package io.github.randomfeatures.io;

import io.github.randomfeatures.internal.text.Cell;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;

/** Consecutive rows of a table. Each cell is stored as a 64-bit code: the bits of a number, or a dictionary index. */
final class CellBlock {
    /** The code of the first dictionary entry. Codes from this value upwards are the bits of a NaN. */
    private static final long FIRST_ENTRY_CODE = Double.doubleToLongBits(Double.NaN);

    /** The approximate size of a {@link Cell} and its string, without the characters. */
    private static final int BYTES_PER_ENTRY = 92;

    private final int columnCount;
    private final long[] codes;
    private final long[] positions;
    private final List<Cell> dictionary;
    private long dictionaryBytes;
    private int rowCount;

    CellBlock(int columnCount, int rowCapacity) {
        this(columnCount, rowCapacity, new ArrayList<>());
    }

    private CellBlock(int columnCount, int rowCapacity, List<Cell> dictionary) {
        this.columnCount = columnCount;
        this.dictionary = dictionary;
        codes = new long[columnCount * rowCapacity];
        positions = new long[rowCapacity];
    }

    int getRowCount() {
        return rowCount;
    }

    /** Returns the value of a cell that is stored without text, and NaN for any other. It allocates nothing. */
    double getPlainNumber(int rowIndex, int columnIndex) {
        return Double.longBitsToDouble(codes[rowIndex * columnCount + columnIndex]);
    }

    Cell getCell(int rowIndex, int columnIndex) {
        long code = codes[rowIndex * columnCount + columnIndex];
        return code < FIRST_ENTRY_CODE
                ? Cell.fromNumber(Double.longBitsToDouble(code))
                : dictionary.get((int) (code - FIRST_ENTRY_CODE));
    }

    /** Returns the line or record number of a row, counted from 1. */
    long getPosition(int rowIndex) {
        return positions[rowIndex];
    }

    long estimateHeapBytes() {
        return (long) Long.BYTES * (codes.length + positions.length) + dictionaryBytes;
    }

    /** Returns the code of a finite number. */
    static long encodeNumber(double number) {
        return Double.doubleToRawLongBits(number);
    }

    /** Adds {@code cell} to the dictionary and returns its code, which any number of cells may share. */
    long addToDictionary(Cell cell) {
        dictionary.add(cell);
        dictionaryBytes += BYTES_PER_ENTRY + cell.getText().length();
        return FIRST_ENTRY_CODE + dictionary.size() - 1;
    }

    /** Sets a cell of the row at index {@link #getRowCount}, which {@link #endRow} appends. */
    void setCode(int columnIndex, long code) {
        codes[rowCount * columnCount + columnIndex] = code;
    }

    void endRow(long position) {
        positions[rowCount++] = position;
    }

    /** Returns a block of the rows whose indices satisfy {@code predicate}, or this block if all do. */
    CellBlock filterRows(IntPredicate predicate) {
        int[] rowIndices = new int[rowCount];
        int retainedCount = 0;
        for (int rowIndex = 0; rowIndex < rowCount; rowIndex++) {
            if (predicate.test(rowIndex)) {
                rowIndices[retainedCount++] = rowIndex;
            }
        }
        if (retainedCount == rowCount) {
            return this;
        }
        CellBlock filtered = new CellBlock(columnCount, retainedCount, dictionary);
        for (int rowIndex : Arrays.copyOf(rowIndices, retainedCount)) {
            System.arraycopy(
                    codes, rowIndex * columnCount, filtered.codes, filtered.rowCount * columnCount, columnCount);
            filtered.endRow(positions[rowIndex]);
        }
        return filtered;
    }
}

package io.github.randomfeatures.io;

import io.github.randomfeatures.linalg.MemoryBudget;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Makes passes over a table. The cells are cached if they fit in a memory budget, so most tables are parsed once. */
final class TableRows {
    private final Table table;
    private final long maxCacheBytes;

    /** The cached blocks after filtering, by the index of their first row. It is empty if they exceed the budget. */
    private final NavigableMap<Long, CellBlock> cachedBlocks = new TreeMap<>();

    private @Nullable List<CellBlock> unfilteredBlocks;
    private BitSet textColumns = new BitSet();
    private UnaryOperator<CellBlock> rowFilter = UnaryOperator.identity();
    private long rowCount;

    /** Writes one row of a block in the form that a {@link Cursor} returns. Implementations are thread-safe. */
    interface RowEncoder {
        void encodeRow(CellBlock block, int rowIndex, double[] inputs, double[] label);
    }

    TableRows(Table table) {
        this(table, MemoryBudget.MAX_CACHE_BYTES);
    }

    TableRows(Table table, long maxCacheBytes) {
        this.table = table;
        this.maxCacheBytes = maxCacheBytes;
    }

    /**
     * Counts and caches the rows. Later passes use the arguments of the last call.
     *
     * @param newTextColumns the indices of the columns in which numbers retain their text
     * @param visitor receives a few blocks at a time, before and after {@code newRowFilter}
     */
    void scan(
            BitSet newTextColumns,
            UnaryOperator<CellBlock> newRowFilter,
            BiConsumer<List<CellBlock>, List<CellBlock>> visitor) {
        List<CellBlock> reusableBlocks =
                table.retainsAllText() || newTextColumns.equals(textColumns) ? unfilteredBlocks : null;
        List<CellBlock> scannedBlocks = new ArrayList<>();
        unfilteredBlocks = null;
        cachedBlocks.clear();
        textColumns = (BitSet) newTextColumns.clone();
        rowFilter = newRowFilter;
        rowCount = 0;
        long byteCount = 0;
        long unfilteredRowCount = 0;
        try (Table.Pass pass = reusableBlocks != null
                ? replayBlocks(reusableBlocks)
                : table.passFactory().apply(textColumns)) {
            for (List<CellBlock> blocks = pass.readBlocks(); !blocks.isEmpty(); blocks = pass.readBlocks()) {
                List<CellBlock> filteredBlocks = blocks.stream().map(rowFilter).toList();
                visitor.accept(blocks, filteredBlocks);
                for (CellBlock block : blocks) {
                    scannedBlocks.add(block);
                    unfilteredRowCount += block.getRowCount();
                    byteCount += block.estimateHeapBytes();
                }
                for (CellBlock block : filteredBlocks) {
                    cachedBlocks.put(rowCount, block);
                    rowCount += block.getRowCount();
                }
                if (byteCount > maxCacheBytes) {
                    scannedBlocks.clear();
                    cachedBlocks.clear();
                }
            }
        }
        if (unfilteredRowCount == 0) {
            throw InputStreams.createNoRowsException(table.name());
        }
        unfilteredBlocks = cachedBlocks.isEmpty() ? null : scannedBlocks;
    }

    /** Returns the number of rows that the filter retained. */
    long getRowCount() {
        return rowCount;
    }

    /** Starts another pass over the filtered rows. */
    Table.Pass openPass() {
        if (!cachedBlocks.isEmpty()) {
            return replayBlocks(cachedBlocks.values());
        }
        Table.Pass pass = table.passFactory().apply(textColumns);
        return new Table.Pass() {
            @Override
            public List<CellBlock> readBlocks() {
                return pass.readBlocks().stream().map(rowFilter).toList();
            }

            @Override
            public void close() {
                pass.close();
            }
        };
    }

    void forEachBlock(Consumer<CellBlock> visitor) {
        try (Table.Pass pass = openPass()) {
            for (List<CellBlock> blocks = pass.readBlocks(); !blocks.isEmpty(); blocks = pass.readBlocks()) {
                blocks.forEach(visitor);
            }
        }
    }

    /** Returns cursors over the filtered rows, and releases the blocks that only another scan would need. */
    Supplier<Cursor> createCursors(RowEncoder encoder) {
        unfilteredBlocks = null;
        if (cachedBlocks.isEmpty()) {
            return () -> new BlockCursor(openPass(), 0, encoder);
        }
        return (Cursor.RandomAccessSupplier) rowIndex -> {
            long firstRowIndex = cachedBlocks.floorKey(rowIndex);
            Table.Pass pass = replayBlocks(cachedBlocks.tailMap(firstRowIndex).values());
            return new BlockCursor(pass, (int) (rowIndex - firstRowIndex), encoder);
        };
    }

    private static Table.Pass replayBlocks(Iterable<CellBlock> blocks) {
        Iterator<CellBlock> iterator = blocks.iterator();
        return () -> iterator.hasNext() ? List.of(iterator.next()) : List.of();
    }

    private static final class BlockCursor implements Cursor {
        private final Table.Pass pass;
        private final RowEncoder encoder;
        private Iterator<CellBlock> blocks = Collections.emptyIterator();
        private CellBlock block = new CellBlock(0, 0);
        private int rowIndex;

        BlockCursor(Table.Pass pass, int firstRowIndex, RowEncoder encoder) {
            this.pass = pass;
            this.encoder = encoder;
            rowIndex = firstRowIndex;
        }

        @Override
        public boolean next(double[] inputs, double[] label) {
            while (rowIndex >= block.getRowCount()) {
                blocks = blocks.hasNext() ? blocks : pass.readBlocks().iterator();
                if (!blocks.hasNext()) {
                    return false;
                }
                rowIndex -= block.getRowCount();
                block = blocks.next();
            }
            encoder.encodeRow(block, rowIndex++, inputs, label);
            return true;
        }

        @Override
        public void close() {
            pass.close();
        }
    }
}

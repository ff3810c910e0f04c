package io.github.randomfeatures.io;

import io.github.randomfeatures.data.RowBatch;
import io.github.randomfeatures.data.Schema;
import io.github.randomfeatures.internal.text.Cell;
import io.github.randomfeatures.linalg.SparseRows;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The rows of a validated LIBSVM file. They come from a cache if they fitted in it, and are otherwise parsed again. */
final class LibsvmRows {
    private static final int ENTRIES_PER_CHUNK = 1 << 20;

    /** The memory for a row's label and offset, measured in entries. */
    static final int OVERHEAD_ENTRIES_PER_ROW = 6;

    private final Supplier<LibsvmParser> parserFactory;
    private final String sourceName;
    private final Schema schema;
    private final @Nullable LabelScan labelScan;
    private final long rowCount;
    private final double[] zeros;
    private final LabelScan.Encoder labelEncoder;
    private @Nullable SparseChunk cachedChunk;

    /** @param labelScan the scan that determined which labels are missing, or null if labels are not requested */
    LibsvmRows(
            Supplier<LibsvmParser> parserFactory,
            String sourceName,
            Schema schema,
            @Nullable LabelScan labelScan,
            long rowCount) {
        this.parserFactory = parserFactory;
        this.sourceName = sourceName;
        this.schema = schema;
        this.labelScan = labelScan;
        this.rowCount = rowCount;
        zeros = new double[schema.inputs()];
        labelEncoder = new LabelScan.Encoder(schema, sourceName);
    }

    /** Appends the parser's current row, without zeros and without the indices for which {@code schema} has no input. */
    static void appendRow(LibsvmParser parser, @Nullable Schema schema, SparseRows.Builder builder) {
        for (int entryIndex = 0; entryIndex < parser.entryCount; entryIndex++) {
            int index = parser.indices[entryIndex];
            int inputIndex = schema == null ? index : toInputIndex(schema, index);
            if (inputIndex >= 0 && parser.values[entryIndex] != 0) {
                builder.add(inputIndex, parser.values[entryIndex]);
            }
        }
        builder.endRow();
    }

    /** Returns the input for a LIBSVM {@code index}, or a negative number if {@code schema} has none. */
    static int toInputIndex(Schema schema, int index) {
        int inputIndex = index - schema.indexBase();
        return inputIndex < schema.inputs() ? inputIndex : -1;
    }

    void cacheRows(SparseRows.Builder builder, List<Cell> labels) {
        cachedChunk = createChunk(builder, labels);
    }

    Supplier<Cursor> createCursors() {
        SparseChunk chunk = cachedChunk;
        if (chunk == null) {
            return () -> new ChunkCursor(openChunks(), 0);
        }
        return (Cursor.RandomAccessSupplier) firstRowIndex -> new ChunkCursor(Stream.of(chunk), (int) firstRowIndex);
    }

    Stream<RowBatch> openBatches() {
        return openChunks().flatMap(chunk -> chunk.splitIntoBatches(schema));
    }

    private SparseChunk createChunk(SparseRows.Builder builder, List<Cell> labels) {
        return new SparseChunk(
                builder.build(zeros),
                labelScan == null
                        ? new double[0]
                        : labels.stream().mapToDouble(labelEncoder::encode).toArray());
    }

    private Stream<SparseChunk> openChunks() {
        if (cachedChunk != null) {
            return Stream.of(cachedChunk);
        }
        LibsvmParser parser = parserFactory.get();
        long[] parsedRowCount = {0};
        Predicate<SparseChunk> hasRows = chunk -> {
            int chunkRowCount = chunk.inputs().getRowCount();
            parsedRowCount[0] += chunkRowCount;
            if (chunkRowCount == 0 ? parsedRowCount[0] < rowCount : parsedRowCount[0] > rowCount) {
                throw InputStreams.createChangedException(sourceName);
            }
            return chunkRowCount > 0;
        };
        return Stream.generate(() -> parseChunk(parser)).takeWhile(hasRows).onClose(parser::close);
    }

    private SparseChunk parseChunk(LibsvmParser parser) {
        SparseRows.Builder builder = new SparseRows.Builder();
        List<Cell> labels = new ArrayList<>();
        for (int entryCount = 0; entryCount < ENTRIES_PER_CHUNK && parser.readRow(); ) {
            if (labelScan == null || !labelScan.isMissing(parser.label)) {
                appendRow(parser, schema, builder);
                labels.add(parser.label);
                entryCount += parser.entryCount + OVERHEAD_ENTRIES_PER_ROW;
            }
        }
        return createChunk(builder, labels);
    }

    private static final class ChunkCursor implements Cursor {
        private final Stream<SparseChunk> chunks;
        private final Iterator<SparseChunk> remainingChunks;
        private SparseChunk chunk;
        private int rowIndex;

        ChunkCursor(Stream<SparseChunk> chunks, int firstRowIndex) {
            this.chunks = chunks;
            remainingChunks = chunks.iterator();
            chunk = remainingChunks.next();
            rowIndex = firstRowIndex;
        }

        @Override
        public boolean next(double[] inputs, double[] label) {
            if (rowIndex == chunk.inputs().getRowCount()) {
                if (!remainingChunks.hasNext()) {
                    return false;
                }
                chunk = remainingChunks.next();
                rowIndex = 0;
            }
            chunk.inputs().readRow(rowIndex, inputs);
            if (chunk.labels().length > 0) {
                label[0] = chunk.labels()[rowIndex];
            }
            rowIndex++;
            return true;
        }

        @Override
        public void close() {
            chunks.close();
        }
    }
}

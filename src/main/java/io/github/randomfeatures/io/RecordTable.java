package io.github.randomfeatures.io;

import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.internal.text.Cell;
import io.github.randomfeatures.internal.text.CellParser;
import io.github.randomfeatures.internal.text.MissingValueMarkers;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.datavec.api.records.reader.RecordReader;
import org.datavec.api.writable.DoubleWritable;
import org.datavec.api.writable.NDArrayWritable;
import org.datavec.api.writable.Writable;
import org.jspecify.annotations.Nullable;

/** Presents the records of a DataVec reader as a {@link Table}. Each element of an array in a record is a column. */
final class RecordTable {
    private static final int CELLS_PER_BLOCK = 1 << 15;

    private final RecordReader reader;
    private final String name;
    private final List<String> titles;
    private final MissingValueMarkers markers;
    private @Nullable List<Writable> prefetchedRecord;
    private long recordNumber;

    private RecordTable(RecordReader reader, ReadRequest request) {
        this.reader = reader;
        name = "the " + reader.getClass().getSimpleName();
        if (reader.resetSupported()) {
            reader.reset();
        }
        if (!reader.hasNext()) {
            throw InputStreams.createNoRowsException(name);
        }
        prefetchedRecord = flattenArrays(reader.next());
        List<String> columnNames = request.options().columnNames;
        titles = columnNames.isEmpty() ? Collections.nCopies(prefetchedRecord.size(), "") : columnNames;
        markers = new MissingValueMarkers(request.getMissingMarkers());
        Checks.require(!titles.isEmpty(), "%s returns empty records", name);
        Checks.require(
                titles.size() <= Limits.MAX_COLUMN_COUNT,
                "%s has more than %,d columns",
                name,
                Limits.MAX_COLUMN_COUNT);
    }

    static Table create(RecordReader reader, ReadRequest request) {
        RecordTable records = new RecordTable(reader, request);
        boolean hasHeader = !request.options().columnNames.isEmpty();
        return new Table(
                records.name,
                "record",
                records.titles,
                hasHeader,
                "",
                List.of(),
                /* retainsAllText= */ true,
                textColumns -> records.openPass());
    }

    private Table.Pass openPass() {
        if (prefetchedRecord == null) {
            Checks.require(reader.resetSupported(), "%s cannot be reset, and has too many records to cache", name);
            reader.reset();
            recordNumber = 0;
        }
        int rowCapacity = Math.max(1, CELLS_PER_BLOCK / titles.size());
        return () -> {
            CellBlock block = new CellBlock(titles.size(), rowCapacity);
            while (block.getRowCount() < rowCapacity && (prefetchedRecord != null || reader.hasNext())) {
                List<Writable> record = prefetchedRecord != null ? prefetchedRecord : flattenArrays(reader.next());
                prefetchedRecord = null;
                recordNumber++;
                if (!record.stream().allMatch(value -> value.toString().isBlank())) {
                    addRecord(record, block);
                }
            }
            return block.getRowCount() == 0 ? List.of() : List.of(block);
        };
    }

    private void addRecord(List<Writable> record, CellBlock block) {
        if (record.size() != titles.size()) {
            throw Checks.createException(
                    "%s, record %d has %d values, but there are %d columns",
                    name, recordNumber, record.size(), titles.size());
        }
        for (int columnIndex = 0; columnIndex < record.size(); columnIndex++) {
            Cell cell = Cell.fromValue(record.get(columnIndex), markers, "");
            boolean isPlainNumber = cell.isNumber()
                    && (!cell.hasText() || cell.getText().equals(CellParser.formatNumber(cell.getNumber())));
            block.setCode(
                    columnIndex,
                    isPlainNumber ? CellBlock.encodeNumber(cell.getNumber()) : block.addToDictionary(cell));
        }
        block.endRow(recordNumber);
    }

    private static List<Writable> flattenArrays(List<Writable> record) {
        List<Writable> cells = new ArrayList<>(record.size());
        for (Writable value : record) {
            if (value instanceof NDArrayWritable array) {
                for (double element : array.get().dup('c').data().asDouble()) {
                    cells.add(new DoubleWritable(element));
                }
            } else {
                cells.add(value);
            }
        }
        return cells;
    }
}

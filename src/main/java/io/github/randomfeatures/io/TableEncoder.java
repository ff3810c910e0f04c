package io.github.randomfeatures.io;

import io.github.randomfeatures.InvalidInputException;
import io.github.randomfeatures.data.Column;
import io.github.randomfeatures.data.Column.Kind;
import io.github.randomfeatures.data.RowBatch;
import io.github.randomfeatures.data.Schema;
import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.internal.text.Cell;
import io.github.randomfeatures.linalg.Parallel;
import io.github.randomfeatures.linalg.SparseRows;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Converts the cells of a table to dense or sparse rows of inputs. It is thread-safe. */
final class TableEncoder implements TableRows.RowEncoder {
    private static final int ROWS_PER_TASK = 256;

    private final Table table;
    private final List<String> names;
    private final Schema schema;
    private final Column[] columns;
    private final int[] sourceIndices;
    private final int[] labelIndices;
    private final int[] offsets;
    private final boolean hasSparseColumns;
    private final LabelScan.Encoder labelEncoder;

    /**
     * @param names the names of the table's columns
     * @param sourceIndices the index in the table of each element of {@code columns}, or -1 if it is absent
     * @param labelIndices the indices in the table of the labels to encode
     */
    TableEncoder(
            Table table,
            List<String> names,
            Schema schema,
            List<Column> columns,
            int[] sourceIndices,
            int[] labelIndices) {
        this.table = table;
        this.names = names;
        this.schema = schema;
        this.columns = columns.toArray(Column[]::new);
        this.sourceIndices = sourceIndices;
        this.labelIndices = labelIndices;
        offsets = new int[columns.size() + 1];
        for (int index = 0; index < columns.size(); index++) {
            offsets[index + 1] = offsets[index] + columns.get(index).width();
        }
        hasSparseColumns = columns.stream().anyMatch(TableEncoder::isSparse);
        labelEncoder = new LabelScan.Encoder(schema, table.name());
    }

    @Override
    public void encodeRow(CellBlock block, int rowIndex, double[] inputs, double[] label) {
        if (hasSparseColumns) {
            Arrays.fill(inputs, 0);
        }
        for (int index = 0; index < columns.length; index++) {
            boolean isSingleNumber = columns[index].kind() == Kind.NUMBER && offsets[index + 1] == offsets[index] + 1;
            double number = isSingleNumber ? block.getPlainNumber(rowIndex, sourceIndices[index]) : Double.NaN;
            if (!Double.isNaN(number)) {
                inputs[offsets[index]] = number;
            } else if (offsets[index + 1] > offsets[index]) {
                encodeCell(index, block, rowIndex, inputs, offsets[index]);
            }
        }
        for (int index = 0; index < labelIndices.length; index++) {
            label[index] = labelEncoder.encode(block.getCell(rowIndex, labelIndices[index]));
        }
    }

    /**
     * Encodes column {@code index} of {@code block} and discards the result, so that an invalid cell is rejected before
     * any row is returned. Returns the number of unseen categories.
     */
    int validateCells(int index, CellBlock block) {
        double[] buffer = new double[columns[index].width()];
        boolean isNumeric = columns[index].kind() == Kind.NUMBER;
        int unseenCount = 0;
        for (int rowIndex = 0; rowIndex < block.getRowCount(); rowIndex++) {
            if (!isNumeric || Double.isNaN(block.getPlainNumber(rowIndex, sourceIndices[index]))) {
                unseenCount += encodeCell(index, block, rowIndex, buffer, 0) ? 0 : 1;
            }
        }
        return unseenCount;
    }

    /** Returns the rows in sparse form if most inputs are category indicators or n-grams, and otherwise null. */
    @Nullable
    SparseSource createSparseSource(TableRows rows) {
        long entryCount = rows.getRowCount()
                * Arrays.stream(columns)
                        .mapToLong(column -> switch (column.kind()) {
                            case CATEGORY -> 1;
                            case TEXT -> column.getTextEncoding().getMeanEntryCount();
                            default -> column.width();
                        })
                        .sum();
        if (!SparseRows.isSparseEnough(entryCount, rows.getRowCount(), schema.inputs())
                && schema.countTextInputs() <= Limits.getDenseTextInputCount(rows.getRowCount())) {
            return null;
        }
        double[] zeros = new double[schema.inputs()];
        return new SparseSource(entryCount, () -> {
            Table.Pass pass = rows.openPass();
            return Stream.iterate(pass.readBlocks(), Predicate.not(List::isEmpty), previous -> pass.readBlocks())
                    .flatMap(List::stream)
                    .flatMap(block -> encodeSparseBlock(block, zeros))
                    .onClose(pass::close);
        });
    }

    private Stream<RowBatch> encodeSparseBlock(CellBlock block, double[] zeros) {
        int rowCount = block.getRowCount();
        if (rowCount == 0) {
            return Stream.of();
        }
        double[] labels = new double[rowCount * labelIndices.length];
        List<SparseRows> chunks = Parallel.map(
                (rowCount + ROWS_PER_TASK - 1) / ROWS_PER_TASK,
                chunk -> encodeSparseRows(
                        block, chunk * ROWS_PER_TASK, Math.min(rowCount, (chunk + 1) * ROWS_PER_TASK), zeros));
        for (int index = 0; index < labels.length; index++) {
            labels[index] = labelEncoder.encode(
                    block.getCell(index / labelIndices.length, labelIndices[index % labelIndices.length]));
        }
        return new SparseChunk(SparseRows.concat(chunks), labels).splitIntoBatches(schema);
    }

    private SparseRows encodeSparseRows(CellBlock block, int startIndex, int endIndex, double[] zeros) {
        SparseRows.Builder builder = new SparseRows.Builder();
        double[] buffer = new double
                [Arrays.stream(columns)
                        .mapToInt(column -> isSparse(column) ? 0 : column.width())
                        .max()
                        .orElse(0)];
        for (int rowIndex = startIndex; rowIndex < endIndex; rowIndex++) {
            for (int index = 0; index < columns.length; index++) {
                if (columns[index].kind() == Kind.CATEGORY) {
                    int indicatorIndex =
                            columns[index].findIndicatorIndex(block.getCell(rowIndex, sourceIndices[index]));
                    if (indicatorIndex >= 0) {
                        builder.add(offsets[index] + indicatorIndex, 1);
                    }
                } else if (columns[index].kind() == Kind.TEXT) {
                    int offset = offsets[index];
                    columns[index].encodeText(
                            block.getCell(rowIndex, sourceIndices[index]),
                            (inputIndex, value) -> builder.add(offset + inputIndex, value));
                } else {
                    encodeCell(index, block, rowIndex, buffer, 0);
                    for (int inputIndex = offsets[index]; inputIndex < offsets[index + 1]; inputIndex++) {
                        if (buffer[inputIndex - offsets[index]] != 0) {
                            builder.add(inputIndex, buffer[inputIndex - offsets[index]]);
                        }
                    }
                }
            }
            builder.endRow();
        }
        return builder.build(zeros);
    }

    private static boolean isSparse(Column column) {
        return column.kind() == Kind.CATEGORY || column.kind() == Kind.TEXT;
    }

    private boolean encodeCell(int index, CellBlock block, int rowIndex, double[] inputs, int offset) {
        int sourceIndex = sourceIndices[index];
        try {
            Cell cell = sourceIndex < 0 ? Cell.EMPTY : block.getCell(rowIndex, sourceIndex);
            return columns[index].encode(cell, inputs, offset);
        } catch (InvalidInputException exception) {
            throw Checks.addLocation(
                    table.formatLocation(block.getPosition(rowIndex), names.get(sourceIndex)), exception);
        }
    }
}

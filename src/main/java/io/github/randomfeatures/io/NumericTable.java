package io.github.randomfeatures.io;

import io.github.randomfeatures.data.Schema;
import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.internal.text.Cell;
import io.github.randomfeatures.internal.text.CellParser;
import java.util.BitSet;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Opens a table of numbers that has no label. A first column of words, or one with a blank title, is skipped. */
final class NumericTable {
    private NumericTable() {}

    static DataSource open(Table table) {
        List<String> names = new TableColumns(table).getNames();
        boolean[] startsWithWords = {true};
        TableRows rows = new TableRows(table);
        rows.scan(new BitSet(), UnaryOperator.identity(), (blocks, filteredBlocks) -> {
            for (CellBlock block : blocks) {
                startsWithWords[0] &= IntStream.range(0, block.getRowCount())
                        .allMatch(rowIndex -> block.getCell(rowIndex, 0).isWord());
            }
        });
        int firstIndex = names.size() > 1 && (startsWithWords[0] || table.hasUntitledFirstColumn()) ? 1 : 0;
        TableRows.RowEncoder encoder = (block, rowIndex, inputs, label) -> {
            for (int columnIndex = firstIndex; columnIndex < names.size(); columnIndex++) {
                Cell cell = block.getCell(rowIndex, columnIndex);
                if (!cell.isNumber()) {
                    throw Checks.createException(
                            "%s: %s is not a number",
                            table.formatLocation(block.getPosition(rowIndex), names.get(columnIndex)),
                            cell.isMissing() ? "a missing value" : CellParser.quote(cell.getText()));
                }
                inputs[columnIndex - firstIndex] = cell.getNumber();
            }
        };
        Schema schema = Schema.regression(names.size() - firstIndex, 1);
        return new DataSource(
                table.name(), schema, rows.getRowCount(), false, table.notes(), List.of(), rows.createCursors(encoder));
    }
}

package io.github.randomfeatures.io;

import io.github.randomfeatures.data.Column;
import io.github.randomfeatures.data.Column.Kind;
import io.github.randomfeatures.data.Schema;
import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.internal.text.CellParser;
import io.github.randomfeatures.internal.text.Vocabulary;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Names the columns of a table, and finds the columns that the options or a model refer to. */
final class TableColumns {
    private final Table table;
    private final List<String> names = new ArrayList<>();
    private final Vocabulary vocabulary;

    TableColumns(Table table) {
        this.table = table;
        Map<String, Integer> countByTitle = new HashMap<>();
        for (String title : table.titles()) {
            int count = countByTitle.merge(title, 1, Integer::sum);
            names.add(
                    title.isEmpty() ? "column " + (names.size() + 1) : count == 1 ? title : title + " (" + count + ")");
        }
        vocabulary = new Vocabulary(names);
    }

    /** Returns the minimum number of cells in a row for the model of {@code request}. */
    static int getMinColumnCount(ReadRequest request) {
        Schema.Table modelTable = request.getModelTable();
        return modelTable == null
                ? Objects.requireNonNull(request.schema()).inputs()
                : (int) Math.max(
                        1,
                        modelTable.columns().stream().filter(Column::isRequired).count());
    }

    /** Returns a unique name for each column: its title, or its position if it has no title. */
    List<String> getNames() {
        return names;
    }

    /** Returns the indices of the columns that {@code references} specify by name or by position, in that order. */
    int[] findIndices(List<String> references) {
        // A name may contain commas, at which the command line has split it.
        int joinedIndex = references.isEmpty() ? Vocabulary.ABSENT : vocabulary.indexOf(String.join(",", references));
        return joinedIndex >= 0
                ? new int[] {joinedIndex}
                : references.stream().mapToInt(this::findIndex).distinct().toArray();
    }

    BitSet findIndexSet(List<String> references) {
        return toIndexSet(findIndices(references));
    }

    static BitSet toIndexSet(int[] columnIndices) {
        return Arrays.stream(columnIndices).collect(BitSet::new, BitSet::set, BitSet::or);
    }

    /** Returns the indices of the columns with these {@code titles}, or none unless the header has all of them. */
    int[] findIndicesByTitle(List<String> titles) {
        boolean hasAllTitles = table.hasHeader()
                && titles.stream().allMatch(title -> vocabulary.indexOf(CellParser.clean(title)) >= 0);
        return hasAllTitles ? findIndices(titles) : new int[0];
    }

    /** Returns the index of the column that {@code reference} specifies by name, or by position from 1. */
    int findIndex(String reference) {
        int index = vocabulary.indexOf(CellParser.clean(reference));
        if (index < 0 && reference.matches("[1-9]\\d{0,6}") && Integer.parseInt(reference) <= names.size()) {
            return Integer.parseInt(reference) - 1;
        }
        Checks.require(
                index >= 0, "%s has no column %s; %s", table.name(), CellParser.quote(reference), describeColumns());
        return index;
    }

    /**
     * Returns the index in this table of each column of {@code modelTable}, or -1 for an absent optional column. Columns
     * match by name if both tables have a header. Otherwise they match by position among all columns, all but the label,
     * or the required columns.
     */
    int[] matchModelColumns(Schema.Table modelTable, boolean requiresLabel) {
        List<Column> columns = modelTable.columns();
        int[] sourceIndices = new int[columns.size()];
        if (modelTable.named() && table.hasHeader()) {
            List<String> absentNames = new ArrayList<>();
            for (int index = 0; index < sourceIndices.length; index++) {
                Column column = columns.get(index);
                sourceIndices[index] = vocabulary.indexOf(column.name());
                if (sourceIndices[index] < 0
                        && (column.isRequired() || (requiresLabel && column.kind() == Kind.LABEL))) {
                    absentNames.add(column.name());
                }
            }
            Checks.require(
                    absentNames.isEmpty(),
                    "%s lacks the column%s %s; %s",
                    table.name(),
                    absentNames.size() > 1 ? "s" : "",
                    CellParser.quoteAll(absentNames),
                    describeColumns());
            return sourceIndices;
        }
        int firstIndex = table.hasUntitledFirstColumn() ? 1 : 0;
        List<List<Kind>> omissions = requiresLabel
                ? List.of(List.of(), List.of(Kind.LEFT_OUT))
                : List.of(List.of(), List.of(Kind.LABEL), List.of(Kind.LABEL, Kind.LEFT_OUT));
        for (List<Kind> omittedKinds : omissions) {
            int nextIndex = firstIndex;
            for (int index = 0; index < sourceIndices.length; index++) {
                sourceIndices[index] = omittedKinds.contains(columns.get(index).kind()) ? -1 : nextIndex++;
            }
            if (nextIndex == names.size()) {
                return sourceIndices;
            }
        }
        throw Checks.createException(
                "%s has %d columns, but the model was trained on %d, including the label; columns match by position"
                        + " unless both files have a header",
                table.name(), names.size() - firstIndex, columns.size());
    }

    private String describeColumns() {
        return table.hasHeader()
                ? "it has " + CellParser.quoteAll(names)
                : "it has no header, so specify a position from 1 to " + names.size();
    }
}

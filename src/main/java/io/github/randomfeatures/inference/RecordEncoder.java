package io.github.randomfeatures.inference;

import io.github.randomfeatures.InvalidInputException;
import io.github.randomfeatures.data.Column;
import io.github.randomfeatures.data.Schema;
import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.internal.text.Cell;
import io.github.randomfeatures.internal.text.CellParser;
import io.github.randomfeatures.internal.text.MissingValueMarkers;
import io.github.randomfeatures.internal.text.Vocabulary;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Converts one raw record to a model's inputs, as the readers do for each row of a table. */
public final class RecordEncoder {
    private final Schema.Table table;
    private final MissingValueMarkers markers;
    private final int inputCount;
    private final int labelCount;

    /** @param unseen the names of the columns that contained an unseen category */
    public record Encoded(double[] inputs, List<String> unseen) {}

    public RecordEncoder(Schema schema) {
        table = schema.tableOrPlain();
        markers = new MissingValueMarkers(table.missingWords());
        inputCount = schema.inputs();
        labelCount = table.names(Column.Kind.LABEL).size();
    }

    public Encoded encodeByName(Map<String, ? extends @Nullable Object> record) {
        List<@Nullable Object> cells = new ArrayList<>(table.columns().size());
        List<String> keys = new ArrayList<>(record.keySet());
        Vocabulary keyVocabulary = null;
        for (Column column : table.columns()) {
            String key = column.name();
            if (column.isRequired() && !record.containsKey(key)) {
                keyVocabulary = keyVocabulary != null
                        ? keyVocabulary
                        : new Vocabulary(keys.stream().map(CellParser::clean).toList());
                int index = keyVocabulary.indexOf(key);
                if (index == Vocabulary.ABSENT) {
                    throw Checks.createException(
                            "the record lacks the column %s; pass null for a missing value", CellParser.quote(key));
                }
                key = keys.get(index);
            }
            cells.add(record.get(key));
        }
        return encodeByPosition(cells);
    }

    public Encoded encodeByPosition(List<? extends @Nullable Object> record) {
        int columnCount = table.columns().size();
        boolean hasLabel = record.size() == columnCount;
        Checks.require(
                hasLabel || record.size() == columnCount - labelCount,
                "the record has %d values, but the model takes %d, or %d with the label",
                record.size(),
                columnCount - labelCount,
                columnCount);
        Encoded encoded = new Encoded(new double[inputCount], new ArrayList<>());
        Iterator<? extends @Nullable Object> values = record.iterator();
        int offset = 0;
        for (Column column : table.columns()) {
            Object value = hasLabel || column.kind() != Column.Kind.LABEL ? values.next() : null;
            try {
                Cell cell = Cell.fromValue(column.isRequired() ? value : null, markers, table.decimalMark());
                if (!column.encode(cell, encoded.inputs(), offset)) {
                    encoded.unseen().add(column.name());
                }
            } catch (InvalidInputException e) {
                throw Checks.addLocation("column " + CellParser.quote(column.name()), e);
            }
            offset += column.width();
        }
        return encoded;
    }
}

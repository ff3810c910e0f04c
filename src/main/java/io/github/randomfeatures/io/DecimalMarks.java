package io.github.randomfeatures.io;

import io.github.randomfeatures.data.Schema;
import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.internal.text.CellParser;
import io.github.randomfeatures.internal.text.NumberParser;
import io.github.randomfeatures.io.CsvDialect.Line;
import java.util.List;

/** Detects the decimal mark of a file from the cells that are numbers with only one of the two marks. */
final class DecimalMarks {
    private static final int MAX_SAMPLED_CELL_COUNT = 200;

    private DecimalMarks() {}

    static NumberParser detectNumberParser(List<Line> lines, char separator, String sourceName, ReadRequest request) {
        if (request.options().decimalMark != null) {
            return NumberParser.forDecimalMark(request.options().decimalMark);
        }
        int pointCount = 0;
        int commaCount = 0;
        String ambiguousCell = null;
        for (Line line : lines) {
            for (int columnIndex = 0; columnIndex < line.cells().size(); columnIndex++) {
                String cell = line.cells().get(columnIndex);
                boolean hasComma = cell.indexOf(',') >= 0;
                if (hasComma || cell.indexOf('.') >= 0) {
                    boolean fitsPoint = !Double.isNaN(NumberParser.POINT.parse(cell));
                    boolean fitsComma = !Double.isNaN(NumberParser.COMMA.parse(cell));
                    pointCount += fitsPoint && !fitsComma ? 1 : 0;
                    commaCount += fitsComma && !fitsPoint ? 1 : 0;
                    // 1.234 is ambiguous only between semicolons, which indicate a locale with decimal commas.
                    if (fitsPoint && fitsComma && ambiguousCell == null && (hasComma || separator == ';')) {
                        ambiguousCell = "line " + line.number() + ", column " + (columnIndex + 1) + ": "
                                + CellParser.quote(cell);
                    }
                }
            }
            if (pointCount + commaCount >= MAX_SAMPLED_CELL_COUNT) {
                break;
            }
        }
        if (pointCount + commaCount > 0) {
            return commaCount > pointCount ? NumberParser.COMMA : NumberParser.POINT;
        } else if (ambiguousCell == null) {
            return NumberParser.PLAIN;
        }
        Schema.Table modelTable = request.getModelTable();
        if (modelTable == null || modelTable.decimalMark().isEmpty()) {
            throw Checks.createException(
                    "%s, %s may have decimals or thousands; specify the decimal mark with --decimal . or --decimal ,",
                    sourceName, ambiguousCell);
        }
        return NumberParser.forDecimalMark(modelTable.decimalMark().charAt(0));
    }
}

package io.github.randomfeatures.io;

import io.github.randomfeatures.data.Column;
import io.github.randomfeatures.data.Schema;
import io.github.randomfeatures.internal.text.DateParser;
import io.github.randomfeatures.internal.text.MissingValueMarkers;
import io.github.randomfeatures.internal.text.NumberParser;
import io.github.randomfeatures.internal.text.Vocabulary;
import io.github.randomfeatures.io.CsvDialect.Line;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Decides whether a line is a header, by comparing its cells with the cells below them. */
final class HeaderDetector {
    private static final int MAX_SAMPLED_LINE_COUNT = 200;
    private static final int MAX_SAMPLED_CELL_COUNT = 20_000;

    /** A line that recurs more often than this is a frequent row, not the header of concatenated files. */
    private static final double MAX_REPEATED_HEADER_FRACTION = 0.1;

    enum LineType {
        HEADER,
        DATA,
        AMBIGUOUS
    }

    private final NumberParser numberParser;
    private final DateParser dateParser = new DateParser();
    private final ReadRequest request;
    private final MissingValueMarkers markers;

    HeaderDetector(NumberParser numberParser, ReadRequest request) {
        this.numberParser = numberParser;
        this.request = request;
        markers = new MissingValueMarkers(request.getMissingMarkers());
    }

    /** Returns whether {@code cell} is not a number, a date, a time or a missing value. */
    boolean isWord(String cell) {
        return !isMarker(cell) && !isValue(cell);
    }

    LineType classifyLine(List<String> cells, List<Line> followingLines) {
        if (matchesModelColumns(cells)) {
            return LineType.HEADER;
        }
        Schema.Table modelTable = request.getModelTable();
        boolean modelExpectsWords =
                modelTable != null && modelTable.columns().stream().allMatch(HeaderDetector::acceptsWords);
        List<Line> rows = removeRepeatedHeaders(cells, followingLines);
        if (rows.isEmpty()) {
            return cells.stream().noneMatch(this::isValue) && !modelExpectsWords ? LineType.HEADER : LineType.DATA;
        }
        int sampleSize = Math.min(MAX_SAMPLED_LINE_COUNT, 5 + MAX_SAMPLED_CELL_COUNT / cells.size());
        List<Line> sample = rows.subList(0, Math.min(rows.size(), sampleSize));
        int titleCount = 0;
        int valueCount = 0;
        int recurringWordCount = 0;
        boolean endsWithUniqueWord = false;
        for (int columnIndex = 0; columnIndex < cells.size(); columnIndex++) {
            String cell = cells.get(columnIndex);
            if (isValue(cell)) {
                // A month or a time above numbers is a title.
                boolean isTitle = !isNumber(cell) && isMostly(this::isNumber, sample, columnIndex);
                titleCount += isTitle ? 1 : 0;
                valueCount += isTitle ? 0 : 1;
            } else if (isWord(cell) && isMostly(this::isValue, sample, columnIndex)) {
                titleCount++;
            } else if (isWord(cell)) {
                Set<String> words = collectDistinctCells(rows, columnIndex);
                recurringWordCount += words.contains(cell) ? 1 : 0;
                endsWithUniqueWord =
                        columnIndex == cells.size() - 1 && !words.contains(cell) && 5 * words.size() <= rows.size();
            }
        }
        if (valueCount == 0) {
            return titleCount > 0 || (2 * recurringWordCount < cells.size() && !modelExpectsWords)
                    ? LineType.HEADER
                    : LineType.DATA;
        }
        if (isColumnIndexSequence(cells)) {
            return sample.stream().anyMatch(line -> isColumnIndexSequence(line.cells()))
                            || (valueCount < 4 && titleCount == 0 && !endsWithUniqueWord && !startWithFractions(sample))
                    ? LineType.DATA
                    : LineType.HEADER;
        }
        if (titleCount == 0 && !endsWithUniqueWord) {
            return LineType.DATA;
        }
        return recurringWordCount == 0 && (titleCount > valueCount || (valueCount >= 3 && isIncreasing(cells)))
                ? LineType.HEADER
                : LineType.AMBIGUOUS;
    }

    private static List<Line> removeRepeatedHeaders(List<String> cells, List<Line> lines) {
        List<Line> otherLines = lines.stream()
                .filter(line -> line.cells().size() < cells.size()
                        || !line.cells().subList(0, cells.size()).equals(cells))
                .toList();
        return lines.size() - otherLines.size() <= MAX_REPEATED_HEADER_FRACTION * lines.size() ? otherLines : lines;
    }

    /** Returns whether {@code cells} include all columns that the model requires, or mostly consist of them. */
    private boolean matchesModelColumns(List<String> cells) {
        Schema.Table modelTable = request.getModelTable();
        if (modelTable == null || !modelTable.named()) {
            return false;
        }
        Vocabulary titles = new Vocabulary(cells);
        List<Column> requiredColumns =
                modelTable.columns().stream().filter(Column::isRequired).toList();
        long matchCount = requiredColumns.stream()
                .map(Column::name)
                .filter(name -> isWord(name) ? titles.indexOf(name) >= 0 : cells.contains(name))
                .count();
        return matchCount > 0
                && (matchCount == requiredColumns.size()
                        || (2 * matchCount > cells.size() && cells.stream().noneMatch(this::isValue)));
    }

    private static boolean acceptsWords(Column column) {
        return column.kind() != Column.Kind.NUMBER && column.kind() != Column.Kind.TIME && !column.isDate();
    }

    /** Returns whether the values are 0, 1, 2 and so on, which are the default column names of pandas. */
    private boolean isColumnIndexSequence(List<String> cells) {
        List<String> values = cells.stream().filter(this::isValue).toList();
        for (int index = 0; index < values.size(); index++) {
            if (!values.get(index).equals(Integer.toString(index))) {
                return false;
            }
        }
        return values.size() > 1 && values.size() >= cells.size() - 2;
    }

    /** Returns whether every line starts with two decimal fractions, so that "0,1" above them is not a row. */
    private static boolean startWithFractions(List<Line> lines) {
        return lines.size() >= 10
                && lines.stream()
                        .flatMap(line -> line.cells().stream().limit(2))
                        .allMatch(cell -> cell.contains(".") || cell.contains(","));
    }

    /** Returns whether the numbers increase from left to right, as years or wavelengths do in a header. */
    private boolean isIncreasing(List<String> cells) {
        double previous = Double.NEGATIVE_INFINITY;
        for (String cell : cells) {
            double number = numberParser.parse(cell);
            if (number <= previous) {
                return false;
            }
            previous = Double.isNaN(number) ? previous : number;
        }
        return true;
    }

    /** Returns whether most cells of a column that are not missing satisfy {@code predicate}. */
    private boolean isMostly(Predicate<String> predicate, List<Line> lines, int columnIndex) {
        int balance = 0;
        for (Line line : lines) {
            String cell = columnIndex < line.cells().size() ? line.cells().get(columnIndex) : "";
            balance += predicate.test(cell) ? 1 : isMarker(cell) ? 0 : -1;
        }
        return balance > 0;
    }

    private static Set<String> collectDistinctCells(List<Line> lines, int columnIndex) {
        return lines.stream()
                .filter(line -> columnIndex < line.cells().size())
                .map(line -> line.cells().get(columnIndex))
                .collect(Collectors.toSet());
    }

    private boolean isMarker(String cell) {
        return markers.isMarker(cell) || MissingValueMarkers.isMarkerAmongNumbers(cell);
    }

    private boolean isNumber(String cell) {
        return !Double.isNaN(numberParser.parse(cell));
    }

    private boolean isValue(String cell) {
        return isNumber(cell) || dateParser.parse(cell).isValid();
    }
}

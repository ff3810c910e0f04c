package io.github.randomfeatures.io;

import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.CsvRecord;
import de.siegmar.fastcsv.reader.CsvRecordHandler;
import de.siegmar.fastcsv.reader.FieldMismatchStrategy;
import io.github.randomfeatures.InvalidInputException;
import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.internal.text.CellParser;
import io.github.randomfeatures.internal.text.NumberParser;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The rules by which the lines of a file split into cells.
 *
 * @param separator a space denotes any sequence of spaces and tabs
 * @param isPadded whether spaces may occur outside the quotes of a cell, which needs FastCSV's slower parser
 * @param tabsPerRow the number of tabs in a row if the file may contain literal quotes, and otherwise 0
 */
record CsvDialect(char separator, boolean isPadded, int tabsPerRow) {
    /** In order of preference. A comma is the most likely to occur for another reason. */
    private static final List<Character> SEPARATORS = List.of('\t', ';', '|', ',');

    private static final int SCORED_LINE_COUNT = 50;

    /** A record that is not blank, with trimmed cells. */
    record Line(long number, List<String> cells) {}

    /** Returns the dialect that splits the first lines most evenly and into the most numbers. */
    static CsvDialect detect(InputStreams.Head head, ReadRequest request) {
        if (request.options().separator != null) {
            return create(head, request.options().separator);
        }
        CsvDialect bestDialect = create(head, ',');
        double bestScore = 0;
        for (char separator : SEPARATORS) {
            CsvDialect dialect = create(head, separator);
            double score = head.text().indexOf(separator) < 0 ? 0 : dialect.computeScore(head);
            if (score > bestScore) {
                bestDialect = dialect;
                bestScore = score;
            }
        }
        if (request.schema() != null && !request.labelled() && TableColumns.getMinColumnCount(request) == 1) {
            // Under a title without a comma, the commas are decimal marks in a single column.
            boolean isSingleColumn = bestDialect.separator == ','
                    && !head.text().lines().findFirst().orElse("").contains(",");
            return isSingleColumn ? create(head, '\t') : bestDialect;
        }
        CsvDialect whitespace = create(head, ' ');
        boolean isWhitespaceSeparated = bestScore == 0
                ? whitespace.computeScore(head) > 0
                : bestDialect.separator == '\t' && usesTabsForAlignment(head, bestDialect, whitespace);
        return isWhitespaceSeparated ? whitespace : bestDialect;
    }

    private static CsvDialect create(InputStreams.Head head, char separator) {
        String text = head.text();
        if (separator == '\t') {
            Stream<Integer> tabCounts = text.lines()
                    .limit(SCORED_LINE_COUNT)
                    .filter(line -> line.contains("\t") && !line.contains("\""))
                    .map(line -> line.length() - line.replace("\t", "").length());
            return new CsvDialect(separator, false, findMode(tabCounts, 0));
        }
        boolean isPadded = text.contains(separator + " ") || text.contains("\" ") || text.contains(" \"");
        return new CsvDialect(separator, isPadded && separator != ' ', 0);
    }

    /**
     * Returns whether white space splits all lines evenly, while tabs either split them unevenly or leave several
     * numbers in one cell of most lines.
     */
    private static boolean usesTabsForAlignment(InputStreams.Head head, CsvDialect tabs, CsvDialect whitespace) {
        if (!isRectangular(whitespace.parseLines(head, SCORED_LINE_COUNT, ""))) {
            return false;
        }
        List<Line> lines = tabs.parseLines(head, SCORED_LINE_COUNT, "");
        long mergedLineCount = lines.stream()
                .filter(line -> line.cells().stream().anyMatch(CsvDialect::containsAlignedNumbers))
                .count();
        return !isRectangular(lines) || 2 * mergedLineCount > lines.size();
    }

    private static boolean isRectangular(List<Line> lines) {
        return lines.stream().map(line -> line.cells().size()).distinct().count() == 1;
    }

    private static boolean containsAlignedNumbers(String cell) {
        String[] tokens = cell.split(" +", -1);
        return tokens.length > 1
                && !NumberParser.isNumber(cell)
                && Arrays.stream(tokens).allMatch(NumberParser::isNumber);
    }

    CsvReader.CsvReaderBuilder createReaderBuilder() {
        return CsvReader.builder()
                .fieldSeparator(separator)
                .skipEmptyLines(false)
                .extraFieldStrategy(FieldMismatchStrategy.IGNORE)
                .missingFieldStrategy(FieldMismatchStrategy.IGNORE)
                .trimWhitespacesAroundQuotes(isPadded)
                .maxBufferSize(Limits.MAX_ROW_LENGTH);
    }

    /** Returns the trimmed text of a field that FastCSV parsed from a chunk. */
    static String cleanField(String field) {
        return CellParser.clean(field.replace(CsvChunkSplitter.LITERAL_QUOTE, '"'));
    }

    /**
     * Returns up to {@code maxLineCount} lines. They stop before a malformed line, which the full pass reports.
     *
     * @param sourceName the name for an error in the first two lines, or empty to suppress that error
     */
    List<Line> parseLines(InputStreams.Head head, int maxLineCount, String sourceName) {
        List<Line> lines = new ArrayList<>();
        long lineNumber = 0;
        try {
            CsvRecordHandler handler = CsvRecordHandler.of(limits -> limits.maxFields(Limits.MAX_COLUMN_COUNT)
                    .maxRecordSize(Limits.MAX_ROW_LENGTH)
                    .maxFieldSize(Limits.MAX_ROW_LENGTH));
            for (CsvRecord record :
                    createReaderBuilder().build(handler, CsvChunkSplitter.rewriteText(head.text(), this))) {
                lineNumber = record.getStartingLineNumber();
                List<String> cells = new ArrayList<>();
                for (String field : record.getFields()) {
                    if (separator != ' ' || !field.isEmpty()) {
                        cells.add(cleanField(field));
                    }
                }
                if (lines.size() == maxLineCount) {
                    return lines;
                } else if (!cells.stream().allMatch(String::isEmpty)) {
                    lines.add(new Line(lineNumber, cells));
                }
            }
        } catch (CsvParseException exception) {
            if (lines.size() < 2 && !sourceName.isEmpty()) {
                throw translateException(sourceName, lineNumber + 1, exception);
            }
            return lines;
        }
        return head.isComplete() || lines.size() < 2 ? lines : lines.subList(0, lines.size() - 1);
    }

    /** Returns the most frequent number of cells in the lines that are not comments. */
    static int findCommonCellCount(List<Line> lines) {
        return findMode(
                lines.stream()
                        .filter(line -> !line.cells().get(0).startsWith("# "))
                        .map(line -> line.cells().size()),
                1);
    }

    /** Returns the most frequent value. Of equally frequent values, it returns the largest. */
    private static int findMode(Stream<Integer> values, int defaultValue) {
        return values.collect(Collectors.groupingBy(Function.identity(), Collectors.counting())).entrySet().stream()
                .max(Map.Entry.<Integer, Long>comparingByValue().thenComparing(Map.Entry::getKey))
                .map(Map.Entry::getKey)
                .orElse(defaultValue);
    }

    private double computeScore(InputStreams.Head head) {
        List<Line> lines = parseLines(head, SCORED_LINE_COUNT, "");
        int cellCount = findCommonCellCount(lines);
        double score = 0;
        for (Line line : lines) {
            if (line.cells().size() == cellCount) {
                double numberCount = (double)
                        line.cells().stream().filter(NumberParser::isNumber).count();
                // Splitting "1,5;2,5" at its commas is also even, but leaves semicolons in the cells.
                boolean hasOtherSeparators = separator == ','
                        && line.cells().stream().anyMatch(cell -> cell.contains(";") || cell.contains("\t"));
                score += 1 + numberCount / cellCount / (hasOtherSeparators ? 4 : 2) + Math.min(cellCount, 10) / 100.0;
            }
        }
        return cellCount == 1 ? 0 : score;
    }

    static InvalidInputException translateException(String sourceName, long lineNumber, CsvParseException exception) {
        String reason = String.valueOf((exception.getCause() == null ? exception : exception.getCause()).getMessage());
        if (reason.contains(" fields")) {
            return Checks.createException(
                    "%s, line %d: there are more than %,d columns", sourceName, lineNumber, Limits.MAX_COLUMN_COUNT);
        }
        return reason.contains("max")
                ? createRowTooLongException(sourceName, lineNumber)
                : Checks.createException(
                        "%s, line %d: text follows a closing quote; inside a quoted cell, write each quote twice",
                        sourceName, lineNumber);
    }

    static InvalidInputException createRowTooLongException(String sourceName, long lineNumber) {
        return Checks.createException(
                "%s, line %d: the row is longer than %,d characters; check for an unclosed quote",
                sourceName, lineNumber, Limits.MAX_ROW_LENGTH);
    }
}

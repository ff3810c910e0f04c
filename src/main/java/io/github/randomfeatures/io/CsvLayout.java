package io.github.randomfeatures.io;

import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.internal.text.CellParser;
import io.github.randomfeatures.internal.text.NumberParser;
import io.github.randomfeatures.io.CsvDialect.Line;
import io.github.randomfeatures.io.HeaderDetector.LineType;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.regex.Pattern;

/**
 * The dialect, header and first row of a delimited file, detected from its first lines.
 *
 * @param titles one title for each column, which is empty if the column has none
 * @param firstRowLineNumber the line at which the rows start, after any preamble and header
 */
record CsvLayout(
        CsvDialect dialect,
        NumberParser numberParser,
        List<String> titles,
        boolean hasHeader,
        long firstRowLineNumber,
        List<String> notes) {
    private static final int SAMPLED_LINE_COUNT = 2_000;
    private static final Pattern JSON = Pattern.compile("[\\s\\[]*+\\{\\s*\"");

    static CsvLayout detect(InputStreams.Head head, String sourceName, ReadRequest request) {
        Checks.require(!JSON.matcher(head.text()).lookingAt(), "%s is JSON; save its table as CSV", sourceName);
        CsvDialect dialect = CsvDialect.detect(head, request);
        List<Line> lines = dialect.parseLines(head, SAMPLED_LINE_COUNT, sourceName);
        if (lines.isEmpty()) {
            throw InputStreams.createNoRowsException(sourceName);
        }
        int columnCount = countColumns(lines, request);
        NumberParser numberParser = DecimalMarks.detectNumberParser(lines, dialect.separator(), sourceName, request);
        HeaderDetector detector = new HeaderDetector(numberParser, request);

        int firstIndex = 0;
        while (firstIndex < lines.size() - 1 && isPreamble(lines.get(firstIndex).cells(), columnCount, detector)) {
            firstIndex++;
        }
        Line firstLine = lines.get(firstIndex);
        List<Line> tableLines = lines.subList(firstIndex, lines.size());
        List<String> firstCells = firstLine
                .cells()
                .subList(0, Math.min(columnCount, firstLine.cells().size()));
        LineType lineType = detector.classifyLine(firstCells, lines.subList(firstIndex + 1, lines.size()));
        Boolean specifiedHeader = request.options().header;
        List<String> titles = firstIndex > 0 && lineType == LineType.DATA && !Boolean.FALSE.equals(specifiedHeader)
                ? parseIrregularHeader(lines.get(firstIndex - 1).cells(), tableLines, columnCount)
                : List.of();
        int skippedCount = firstIndex;
        if (!titles.isEmpty()) {
            skippedCount--;
        } else if (specifiedHeader != null ? specifiedHeader : lineType == LineType.HEADER) {
            Checks.require(
                    hasColumnCount(firstLine.cells(), columnCount),
                    "%s, line %d has %d titles, but the rows have %d cells",
                    sourceName,
                    firstLine.number(),
                    firstLine.cells().size(),
                    columnCount);
            titles = firstCells;
        } else {
            Checks.require(
                    specifiedHeader != null || lineType == LineType.DATA,
                    "%s, line %d mixes numbers with words (%s), so it may be a header or a row; correct it, or specify"
                            + " --header or --no-header",
                    sourceName,
                    firstLine.number(),
                    CellParser.quoteAll(
                            firstCells.stream().filter(detector::isWord).toList()));
            // Without a header to mark the start of the table, an ambiguous line is parsed as a row.
            skippedCount = 0;
            while (skippedCount < firstIndex
                    && isComment(lines.get(skippedCount).cells(), tableLines)) {
                skippedCount++;
            }
        }
        if (String.join("", titles).indexOf(InputStreams.UNDECODABLE) >= 0) {
            throw InputStreams.createEncodingException(sourceName + ", line " + firstLine.number(), request.options());
        }
        boolean hasHeader = !titles.isEmpty();
        long startLineNumber = lines.get(skippedCount).number();
        return new CsvLayout(
                dialect,
                numberParser,
                hasHeader ? removeCommentPrefix(titles) : Collections.nCopies(columnCount, ""),
                hasHeader,
                hasHeader ? startLineNumber + 1 : skippedCount == 0 ? 1 : startLineNumber,
                skippedCount == 0
                        ? List.of()
                        : List.of(sourceName + ": skipped the text above line " + startLineNumber));
    }

    /** Returns the most frequent number of cells, without the empty columns that trailing separators create. */
    private static int countColumns(List<Line> lines, ReadRequest request) {
        int commonCellCount = CsvDialect.findCommonCellCount(lines);
        int columnCount =
                Math.min(commonCellCount, request.schema() == null ? 1 : TableColumns.getMinColumnCount(request));
        for (Line line : lines) {
            for (int count = Math.min(commonCellCount, line.cells().size()); count > columnCount; count--) {
                columnCount = line.cells().get(count - 1).isEmpty() ? columnCount : count;
            }
        }
        return columnCount;
    }

    private static boolean hasColumnCount(List<String> cells, int columnCount) {
        return cells.size() >= columnCount && cells.stream().skip(columnCount).allMatch(String::isEmpty);
    }

    /** Returns whether a line is a comment, or text that does not span the table even if separators pad it. */
    private static boolean isPreamble(List<String> cells, int columnCount, HeaderDetector detector) {
        List<String> nonEmptyCells =
                cells.stream().filter(cell -> !cell.isEmpty()).toList();
        return cells.get(0).startsWith("# ")
                || (detector.isWord(nonEmptyCells.get(0))
                        && (!hasColumnCount(cells, columnCount)
                                || (2 * nonEmptyCells.size() <= columnCount
                                        && cells.get(columnCount - 1).isEmpty())));
    }

    private static boolean isComment(List<String> cells, List<Line> rows) {
        return cells.get(0).startsWith("#")
                || (cells.stream().skip(1).allMatch(String::isEmpty)
                        && rows.stream().noneMatch(row -> row.cells().get(0).equals(cells.get(0))));
    }

    /**
     * Returns the titles of NumPy's header, which is a comment, or of R's, which has no title for the row names. The
     * result is empty for any other line.
     */
    private static List<String> parseIrregularHeader(List<String> cells, List<Line> rows, int columnCount) {
        if (cells.get(0).startsWith("#")) {
            boolean hasSeparateHash =
                    cells.size() == columnCount + 1 && cells.get(0).equals("#");
            return cells.size() == columnCount ? cells : hasSeparateHash ? cells.subList(1, cells.size()) : List.of();
        }
        long rowNameCount =
                rows.stream().map(row -> row.cells().get(0)).distinct().count();
        if (cells.size() != columnCount - 1
                || columnCount < 3
                || rowNameCount < rows.size()
                || cells.stream().anyMatch(cell -> !Double.isNaN(NumberParser.PLAIN.parse(cell)))) {
            return List.of();
        }
        List<String> titles = new ArrayList<>(cells);
        titles.add(0, "");
        return titles;
    }

    private static List<String> removeCommentPrefix(List<String> titles) {
        List<String> plainTitles = new ArrayList<>(titles);
        plainTitles.set(0, plainTitles.get(0).replaceFirst("^# +", ""));
        return plainTitles;
    }
}

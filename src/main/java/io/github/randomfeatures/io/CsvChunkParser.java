package io.github.randomfeatures.io;

import de.siegmar.fastcsv.reader.AbstractBaseCsvCallbackHandler;
import de.siegmar.fastcsv.reader.CsvParseException;
import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.internal.text.Cell;
import io.github.randomfeatures.internal.text.CellParser;
import io.github.randomfeatures.internal.text.MissingValueMarkers;
import io.github.randomfeatures.internal.text.NumberParser;
import io.github.randomfeatures.io.CsvChunkSplitter.Chunk;
import java.io.StringReader;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Parses one chunk into a block. FastCSV splits the fields, and numbers are parsed directly from its buffer. */
final class CsvChunkParser extends AbstractBaseCsvCallbackHandler<Boolean> {
    private static final int CACHE_INDEX_BITS = 12;

    /** With fewer separators than this, a quoted cell can resemble complete rows by coincidence. */
    private static final int MIN_ENCLOSED_SEPARATOR_COUNT = 6;

    private final Settings settings;
    private final Chunk chunk;
    private final boolean[] isTextColumn;
    private final int columnCount;
    private final char separator;
    private final NumberParser numberParser;
    private final MissingValueMarkers markers;
    private final CellBlock block;

    /** A direct-mapped cache from text to code, so that a repeated category is converted once. */
    private final @Nullable String[] cachedTexts = new String[1 << CACHE_INDEX_BITS];

    private final long[] cachedCodes = new long[1 << CACHE_INDEX_BITS];
    private long lineNumber;
    private int cellCount;
    private int lastNonEmptyColumn;
    private int undecodableColumn;
    private int titleCount;
    private boolean startsWithHash;
    private boolean enclosesRows;

    /**
     * The values that all chunks of a file share.
     *
     * @param wordTitles the {@linkplain #normalizeTitle normalised} titles that are not numbers
     * @param titleInitials the characters with which a cell can start if it equals one of them
     */
    record Settings(
            String sourceName, CsvLayout layout, ReadRequest request, Set<String> wordTitles, BitSet titleInitials) {
        static Settings create(String sourceName, CsvLayout layout, ReadRequest request) {
            Set<String> wordTitles = layout.titles().stream()
                    .filter(title -> !title.isEmpty() && !NumberParser.isNumber(title))
                    .map(CsvChunkParser::normalizeTitle)
                    .collect(Collectors.toSet());
            BitSet titleInitials = new BitSet();
            wordTitles.forEach(title -> title.chars().limit(1).forEach(titleInitials::set));
            "#\"".chars().forEach(titleInitials::set);
            return new Settings(sourceName, layout, request, wordTitles, titleInitials);
        }

        boolean isWordTitle(String text) {
            return !text.isEmpty()
                    && titleInitials.get(Character.toLowerCase(text.charAt(0)))
                    && wordTitles.contains(normalizeTitle(text));
        }
    }

    /** @param textColumns the indices of the columns in which numbers retain their text */
    CsvChunkParser(Settings settings, Chunk chunk, BitSet textColumns) {
        this.settings = settings;
        this.chunk = chunk;
        columnCount = settings.layout().titles().size();
        separator = settings.layout().dialect().separator();
        numberParser = settings.layout().numberParser();
        markers = new MissingValueMarkers(settings.request().getMissingMarkers());
        isTextColumn = new boolean[columnCount];
        textColumns.stream().forEach(columnIndex -> isTextColumn[columnIndex] = true);
        // The last row may have no line end, and a skipped or rejected row is also written.
        block = new CellBlock(
                columnCount, Math.min(chunk.lineEndCount(), chunk.text().length() / columnCount) + 2);
    }

    CellBlock parse() {
        CsvLayout layout = settings.layout();
        // Predictions match input rows by position, so a row of empty cells is retained. A blank line is such a row
        // only in a table of one column.
        boolean retainsEmptyRows =
                settings.request().schema() != null && !settings.request().labelled();
        try {
            for (Boolean hasContent :
                    layout.dialect().createReaderBuilder().build(this, new StringReader(chunk.text()))) {
                boolean isRow = hasContent || (retainsEmptyRows && cellCount >= Math.min(2, columnCount));
                if (isRow
                        && lineNumber >= layout.firstRowLineNumber()
                        && !(startsWithHash && cellCount < columnCount)) {
                    validateRow();
                    if (titleCount == 0 || !isRepeatedHeader()) {
                        block.endRow(lineNumber);
                    }
                }
            }
        } catch (CsvParseException exception) {
            throw CsvDialect.translateException(settings.sourceName(), lineNumber, exception);
        }
        return block;
    }

    private void validateRow() {
        String sourceName = settings.sourceName();
        if (cellCount < columnCount || lastNonEmptyColumn >= columnCount) {
            throw Checks.createException(
                    "%s, line %d has %d cells, but the table has %d columns; check its separators and quotes",
                    sourceName, lineNumber, cellCount, columnCount);
        } else if (undecodableColumn >= 0) {
            throw InputStreams.createEncodingException(
                    sourceName + ", line " + lineNumber + ", column " + (undecodableColumn + 1),
                    settings.request().options());
        } else if (enclosesRows) {
            throw Checks.createException(
                    "%s, line %d: a quote opens a cell that encloses the following rows; close or remove the quote",
                    sourceName, lineNumber);
        }
    }

    /** Concatenated files repeat their header. One that lists the columns in another order is rejected. */
    private boolean isRepeatedHeader() {
        if (columnCount == 1 || titleCount < settings.wordTitles().size()) {
            return false;
        }
        List<String> titles = settings.layout().titles().stream()
                .map(title -> formatTitle(Cell.fromText(title)))
                .toList();
        List<String> cells = IntStream.range(0, columnCount)
                .mapToObj(columnIndex -> formatTitle(block.getCell(block.getRowCount(), columnIndex)))
                .toList();
        Checks.require(
                cells.equals(titles)
                        || !cells.stream()
                                .sorted()
                                .toList()
                                .equals(titles.stream().sorted().toList()),
                "%s, line %d repeats the header with the columns in another order; reorder the rows below it",
                settings.sourceName(),
                lineNumber);
        return cells.equals(titles);
    }

    private static String formatTitle(Cell cell) {
        return cell.isNumber() ? CellParser.formatNumber(cell.getNumber()) : normalizeTitle(cell.getText());
    }

    /** A repeated header may differ in case, start with "# ", or retain its quotes after a byte order mark. */
    private static String normalizeTitle(String title) {
        return title.substring(title.startsWith("# ") ? 2 : 0).replace("\"", "").toLowerCase(Locale.ROOT);
    }

    @Override
    protected void handleBegin(long lineNumberInChunk) {
        lineNumber = chunk.firstLineNumber() + lineNumberInChunk - 1;
        cellCount = 0;
        titleCount = 0;
        lastNonEmptyColumn = -1;
        undecodableColumn = -1;
        startsWithHash = false;
        enclosesRows = false;
    }

    @Override
    protected void handleEmpty() {
        handleField(0, new char[0], 0, 0, /* isQuoted= */ false);
    }

    @Override
    protected void handleField(int fieldIndex, char[] buffer, int offset, int length, boolean isQuoted) {
        if (separator == ' ' && length == 0 && !isQuoted) {
            return;
        }
        int startIndex = offset;
        int endIndex = offset + length;
        while (startIndex < endIndex && CellParser.isSpace(buffer[startIndex])) {
            startIndex++;
        }
        while (startIndex < endIndex && CellParser.isSpace(buffer[endIndex - 1])) {
            endIndex--;
        }
        int columnIndex = cellCount++;
        // A table of one column writes a missing value as "", to distinguish it from a blank line.
        if (startIndex < endIndex || (isQuoted && columnCount == 1 && columnIndex == 0)) {
            lastNonEmptyColumn = columnIndex;
            startsWithHash |= columnIndex == 0 && !isQuoted && buffer[startIndex] == '#';
        }
        if (columnIndex < columnCount) {
            double number = numberParser.parse(buffer, startIndex, endIndex);
            boolean isPlainNumber = !Double.isNaN(number) && !isTextColumn[columnIndex] && !markers.isCode(number);
            block.setCode(
                    columnIndex,
                    isPlainNumber
                            ? CellBlock.encodeNumber(number)
                            : encodeText(columnIndex, buffer, startIndex, endIndex, number));
        }
    }

    private long encodeText(int columnIndex, char[] buffer, int startIndex, int endIndex, double plainNumber) {
        int hash = 0;
        for (int index = startIndex; index < endIndex; index++) {
            hash = 31 * hash + buffer[index];
        }
        int slot = (hash * 0x9e3779b9) >>> (Integer.SIZE - CACHE_INDEX_BITS);
        String cachedText = cachedTexts[slot];
        if (cachedText != null && contentEquals(cachedText, buffer, startIndex, endIndex)) {
            return cachedCodes[slot];
        }
        String text = CsvDialect.cleanField(new String(buffer, startIndex, endIndex - startIndex));
        double number = Double.isNaN(plainNumber) ? numberParser.parseFormatted(text) : plainNumber;
        if (!Double.isNaN(number) && !isTextColumn[columnIndex] && !markers.isCode(number) && !markers.isMarker(text)) {
            return CellBlock.encodeNumber(number);
        }
        long code = block.addToDictionary(Cell.create(text, number, markers));
        // Text that affects the state of its row is not cached, so that each occurrence is inspected.
        if (text.indexOf(InputStreams.UNDECODABLE) >= 0) {
            undecodableColumn = columnIndex;
        } else if (settings.isWordTitle(text)) {
            titleCount++;
        } else if (resemblesRows(text)) {
            enclosesRows = true;
        } else {
            cachedTexts[slot] = text;
            cachedCodes[slot] = code;
        }
        return code;
    }

    /** Returns whether a cell has exactly one row's separators for each line end, as two stray quotes produce. */
    private boolean resemblesRows(String text) {
        if (separator == ' ' || (text.indexOf('\n') < 0 && text.indexOf('\r') < 0)) {
            return false;
        }
        List<Long> separatorCounts = text.lines()
                .filter(line -> !line.isBlank())
                .map(line ->
                        line.chars().filter(character -> character == separator).count())
                .toList();
        int lastIndex = separatorCounts.size() - 1;
        return (long) lastIndex * (columnCount - 1) >= MIN_ENCLOSED_SEPARATOR_COUNT
                && separatorCounts.get(0) + separatorCounts.get(lastIndex) == columnCount - 1
                && separatorCounts.subList(1, lastIndex).stream().allMatch(count -> count == columnCount - 1);
    }

    private static boolean contentEquals(String text, char[] buffer, int startIndex, int endIndex) {
        boolean isEqual = text.length() == endIndex - startIndex;
        for (int index = 0; isEqual && index < endIndex - startIndex; index++) {
            isEqual = text.charAt(index) == buffer[startIndex + index];
        }
        return isEqual;
    }

    /** Returns whether any cell is non-empty. The cells are already in the block. */
    @Override
    protected Boolean buildRecord() {
        return lastNonEmptyColumn >= 0;
    }
}

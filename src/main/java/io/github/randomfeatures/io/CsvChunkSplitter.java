package io.github.randomfeatures.io;

import io.github.randomfeatures.internal.Checks;
import java.io.IOException;
import java.io.Reader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.commons.io.IOUtils;

/**
 * Splits delimited text at line ends outside quotes, so that the chunks can be parsed in parallel. It also rewrites what
 * FastCSV cannot parse: tabs between space-separated cells, and literal quotes in tab-separated cells.
 */
final class CsvChunkSplitter {
    /** Replaces a quote that starts a cell but does not enclose it. U+FFFE is a noncharacter, so no text has it. */
    static final char LITERAL_QUOTE = '\ufffe';

    private final Reader reader;
    private final CsvDialect dialect;
    private final String sourceName;
    private char[] buffer;
    private int length;
    private long lineNumber = 1;
    private boolean isAtEnd;
    private boolean endsInsideQuotes;

    /** @param lineEndCount the number of line ends in {@code text}, inside or outside quotes */
    record Chunk(String text, long firstLineNumber, int lineEndCount) {}

    /** @param chunkLength the maximum number of characters in a chunk, unless one row has more */
    CsvChunkSplitter(Reader reader, CsvDialect dialect, String sourceName, int chunkLength) {
        this.reader = reader;
        this.dialect = dialect;
        this.sourceName = sourceName;
        buffer = new char[chunkLength];
    }

    /** Returns {@code text} as its chunks would contain it. It may end inside quotes. */
    static String rewriteText(String text, CsvDialect dialect) {
        if (dialect.separator() != ' ' && dialect.tabsPerRow() == 0) {
            return text;
        }
        CsvChunkSplitter splitter = new CsvChunkSplitter(Reader.nullReader(), dialect, "", 0);
        splitter.buffer = text.toCharArray();
        splitter.length = text.length();
        splitter.isAtEnd = true;
        return splitter.extractCompleteRows().text();
    }

    /** Returns chunks with about {@code characterCount} characters in total, or none at the end of the text. */
    List<Chunk> readChunks(int characterCount) {
        List<Chunk> chunks = new ArrayList<>();
        for (long readCount = 0; readCount < characterCount && !isAtEnd; readCount += buffer.length) {
            try {
                chunks.add(readChunk());
            } catch (IOException exception) {
                throw InputStreams.translateException(sourceName, exception);
            }
        }
        return chunks;
    }

    private Chunk readChunk() throws IOException {
        while (true) {
            length += IOUtils.read(reader, buffer, length, buffer.length - length);
            isAtEnd = length < buffer.length;
            // Blank lines at the end are not rows, even in a table of one column.
            while (isAtEnd && length > 0 && isLineEnd(buffer[length - 1])) {
                length--;
            }
            Chunk chunk = extractCompleteRows();
            int chunkLength = chunk.text().length();
            if (chunkLength > 0 || isAtEnd) {
                length -= chunkLength;
                System.arraycopy(buffer, chunkLength, buffer, 0, length);
                lineNumber += chunk.lineEndCount();
                Checks.require(
                        !isAtEnd || !endsInsideQuotes,
                        "%s, line %d: a quote is opened and never closed",
                        sourceName,
                        lineNumber);
                return chunk;
            } else if (length >= Limits.MAX_ROW_LENGTH) {
                throw CsvDialect.createRowTooLongException(sourceName, lineNumber);
            }
            buffer = Arrays.copyOf(buffer, 2 * length);
        }
    }

    private Chunk extractCompleteRows() {
        int rowStartIndex = 0;
        int lineEndCount = 0;
        int completeLineEndCount = 0;
        int closingQuoteIndex = -1;
        int checkedRowStartIndex = -1;
        boolean isQuoted = false;
        for (int index = findDelimiter(0); index < length; index = findDelimiter(index + 1)) {
            if (buffer[index] == '"' && dialect.tabsPerRow() > 0 && checkedRowStartIndex < rowStartIndex) {
                checkedRowStartIndex = rowStartIndex;
                if (!replaceLiteralQuotes(rowStartIndex)) {
                    break;
                }
            }
            char character = buffer[index];
            if (character == '"') {
                // Inside quotes, two quotes are an escaped quote. In the middle of an unquoted cell, a quote is
                // literal.
                boolean opensQuote = !isQuoted && (index == closingQuoteIndex + 1 || isCellStart(index));
                closingQuoteIndex = isQuoted ? index : closingQuoteIndex;
                isQuoted = opensQuote;
            } else if (character == '\n' || (character == '\r' && index + 1 < length && buffer[index + 1] != '\n')) {
                lineEndCount++;
                rowStartIndex = isQuoted ? rowStartIndex : index + 1;
                completeLineEndCount = isQuoted ? completeLineEndCount : lineEndCount;
            } else if (character == '\t' && dialect.separator() == ' ' && !isQuoted) {
                buffer[index] = ' ';
            }
        }
        endsInsideQuotes = isQuoted;
        return new Chunk(new String(buffer, 0, isAtEnd ? length : rowStartIndex), lineNumber, completeLineEndCount);
    }

    /**
     * Many programs write TSV without quoting. If a line has exactly the tabs of one row, a leading quote that does not
     * enclose its cell is literal, unless it opens a cell that continues on the next line.
     *
     * @return false if the decision needs text beyond the buffer
     */
    private boolean replaceLiteralQuotes(int lineStartIndex) {
        int lineEndIndex = findLineEnd(lineStartIndex);
        boolean hasCrLf = lineEndIndex + 1 < length && buffer[lineEndIndex] == '\r' && buffer[lineEndIndex + 1] == '\n';
        int nextStartIndex = Math.min(length, lineEndIndex + (hasCrLf ? 2 : 1));
        int nextEndIndex = findLineEnd(nextStartIndex);
        if (nextEndIndex == length && !isAtEnd) {
            return false;
        } else if (countOccurrences('\t', lineStartIndex, lineEndIndex) != dialect.tabsPerRow()) {
            return true;
        }
        boolean isRowComplete = nextStartIndex == length
                || countOccurrences('\t', nextStartIndex, nextEndIndex) == dialect.tabsPerRow();
        int cellStartIndex = lineStartIndex;
        for (int index = lineStartIndex; index <= lineEndIndex; index++) {
            if (index == lineEndIndex || buffer[index] == '\t') {
                if (cellStartIndex < index && buffer[cellStartIndex] == '"') {
                    int closingIndex = findClosingQuote(cellStartIndex + 1, index);
                    if (closingIndex == index && !isRowComplete) {
                        return true;
                    } else if (closingIndex != index - 1) {
                        buffer[cellStartIndex] = LITERAL_QUOTE;
                    }
                }
                cellStartIndex = index + 1;
            }
        }
        return true;
    }

    /** Returns the index of the first quote that is not doubled, or {@code endIndex}. */
    private int findClosingQuote(int startIndex, int endIndex) {
        int index = startIndex;
        while (index < endIndex && (buffer[index] != '"' || (index + 1 < endIndex && buffer[index + 1] == '"'))) {
            index += buffer[index] == '"' ? 2 : 1;
        }
        return index;
    }

    private int findLineEnd(int startIndex) {
        int index = startIndex;
        while (index < length && !isLineEnd(buffer[index])) {
            index++;
        }
        return index;
    }

    private int countOccurrences(char character, int startIndex, int endIndex) {
        int count = 0;
        for (int index = startIndex; index < endIndex; index++) {
            count += buffer[index] == character ? 1 : 0;
        }
        return count;
    }

    /** Skips the characters above the quote in Unicode order, which cannot be tabs or line ends either. */
    private int findDelimiter(int startIndex) {
        int index = startIndex;
        while (index < length && buffer[index] > '"') {
            index++;
        }
        return index;
    }

    private boolean isCellStart(int quoteIndex) {
        for (int index = quoteIndex - 1; index >= 0; index--) {
            if (buffer[index] == dialect.separator() || isLineEnd(buffer[index])) {
                return true;
            } else if (!dialect.isPadded() || buffer[index] > ' ') {
                return false;
            }
        }
        return true;
    }

    private static boolean isLineEnd(char character) {
        return character == '\n' || character == '\r';
    }
}

package io.github.randomfeatures.io;

import io.github.randomfeatures.InvalidInputException;
import io.github.randomfeatures.data.Schema;
import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.internal.text.Cell;
import io.github.randomfeatures.internal.text.CellParser;
import io.github.randomfeatures.internal.text.MissingValueMarkers;
import io.github.randomfeatures.internal.text.NumberParser;
import java.io.IOException;
import java.io.Reader;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Parses lines of the form {@code label index:value index:value ... # comment}. */
final class LibsvmParser implements AutoCloseable {
    private static final Pattern PAIR = Pattern.compile("(?:qid|[-+]?\\d+):[^,;:\"]*");
    private static final Pattern DELIMITER = Pattern.compile("[\\s,;|:]");
    private static final Pattern DATE = Pattern.compile(".*\\d[-/]\\w.*");
    private static final Pattern TIME = Pattern.compile("\\d{1,2}:[0-5]\\d");
    private static final Pattern ZERO_PADDED = Pattern.compile("(?:^|:)0\\d");
    private static final Pattern SPACES = Pattern.compile("\\s+");
    private static final int SAMPLED_LINE_COUNT = 100;
    private static final int SAMPLED_TOKEN_COUNT = 4;

    private final String sourceName;
    private final ReadRequest request;
    private final MissingValueMarkers markers;
    private final Reader reader;
    private final char[] buffer = new char[1 << 16];
    private final BitSet rowIndices = new BitSet();
    private int bufferLength;
    private int bufferIndex;
    private char[] text = new char[256];
    private int length;
    private boolean followsCarriageReturn;
    private long lineNumber;
    private int blankLineCount;
    private int deferredEntryCount;

    /** The label of the current row, which is {@link Cell#EMPTY} if the row has none. */
    Cell label = Cell.EMPTY;

    int[] indices = new int[16];
    double[] values = new double[16];
    int entryCount;

    LibsvmParser(Path file, String sourceName, ReadRequest request) {
        this.sourceName = sourceName;
        this.request = request;
        markers = new MissingValueMarkers(request.getMissingMarkers());
        reader = InputStreams.openText(file, sourceName, request.options());
    }

    /** Returns whether most lines of {@code head} that contain more than a label continue with index:value pairs. */
    static boolean isLibsvm(String head, ReadRequest request) {
        List<String[]> lines = head.lines()
                .map(line -> (line.contains("#") ? line.substring(0, line.indexOf('#')) : line).strip())
                .filter(line -> DELIMITER.matcher(line).find())
                .limit(SAMPLED_LINE_COUNT)
                .map(line -> SPACES.split(line, SAMPLED_TOKEN_COUNT + 1))
                .toList();
        if (lines.isEmpty()) {
            Schema schema = request.schema();
            return schema != null && schema.isTable() && schema.table() == null && schema.inputs() > 1;
        }
        List<String[]> pairLines =
                lines.stream().filter(LibsvmParser::consistsOfPairs).toList();
        List<String> pairs =
                pairLines.stream().flatMap(LibsvmParser::streamPairs).toList();
        // A time resembles a pair, but programs do not pad an index or a value with zeros.
        boolean areTimes = pairs.stream().allMatch(TIME.asMatchPredicate())
                && (request.getModelTable() != null || pairs.stream().anyMatch(ZERO_PADDED.asPredicate()));
        return 2 * pairLines.size() >= lines.size() && !areTimes;
    }

    private static boolean consistsOfPairs(String[] tokens) {
        return !DATE.matcher(tokens[0]).matches() && streamPairs(tokens).allMatch(PAIR.asMatchPredicate());
    }

    private static Stream<String> streamPairs(String[] tokens) {
        return Arrays.stream(tokens).limit(SAMPLED_TOKEN_COUNT).skip(tokens.length > 1 ? 1 : 0);
    }

    String formatLocation() {
        return sourceName + ", line " + lineNumber;
    }

    /**
     * Advances to the next row, and returns false at the end. In a file for prediction that has no labels, a blank line
     * before another row is a row of zeros.
     */
    boolean readRow() {
        if (blankLineCount > 0) {
            entryCount = --blankLineCount > 0 ? 0 : deferredEntryCount;
            return true;
        }
        try {
            int skippedBlankCount = 0;
            while (readLine()) {
                if (parseLine()) {
                    if (skippedBlankCount > 0
                            && !request.labelled()
                            && label.getText().isEmpty()) {
                        blankLineCount = skippedBlankCount;
                        deferredEntryCount = entryCount;
                        entryCount = 0;
                    }
                    return true;
                }
                skippedBlankCount +=
                        IntStream.range(0, length).allMatch(index -> CellParser.isSpace(text[index])) ? 1 : 0;
            }
            return false;
        } catch (IOException exception) {
            throw InputStreams.translateException(sourceName, exception);
        } catch (InvalidInputException exception) {
            throw Checks.addLocation(formatLocation(), exception);
        }
    }

    /** Unlike {@code BufferedReader.readLine}, this method limits the line length and creates no string. */
    private boolean readLine() throws IOException {
        length = 0;
        lineNumber++;
        while (true) {
            if (bufferIndex == bufferLength) {
                Checks.throwIfInterrupted();
                bufferIndex = 0;
                bufferLength = Math.max(0, reader.read(buffer));
                if (bufferLength == 0) {
                    return length > 0;
                }
            }
            char character = buffer[bufferIndex++];
            boolean completesCrLf = followsCarriageReturn && character == '\n';
            followsCarriageReturn = character == '\r';
            if (character != '\n' && character != '\r') {
                if (length == text.length) {
                    Checks.require(
                            length < Limits.MAX_ROW_LENGTH,
                            "the line is longer than %,d characters",
                            Limits.MAX_ROW_LENGTH);
                    text = Arrays.copyOf(text, 2 * length);
                }
                text[length++] = character;
            } else if (!completesCrLf) {
                return true;
            }
        }
    }

    /** Returns false for a line that is blank or only a comment. */
    private boolean parseLine() {
        for (int entryIndex = 0; entryIndex < entryCount; entryIndex++) {
            rowIndices.clear(indices[entryIndex]);
        }
        entryCount = 0;
        label = Cell.EMPTY;
        int tokenCount = 0;
        for (int offset = 0; ; tokenCount++) {
            while (offset < length && CellParser.isSpace(text[offset])) {
                offset++;
            }
            if (offset == length || text[offset] == '#') {
                return tokenCount > 0;
            }
            int startIndex = offset;
            int colonIndex = -1;
            for (; offset < length && !CellParser.isSpace(text[offset]) && text[offset] != '#'; offset++) {
                colonIndex = colonIndex < 0 && text[offset] == ':' ? offset : colonIndex;
            }
            if (colonIndex < 0 && tokenCount == 0) {
                label = parseLabel(new String(text, startIndex, offset - startIndex));
            } else if (colonIndex < 0) {
                throw createTokenException(startIndex, offset, "is not of the form index:value");
            } else if (!(colonIndex == startIndex + 3
                    && text[startIndex] == 'q'
                    && text[startIndex + 1] == 'i'
                    && text[startIndex + 2] == 'd')) {
                addPair(startIndex, colonIndex, offset);
            }
        }
    }

    private Cell parseLabel(String token) {
        if (token.indexOf(InputStreams.UNDECODABLE) >= 0) {
            throw InputStreams.createEncodingException("the label", request.options());
        } else if (token.indexOf(',') >= 0) {
            throw Checks.createException("%s is several labels, but a row may have only one", CellParser.quote(token));
        }
        return Cell.create(token, NumberParser.PLAIN.parse(token), markers);
    }

    private void addPair(int startIndex, int colonIndex, int endIndex) {
        int index = 0;
        for (int offset = startIndex; offset < colonIndex || offset == startIndex; offset++) {
            if (text[offset] < '0' || text[offset] > '9') {
                throw createTokenException(startIndex, endIndex, "does not start with a non-negative integer index");
            }
            index = 10 * index + (text[offset] - '0');
            if (index > Limits.MAX_LIBSVM_INDEX) {
                throw createTokenException(
                        startIndex, endIndex, "has an index above the limit of " + Limits.MAX_LIBSVM_INDEX);
            }
        }
        double value = NumberParser.PLAIN.parse(text, colonIndex + 1, endIndex);
        if (Double.isNaN(value)) {
            throw createTokenException(startIndex, endIndex, "has a value that is not a finite number");
        }
        if (rowIndices.get(index)) {
            throw createTokenException(startIndex, endIndex, "repeats index " + index);
        }
        if (entryCount == indices.length) {
            indices = Arrays.copyOf(indices, 2 * entryCount);
            values = Arrays.copyOf(values, 2 * entryCount);
        }
        rowIndices.set(index);
        indices[entryCount] = index;
        values[entryCount++] = value;
    }

    private InvalidInputException createTokenException(int startIndex, int endIndex, String reason) {
        return Checks.createException(
                "%s %s", CellParser.quote(new String(text, startIndex, endIndex - startIndex)), reason);
    }

    @Override
    public void close() {
        InputStreams.close(reader);
    }
}

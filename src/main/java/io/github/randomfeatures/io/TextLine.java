package io.github.randomfeatures.io;

import io.github.randomfeatures.InvalidInputException;
import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.internal.text.Cell;
import io.github.randomfeatures.internal.text.CellParser;
import io.github.randomfeatures.internal.text.MissingValueMarkers;
import io.github.randomfeatures.internal.text.NumberParser;
import java.io.BufferedReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A line of a text file that is neither blank nor a comment, without the white space around it.
 *
 * @param number its position in the file, from 1
 */
record TextLine(String sourceName, long number, String text) {
    private static final int BATCH_CHARACTER_COUNT = 1 << 21;

    /** Starts a pass over the lines after line {@code skippedLineCount}. Comments start with # or %. */
    static BatchPass<TextLine> openPass(InputPath input, ReadOptions options, long skippedLineCount) {
        BufferedReader reader =
                new BufferedReader(InputStreams.openText(input.getPath(), input.getName(), options), 1 << 16);
        long[] lineNumber = {0};
        return BatchPass.create(
                () -> {
                    List<TextLine> lines = new ArrayList<>();
                    try {
                        String text;
                        for (long size = 0; size < BATCH_CHARACTER_COUNT && (text = reader.readLine()) != null; ) {
                            TextLine line = new TextLine(input.getName(), ++lineNumber[0], trim(text));
                            if (line.number > skippedLineCount && line.hasContent()) {
                                line.validate(options);
                                lines.add(line);
                                size += text.length();
                            }
                        }
                    } catch (IOException e) {
                        throw InputStreams.translateException(input.getName(), e);
                    }
                    return lines;
                },
                () -> InputStreams.close(reader));
    }

    /** Returns the lines before the first that equals "@data" in any case, followed by that line. */
    static List<TextLine> readHeader(InputPath input, ReadOptions options) {
        List<TextLine> header = new ArrayList<>();
        try (BatchPass<TextLine> pass = openPass(input, options, 0)) {
            for (List<TextLine> lines = pass.readBatch(); !lines.isEmpty(); lines = pass.readBatch()) {
                for (TextLine line : lines) {
                    if (!line.text.startsWith("@")) {
                        throw line.createException(
                                "expected a declaration that starts with @, or @data, but found %s",
                                CellParser.quote(line.text));
                    }
                    header.add(line);
                    if (line.text.strip().equalsIgnoreCase("@data")) {
                        return header;
                    }
                }
            }
        }
        throw Checks.createException("%s has no @data line", input.getName());
    }

    /** Returns the complete lines at the start of {@code input}. */
    static List<TextLine> readHead(InputPath input) {
        List<String> texts = input.readHead().text().lines().toList();
        Checks.require(
                texts.size() > 1 || input.readHead().isComplete(),
                "%s, line 1 has more than %,d characters",
                input.getName(),
                Limits.MAX_ROW_LENGTH);
        return IntStream.range(0, texts.size() - (input.readHead().isComplete() ? 0 : 1))
                .mapToObj(index -> new TextLine(input.getName(), index + 1L, trim(texts.get(index))))
                .filter(TextLine::hasContent)
                .toList();
    }

    /** A leading tab is retained, because it follows an empty cell. */
    private static String trim(String text) {
        return text.startsWith("\t") && !text.strip().startsWith("@") ? text.stripTrailing() : text.strip();
    }

    /** A spreadsheet saves an empty row as separators alone. */
    private boolean hasContent() {
        return !text.startsWith("#")
                && !text.startsWith("%")
                && !text.chars().allMatch(character -> character == ',' || character == ';');
    }

    private void validate(ReadOptions options) {
        if (text.length() > Limits.MAX_ROW_LENGTH) {
            throw createException("the line has more than %,d characters", Limits.MAX_ROW_LENGTH);
        } else if (text.indexOf(InputStreams.UNDECODABLE) >= 0) {
            throw InputStreams.createEncodingException(getLocation(), options);
        }
    }

    String getLocation() {
        return sourceName + ", line " + number;
    }

    InvalidInputException createException(String format, Object... arguments) {
        return Checks.addLocation(getLocation(), Checks.createException(format, arguments));
    }

    /** Returns the numbers of {@code list}, a part of this line, with NaN for a missing one. A space as the separator stands for any white space. */
    double[] parseValues(String list, char separator, NumberParser parser, MissingValueMarkers markers) {
        char[] characters = (separator == ' ' ? list.replace('\t', ' ') : list).toCharArray();
        double[] values = new double[16];
        int valueCount = 0;
        for (int start = 0, end; start <= characters.length; start = end + 1) {
            end = findSeparator(characters, start, separator);
            if (end > start || separator != ' ') {
                values = valueCount < values.length ? values : Arrays.copyOf(values, 2 * valueCount);
                double value = parser.parse(characters, start, end);
                values[valueCount] = Double.isNaN(value) || markers.isCode(value)
                        ? parseIrregularValue(list.substring(start, end), valueCount, parser, markers)
                        : value;
                valueCount++;
            }
        }
        return Arrays.copyOf(values, valueCount);
    }

    private static int findSeparator(char[] characters, int start, char separator) {
        int end = start;
        while (end < characters.length && characters[end] != separator) {
            end++;
        }
        return end;
    }

    private double parseIrregularValue(String rawText, int index, NumberParser parser, MissingValueMarkers markers) {
        Cell cell = parseCell(rawText, parser, markers);
        if (!cell.isNumber() && !cell.isMissingAmongNumbers()) {
            throw createException(
                    "value %d of the series, %s, is not a finite number", index + 1, CellParser.quote(cell.getText()));
        }
        return cell.getNumber();
    }

    /** Returns the cell for {@code rawText}, which may have double quotes around it. */
    static Cell parseCell(String rawText, NumberParser parser, MissingValueMarkers markers) {
        String text = CellParser.clean(rawText);
        if (text.length() > 1 && text.startsWith("\"") && text.endsWith("\"")) {
            text = CellParser.clean(text.substring(1, text.length() - 1).replace("\"\"", "\""));
        }
        return Cell.create(text, parser.parse(text), markers);
    }
}

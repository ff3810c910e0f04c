package io.github.randomfeatures.io;

import io.github.randomfeatures.data.Schema;
import io.github.randomfeatures.data.SeriesColumns;
import io.github.randomfeatures.data.SeriesColumns.Layout;
import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.internal.text.Cell;
import io.github.randomfeatures.internal.text.MissingValueMarkers;
import io.github.randomfeatures.internal.text.NumberParser;
import io.github.randomfeatures.internal.text.Vocabulary;
import io.github.randomfeatures.io.ReadOptions.Task;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Delimited text with one series on each line, and a label before or after it, as in the UCR archive. Lines may differ in length. */
final class SeriesLines {
    /** Fewer values are not recognised as a series unless the user says so. */
    private static final int MIN_DETECTED_LENGTH = 8;

    private static final int SAMPLED_LINE_COUNT = 200;

    private final InputPath input;
    private final ReadRequest request;
    private final MissingValueMarkers markers;
    private final char separator;
    private final NumberParser parser;
    private final List<TextLine> lines;

    SeriesLines(InputPath input, ReadRequest request) {
        this.input = input;
        this.request = request;
        markers = new MissingValueMarkers(request.getMissingMarkers());
        List<TextLine> head =
                TextLine.readHead(input).stream().limit(SAMPLED_LINE_COUNT).toList();
        String text = head.isEmpty() ? "" : head.get(head.size() / 2).text();
        ReadOptions options = request.options();
        separator = options.separator != null
                ? options.separator
                : (char) "\t;|,"
                        .chars()
                        .filter(candidate -> text.indexOf(candidate) >= 0)
                        .findFirst()
                        .orElse(' ');
        boolean hasDecimalCommas = separator != ','
                && text.indexOf('.') < 0
                && head.stream().anyMatch(line -> line.text().indexOf(',') >= 0);
        parser = options.decimalMark != null
                ? NumberParser.forDecimalMark(options.decimalMark)
                : hasDecimalCommas ? NumberParser.COMMA : NumberParser.PLAIN;
        lines = head.stream().dropWhile(this::isTitle).toList();
    }

    /** Returns whether a line is text without a value, or Excel's sep= line, as may precede the rows. */
    private boolean isTitle(TextLine line) {
        return line.text().startsWith("sep=")
                || splitCells(line).stream()
                        .filter(cell -> !cell.isMissing())
                        .map(Cell::isWord)
                        .toList()
                        .equals(List.of(true));
    }

    /** Returns whether the first line is a header whose titles are numbers, such as "label,0,1,2" or wavelengths. */
    boolean hasNumericHeader() {
        List<Cell> cells = lines.size() < 2 ? List.of() : splitCells(lines.get(0));
        double[] numbers = cells.stream()
                .filter(Cell::isNumber)
                .mapToDouble(Cell::getNumber)
                .toArray();
        if (numbers.length < 3
                || IntStream.range(1, numbers.length)
                                .mapToDouble(index -> Math.signum(numbers[index] - numbers[index - 1]))
                                .distinct()
                                .count()
                        > 1
                || numbers[0] == numbers[1]) {
            return false;
        }
        return (numbers[0] == 0 && numbers[numbers.length - 1] == numbers.length - 1)
                || isUniqueWord(true)
                || isUniqueWord(false);
    }

    /** Returns whether every cell of the first line, but for one end, is a number or missing, and it is no header. */
    boolean isHeaderless() {
        if (lines.isEmpty() || Boolean.TRUE.equals(request.options().header)) {
            return false;
        }
        List<Cell> cells = splitCells(lines.get(0));
        int[] wordIndices = IntStream.range(0, cells.size())
                .filter(index ->
                        !cells.get(index).isNumber() && !cells.get(index).isMissingAmongNumbers())
                .toArray();
        return cells.size() > wordIndices.length
                && (wordIndices.length == 0
                        || (wordIndices.length == 1 && (wordIndices[0] == 0 || wordIndices[0] == cells.size() - 1)))
                && (request.options().header != null || !hasNumericHeader());
    }

    /** Returns whether the lines are evidently a class and a series. A table has its label last, and that would be no class. */
    boolean resemblesSeries(boolean hasArchiveName) {
        return isHeaderless()
                && splitCells(lines.get(0)).size() > MIN_DETECTED_LENGTH
                && containsClasses(true)
                && (hasArchiveName
                        || (request.options().task == null
                                && !containsClasses(false)
                                && getEndCells(true).stream()
                                                .map(Cell::getText)
                                                .distinct()
                                                .count()
                                        <= Math.max(2, lines.size() / 2)));
    }

    /** Returns whether the options name no column, or only the first or the last as the label. */
    boolean supportsOptions() {
        ReadOptions options = request.options();
        return !options.label().refersToColumns()
                && options.seriesId == null
                && (options.labels.isEmpty() || findSpecifiedLayout() != null);
    }

    SeriesInput open() {
        Layout layout = selectLayout();
        boolean isFirst = layout == Layout.LABEL_FIRST;
        boolean hasLabel = request.labelled() || containsLabels(isFirst);
        SeriesColumns columns = new SeriesColumns(
                layout,
                List.of(isFirst ? "first column" : "last column"),
                null,
                null,
                List.of(),
                List.of(),
                request.getMissingMarkers());
        return new SeriesInput(
                input.getName(),
                isFirst && containsClasses(true) && SeriesFormatReader.hasArchiveName(input) ? Task.CLASSIFY : null,
                columns,
                isTitle(TextLine.readHead(input).get(0))
                        ? List.of(input.getName() + ": skipped the text above line "
                                + lines.get(0).number())
                        : List.of(),
                () -> TextLine.openPass(input, request.options(), lines.get(0).number() - 1)
                        .mapInParallel(line -> {
                            String[] parts = hasLabel ? splitLabel(line, isFirst) : new String[] {"", line.text()};
                            Cell label = TextLine.parseCell(parts[0], parser, markers);
                            // The archive's .txt files write the class 2 as 2.0000000e+00.
                            boolean isScientific =
                                    label.isNumber() && label.getText().matches(".*\\.\\d+[eE][-+]\\d+");
                            return new SeriesRecord(
                                    new double[][] {line.parseValues(parts[1], separator, parser, markers)},
                                    List.of(isScientific ? Cell.fromNumber(label.getNumber()) : label),
                                    line.getLocation());
                        }));
    }

    private @Nullable Layout findSpecifiedLayout() {
        List<String> labels = request.options().labels;
        return labels.equals(List.of("1"))
                ? Layout.LABEL_FIRST
                : labels.equals(List.of(
                                Integer.toString(splitCells(lines.get(0)).size())))
                        ? Layout.LABEL_LAST
                        : null;
    }

    private Layout selectLayout() {
        SeriesColumns model = request.seriesColumns();
        Layout specified = findSpecifiedLayout();
        if (specified != null) {
            return specified;
        } else if (model != null && (model.layout() == Layout.LABEL_FIRST || model.layout() == Layout.LABEL_LAST)) {
            return model.layout();
        }
        boolean isFirst = containsClasses(true);
        boolean isLast = containsClasses(false);
        Checks.require(
                isFirst != isLast || !request.labelled() || SeriesFormatReader.hasArchiveName(input),
                "%s has no header, and either its first or its last column may be the label; specify --label 1 or --label %d",
                input.getName(),
                splitCells(lines.get(0)).size());
        return isLast && !isFirst ? Layout.LABEL_LAST : Layout.LABEL_FIRST;
    }

    /** Decides whether a file for prediction has the label column, which its width alone does not show if lengths vary. */
    private boolean containsLabels(boolean isFirst) {
        Schema model = Objects.requireNonNull(request.schema());
        int[] widths = lines.stream()
                .mapToInt(line -> splitCells(line).size())
                .distinct()
                .toArray();
        int extraCount = widths.length == 1 ? widths[0] - model.inputs() : -1;
        if (model.isRegression()) {
            Checks.require(
                    extraCount == 0
                            || extraCount == 1
                            || !request.options().labels.isEmpty(),
                    "%s has no header and its series differ in length from the training series, so it may or may not have a target column; add a header, or specify the target's position with --label",
                    input.getName());
            return extraCount != 0 || !request.options().labels.isEmpty();
        }
        Vocabulary classes = new Vocabulary(model.labelNames());
        List<Cell> cells = getEndCells(isFirst);
        boolean hasClasses = cells.stream().anyMatch(cell -> cell.isWord() && !cell.isMissingAmongNumbers())
                || 2
                                * cells.stream()
                                        .filter(cell -> cell.isMissing() || classes.indexOf(cell) != Vocabulary.ABSENT)
                                        .count()
                        > cells.size();
        // A series of whole numbers may start with a value that is also a class.
        boolean isAmbiguous = extraCount == 0
                && splitCells(lines.get(0)).stream().allMatch(cell -> cell.getNumber() == Math.rint(cell.getNumber()));
        return !request.options().labels.isEmpty() || (hasClasses && !isAmbiguous);
    }

    private boolean containsClasses(boolean isFirst) {
        List<Cell> cells = getEndCells(isFirst);
        return cells.stream()
                .allMatch(cell -> cell.isNumber()
                        ? cell.getNumber() == Math.rint(cell.getNumber())
                        : !cell.isMissingAmongNumbers());
    }

    private boolean isUniqueWord(boolean isFirst) {
        List<Cell> cells = getEndCells(isFirst);
        return !cells.get(0).isNumber()
                && cells.stream()
                        .skip(1)
                        .noneMatch(cell -> cell.getText().equals(cells.get(0).getText()));
    }

    private List<Cell> getEndCells(boolean isFirst) {
        return lines.stream()
                .map(line -> TextLine.parseCell(splitLabel(line, isFirst)[0], parser, markers))
                .toList();
    }

    /** Returns the cell at one end of {@code line}, and the other cells. */
    private String[] splitLabel(TextLine line, boolean isFirst) {
        String text = line.text();
        int index = isFirst
                ? text.indexOf(separator, text.startsWith("\"") ? text.indexOf('"', 1) : 0)
                : text.lastIndexOf(
                        separator, text.endsWith("\"") ? text.lastIndexOf('"', text.length() - 2) : text.length());
        if (index < 0) {
            return new String[] {text, ""};
        }
        return isFirst
                ? new String[] {text.substring(0, index), text.substring(index + 1)}
                : new String[] {text.substring(index + 1), text.substring(0, index)};
    }

    private List<Cell> splitCells(TextLine line) {
        return Arrays.stream(
                        line.text().split(separator == ' ' ? "\\s+" : Pattern.quote(String.valueOf(separator)), -1))
                .map(text -> TextLine.parseCell(text, parser, markers))
                .toList();
    }
}

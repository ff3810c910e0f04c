package io.github.randomfeatures.io;

import io.github.randomfeatures.data.Schema;
import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.internal.text.Cell;
import io.github.randomfeatures.internal.text.CellParser;
import io.github.randomfeatures.internal.text.MissingValueMarkers;
import io.github.randomfeatures.internal.text.Vocabulary;
import io.github.randomfeatures.io.ReadOptions.Task;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Collects the labels of a source in any format, and determines the task and the classes. */
final class LabelScan {
    private static final int MAX_INFERRED_CLASS_COUNT = 20;

    /** A class may have several spellings, such as 1 and 1.0. */
    private static final int MAX_SPELLING_COUNT = 4 * Limits.MAX_CLASS_COUNT;

    private final ReadRequest request;
    private final @Nullable Task task;

    /** The missing-value markers, such as NA, that name classes. */
    private final Set<String> markerClasses;

    /** Whether markers that apply only among numbers, such as None, denote missing labels. */
    private final boolean isNumeric;

    private final Map<String, Spelling> spellings = new LinkedHashMap<>();
    private final Set<String> skippedMarkers = new TreeSet<>();
    private final List<String> notes = new ArrayList<>();
    private long skippedRowCount;
    private String firstSkippedLocation = "";
    private long numberCount;
    private long wordCount;
    private boolean hasFractions;
    private @Nullable Cell previousLabel;
    private long increaseCount;
    private long decreaseCount;
    private long changeCount;

    private record Spelling(Cell cell, String firstLocation) {}

    /** @param defaultTask the task that the format implies, which applies if the options specify none */
    LabelScan(ReadRequest request, @Nullable Task defaultTask) {
        this(
                request,
                selectTask(request, defaultTask),
                getModelClasses(request),
                request.schema() != null
                        && getModelClasses(request).stream()
                                .allMatch(name -> Cell.fromText(name).isNumber()));
    }

    private LabelScan(ReadRequest request, @Nullable Task task, List<String> markerClasses, boolean isNumeric) {
        this.request = request;
        this.task = task;
        this.markerClasses = Set.copyOf(markerClasses);
        this.isNumeric = isNumeric || task == Task.REGRESS;
    }

    private static @Nullable Task selectTask(ReadRequest request, @Nullable Task defaultTask) {
        Schema schema = request.schema();
        if (schema != null) {
            return schema.isRegression() ? Task.REGRESS : Task.CLASSIFY;
        }
        return request.options().task != null ? request.options().task : defaultTask;
    }

    private static List<String> getModelClasses(ReadRequest request) {
        Schema schema = request.schema();
        return schema == null || schema.isRegression() ? List.of() : schema.labelNames();
    }

    /** Returns whether numeric labels must retain their text. */
    boolean needsText() {
        return task != Task.REGRESS;
    }

    /** Returns whether {@code label} is missing, so that its row is skipped. It is thread-safe. */
    boolean isMissing(Cell label) {
        return (isNumeric ? label.isMissingAmongNumbers() : label.isMissing())
                && !markerClasses.contains(label.getText());
    }

    /** Counts a row whose {@code label} is missing. */
    void skipRow(Cell label, Supplier<String> location) {
        if (skippedRowCount++ == 0) {
            firstSkippedLocation = location.get();
        }
        if (skippedMarkers.size() < MAX_INFERRED_CLASS_COUNT) {
            skippedMarkers.add(label.getText());
        }
    }

    /** Adds a label, and rejects a missing one. {@code location} supplies its file and line, for a message. */
    void add(Cell label, Supplier<String> location) {
        if (isMissing(label)) {
            throw Checks.createException("%s: the label is missing", location.get());
        }
        if (previousLabel != null) {
            increaseCount += label.getNumber() > previousLabel.getNumber() ? 1 : 0;
            decreaseCount += label.getNumber() < previousLabel.getNumber() ? 1 : 0;
            changeCount += needsText() && !label.getText().equals(previousLabel.getText()) ? 1 : 0;
        }
        previousLabel = label;
        if (label.isNumber()) {
            numberCount++;
            hasFractions |= label.getNumber() != Math.rint(label.getNumber());
        } else if (task == Task.REGRESS) {
            throw Checks.createException(
                    "%s: the target %s is not a number", location.get(), CellParser.quote(label.getText()));
        } else {
            wordCount++;
        }
        if (needsText() && spellings.size() <= MAX_SPELLING_COUNT && !spellings.containsKey(label.getText())) {
            spellings.put(label.getText(), new Spelling(label, location.get()));
        }
    }

    /** Returns whether the targets are monotonic, or the rows of each class are contiguous. */
    boolean areLabelsSorted() {
        return task == Task.REGRESS ? increaseCount == 0 || decreaseCount == 0 : changeCount < spellings.size();
    }

    /**
     * Whether NA is a class, and whether None is missing, depends on all training labels. Returns an empty scan that the
     * caller must repeat if this one assumed wrongly, and otherwise null.
     */
    @Nullable
    LabelScan createCorrectedScan() {
        if (request.schema() != null) {
            return null;
        }
        List<String> words = spellings.values().stream()
                .map(Spelling::cell)
                .filter(Cell::isWord)
                .map(Cell::getText)
                .toList();
        if (numberCount > 0 && !words.isEmpty() && words.stream().allMatch(MissingValueMarkers::isMarkerAmongNumbers)) {
            return new LabelScan(request, task, List.of(), true);
        }
        List<String> names = MissingValueMarkers.findNames(skippedMarkers, words, request.options().missingWords);
        return names.isEmpty() ? null : new LabelScan(request, task, names, false);
    }

    /**
     * Returns the schema of plain rows with these labels, or the model's schema with any new classes appended.
     *
     * @param description the file and column of the label, for a message
     */
    Schema createSchema(int inputCount, List<String> targetNames, String description) {
        reportSkippedRows();
        Schema modelSchema = request.schema();
        if (task == Task.REGRESS) {
            return modelSchema != null ? modelSchema : Schema.regression(inputCount, targetNames);
        }
        List<String> classes = new ArrayList<>(getModelClasses(request));
        List<Spelling> newSpellings = findNewSpellings(new Vocabulary(classes));
        if (modelSchema != null && !request.options().newClasses && !newSpellings.isEmpty()) {
            throw Checks.createException(
                    "%s: the class %s is not in the training data",
                    newSpellings.get(0).firstLocation(),
                    CellParser.quote(newSpellings.get(0).cell().getText()));
        }
        classes.addAll(createClassNames(newSpellings, description));
        if (task == null) {
            requireInferableClasses(classes.size(), description);
        }
        Checks.require(
                classes.size() <= Limits.MAX_CLASS_COUNT && spellings.size() <= MAX_SPELLING_COUNT,
                "%s has more than %,d classes",
                description,
                Limits.MAX_CLASS_COUNT);
        if (modelSchema != null) {
            return modelSchema.withLabelNames(classes);
        }
        Checks.require(
                classes.size() > 1,
                "%s has only one class, %s; at least two are required",
                description,
                CellParser.quote(String.join("", classes)));
        return Schema.classification(inputCount, classes);
    }

    /** Returns the number of spellings of classes, or 1 for regression. */
    int estimateOutputCount() {
        return task == Task.REGRESS ? 1 : Math.max(1, spellings.size());
    }

    /** Returns the notes on skipped rows and on similar classes, which {@link #createSchema} creates. */
    List<String> getNotes() {
        return notes;
    }

    /** Rejects a source without labels. If the column was selected by default, most rows must have a label. */
    void requireLabels(String description, boolean isDefaultColumn) {
        long labelCount = numberCount + wordCount;
        Checks.require(
                skippedRowCount == 0 || labelCount > (isDefaultColumn ? skippedRowCount : 0),
                "%s: %s is missing here and in %d other rows, of %d",
                firstSkippedLocation,
                description,
                skippedRowCount - 1,
                skippedRowCount + labelCount);
    }

    private void reportSkippedRows() {
        if (skippedRowCount == 0) {
            return;
        }
        String markers = skippedMarkers.stream()
                .map(marker -> marker.isEmpty() ? "empty" : CellParser.quote(marker))
                .collect(Collectors.joining(" or "));
        notes.add("skipped " + skippedRowCount + (skippedRowCount == 1 ? " row" : " rows") + " whose label is "
                + markers
                + ", starting at " + firstSkippedLocation
                + (needsText() && skippedMarkers.stream().anyMatch(MissingValueMarkers.DEFAULT_MARKERS::contains)
                        ? "; if that is a class, specify --no-default-missing"
                        : ""));
    }

    /** A number that matches a model's class only by value is new if the file also has that class's own spelling. */
    private List<Spelling> findNewSpellings(Vocabulary modelClasses) {
        Set<Integer> exactlyMatchedClasses = spellings.values().stream()
                .map(spelling -> modelClasses.indexOfExact(spelling.cell()))
                .collect(Collectors.toSet());
        return spellings.values().stream()
                .filter(spelling -> {
                    Cell cell = spelling.cell();
                    int index = modelClasses.indexOf(cell);
                    return index == Vocabulary.ABSENT
                            || (cell.isNumber()
                                    && modelClasses.indexOfExact(cell) != index
                                    && exactlyMatchedClasses.contains(index));
                })
                .toList();
    }

    /** Returns the first spelling of each class: numbers in ascending order, then words in lexicographic order. */
    private List<String> createClassNames(List<Spelling> newSpellings, String description) {
        Map<String, Cell> numbers = new HashMap<>();
        List<String> words = new ArrayList<>();
        for (Spelling spelling : newSpellings) {
            if (spelling.cell().isNumber()) {
                numbers.putIfAbsent(Vocabulary.normalizeNumber(spelling.cell().getText()), spelling.cell());
            } else {
                words.add(spelling.cell().getText());
            }
        }
        List<Cell> sortedNumbers = numbers.values().stream()
                .sorted(Comparator.comparingDouble(Cell::getNumber).thenComparing(Cell::getText))
                .toList();
        List<String> names = sortedNumbers.stream().map(Cell::getText).collect(Collectors.toCollection(ArrayList::new));
        for (int index = 1; index < sortedNumbers.size(); index++) {
            double number = sortedNumbers.get(index).getNumber();
            if (number == sortedNumbers.get(index - 1).getNumber() && !CellParser.exceedsExactIntegers(number)) {
                notes.add(description + " has separate classes that are equal as numbers, such as "
                        + CellParser.quoteAll(names.subList(index - 1, index + 1)));
                break;
            }
        }
        names.addAll(new TreeSet<>(Vocabulary.findFirstSpellings(words).values()));
        return names;
    }

    private void requireInferableClasses(int classCount, String description) {
        long distinctNumberCount = spellings.values().stream()
                .filter(spelling -> spelling.cell().isNumber())
                .map(spelling -> Vocabulary.normalizeNumber(spelling.cell().getText()))
                .distinct()
                .count();
        boolean mayBeQuantity = hasFractions || distinctNumberCount > MAX_INFERRED_CLASS_COUNT;
        boolean hasStrayWords = numberCount > 4 * wordCount && (wordCount == 1 || mayBeQuantity);
        for (Spelling spelling : spellings.values()) {
            if (hasStrayWords && !spelling.cell().isNumber()) {
                throw Checks.createException(
                        "%s: %s is a word among numeric labels; correct it, or specify --task classify if it is a class",
                        spelling.firstLocation(),
                        CellParser.quote(spelling.cell().getText()));
            }
        }
        Checks.require(
                !mayBeQuantity || (wordCount > 0 && !hasStrayWords),
                "%s has %s, which may be classes or a quantity; specify --task classify or --task regress",
                description,
                hasFractions ? "fractions" : "more than " + MAX_INFERRED_CLASS_COUNT + " different numbers");
        Checks.require(
                classCount <= MAX_INFERRED_CLASS_COUNT || 10L * classCount <= 9 * (numberCount + wordCount),
                "%s is different in nearly every row, so it cannot be a class",
                description);
    }

    /** Converts a scanned label to the value that a cursor returns: the target, or the index of the class. */
    static final class Encoder {
        private final @Nullable Vocabulary classes;
        private final String sourceName;

        Encoder(Schema schema, String sourceName) {
            classes = schema.isRegression() ? null : new Vocabulary(schema.labelNames());
            this.sourceName = sourceName;
        }

        double encode(Cell label) {
            double value = classes == null ? label.getNumber() : classes.indexOf(label);
            if (Double.isNaN(value) || (classes != null && value == Vocabulary.ABSENT)) {
                throw InputStreams.createChangedException(sourceName);
            }
            return value;
        }
    }
}

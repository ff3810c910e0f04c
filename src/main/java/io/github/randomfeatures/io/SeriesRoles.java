package io.github.randomfeatures.io;

import io.github.randomfeatures.data.SeriesColumns;
import io.github.randomfeatures.data.SeriesColumns.Layout;
import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.internal.text.Cell;
import io.github.randomfeatures.internal.text.CellParser;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The indices of the columns of a table of series, by role. Options come first, then the model's columns, then titles. An absent column has index -1. */
final class SeriesRoles {
    private static final Pattern ID_TITLE = Pattern.compile(
            "(?i:(.*[_ .-])?id|(series|sequence|seq|sample|case|instance)([_ .-]?(id|no|number|name|index))?)");
    private static final Pattern TIME_TITLE =
            Pattern.compile("(?i)t|date|datetime|step|frame|time([_ .-]?(stamp|step|point|index|idx|s|ms))?s?");
    private static final Pattern LABEL_TITLE = Pattern.compile("(?i)labels?|class|target|class[_ .-]?(label|val)");
    private static final Pattern NUMBERED_TITLE = Pattern.compile("(.*?)(\\d{1,9})(\\D*)");

    final Table table;
    final List<String> names;
    final int idIndex;
    final int timeIndex;
    final int groupIndex;
    final int[] labelIndices;

    private final TableColumns columns;
    private final ReadRequest request;
    private final @Nullable SeriesColumns model;
    private final BitSet ignored;
    private final List<String> notes;

    /** @param isOneSeries whether the table is one series, so that it has no identifier and need not have a label */
    SeriesRoles(Table table, ReadRequest request, boolean isOneSeries) {
        this.table = table;
        this.request = request;
        ReadOptions options = request.options();
        columns = new TableColumns(table);
        names = columns.getNames();
        notes = new ArrayList<>(table.notes());
        model = request.seriesColumns();
        ignored = columns.findIndexSet(options.ignored);
        if (model != null) {
            model.ignored().stream()
                    .mapToInt(this::findOptional)
                    .filter(index -> index >= 0)
                    .forEach(ignored::set);
        }
        groupIndex =
                options.groupColumn == null || request.schema() != null ? -1 : columns.findIndex(options.groupColumn);
        timeIndex = findRole(options.timeColumn, model == null ? null : model.time(), TIME_TITLE);
        int titledId = isOneSeries ? -1 : findRole(options.seriesId, model == null ? null : model.id(), ID_TITLE);
        idIndex = titledId >= 0 || isOneSeries
                ? titledId
                : groupIndex >= 0 && timeIndex >= 0 ? groupIndex : table.hasUntitledFirstColumn() ? 0 : -1;
        labelIndices = findLabels(isOneSeries);
        if (table.hasUntitledFirstColumn()) {
            ignored.set(0);
        }
    }

    /** Returns the indices of the columns whose numbers must retain their text. */
    BitSet getTextColumns() {
        return TableColumns.toIndexSet(IntStream.concat(IntStream.of(idIndex, groupIndex), Arrays.stream(labelIndices))
                .filter(index -> index >= 0)
                .toArray());
    }

    /** Returns the labels of a row, or none if they are not requested. */
    List<Cell> readLabels(CellBlock block, int rowIndex) {
        return request.labelled()
                ? Arrays.stream(labelIndices)
                        .mapToObj(index -> block.getCell(rowIndex, index))
                        .toList()
                : List.of();
    }

    /** Returns the validation group of a row, or null if there is no group column. A row without a group is its own. */
    @Nullable
    String readGroup(CellBlock block, int rowIndex) {
        Cell cell = groupIndex < 0 ? null : block.getCell(rowIndex, groupIndex);
        return cell == null ? null : cell.isMissing() ? " " + block.getPosition(rowIndex) : cell.getText();
    }

    /** Returns the number in a cell, or NaN if it is missing. */
    double readValue(CellBlock block, int rowIndex, int columnIndex) {
        double value = block.getPlainNumber(rowIndex, columnIndex);
        if (!Double.isNaN(value)) {
            return value;
        }
        Cell cell = block.getCell(rowIndex, columnIndex);
        if (!cell.isNumber() && !cell.isMissingAmongNumbers()) {
            throw Checks.createException(
                    "%s: %s is not a finite number; correct it, or --ignore the column if it is not part of the series",
                    table.formatLocation(block.getPosition(rowIndex), names.get(columnIndex)),
                    CellParser.quote(cell.getText()));
        }
        return cell.getNumber();
    }

    /** Returns the columns that hold channels. A model's channels match by name. */
    int[] findChannels() {
        boolean hasModelChannels = model != null && (model.layout() == Layout.LONG || model.layout() == Layout.FILE);
        int[] channels = hasModelChannels
                        && table.hasHeader()
                        && model != null
                        && !model.values().get(0).startsWith("column ")
                ? model.values().stream().mapToInt(columns::findIndex).toArray()
                : findOtherColumns();
        Checks.require(channels.length > 0, "%s has no column of values; check its --separator", table.name());
        return channels;
    }

    /** Returns whether most of the remaining titles contain a number, as those of time steps do. */
    boolean hasNumberedColumns() {
        int[] others = findOtherColumns();
        return 4 * Arrays.stream(others).filter(this::isNumbered).count() >= 3L * others.length;
    }

    /**
     * Returns the columns of the time steps of each channel of a wide table. Titles such as x1, x2, y1, y2 give the
     * channels and the order. Any other titles are one channel, in the order of the model's columns or of the file.
     */
    int[][] findSteps() {
        int[] steps = findOtherColumns();
        Checks.require(steps.length > 0, "%s has no column of values; check its --separator", table.name());
        int[] unnumbered =
                Arrays.stream(steps).filter(index -> !isNumbered(index)).toArray();
        if (unnumbered.length > 0 && hasNumberedColumns()) {
            notes.add(table.name() + ": left out " + CellParser.quoteAll(getNames(unnumbered))
                    + " (not numbered like the time steps)");
            Arrays.stream(unnumbered).forEach(ignored::set);
            steps = findOtherColumns();
        }
        Map<String, Integer> modelPositions = new HashMap<>();
        (model == null ? List.<String>of() : model.values())
                .forEach(name -> modelPositions.put(name, modelPositions.size()));
        int[] ordered = Arrays.stream(steps)
                .boxed()
                .sorted(Comparator.comparing(index -> modelPositions.getOrDefault(names.get(index), Integer.MAX_VALUE)))
                .mapToInt(index -> index)
                .toArray();
        Map<String, TreeMap<Integer, Integer>> channels = new LinkedHashMap<>();
        for (int index : ordered) {
            Matcher title = NUMBERED_TITLE.matcher(names.get(index));
            if (!title.matches()
                    || channels.computeIfAbsent(title.group(1) + title.group(3), key -> new TreeMap<>())
                                    .put(Integer.parseInt(title.group(2)), index)
                            != null) {
                return new int[][] {ordered};
            }
        }
        boolean areChannels = channels.size() == 1
                || (channels.values().stream().map(TreeMap::keySet).distinct().count() == 1
                        && channels.keySet().stream()
                                .map(key -> key.replaceAll("\\P{L}", ""))
                                .noneMatch(String::isEmpty)
                        && ordered.length > 2 * channels.size());
        return areChannels
                ? channels.values().stream()
                        .map(channel -> channel.values().stream()
                                .mapToInt(index -> index)
                                .toArray())
                        .toArray(int[][]::new)
                : new int[][] {ordered};
    }

    List<String> getNotes() {
        return notes;
    }

    SeriesColumns createColumns(Layout layout, int[] valueIndices) {
        BitSet unread = (BitSet) ignored.clone();
        IntStream.of(groupIndex, layout == Layout.WIDE ? timeIndex : -1)
                .filter(index -> index >= 0 && index != idIndex)
                .forEach(unread::set);
        return new SeriesColumns(
                layout,
                getNames(labelIndices),
                idIndex < 0 ? null : names.get(idIndex),
                timeIndex < 0 || layout == Layout.WIDE ? null : names.get(timeIndex),
                getNames(valueIndices),
                getNames(unread.stream()
                        .filter(index -> index != idIndex && (index > 0 || !table.hasUntitledFirstColumn()))
                        .toArray()),
                request.getMissingMarkers());
    }

    private List<String> getNames(int[] indices) {
        return Arrays.stream(indices).mapToObj(names::get).toList();
    }

    private int[] findOtherColumns() {
        BitSet used = getTextColumns();
        return IntStream.range(0, names.size())
                .filter(index -> !used.get(index) && !ignored.get(index) && index != timeIndex)
                .toArray();
    }

    private boolean isNumbered(int index) {
        return names.get(index).chars().anyMatch(Character::isDigit);
    }

    private int findRole(@Nullable String specified, @Nullable String modelName, Pattern title) {
        if (specified != null) {
            return columns.findIndex(specified);
        } else if (modelName != null && model != null && model.layout() != Layout.WIDE) {
            return columns.findIndex(modelName);
        }
        int modelIndex = modelName == null ? -1 : findOptional(modelName);
        return modelIndex >= 0 ? modelIndex : findTitle(title);
    }

    private int findTitle(Pattern title) {
        return IntStream.range(0, names.size())
                .filter(index -> index != groupIndex
                        && !ignored.get(index)
                        && title.matcher(names.get(index)).matches())
                .findFirst()
                .orElse(-1);
    }

    private int findOptional(String name) {
        int[] indices = columns.findIndicesByTitle(List.of(name));
        return indices.length > 0 ? indices[0] : names.indexOf(name);
    }

    private int[] findLabels(boolean isOneSeries) {
        List<String> specified = request.options().labels;
        if (!specified.isEmpty() && (request.labelled() || model == null)) {
            return columns.findIndices(specified);
        }
        int[] modelIndices = model == null
                ? new int[0]
                : model.labels().stream()
                        .mapToInt(this::findOptional)
                        .filter(index -> index >= 0)
                        .toArray();
        int titledIndex = findTitle(LABEL_TITLE);
        if (model != null && modelIndices.length == model.labels().size()) {
            return modelIndices;
        } else if (titledIndex >= 0) {
            return new int[] {titledIndex};
        } else if (!request.labelled() || isOneSeries) {
            return modelIndices;
        }
        Checks.require(
                model == null || model.values().isEmpty(),
                "%s lacks the label column %s",
                table.name(),
                model == null ? "" : CellParser.quoteAll(model.labels()));
        int[] others = IntStream.range(0, names.size())
                .filter(index -> index != idIndex
                        && index != timeIndex
                        && index != groupIndex
                        && !ignored.get(index)
                        && (index > 0 || !table.hasUntitledFirstColumn()))
                .toArray();
        Checks.require(
                others.length > 1, "%s needs a column of values and a label; check its --separator", table.name());
        int[] unnumbered =
                Arrays.stream(others).filter(index -> !isNumbered(index)).toArray();
        return new int[] {unnumbered.length == 1 && others.length > 2 ? unnumbered[0] : others[others.length - 1]};
    }
}

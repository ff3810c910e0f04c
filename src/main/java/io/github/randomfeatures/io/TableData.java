package io.github.randomfeatures.io;

import io.github.randomfeatures.data.Column;
import io.github.randomfeatures.data.Column.Kind;
import io.github.randomfeatures.data.RowMetadata;
import io.github.randomfeatures.data.Schema;
import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.internal.text.Cell;
import io.github.randomfeatures.internal.text.CellParser;
import io.github.randomfeatures.internal.text.Vocabulary;
import io.github.randomfeatures.io.ColumnProfile.SpecifiedType;
import io.github.randomfeatures.io.ReadOptions.Task;
import io.github.randomfeatures.io.RowMetadataReader.TimeColumn;
import io.github.randomfeatures.linalg.Parallel;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Opens a table as a {@link DataSource}. A scan validates the cells and, for training data, selects the encodings. */
final class TableData {
    private static final Set<String> TOTAL_ROW_NAMES =
            Set.of("Total", "TOTAL", "total", "Totals", "Grand Total", "Grand total", "Sum");
    private static final int MIN_ROW_COUNT_WITH_TOTAL = 4;
    private static final int TASKS_PER_THREAD = 8;

    private final Table table;
    private final ReadRequest request;
    private final ReadOptions options;
    private final TableColumns tableColumns;
    private final List<String> names;
    private final TableRows rows;
    private final List<String> notes;
    private long firstTotalPosition;
    private long lastRowPosition;

    /** Receives one column of a block. The blocks of each column arrive in order, and never concurrently. */
    private interface ColumnVisitor {
        void visitColumn(int index, CellBlock block);
    }

    private TableData(Table table, ReadRequest request) {
        this.table = table;
        this.request = request;
        options = request.options();
        tableColumns = new TableColumns(table);
        names = tableColumns.getNames();
        rows = new TableRows(table);
        notes = new ArrayList<>(table.notes());
    }

    static DataSource open(Table table, ReadRequest request) {
        TableData data = new TableData(table, request);
        return request.schema() == null ? data.openForTraining() : data.openForModel(request.schema());
    }

    private DataSource openForTraining() {
        int[] labelIndices =
                options.labels.isEmpty() ? new int[] {names.size() - 1} : tableColumns.findIndices(options.labels);
        Checks.require(
                labelIndices.length == 1 || options.task != Task.CLASSIFY,
                "several label columns are the targets of a regression; to classify, specify one");
        BitSet labelSet = TableColumns.toIndexSet(labelIndices);
        int groupIndex = findMetadataColumn("--group", options.groupColumn, labelSet);
        int timeIndex = findMetadataColumn("--time", options.timeColumn, labelSet);
        BitSet unusedSet = tableColumns.findIndexSet(options.ignored);
        unusedSet.or(labelSet);
        BitSet textColumns = tableColumns.findIndexSet(options.categorical);
        textColumns.or(tableColumns.findIndexSet(options.text));
        if (groupIndex >= 0) {
            unusedSet.set(groupIndex);
            textColumns.set(groupIndex);
        }
        int[] profiledIndices = IntStream.range(0, names.size())
                .filter(index -> !unusedSet.get(index) || index == timeIndex)
                .toArray();

        LabelScan labelScan = new LabelScan(request, labelIndices.length > 1 ? Task.REGRESS : null);
        ColumnProfile[] profiles = profileColumns(profiledIndices, timeIndex, textColumns, labelIndices, labelScan);
        // The first scan shows which numbers may be codes, and which markers are classes.
        LabelScan correctedScan = labelScan.createCorrectedScan();
        int textColumnCount = textColumns.cardinality();
        for (int index = 0; index < profiles.length; index++) {
            if (profiles[index].needsText()) {
                textColumns.set(profiledIndices[index]);
            }
        }
        if (correctedScan != null || textColumns.cardinality() > textColumnCount) {
            labelScan = correctedScan != null
                    ? correctedScan
                    : new LabelScan(request, labelIndices.length > 1 ? Task.REGRESS : null);
            profiles = profileColumns(profiledIndices, timeIndex, textColumns, labelIndices, labelScan);
        }

        List<String> labelNames =
                Arrays.stream(labelIndices).mapToObj(names::get).toList();
        notes.add(table.name()
                + (labelIndices.length > 1 ? ": the targets are " : ": the label is ")
                + CellParser.quoteAll(labelNames));
        labelScan.requireLabels(describeLabel(labelIndices), options.labels.isEmpty());
        List<Column> columns = new ArrayList<>();
        for (int index = 0; index < names.size(); index++) {
            columns.add(Column.of(names.get(index), labelSet.get(index) ? Kind.LABEL : Kind.LEFT_OUT, 0));
        }
        TimeColumn timeColumn = null;
        Map<String, List<String>> namesByOmissionReason = new LinkedHashMap<>();
        for (int index = 0; index < profiles.length; index++) {
            int columnIndex = profiledIndices[index];
            LongFunction<String> locationFormatter = createLocationFormatter(columnIndex);
            ColumnProfile.Encoding encoding = profiles[index].selectEncoding(
                    profiles.length == 1, labelScan.areLabelsSorted(), options, locationFormatter);
            if (columnIndex == timeIndex) {
                timeColumn = new TimeColumn(timeIndex, encoding.column(), locationFormatter);
            }
            if (!unusedSet.get(columnIndex)) {
                columns.set(columnIndex, encoding.column());
            }
            if (!encoding.omissionReason().isEmpty()) {
                namesByOmissionReason
                        .computeIfAbsent(encoding.omissionReason(), reason -> new ArrayList<>())
                        .add(names.get(columnIndex));
            }
        }
        limitTextInputs(columns, labelScan.estimateOutputCount());
        Schema schema = labelScan
                .createSchema(countInputs(columns, namesByOmissionReason), labelNames, describeLabel(labelIndices))
                .withTable(
                        new Schema.Table(columns, table.hasHeader(), request.getMissingMarkers(), table.decimalMark()));
        notes.addAll(labelScan.getNotes());
        int[] sourceIndices = IntStream.range(0, names.size()).toArray();
        return createSource(
                schema,
                new TableEncoder(table, names, schema, columns, sourceIndices, labelIndices),
                RowMetadataReader.read(rows, groupIndex, timeColumn));
    }

    /** Returns the index of the column that {@code option} specifies, or -1 if {@code reference} is null. */
    private int findMetadataColumn(String option, @Nullable String reference, BitSet labelSet) {
        if (reference == null) {
            return -1;
        }
        int index = tableColumns.findIndex(reference);
        Checks.require(
                !labelSet.get(index),
                "%s specifies %s, which is the label of %s; specify another column, or another --label",
                option,
                CellParser.quote(names.get(index)),
                table.name());
        return index;
    }

    private ColumnProfile[] profileColumns(
            int[] columnIndices, int timeIndex, BitSet textColumns, int[] labelIndices, LabelScan labelScan) {
        BitSet categoricalSet = tableColumns.findIndexSet(options.categorical);
        BitSet numericSet = tableColumns.findIndexSet(options.numeric);
        Checks.require(
                timeIndex < 0 || !categoricalSet.get(timeIndex), "the --time column cannot also be --categorical");
        BitSet freeTextSet = tableColumns.findIndexSet(options.text);
        Checks.require(
                !freeTextSet.intersects(categoricalSet)
                        && !freeTextSet.intersects(numericSet)
                        && (timeIndex < 0 || !freeTextSet.get(timeIndex)),
                "a --text column cannot also be --categorical, --numeric or --time");
        ColumnProfile[] profiles = Arrays.stream(columnIndices)
                .mapToObj(index -> new ColumnProfile(
                        names.get(index),
                        index == 0 && table.hasUntitledFirstColumn(),
                        freeTextSet.get(index)
                                ? SpecifiedType.TEXT
                                : categoricalSet.get(index)
                                        ? SpecifiedType.CATEGORICAL
                                        : numericSet.get(index)
                                                ? SpecifiedType.NUMERIC
                                                : index == timeIndex ? SpecifiedType.TIME : SpecifiedType.NONE,
                        textColumns.get(index)))
                .toArray(ColumnProfile[]::new);
        scanRows(
                textColumns,
                labelIndices,
                labelScan,
                profiles.length,
                (index, block) -> profiles[index].addCells(block, columnIndices[index]));
        return profiles;
    }

    /** Divides the permitted number of n-grams equally among the text columns, and names those columns in a note. */
    private void limitTextInputs(List<Column> columns, int outputCount) {
        List<String> textNames = Schema.Table.of(columns).names(Kind.TEXT);
        if (textNames.isEmpty()) {
            return;
        }
        int totalWidth = options.maxTextInputs != null
                ? options.maxTextInputs
                : options.isDense
                        ? Limits.getDenseTextInputCount(rows.getRowCount())
                        : Limits.getTextInputCount(outputCount);
        int maxWidth = Math.max(1, totalWidth / textNames.size());
        columns.replaceAll(column -> column.kind() == Kind.TEXT
                ? Column.ofText(column.name(), column.getTextEncoding().limitWidth(maxWidth))
                : column);
        notes.add(table.name() + ": read " + CellParser.quoteAll(textNames) + " as free text");
    }

    /** Adds a note for each reason for omitting columns, and returns the number of inputs. */
    private int countInputs(List<Column> columns, Map<String, List<String>> namesByOmissionReason) {
        List<String> omissions = namesByOmissionReason.entrySet().stream()
                .map(entry -> "left out " + CellParser.quoteAll(entry.getValue()) + " (" + entry.getKey() + ")")
                .toList();
        omissions.forEach(omission -> notes.add(table.name() + ": " + omission));
        long inputCount = columns.stream().mapToLong(Column::width).sum();
        Checks.require(
                inputCount > 0,
                "%s has no usable column besides the label; %s",
                table.name(),
                omissions.isEmpty() ? "check its --separator" : String.join("; ", omissions));
        Checks.require(
                inputCount <= Limits.MAX_COLUMN_COUNT,
                "%s has more than %,d inputs",
                table.name(),
                Limits.MAX_COLUMN_COUNT);
        return (int) inputCount;
    }

    private DataSource openForModel(Schema modelSchema) {
        Checks.require(modelSchema.imageShape() == null, "%s is a table, but the model takes images", table.name());
        Schema.Table modelTable = modelSchema.tableOrPlain();
        int[] titledLabelIndices =
                request.labelled() && modelTable.named() ? tableColumns.findIndicesByTitle(options.labels) : new int[0];
        int[] sourceIndices =
                tableColumns.matchModelColumns(modelTable, request.labelled() && titledLabelIndices.length == 0);
        int[] labelIndices = request.labelled()
                ? findModelLabels(modelSchema, modelTable, sourceIndices, titledLabelIndices)
                : new int[0];
        List<Column> columns = new ArrayList<>(modelTable.columns());
        BitSet textColumns = TableColumns.toIndexSet(IntStream.range(0, columns.size())
                .filter(index -> columns.get(index).kind() == Kind.CATEGORY
                        || columns.get(index).kind() == Kind.TEXT)
                .map(index -> sourceIndices[index])
                .toArray());

        TableEncoder validator = new TableEncoder(table, names, modelSchema, columns, sourceIndices, labelIndices);
        @Nullable DateProfile[] dateProfiles = new DateProfile[columns.size()];
        long[] unseenCounts = new long[columns.size()];
        long[] changedCounts = new long[columns.size()];
        LabelScan labelScan = new LabelScan(request, null);
        Arrays.setAll(dateProfiles, index -> needsDateOrder(columns.get(index)) ? new DateProfile() : null);
        scanRows(textColumns, labelIndices, labelScan, columns.size(), (index, block) -> {
            DateProfile dateProfile = dateProfiles[index];
            if (dateProfile != null) {
                dateProfile.addCells(block, sourceIndices[index]);
            } else if (columns.get(index).isRequired() && columns.get(index).kind() != Kind.TEXT) {
                unseenCounts[index] += validator.validateCells(index, block);
            } else if (columns.get(index).isConstant() && sourceIndices[index] >= 0) {
                for (int rowIndex = 0; rowIndex < block.getRowCount(); rowIndex++) {
                    changedCounts[index] +=
                            columns.get(index).differsFromConstant(block.getCell(rowIndex, sourceIndices[index]))
                                    ? 1
                                    : 0;
                }
            }
        });
        for (int index = 0; index < columns.size(); index++) {
            DateProfile dateProfile = dateProfiles[index];
            if (dateProfile != null) {
                Column.DateOrder order =
                        dateProfile.detectOrder(options, createLocationFormatter(sourceIndices[index]));
                columns.set(index, columns.get(index).withDateOrder(order));
            } else if (unseenCounts[index] > 0) {
                notes.add(table.name() + ": " + unseenCounts[index] + " of " + rows.getRowCount() + " cells in "
                        + CellParser.quote(columns.get(index).name()) + " had an unseen category, treated as missing");
            }
        }
        Schema schema = modelSchema;
        if (request.labelled()) {
            labelScan.requireLabels(describeLabel(labelIndices), /* isDefaultColumn= */ false);
            schema = labelScan.createSchema(0, List.of(), describeLabel(labelIndices));
            notes.addAll(labelScan.getNotes());
        }
        DataSource source = createSource(
                schema, new TableEncoder(table, names, schema, columns, sourceIndices, labelIndices), RowMetadata.NONE);
        IntStream.range(0, columns.size())
                .filter(index -> changedCounts[index] > 0)
                .forEach(
                        index -> source.recordChangedConstant(columns.get(index).name(), changedCounts[index]));
        return source;
    }

    /** Returns whether this file determines the order of day and month, because the model has none or is overridden. */
    private boolean needsDateOrder(Column column) {
        return column.isDate() && (column.dateOrder() == null || options.dateOrder != null);
    }

    /** @param titledLabelIndices the columns that the options specify as labels by title, if any */
    private int[] findModelLabels(
            Schema modelSchema, Schema.Table modelTable, int[] sourceIndices, int[] titledLabelIndices) {
        List<String> modelNames =
                modelTable.columns().stream().map(Column::name).toList();
        List<String> labelNames = modelSchema.isRegression() ? modelSchema.labelNames() : modelTable.names(Kind.LABEL);
        int[] labelIndices = titledLabelIndices.length > 0
                ? titledLabelIndices
                : labelNames.stream()
                        .mapToInt(name -> sourceIndices[modelNames.indexOf(name)])
                        .toArray();
        // A position refers to the training file, whose columns may be in another order.
        Vocabulary modelLabels = new Vocabulary(labelNames);
        boolean refersToModelLabels = titledLabelIndices.length > 0
                || modelLabels.indexOf(String.join(",", options.labels)) >= 0
                || options.labels.stream()
                        .allMatch(name -> name.matches("\\d+") || modelLabels.indexOf(CellParser.clean(name)) >= 0);
        Checks.require(
                options.labels.isEmpty()
                        || (modelTable.named()
                                ? refersToModelLabels && labelIndices.length == labelNames.size()
                                : Arrays.equals(tableColumns.findIndices(options.labels), labelIndices)),
                "--label does not match the model, whose label is %s",
                CellParser.quoteAll(labelNames));
        return labelIndices;
    }

    /** Scans the labels and {@code columnCount} columns in parallel. The visitor receives only the labelled rows. */
    private void scanRows(
            BitSet textColumns, int[] labelIndices, LabelScan labelScan, int columnCount, ColumnVisitor visitor) {
        if (labelIndices.length > 0 && labelScan.needsText()) {
            textColumns.set(labelIndices[0]);
        }
        firstTotalPosition = -1;
        int columnsPerTask = 1 + (1 + columnCount) / (TASKS_PER_THREAD * Parallel.getThreadCount());
        rows.scan(
                textColumns,
                block -> block.filterRows(rowIndex -> findMissingLabel(block, rowIndex, labelIndices, labelScan) < 0),
                (allBlocks, labelledBlocks) ->
                        Parallel.forEachChunk(1 + columnCount, columnsPerTask, (startIndex, endIndex) -> {
                            if (startIndex == 0 && labelIndices.length > 0) {
                                allBlocks.forEach(block -> scanLabels(block, labelIndices, labelScan));
                            }
                            for (CellBlock block : labelledBlocks) {
                                for (int index = Math.max(1, startIndex); index < endIndex; index++) {
                                    visitor.visitColumn(index - 1, block);
                                }
                            }
                        }));
        Checks.require(
                firstTotalPosition != lastRowPosition || rows.getRowCount() < MIN_ROW_COUNT_WITH_TOTAL,
                "%s: the last row appears to contain totals; remove it, or move it up if it is data",
                table.formatLocation(lastRowPosition, names.get(0)));
    }

    /** Returns the index of the first label column that is missing in a row, or -1. */
    private static int findMissingLabel(CellBlock block, int rowIndex, int[] labelIndices, LabelScan labelScan) {
        for (int labelIndex : labelIndices) {
            if (Double.isNaN(block.getPlainNumber(rowIndex, labelIndex))
                    && labelScan.isMissing(block.getCell(rowIndex, labelIndex))) {
                return labelIndex;
            }
        }
        return -1;
    }

    private void scanLabels(CellBlock block, int[] labelIndices, LabelScan labelScan) {
        for (int rowIndex = 0; rowIndex < block.getRowCount(); rowIndex++) {
            long position = block.getPosition(rowIndex);
            int missingIndex = findMissingLabel(block, rowIndex, labelIndices, labelScan);
            if (missingIndex >= 0) {
                labelScan.skipRow(
                        block.getCell(rowIndex, missingIndex),
                        () -> table.formatLocation(position, names.get(missingIndex)));
                continue;
            }
            lastRowPosition = position;
            if (firstTotalPosition < 0 && Double.isNaN(block.getPlainNumber(rowIndex, 0))) {
                Cell firstCell = block.getCell(rowIndex, 0);
                firstTotalPosition = TOTAL_ROW_NAMES.contains(firstCell.getText()) ? position : -1;
            }
            for (int labelIndex : labelIndices) {
                labelScan.add(
                        block.getCell(rowIndex, labelIndex),
                        () -> table.formatLocation(position, names.get(labelIndex)));
            }
        }
    }

    private LongFunction<String> createLocationFormatter(int columnIndex) {
        return position -> table.formatLocation(position, names.get(columnIndex));
    }

    private String describeLabel(int[] labelIndices) {
        return "the label " + CellParser.quote(names.get(labelIndices[0])) + " of " + table.name()
                + (options.labels.isEmpty() && request.schema() == null
                        ? " (its last column; --label specifies another)"
                        : "");
    }

    private DataSource createSource(Schema schema, TableEncoder encoder, RowMetadata metadata) {
        return new DataSource(
                table.name(),
                schema,
                rows.getRowCount(),
                request.labelled(),
                notes,
                List.of(),
                rows.createCursors(encoder),
                encoder.createSparseSource(rows),
                metadata);
    }
}

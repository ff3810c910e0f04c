package io.github.randomfeatures.io;

import io.github.randomfeatures.data.LabelledData;
import io.github.randomfeatures.data.Labels;
import io.github.randomfeatures.data.RowBatch;
import io.github.randomfeatures.data.RowMetadata;
import io.github.randomfeatures.data.RowSource;
import io.github.randomfeatures.data.Schema;
import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.internal.dl4j.NdArrays;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.MemoryBudget;
import io.github.randomfeatures.linalg.Precision;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.dataset.api.iterator.DataSetIterator;
import org.nd4j.shade.guava.collect.Streams;

/**
 * Data that has been checked and measured but not yet loaded. It can be read any number of times, whole or in batches.
 * {@link DataFiles} opens one.
 */
public final class DataSource {
    private static final int BATCH_VALUES = 1 << 22;
    private static final int BATCH_ROWS = 1 << 14;

    private final String name;
    private final Schema schema;
    private final long rows;
    private final boolean labelled;
    private final List<String> notes;
    private final List<String> files;
    private final Supplier<Cursor> cursors;
    private final @Nullable SparseSource sparse;
    private final RowMetadata metadata;
    private String identifierTitle = "file";
    private final Map<String, Long> changedCountsByColumn = new LinkedHashMap<>();

    DataSource(
            String name,
            Schema schema,
            long rowCount,
            boolean labelled,
            List<String> notes,
            List<String> files,
            Supplier<Cursor> cursors) {
        this(name, schema, rowCount, labelled, notes, files, cursors, null, RowMetadata.NONE);
    }

    DataSource(
            String name,
            Schema schema,
            long rowCount,
            boolean labelled,
            List<String> notes,
            List<String> files,
            Supplier<Cursor> cursors,
            @Nullable SparseSource sparse,
            RowMetadata metadata) {
        this.sparse = sparse;
        this.metadata = metadata;
        this.name = name;
        this.schema = schema;
        this.rows = rowCount;
        this.labelled = labelled;
        this.notes = List.copyOf(notes);
        this.files = List.copyOf(files);
        this.cursors = cursors;
    }

    /** Rows that are already in memory, for code that takes any source. */
    public static DataSource of(LabelledData data) {
        Matrix features = NdArrays.asMatrix(data.rows().getFeatures());
        Matrix targets = NdArrays.asMatrix(data.rows().getLabels());
        int[] classes = data.schema().isRegression() ? null : Labels.classes(data.rows());
        Cursor.RandomAccessSupplier held = first -> new Cursor() {
            private int row = (int) first;

            @Override
            public boolean next(double[] inputs, double[] label) {
                if (row == features.getRowCount()) {
                    return false;
                }
                if (classes == null) {
                    targets.readRow(row, label);
                } else {
                    label[0] = classes[row];
                }
                features.readRow(row++, inputs);
                return true;
            }
        };
        return new DataSource(
                "the data", data.schema(), data.size(), true, List.of(), List.of(), held, null, data.metadata());
    }

    public Schema schema() {
        return schema;
    }

    public long rows() {
        return rows;
    }

    /** What the user should know about how the data was read: the label taken, columns left out, unseen categories. */
    public List<String> notes() {
        return notes;
    }

    /** Each row's file, if the rows are image files; otherwise empty. */
    public List<String> files() {
        return files;
    }

    /** Returns the title of the column in which {@code predict} writes {@link #files}. */
    public String getIdentifierTitle() {
        return identifierTitle;
    }

    DataSource withIdentifierTitle(String title) {
        identifierTitle = title;
        return this;
    }

    /** The memory that {@link #load} would take. */
    public long bytes(DataType type) {
        return rows * rowWidth() * Precision.forDataType(type).getByteCount();
    }

    /** All rows in memory. Data that would not fit is refused before anything is allocated. */
    public LabelledData load(DataType type) {
        MemoryBudget.require(
                (double) bytes(type),
                name + ", as " + rows + " dense rows of " + schema.inputs() + " numbers,",
                "use fewer rows or columns, or read it in batches");
        Checks.require(rows <= Integer.MAX_VALUE, "%s has too many rows to load; read it in batches", name);
        return new LabelledData(new Batches(this, (int) rows, type, false).next(), schema, metadata);
    }

    /** A resettable iterator that reads the data again in each pass. Each batch is a new array, to keep or close. */
    public DataSetIterator iterator(int batchRows, DataType type) {
        return new Batches(this, Checks.requirePositive("the batch size", batchRows), type, false);
    }

    /**
     * As {@link #iterator}, in constant memory: batches of up to about four million numbers share one buffer, so each
     * is valid only until the next is asked for.
     */
    public DataSetIterator stream(DataType type) {
        return new Batches(this, (int) Math.max(1, Math.min(BATCH_ROWS, BATCH_VALUES / rowWidth())), type, true);
    }

    /**
     * Returns the table columns that were constant in the model's training data, with the number of cells that have
     * another value here. The encoded rows do not contain those values.
     */
    public Map<String, Long> getChangedConstants() {
        return Collections.unmodifiableMap(changedCountsByColumn);
    }

    void recordChangedConstant(String columnName, long cellCount) {
        changedCountsByColumn.put(columnName, cellCount);
    }

    /** Returns the group and the time of each row, if columns were named for them. */
    public RowMetadata getMetadata() {
        return metadata;
    }

    /**
     * Returns the rows for a fit. Wide rows that are mostly zero are held by their entries if those fit in {@code
     * availableBytes}. Other rows are read again in each pass, in this precision.
     */
    public RowSource openRows(Precision precision, long availableBytes) {
        RowSource entries = sparse == null ? null : sparse.tryLoad(availableBytes);
        Checks.require(
                entries != null || sparse == null || schema.countTextInputs() == 0,
                "the n-grams of the free text in %s do not fit in memory; raise the memory limit, use fewer rows, or leave the text out with --ignore",
                name);
        return entries != null ? entries : RowSource.wrap(stream(precision.getDataType()));
    }

    /** Returns whether the rows are wide and mostly zero, so that they are read by their entries. */
    public boolean isSparse() {
        return sparse != null;
    }

    /** Returns one pass over the rows in constant memory. A batch is valid until the next. The caller closes the stream. */
    public Stream<RowBatch> openBatches(Precision precision) {
        if (sparse != null) {
            return sparse.batches().get();
        }
        DataSetIterator batches = stream(precision.getDataType());
        return Streams.stream(batches).map(RowBatch::wrap).onClose(batches::reset);
    }

    String name() {
        return name;
    }

    boolean isLabelled() {
        return labelled;
    }

    Cursor cursor() {
        return cursors.get();
    }

    /** Null unless the rows are in memory. */
    Cursor.@Nullable RandomAccessSupplier held() {
        return cursors instanceof Cursor.RandomAccessSupplier held ? held : null;
    }

    /** Reads past the last row, which also verifies a gzip file's checksum. */
    void requireEnd(Cursor cursor) {
        if (cursor.next(new double[schema.inputs()], newLabel())) {
            throw InputStreams.createChangedException(name);
        }
    }

    /** An array for a cursor's label. */
    double[] newLabel() {
        return new double
                [!labelled ? 0 : schema.isRegression() ? schema.labelNames().size() : 1];
    }

    private long rowWidth() {
        return (long) schema.inputs() + schema.labelNames().size();
    }
}

package io.github.randomfeatures.io;

import io.github.randomfeatures.data.Schema;
import io.github.randomfeatures.internal.Checks;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Objects;
import org.datavec.api.conf.Configuration;
import org.datavec.api.records.Record;
import org.datavec.api.records.metadata.RecordMetaData;
import org.datavec.api.records.metadata.RecordMetaDataIndex;
import org.datavec.api.records.reader.BaseRecordReader;
import org.datavec.api.split.InputSplit;
import org.datavec.api.writable.DoubleWritable;
import org.datavec.api.writable.IntWritable;
import org.datavec.api.writable.Writable;
import org.jspecify.annotations.Nullable;

/**
 * A DataVec reader whose records are ready for {@code RecordReaderDataSetIterator}: the {@code schema().inputs()}
 * encoded inputs, then the class's index or the targets.
 *
 * <p>It reads the split's local files in turn. Unless a schema is specified, the first file defines it. {@link DataFiles}
 * reads the same rows faster, since it creates no object for each number.
 */
public abstract sealed class EncodedRecordReader extends BaseRecordReader
        permits CsvRecordReader, IdxRecordReader, LibsvmRecordReader {
    private static final long serialVersionUID = 1;

    private final ReadOptions options;
    private final @Nullable Schema modelSchema;
    private Configuration configuration = new Configuration();
    private transient @Nullable List<OpenFile> openFiles;
    private transient @Nullable Cursor cursor;
    private transient int fileIndex;
    private transient long rowIndex;

    private record OpenFile(URI location, DataSource source) {}

    EncodedRecordReader(ReadOptions options, @Nullable Schema modelSchema) {
        this.options = options.newClasses(false).denseRows();
        this.modelSchema = modelSchema;
    }

    @Override
    public void initialize(InputSplit split) throws IOException, InterruptedException {
        super.initialize(split);
        List<OpenFile> newFiles = new ArrayList<>();
        Schema schema = modelSchema;
        for (Path file : listFiles(split)) {
            DataSource source = DataFiles.open(file, new ReadRequest(options, schema, true));
            newFiles.add(new OpenFile(file.toUri(), source));
            schema = source.schema();
        }
        Checks.require(!newFiles.isEmpty(), "the split contains no data files");
        openFiles = newFiles;
        reset();
    }

    @Override
    public void initialize(Configuration conf, InputSplit split) throws IOException, InterruptedException {
        setConf(conf);
        initialize(split);
    }

    List<Path> listFiles(InputSplit split) {
        List<Path> files = new ArrayList<>();
        for (URI location : split.locations()) {
            Checks.require("file".equals(location.getScheme()), "%s is not a local file", location);
            files.add(Path.of(location));
        }
        return files;
    }

    /** Returns the encodings and label names, for saving with a model and for reading test data. */
    public Schema schema() {
        return getOpenFiles().get(0).source().schema();
    }

    /** Returns the class names. The list is empty for a regression, because DataVec treats its size as a class count. */
    @Override
    public List<String> getLabels() {
        return schema().isRegression() ? List.of() : schema().labelNames();
    }

    @Override
    public boolean hasNext() {
        return fileIndex < getOpenFiles().size();
    }

    @Override
    public List<Writable> next() {
        if (!hasNext()) {
            throw new NoSuchElementException("the reader is exhausted or closed; call reset()");
        }
        DataSource source = getOpenFiles().get(fileIndex).source();
        if (cursor == null) {
            cursor = source.cursor();
        }
        List<Writable> record = readRecord(source, cursor);
        if (++rowIndex == source.rows()) {
            source.requireEnd(cursor);
            closeCursor();
            fileIndex++;
            rowIndex = 0;
        }
        invokeListeners(record);
        return record;
    }

    @Override
    public Record nextRecord() {
        RecordMetaData origin = hasNext()
                ? new RecordMetaDataIndex(
                        rowIndex, getOpenFiles().get(fileIndex).location(), getClass())
                : null;
        return new org.datavec.api.records.impl.Record(next(), origin);
    }

    @Override
    public Record loadFromMetaData(RecordMetaData origin) {
        return loadFromMetaData(List.of(origin)).get(0);
    }

    /** Reads each file once, up to its last requested record. */
    @Override
    public List<Record> loadFromMetaData(List<RecordMetaData> origins) {
        Map<RecordMetaData, List<Writable>> recordsByOrigin = new HashMap<>();
        for (OpenFile file : getOpenFiles()) {
            Map<Long, RecordMetaData> requestedByRow = new HashMap<>();
            for (RecordMetaData origin : origins) {
                if (origin instanceof RecordMetaDataIndex index
                        && index.getURI().equals(file.location())) {
                    requestedByRow.put(index.getIndex(), origin);
                }
            }
            try (Cursor pass = file.source().cursor()) {
                for (long position = 0; position < file.source().rows() && !requestedByRow.isEmpty(); position++) {
                    List<Writable> record = readRecord(file.source(), pass);
                    if (requestedByRow.containsKey(position)) {
                        recordsByOrigin.put(requestedByRow.remove(position), record);
                    }
                }
            }
        }
        Checks.require(
                recordsByOrigin.keySet().containsAll(origins), "some of these records did not come from this reader");
        return origins.stream()
                .<Record>map(origin -> new org.datavec.api.records.impl.Record(recordsByOrigin.get(origin), origin))
                .toList();
    }

    private static List<Writable> readRecord(DataSource source, Cursor pass) {
        double[] inputs = new double[source.schema().inputs()];
        double[] label = source.newLabel();
        if (!pass.next(inputs, label)) {
            throw InputStreams.createChangedException(source.name());
        }
        List<Writable> record = new ArrayList<>(inputs.length + label.length);
        for (double value : inputs) {
            record.add(new DoubleWritable(value));
        }
        for (double value : label) {
            record.add(source.schema().isRegression() ? new DoubleWritable(value) : new IntWritable((int) value));
        }
        return record;
    }

    @Override
    public List<Writable> record(URI uri, DataInputStream in) {
        throw new UnsupportedOperationException("a file contains many records; use initialize and next");
    }

    @Override
    public void reset() {
        closeCursor();
        fileIndex = 0;
        rowIndex = 0;
    }

    @Override
    public boolean resetSupported() {
        return true;
    }

    /** Closes the current file. The reader has no further records until {@link #reset} is called. */
    @Override
    public void close() {
        closeCursor();
        fileIndex = Integer.MAX_VALUE;
    }

    private void closeCursor() {
        if (cursor != null) {
            cursor.close();
            cursor = null;
        }
    }

    @Override
    public void setConf(Configuration conf) {
        configuration = conf;
    }

    @Override
    public Configuration getConf() {
        return configuration;
    }

    private List<OpenFile> getOpenFiles() {
        return Objects.requireNonNull(openFiles, "call initialize first");
    }
}

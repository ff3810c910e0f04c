package io.github.randomfeatures.io;

import io.github.randomfeatures.data.LabelledData;
import io.github.randomfeatures.data.Schema;
import io.github.randomfeatures.internal.Checks;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.datavec.api.records.reader.RecordReader;
import org.datavec.api.records.reader.SequenceRecordReader;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;

/**
 * Reads data files in any supported format, or any DataVec reader.
 *
 * <p>Training data defines a {@link Schema}; test data and data to predict on are read against it. If a directory
 * contains two splits, the training split is read, and {@link #testSplit} returns the other. Ambiguous input is rejected
 * with an {@link io.github.randomfeatures.InvalidInputException} that names its location.
 */
public final class DataFiles {
    private DataFiles() {}

    /** Loads training data into memory. */
    public static LabelledData read(Path path) {
        return read(path, ReadOptions.defaults());
    }

    /** Loads training data into memory. */
    public static LabelledData read(Path path, ReadOptions options) {
        return open(path, options.denseRows()).load(options.dataType);
    }

    /** Loads test data into memory, encoded with {@code schema}. */
    public static LabelledData read(Path path, Schema schema, ReadOptions options) {
        return open(path, schema, options).load(options.dataType);
    }

    /** Loads training data from an initialised reader, whose records are treated as the rows of a table. */
    public static LabelledData read(RecordReader records, ReadOptions options) {
        return open(records, options.denseRows()).load(options.dataType);
    }

    /** Validates training data and infers its schema. The result can be loaded or streamed. */
    public static DataSource open(Path path, ReadOptions options) {
        return open(path, new ReadRequest(options, null, true));
    }

    /** Opens test data, encoded with {@code schema}. */
    public static DataSource open(Path path, Schema schema, ReadOptions options) {
        return open(path, new ReadRequest(options, schema, true));
    }

    /** Opens training data from an initialised reader, which the caller must close. */
    public static DataSource open(RecordReader records, ReadOptions options) {
        return open(records, new ReadRequest(options, null, true));
    }

    /** Opens test data from an initialised reader, encoded with {@code schema}. */
    public static DataSource open(RecordReader records, Schema schema, ReadOptions options) {
        return open(records, new ReadRequest(options, schema, true));
    }

    /** Opens data for prediction. Any labels in it are ignored, and its batches have none. */
    public static DataSource openUnlabelled(Path path, Schema schema, ReadOptions options) {
        return open(path, new ReadRequest(options, schema, false));
    }

    /**
     * Opens training series from an initialised reader, whose records are time steps with one value for each channel.
     *
     * @param labels gives one label for each sequence. If it is null, the label is the column that {@code options} names,
     *     or else the name of the directory of each file.
     */
    public static DataSource openSeries(
            SequenceRecordReader series, @Nullable RecordReader labels, ReadOptions options) {
        return openSeries(series, labels, new ReadRequest(options, null, true));
    }

    /** Opens test series from an initialised reader, with the channels and classes of {@code schema}. */
    public static DataSource openSeries(
            SequenceRecordReader series, @Nullable RecordReader labels, Schema schema, ReadOptions options) {
        return openSeries(series, labels, new ReadRequest(options, schema, true));
    }

    /** Opens series for prediction from an initialised reader. */
    public static DataSource openUnlabelledSeries(SequenceRecordReader series, Schema schema, ReadOptions options) {
        return openSeries(series, null, new ReadRequest(options, schema, false));
    }

    private static DataSource openSeries(
            SequenceRecordReader series, @Nullable RecordReader labels, ReadRequest request) {
        return SeriesData.open(SeriesFiles.open(series, labels, request), request);
    }

    /** Opens image files for prediction, in the order of {@code files}. They are decoded in parallel. */
    public static DataSource openImages(List<Path> files, Schema schema) {
        Checks.require(!files.isEmpty(), "there are no image files");
        return ImageData.open(
                files.stream().map(file -> new ImageData.LabelledFile(file, "")).toList(),
                files.get(0) + (files.size() > 1 ? " with the other files" : ""),
                List.of(),
                new ReadRequest(ReadOptions.defaults(), schema, false));
    }

    /** Returns whether {@code file} is a regular file with an image extension. */
    public static boolean isImage(Path file) {
        return ImageFile.isImage(file) && Files.isRegularFile(file);
    }

    /** Reads a delimited file of numbers as a DOUBLE matrix. It may have a header and a column of row names. */
    public static INDArray readMatrix(Path path, ReadOptions options) {
        Checks.require(Files.exists(path), "there is no file %s", path);
        Table table = CsvFormatReader.openTable(InputPath.create(path, options), new ReadRequest(options, null, false));
        return NumericTable.open(table).load(DataType.DOUBLE).rows().getFeatures();
    }

    /** Returns the test split, such as t10k-* files or a test subdirectory, of a directory that has a training split. */
    public static Optional<Path> testSplit(Path path) {
        FormatReader.Splits splits = FormatReaders.findSplits(path);
        return splits.training().flatMap(training -> splits.test());
    }

    private static DataSource open(RecordReader records, ReadRequest request) {
        return TableData.open(RecordTable.create(records, request), request);
    }

    static DataSource open(Path path, ReadRequest request) {
        return FormatReaders.open(path, request);
    }
}

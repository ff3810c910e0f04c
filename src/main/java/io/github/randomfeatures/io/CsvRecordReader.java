package io.github.randomfeatures.io;

import io.github.randomfeatures.data.Schema;
import io.github.randomfeatures.io.ReadOptions.Format;

/**
 * Reads delimited text, with its categories, dates and missing values encoded as numbers.
 */
public final class CsvRecordReader extends EncodedRecordReader {
    private static final long serialVersionUID = 1;

    public CsvRecordReader() {
        this(ReadOptions.defaults());
    }

    /** Creates a reader for training data. */
    public CsvRecordReader(ReadOptions options) {
        super(options.format(Format.CSV), null);
    }

    /** Creates a reader for test data, which is encoded with the training reader's {@code schema}. */
    public CsvRecordReader(Schema schema, ReadOptions options) {
        super(options.format(Format.CSV), schema);
    }
}

package io.github.randomfeatures.io;

import io.github.randomfeatures.data.Schema;
import io.github.randomfeatures.io.ReadOptions.Format;

/**
 * Reads LIBSVM files as dense records. The training file decides the first index and the width.
 */
public final class LibsvmRecordReader extends EncodedRecordReader {
    private static final long serialVersionUID = 1;

    public LibsvmRecordReader() {
        this(ReadOptions.defaults());
    }

    /** Creates a reader for training data. */
    public LibsvmRecordReader(ReadOptions options) {
        super(options.format(Format.LIBSVM), null);
    }

    /** Creates a reader for test data, which is encoded with the training reader's {@code schema}. */
    public LibsvmRecordReader(Schema schema, ReadOptions options) {
        super(options.format(Format.LIBSVM), schema);
    }
}

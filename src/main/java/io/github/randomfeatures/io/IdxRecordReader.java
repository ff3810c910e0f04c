package io.github.randomfeatures.io;

import io.github.randomfeatures.data.Schema;
import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.io.ReadOptions.Format;
import java.nio.file.Path;
import java.util.List;
import org.datavec.api.split.InputSplit;

/**
 * Reads IDX images, with bytes divided by 255, and the labels in the file beside them. Initialise it with the image file.
 */
public final class IdxRecordReader extends EncodedRecordReader {
    private static final long serialVersionUID = 1;

    public IdxRecordReader() {
        this(ReadOptions.defaults());
    }

    /** Creates a reader for training data. */
    public IdxRecordReader(ReadOptions options) {
        super(options.format(Format.IDX), null);
    }

    /** Creates a reader for test data, which is encoded with the training reader's {@code schema}. */
    public IdxRecordReader(Schema schema, ReadOptions options) {
        super(options.format(Format.IDX), schema);
    }

    @Override
    List<Path> listFiles(InputSplit split) {
        List<Path> files = super.listFiles(split);
        List<Path> images = files.size() == 1
                ? files
                : files.stream().filter(IdxNames::isImageFile).toList();
        Checks.require(images.size() <= 1, "the split contains several image files; specify one of %s", images);
        return images;
    }
}

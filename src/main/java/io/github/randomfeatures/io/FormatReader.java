package io.github.randomfeatures.io;

import io.github.randomfeatures.io.ReadOptions.Format;
import java.nio.file.Path;
import java.util.Optional;

/** Reads one data format. An implementation is stateless and is registered in {@link FormatReaders}. */
interface FormatReader {
    /** The training and test data of a directory. A directory may lack either. */
    record Splits(Optional<Path> training, Optional<Path> test) {
        static final Splits NONE = new Splits(Optional.empty(), Optional.empty());
    }

    /** Returns the value of {@link ReadOptions#format} that selects this reader without detection. */
    Format getFormat();

    /** Returns whether the name or content of {@code input}, which may be a directory, identifies this format. */
    boolean canRead(InputPath input, ReadRequest request);

    /** Validates {@code input} and returns its rows. */
    DataSource open(InputPath input, ReadRequest request);

    /** Returns the splits that {@code directory} contains in this format. Each is passed to {@link #open} later. */
    default Splits findSplits(Path directory) {
        return Splits.NONE;
    }

    /** Returns whether the format has columns that {@code --label}, {@code --ignore} and {@code --categorical} name. */
    default boolean hasNamedColumns() {
        return false;
    }
}

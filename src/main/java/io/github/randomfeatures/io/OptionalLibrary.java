package io.github.randomfeatures.io;

import io.github.randomfeatures.InvalidInputException;
import io.github.randomfeatures.internal.Checks;
import java.io.IOException;
import java.nio.file.Path;
import org.apache.commons.io.function.IOSupplier;

/** The Maven dependencies that only some files need. The command-line distribution includes all of them. */
enum OptionalLibrary {
    COMMONS_COMPRESS("bzip2 compression", "org.apache.commons:commons-compress"),
    XZ("xz compression", "org.tukaani:xz"),
    METADATA_EXTRACTOR("EXIF metadata", "com.drewnoakes:metadata-extractor"),
    WEBP("the WebP format", "com.twelvemonkeys.imageio:imageio-webp"),
    PNM("a Netpbm format", "com.twelvemonkeys.imageio:imageio-pnm");

    private final String feature;
    private final String coordinates;

    OptionalLibrary(String feature, String coordinates) {
        this.feature = feature;
        this.coordinates = coordinates;
    }

    /** Runs {@code action}, which uses this library to read {@code file}, and reports a missing library as such. */
    <T> T call(Path file, IOSupplier<T> action) throws IOException {
        try {
            return action.get();
        } catch (NoClassDefFoundError e) {
            throw (InvalidInputException) createMissingException(file).initCause(e);
        }
    }

    InvalidInputException createMissingException(Path file) {
        return Checks.createException("%s uses %s; add the dependency %s to read it", file, feature, coordinates);
    }
}

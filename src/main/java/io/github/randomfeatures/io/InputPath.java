package io.github.randomfeatures.io;

import io.github.randomfeatures.internal.Checks;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import org.apache.commons.io.FilenameUtils;
import org.jspecify.annotations.Nullable;

/** A file or directory that a {@link FormatReader} can read repeatedly, with the name that messages use for it. */
final class InputPath {
    private final Path path;
    private final String name;
    private final boolean isDirectory;
    private final ReadOptions options;
    private InputStreams.@Nullable Head head;

    private InputPath(Path path, String name, boolean isDirectory, ReadOptions options) {
        this.isDirectory = isDirectory;
        this.path = path;
        this.name = name;
        this.options = options;
    }

    /** A pipe can be read only once, so it is copied to a private temporary file that is deleted at exit. */
    static InputPath create(Path path, ReadOptions options) {
        int partCount = PartFiles.listParts(path).size();
        if (partCount > 0) {
            return new InputPath(path, path + " (" + partCount + " part files, concatenated)", false, options);
        } else if (Files.isRegularFile(path) || Files.isDirectory(path)) {
            return new InputPath(path, path.toString(), Files.isDirectory(path), options);
        }
        try (InputStream pipe = Files.newInputStream(path)) {
            Path copy = Files.createTempFile("randfeat", null);
            copy.toFile().deleteOnExit();
            try (OutputStream output = Files.newOutputStream(copy)) {
                pipe.transferTo(output);
            }
            return new InputPath(copy, path.toString(), false, options);
        } catch (IOException e) {
            throw InputStreams.translateException(path.toString(), e);
        }
    }

    /** Returns the path to pass to {@link InputStreams}. */
    Path getPath() {
        return path;
    }

    String getName() {
        return name;
    }

    /** Returns false for a directory of {@link PartFiles}, which {@link InputStreams#openText} reads as one file. */
    boolean isDirectory() {
        return isDirectory;
    }

    /** Returns the extension in lower case, ignoring a compression suffix: "csv" for {@code rows.CSV.gz}. */
    String getExtension() {
        return getExtension(path);
    }

    static String getExtension(Path path) {
        return FilenameUtils.getExtension(InputStreams.getFileName(path)
                .toLowerCase(Locale.ROOT)
                .replaceFirst(Compression.SUFFIX_PATTERN + "$", ""));
    }

    /** Returns the start of the decompressed text, which is cached. Throws for a directory or binary content. */
    InputStreams.Head readHead() {
        if (head == null) {
            Checks.require(!isDirectory(), "%s is a directory; specify a file in it", name);
            head = InputStreams.readHead(path, name, options);
        }
        return head;
    }
}

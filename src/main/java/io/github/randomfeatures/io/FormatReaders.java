package io.github.randomfeatures.io;

import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.io.FormatReader.Splits;
import io.github.randomfeatures.io.ReadOptions.Format;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** The registry of data formats. It selects the reader for a path and resolves a directory to one of its splits. */
final class FormatReaders {
    /** In detection order. The CSV reader accepts any text, so it is last. */
    private static final List<FormatReader> READERS = List.of(
            new IdxFormatReader(),
            new SeriesFormatReader(),
            new ImageFormatReader(),
            new ArffFormatReader(),
            new LibsvmFormatReader(),
            new CsvFormatReader());

    private FormatReaders() {}

    /** Opens a file, or a directory's training split. With a schema, a directory with two splits is ambiguous. */
    static DataSource open(Path path, ReadRequest request) {
        Checks.require(Files.exists(path), "there is no file or directory %s", path);
        Splits splits = findSplits(path);
        if (request.schema() != null && splits.training().isPresent()) {
            Checks.require(
                    splits.test().isEmpty(),
                    "%s has training and test rows; specify one split, such as %s",
                    path,
                    splits.test().orElse(path));
        }
        Optional<Path> split =
                request.schema() == null ? splits.training() : splits.training().or(splits::test);
        InputPath input = InputPath.create(split.orElse(path), request.options());
        FormatReader reader = selectReader(input, request);
        ReadOptions options = request.options();
        Checks.require(
                reader.hasNamedColumns() || request.schema() != null || !options.refersToColumns(),
                "%s is not a table, so it has no columns for --label, --ignore, --categorical, --group or --time to name",
                path);
        return reader.open(input, request);
    }

    /** Returns the splits of the first format that finds any in {@code path}. A file has none. */
    static Splits findSplits(Path path) {
        return READERS.stream()
                .map(reader -> Files.isDirectory(path) ? reader.findSplits(path) : Splits.NONE)
                .filter(splits -> !splits.equals(Splits.NONE))
                .findFirst()
                .orElse(Splits.NONE);
    }

    private static FormatReader selectReader(InputPath input, ReadRequest request) {
        Format format = request.format();
        return READERS.stream()
                .filter(reader -> format == null ? reader.canRead(input, request) : reader.getFormat() == format)
                .findFirst()
                .orElseThrow(() -> Checks.createException("%s is not in a supported format", input.getName()));
    }
}

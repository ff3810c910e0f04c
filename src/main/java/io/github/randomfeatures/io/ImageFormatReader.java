package io.github.randomfeatures.io;

import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.internal.text.CellParser;
import io.github.randomfeatures.io.ImageData.LabelledFile;
import io.github.randomfeatures.io.ReadOptions.Format;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds image files: in one subdirectory for each class or, for prediction, in any files and directories. */
final class ImageFormatReader implements FormatReader {
    private static final int MAX_DEPTH = 16;
    private static final Pattern TRAINING_NAME = compileSplitName("train(ing)?");
    private static final Pattern TEST_NAME = compileSplitName("test(ing)?");
    private static final Pattern VALIDATION_NAME =
            compileSplitName("val|valid|validate|validation|eval|evaluation|dev");

    /** Matches a keyword in any case with an optional prefix and suffix, as in seg_train or TrainingSet. */
    private static Pattern compileSplitName(String keywords) {
        return Pattern.compile(
                "(?i)(.*[-_. ])?(" + keywords + ")[-_. ]?(set|data|dataset|images|imgs|split|dir|\\d+)?");
    }

    @Override
    public Format getFormat() {
        return Format.IMAGES;
    }

    @Override
    public boolean canRead(InputPath input, ReadRequest request) {
        return input.isDirectory() || ImageFile.isImage(input.getPath());
    }

    @Override
    public Splits findSplits(Path directory) {
        Optional<Path> test = findSplit(directory, TEST_NAME).or(() -> findSplit(directory, VALIDATION_NAME));
        // Without a test split, a name such as freight_train is more likely to be a class.
        return new Splits(
                findSplit(directory, TRAINING_NAME)
                        .filter(split -> test.isPresent()
                                || !InputStreams.getFileName(split).matches("(?i).+train(ing)?")),
                test);
    }

    /** A split must contain subdirectories, which distinguishes it from a class named "train". */
    private static Optional<Path> findSplit(Path directory, Pattern namePattern) {
        List<Path> splits = listSubdirectories(directory).stream()
                .filter(split -> matches(namePattern, split)
                        && !listSubdirectories(split).isEmpty())
                .toList();
        Checks.require(
                splits.size() <= 1, "%s contains several splits of one kind; specify one of %s", directory, splits);
        // Extracting an archive into a directory of its own name nests the split twice.
        return splits.stream().findFirst().map(split -> {
            List<Path> nested = listSubdirectories(split);
            return nested.size() == 1 && matches(namePattern, nested.get(0)) ? nested.get(0) : split;
        });
    }

    @Override
    public DataSource open(InputPath input, ReadRequest request) {
        Path root = input.getPath();
        List<LabelledFile> files = new ArrayList<>();
        if (request.labelled()) {
            Checks.require(
                    input.isDirectory(),
                    "%s has no label; put images in a directory with a subdirectory for each class",
                    input.getName());
            requireClassNames(root);
            for (Path entry : InputStreams.listEntries(root)) {
                String label = Files.isDirectory(entry) ? CellParser.clean(InputStreams.getFileName(entry)) : null;
                walk(entry, 0).forEach(file -> files.add(new LabelledFile(file, label)));
            }
        } else {
            walk(root, 0).forEach(file -> files.add(new LabelledFile(file, "")));
        }
        List<LabelledFile> images = new ArrayList<>();
        List<String> skippedNames = new ArrayList<>();
        for (LabelledFile file : files) {
            if (!input.isDirectory() || (file.label() != null && ImageFile.isImage(file.path()))) {
                images.add(file);
            } else {
                skippedNames.add(InputStreams.getFileName(file.path()));
            }
        }
        Checks.require(
                !images.isEmpty(),
                "%s contains no IDX files, part files or %s",
                root,
                request.labelled()
                        ? "subdirectories of images, one for each class; specify a table by its file"
                        : "images");
        List<String> notes = skippedNames.isEmpty()
                ? List.of()
                : List.of(root + ": skipped " + CellParser.quoteAll(skippedNames) + " (not images"
                        + (request.labelled() ? " in a class directory)" : ")"));
        return ImageData.open(images, input.getName(), notes, request);
    }

    /** Rejects a directory whose subdirectories are splits, which would otherwise become the classes. */
    private static void requireClassNames(Path root) {
        List<Path> subdirectories = listSubdirectories(root);
        Checks.require(
                Stream.of(TRAINING_NAME, TEST_NAME, VALIDATION_NAME)
                                .filter(pattern -> subdirectories.stream().anyMatch(path -> matches(pattern, path)))
                                .count()
                        < 2,
                "the subdirectories of %s (%s) are named like splits, not classes; specify a directory with a"
                        + " subdirectory for each class",
                root,
                CellParser.quoteAll(
                        subdirectories.stream().map(InputStreams::getFileName).toList()));
    }

    private static Stream<Path> walk(Path path, int depth) {
        Checks.require(
                depth <= MAX_DEPTH, "%s is nested more than %d levels deep; check for a cyclic link", path, MAX_DEPTH);
        return Files.isDirectory(path)
                ? InputStreams.listEntries(path).stream().flatMap(entry -> walk(entry, depth + 1))
                : Stream.of(path);
    }

    private static List<Path> listSubdirectories(Path directory) {
        return InputStreams.listEntries(directory).stream()
                .filter(Files::isDirectory)
                .toList();
    }

    private static boolean matches(Pattern namePattern, Path path) {
        return namePattern.matcher(InputStreams.getFileName(path)).matches();
    }
}

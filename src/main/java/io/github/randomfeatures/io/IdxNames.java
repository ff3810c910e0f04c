package io.github.randomfeatures.io;

import io.github.randomfeatures.internal.Checks;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds IDX files by names such as {@code train-images-idx3-ubyte.gz} and {@code t10k-labels.idx1-ubyte}. */
final class IdxNames {
    private static final Pattern NAME = Pattern.compile(
            "(.*)(images|labels)[-._]idx\\d(?:[-._][a-z]+)??(?:" + Compression.SUFFIX_PATTERN + ")?",
            Pattern.CASE_INSENSITIVE);
    private static final Pattern TEST = Pattern.compile("(?!.*train).*(t10k|test).*");

    private IdxNames() {}

    static boolean isIdxFile(Path file) {
        return NAME.matcher(InputStreams.getFileName(file)).matches();
    }

    static boolean isImageFile(Path file) {
        Matcher parts = NAME.matcher(InputStreams.getFileName(file));
        return parts.matches() && parts.group(2).equalsIgnoreCase("images");
    }

    /** Returns whether {@code file} is named as in EMNIST, whose images are stored transposed. */
    static boolean isEmnist(Path file) {
        return toLowerCase(InputStreams.getFileName(file)).matches("(.*[^a-z])?emnist.*");
    }

    static boolean containsIdxFiles(Path directory) {
        return !listFiles(directory, "images").isEmpty()
                || !listFiles(directory, "labels").isEmpty();
    }

    /** Returns the image file of the test or training split. */
    static Optional<Path> findSplit(Path directory, boolean isTest) {
        List<Path> found = listFiles(directory, "images").entrySet().stream()
                .filter(entry -> isTest == TEST.matcher(entry.getKey()).matches())
                .map(Map.Entry::getValue)
                .toList();
        Checks.require(
                found.size() <= 1,
                "%s contains several data sets; specify one of the files %s",
                directory,
                found.stream().map(InputStreams::getFileName).toList());
        return found.stream().findFirst();
    }

    static Path findLabelFile(Path images, String name) {
        Matcher parts = NAME.matcher(InputStreams.getFileName(images));
        Path directory = Objects.requireNonNull(images.toAbsolutePath().getParent());
        return Optional.ofNullable(
                        parts.matches() ? listFiles(directory, "labels").get(toLowerCase(parts.group(1))) : null)
                .orElseThrow(() -> Checks.createException(
                        "%s has no labels beside it; X-images-idx3-ubyte needs a file X-labels-idx1-ubyte", name));
    }

    /** Returns the files of one role by their prefix. A file takes precedence over its compressed copy. */
    private static Map<String, Path> listFiles(Path directory, String role) {
        Map<String, Path> files = new TreeMap<>();
        // torchvision keeps its files one level down.
        Path raw = directory.resolve("raw");
        for (Path parent : Files.isDirectory(raw) ? List.of(directory, raw) : List.of(directory)) {
            InputStreams.listEntries(parent).stream()
                    .sorted(Comparator.comparing(
                            file -> InputStreams.getFileName(file).length()))
                    .forEach(file -> {
                        Matcher parts = NAME.matcher(InputStreams.getFileName(file));
                        if (parts.matches() && parts.group(2).equalsIgnoreCase(role) && Files.isRegularFile(file)) {
                            files.putIfAbsent(toLowerCase(parts.group(1)), file);
                        }
                    });
        }
        return files;
    }

    private static String toLowerCase(String text) {
        return text.toLowerCase(Locale.ROOT);
    }
}

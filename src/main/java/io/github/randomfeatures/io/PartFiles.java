package io.github.randomfeatures.io;

import io.github.randomfeatures.internal.Checks;
import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Pattern;

/** The output directory of a Spark or Hadoop job, whose part files are read as one text. */
final class PartFiles {
    private static final Pattern PART_NAME = Pattern.compile("part-(?:[mr]-)?(\\d{1,18})(?:[-.].*)?");
    private static final Pattern PARTITION_NAME = Pattern.compile("[^=]+=.*");

    private PartFiles() {}

    /** Returns the part files in numerical order, or an empty list if {@code path} is not such a directory. */
    static List<Path> listParts(Path path) {
        if (!Files.isDirectory(path)) {
            return List.of();
        }
        List<Path> entries = InputStreams.listEntries(path);
        for (Path entry : entries) {
            Checks.require(
                    !PARTITION_NAME.matcher(InputStreams.getFileName(entry)).matches()
                            || Files.isSymbolicLink(entry)
                            || listParts(entry).isEmpty(),
                    "%s is partitioned into directories such as %s, whose column is not in the files; write the table"
                            + " without partitionBy",
                    path,
                    entry.getFileName());
        }
        List<Path> parts = entries.stream()
                .filter(entry ->
                        PART_NAME.matcher(InputStreams.getFileName(entry)).matches()
                                && Files.isRegularFile(entry)
                                && !ImageFile.isImage(entry))
                .sorted(Comparator.comparingLong(PartFiles::parsePartIndex))
                .toList();
        Checks.require(
                parts.isEmpty() || !Files.exists(path.resolve("_temporary")),
                "%s contains _temporary, so the job that writes it has not finished",
                path);
        return parts;
    }

    private static long parsePartIndex(Path part) {
        return Long.parseLong(PART_NAME.matcher(InputStreams.getFileName(part)).replaceFirst("$1"));
    }

    /** Concatenates the parts. A line feed is added to a part whose last line is unterminated. */
    static Reader concatenate(List<Path> parts, Function<Path, Reader> opener) {
        Iterator<Path> remainingParts = parts.iterator();
        return new Reader() {
            private Reader current = Reader.nullReader();
            private char lastCharacter = '\n';

            @Override
            public int read(char[] buffer, int offset, int length) throws IOException {
                int count = current.read(buffer, offset, length);
                while (count < 0 && remainingParts.hasNext()) {
                    if (lastCharacter != '\n') {
                        buffer[offset] = '\n';
                        count = 1;
                    } else {
                        current.close();
                        current = opener.apply(remainingParts.next());
                        count = current.read(buffer, offset, length);
                    }
                }
                lastCharacter = count > 0 ? buffer[offset + count - 1] : lastCharacter;
                return count;
            }

            @Override
            public void close() throws IOException {
                current.close();
            }
        };
    }
}

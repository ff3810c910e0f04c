package io.github.randomfeatures.compatibility;

import java.io.IOException;
import java.nio.file.Path;
import org.nd4j.shade.jackson.databind.JsonNode;
import org.nd4j.shade.jackson.databind.ObjectMapper;

/** Locates the files that released versions wrote. These files are never regenerated. */
final class Fixtures {
    static final Path DIRECTORY = Path.of("src/test/resources/io/github/randomfeatures/compatibility");
    static final Path FORMAT_1 = DIRECTORY.resolve("format-1");

    private Fixtures() {}

    static JsonNode readJson(Path file) throws IOException {
        return new ObjectMapper().readTree(file.toFile());
    }
}

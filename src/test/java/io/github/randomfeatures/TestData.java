package io.github.randomfeatures;

import static org.junit.jupiter.api.Assumptions.assumeFalse;

import java.nio.file.Path;

/** Locates external data sets, whose directory is specified with {@code -Dtest.data=DIRECTORY}. */
public final class TestData {
    private TestData() {}

    /** Resolves a name such as {@code libsvm/heart_scale}, or skips the test if no directory is specified. */
    public static Path path(String name) {
        String directory = System.getProperty("test.data", "");
        assumeFalse(directory.isEmpty(), "needs -Dtest.data=DIRECTORY");
        return Path.of(directory, name);
    }
}

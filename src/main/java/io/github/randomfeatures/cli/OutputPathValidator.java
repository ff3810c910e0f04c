package io.github.randomfeatures.cli;

import io.github.randomfeatures.internal.AtomicFiles;
import io.github.randomfeatures.internal.Checks;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Validates an output path before a command starts its computation. */
final class OutputPathValidator {
    private OutputPathValidator() {}

    /**
     * @param file null if the option was not specified
     * @param otherPaths the command's other files and data names, which {@code file} must not overwrite
     */
    static void validatePath(String option, @Nullable Path file, @Nullable Object... otherPaths) throws IOException {
        if (file == null) {
            return;
        }
        AtomicFiles.checkWritable(file);
        for (Object other : otherPaths) {
            boolean isSameFile = other instanceof Path path
                    && file.toAbsolutePath()
                            .normalize()
                            .equals(path.toAbsolutePath().normalize());
            isSameFile |= other != null
                    && Files.exists(file)
                    && DataOptions.exists(other.toString())
                    && Files.isSameFile(file, Path.of(other.toString()));
            Checks.require(
                    !isSameFile, "%s %s would overwrite an input or another output; choose another name", option, file);
        }
    }
}

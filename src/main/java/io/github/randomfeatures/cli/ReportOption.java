package io.github.randomfeatures.cli;

import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The {@code --report} option, which writes an HTML report. */
final class ReportOption {
    @Option(names = "--report", paramLabel = "FILE.html", description = "Also write a report with charts.")
    private @Nullable Path file;

    @FunctionalInterface
    interface Page {
        void writeTo(Path file) throws IOException;
    }

    /** @param inputs the command's files or names of data, which the report must not replace */
    void validatePath(@Nullable Object... inputs) throws IOException {
        OutputPathValidator.validatePath("--report", file, inputs);
    }

    boolean isRequested() {
        return file != null;
    }

    void writeReport(Output output, Page page) throws IOException {
        if (file != null) {
            page.writeTo(file);
            output.printNote("Wrote %s", file);
        }
    }
}

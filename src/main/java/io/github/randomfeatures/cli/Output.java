package io.github.randomfeatures.cli;

import io.github.randomfeatures.Progress;
import io.github.randomfeatures.internal.Formats;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.nd4j.shade.jackson.core.JsonGenerator;
import org.nd4j.shade.jackson.core.JsonProcessingException;
import org.nd4j.shade.jackson.databind.JsonSerializer;
import org.nd4j.shade.jackson.databind.ObjectMapper;
import org.nd4j.shade.jackson.databind.PropertyNamingStrategies;
import org.nd4j.shade.jackson.databind.SerializerProvider;
import org.nd4j.shade.jackson.databind.module.SimpleModule;
import org.nd4j.shade.jackson.databind.ser.std.StdSerializer;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Writes results to standard output, as text or JSON, and notes and progress to standard error. */
final class Output {
    @Spec(Spec.Target.MIXEE)
    private CommandSpec command;

    @Option(names = "--json", description = "Print the result as one JSON object.")
    private boolean json;

    /** Prints one line of the text result, unless {@code --json} is set. */
    void printLine(String format, @Nullable Object... arguments) {
        if (!json) {
            getWriter().println(Formats.format(format, arguments));
            getWriter().flush();
        }
    }

    /** Prints a blank line and a table. The first column is aligned left, and the others right. */
    void printTable(List<List<String>> table) {
        StringBuilder format = new StringBuilder();
        for (int j = 0; j < table.get(0).size(); j++) {
            int width = 1;
            for (List<String> row : table) {
                width = Math.max(width, row.get(j).length());
            }
            format.append(j == 0 ? "%-" : "  %").append(width).append('s');
        }
        printLine("");
        table.forEach(row -> printLine(format.toString(), row.toArray()));
    }

    /** Prints {@code result} if {@code --json} is set. Records get snake_case keys, and NaN is null. */
    void printJson(Map<String, ?> result) {
        if (json) {
            ObjectMapper mapper = new ObjectMapper()
                    .setPropertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
                    .registerModule(new SimpleModule()
                            .addSerializer(Double.class, new NanAsNullSerializer())
                            .addSerializer(double.class, new NanAsNullSerializer())
                            .addSerializer(new EnumSerializer()));
            try {
                getWriter().println(mapper.writeValueAsString(result));
            } catch (JsonProcessingException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    /** Prints a note or warning to standard error. */
    void printNote(String format, @Nullable Object... arguments) {
        command.commandLine().getErr().println(Formats.format(format, arguments));
    }

    /** Runs a job under a progress bar, which is cleared before the result is printed. */
    <T> T withProgress(Function<Progress, T> job) {
        try (TerminalProgress progress =
                new TerminalProgress(command.commandLine().getErr())) {
            return job.apply(progress);
        }
    }

    boolean isJson() {
        return json;
    }

    /** Returns standard output, for a result too large to hold in memory. */
    PrintWriter getWriter() {
        return command.commandLine().getOut();
    }

    /** Serialises enum constants by their command-line names. */
    private static final class EnumSerializer extends StdSerializer<Enum<?>> {
        private static final long serialVersionUID = 1;

        EnumSerializer() {
            super(Enum.class, false);
        }

        @Override
        public void serialize(Enum<?> value, JsonGenerator out, SerializerProvider provider) throws IOException {
            out.writeString(Randfeat.formatEnum(value));
        }
    }

    private static final class NanAsNullSerializer extends JsonSerializer<Double> {
        @Override
        public void serialize(Double value, JsonGenerator out, SerializerProvider provider) throws IOException {
            if (value.isNaN()) {
                out.writeNull();
            } else {
                out.writeNumber(value);
            }
        }
    }
}

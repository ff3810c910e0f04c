package io.github.randomfeatures.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.nd4j.shade.jackson.databind.JsonNode;

class DemoCommandTest {
    @TempDir
    Path directory;

    @Test
    void separatesSpiralsAndWritesReport() throws IOException {
        Path report = directory.resolve("demo.html");
        JsonNode result =
                CommandRun.execute("demo", "--json", "--report", report).parseJson();
        assertThat(result.get("input_verdict").asText()).isEqualTo("overlapping");
        assertThat(result.get("verdict").asText()).isEqualTo("separable");
        assertThat(result.get("accuracy").asDouble()).isGreaterThan(0.99);
        assertThat(result.get("margin_lower").asDouble())
                .isPositive()
                .isLessThanOrEqualTo(result.get("delta").asDouble() / 2);
        assertThat(report).content().contains("of the random hyperplanes", "Certified accuracy against radius");
    }

    @Test
    void rejectsUnwritableReportBeforeTraining() {
        CommandRun run = CommandRun.execute("demo", "--report", directory.resolve("missing/demo.html"));
        run.assertRejected("there is no directory");
        assertThat(run.out()).isEmpty();
    }
}

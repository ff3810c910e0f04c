package io.github.randomfeatures.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.nd4j.shade.jackson.databind.JsonNode;

class CompareCommandTest {
    @TempDir
    Path outputDirectory;

    @Test
    void writesVerdictAsJsonAndHtml() throws IOException {
        Path csv = Files.write(
                outputDirectory.resolve("a&b.csv"),
                IntStream.range(0, 200)
                        .mapToObj(i -> i * 37 % 101 + "," + (i % 2 * 50 + i % 7) + (i % 2 == 0 ? ",no" : ",yes"))
                        .toList());
        CommandRun.execute("compare", csv, "--report", csv).assertRejected("would overwrite");
        Path report = outputDirectory.resolve("compare.html");
        JsonNode json = CommandRun.execute(
                        "compare", csv, "--width", 16, "--seeds", 2, "--steps", 30, "--report", report, "--json")
                .parseJson();
        assertThat(json.get("metric").asText()).isEqualTo("accuracy");
        assertThat(json.at("/verdict/outcome").asText())
                .as("40 test rows are too few")
                .isEqualTo("no-clear-difference");
        assertThat(json.at("/arms/1/name").asText()).isEqualTo("linear");
        assertThat(json.at("/arms/1/score/value").asDouble()).isEqualTo(1);
        assertThat(json.at("/provenance/test_rows").asInt()).isEqualTo(40);
        assertThat(report)
                .content()
                .contains(
                        "a&amp;b.csv",
                        json.at("/provenance/checksum").asText(),
                        json.at("/verdict/headline").asText());
    }

    @Test
    void reportsIncompleteWhenNoArmFinishes() {
        CommandRun run = CommandRun.execute(
                "compare", "moons", "--budget", 0.001, "--report", outputDirectory.resolve("none.html"));
        assertThat(run.status()).isZero();
        assertThat(run.out()).contains("No verdict yet", "The time budget left", "run it again with --budget");
    }

    @Test
    void rejectsInvalidOptions() {
        CommandRun.execute("compare", "moons", "--width", 0).assertRejected("widths");
        CommandRun.execute("compare", "moons", "--seeds", 0).assertRejected("--seeds");
        CommandRun.execute("compare", "moons", "--budget", -5).assertRejected("--budget");
        CommandRun.execute("compare", "moons", "--test", "parity:4").assertRejected("parity:4");
    }
}

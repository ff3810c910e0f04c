package io.github.randomfeatures.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.nd4j.shade.jackson.databind.JsonNode;

class LimitsCommandTest {
    @TempDir
    Path outputDirectory;

    @Test
    void reports820FeaturesForTenBitParities() throws IOException {
        JsonNode json = CommandRun.execute(
                        "limits", "parity:10", "--epsilon", 0.1, "--draws", 1, "--max-width", 512, "--json")
                .parseJson();
        assertThat(json.get("lower_bound").asInt()).isEqualTo(820);
        assertThat(json.at("/dimension/curve"))
                .isNotEmpty()
                .allSatisfy(point -> assertThat(point.at("/loss/mean").asDouble())
                        .isCloseTo((1 - point.get("rank").asDouble() / 1024) / 2, within(1e-9)));
    }

    @Test
    void readsCsvClassAndEscapesItsName() throws IOException {
        Path csv = Files.writeString(outputDirectory.resolve("a&b.csv"), "3,0,0\n0,3,0\n3,3,0\n");
        Path report = outputDirectory.resolve("limits.html");
        CommandRun run = CommandRun.execute("limits", csv, "--epsilon", 0.01, "--report", report);
        assertThat(run.out()).contains("needs at least 2 features", "3 hypotheses at 3 points");
        assertThat(report).content().contains("a&amp;b.csv needs at least 2 features", "<svg");
        assertThat(CommandRun.execute("limits", csv, "--sampled", "--json")
                        .parseJson()
                        .get("certified")
                        .asBoolean())
                .isFalse();
        CommandRun.execute("limits", csv, "--report", csv).assertRejected("would overwrite");
        CommandRun.execute("limits", csv, "--loss", "hinge").assertRejected("only the squared loss");
    }

    @Test
    void reportsZeroFeaturesForZeroClass() throws IOException {
        Path csv = Files.writeString(outputDirectory.resolve("zeros.csv"), "0,0\n0,0\n");
        JsonNode json = CommandRun.execute("limits", csv, "--json", "--report", outputDirectory.resolve("zeros.html"))
                .parseJson();
        assertThat(json.get("lower_bound").asInt()).isZero();
        assertThat(json.at("/dimension/estimate").asInt(-1)).isZero();
    }

    @Test
    void reportsReluBoundWithoutSampleSizeArtefacts() throws IOException {
        Path report = outputDirectory.resolve("relu.html");
        CommandRun run = CommandRun.execute("limits", "relu:32", "--draws", 1, "--max-width", 8, "--report", report);
        assertThat(run.out())
                .containsPattern("relu:32 needs at least [0-9]{3}(,[0-9]{3}){4} features")
                .doesNotContain("capped", "cover", "The rank");
        assertThat(report).content().doesNotContain("≤ 512", "≥ 512", "Greedy cover");
    }

    @Test
    void headlinesRequestedLoss() throws IOException {
        Path report = outputDirectory.resolve("hinge.html");
        CommandRun run = CommandRun.execute("limits", "parity:3", "--loss", "hinge", "--draws", 1, "--report", report);
        String headline = run.out().lines().findFirst().orElseThrow();
        assertThat(headline)
                .startsWith("parity:3 reached a hinge loss of 0.1 with")
                .doesNotContain("squared");
        assertThat(run.out()).contains("do not apply to the hinge loss", "The rank, 8, is an upper bound");
        assertThat(report).content().contains("parity:3 reached a hinge loss").doesNotContain("for any features");
        JsonNode json = CommandRun.execute("limits", "parity:3", "--loss", "zero-one", "--max-width", 2, "--json")
                .parseJson();
        assertThat(json.get("headline").asText()).contains("did not reach a 0/1 loss of 0.1 with up to 2 features");
        assertThat(json.get("lower_bound_loss").asText()).isEqualTo("squared");
    }

    @Test
    void rejectsInvalidArguments() {
        CommandRun.execute("limits", "parities").assertRejected("parity:BITS");
        CommandRun.execute("limits", "parity:4", "--epsilon", -1).assertRejected("epsilon");
        CommandRun.execute("limits", "parity:4", "--loss", "cubic").assertRejected("zero-one");
        CommandRun.execute("limits", "parity:4", "--sampled").assertRejected("CSV");
    }
}

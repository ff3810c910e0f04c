package io.github.randomfeatures.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.nd4j.shade.jackson.databind.JsonNode;

class SeparateCommandTest {
    @TempDir
    Path directory;

    private Path collinearFile;

    @BeforeEach
    void writeCollinearClasses() throws IOException {
        collinearFile = writeDataFile("x,kind\n0.5,low\n1.5,low\n3.5,\"mid, or so\"\n9.5,high\n7.5,high\n");
    }

    @Test
    void preservesRowNumbersOfSelectedClasses() throws IOException {
        JsonNode result = CommandRun.execute(
                        "separate", collinearFile, "--classes", "high,low", "--certificates", "--json")
                .parseJson();
        assertThat(result.get("verdict").asText()).isEqualTo("separable");
        assertThat(result.get("margin_lower").asDouble()).isBetween(3 - 1e-9, 3.0);
        assertThat(result.get("margin_upper").asDouble()).isBetween(3.0, 3 + 1e-9);
        assertThat(result.get("delta").asDouble()).isEqualTo(6);
        assertThat(result.get("closest_rows")).hasToString("[2,5]");
        assertThat(result.at("/one_vs_rest/0/hull_rows")).hasToString("[2,5]");
        assertThat(result.at("/one_vs_rest/0/hyperplane/normal/0").asDouble()).isCloseTo(-1, within(1e-12));
    }

    @Test
    void roundsPrintedBoundsOutwards() {
        assertThat(CommandRun.execute("separate", collinearFile, "--classes", "mid, or so,low")
                        .out())
                .contains("separable", "0.99999999 to 1.0000001", "between rows 2 and 3");
    }

    @Test
    void solvesMulticlassDataOneVsRest() throws IOException {
        JsonNode result =
                CommandRun.execute("separate", collinearFile, "--json").parseJson();
        assertThat(result.get("verdict").asText()).isEqualTo("overlapping");
        assertThat(result.get("delta").asDouble()).isEqualTo(2);
        assertThat(result.get("one_vs_rest").findValuesAsText("class")).containsExactly("high", "low", "mid, or so");
        assertThat(result.get("one_vs_rest").findValuesAsText("verdict"))
                .containsExactly("separable", "separable", "overlapping");
    }

    @Test
    void identifiesConflictingRows() throws IOException {
        Path file = writeDataFile("1 1:2 2:5\n-1 1:7\n-1 1:2 2:5\n");
        assertThat(CommandRun.execute("separate", file, "--classes", "-1,+1").out())
                .contains("overlapping", "between rows 1 and 3, which are equal");
    }

    @Test
    void separatesRayOnlyWithBiases() throws IOException {
        assertThat(runForVerdict("ray", "--width", 2000, "--max-bias", 0)).isEqualTo("overlapping");
        assertThat(runForVerdict("ray", "--width", 2000, "--max-bias", 0, "--scale", "none"))
                .isEqualTo("overlapping");
        assertThat(runForVerdict("ray", "--width", 2000, "--max-bias", 1)).isEqualTo("separable");
        assertThat(runForVerdict("ray", "--width", "200,200", "--max-bias", "0,1"))
                .isEqualTo("separable");
    }

    @Test
    void separatesRandomLabelsWithWideLayer() throws IOException {
        assertThat(runForVerdict("random-labels")).isEqualTo("overlapping");
        assertThat(runForVerdict("random-labels", "--width", 512)).isEqualTo("separable");
        assertThat(runForVerdict("random-labels", "--width", 512, "--threshold"))
                .isEqualTo("separable");
        assertThat(runForVerdict("random-labels", "--width", 512, "--budget", 0))
                .isEqualTo("undecided");
    }

    @Test
    void matchesGeometryOfTwoSegments() throws IOException {
        JsonNode geometry = CommandRun.execute(
                        "separate", collinearFile, "--classes", "low,high", "--geometry", "--max-bias", 24, "--json")
                .parseJson()
                .get("geometry");
        assertThat(geometry.get("covering_radius").asDouble()).isEqualTo(1.5);
        assertThat(geometry.at("/negative/covering_upper").asInt()).isEqualTo(1);
        assertThat(geometry.at("/positive/covering_upper").asInt()).isEqualTo(2);
        assertThat(geometry.at("/angular/gamma").asDouble()).isCloseTo(6, within(1e-9));
        assertThat(geometry.at("/difference_width/value").asDouble())
                .isCloseTo(
                        3 / Math.sqrt(2 * Math.PI),
                        within(4
                                * geometry.at("/difference_width/standard_error")
                                        .asDouble()));
    }

    @Test
    void usesFileRowNumbersInReport() throws IOException {
        Path file = writeDataFile("x,kind\n7,c\n1.5,<b>\n2.5,a\n1.5,a\n");
        Path reportFile = directory.resolve("report.html");
        CommandRun.execute("separate", file, "--classes", "a,<b>", "--report", reportFile, "--json")
                .parseJson();
        assertThat(reportFile).content().contains("Rows 2 and 4", "&lt;b&gt;").doesNotContain(directory.toString());
    }

    @Test
    void rejectsInvalidOptions() {
        CommandRun.execute("separate", collinearFile, "--classes", "low,top")
                .assertRejected("\"low,top\"", "\"high\", \"low\"");
        CommandRun.execute("separate", collinearFile, "--classes", "low,low").assertRejected("two different classes");
        CommandRun.execute("separate", collinearFile, "--width", 0).assertRejected("the width must be at least 1");
        CommandRun.execute("separate", collinearFile, "--width", 2_000_000_000)
                .assertRejected("memory", "smaller width");
        CommandRun.execute("separate", collinearFile, "--max-bias", 1).assertRejected("specify --width");
        CommandRun.execute("separate", collinearFile, "--width", 9, "--max-bias", "1,2")
                .assertRejected("one for each layer");
        CommandRun.execute("separate", collinearFile, "--report", collinearFile).assertRejected("would overwrite");
        CommandRun.execute("separate", collinearFile, "--geometry").assertRejected("--classes");
        CommandRun.execute("separate", collinearFile, "--label", "x", "--task", "regress")
                .assertRejected("not classes");
    }

    private static String runForVerdict(Object... arguments) throws IOException {
        Object[] commandLine = new Object[arguments.length + 2];
        commandLine[0] = "separate";
        commandLine[1] = "--json";
        System.arraycopy(arguments, 0, commandLine, 2, arguments.length);
        return CommandRun.execute(commandLine).parseJson().get("verdict").asText();
    }

    private Path writeDataFile(String content) throws IOException {
        return Files.writeString(Files.createTempFile(directory, "data", ""), content);
    }
}

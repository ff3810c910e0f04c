package io.github.randomfeatures.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.randomfeatures.random.RandomStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.nd4j.shade.jackson.databind.JsonNode;

/** The commands on series of unequal lengths, whose class is the frequency of a wave with a random phase. */
class SeriesCommandTest {
    @TempDir
    Path directory;

    private Path writeLongTable(String name, int seriesCount, int minLength, long seed) throws IOException {
        RandomStream random = RandomStream.of(seed);
        StringBuilder text = new StringBuilder("unit,tick,value,speed\n");
        for (int series = 0; series < seriesCount; series++) {
            double phase = random.nextDouble(0, 2 * Math.PI);
            for (int step = minLength + random.nextInt(20); step > 0; step--) {
                double value = Math.sin(phase + step * (series % 2 == 0 ? 0.3 : 0.9)) + 0.2 * random.nextGaussian();
                text.append("u" + series + "," + step + "," + (random.nextInt(20) == 0 ? "" : value)
                        + (series % 2 == 0 ? ",slow\n" : ",fast\n"));
            }
        }
        return Files.writeString(directory.resolve(name), text);
    }

    @Test
    void trainsOnALongTableAndPredictsLongerSeriesByIdentifier() throws IOException {
        Path model = directory.resolve("model.zip");
        JsonNode trained = CommandRun.execute(
                        "train",
                        writeLongTable("train.csv", 30, 30, 1),
                        "--series-id",
                        "unit",
                        "--time",
                        "tick",
                        "--width",
                        "1024",
                        "--out",
                        model,
                        "--json")
                .parseJson();
        List<String> lines = CommandRun.execute("predict", model, writeLongTable("test.csv", 4, 60, 2))
                .out()
                .lines()
                .toList();

        assertThat(trained.get("net").asText()).isEqualTo("series");
        assertThat(lines)
                .extracting(line -> line.replaceAll(",.*,", ","))
                .containsExactly("prediction,unit", "slow,u0", "fast,u1", "slow,u2", "fast,u3");
    }

    @Test
    void updatesWithLongerAndShorterSeries() throws IOException {
        Path model = directory.resolve("model.zip");
        Path sums = directory.resolve("model.sums");
        CommandRun.execute(
                        "train",
                        writeLongTable("train.csv", 20, 30, 1),
                        "--series-id",
                        "unit",
                        "--time",
                        "tick",
                        "--width",
                        "256",
                        "--out",
                        model,
                        "--sums",
                        sums,
                        "--json")
                .parseJson();

        assertThat(CommandRun.execute("update", model, writeLongTable("long.csv", 6, 60, 2), "--sums", sums)
                        .out())
                .contains("holds 26");
        assertThat(CommandRun.execute("update", model, writeLongTable("short.csv", 6, 8, 3), "--sums", sums)
                        .out())
                .contains("holds 32");
    }

    @Test
    void separatesSeriesAsReadAndAfterAConvolution() throws IOException {
        Path data = writeLongTable("train.csv", 20, 30, 1);
        JsonNode asRead = CommandRun.execute("separate", data, "--series-id", "unit", "--time", "tick", "--json")
                .parseJson();
        JsonNode convolved = CommandRun.execute(
                        "separate", data, "--series-id", "unit", "--time", "tick", "--width", "256", "--json")
                .parseJson();

        assertThat(asRead.get("columns").asInt()).isBetween(30, 49);
        assertThat(convolved.get("columns").asInt()).isEqualTo(256);
        assertThat(convolved.get("verdict").asText()).isEqualTo("separable");
    }

    @Test
    void comparesWithAOneDimensionalCnn() throws IOException {
        JsonNode result = CommandRun.execute(
                        "compare",
                        writeLongTable("train.csv", 30, 12, 1),
                        "--test",
                        writeLongTable("test.csv", 6, 25, 2),
                        "--series-id",
                        "unit",
                        "--time",
                        "tick",
                        "--width",
                        "8",
                        "--seeds",
                        "1",
                        "--steps",
                        "5",
                        "--json")
                .parseJson();

        assertThat(result.get("arms").findValuesAsText("name"))
                .contains("random conv", "learned CNN", "learned CNN + SVM");
        assertThat(result.get("notes").toString()).doesNotContain("failed");
    }
}

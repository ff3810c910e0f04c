package io.github.randomfeatures.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.github.randomfeatures.TestData;
import io.github.randomfeatures.random.RandomStream;
import io.github.randomfeatures.train.ModelFiles;
import io.github.randomfeatures.train.Predictor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.nd4j.shade.jackson.databind.JsonNode;

class TrainCommandTest {
    @TempDir
    Path folder;

    /** Customers leave if their spending is unusual for their plan. From row 1,000 on, some pause instead. */
    private Path customers(int startIndex, int endIndex) throws IOException {
        Stream<String> rows = IntStream.range(startIndex, endIndex).mapToObj(i -> {
            RandomStream random = RandomStream.of(1, i);
            double level = random.nextGaussian();
            boolean gold = random.nextInt(2) == 0;
            String fate = i >= 1000 && i % 3 == 0 ? "paused" : Math.abs(level) > 0.7 == gold ? "left" : "stayed";
            return String.join(",", fate, gold ? "gold" : "basic", Double.toString(Math.exp(3 * level)));
        });
        return Files.write(
                folder.resolve(startIndex + "-" + endIndex + ".csv"),
                Stream.concat(Stream.of("fate,plan,spent"), rows).toList());
    }

    private static CommandRun train(Object... arguments) {
        return CommandRun.execute(Stream.concat(Stream.of("train", "--label", "fate"), Arrays.stream(arguments))
                .toArray());
    }

    @Test
    void savesAModelThatEvaluatesAsReported() throws IOException {
        Path model = folder.resolve("model.zip");
        Path test = customers(300, 800);

        JsonNode result = train(customers(0, 300), "--test", test, "--out", model, "--json")
                .parseJson();

        assertThat(result.get("accuracy").asDouble()).isGreaterThan(0.95);
        assertThat(result.get("measured_on").asText()).isEqualTo("test");
        assertThat(result.get("net").asText()).isEqualTo("relu");
        assertThat(result.get("converged").asBoolean()).isTrue();
        assertThat(result.get("relative_gap").asDouble()).isBetween(0.0, 1e-3);
        assertThat(result.get("objective").asDouble()).isPositive();
        assertThat(result.get("fit_seconds").asDouble()).isPositive();
        JsonNode evaluated =
                CommandRun.execute("evaluate", model, test, "--json").parseJson();
        assertThat(evaluated.get("confusion")).isEqualTo(result.get("confusion"));
        assertThat(evaluated.get("log_loss")).isEqualTo(result.get("log_loss"));
    }

    @Test
    void saysWhatItChoseAndWhereItsFigureComesFrom() throws IOException {
        CommandRun run = train(customers(0, 302), "--width", 64, "--loss", "squared-hinge");
        assertThat(run.out())
                .contains(
                        "label \"fate\"", "relu, width 64", "squared-hinge, C = ", "least margin", "held out accuracy")
                .contains("on 60 rows", "actual \\ predicted");
    }

    @Test
    void warnsWhenTheSolverFallsShort() throws IOException {
        CommandRun run = train(
                customers(0, 100), "--width", 32, "--cost", 1e9, "--tolerance", 1e-12, "--loss", "squared", "--json");
        assertThat(run.parseJson().get("converged").asBoolean()).isFalse();
        assertThat(run.err()).contains("not converged", "lower the cost");
    }

    @Test
    void refusesBadInputAndKeepsTheOldModel() throws IOException {
        Path data = customers(0, 50);
        Path model = Files.writeString(folder.resolve("model.zip"), "old");
        train(data, "--out", folder.resolve("no/model.zip")).assertRejected("no directory");
        train(data, "--out", data).assertRejected("would overwrite");
        train(data, "--out", model, "--sums", model).assertRejected("would overwrite");
        train(data, "--out", model, "--width", 0).assertRejected("width must be at least 1");
        train(data, "--out", model, "--cost", "NaN").assertRejected("cost must be positive");
        train(data, "--out", model, "--loss", "huber").assertRejected("squared-hinge, hinge, squared, logistic");
        train(data, "--out", model, "--memory", "lots").assertRejected("such as 800m");
        train(data, "--out", model, "--memory", "1m").assertRejected("memory");
        train(data, "--out", model, "--test", folder.resolve("none.csv")).assertRejected("none.csv");
        train(customers(0, 1), "--out", model).assertRejected("class");
        assertThat(model).hasContent("old");
    }

    @Test
    void updatesEqualOneFitOnAllRows() throws IOException {
        Path model = folder.resolve("model.zip");
        Path sums = folder.resolve("model.sums");
        Path shard = folder.resolve("shard.sums");
        Path batch = folder.resolve("batch.zip");
        Object[] given = {
            "--net", "linear", "--scale", "none", "--cost", 2, "--loss", "squared", "--tolerance", 1e-12, "--json"
        };
        train(Stream.concat(Stream.of(customers(900, 1100), "--out", batch), Arrays.stream(given))
                        .toArray())
                .parseJson();
        train(Stream.concat(Stream.of(customers(900, 1000), "--out", model, "--sums", sums), Arrays.stream(given))
                        .toArray())
                .parseJson();

        CommandRun.execute("update", model, customers(1050, 1100), "--sums", shard, "--new", "--json")
                .parseJson();
        JsonNode updated = CommandRun.execute(
                        "update",
                        model,
                        customers(1000, 1050),
                        "--sums",
                        sums,
                        "--merge",
                        shard,
                        "--out",
                        model,
                        "--json")
                .parseJson();

        assertThat(updated.get("training_rows").asInt()).isEqualTo(200);
        double[] incremental =
                Predictor.of(ModelFiles.load(model)).predict(List.of("gold", 5)).scores();
        double[] whole =
                Predictor.of(ModelFiles.load(batch)).predict(List.of("gold", 5)).scores();
        assertThat(incremental).containsExactly(new double[] {whole[0], whole[2], whole[1]}, within(1e-6));
        CommandRun.execute("update", model, "--sums", sums, "--new").assertRejected("would discard");
        CommandRun.execute("update", model, "spirals", "--sums", sums).assertRejected("built-in set");
        CommandRun.execute("update", model, "--sums", sums, "--merge", sums).assertRejected("would overwrite");
    }

    @Test
    void readsSizes() {
        assertThat(Stream.of("3g", "1.5GB", "800MiB", "4096").map(new ByteSize()::convert))
                .containsExactly(3L << 30, 3L << 29, 800L << 20, 4096L);
    }

    @Test
    void tunesSvmguide1AsPublished() throws IOException {
        JsonNode result = CommandRun.execute(
                        "train",
                        TestData.path("libsvm/svmguide1"),
                        "--test",
                        TestData.path("libsvm/svmguide1.t"),
                        "--json")
                .parseJson();
        assertThat(result.get("accuracy").asDouble()).isGreaterThan(0.965);
    }
}

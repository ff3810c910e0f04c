package io.github.randomfeatures.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.randomfeatures.random.RandomStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.function.IntFunction;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UpdateCommandTest {
    private final RandomStream random = RandomStream.of(5);

    @TempDir
    Path directory;

    private Path model;
    private Path sums;

    @BeforeEach
    void resolvePaths() {
        model = directory.resolve("model.zip");
        sums = directory.resolve("model.sums");
    }

    /** The class is the sign of x, inverted with {@code flipProbability}. */
    private Path writeRows(int rowCount, double flipProbability, IntFunction<String> extraCell) throws IOException {
        StringBuilder text = new StringBuilder("x,extra,label\n");
        for (int i = 0; i < rowCount; i++) {
            double x = random.nextGaussian();
            boolean isPositive = (x > 0) != (random.nextDouble() < flipProbability);
            text.append(x + "," + extraCell.apply(i) + (isPositive ? ",up\n" : ",down\n"));
        }
        return Files.writeString(Files.createTempFile(directory, "rows", ".csv"), text);
    }

    private Path writeRows(int rowCount, double flipProbability) throws IOException {
        return writeRows(rowCount, flipProbability, i -> "0." + i % 7);
    }

    private void trainModel(Path data) throws IOException {
        CommandRun.execute(
                        "train",
                        data,
                        "--width",
                        30,
                        "--cost",
                        1,
                        "--scale",
                        "standard",
                        "--out",
                        model,
                        "--sums",
                        sums,
                        "--json")
                .parseJson();
    }

    private CommandRun updateModel(Object... arguments) {
        List<Object> command = new ArrayList<>(List.of("update", model, "--sums", sums, "--out", model, "--json"));
        command.addAll(List.of(arguments));
        return CommandRun.execute(command.toArray());
    }

    @Test
    void concurrentUpdatesKeepAllRows() throws Exception {
        trainModel(writeRows(50, 0));
        List<FutureTask<CommandRun>> updates = new ArrayList<>();
        for (int i = 0; i < 4; i++) {
            Path data = writeRows(30, 0);
            updates.add(new FutureTask<>(() -> updateModel(data)));
        }
        updates.forEach(update -> new Thread(update).start());
        List<Integer> rowCounts = new ArrayList<>();
        for (FutureTask<CommandRun> update : updates) {
            rowCounts.add(update.get().parseJson().get("training_rows").asInt());
        }
        assertThat(rowCounts).containsExactlyInAnyOrder(80, 110, 140, 170);
    }

    @Test
    void skipsRepeatedFilesAndRejectsStaleSums() throws IOException {
        Path training = writeRows(50, 0);
        trainModel(training);
        byte[] staleSums = Files.readAllBytes(sums);
        Path data = writeRows(5, 0);
        CommandRun run = updateModel(training, data, data);
        assertThat(run.parseJson().get("added_rows").asInt()).isEqualTo(5);
        assertThat(run.err()).contains("skipped 50 rows", "skipped 5 rows");

        byte[] updatedModel = Files.readAllBytes(model);
        Files.write(sums, staleSums);
        updateModel(writeRows(100, 0)).assertRejected("model.sums does not contain the 55 rows");
        assertThat(sums).hasBinaryContent(staleSums);
        Files.delete(sums);
        updateModel(data, "--new").assertRejected("would overwrite");
        assertThat(model).hasBinaryContent(updatedModel);
    }

    @ParameterizedTest
    @CsvSource({"0, 2.5", "no, yes", "north, south", "2024-01-31, 2024-03-15"})
    void rejectsNewValuesInAConstantColumn(String constant, String newValue) throws IOException {
        trainModel(writeRows(50, 0, i -> constant));
        assertThat(updateModel(writeRows(30, 0, i -> constant)).status()).isZero();
        updateModel(writeRows(30, 0, i -> i % 2 == 0 ? constant : newValue)).assertRejected("\"extra\"", "constant");
    }

    @ParameterizedTest
    @CsvSource({"false", "true"})
    void recalibratesAfterNoisierRows(boolean isMerged) throws IOException {
        trainModel(writeRows(100, 0));
        Path data = writeRows(3_000, 0.25);
        Path shard = directory.resolve("shard.sums");
        if (isMerged) {
            CommandRun.execute("update", model, data, "--sums", shard, "--new", "--json")
                    .parseJson();
        }
        (isMerged ? updateModel("--merge", shard) : updateModel(data)).parseJson();
        CommandRun run = CommandRun.execute("evaluate", model, writeRows(3_000, 0.25), "--json");
        assertThat(run.parseJson().get("calibration_error").asDouble()).isLessThan(0.05);
    }

    @Test
    void extendsTheTrainingRangeToTheNewRows() throws IOException {
        Path[] files = {directory.resolve("positive.csv"), directory.resolve("negative.csv")};
        for (int index = 0; index < files.length; index++) {
            StringBuilder text = new StringBuilder("x,y\n");
            for (int i = 0; i < 40; i++) {
                double x = random.nextDouble() - 100 * index;
                text.append(x + "," + 2 * x + "\n");
            }
            Files.writeString(files[index], text);
        }
        CommandRun.execute(
                        "train", files[0], "--task", "regress", "--net", "linear", "--cost", 100, "--out", model,
                        "--sums", sums, "--json")
                .parseJson();
        updateModel(files[1]).parseJson();
        CommandRun run = CommandRun.execute("evaluate", model, files[1], "--json");
        assertThat(run.parseJson().get("rmse").asDouble()).isLessThan(0.1);
        assertThat(CommandRun.execute("predict", model, files[1]).err()).isEmpty();
    }

    @Test
    void rejectsOversizedSumsBeforeWritingAnything() throws IOException {
        Path data = Files.writeString(directory.resolve("wide.svm"), "a 1:1 4000000:1\nb 2:1\n".repeat(10));
        CommandRun.execute("train", data, "--out", model, "--sums", sums).assertRejected("omit --sums");
        assertThat(List.of(model, sums)).noneMatch(Files::exists);
    }
}

package io.github.randomfeatures.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.github.randomfeatures.data.Column;
import io.github.randomfeatures.data.Column.Kind;
import io.github.randomfeatures.data.Schema;
import io.github.randomfeatures.train.LinearModels;
import io.github.randomfeatures.train.ModelFiles;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.io.StringWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.imageio.ImageIO;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.nd4j.shade.jackson.databind.JsonNode;

class PredictAndEvaluateTest {
    @TempDir
    Path directory;

    /** Returns a network that predicts the first class if a > b. */
    private static MultiLayerNetwork createClassifier(String... classes) {
        return LinearModels.createIdentityNetwork(Schema.classification(2, List.of(classes))
                .withTable(Schema.Table.of(List.of(
                        Column.of("a", Kind.NUMBER, 0),
                        Column.of("b", Kind.NUMBER, 0),
                        Column.of("y", Kind.LABEL, 0)))));
    }

    private Path saveModel(MultiLayerNetwork net) throws IOException {
        ModelFiles.save(net, directory.resolve("model.zip"));
        return directory.resolve("model.zip");
    }

    private Path writeCsv(String text) throws IOException {
        return Files.writeString(directory.resolve("rows.csv"), text);
    }

    @Test
    void predictWritesOneRowForEachInputRowWithThePredictionFirst() throws IOException {
        Path model = saveModel(LinearModels.addCalibration(createClassifier("-1", "+1")));
        CommandRun run = CommandRun.execute("predict", model, writeCsv("b,a\n1,0\n0,2\n"), "--scores");
        List<String> lines = run.out().lines().toList();
        assertThat(lines).hasSize(3);
        assertThat(lines.get(0)).isEqualTo("prediction,probability_-1,probability_+1,score_-1,score_+1");
        assertThat(lines.get(1)).startsWith("+1,").endsWith(",0.0,1.0");
        assertThat(lines.get(2)).startsWith("-1,");
        assertThat(Double.parseDouble(lines.get(2).split(",", -1)[1])).isCloseTo(0.9, within(1e-3));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            =1+1     | '=1+1
            @SUM(A1) | '@SUM(A1)
            +cmd     | '+cmd
            -2+3     | '-2+3
            ` =1`    | ' =1
            a;=1     | "a;=1"
            =A1,"x"  | "'=A1,""x""\"
            -1.5e3   | -1.5e3
            -        | -
            <=50K    | <=50K
            Zoë      | Zoë
            """)
    void escapesSpreadsheetFormulas(String label, String expected) throws IOException {
        Path model = saveModel(createClassifier(label, "other"));
        assertThat(CommandRun.execute("predict", model, writeCsv("a,b\n1,0\n")).out())
                .isEqualTo("prediction\n" + expected + "\n");
        JsonNode json = CommandRun.execute("predict", model, writeCsv("a,b\n1,0\n"), "--json")
                .parseJson();
        assertThat(json.at("/predictions/0/prediction").asText()).isEqualTo(label);
    }

    @Test
    void preservesRowOrderInCsvAndJson() throws IOException {
        Path model = saveModel(LinearModels.createNetwork(Schema.regression(2, 1), new double[] {1, 1}));
        List<String> sums = IntStream.range(0, 5_000).mapToObj(i -> i + ".5").toList();
        Path data = writeCsv(
                IntStream.range(0, sums.size()).mapToObj(i -> i + ",0.5\n").collect(Collectors.joining()));
        assertThat(CommandRun.execute("predict", model, data).out().lines().skip(1))
                .isEqualTo(sums);
        assertThat(CommandRun.execute("predict", model, data, data, "--json")
                        .parseJson()
                        .findValuesAsText("prediction"))
                .hasSize(2 * sums.size())
                .endsWith(sums.toArray(String[]::new));
    }

    @Test
    void regressionHasAColumnForEachTarget() throws IOException {
        Path model = saveModel(LinearModels.createNetwork(
                Schema.regression(2, List.of("sum", "gap")), new double[] {1, 1}, new double[] {1, -1}));
        assertThat(CommandRun.execute("predict", model, writeCsv("1,2\n5,0.5\n"))
                        .out())
                .isEqualTo("prediction_sum,prediction_gap\n3.0,-1.0\n5.5,4.5\n");
        JsonNode json = CommandRun.execute("evaluate", model, writeCsv("1,2,3,-1\n5,1,6,0\n"), "--json")
                .parseJson();
        assertThat(json.get("rmse").asDouble()).isCloseTo(2, within(1e-12));
        assertThat(json.at("/per_target/1/mae").asDouble()).isEqualTo(2);
    }

    @Test
    void predictTakesImageFilesAndNamesThem() throws IOException {
        Path model = saveModel(LinearModels.createIdentityNetwork(
                Schema.classification(2, List.of("left", "right")).withImageShape(1, 1, 2)));
        Path[] files = {directory.resolve("0.png"), directory.resolve("1.png")};
        for (int x = 0; x < 2; x++) {
            BufferedImage image = new BufferedImage(4, 2, BufferedImage.TYPE_INT_RGB);
            image.setRGB(3 * x, 0, 0xffffff);
            ImageIO.write(image, "png", files[x].toFile());
        }
        assertThat(CommandRun.execute("predict", model, files[1], files[0])
                        .out()
                        .lines())
                .containsExactly("prediction,file", "right," + files[1], "left," + files[0]);
    }

    @Test
    void writesNothingForInvalidInput() throws IOException {
        Path model = saveModel(createClassifier("x", "y"));
        Path out = Files.writeString(directory.resolve("out.csv"), "kept");
        Path invalidData = writeCsv("a,b\n1,2\n3,oops\n");
        CommandRun run = CommandRun.execute("predict", model, invalidData);
        run.assertRejected("rows.csv, line 3, column \"b\"", "oops");
        assertThat(run.out()).isEmpty();
        CommandRun.execute("predict", model, invalidData, "--out", out).assertRejected("line 3");
        assertThat(out).hasContent("kept");

        Path validData = writeCsv("a,b\n1,2\n");
        CommandRun.execute("predict", model, validData, "--out", validData).assertRejected("overwrite an input");
        CommandRun.execute("predict", validData, model).assertRejected("not a model");
        assertThat(CommandRun.execute("predict", model, validData, "--out", out).out())
                .isEmpty();
        assertThat(out).hasContent("prediction\ny");
    }

    @ParameterizedTest
    @ValueSource(strings = {"predict M D", "predict M D --json", "evaluate M D", "evaluate M D --json", "--version"})
    void failsIfStandardOutputCannotBeWritten(String command) throws IOException {
        Writer closed = Writer.nullWriter();
        closed.close();
        StringWriter err = new StringWriter();
        Map<String, Path> paths = Map.of("M", saveModel(createClassifier("x", "y")), "D", writeCsv("a,b,y\n1,2,x\n"));
        String[] arguments = Stream.of(command.split(" ", -1))
                .map(argument ->
                        paths.containsKey(argument) ? paths.get(argument).toString() : argument)
                .toArray(String[]::new);
        assertThat(Randfeat.run(closed, err, arguments)).isEqualTo(1);
        assertThat(err.toString()).containsOnlyOnce("incomplete");
    }

    @ParameterizedTest
    @ValueSource(chars = {0x1b, 0x07, 0x08, '\r', 0x7f, 0x9b, 0x202e})
    void escapesControlCharactersInEveryStream(char control) throws IOException {
        String label = "a" + control + "[31m";
        Path model = saveModel(createClassifier(label, "other"));
        Path data = writeCsv("a,b,y\n1,0,\"" + label + "\"\n0,1,other\n");
        for (CommandRun run : List.of(
                CommandRun.execute("predict", model, data, "--scores"),
                CommandRun.execute("predict", model, data, "--json"),
                CommandRun.execute("evaluate", model, data),
                CommandRun.execute("evaluate", model, data, "--json"),
                CommandRun.execute("evaluate", model, label),
                CommandRun.execute("evaluate", "--" + label, model, data))) {
            assertThat(run.out() + run.err()).contains("[31m").doesNotContain(String.valueOf(control));
        }
        JsonNode json = CommandRun.execute("predict", model, data, "--json").parseJson();
        assertThat(json.at("/predictions/0/prediction").asText()).isEqualTo(label);
        Path outputFile = directory.resolve("predictions.csv");
        CommandRun.execute("predict", model, data, "--out", outputFile);
        assertThat(Files.readString(outputFile)).contains(label);
    }

    @Test
    void evaluateReportsAccuracyAndConfusion() throws IOException {
        Path model = saveModel(createClassifier("0", "1"));
        Path data = writeCsv("y,a,b\n0.0,1,0\n1,0,1\n1,1,0\n+1,0,1\n");
        JsonNode json = CommandRun.execute("evaluate", model, data, "--json").parseJson();
        assertThat(json.get("accuracy").asDouble()).isEqualTo(0.75);
        assertThat(json.get("confusion").toString()).isEqualTo("[[1,0],[1,2]]");
        assertThat(json.at("/per_class/0/precision").asDouble()).isEqualTo(0.5);
        assertThat(json.get("log_loss").isNull()).isTrue();
        assertThat(CommandRun.execute("evaluate", model, data).out())
                .startsWith("accuracy 75.00% on 4 rows")
                .contains("actual \\ predicted  0  1");
    }

    @Test
    void countsRareUnknownClassAsErrorAndRejectsForeignLabels() throws IOException {
        Path model = saveModel(createClassifier("cat", "dog"));
        CommandRun run = CommandRun.execute(
                "evaluate", model, writeCsv("a,b,y\n1,0,cat\n0,1,dog\n0,1,dog\n0,1,fox\n"), "--json");
        assertThat(run.parseJson().get("accuracy").asDouble()).isEqualTo(0.75);
        assertThat(run.err()).contains("lacks their class: \"fox\"");
        CommandRun.execute("evaluate", model, writeCsv("a,b,y\n1,0,0\n0,1,1\n"))
                .assertRejected("\"0\", \"1\"", "\"cat\", \"dog\"");
        CommandRun.execute("evaluate", model, writeCsv("a,b\n1,0\n")).assertRejected("lacks the column \"y\"");
    }
}

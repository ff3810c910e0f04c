package io.github.randomfeatures.compatibility;

import static io.github.randomfeatures.compatibility.Fixtures.FORMAT_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.github.randomfeatures.cli.CommandRun;
import io.github.randomfeatures.train.ModelFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.nd4j.shade.jackson.databind.JsonNode;

/** Checks that model and sums files of format 1 give the predictions that the release which saved them gave. */
class SavedFilesTest {
    @TempDir
    Path outputDirectory;

    @ParameterizedTest
    @CsvSource({
        "guided, more-rows.csv",
        "bins, more-rows.csv",
        "ranks-two-layers, more-rows.csv",
        "regression, more-rows.csv",
        "updatable, more-rows.csv",
        "libsvm-logistic, rows.libsvm",
        "convolution, images"
    })
    void preservesPredictions(String modelName, String dataName) throws IOException {
        Path model = FORMAT_1.resolve(modelName + ".zip");
        JsonNode expected = readPredictions(modelName);
        assertContains(predictRows(model, dataName), expected);

        Path resavedModel = outputDirectory.resolve("model.zip");
        ModelFiles.save(MultiLayerNetwork.load(model.toFile(), false), resavedModel);
        assertContains(predictRows(resavedModel, dataName), expected);
    }

    @Test
    void addsRowsToSavedSums() throws IOException {
        Path sums = Files.copy(FORMAT_1.resolve("updatable.sums"), outputDirectory.resolve("model.sums"));
        Path model = outputDirectory.resolve("model.zip");
        JsonNode report = CommandRun.execute(
                        "update",
                        FORMAT_1.resolve("updatable.zip"),
                        FORMAT_1.resolve("more-rows.csv"),
                        "--sums",
                        sums,
                        "--out",
                        model,
                        "--json")
                .parseJson();

        assertThat(report.get("training_rows").asInt()).isEqualTo(140);
        JsonNode actual = predictRows(model, "more-rows.csv");
        JsonNode expected = readPredictions("updated");
        for (int rowIndex = 0; rowIndex < expected.size(); rowIndex++) {
            assertContains(
                    actual.get(rowIndex).get("scores"), expected.get(rowIndex).get("scores"));
        }
    }

    private static JsonNode readPredictions(String name) throws IOException {
        return Fixtures.readJson(FORMAT_1.resolve(name + ".json")).get("predictions");
    }

    private static JsonNode predictRows(Path model, String dataName) throws IOException {
        return CommandRun.execute("predict", model, FORMAT_1.resolve(dataName), "--scores", "--json")
                .parseJson()
                .get("predictions");
    }

    /** Compares numbers up to FLOAT rounding. Ignores file paths, and keys that only {@code actual} has. */
    private static void assertContains(JsonNode actual, JsonNode expected) {
        if (expected.isNumber()) {
            assertThat(actual.asDouble())
                    .isCloseTo(expected.asDouble(), within(1e-4 * (1 + Math.abs(expected.asDouble()))));
        } else if (expected.isArray()) {
            assertThat(actual).hasSameSizeAs(expected);
            for (int index = 0; index < expected.size(); index++) {
                assertContains(actual.get(index), expected.get(index));
            }
        } else if (expected.isObject()) {
            expected.fieldNames().forEachRemaining(key -> {
                if (!key.equals("file")) {
                    assertContains(actual.get(key), expected.get(key));
                }
            });
        } else {
            assertThat(actual).isEqualTo(expected);
        }
    }
}

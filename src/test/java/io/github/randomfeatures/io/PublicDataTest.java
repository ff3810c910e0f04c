package io.github.randomfeatures.io;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.randomfeatures.TestData;
import io.github.randomfeatures.data.Column.Kind;
import io.github.randomfeatures.data.Schema;
import io.github.randomfeatures.io.ReadOptions.Task;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Published files, read with no options and compared with a naive split of their lines. */
class PublicDataTest extends ReaderFixture {
    @ParameterizedTest
    @CsvSource({
        "sonar, 60, 2", "optdigits, 64, 10", "pendigits, 16, 10", "spambase, 57, 2", "magic, 10, 2",
        "letter, 16, 26", "shuttle, 9, 7", "adult, 108, 2", "abalone, 10, 0", "california, 8, 0"
    })
    void tables(String name, int inputCount, int classCount) throws IOException {
        Path file = TestData.path("tabular/" + name + "-train.csv");
        if (classCount == 0) {
            assertRejected(() -> DataFiles.open(file, DEFAULTS), "--task");
        }
        DataSource source = DataFiles.open(file, classCount == 0 ? DEFAULTS.task(Task.REGRESS) : DEFAULTS);
        Schema schema = source.schema();
        assertThat(schema.inputs()).isEqualTo(inputCount);
        assertThat(schema.labelNames()).hasSize(Math.max(1, classCount));
        assertThat(schema.columnNames(Kind.LEFT_OUT)).isEmpty();
        assertThat(source.rows()).isEqualTo(Files.readAllLines(file).size() - 1);

        Path testFile = file.resolveSibling(name + "-test.csv");
        List<String> lines = Files.readAllLines(testFile);
        double[][] rows = readRows(DataFiles.open(testFile, schema, DEFAULTS));
        assertThat(rows.length).isEqualTo(lines.size() - 1);
        for (int i = 0; i < rows.length; i += 17) {
            String[] cells = lines.get(i + 1).split(",", -1);
            for (int j = 0, offset = 0;
                    j < cells.length;
                    offset += schema.table().columns().get(j++).width()) {
                switch (schema.table().columns().get(j).kind()) {
                    case NUMBER -> assertThat(rows[i][offset]).isEqualTo(Double.parseDouble(cells[j]));
                    case LABEL ->
                        assertThat(rows[i][inputCount])
                                .isEqualTo(
                                        classCount == 0
                                                ? Double.parseDouble(cells[j])
                                                : schema.labelNames().indexOf(cells[j]));
                    default -> {}
                }
            }
        }
    }

    @ParameterizedTest
    @CsvSource({
        "heart_scale, heart_scale, 13, 270",
        "svmguide1, svmguide1.t, 4, 4000",
        "agaricus.txt.train, agaricus.txt.test, 126, 1611"
    })
    void libsvm(String training, String test, int inputCount, int testRows) throws IOException {
        Schema schema =
                DataFiles.open(TestData.path("libsvm/" + training), DEFAULTS).schema();
        Path file = TestData.path("libsvm/" + test);
        double[][] expected = new double[testRows][inputCount + 1];
        List<String> lines = Files.readAllLines(file);
        for (int i = 0; i < testRows; i++) {
            String[] tokens = lines.get(i).strip().split("[ :]", -1);
            expected[i][inputCount] = schema.labelNames().indexOf(tokens[0]);
            for (int t = 1; t < tokens.length; t += 2) {
                expected[i][Integer.parseInt(tokens[t]) - 1] = Double.parseDouble(tokens[t + 1]);
            }
        }
        assertThat(readRows(DataFiles.open(file, schema, DEFAULTS))).isDeepEqualTo(expected);
    }

    @Test
    void scikitLearnsFormatCases() {
        Path cases = TestData.path("libsvm/format-cases");
        double[][] rows = readRows(DataFiles.open(cases.resolve("svmlight_classification.txt"), DEFAULTS));
        assertThat(rows).hasDimensions(4, 22);
        assertThat(rows[3][1]).isEqualTo(1.234567890123456e10);
        assertRejected(
                () -> DataFiles.open(cases.resolve("svmlight_multilabel.txt"), DEFAULTS), "line 2", "several labels");
    }
}

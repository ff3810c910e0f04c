package io.github.randomfeatures.io;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.randomfeatures.data.Schema;
import io.github.randomfeatures.io.ReadOptions.Task;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.nd4j.linalg.api.buffer.DataType;

class LabelScanTest extends ReaderFixture {
    private static String createTable(String... labels) {
        return "x,y\n" + joinLines(labels.length, i -> i + ".5," + labels[i]);
    }

    private static String createLibsvmText(String... labels) {
        return joinLines(labels.length, i -> labels[i] + " 1:" + i + ".5");
    }

    @ParameterizedTest
    @CsvSource({
        "dog cat dog, cat dog, 1 0 1",
        "+1 -1 +1, -1 +1, 1 0 1",
        "0 1 1, 0 1, 0 1 1",
        "3 1 2, 1 2 3, 2 0 1",
        "1.0 2 1 2.00 -0 0, -0 1.0 2, 1 2 1 2 0 0",
        "10 2 700, 2 10 700, 1 0 2",
        "007 08 7, 007 7 08, 0 2 1",
        "1152921504606846978 1152921504606846977 5, 5 1152921504606846977 1152921504606846978, 2 1 0",
        "stay leave stay. ｌｅａｖｅ, leave stay, 1 0 1 0",
        "EU NA AS, AS EU NA, 1 2 0",
        "Mild None Mild, Mild None, 0 1 0"
    })
    void classesRetainTheirSpelling(String labels, String names, String indices) {
        for (String text : List.of(createTable(labels.split(" ", -1)), createLibsvmText(labels.split(" ", -1)))) {
            DataSource source = open(text);
            assertThat(String.join(" ", source.schema().labelNames())).isEqualTo(names);
            assertThat(Arrays.stream(readRows(source)).map(row -> "" + (int) row[1]))
                    .containsExactly(indices.split(" ", -1));
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {"x;y|0,5;1,5|1,5;2,5|1.5 2.5", "x;y|0,5;2.000|1,5;2|2 2000", "x\ty|0.5\t1,000|1.5\t20|20 1000"})
    void classesInALocalNotationAreNamedByTheirValues(String header, String first, String second, String names) {
        String text = String.join("\n", header, first, second);
        DataSource source = open(text, DEFAULTS.task(Task.CLASSIFY));
        assertThat(String.join(" ", source.schema().labelNames())).isEqualTo(names);
        assertThat(Arrays.stream(readRows(source)).map(row -> row[1])).containsExactlyInAnyOrder(0.0, 1.0);
        assertThat(readRows(openTest(text, source.schema()))).isDeepEqualTo(readRows(source));
    }

    @Test
    void streamsPartialLastBatch() {
        DataSource source = open("x,y\n" + joinLines(20_000, i -> i + ".5," + i), DEFAULTS.task(Task.REGRESS));
        List<Double> sums = new ArrayList<>();
        source.stream(DataType.DOUBLE)
                .forEachRemaining(batch -> sums.add(
                        batch.getFeatures().sub(batch.getLabels()).sumNumber().doubleValue()));
        assertThat(sums).containsExactly(8_192.0, 1_808.0);
    }

    @Test
    void ambiguousNumericLabelRequiresTask() {
        assertRejected(() -> open(createTable("0.5", "1")), "\"y\"", "fractions", "--task");
        assertThat(open(createTable("0.5", "1"), DEFAULTS.task(Task.CLASSIFY))
                        .schema()
                        .labelNames())
                .containsExactly("0.5", "1");
        assertThat(open("x,y\n" + joinLines(60, i -> i + ".5," + i % 20))
                        .schema()
                        .labelNames())
                .hasSize(20);
        String many = "x,y\n" + joinLines(60, i -> i + ".5," + i % 21);
        assertRejected(() -> open(many), "more than 20", "--task");
        assertThat(readRows(open(many, DEFAULTS.task(Task.REGRESS)))[22]).containsExactly(22.5, 1);
    }

    @Test
    void severalLabelsAreTargetsInTheOrderGiven() {
        DataSource source = open("a,x,b\n1,2.5,3\n4,5.5,6\n", DEFAULTS.label("b", "a"));
        assertThat(source.schema().labelNames()).containsExactly("b", "a");
        assertThat(readRows(source)[0]).containsExactly(2.5, 3, 1);
        assertThat(readRows(openTest("x,a,b\n7,8,9\n", source.schema()))[0]).containsExactly(7, 9, 8);
    }

    @Test
    void rejectsInvalidLabels() {
        assertRejected(() -> open(createTable("1", "1.0")), "only one class");
        assertRejected(() -> open(createTable("a", "", "b", "", "")), "line 3", "is missing", "--label");
        assertRejected(() -> open(createTable("0", "1", "0", "l", "1", "0")), "line 5", "a word among numeric labels");
        assertRejected(() -> open(createTable("1", "2", "x"), DEFAULTS.task(Task.REGRESS)), "line 4", "not a number");
        assertRejected(() -> open("x,name\n" + joinLines(30, i -> i + ".5,n" + i)), "--label");
    }

    @Test
    void testDataMayNameItsOwnLabelColumn() {
        Schema schema = open(createTable("p", "q")).schema();
        Path renamed = write("renamed.csv", "y,truth,x\np,q,1\n");
        assertThat(readRows(DataFiles.open(renamed, schema, DEFAULTS.label("truth")))[0])
                .containsExactly(1, 1);
        assertThat(readRows(DataFiles.open(renamed, schema, DEFAULTS.label("2")))[0])
                .containsExactly(1, 0);
        assertRejected(() -> DataFiles.open(renamed, schema, DEFAULTS.label("truht")), "--label");
        Schema headless = open("5,0\n7,1\n").schema();
        assertRejected(() -> DataFiles.open(write("moved.csv", "1,1\n"), headless, DEFAULTS.label("1")), "--label");
    }

    @Test
    void testDataKeepsTheTrainingClasses() {
        Schema schema = open(createTable("-1", "+1")).schema();
        assertThat(readRows(openTest(createTable("1.0"), schema))[0][1]).isEqualTo(1);
        assertRejected(() -> openTest(createTable("1", "0"), schema), "line 3", "not in the training data");
        assertThat(DataFiles.open(write("more.csv", createTable("1", "0")), schema, DEFAULTS.newClasses(true))
                        .schema()
                        .labelNames())
                .containsExactly("-1", "+1", "0");
    }

    @ParameterizedTest
    @CsvSource({"cat,dog,''", "cat,dog,NA", "0,1,?", "0,1,None", "0,1,."})
    void rowsWithMissingLabelAreSkippedAndCounted(String first, String second, String marker) {
        String cleanText = "x,c,y\n1,p," + first + "\n,q," + second + "\n3,p," + first + "\n";
        String text = cleanText + "90,other," + marker + "\nword,p," + marker + "\n";
        DataSource source = open(text);
        assertThat(source.schema()).isEqualTo(open(cleanText).schema());
        assertThat(readRows(source)).isDeepEqualTo(readRows(open(cleanText)));
        assertThat(String.join("\n", source.notes())).contains("skipped 2 rows", marker, "line 5");
        assertThat(readRows(openTest(text, source.schema()))).isDeepEqualTo(readRows(source));
        assertThat(open(createLibsvmText(first, marker, second)).rows()).isEqualTo(2);
    }

    @Test
    void rowsWithMissingTargetAreSkipped() {
        assertThat(readRows(open(createTable("1.5", "None", "2.5", "", "3"), DEFAULTS.task(Task.REGRESS))))
                .isDeepEqualTo(new double[][] {{0.5, 1.5}, {2.5, 2.5}, {4.5, 3}});
    }

    @Test
    void trailingZeroDistinguishesClassesOnlyIfBothSpellingsOccur() {
        ReadOptions classify = DEFAULTS.task(Task.CLASSIFY);
        DataSource source = open("x;y\n0,5;1,10\n1,5;1,1\n2,5;1,2\n", classify);
        assertThat(source.schema().labelNames()).containsExactly("1.1", "1.10", "1.2");
        assertThat(Arrays.stream(readRows(source)).map(row -> row[1])).containsExactly(1.0, 0.0, 2.0);

        Schema schema = open(createTable("1.1", "1.2"), classify).schema();
        assertThat(readRows(openTest(createTable("1.20"), schema))[0][1]).isEqualTo(1);
        assertRejected(() -> openTest(createTable("1.1", "1.10"), schema), "line 3", "not in the training data");
    }
}

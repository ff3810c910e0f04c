package io.github.randomfeatures.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.randomfeatures.data.Column.Kind;
import io.github.randomfeatures.data.RowBatch;
import io.github.randomfeatures.data.Schema;
import io.github.randomfeatures.inference.RecordEncoder;
import io.github.randomfeatures.linalg.Precision;
import io.github.randomfeatures.random.RandomStream;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TextColumnsTest extends ReaderFixture {
    private static String createWord(int index) {
        RandomStream random = RandomStream.of(index);
        char[] letters = new char[6];
        for (int position = 0; position < letters.length; position++) {
            letters[position] = (char) ('a' + random.nextInt(26));
        }
        return new String(letters);
    }

    private static String createSentence(int index) {
        return "the " + createWord(index) + " was sent to " + createWord(-index - 1);
    }

    private static String createTable(IntFunction<String> cell) {
        return "size,note,label\n"
                + joinLines(300, row -> row % 7 + "," + cell.apply(row) + "," + (row % 2 == 0 ? "a" : "b"));
    }

    private Kind detectKind(IntFunction<String> cell) {
        return open(createTable(cell)).schema().tableOrPlain().columns().get(1).kind();
    }

    @Test
    void distinguishesTextFromIdentifiersAndCategories() {
        assertThat(detectKind(TextColumnsTest::createSentence)).isEqualTo(Kind.TEXT);
        assertThat(detectKind(row -> createSentence(row / 3))).isEqualTo(Kind.TEXT);
        assertThat(detectKind(row -> row % 4 == 0 ? createSentence(row) : "")).isEqualTo(Kind.TEXT);
        assertThat(detectKind(row -> row % 30 == 0 ? "4.5" : createSentence(row)))
                .isEqualTo(Kind.TEXT);
        assertThat(detectKind(row -> "我喜欢北京的" + (char) (0x4e00 + row))).isEqualTo(Kind.TEXT);
        assertThat(detectKind(row -> createSentence(row % 9))).isEqualTo(Kind.CATEGORY);
        assertThat(detectKind(row -> createWord(row) + " " + createWord(-row))).isEqualTo(Kind.LEFT_OUT);
        assertThat(detectKind(
                        row -> new UUID(RandomStream.deriveSeed(1, row), RandomStream.deriveSeed(2, row)).toString()))
                .isEqualTo(Kind.LEFT_OUT);
    }

    @Test
    void optionsOverrideTheDetection() {
        DataSource codes = open(createTable(row -> "00" + row), DEFAULTS.text("note"));
        String sentences = createTable(TextColumnsTest::createSentence);

        assertThat(codes.schema().columnNames(Kind.TEXT)).containsExactly("note");
        assertThat(codes.notes()).anyMatch(note -> note.endsWith("read \"note\" as free text"));
        double[][] newRows = readRows(openUnlabelled("size,note\n1,0012\n1,12\n", codes.schema()));
        assertThat(newRows[0]).isNotEqualTo(newRows[1]);
        assertThat(open(sentences, DEFAULTS.maxTextInputs(50)).schema().inputs())
                .isEqualTo(51);
        assertThat(open(sentences, DEFAULTS.maxTextInputs(0)).schema().inputs()).isEqualTo(1);
        assertRejected(() -> open(sentences, DEFAULTS.text("note").categorical("note")), "--text", "--categorical");
    }

    @Test
    void sparseRowsDenseRowsAndRecordsHaveEqualInputs() {
        DataSource source = open(createTable(row -> row == 1 ? "NA" : createSentence(row)));
        Schema schema = source.schema();
        double[][] expected = Arrays.stream(readRows(source))
                .map(row -> Arrays.copyOf(row, schema.inputs()))
                .toArray(double[][]::new);

        assertThat(source.isSparse()).isTrue();
        try (Stream<RowBatch> batches = source.openBatches(Precision.DOUBLE)) {
            assertThat(Arrays.deepEquals(
                            RowBatch.concatenate(batches.toList())
                                    .inputs()
                                    .toMatrix(Precision.DOUBLE)
                                    .toArrays(),
                            expected))
                    .isTrue();
        }
        assertThat(new RecordEncoder(schema)
                        .encodeByPosition(List.of(2, createSentence(2)))
                        .inputs())
                .isEqualTo(expected[2]);
        assertThat(Arrays.copyOfRange(expected[1], 1, schema.inputs())).containsOnly(0);
    }

    @Test
    void denseLoadingLimitsTheNgramsAndAFitRejectsTextBeyondItsMemory() {
        String table = createTable(TextColumnsTest::createSentence);

        assertThat(DataFiles.read(write("dense.csv", table)).schema().countTextInputs())
                .isEqualTo(4096);
        assertThatThrownBy(() -> open(table).openRows(Precision.FLOAT, 1000))
                .hasMessageContainingAll("free text", "--ignore");
    }
}

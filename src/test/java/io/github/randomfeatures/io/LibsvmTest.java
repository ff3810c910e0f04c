package io.github.randomfeatures.io;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.randomfeatures.data.LabelledData;
import io.github.randomfeatures.data.RowBatch;
import io.github.randomfeatures.data.Schema;
import io.github.randomfeatures.internal.dl4j.NdArrays;
import io.github.randomfeatures.linalg.Precision;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.nd4j.linalg.dataset.DataSet;

class LibsvmTest extends ReaderFixture {
    private static final String CLEAN = "+1 1:0.5 3:-2\n-1\n-1 2:1e3\n";
    private static final double[][] ROWS = {{0.5, 0, -2, 1}, {0, 0, 0, 0}, {0, 1000, 0, 0}};

    @ParameterizedTest
    @ValueSource(
            strings = {
                CLEAN,
                "# a, b: c\n+1 1:0.5 3:-2 # 4:4\n-1#\n\n-1 2:1e3",
                "+1 qid:7 1:0.5 3:-2\n-1 qid:7\n-1 qid:8 2:1e3\n",
                "+1\t1:0.5  \t3:-2 \n -1 \n-1  2:1e3\n",
                "+1 1:0.5 2:0 3:-2\n-1 1:0 2:0.0\n-1 2:1e3\n",
                "+1 3:-2 1:.5\n-1\n-1 2:1000\n",
                "+1 0:0.5 2:-2\n-1\n-1 1:1e3\n",
                "\ufeff+1 1:0.5 3:-2\r\n-1\r\n-1 2:1e3\r\n\r\n"
            })
    void variantYieldsSameRows(String text) {
        assertThat(readRows(open(text))).isDeepEqualTo(ROWS);
        assertThat(readRows(DataFiles.open(write("packed.gz", gzip(text.getBytes(UTF_8))), DEFAULTS)))
                .isDeepEqualTo(ROWS);
    }

    @Test
    void modelDeterminesIndexBaseAndInputCount() {
        Schema fromZero = open("1 0:1 3:1\n2 1:1\n").schema();
        assertThat(readRows(openTest("2 1:5 2:6\n", fromZero))[0]).containsExactly(0, 5, 6, 0, 1);
        assertThat(readRows(openUnlabelled("1:5 2:6\n", fromZero))[0]).containsExactly(0, 5, 6, 0);
        assertThat(readRows(openTest("2\n1\n", fromZero))[0]).containsExactly(0, 0, 0, 0, 1);
    }

    @Test
    void countsIgnoredIndices() {
        DataSource test = openTest("+1 1:5 9:6\n", open(CLEAN).schema());
        assertThat(readRows(test)[0]).containsExactly(5, 0, 0, 1);
        assertThat(test.notes()).singleElement().asString().contains("ignored 1 values");
    }

    @Test
    void rejectsShiftedIndexBase() {
        assertThat(readRows(openTest("+1 0:9 3:5\n", open(CLEAN).schema()))[0]).containsExactly(0, 0, 5, 1);
        assertRejected(() -> openTest("+1 1:5\n-1 0:1 2:6\n", open(CLEAN).schema()), "line 2", "index 0");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            1 2:1 1:1 2:3              | repeats index 2
            1,2 1:1                    | several labels
            1 18446744073709551615:1   | above the limit
            1 4194305:1                | above the limit
            1 -1:1                     | integer index
            1 1.5:1                    | integer index
            1 :1                       | integer index
            1 1:                       | not a finite number
            1 1:nan                    | not a finite number
            1 1:1 7                    | index:value
            """)
    void rejectsInvalidRowWithLineNumber(String row, String cause) {
        assertRejected(() -> open("# comment\n" + CLEAN + row), "train.txt, line 5", cause);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void cachedAndReparsedEntriesAreEqual(int base) {
        int count = 3;
        Path file = write(
                "wide", joinLines(count, i -> "c" + i % 2 + " " + (1999 + base) + ":" + i + " " + (i + base) + ":7"));
        double[][] expected = new double[count][2001];
        for (int i = 0; i < count; i++) {
            expected[i][i] = 7;
            expected[i][1999] = i;
            expected[i][2000] = i % 2;
        }
        for (long maxCachedEntryCount : new long[] {0, 10, 1000}) {
            DataSource source =
                    LibsvmData.open(file, "wide", new ReadRequest(DEFAULTS, null, true), maxCachedEntryCount);
            assertThat(readRows(source)).isDeepEqualTo(expected);
            RowBatch entries =
                    source.openRows(Precision.DOUBLE, 1 << 20).iterator().next();
            assertThat(entries.inputs().getSparseRows()).isNotNull();
            DataSet dense = new DataSet(entries.inputs().toArray(Precision.DOUBLE), NdArrays.toArray(entries.labels()));
            assertThat(readRows(DataSource.of(new LabelledData(dense, source.schema()))))
                    .isDeepEqualTo(expected);
            assertThat(source.openRows(Precision.DOUBLE, 10)
                            .iterator()
                            .next()
                            .inputs()
                            .getSparseRows())
                    .isNull();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"+1 1:1\n", CLEAN + CLEAN})
    void rejectsFileModifiedBetweenPasses(String later) {
        DataSource source = LibsvmData.open(write("data", CLEAN), "data", new ReadRequest(DEFAULTS, null, true), 0);
        write("data", later);
        assertRejected(() -> source, "changed");
    }

    @Test
    void timesOfDayDoNotMakeATableLibsvm() {
        assertThat(open("2024-01-05 10:30,1.5,p\n2024-01-06 11:45,2.5,q\n")
                        .schema()
                        .table())
                .isNotNull();
    }

    @ParameterizedTest
    @ValueSource(strings = {"\t", " "})
    void zeroPaddedTimesAreNotPairs(String separator) {
        String text = "0 05:12 17:30\n1 09:45 17:31\n".replace(" ", separator);
        assertThat(readRows(open(text, DEFAULTS.label("1")))[1][0]).isEqualTo(9.75 / 24);
        assertThat(open("0 5:12 17:30\n1 9:45 17:31\n").schema().inputs()).isEqualTo(17);
    }

    @Test
    void blankLineBetweenUnlabelledRowsIsRowOfZeros() {
        Schema schema = open(CLEAN).schema();
        assertThat(readRows(openUnlabelled("1:5\n\n# comment\n\n2:6 3:7\n1:8\n\n", schema)))
                .isDeepEqualTo(new double[][] {{5, 0, 0}, {0, 0, 0}, {0, 0, 0}, {0, 6, 7}, {8, 0, 0}});
        assertThat(openUnlabelled("+1 1:5\n\n-1 2:6\n", schema).rows()).isEqualTo(2);
    }
}

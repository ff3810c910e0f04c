package io.github.randomfeatures.io;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Named.named;

import io.github.randomfeatures.data.Column;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** One table, as programs and people save it. */
class CsvFormsTest extends ReaderFixture {
    private static final String HEADER = "size,colour,weight,kind\n";
    private static final String BODY = """
            1.5,red,10,cat
            -2.25,blue,20,dog
            3.125e2,red,5,cat
            4,blue,7,dog
            """;
    private static final String CLEAN = HEADER + BODY;
    private static final double[][] ROWS = {
        {1.5, 0, 1, 10, 0}, {-2.25, 1, 0, 20, 1}, {312.5, 0, 1, 5, 0}, {4, 1, 0, 7, 1}
    };

    private static String prependRowNumbers(String format, int first) {
        return joinLines(
                4, i -> format.formatted(first + i) + BODY.lines().toList().get(i));
    }

    static Stream<Named<String>> forms() {
        return Stream.of(
                named("clean", CLEAN),
                named("semicolons", CLEAN.replace(',', ';')),
                named("tabs", CLEAN.replace(',', '\t')),
                named("bars", CLEAN.replace(',', '|')),
                named("runs of spaces", CLEAN.replace(",", "   ")),
                named("decimal commas", CLEAN.replace(',', ';').replace('.', ',')),
                named("decimal commas and no header", BODY.replace(',', ';').replace('.', ',')),
                named("decimal commas and tabs", CLEAN.replace(',', '\t').replace('.', ',')),
                named("quoted decimal commas", CLEAN.replaceAll("(-?\\d)\\.(\\w+)", "\"$1,$2\"")),
                named("every cell quoted", CLEAN.replaceAll("[^,\n]+", "\"$0\"")),
                named("separators and quotes in a cell", CLEAN.replace("red", "\"red, \"\"dark\"\"; matt\"")),
                named("line ends in a cell", CLEAN.replace("red", "\"red\r\nand\n\nwhite\"")),
                named("byte order mark", "\ufeff" + CLEAN),
                named("byte order mark and no header", "\ufeff" + BODY),
                named("CRLF", CLEAN.replace("\n", "\r\n")),
                named("CR", CLEAN.replace('\n', '\r')),
                named("a CR left in each last cell", CLEAN.replaceAll("(cat|dog)", "\"$1\r\"")),
                named("no last line end", CLEAN.strip()),
                named("blank rows", "\n" + CLEAN.replace("dog\n", "dog\n\n  \n,,,\n")),
                named("spaces round cells", CLEAN.replace(",", " , ").replace("\n", " \n ")),
                named("spaces round quotes", CLEAN.replace(",red,", ", \"red, dark\" ,")),
                named("trailing separators", CLEAN.replace("\n", ",\n")),
                named("title", "Pets, measured in 2024\n\n" + CLEAN),
                named("title padded by a spreadsheet", "Pets,,,\nExported by Ann,,,\n,,,\n" + CLEAN),
                named("comments", "# from the shelter\n" + CLEAN + "# end\n"),
                named("NumPy's header", "# " + CLEAN),
                named("no header", BODY),
                named(
                        "spaces and tabs for alignment",
                        CLEAN.replaceAll(",(?=\\w+\n)", "\t\t")
                                .replace(",", "  ")
                                .replaceFirst("\t\t", "\t")),
                named("repeated header", CLEAN.replace("3.125e2", HEADER + "3.125e2")),
                named(
                        "repeated quoted header after a byte order mark",
                        CLEAN.replace("3.125e2", "\ufeff" + HEADER.replaceAll("\\w+", "\"$0\"") + "3.125e2")),
                named("pandas' index", "," + HEADER + prependRowNumbers("%d,", 0)),
                named("pandas' index, read and saved again", "Unnamed: 0," + HEADER + prependRowNumbers("%d,", 0)),
                named("R's write.csv", "\"\"," + HEADER + prependRowNumbers("\"%d\",", 1)),
                named("R's write.table", HEADER + prependRowNumbers("\"%d\",", 1)));
    }

    @ParameterizedTest
    @MethodSource("forms")
    void variantYieldsRowsOfCleanFile(String text) {
        DataSource source = open(text);
        assertThat(readRows(source)).isDeepEqualTo(ROWS);
        assertThat(source.schema().labelNames()).containsExactly("cat", "dog");
        assertThat(source.schema().columnNames(Column.Kind.NUMBER))
                .containsExactly(
                        text.contains("size")
                                ? new String[] {"size", "weight"}
                                : new String[] {"column 1", "column 3"});
    }

    @ParameterizedTest
    @MethodSource("forms")
    void variantMatchesSchemaOfCleanFile(String text) {
        String training = text.contains("dark") || text.contains("white") ? text : CLEAN;
        assertThat(readRows(openTest(text, open(training).schema()))).isDeepEqualTo(ROWS);
    }

    @Test
    void detectsGzipAndRejectsTruncation() {
        byte[] packed = gzip(CLEAN.getBytes(UTF_8));
        assertThat(readRows(DataFiles.open(write("pets", packed), DEFAULTS))).isDeepEqualTo(ROWS);
        assertRejected(
                () -> DataFiles.open(write("cut.csv.gz", Arrays.copyOf(packed, packed.length - 9)), DEFAULTS),
                "cut.csv.gz",
                "truncated");
    }

    @Test
    void otherEncodingRequiresOption() {
        Charset windows = Charset.forName("windows-1252");
        Path legacy = write("legacy.csv", CLEAN.replace("dog", "épagneul").getBytes(windows));
        assertRejected(() -> DataFiles.open(legacy, DEFAULTS), "legacy.csv, line 3, column 4", "--encoding");
        assertThat(DataFiles.open(legacy, DEFAULTS.encoding(windows)).schema().labelNames())
                .containsExactly("cat", "épagneul");

        Path wide = write("wide.csv", CLEAN.getBytes(UTF_16));
        assertRejected(() -> DataFiles.open(wide, DEFAULTS), "--encoding");
        assertThat(readRows(DataFiles.open(wide, DEFAULTS.encoding(UTF_16)))).isDeepEqualTo(ROWS);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            ``                                | train.txt has no rows
            a,b,y                             | train.txt has no rows
            a,b,y/1,2,p/3,q/5,6,p/7,8,q       | line 3 has 2 cells
            a,b,y/1,2,p/3,4,4,q/5,6,p         | line 3 has 4 cells
            a,b,y/1,2,p/3,4,q/5,6,"p/7,8,q    | line 4: a quote is opened and never closed
            a;y/1.234;p/2.500;q               | line 2, column 1: "1.234" may have decimals or thousands
            a,y/"1,234",p/"2,500",q           | line 2, column 1: "1,234" may have decimals or thousands
            a;y/1,5;p/2,5;q/3.5;p             | line 4, column "a": "3.5" is not a number
            {"a": 1, "y": 0}/{"a": 2, "y": 1} | is JSON
            a,2,3,y/1,2,3,p/4,5,7,q/2,4,1,p   | --header or --no-header
            """)
    void rejectsMalformedOrAmbiguousInputWithLocation(String text, String message) {
        assertRejected(() -> open(text.replace('/', '\n')), message);
    }

    @Test
    void optionsResolveAmbiguity() {
        String text = "a;y\n1.234;p\n2.500;q\n";
        assertThat(readRows(open(text, DEFAULTS.decimalMark(',')))[0]).containsExactly(1234, 0);
        assertThat(readRows(open(text, DEFAULTS.decimalMark('.')))[0]).containsExactly(1.234, 0);
        assertThat(open("7,8,9\n1,2,0\n3,5,1\n", DEFAULTS.header(true)).rows()).isEqualTo(2);
        assertThat(readRows(open("1:p\n2:q\n", DEFAULTS.separator(':'))))
                .isDeepEqualTo(new double[][] {{1, 0}, {2, 1}});
    }

    @Test
    void readsMatrixWithoutLabel() {
        assertThat(DataFiles.readMatrix(write("m.csv", ",p,q\nfirst,1,-1\nsecond,0.5,2\n"), DEFAULTS)
                        .toDoubleMatrix())
                .isDeepEqualTo(new double[][] {{1, -1}, {0.5, 2}});
    }

    @Test
    void alignedNumbersBeforeTabAndQuotedNameAreSeparateColumns() {
        assertThat(readRows(open("18.0   8   3504.\t\"a b\"\n15.5   4   2372.\t\"c\"\n")))
                .isDeepEqualTo(new double[][] {{18, 8, 3504, 0}, {15.5, 4, 2372, 1}});
    }

    @Test
    void repeatedHeaderInTableOfWordsIsSkippedUnlessReordered() {
        String part = joinLines(20, i -> "c" + i % 3 + ",s" + i % 2 + ",k" + i % 4);
        String header = "colour,size,kind\n";
        assertThat(readRows(open(header + part + header + part))).isDeepEqualTo(readRows(open(header + part + part)));
        assertRejected(() -> open(header + part + "size,colour,kind\n" + part), "line 22", "another order");
    }

    @ParameterizedTest
    @ValueSource(ints = {30, 30_000})
    void unbalancedQuotesAreLiteralInTsvAndRejectedInCsv(int quoteRowIndex) {
        String text = "note,x,y\n"
                + joinLines(
                        quoteRowIndex + 20,
                        i -> (i == quoteRowIndex ? "\"best" : i == quoteRowIndex + 9 ? "5\"" : "plain") + "," + i
                                + ".5," + i % 2);
        DataSource source = open(text.replace(',', '\t'));
        assertThat(source.rows()).isEqualTo(quoteRowIndex + 20);
        assertThat(source.schema().table().columns().get(0).categories()).containsExactly("\"best", "5\"", "plain");
        assertRejected(() -> open(text), "line " + (quoteRowIndex + 2), "quote");
    }

    @Test
    void monthsAboveNumbersAreTitles() {
        assertThat(open("2024-01,2024-02,y\n1,2,p\n3,5,q\n").schema().columnNames(Column.Kind.NUMBER))
                .containsExactly("2024-01", "2024-02");
    }
}

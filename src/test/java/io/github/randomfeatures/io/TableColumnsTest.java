package io.github.randomfeatures.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.github.randomfeatures.data.Column;
import io.github.randomfeatures.data.Column.DateOrder;
import io.github.randomfeatures.data.Column.Kind;
import io.github.randomfeatures.data.RowBatch;
import io.github.randomfeatures.data.Schema;
import io.github.randomfeatures.internal.text.Cell;
import io.github.randomfeatures.internal.text.MissingValueMarkers;
import io.github.randomfeatures.linalg.Precision;
import io.github.randomfeatures.linalg.SparseRows;
import java.io.IOException;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.nd4j.shade.jackson.databind.ObjectMapper;

/** What a table's columns become, in training and at prediction. */
class TableColumnsTest extends ReaderFixture {
    private static final String CUSTOMERS = """
            id,age,plan,churned
            a1,30,basic,no
            b2,50,pro,yes
            c3,,basic,no
            d4,40,pro,no
            e5,40,pro,yes
            """;

    /** A table whose first column holds these cells. */
    private static String createTable(String... cells) {
        return "v,other,y\n" + joinLines(cells.length, i -> '"' + cells[i] + "\"," + (i + 0.5) + "," + i % 2);
    }

    private static double[] readInput(DataSource source, int index) {
        return Arrays.stream(readRows(source)).mapToDouble(row -> row[index]).toArray();
    }

    @ParameterizedTest
    @ValueSource(strings = {"", " ", "NA", "NaN", "?", "null", "#N/A", "None", ".", "-nan", "-nan(ind)"})
    void missingNumberIsImputedAndFlagged(String missing) {
        DataSource source = open(createTable("1", missing, "4"));
        assertThat(readInput(source, 0)).containsExactly(1, 2.5, 4);
        assertThat(readInput(source, 1)).containsExactly(0, 1, 0);
    }

    @Test
    void optionsExtendOrDisableMarkers() {
        assertThat(readInput(open(createTable("1", "-999", "-999.0", "NA", "4"), DEFAULTS.missingWords("-999")), 0))
                .containsExactly(1, 2.5, 2.5, 2.5, 4);
        assertThat(readInput(open(createTable("Europe", "null", "null"), DEFAULTS.defaultMissingWords(false)), 1))
                .containsExactly(0, 1, 1);
    }

    @ParameterizedTest
    @CsvSource({"true,false", "TRUE,False", "yes,no", "Y,N", "t,f"})
    void encodesBooleanAsOneInput(String truth, String falsehood) {
        DataSource source = open(createTable(truth, falsehood, truth));
        assertThat(source.schema().columnNames(Kind.BOOLEAN)).hasSize(1);
        assertThat(source.schema().inputs()).isEqualTo(2);
        assertThat(readInput(source, 0)).containsExactly(1, 0, 1);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            1,234.5 | 1234.5
            1 234.5 | 1234.5
            $12.50  | 12.5
            (7.5)   | -7.5
            −7.5    | -7.5
            7.5-    | -7.5
            12,34,567.5 | 1234567.5
            12.5%   | 0.125
            +.5E1   | 5
            16777217.25 | 16777217.25
            """)
    void numbersMayBeFormatted(String cell, double value) {
        assertThat(readInput(open(createTable("1.5", cell, "3")), 0)).containsExactly(1.5, value, 3);
    }

    @ParameterizedTest
    @ValueSource(strings = {"oops", "1d", "2f", "0x1F", "inf", "Infinity", "1e999", "1.2.3", "-"})
    void rejectsWordAmongNumbersWithLineNumber(String word) {
        assertRejected(() -> open(createTable("1", "2", word, "1", "2")), "train.txt, line 4, column \"v\"", word);
    }

    @ParameterizedTest
    @ValueSource(strings = {"%d.25 kg", "R$ %d.25", "CHF%d.25"})
    void amountsWithAUnitAreNotDroppedAsFreeText(String format) {
        String[] cells = new String[60];
        Arrays.setAll(cells, format::formatted);
        assertRejected(() -> open(createTable(cells)), "line 2", "not a number");
        Arrays.setAll(cells, i -> i % 2 == 0 ? i + ".5" : "under " + i);
        assertRejected(() -> open(createTable(cells)), "line 3", "not a number");
    }

    @Test
    void foldsCaseOfWordsButNotCodes() {
        DataSource source =
                open("v,y\nNew York,Yes\nnew york,no\nNEW YORK,yes\nAa,No\naa,YES\nAaBb,no\naabb,no\naa,no\n");
        assertThat(source.schema().table().columns().get(0).categories())
                .containsExactly("Aa", "AaBb", "New York", "aa", "aabb");
        assertThat(source.schema().labelNames()).containsExactly("Yes", "no");
        assertThat(readInput(source, 2)).containsExactly(1, 1, 1, 0, 0, 0, 0, 0);
        assertThat(readInput(source, 5)).containsExactly(0, 1, 0, 1, 0, 1, 1, 1);
    }

    @Test
    void repeatedNumbersAndWordsAreCategories() {
        Schema schema =
                open(createTable("2", "3", "5more", "2.0", "3", "5more")).schema();
        assertThat(schema.table().columns().get(0).categories()).containsExactly("2", "3", "5more");
        assertThat(open(createTable("7", "8", "9"), DEFAULTS.categorical("v"))
                        .schema()
                        .inputs())
                .isEqualTo(4);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            2024-02-01    | 2024-03-25
            2024/02/01    | 2024/03/25
            20240201      | 2024-03-25
            01.02.2024    | 25.03.2024
            01/02/2024    | 25/03/2024
            2/1/24        | 3/25/24
            1 Feb 2024    | 25-Mar-24
            February 1, 2024 | Mar 25, 2024
            Thursday, February 1, 2024 | Mon, 25 Mar 2024 00:00:00,000 GMT
            2024-02-01T01:00:00+01:00 | 2024-03-25 12:00 AM
            """)
    void encodesDatesAsEpochDays(String first, String second) {
        DataSource source = open(createTable(first, second));
        assertThat(readInput(source, 0))
                .containsExactly((double) LocalDate.of(2024, 2, 1).toEpochDay(), (double)
                        LocalDate.of(2024, 3, 25).toEpochDay());
    }

    @Test
    void encodesYearlyWeeklyAndDailyPhase() {
        double[][] rows = readRows(open(createTable("1970-01-01 06:00", "1970-01-08 06:00", "1971-01-01 12:00")));
        assertThat(rows[1][3]).as("a week later").isCloseTo(rows[0][3], within(1e-9));
        assertThat(rows[2][1]).as("a year later").isCloseTo(rows[0][1], within(1e-3));
        assertThat(rows[0][5]).as("the sine of six o'clock").isCloseTo(1, within(1e-9));
    }

    @Test
    void rejectsAmbiguousDateOrder() {
        String text = createTable("01/02/1970", "03/04/1970");
        assertRejected(() -> open(text), "line 2", "--dates");
        assertThat(readInput(open(text, DEFAULTS.dateOrder(DateOrder.MONTH_FIRST)), 0))
                .containsExactly(1, 62);
        assertRejected(() -> open(createTable("2024-01-05", "2024-02-30", "2024-03-01")), "line 3", "2024-02-30");
    }

    @Test
    void dateOrderComesFromModelOrFile() {
        Schema dayFirst = open(createTable("25/01/1970", "26/01/1970")).schema();
        assertThat(readInput(openTest(createTable("01/02/1970"), dayFirst), 0)).containsExactly(31);
        assertRejected(() -> openTest(createTable("01/02/1970", "01/25/1970"), dayFirst), "line 3");
        Schema yearFirst = open(createTable("1970-01-25", "1970-01-26")).schema();
        assertThat(readInput(openTest(createTable("01/02/1970", "01/25/1970"), yearFirst), 0))
                .containsExactly(1, 24);
        assertRejected(() -> openTest(createTable("01/02/1970"), yearFirst), "line 2", "--dates");
        assertRejected(() -> openTest(createTable("1970-01-02", "45000"), yearFirst), "line 3", "not a date");
    }

    @Test
    void rejectsTotalsRow() {
        assertRejected(() -> open(createTable("north", "south", "north", "Total")), "line 5", "totals");
        assertThat(open(createTable("men", "Total", "men", "Total")).rows()).isEqualTo(4);
    }

    @Test
    void omitsAndReportsIdentifiersAndFreeText() {
        DataSource source = open("customer_id,code,remark,year,x,y\n"
                + joinLines(60, i -> "%d,K%d,note %d,%d,%d.5,%d".formatted(7 * i, i, i % 55, 1950 + i, i, i % 2)));
        assertThat(source.schema().columnNames(Kind.NUMBER)).containsExactly("year", "x");
        assertThat(String.join("\n", source.notes()))
                .contains("the label is \"y\"", "left out \"customer_id\"", "left out \"code\", \"remark\"");
    }

    @Test
    void rowNumbersWithNoHeaderCannotLeakASortedLabel() {
        Schema schema =
                open(joinLines(60, i -> (i + 1) + "," + i % 7 + "," + i / 30)).schema();
        assertThat(schema.columnNames(Kind.LEFT_OUT)).containsExactly("column 1");
    }

    @Test
    void optionsSelectColumns() {
        Schema schema = open(CUSTOMERS, DEFAULTS.label("PLAN").ignored("2")).schema();
        assertThat(schema.labelNames()).containsExactly("basic", "pro");
        assertThat(schema.columnNames(Kind.LEFT_OUT)).containsExactly("id", "age");
        assertRejected(() -> open(CUSTOMERS, DEFAULTS.label("churn")), "no column \"churn\"", "\"churned\"");
    }

    @Test
    void constantColumnDoesNotAffectInputs() {
        Schema schema = open(createTable("3", "3")).schema();
        assertThat(readRows(openUnlabelled("v,other\n1000,2\n", schema))[0]).containsExactly(3, 2);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "id,age,plan,churned\nz,20,pro,yes",
                "id,age,plan,churned\nz,20,pro,",
                "plan,age\npro,20",
                "churned;Plan;extra;AGE\nmaybe;pro;1;20,0",
                "z,20,pro,yes",
                "z,20,pro",
                "20,pro"
            })
    void predictionMatchesColumnsByNameOrElseByPosition(String text) {
        assertThat(readRows(openUnlabelled(text, open(CUSTOMERS).schema())))
                .isDeepEqualTo(new double[][] {{20, 0, 0, 1}});
    }

    @Test
    void unseenCategoryIsMissingAndCounted() {
        DataSource source =
                openUnlabelled("age,plan\n1,gold\n1,\n1,gold\n", open(CUSTOMERS).schema());
        assertThat(readRows(source)[0]).containsExactly(1, 0, 0, 0).containsExactly(readRows(source)[1]);
        assertThat(source.notes()).singleElement().asString().contains("2 of 3 cells in \"plan\"");
    }

    @Test
    void singleColumnTableRetainsMissingRows() {
        Schema schema = open("x,y\n1,p\n3,q\n").schema();
        assertThat(readInput(openUnlabelled("x\n5\n\"\"\n\n7\n\n", schema), 0)).containsExactly(5, 2, 2, 7);
    }

    @Test
    void errorNamesAbsentColumn() {
        Schema schema = open(CUSTOMERS).schema();
        assertRejected(() -> openUnlabelled("id,age\nz,1\n", schema), "lacks the column \"plan\"");
        assertRejected(() -> openUnlabelled("1,pro,2,3,4\n", schema), "has 5 columns", "trained on 4");
    }

    @Test
    void schemaRoundTripsThroughJson() throws IOException {
        String text = "n;c;b;d;y\n1,5;x;yes;25/03/2024;p\n;;;;q\n2;z;no;01/02/2024;q\n";
        DataSource source = open(text);
        ObjectMapper json = NeuralNetConfiguration.mapper();
        Schema restored = json.readValue(json.writeValueAsString(source.schema()), Schema.class);
        assertThat(restored.table().columns().stream().map(Column::kind))
                .containsExactly(Kind.NUMBER, Kind.CATEGORY, Kind.BOOLEAN, Kind.DATE, Kind.LABEL);
        assertThat(restored).isEqualTo(source.schema());
        assertThat(readRows(openTest(text, restored))).isDeepEqualTo(readRows(source));
    }

    private static Column getFirstColumn(DataSource source) {
        return source.schema().table().columns().get(0);
    }

    @Test
    void naIsCategoryBesideSimilarCodesOrEmptyCells() {
        DataSource source = open(createTable("Europe", "NA", "", "Europe"));
        assertThat(getFirstColumn(source).categories()).containsExactly("Europe", "NA");
        assertThat(readInput(source, 1)).containsExactly(0, 1, 0, 0);
        assertThat(readInput(source, 2)).containsExactly(0, 0, 1, 0);
        assertThat(readInput(openTest(createTable("", "NA"), source.schema()), 1))
                .containsExactly(0, 1);
        assertThat(getFirstColumn(open(createTable("EU", "NA", "AS"))).categories())
                .contains("NA");
        assertThat(getFirstColumn(open(createTable("red", "NA", "blue"))).categories())
                .doesNotContain("NA");
        assertThat(getFirstColumn(open(createTable("EU", "NA", "AS"), DEFAULTS.missingWords("NA")))
                        .categories())
                .doesNotContain("NA");
        assertThat(getFirstColumn(open(createTable("Mild", "None", "Mild"))).categories())
                .contains("None");
    }

    @ParameterizedTest
    @CsvSource({
        "4611686018427387905,4611686018427387906,true",
        "4611686018427387905,4611686018427387906,false",
        "01,1,true",
        "1.1,1.10,true"
    })
    void codesWithEqualValuesRemainDistinct(String first, String second, boolean isSpecified) {
        DataSource source =
                open(createTable(first, second, second), isSpecified ? DEFAULTS.categorical("v") : DEFAULTS);
        assertThat(getFirstColumn(source).categories()).containsExactly(first, second);
        assertThat(readInput(source, 1)).containsExactly(0, 1, 1);
        assertThat(readInput(openTest(createTable(second, first), source.schema()), 1))
                .containsExactly(1, 0);
    }

    @Test
    void longCodesMatchExactlyOrByRoundedNameOfEarlierModels() {
        MissingValueMarkers markers = new MissingValueMarkers(List.of());
        Column column = Column.ofCategories("v", List.of("4611686018427387905", "1.2345678901234568E+18"));
        assertThat(Stream.of(4611686018427387905L, 4611686018427387906L, 1234567890123456789L)
                        .map(code -> column.findIndicatorIndex(Cell.fromValue(code, markers, ""))))
                .containsExactly(0, -1, 1);
    }

    @Test
    void codesAmongWordsRemainDistinct() {
        assertThat(getFirstColumn(open(createTable("01", "1", "A", "01", "1", "A")))
                        .categories())
                .containsExactly("01", "1", "A");
    }

    @Test
    void timesMonthsAndIntegerDatesAreNumeric() {
        assertThat(Arrays.copyOf(readRows(open(createTable("6:00", "18:00")))[0], 3))
                .containsExactly(new double[] {0.25, 1, 0}, within(1e-12));
        assertThat(readInput(open(createTable("1970-02", "1971-01")), 0)).containsExactly(31, 365);
        String integerDates = createTable("19700201", "19710101");
        assertThat(readInput(open(integerDates.replace("v,", "orderDate,")), 0)).containsExactly(31, 365);
        assertThat(readInput(open(integerDates), 0)).containsExactly(19700201, 19710101);
        assertThat(getFirstColumn(open(createTable("2010-11", "2011-12", "2012-13")))
                        .kind())
                .isEqualTo(Kind.CATEGORY);
        assertRejected(() -> open(createTable("2024-01-05", "13:45", "2024-01-06")), "line 3", "a time without a date");
    }

    @ParameterizedTest
    @CsvSource({
        "rownames, 3, false, LEFT_OUT", "row.names, 3, false, LEFT_OUT", "PassengerId, 3, false, LEFT_OUT",
        "case, 1, false, LEFT_OUT", "specimen, 1, true, LEFT_OUT", "X, 3, true, LEFT_OUT",
        "voltage, 1, false, NUMBER", "dose_mg, 1, true, NUMBER", "year, 1, true, NUMBER"
    })
    void increasingIntegersAreIdentifiersByTitleOrInFileSortedByLabel(
            String title, int step, boolean isSorted, Kind expected) {
        String text = title + ",other,y\n"
                + joinLines(60, i -> (1 + step * i) + "," + i % 7 + "," + (isSorted ? i / 30 : i % 2));
        assertThat(getFirstColumn(open(text)).kind()).isEqualTo(expected);
    }

    @Test
    void predictionRetainsRowsOfEmptyCells() {
        Schema schema = open("a,b,y\n1,2,p\n3,6,q\n").schema();
        assertThat(readInput(openUnlabelled("a,b\n,\n5,5\n\n,\n7,7\n", schema), 0))
                .containsExactly(2, 5, 2, 7);
        assertThat(readInput(openUnlabelled(",\n5,5\n", schema), 0)).containsExactly(2, 5);
    }

    @Test
    void thousandsOfCategoriesAreAllRetainedAsSparseRows() {
        String text =
                "town,x,a,b\n" + joinLines(3_000, i -> (i == 5 ? "" : "t" + i / 2) + "," + i % 3 + "," + i + "," + -i);
        DataSource source = open(text, DEFAULTS.label("a", "b"));
        assertThat(getFirstColumn(source).categories()).hasSize(1_500);
        double[][] expected = readRows(source);
        try (Stream<RowBatch> batches = source.openBatches(Precision.DOUBLE)) {
            RowBatch batch = RowBatch.concatenate(batches.toList());
            SparseRows entries = batch.inputs().getSparseRows();
            assertThat(entries.getEntryCount()).isEqualTo(5_000);
            for (int rowIndex = 0; rowIndex < expected.length; rowIndex++) {
                double[] row = new double[1_504];
                entries.readRow(rowIndex, row);
                System.arraycopy(batch.labels().getRow(rowIndex), 0, row, 1_502, 2);
                assertThat(row).isEqualTo(expected[rowIndex]);
            }
        }
    }
}

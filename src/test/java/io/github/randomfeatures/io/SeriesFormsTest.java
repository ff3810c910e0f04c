package io.github.randomfeatures.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.randomfeatures.InvalidInputException;
import io.github.randomfeatures.data.InputKind;
import io.github.randomfeatures.data.Labels;
import io.github.randomfeatures.data.Schema;
import io.github.randomfeatures.internal.dl4j.NdArrays;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.datavec.api.records.reader.RecordReader;
import org.datavec.api.records.reader.impl.collection.CollectionRecordReader;
import org.datavec.api.records.reader.impl.csv.CSVSequenceRecordReader;
import org.datavec.api.split.CollectionInputSplit;
import org.datavec.api.writable.Text;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.nd4j.linalg.api.buffer.DataType;

/** Every layout of the same three series gives the same rows. In the sources, a slash separates lines. */
class SeriesFormsTest {
    private static final double NAN = Double.NaN;
    private static final ReadOptions SERIES = ReadOptions.defaults().format(ReadOptions.Format.SERIES);
    private static final double[][] ONE_CHANNEL = {{1.5, 2.5, 0.5, 4.5}, {5.5, NAN, 7.5, 6.5}, {9.5, 8.5, NAN, NAN}};
    private static final double[][] TWO_CHANNELS = {{1, 2, 3, 4, 5, 6}, {7, 8, NAN, 9, 10, NAN}};

    @TempDir
    Path directory;

    private Path write(String name, String text) throws IOException {
        Path file = directory.resolve(name);
        Files.createDirectories(file.getParent());
        return Files.writeString(file, text.replace('/', '\n').replace('>', '\t') + "\n");
    }

    private static double[][] readRows(DataSource source) {
        return NdArrays.asMatrix(source.iterator(100, DataType.DOUBLE).next().getFeatures())
                .toArrays();
    }

    private static List<String> readLabels(DataSource source) {
        return Arrays.stream(Labels.classes(source.load(DataType.DOUBLE).rows()))
                .mapToObj(source.schema().labelNames()::get)
                .toList();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            a.ts   | # note/@problemName a/@equalLength false/@classLabel true 1 2/@data/1.5,2.5,0.5,4.5:1/5.5,?,7.5,6.5:2/9.5,8.5:1
            a.ts   | @timeStamps true/@classLabel true 1 2/@data/(0,1.5),(1,2.5),(2,0.5),(3,4.5):1/(0,5.5),(1,NaN),(2,7.5),(3,6.5):2/(12:00,9.5),(12:01,8.5):1
            a.tsv  | 1>1.5>2.5>0.5>4.5/2>5.5>NaN>7.5>6.5/1>9.5>8.5>NaN>NaN
            a.txt  | `  1.0000000e+00  1.5 2.5  0.5 4.5/  2.0000000e+00 5.5 NaN 7.5 6.5/ 1.0000000e+00 9.5 8.5`
            a.csv  | 1.5,2.5,0.5,4.5,1/5.5,,7.5,6.5,2/9.5,8.5,1
            a.csv  | 1;1,5;2,5;0,5;4,5/2;5,5;;7,5;6,5/1;9,5;8,5;;
            a.csv  | Export 2024/id,t1,t2,t3,t4,kind/a,1.5,2.5,0.5,4.5,1/b,5.5,,7.5,6.5,2/c,9.5,8.5,,,1
            a.csv  | label,0,1,2,3/1,1.5,2.5,0.5,4.5/2,5.5,,7.5,6.5/1,9.5,8.5,,
            a.csv  | id,t2,t1,t3,t10,kind/a,2.5,1.5,0.5,4.5,1/b,NA,5.5,7.5,6.5,2/c,8.5,9.5,,,1
            a.csv  | id,time,x,kind/a,0,1.5,1/b,3,6.5,2/a,2,0.5,1/a,1,2.5,1/b,0,5.5,2/c,0,9.5,1/a,3,4.5,1/b,2,7.5,2/c,1,8.5,1
            a.csv  | series,x,label/a,1.5,1/a,2.5,/a,0.5,/a,4.5,/b,5.5,2/b,,2/b,7.5,2/b,6.5,2/c,9.5,1/c,8.5,1
            a.arff | @relation a/@attribute a1 numeric/@attribute a2 real/@attribute a3 real/@attribute a4 real/@attribute k {1,2}/@data/1.5,2.5,0.5,4.5,1/5.5,?,7.5,6.5,2/9.5,8.5,?,?,1
            """)
    void readsOneChannel(String name, String text) throws IOException {
        DataSource source = DataFiles.open(write(name, text), SERIES);

        assertThat(Arrays.deepToString(readRows(source))).isEqualTo(Arrays.deepToString(ONE_CHANNEL));
        assertThat(readLabels(source)).containsExactly("1", "2", "1");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            a.ts   | @dimensions 2/@classLabel true up down/@data/1,2,3:4,5,6:up/7,8:9,10:down
            a.arff | @relation a/@attribute s relational/@attribute a real/@attribute b real/@attribute c real/@end s/@attribute k {up,down}/@data/'1,2,3\\n4,5,6',up/"7,8,?\\n9,10,?",down
            a.csv  | x1,y1,x2,y2,x3,y3,label/1,4,2,5,3,6,up/7,9,8,10,,,down
            a.csv  | case,date,x,y,label/a,2024-01-31,1,4,up/a,2024-02-02,3,6,up/a,2024-02-01,2,5,up/b,2024-03-01,7,9,down/b,2024-03-02,8,10,down
            """)
    void readsTwoChannels(String name, String text) throws IOException {
        DataSource source = DataFiles.open(write(name, text), SERIES);

        assertThat(source.schema().getSeries().channels()).isEqualTo(2);
        assertThat(Arrays.deepToString(readRows(source))).isEqualTo(Arrays.deepToString(TWO_CHANNELS));
        assertThat(readLabels(source)).containsExactly("up", "down");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            a.ts   | @classLabel true a b/1,2:a                                        | line 2: expected a declaration
            a.ts   | @classLabel true a b/@data/1,2:a/1,x:b                            | line 4: value 2 of the series, "x", is not a finite number
            a.ts   | @classLabel true a b/@data/1,2:a/1,2:c                            | line 4: the class "c" is not among
            a.ts   | @classLabel true a b/@data/1,2:a/1,2                              | line 4: there is no colon
            a.ts   | @classLabel true a b/@data/1,2:a/1,2:3,4:b                        | line 4: the series has 2 channels, but the first series has 1
            a.ts   | @equalLength true/@seriesLength 2/@targetLabel true/@data/1,2,3:5 | line 5: channel 1 has 3 values, but @seriesLength is 2
            a.ts   | @classLabel true a b/@data/1,2:a/?,?:b                            | line 4: the series has no values
            a.ts   | @classLabel false/@data/1,2                                       | has no labels
            a.ts   | @classLabel true a b/@data                                        | has no rows
            a.csv  | 1,2,3,1/2,3,4,2                                                   | either its first or its last column
            a.csv  | id,time,x,label/a,0,1,p/a,0,2,p/b,0,1,q                           | line 3: the series "a" has this time at line 2
            a.csv  | id,time,x,label/a,0,1,p/a,1,2,q                                   | line 3, column "label": the label is "q"
            a.csv  | id,time,x,label/a,0,1,p/a,,2,p                                    | line 3, column "time": the time is missing
            a.csv  | who,time,x,label/1,0,1,p/1,1,2,p                                  | --series-id
            a.arff | @relation a/@attribute x real/@attribute k {p,q}/@data/1,p/2      | line 6: the row has 1 values
            a.arff | @relation a/@attribute x real/@attribute k {p,q}/@data/1,p/2,r    | line 6: "r" is not a declared value
            a.arff | @relation a/@attribute x/@data/1                                  | line 2: expected @attribute
            """)
    void namesTheLineAndTheCause(String name, String text, String message) throws IOException {
        Path file = write(name, text);
        assertThatThrownBy(() -> DataFiles.open(file, SERIES))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining(message);
    }

    @Test
    void detectsTheArchivesLayoutsButLeavesTablesAlone() throws IOException {
        String rows = "1>.1>.5>.3>.4>.5>.6>.7>.8/2>.8>.7>.9>.5>.4>.3>.2>.1";
        write("set/Set_TRAIN.tsv", rows);
        Path test = write("set/Set_TEST.tsv", rows);

        assertThat(DataFiles.open(test.getParent(), ReadOptions.defaults())
                        .schema()
                        .getInputKind())
                .isEqualTo(InputKind.SEQUENCE);
        assertThat(DataFiles.testSplit(test.getParent())).contains(test);
        assertThat(DataFiles.open(write("renamed.tsv", rows), ReadOptions.defaults())
                        .schema()
                        .getInputKind())
                .isEqualTo(InputKind.SEQUENCE);
        assertThat(DataFiles.open(test, ReadOptions.defaults().label("1"))
                        .schema()
                        .getInputKind())
                .isEqualTo(InputKind.TABLE);
    }

    @Test
    void readsLongerAndUnlabelledSeriesForAModel() throws IOException {
        Schema lines = DataFiles.open(write("a.tsv", "1>.5>.6/2>.7>.8"), SERIES).schema();
        Schema table = DataFiles.open(
                        write("a.csv", "who,at,x,y,k/a,0,1,2,p/a,1,1,2,p/b,0,3,4,q"),
                        SERIES.seriesId("who").time("at"))
                .schema();
        DataSource reordered = DataFiles.openUnlabelled(
                write("b.csv", "y,at,who,x/5,1,007,2/4,0,007,1/6,2,007,3"), table, ReadOptions.defaults());

        assertThat(readRows(DataFiles.openUnlabelled(write("b.tsv", "2>.1>.2>.3"), lines, ReadOptions.defaults())))
                .isDeepEqualTo(new double[][] {{.1, .2, .3}});
        assertThat(readRows(DataFiles.openUnlabelled(write("c.tsv", ".1>.2>.3"), lines, ReadOptions.defaults())))
                .isDeepEqualTo(new double[][] {{.1, .2, .3}});
        assertThat(readRows(reordered)).isDeepEqualTo(new double[][] {TWO_CHANNELS[0]});
        assertThat(reordered.files()).containsExactly("007");
        assertThat(reordered.getIdentifierTitle()).isEqualTo("who");
    }

    @Test
    void readsOneFileForEachSeries() throws IOException, InterruptedException {
        Path first = write("set/a/1.csv", "x,y/1,4/2,5/3,6");
        Path second = write("set/b/1.csv", "x,y/7,9/8,10");
        try (CSVSequenceRecordReader reader = new CSVSequenceRecordReader(1)) {
            reader.initialize(new CollectionInputSplit(List.of(first.toUri(), second.toUri())));
            for (DataSource source : List.of(
                    DataFiles.open(directory.resolve("set"), ReadOptions.defaults()),
                    DataFiles.openSeries(reader, null, ReadOptions.defaults()))) {
                assertThat(Arrays.deepToString(readRows(source))).isEqualTo(Arrays.deepToString(TWO_CHANNELS));
                assertThat(readLabels(source)).containsExactly("a", "b");
                assertThat(source.files()).containsExactly(first.toString(), second.toString());
                assertThat(readRows(DataFiles.openUnlabelled(second, source.schema(), ReadOptions.defaults())))
                        .isDeepEqualTo(new double[][] {{7, 8, 9, 10}});
            }
            RecordReader labels = new CollectionRecordReader(List.of(List.of(new Text("q")), List.of(new Text("p"))));
            assertThat(readLabels(DataFiles.openSeries(reader, labels, ReadOptions.defaults())))
                    .containsExactly("q", "p");
        }
    }

    @Test
    void readsAnArffTableAsTheSameCsvTable() throws IOException {
        DataSource arff = DataFiles.open(write("a.arff", """
                % pets
                @RELATION pets
                @ATTRIBUTE 'body mass' NUMERIC
                @ATTRIBUTE code {10, 20, 'a, b'}
                @ATTRIBUTE kind {cat,dog}
                @DATA
                1.5, 10, cat
                ?,'a, b',dog % stray
                {0 4, 1 20}
                {2 dog}"""), ReadOptions.defaults());
        DataSource csv = DataFiles.open(
                write("a.csv", "body mass,code,kind/1.5,10,cat/,\"a, b\",dog/4,20,cat/0,10,dog"),
                ReadOptions.defaults().categorical("code"));

        assertThat(readRows(arff)).isDeepEqualTo(readRows(csv));
        assertThat(readLabels(arff)).isEqualTo(readLabels(csv));
    }
}

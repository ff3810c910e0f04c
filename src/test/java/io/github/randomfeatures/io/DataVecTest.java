package io.github.randomfeatures.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.randomfeatures.data.Schema;
import io.github.randomfeatures.io.ReadOptions.Task;
import java.nio.file.Path;
import java.util.List;
import org.datavec.api.records.Record;
import org.datavec.api.records.reader.RecordReader;
import org.datavec.api.records.reader.impl.collection.CollectionRecordReader;
import org.datavec.api.records.reader.impl.csv.CSVRecordReader;
import org.datavec.api.split.FileSplit;
import org.datavec.api.writable.DoubleWritable;
import org.datavec.api.writable.IntWritable;
import org.datavec.api.writable.NDArrayWritable;
import org.datavec.api.writable.NullWritable;
import org.datavec.api.writable.Writable;
import org.deeplearning4j.datasets.datavec.RecordReaderDataSetIterator;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.dataset.api.iterator.DataSetIterator;
import org.nd4j.linalg.factory.Nd4j;

/** DataVec's readers as our input, and ours as DataVec's. */
class DataVecTest extends ReaderFixture {
    private static final String TABLE = "size,colour,kind\n1.5,red,cat\n\nNA,blue,dog\n4.5,red,dog\n";

    private static <R extends RecordReader> R initialised(R reader, Path path) throws Exception {
        reader.initialize(new FileSplit(path.toFile()));
        return reader;
    }

    private static void assertSame(DataSet actual, DataSet expected) {
        assertThat(actual.getFeatures().toFloatMatrix())
                .isDeepEqualTo(expected.getFeatures().toFloatMatrix());
        assertThat(actual.getLabels().toFloatMatrix())
                .isDeepEqualTo(expected.getLabels().toFloatMatrix());
    }

    @Test
    void encodesDataVecRecordsLikeFile() throws Exception {
        DataSource file = open(TABLE);
        ReadOptions named = DEFAULTS.columnNames("size", "colour", "kind");
        RecordReader records = initialised(new CSVRecordReader(1), write("pets.csv", TABLE));
        assertThat(DataFiles.open(records, named).schema().table().columns())
                .isEqualTo(file.schema().table().columns());
        assertThat(readRows(DataFiles.open(records, named))).isDeepEqualTo(readRows(file));
        assertThat(readRows(DataFiles.open(records, file.schema(), DEFAULTS))).isDeepEqualTo(readRows(file));
    }

    @Test
    void retainsWritableValuesAndFlattensArrays() {
        List<List<Writable>> records = List.of(
                List.of(new NDArrayWritable(Nd4j.createFromArray(1.0, 2)), new IntWritable(4), new DoubleWritable(0.1)),
                List.of(new NDArrayWritable(Nd4j.createFromArray(3.0, 5)), NullWritable.INSTANCE, new IntWritable(7)));
        assertThat(readRows(DataFiles.open(new CollectionRecordReader(records), DEFAULTS.task(Task.REGRESS))))
                .isDeepEqualTo(new double[][] {{1, 2, 4, 0, 0.1}, {3, 5, 4, 1, 7}});
    }

    @Test
    void rejectsInvalidRecords() throws Exception {
        for (String bad : List.of("1d,1", "3,4,1", "3,0.7")) {
            RecordReader records = initialised(new CSVRecordReader(), write("bad.csv", "1,0\n2,1\n" + bad));
            assertRejected(() -> DataFiles.open(records, DEFAULTS), bad.endsWith("7") ? "--task" : "record 3");
        }
    }

    @Test
    void readersWorkWithDataVecIterator() throws Exception {
        write("idx/" + IdxTest.LABELS, IdxTest.TWO_LABELS);
        List<Path> paths = List.of(
                write("pets.csv", TABLE),
                write("pets.svm", "+1 2:0.5\n-1 1:3\n"),
                write("idx/" + IdxTest.IMAGES, IdxTest.TWO_IMAGES).getParent());
        List<EncodedRecordReader> readers =
                List.of(new CsvRecordReader(), new LibsvmRecordReader(), new IdxRecordReader());
        for (int i = 0; i < readers.size(); i++) {
            Schema schema = initialised(readers.get(i), paths.get(i)).schema();
            DataSetIterator stock = new RecordReaderDataSetIterator(readers.get(i), 10, schema.inputs(), 2);
            for (int pass = 0; pass < 2; pass++, stock.reset()) {
                assertSame(stock.next(), DataFiles.read(paths.get(i)).rows());
                assertThat(stock.hasNext()).isFalse();
            }
        }
    }

    @Test
    void reloadsRecordFromMetadata() throws Exception {
        RecordReader reader = initialised(new CsvRecordReader(), write("pets.csv", TABLE));
        reader.next();
        Record second = reader.nextRecord();
        assertThat(second.getRecord().stream().map(Writable::toDouble)).containsExactly(3.0, 1.0, 1.0, 0.0, 1.0);
        assertThat(reader.loadFromMetaData(second.getMetaData()).getRecord()).isEqualTo(second.getRecord());
    }

    @Test
    void batchesCoverAllRowsInEveryPass() {
        DataSource source = open("x,y\n" + joinLines(40_001, i -> i + ".25," + i % 3));
        DataSet whole = source.load(DataType.FLOAT).rows();
        assertThat(whole.getFeatures().getDouble(40_000, 0)).isEqualTo(40_000.25);
        for (DataSetIterator batches : List.of(source.iterator(9_973, DataType.FLOAT), source.stream(DataType.FLOAT))) {
            batches.next();
            batches.reset();
            int row = 0;
            while (batches.hasNext()) {
                DataSet batch = batches.next();
                assertSame(batch, (DataSet) whole.getRange(row, row + batch.numExamples()));
                row += batch.numExamples();
            }
            assertThat(row).isEqualTo(40_001);
        }
    }

    @Test
    void regressionReaderListsNoClassesAndEndsWhenClosed() throws Exception {
        RecordReader reader = initialised(
                new CsvRecordReader(DEFAULTS.task(Task.REGRESS)), write("targets.csv", "x,y\n1,0.5\n2,1.5\n"));
        assertThat(reader.getLabels()).isEmpty();
        reader.next();
        reader.close();
        assertThatThrownBy(reader::next).hasMessageContaining("closed");
        reader.reset();
        assertThat(reader.next().get(1).toDouble()).isEqualTo(0.5);
    }
}

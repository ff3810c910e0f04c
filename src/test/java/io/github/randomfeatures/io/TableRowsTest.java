package io.github.randomfeatures.io;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.randomfeatures.data.Schema;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.nd4j.linalg.api.buffer.DataType;

/** Tables of many blocks, whose rows take two lines each. */
class TableRowsTest extends ReaderFixture {
    private static final int ROW_COUNT = 60_000;
    private static final String TEXT = "x,remark,y\r\n"
            + joinLines(ROW_COUNT, i -> i + ".5,\"a remark, which is long,\nof kind " + i % 7 + "\"," + i % 2);

    @ParameterizedTest
    @ValueSource(longs = {0, 2 << 20, Long.MAX_VALUE})
    void cachedAndReparsedRowsAreEqual(long maxCacheBytes) {
        Path file = write("long.csv", TEXT);
        Table table =
                CsvFormatReader.openTable(InputPath.create(file, DEFAULTS), new ReadRequest(DEFAULTS, null, true));
        TableRows rows = new TableRows(table, maxCacheBytes);
        rows.scan(
                new BitSet(),
                block -> block.filterRows(rowIndex -> block.getPlainNumber(rowIndex, 2) == 0),
                (blocks, filteredBlocks) -> {});
        TableRows.RowEncoder encoder = (block, rowIndex, inputs, label) -> {
            inputs[0] = block.getPlainNumber(rowIndex, 0);
            inputs[1] = (double) block.getPosition(rowIndex);
            inputs[2] = block.getCell(rowIndex, 1).getText().charAt(33) - '0';
        };
        DataSource source = new DataSource(
                "it",
                Schema.regression(3, 1),
                rows.getRowCount(),
                false,
                List.of(),
                List.of(),
                rows.createCursors(encoder));
        double[] expected = IntStream.range(0, ROW_COUNT)
                .filter(i -> i % 2 == 0)
                .boxed()
                .flatMap(i -> List.of(i + 0.5, 2.0 + 2 * i, i % 7.0).stream())
                .mapToDouble(value -> value)
                .toArray();
        assertThat(source.load(DataType.DOUBLE).rows().getFeatures().data().asDouble())
                .isEqualTo(expected);
    }

    @Test
    void reportsFirstOfSeveralErrors() {
        String broken = TEXT.replace("\n20000.5,", "\n").replace("\n30000.5,", "\n");
        assertRejected(() -> open(broken), "line 40002 has 2 cells");
    }
}

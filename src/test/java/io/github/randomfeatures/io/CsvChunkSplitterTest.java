package io.github.randomfeatures.io;

import static org.assertj.core.api.Assertions.assertThat;

import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvRecord;
import io.github.randomfeatures.InvalidInputException;
import io.github.randomfeatures.io.CsvChunkSplitter.Chunk;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CsvChunkSplitterTest {
    private static final List<String> FRAGMENTS = List.of("a", "a", ",", ",", "\"", " ", "\n", "\r", "\r\n", "\"b\n\"");

    private static List<String> parseRecords(CsvDialect dialect, Chunk chunk) {
        List<String> records = new ArrayList<>();
        for (CsvRecord record : dialect.createReaderBuilder().ofCsvRecord(chunk.text())) {
            records.add(chunk.firstLineNumber() - 1 + record.getStartingLineNumber() + ":" + record.getFields());
        }
        return records;
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void chunksContainSameRecordsAsWholeText(boolean padded) {
        CsvDialect dialect = new CsvDialect(',', padded, 0);
        Random random = new Random(1);
        int compared = 0;
        for (int trial = 0; trial < 3_000; trial++) {
            StringBuilder text = new StringBuilder();
            random.ints(random.nextInt(25), 0, FRAGMENTS.size()).forEach(i -> text.append(FRAGMENTS.get(i)));
            String whole = text + "\nend";
            List<String> expected;
            try {
                expected = parseRecords(dialect, new Chunk(whole, 1, 0));
            } catch (CsvParseException e) {
                continue;
            }
            boolean closed = expected.get(expected.size() - 1).endsWith(":[end]");
            CsvChunkSplitter splitter =
                    new CsvChunkSplitter(new StringReader(whole), dialect, "it", 1 + random.nextInt(8));
            try {
                assertThat(splitter.readChunks(Integer.MAX_VALUE).stream()
                                .flatMap(chunk -> parseRecords(dialect, chunk).stream()))
                        .as(whole)
                        .isEqualTo(expected);
                assertThat(closed).as(whole).isTrue();
                compared++;
            } catch (InvalidInputException e) {
                assertThat(closed).as(whole).isFalse();
            }
        }
        assertThat(compared).isGreaterThan(500);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 7, 16, 1_000})
    void literalQuotesDoNotDependOnChunkLength(int chunkLength) {
        CsvDialect dialect = new CsvDialect('\t', false, 1);
        String text = "\"a\t1\r\n2\t\"b\r\nc\"\r\n\"d\" e\t\"3\"\r\nf\"\t\"4\r\n";
        CsvChunkSplitter splitter = new CsvChunkSplitter(new StringReader(text), dialect, "it", chunkLength);
        assertThat(splitter.readChunks(Integer.MAX_VALUE).stream()
                        .flatMap(chunk -> parseRecords(dialect, chunk).stream())
                        .map(CsvDialect::cleanField))
                .containsExactly("1:[\"a, 1]", "2:[2, b\nc]", "4:[\"d\" e, 3]", "5:[f\", \"4]");
    }
}

package io.github.randomfeatures.io;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.randomfeatures.InvalidInputException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.apache.commons.compress.compressors.CompressorStreamFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.nd4j.shade.guava.primitives.Bytes;

/** Compressed files and directories of part files give the same rows as one uncompressed file. */
class CompressionTest extends ReaderFixture {
    private static final String CSV = "x,y\n1.5,a\n2.5,b\n4.5,a\n";
    private static final double[][] EXPECTED_ROWS = {{1.5, 0}, {2.5, 1}, {4.5, 0}};

    static byte[] compress(String format, byte[] content) throws IOException {
        if (format.equals("zip")) {
            return createZip(content, "data/", "data/rows", "__MACOSX/data/._rows", "README.md", ".DS_Store");
        }
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (OutputStream output =
                new CompressorStreamFactory().createCompressorOutputStream(format.replace("bz2", "bzip2"), bytes)) {
            output.write(content);
        }
        return bytes.toByteArray();
    }

    private static byte[] createZip(byte[] content, String... entryNames) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ZipOutputStream zip = new ZipOutputStream(bytes)) {
            for (String name : entryNames) {
                zip.putNextEntry(new ZipEntry(name));
                zip.write(content);
            }
        }
        return bytes.toByteArray();
    }

    private DataSource openBytes(byte[] content) {
        return DataFiles.open(write("rows", content), DEFAULTS);
    }

    @ParameterizedTest
    @ValueSource(strings = {"gz", "bz2", "xz", "zip"})
    void decompressesEveryDataFormat(String format) throws IOException {
        assertThat(readRows(openBytes(compress(format, CSV.getBytes(UTF_8))))).isDeepEqualTo(EXPECTED_ROWS);
        assertThat(readRows(openBytes(compress(format, "0 1:1.5\n1 1:2.5\n0 1:4.5\n".getBytes(UTF_8)))))
                .isDeepEqualTo(EXPECTED_ROWS);
        write(IdxTest.LABELS + "." + format, compress(format, IdxTest.TWO_LABELS));
        Path images = write(IdxTest.IMAGES + "." + format, compress(format, IdxTest.TWO_IMAGES));
        assertThat(readRows(DataFiles.open(images.getParent(), DEFAULTS))[0]).containsExactly(0, 0.2, 1, 1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"gz", "bz2", "xz"})
    void readsConcatenatedStreams(String format) throws IOException {
        byte[] content = Bytes.concat(
                compress(format, CSV.substring(0, 16).getBytes(UTF_8)),
                compress(format, CSV.substring(16).getBytes(UTF_8)));
        assertThat(readRows(openBytes(content))).isDeepEqualTo(EXPECTED_ROWS);
    }

    @ParameterizedTest
    @ValueSource(strings = {"gz", "bz2", "xz", "zip"})
    void neverMisreadsCorruptContent(String format) throws IOException {
        byte[] content =
                format.equals("zip") ? createZip(CSV.getBytes(UTF_8), "a") : compress(format, CSV.getBytes(UTF_8));
        for (int offset = 10; offset < content.length; offset += 2) {
            byte[] truncated = Arrays.copyOf(content, offset);
            assertThatThrownBy(() -> readRows(openBytes(truncated))).isInstanceOf(InvalidInputException.class);
            byte[] flipped = content.clone();
            flipped[offset] ^= 4;
            try {
                assertThat(readRows(openBytes(flipped))).isDeepEqualTo(EXPECTED_ROWS);
            } catch (InvalidInputException e) {
                assertThat(e).hasMessageContaining("rows");
            }
        }
    }

    @Test
    void namesTheCauseOfUnreadableArchives() throws IOException {
        byte[] twoTables = createZip(CSV.getBytes(UTF_8), "train.csv", "test.csv");
        assertRejected(() -> openBytes(twoTables), "2 files", "train.csv", "extract");
        byte[] workbook = createZip(CSV.getBytes(UTF_8), "[Content_Types].xml", "xl/workbook.xml");
        assertRejected(() -> openBytes(workbook), "spreadsheet", "CSV");
        assertRejected(() -> openBytes(HexFormat.of().parseHex("28b52ffd0458")), "unsupported", "decompress");
    }

    @Test
    void readsTextThatStartsLikeBzip2() {
        assertThat(readRows(open("BZh9" + CSV))).isDeepEqualTo(EXPECTED_ROWS);
    }

    @Test
    void concatenatesPartFilesInNumericalOrder() {
        write("table/part-2.csv", "\ufeff1.5,0");
        write("table/part-3.csv", "");
        write("table/part-9.csv.gz", gzip("\ufeff2.5,1\r\n".getBytes(UTF_8)));
        write("table/part-10.csv", "4.5,0\n");
        write("table/.part-2.csv.crc", "crc");
        Path directory = write("table/_SUCCESS", "").getParent();
        assertThat(readRows(DataFiles.open(directory, DEFAULTS))).isDeepEqualTo(EXPECTED_ROWS);

        write("table/_temporary/0/part-11.csv", "5.5,1\n");
        assertRejected(() -> DataFiles.open(directory, DEFAULTS), "_temporary", "not finished");
    }

    @Test
    void skipsTheHeaderOfEveryPartFile() {
        write("table/part-00000-c000.csv", "x,y\n");
        write("table/part-00001-c000.csv", "x,y\n1.5,a\n2.5,b\n");
        Path directory = write("table/part-00002-c000.csv", "x,y\n4.5,a\n").getParent();
        assertThat(readRows(DataFiles.open(directory, DEFAULTS))).isDeepEqualTo(EXPECTED_ROWS);
    }

    @Test
    void readsLibsvmPartFiles() {
        write("table/part-r-00000", "0 1:1.5\n1 1:2.5\n");
        Path directory = write("table/part-r-00001", "0 1:4.5\n").getParent();
        assertThat(readRows(DataFiles.open(directory, DEFAULTS))).isDeepEqualTo(EXPECTED_ROWS);
    }

    @Test
    void rejectsPartitionedOutput() {
        Path directory =
                write("table/year=2024/part-00000.csv", CSV).getParent().getParent();
        assertRejected(() -> DataFiles.open(directory, DEFAULTS), "year=2024", "partitionBy");
    }
}

package io.github.randomfeatures.io;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.randomfeatures.data.Schema;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class IdxTest extends ReaderFixture {
    static final String IMAGES = "train-images-idx3-ubyte";
    static final String LABELS = "train-labels-idx1-ubyte";
    static final byte[] TWO_IMAGES = encodeIdx(0x08, new int[] {2, 1, 3}, 0, 51, 255, 255, 102, 0);
    static final byte[] TWO_LABELS = encodeIdx(0x08, new int[] {2}, 7, 3);
    private static final double[][] ROWS = {{0, 0.2, 1, 1}, {1, 0.4, 0, 0}};

    static byte[] encodeIdx(int type, int[] shape, double... values) {
        ByteBuffer bytes = ByteBuffer.allocate(20 + 8 * values.length).putInt(type << 8 | shape.length);
        Arrays.stream(shape).forEach(bytes::putInt);
        for (double value : values) {
            switch (type) {
                case 0x0b -> bytes.putShort((short) value);
                case 0x0c -> bytes.putInt((int) value);
                case 0x0d -> bytes.putFloat((float) value);
                case 0x0e -> bytes.putDouble(value);
                default -> bytes.put((byte) (int) value);
            }
        }
        return Arrays.copyOf(bytes.array(), bytes.position());
    }

    private DataSource openSet(byte[] images, byte[] labels) {
        write(IMAGES, images);
        write(LABELS, labels);
        return DataFiles.open(directory, DEFAULTS);
    }

    @ParameterizedTest
    @CsvSource({
        "train-images-idx3-ubyte, train-labels-idx1-ubyte",
        "train-images-idx3-ubyte.gz, train-labels-idx1-ubyte.gz",
        "train-images.idx3-ubyte, train-labels.idx1-ubyte.gz",
        "raw/emnist-letters-train-images-idx3-ubyte, raw/emnist-letters-train-labels-idx1-ubyte"
    })
    void findsFilesByStandardNames(String images, String labels) {
        Path file = write(images, images.endsWith(".gz") ? gzip(TWO_IMAGES) : TWO_IMAGES);
        write(labels, labels.endsWith(".gz") ? gzip(TWO_LABELS) : TWO_LABELS);
        for (Path path : new Path[] {directory, file}) {
            DataSource source = DataFiles.open(path, DEFAULTS);
            assertThat(readRows(source)).isDeepEqualTo(ROWS);
            assertThat(source.schema())
                    .isEqualTo(Schema.classification(3, Arrays.asList("3", "7")).withImageShape(1, 1, 3));
        }
    }

    @ParameterizedTest
    @CsvSource({"0x09, -5", "0x0b, -300", "0x0c, 70000", "0x0d, 0.375", "0x0e, 0.1"})
    void onlyUnsignedBytesAreScaled(int type, double value) {
        DataSource source =
                openSet(encodeIdx(type, new int[] {2, 1, 1}, value, 100), encodeIdx(type, new int[] {2}, 1, 0));
        assertThat(readRows(source)).isDeepEqualTo(new double[][] {{value, 1}, {100, 0}});
    }

    @Test
    void readsQmnistLabelFromFirstColumn() {
        write("qmnist-train-images-idx3-ubyte", TWO_IMAGES);
        write(
                "qmnist-train-labels-idx2-int",
                encodeIdx(0x0c, new int[] {2, 8}, 7, 4, 2578, 69, 37, 279260, 0, 0, 3, 0, 359, 55, 33, 35659, 0, 0));
        assertThat(readRows(DataFiles.open(directory, DEFAULTS))).isDeepEqualTo(ROWS);
    }

    @Test
    void preservesOneBasedEmnistLabels() {
        double[] letters = new double[26];
        Arrays.setAll(letters, i -> i + 1);
        DataSource source =
                openSet(encodeIdx(0x08, new int[] {26, 1, 1}, letters), encodeIdx(0x08, new int[] {26}, letters));
        assertThat(source.schema().labelNames())
                .hasSize(26)
                .startsWith("1", "2")
                .endsWith("26");
        assertThat(readRows(source)[25][1]).isEqualTo(25);
    }

    @ParameterizedTest
    @CsvSource({"emnist-digits-train, 3, 2", "EMNIST-balanced-test, 3, 2", "qmnist-train, 2, 3", "train, 2, 3"})
    void transposesOnlyEmnistImages(String prefix, double topRight, double bottomLeft) {
        write(prefix + "-labels-idx1-ubyte", TWO_LABELS);
        Path images =
                write(prefix + "-images-idx3-ubyte", encodeIdx(0x0c, new int[] {2, 2, 2}, 1, 2, 3, 4, 0, 0, 0, 0));
        assertThat(readRows(DataFiles.open(images, DEFAULTS))[0]).startsWith(1, topRight, bottomLeft, 4);
    }

    @Test
    void convertsToChannelsFirst() {
        double[] pixels = new double[24];
        Arrays.setAll(pixels, i -> i);
        DataSource source = openSet(encodeIdx(0x0c, new int[] {2, 4, 1, 3}, pixels), TWO_LABELS);
        assertThat(source.schema().imageShape()).containsExactly(3, 4, 1);
        assertThat(readRows(source)[0]).startsWith(0, 3, 6, 9, 1, 4, 7, 10, 2, 5, 8, 11);
    }

    @Test
    void requiresExplicitTestSplit() {
        Schema schema = openSet(TWO_IMAGES, TWO_LABELS).schema();
        assertThat(DataFiles.testSplit(directory)).isEmpty();
        write("t10k-images-idx3-ubyte", encodeIdx(0x08, new int[] {1, 1, 3}, 255, 255, 255));
        write("t10k-labels-idx1-ubyte", encodeIdx(0x08, new int[] {1}, 7));
        assertRejected(() -> DataFiles.open(directory, schema, DEFAULTS), "training and test rows", "t10k-images");
        Path test = DataFiles.testSplit(directory).orElseThrow();
        assertThat(readRows(DataFiles.open(test, schema, DEFAULTS))).isDeepEqualTo(new double[][] {{1, 1, 1, 1}});
        assertRejected(() -> DataFiles.open(test, schema.withImageShape(1, 3, 1), DEFAULTS), "[1, 1, 3]", "[1, 3, 1]");
    }

    @Test
    void rejectsTruncationAtEveryOffset() {
        for (byte[] content : new byte[][] {TWO_IMAGES, gzip(TWO_IMAGES)}) {
            for (int length = 0; length < content.length; length++) {
                byte[] truncated = Arrays.copyOf(content, length);
                assertRejected(() -> openSet(truncated, TWO_LABELS), IMAGES, "truncated");
            }
        }
    }

    @Test
    void namesCorruptFile() {
        assertRejected(() -> openSet(encodeIdx(0x07, new int[] {2, 1, 1}, 0, 0), TWO_LABELS), IMAGES, "magic number");
        assertRejected(
                () -> openSet(TWO_IMAGES, encodeIdx(0x08, new int[] {3}, 1, 2, 3)), LABELS, "3 labels", "2 images");
        assertRejected(() -> openSet(Arrays.copyOf(TWO_IMAGES, 30), TWO_LABELS), IMAGES, "more than the 2 items");
        assertRejected(() -> openSet(encodeIdx(0x0d, new int[] {2, 1}, 0, Double.NaN), TWO_LABELS), IMAGES, "item 2");
    }

    @Test
    void validatesHeaderBeforeAllocating() {
        int maxSize = Integer.MAX_VALUE;
        assertRejected(
                () -> openSet(encodeIdx(0x0e, new int[] {2, maxSize, maxSize, maxSize}), TWO_LABELS),
                "1,000,000 values");
        assertRejected(() -> openSet(gzip(encodeIdx(0x08, new int[] {maxSize, 28, 28})), TWO_LABELS), "truncated");
        assertRejected(() -> openSet(encodeIdx(0x08, new int[] {-1, 28, 28}), TWO_LABELS), "corrupt header");
    }
}

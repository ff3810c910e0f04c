package io.github.randomfeatures.io;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.github.randomfeatures.data.Schema;
import java.awt.color.ColorSpace;
import java.awt.image.BufferedImage;
import java.awt.image.DataBuffer;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.function.IntBinaryOperator;
import java.util.stream.IntStream;
import java.util.zip.CRC32;
import javax.imageio.ImageIO;
import javax.imageio.ImageTypeSpecifier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.nd4j.shade.guava.primitives.Bytes;
import org.nd4j.shade.guava.primitives.Ints;

class ImageDataTest extends ReaderFixture {
    private static byte[] encodeImage(BufferedImage image, String format) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        assertThat(ImageIO.write(image, format, bytes)).isTrue();
        return bytes.toByteArray();
    }

    static byte[] encodePattern(String format, int width, int height, IntBinaryOperator colour) throws IOException {
        BufferedImage image = new BufferedImage(width, height, BufferedImage.TYPE_INT_RGB);
        for (int i = 0; i < width * height; i++) {
            image.setRGB(i % width, i / width, colour.applyAsInt(i % width, i / width));
        }
        return encodeImage(image, format);
    }

    private static double[] readPixels(Path file, int channels, int height, int width) {
        Schema schema = Schema.classification(channels * height * width, 2).withImageShape(channels, height, width);
        return readRows(DataFiles.openUnlabelled(file, schema, DEFAULTS))[0];
    }

    @Test
    void readsSubdirectoriesAsClassesAndSkipsOtherFiles() throws IOException {
        write("red/a.png", encodePattern("png", 2, 1, (x, y) -> x == 0 ? 0xff0000 : 0x330000));
        write("blue/more/b.PNG", encodePattern("png", 2, 1, (x, y) -> 0x0000ff));
        write("blue/._b.png", "resource fork");
        write("blue/Thumbs.db", "cache");
        write("README.txt", "about");
        DataSource source = DataFiles.open(directory, DEFAULTS);
        assertThat(source.schema().labelNames()).containsExactly("blue", "red");
        assertThat(source.schema().imageShape()).containsExactly(3, 1, 2);
        assertThat(readRows(source)).isDeepEqualTo(new double[][] {{0, 0, 0, 0, 1, 1, 0}, {1, 0.2, 0, 0, 0, 0, 1}});
        assertThat(String.join("\n", source.notes())).contains("README.txt", "Thumbs.db");
    }

    @Test
    void resizesGreyImagesToTheMostFrequentSize() throws IOException {
        write("train/10/a.png", encodePattern("png", 128, 64, (x, y) -> 0x333333));
        write("train/2/b.jpg", encodePattern("jpg", 128, 64, (x, y) -> 0x666666));
        write("train/2/c.png", encodePattern("png", 5, 7, (x, y) -> 0xffffff));
        write("test/10/d.png", encodePattern("png", 3, 3, (x, y) -> 0));
        DataSource source = DataFiles.open(directory, DEFAULTS);
        assertThat(source.schema().imageShape()).containsExactly(1, 32, 64);
        assertThat(source.schema().labelNames()).containsExactly("2", "10");
        assertThat(Arrays.stream(readRows(source)).mapToDouble(row -> row[1000]).toArray())
                .containsExactly(new double[] {0.2, 0.4, 1}, within(0.005));
        assertThat(DataFiles.open(DataFiles.testSplit(directory).orElseThrow(), source.schema(), DEFAULTS)
                        .files())
                .containsExactly(directory.resolve("test/10/d.png").toString());
    }

    @Test
    void resizingAveragesAreas() throws IOException {
        Path file = write("a.png", encodePattern("png", 3, 1, (x, y) -> 0x010101 * new int[] {255, 0, 153}[x]));
        assertThat(readPixels(file, 1, 1, 2)).containsExactly(new double[] {2 / 3.0, 0.4}, within(1e-9));
    }

    @Test
    void preservesGreyLevelsAndCompositesOnWhite() throws IOException {
        BufferedImage grey = new BufferedImage(1, 1, BufferedImage.TYPE_BYTE_GRAY);
        grey.getRaster().setSample(0, 0, 0, 51);
        assertThat(readPixels(write("grey.png", encodeImage(grey, "png")), 3, 1, 1))
                .containsExactly(0.2, 0.2, 0.2);
        BufferedImage sixteenBit = new BufferedImage(1, 1, BufferedImage.TYPE_USHORT_GRAY);
        sixteenBit.getRaster().setSample(0, 0, 0, 13_107);
        assertThat(readPixels(write("sixteenBit.png", encodeImage(sixteenBit, "png")), 1, 1, 1))
                .containsExactly(0.2);
        BufferedImage transparent = new BufferedImage(2, 1, BufferedImage.TYPE_INT_ARGB);
        transparent.setRGB(1, 0, 0xff000000);
        assertThat(readPixels(write("transparent.png", encodeImage(transparent, "png")), 1, 1, 2))
                .containsExactly(1, 0);
    }

    @ParameterizedTest
    @CsvSource({"png", "gif", "bmp", "tiff"})
    void coloursAreTheSameInEveryLosslessFormat(String format) throws IOException {
        Path file = write("a." + format, encodePattern(format, 2, 1, (x, y) -> x == 0 ? 0xff3300 : 0x0066cc));
        assertThat(readPixels(file, 3, 1, 2)).containsExactly(1, 0, 0.2, 0.4, 0, 0.8);
        assertThat(readPixels(file, 1, 1, 2)[0]).isCloseTo(0.299 + 0.587 * 0.2, within(1e-12));
    }

    @Test
    void rejectsFloatingPointLevels() throws IOException {
        BufferedImage image = ImageTypeSpecifier.createInterleaved(
                        ColorSpace.getInstance(ColorSpace.CS_GRAY), new int[] {0}, DataBuffer.TYPE_FLOAT, false, false)
                .createBufferedImage(1, 1);
        write("a/scan.tif", encodeImage(image, "tiff"));
        assertRejected(() -> DataFiles.open(directory, DEFAULTS), "scan.tif", "floating-point");
    }

    @Test
    void convertsCmykWithoutGammaCorrection() throws IOException {
        try (InputStream orange = getClass().getResourceAsStream("cmyk.jpg")) {
            assertThat(readPixels(write("a.jpg", orange.readAllBytes()), 3, 1, 1))
                    .containsExactly(new double[] {0.8, 0.4, 0.2}, within(0.01));
        }
    }

    @Test
    void preservesColoursOfSubsampledJpeg() throws IOException {
        Path file = write("a.jpg", encodePattern("jpg", 301, 203, (x, y) -> 0xcc6633));
        assertThat(readPixels(file, 3, 1, 1)).containsExactly(new double[] {0.8, 0.4, 0.2}, within(0.01));
    }

    /** Encodes a 32 x 16 image whose top right quadrant is white, with an orientation tag. */
    static byte[] encodeWithOrientation(String format, int orientation) throws IOException {
        String orientationEntry = "0112000300000001000" + orientation + "0000";
        byte[] exif = HexFormat.of().parseHex("4d4d002a000000080001" + orientationEntry + "00000000");
        if (format.equals("tif")) {
            ByteBuffer tiff = ByteBuffer.allocate(640).putInt(0x4d4d002a).putInt(520);
            for (int i = 0; i < 512; i++) {
                tiff.put((byte) (i % 32 >= 16 && i < 256 ? 0xff : 0));
            }
            int[] tags = {256, 32, 257, 16, 258, 8, 259, 1, 262, 1, 273, 8, 274, orientation, 278, 16, 279, 512};
            tiff.putShort((short) (tags.length / 2));
            for (int i = 0; i < tags.length; i += 2) {
                tiff.putInt(tags[i] << 16 | 3).putInt(1).putInt(tags[i + 1] << 16);
            }
            return tiff.array();
        }
        byte[] image = encodePattern(format, 32, 16, (x, y) -> x >= 16 && y < 8 ? 0xffffff : 0);
        byte[] segment = Bytes.concat(HexFormat.of().parseHex("ffe10022457869660000"), exif);
        if (format.equals("png")) {
            byte[] chunk = Bytes.concat("eXIf".getBytes(US_ASCII), exif);
            CRC32 checksum = new CRC32();
            checksum.update(chunk);
            segment = Bytes.concat(Ints.toByteArray(exif.length), chunk, Ints.toByteArray((int) checksum.getValue()));
        }
        int offset = format.equals("png") ? 33 : 2;
        return Bytes.concat(Arrays.copyOf(image, offset), segment, Arrays.copyOfRange(image, offset, image.length));
    }

    /** Quadrants are indexed in reading order. */
    @ParameterizedTest
    @CsvSource({"1,1", "2,0", "3,2", "4,3", "5,2", "6,3", "7,1", "8,0"})
    void appliesOrientation(int orientation, int whiteQuadrant) throws IOException {
        double[] expected = new double[4];
        expected[whiteQuadrant] = 1;
        for (String format : List.of("jpg", "png", "tif")) {
            Path file = write("photo." + format, encodeWithOrientation(format, orientation));
            assertThat(readPixels(file, 1, 2, 2)).as(format).containsExactly(expected, within(0.02));
        }
    }

    @ParameterizedTest
    @CsvSource({"png, 1", "png, 3", "tiff, 1", "tiff, 3"})
    void preserves16BitLevels(String format, int channelCount) throws IOException {
        BufferedImage image = ImageTypeSpecifier.createInterleaved(
                        ColorSpace.getInstance(channelCount == 1 ? ColorSpace.CS_GRAY : ColorSpace.CS_sRGB),
                        IntStream.range(0, channelCount).toArray(),
                        DataBuffer.TYPE_USHORT,
                        false,
                        false)
                .createBufferedImage(2, 1);
        for (int channel = 0; channel < channelCount; channel++) {
            image.getRaster().setSamples(0, 0, 2, 1, channel, new int[] {2_000 + channel, 60_002 + channel});
        }
        Path file = write("scan." + format, encodeImage(image, format));
        assertThat(readPixels(file, channelCount, 1, 2)).startsWith(2_000 / 65_535.0, 60_002 / 65_535.0);
        assertThat(readPixels(file, channelCount, 1, 1)).endsWith((31_000 + channelCount) / 65_535.0);
    }

    /** Each file has two pixels, and its raster is given in hexadecimal. */
    @ParameterizedTest
    @CsvSource({
        "pgm, P5 2 1 255, 33ff, 0.2, 1",
        "pgm, P5 2 1 15, 030f, 0.2, 1",
        "pgm, P5 2 1 100, 1464, 0.2, 1",
        "pgm, P5 2 1 4095, 03330fff, 0.2, 1",
        "pgm, P5 2 1 65535, 3333cccc, 0.2, 0.8",
        "pgm, P2 2 1 255 51 204, '', 0.2, 0.8",
        "pgm, P2 2 1 1000 200 800, '', 0.2, 0.8",
        "ppm, P6 2 1 255, 333333cccccc, 0.2, 0.8",
        "pbm, P4 2 1, 80, 0, 1",
        "pbm, P1 2 1 1 0, '', 0, 1"
    })
    void readsNetpbmLevels(String extension, String header, String raster, double left, double right) {
        byte[] content = Bytes.concat(
                (header.replaceFirst(" (2 1) ?", "\n$1\n").strip() + "\n").getBytes(US_ASCII),
                HexFormat.of().parseHex(raster));
        assertThat(readPixels(write("a." + extension, content), 1, 1, 2))
                .containsExactly(new double[] {left, right}, within(1e-4));
    }

    @ParameterizedTest
    @CsvSource({"ppm", "bmp", "tiff"})
    void subsamplesLargeImagesAsForPng(String format) throws IOException {
        IntBinaryOperator colour = (x, y) -> x << 16 | y << 8 | (x + y) / 2;
        double[] expected = readPixels(write("a.png", encodePattern("png", 251, 203, colour)), 3, 4, 4);
        assertThat(readPixels(write("a." + format, encodePattern(format, 251, 203, colour)), 3, 4, 4))
                .containsExactly(expected, within(0.02));
    }

    /** The PNG fixture is the output of dwebp, the reference decoder. */
    @Test
    void decodesLossyWebpLikeTheReferenceDecoder() throws IOException {
        try (InputStream webp = getClass().getResourceAsStream("gradient.webp");
                InputStream png = getClass().getResourceAsStream("gradient.png")) {
            assertThat(readPixels(write("a.webp", webp.readAllBytes()), 3, 8, 12))
                    .containsExactly(readPixels(write("a.png", png.readAllBytes()), 3, 8, 12), within(0.012));
        }
    }

    /** The fixtures were encoded with cwebp from a 48 x 32 image with four uniform quadrants. */
    @ParameterizedTest
    @CsvSource({"lossless, 1e-9", "lossy, 0.02"})
    void readsWebpColours(String compression, double tolerance) throws IOException {
        try (InputStream input = getClass().getResourceAsStream("quadrants-" + compression + ".webp")) {
            assertThat(readPixels(write("a.webp", input.readAllBytes()), 3, 2, 2))
                    .containsExactly(new double[] {0.8, 1, 0, 0.2, 0.4, 1, 0, 0.4, 0.2, 1, 0, 0.8}, within(tolerance));
        }
    }

    @ParameterizedTest
    @CsvSource({"png", "jpg", "tiff", "bmp", "ppm"})
    void skipsFewCorruptImagesButNeverInPrediction(String format) throws IOException {
        byte[] valid = encodePattern(format, 64, 64, (x, y) -> x * y * 7919);
        write("a/valid." + format, valid);
        write("b/truncated." + format, Arrays.copyOf(valid, valid.length * 3 / 4));
        assertRejected(() -> DataFiles.open(directory, DEFAULTS), "truncated." + format, "no readable image");

        write("b/valid." + format, valid);
        DataSource source = DataFiles.open(directory, DEFAULTS);
        assertThat(source.files()).hasSize(2).allMatch(file -> file.endsWith("valid." + format));
        assertThat(String.join("\n", source.notes())).contains("skipped 1 unreadable of 3", "truncated." + format);
        assertRejected(() -> DataFiles.openUnlabelled(directory, source.schema(), DEFAULTS), "truncated." + format);

        write("a/photo.heic", "unsupported");
        assertRejected(() -> DataFiles.open(directory, DEFAULTS), "2 of 4 images", "photo.heic");
    }

    @ParameterizedTest
    @CsvSource({
        "Training, Testing",
        "TRAIN, Valid",
        "seg_train/seg_train, seg_test/seg_test",
        "training_set, test_set",
        "TrainData, TestData"
    })
    void recognisesSplitDirectories(String training, String test) throws IOException {
        for (String path : List.of(training + "/cat", training + "/dog", test + "/cat")) {
            write(path + "/0.png", encodePattern("png", 1, 1, (x, y) -> 0));
        }
        assertThat(DataFiles.open(directory, DEFAULTS).schema().labelNames()).containsExactly("cat", "dog");
        assertThat(DataFiles.testSplit(directory)).contains(directory.resolve(test));
    }

    @Test
    void distinguishesClassesFromSplitsWithoutLabels() throws IOException {
        for (String path : List.of("bus", "train", "freight_train/night")) {
            write(path + "/0.png", encodePattern("png", 1, 1, (x, y) -> 0));
        }
        assertThat(DataFiles.open(directory, DEFAULTS).schema().labelNames())
                .containsExactly("bus", "freight_train", "train");
        write("Test/0.png", encodePattern("png", 1, 1, (x, y) -> 0));
        assertRejected(() -> DataFiles.open(directory, DEFAULTS), "named like splits");
    }

    @Test
    void rejectsOversizedImageFromItsHeader() throws IOException {
        ByteBuffer png = ByteBuffer.wrap(encodePattern("png", 1, 1, (x, y) -> 0));
        png.putInt(16, 20_000).putInt(20, 20_000);
        CRC32 checksum = new CRC32();
        checksum.update(png.array(), 12, 17);
        write("a/huge.png", png.putInt(29, (int) checksum.getValue()).array());
        assertRejected(() -> DataFiles.open(directory, DEFAULTS), "huge.png", "250,000,000 pixels");
    }

    @Test
    void requiresClassDirectoriesForTraining() throws IOException {
        Path unlabelledFile = write("a.png", encodePattern("png", 1, 1, (x, y) -> 0));
        assertRejected(() -> DataFiles.open(unlabelledFile, DEFAULTS), "subdirectory for each class");
        assertRejected(() -> DataFiles.open(directory, DEFAULTS), "one for each class");
    }
}

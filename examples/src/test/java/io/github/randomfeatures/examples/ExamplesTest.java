package io.github.randomfeatures.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs each example, and checks its output. */
class ExamplesTest {
    private interface Program {
        void start(String[] args) throws Exception;
    }

    @BeforeAll
    static void useRootLocale() {
        Locale.setDefault(Locale.ROOT);
    }

    @Test
    void dropInLayer() throws Exception {
        String out = captureOutput(DropInLayer::main);
        assertEquals(2 * 256 + 2, parseNumberAfter("Trainable parameters: ", out));
        assertTrue(parseNumberAfter("Test accuracy: ", out) > 0.98, out);
    }

    @Test
    void trainOnMnist(@TempDir Path directory) throws Exception {
        writeBars(directory, "train", 200);
        writeBars(directory, "t10k", 50);
        String out = captureOutput(TrainOnMnist::main, directory.toString());
        assertTrue(parseNumberAfter("Test accuracy: ", out) > 0.9, out);
    }

    @Test
    void classifySeries() throws Exception {
        String out = captureOutput(ClassifySeries::main);
        assertTrue(parseNumberAfter("Test accuracy: ", out) > 0.95, out);
        assertEquals(2, parseNumberAfter("Class of a longer series: ", out));
    }

    @Test
    void tableWithText() throws Exception {
        String out = captureOutput(TableWithText::main);
        assertTrue(parseNumberAfter("Held-out accuracy: ", out) > 0.95, out);
        assertTrue(out.contains("working! (180 users): urgent"), out);
        assertTrue(out.contains("working! (10 users): normal"), out);
        assertTrue(out.contains("typo. (180 users): normal"), out);
    }

    @Test
    void loadPretrained() throws Exception {
        assertEquals(7, parseNumberAfter("Predicted digit: ", captureOutput(LoadPretrained::main)));
    }

    @Test
    void headOnBackbone() throws Exception {
        String out = captureOutput(HeadOnBackbone::main);
        assertTrue(parseNumberAfter("SVM accuracy: ", out) > parseNumberAfter("Softmax accuracy: ", out), out);
    }

    @Test
    void watchMargins() throws Exception {
        String out = captureOutput(WatchMargins::main);
        assertTrue(parseNumberAfter("Iteration   0:.*minimum margin ", out) < 0, out);
        assertTrue(parseNumberAfter("Iteration 150:.*minimum margin ", out) > 0, out);
    }

    @Test
    void certifySeparable() throws Exception {
        String out = captureOutput(CertifySeparable::main);
        assertTrue(out.contains("In the input space: overlapping, and the proof holds"), out);
        assertTrue(out.contains("After the random layer: separable, and the proof holds"), out);
    }

    @Test
    void memoriseRandomLabels() throws Exception {
        String out = captureOutput(MemoriseRandomLabels::main);
        // Cover (1965): about half a dimension for each point.
        assertEquals(100, parseNumberAfter("200 rows need a width of ", out), 15, out);
    }

    @Test
    void randomOrLearned() throws Exception {
        String out = captureOutput(RandomOrLearned::main);
        assertTrue(parseNumberAfter("learned 48 +", out) > parseNumberAfter("random 48 +", out) + 0.2, out);
    }

    @Test
    void whereRandomFeaturesFail() throws Exception {
        // r features leave a mean loss of (1 - r/256) / 2, which is 0.1 at r = 204.8.
        assertEquals(205, parseNumberAfter("parity:8 needs at least ", captureOutput(WhereRandomFeaturesFail::main)));
    }

    @Test
    void dataVecPipeline() throws Exception {
        String out = captureOutput(DataVecPipeline::main);
        assertTrue(parseNumberAfter("Training accuracy: ", out) > 0.95, out);
    }

    private static String captureOutput(Program program, String... args) throws Exception {
        PrintStream originalOut = System.out;
        ByteArrayOutputStream capturedOutput = new ByteArrayOutputStream();
        System.setOut(new PrintStream(capturedOutput, true, UTF_8));
        try {
            program.start(args);
        } finally {
            System.setOut(originalOut);
            originalOut.print(capturedOutput.toString(UTF_8));
        }
        return capturedOutput.toString(UTF_8);
    }

    private static double parseNumberAfter(String pattern, String out) {
        Matcher matcher = Pattern.compile(pattern + "(-?[0-9.]+)").matcher(out);
        assertTrue(matcher.find(), out);
        return Double.parseDouble(matcher.group(1));
    }

    /** Writes IDX files of noisy images, whose class determines the position of a bright bar. */
    private static void writeBars(Path directory, String split, int imageCount) throws IOException {
        ByteBuffer images = ByteBuffer.allocate(16 + imageCount * 28 * 28);
        ByteBuffer labels = ByteBuffer.allocate(8 + imageCount);
        images.putInt(0x803).putInt(imageCount).putInt(28).putInt(28);
        labels.putInt(0x801).putInt(imageCount);
        Random noise = new Random(imageCount);
        for (int image = 0; image < imageCount; image++) {
            labels.put((byte) (image % 10));
            for (int pixel = 0; pixel < 28 * 28; pixel++) {
                boolean onBar = pixel / (2 * 28) == 2 + image % 10;
                images.put((byte) (noise.nextInt(40) + (onBar ? 200 : 0)));
            }
        }
        Files.write(directory.resolve(split + "-images-idx3-ubyte"), images.array());
        Files.write(directory.resolve(split + "-labels-idx1-ubyte"), labels.array());
    }
}

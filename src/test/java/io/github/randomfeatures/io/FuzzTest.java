package io.github.randomfeatures.io;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.randomfeatures.InvalidInputException;
import io.github.randomfeatures.data.Schema;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

/** Damaged files give finite rows or our own error, never another exception. {@code -Dfuzz.tries=N} runs longer. */
class FuzzTest extends ReaderFixture {
    private static final int TRIES = Integer.getInteger("fuzz.tries", 300);
    private static final List<String> SPLINTERS = List.of(
            ",",
            ";",
            "\t",
            " ",
            "\"",
            "\"\"",
            "\n",
            "\r",
            "#",
            "# ",
            ":",
            "-",
            "+",
            ".",
            "e",
            "e999",
            "%",
            "%s",
            "(",
            "/",
            "NA",
            "0",
            "1e308",
            "99999999999999999999",
            "qid:",
            "true",
            "2024-01-31",
            "13/13/13",
            "\ufeff",
            "\u00a0",
            "é");

    private static byte[] damage(byte[] sound, Random random) {
        byte[] bytes = sound;
        for (int edits = 1 + random.nextInt(4); edits > 0; edits--) {
            int startIndex = random.nextInt(bytes.length + 1);
            int removed = random.nextInt(10) == 0 ? random.nextInt(200) : random.nextInt(3);
            int endIndex = Math.min(bytes.length, startIndex + removed);
            byte[] inserted = random.nextInt(4) == 0
                    ? new byte[] {(byte) random.nextInt()}
                    : SPLINTERS.get(random.nextInt(SPLINTERS.size())).getBytes(UTF_8);
            ByteArrayOutputStream edited = new ByteArrayOutputStream();
            edited.write(bytes, 0, startIndex);
            edited.writeBytes(inserted);
            edited.write(bytes, endIndex, bytes.length - endIndex);
            bytes = edited.toByteArray();
        }
        return bytes;
    }

    private void fuzz(String name, byte[] sound, Path data) {
        write(name, sound);
        Schema schema = DataFiles.open(data, DEFAULTS).schema();
        Random random = new Random(1);
        int read = 0;
        for (int i = 0; i < TRIES; i++) {
            byte[] damaged = damage(sound, random);
            write(name, damaged);
            read += attempt(() -> DataFiles.open(data, DEFAULTS), damaged)
                    + attempt(() -> DataFiles.open(data, schema, DEFAULTS), damaged)
                    + attempt(() -> DataFiles.openUnlabelled(data, schema, DEFAULTS), damaged);
        }
        assertThat(read).as("both outcomes occur").isStrictlyBetween(0, 3 * TRIES);
    }

    private void fuzz(String name, String sound) {
        fuzz(name, sound.getBytes(UTF_8), directory.resolve(name));
    }

    private static int attempt(Supplier<DataSource> open, byte[] content) {
        try {
            DataSource source = open.get();
            double[][] rows = readRows(source);
            assertThat(rows.length).isPositive().isEqualTo(source.rows());
            assertThat(Arrays.stream(rows).flatMapToDouble(Arrays::stream).allMatch(Double::isFinite))
                    .isTrue();
            return 1;
        } catch (InvalidInputException e) {
            assertThat(e.getMessage()).hasLineCount(1);
            return 0;
        } catch (RuntimeException | AssertionError e) {
            throw new AssertionError("on the bytes " + HexFormat.of().formatHex(content), e);
        }
    }

    @Test
    void tables() {
        fuzz("mixed.csv", """
                Title
                ,n,c,b,d,y
                0,1.5,"a, b",yes,2024-01-31,p
                1,,c,no,2024-02-01 10:00,q
                2,-3e2,c,no,NA,p
                """);
        fuzz("numbers.csv", "1,5;2;0\n3;4,25;1\n5;6;1\n");
    }

    @Test
    void libsvm() {
        fuzz("sparse", "# c\n+1 qid:1 1:0.5 3:-2e1\n-1 2:1 # d\n-1\n+1 4:7 1:1\n");
    }

    @Test
    void idx() {
        write(IdxTest.LABELS, IdxTest.TWO_LABELS);
        fuzz(IdxTest.IMAGES, IdxTest.encodeIdx(0x0d, new int[] {2, 2, 3}, new double[12]), directory);
        write(IdxTest.IMAGES, IdxTest.TWO_IMAGES);
        fuzz(IdxTest.LABELS, gzip(IdxTest.TWO_LABELS), directory);
    }

    @Test
    void images() throws IOException {
        write("a/sound.png", ImageDataTest.encodePattern("png", 4, 4, (x, y) -> x));
        fuzz("b/damaged.png", ImageDataTest.encodePattern("png", 4, 4, (x, y) -> y), directory);
    }
}

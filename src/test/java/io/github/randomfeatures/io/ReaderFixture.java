package io.github.randomfeatures.io;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.randomfeatures.InvalidInputException;
import io.github.randomfeatures.data.Schema;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.io.TempDir;

/** Writes small files and reads them back. */
abstract class ReaderFixture {
    static final ReadOptions DEFAULTS = ReadOptions.defaults();

    @TempDir
    Path directory;

    Path write(String name, byte[] content) {
        try {
            Path file = directory.resolve(name);
            Files.createDirectories(file.getParent());
            return Files.write(file, content);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    Path write(String name, String text) {
        return write(name, text.getBytes(UTF_8));
    }

    DataSource open(String text) {
        return open(text, DEFAULTS);
    }

    DataSource open(String text, ReadOptions options) {
        return DataFiles.open(write("train.txt", text), options);
    }

    DataSource openTest(String text, Schema schema) {
        return DataFiles.open(write("test.txt", text), schema, DEFAULTS);
    }

    DataSource openUnlabelled(String text, Schema schema) {
        return DataFiles.openUnlabelled(write("new.txt", text), schema, DEFAULTS);
    }

    /** Each row's inputs, followed by its class's index or its targets. */
    static double[][] readRows(DataSource source) {
        List<double[]> rows = new ArrayList<>();
        double[] inputs = new double[source.schema().inputs()];
        double[] label = source.newLabel();
        try (Cursor cursor = source.cursor()) {
            while (cursor.next(inputs, label)) {
                rows.add(DoubleStream.concat(Arrays.stream(inputs), Arrays.stream(label))
                        .toArray());
            }
        }
        return rows.toArray(double[][]::new);
    }

    static void assertRejected(Supplier<DataSource> read, String... messageParts) {
        assertThatThrownBy(() -> readRows(read.get()))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContainingAll(messageParts);
    }

    static String joinLines(int count, IntFunction<String> line) {
        return IntStream.range(0, count).mapToObj(line).collect(Collectors.joining("\n", "", "\n"));
    }

    static byte[] gzip(byte[] content) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(bytes)) {
            out.write(content);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }
}

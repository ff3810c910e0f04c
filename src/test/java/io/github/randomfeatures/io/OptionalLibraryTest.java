package io.github.randomfeatures.io;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.randomfeatures.InvalidInputException;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Reads files in a JVM whose class path lacks the optional libraries. */
class OptionalLibraryTest extends ReaderFixture {
    /** Prints the row count or the error for each path in {@code arguments}. */
    static final class Main {
        public static void main(String[] arguments) {
            for (String path : arguments) {
                try {
                    System.out.println(DataFiles.open(Path.of(path), ReadOptions.defaults())
                            .rows());
                } catch (InvalidInputException e) {
                    System.out.println(e.getMessage().replaceFirst(".*add the dependency (\\S+).*", "$1"));
                }
            }
        }
    }

    @Test
    void namesTheMissingDependencyAndReadsOtherFiles() throws IOException {
        String classPath = Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
                .filter(entry -> !entry.matches(".*(commons-compress|tukaani|drewnoakes|twelvemonkeys).*"))
                .collect(Collectors.joining(File.pathSeparator));
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-cp",
                classPath,
                Main.class.getName()));
        for (String format : List.of("gz", "zip", "bz2", "xz")) {
            byte[] content = CompressionTest.compress(format, "x,y\n1.5,a\n2.5,b\n".getBytes(UTF_8));
            command.add(write("rows." + format, content).toString());
        }
        byte[] png = ImageDataTest.encodePattern("png", 2, 2, (x, y) -> x);
        command.add(writeImages("png", png));
        command.add(writeImages("jpg", ImageDataTest.encodeWithOrientation("jpg", 6)));
        command.add(writeImages("pgm", "P2 1 1 255 7\n".getBytes(UTF_8)));

        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        try (InputStream output = process.getInputStream()) {
            assertThat(new String(output.readAllBytes(), UTF_8).lines())
                    .containsSubsequence(
                            "2",
                            "2",
                            "org.apache.commons:commons-compress",
                            "org.tukaani:xz",
                            "2",
                            "com.drewnoakes:metadata-extractor",
                            "com.twelvemonkeys.imageio:imageio-pnm");
        }
    }

    private String writeImages(String extension, byte[] content) {
        write(extension + "/a/0." + extension, content);
        return write(extension + "/b/0." + extension, content)
                .getParent()
                .getParent()
                .toString();
    }
}

package io.github.randomfeatures;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.source.util.JavacTask;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;

/**
 * Compiles the Java blocks of the manual as statements in a method. A block sees the variables of the blocks above it
 * on its page and those in {@link #PREDECLARED_VARIABLES}, and may declare any of them anew. It may also have import lines.
 */
class ManualTest {
    private static final Pattern JAVA_BLOCK = Pattern.compile("(?ms)^ *```java$(.*?)^ *```$");
    private static final Pattern IMPORT = Pattern.compile("(?m)^ *import .*;");
    private static final Path SPARK_PAGE = Path.of("docs", "spark.md");
    private static final String PREDECLARED_VARIABLES = """
            MultiLayerNetwork net; ComputationGraph graph; DataSet data, train, test; DataSetIterator iterator;
            INDArray features, labels;""";
    private static final String OTHER_PACKAGES = """
            java.io java.nio.file java.time java.util java.util.stream
            org.deeplearning4j.nn.conf org.deeplearning4j.nn.conf.inputs org.deeplearning4j.nn.conf.layers
            org.deeplearning4j.nn.graph org.deeplearning4j.nn.multilayer org.deeplearning4j.nn.transferlearning
            org.deeplearning4j.util org.deeplearning4j.zoo org.deeplearning4j.datasets.datavec
            org.datavec.api.records.reader org.datavec.api.split
            org.nd4j.linalg.activations org.nd4j.linalg.api.buffer org.nd4j.linalg.api.ndarray org.nd4j.linalg.dataset
            org.nd4j.linalg.dataset.api.iterator org.nd4j.linalg.factory org.nd4j.linalg.learning.config""";

    @Test
    void everyBlockCompiles() throws IOException {
        List<JavaFileObject> sources = new ArrayList<>();
        for (Path page : listPages()) {
            if (!page.equals(SPARK_PAGE)) {
                sources.add(createSource(page, Files.readString(page)));
            }
        }
        assertThat(collectCompileErrors(sources)).isEmpty();
    }

    @Test
    void compileErrorIsReportedWithPageAndLine() throws IOException {
        String page = """
                ```java
                DataSet train = Synthetic.moons().train(1);
                int rows = train.numExamples();
                ```
                Prose.
                ```java
                import java.math.BigInteger;
                BigInteger train = BigInteger.valueOf(rows);
                net.noSuchMethod();
                ```
                """;
        assertThat(collectCompileErrors(List.of(createSource(Path.of("page.md"), page))))
                .singleElement()
                .asString()
                .contains("page.md:9", "noSuchMethod");
    }

    /** Spark is not on this class path, so its page quotes code that the Spark project compiles. */
    @Test
    void theSparkPageQuotesItsProject() throws IOException {
        List<String> sources = new ArrayList<>();
        for (Path file : listFiles(Path.of("spark", "src"), ".java")) {
            sources.add(removeImportsAndWhitespace(Files.readString(file)));
        }
        for (Path page : listPages().stream().filter(SPARK_PAGE::equals).toList()) {
            assertThat(JAVA_BLOCK.matcher(Files.readString(page)).results().map(block -> block.group(1)))
                    .allMatch(
                            block -> sources.stream()
                                    .anyMatch(source -> source.contains(removeImportsAndWhitespace(block))),
                            "occurs in a file under spark/src");
        }
    }

    private static String removeImportsAndWhitespace(String code) {
        return IMPORT.matcher(code).replaceAll("").replaceAll("\\s", "");
    }

    private static List<Path> listPages() throws IOException {
        List<Path> pages = new ArrayList<>(listFiles(Path.of("docs"), ".md"));
        pages.addAll(listFiles(Path.of("README.md"), ".md"));
        return pages;
    }

    private static List<Path> listFiles(Path root, String suffix) throws IOException {
        try (Stream<Path> paths = Files.exists(root) ? Files.walk(root) : Stream.empty()) {
            return paths.filter(file -> file.toString().endsWith(suffix)).toList();
        }
    }

    /** Each block is a method nested in the one before, and each line keeps its number. */
    private static JavaFileObject createSource(Path page, String text) throws IOException {
        StringBuilder imports = new StringBuilder(createDefaultImports());
        StringBuilder body = new StringBuilder();
        int blockCount = 0;
        int end = 0;
        for (Matcher block = JAVA_BLOCK.matcher(text); block.find(); end = block.end(), blockCount++) {
            IMPORT.matcher(block.group(1)).results().forEach(line -> imports.append(line.group()));
            body.append(text.substring(end, block.start()).replaceAll("[^\n]", ""))
                    .append("new Object() { void block() throws Exception {")
                    .append(IMPORT.matcher(block.group(1)).replaceAll(""));
        }
        String name = "Page_" + page.toString().replaceAll("\\W", "_");
        String code = "%s class %s { %s { %s %s } }"
                .formatted(imports, name, PREDECLARED_VARIABLES.replace('\n', ' '), body, "}};".repeat(blockCount));
        return new SimpleJavaFileObject(URI.create("page:/" + page.getFileName()), JavaFileObject.Kind.SOURCE) {
            @Override
            public CharSequence getCharContent(boolean ignoreEncodingErrors) {
                return code;
            }
        };
    }

    private static String createDefaultImports() throws IOException {
        Path sources = Path.of("src", "main", "java");
        Stream<String> libraryPackages = listFiles(sources, "package-info.java").stream()
                .map(Path::getParent)
                .filter(directory -> !Set.of("internal", "cli")
                        .contains(directory.getFileName().toString()))
                .map(directory -> sources.relativize(directory).toString().replaceAll("[/\\\\]", "."));
        return Stream.concat(libraryPackages, Pattern.compile("\\s+").splitAsStream(OTHER_PACKAGES))
                .map(name -> "import " + name + ".*;")
                .collect(Collectors.joining());
    }

    private static List<String> collectCompileErrors(List<JavaFileObject> sources) throws IOException {
        DiagnosticCollector<JavaFileObject> diagnostics = new DiagnosticCollector<>();
        JavacTask task = (JavacTask) ToolProvider.getSystemJavaCompiler()
                .getTask(null, null, diagnostics, List.of("-proc:none"), null, sources);
        task.analyze();
        return diagnostics.getDiagnostics().stream()
                .filter(diagnostic -> diagnostic.getKind() == Diagnostic.Kind.ERROR)
                .map(error -> "%s:%d: %s"
                        .formatted(error.getSource().getName(), error.getLineNumber(), error.getMessage(Locale.ROOT)))
                .toList();
    }
}

package io.github.randomfeatures.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.randomfeatures.InvalidInputException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.w3c.dom.NodeList;

class PageTest {
    private static final String MARKUP = "</svg><script>\"'&amp;é名";

    @TempDir
    Path outputDirectory;

    @Test
    void escapesUserText() {
        String html = SamplePage.createPage(MARKUP).renderHtml();
        assertThat(findMatches("<([a-z/]+)", html))
                .isEqualTo(
                        findMatches("<([a-z/]+)", SamplePage.createPage("plain").renderHtml()));
        assertThat(html).contains("<h1>&lt;/svg&gt;&lt;script&gt;&quot;&#39;&amp;amp;é名</h1>");
    }

    @Test
    void hasUniqueIdsAndNoExternalReferences() {
        String html = SamplePage.createPage("text").renderHtml();
        List<String> ids = findMatches(" id=\"([^\"]+)\"", html);
        assertThat(ids).doesNotHaveDuplicates();
        assertThat(findMatches("url\\(#?([^)]+)\\)", html)).isNotEmpty().isSubsetOf(ids);
        assertThat(html).doesNotContain("src=", "href=", "@import");
    }

    @Test
    void writesStandaloneSvgWithEscapedText() throws Exception {
        for (Chart chart : SamplePage.createCharts(MARKUP + "\u0001")) {
            assertThat(extractSvgText(chart)).contains(MARKUP + " ");
        }
    }

    @Test
    void usesRoundLogTicksAndOmitsUnplottablePoints() throws Exception {
        double[] x = {0, 0.8, 3000, 10};
        double[] y = {0.5, 0.2, 0.9, Double.NaN};
        assertThat(extractSvgText(Chart.create("t", "x", "y")
                        .useLogScaleX()
                        .usePercentLabelsY()
                        .addLine("", x, y)))
                .contains("1", "10", "100", "1,000", "20%", "80%");
    }

    @Test
    void rendersEmptyAndConstantSeries() throws Exception {
        double[] emptyValues = {};
        double[] constantValues = {3, 3};
        assertThat(extractSvgText(
                        Chart.create("t", "x", "y").useLogScaleY().addLine("empty", emptyValues, emptyValues)))
                .contains("empty");
        assertThat(extractSvgText(Chart.create("t", "x", "y").addPoints("", constantValues, constantValues)))
                .contains("3");
        assertThat(extractSvgText(
                        Chart.create("t", "x", "y").addHistograms(Map.of("same", constantValues, "none", emptyValues))))
                .contains("same", "2");
    }

    @Test
    void rejectsSeriesOfUnequalLength() {
        assertThatThrownBy(() -> Chart.create("t", "x", "y").addLine("", new double[2], new double[3]))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining("2 x values, 3 y values");
    }

    @Test
    void rendersWithoutLoadingFontManager() throws Exception {
        Path page = outputDirectory.resolve("page.html");
        Process process = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-verbose:class",
                        "-XX:TieredStopAtLevel=1",
                        "-Djava.awt.headless=true",
                        "-cp",
                        System.getProperty("java.class.path"),
                        SamplePage.class.getName(),
                        page.toString())
                .redirectErrorStream(true)
                .start();
        String classLoadingLog = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        assertThat(process.waitFor()).isZero();
        assertThat(classLoadingLog.lines().filter(line -> line.contains("FontManager")))
                .isEmpty();
        assertThat(Files.readString(page)).contains("<svg");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ' ',
            value = {"0 0", "0.012345 0.0123", "-4.5 -4.5", "999.9 1000", "12345.6 12,346", "1.2e-7 1.2e-7", "3e12 3e12"
            })
    void formatsThreeSignificantDigits(double value, String expected) {
        assertThat(Text.formatNumber(value)).isEqualTo(expected);
    }

    private List<String> extractSvgText(Chart chart) throws Exception {
        Path file = outputDirectory.resolve("chart.svg");
        chart.writeSvg(file);
        NodeList nodes = DocumentBuilderFactory.newDefaultNSInstance()
                .newDocumentBuilder()
                .parse(file.toFile())
                .getElementsByTagNameNS("http://www.w3.org/2000/svg", "text");
        return IntStream.range(0, nodes.getLength())
                .mapToObj(i -> nodes.item(i).getTextContent())
                .toList();
    }

    private static List<String> findMatches(String regex, String text) {
        return Pattern.compile(regex)
                .matcher(text)
                .results()
                .map(match -> match.group(1))
                .toList();
    }
}

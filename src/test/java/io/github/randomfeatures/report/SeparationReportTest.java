package io.github.randomfeatures.report;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.randomfeatures.Progress;
import io.github.randomfeatures.data.LabelledData;
import io.github.randomfeatures.data.Labels;
import io.github.randomfeatures.data.Schema;
import io.github.randomfeatures.geometry.Separation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;

class SeparationReportTest {
    @TempDir
    Path directory;

    @Test
    void reportsTwoPointMarginAndEscapesNames() throws IOException {
        String html = renderReport(new double[][] {{0, 0}, {3, 4}}, new int[] {0, 1}, "<b>cat", "dog");
        assertThat(html)
                .contains(
                        "The classes are separable",
                        "at least 2.49999 away",
                        "more than 2.50001 away",
                        "class dog from class &lt;b&gt;cat")
                .contains("Decision regions", "Margins of the rows", "Probability of separation against width")
                .contains("Margin against width", "Margin against the maximal bias", "Predicted against measured")
                .doesNotContain("<b>", "NaN");
    }

    @Test
    void showsMiddleOfThreeCollinearClasses() throws IOException {
        String html =
                renderReport(new double[][] {{0}, {1}, {2}, {4}}, new int[] {0, 1, 2, 2}, "low", "middle", "high");
        assertThat(html)
                .contains(
                        "No hyperplane separates class middle from the other classes",
                        "Each class against the rest",
                        "soft-margin SVM")
                .doesNotContain("Decision regions", "NaN");
    }

    @Test
    void identifiesConflictingRows() throws IOException {
        assertThat(renderReport(new double[][] {{1, 2}, {1, 2}}, new int[] {0, 1}, "a", "b"))
                .contains("Rows 1 and 2 are the same point", "more than 4,096 neurons")
                .contains("Theorems 2, 3, 4 and 10 do not apply", "Fail: δ must be positive")
                .doesNotContain("Sizes that the theorems require", "NaN");
    }

    @Test
    void omitsTheorem19WhenRadiusExceedsMaxBias() throws IOException {
        // Scaling to unit RMS norm maps the rows to -0.577, -0.577, -0.577 and 1.732. The default λ is 1.
        assertThat(renderReport(new double[][] {{0}, {0}, {0}, {4}}, new int[] {0, 0, 0, 1}, "a", "b"))
                .contains("Fail: λ must be at least R = 1.733, but is 1", "Theorem 19 is omitted")
                .doesNotContain(">Theorem 19<", "the theorem gives ε");
    }

    @Test
    void comparesWithTheorem19WhenHypothesesHold() throws IOException {
        // The scaled rows are -1 and 1, so R = λ = 1 and ε = λ²/e.
        assertThat(renderReport(new double[][] {{0}, {4}}, new int[] {0, 1}, "a", "b"))
                .contains(">Theorem 19<", "the theorem gives ε = 0.368")
                .doesNotContain("Theorem 19 is omitted");
    }

    private String renderReport(double[][] rows, int[] classes, String... names) throws IOException {
        DataSet dataSet = new DataSet(Nd4j.create(rows), Labels.oneHot(classes, names.length, DataType.DOUBLE));
        LabelledData data = new LabelledData(dataSet, Schema.classification(rows[0].length, List.of(names)));
        Path file = directory.resolve("report.html");
        SeparationReport.of("<b>data", data, List.of(), Separation.measure(dataSet), 1, Progress.NONE)
                .write(file);
        return Files.readString(file);
    }
}

package io.github.randomfeatures.report;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** Creates a page that contains every element type, each with the specified text. */
final class SamplePage {
    private SamplePage() {}

    /** Writes the page to the path {@code args[0]}. */
    public static void main(String[] args) throws IOException {
        createPage("sample").write(Path.of(args[0]));
    }

    static Page createPage(String text) {
        return new Page(text, text)
                .addVerdict(Page.VerdictStyle.GOOD, text, text)
                .addKeyFigures(List.of(new Page.KeyFigure(text, text, text)))
                .addHeading(text)
                .addParagraph(text)
                .addList(List.of(text))
                .addTable(List.of(text, text), List.of(List.of(text, "1.5")))
                .addDefinitionList(Map.of(text, text))
                .addCharts(createCharts(text));
    }

    static List<Chart> createCharts(String text) {
        double[] x = {16, 64, 256, 1024};
        double[] y = {0.5, 0.8, 0.9, 0.93};
        double[] lower = {0.4, 0.75, 0.88, 0.92};
        double[] upper = {0.6, 0.85, 0.92, 0.94};
        Chart regionChart = Chart.create(text, text, text);
        new DecisionRegions(regionChart, new double[][] {{-1, -1}, {1, 1}})
                .addRegions(
                        List.of(text, "outside"),
                        points -> Arrays.stream(points)
                                .mapToInt(p -> Math.hypot(p[0], p[1]) < 0.7 ? 0 : 1)
                                .toArray())
                .addLines("lines", List.of(new double[] {1, 2, 0}, new double[] {1, 0, -0.5}));
        return List.of(
                Chart.create(text, text, text)
                        .setCaption(text)
                        .useLogScaleX()
                        .usePercentLabelsY()
                        .addLine(text, x, y, lower, upper)
                        .addReferenceCurve("curve", x, upper)
                        .addHorizontalMarker("level", 0.97)
                        .addVerticalMarker("mark", 100),
                Chart.create(text, text, text)
                        .useLogScaleY()
                        .addPoints(text, y, x)
                        .addPoints("bars", y, y, lower, upper),
                Chart.createBarChart(text, text, List.of(text, "second", "third", "fourth"))
                        .addBars(y, lower, upper),
                Chart.create(text, text, text).addHistograms(Map.of(text, y)),
                regionChart.addPoints(text, y, lower));
    }
}

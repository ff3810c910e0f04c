package io.github.randomfeatures.report;

import static io.github.randomfeatures.report.Chart.extractColumn;

import io.github.randomfeatures.compare.Arm;
import io.github.randomfeatures.compare.ArmResult;
import io.github.randomfeatures.compare.ArmResult.Point;
import io.github.randomfeatures.compare.ComparisonResult;
import io.github.randomfeatures.compare.Metric;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Creates the charts of a comparison: the error of each arm, and the score against width, time and row count. */
record ComparisonCharts(ComparisonResult result) {
    /** Returns the charts for which the result has data. */
    List<Chart> createCharts() {
        List<Chart> charts = new ArrayList<>(List.of(createErrorChart()));
        List<ArmResult> widthArms = result.arms().stream()
                .filter(arm -> arm.width() > 0
                        && (arm.kind() == Arm.Kind.RANDOM || arm.bySeconds().size() > 1))
                .toList();
        if (!widthArms.isEmpty()) {
            charts.addAll(List.of(createWidthChart(widthArms), createTimeChart()));
        }
        List<ArmResult> curveArms = result.arms().stream()
                .filter(arm -> arm.byRows().size() > 1)
                // This order gives each kind of arm the same colour as in the other charts.
                .sorted(Comparator.comparing(arm -> arm.kind() != Arm.Kind.RANDOM))
                .toList();
        if (!curveArms.isEmpty()) {
            Chart chart = createScoreChart("Would more rows help?", "Training rows", "Test")
                    .setCaption("If a line has not levelled off, more data should help that arm.");
            curveArms.forEach(arm -> addCurve(chart, arm.name(), arm.byRows()));
            charts.add(chart);
        }
        return charts;
    }

    private Chart createErrorChart() {
        List<ArmResult> arms = result.arms().stream()
                .filter(arm -> !arm.name().equals(ComparisonResult.CONSTANT))
                .toList();
        List<String> names = arms.stream().map(ArmResult::name).toList();
        String caption = "Shorter is better. The whiskers are 95% intervals.";
        if (result.metric() == Metric.RMSE) {
            return Chart.createBarChart("Which arm has the lowest error?", "Test RMSE", names)
                    .setCaption(caption)
                    .addBars(
                            extractColumn(arms, arm -> arm.score().value()),
                            extractColumn(arms, arm -> arm.score().lower()),
                            extractColumn(arms, arm -> arm.score().upper()));
        }
        return Chart.createBarChart("Which arm has the lowest error?", "Test error rate", names)
                .setCaption(caption)
                .usePercentLabelsY()
                .addBars(
                        extractColumn(arms, arm -> 1 - arm.score().value()),
                        extractColumn(arms, arm -> 1 - arm.score().upper()),
                        extractColumn(arms, arm -> 1 - arm.score().lower()));
    }

    private Chart createWidthChart(List<ArmResult> widthArms) {
        Chart chart = createScoreChart("Would a wider layer help?", "Neurons in each hidden layer", "Test")
                .setCaption(
                        "If the random lines have not levelled off, try a larger width. Bands and bars are 95% intervals.");
        Map<String, List<ArmResult>> families = widthArms.stream()
                .collect(Collectors.groupingBy(ArmResult::family, LinkedHashMap::new, Collectors.toList()));
        families.forEach((family, arms) -> {
            double[] widths = extractColumn(arms, ArmResult::width);
            double[] scores = extractColumn(arms, arm -> arm.score().value());
            double[] lower = extractColumn(arms, arm -> arm.score().lower());
            double[] upper = extractColumn(arms, arm -> arm.score().upper());
            if (arms.size() > 1) {
                chart.addLine(family, widths, scores, lower, upper);
            } else {
                chart.addPoints(family, widths, scores, lower, upper);
            }
        });
        result.arms().stream()
                .filter(arm ->
                        arm.width() == 0 && arm.name().equals(result.verdict().bestRandom()))
                .forEach(
                        arm -> chart.addHorizontalMarker(arm.name(), arm.score().value()));
        return chart;
    }

    private Chart createTimeChart() {
        Chart chart = createScoreChart("Which arm is better after a given time?", "Seconds on one core", "Validation")
                .setCaption(
                        "Each random arm is one point, from one solve. Each learned arm is a line: its best so far.");
        for (ArmResult arm : result.arms()) {
            if (arm.bySeconds().size() > 1) {
                addCurve(chart, arm.name(), arm.bySeconds());
            } else if (arm.kind() == Arm.Kind.RANDOM || arm.kind() == Arm.Kind.OTHER) {
                chart.addPoints(
                        arm.family(),
                        extractColumn(arm.bySeconds(), Point::x),
                        extractColumn(arm.bySeconds(), Point::score));
            }
        }
        return chart;
    }

    private Chart createScoreChart(String title, String xLabel, String splitName) {
        Chart chart = Chart.create(
                        title, xLabel, splitName + " " + result.metric().getDisplayName())
                .useLogScaleX();
        return result.metric() == Metric.ACCURACY ? chart.usePercentLabelsY() : chart;
    }

    private static void addCurve(Chart chart, String name, List<Point> points) {
        chart.addLine(name, extractColumn(points, Point::x), extractColumn(points, Point::score));
    }
}

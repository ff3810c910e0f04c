package io.github.randomfeatures.report;

import static io.github.randomfeatures.internal.Formats.format;
import static io.github.randomfeatures.report.Chart.extractColumn;
import static io.github.randomfeatures.report.Text.formatNumber;

import io.github.randomfeatures.report.SeparationStudy.Distance;
import io.github.randomfeatures.theory.LeastWidths;
import io.github.randomfeatures.theory.MarginSweep.Point;
import io.github.randomfeatures.theory.ScalingLaws;
import io.github.randomfeatures.theory.TheoremSizes;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Renders the sections of a report that compare the theory of Dirksen et al. with measurements. */
final class StudySections {
    private static final String RELATIVE_MARGIN = "margin / radius";

    private final SeparationStudy study;

    private StudySections(SeparationStudy study) {
        this.study = study;
    }

    /** @param scope a sentence that describes the studied rows */
    static void addSections(Page page, SeparationStudy study, String scope) {
        StudySections sections = new StudySections(study);
        page.addHeading("How wide must a random layer be?")
                .addParagraph(scope)
                .addParagraph(sections.describeMinWidths())
                .addCharts(
                        sections.createProbabilityChart(),
                        sections.createMarginByWidthChart(),
                        sections.createMarginByBiasChart(),
                        sections.createDistanceChart());
        TheoremTable.addSection(page, study);
        study.sizes()
                .ifPresentOrElse(
                        sizes -> sections.addScalingLaws(page, sizes),
                        () -> page.addParagraph("Theorems 2, 3, 4 and 10 do not apply: δ must be positive, but is 0."));
    }

    private String describeMinWidths() {
        return format(
                "To separate the classes for %.0f%% of seeds, a single layer needs %s. A second layer, behind one of "
                        + "%,d neurons, needs %s.",
                100 * (1 - SeparationStudy.FAILURE_RATE),
                describeWidth(study.oneLayer()),
                study.getFirstLayerWidth(),
                describeWidth(study.twoLayers()));
    }

    private static String describeWidth(LeastWidths minWidths) {
        LeastWidths.Width width = minWidths.forFailureRate(SeparationStudy.FAILURE_RATE);
        if (width.estimate() == LeastWidths.BEYOND) {
            return format("more than %,d neurons, if any width is sufficient", minWidths.maxWidth());
        }
        String upper = width.upper() == LeastWidths.BEYOND
                ? format("over %,d", minWidths.maxWidth())
                : format("%,d", width.upper());
        return format("%,d neurons (95%% interval: %,d to %s)", width.estimate(), width.lower(), upper);
    }

    private Chart createProbabilityChart() {
        Chart chart = Chart.create(
                        "Probability of separation against width", "width of the last layer", "seeds that separate")
                .setCaption(format(
                        "From %d seeds, with 95%% intervals.",
                        study.oneLayer().bySeed().size()))
                .useLogScaleX()
                .usePercentLabelsY()
                .setRangeY(-0.02, 1.02);
        int maxWidth = study.oneLayer().maxWidth();
        int[] sortedWidths = Stream.concat(study.oneLayer().bySeed().stream(), study.twoLayers().bySeed().stream())
                .mapToInt(width -> Math.min(width, maxWidth))
                .sorted()
                .toArray();
        double startWidth = Math.max(1, sortedWidths[0] / 1.5);
        double endWidth = Math.min(maxWidth, sortedWidths[sortedWidths.length - 1] * 1.5);
        List<Integer> widths = IntStream.rangeClosed(0, 20)
                .mapToObj(step -> (int) Math.round(startWidth * Math.pow(endWidth / startWidth, step / 20.0)))
                .distinct()
                .toList();
        addProbabilityCurve(chart, "one layer", study.oneLayer(), widths);
        addProbabilityCurve(chart, "two layers", study.twoLayers(), widths);
        return chart.addHorizontalMarker(
                format("%.0f%%", 100 * (1 - SeparationStudy.FAILURE_RATE)), 1 - SeparationStudy.FAILURE_RATE);
    }

    private static void addProbabilityCurve(Chart chart, String name, LeastWidths minWidths, List<Integer> widths) {
        List<LeastWidths.Probability> probabilities =
                widths.stream().map(minWidths::estimateProbability).toList();
        chart.addLine(
                name,
                extractColumn(widths, Integer::doubleValue),
                extractColumn(probabilities, LeastWidths.Probability::estimate),
                extractColumn(probabilities, LeastWidths.Probability::lower),
                extractColumn(probabilities, LeastWidths.Probability::upper));
    }

    private Chart createMarginByWidthChart() {
        boolean isSingleLayer = study.layers().size() == 1;
        Chart chart = Chart.create(
                        "Margin against width", isSingleLayer ? "width" : "width of each layer", RELATIVE_MARGIN)
                .setCaption("The margin approaches a limit that the exact kernel gives. Zero means not separated.")
                .useLogScaleX();
        return addMarginCurve(chart, study.byWidth())
                .addHorizontalMarker("infinite width", study.byWidth().get(0).limit());
    }

    private Chart createMarginByBiasChart() {
        List<Point> points = study.byMaxBias();
        Chart chart = Chart.create("Margin against the maximal bias", "λ", RELATIVE_MARGIN)
                .setCaption(format(
                        "One layer of width %,d. At λ = 0 every hyperplane meets the origin; at a large λ most miss "
                                + "the data.",
                        SeparationStudy.SWEEP_WIDTH));
        return addMarginCurve(chart, points)
                .addReferenceCurve(
                        "infinite width", extractColumn(points, Point::setting), extractColumn(points, Point::limit));
    }

    private static Chart addMarginCurve(Chart chart, List<Point> points) {
        return chart.addLine(
                format("median and range of %d seeds", SeparationStudy.SWEEP_SEED_COUNT),
                extractColumn(points, Point::setting),
                extractColumn(points, Point::median),
                extractColumn(points, Point::min),
                extractColumn(points, Point::max));
    }

    private Chart createDistanceChart() {
        List<Distance> pairs = study.distances();
        double[] measured = extractColumn(pairs, Distance::measured);
        double[] diagonal = {
            0, pairs.stream().mapToDouble(Distance::measured).max().orElseThrow()
        };
        boolean satisfiesTheorem19 =
                study.hypotheses().findTheorem19Violations().isEmpty();
        Chart chart = Chart.create("Predicted against measured distances", "measured distance", "predicted distance")
                .setCaption("Pairs of rows from different classes, after the first layer."
                        + (satisfiesTheorem19 ? "" : " Theorem 19 is omitted because its hypotheses fail."))
                .addPoints("exact kernel", measured, extractColumn(pairs, Distance::exact));
        if (satisfiesTheorem19) {
            chart.addPoints("Theorem 19", measured, extractColumn(pairs, Distance::approximate));
        }
        return chart.addReferenceCurve("equal", diagonal, diagonal);
    }

    private void addScalingLaws(Page page, TheoremSizes sizes) {
        page.addHeading("Sizes that the theorems require")
                .addParagraph(format(
                        "Scaling laws for two layers, not guarantees: the paper's unknown constants are set to 1. The "
                                + "rows are scaled into the unit ball, where δ = %s. Each row of the table gives the "
                                + "smallest network that satisfies the theorem's hypotheses. The theorems cover the "
                                + "worst case, so these widths are much larger than those measured above.",
                        formatNumber(sizes.delta())))
                .addTable(
                        List.of("Theorem", "λ", "First width", "Second λ", "Second width", "Margin"),
                        List.of(
                                createScalingLawRow("2, finite sets", sizes.finiteSets()),
                                createScalingLawRow("3, balls", sizes.balls()),
                                createScalingLawRow("4, general sets", sizes.generalSets()),
                                createScalingLawRow("10, mutual complexity", sizes.mutual())));
    }

    private static List<String> createScalingLawRow(String name, ScalingLaws.Sizes sizes) {
        return List.of(
                name,
                formatNumber(sizes.maxBias()),
                formatPowerOfTen(sizes.log10Width()),
                formatPowerOfTen(sizes.log10SecondMaxBias()),
                formatPowerOfTen(sizes.log10SecondWidth()),
                formatPowerOfTen(sizes.log10Margin()));
    }

    private static String formatPowerOfTen(double log10) {
        return Math.abs(log10) < 300
                ? formatNumber(Math.pow(10, log10), 2)
                : "10^(" + Text.formatScientific(log10, 2) + ")";
    }
}

package io.github.randomfeatures.report;

import static io.github.randomfeatures.internal.Formats.format;
import static io.github.randomfeatures.report.Chart.extractColumn;
import static io.github.randomfeatures.report.Text.formatNumber;

import io.github.randomfeatures.limits.Complexity.AtDimension;
import io.github.randomfeatures.limits.Complexity.AtNorm;
import io.github.randomfeatures.limits.Complexity.AtSamples;
import io.github.randomfeatures.limits.LimitsResult;
import io.github.randomfeatures.limits.LowerBound;
import io.github.randomfeatures.limits.PointLoss;
import io.github.randomfeatures.limits.Witness;
import io.github.randomfeatures.report.Page.KeyFigure;
import io.github.randomfeatures.report.Page.VerdictStyle;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Renders a {@link LimitsResult} as a self-contained HTML page. */
public final class LimitsReport {
    private static final int MAX_LISTED_MEMBERS = 12;
    private static final int MAX_PLOTTED_EIGENVALUES = 200;

    private final LimitsResult result;

    private LimitsReport(LimitsResult result) {
        this.result = result;
    }

    public static LimitsReport of(LimitsResult result) {
        return new LimitsReport(result);
    }

    /** Writes the page to {@code file} atomically. */
    public void write(Path file) throws IOException {
        Page page = new Page(
                "How many features does " + result.name() + " need?",
                format(
                        "%,d %starget functions (hypotheses) at %,d %s. One set of features must approximate them all.",
                        result.hypothesisCount(),
                        result.hypothesesSampled() ? "sampled " : "",
                        result.points(),
                        result.enumerated() ? "points" : "sampled points"));
        addVerdict(page);
        page.addKeyFigures(createKeyFigures()).addCharts(createDimensionChart(), createNormChart());
        result.remarks().forEach(page::addParagraph);
        page.addHeading("Lower bounds for the squared loss")
                .addParagraph(
                        "A linear model on d features spans d dimensions, and nearly orthogonal functions need"
                                + " many dimensions. Each argument below gives a bound for the squared loss,"
                                + " (prediction − target)² / 2, and for no other loss. The largest bound is the result."
                                + " An intercept counts as a feature. A capped bound is limited by the size of the computation.")
                .addTable(
                        List.of("Argument", "Features needed"),
                        result.bound().routes().stream()
                                .map(route -> List.of(route.argument(), formatBound(route)))
                                .toList())
                .addCharts(
                        result.learningCurve().isEmpty()
                                ? List.of(createSpectrumChart())
                                : List.of(createSpectrumChart(), createLearningCurveChart()))
                .addHeading("Details")
                .addDefinitionList(listDetails())
                .addParagraph("Theorem numbers are those of Kamath, Montasser and Srebro, “Approximate is Good Enough”"
                        + " (COLT 2020).")
                .write(file);
    }

    private void addVerdict(Page page) {
        Integer measuredDimension = result.dimension().estimate();
        boolean hasLowerBound =
                result.loss() == PointLoss.SQUARED && result.lowerBound().signum() > 0;
        double featureCount = result.loss() == PointLoss.SQUARED
                ? result.lowerBound().doubleValue()
                : Objects.requireNonNullElse(measuredDimension, result.maxDimension());
        boolean isHard = 2 * featureCount >= Math.min(result.hypothesisCount(), result.points());
        String scope = "The bound holds for any features, random or not, that are chosen before the target is known. ";
        String advice = measuredDimension == null
                ? "A random layer of that width is insufficient: learn the features, or design them for the class."
                : isHard
                        ? "The number of features is comparable to the size of the class. For larger problems of this"
                                + " kind, try learned features: randfeat compare tests both."
                        : format("A random layer of width %,d or more suffices.", Math.max(1, measuredDimension));
        page.addVerdict(
                measuredDimension == null || isHard ? VerdictStyle.BAD : VerdictStyle.GOOD,
                result.headline(),
                (hasLowerBound ? scope : "") + result.measurement() + " " + advice);
    }

    private List<KeyFigure> createKeyFigures() {
        AtDimension firstPoint = result.dimension().curve().get(0);
        Integer measuredDimension = result.dimension().estimate();
        List<KeyFigure> figures = new ArrayList<>();
        if (result.loss() == PointLoss.SQUARED) {
            figures.add(new KeyFigure(
                    "Lower bound for any features",
                    "≥ " + formatBound(result.bound().best()),
                    result.bound().certified() ? "certified" : "estimated from the sampled points"));
        }
        figures.add(new KeyFigure(
                "Random features needed",
                measuredDimension == null
                        ? "> " + formatNumber(result.maxDimension())
                        : formatNumber(measuredDimension),
                measuredDimension == null
                        ? "the search stopped at this width"
                        : format("measured over %d draws", result.draws())));
        if (!result.hypothesesSampled()) {
            figures.add(new KeyFigure(
                    "Designed features needed",
                    "≤ " + formatNumber(Math.min(result.rank(), result.cover().dimension())),
                    "on the tabulated points"));
        }
        figures.add(new KeyFigure(
                "Target " + result.loss().getDisplayName() + " loss",
                formatNumber(result.epsilon()),
                firstPoint.dimension() == 0
                        ? "on every function; with no features the loss is "
                                + formatNumber(firstPoint.loss().worst())
                        : "on every function"));
        return figures;
    }

    private Chart createDimensionChart() {
        List<AtDimension> curve = result.dimension().curve();
        double[] widths = extractColumn(curve, AtDimension::dimension);
        Chart chart = Chart.create("Loss against the number of features", "Features", formatLossLabel())
                .setCaption("The width suffices where the hardest function's loss is below the target.")
                .addLine(
                        "hardest function",
                        widths,
                        extractColumn(curve, point -> point.loss().worst()))
                .addLine(
                        "average function",
                        widths,
                        extractColumn(curve, point -> point.loss().mean()))
                .addHorizontalMarker("target", result.epsilon());
        return result.loss() != PointLoss.SQUARED
                ? chart
                : chart.addReferenceCurve(
                        "minimum possible average",
                        widths,
                        extractColumn(curve, point -> result.bound().spectrum().computeMinLoss(point.dimension())));
    }

    private Chart createNormChart() {
        List<AtNorm> curve = result.norm().curve();
        double[] norms = extractColumn(curve, AtNorm::norm);
        return Chart.create(
                        "Loss against the size of the weights",
                        "Norm of the weights",
                        result.loss() == PointLoss.ZERO_ONE ? "Margin loss" : formatLossLabel())
                .setCaption(format(
                        "With %,d features. Weights twice as large take about four times the training rows.",
                        result.norm().dimension()))
                .useLogScaleX()
                .addLine(
                        "hardest function",
                        norms,
                        extractColumn(curve, point -> point.loss().worst()))
                .addLine(
                        "average function",
                        norms,
                        extractColumn(curve, point -> point.loss().mean()))
                .addHorizontalMarker("target", result.epsilon());
    }

    private Chart createLearningCurveChart() {
        List<AtSamples> curve = result.learningCurve();
        double[] sampleCounts = extractColumn(curve, AtSamples::samples);
        return Chart.create("Loss against training rows", "Rows, drawn with replacement", formatLossLabel())
                .setCaption(format(
                        "The hardest function, learned with %,d features.",
                        result.norm().dimension()))
                .useLogScaleX()
                .useLogScaleY()
                .addLine(
                        "least squares",
                        sampleCounts,
                        extractColumn(curve, point -> point.leastNorm().worst()))
                .addLine(
                        "with the norm limited",
                        sampleCounts,
                        extractColumn(curve, point -> point.withinNorm().worst()))
                .addHorizontalMarker("target", result.epsilon());
    }

    private Chart createSpectrumChart() {
        double[] eigenvalues = result.bound().spectrum().getEigenvalues();
        int lastIndex = eigenvalues.length - 1;
        int[] plottedRanks = IntStream.rangeClosed(0, MAX_PLOTTED_EIGENVALUES)
                .map(i -> (int) Math.round(Math.pow(lastIndex + 1, (double) i / MAX_PLOTTED_EIGENVALUES)))
                .distinct()
                .toArray();
        return Chart.create("Eigenvalues of the tabulated functions", "Index, in descending order", "Eigenvalue")
                .setCaption(
                        "A fast decay means that few features suffice. Equal eigenvalues mean orthogonal functions.")
                .useLogScaleX()
                .setRangeY(0, eigenvalues[0] > 0 ? 1.1 * eigenvalues[0] : 1)
                .addPoints(
                        "",
                        Arrays.stream(plottedRanks).asDoubleStream().toArray(),
                        Arrays.stream(plottedRanks)
                                .mapToDouble(i -> eigenvalues[i - 1])
                                .toArray());
    }

    private Map<String, String> listDetails() {
        Double norm = result.norm().estimate();
        Map<String, String> details = new LinkedHashMap<>();
        details.put("Rank", result.describeRank());
        if (!result.hypothesesSampled()) {
            details.put("Greedy cover (Lemma 8)", formatMembers(result.cover().members()));
            details.put("SQ dimension, at least", formatWitness(result.bound().sq()));
            details.put(
                    "minEV dimension, at least", formatWitness(result.bound().minEv()));
        }
        details.put("Minimum norm (estimate)", norm == null ? "the target was not reached" : formatNumber(norm));
        details.put("Rows, from the dimension (scaling law)", formatNumber(result.computeSampleSizeFromDimension()));
        details.put("Rows, from the norm (scaling law)", formatNumber(result.computeSampleSizeFromNorm()));
        details.put("Measured", format("%s, %d draws, seed %d", result.family(), result.draws(), result.seed()));
        return details;
    }

    private static String formatBound(LowerBound.Route route) {
        return LowerBound.formatCount(route.features()) + (route.capped() ? " (capped)" : "");
    }

    private static String formatWitness(@Nullable Witness witness) {
        return witness == null
                ? "not defined unless every function has a mean square of 1"
                : formatMembers(witness.members()) + ", with eigenvalues of at least " + formatNumber(witness.lambda());
    }

    private static String formatMembers(int[] members) {
        List<String> listedMembers = new ArrayList<>();
        Arrays.stream(members)
                .sorted()
                .limit(MAX_LISTED_MEMBERS)
                .forEach(h -> listedMembers.add(Integer.toString(h + 1)));
        return format(
                "%,d: functions %s%s",
                members.length, String.join(", ", listedMembers), members.length > MAX_LISTED_MEMBERS ? " …" : "");
    }

    private String formatLossLabel() {
        return "Loss (" + result.loss().getDisplayName() + ")";
    }
}

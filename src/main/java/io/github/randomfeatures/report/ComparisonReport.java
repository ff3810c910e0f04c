package io.github.randomfeatures.report;

import static io.github.randomfeatures.internal.Formats.format;
import static io.github.randomfeatures.report.Text.formatNumber;

import io.github.randomfeatures.compare.ArmResult;
import io.github.randomfeatures.compare.ComparisonResult;
import io.github.randomfeatures.compare.Metric;
import io.github.randomfeatures.compare.Provenance;
import io.github.randomfeatures.compare.Verdict;
import io.github.randomfeatures.linalg.MemoryBudget;
import io.github.randomfeatures.report.Page.KeyFigure;
import io.github.randomfeatures.report.Page.VerdictStyle;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Renders a {@link ComparisonResult} as a self-contained HTML page. */
public final class ComparisonReport {
    private final ComparisonResult result;
    private final Metric metric;

    private ComparisonReport(ComparisonResult result) {
        this.result = result;
        this.metric = result.metric();
    }

    public static ComparisonReport of(ComparisonResult result) {
        return new ComparisonReport(result);
    }

    /** Writes the page to {@code file} atomically. */
    public void write(Path file) throws IOException {
        Verdict verdict = result.verdict();
        Page page = new Page(
                "Are random features enough for " + result.provenance().data() + "?",
                "Random features are hidden layers that are never trained: only a linear model on top is fitted."
                        + " Learned features are layers trained by gradient descent."
                        + " Each model tried is an arm, named with the widths of its hidden layers.");
        VerdictStyle tone = switch (verdict.outcome()) {
            case RANDOM_WINS, RANDOM_SUFFICES -> VerdictStyle.GOOD;
            case LEARNED_WINS -> VerdictStyle.BAD;
            default -> VerdictStyle.NEUTRAL;
        };
        page.addVerdict(tone, verdict.headline(), verdict.advice())
                .addKeyFigures(createKeyFigures())
                .addParagraph(verdict.evidence())
                .addParagraph(verdict.atConvergence());
        if (!result.notes().isEmpty()) {
            page.addList(result.notes());
        }
        if (result.arms().size() > 1) {
            page.addCharts(new ComparisonCharts(result).createCharts());
            addScores(page);
            addCosts(page);
            addSeparation(page);
        }
        page.addHeading("To repeat this run")
                .addDefinitionList(listProvenance())
                .write(file);
    }

    private List<KeyFigure> createKeyFigures() {
        List<KeyFigure> figures = new ArrayList<>();
        addFigure(figures, "Best random features", result.verdict().bestRandom());
        addFigure(figures, "Best learned features", result.verdict().bestLearned());
        addFigure(figures, "Linear model", ComparisonResult.LINEAR);
        addFigure(figures, "Constant guess", ComparisonResult.CONSTANT);
        return figures;
    }

    private void addFigure(List<KeyFigure> figures, String label, @Nullable String name) {
        result.arms().stream()
                .filter(arm -> arm.name().equals(name))
                .forEach(arm -> figures.add(new KeyFigure(
                        label,
                        metric.formatScore(arm.score().value()),
                        arm.name().equals(ComparisonResult.CONSTANT)
                                ? metric.getDisplayName() + " with no model"
                                : format("%s; %.1f s to fit", arm.name(), arm.fitSeconds()))));
    }

    private void addScores(Page page) {
        page.addHeading("Every arm")
                .addParagraph(format(
                        "“256-256” is two hidden layers of that width. “+ SVM” is the learned features under the"
                                + " same solved head as the random ones. Intervals are 95%% ones, and allow for random variation"
                                + " in both the test rows and the seeds. Differences are %s, taken row by row, and"
                                + " positive is better. The best arms were selected by their validation scores.",
                        metric == Metric.ACCURACY ? "in percentage points" : "in the target’s unit"))
                .addTable(
                        List.of(
                                "Arm",
                                "Test " + metric.getDisplayName(),
                                "Interval",
                                "Against best random",
                                "Validation",
                                "By seed"),
                        formatRows(arm -> List.of(
                                arm.name(),
                                metric.formatScore(arm.score().value()),
                                metric.formatInterval(arm.score()),
                                arm.advantage() == null ? "–" : metric.formatAdvantage(arm.advantage()),
                                metric.formatScore(arm.validationScore()),
                                formatSeeds(arm, seed -> metric.formatScore(seed.score())))));
        if (!result.differences().isEmpty()) {
            page.addHeading("Like for like")
                    .addTable(
                            List.of("Arm", "Against", "Difference"),
                            result.differences().stream()
                                    .map(pair -> List.of(
                                            pair.first(), pair.second(), metric.formatAdvantage(pair.advantage())))
                                    .toList());
        }
    }

    private void addCosts(Page page) {
        page.addHeading("What each arm costs")
                .addParagraph(format(
                        "Seconds are on one core, and fitting includes the search for a setting. Predicting is for all"
                                + " %,d test rows. Memory is counted from the sizes of the arrays.",
                        result.provenance().testRows()))
                .addTable(
                        List.of(
                                "Arm",
                                "Fit, s",
                                "Predict, s",
                                "Trained parameters",
                                "Memory to fit",
                                "To predict",
                                "First seed’s setting"),
                        formatRows(arm -> List.of(
                                arm.name(),
                                format("%.2f", arm.fitSeconds()),
                                format("%.3f", arm.predictSeconds()),
                                format("%,d", arm.footprint().trainedParameters()),
                                MemoryBudget.formatBytes(
                                        (double) arm.footprint().fitBytes()),
                                MemoryBudget.formatBytes(
                                        (double) arm.footprint().modelBytes()),
                                arm.seeds().get(0).setting())));
    }

    private void addSeparation(Page page) {
        List<ArmResult> measuredArms =
                result.arms().stream().filter(arm -> !arm.layers().isEmpty()).toList();
        if (measuredArms.isEmpty()) {
            return;
        }
        page.addHeading("How each layer separates the classes")
                .addParagraph(format(
                        "On %,d training rows, from the input to the last hidden layer, relative to the radius of the"
                                + " features. The margin is the distance from a separating hyperplane to the nearest row, for the"
                                + " hardest class; 0 means that none was found. The gap is the distance between the"
                                + " closest rows of different classes.",
                        measuredArms.get(0).layers().get(0).rows()))
                .addTable(
                        List.of("Arm", "Margin over radius, at least", "Gap over radius"),
                        measuredArms.stream()
                                .map(arm -> List.of(
                                        arm.name(),
                                        formatLayers(arm, ArmResult.LayerSeparation::marginOverRadius),
                                        formatLayers(arm, ArmResult.LayerSeparation::deltaOverRadius)))
                                .toList());
    }

    private Map<String, String> listProvenance() {
        Provenance provenance = result.provenance();
        Map<String, String> definitions = new LinkedHashMap<>();
        definitions.put("Data", format("%s, %,d inputs", provenance.data(), provenance.inputs()));
        definitions.put("SHA-256 of its numbers", provenance.checksum());
        definitions.put(
                "Rows",
                format(
                        "%,d to train, %,d to choose settings, %,d to test",
                        provenance.trainingRows(), provenance.validationRows(), provenance.testRows()));
        definitions.put("Conditioning", provenance.conditioning());
        definitions.put(
                "Widths", provenance.widths().stream().map(String::valueOf).collect(Collectors.joining(", ")));
        definitions.put(
                "Seeds", provenance.seeds().stream().map(String::valueOf).collect(Collectors.joining(", ")));
        definitions.put(
                "Steps of training", provenance.steps() == null ? "the default" : format("%,d", provenance.steps()));
        definitions.put(
                "Time",
                format(
                        "%.0f s of a budget of %s s, %d fits at once",
                        result.seconds(), formatNumber(provenance.budgetSeconds()), provenance.workers()));
        definitions.putAll(provenance.versions());
        return definitions;
    }

    private List<List<String>> formatRows(Function<ArmResult, List<String>> formatter) {
        return result.arms().stream().map(formatter).toList();
    }

    private static String formatSeeds(ArmResult arm, Function<ArmResult.Seed, String> formatter) {
        return arm.seeds().stream().map(formatter).collect(Collectors.joining(", "));
    }

    private static String formatLayers(ArmResult arm, Function<ArmResult.LayerSeparation, Double> value) {
        return arm.layers().stream()
                .map(value)
                .map(ratio -> formatNumber(ratio, 2))
                .collect(Collectors.joining(" → "));
    }
}

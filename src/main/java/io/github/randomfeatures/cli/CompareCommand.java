package io.github.randomfeatures.cli;

import io.github.randomfeatures.compare.ArmResult;
import io.github.randomfeatures.compare.Comparison;
import io.github.randomfeatures.compare.ComparisonResult;
import io.github.randomfeatures.compare.Metric;
import io.github.randomfeatures.compare.Provenance;
import io.github.randomfeatures.compare.Verdict;
import io.github.randomfeatures.data.LabelledData;
import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.io.DataSource;
import io.github.randomfeatures.linalg.MemoryBudget;
import io.github.randomfeatures.report.ComparisonReport;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.buffer.DataType;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "compare", description = "Find out whether random features are enough, or must be learned.")
final class CompareCommand implements Callable<Integer> {
    private static final int INTERRUPTED_EXIT_CODE = 130;

    @Parameters(paramLabel = "DATA", description = DataOptions.DATA)
    private String dataArgument;

    @Option(
            names = "--test",
            paramLabel = "DATA",
            description = "Test data (default: that which comes with DATA, or else a fifth of its rows).")
    private @Nullable String testArgument;

    @Option(
            names = "--width",
            split = ",",
            paramLabel = "N",
            description = "The widths of the random arms; the learned arms use the median"
                    + " (default: 32,256,2048, and twice those for images).")
    private int @Nullable [] widths;

    @Option(
            names = "--seeds",
            paramLabel = "N",
            description = "The number of seeds for each arm, starting at --seed (default: ${DEFAULT-VALUE}).")
    private int seedCount = 3;

    @Option(
            names = "--budget",
            paramLabel = "SECONDS",
            description = "The time budget (default: 60 for up to 10,000 rows of a table, and at most 600).")
    private @Nullable Double budgetSeconds;

    @Option(
            names = "--steps",
            paramLabel = "N",
            description =
                    "The number of training steps for the learned arms (default: 20 epochs, but at least 1,500 steps).")
    private @Nullable Integer stepCount;

    @Mixin
    private ReportOption report;

    @Mixin
    private Output output;

    @Mixin
    private DataOptions dataOptions;

    @Override
    public Integer call() throws IOException {
        report.validatePath(dataArgument, testArgument);
        Comparison comparison = createComparison();
        try (GracefulShutdown unused = new GracefulShutdown()) {
            ComparisonResult result = output.withProgress(
                    progress -> comparison.progress(progress).run());
            // File channels throw while the thread's interrupt flag is set, so clear it.
            boolean interrupted = Thread.interrupted();
            dataOptions.printNotes(output);
            printResult(result);
            output.printJson(createJson(result));
            output.getWriter().flush();
            report.writeReport(output, file -> ComparisonReport.of(result).write(file));
            return interrupted ? INTERRUPTED_EXIT_CODE : 0;
        } catch (CancellationException e) {
            output.printNote("Interrupted before any arm began.");
            return INTERRUPTED_EXIT_CODE;
        }
    }

    private Comparison createComparison() {
        Checks.require(seedCount >= 1 && seedCount <= 100, "--seeds must be from 1 to 100, but is %d", seedCount);
        DataSource source =
                dataOptions.open(dataArgument, dataOptions.createReadOptions().denseRows());
        // A table's columns may be far from zero, and need all their digits until they are centred.
        DataType type = source.schema().getInputKind().hasColumnUnits() ? DataType.DOUBLE : DataType.FLOAT;
        LabelledData rows = source.load(type);
        Comparison comparison = Comparison.on(rows)
                .name(DataOptions.getDisplayName(dataArgument))
                .seeds(LongStream.range(0, seedCount)
                        .map(i -> dataOptions.getSeed() + i)
                        .toArray());
        if (testArgument != null || dataOptions.hasTestSplit(dataArgument)) {
            comparison.test(dataOptions
                    .openTest(testArgument != null ? testArgument : dataArgument, rows.schema(), false)
                    .load(type)
                    .rows());
        }
        if (widths != null) {
            comparison.widths(widths);
        }
        if (stepCount != null) {
            comparison.steps(stepCount);
        }
        if (budgetSeconds != null) {
            comparison.budget(
                    Duration.ofMillis((long) Math.ceil(1_000 * Checks.requirePositive("--budget", budgetSeconds))));
        }
        return comparison;
    }

    private void printResult(ComparisonResult result) {
        Metric metric = result.metric();
        Provenance provenance = result.provenance();
        output.printLine(
                "%,d rows to train, %,d to choose settings and %,d to test; %.0f s",
                provenance.trainingRows(), provenance.validationRows(), provenance.testRows(), result.seconds());
        List<List<String>> table = new ArrayList<>();
        table.add(List.of(
                "arm",
                metric.getDisplayName(),
                "95% interval",
                "against best random",
                "seeds",
                "fit s",
                "predict s",
                "trained",
                "fit memory",
                "margin/R"));
        result.arms().forEach(arm -> table.add(formatRow(arm, metric)));
        output.printTable(table);
        output.printLine("");
        result.notes().forEach(note -> output.printLine("%s%n", note));
        Verdict verdict = result.verdict();
        output.printLine(
                "%s.%n%s%n%s%n%s", verdict.headline(), verdict.evidence(), verdict.atConvergence(), verdict.advice());
    }

    private static List<String> formatRow(ArmResult arm, Metric metric) {
        return List.of(
                arm.name(),
                metric.formatScore(arm.score().value()),
                metric.formatInterval(arm.score()),
                arm.advantage() == null ? "" : metric.formatAdvantage(arm.advantage()),
                Integer.toString(arm.seeds().size()),
                String.format(Locale.ROOT, "%.2f", arm.fitSeconds()),
                String.format(Locale.ROOT, "%.3f", arm.predictSeconds()),
                String.format(Locale.ROOT, "%,d", arm.footprint().trainedParameters()),
                MemoryBudget.formatBytes((double) arm.footprint().fitBytes()),
                arm.layers().isEmpty() ? "" : String.format(Locale.ROOT, "%.4f", arm.getLastLayerMargin()));
    }

    private static Map<String, ?> createJson(ComparisonResult result) {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("metric", result.metric());
        json.put("verdict", result.verdict());
        json.put("arms", result.arms());
        json.put("differences", result.differences());
        json.put("notes", result.notes());
        json.put("interrupted", result.interrupted());
        json.put("seconds", result.seconds());
        json.put("provenance", result.provenance());
        return json;
    }
}

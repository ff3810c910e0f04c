package io.github.randomfeatures.compare;

import io.github.randomfeatures.Progress;
import io.github.randomfeatures.data.InputKind;
import io.github.randomfeatures.data.LabelledData;
import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.linalg.MemoryBudget;
import io.github.randomfeatures.linalg.Parallel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.dataset.DataSet;

/**
 * Configures and runs an experiment that compares random features with learned features on one data set.
 *
 * <pre>{@code
 * ComparisonResult result = Comparison.on(train).test(test).run();
 * System.out.println(result.verdict().headline());
 * }</pre>
 *
 * <p>All arms train on the same rows, choose their settings on the same validation rows, and are scored on the same test
 * rows. Unless the time budget is reached, the same seeds give the same scores.
 */
public final class Comparison {
    private static final int[] TABLE_WIDTHS = {32, 256, 2_048};
    private static final int[] IMAGE_WIDTHS = {64, 512, 4_096};
    private static final int MAX_WIDTH = 32_768;
    private static final int MAX_SEEDS = 100;
    static final int MAX_STEPS = 100_000_000;
    /** The remaining time is reserved for reading the data, stopping the fits and writing a report. */
    static final double FITTING_TIME_FRACTION = 0.88;

    static final int MIN_DEFAULT_BUDGET_SECONDS = 60;

    private final LabelledData data;
    private final List<Arm> customArms = new ArrayList<>();
    private String name = "the data";
    private @Nullable DataSet test;
    private double testFraction = 0.2;
    private int[] widths;
    private long[] seeds = {1, 2, 3};
    private int stepCount;
    private double budgetSeconds;
    private Progress progress = Progress.NONE;

    private Comparison(LabelledData data) {
        this.data = data;
        boolean isImages = data.schema().getInputKind() == InputKind.IMAGE;
        widths = isImages ? IMAGE_WIDTHS : TABLE_WIDTHS;
        budgetSeconds =
                Math.max(MIN_DEFAULT_BUDGET_SECONDS, Math.min(600, data.size() * (isImages ? 10L : 6L) / 1_000));
    }

    /** Creates a classification or regression comparison. Image data adds the convolutional arms. */
    public static Comparison on(LabelledData data) {
        return new Comparison(data);
    }

    /** Creates a classification comparison. Features of shape [rows, channels, height, width] are treated as images. */
    public static Comparison on(DataSet data) {
        LabelledData rows = LabelledData.classification(data);
        long[] shape = data.getFeatures().shape();
        return on(
                shape.length == 4
                        ? new LabelledData(
                                data, rows.schema().withImageShape((int) shape[1], (int) shape[2], (int) shape[3]))
                        : rows);
    }

    /** Sets the name of the data in reports. */
    public Comparison name(String value) {
        name = value;
        return this;
    }

    public Comparison test(DataSet rows) {
        // Validate here, so that an error is attributed to the test rows.
        new LabelledData(rows, data.schema()).toValidatedBatch();
        test = rows;
        return this;
    }

    /** Sets the fraction of the rows to use for testing if there is no test data. The default is 0.2. */
    public Comparison holdOut(double fraction) {
        testFraction = Checks.requireFraction("the holdOut fraction", fraction);
        return this;
    }

    /**
     * Sets the widths of the random arms. The learned arms use the median width, or the lower of two medians. The
     * default is 32, 256 and 2,048, and twice those for images.
     */
    public Comparison widths(int... values) {
        Checks.require(
                values.length > 0 && Arrays.stream(values).allMatch(width -> width > 0 && width <= MAX_WIDTH),
                "widths must be from 1 to %,d, but are %s",
                MAX_WIDTH,
                Arrays.toString(values));
        widths = Arrays.stream(values).sorted().distinct().toArray();
        return this;
    }

    /**
     * Sets the seeds, by default 1, 2 and 3. Each arm is fitted once per seed if time allows. The first seed also
     * determines the split.
     */
    public Comparison seeds(long... values) {
        Checks.require(
                values.length > 0
                        && values.length <= MAX_SEEDS
                        && Arrays.stream(values).distinct().count() == values.length,
                "seeds must be 1 to %d distinct values, but are %s",
                MAX_SEEDS,
                Arrays.toString(values));
        seeds = values.clone();
        return this;
    }

    /**
     * Sets the time budget. The default is 6 ms per table row or 10 ms per image, clamped to between 1 and 10 minutes.
     */
    public Comparison budget(Duration duration) {
        budgetSeconds =
                Checks.requirePositive("the time budget", (double) duration.toSeconds() + duration.toNanosPart() / 1e9);
        return this;
    }

    /**
     * Sets the planned number of gradient descent steps for each learned arm. The default is 20 epochs but at least
     * 1,500 steps, and for the CNN 6 epochs but at least 600 steps.
     */
    public Comparison steps(int count) {
        Checks.require(count >= 1 && count <= MAX_STEPS, "steps must be from 1 to %,d, but is %d", MAX_STEPS, count);
        stepCount = count;
        return this;
    }

    /** Adds {@code arm} to the standard arms. */
    public Comparison arm(Arm arm) {
        customArms.add(arm);
        return this;
    }

    public Comparison progress(Progress listener) {
        progress = listener;
        return this;
    }

    /**
     * Fits and scores the arms. If the thread is interrupted after fitting has begun, the result contains the finished
     * arms and the interrupt flag remains set. An arm that throws is reported in the notes and does not stop the
     * others.
     */
    public ComparisonResult run() {
        TimeBudget budget = TimeBudget.startTimer(FITTING_TIME_FRACTION * budgetSeconds);
        progress.update("conditioning", 0);
        Split split = Split.create(data, test, testFraction, seeds[0]);
        TrialSchedule schedule = new TrialSchedule(split, widths, seeds, stepCount, customArms);
        int workerCount = computeWorkerCount(split);
        Provenance provenance = new Provenance(
                name,
                Provenance.computeChecksum(test == null ? List.of(data.rows()) : List.of(data.rows(), test)),
                split.train().getRowCount(),
                split.validation().getRowCount(),
                split.test().getRowCount(),
                data.schema().inputs(),
                split.getEncoding().toString(),
                Arrays.stream(widths).boxed().toList(),
                Arrays.stream(seeds).boxed().toList(),
                stepCount == 0 ? null : stepCount,
                budgetSeconds,
                workerCount,
                Provenance.readVersions());
        TrialRunner runner = new TrialRunner(schedule.jobs, budget);
        boolean interrupted = runner.run(workerCount, progress);
        Metric metric = data.schema().isRegression() ? Metric.RMSE : Metric.ACCURACY;
        TrialAggregator aggregator = new TrialAggregator(schedule, runner.trials, metric);
        return new ComparisonResult(
                metric,
                aggregator.createVerdict(runner.failures.keySet(), provenance),
                aggregator.createArmResults(),
                aggregator.computeDifferences(),
                createNotes(schedule, runner, aggregator, interrupted),
                interrupted,
                budget.getElapsedSeconds(),
                provenance);
    }

    /** Returns one worker per core, limited to the number of feature matrices that fit in memory together. */
    private int computeWorkerCount(Split split) {
        double maxFeatureBytes = 2.0 * Float.BYTES * split.train().getRowCount() * widths[widths.length - 1];
        return (int) Math.max(
                1,
                Math.min(
                        Parallel.getThreadCount(),
                        (double) MemoryBudget.getAvailableBytes(MemoryBudget.getDefaultLimit()) / maxFeatureBytes));
    }

    private static List<String> createNotes(
            TrialSchedule schedule, TrialRunner runner, TrialAggregator aggregator, boolean interrupted) {
        List<String> notes = new ArrayList<>();
        new TreeMap<>(runner.failures).forEach((arm, reason) -> notes.add("The arm " + arm + " failed: " + reason));
        if (runner.countUnfinishedJobs() > 0) {
            notes.add(String.format(
                    Locale.ROOT,
                    "%s left %d of %d planned fits unfinished.",
                    interrupted ? "An interruption" : "The time budget",
                    runner.countUnfinishedJobs(),
                    schedule.jobs.size()));
        }
        if (!aggregator.listUnfinishedArms().isEmpty()) {
            notes.add("There is no result for " + String.join(", ", aggregator.listUnfinishedArms()) + ".");
        }
        List<String> cutShortArms = aggregator.createArmResults().stream()
                .filter(ArmResult::wasCutShort)
                .map(ArmResult::name)
                .toList();
        if (!cutShortArms.isEmpty()) {
            notes.add("The time budget shortened the fitting of " + String.join(", ", cutShortArms) + ".");
        }
        return List.copyOf(notes);
    }
}

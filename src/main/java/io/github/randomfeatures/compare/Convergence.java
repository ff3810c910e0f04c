package io.github.randomfeatures.compare;

import static io.github.randomfeatures.internal.Formats.format;

import io.github.randomfeatures.compare.Arm.Kind;
import io.github.randomfeatures.compare.Arm.Label;
import io.github.randomfeatures.compare.TrialSchedule.Job;
import io.github.randomfeatures.compare.TrialSchedule.Purpose;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Determines which arms did not converge, and estimates the steps and the time budget that they need. */
final class Convergence {
    private static final int STEP_MULTIPLIER = 3;
    /** A learning rate search trains up to two rates fully and probes a third. */
    private static final double RATE_SEARCH_COST_FACTOR = 2.1;

    private static final double TIME_SAFETY_FACTOR = 1.25;

    private enum Status {
        FAILED("failed"),
        UNFINISHED("did not finish"),
        CUT_SHORT("ran out of time"),
        IMPROVING("could still improve with more steps");

        private final String verbPhrase;

        Status(String verbPhrase) {
            this.verbPhrase = verbPhrase;
        }
    }

    private final TrialSchedule schedule;
    private final Map<String, List<Trial>> trialsByArm;
    private final Provenance provenance;
    private final Map<Status, List<Label>> labelsByStatus = new EnumMap<>(Status.class);

    /** Classifies the arms of {@code schedule}. {@code trialsByArm} holds one trial for each finished seed. */
    Convergence(
            TrialSchedule schedule,
            Map<String, List<Trial>> trialsByArm,
            Set<String> failedArms,
            Provenance provenance) {
        this.schedule = schedule;
        this.trialsByArm = trialsByArm;
        this.provenance = provenance;
        for (Label label : schedule.labels) {
            boolean hasFailed = failedArms.stream()
                    .anyMatch(name -> label.name().equals(name) || label.name().equals(name + Label.SVM_SUFFIX));
            Status status = determineStatus(getTrials(label), hasFailed);
            if (status != null && (label.kind() == Kind.RANDOM || label.kind() == Kind.LEARNED)) {
                labelsByStatus.computeIfAbsent(status, key -> new ArrayList<>()).add(label);
            }
        }
    }

    /** Returns a clause that names the unconverged arms of {@code kind}, or an empty string if there are none. */
    String describeUnconvergedArms(Kind kind) {
        List<String> clauses = new ArrayList<>();
        labelsByStatus.forEach((status, labels) -> {
            List<String> names = labels.stream()
                    .filter(label -> label.kind() == kind)
                    .map(Label::name)
                    .toList();
            if (!names.isEmpty()) {
                clauses.add(String.join(", ", names) + " " + status.verbPhrase);
            }
        });
        return String.join("; ", clauses);
    }

    /** Returns whether every unconverged arm at least completed its planned steps. */
    boolean hasCompletedAllPlans() {
        return labelsByStatus.keySet().stream().allMatch(Status.IMPROVING::equals);
    }

    /** Returns the settings for another run, or null if no arm was limited by its steps or its time. */
    Verdict.@Nullable Rerun suggestRerun() {
        if (labelsByStatus.keySet().stream().allMatch(Status.FAILED::equals)) {
            return null;
        }
        Integer stepCount = suggestStepCount();
        DoubleSummaryStatistics jobSeconds = schedule.jobs.stream()
                .mapToDouble(job -> estimateSeconds(job, stepCount))
                .summaryStatistics();
        double fittingSeconds = Math.max(
                jobSeconds.getMax() / TrialRunner.MAX_FIT_TIME_FRACTION,
                jobSeconds.getSum() / provenance.workers() + jobSeconds.getMax());
        // The time of a fit that did not finish is unknown, so the previous budget sets a minimum.
        double minSeconds = labelsByStatus.containsKey(Status.UNFINISHED)
                ? Math.max(Comparison.MIN_DEFAULT_BUDGET_SECONDS, 4 * provenance.budgetSeconds())
                : (labelsByStatus.containsKey(Status.CUT_SHORT) ? 2 : 1) * provenance.budgetSeconds();
        double budgetSeconds =
                Math.max(minSeconds, TIME_SAFETY_FACTOR * fittingSeconds / Comparison.FITTING_TIME_FRACTION);
        return new Verdict.Rerun(
                new BigDecimal(Math.ceil(budgetSeconds), new MathContext(2, RoundingMode.CEILING)).longValue(),
                stepCount);
    }

    /** Returns the sentences that say how to obtain a result at convergence. */
    String describeRemedy() {
        Verdict.Rerun rerun = suggestRerun();
        List<String> sentences = new ArrayList<>();
        if (labelsByStatus.containsKey(Status.FAILED)) {
            sentences.add("Fix the failure that the notes report.");
        }
        if (rerun != null) {
            sentences.add(format(
                    "To settle the comparison, run it again with --budget %d%s (an estimate from this run).",
                    rerun.budgetSeconds(), rerun.steps() == null ? "" : " --steps " + rerun.steps()));
        }
        return String.join(" ", sentences);
    }

    private static @Nullable Status determineStatus(List<Trial> trials, boolean hasFailed) {
        if (trials.isEmpty()) {
            return hasFailed ? Status.FAILED : Status.UNFINISHED;
        }
        if (trials.stream().anyMatch(Trial::cutShort)) {
            return Status.CUT_SHORT;
        }
        List<TrainingHistory> histories =
                trials.stream().map(Trial::history).filter(Objects::nonNull).toList();
        RowView validation = trials.get(0).job().split().validation();
        double errorResolution = validation.getEncoding().isRegression() ? 0 : 1.0 / validation.getRowCount();
        return !histories.isEmpty() && TrainingHistory.isStillImproving(histories, errorResolution)
                ? Status.IMPROVING
                : null;
    }

    /** One step count applies to every learned arm, so it must not be below any arm's present plan. */
    private @Nullable Integer suggestStepCount() {
        List<Label> improvingLabels = labelsByStatus.get(Status.IMPROVING);
        if (improvingLabels == null) {
            return provenance.steps();
        }
        long stepCount = 0;
        for (Label label : schedule.labels) {
            List<Trial> trials = getTrials(label);
            TrainingHistory history = trials.isEmpty() ? null : trials.get(0).history();
            if (history != null) {
                long multiplier = improvingLabels.contains(label) ? STEP_MULTIPLIER : 1;
                stepCount = Math.max(
                        stepCount, Math.max(history.minConclusiveSteps(), multiplier * history.plannedSteps()));
            }
        }
        return (int) Math.min(Comparison.MAX_STEPS, stepCount);
    }

    /** Extrapolates from the arm's first seed. Returns 0 if that seed did not finish. */
    private double estimateSeconds(Job job, @Nullable Integer stepCount) {
        List<Trial> trials = getTrials(job.arm().label);
        if (trials.isEmpty()) {
            return 0;
        }
        Trial firstTrial = trials.get(0);
        TrainingHistory history = firstTrial.history();
        if (history == null) {
            return firstTrial.fitSeconds() + firstTrial.predictSeconds();
        }
        boolean searchesRates = job.purpose() == Purpose.FIRST_SEED
                && job.arm().fitter instanceof GradientDescentFitter fitter
                && fitter.rates().length > 1;
        return (searchesRates ? RATE_SEARCH_COST_FACTOR : 1)
                * history.secondsPerStep()
                * (stepCount == null ? history.plannedSteps() : stepCount);
    }

    private List<Trial> getTrials(Label label) {
        return trialsByArm.getOrDefault(label.name(), List.of());
    }
}

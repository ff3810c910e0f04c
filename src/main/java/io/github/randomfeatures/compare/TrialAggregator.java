package io.github.randomfeatures.compare;

import io.github.randomfeatures.compare.Arm.Kind;
import io.github.randomfeatures.compare.Arm.Label;
import io.github.randomfeatures.compare.ArmResult.Point;
import io.github.randomfeatures.compare.ComparisonResult.Difference;
import io.github.randomfeatures.compare.TrialSchedule.Purpose;
import io.github.randomfeatures.geometry.Estimate;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.apache.commons.math3.stat.StatUtils;
import org.jspecify.annotations.Nullable;

/** Aggregates the finished trials. The results do not depend on the order in which the trials finished. */
final class TrialAggregator {
    private final TrialSchedule schedule;
    private final Metric metric;
    private final List<Trial> trials;
    /** One trial per finished seed, by arm name. Arms without a finished seed are absent. */
    private final Map<String, List<Trial>> trialsByArm = new LinkedHashMap<>();

    private final @Nullable String bestRandom;

    TrialAggregator(TrialSchedule schedule, Collection<Trial> finishedTrials, Metric metric) {
        this.schedule = schedule;
        this.metric = metric;
        trials = finishedTrials.stream()
                .sorted(Comparator.comparingInt(trial -> schedule.jobs.indexOf(trial.job())))
                .toList();
        for (Label label : schedule.labels) {
            List<Trial> seedTrials = streamTrials(label)
                    .filter(trial -> trial.job().purpose() != Purpose.LEARNING_CURVE)
                    .toList();
            if (!seedTrials.isEmpty()) {
                trialsByArm.put(label.name(), seedTrials);
            }
        }
        bestRandom = selectBestArm(Kind.RANDOM).orElse(null);
    }

    List<ArmResult> createArmResults() {
        return trialsByArm.keySet().stream().map(this::createArmResult).toList();
    }

    List<String> listUnfinishedArms() {
        return schedule.labels.stream()
                .map(Label::name)
                .filter(name -> !trialsByArm.containsKey(name))
                .toList();
    }

    List<Difference> computeDifferences() {
        return schedule.pairs.stream()
                .filter(pair -> trialsByArm.containsKey(pair.first()) && trialsByArm.containsKey(pair.second()))
                .map(pair ->
                        new Difference(pair.first(), pair.second(), estimateAdvantage(pair.first(), pair.second())))
                .toList();
    }

    Verdict createVerdict(Set<String> failedArms, Provenance provenance) {
        Convergence convergence = new Convergence(schedule, trialsByArm, failedArms, provenance);
        ArmResult random = bestRandom == null ? null : createArmResult(bestRandom);
        ArmResult learned =
                selectBestArm(Kind.LEARNED).map(this::createArmResult).orElse(null);
        if (random == null || learned == null) {
            return Verdict.createForMissingArm(random, learned, convergence);
        }
        List<String> bestArms = List.of(random.name(), learned.name());
        double tolerance = metric.computeTolerance(random.score().value());
        return Verdict.create(
                metric,
                random,
                learned,
                estimateAdvantage(learned.name(), random.name()),
                !trialsByArm.containsKey(ComparisonResult.CONSTANT)
                        || bestArms.stream()
                                .anyMatch(arm -> estimateAdvantage(arm, ComparisonResult.CONSTANT)
                                                .lower()
                                        > 0),
                trialsByArm.containsKey(ComparisonResult.LINEAR)
                        && bestArms.stream()
                                .allMatch(arm -> estimateAdvantage(arm, ComparisonResult.LINEAR)
                                                .upper()
                                        <= tolerance),
                convergence);
    }

    /** Selects by validation error, so that the selection does not bias the test score. */
    private Optional<String> selectBestArm(Kind kind) {
        return trialsByArm.values().stream()
                .filter(seedTrials -> seedTrials.get(0).label().kind() == kind)
                .min(Comparator.comparingDouble(seedTrials -> computeMean(seedTrials, Trial::validationError)))
                .map(seedTrials -> seedTrials.get(0).label().name());
    }

    private ArmResult createArmResult(String name) {
        List<Trial> seedTrials = getSeedTrials(name);
        Trial first = seedTrials.get(0);
        Label label = first.label();
        TrainingHistory history = first.history();
        return new ArmResult(
                name,
                label.kind(),
                label.family(),
                label.width(),
                createErrorStatistics(name).estimateScore(),
                bestRandom == null || bestRandom.equals(name) ? null : estimateAdvantage(name, bestRandom),
                computeScore(computeMean(seedTrials, Trial::validationError)),
                seedTrials.stream()
                        .map(trial -> new ArmResult.Seed(
                                trial.job().seed(), computeScore(trial), trial.setting(), trial.cutShort()))
                        .toList(),
                first.job().arm().isTrained() ? first.fitSeconds() : computeMean(seedTrials, Trial::fitSeconds),
                computeMean(seedTrials, Trial::predictSeconds),
                first.footprint(),
                first.layers(),
                streamTrials(label)
                        .filter(trial -> trial.job().purpose() != Purpose.ADDITIONAL_SEED)
                        .map(trial -> new Point(trial.job().split().train().getRowCount(), computeScore(trial)))
                        .sorted(Comparator.comparingDouble(Point::x))
                        .toList(),
                history == null
                        ? List.of(new Point(first.fitSeconds(), computeScore(first.validationError())))
                        : history.checkpoints().stream()
                                .filter(checkpoint -> Double.isFinite(checkpoint.error()))
                                .map(checkpoint -> new Point(checkpoint.seconds(), computeScore(checkpoint.error())))
                                .toList());
    }

    private Estimate estimateAdvantage(String first, String second) {
        return createErrorStatistics(first).estimateAdvantageOver(createErrorStatistics(second));
    }

    private TestErrorStatistics createErrorStatistics(String name) {
        return new TestErrorStatistics(
                getSeedTrials(name).stream().map(Trial::errors).toList(), metric == Metric.RMSE);
    }

    private List<Trial> getSeedTrials(String name) {
        return Objects.requireNonNull(trialsByArm.get(name));
    }

    private Stream<Trial> streamTrials(Label label) {
        return trials.stream().filter(trial -> trial.label().equals(label));
    }

    private double computeScore(Trial trial) {
        return computeScore(StatUtils.mean(trial.errors()));
    }

    private double computeScore(double error) {
        return TestErrorStatistics.convertErrorToScore(error, metric == Metric.RMSE);
    }

    private static double computeMean(List<Trial> seedTrials, ToDoubleFunction<Trial> value) {
        return seedTrials.stream().mapToDouble(value).average().orElseThrow();
    }
}

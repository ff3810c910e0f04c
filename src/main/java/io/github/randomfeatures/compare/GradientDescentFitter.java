package io.github.randomfeatures.compare;

import io.github.randomfeatures.compare.ArmResult.Footprint;
import io.github.randomfeatures.compare.TrialSchedule.Job;
import io.github.randomfeatures.internal.Checks;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;

/**
 * Trains a network end to end.
 *
 * <p>Each learning rate is probed briefly from the same weights and batches. The best probe continues at a constant
 * rate until 60% of the planned steps are done, validation stops improving or the time budget requires it. The rate
 * then decays linearly to zero, even in a run that ends early. The result is the best checkpoint.
 *
 * @param networkFactory creates a new network on each call, with the same weights for the same job
 * @param rates the candidate peak learning rates; a tie selects the earlier one
 * @param epochCount the planned number of epochs, unless the job specifies a step count
 * @param minStepCount the minimum of the default step count; a shorter plan is no evidence of convergence
 */
record GradientDescentFitter(
        Function<Job, NetworkAdapter> networkFactory,
        double[] rates,
        int maxBatchSize,
        int epochCount,
        int minStepCount)
        implements Arm.Fitter {
    private static final int CHECKPOINT_COUNT = 40;
    private static final int MIN_CHECKPOINT_INTERVAL = 5;
    private static final double WARM_UP_FRACTION = 0.02;
    private static final double PROBE_FRACTION = 0.1;
    private static final double EARLY_STOPPING_FRACTION = 0.4;
    /** A lower rate is also trained fully if its probe's validation error is within this factor of the best. */
    private static final double RUNNER_UP_ERROR_RATIO = 1.25;
    /** The number of decay steps divided by the number of preceding steps. */
    private static final double DECAY_STEP_RATIO = 2.0 / 3;
    /** The gradients, Adam's two moments and the best checkpoint each take one copy of the parameters. */
    private static final int PARAMETER_COPY_COUNT = 4;

    @Override
    public TrialModel fit(Job job, TimeBudget budget) {
        int rowCount = job.split().train().getRowCount();
        int batchSize = Math.min(maxBatchSize, rowCount);
        int plannedSteps = job.stepCount() > 0
                ? job.stepCount()
                : Math.max(minStepCount, Math.toIntExact((long) epochCount * rowCount / batchSize));
        int probeSteps = (int) Math.ceil(PROBE_FRACTION * plannedSteps);
        List<GradientDescentRun> probes = runProbes(job, batchSize, plannedSteps, probeSteps, budget);
        GradientDescentRun bestProbe = Collections.min(probes, Comparator.comparing(candidate -> candidate.bestScore));
        // Short probes favour high rates, so a lower rate with a similar error may be better after full training.
        Optional<GradientDescentRun> runnerUp = probes.stream()
                .filter(candidate -> candidate.peakRate < bestProbe.peakRate
                        && candidate.bestScore.error() < RUNNER_UP_ERROR_RATIO * bestProbe.bestScore.error())
                .max(Comparator.comparingDouble(candidate -> candidate.peakRate));
        boolean cutShort = bestProbe.stepCount < probeSteps;
        cutShort |= !completeRun(bestProbe, plannedSteps, budget);
        GradientDescentRun run = bestProbe;
        if (runnerUp.isPresent() && bestProbe.bestScore.error() > 0) {
            boolean isWithinBudget = budget.getRemainingSeconds()
                    > bestProbe.secondsPerStep * (bestProbe.stepCount - runnerUp.get().stepCount);
            cutShort |= !isWithinBudget || !completeRun(runnerUp.get(), plannedSteps, budget);
            run = runnerUp.get().bestScore.isBetterThan(bestProbe.bestScore) ? runnerUp.get() : bestProbe;
        }
        Checks.require(run.bestScore.isBetterThan(ValidationScore.WORST), "training diverged at every learning rate");
        run.restoreBestWeights();
        NetworkAdapter network = run.network;
        long parameterCount = network.model().numParams();
        return new TrialModel(
                network::computeOutputs,
                network,
                run.bestScore,
                Footprint.countFloatBytes(
                        parameterCount,
                        network.countWeights() - network.countHiddenParameters() + parameterCount,
                        PARAMETER_COPY_COUNT * parameterCount),
                run.peakRate,
                String.format(
                        Locale.ROOT,
                        "rate %s, %.1f epochs",
                        run.peakRate,
                        (double) run.stepCount * batchSize / rowCount),
                cutShort,
                new TrainingHistory(
                        run.checkpoints, plannedSteps, minStepCount, run.decayStartStep, run.secondsPerStep));
    }

    @Override
    public GradientDescentFitter reuseHyperparameter(TrialModel firstSeedModel) {
        return new GradientDescentFitter(
                networkFactory, new double[] {firstSeedModel.hyperparameter()}, maxBatchSize, epochCount, minStepCount);
    }

    /**
     * Probes each rate for the same number of steps, which is reduced if the probes would take over half of
     * {@code budget}.
     */
    private List<GradientDescentRun> runProbes(
            Job job, int batchSize, int plannedSteps, int probeSteps, TimeBudget budget) {
        List<GradientDescentRun> probes = new ArrayList<>();
        for (double rate : rates) {
            GradientDescentRun run = new GradientDescentRun(
                    networkFactory.apply(job), rate, WARM_UP_FRACTION * plannedSteps, job, batchSize);
            if (probes.isEmpty()) {
                run.trainSteps(
                        probeSteps,
                        step -> 1,
                        new TimeBudget(budget.startNanos(), budget.limitSeconds() / (2 * rates.length)));
            } else {
                run.trainSteps(probes.get(0).stepCount, step -> 1, budget);
            }
            if (!probes.isEmpty() && run.stepCount < probes.get(0).stepCount) {
                break;
            }
            probes.add(run);
        }
        return probes;
    }

    /** Runs the constant-rate phase and the decay phase, and returns whether both completed within {@code budget}. */
    private static boolean completeRun(GradientDescentRun run, int plannedSteps, TimeBudget budget) {
        int interval = Math.max(MIN_CHECKPOINT_INTERVAL, run.stepCount * (int) (1 / PROBE_FRACTION) / CHECKPOINT_COUNT);
        boolean isWithinBudget = true;
        while (isWithinBudget
                && run.stepCount * (1 + DECAY_STEP_RATIO) < plannedSteps
                && run.stepCount - run.lastImprovementStep < EARLY_STOPPING_FRACTION * plannedSteps) {
            isWithinBudget = budget.getRemainingSeconds()
                    > run.secondsPerStep * (interval + DECAY_STEP_RATIO * (run.stepCount + interval));
            if (isWithinBudget) {
                run.trainSteps(interval, step -> 1, budget);
            }
        }
        int decayStartStep = run.stepCount;
        run.decayStartStep = decayStartStep;
        int fullDecaySteps = (int) (DECAY_STEP_RATIO * decayStartStep);
        int decaySteps = isWithinBudget
                ? fullDecaySteps
                : (int) Math.min(fullDecaySteps, budget.getRemainingSeconds() / run.secondsPerStep);
        while (run.stepCount < decayStartStep + decaySteps && budget.getRemainingSeconds() > 0) {
            run.trainSteps(
                    Math.min(interval, decayStartStep + decaySteps - run.stepCount),
                    step -> 1 - (step - decayStartStep) / (double) decaySteps,
                    budget);
        }
        return isWithinBudget && run.stepCount == decayStartStep + fullDecaySteps;
    }
}

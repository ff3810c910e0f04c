package io.github.randomfeatures.compare;

import java.util.List;
import java.util.function.ToDoubleFunction;

/**
 * The validation checkpoints of one gradient descent run.
 *
 * @param plannedSteps the number of steps of a run that neither stops early nor is cut short
 * @param minConclusiveSteps the smallest {@code plannedSteps} at which a plateau counts as convergence
 * @param decayStartStep the step at which the learning rate began to decay
 * @param secondsPerStep the measured time of one step, including validation
 */
record TrainingHistory(
        List<Checkpoint> checkpoints,
        int plannedSteps,
        int minConclusiveSteps,
        int decayStartStep,
        double secondsPerStep) {
    private static final double MIN_RELATIVE_ERROR_DECREASE = 0.02;
    /** The loss keeps decreasing slowly as outputs saturate, so its threshold is higher. */
    private static final double MIN_RELATIVE_LOSS_DECREASE = 0.1;

    /** The minimum validation error and the minimum validation loss up to {@code step}. */
    record Checkpoint(int step, double seconds, double error, double loss) {}

    /**
     * Returns whether more steps may still improve an arm, given one history for each seed. That is the case if the
     * mean validation error or loss decreased during the second half of the constant-rate phase, or if the plan was too
     * short to tell. The decay phase is excluded, because decay also improves a run that has reached a plateau.
     *
     * @param errorResolution the largest decrease of the error that counts as noise
     */
    static boolean isStillImproving(List<TrainingHistory> histories, double errorResolution) {
        if (computeMean(histories, Double.POSITIVE_INFINITY, Checkpoint::error) == 0) {
            return false;
        }
        double midpointError = computeMean(histories, 0.5, Checkpoint::error);
        double errorDecrease = midpointError - computeMean(histories, 1, Checkpoint::error);
        double lossRatio = computeMean(histories, 1, Checkpoint::loss) / computeMean(histories, 0.5, Checkpoint::loss);
        return histories.get(0).plannedSteps < histories.get(0).minConclusiveSteps
                || !Double.isFinite(midpointError)
                || errorDecrease > Math.max(errorResolution, MIN_RELATIVE_ERROR_DECREASE * midpointError)
                || lossRatio < 1 - MIN_RELATIVE_LOSS_DECREASE;
    }

    /** Returns the mean over {@code histories} of {@code value} after {@code phaseFraction} of the constant-rate phase. */
    private static double computeMean(
            List<TrainingHistory> histories, double phaseFraction, ToDoubleFunction<Checkpoint> value) {
        return histories.stream()
                .mapToDouble(history -> history.checkpoints.stream()
                        .filter(checkpoint -> checkpoint.step <= phaseFraction * history.decayStartStep)
                        .mapToDouble(value)
                        .min()
                        .orElse(Double.POSITIVE_INFINITY))
                .average()
                .orElseThrow();
    }
}

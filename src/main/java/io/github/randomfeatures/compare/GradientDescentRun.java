package io.github.randomfeatures.compare;

import io.github.randomfeatures.compare.TrainingHistory.Checkpoint;
import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.random.RandomStream;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntToDoubleFunction;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.schedule.ISchedule;

/**
 * The training state of one network at one peak learning rate, including the weights with the best validation score.
 */
final class GradientDescentRun {
    final NetworkAdapter network;
    final double peakRate;
    final List<Checkpoint> checkpoints = new ArrayList<>();
    int stepCount;
    int decayStartStep;
    ValidationScore bestScore = ValidationScore.WORST;
    /** The last step at which the validation error or the validation loss reached a new minimum. */
    int lastImprovementStep;
    /** An exponential moving average that includes the time for validation. */
    double secondsPerStep;

    private final double warmUpSteps;
    private final Split split;
    private final int batchSize;
    private final RandomStream random;
    private final MutableRateSchedule learningRate = new MutableRateSchedule();
    private final INDArray bestWeights;
    private double minLoss = Double.POSITIVE_INFINITY;
    private RowView shuffledRows;
    private int nextRowIndex;

    /**
     * A schedule whose value can be changed directly, because setting a network's learning rate rebuilds its updater.
     */
    private static final class MutableRateSchedule implements ISchedule {
        private static final long serialVersionUID = 1;
        private double value;

        @Override
        public double valueAt(int iteration, int epoch) {
            return value;
        }

        @Override
        public MutableRateSchedule clone() {
            return this;
        }
    }

    GradientDescentRun(
            NetworkAdapter network, double peakRate, double warmUpSteps, TrialSchedule.Job job, int batchSize) {
        this.network = network;
        this.peakRate = peakRate;
        this.warmUpSteps = warmUpSteps;
        this.split = job.split();
        this.batchSize = batchSize;
        random = RandomStream.of(job.seed(), -2);
        shuffledRows = split.train();
        nextRowIndex = shuffledRows.getRowCount();
        bestWeights = network.model().params().dup();
        network.network().setLearningRate(learningRate);
    }

    /**
     * Trains for {@code count} steps, or until {@code budget} expires, and then records a checkpoint.
     *
     * @param rateFractionByStep the learning rate at each step, as a fraction of {@link #peakRate}
     */
    void trainSteps(int count, IntToDoubleFunction rateFractionByStep, TimeBudget budget) {
        double startSeconds = budget.getElapsedSeconds();
        int startStep = stepCount;
        for (int i = 0; i < count && (i == 0 || budget.getRemainingSeconds() > 0); i++) {
            Checks.throwIfInterrupted();
            learningRate.value = peakRate
                    * rateFractionByStep.applyAsDouble(stepCount)
                    * Math.min(1, (stepCount + 1.0) / warmUpSteps);
            network.fitBatch(takeNextBatch());
            stepCount++;
        }
        ValidationScore score = ValidationScore.compute(split.validation(), network.computeOutputs(split.validation()));
        double latestSecondsPerStep = (budget.getElapsedSeconds() - startSeconds) / (stepCount - startStep);
        secondsPerStep = startStep == 0 ? latestSecondsPerStep : (secondsPerStep + latestSecondsPerStep) / 2;

        if (score.error() < bestScore.error() || score.loss() < minLoss) {
            lastImprovementStep = stepCount;
        }
        minLoss = Math.min(minLoss, score.loss());
        if (score.isBetterThan(bestScore)) {
            bestScore = score;
            bestWeights.assign(network.model().params());
        }
        checkpoints.add(new Checkpoint(stepCount, budget.getElapsedSeconds(), bestScore.error(), minLoss));
    }

    void restoreBestWeights() {
        network.model().params().assign(bestWeights);
    }

    private RowView takeNextBatch() {
        if (nextRowIndex + batchSize > shuffledRows.getRowCount()) {
            shuffledRows = shuffledRows.selectRows(random.nextPermutation(shuffledRows.getRowCount()));
            nextRowIndex = 0;
        }
        nextRowIndex += batchSize;
        return shuffledRows.sliceRows(nextRowIndex - batchSize, nextRowIndex);
    }
}

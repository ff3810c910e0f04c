package io.github.randomfeatures.solver.internal;

import io.github.randomfeatures.linalg.Parallel;
import io.github.randomfeatures.linalg.Vectors;
import io.github.randomfeatures.solver.Loss;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

/**
 * Accelerated dual coordinate ascent (Shalev-Shwartz and Zhang, 2014) with one epoch per proximal step. Shrinking
 * deactivates rows that are far outside the margin.
 *
 * <p>An epoch costs two BLAS calls per active row and problem. The epoch count grows with the square root of C times
 * the mean squared row norm, and with the square root of the number of partitions, which are processed concurrently.
 */
final class DualAscent {
    /** The hinge loss has no curvature, so its iterates oscillate with higher damping and momentum. */
    private static final double MAX_HINGE_DAMPING = 4;
    /**
     * Above this condition number, full damping needs thousands of epochs. The solver then runs a few epochs with low
     * damping, which suffice for well-separated classes, and continues with Newton's method.
     */
    private static final double MAX_CONDITION_NUMBER = 2000;
    /** The number of epochs allowed for reducing the gap of a well-conditioned problem by a factor of e. */
    private static final double BASE_EPOCHS_PER_LOG_GAP = 20;
    /** Smaller shards differ so much that the additional epochs cost more than the additional threads save. */
    private static final long MIN_SHARD_ROWS_PER_FEATURE = 24;

    /** The estimated gap at which the true gap is first evaluated, to detect differently distributed partitions. */
    private static final double FIRST_CHECK_GAP = 0.1;
    /** Above this ratio of the true gap to the estimated gap, Newton's method converges faster. */
    private static final double MAX_GAP_TO_ESTIMATE_RATIO = 4;

    /** With fewer features, updating the weights between epochs takes less time than starting threads. */
    private static final int MIN_PARALLEL_FEATURE_COUNT = 1 << 14;

    private final FeatureRows rows;
    private final Loss loss;
    private final long rowCount;
    private final double conditionNumber;
    private final int shardCount;
    private final double damping;
    private final List<DualProblem> problems = new ArrayList<>();
    private int epochCount;

    /** Creates a solver for the current costs of the blocks. */
    DualAscent(FeatureRows rows, Loss loss, long rowCount) {
        this.rows = rows;
        this.loss = loss;
        this.rowCount = rowCount;
        double sum = Sums.sumScalars(rows, block -> Vectors.dot(block.costs, block.squaredNorms));
        // These approximate second derivatives minimised the epoch count empirically.
        double curvature = switch (loss) {
            case SQUARED -> 2;
            case SQUARED_HINGE -> rows.getPartitionCount() == 1 ? 1.4 : 2;
            case HINGE -> 0.5;
            case LOGISTIC -> 0.125;
        };
        conditionNumber = curvature * sum / (double) rowCount * rows.getPartitionCount();
        boolean isFullyDamped = loss != Loss.HINGE && conditionNumber <= MAX_CONDITION_NUMBER;
        long maxShardCount = rowCount / (MIN_SHARD_ROWS_PER_FEATURE * rows.getFeatureCount());
        shardCount = isFullyDamped
                ? (int) Math.max(1, Math.min(rows.getThreadsPerPartition() / rows.getProblemCount(), maxShardCount))
                : 1;
        damping = Math.max(
                1, isFullyDamped ? conditionNumber * shardCount : Math.min(conditionNumber, MAX_HINGE_DAMPING));
    }

    /**
     * Returns the mean of curvature times squared row norm, which approximates the epoch count without acceleration.
     */
    double getConditionNumber() {
        return conditionNumber;
    }

    /**
     * Starts from the dual variables of the blocks. It stops early if the epoch count far exceeds the predicted count.
     */
    void solve(Bounds bounds, PassCounter passCounter) {
        double[][] initialWeights = bounds.getBestWeights();
        int size = rows.getFeatureCount() + 1;
        Loss capturedLoss = loss;
        rows.update(block -> Arrays.stream(block.inactive).forEach(flags -> Arrays.fill(flags, false)));
        double[][] sums = Sums.sumMatrices(rows, initialWeights.length, size + 1, (total, block) -> {
            block.addCombinations(block.duals, total);
            for (int k = 0; k < block.getProblemCount(); k++) {
                Sums.add(total, k, size, block.sumDualValues(capturedLoss, k, block.duals[k]));
            }
        });
        for (int k = 0; k < initialWeights.length; k++) {
            problems.add(new DualProblem(k, initialWeights[k], Arrays.copyOf(sums[k], size), sums[k][size], damping));
        }
        double conditioningEpochs =
                conditionNumber <= MAX_CONDITION_NUMBER ? 6 * Math.sqrt(conditionNumber * shardCount) : 0;
        double maxEpochs = (BASE_EPOCHS_PER_LOG_GAP + conditioningEpochs) * Math.log(3 / bounds.getTolerance());
        if (rows.getPartitionCount() == 1) {
            iterateSinglePartition(bounds, passCounter, maxEpochs);
        } else {
            iteratePartitions(bounds, passCounter, maxEpochs);
        }
    }

    private void iterateSinglePartition(Bounds bounds, PassCounter passCounter, double maxEpochs) {
        double tolerance = bounds.getTolerance();
        while (epochCount < maxEpochs && passCounter.tryIncrement()) {
            double estimatedGap = runEpoch(
                    bounds,
                    problems.stream()
                            .filter(problem -> problem.getEstimatedGap() >= tolerance / 2 * problem.estimateObjective())
                            .toList());
            // Evaluating the true gap costs two passes, so it is deferred until the estimate meets the tolerance.
            if (!(estimatedGap > tolerance)) {
                evaluateGap(bounds);
                if (bounds.isConverged()) {
                    return;
                }
            }
        }
        evaluateGap(bounds);
    }

    /**
     * Iterates on several partitions. The estimated gap omits the disagreement between partitions, which decreases
     * slowly. That term is small for large, identically distributed partitions, and dominates if the rows are sorted by
     * class.
     */
    private void iteratePartitions(Bounds bounds, PassCounter passCounter, double maxEpochs) {
        double tolerance = bounds.getTolerance();
        double nextCheckGap = Math.max(tolerance, FIRST_CHECK_GAP);
        double nextCheckEpoch = 0;
        List<DualProblem> activeProblems = problems;
        while (epochCount < maxEpochs && passCounter.tryIncrement()) {
            double estimatedGap = runEpoch(bounds, activeProblems);
            if (!(estimatedGap > nextCheckGap) && epochCount >= nextCheckEpoch) {
                evaluateGap(bounds);
                double gap = bounds.getRelativeGap();
                if (bounds.isConverged() || !(gap < MAX_GAP_TO_ESTIMATE_RATIO * Math.max(estimatedGap, tolerance))) {
                    return;
                }
                nextCheckEpoch = nextCheckGap > tolerance ? 0 : epochCount * Math.max(1.1, Math.sqrt(gap / tolerance));
                nextCheckGap = Math.max(tolerance, nextCheckGap / 100);
                activeProblems = IntStream.range(0, problems.size())
                        .filter(k -> !bounds.isConverged(k))
                        .mapToObj(problems::get)
                        .toList();
            }
        }
        evaluateGap(bounds);
    }

    private double sumOverProblems(ToDoubleFunction<DualProblem> metric) {
        return problems.stream().mapToDouble(metric).sum();
    }

    private void evaluateGap(Bounds bounds) {
        double[][] weights = problems.stream().map(DualProblem::getWeights).toArray(double[][]::new);
        bounds.updateScores(weights);
        Bounds.Evaluation[] evaluations = bounds.evaluateObjectives(weights, (block, k) -> block.duals[k]);
        for (int k = 0; k < evaluations.length; k++) {
            problems.get(k).applyEvaluation(evaluations[k]);
        }
        double[] shrinkingThresholds = problems.stream()
                .mapToDouble(DualProblem::getShrinkingThreshold)
                .toArray();
        Loss capturedLoss = loss;
        rows.update(block -> {
            for (int k = 0; k < shrinkingThresholds.length; k++) {
                for (int i = 0; i < block.rowCount; i++) {
                    block.inactive[k][i] = !Epoch.isActive(
                            capturedLoss,
                            shrinkingThresholds[k],
                            block.targets[k][i],
                            block.duals[k][i],
                            block.costs[i],
                            block.scores[k][i]);
                }
            }
        });
    }

    private void forEachProblem(int problemCount, IntConsumer action) {
        if (rows.getFeatureCount() < MIN_PARALLEL_FEATURE_COUNT) {
            IntStream.range(0, problemCount).forEach(action);
        } else {
            Parallel.forEach(problemCount, action);
        }
    }

    /** Returns the estimated relative gap. */
    private double runEpoch(Bounds bounds, List<DualProblem> activeProblems) {
        Epoch.Input[] starts = new Epoch.Input[activeProblems.size()];
        forEachProblem(starts.length, p -> starts[p] = activeProblems.get(p).beginEpoch());
        List<Epoch.Result> ends =
                new Epoch(++epochCount, loss, damping, rowCount, shardCount, List.of(starts)).run(rows);
        forEachProblem(starts.length, p -> activeProblems.get(p).endEpoch(ends.get(p)));
        double estimatedGap =
                sumOverProblems(DualProblem::getEstimatedGap) / sumOverProblems(DualProblem::estimateObjective);
        bounds.reportProgress(estimatedGap);
        return estimatedGap;
    }
}

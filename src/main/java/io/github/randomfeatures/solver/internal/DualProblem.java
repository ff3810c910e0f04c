package io.github.randomfeatures.solver.internal;

/**
 * The state of one problem in {@link DualAscent}. With v = Σ a x, an epoch minimises the objective plus κ|w − z|²/2,
 * whose weights are w = (v + κz)/(1 + κ). The intercept is not penalised, so its weight is z + v/(1 + κ).
 */
final class DualProblem {
    private static final double MAX_SHRINKING_THRESHOLD = 0.5;

    private static final double MOMENTUM_BACKOFF = 1.5;

    private final int index;

    /** 1 + κ. */
    private final double damping;

    private double momentum;
    private double[] weights;

    // These arrays are updated in place, because allocating them in each epoch dominates the time for sparse rows.
    private final double[] proximalCentre;
    private final double[] combination;
    private final double[] epochStart;

    private double combinationPenalty;
    /** The running sum of {@link Duality#computeDualValue}. */
    private double dualValueSum;
    /** The minimum distance between a row's score and the margin at which the row is deactivated. */
    private double shrinkingThreshold = MAX_SHRINKING_THRESHOLD;

    private double minResidualSum = Double.POSITIVE_INFINITY;
    private double estimatedGap = Double.POSITIVE_INFINITY;
    private long lastVisitCount = 1;

    DualProblem(int index, double[] initialWeights, double[] combination, double dualValueSum, double damping) {
        this.index = index;
        this.dualValueSum = dualValueSum;
        this.damping = damping;
        momentum = (Math.sqrt(damping) - 1) / (Math.sqrt(damping) + 1);

        weights = initialWeights;
        proximalCentre = initialWeights.clone();
        epochStart = new double[initialWeights.length];
        this.combination = combination;
        combinationPenalty = Bounds.computePenalty(combination);
    }

    /** Replaces the estimated gap by the true gap. */
    void applyEvaluation(Bounds.Evaluation evaluation) {
        estimatedGap = evaluation.primal() - evaluation.dual();
        shrinkingThreshold = computeShrinkingThreshold(estimatedGap / evaluation.primal());
    }

    double getShrinkingThreshold() {
        return shrinkingThreshold;
    }

    private static double computeShrinkingThreshold(double relativeGap) {
        return Math.min(MAX_SHRINKING_THRESHOLD, Math.sqrt(Math.abs(relativeGap)));
    }

    Epoch.Input beginEpoch() {
        double fraction = 1 / damping;
        for (int j = 0; j < epochStart.length; j++) {
            epochStart[j] = fraction * combination[j] + (1 - fraction) * proximalCentre[j];
        }
        epochStart[epochStart.length - 1] += proximalCentre[epochStart.length - 1] / damping;
        return new Epoch.Input(index, epochStart, shrinkingThreshold, lastVisitCount);
    }

    void endEpoch(Epoch.Result result) {
        double[] newWeights = result.weights();
        double residualSum = result.residualSum();
        dualValueSum += result.dualGain();
        int interceptIndex = newWeights.length - 1;
        for (int j = 0; j < combination.length; j++) {
            combination[j] = damping * newWeights[j] + (1 - damping) * proximalCentre[j];
        }
        combination[interceptIndex] -= proximalCentre[interceptIndex];
        combinationPenalty = Bounds.computePenalty(combination);
        double squaredMismatch = 0;
        for (int j = 0; j < interceptIndex; j++) {
            squaredMismatch += (newWeights[j] - combination[j]) * (newWeights[j] - combination[j]);
        }
        estimatedGap = residualSum + squaredMismatch / 2;
        shrinkingThreshold = computeShrinkingThreshold(estimatedGap / estimateObjective());
        lastVisitCount = result.visitCount();

        // One epoch solves its proximal step inexactly, and momentum amplifies the error. Reduce the momentum if the
        // residuals grow.
        if (residualSum > 2 * minResidualSum) {
            minResidualSum = residualSum;
            momentum = Math.max(0, 1 - MOMENTUM_BACKOFF * (1 - momentum));
        }
        minResidualSum = Math.min(minResidualSum, residualSum);
        for (int j = 0; j < interceptIndex; j++) {
            proximalCentre[j] = (1 + momentum) * newWeights[j] - momentum * weights[j];
        }
        proximalCentre[interceptIndex] = newWeights[interceptIndex];
        weights = newWeights;
    }

    double[] getWeights() {
        return weights;
    }

    /**
     * Returns a gap estimate from the scores at which rows were visited. It needs no extra pass, but is not a bound.
     */
    double getEstimatedGap() {
        return estimatedGap;
    }

    double estimateObjective() {
        return Math.max(0, dualValueSum - combinationPenalty) + estimatedGap;
    }
}

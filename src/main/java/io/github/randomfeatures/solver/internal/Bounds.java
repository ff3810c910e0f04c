package io.github.randomfeatures.solver.internal;

import io.github.randomfeatures.Progress;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Vectors;
import io.github.randomfeatures.solver.Loss;
import java.io.Serializable;
import java.util.Arrays;

/**
 * Tracks the best primal weights and the best dual lower bound of each problem. All algorithms report to this class,
 * which alone decides convergence.
 */
final class Bounds {
    private final FeatureRows rows;
    private final Loss loss;
    private final double tolerance;
    private final Progress progress;
    private final double[][] bestWeights;
    private final double[] primal;
    private final double[] dual;
    /** Objectives below this value are zero up to rounding error. */
    private double negligibleObjective;

    private double reportedProgress;

    /**
     * Supplies a dual variable for each row. The variables must satisfy the box constraints, but need not sum to zero.
     */
    @FunctionalInterface
    interface DualSupplier extends Serializable {
        double[] getDuals(Block block, int problem);
    }

    /**
     * The primal and dual objectives of one problem.
     *
     * @param combination Σ a x for the feasible dual point a
     */
    record Evaluation(double primal, double dual, double[] combination) {}

    Bounds(FeatureRows rows, Loss loss, double tolerance, Progress progress, double[][] initialWeights) {
        this.rows = rows;
        this.loss = loss;
        this.tolerance = tolerance;
        this.progress = progress;
        bestWeights = Arrays.stream(initialWeights).map(double[]::clone).toArray(double[][]::new);
        primal = Vectors.createFilled(initialWeights.length, Double.POSITIVE_INFINITY);
        dual = new double[initialWeights.length];
    }

    /** Recomputes the scores of all blocks for {@code weights}. */
    void updateScores(double[][] weights) {
        try (Matrix vectors = Matrix.fromRows(rows.getPrecision(), weights)) {
            rows.update(block -> block.multiply(vectors, block.scores));
        }
    }

    /**
     * Evaluates both objectives and updates the bounds. The scores of the blocks must correspond to {@code weights}.
     */
    Evaluation[] evaluateObjectives(double[][] weights, DualSupplier duals) {
        int problemCount = weights.length;
        int featureCount = rows.getFeatureCount();
        Loss capturedLoss = loss;
        double[][] sums =
                Sums.sumMatrices(rows, problemCount, 4, (total, block) -> addLosses(capturedLoss, duals, total, block));
        // The unpenalised intercept requires Σ a = 0. Scaling down the variables of the sign with the larger sum
        // preserves the box constraints.
        double[][] shrinkage = new double[problemCount][];
        Arrays.setAll(shrinkage, k -> new double[] {
            computeBalancingFactor(sums[k][1], sums[k][2]), computeBalancingFactor(sums[k][2], sums[k][1])
        });
        double[][] combinations = Sums.sumMatrices(
                rows,
                problemCount,
                featureCount + 2,
                (total, block) -> addDuals(capturedLoss, duals, shrinkage, total, block));

        Evaluation[] evaluations = new Evaluation[problemCount];
        negligibleObjective =
                1e-24 * Arrays.stream(sums).mapToDouble(sum -> sum[3]).sum();
        for (int k = 0; k < problemCount; k++) {
            double[] combination = Arrays.copyOf(combinations[k], featureCount + 1);
            combination[featureCount] = 0;
            evaluations[k] = new Evaluation(
                    sums[k][0] + computePenalty(weights[k]),
                    combinations[k][featureCount + 1] - computePenalty(combination),
                    combination);
            if (evaluations[k].primal < primal[k]) {
                primal[k] = evaluations[k].primal;
                bestWeights[k] = weights[k].clone();
            }
            dual[k] = evaluations[k].dual > dual[k] ? evaluations[k].dual : dual[k];
        }
        reportProgress(getRelativeGap());
        return evaluations;
    }

    void reportProgress(double relativeGap) {
        double completedFraction = Math.log(relativeGap) / Math.log(tolerance);
        reportedProgress = completedFraction > reportedProgress ? Math.min(1, completedFraction) : reportedProgress;
        progress.update("solving", reportedProgress);
    }

    private static void addLosses(Loss loss, DualSupplier duals, Matrix total, Block block) {
        for (int k = 0; k < block.getProblemCount(); k++) {
            double[] a = duals.getDuals(block, k);
            double[] y = block.targets[k];
            double losses = 0;
            double positive = 0;
            double negative = 0;
            double objectiveScale = 0;
            for (int i = 0; i < block.rowCount; i++) {
                losses += block.costs[i] * loss.value(y[i], block.scores[k][i]);
                positive += Math.max(0, a[i]);
                negative += Math.max(0, -a[i]);
                objectiveScale += block.costs[i] * y[i] * y[i];
            }
            Sums.add(total, k, 0, losses, positive, negative, objectiveScale);
        }
    }

    private static void addDuals(Loss loss, DualSupplier duals, double[][] shrinkage, Matrix total, Block block) {
        double[][] feasible = new double[block.getProblemCount()][block.rowCount];
        for (int k = 0; k < feasible.length; k++) {
            double[] a = duals.getDuals(block, k);
            for (int i = 0; i < block.rowCount; i++) {
                feasible[k][i] = a[i] * shrinkage[k][a[i] > 0 ? 0 : 1];
            }
            Sums.add(total, k, block.featureCount + 1, block.sumDualValues(loss, k, feasible[k]));
        }
        block.addCombinations(feasible, total);
    }

    private static double computeBalancingFactor(double sum, double oppositeSum) {
        return sum > oppositeSum ? oppositeSum / sum : 1;
    }

    /** Returns |w|²/2, excluding the weight of the constant column. */
    static double computePenalty(double[] weights) {
        return dotWithoutIntercept(weights, weights) / 2;
    }

    /** Returns the inner product of two weight vectors, excluding the weight of the constant column. */
    static double dotWithoutIntercept(double[] a, double[] b) {
        return Vectors.dot(a, b, a.length - 1);
    }

    double[][] getBestWeights() {
        return Arrays.stream(bestWeights).map(double[]::clone).toArray(double[][]::new);
    }

    double getObjective() {
        return Arrays.stream(primal).sum();
    }

    double getGap() {
        return Math.max(0, getObjective() - Arrays.stream(dual).sum());
    }

    double getRelativeGap() {
        return getGap() == 0 ? 0 : getGap() / Math.max(getObjective(), negligibleObjective / tolerance);
    }

    double getTolerance() {
        return tolerance;
    }

    boolean isConverged() {
        return getRelativeGap() <= tolerance;
    }

    /**
     * Returns the absolute gap tolerance of {@code problem}. If all problems meet theirs, the total gap meets the
     * tolerance.
     */
    double getGapTolerance(int problem) {
        return tolerance * (0.9 * primal[problem] + 0.1 * getObjective() / primal.length);
    }

    boolean isConverged(int problem) {
        return primal[problem] - dual[problem] <= getGapTolerance(problem);
    }
}

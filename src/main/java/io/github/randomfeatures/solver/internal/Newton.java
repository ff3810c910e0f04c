package io.github.randomfeatures.solver.internal;

import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Vectors;
import io.github.randomfeatures.solver.Loss;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Newton's method on the primal objective, with preconditioned conjugate gradients and a line search.
 *
 * <p>It needs only sums over blocks, so it runs on any {@link FeatureRows}. Each conjugate gradient iteration reads the
 * rows with nonzero curvature once. If the {@link Basis} spans the rows, one iteration solves the Newton system.
 */
final class Newton implements AutoCloseable {
    /** Conjugate gradients stop at this fraction of the initial preconditioned squared residual. */
    private static final double FORCING_TERM = 0.1;

    private static final int MAX_ITERATIONS_PER_STEP = 200;
    private static final int MAX_STALLED_STEPS = 6;
    private static final double MAX_PENALTY_PARAMETER = 1e6;

    private final FeatureRows rows;
    private final Loss loss;
    private final Centring centring;
    private @Nullable Basis basis;

    Newton(FeatureRows rows, Loss loss, Centring centring) {
        this.rows = rows;
        this.loss = loss;
        this.centring = centring;
    }

    /** Returns an upper bound on the bytes that a fit needs, excluding the basis and the per-row state. */
    static long estimateWorkingBytes(int featureCount, int problemCount) {
        return 16L * Double.BYTES * problemCount * featureCount;
    }

    /** Iterates until {@code bounds} converge or stall, or {@code passCounter} is exhausted. */
    void solve(Bounds bounds, PassCounter passCounter) {
        double[][] weights = bounds.getBestWeights();
        double[] penaltyParameters = Vectors.createFilled(weights.length, 1);
        bounds.updateScores(weights);
        double lastGap = Double.POSITIVE_INFINITY;
        for (int stalledSteps = 0; ; ) {
            DualVariableFunction dualFunction = new DualVariableFunction(loss, penaltyParameters.clone());
            LineSearch.optimiseIntercepts(rows, dualFunction, weights, centring.getConstant());
            Bounds.Evaluation[] evaluations = bounds.evaluateObjectives(weights, dualFunction::computeDuals);
            stalledSteps = bounds.getGap() < lastGap * (1 - 1e-6) ? 0 : stalledSteps + 1;
            lastGap = Math.min(lastGap, bounds.getGap());
            if (bounds.isConverged()
                    || stalledSteps > (loss == Loss.HINGE ? 4 : 1) * MAX_STALLED_STEPS
                    || !passCounter.tryIncrement()) {
                return;
            }
            double[][] negativeGradients = new double[weights.length][rows.getFeatureCount() + 1];
            boolean[] updatesMultipliers = new boolean[weights.length];
            for (int k = 0; k < weights.length; k++) {
                if (!bounds.isConverged(k)) {
                    negativeGradients[k] = evaluations[k].combination();
                    Vectors.add(-1, weights[k], negativeGradients[k]);
                    negativeGradients[k][rows.getFeatureCount()] = 0;
                    // The gap is |gradient|²/2 plus the error from smoothing the hinge loss.
                    updatesMultipliers[k] = loss == Loss.HINGE
                            && Bounds.computePenalty(negativeGradients[k])
                                    < 0.3 * (evaluations[k].primal() - evaluations[k].dual());
                }
                if (updatesMultipliers[k]) {
                    Arrays.fill(negativeGradients[k], 0);
                    penaltyParameters[k] = Math.min(MAX_PENALTY_PARAMETER, 3 * penaltyParameters[k]);
                }
            }
            takeStep(dualFunction, bounds, weights, negativeGradients, passCounter);
            if (loss == Loss.HINGE) {
                rows.update(block -> IntStream.range(0, updatesMultipliers.length)
                        .filter(k -> updatesMultipliers[k])
                        .forEach(k -> block.duals[k] = dualFunction.computeDuals(block, k)));
            }
        }
    }

    private void takeStep(
            DualVariableFunction dualFunction,
            Bounds bounds,
            double[][] weights,
            double[][] negativeGradients,
            PassCounter passCounter) {
        int[] activeProblems = IntStream.range(0, weights.length)
                .filter(k -> Bounds.computePenalty(negativeGradients[k]) > 0)
                .toArray();
        if (activeProblems.length == 0) {
            return;
        }
        if (basis == null) {
            basis = Basis.create(rows, loss, centring.rowCount());
        }
        try (Preconditioner preconditioner = new Preconditioner(rows, dualFunction, basis, activeProblems)) {
            LineSearch.minimiseAlongDirections(
                    rows,
                    dualFunction,
                    weights,
                    solveNewtonSystem(dualFunction, preconditioner, bounds, negativeGradients, passCounter));
        }
    }

    /** Runs conjugate gradients on all problems in shared passes, and overwrites {@code residuals}. */
    private double[][] solveNewtonSystem(
            DualVariableFunction dualFunction,
            Preconditioner preconditioner,
            Bounds bounds,
            double[][] residuals,
            PassCounter passCounter) {
        int problemCount = residuals.length;
        double[][] solutions = new double[problemCount][rows.getFeatureCount() + 1];
        double[][] directions = preconditioner.apply(residuals);
        double[] residualNorms = new double[problemCount];
        Arrays.setAll(residualNorms, k -> Vectors.dot(residuals[k], directions[k]));
        // A quadratic objective needs only one Newton step, so its system is solved to full precision.
        double[] residualTolerances = Vectors.scale(loss == Loss.SQUARED ? 1e-12 : FORCING_TERM, residualNorms);
        for (int iteration = 0; iteration < MAX_ITERATIONS_PER_STEP; iteration++) {
            boolean[] activeProblems = new boolean[problemCount];
            IntStream.range(0, problemCount).forEach(k -> activeProblems[k] = residualNorms[k] > residualTolerances[k]);
            if (IntStream.range(0, problemCount).noneMatch(k -> activeProblems[k]) || !passCounter.tryIncrement()) {
                break;
            }
            double[][] products = multiplyByHessian(dualFunction, directions, activeProblems);
            for (int k = 0; k < problemCount; k++) {
                double curvature = Vectors.dot(directions[k], products[k]);
                if (activeProblems[k] && curvature > 0) {
                    Vectors.add(residualNorms[k] / curvature, directions[k], solutions[k]);
                    Vectors.add(-residualNorms[k] / curvature, products[k], residuals[k]);
                }
                if (!activeProblems[k]
                        || !(curvature > 0)
                        || Bounds.computePenalty(residuals[k]) < bounds.getGapTolerance(k) / 4) {
                    Arrays.fill(residuals[k], 0);
                }
            }
            double[][] corrections = preconditioner.apply(residuals);
            for (int k = 0; k < problemCount; k++) {
                double newResidualNorm = Vectors.dot(residuals[k], corrections[k]);
                Vectors.add(
                        newResidualNorm > 0 ? newResidualNorm / residualNorms[k] : 0, directions[k], corrections[k]);
                directions[k] = corrections[k];
                residualNorms[k] = newResidualNorm;
            }
        }
        return solutions;
    }

    private double[][] multiplyByHessian(
            DualVariableFunction dualFunction, double[][] vectors, boolean[] activeProblems) {
        try (Matrix operand = Matrix.fromRows(rows.getPrecision(), vectors)) {
            double[][] products = Sums.sumMatrices(
                    rows,
                    vectors.length,
                    rows.getFeatureCount() + 1,
                    (total, block) -> addHessianProducts(dualFunction, operand, activeProblems, total, block));
            for (int k = 0; k < vectors.length; k++) {
                double unpenalised = products[k][rows.getFeatureCount()];
                Vectors.add(1, vectors[k], products[k]);
                products[k][rows.getFeatureCount()] = unpenalised;
            }
            return products;
        }
    }

    /** Adds Σᵢ curvatureᵢ (xᵢ · v) xᵢ to {@code total} for the vector v of each active problem. */
    private static void addHessianProducts(
            DualVariableFunction dualFunction, Matrix vectors, boolean[] activeProblems, Matrix total, Block block) {
        double[][] curvatures = new double[activeProblems.length][];
        Arrays.setAll(
                curvatures,
                k -> activeProblems[k] ? dualFunction.computeCurvatures(block, k) : new double[block.rowCount]);
        block.addGramProducts(curvatures, vectors, total);
    }

    @Override
    public void close() {
        if (basis != null) {
            basis.close();
        }
    }
}

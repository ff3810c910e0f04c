package io.github.randomfeatures.solver.internal;

import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.linalg.Precision;
import io.github.randomfeatures.linalg.Vectors;
import io.github.randomfeatures.solver.LinearModel;
import io.github.randomfeatures.solver.Loss;
import io.github.randomfeatures.solver.Solution;
import io.github.randomfeatures.solver.Svm;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/**
 * Fits one set of rows for a sequence of costs, with warm starts. It selects the algorithm from the problem's shape.
 */
final class WarmStartSolver implements AutoCloseable {
    private static final int MIN_ASCENT_DIMENSION = 192;
    private static final int MANY_PROBLEMS_THRESHOLD = 16;
    /** Above this partition count, dual ascent needs more passes than Newton's method. */
    private static final int MAX_ASCENT_PARTITIONS = 16;

    private static final double MAX_ASCENT_CONDITION_NUMBER = 300;
    /**
     * With the squared loss, all problems share one Hessian. Up to this dimension per problem, it is cheaper than dual
     * ascent.
     */
    private static final long SHARED_SIZE_PER_PROBLEM = 120;

    private final FeatureRows rows;
    private final Svm settings;
    private final Loss loss;
    private final Centring centring;
    private final Newton newton;
    private double[][] weights;
    private double lastCost;

    WarmStartSolver(FeatureRows rows, Svm settings) {
        this.rows = rows;
        this.settings = settings;
        loss = settings.loss();
        centring = Centring.centreFeatures(rows);
        newton = new Newton(rows, loss, centring);
        LinearModel initialModel = settings.start();
        weights = initialModel == null
                ? new double[rows.getProblemCount()][rows.getFeatureCount() + 1]
                : convertToCentredWeights(initialModel);
    }

    private double[][] convertToCentredWeights(LinearModel initialModel) {
        Checks.require(
                initialModel.weights().length == rows.getProblemCount()
                        && initialModel.weights()[0].length == rows.getFeatureCount(),
                "the initial model must have %d rows of %d weights",
                rows.getProblemCount(),
                rows.getFeatureCount());
        double[][] centred = new double[rows.getProblemCount()][];
        for (int k = 0; k < centred.length; k++) {
            centred[k] = Arrays.copyOf(initialModel.weights()[k], rows.getFeatureCount() + 1);
            centred[k][rows.getFeatureCount()] =
                    (initialModel.intercepts()[k] - centring.computeIntercept(centred[k])) / centring.getConstant();
        }
        return centred;
    }

    /** @param costSettings the settings that determine C; their other values are ignored */
    Solution solve(Svm costSettings) {
        double meanSquaredNorm = centring.meanSquaredNorm();
        // Constant features have no scale.
        double cost = costSettings.computeCost(
                meanSquaredNorm > 1e-6 * centring.getConstant() * centring.getConstant() ? meanSquaredNorm : 1);
        setCosts(cost);
        Bounds bounds = new Bounds(rows, loss, settings.tolerance(), settings.progress(), weights);
        PassCounter passCounter = new PassCounter(settings.maxPasses());
        List<String> methods = new ArrayList<>();
        DualAscent ascent = new DualAscent(rows, loss, centring.rowCount());
        // Dual ascent starts from dual variables, so only Newton's method benefits from initial weights.
        if (settings.start() == null && prefersDualAscent(ascent)) {
            ascent.solve(bounds, passCounter);
            methods.add("dual coordinate ascent");
        }
        if (methods.isEmpty() || (!bounds.isConverged() && !passCounter.isExhausted())) {
            newton.solve(bounds, passCounter);
            methods.add("Newton");
        }
        weights = bounds.getBestWeights();
        return new Solution(
                Arrays.stream(weights)
                        .map(w -> Arrays.copyOf(w, rows.getFeatureCount()))
                        .toArray(double[][]::new),
                Arrays.stream(weights).mapToDouble(centring::computeIntercept).toArray(),
                loss,
                cost,
                bounds.getObjective(),
                bounds.getGap(),
                bounds.getRelativeGap(),
                bounds.isConverged(),
                bounds.isConverged() ? "" : createAdvice(bounds, passCounter),
                String.join(", then ", methods),
                passCounter.getPassCount());
    }

    /** The cost of an exact Newton step is quadratic in the smaller dimension, but independent of C. */
    private boolean prefersDualAscent(DualAscent ascent) {
        if (rows.isSparse()) {
            return true;
        }
        long size = Math.min(rows.getFeatureCount(), centring.rowCount());
        boolean hasExactSteps = size < Basis.getMaxSize(loss, rows.getProblemCount());
        if (hasExactSteps && loss == Loss.SQUARED && size < SHARED_SIZE_PER_PROBLEM * rows.getProblemCount()) {
            return false;
        }
        // With many classes, shrinking deactivates most rows in most problems.
        boolean isMostlyInactive = Duality.hasMargin(loss)
                && rows.getProblemCount() >= MANY_PROBLEMS_THRESHOLD
                && ascent.getConditionNumber() < MAX_ASCENT_CONDITION_NUMBER / 10;
        return size > (isMostlyInactive ? MIN_ASCENT_DIMENSION / 3 : MIN_ASCENT_DIMENSION)
                && rows.getPartitionCount() <= MAX_ASCENT_PARTITIONS
                && (!hasExactSteps || ascent.getConditionNumber() < MAX_ASCENT_CONDITION_NUMBER);
    }

    private void setCosts(double cost) {
        double[] classWeights = settings.getClassWeights();
        int classCount = Math.max(2, rows.getProblemCount());
        Checks.require(
                classWeights.length == 0 || classWeights.length == classCount,
                "there are %d class weights for %d classes",
                classWeights.length,
                classCount);
        // Scaling makes the previous dual variables feasible for a smaller cost.
        double shrinkage = Math.min(1, cost / lastCost);
        lastCost = cost;
        rows.update(block -> {
            for (int i = 0; i < block.rowCount; i++) {
                block.costs[i] =
                        cost * block.weights[i] * (classWeights.length == 0 ? 1 : classWeights[block.getClassIndex(i)]);
            }
            Arrays.setAll(block.duals, k -> Vectors.scale(shrinkage, block.duals[k]));
        });
    }

    private String createAdvice(Bounds bounds, PassCounter passCounter) {
        String remedy = passCounter.isExhausted()
                ? "it used all its passes; allow more, lower the cost, or raise the tolerance"
                : "rounding errors stopped it; raise the tolerance, lower the cost"
                        + (rows.getPrecision() == Precision.FLOAT ? ", or use DOUBLE" : ", or rescale the features");
        return String.format(
                Locale.ROOT,
                "the solver reached a relative gap of %.1e, not %.1e: %s",
                bounds.getRelativeGap(),
                settings.tolerance(),
                remedy);
    }

    @Override
    public void close() {
        newton.close();
    }
}

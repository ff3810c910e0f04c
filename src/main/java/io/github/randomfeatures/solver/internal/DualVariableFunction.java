package io.github.randomfeatures.solver.internal;

import io.github.randomfeatures.solver.Loss;
import java.io.Serializable;

/**
 * Maps a row's score to its dual variable, a = −c · slope, and to the curvature of its loss.
 *
 * <p>Newton's method needs curvature, so the hinge loss is replaced by its augmented Lagrangian at the row's stored
 * dual variable. This smooths the loss over an interval of 1/penaltyParameter, and is exact when the stored variables
 * converge.
 *
 * @param penaltyParameters one augmented Lagrangian parameter per problem, used only for the hinge loss
 */
record DualVariableFunction(Loss loss, double[] penaltyParameters) implements Serializable {
    double computeDual(Block block, int problem, int row, double score) {
        double y = block.targets[problem][row];
        double c = block.costs[row];
        return loss == Loss.HINGE
                ? Duality.solveCoordinate(
                        loss, y, block.duals[problem][row], c, score, 1 / (penaltyParameters[problem] * c))
                : -c * loss.computeDerivative(y, score);
    }

    double computeCurvature(Block block, int problem, int row, double dual) {
        double c = block.costs[row];
        if (loss == Loss.HINGE) {
            return dual != 0 && Math.abs(dual) < c ? penaltyParameters[problem] * c : 0;
        }
        return c == 0 ? 0 : c * Duality.computeCurvature(loss, dual / c);
    }

    /** Returns the dual variable of each row of {@code problem} at the block's current scores. */
    double[] computeDuals(Block block, int problem) {
        double[] duals = new double[block.rowCount];
        for (int i = 0; i < duals.length; i++) {
            duals[i] = computeDual(block, problem, i, block.scores[problem][i]);
        }
        return duals;
    }

    double[] computeCurvatures(Block block, int problem) {
        double[] values = computeDuals(block, problem);
        for (int i = 0; i < values.length; i++) {
            values[i] = computeCurvature(block, problem, i, values[i]);
        }
        return values;
    }
}

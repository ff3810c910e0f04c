package io.github.randomfeatures.solver.internal;

import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.linalg.Blas;
import io.github.randomfeatures.linalg.Lapack;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Precision;
import io.github.randomfeatures.solver.LinearModel;

/** The solution of {@link RidgeSums} for one cost, with the Cholesky factor that gives leave-one-out predictions. */
public final class RidgeSolution implements AutoCloseable {
    /** Bounds the rounding error in the prediction for a row that the model interpolates. */
    private static final double MIN_RESIDUAL_FRACTION = 1e-6;

    private final Matrix factor;
    private final LinearModel model;
    private final double[] featureMean;
    private final double totalWeight;

    /** Minimises |w|²/2 + C Σ weight · (w·x + b − y)² for each target. */
    public RidgeSolution(RidgeSums sums, double cost) {
        totalWeight = sums.getTotalWeight();
        Checks.require(totalWeight > 0, "there are no rows to solve for");
        factor = Matrix.allocateDoubles(sums.getFeatureCount(), sums.getFeatureCount());
        try {
            Checks.require(sums.tryFactorise(cost, factor), "the cost %s is too large for these rows; lower it", cost);
            model = sums.solve(factor);
        } catch (RuntimeException e) {
            factor.close();
            throw e;
        }
        featureMean = sums.getFeatureMean();
    }

    public LinearModel getModel() {
        return model;
    }

    /** Returns what a fit without each row would predict for it. The sums must include these rows with weight 1. */
    public double[][] predictLeaveOneOut(Matrix features, double[][] targets) {
        try (Matrix rows = features.copy(Precision.DOUBLE);
                Matrix weights = Matrix.fromRows(Precision.DOUBLE, model.weights());
                Matrix products = Matrix.allocateDoubles(targets.length, model.intercepts().length)) {
            Blas.multiplyTransposed(rows, weights, products);
            RidgeSums.subtractOrigin(featureMean, rows);
            Lapack.solveTriangular(factor, false, rows);
            double[][] predictions = products.toArrays();
            for (int i = 0; i < targets.length; i++) {
                double leverage = 1 / totalWeight + Blas.dot(rows, i, rows, i);
                for (int k = 0; k < targets[i].length; k++) {
                    double residual = targets[i][k] - predictions[i][k] - model.intercepts()[k];
                    predictions[i][k] = targets[i][k] - residual / Math.max(MIN_RESIDUAL_FRACTION, 1 - leverage);
                }
            }
            return predictions;
        }
    }

    @Override
    public void close() {
        factor.close();
    }
}

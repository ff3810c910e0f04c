package io.github.randomfeatures.solver.internal;

import io.github.randomfeatures.linalg.Matrices;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.SparseRows;
import io.github.randomfeatures.linalg.Vectors;
import io.github.randomfeatures.solver.LinearModel;

/** Computes the scores of a linear model. */
public final class Scores {
    private Scores() {}

    /** Returns the scores, indexed by row, then by problem. */
    public static double[][] compute(LinearModel model, Matrix features) {
        try (Matrix normals = Matrix.fromRows(features.getPrecision(), model.weights())) {
            double[][] scores = Matrices.multiplyTransposed(features, normals);
            for (double[] row : scores) {
                Vectors.add(1, model.intercepts(), row);
            }
            return scores;
        }
    }

    public static double[][] compute(LinearModel model, SparseRows features) {
        double[][] products = new double[model.weights().length][features.getRowCount()];
        features.multiply(model.weights(), products);
        double[][] scores = new double[features.getRowCount()][model.weights().length];
        for (int i = 0; i < scores.length; i++) {
            for (int k = 0; k < model.weights().length; k++) {
                scores[i][k] = products[k][i] + model.intercepts()[k];
            }
        }
        return scores;
    }
}

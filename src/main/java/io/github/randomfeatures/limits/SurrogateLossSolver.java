package io.github.randomfeatures.limits;

import io.github.randomfeatures.linalg.Matrices;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Precision;
import io.github.randomfeatures.linalg.Vectors;
import io.github.randomfeatures.solver.Solution;
import io.github.randomfeatures.solver.Svm;
import io.github.randomfeatures.solver.internal.Solver;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Computes upper bounds on the 0/1, margin and hinge losses from scaled solutions of squared-hinge SVMs.
 *
 * <p>The SVM has an intercept, so the measured embedding is (φ, 1)/√2, which is in the unit ball if φ is.
 */
final class SurrogateLossSolver {
    /**
     * A geometric grid around 1, where the losses change fastest, and one large factor at which only the sign matters.
     */
    private static final double[] SCALE_FACTORS = IntStream.rangeClosed(-8, 17)
            .mapToDouble(k -> k == 17 ? 1e6 : Math.pow(2, k / 4.0))
            .toArray();

    private SurrogateLossSolver() {}

    static List<NormLossFrontier> computeFrontiers(
            Matrix features, HypothesisClass hypotheses, PointLoss loss, double[] costs) {
        Matrix values = hypotheses.getValues();
        List<List<NormLossFrontier.Predictor>> candidates = new ArrayList<>();
        double[] ones = Vectors.createFilled(values.getColumnCount(), 1);
        for (int h = 0; h < values.getRowCount(); h++) {
            double[] labels = values.getRow(h);
            candidates.add(new ArrayList<>(List.of(new NormLossFrontier.Predictor(0, 1))));
            double majorityLabel = Vectors.sum(labels) < 0 ? -1 : 1;
            addScaledPredictors(Math.sqrt(2), Vectors.scale(majorityLabel, ones), labels, loss, candidates.get(h));
        }
        int[] nonConstantIndices = IntStream.range(0, values.getRowCount())
                .filter(h -> Math.abs(Vectors.sum(values.getRow(h))) < ones.length)
                .toArray();
        if (nonConstantIndices.length > 0 && features.getColumnCount() > 0) {
            try (Matrix nonConstantValues = values.selectRows(nonConstantIndices);
                    Matrix targets = Matrices.transpose(nonConstantValues)) {
                for (Solution solution : new Solver(Svm.defaults()).solvePath(features, targets, null, costs)) {
                    double[][] weights = solution.weights();
                    double[] intercepts = solution.intercepts();
                    try (Matrix weightMatrix = Matrix.fromRows(Precision.DOUBLE, weights);
                            Matrix scores = Matrices.multiplyTransposed(1, weightMatrix, features)) {
                        for (int i = 0; i < nonConstantIndices.length; i++) {
                            double[] predictions = scores.getRow(i);
                            Vectors.add(intercepts[i], ones, predictions);
                            double norm = Math.sqrt(2) * Math.hypot(Vectors.norm(weights[i]), intercepts[i]);
                            addScaledPredictors(
                                    norm,
                                    predictions,
                                    nonConstantValues.getRow(i),
                                    loss,
                                    candidates.get(nonConstantIndices[i]));
                        }
                    }
                }
            }
        }
        return candidates.stream()
                .map(predictors -> new NormLossFrontier(predictors, loss))
                .toList();
    }

    private static void addScaledPredictors(
            double norm,
            double[] predictions,
            double[] labels,
            PointLoss loss,
            List<NormLossFrontier.Predictor> candidates) {
        for (double scale : loss == PointLoss.ZERO_ONE ? new double[] {1} : SCALE_FACTORS) {
            candidates.add(new NormLossFrontier.Predictor(scale * norm, loss.computeMean(scale, predictions, labels)));
        }
    }
}

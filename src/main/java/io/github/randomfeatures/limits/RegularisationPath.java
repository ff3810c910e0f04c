package io.github.randomfeatures.limits;

import io.github.randomfeatures.linalg.Matrices;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Precision;
import io.github.randomfeatures.linalg.Vectors;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The ridge regression path of every hypothesis, on uncorrelated features and without an intercept. */
final class RegularisationPath implements AutoCloseable {
    /**
     * The penalties start at 2¹⁰ times the largest variance and decrease by factors of √2. The last penalty is zero.
     */
    private static final int PENALTY_COUNT = 100;

    private final double[] variances;
    private final Matrix products;
    /** 1 / (variance + penalty), indexed by penalty and feature. A weight is this factor times the inner product. */
    private final double[][] shrinkage = new double[PENALTY_COUNT][];
    /** The squared norms of the weights, indexed by hypothesis and penalty. */
    private final double[][] squaredNorms;

    /**
     * Computes the path.
     *
     * @param variances the mean square of each feature
     * @param products the inner product of each hypothesis (row) with each feature (column); {@link #close} closes it
     */
    RegularisationPath(double[] variances, Matrix products) {
        this.variances = variances;
        this.products = products;
        double maxVariance = Arrays.stream(variances).max().orElse(0);
        for (int k = 0; k < PENALTY_COUNT; k++) {
            double penalty = k == PENALTY_COUNT - 1 ? 0 : maxVariance * Math.pow(2, 10 - k / 2.0);
            shrinkage[k] = Arrays.stream(variances)
                    .map(variance -> 1 / (variance + penalty))
                    .toArray();
        }
        squaredNorms = sumWeightedSquaredProducts(Arrays.stream(shrinkage)
                .map(row -> multiplyElementwise(row, row))
                .toArray(double[][]::new));
    }

    /** Returns one frontier for each of {@code hypotheses}, the class from which the inner products were computed. */
    List<NormLossFrontier> computeFrontiers(HypothesisClass hypotheses) {

        double[][] gains = new double[PENALTY_COUNT][variances.length];
        for (int k = 0; k < PENALTY_COUNT; k++) {
            double[] factors = shrinkage[k];
            Arrays.setAll(gains[k], j -> factors[j] * (2 - variances[j] * factors[j]));
        }

        double[][] explained = sumWeightedSquaredProducts(gains);
        List<NormLossFrontier> frontiers = new ArrayList<>();
        for (int h = 0; h < hypotheses.size(); h++) {
            double squaredNorm = hypotheses.getSquaredNorm(h);
            List<NormLossFrontier.Predictor> predictors =
                    new ArrayList<>(List.of(new NormLossFrontier.Predictor(0, squaredNorm / 2)));
            for (int k = 0; k < PENALTY_COUNT; k++) {
                predictors.add(new NormLossFrontier.Predictor(
                        Math.sqrt(squaredNorms[h][k]), Math.max(0, squaredNorm - explained[h][k]) / 2));
            }
            frontiers.add(new NormLossFrontier(predictors, PointLoss.SQUARED));
        }
        return frontiers;
    }

    /**
     * Returns, for each hypothesis, the weights of the smallest penalty whose norm is at most {@code maxNorm}. The
     * caller closes the result.
     */
    Matrix computeWeightsWithinNorm(double maxNorm) {
        Matrix weights = Matrix.allocateDoubles(products.getRowCount(), products.getColumnCount());
        for (int h = 0; h < products.getRowCount(); h++) {
            int k = PENALTY_COUNT - 1;
            while (k >= 0 && squaredNorms[h][k] > maxNorm * maxNorm) {
                k--;
            }
            if (k >= 0) {
                weights.writeRow(h, multiplyElementwise(products.getRow(h), shrinkage[k]));
            }
        }
        return weights;
    }

    /** Returns whether the norm of any unpenalised solution exceeds {@code maxNorm}. */
    boolean isConstraintActive(double maxNorm) {
        return Arrays.stream(squaredNorms).anyMatch(path -> path[PENALTY_COUNT - 1] > maxNorm * maxNorm);
    }

    /** Returns the squared loss of {@code weights} on a hypothesis whose mean square is {@code squaredNorm}. */
    double computeLoss(int hypothesisIndex, double squaredNorm, double[] weights) {
        double explained = 2 * Vectors.dot(weights, products.getRow(hypothesisIndex))
                - Vectors.dot(weights, multiplyElementwise(weights, variances));
        return Math.max(0, squaredNorm - explained) / 2;
    }

    @Override
    public void close() {
        products.close();
    }

    /** Returns Σⱼ products[h][j]² · weights[k][j], indexed by hypothesis h and penalty k. */
    private double[][] sumWeightedSquaredProducts(double[][] weights) {
        try (Matrix squares = Matrix.allocateDoubles(products.getRowCount(), products.getColumnCount());
                Matrix factors = Matrix.fromRows(Precision.DOUBLE, weights)) {
            for (int h = 0; h < products.getRowCount(); h++) {
                double[] row = products.getRow(h);
                squares.writeRow(h, multiplyElementwise(row, row));
            }
            return Matrices.multiplyTransposed(squares, factors);
        }
    }

    private static double[] multiplyElementwise(double[] a, double[] b) {
        double[] product = new double[a.length];
        Arrays.setAll(product, j -> a[j] * b[j]);
        return product;
    }
}

package io.github.randomfeatures.solver.internal;

import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Precision;
import io.github.randomfeatures.linalg.Vectors;
import java.util.Arrays;

/**
 * Centres the features and sets their constant column. The solution is unchanged, because the intercept is not
 * penalised. The mean dominates the norm of ReLU features, so uncentred problems are ill-conditioned.
 *
 * @param origin the subtracted mean, followed by the negated constant
 * @param meanSquaredNorm the mean squared norm of the centred features, excluding the constant
 */
record Centring(double[] origin, long rowCount, double meanSquaredNorm) {
    static Centring centreFeatures(FeatureRows features) {
        int featureCount = features.getFeatureCount();
        double[] sums = Sums.sumMatrices(features, 1, featureCount + 4, (total, block) -> {
            block.addCombinations(new double[][] {block.weights}, total);
            double dispersion = block.rowCount * block.estimateTotalVariance();
            Sums.add(total, 0, featureCount + 1, Arrays.stream(block.weights).sum(), block.rowCount, dispersion);
        })[0];
        double totalWeight = sums[featureCount + 1];
        long rowCount = Math.round(sums[featureCount + 2]);
        Checks.require(totalWeight > 0, rowCount == 0 ? "there are no rows to fit" : "every row has weight 0");

        double[] origin = Vectors.scale(1 / totalWeight, Arrays.copyOf(sums, featureCount + 1));
        // A constant at the scale of the features makes the intercept converge as fast as the weights.
        double dispersion = Math.sqrt(sums[featureCount + 3] / (double) rowCount);
        origin[featureCount] = dispersion > 0 ? -dispersion / 2 : -1;
        try (Matrix shift = Matrix.fromRows(features.getPrecision(), origin)) {
            double[] roundedOrigin = shift.getRow(0);
            features.update(block -> block.subtractRow(shift));
            double squaredNormSum = Sums.sumScalars(features, block -> Vectors.dot(block.weights, block.squaredNorms));
            Checks.require(
                    Double.isFinite(squaredNormSum),
                    "some features are NaN or too large to square%s",
                    features.getPrecision() == Precision.FLOAT ? " in FLOAT; rescale the input" : "");
            return new Centring(
                    roundedOrigin,
                    rowCount,
                    Math.max(
                            0,
                            squaredNormSum / totalWeight - roundedOrigin[featureCount] * roundedOrigin[featureCount]));
        }
    }

    double getConstant() {
        return -origin[origin.length - 1];
    }

    /**
     * Returns the intercept for the uncentred features. The last element of {@code weights} is the constant's weight.
     */
    double computeIntercept(double[] weights) {
        return -Vectors.dot(weights, origin);
    }
}

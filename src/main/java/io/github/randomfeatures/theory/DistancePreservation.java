package io.github.randomfeatures.theory;

import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.layer.RandomReluLayer;
import io.github.randomfeatures.linalg.Parallel;
import org.nd4j.linalg.dataset.DataSet;

/**
 * The deviation of one sampled layer from the formulas of Theorem 19 on two classes. Every value is exact, over all
 * rows or over all pairs of rows from different classes. The theorem bounds these errors only if its hypotheses hold,
 * which {@link LayerHypotheses} checks.
 *
 * @param squaredDistanceError the minimum ε for which eq. 30 holds
 * @param squaredNormError the minimum ε for which eq. 31 holds
 * @param productError the minimum ε for which eq. 32 holds
 * @param featureRadius the maximum of ‖Φx‖, which Corollary 20 bounds above by λ
 * @param delta the distance δ between the classes
 * @param featureDelta the distance between the classes after the layer, which Corollary 21 bounds below by δ/2
 */
public record DistancePreservation(
        double squaredDistanceError,
        double squaredNormError,
        double productError,
        double featureRadius,
        double delta,
        double featureDelta) {

    /**
     * Returns the value of ‖Φx − Φy‖² in eq. 30 for ‖x − y‖ = {@code distance}. It requires λ much larger than both
     * norms.
     */
    public static double predictSquaredDistance(double distance, double maxBias) {
        return distance * distance * (1 - Math.sqrt(2 / Math.PI) * distance / (3 * maxBias));
    }

    /** Measures {@code layer} on {@code data}, in time proportional to the number of pairs times the layer's width. */
    public static DistancePreservation measure(RandomReluLayer layer, DataSet data) {
        double maxBias = Checks.requirePositive("maxBias", layer.getMaxBias());
        try (ClassFeatures negative = ClassFeatures.computeForClass(layer, data, 0);
                ClassFeatures positive = ClassFeatures.computeForClass(layer, data, 1)) {
            return Parallel.map(
                            (negative.getRowCount() + RowMatrices.BLOCK_ROW_COUNT - 1) / RowMatrices.BLOCK_ROW_COUNT,
                            block -> {
                                int startIndex = block * RowMatrices.BLOCK_ROW_COUNT;
                                return measurePairs(
                                        negative,
                                        startIndex,
                                        Math.min(negative.getRowCount(), startIndex + RowMatrices.BLOCK_ROW_COUNT),
                                        positive,
                                        maxBias);
                            })
                    .stream()
                    .reduce(
                            measureNorms(negative, maxBias).mergeWorstCase(measureNorms(positive, maxBias)),
                            DistancePreservation::mergeWorstCase);
        }
    }

    private static DistancePreservation measureNorms(ClassFeatures rows, double maxBias) {
        double maxError = 0;
        double maxSquaredNorm = 0;
        for (int i = 0; i < rows.getRowCount(); i++) {
            double squaredNorm = rows.featureSquaredNorms()[i];
            maxError = Math.max(maxError, Math.abs(squaredNorm - rows.inputSquaredNorms()[i] - maxBias * maxBias / 3));
            maxSquaredNorm = Math.max(maxSquaredNorm, squaredNorm);
        }
        return new DistancePreservation(
                0, maxError, 0, Math.sqrt(maxSquaredNorm), Double.POSITIVE_INFINITY, Double.POSITIVE_INFINITY);
    }

    private static DistancePreservation measurePairs(
            ClassFeatures negative, int startIndex, int endIndex, ClassFeatures positive, double maxBias) {
        double[][] inputSquaredDistances = RowMatrices.computeSquaredDistances(
                negative.inputs().sliceRows(startIndex, endIndex), positive.inputs(), positive.inputSquaredNorms());
        double[][] featureSquaredDistances = RowMatrices.computeSquaredDistances(
                negative.features().sliceRows(startIndex, endIndex),
                positive.features(),
                positive.featureSquaredNorms());
        double distanceError = 0;
        double productError = 0;
        double minDistance = Double.POSITIVE_INFINITY;
        double minFeatureSquaredDistance = Double.POSITIVE_INFINITY;
        for (int i = startIndex; i < endIndex; i++) {
            for (int j = 0; j < positive.getRowCount(); j++) {
                double distance = Math.sqrt(inputSquaredDistances[i - startIndex][j]);
                double featureSquaredDistance = featureSquaredDistances[i - startIndex][j];
                double product =
                        (negative.inputSquaredNorms()[i] + positive.inputSquaredNorms()[j] - distance * distance) / 2;
                double featureProduct =
                        (negative.featureSquaredNorms()[i] + positive.featureSquaredNorms()[j] - featureSquaredDistance)
                                / 2;
                productError = Math.max(
                        productError,
                        Math.abs(featureProduct - ReluKernel.approximateProduct(product, distance, maxBias)));
                distanceError = Math.max(
                        distanceError, Math.abs(featureSquaredDistance - predictSquaredDistance(distance, maxBias)));
                minDistance = Math.min(minDistance, distance);
                minFeatureSquaredDistance = Math.min(minFeatureSquaredDistance, featureSquaredDistance);
            }
        }
        return new DistancePreservation(
                distanceError, 0, productError, 0, minDistance, Math.sqrt(minFeatureSquaredDistance));
    }

    private DistancePreservation mergeWorstCase(DistancePreservation other) {
        return new DistancePreservation(
                Math.max(squaredDistanceError, other.squaredDistanceError),
                Math.max(squaredNormError, other.squaredNormError),
                Math.max(productError, other.productError),
                Math.max(featureRadius, other.featureRadius),
                Math.min(delta, other.delta),
                Math.min(featureDelta, other.featureDelta));
    }
}

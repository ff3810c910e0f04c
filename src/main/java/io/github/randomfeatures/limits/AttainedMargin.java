package io.github.randomfeatures.limits;

import io.github.randomfeatures.geometry.HardMargin;
import io.github.randomfeatures.geometry.Separability;
import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.internal.dl4j.NdArrays;
import io.github.randomfeatures.linalg.Matrices;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Parallel;
import io.github.randomfeatures.linalg.Precision;
import io.github.randomfeatures.linalg.Vectors;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.nd4j.linalg.api.ndarray.INDArray;

/**
 * Certified bounds on the margin with which one embedding, scaled into the unit ball, separates every hypothesis of a
 * ±1 class by a hyperplane through the origin. The margin complexity of Definition 3 is at most 1 / {@code lower}.
 */
public record AttainedMargin(double lower, double upper) {
    /** Computes the bounds for {@code features}, which has one row for each point of {@code hypotheses}. */
    public static AttainedMargin of(HypothesisClass hypotheses, INDArray features) {
        Complexity.requireCompatibleLabels(hypotheses, PointLoss.MARGIN);
        try (Matrix rows = NdArrays.asMatrix(features).copy(Precision.DOUBLE)) {
            Checks.require(
                    rows.getRowCount() == hypotheses.getPointCount(),
                    "features has %d rows, but the class has %d points",
                    rows.getRowCount(),
                    hypotheses.getPointCount());
            Matrices.requireFinite("features", rows);
            Matrices.scaleIntoUnitBall(rows);
            // Adding each negated point with the opposite label makes the optimal intercept zero.
            try (Matrix mirrored = Matrix.allocateDoubles(2 * rows.getRowCount(), rows.getColumnCount())) {
                for (int i = 0; i < rows.getRowCount(); i++) {
                    mirrored.writeRow(2 * i, rows.getRow(i));
                    mirrored.writeRow(2 * i + 1, Vectors.scale(-1, rows.getRow(i)));
                }
                INDArray mirroredFeatures = NdArrays.asArray(mirrored);
                List<Separability> results = Parallel.map(
                        hypotheses.size(),
                        h -> HardMargin.defaults()
                                .oneVsRest(
                                        mirroredFeatures,
                                        mirrorLabels(hypotheses.getValues().getRow(h)))
                                .get(0));
                return new AttainedMargin(
                        results.stream()
                                .mapToDouble(Separability::marginLower)
                                .min()
                                .orElseThrow(),
                        results.stream()
                                .mapToDouble(Separability::marginUpper)
                                .min()
                                .orElseThrow());
            }
        }
    }

    private static int[] mirrorLabels(double[] labels) {
        return Arrays.stream(labels)
                .mapToInt(label -> label > 0 ? 1 : 0)
                .flatMap(classIndex -> IntStream.of(classIndex, 1 - classIndex))
                .toArray();
    }
}

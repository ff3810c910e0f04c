package io.github.randomfeatures.theory;

import io.github.randomfeatures.geometry.MutualCovering;
import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.layer.RandomReluLayer;
import io.github.randomfeatures.linalg.Blas;
import io.github.randomfeatures.linalg.Matrices;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Parallel;
import io.github.randomfeatures.linalg.Vectors;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.shade.guava.primitives.Doubles;

/**
 * Measures how one layer separates each row or ball of class 0 from all of class 1. Dirksen et al. call these the
 * satellites and the planet. Each separator is the unweighted sum of the neurons that are inactive at the satellite's
 * centre, so it needs no optimisation.
 *
 * @param margins the exact margin of each satellite's separator, which is not positive if it fails to separate
 * @param constant the largest c for which the separator's value at every x⁺ is at least c ‖x⁺ − centre‖² / λ, as in
 *     Theorem 26. It tends to 1/4 for a wide layer with λ much larger than the radius.
 */
public record Satellites(double[] margins, double constant) {
    /** Measures Theorem 26, with one satellite for each row of class 0, in row order. */
    public static Satellites ofRows(RandomReluLayer layer, DataSet data) {
        int rowCount = RowMatrices.findRowIndicesByClass(data)[0].length;
        return measureSeparators(layer, data, IntStream.range(0, rowCount).toArray(), new double[rowCount]);
    }

    /**
     * Measures Theorem 27, with one satellite for the rows of class 0 in each negative ball of {@code covering}, which
     * must be a covering of {@code data}.
     */
    public static Satellites ofBalls(RandomReluLayer layer, DataSet data, MutualCovering covering) {
        int[] negativeRows = RowMatrices.findRowIndicesByClass(data)[0];
        List<MutualCovering.Ball> balls = covering.negative();
        int[] centres = balls.stream()
                .mapToInt(ball -> Arrays.binarySearch(negativeRows, ball.centre()))
                .toArray();
        Checks.require(
                Arrays.stream(centres).allMatch(i -> i >= 0),
                "covering has a negative ball whose centre is not a row of class 0 in data");
        return measureSeparators(
                layer,
                data,
                centres,
                balls.stream().mapToDouble(MutualCovering.Ball::radius).toArray());
    }

    /** Returns the fraction of satellites that have a positive margin. */
    public double computeSeparatedFraction() {
        return (double) Arrays.stream(margins).filter(margin -> margin > 0).count() / margins.length;
    }

    private static Satellites measureSeparators(RandomReluLayer layer, DataSet data, int[] centres, double[] radii) {
        double[] margins = new double[centres.length];
        double[] constants = new double[centres.length];
        try (ClassFeatures negative = ClassFeatures.computeForClass(layer, data, 0);
                ClassFeatures positive = ClassFeatures.computeForClass(layer, data, 1)) {
            Parallel.forEachChunk(centres.length, RowMatrices.BLOCK_ROW_COUNT, (startIndex, endIndex) -> {
                int[] centreRows = Arrays.copyOfRange(centres, startIndex, endIndex);
                try (Matrix points = negative.inputs().selectRows(centreRows);
                        Matrix normals = negative.features().selectRows(centreRows)) {
                    convertToNormals(normals);
                    double[][] values = Matrices.multiplyTransposed(normals, positive.features());
                    double[][] squaredDistances = RowMatrices.computeSquaredDistances(
                            points, positive.inputs(), positive.inputSquaredNorms());
                    double[] maxValues = computeMaxValuesInBalls(
                            negative, points, Arrays.copyOfRange(radii, startIndex, endIndex), normals);
                    for (int k = 0; k < centreRows.length; k++) {
                        margins[startIndex + k] = (Doubles.min(values[k]) - maxValues[k]) / 2;
                        constants[startIndex + k] = computeMinRatio(values[k], squaredDistances[k]);
                    }
                }
            });
        }
        return new Satellites(margins, layer.getMaxBias() * Doubles.min(constants));
    }

    /** Replaces each row of {@code features} with the unit normal of its separator (eq. 38). */
    private static void convertToNormals(Matrix features) {
        for (int k = 0; k < features.getRowCount(); k++) {
            double[] inactiveMask = features.getRow(k);
            Arrays.setAll(inactiveMask, i -> inactiveMask[i] == 0 ? 1 : 0);
            features.writeRow(k, Vectors.scale(1 / Math.max(1, Vectors.norm(inactiveMask)), inactiveMask));
        }
    }

    /** Returns the maximum value of each separator over the rows in its ball. The value at the centre is 0. */
    private static double[] computeMaxValuesInBalls(
            ClassFeatures negative, Matrix centres, double[] radii, Matrix normals) {
        double[] maxValues = new double[radii.length];
        if (Doubles.max(radii) > 0) {
            double[][] squaredDistances =
                    RowMatrices.computeSquaredDistances(centres, negative.inputs(), negative.inputSquaredNorms());
            for (int k = 0; k < radii.length; k++) {
                for (int i = 0; i < negative.getRowCount(); i++) {
                    if (squaredDistances[k][i] <= radii[k] * radii[k]) {
                        maxValues[k] = Math.max(maxValues[k], Blas.dot(normals, k, negative.features(), i));
                    }
                }
            }
        }
        return maxValues;
    }

    private static double computeMinRatio(double[] values, double[] squaredDistances) {
        double minRatio = Double.POSITIVE_INFINITY;
        for (int j = 0; j < values.length; j++) {
            minRatio = Math.min(minRatio, values[j] == 0 ? 0 : values[j] / squaredDistances[j]);
        }
        return minRatio;
    }
}

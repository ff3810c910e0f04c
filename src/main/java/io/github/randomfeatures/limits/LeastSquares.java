package io.github.randomfeatures.limits;

import io.github.randomfeatures.linalg.Blas;
import io.github.randomfeatures.linalg.Matrices;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.random.RandomStream;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Solves least squares on the features of one draw, scaled into the unit ball. The features are rotated onto their
 * principal axes, which preserves norms. The population loss is then a sum over the axes and needs no predictions.
 */
final class LeastSquares implements AutoCloseable {
    private final HypothesisClass hypotheses;
    /** The rotated features, with one row for each point and one column for each axis. */
    private final Matrix coordinates;

    private final RegularisationPath populationPath;

    /** Factorises {@code features}, which has one row for each point and is overwritten. */
    LeastSquares(Matrix features, HypothesisClass hypotheses) {
        this.hypotheses = hypotheses;
        int pointCount = features.getRowCount();
        Matrices.scaleIntoUnitBall(features);
        try (Matrix columns = Matrices.transpose(features);
                PrincipalAxes functions = PrincipalAxes.computeAxes(1.0 / pointCount, columns)) {
            double[] variances = functions.getVariances();
            Matrix coordinatesByAxis = functions.vectors();
            RowScaling.scaleRows(coordinatesByAxis, k -> Math.sqrt(pointCount * variances[k]));
            coordinates = Matrices.transpose(coordinatesByAxis);
            populationPath = new RegularisationPath(
                    variances,
                    Matrices.multiplyTransposed(1.0 / pointCount, hypotheses.getValues(), coordinatesByAxis));
        }
    }

    List<NormLossFrontier> computeFrontiers() {
        return populationPath.computeFrontiers(hypotheses);
    }

    /**
     * Trains on {@code sampleCount} points sampled with replacement, and returns two arrays of population losses: those
     * of the unconstrained solutions, and those of the solutions with a norm of at most {@code maxNorm}.
     */
    double[][] computeLearningLosses(int sampleCount, double maxNorm, RandomStream random) {
        int[] multiplicities = new int[coordinates.getRowCount()];
        for (int i = 0; i < sampleCount; i++) {
            multiplicities[random.nextInt(multiplicities.length)]++;
        }
        // A repeated point becomes one weighted row, which keeps the eigenproblem small.
        int[] sampledIndices = IntStream.range(0, multiplicities.length)
                .filter(i -> multiplicities[i] > 0)
                .toArray();
        double[] rowScales = Arrays.stream(sampledIndices)
                .mapToDouble(i -> Math.sqrt(multiplicities[i]))
                .toArray();
        try (Matrix sampledRows = coordinates.selectRows(sampledIndices);
                Matrix labels = Matrix.allocateDoubles(hypotheses.size(), sampledIndices.length)) {
            RowScaling.scaleRows(sampledRows, i -> rowScales[i]);
            double[] row = new double[sampledIndices.length];
            for (int h = 0; h < labels.getRowCount(); h++) {
                double[] values = hypotheses.getValues().getRow(h);
                Arrays.setAll(row, i -> rowScales[i] * values[sampledIndices[i]]);
                labels.writeRow(h, row);
            }
            try (PrincipalAxes axes = PrincipalAxes.computeAxes(1.0 / sampleCount, sampledRows);
                    Matrix rotated = Matrices.multiplyTransposed(1, axes.vectors(), sampledRows);
                    RegularisationPath path = new RegularisationPath(
                            axes.getVariances(), Matrices.multiplyTransposed(1.0 / sampleCount, labels, rotated))) {
                double[] unconstrainedLosses = computePopulationLosses(path, axes, Double.POSITIVE_INFINITY);
                return new double[][] {
                    unconstrainedLosses,
                    path.isConstraintActive(maxNorm)
                            ? computePopulationLosses(path, axes, maxNorm)
                            : unconstrainedLosses
                };
            }
        }
    }

    @Override
    public void close() {
        coordinates.close();
        populationPath.close();
    }

    private double[] computePopulationLosses(RegularisationPath path, PrincipalAxes axes, double maxNorm) {
        double[] losses = new double[hypotheses.size()];
        try (Matrix rotated = path.computeWeightsWithinNorm(maxNorm);
                Matrix weights = Matrix.allocateDoubles(losses.length, coordinates.getColumnCount())) {
            Blas.multiply(rotated, axes.vectors(), weights);
            Arrays.setAll(losses, h -> populationPath.computeLoss(h, hypotheses.getSquaredNorm(h), weights.getRow(h)));
        }
        return losses;
    }
}

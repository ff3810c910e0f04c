package io.github.randomfeatures.train;

import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Moments;
import java.util.stream.IntStream;

/** Accumulates the errors of a regression for each target. */
final class RegressionMetricsAccumulator {
    private final double[] squaredErrorSums;
    private final double[] absoluteErrorSums;
    private final Moments targets;

    RegressionMetricsAccumulator(int targetCount) {
        squaredErrorSums = new double[targetCount];
        absoluteErrorSums = new double[targetCount];
        targets = new Moments(targetCount);
    }

    void addRows(Matrix actual, double[][] predictions) {
        Checks.require(
                actual.getRowCount() == predictions.length && actual.getColumnCount() == squaredErrorSums.length,
                "the predictions are %d x %d, but the targets %d x %d",
                predictions.length,
                squaredErrorSums.length,
                actual.getRowCount(),
                actual.getColumnCount());
        targets.add(actual);
        for (int i = 0; i < predictions.length; i++) {
            double[] row = actual.getRow(i);
            for (int t = 0; t < row.length; t++) {
                double error = predictions[i][t] - row[t];
                squaredErrorSums[t] += error * error;
                absoluteErrorSums[t] += Math.abs(error);
            }
        }
    }

    Metrics.Regression getMetrics() {
        long rowCount = targets.getRowCount();
        double[] variance = targets.getVariances();
        return new Metrics.Regression(
                rowCount,
                IntStream.range(0, squaredErrorSums.length)
                        .mapToObj(t -> new Metrics.TargetFigures(
                                Math.sqrt(squaredErrorSums[t] / (double) rowCount),
                                absoluteErrorSums[t] / (double) rowCount,
                                variance[t] > 0
                                        ? 1 - squaredErrorSums[t] / ((double) rowCount * variance[t])
                                        : Double.NaN))
                        .toList());
    }
}

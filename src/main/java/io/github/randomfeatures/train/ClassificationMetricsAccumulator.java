package io.github.randomfeatures.train;

import io.github.randomfeatures.data.Calibration;
import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.linalg.Vectors;
import org.jspecify.annotations.Nullable;

/** Accumulates the confusion matrix, calibration error and log loss of a classifier. */
final class ClassificationMetricsAccumulator {
    private static final int BIN_COUNT = 15;
    private static final double MIN_PROBABILITY = 1e-15;

    private final long[][] confusion;
    private final double[] overconfidence = new double[BIN_COUNT];
    private double logLoss;
    private long calibratedRowCount;

    ClassificationMetricsAccumulator(int classCount) {
        confusion = new long[classCount][classCount];
    }

    void addRows(int[] actual, double[][] scores, @Nullable Calibration calibration) {
        Checks.require(
                scores.length == actual.length,
                "there are %d rows of scores, but %d labels",
                scores.length,
                actual.length);
        for (int i = 0; i < actual.length; i++) {
            if (calibration == null) {
                confusion[actual[i]][Vectors.argmax(scores[i])]++;
            } else {
                addPrediction(actual[i], Vectors.argmax(scores[i]), calibration.probabilities(scores[i]));
            }
        }
    }

    /** An {@code actual} index past the end of {@code probabilities} is a class that the model lacks. */
    private void addPrediction(int actual, int predicted, double[] probabilities) {
        confusion[actual][predicted]++;
        double confidence = probabilities[predicted];
        overconfidence[Math.min(BIN_COUNT - 1, (int) (confidence * BIN_COUNT))] +=
                confidence - (actual == predicted ? 1 : 0);
        logLoss -= Math.log(Math.max(MIN_PROBABILITY, actual < probabilities.length ? probabilities[actual] : 0));
        calibratedRowCount++;
    }

    Metrics.Classification getMetrics() {
        double totalGap = 0;
        for (double gap : overconfidence) {
            totalGap += Math.abs(gap);
        }
        return new Metrics.Classification(
                confusion, totalGap / (double) calibratedRowCount, logLoss / (double) calibratedRowCount);
    }
}

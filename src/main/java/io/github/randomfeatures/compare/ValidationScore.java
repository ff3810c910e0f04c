package io.github.randomfeatures.compare;

import io.github.randomfeatures.linalg.Vectors;
import java.util.Arrays;
import java.util.Comparator;
import java.util.stream.IntStream;

/**
 * The error and the loss of a model on validation rows. Lower is better.
 *
 * @param error the misclassification rate, or the mean squared error
 * @param loss a continuous surrogate that breaks ties in {@code error}
 */
record ValidationScore(double error, double loss) implements Comparable<ValidationScore> {
    static final ValidationScore WORST = new ValidationScore(Double.POSITIVE_INFINITY, Double.POSITIVE_INFINITY);

    private static final Comparator<ValidationScore> ORDER =
            Comparator.comparingDouble(ValidationScore::error).thenComparingDouble(ValidationScore::loss);

    static ValidationScore compute(RowView rows, double[][] outputs) {
        if (!Arrays.stream(outputs).flatMapToDouble(Arrays::stream).allMatch(Double::isFinite)) {
            return WORST;
        }
        double error = Arrays.stream(rows.computeErrors(outputs)).average().orElseThrow();
        if (rows.getEncoding().isRegression()) {
            return new ValidationScore(error, error);
        }
        int[] classes = rows.getClassIndices();
        return new ValidationScore(
                error,
                IntStream.range(0, classes.length)
                        .mapToDouble(i -> Math.pow(Math.max(0, 1 - computeMargin(outputs[i], classes[i])), 2))
                        .average()
                        .orElseThrow());
    }

    boolean isBetterThan(ValidationScore other) {
        return compareTo(other) < 0;
    }

    @Override
    public int compareTo(ValidationScore other) {
        return ORDER.compare(this, other);
    }

    /** Returns the output of {@code classIndex} minus the largest other output. */
    private static double computeMargin(double[] output, int classIndex) {
        double[] otherOutputs = output.clone();
        otherOutputs[classIndex] = Double.NEGATIVE_INFINITY;
        return output[classIndex] - otherOutputs[Vectors.argmax(otherOutputs)];
    }
}

package io.github.randomfeatures.train;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** The quality of a model's predictions, from {@link Predictor#evaluate}. Values are summed in double precision. */
public sealed interface Metrics {
    /** Returns the number of rows evaluated. */
    long rows();

    /**
     * @param confusion the number of rows of each actual class (first index) given each predicted class (second)
     * @param calibrationError the mean gap between the predicted class's probability and how often it is right, over 15
     *     equal bins of that probability; NaN without probabilities
     * @param logLoss the mean of minus the natural logarithm of the actual class's probability; NaN without them
     */
    record Classification(long[][] confusion, double calibrationError, double logLoss) implements Metrics {
        @Override
        public long rows() {
            return Arrays.stream(confusion).flatMapToLong(Arrays::stream).sum();
        }

        public double accuracy() {
            return (double) IntStream.range(0, confusion.length)
                            .mapToLong(k -> confusion[k][k])
                            .sum()
                    / (double) rows();
        }

        /** Returns the mean recall of the classes that have rows. */
        public double balancedAccuracy() {
            return perClass().stream()
                    .filter(figures -> figures.rows() > 0)
                    .mapToDouble(ClassFigures::recall)
                    .average()
                    .orElse(0);
        }

        public List<ClassFigures> perClass() {
            return IntStream.range(0, confusion.length).mapToObj(this::figures).toList();
        }

        private ClassFigures figures(int k) {
            long actual = Arrays.stream(confusion[k]).sum();
            long predicted = Arrays.stream(confusion).mapToLong(row -> row[k]).sum();
            double right = (double) confusion[k][k];
            return new ClassFigures(
                    actual,
                    right / (double) Math.max(1, predicted),
                    right / (double) Math.max(1, actual),
                    2 * right / (double) Math.max(1, actual + predicted));
        }
    }

    /** The metrics of one class. A ratio whose denominator is 0 is reported as 0. */
    record ClassFigures(long rows, double precision, double recall, double f1) {}

    record Regression(long rows, List<TargetFigures> perTarget) implements Metrics {
        /** Returns the root mean squared error over all rows and targets. */
        public double rmse() {
            return Math.sqrt(perTarget.stream()
                    .mapToDouble(target -> target.rmse() * target.rmse())
                    .average()
                    .orElseThrow());
        }
    }

    /**
     * @param mae the mean absolute error
     * @param r2 the fraction of the target's variance that is explained; NaN if it has none
     */
    record TargetFigures(double rmse, double mae, double r2) {}
}

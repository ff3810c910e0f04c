package io.github.randomfeatures.tuning;

import io.github.randomfeatures.data.Interval;
import io.github.randomfeatures.data.TrainingRange;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Vectors;
import io.github.randomfeatures.training.TargetExtremes;
import java.util.List;
import java.util.stream.IntStream;

/** Derives the {@link TrainingRange} that is saved with a model. */
final class TrainingRanges {
    /** An outlying input is more than this many standard deviations from the mean. */
    private static final double MIN_OUTLIER_DEVIATIONS = 10;

    private TrainingRanges() {}

    /**
     * Input bounds are recorded for dense tables. An outlying value is beyond the range of the sample by more than the
     * width of that range, and is also many standard deviations from the mean.
     */
    static TrainingRange compute(TuningSample sample) {
        boolean hasInputBounds = sample.getSchema().getInputKind().hasColumnUnits()
                && sample.getSchema().countTextInputs() == 0
                && sample.getSchema().inputs() <= TuningSample.MAX_DENSE_INPUT_COUNT;
        double[] minima =
                Vectors.createFilled(hasInputBounds ? sample.getSchema().inputs() : 0, Double.POSITIVE_INFINITY);
        double[] maxima = Vectors.scale(-1, minima);
        if (hasInputBounds) {
            findSampleRange(sample, minima, maxima);
            double[] means = sample.getInputMoments().getMeans();
            double[] variances = sample.getInputMoments().getVariances();
            for (int index = 0; index < minima.length; index++) {
                // The model ignores a constant column, and the sample may lack the 1 of a rare indicator.
                double width = variances[index] == 0 ? Double.MAX_VALUE / 2 : maxima[index] - minima[index];
                double distance = MIN_OUTLIER_DEVIATIONS * Math.sqrt(variances[index]);
                boolean isIndicator =
                        Math.abs(variances[index] - means[index] * (1 - means[index])) <= 1e-9 * variances[index];
                minima[index] = Math.min(minima[index] - width, means[index] - distance);
                maxima[index] = Math.max(maxima[index] + (isIndicator ? 1 + width : width), means[index] + distance);
            }
        }
        List<Interval> targets = sample.getStatistics().getTargetExtremes().stream()
                .map(TargetExtremes::getRange)
                .toList();
        return new TrainingRange(
                minima,
                maxima,
                targets.stream().mapToDouble(Interval::min).toArray(),
                targets.stream().mapToDouble(Interval::max).toArray());
    }

    private static void findSampleRange(TuningSample sample, double[] minima, double[] maxima) {
        double[] row = new double[minima.length];
        try (Matrix inputs =
                sample.selectInputs(IntStream.range(0, sample.getRowCount()).toArray())) {
            for (int rowIndex = 0; rowIndex < inputs.getRowCount(); rowIndex++) {
                inputs.readRow(rowIndex, row);
                for (int index = 0; index < row.length; index++) {
                    minima[index] = Math.min(minima[index], row[index]);
                    maxima[index] = Math.max(maxima[index], row[index]);
                }
            }
        }
    }
}

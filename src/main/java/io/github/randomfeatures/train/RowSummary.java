package io.github.randomfeatures.train;

import io.github.randomfeatures.data.TrainingRange;
import io.github.randomfeatures.linalg.Vectors;
import io.github.randomfeatures.solver.internal.RidgeSums;
import java.util.List;
import java.util.stream.Stream;

/** The mergeable statistics of some rows. Classes are summed as 0 and 1, so a new class has zero sums over old rows. */
final class RowSummary implements AutoCloseable {
    final CalibrationSample sample;

    /** The range of each input, and then of each regression target. Both bounds are NaN if it is unknown. */
    final double[] minima;

    final double[] maxima;

    private List<String> labelNames;
    private RidgeSums sums;

    RowSummary(int inputCount, int featureCount, List<String> labelNames, boolean isRegression) {
        this.labelNames = labelNames;
        sums = new RidgeSums(featureCount, labelNames.size());
        sample = new CalibrationSample(inputCount);
        minima = Vectors.createFilled(inputCount + (isRegression ? labelNames.size() : 0), Double.POSITIVE_INFINITY);
        maxima = Vectors.createFilled(minima.length, Double.NEGATIVE_INFINITY);
    }

    List<String> getLabelNames() {
        return labelNames;
    }

    RidgeSums getSums() {
        return sums;
    }

    long getRowCount() {
        return Math.round(sums.getTotalWeight());
    }

    /** Extends the ranges from index {@code offset} on to include {@code values}. */
    void extendRanges(double[] values, int offset) {
        for (int j = 0; j < values.length; j++) {
            minima[offset + j] = Math.min(minima[offset + j], values[j]);
            maxima[offset + j] = Math.max(maxima[offset + j], values[j]);
        }
    }

    /** Returns {@code range} extended to these rows. An input bound that they exceed gets their range as a margin. */
    TrainingRange extendTrainingRange(TrainingRange range) {
        double[] inputMinima = range.inputMinima().clone();
        double[] inputMaxima = range.inputMaxima().clone();
        for (int j = 0; j < inputMinima.length; j++) {
            double width = maxima[j] - minima[j];
            inputMinima[j] = minima[j] < inputMinima[j] ? minima[j] - width : inputMinima[j];
            inputMaxima[j] = maxima[j] > inputMaxima[j] ? maxima[j] + width : inputMaxima[j];
        }
        double[] targetMinima = range.targetMinima().clone();
        double[] targetMaxima = range.targetMaxima().clone();
        int offset = minima.length - targetMinima.length;
        for (int k = 0; k < targetMinima.length; k++) {
            targetMinima[k] = minima[offset + k] < targetMinima[k] ? minima[offset + k] : targetMinima[k];
            targetMaxima[k] = maxima[offset + k] > targetMaxima[k] ? maxima[offset + k] : targetMaxima[k];
        }
        return new TrainingRange(inputMinima, inputMaxima, targetMinima, targetMaxima);
    }

    /** Adds the rows of {@code other}. Classes match by name, and new ones are appended. */
    void merge(RowSummary other) {
        if (other.getRowCount() > 0) {
            extendRanges(other.minima, 0);
            extendRanges(other.maxima, 0);
        }
        List<String> mergedNames = Stream.concat(labelNames.stream(), other.labelNames.stream())
                .distinct()
                .toList();
        if (mergedNames.size() > labelNames.size()) {
            try (RidgeSums previous = sums) {
                sums = previous.withTargets(findIndices(mergedNames, labelNames));
            }
            labelNames = mergedNames;
        }
        if (labelNames.equals(other.labelNames)) {
            sums.merge(other.sums);
        } else {
            try (RidgeSums aligned = other.sums.withTargets(findIndices(labelNames, other.labelNames))) {
                sums.merge(aligned);
            }
        }
        sample.merge(other.sample, other.labelNames, labelNames);
    }

    private static int[] findIndices(List<String> names, List<String> searchedNames) {
        return names.stream().mapToInt(searchedNames::indexOf).toArray();
    }

    @Override
    public void close() {
        sums.close();
    }
}

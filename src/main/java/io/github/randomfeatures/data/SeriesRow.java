package io.github.randomfeatures.data;

import io.github.randomfeatures.linalg.Vectors;

/**
 * One series in a flat row, channel after channel. Steps at either end whose channels are all NaN are padding, and any
 * other NaN is a missing value. A row without any value counts as one step.
 */
public final class SeriesRow {
    private final double[] row;
    private final int stepCount;
    private final int startStep;
    private final int endStep;

    /** Receives a step of the series, and the two elements of the row between which its value is interpolated. */
    @FunctionalInterface
    public interface Interpolation {
        void accept(int step, int leftIndex, int rightIndex, double rightWeight);
    }

    public SeriesRow(double[] row, int channelCount) {
        this.row = row;
        stepCount = row.length / channelCount;
        int end = stepCount;
        while (end > 1 && isPadding(end - 1)) {
            end--;
        }
        int start = 0;
        while (start < end - 1 && isPadding(start)) {
            start++;
        }
        startStep = start;
        endStep = end;
    }

    /** Returns the number of steps without the padding. */
    public int getLength() {
        return endStep - startStep;
    }

    /** Returns {@link #getLength} values without NaN. They are all {@code defaultValue} if the channel has none. */
    public double[] getValues(int channel, double defaultValue) {
        double[] values = Vectors.createFilled(getLength(), defaultValue);
        interpolate(
                channel, (step, left, right, weight) -> values[step] = row[left] + weight * (row[right] - row[left]));
        return values;
    }

    /** Visits every step, unless the channel has no value. Steps outside its first and last value repeat that value. */
    public void interpolate(int channel, Interpolation interpolation) {
        int offset = channel * stepCount + startStep;
        int previous = -1;
        for (int step = 0; step < getLength(); step++) {
            if (!Double.isNaN(row[offset + step])) {
                for (int missing = previous + 1; missing < step; missing++) {
                    double weight = (double) (missing - previous) / (step - previous);
                    interpolation.accept(missing, offset + (previous < 0 ? step : previous), offset + step, weight);
                }
                interpolation.accept(step, offset + step, offset + step, 0);
                previous = step;
            }
        }
        for (int step = previous + 1; previous >= 0 && step < getLength(); step++) {
            interpolation.accept(step, offset + previous, offset + previous, 0);
        }
    }

    private boolean isPadding(int step) {
        for (int index = step; index < row.length; index += stepCount) {
            if (!Double.isNaN(row[index])) {
                return false;
            }
        }
        return true;
    }
}

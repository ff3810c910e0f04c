package io.github.randomfeatures.io;

import io.github.randomfeatures.internal.text.Cell;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One series as a file holds it.
 *
 * @param channels the values of each channel, with NaN for a missing one; channels may differ in length
 * @param labels one cell for each label column; empty if the labels are not requested or the file has none
 * @param location the file and line, for a message
 * @param identifier what {@code predict} prints beside the prediction, or empty
 * @param group the validation group, or null
 * @param timestamp the time by which validation orders the series, or NaN
 */
@SuppressWarnings("ArrayRecordComponent") // Records are never compared.
record SeriesRecord(
        double[][] channels,
        List<Cell> labels,
        String location,
        String identifier,
        @Nullable String group,
        double timestamp) {
    SeriesRecord(double[][] channels, List<Cell> labels, String location) {
        this(channels, labels, location, "", null, Double.NaN);
    }

    int getStepCount() {
        int stepCount = 0;
        for (double[] channel : channels) {
            stepCount = Math.max(stepCount, channel.length);
        }
        return stepCount;
    }

    boolean hasValue() {
        for (double[] channel : channels) {
            for (double value : channel) {
                if (!Double.isNaN(value)) {
                    return true;
                }
            }
        }
        return false;
    }

    SeriesRecord withoutValues() {
        return new SeriesRecord(new double[0][], labels, location, identifier, group, timestamp);
    }

    /** Overwrites {@code row} with one channel after another, each padded with NaN. */
    void writeRow(double[] row) {
        Arrays.fill(row, Double.NaN);
        for (int channel = 0; channel < channels.length; channel++) {
            System.arraycopy(
                    channels[channel], 0, row, channel * (row.length / channels.length), channels[channel].length);
        }
    }
}

package io.github.randomfeatures.layer;

import io.github.randomfeatures.data.SeriesRow;
import io.github.randomfeatures.layer.SeriesView.Signal;

/**
 * One series without its padding, standardised, and with its missing values interpolated. It is held as the prefix sums
 * of each {@link Signal}, which give the mean over any range of steps in constant time.
 */
final class PreparedSeries {
    /** Standardised values are clamped to this magnitude, so that no sum of responses overflows a float. */
    private static final double MAX_MAGNITUDE = 1e12;

    private final SeriesRow row;
    private final int columnCount;
    private final double[] channelScales;
    private final int length;
    /** Indexed by signal, channel and step. */
    private final double[][][] prefixSums;

    PreparedSeries(double[] flatRow, double[] channelMeans, double[] channelScales) {
        row = new SeriesRow(flatRow, channelMeans.length);
        columnCount = flatRow.length;
        this.channelScales = channelScales;
        length = row.getLength();
        prefixSums = allocatePrefixSums();
        for (int channel = 0; channel < channelMeans.length; channel++) {
            double[] values = row.getValues(channel, channelMeans[channel]);
            for (int step = 0; step < length; step++) {
                double value = (values[step] - channelMeans[channel]) * channelScales[channel];
                values[step] = Math.abs(value) > MAX_MAGNITUDE ? Math.copySign(MAX_MAGNITUDE, value) : value;
            }
            writePrefixSums(channel, values);
        }
    }

    /** Returns zeros, indexed by signal, channel and step. */
    double[][][] allocatePrefixSums() {
        return new double[Signal.values().length][channelScales.length][length + 1];
    }

    int getLength() {
        return length;
    }

    /** Returns {@link #getLength} + 1 sums, of which element t covers the steps before t. */
    double[] getPrefixSums(Signal signal, int channel) {
        return prefixSums[signal.index][channel];
    }

    /** Returns the gradient at the row, given the gradient at the prefix sums, indexed by signal, channel and step. */
    double[] computeRowGradient(double[][][] prefixSumGradient) {
        double[] rowGradient = new double[columnCount];
        for (int channel = 0; channel < channelScales.length; channel++) {
            double[] valueGradient = new double[length];
            double[] differenceSums = getPrefixSums(Signal.DIFFERENCE, channel);
            double atValue = 0;
            double atDifference = 0;
            double atAbsolute = 0;
            for (int step = length - 1; step >= 0; step--) {
                atValue += prefixSumGradient[Signal.VALUE.index][channel][step + 1];
                atDifference += prefixSumGradient[Signal.DIFFERENCE.index][channel][step + 1];
                atAbsolute += prefixSumGradient[Signal.ABSOLUTE_DIFFERENCE.index][channel][step + 1];
                double slope = atDifference + atAbsolute * Math.signum(differenceSums[step + 1] - differenceSums[step]);
                valueGradient[step] += atValue + slope;
                valueGradient[Math.max(0, step - 1)] -= slope;
            }
            double scale = channelScales[channel];
            row.interpolate(channel, (step, left, right, weight) -> {
                rowGradient[left] += scale * (1 - weight) * valueGradient[step];
                rowGradient[right] += scale * weight * valueGradient[step];
            });
        }
        return rowGradient;
    }

    private void writePrefixSums(int channel, double[] values) {
        double[] valueSums = getPrefixSums(Signal.VALUE, channel);
        double[] differenceSums = getPrefixSums(Signal.DIFFERENCE, channel);
        double[] absoluteSums = getPrefixSums(Signal.ABSOLUTE_DIFFERENCE, channel);
        for (int step = 0; step < length; step++) {
            valueSums[step + 1] = valueSums[step] + values[step];
            differenceSums[step + 1] = values[step] - values[0];
            absoluteSums[step + 1] = absoluteSums[step] + Math.abs(values[step] - values[Math.max(0, step - 1)]);
        }
    }
}

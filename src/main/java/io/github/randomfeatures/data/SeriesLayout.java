package io.github.randomfeatures.data;

import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Vectors;
import java.util.Arrays;
import org.deeplearning4j.nn.conf.RNNFormat;

/**
 * Converts between DL4J's sequences, which have three dimensions and a mask, and the flat rows of {@link SeriesRow}.
 *
 * @param format the order of the dimensions in DL4J. Flat rows are always channel after channel.
 */
public record SeriesLayout(int channelCount, RNNFormat format) {
    /** Returns {@code inputs} as flat series, with NaN at masked steps. They are copied only if that changes them. */
    public DenseInputs toSeries(InputBlock inputs) {
        long[] shape = inputs.getShape();
        checkShape(shape);
        Matrix rows = inputs.toMatrix(inputs.getPrecision());
        Matrix mask = inputs.getMask();
        boolean isTimeMajor = shape.length == 3 && format == RNNFormat.NWC;
        if (mask == null && !isTimeMajor) {
            return DenseInputs.wrapSeries(rows, channelCount);
        }
        int stepCount = rows.getColumnCount() / channelCount;
        Checks.require(
                mask == null || (mask.getRowCount() == rows.getRowCount() && mask.getColumnCount() == stepCount),
                "the mask is %s, but the input has %d series of %d time steps",
                mask,
                rows.getRowCount(),
                stepCount);
        Matrix series = Matrix.allocate(rows.getPrecision(), rows.getRowCount(), rows.getColumnCount());
        double[] values = new double[rows.getColumnCount()];
        for (int rowIndex = 0; rowIndex < rows.getRowCount(); rowIndex++) {
            double[] row = rows.getRow(rowIndex);
            double[] stepMask = mask == null ? null : mask.getRow(rowIndex);
            Arrays.setAll(values, index -> {
                int step = index % stepCount;
                return stepMask != null && stepMask[step] == 0
                        ? Double.NaN
                        : row[isTimeMajor ? step * channelCount + index / stepCount : index];
            });
            series.writeRow(rowIndex, values);
        }
        return DenseInputs.wrapSeries(series, channelCount);
    }

    /**
     * Returns flat series as layers that reject NaN take them: with three dimensions, starting at step 0, with missing
     * values interpolated, and with zeros and a mask for the padding. The caller closes the result.
     */
    public DenseInputs toMaskedSequences(InputBlock series) {
        int stepCount = series.getColumnCount() / channelCount;
        boolean isTimeMajor = format == RNNFormat.NWC;
        Matrix sequences = Matrix.allocate(series.getPrecision(), series.getRowCount(), series.getColumnCount());
        series.copyTo(sequences);
        Matrix mask = Matrix.allocate(series.getPrecision(), series.getRowCount(), stepCount);
        for (int rowIndex = 0; rowIndex < series.getRowCount(); rowIndex++) {
            SeriesRow row = new SeriesRow(sequences.getRow(rowIndex), channelCount);
            double[] sequence = new double[series.getColumnCount()];
            for (int channel = 0; channel < channelCount; channel++) {
                double[] values = row.getValues(channel, 0);
                for (int step = 0; step < values.length; step++) {
                    sequence[isTimeMajor ? step * channelCount + channel : channel * stepCount + step] = values[step];
                }
            }
            sequences.writeRow(rowIndex, sequence);
            mask.writeRow(rowIndex, Arrays.copyOf(Vectors.createFilled(row.getLength(), 1), stepCount));
        }
        long[] shape = isTimeMajor ? new long[] {stepCount, channelCount} : new long[] {channelCount, stepCount};
        return new DenseInputs(sequences, shape, mask);
    }

    /** Rejects a batch of this {@code shape} unless it has this layout's channels, in three dimensions or flat. */
    public void checkShape(long[] shape) {
        if (shape.length == 2) {
            Checks.require(
                    shape[1] > 0 && shape[1] % channelCount == 0,
                    "the input has %d columns, which is not a multiple of its %d channels",
                    shape[1],
                    channelCount);
        } else {
            Checks.require(
                    shape.length == 3 && shape[format == RNNFormat.NCW ? 1 : 2] == channelCount,
                    "the input has shape %s, but the series must be %s with %d channels",
                    Arrays.toString(shape),
                    format == RNNFormat.NCW ? "[batch, channels, time]" : "[batch, time, channels]",
                    channelCount);
        }
    }
}

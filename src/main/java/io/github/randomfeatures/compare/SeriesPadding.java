package io.github.randomfeatures.compare;

import io.github.randomfeatures.data.SeriesRow;
import io.github.randomfeatures.linalg.Matrix;
import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.math3.stat.descriptive.SummaryStatistics;

/** Gives series a fixed width for arms that need one: it interpolates them, standardises each channel, and pads with zeros or crops. */
final class SeriesPadding {
    private final int stepCount;
    private final double[] means;
    private final double[] scales;

    /** Takes the width and the standardisation from {@code trainingRows}. */
    SeriesPadding(Matrix trainingRows, int channelCount) {
        stepCount = trainingRows.getColumnCount() / channelCount;
        SummaryStatistics[] statistics =
                Stream.generate(SummaryStatistics::new).limit(channelCount).toArray(SummaryStatistics[]::new);
        for (int rowIndex = 0; rowIndex < trainingRows.getRowCount(); rowIndex++) {
            double[] row = trainingRows.getRow(rowIndex);
            IntStream.range(0, row.length)
                    .filter(index -> !Double.isNaN(row[index]))
                    .forEach(index -> statistics[index / stepCount].addValue(row[index]));
        }
        means = Arrays.stream(statistics)
                .mapToDouble(channel -> channel.getN() > 0 ? channel.getMean() : 0)
                .toArray();
        scales = Arrays.stream(statistics)
                .mapToDouble(channel -> channel.getVariance() > 0 ? 1 / channel.getStandardDeviation() : 0)
                .toArray();
    }

    /** Returns the padded rows in a new matrix, which the caller closes. */
    Matrix padRows(Matrix rows) {
        Matrix paddedRows = Matrix.allocate(rows.getPrecision(), rows.getRowCount(), means.length * stepCount);
        for (int rowIndex = 0; rowIndex < rows.getRowCount(); rowIndex++) {
            SeriesRow series = new SeriesRow(rows.getRow(rowIndex), means.length);
            double[] padded = new double[paddedRows.getColumnCount()];
            for (int channel = 0; channel < means.length; channel++) {
                double[] values = series.getValues(channel, means[channel]);
                for (int step = 0; step < Math.min(stepCount, values.length); step++) {
                    padded[channel * stepCount + step] = (values[step] - means[channel]) * scales[channel];
                }
            }
            paddedRows.writeRow(rowIndex, padded);
        }
        return paddedRows;
    }
}

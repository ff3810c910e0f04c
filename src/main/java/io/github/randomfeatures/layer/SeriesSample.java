package io.github.randomfeatures.layer;

import static io.github.randomfeatures.layer.FittedBank.STATISTIC_COUNT;

import io.github.randomfeatures.data.SeriesRow;
import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Parallel;
import io.github.randomfeatures.random.RandomStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;

/** A random sample of the training series, from which a {@link RandomConv1DLayer} takes its constants. */
final class SeriesSample {
    private static final int MIN_SERIES_COUNT = 32;
    private static final int MAX_SERIES_COUNT = 1024;
    private static final int MAX_VALUE_COUNT = 1 << 23;
    /** The share of each statistic in the squared norm of a row of features. */
    private static final double[] STATISTIC_WEIGHTS = {0.4, 0.2, 0.2, 0.2};
    /** This fraction of a statistic's mean deviation is added to each deviation, so that no constant feature is amplified. */
    private static final double DEVIATION_FLOOR = 0.1;

    private static final double MIN_DEVIATION = 1e-4;

    private final int channelCount;
    private final List<double[]> rows = new ArrayList<>();

    /** Draws the sample in one pass over {@code blocks}, by reservoir sampling. */
    SeriesSample(Iterable<Matrix> blocks, int channelCount, RandomStream stream) {
        this.channelCount = channelCount;
        int capacity = 0;
        long rowCount = 0;
        for (Matrix block : blocks) {
            if (capacity == 0) {
                capacity = Math.max(
                        MIN_SERIES_COUNT, Math.min(MAX_SERIES_COUNT, MAX_VALUE_COUNT / block.getColumnCount()));
            }
            for (int rowIndex = 0; rowIndex < block.getRowCount(); rowIndex++) {
                double position = ++rowCount * stream.nextDouble();
                if (rows.size() < capacity) {
                    rows.add(block.getRow(rowIndex));
                } else if (position < capacity) {
                    rows.set((int) position, block.getRow(rowIndex));
                }
            }
        }
        Checks.require(!rows.isEmpty(), "there are no series to fit the layer on");
    }

    List<double[]> getRows() {
        return rows;
    }

    int computeMedianLength() {
        int[] lengths = new int[rows.size()];
        Arrays.setAll(lengths, i -> new SeriesRow(rows.get(i), channelCount).getLength());
        Arrays.sort(lengths);
        return lengths[lengths.length / 2];
    }

    /** Returns the mean of each channel, and the inverse of its standard deviation, which is 0 if it is constant. */
    double[][] computeChannelScaling() {
        double[][] scaling = new double[2][channelCount];
        for (int channel = 0; channel < channelCount; channel++) {
            // The count, the sum and the sum of squares of the offsets from the first value, and that value.
            double[] sums = {0, 0, 0, Double.NaN};
            for (double[] row : rows) {
                addChannel(row, channel, sums);
            }
            double meanOffset = sums[1] / sums[0];
            double variance = sums[2] / sums[0] - meanOffset * meanOffset;
            Checks.require(
                    Double.isFinite(sums[2]), "channel %d has values too large to square; rescale it", channel + 1);
            scaling[0][channel] = sums[0] > 0 ? sums[3] + meanOffset : 0;
            scaling[1][channel] = variance > 0 ? 1 / Math.sqrt(variance) : 0;
        }
        return scaling;
    }

    private void addChannel(double[] row, int channel, double[] sums) {
        int stepCount = row.length / channelCount;
        for (int step = 0; step < stepCount; step++) {
            double value = row[channel * stepCount + step];
            if (!Double.isNaN(value)) {
                sums[3] = sums[0]++ == 0 ? value : sums[3];
                sums[1] += value - sums[3];
                sums[2] += (value - sums[3]) * (value - sums[3]);
            }
        }
    }

    /** Returns, for each bank and kernel, the response to a random window of a random series. */
    double[][] drawBiases(List<KernelBank> banks, Function<double[], PreparedSeries> preparation, RandomStream stream) {
        int kernelCount = banks.get(0).getKernelCount();
        double[][] biases = new double[banks.size()][kernelCount];
        int[] kernelOrder = stream.nextPermutation(banks.size() * kernelCount);
        int[] rowOrder = stream.nextPermutation(rows.size());
        long seed = stream.nextLong();
        Parallel.forEach(Math.min(rows.size(), kernelOrder.length), i -> {
            PreparedSeries series = preparation.apply(rows.get(rowOrder[i]));
            RandomStream windows = RandomStream.of(seed, i);
            for (int position = i; position < kernelOrder.length; position += rows.size()) {
                int bankIndex = kernelOrder[position] / kernelCount;
                int kernel = kernelOrder[position] % kernelCount;
                KernelBank bank = banks.get(bankIndex);
                biases[bankIndex][kernel] = (float)
                        bank.computeResponse(kernel, series, windows.nextInt(bank.getWindowCount(series.getLength())));
            }
        });
        return biases;
    }

    /** Returns the statistics of each row of the sample. */
    List<float[]> computeStatistics(SeriesConvolution convolution) {
        int chunkSize = SeriesConvolution.getChunkSize(rows.get(0).length);
        List<float[]> statistics = new ArrayList<>();
        for (int start = 0; start < rows.size(); start += chunkSize) {
            List<double[]> chunk = rows.subList(start, Math.min(rows.size(), start + chunkSize));
            statistics.addAll(Arrays.asList(convolution.computeStatistics(chunk)));
        }
        return statistics;
    }

    /** Returns the mean of each feature, and the factor that gives the centred rows a norm of about 1. */
    static double[][] computeFeatureScaling(List<float[]> statistics) {
        float[] origin = statistics.get(0);
        float[] sums = new float[origin.length];
        float[] squareSums = new float[origin.length];
        for (float[] row : statistics) {
            addOffsets(row, origin, sums, squareSums);
        }
        int kernelCount = origin.length / STATISTIC_COUNT;
        double[] means = new double[origin.length];
        double[] scales = new double[origin.length];
        double[] floors = new double[STATISTIC_COUNT];
        for (int i = 0; i < origin.length; i++) {
            double meanOffset = (double) sums[i] / statistics.size();
            means[i] = origin[i] + meanOffset;
            scales[i] = Math.sqrt(Math.max(0, (double) squareSums[i] / statistics.size() - meanOffset * meanOffset));
            floors[i % STATISTIC_COUNT] += DEVIATION_FLOOR * scales[i] / kernelCount;
        }
        for (int i = 0; i < origin.length; i++) {
            scales[i] = Math.sqrt(STATISTIC_WEIGHTS[i % STATISTIC_COUNT] / kernelCount)
                    / (scales[i] + floors[i % STATISTIC_COUNT] + MIN_DEVIATION);
        }
        return new double[][] {means, scales};
    }

    private static void addOffsets(float[] row, float[] origin, float[] sums, float[] squareSums) {
        for (int i = 0; i < row.length; i++) {
            float offset = row[i] - origin[i];
            sums[i] += offset;
            squareSums[i] += offset * offset;
        }
    }
}

package io.github.randomfeatures.layer;

import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.function.IntToDoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** The statistics of a {@link RandomConv1DLayer} in double precision, one window at a time, from their definitions. */
final class PlainSeriesConvolution {
    private PlainSeriesConvolution() {}

    /** @param series indexed by channel and step, standardised and without NaN */
    static double[] computeStatistics(List<FittedBank> banks, double[][] series) {
        DoubleStream.Builder statistics = DoubleStream.builder();
        for (FittedBank fitted : banks) {
            double[][] responses = computeResponses(fitted.bank(), series);
            double softness = fitted.getSoftness();
            for (int kernel = 0; kernel < fitted.biases().length; kernel++) {
                double[] sums = new double[4];
                double previousSign = 0;
                for (double[] window : responses) {
                    double z = window[kernel] - fitted.biases()[kernel];
                    double sign = z / (Math.abs(z) + softness);
                    DoubleSummaryStatistics group = Arrays.stream(window, kernel / 8 * 8, kernel / 8 * 8 + 8)
                            .summaryStatistics();
                    sums[0] += sign;
                    sums[1] += sign * previousSign;
                    sums[2] +=
                            Math.max(0, 1 - (group.getMax() - window[kernel]) / softness) * Math.max(0, group.getMax());
                    sums[3] += Math.max(0, 1 - (window[kernel] - group.getMin()) / softness);
                    previousSign = sign;
                }
                statistics
                        .add(sums[0] / responses.length)
                        .add(sums[1] / responses.length)
                        .add(Math.sqrt(sums[2] / responses.length / fitted.typicalResponse()))
                        .add(Math.sqrt(sums[3] / responses.length));
            }
        }
        return statistics.build().toArray();
    }

    private static double[][] computeResponses(KernelBank bank, double[][] series) {
        double[][] samples = Arrays.stream(bank.channels())
                .mapToObj(channel -> resample(bank, series[channel]))
                .toArray(double[][]::new);
        int sampleCount = samples[0].length;
        int margin = bank.padded() ? 0 : Math.min(4 * bank.dilation(), 3 * sampleCount / 8);
        double[][] responses = new double[sampleCount - 2 * margin][bank.weights().length];
        for (int window = 0; window < responses.length; window++) {
            for (int kernel = 0; kernel < bank.weights().length; kernel++) {
                for (int i = 0; i < bank.weights()[kernel].length; i++) {
                    int sample = margin + window + (i % 9 - 4) * bank.dilation();
                    if (sample >= 0 && sample < sampleCount) {
                        responses[window][kernel] += bank.weights()[kernel][i] * samples[i / 9][sample];
                    }
                }
            }
        }
        return responses;
    }

    private static double[] resample(KernelBank bank, double[] values) {
        int width = bank.stride() * bank.dilation();
        IntToDoubleFunction signal = step -> switch (bank.view()) {
            case SHAPE, LEVEL -> values[step];
            case SLOPE -> width * (values[step] - values[Math.max(0, step - 1)]);
            case ENVELOPE -> Math.abs(values[step] - values[Math.max(0, step - 1)]);
        };
        return IntStream.iterate(
                        (values.length - 1) % bank.stride() / 2,
                        centre -> centre < values.length,
                        centre -> centre + bank.stride())
                .mapToDouble(centre -> IntStream.range(centre - width / 2, centre - width / 2 + width)
                        .filter(step -> step >= 0 && step < values.length)
                        .mapToDouble(signal)
                        .average()
                        .orElseThrow())
                .toArray();
    }
}

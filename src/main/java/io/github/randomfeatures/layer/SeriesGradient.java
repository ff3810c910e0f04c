package io.github.randomfeatures.layer;

import static io.github.randomfeatures.layer.FittedBank.MAXIMUM;
import static io.github.randomfeatures.layer.FittedBank.MINIMUM;
import static io.github.randomfeatures.layer.FittedBank.PERSISTENCE;
import static io.github.randomfeatures.layer.FittedBank.SIGN;
import static io.github.randomfeatures.layer.FittedBank.STATISTIC_COUNT;
import static io.github.randomfeatures.layer.KernelBank.GROUP_SIZE;
import static io.github.randomfeatures.layer.KernelBank.TAP_COUNT;

import io.github.randomfeatures.linalg.Vectors;
import java.util.List;

/** The backward pass of one bank of a {@link SeriesConvolution} on one series. Only layers that learn below need it. */
final class SeriesGradient {
    private final FittedBank fitted;
    private final KernelBank bank;
    private final int length;
    private final int windowCount;
    /** Indexed by the bank's channel, and by the sample plus the padding before it. */
    private final double[][] samples;

    private final double[][] sampleGradient;

    private SeriesGradient(FittedBank fitted, PreparedSeries series) {
        this.fitted = fitted;
        bank = fitted.bank();
        length = series.getLength();
        windowCount = bank.getWindowCount(length);
        samples = new double[bank.channels().length][bank.getSampleCount(length) + 2 * getPadding()];
        sampleGradient = new double[samples.length][samples[0].length];
        for (int channel = 0; channel < samples.length; channel++) {
            double[] prefixSums = series.getPrefixSums(bank.view().signal, bank.channels()[channel]);
            for (int sample = 0; sample < bank.getSampleCount(length); sample++) {
                samples[channel][getPadding() + sample] =
                        bank.computeSample(prefixSums, bank.getStartStep(sample, length));
            }
        }
    }

    /** Returns the gradient at {@code row}, given the gradient at its statistics. */
    static double[] computeRowGradient(SeriesConvolution convolution, double[] row, double[] statisticGradient) {
        PreparedSeries series = convolution.prepare(row);
        float[] statistics = convolution.computeStatistics(List.of(row))[0];
        double[][][] prefixSumGradient = series.allocatePrefixSums();
        int offset = 0;
        for (FittedBank fitted : convolution.getBanks()) {
            SeriesGradient gradient = new SeriesGradient(fitted, series);
            for (int kernel = 0; kernel < fitted.biases().length; kernel += GROUP_SIZE) {
                double[] sumGradient = new double[GROUP_SIZE * STATISTIC_COUNT];
                for (int i = 0; i < sumGradient.length; i++, offset++) {
                    sumGradient[i] = statisticGradient[offset] * gradient.getSlope(i, statistics[offset]);
                }
                gradient.addGroup(kernel, sumGradient);
            }
            gradient.addTo(prefixSumGradient[fitted.bank().view().signal.index]);
        }
        return series.computeRowGradient(prefixSumGradient);
    }

    private int getPadding() {
        return KernelBank.RADIUS * bank.dilation();
    }

    /** Returns the derivative of a statistic with respect to its sum over the windows. */
    private double getSlope(int featureIndex, double value) {
        double rootSlope = value > 0 ? 0.5 / value : 0;
        return switch (featureIndex % STATISTIC_COUNT) {
            case MAXIMUM -> rootSlope / windowCount / fitted.typicalResponse();
            case MINIMUM -> rootSlope / windowCount;
            default -> 1.0 / windowCount;
        };
    }

    private void addGroup(int firstKernel, double[] sumGradient) {
        double[][] responses = new double[windowCount][GROUP_SIZE];
        double[][] responseGradient = new double[windowCount][GROUP_SIZE];
        forEachTap(firstKernel, (kernel, weight, channel, offset) -> {
            for (int window = 0; window < windowCount; window++) {
                responses[window][kernel] += weight * samples[channel][offset + window];
            }
        });
        for (int window = 0; window < windowCount; window++) {
            addSignGradient(firstKernel, responses, window, sumGradient, responseGradient[window]);
            addCompetitionGradient(responses[window], sumGradient, responseGradient[window]);
        }
        forEachTap(firstKernel, (kernel, weight, channel, offset) -> {
            for (int window = 0; window < windowCount; window++) {
                sampleGradient[channel][offset + window] += weight * responseGradient[window][kernel];
            }
        });
    }

    private interface TapVisitor {
        /** @param offset the index in {@code samples[channel]} that the tap reads in window 0 */
        void visit(int kernelInGroup, double weight, int channel, int offset);
    }

    private void forEachTap(int firstKernel, TapVisitor visitor) {
        for (int kernel = 0; kernel < GROUP_SIZE; kernel++) {
            float[] weights = bank.weights()[firstKernel + kernel];
            for (int i = 0; i < weights.length; i++) {
                visitor.visit(
                        kernel,
                        weights[i],
                        i / TAP_COUNT,
                        getPadding() + bank.getSampleIndex(0, i % TAP_COUNT, length));
            }
        }
    }

    private void addSignGradient(
            int firstKernel, double[][] responses, int window, double[] sumGradient, double[] gradient) {
        double softness = fitted.getSoftness();
        for (int kernel = 0; kernel < GROUP_SIZE; kernel++) {
            double bias = fitted.biases()[firstKernel + kernel];
            double atSign = sumGradient[kernel * STATISTIC_COUNT + SIGN];
            for (int neighbour = window - 1; neighbour <= window + 1; neighbour += 2) {
                double z = neighbour >= 0 && neighbour < windowCount ? responses[neighbour][kernel] - bias : 0;
                atSign += sumGradient[kernel * STATISTIC_COUNT + PERSISTENCE] * z / (Math.abs(z) + softness);
            }
            double denominator = Math.abs(responses[window][kernel] - bias) + softness;
            gradient[kernel] += atSign * softness / (denominator * denominator);
        }
    }

    private void addCompetitionGradient(double[] responses, double[] sumGradient, double[] gradient) {
        double softness = fitted.getSoftness();
        int largest = Vectors.argmax(responses);
        int smallest = 0;
        for (int kernel = 1; kernel < GROUP_SIZE; kernel++) {
            smallest = responses[kernel] < responses[smallest] ? kernel : smallest;
        }
        for (int kernel = 0; kernel < GROUP_SIZE; kernel++) {
            double win = 1 - (responses[largest] - responses[kernel]) / softness;
            if (win > 0 && responses[largest] > 0) {
                double atMaximum = sumGradient[kernel * STATISTIC_COUNT + MAXIMUM];
                gradient[kernel] += atMaximum * responses[largest] / softness;
                gradient[largest] += atMaximum * (win - responses[largest] / softness);
            }
            if (responses[kernel] - responses[smallest] < softness) {
                gradient[kernel] -= sumGradient[kernel * STATISTIC_COUNT + MINIMUM] / softness;
                gradient[smallest] += sumGradient[kernel * STATISTIC_COUNT + MINIMUM] / softness;
            }
        }
    }

    /** @param prefixSumGradient indexed by the series' channel and by step */
    private void addTo(double[][] prefixSumGradient) {
        for (int channel = 0; channel < samples.length; channel++) {
            for (int sample = 0; sample < bank.getSampleCount(length); sample++) {
                int startStep = bank.getStartStep(sample, length);
                int start = Math.max(0, startStep);
                int end = Math.min(length, startStep + bank.stride() * bank.dilation());
                double gradient = sampleGradient[channel][getPadding() + sample] * bank.getSampleScale(end - start);
                prefixSumGradient[bank.channels()[channel]][end] += gradient;
                prefixSumGradient[bank.channels()[channel]][start] -= gradient;
            }
        }
    }
}

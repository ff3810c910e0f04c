package io.github.randomfeatures.layer;

import io.github.randomfeatures.random.RandomStream;
import java.util.Arrays;
import java.util.List;

/**
 * The kernels of a {@link RandomConv1DLayer} that read the same windows of a series.
 *
 * <p>The bank first resamples its channels: every {@code stride} steps it takes one sample, the mean of the view's
 * signal over {@code stride × dilation} steps. Its kernels then slide over the samples. A wide kernel therefore neither
 * aliases noise nor costs as much as a narrow one.
 *
 * @param dilation the number of samples between two taps
 * @param padded whether a window is centred on every sample, with zeros beyond the ends of the series
 * @param relativeSoftness the width of the soft comparisons, as a fraction of the typical response
 * @param channels the indices of the channels that the kernels read
 * @param weights for each kernel, {@link #TAP_COUNT} weights for each element of {@code channels}
 */
@SuppressWarnings("ArrayRecordComponent") // Banks are never compared.
record KernelBank(
        SeriesView view,
        int stride,
        int dilation,
        boolean padded,
        double relativeSoftness,
        int[] channels,
        float[][] weights) {
    static final int TAP_COUNT = 9;
    /** The number of taps on each side of the central one. */
    static final int RADIUS = TAP_COUNT / 2;
    /** The number of consecutive kernels that compete for the largest and the smallest response. */
    static final int GROUP_SIZE = 8;

    static final int MAX_CHANNEL_COUNT = 3;
    static final int MAX_DILATION = 8;

    private static final List<SeriesView> VIEWS =
            List.of(SeriesView.SHAPE, SeriesView.SLOPE, SeriesView.LEVEL, SeriesView.ENVELOPE);
    private static final double MIN_RELATIVE_SOFTNESS = 0.002;
    private static final double MAX_RELATIVE_SOFTNESS = 0.2;

    /**
     * Draws bank {@code index} of {@code bankCount}. The distance between taps grows geometrically with the index, until
     * a kernel spans {@code typicalLength} steps. The draws are part of the model format.
     */
    static KernelBank draw(
            RandomStream stream, int index, int bankCount, int kernelCount, int channelCount, int typicalLength) {
        SeriesView view = VIEWS.get(index % VIEWS.size());
        double maxSpacing = Math.max(1, (typicalLength - 1.0) / (TAP_COUNT - 1));
        int spacing = (int) StrictMath.pow(maxSpacing + 1, (index + 0.5) / bankCount);
        int stride = (spacing + MAX_DILATION - 1) / MAX_DILATION;
        double relativeSoftness = MIN_RELATIVE_SOFTNESS
                * StrictMath.pow(MAX_RELATIVE_SOFTNESS / MIN_RELATIVE_SOFTNESS, stream.nextDouble());
        int[] channels = Arrays.copyOf(
                stream.nextPermutation(channelCount), 1 + stream.nextInt(Math.min(MAX_CHANNEL_COUNT, channelCount)));
        float[][] weights = new float[kernelCount][channels.length * TAP_COUNT];
        for (float[] kernel : weights) {
            for (int offset = 0; offset < kernel.length; offset += TAP_COUNT) {
                drawTaps(stream, view, kernel, offset);
            }
        }
        return new KernelBank(
                view, stride, spacing / stride, index / VIEWS.size() % 2 == 0, relativeSoftness, channels, weights);
    }

    private static void drawTaps(RandomStream stream, SeriesView view, float[] kernel, int offset) {
        double[] taps = stream.fillGaussian(new double[TAP_COUNT]);
        double mean = 0;
        for (int tap = 0; view.hasZeroMeanKernels && tap < TAP_COUNT; tap++) {
            mean += taps[tap] / TAP_COUNT;
        }
        for (int tap = 0; tap < TAP_COUNT; tap++) {
            kernel[offset + tap] = (float) (taps[tap] - mean);
        }
    }

    int getKernelCount() {
        return weights.length;
    }

    /** Returns the number of samples in a series of {@code length} steps. */
    int getSampleCount(int length) {
        return (length + stride - 1) / stride;
    }

    /** Returns the number of samples at each end on which no window is centred. It leaves at least a quarter of them. */
    int getMargin(int length) {
        return padded ? 0 : Math.min(RADIUS * dilation, getSampleCount(length) * 3 / 8);
    }

    int getWindowCount(int length) {
        return getSampleCount(length) - 2 * getMargin(length);
    }

    /** Returns the first step that {@code sample} averages, which may be negative. */
    int getStartStep(int sample, int length) {
        return (length - 1) % stride / 2 + sample * stride - stride * dilation / 2;
    }

    /** Returns the factor that turns a sum over {@code stepCount} steps into a sample. */
    double getSampleScale(int stepCount) {
        // The mean slope of a smooth series shrinks with the sampling interval, whereas the rise between taps does not.
        return (view == SeriesView.SLOPE ? (double) stride * dilation : 1) / stepCount;
    }

    /** Returns the sample whose unclipped range starts at {@code startStep}. */
    float computeSample(double[] prefixSums, int startStep) {
        int start = Math.max(0, startStep);
        int end = Math.min(prefixSums.length - 1, startStep + stride * dilation);
        return (float) ((prefixSums[end] - prefixSums[start]) * getSampleScale(end - start));
    }

    /** Returns the sample under one tap of a window. It is out of range if the tap reads padding. */
    int getSampleIndex(int window, int tap, int length) {
        return getMargin(length) + window + (tap - RADIUS) * dilation;
    }

    /** Returns one response. {@link WindowPooler} computes all of them much faster. */
    double computeResponse(int kernel, PreparedSeries series, int window) {
        int length = series.getLength();
        double response = 0;
        for (int i = 0; i < weights[kernel].length; i++) {
            int sample = getSampleIndex(window, i % TAP_COUNT, length);
            if (sample >= 0 && sample < getSampleCount(length)) {
                double[] prefixSums = series.getPrefixSums(view.signal, channels[i / TAP_COUNT]);
                response += (double) weights[kernel][i] * computeSample(prefixSums, getStartStep(sample, length));
            }
        }
        return response;
    }
}

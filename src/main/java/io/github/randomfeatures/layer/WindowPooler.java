package io.github.randomfeatures.layer;

import static io.github.randomfeatures.layer.FittedBank.MAXIMUM;
import static io.github.randomfeatures.layer.FittedBank.MINIMUM;
import static io.github.randomfeatures.layer.FittedBank.PERSISTENCE;
import static io.github.randomfeatures.layer.FittedBank.SIGN;
import static io.github.randomfeatures.layer.FittedBank.STATISTIC_COUNT;
import static io.github.randomfeatures.layer.KernelBank.GROUP_SIZE;
import static io.github.randomfeatures.layer.KernelBank.MAX_CHANNEL_COUNT;
import static io.github.randomfeatures.layer.KernelBank.MAX_DILATION;
import static io.github.randomfeatures.layer.KernelBank.RADIUS;
import static io.github.randomfeatures.layer.KernelBank.TAP_COUNT;

import java.util.Arrays;
import java.util.List;

/**
 * Convolves series with a {@link KernelBank} and pools the responses in the same pass. It holds one thread's buffers.
 *
 * <p>The JIT compiler vectorises only short loops that have one index for all arrays and no reduction. The windows of
 * each series are therefore split into segments, each segment gets a lane of the buffers, and all lanes advance one
 * window together. A lane's sums depend on its segment alone, so the other series never change a result.
 */
final class WindowPooler {
    /** With its 16-byte header, an array of this many floats is a whole number of cache lines. */
    private static final int MAX_LANE_COUNT = 508;

    private static final int MAX_SEGMENT_LENGTH = 24;
    private static final float[] ZEROS = new float[MAX_LANE_COUNT];

    /** For each lane, the index of its series. */
    private final int[] laneSeries = new int[MAX_LANE_COUNT];
    /** For each lane, the index of its first window in its series. */
    private final int[] laneStart = new int[MAX_LANE_COUNT];
    /** For each lane, the number of windows from its first to the end of its series. */
    private final int[] laneRemainder = new int[MAX_LANE_COUNT];
    /** For each lane, the index in {@link #samples} of the first tap of the window before its first. */
    private final int[] laneOffset = new int[MAX_LANE_COUNT];

    /** For each channel, the samples of all series, with zeros between them. */
    private final float[][] samples = new float[MAX_CHANNEL_COUNT][0];
    /** The samples that the lanes read, indexed by channel, position in the segment and lane. */
    private final float[][][] laneSamples = new float[MAX_CHANNEL_COUNT][][];

    /** For each position in the segment, 1 for the lanes whose series has that window, and 0 for the others. */
    private final float[][] masks = new float[1 + MAX_SEGMENT_LENGTH][MAX_LANE_COUNT];

    private final float[] maximum = new float[MAX_LANE_COUNT];
    private final float[] minimum = new float[MAX_LANE_COUNT];
    private final float[] reward = new float[MAX_LANE_COUNT];
    private final float[][] responses = new float[GROUP_SIZE][MAX_LANE_COUNT];
    private final float[][] previousSigns = new float[GROUP_SIZE][MAX_LANE_COUNT];
    private final float[][] laneSums = new float[GROUP_SIZE * STATISTIC_COUNT][MAX_LANE_COUNT];
    private float[] signs = new float[MAX_LANE_COUNT];
    private int laneCount;

    WindowPooler(int channelCount) {
        for (int channel = 0; channel < Math.min(channelCount, MAX_CHANNEL_COUNT); channel++) {
            laneSamples[channel] = new float[1 + MAX_SEGMENT_LENGTH + 2 * RADIUS * MAX_DILATION][MAX_LANE_COUNT];
        }
    }

    /**
     * Adds each statistic, summed over the windows of series i, to {@code sums[i]}, from {@code sumOffset} on.
     *
     * @param typicalLength the series length that the segments divide evenly
     */
    void addSums(FittedBank fitted, int typicalLength, List<PreparedSeries> series, float[][] sums, int sumOffset) {
        KernelBank bank = fitted.bank();
        int segmentLength = getEvenPartSize(bank.getWindowCount(typicalLength), MAX_SEGMENT_LENGTH);
        int[] seriesOffsets = writeSamples(bank, series);
        int remainingLaneCount = 0;
        for (PreparedSeries one : series) {
            remainingLaneCount += divideRoundingUp(bank.getWindowCount(one.getLength()), segmentLength);
        }
        int tileLaneCount = getEvenPartSize(remainingLaneCount, MAX_LANE_COUNT);
        laneCount = 0;
        for (int i = 0; i < series.size(); i++) {
            int length = series.get(i).getLength();
            int windowCount = bank.getWindowCount(length);
            for (int window = 0; window < windowCount; window += segmentLength) {
                laneSeries[laneCount] = i;
                laneStart[laneCount] = window;
                laneRemainder[laneCount] = windowCount - window;
                laneOffset[laneCount++] = seriesOffsets[i] + bank.getSampleIndex(window - 1, 0, length);
                if (--remainingLaneCount == 0 || laneCount == tileLaneCount) {
                    poolTile(fitted, segmentLength, sums, sumOffset);
                    laneCount = 0;
                }
            }
        }
    }

    /** Fills {@link #samples}, and returns the offset of each series in it. */
    private int[] writeSamples(KernelBank bank, List<PreparedSeries> series) {
        int padding = RADIUS * bank.dilation() + 1;
        int[] offsets = new int[series.size()];
        int size = padding;
        for (int i = 0; i < offsets.length; i++) {
            offsets[i] = size;
            size += bank.getSampleCount(series.get(i).getLength()) + padding;
        }
        size += MAX_SEGMENT_LENGTH;
        for (int channel = 0; channel < bank.channels().length; channel++) {
            if (samples[channel].length < size) {
                samples[channel] = new float[size + size / 2];
            }
            Arrays.fill(samples[channel], 0, size, 0);
            for (int i = 0; i < offsets.length; i++) {
                double[] prefixSums = series.get(i).getPrefixSums(bank.view().signal, bank.channels()[channel]);
                resample(bank, prefixSums, samples[channel], offsets[i]);
            }
        }
        return offsets;
    }

    private static void resample(KernelBank bank, double[] prefixSums, float[] destination, int offset) {
        int length = prefixSums.length - 1;
        int startStep = bank.getStartStep(0, length);
        int sampleCount = bank.getSampleCount(length);
        for (int sample = 0; sample < sampleCount; sample++, startStep += bank.stride()) {
            destination[offset + sample] = bank.computeSample(prefixSums, startStep);
        }
    }

    private void poolTile(FittedBank fitted, int segmentLength, float[][] sums, int sumOffset) {
        KernelBank bank = fitted.bank();
        for (int channel = 0; channel < bank.channels().length; channel++) {
            for (int position = 0; position <= segmentLength + 2 * RADIUS * bank.dilation(); position++) {
                gather(samples[channel], position, laneSamples[channel][position]);
            }
        }
        for (int position = 0; position <= segmentLength; position++) {
            writeMask(position - 1, masks[position]);
        }
        for (int firstKernel = 0; firstKernel < bank.getKernelCount(); firstKernel += GROUP_SIZE) {
            // Position 0 is the window before each segment, which only provides the previous signs.
            for (int position = 0; position <= segmentLength; position++) {

                poolSigns(fitted, firstKernel, position);
                if (position > 0) {
                    poolCompetition(masks[position], 0.5f / fitted.getSoftness());
                } else {
                    for (float[] values : laneSums) {
                        clear(values);
                    }
                }
            }
            for (int lane = 0; lane < laneCount; lane++) {
                addLane(lane, sums[laneSeries[lane]], sumOffset + firstKernel * STATISTIC_COUNT);
            }
        }
    }

    private void poolSigns(FittedBank fitted, int firstKernel, int position) {
        int dilation = fitted.bank().dilation();
        for (int i = 0; i < GROUP_SIZE; i++) {
            float[] weights = fitted.bank().weights()[firstKernel + i];
            for (int offset = 0; offset < weights.length; offset += TAP_COUNT) {
                float[][] rows = laneSamples[offset / TAP_COUNT];
                addFourTaps(
                        offset == 0 ? ZEROS : responses[i], rows, position, dilation, weights, offset, responses[i]);
                addFiveTaps(rows, position + 4 * dilation, dilation, weights, offset + 4, responses[i]);
            }
            float bias = fitted.biases()[firstKernel + i];
            addSigns(responses[i], masks[position], bias, fitted.getSoftness(), laneSums[i * STATISTIC_COUNT + SIGN]);
            float[] previous = previousSigns[i];
            addProducts(signs, previous, laneSums[i * STATISTIC_COUNT + PERSISTENCE]);
            previousSigns[i] = signs;
            signs = previous;
        }
    }

    private void poolCompetition(float[] mask, float slope) {
        writeExtremes(responses[0], responses[0], responses[1]);
        for (int i = 2; i < GROUP_SIZE; i++) {
            writeExtremes(maximum, minimum, responses[i]);
        }
        writeReward(mask);
        for (int i = 0; i < GROUP_SIZE; i++) {
            addWins(responses[i], maximum, slope, reward, laneSums[i * STATISTIC_COUNT + MAXIMUM]);
            addWins(responses[i], minimum, slope, mask, laneSums[i * STATISTIC_COUNT + MINIMUM]);
        }
    }

    private void gather(float[] source, int position, float[] destination) {
        for (int lane = 0; lane < laneCount; lane++) {
            destination[lane] = source[laneOffset[lane] + position];
        }
    }

    /** Writes 1 for each lane whose series has the window at {@code offset} from the lane's first, and 0 otherwise. */
    private void writeMask(int offset, float[] mask) {
        for (int lane = 0; lane < laneCount; lane++) {
            mask[lane] = laneStart[lane] + offset >= 0 && offset < laneRemainder[lane] ? 1 : 0;
        }
    }

    private void clear(float[] values) {
        System.arraycopy(ZEROS, 0, values, 0, laneCount);
    }

    private void addFourTaps(
            float[] initial, float[][] rows, int row, int dilation, float[] weights, int tap, float[] response) {
        float[] x0 = rows[row];
        float[] x1 = rows[row + dilation];
        float[] x2 = rows[row + 2 * dilation];
        float[] x3 = rows[row + 3 * dilation];
        float w0 = weights[tap];
        float w1 = weights[tap + 1];
        float w2 = weights[tap + 2];
        float w3 = weights[tap + 3];
        for (int lane = 0; lane < laneCount; lane++) {
            response[lane] = initial[lane] + w0 * x0[lane] + w1 * x1[lane] + w2 * x2[lane] + w3 * x3[lane];
        }
    }

    private void addFiveTaps(float[][] rows, int row, int dilation, float[] weights, int tap, float[] response) {
        float[] x0 = rows[row];
        float[] x1 = rows[row + dilation];
        float[] x2 = rows[row + 2 * dilation];
        float[] x3 = rows[row + 3 * dilation];
        float[] x4 = rows[row + 4 * dilation];
        float w0 = weights[tap];
        float w1 = weights[tap + 1];
        float w2 = weights[tap + 2];
        float w3 = weights[tap + 3];
        float w4 = weights[tap + 4];
        for (int lane = 0; lane < laneCount; lane++) {
            response[lane] += w0 * x0[lane] + w1 * x1[lane] + w2 * x2[lane] + w3 * x3[lane] + w4 * x4[lane];
        }
    }

    /** Writes the soft sign of each response minus {@code bias} to {@link #signs}, and adds it to {@code sums}. */
    private void addSigns(float[] response, float[] mask, float bias, float softness, float[] sums) {
        for (int lane = 0; lane < laneCount; lane++) {
            float z = (response[lane] - bias) * mask[lane];
            float sign = z / (Math.abs(z) + softness);
            signs[lane] = sign;
            sums[lane] += sign;
        }
    }

    private void addProducts(float[] left, float[] right, float[] sums) {
        for (int lane = 0; lane < laneCount; lane++) {
            sums[lane] += left[lane] * right[lane];
        }
    }

    /** {@code Math.max} and {@code Math.min} take several times as long, because they handle NaN and signed zeros. */
    private void writeExtremes(float[] upper, float[] lower, float[] response) {
        for (int lane = 0; lane < laneCount; lane++) {
            float high = upper[lane];
            float low = lower[lane];
            float value = response[lane];
            maximum[lane] = 0.5f * (high + value + Math.abs(high - value));
            minimum[lane] = 0.5f * (low + value - Math.abs(low - value));
        }
    }

    /** Writes the ReLU of the largest response, or 0 for a masked lane. */
    private void writeReward(float[] mask) {
        for (int lane = 0; lane < laneCount; lane++) {
            reward[lane] = 0.5f * (maximum[lane] + Math.abs(maximum[lane])) * mask[lane];
        }
    }

    /** Adds {@code factor} × ReLU(1 − 2 × {@code slope} × |{@code response} − {@code extreme}|) to {@code sums}. */
    private void addWins(float[] response, float[] extreme, float slope, float[] factor, float[] sums) {
        for (int lane = 0; lane < laneCount; lane++) {
            float half = 0.5f - slope * Math.abs(response[lane] - extreme[lane]);
            sums[lane] += (half + Math.abs(half)) * factor[lane];
        }
    }

    private void addLane(int lane, float[] seriesSums, int sumOffset) {
        for (int i = 0; i < laneSums.length; i++) {
            seriesSums[sumOffset + i] += laneSums[i][lane];
        }
    }

    /** Returns the size of the fewest equal parts of at most {@code maxSize} that cover {@code total}. */
    private static int getEvenPartSize(int total, int maxSize) {
        return divideRoundingUp(total, divideRoundingUp(total, maxSize));
    }

    private static int divideRoundingUp(int dividend, int divisor) {
        return (dividend + divisor - 1) / divisor;
    }
}

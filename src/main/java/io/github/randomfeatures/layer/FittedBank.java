package io.github.randomfeatures.layer;

import java.util.Arrays;

/**
 * A {@link KernelBank} with the constants that it takes from the training series.
 *
 * @param biases the threshold of each kernel
 * @param typicalResponse the lower quartile of the magnitudes of the biases. Their mean would be set by the series
 *     of the largest amplitude, and would blur all the others.
 */
@SuppressWarnings("ArrayRecordComponent") // Banks are never compared.
record FittedBank(KernelBank bank, float[] biases, float typicalResponse) {
    // The statistics of a kernel, in the order of its features.
    static final int SIGN = 0;
    static final int PERSISTENCE = 1;
    static final int MAXIMUM = 2;
    static final int MINIMUM = 3;
    static final int STATISTIC_COUNT = 4;

    /** It keeps the soft comparisons wider than the rounding error of a response to a constant series. */
    private static final double MIN_TYPICAL_RESPONSE = 1e-3;

    static FittedBank create(KernelBank bank, double[] biases) {
        float[] floatBiases = new float[biases.length];
        float[] magnitudes = new float[biases.length];
        for (int kernel = 0; kernel < biases.length; kernel++) {
            floatBiases[kernel] = (float) biases[kernel];
            magnitudes[kernel] = Math.abs(floatBiases[kernel]);
        }
        Arrays.sort(magnitudes);
        return new FittedBank(bank, floatBiases, (float) Math.max(MIN_TYPICAL_RESPONSE, magnitudes[biases.length / 4]));
    }

    /** Returns the width over which a soft comparison of responses changes from false to true. */
    float getSoftness() {
        return (float) (bank.relativeSoftness() * typicalResponse);
    }

    int getFeatureCount() {
        return biases.length * STATISTIC_COUNT;
    }
}

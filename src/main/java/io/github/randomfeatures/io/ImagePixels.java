package io.github.randomfeatures.io;

import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * A decoded image: one grey plane, or red, green and blue planes.
 *
 * @param samples unsigned levels of {@code bytesPerSample} bytes each, big-endian
 */
record ImagePixels(byte[] samples, int bytesPerSample, int channelCount) {
    /** Stores {@code levels} in as few bytes as {@code maxLevel} needs, and three equal planes as one. */
    static ImagePixels pack(char[] levels, int channelCount, int maxLevel) {
        int planeSize = levels.length / channelCount;
        boolean isGrey = channelCount == 1 || Arrays.equals(levels, 0, 2 * planeSize, levels, planeSize, 3 * planeSize);
        int sampleCount = isGrey ? planeSize : levels.length;
        int bytesPerSample = maxLevel > 0xff ? 2 : 1;
        byte[] samples = new byte[sampleCount * bytesPerSample];
        if (bytesPerSample == 1) {
            for (int i = 0; i < sampleCount; i++) {
                samples[i] = (byte) levels[i];
            }
        } else {
            ByteBuffer.wrap(samples).asCharBuffer().put(levels, 0, sampleCount);
        }
        return new ImagePixels(samples, bytesPerSample, isGrey ? 1 : 3);
    }

    /** Writes values in [0, 1]. Grey fills every channel, and colour is reduced to the luma of ITU-R BT.601. */
    void copyTo(double[] inputs, int outputChannelCount) {
        int planeSize = inputs.length / outputChannelCount;
        double maxLevel = bytesPerSample == 1 ? 0xff : 0xffff;
        if (channelCount > outputChannelCount) {
            for (int i = 0; i < planeSize; i++) {
                int luma = 299 * getLevel(i) + 587 * getLevel(planeSize + i) + 114 * getLevel(2 * planeSize + i);
                inputs[i] = luma / (1000 * maxLevel);
            }
            return;
        }
        int sampleCount = channelCount * planeSize;
        for (int i = 0; i < sampleCount; i++) {
            inputs[i] = getLevel(i) / maxLevel;
        }
        for (int offset = sampleCount; offset < inputs.length; offset += planeSize) {
            System.arraycopy(inputs, 0, inputs, offset, planeSize);
        }
    }

    private int getLevel(int index) {
        return bytesPerSample == 1
                ? samples[index] & 0xff
                : (samples[2 * index] & 0xff) << Byte.SIZE | (samples[2 * index + 1] & 0xff);
    }
}

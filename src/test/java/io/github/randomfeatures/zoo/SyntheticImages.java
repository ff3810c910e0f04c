package io.github.randomfeatures.zoo;

import io.github.randomfeatures.random.RandomStream;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;

/** Made-up images in noise. */
final class SyntheticImages {
    /** A pixel's value from 0 to 1, given its class, its channel, and its place in a randomly shifted pattern. */
    interface Pattern {
        double at(int label, int channel, int y, int x);
    }

    /**
     * Horizontal, vertical and diagonal stripes. The classes have the same mean, so no linear rule tells them apart.
     */
    static final Pattern STRIPES = (label, channel, y, x) -> (label == 0 ? y : label == 1 ? x : x + y) / 3 % 2;

    private SyntheticImages() {}

    /** Three classes in turn. */
    static DataSet generateImages(Pattern pattern, int count, int channels, int height, int width, long seed) {
        RandomStream random = RandomStream.of(seed);
        float[] pixels = new float[count * channels * height * width];
        float[][] labels = new float[count][3];
        for (int i = 0, offset = 0; i < count; i++) {
            labels[i][i % 3] = 1;
            int down = random.nextInt(6);
            int across = random.nextInt(6);
            for (int j = 0; j < channels * height * width; j++) {
                double value = pattern.at(i % 3, j / (height * width), j / width % height + down, j % width + across);
                pixels[offset++] = (float) (value + 0.2 * random.nextGaussian());
            }
        }
        return new DataSet(
                Nd4j.createFromArray(pixels).reshape(count, channels, height, width), Nd4j.createFromArray(labels));
    }
}

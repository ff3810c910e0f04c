package io.github.randomfeatures.io;

import java.awt.color.ColorSpace;
import java.awt.image.BufferedImage;
import java.awt.image.ColorModel;
import java.awt.image.ComponentColorModel;
import java.awt.image.DataBuffer;
import java.util.Arrays;

/** Resizes by area averaging, at the image's bit depth. Java2D's scalers alias, and they brighten grey images. */
final class ImageResizer {
    private final BufferedImage image;
    private final ColorModel colorModel;

    /** Whether the raster's samples are the displayed levels. getRGB is slow, and would brighten grey and CMYK. */
    private final boolean hasDirectSamples;

    private final int channelCount;
    private final int maxLevel;
    private final int[] sampleBuffer;
    private final byte[] byteBuffer;

    ImageResizer(BufferedImage image) {
        this.image = image;
        colorModel = image.getColorModel();
        ColorSpace space = colorModel.getColorSpace();
        hasDirectSamples = colorModel instanceof ComponentColorModel
                && (space.getType() == ColorSpace.TYPE_GRAY
                        || (space.isCS_sRGB() && !colorModel.isAlphaPremultiplied()));
        channelCount = hasDirectSamples ? space.getNumComponents() : 3;
        maxLevel = hasDirectSamples && colorModel.getComponentSize(0) > Byte.SIZE ? 0xffff : 0xff;
        sampleBuffer = new int[image.getWidth() * (channelCount + 1)];
        byteBuffer = new byte[image.getWidth() * channelCount];
    }

    int getChannelCount() {
        return channelCount;
    }

    /** Returns the level of white: 255, or 65,535 for an image with more than 8 bits per sample. */
    int getMaxLevel() {
        return maxLevel;
    }

    /** Returns one plane of unsigned levels for each channel. Transparent pixels are composited on white. */
    char[] resize(int height, int width) {
        return image.getHeight() == height && image.getWidth() == width ? copyPlanes() : averageAreas(height, width);
    }

    private char[] copyPlanes() {
        int height = image.getHeight();
        int width = image.getWidth();
        char[] planes = new char[channelCount * height * width];
        int[] line = new int[channelCount * width];
        for (int y = 0; y < height; y++) {
            readLine(y, line);
            for (int channel = 0; channel < channelCount; channel++) {
                for (int x = 0; x < width; x++) {
                    planes[(channel * height + y) * width + x] = (char) line[channelCount * x + channel];
                }
            }
        }
        return planes;
    }

    private char[] averageAreas(int height, int width) {
        Span[] rowSpans = Span.partition(image.getHeight(), height);
        Span[] columnSpans = Span.partition(image.getWidth(), width);
        char[] planes = new char[channelCount * height * width];
        int[] line = new int[channelCount * image.getWidth()];
        // Subsampling leaves at most 8,192 rows, so the weighted sums of 16-bit levels fit in an int.
        int[] columnSums = new int[line.length];
        long area = (long) image.getHeight() * image.getWidth();
        for (int y = 0; y < height; y++) {
            Arrays.fill(columnSums, 0);
            for (int i = 0; i < rowSpans[y].weights.length; i++) {
                readLine(rowSpans[y].firstIndex + i, line);
                addScaled(columnSums, line, rowSpans[y].weights[i]);
            }
            for (int channel = 0; channel < channelCount; channel++) {
                for (int x = 0; x < width; x++) {
                    long sum = columnSpans[x].computeWeightedSum(columnSums, channel, channelCount);
                    planes[(channel * height + y) * width + x] = (char) ((sum + area / 2) / area);
                }
            }
        }
        return planes;
    }

    private static void addScaled(int[] sums, int[] samples, int weight) {
        for (int i = 0; i < sums.length; i++) {
            sums[i] += weight * samples[i];
        }
    }

    /** The source pixels that one output pixel covers along an axis. Their weights sum to the source length. */
    private record Span(int firstIndex, int[] weights) {
        static Span[] partition(long sourceLength, int outputLength) {
            Span[] spans = new Span[outputLength];
            for (int outputIndex = 0; outputIndex < outputLength; outputIndex++) {
                // In these units a source pixel has length outputLength, and an output pixel sourceLength.
                long start = outputIndex * sourceLength;
                long end = start + sourceLength;
                long firstIndex = start / outputLength;
                int[] weights = new int[(int) ((end - 1) / outputLength - firstIndex + 1)];
                for (int i = 0; i < weights.length; i++) {
                    long pixelStart = (firstIndex + i) * outputLength;
                    weights[i] = (int) (Math.min(end, pixelStart + outputLength) - Math.max(start, pixelStart));
                }
                spans[outputIndex] = new Span((int) firstIndex, weights);
            }
            return spans;
        }

        long computeWeightedSum(int[] interleaved, int channel, int channelCount) {
            long sum = 0;
            for (int i = 0; i < weights.length; i++) {
                sum += (long) weights[i] * interleaved[channelCount * (firstIndex + i) + channel];
            }
            return sum;
        }
    }

    /** Fills {@code line} with the interleaved channels of row {@code y}, as levels in [0, maxLevel]. */
    private void readLine(int y, int[] line) {
        int width = image.getWidth();
        int bandCount = colorModel.getNumComponents();
        int[] samples = sampleBuffer;
        if (colorModel.getColorSpace().getType() == ColorSpace.TYPE_CMYK
                && colorModel.getPixelSize() == 4 * Byte.SIZE) {
            image.getRaster().getPixels(0, y, width, 1, samples);
            for (int i = 0; i < line.length; i++) {
                line[i] = (0xff - samples[i / 3 * 4 + i % 3]) * (0xff - samples[i / 3 * 4 + 3]) / 0xff;
            }
        } else if (!hasDirectSamples) {
            image.getRGB(0, y, width, 1, samples, 0, width);
            for (int i = 0; i < line.length; i++) {
                line[i] = compositeOnWhite((samples[i / 3] >> (16 - 8 * (i % 3))) & 0xff, samples[i / 3] >>> 24);
            }
        } else if (bandCount == channelCount
                && colorModel.getTransferType() == DataBuffer.TYPE_BYTE
                && colorModel.getComponentSize(0) == Byte.SIZE) {
            image.getRaster().getDataElements(0, y, width, 1, byteBuffer);
            for (int i = 0; i < line.length; i++) {
                line[i] = byteBuffer[i] & 0xff;
            }
        } else {
            image.getRaster().getPixels(0, y, width, 1, samples);
            double scale = maxLevel / (Math.scalb(1.0, colorModel.getComponentSize(0)) - 1);
            for (int x = 0; x < width; x++) {
                int alpha = bandCount > channelCount
                        ? (int) (scale * samples[x * bandCount + channelCount] + 0.5)
                        : maxLevel;
                for (int channel = 0; channel < channelCount; channel++) {
                    line[x * channelCount + channel] =
                            compositeOnWhite((int) (scale * samples[x * bandCount + channel] + 0.5), alpha);
                }
            }
        }
    }

    private int compositeOnWhite(int level, int alpha) {
        return alpha == maxLevel
                ? level
                : maxLevel - (int) (((long) alpha * (maxLevel - level) + maxLevel / 2) / maxLevel);
    }
}

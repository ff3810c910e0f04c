package io.github.randomfeatures.layer;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntBinaryOperator;

/** One bank of a {@link RandomConvLayer} as the manual defines it, a number at a time. */
final class PlainConvolution {
    private final FilterBank bank;
    private final int channels;
    private final int height;
    private final int width;
    private final int rows;
    private final int columns;
    private final double pixelMean;
    private final double pixelVariance;

    private interface Plane {
        double at(int y, int x);
    }

    PlainConvolution(FilterBank bank, int channels, int height, int width, double[] trainingPixels) {
        this.bank = bank;
        this.channels = channels;
        this.height = height;
        this.width = width;
        double shrink = Math.min(1, bank.resolution() / Math.sqrt(height * width));
        rows = (int) Math.max(1, Math.round(height * shrink));
        columns = (int) Math.max(1, Math.round(width * shrink));
        pixelMean = computeMean(trainingPixels);
        pixelVariance = computeVariance(trainingPixels);
    }

    /** Row after row: each patch's normalised taps, its brightness, and 1. */
    List<double[]> extractPatches(double[] image) {
        List<double[]> patches = new ArrayList<>();
        int side = bank.patch();
        int taps = channels * side * side;
        IntBinaryOperator inside = (offset, size) -> Math.max(0, Math.min(size - 1, offset - (side - 1) / 2));
        for (int position = 0; position < rows * columns; position++) {
            double[] pixels = new double[taps];
            for (int tap = 0; tap < taps; tap++) {
                int channel = tap / (side * side);
                int y = inside.applyAsInt(position / columns + tap / side % side, rows);
                int x = inside.applyAsInt(position % columns + tap % side, columns);
                Plane plane = (v, u) -> image[(channel * height + v) * width + u];
                pixels[tap] = computeWindowMean(plane, height, width, y, rows, x, columns);
            }
            double[] patch = new double[taps + 2];
            for (int tap = 0; tap < taps; tap++) {
                patch[tap] =
                        (pixels[tap] - computeMean(pixels)) / Math.sqrt(computeVariance(pixels) + 0.01 * pixelVariance);
            }
            patch[taps] = (computeMean(pixels) - pixelMean) / Math.sqrt(pixelVariance);
            patch[taps + 1] = 1;
            patches.add(patch);
        }
        return patches;
    }

    double[] computeFeatures(double[] image, double[][] filters) {
        List<double[]> patches = extractPatches(image);
        int down = Math.min(bank.grid(), rows);
        int across = Math.min(bank.grid(), columns);
        double[] features = new double[2 * down * across * bank.filters()];
        for (int j = 0; j < features.length; j++) {
            int filter = j % bank.filters();
            int window = j / (2 * bank.filters());
            int sign = j / bank.filters() % 2 == 0 ? 1 : -1;
            Plane activation = (y, x) -> {
                double response = 0;
                for (int k = 0; k < filters.length; k++) {
                    response += filters[k][filter] * patches.get(y * columns + x)[k];
                }
                return Math.max(0, sign * response - bank.threshold());
            };
            double pooled = computeWindowMean(activation, rows, columns, window % down, down, window / down, across);
            features[j] = bank.weight() * Math.sqrt(2.0 / features.length * (pooled + 1e-4));
        }
        return features;
    }

    private static double computeWindowMean(
            Plane plane, int height, int width, int row, int rowCount, int column, int columnCount) {
        double sum = 0;
        double total = 0;
        for (int y = 0; y < height; y++) {
            for (int x = 0; x < width; x++) {
                double weight = computeTriangularWeight(y, height, row, rowCount)
                        * computeTriangularWeight(x, width, column, columnCount);
                sum += weight > 0 ? weight * plane.at(y, x) : 0;
                total += weight;
            }
        }
        return sum / total;
    }

    private static double computeTriangularWeight(int pixel, int pixels, int window, int windows) {
        return Math.max(0, 1 - Math.abs((pixel + 0.5) * windows / pixels - (window + 0.5)));
    }

    private static double computeMean(double[] values) {
        return Arrays.stream(values).sum() / values.length;
    }

    private static double computeVariance(double[] values) {
        double mean = computeMean(values);
        return Arrays.stream(values).map(v -> (v - mean) * (v - mean)).sum() / values.length;
    }
}

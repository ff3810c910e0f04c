package io.github.randomfeatures.layer;

import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.linalg.Blas;
import io.github.randomfeatures.linalg.Lapack;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Moments;
import io.github.randomfeatures.linalg.Parallel;
import io.github.randomfeatures.linalg.Precision;
import io.github.randomfeatures.linalg.Vectors;
import io.github.randomfeatures.random.RandomStream;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The constants of a {@link RandomConvLayer}, which come from a random sample of the images and from no labels.
 *
 * @param whitening for each bank, a symmetric matrix that gives its patches unit RMS norm and a flatter spectrum
 */
record PatchStatistics(double pixelMean, double pixelDeviation, List<double[][]> whitening) {
    private static final int MAX_IMAGES = 512;
    private static final int MIN_IMAGES = 16;
    private static final int SAMPLE_PIXELS = 1 << 24;
    /** Added to each eigenvalue, as a fraction of their mean. */
    private static final double SPECTRUM_FLOOR = 0.01;
    /** A variance below this fraction of the squared mean is rounding error. */
    private static final double ROUNDING_THRESHOLD = 1e-10;

    static PatchStatistics compute(Iterable<Matrix> blocks, List<BankGeometry> banks) {
        try (Matrix images = sampleImages(blocks)) {
            Moments moments = Moments.compute(images.getColumnCount(), List.of(images));
            double mean = computeMean(moments.getMeans());
            double variance = computeMean(moments.getVariances())
                    + computeMean(Arrays.stream(moments.getMeans())
                            .map(pixel -> (pixel - mean) * (pixel - mean))
                            .toArray());
            Checks.require(variance < 1e30, "the pixel values are too large to square; rescale them");
            double deviation =
                    variance > ROUNDING_THRESHOLD * mean * mean ? Math.sqrt(variance) : Math.max(1, Math.abs(mean));
            return new PatchStatistics(mean, deviation, Parallel.map(banks.size(), b -> {
                BankGeometry bank = banks.get(b);
                return computeWhitening(bank, new Patches(bank, mean, deviation, images.getPrecision()), images);
            }));
        }
    }

    /** Uses reservoir sampling, since the images may be sorted by class and their number is not known. */
    private static Matrix sampleImages(Iterable<Matrix> blocks) {
        RandomStream random = RandomStream.of(0);
        @Nullable Matrix reservoir = null;
        long imageCount = 0;
        for (Matrix block : blocks) {
            if (reservoir == null) {
                int capacity = Math.max(MIN_IMAGES, Math.min(MAX_IMAGES, SAMPLE_PIXELS / block.getColumnCount()));
                reservoir = Matrix.allocate(block.getPrecision(), capacity, block.getColumnCount());
            }
            for (int i = 0; i < block.getRowCount(); i++, imageCount++) {
                long slot = imageCount < reservoir.getRowCount()
                        ? imageCount
                        : (long) random.nextDouble(0, imageCount + 1.0);
                if (slot < reservoir.getRowCount()) {
                    reservoir.assignRow((int) slot, block, i);
                }
            }
        }
        if (reservoir == null || imageCount == 0) {
            throw Checks.createException("there are no images to fit the convolutional layer on");
        }
        return imageCount < reservoir.getRowCount() ? reservoir.sliceRows(0, (int) imageCount) : reservoir;
    }

    private static double[][] computeWhitening(BankGeometry bank, Patches patches, Matrix images) {
        int tapCount = bank.getTapCount();
        try (Matrix moments = computeSecondMoments(bank, patches, images)) {
            double[] spectrum = Lapack.computeEigenvectors(moments);
            double[][] matrix = new double[tapCount][tapCount];
            if (computeMean(spectrum) < ROUNDING_THRESHOLD) {
                return matrix;
            }
            double floor = SPECTRUM_FLOOR * computeMean(spectrum);
            double[] gains = Arrays.stream(spectrum)
                    .map(variance -> Math.pow(variance + floor, -bank.bank().whitening()))
                    .toArray();
            double squaredNorm = 0;
            for (int k = 0; k < tapCount; k++) {
                squaredNorm += gains[k] * gains[k] * spectrum[k];
            }
            for (int k = 0; k < tapCount; k++) {
                double[] direction = moments.getRow(k);
                for (int i = 0; i < tapCount; i++) {
                    Vectors.add(gains[k] / Math.sqrt(squaredNorm) * direction[i], direction, matrix[i]);
                }
            }
            return matrix;
        }
    }

    private static Matrix computeSecondMoments(BankGeometry bank, Patches patches, Matrix images) {
        int rowCount = bank.vertical().positionCount();
        int columnCount = bank.horizontal().positionCount();
        double weight = 1 / ((double) images.getRowCount() * rowCount * columnCount);
        try (Matrix sum = Matrix.allocate(images.getPrecision(), bank.getTapCount(), bank.getTapCount())) {
            for (int i = 0; i < images.getRowCount(); i++) {
                Matrix tapValues =
                        patches.extractPatches(images.sliceRows(i, i + 1)).sliceRows(0, bank.getTapCount());
                for (int y = 0; y < rowCount; y++) {
                    Matrix patchRow = tapValues.sliceColumns(bank.getRowStart(y), bank.getRowStart(y) + columnCount);
                    Blas.gemm(weight, patchRow, false, patchRow, true, 1, sum);
                }
            }
            return sum.copy(Precision.DOUBLE);
        }
    }

    private static double computeMean(double[] values) {
        return Arrays.stream(values).average().orElseThrow();
    }
}

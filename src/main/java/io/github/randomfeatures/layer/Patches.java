package io.github.randomfeatures.layer;

import io.github.randomfeatures.linalg.Blas;
import io.github.randomfeatures.linalg.HeapVector;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Precision;
import io.github.randomfeatures.linalg.Vectors;
import java.nio.Buffer;
import java.util.Arrays;

/** Cuts an image into patches of equal contrast. It holds the buffers of one thread. */
final class Patches {
    /**
     * Added to a patch's variance, as a fraction of the pixel variance, so that noise on a uniform area is not
     * amplified.
     */
    private static final double CONTRAST_FLOOR = 0.01;

    private final BankGeometry geometry;
    private final double pixelMean;
    private final double pixelDeviation;
    private final Matrix horizontalResampling;
    private final Matrix verticalResampling;
    private final Matrix resampledRows;
    private final Matrix padded;
    private final Matrix values;
    private final Buffer paddedBuffer;
    private final Buffer valueBuffer;
    private final HeapVector[] taps;
    private final HeapVector mean;
    private final HeapVector contrast;
    private final HeapVector brightness;

    Patches(BankGeometry geometry, double pixelMean, double pixelDeviation, Precision precision) {
        this.geometry = geometry;
        this.pixelMean = pixelMean;
        this.pixelDeviation = pixelDeviation;
        horizontalResampling = Matrix.fromRows(precision, geometry.horizontal().createResamplingMatrix());
        verticalResampling = Matrix.fromRows(precision, geometry.vertical().createResamplingMatrix());
        resampledRows = Matrix.allocate(
                precision,
                geometry.channelCount() * verticalResampling.getColumnCount(),
                horizontalResampling.getRowCount());
        padded = Matrix.allocate(
                precision,
                geometry.channelCount() * verticalResampling.getRowCount(),
                horizontalResampling.getRowCount());
        values = Matrix.allocate(precision, geometry.getTapCount() + 2, geometry.getPositionCount());
        paddedBuffer = HeapVector.asBuffer(padded);
        valueBuffer = HeapVector.asBuffer(values);
        taps = new HeapVector[geometry.getTapCount()];
        Arrays.setAll(taps, tap -> HeapVector.createZeros(precision, geometry.getPositionCount()));
        mean = HeapVector.createZeros(precision, geometry.getPositionCount());
        contrast = HeapVector.createZeros(precision, geometry.getPositionCount());
        brightness = HeapVector.createZeros(precision, geometry.getPositionCount());
        brightness.fill(1);
        brightness.writeTo(valueBuffer, (taps.length + 1) * geometry.getPositionCount());
    }

    /**
     * Returns the patches of a one-row matrix, valid until the next call. Each column has a patch's taps, less their
     * mean and divided by their deviation; then that mean, standardised; then 1, for the bias.
     */
    Matrix extractPatches(Matrix image) {
        Blas.multiplyTransposed(
                image.reshape(resampledRows.getRowCount(), horizontalResampling.getColumnCount()),
                horizontalResampling,
                resampledRows);
        for (int c = 0; c < geometry.channelCount(); c++) {
            Blas.multiply(verticalResampling, sliceChannel(resampledRows, c), sliceChannel(padded, c));
        }
        mean.fill(0);
        for (int tap = 0; tap < taps.length; tap++) {
            taps[tap].readFrom(paddedBuffer, geometry.getTapOffset(tap));
            mean.add(1.0 / taps.length, taps[tap]);
        }
        contrast.fill(0);
        for (HeapVector tap : taps) {
            tap.centreAndAddSquares(mean, contrast);
        }
        contrast.applyAffineSqrt(1.0 / taps.length, CONTRAST_FLOOR * pixelDeviation * pixelDeviation);
        for (int tap = 0; tap < taps.length; tap++) {
            taps[tap].divide(contrast);
            taps[tap].writeTo(valueBuffer, tap * values.getColumnCount());
        }
        brightness.fill(-pixelMean / pixelDeviation);
        brightness.add(1 / pixelDeviation, mean);
        brightness.writeTo(valueBuffer, taps.length * values.getColumnCount());
        return values;
    }

    /**
     * Adds to the image's gradient, given that of the last result of {@link #extractPatches}, which this call
     * overwrites.
     */
    void backward(double[][] gradient, Matrix imageGradient) {
        double[][] normalised = values.toArrays();
        contrast.writeTo(valueBuffer, 0);
        double[] deviation = values.getRow(0);
        // Normalisation removes the gradient's components along the constant patch and along the patch itself.
        double[] constantComponent = new double[deviation.length];
        double[] patchComponent = new double[deviation.length];
        for (int tap = 0; tap < taps.length; tap++) {
            Vectors.add(1.0 / taps.length, gradient[tap], constantComponent);
            for (int j = 0; j < patchComponent.length; j++) {
                patchComponent[j] += gradient[tap][j] * normalised[tap][j] / taps.length;
            }
        }
        double[] brightnessGradient = Vectors.scale(1 / (pixelDeviation * taps.length), gradient[taps.length]);
        double[] pixels = new double[padded.getRowCount() * padded.getColumnCount()];
        for (int tap = 0; tap < taps.length; tap++) {
            int offset = geometry.getTapOffset(tap);
            for (int j = 0; j < deviation.length; j++) {
                double projectedGradient =
                        gradient[tap][j] - constantComponent[j] - normalised[tap][j] * patchComponent[j];
                pixels[offset + j] += projectedGradient / deviation[j] + brightnessGradient[j];
            }
        }
        padded.reshape(1, pixels.length).writeRow(0, pixels);
        for (int c = 0; c < geometry.channelCount(); c++) {
            Blas.gemm(1, verticalResampling, true, sliceChannel(padded, c), false, 0, sliceChannel(resampledRows, c));
        }
        Blas.gemm(
                1,
                resampledRows,
                false,
                horizontalResampling,
                false,
                1,
                imageGradient.reshape(resampledRows.getRowCount(), horizontalResampling.getColumnCount()));
    }

    private Matrix sliceChannel(Matrix planes, int channel) {
        int rowCount = planes.getRowCount() / geometry.channelCount();
        return planes.sliceRows(channel * rowCount, (channel + 1) * rowCount);
    }
}

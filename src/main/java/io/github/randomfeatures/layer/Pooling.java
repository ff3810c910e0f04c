package io.github.randomfeatures.layer;

import io.github.randomfeatures.linalg.HeapVector;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Precision;
import java.nio.Buffer;
import java.util.Arrays;

/**
 * Converts an image's filter responses to features, in the buffers of one thread: ReLU with both signs, the mean over
 * each window, and the square root. Features are ordered by window column, then window row, sign and filter.
 *
 * <p>It pools vertically and then horizontally. Each step is a weighted sum of whole vectors, with a transposition
 * between.
 */
final class Pooling {
    private static final int[] SIGNS = {1, -1};
    /** Added under the root, which would otherwise have an infinite slope at 0. */
    private static final double ROOT_FLOOR = 1e-4;

    private final BankGeometry geometry;
    private final double squaredScale;
    private final int filterCount;
    /** For each row of responses, the first of the two rows of windows that it may lie in. */
    private final int[] upperWindow;
    /** With a last row of zeros, so that every upper window has one below it. */
    private final double[][] verticalWeights;

    private final double[][] horizontalWeights;
    private final Matrix responses;
    private final Matrix features;
    private final Buffer responseBuffer;
    private final Buffer featureBuffer;
    private final HeapVector row;
    /** For each sign, the running sums of the even and of the odd rows of windows. */
    private final HeapVector[][] sums = new HeapVector[SIGNS.length][2];
    /** For each column of responses, its means by window row, sign and filter. */
    private final HeapVector[] columns;

    private final HeapVector windowColumn;

    /** @param layerWidth the features of all banks together */
    Pooling(BankGeometry geometry, int layerWidth, Precision precision) {
        this.geometry = geometry;
        squaredScale = 2 * geometry.bank().weight() * geometry.bank().weight() / layerWidth;
        filterCount = geometry.bank().filters();
        BankGeometry.Axis vertical = geometry.vertical();
        verticalWeights = Arrays.copyOf(vertical.createPoolingMatrix(), vertical.windowCount() + 1);
        verticalWeights[vertical.windowCount()] = new double[vertical.positionCount()];
        upperWindow = new int[vertical.positionCount()];
        for (int y = 0, window = 0; y < upperWindow.length; y++) {
            while (verticalWeights[window][y] == 0) {
                window++;
            }
            upperWindow[y] = window;
        }
        horizontalWeights = geometry.horizontal().createPoolingMatrix();
        responses = Matrix.allocate(precision, geometry.getPositionCount(), filterCount);
        features = Matrix.allocate(precision, 1, (int) geometry.getOutputCount());
        responseBuffer = HeapVector.asBuffer(responses);
        featureBuffer = HeapVector.asBuffer(features);
        columns = new HeapVector[geometry.horizontal().positionCount()];
        Arrays.setAll(
                columns, x -> HeapVector.createZeros(precision, features.getColumnCount() / horizontalWeights.length));
        windowColumn = HeapVector.createZeros(precision, features.getColumnCount() / horizontalWeights.length);
        row = HeapVector.createZeros(precision, columns.length * filterCount);
        for (HeapVector[] pair : sums) {
            Arrays.setAll(pair, parity -> HeapVector.createZeros(precision, columns.length * filterCount));
        }
    }

    /** Returns the buffer for the responses, with a row for each position and a column for each filter. */
    Matrix getResponses() {
        return responses;
    }

    /** Returns the features as one row, valid until the next call. */
    Matrix computeFeatures() {
        poolVertically();
        for (int window = 0; window < horizontalWeights.length; window++) {
            windowColumn.fill(0);
            for (int x = 0; x < columns.length; x++) {
                if (horizontalWeights[window][x] != 0) {
                    windowColumn.add(horizontalWeights[window][x], columns[x]);
                }
            }
            windowColumn.applyAffineSqrt(squaredScale, squaredScale * ROOT_FLOOR);
            windowColumn.writeTo(featureBuffer, getFeatureOffset(window, 0, 0));
        }
        return features;
    }

    private void poolVertically() {
        double threshold = geometry.bank().threshold();
        int finishedRowCount = 0;
        for (int y = 0; y < upperWindow.length; y++) {
            int upper = upperWindow[y];
            while (finishedRowCount < upper) {
                finishWindowRow(finishedRowCount++);
            }
            row.readFrom(responseBuffer, geometry.getRowStart(y) * filterCount);
            for (int signIndex = 0; signIndex < SIGNS.length; signIndex++) {
                HeapVector[] pair = sums[signIndex];
                row.addRectified(
                        SIGNS[signIndex],
                        threshold,
                        verticalWeights[upper][y],
                        pair[upper % 2],
                        verticalWeights[upper + 1][y],
                        pair[1 - upper % 2]);
            }
        }
        while (finishedRowCount < geometry.vertical().windowCount()) {
            finishWindowRow(finishedRowCount++);
        }
        for (HeapVector[] pair : sums) {
            // The row below the last has only weights of 0, but 0 · NaN would stay for the next image.
            pair[finishedRowCount % 2].fill(0);
        }
    }

    private void finishWindowRow(int windowRow) {
        for (int signIndex = 0; signIndex < SIGNS.length; signIndex++) {
            HeapVector sum = sums[signIndex][windowRow % 2];
            sum.scatterSegments(filterCount, columns, getFeatureOffset(0, windowRow, signIndex));
            sum.fill(0);
        }
    }

    private int getFeatureOffset(int windowColumn, int windowRow, int sign) {
        return ((windowColumn * geometry.vertical().windowCount() + windowRow) * SIGNS.length + sign) * filterCount;
    }

    /** Replaces the responses by their gradient, given that of the features. */
    void backward(double[] featureGradient) {
        double[] pooledGradient = computeFeatures().getRow(0);
        Arrays.setAll(pooledGradient, j -> featureGradient[j] * squaredScale / (2 * pooledGradient[j]));
        double[][][] windowGradients = new double[SIGNS.length][verticalWeights.length][columns.length * filterCount];
        for (int signIndex = 0; signIndex < SIGNS.length; signIndex++) {
            for (int windowRow = 0; windowRow < geometry.vertical().windowCount(); windowRow++) {
                unpoolHorizontally(pooledGradient, windowRow, signIndex, windowGradients[signIndex][windowRow]);
            }
        }
        for (int y = 0; y < upperWindow.length; y++) {
            int end = Math.min(responses.getRowCount(), geometry.getRowStart(y + 1));
            Matrix responseRow = responses
                    .sliceRows(geometry.getRowStart(y), end)
                    .reshape(1, (end - geometry.getRowStart(y)) * filterCount);
            responseRow.writeRow(0, computeResponseGradient(responseRow.getRow(0), y, windowGradients));
        }
    }

    private void unpoolHorizontally(double[] pooledGradient, int windowRow, int sign, double[] destination) {
        for (int window = 0; window < horizontalWeights.length; window++) {
            int first = getFeatureOffset(window, windowRow, sign);
            for (int x = 0; x < columns.length; x++) {
                for (int filter = 0; filter < filterCount && horizontalWeights[window][x] != 0; filter++) {
                    destination[x * filterCount + filter] +=
                            horizontalWeights[window][x] * pooledGradient[first + filter];
                }
            }
        }
    }

    private double[] computeResponseGradient(double[] responseRow, int y, double[][][] windowGradients) {
        double threshold = geometry.bank().threshold();
        int upper = upperWindow[y];
        double[] gradient = new double[responseRow.length];
        for (int signIndex = 0; signIndex < SIGNS.length; signIndex++) {
            double sign = SIGNS[signIndex];
            double[] above = windowGradients[signIndex][upper];
            double[] below = windowGradients[signIndex][upper + 1];
            for (int j = 0; j < above.length; j++) {
                double active = Math.max(0, Math.signum(sign * responseRow[j] - threshold));
                gradient[j] += active
                        * sign
                        * (verticalWeights[upper][y] * above[j] + verticalWeights[upper + 1][y] * below[j]);
            }
        }
        return gradient;
    }
}

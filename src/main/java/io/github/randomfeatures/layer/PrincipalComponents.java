package io.github.randomfeatures.layer;

import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.linalg.Blas;
import io.github.randomfeatures.linalg.FeatureMap;
import io.github.randomfeatures.linalg.Lapack;
import io.github.randomfeatures.linalg.Matrices;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Vectors;
import java.util.Arrays;

/** The leading principal components of centred rows, partly whitened. */
final class PrincipalComponents {
    /** The limit on the smaller of the row and column counts. The eigendecomposition's time grows with its cube. */
    private static final int MAX_ORDER = 8192;

    private static final int BLOCK_ROWS = 4096;
    /** Below this fraction of the largest eigenvalue, one that was summed in FLOAT is rounding error. */
    private static final double MIN_RELATIVE_VARIANCE = 1e-7;

    private PrincipalComponents() {}

    /**
     * Returns one direction in each row, divided by the fourth root of its variance; together they give unit RMS norm.
     * Directions beyond the data's rank are zero.
     */
    static double[][] compute(Iterable<Matrix> blocks, long rowCount, FeatureMap centring, int componentCount) {
        int columnCount = centring.getInputCount();
        Checks.require(
                Math.min(rowCount, columnCount) <= MAX_ORDER,
                "principal components are limited to %,d rows or columns, but the input has %,d and %,d; leave them out",
                MAX_ORDER,
                rowCount,
                columnCount);
        try (Matrix axes = Matrix.allocateDoubles((int) Math.min(componentCount, rowCount), columnCount)) {
            double[] variances = rowCount < columnCount
                    ? decomposeRowGram(blocks, (int) rowCount, centring, axes)
                    : decomposeCovariance(blocks, rowCount, centring, axes);
            int last = variances.length - 1;
            double floor = MIN_RELATIVE_VARIANCE * variances[last];
            double squaredNorm = Arrays.stream(variances)
                    .filter(variance -> variance > floor)
                    .map(Math::sqrt)
                    .sum();
            double[][] directions = new double[componentCount][columnCount];
            for (int k = 0; k <= last && variances[last - k] > floor; k++) {
                double[] axis = axes.getRow(last - k);
                double length = 1 / Math.sqrt(Math.sqrt(variances[last - k]) * squaredNorm);
                // LAPACK's signs depend on rounding, and would change the output of the random layer above.
                directions[k] = Vectors.scale(Math.copySign(length / Vectors.norm(axis), computeSignedSum(axis)), axis);
            }
            return directions;
        }
    }

    /**
     * Each eigenvector of the rows' Gram matrix gives an axis as a combination of rows. Returns the variances,
     * ascending.
     */
    private static double[] decomposeRowGram(Iterable<Matrix> blocks, int rowCount, FeatureMap centring, Matrix axes) {
        try (Matrix centred = Matrix.allocateDoubles(rowCount, axes.getColumnCount());
                Matrix rowCoefficients = Matrix.allocateDoubles(axes.getRowCount(), rowCount)) {
            int copiedRowCount = 0;
            for (Matrix block : blocks) {
                try (Matrix blockResult = centring.computeFeatures(block)) {
                    centred.sliceRows(copiedRowCount, copiedRowCount + blockResult.getRowCount())
                            .assign(blockResult);
                }
                copiedRowCount += block.getRowCount();
            }
            try (Matrix gram = Matrices.computeSmallerGram(1.0 / rowCount, centred)) {
                double[] variances = Lapack.computeLeadingEigenvectors(gram, rowCoefficients);
                Blas.multiply(rowCoefficients, centred, axes);
                return variances;
            }
        }
    }

    /** The coefficients are unequal, since symmetric data has directions whose plain sum is zero. */
    private static double computeSignedSum(double[] direction) {
        double sum = 0;
        for (int j = 0; j < direction.length; j++) {
            sum += direction[j] * Math.sqrt(j + 1.0);
        }
        return sum;
    }

    private static double[] decomposeCovariance(
            Iterable<Matrix> blocks, long rowCount, FeatureMap centring, Matrix axes) {
        int columnCount = axes.getColumnCount();
        try (Matrix covariance = Matrix.allocateDoubles(columnCount, columnCount)) {
            for (Matrix block : blocks) {
                try (Matrix buffer = Matrix.allocate(
                                block.getPrecision(), Math.min(BLOCK_ROWS, block.getRowCount()), columnCount);
                        Matrix blockResult = Matrix.allocate(block.getPrecision(), columnCount, columnCount)) {
                    for (int startIndex = 0; startIndex < block.getRowCount(); startIndex += BLOCK_ROWS) {
                        Matrix centred = buffer.sliceRows(0, Math.min(BLOCK_ROWS, block.getRowCount() - startIndex));
                        centring.forward(block.sliceRows(startIndex, startIndex + centred.getRowCount()), centred);
                        Blas.addColumnGram(1 / (double) rowCount, centred, 0, blockResult);
                        covariance.add(blockResult);
                    }
                }
            }
            return Lapack.computeLeadingEigenvectors(covariance, axes);
        }
    }
}

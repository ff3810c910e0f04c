package io.github.randomfeatures.theory;

import io.github.randomfeatures.data.Labels;
import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.internal.dl4j.NdArrays;
import io.github.randomfeatures.linalg.Blas;
import io.github.randomfeatures.linalg.Lapack;
import io.github.randomfeatures.linalg.Matrices;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Precision;
import io.github.randomfeatures.linalg.Vectors;
import java.util.Arrays;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;

/** Double-precision row operations that the measurements in this package share. The caller closes returned matrices. */
final class RowMatrices {
    /** The block size for computations over all pairs of rows. */
    static final int BLOCK_ROW_COUNT = 256;
    /** A squared distance below this fraction of a squared norm is recomputed, because of cancellation. */
    private static final double CANCELLATION_THRESHOLD = 1e-6;

    private RowMatrices() {}

    static Matrix copyAsDouble(INDArray features) {
        Matrix rows = NdArrays.asMatrix(features);
        Matrices.requireFinite("features", rows);
        return rows.copy(Precision.DOUBLE);
    }

    /** Returns the row indices of the lower class and of the higher class. Requires exactly two classes. */
    static int[][] findRowIndicesByClass(DataSet data) {
        int[] classes = Labels.classes(data);
        int[] presentClasses = Arrays.stream(classes).distinct().sorted().toArray();
        Checks.require(
                presentClasses.length == 2,
                "expected rows of two classes, but data has rows of %d",
                presentClasses.length);
        return new int[][] {
            Labels.findRowIndices(classes, presentClasses[0]), Labels.findRowIndices(classes, presentClasses[1])
        };
    }

    /** Returns the squared distances, indexed by row of {@code rows} and then by row of {@code otherRows}. */
    static double[][] computeSquaredDistances(Matrix rows, Matrix otherRows, double[] otherSquaredNorms) {
        double[][] squaredDistances = Matrices.multiplyTransposed(rows, otherRows);
        for (int i = 0; i < squaredDistances.length; i++) {
            double squaredNorm = Blas.dot(rows, i, rows, i);
            for (int j = 0; j < otherSquaredNorms.length; j++) {
                squaredDistances[i][j] = squaredNorm + otherSquaredNorms[j] - 2 * squaredDistances[i][j];
                if (squaredDistances[i][j] < CANCELLATION_THRESHOLD * squaredNorm) {
                    squaredDistances[i][j] = Math.pow(Vectors.distance(rows.getRow(i), otherRows.getRow(j)), 2);
                }
            }
        }
        return squaredDistances;
    }

    /**
     * Returns the rows in an orthonormal basis with at most as many columns as rows. Gaussian weights are
     * rotation-invariant, so the distribution of the features is unchanged.
     */
    static Matrix projectOntoRowSpan(INDArray features) {
        Matrix rows = copyAsDouble(features);
        if (rows.getColumnCount() <= rows.getRowCount()) {
            return rows;
        }
        try (rows;
                Matrix gram = Matrices.computeSmallerGram(1, rows)) {
            return Lapack.factorGram(gram);
        }
    }
}

package io.github.randomfeatures.limits;

import io.github.randomfeatures.linalg.Blas;
import io.github.randomfeatures.linalg.Lapack;
import io.github.randomfeatures.linalg.Matrices;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Precision;
import java.util.Arrays;

/**
 * The principal axes of the rows of a matrix, without centring.
 *
 * @param eigenvalues all eigenvalues of the smaller Gram matrix, in ascending order
 * @param vectors one unit row for each eigenvalue that exceeds the rounding tolerance, in the same order
 */
record PrincipalAxes(double[] eigenvalues, Matrix vectors) implements AutoCloseable {
    private static final double RELATIVE_EIGENVALUE_TOLERANCE = 1e-12;

    /** Computes the eigenvectors of {@code factor} · rowsᵀ rows. */
    static PrincipalAxes computeAxes(double factor, Matrix rows) {
        boolean isWide = rows.getRowCount() < rows.getColumnCount();
        try (Matrix gram = Matrices.computeSmallerGram(factor, rows)) {
            double[] eigenvalues = Lapack.computeEigenvectors(gram);
            double threshold = RELATIVE_EIGENVALUE_TOLERANCE
                    * Arrays.stream(eigenvalues).max().orElse(0);
            int droppedCount = (int) Arrays.stream(eigenvalues)
                    .filter(value -> value <= threshold)
                    .count();
            Matrix retained = gram.sliceRows(droppedCount, gram.getRowCount());
            if (!isWide) {
                return new PrincipalAxes(eigenvalues, retained.copy(Precision.DOUBLE));
            }
            RowScaling.scaleRows(retained, i -> Math.sqrt(factor / eigenvalues[droppedCount + i]));
            Matrix vectors = Matrix.allocateDoubles(retained.getRowCount(), rows.getColumnCount());
            Blas.multiply(retained, rows, vectors);
            return new PrincipalAxes(eigenvalues, vectors);
        }
    }

    /** Returns the eigenvalue of each row of {@link #vectors}. */
    double[] getVariances() {
        return Arrays.copyOfRange(eigenvalues, eigenvalues.length - vectors.getRowCount(), eigenvalues.length);
    }

    @Override
    public void close() {
        vectors.close();
    }
}

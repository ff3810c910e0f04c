package io.github.randomfeatures.linalg;

import io.github.randomfeatures.internal.Checks;
import java.util.Arrays;

/** Operations on whole matrices. The caller must close each returned matrix. */
public final class Matrices {
    private static final int TRANSPOSE_BLOCK_ROWS = 64;

    private Matrices() {}

    public static Matrix transpose(Matrix matrix) {
        Matrix result = Matrix.allocate(matrix.getPrecision(), matrix.getColumnCount(), matrix.getRowCount());
        for (int startIndex = 0; startIndex < matrix.getRowCount(); startIndex += TRANSPOSE_BLOCK_ROWS) {
            int endIndex = Math.min(matrix.getRowCount(), startIndex + TRANSPOSE_BLOCK_ROWS);
            double[][] band = matrix.sliceRows(startIndex, endIndex).toArrays();
            Matrix target = result.sliceColumns(startIndex, endIndex);
            double[] column = new double[band.length];
            for (int j = 0; j < matrix.getColumnCount(); j++) {
                for (int i = 0; i < band.length; i++) {
                    column[i] = band[i][j];
                }
                target.writeRow(j, column);
            }
        }
        return result;
    }

    /** Returns factor · a bᵀ. */
    public static Matrix multiplyTransposed(double factor, Matrix a, Matrix b) {
        Matrix products = Matrix.allocate(a.getPrecision(), a.getRowCount(), b.getRowCount());
        Blas.gemm(factor, a, false, b, true, 0, products);
        return products;
    }

    /** Returns a bᵀ as heap arrays. */
    public static double[][] multiplyTransposed(Matrix a, Matrix b) {
        try (Matrix products = multiplyTransposed(1, a, b)) {
            return products.toArrays();
        }
    }

    /** Returns the lower triangle of factor · rowsᵀ rows or of factor · rows rowsᵀ, whichever is smaller. */
    public static Matrix computeSmallerGram(double factor, Matrix rows) {
        int size = Math.min(rows.getRowCount(), rows.getColumnCount());
        Matrix gram = Matrix.allocate(rows.getPrecision(), size, size);
        if (rows.getRowCount() < rows.getColumnCount()) {
            Blas.addRowGram(factor, rows, 0, gram);
        } else {
            Blas.addColumnGram(factor, rows, 0, gram);
        }
        return gram;
    }

    public static double[] computeSquaredNorms(Matrix rows) {
        double[] squaredNorms = new double[rows.getRowCount()];
        Arrays.setAll(squaredNorms, i -> Blas.dot(rows, i, rows, i));
        return squaredNorms;
    }

    /** Divides all rows by the maximum row norm. */
    public static void scaleIntoUnitBall(Matrix rows) {
        double maxSquaredNorm = Arrays.stream(computeSquaredNorms(rows)).max().orElse(0);
        if (maxSquaredNorm > 0) {
            Blas.scale(1 / Math.sqrt(maxSquaredNorm), rows);
        }
    }

    /** Rejects NaN and infinity. The message gives the 1-based row and column of the first such element. */
    public static void requireFinite(String name, Matrix values) {
        requireFinite(name, values, false);
    }

    /** As {@link #requireFinite(String, Matrix)}, but accepts NaN if {@code allowsNaN}. */
    public static void requireFinite(String name, Matrix values, boolean allowsNaN) {
        for (int i = 0; i < values.getRowCount(); i++) {
            // A finite squared norm implies finite elements, so only the other rows are inspected.
            if (!Double.isFinite(Blas.dot(values, i, values, i))) {
                double[] row = values.getRow(i);
                for (int j = 0; j < row.length; j++) {
                    if (allowsNaN ? Double.isInfinite(row[j]) : !Double.isFinite(row[j])) {
                        throw Checks.createException("%s: row %d, column %d is %s", name, i + 1, j + 1, row[j]);
                    }
                }
            }
        }
    }
}

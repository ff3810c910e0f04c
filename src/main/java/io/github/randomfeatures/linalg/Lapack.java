package io.github.randomfeatures.linalg;

import static org.bytedeco.openblas.global.openblas.LAPACKE_dpotrf_work;
import static org.bytedeco.openblas.global.openblas.LAPACKE_dpstrf_work;
import static org.bytedeco.openblas.global.openblas.LAPACKE_dsyevd;
import static org.bytedeco.openblas.global.openblas.LAPACKE_dsyevr;
import static org.bytedeco.openblas.global.openblas.LAPACKE_spotrf_work;
import static org.bytedeco.openblas.global.openblas.LAPACK_COL_MAJOR;
import static org.bytedeco.openblas.global.openblas_nolapack.CblasLower;
import static org.bytedeco.openblas.global.openblas_nolapack.CblasNonUnit;
import static org.bytedeco.openblas.global.openblas_nolapack.CblasRight;
import static org.bytedeco.openblas.global.openblas_nolapack.CblasRowMajor;
import static org.bytedeco.openblas.global.openblas_nolapack.cblas_dtrsm;
import static org.bytedeco.openblas.global.openblas_nolapack.cblas_dtrsv;
import static org.bytedeco.openblas.global.openblas_nolapack.cblas_strsm;

import java.util.stream.IntStream;
import org.bytedeco.javacpp.IntPointer;

/**
 * Factorises symmetric matrices, of which only the lower triangle is read.
 *
 * <p>A row-major lower triangle has the layout of LAPACK's column-major upper triangle, so no transposition is needed.
 */
public final class Lapack {
    private static final byte UPPER = 'U';
    private static final int PANEL_SIZE = 256;

    private Lapack() {}

    /**
     * Overwrites the lower triangle of {@code a} with L, where a = L Lᵀ.
     *
     * @return false if {@code a} is not positive definite, in which case its contents are undefined
     */
    public static boolean factorCholesky(Matrix a) {
        Blas.requireCompatible(a.getRowCount() == a.getColumnCount(), a, a, a);
        int n = a.getRowCount();
        // The blocked algorithm runs on the threads of Parallel and can be cancelled between panels.
        for (int startIndex = 0; startIndex < n; startIndex += PANEL_SIZE) {
            int endIndex = Math.min(n, startIndex + PANEL_SIZE);
            Matrix diagonalBlock = a.sliceRows(startIndex, endIndex).sliceColumns(startIndex, endIndex);
            int status = Parallel.runSingleThreaded(() -> a.getPrecision() == Precision.FLOAT
                    ? LAPACKE_spotrf_work(
                            LAPACK_COL_MAJOR,
                            UPPER,
                            diagonalBlock.getRowCount(),
                            diagonalBlock.getFloatPointer(0),
                            diagonalBlock.getStride())
                    : LAPACKE_dpotrf_work(
                            LAPACK_COL_MAJOR,
                            UPPER,
                            diagonalBlock.getRowCount(),
                            diagonalBlock.getDoublePointer(0),
                            diagonalBlock.getStride()));
            if (status != 0 || Double.isNaN(a.get(endIndex - 1, endIndex - 1))) {
                return false;
            }
            Matrix subdiagonalPanel = a.sliceRows(endIndex, n).sliceColumns(startIndex, endIndex);
            solveTriangular(diagonalBlock, false, subdiagonalPanel);
            Blas.addRowGram(-1, subdiagonalPanel, 1, a.sliceRows(endIndex, n).sliceColumns(endIndex, n));
        }
        return true;
    }

    /** Replaces each row r of {@code rows} by the x with L Lᵀ x = r. */
    public static void solveCholesky(Matrix lower, Matrix rows) {
        solveTriangular(lower, false, rows);
        solveTriangular(lower, true, rows);
    }

    /** Replaces each row r of {@code rows} by the x with L x = r, or with Lᵀ x = r if {@code transpose}. */
    public static void solveTriangular(Matrix lower, boolean transpose, Matrix rows) {
        int n = lower.getRowCount();
        Blas.requireCompatible(lower.getColumnCount() == n && rows.getColumnCount() == n, lower, rows, rows);
        if (n == 0) {
            return;
        }
        Parallel.forEachPartition(
                rows.getRowCount(), ((long) n * n * rows.getRowCount()) >> 23, (startIndex, endIndex) -> {
                    if (lower.getPrecision() == Precision.FLOAT) {
                        cblas_strsm(
                                CblasRowMajor,
                                CblasRight,
                                CblasLower,
                                Blas.toTransposeFlag(!transpose),
                                CblasNonUnit,
                                endIndex - startIndex,
                                n,
                                1,
                                lower.getFloatPointer(0),
                                lower.getStride(),
                                rows.getFloatPointer(startIndex),
                                rows.getStride());
                    } else if (endIndex - startIndex == 1) {
                        cblas_dtrsv(
                                CblasRowMajor,
                                CblasLower,
                                Blas.toTransposeFlag(transpose),
                                CblasNonUnit,
                                n,
                                lower.getDoublePointer(0),
                                lower.getStride(),
                                rows.getDoublePointer(startIndex),
                                1);
                    } else {
                        cblas_dtrsm(
                                CblasRowMajor,
                                CblasRight,
                                CblasLower,
                                Blas.toTransposeFlag(!transpose),
                                CblasNonUnit,
                                endIndex - startIndex,
                                n,
                                1,
                                lower.getDoublePointer(0),
                                lower.getStride(),
                                rows.getDoublePointer(startIndex),
                                rows.getStride());
                    }
                    Blas.keepReachable(lower, rows, rows);
                });
    }

    /**
     * Returns a matrix R with R Rᵀ = a, by pivoted Cholesky factorisation. R has one column per pivot above the
     * rounding tolerance, or a single zero column. The caller must close it.
     *
     * @param a a positive semidefinite DOUBLE matrix, which is overwritten
     */
    public static Matrix factorGram(Matrix a) {
        int n = a.getRowCount();
        Blas.requireCompatible(n > 0 && a.getColumnCount() == n && a.getPrecision() == Precision.DOUBLE, a, a, a);
        double maxDiagonal =
                IntStream.range(0, n).mapToDouble(i -> a.get(i, i)).max().orElseThrow();
        double pivotTolerance = Math.max(n, 512) * Math.ulp(maxDiagonal);
        try (IntPointer pivotOrder = new IntPointer(n);
                IntPointer rank = new IntPointer(1);
                Matrix workspace = Matrix.allocateDoubles(2, n)) {
            Parallel.runSingleThreaded(() -> LAPACKE_dpstrf_work(
                    LAPACK_COL_MAJOR,
                    UPPER,
                    n,
                    a.getDoublePointer(0),
                    a.getStride(),
                    pivotOrder,
                    rank,
                    pivotTolerance,
                    workspace.getDoublePointer(0)));
            Matrix rows = Matrix.allocateDoubles(n, Math.max(1, rank.get()));
            for (int i = 0; i < n && rank.get() > 0; i++) {
                int nonzeroCount = Math.min(i + 1, rank.get());
                rows.sliceColumns(0, nonzeroCount).assignRow(pivotOrder.get(i) - 1, a.sliceColumns(0, nonzeroCount), i);
            }
            return rows;
        }
    }

    /**
     * Overwrites the rows of the DOUBLE matrix {@code a} with its eigenvectors, and returns the eigenvalues in
     * ascending order.
     */
    public static double[] computeEigenvectors(Matrix a) {
        return decomposeSymmetric(a, (byte) 'V');
    }

    /**
     * Returns the largest eigenvalues of the DOUBLE matrix {@code a} in ascending order, and overwrites {@code a}.
     *
     * @param vectors receives one eigenvector per row; its row count is the number of eigenvalues to compute
     */
    public static double[] computeLeadingEigenvectors(Matrix a, Matrix vectors) {
        int n = a.getRowCount();
        int vectorCount = vectors.getRowCount();
        boolean isSquareDouble = a.getColumnCount() == n && a.getPrecision() == Precision.DOUBLE;
        Blas.requireCompatible(
                isSquareDouble && vectors.getColumnCount() == n && vectorCount > 0 && vectorCount <= n,
                a,
                vectors,
                vectors);
        try (Matrix values = Matrix.allocateDoubles(1, n);
                IntPointer foundCount = new IntPointer(1);
                IntPointer supports = new IntPointer(2L * n)) {
            int status = Parallel.runSingleThreaded(() -> LAPACKE_dsyevr(
                    LAPACK_COL_MAJOR,
                    (byte) 'V',
                    (byte) 'I',
                    UPPER,
                    n,
                    a.getDoublePointer(0),
                    a.getStride(),
                    0,
                    0,
                    n - vectorCount + 1,
                    n,
                    0,
                    foundCount,
                    values.getDoublePointer(0),
                    vectors.getDoublePointer(0),
                    vectors.getStride(),
                    supports));
            Blas.keepReachable(a, vectors, values);
            if (status != 0 || foundCount.get() != vectorCount) {
                throw new ArithmeticException("eigendecomposition of " + a + " failed with LAPACK status " + status);
            }
            return values.sliceColumns(0, vectorCount).getRow(0);
        }
    }

    /** Returns the eigenvalues of the DOUBLE matrix {@code a} in ascending order, and overwrites {@code a}. */
    public static double[] computeEigenvalues(Matrix a) {
        return decomposeSymmetric(a, (byte) 'N');
    }

    private static double[] decomposeSymmetric(Matrix a, byte job) {
        Blas.requireCompatible(a.getRowCount() == a.getColumnCount() && a.getPrecision() == Precision.DOUBLE, a, a, a);
        if (a.getRowCount() == 0) {
            return new double[0];
        }
        try (Matrix values = Matrix.allocateDoubles(1, a.getRowCount())) {
            int status = Parallel.runSingleThreaded(() -> LAPACKE_dsyevd(
                    LAPACK_COL_MAJOR,
                    job,
                    UPPER,
                    a.getRowCount(),
                    a.getDoublePointer(0),
                    a.getStride(),
                    values.getDoublePointer(0)));
            if (status != 0) {
                throw new ArithmeticException("eigendecomposition of " + a + " failed with LAPACK status " + status);
            }
            return values.getRow(0);
        }
    }
}

package io.github.randomfeatures.linalg;

import static org.bytedeco.openblas.global.openblas_nolapack.CblasLower;
import static org.bytedeco.openblas.global.openblas_nolapack.CblasNoTrans;
import static org.bytedeco.openblas.global.openblas_nolapack.CblasRowMajor;
import static org.bytedeco.openblas.global.openblas_nolapack.CblasTrans;
import static org.bytedeco.openblas.global.openblas_nolapack.blas_get_num_threads;
import static org.bytedeco.openblas.global.openblas_nolapack.blas_set_num_threads;
import static org.bytedeco.openblas.global.openblas_nolapack.cblas_daxpy;
import static org.bytedeco.openblas.global.openblas_nolapack.cblas_ddot;
import static org.bytedeco.openblas.global.openblas_nolapack.cblas_dgemm;
import static org.bytedeco.openblas.global.openblas_nolapack.cblas_dgemv;
import static org.bytedeco.openblas.global.openblas_nolapack.cblas_dscal;
import static org.bytedeco.openblas.global.openblas_nolapack.cblas_dsyrk;
import static org.bytedeco.openblas.global.openblas_nolapack.cblas_saxpy;
import static org.bytedeco.openblas.global.openblas_nolapack.cblas_sdot;
import static org.bytedeco.openblas.global.openblas_nolapack.cblas_sgemm;
import static org.bytedeco.openblas.global.openblas_nolapack.cblas_sgemv;
import static org.bytedeco.openblas.global.openblas_nolapack.cblas_sscal;
import static org.bytedeco.openblas.global.openblas_nolapack.cblas_ssyrk;

import java.lang.ref.Reference;
import java.util.function.IntConsumer;
import java.util.function.IntSupplier;
import org.bytedeco.javacpp.IntPointer;
import org.bytedeco.javacpp.Loader;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.openblas.global.openblas_nolapack;
import org.bytedeco.openblas.presets.openblas_nolapack.SetNumThreads;

/**
 * Computes products of {@link Matrix} operands of equal precision with OpenBLAS.
 *
 * <p>Large products use all cores, unless the caller is a {@link Parallel} task. They run on the threads of {@link
 * Parallel}, because idle OpenBLAS workers spin and would slow the Java loops that follow each product.
 */
public final class Blas {
    /** The number of multiply-adds below which an additional thread costs more than it saves. */
    private static final long MIN_OPERATIONS_PER_THREAD = 1 << 22;
    /** OpenBLAS does not start threads for a product with fewer multiply-adds. */
    private static final long MIN_THREADED_OPERATIONS = 1 << 13;

    private static int singleThreadedScopeCount;
    private static int savedThreadCount;

    private static final IntConsumer SET_THREADS;
    private static final IntSupplier GET_THREADS;

    static {
        Loader.load(openblas_nolapack.class);
        // JavaCPP's own setter searches the file system on every call, which takes longer than most loops do.
        Pointer function = Loader.addressof("openblas_set_num_threads");
        SET_THREADS =
                function == null ? count -> blas_set_num_threads(count) : new SetNumThreads() {}.put(function)::call;
        // JavaCPP's getter returns only what its own setter stored, so read the variable behind
        // openblas_get_num_threads.
        Pointer variable = Loader.addressof("blas_cpu_number");
        GET_THREADS = variable == null ? () -> blas_get_num_threads() : new IntPointer(variable)::get;
    }

    private Blas() {}

    /** Triggers the static initialiser, which loads the native libraries. */
    static void loadNativeLibraries() {}

    /** Computes c = a b. */
    public static void multiply(Matrix a, Matrix b, Matrix c) {
        gemm(1, a, false, b, false, 0, c);
    }

    /** Computes c = a bᵀ, the inner products of the rows of {@code a} with the rows of {@code b}. */
    public static void multiplyTransposed(Matrix a, Matrix b, Matrix c) {
        gemm(1, a, false, b, true, 0, c);
    }

    /** Computes c = alpha op(a) op(b) + beta c, where op transposes its operand if the corresponding flag is set. */
    public static void gemm(
            double alpha, Matrix a, boolean transposeA, Matrix b, boolean transposeB, double beta, Matrix c) {
        int innerDimension = transposeA ? a.getRowCount() : a.getColumnCount();
        requireCompatible(
                c.getRowCount() == (transposeA ? a.getColumnCount() : a.getRowCount())
                        && c.getColumnCount() == (transposeB ? b.getRowCount() : b.getColumnCount())
                        && innerDimension == (transposeB ? b.getColumnCount() : b.getRowCount()),
                a,
                b,
                c);
        long operationCount = (long) c.getRowCount() * c.getColumnCount() * innerDimension;
        if (operationCount == 0) {
            scale(beta, c);
        } else if (operationCount < MIN_THREADED_OPERATIONS) {
            gemmOnCurrentThread(alpha, a, transposeA, b, transposeB, beta, c);
        } else if (c.getRowCount() >= c.getColumnCount()) {
            Parallel.forEachPartition(
                    c.getRowCount(), operationCount / MIN_OPERATIONS_PER_THREAD, (startIndex, endIndex) -> {
                        Matrix slice =
                                transposeA ? a.sliceColumns(startIndex, endIndex) : a.sliceRows(startIndex, endIndex);
                        gemmOnCurrentThread(
                                alpha, slice, transposeA, b, transposeB, beta, c.sliceRows(startIndex, endIndex));
                    });
        } else {
            // A single-row product is limited by memory bandwidth, so it benefits from threads at a smaller size.
            Parallel.forEachPartition(
                    c.getColumnCount(),
                    (c.getRowCount() == 1 ? 8 : 1) * operationCount / MIN_OPERATIONS_PER_THREAD,
                    (startIndex, endIndex) -> {
                        Matrix slice =
                                transposeB ? b.sliceRows(startIndex, endIndex) : b.sliceColumns(startIndex, endIndex);
                        gemmOnCurrentThread(
                                alpha, a, transposeA, slice, transposeB, beta, c.sliceColumns(startIndex, endIndex));
                    });
        }
    }

    /** Computes the lower triangle of c = alpha aᵀa + beta c. The upper triangle is not modified. */
    public static void addColumnGram(double alpha, Matrix a, double beta, Matrix c) {
        addGram(alpha, a, true, beta, c);
    }

    /** Computes the lower triangle of c = alpha a aᵀ + beta c. The upper triangle is not modified. */
    public static void addRowGram(double alpha, Matrix a, double beta, Matrix c) {
        addGram(alpha, a, false, beta, c);
    }

    /** Returns the inner product of row {@code i} of {@code a} and row {@code j} of {@code b}, in their precision. */
    public static double dot(Matrix a, int i, Matrix b, int j) {
        requireCompatible(a.getColumnCount() == b.getColumnCount(), a, b, b);
        double product = a.getPrecision() == Precision.FLOAT
                ? cblas_sdot(a.getColumnCount(), a.getFloatPointer(i), 1, b.getFloatPointer(j), 1)
                : cblas_ddot(a.getColumnCount(), a.getDoublePointer(i), 1, b.getDoublePointer(j), 1);
        keepReachable(a, b, b);
        return product;
    }

    /** Adds alpha times row i of a to row j of b. */
    public static void axpy(double alpha, Matrix a, int i, Matrix b, int j) {
        requireCompatible(a.getColumnCount() == b.getColumnCount(), a, b, b);
        if (a.getPrecision() == Precision.FLOAT) {
            cblas_saxpy(a.getColumnCount(), (float) alpha, a.getFloatPointer(i), 1, b.getFloatPointer(j), 1);
        } else {
            cblas_daxpy(a.getColumnCount(), alpha, a.getDoublePointer(i), 1, b.getDoublePointer(j), 1);
        }
        keepReachable(a, b, b);
    }

    /** Multiplies every element of {@code a} by {@code factor}. A factor of 0 also sets NaN elements to 0. */
    public static void scale(double factor, Matrix a) {
        if (factor == 0) {
            a.clear();
            return;
        }
        for (int i = 0; i < a.getRowCount(); i++) {
            if (a.getPrecision() == Precision.FLOAT) {
                cblas_sscal(a.getColumnCount(), (float) factor, a.getFloatPointer(i), 1);
            } else {
                cblas_dscal(a.getColumnCount(), factor, a.getDoublePointer(i), 1);
            }
        }
        keepReachable(a, a, a);
    }

    private static void gemmOnCurrentThread(
            double alpha, Matrix a, boolean transposeA, Matrix b, boolean transposeB, double beta, Matrix c) {
        int m = c.getRowCount();
        int n = c.getColumnCount();
        int k = transposeA ? a.getRowCount() : a.getColumnCount();
        // gemm would first copy the whole of the large operand, which costs more than a product with one vector.
        if (m == 1) {
            gemv(alpha, b, !transposeB, a, transposeA ? a.getStride() : 1, beta, c, 1);
        } else if (n == 1) {
            gemv(alpha, a, transposeA, b, transposeB ? 1 : b.getStride(), beta, c, c.getStride());
        } else if (c.getPrecision() == Precision.FLOAT) {
            cblas_sgemm(
                    CblasRowMajor,
                    toTransposeFlag(transposeA),
                    toTransposeFlag(transposeB),
                    m,
                    n,
                    k,
                    (float) alpha,
                    a.getFloatPointer(0),
                    a.getStride(),
                    b.getFloatPointer(0),
                    b.getStride(),
                    (float) beta,
                    c.getFloatPointer(0),
                    c.getStride());
        } else {
            cblas_dgemm(
                    CblasRowMajor,
                    toTransposeFlag(transposeA),
                    toTransposeFlag(transposeB),
                    m,
                    n,
                    k,
                    alpha,
                    a.getDoublePointer(0),
                    a.getStride(),
                    b.getDoublePointer(0),
                    b.getStride(),
                    beta,
                    c.getDoublePointer(0),
                    c.getStride());
        }
        keepReachable(a, b, c);
    }

    private static void gemv(
            double alpha, Matrix a, boolean transpose, Matrix x, int xStride, double beta, Matrix y, int yStride) {
        if (beta == 0) {
            y.clear();
        }
        if (a.getPrecision() == Precision.FLOAT) {
            cblas_sgemv(
                    CblasRowMajor,
                    toTransposeFlag(transpose),
                    a.getRowCount(),
                    a.getColumnCount(),
                    (float) alpha,
                    a.getFloatPointer(0),
                    a.getStride(),
                    x.getFloatPointer(0),
                    xStride,
                    (float) beta,
                    y.getFloatPointer(0),
                    yStride);
        } else {
            cblas_dgemv(
                    CblasRowMajor,
                    toTransposeFlag(transpose),
                    a.getRowCount(),
                    a.getColumnCount(),
                    alpha,
                    a.getDoublePointer(0),
                    a.getStride(),
                    x.getDoublePointer(0),
                    xStride,
                    beta,
                    y.getDoublePointer(0),
                    yStride);
        }
    }

    private static void addGram(double alpha, Matrix a, boolean ofColumns, double beta, Matrix c) {
        int n = ofColumns ? a.getColumnCount() : a.getRowCount();
        int innerDimension = ofColumns ? a.getRowCount() : a.getColumnCount();
        requireCompatible(c.getRowCount() == n && c.getColumnCount() == n, a, a, c);
        if (n == 0 || innerDimension == 0) {
            scale(beta, c);
            return;
        }
        int bandCount = (int) Math.max(
                1,
                Math.min(Parallel.getThreadCount(), (long) n * n * innerDimension / (2 * MIN_OPERATIONS_PER_THREAD)));
        Parallel.forEach(bandCount, band -> {
            // Square roots give each band of the triangle the same area.
            int startIndex = (int) Math.round(n * Math.sqrt((double) band / bandCount));
            int endIndex = (int) Math.round(n * Math.sqrt((band + 1.0) / bandCount));
            if (startIndex == endIndex) {
                return;
            }
            Matrix slice = ofColumns ? a.sliceColumns(startIndex, endIndex) : a.sliceRows(startIndex, endIndex);
            Matrix precedingSlice = ofColumns ? a.sliceColumns(0, startIndex) : a.sliceRows(0, startIndex);
            gemm(
                    alpha,
                    slice,
                    ofColumns,
                    precedingSlice,
                    !ofColumns,
                    beta,
                    c.sliceRows(startIndex, endIndex).sliceColumns(0, startIndex));
            Matrix diagonalBlock = c.sliceRows(startIndex, endIndex).sliceColumns(startIndex, endIndex);
            if (c.getPrecision() == Precision.FLOAT) {
                cblas_ssyrk(
                        CblasRowMajor,
                        CblasLower,
                        toTransposeFlag(ofColumns),
                        endIndex - startIndex,
                        innerDimension,
                        (float) alpha,
                        slice.getFloatPointer(0),
                        slice.getStride(),
                        (float) beta,
                        diagonalBlock.getFloatPointer(0),
                        diagonalBlock.getStride());
            } else {
                cblas_dsyrk(
                        CblasRowMajor,
                        CblasLower,
                        toTransposeFlag(ofColumns),
                        endIndex - startIndex,
                        innerDimension,
                        alpha,
                        slice.getDoublePointer(0),
                        slice.getStride(),
                        beta,
                        diagonalBlock.getDoublePointer(0),
                        diagonalBlock.getStride());
            }
            keepReachable(a, a, c);
        });
    }

    /** Sets the process-wide OpenBLAS thread count to 1 until the matching {@link #leaveSingleThreaded}. */
    static synchronized void enterSingleThreaded() {
        if (singleThreadedScopeCount++ == 0) {
            int current = GET_THREADS.getAsInt();
            savedThreadCount = current > 0 ? current : Runtime.getRuntime().availableProcessors();
            SET_THREADS.accept(1);
        }
    }

    static synchronized void leaveSingleThreaded() {
        if (--singleThreadedScopeCount == 0) {
            SET_THREADS.accept(savedThreadCount);
        }
    }

    static int toTransposeFlag(boolean transpose) {
        return transpose ? CblasTrans : CblasNoTrans;
    }

    /** Validates operands before a native call, which would otherwise access memory out of bounds. */
    static void requireCompatible(boolean shapesMatch, Matrix a, Matrix b, Matrix c) {
        if (!shapesMatch || a.getPrecision() != b.getPrecision() || a.getPrecision() != c.getPrecision()) {
            throw new IllegalArgumentException(
                    "operands have incompatible shapes or precisions: " + a + ", " + b + ", " + c);
        }
    }

    static void keepReachable(Matrix a, Matrix b, Matrix c) {
        Reference.reachabilityFence(a);
        Reference.reachabilityFence(b);
        Reference.reachabilityFence(c);
    }
}

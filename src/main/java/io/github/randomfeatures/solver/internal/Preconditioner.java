package io.github.randomfeatures.solver.internal;

import io.github.randomfeatures.linalg.Blas;
import io.github.randomfeatures.linalg.Lapack;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Parallel;
import io.github.randomfeatures.linalg.Precision;
import io.github.randomfeatures.linalg.Vectors;
import io.github.randomfeatures.solver.Loss;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Approximates each inverse Hessian by a Cholesky factor within a {@link Basis} and by a scalar on its complement. */
final class Preconditioner implements AutoCloseable {
    private static final int GATHER_BUFFER_ROWS = 512;
    private static final int SAMPLED_ROWS_PER_DIMENSION = 16;
    private static final double MIN_SAMPLING_OPERATIONS = 1e8;
    private static final double GATHER_OPERATIONS_PER_ROW = 4e3;

    private final Basis basis;
    /** One factor per active problem, or a single shared factor for the squared loss. */
    private final @Nullable Matrix[] factors;
    /** The assumed eigenvalue on the complement of the basis, which approximates the smallest eigenvalue within it. */
    private final double[] complementEigenvalues;

    /** @param activeProblems the indices of the problems whose Hessians are factorised */
    Preconditioner(FeatureRows rows, DualVariableFunction dualFunction, Basis basis, int[] activeProblems) {
        this.basis = basis;
        boolean sharesHessian = dualFunction.loss() == Loss.SQUARED;
        int[] problems = sharesHessian ? new int[] {0} : activeProblems;
        factors = new Matrix[sharesHessian ? 1 : rows.getProblemCount()];
        complementEigenvalues = new double[factors.length];
        int size = basis.size();
        boolean isProjected = basis.vectors() != null;
        int[] strides = computeSamplingStrides(rows, dualFunction, problems, size);
        try (Matrix hessians = rows.sum(rows.getPrecision(), problems.length * size, size, (total, block) -> {
            Matrix coordinates = isProjected ? Objects.requireNonNull(block.projectedFeatures) : block.getFeatures();
            for (int p = 0; p < problems.length; p++) {
                double[] curvatures = dualFunction.computeCurvatures(block, problems[p]);
                addHessian(coordinates, curvatures, strides[p], block.id, total.sliceRows(p * size, (p + 1) * size));
            }
        })) {
            if (problems.length == 1) {
                factorHessian(problems[0], hessians);
            } else {
                Parallel.forEach(
                        problems.length, p -> factorHessian(problems[p], hessians.sliceRows(p * size, (p + 1) * size)));
            }
        }
    }

    /** Returns, for each problem, the stride at which rows are subsampled to estimate the Hessian. */
    private static int[] computeSamplingStrides(
            FeatureRows rows, DualVariableFunction dualFunction, int[] problems, int size) {
        double[] effectiveRowCounts = Sums.sumMatrices(rows, 1, problems.length, (total, block) -> {
            for (int p = 0; p < problems.length; p++) {
                double[] h = dualFunction.computeCurvatures(block, problems[p]);
                double sum = Vectors.sum(h);
                // The effective sample size is small if a few rows have most of the curvature.
                Sums.add(total, 0, p, sum == 0 ? 0 : sum * sum / Vectors.dot(h, h));
            }
        })[0];
        double sampleRowCount = Math.max(
                SAMPLED_ROWS_PER_DIMENSION * size, MIN_SAMPLING_OPERATIONS / (size * size + GATHER_OPERATIONS_PER_ROW));
        return Arrays.stream(effectiveRowCounts)
                .mapToInt(count -> (int) Math.max(1, count / sampleRowCount))
                .toArray();
    }

    private static void addHessian(Matrix coordinates, double[] curvatures, int stride, long offset, Matrix total) {
        int[] rowIndices = new int[curvatures.length];
        int count = 0;
        for (int i = Math.floorMod(offset, stride); i < curvatures.length; i += stride) {
            if (curvatures[i] > 0) {
                rowIndices[count++] = i;
            }
        }
        try (Matrix buffer =
                Matrix.allocate(total.getPrecision(), Math.min(count, GATHER_BUFFER_ROWS), total.getColumnCount())) {
            for (int startIndex = 0; startIndex < count; startIndex += GATHER_BUFFER_ROWS) {
                Matrix gathered = buffer.sliceRows(0, Math.min(GATHER_BUFFER_ROWS, count - startIndex));
                gathered.clear();
                for (int j = 0; j < gathered.getRowCount(); j++) {
                    int row = rowIndices[startIndex + j];
                    Blas.axpy(Math.sqrt(stride * curvatures[row]), coordinates, row, gathered, j);
                }
                Blas.addColumnGram(1, gathered, 1, total);
            }
        }
    }

    private void factorHessian(int problem, Matrix hessian) {
        int size = basis.size();
        Matrix factor = Matrix.allocateDoubles(size, size);
        // Rounding errors can make the sum indefinite. Diagonal jitter is harmless in a preconditioner.
        double jitter = hessian.getPrecision() == Precision.FLOAT ? 1e-7 : 1e-14;
        do {
            if (jitter > 1e3) {
                throw new ArithmeticException("the Hessian has overflowed; lower the cost, or rescale the features");
            }
            factor.assign(hessian);
            for (int j = 0; j < size; j++) {
                double diagonal = factor.get(j, j);
                factor.set(j, j, diagonal * (1 + jitter) + (j < size - 1 || diagonal == 0 ? 1 : 0));
            }
            jitter *= 10;
        } while (!Lapack.factorCholesky(factor));
        int trailingCount = Math.max(1, size / 16);
        for (int j = Math.max(0, size - 1 - trailingCount); j < Math.max(1, size - 1); j++) {
            complementEigenvalues[problem] += Math.pow(factor.get(j, j), 2) / trailingCount;
        }
        factors[problem] = factor;
    }

    /**
     * Multiplies each problem's vector by its approximate inverse Hessian. Vectors of inactive problems must be zero.
     */
    double[][] apply(double[][] vectors) {
        Matrix basisVectors = basis.vectors();
        try (Matrix full = Matrix.fromRows(Precision.DOUBLE, vectors);
                Matrix coordinates = Matrix.allocateDoubles(vectors.length, basisVectors == null ? 0 : basis.size())) {
            if (basisVectors == null) {
                solveInBasis(full);
                return full.toArrays();
            }
            Blas.multiplyTransposed(full, basisVectors, coordinates);
            try (Matrix solved = coordinates.copy(Precision.DOUBLE)) {
                solveInBasis(solved);
                for (int k = 0; k < vectors.length; k++) {
                    double complementScale = 1 / Math.max(1, complementEigenvalues[k % complementEigenvalues.length]);
                    Blas.axpy(-complementScale, coordinates, k, solved, k);
                    Blas.scale(complementScale, full.sliceRows(k, k + 1));
                }
                Blas.gemm(1, solved, false, basisVectors, false, 1, full);
            }
            return full.toArrays();
        }
    }

    private void solveInBasis(Matrix vectors) {
        int vectorsPerFactor = vectors.getRowCount() / factors.length;
        Parallel.forEach(factors.length, k -> {
            Matrix factor = factors[k];
            if (factor != null) {
                Lapack.solveCholesky(factor, vectors.sliceRows(k * vectorsPerFactor, (k + 1) * vectorsPerFactor));
            }
        });
    }

    @Override
    public void close() {
        Arrays.stream(factors).filter(Objects::nonNull).forEach(Matrix::close);
    }
}

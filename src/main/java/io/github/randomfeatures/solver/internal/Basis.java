package io.github.randomfeatures.solver.internal;

import io.github.randomfeatures.linalg.Blas;
import io.github.randomfeatures.linalg.Lapack;
import io.github.randomfeatures.linalg.Matrices;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Precision;
import io.github.randomfeatures.random.RandomStream;
import io.github.randomfeatures.solver.Loss;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The subspace in which Newton systems are solved exactly. It is the whole space if there are few features, the row
 * span if there are few rows, and otherwise a randomised sketch of the leading principal directions.
 *
 * @param vectors orthonormal DOUBLE rows, of which the last is the intercept direction; null for the whole space
 */
record Basis(@Nullable Matrix vectors, int size) implements AutoCloseable {
    private static final int SKETCH_RANK = 256;
    private static final int SKETCH_ROWS_PER_RANK = 32;
    private static final int MAX_SPANNED_ROWS = 1024;
    /** The maximum total number of elements in the Hessians of all problems. */
    private static final long MAX_HESSIAN_ELEMENTS = 1 << 24;

    /**
     * Returns the largest basis size for which computing the Hessians costs less than the iterations that they save.
     */
    static int getMaxSize(Loss loss, int problemCount) {
        return loss == Loss.SQUARED
                ? 2560
                : (int) Math.min(problemCount == 1 ? 1280 : 768, getMaxSizeForMemory(problemCount));
    }

    private static long getMaxSizeForMemory(int problemCount) {
        return (long) Math.sqrt((double) MAX_HESSIAN_ELEMENTS / problemCount);
    }

    /** Returns an upper bound on the bytes of a basis and its Hessians, excluding the projected rows. */
    static long estimateWorkingBytes(int featureCount) {
        return Math.min(
                16 * MAX_HESSIAN_ELEMENTS,
                64L * featureCount * Math.min(featureCount, MAX_SPANNED_ROWS / 2) + (1 << 20));
    }

    static Basis create(FeatureRows rows, Loss loss, long rowCount) {
        int featureCount = rows.getFeatureCount();
        if (rows.isSparse()) {
            return createInterceptBasis(rows);
        }
        int maxSize = getMaxSize(loss, rows.getProblemCount());
        if (featureCount < maxSize && featureCount <= 2 * rowCount) {
            return new Basis(null, featureCount + 1);
        }
        long maxRankForMemory =
                rows.getAvailableBytes() / (rowCount * rows.getPrecision().getByteCount());
        boolean spansRows = rowCount <= Math.min(maxRankForMemory, Math.min(maxSize, MAX_SPANNED_ROWS));
        int rank =
                (int) (spansRows ? rowCount : Math.max(1, Math.min(maxRankForMemory, Math.min(maxSize, SKETCH_RANK))));
        double sampleFraction = Math.min(1, SKETCH_ROWS_PER_RANK * rank / (double) rowCount);
        Matrix sketch = computeSketch(rows, rank, sampleFraction);
        Matrix vectors = spansRows ? sketch : applyPowerIteration(rows, sketch, sampleFraction);
        try (Matrix basisVectors = vectors.copy(rows.getPrecision())) {
            rows.update(block -> projectBlock(block, basisVectors));
        }
        return new Basis(vectors, vectors.getRowCount());
    }

    /** Returns an orthonormal basis of {@code rank} random combinations of a {@code sampleFraction} of the rows. */
    private static Matrix computeSketch(FeatureRows rows, int rank, double sampleFraction) {
        return orthonormalise(rows.sum(rows.getPrecision(), rank, rows.getFeatureCount() + 1, (total, block) -> {
            Matrix sample = sampleFeatures(block, sampleFraction);
            double[][] mixing = new double[rank][sample.getRowCount()];
            Arrays.stream(mixing).forEach(RandomStream.of(0, block.id)::fillGaussian);
            try (Matrix coefficients = Matrix.fromRows(total.getPrecision(), mixing)) {
                Blas.gemm(1, coefficients, false, sample, false, 1, total);
            }
        }));
    }

    /**
     * Applies one power iteration to {@code sketch} and closes it. Without this step, the sketch's small error along
     * the leading principal directions, which have high curvature, would double the iteration count.
     */
    private static Matrix applyPowerIteration(FeatureRows rows, Matrix sketch, double sampleFraction) {
        try (sketch;
                Matrix directions =
                        sketch.sliceRows(0, sketch.getRowCount() - 1).copy(rows.getPrecision())) {
            return orthonormalise(rows.sum(
                    rows.getPrecision(), directions.getRowCount(), rows.getFeatureCount() + 1, (total, block) -> {
                        Matrix sample = sampleFeatures(block, sampleFraction);
                        try (Matrix coefficients = Matrices.multiplyTransposed(1, directions, sample)) {
                            Blas.gemm(1, coefficients, false, sample, false, 1, total);
                        }
                    }));
        }
    }

    /**
     * Returns the intercept direction only, because projecting sparse rows costs more than the iterations that it
     * saves.
     */
    private static Basis createInterceptBasis(FeatureRows rows) {
        Matrix vector = Matrix.allocateDoubles(1, rows.getFeatureCount() + 1);
        vector.set(0, rows.getFeatureCount(), 1);
        rows.update(block -> {
            double[][] constants = new double[1][block.rowCount];
            block.multiply(vector, constants);
            block.projectedFeatures = Matrix.allocateDoubles(block.rowCount, 1);
            block.projectedFeatures.reshape(1, block.rowCount).writeRow(0, constants[0]);
        });
        return new Basis(vector, 1);
    }

    private static Matrix sampleFeatures(Block block, double sampleFraction) {
        return block.getFeatures().sliceRows(0, (int) Math.ceil(sampleFraction * block.rowCount));
    }

    private static void projectBlock(Block block, Matrix basisVectors) {
        if (block.projectedFeatures != null) {
            block.projectedFeatures.close();
        }
        block.projectedFeatures =
                Matrix.allocate(basisVectors.getPrecision(), block.rowCount, basisVectors.getRowCount());
        Blas.multiplyTransposed(block.getFeatures(), basisVectors, block.projectedFeatures);
    }

    /**
     * Orthonormalises {@code sketch} in order of descending singular value, drops negligible directions, and closes it.
     */
    private static Matrix orthonormalise(Matrix sketch) {
        int featureCount = sketch.getColumnCount() - 1;
        int rank = sketch.getRowCount();
        try (sketch;
                Matrix rows = sketch.sliceColumns(0, featureCount).copy(Precision.DOUBLE);
                Matrix gram = Matrix.allocateDoubles(rank, rank)) {
            Blas.addRowGram(1, rows, 0, gram);
            double[] eigenvalues = Lapack.computeEigenvectors(gram);
            int numericalRank = 0;
            while (numericalRank < rank && eigenvalues[rank - 1 - numericalRank] > 1e-11 * eigenvalues[rank - 1]) {
                numericalRank++;
            }
            Matrix vectors = Matrix.allocateDoubles(numericalRank + 1, featureCount + 1);
            try (Matrix mixing = Matrix.allocateDoubles(numericalRank, rank)) {
                for (int j = 0; j < numericalRank; j++) {
                    Blas.axpy(1 / Math.sqrt(eigenvalues[rank - 1 - j]), gram, rank - 1 - j, mixing, j);
                }
                Blas.multiply(mixing, rows, vectors.sliceRows(0, numericalRank).sliceColumns(0, featureCount));
            }
            vectors.set(numericalRank, featureCount, 1);
            return vectors;
        }
    }

    @Override
    public void close() {
        if (vectors != null) {
            vectors.close();
        }
    }
}

package io.github.randomfeatures.limits;

import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.linalg.Blas;
import io.github.randomfeatures.linalg.Matrices;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Precision;

/**
 * An orthonormal basis of a sequence of vectors, in which a prefix of the basis spans each prefix of the sequence.
 *
 * <p>It uses block Gram–Schmidt with reorthogonalisation, which avoids the squared condition number of a Gram matrix.
 */
final class OrthonormalBasis implements AutoCloseable {
    private static final int BLOCK_SIZE = 64;
    /** A vector is linearly dependent if its residual norm is at most this fraction of its norm. */
    private static final double DEPENDENCE_TOLERANCE = 1e-9;

    private final Matrix basis;
    private final int[] prefixRanks;
    private int rank;

    private OrthonormalBasis(int vectors, int length) {
        basis = Matrix.allocateDoubles(Math.min(vectors, length), length);
        prefixRanks = new int[vectors + 1];
    }

    static OrthonormalBasis orthonormaliseRows(Matrix vectors) {
        OrthonormalBasis result = new OrthonormalBasis(vectors.getRowCount(), vectors.getColumnCount());
        for (int startIndex = 0; startIndex < vectors.getRowCount(); startIndex += BLOCK_SIZE) {
            Checks.throwIfInterrupted();
            int endIndex = Math.min(vectors.getRowCount(), startIndex + BLOCK_SIZE);
            int prefixRank = result.rank;
            boolean[] independent = result.addBlock(vectors.sliceRows(startIndex, endIndex));
            for (int i = startIndex; i < endIndex; i++) {
                prefixRank += independent[i - startIndex] ? 1 : 0;
                result.prefixRanks[i + 1] = prefixRank;
            }
        }
        return result;
    }

    static OrthonormalBasis orthonormaliseColumns(Matrix vectors) {
        try (Matrix columns = Matrices.transpose(vectors)) {
            return orthonormaliseRows(columns);
        }
    }

    int getRank() {
        return rank;
    }

    /** Returns the rank r of the first {@code vectorCount} vectors. The first r basis vectors span them. */
    int getPrefixRank(int vectorCount) {
        return prefixRanks[vectorCount];
    }

    Matrix getVectors() {
        return basis.sliceRows(0, rank);
    }

    @Override
    public void close() {
        basis.close();
    }

    private boolean[] addBlock(Matrix vectors) {
        boolean[] independent = new boolean[vectors.getRowCount()];
        if (rank == basis.getRowCount()) {
            return independent;
        }
        int previousRank = rank;
        try (Matrix block = vectors.copy(Precision.DOUBLE)) {
            removeComponents(block, basis.sliceRows(0, previousRank));
            for (int i = 0; i < block.getRowCount() && rank < basis.getRowCount(); i++) {
                Matrix vector = block.sliceRows(i, i + 1);
                double originalNorm = computeNorm(vectors.sliceRows(i, i + 1));
                removeComponents(vector, basis.sliceRows(previousRank, rank));
                removeComponents(vector, basis.sliceRows(previousRank, rank));
                independent[i] = computeNorm(vector) > DEPENDENCE_TOLERANCE * originalNorm;
                if (independent[i]) {
                    Blas.scale(1 / computeNorm(vector), vector);
                    basis.sliceRows(rank, ++rank).assign(vector);
                }
            }
        }
        // Normalising a small residual amplifies its rounding errors along the previous blocks.
        removeComponents(basis.sliceRows(previousRank, rank), basis.sliceRows(0, previousRank));
        for (int i = previousRank; i < rank; i++) {
            Matrix vector = basis.sliceRows(i, i + 1);
            removeComponents(vector, basis.sliceRows(previousRank, i));
            Blas.scale(1 / computeNorm(vector), vector);
        }
        return independent;
    }

    private static double computeNorm(Matrix vector) {
        return Math.sqrt(Blas.dot(vector, 0, vector, 0));
    }

    private static void removeComponents(Matrix vectors, Matrix orthonormal) {
        if (vectors.getRowCount() > 0 && orthonormal.getRowCount() > 0) {
            try (Matrix components = Matrices.multiplyTransposed(1, vectors, orthonormal)) {
                Blas.gemm(-1, components, false, orthonormal, false, 1, vectors);
            }
        }
    }
}

package io.github.randomfeatures.solver.internal;

import io.github.randomfeatures.linalg.Blas;
import io.github.randomfeatures.linalg.Matrix;

/** The weights of one problem, updated by adding multiples of rows. Not thread-safe. */
interface IncrementalWeights extends AutoCloseable {
    double dot(Block block, int row);

    /** Adds {@code factor} times a row's features. */
    void add(double factor, Block block, int row);

    double[] toArray();

    @Override
    default void close() {}

    record Dense(Matrix weights) implements IncrementalWeights {
        @Override
        public double dot(Block block, int row) {
            return Blas.dot(block.getFeatures(), row, weights, 0);
        }

        @Override
        public void add(double factor, Block block, int row) {
            Blas.axpy(factor, block.getFeatures(), row, weights, 0);
        }

        @Override
        public double[] toArray() {
            return weights.getRow(0);
        }

        @Override
        public void close() {
            weights.close();
        }
    }
}

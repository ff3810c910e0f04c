package io.github.randomfeatures.solver.internal;

import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Precision;
import java.io.Serializable;

/**
 * The solver's view of the training rows: local or distributed {@link Block}s. Per-row state stays in its block, and
 * only sums are returned.
 *
 * <p>Updates are deterministic, so a lost block can be rebuilt by replaying them.
 */
public interface FeatureRows {
    /** Returns the number of features per row. */
    int getFeatureCount();

    /** Returns the number of targets per row. Each target is an independent problem. */
    int getProblemCount();

    Precision getPrecision();

    /** Returns whether the blocks store sparse entries instead of a dense feature matrix. */
    default boolean isSparse() {
        return false;
    }

    /** Returns the bytes available for additional solver state, over all rows. */
    long getAvailableBytes();

    /** Applies {@code change} to every block before the next sum. The caller may close captured matrices on return. */
    void update(Update change);

    /** Returns a new matrix that holds the sum of {@code term} over all blocks. */
    Matrix sum(Precision precision, int rowCount, int columnCount, Term term);

    /** Returns the number of partitions. The blocks of one partition can be visited in any order. */
    int getPartitionCount();

    /** Returns the number of threads available to a {@link Sweep} in each partition. */
    default int getThreadsPerPartition() {
        return 1;
    }

    /** Applies {@code sweep} to every partition, and returns the sum of their results in a new DOUBLE matrix. */
    Matrix sweep(int rowCount, int columnCount, Sweep sweep);

    /** Deterministically updates one partition and adds its result to {@code total}. */
    @FunctionalInterface
    interface Sweep extends Serializable {
        void addTo(Matrix total, LocalRows partition);
    }

    /** Changes the state of one block. */
    @FunctionalInterface
    interface Update extends Serializable {
        void applyTo(Block block);
    }

    /** Adds one block's term to a thread-confined {@code total}, without other side effects. */
    @FunctionalInterface
    interface Term extends Serializable {
        void addTo(Matrix total, Block block);
    }
}

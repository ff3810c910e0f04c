package io.github.randomfeatures.io;

import java.util.function.Supplier;

/** One pass over encoded rows. Loading, batching and record readers all use it. */
@FunctionalInterface
interface Cursor extends AutoCloseable {
    /**
     * @param label receives the targets, or the class index as its only element; unchanged if labels are not requested
     * @return false after the last row
     */
    boolean next(double[] inputs, double[] label);

    @Override
    default void close() {}

    /** Supplies cursors over rows in memory. They can start at any row, so threads can fill one batch in parallel. */
    @FunctionalInterface
    interface RandomAccessSupplier extends Supplier<Cursor> {
        /** Returns a cursor that starts at {@code rowIndex} and need not be closed. */
        Cursor from(long rowIndex);

        @Override
        default Cursor get() {
            return from(0);
        }
    }
}

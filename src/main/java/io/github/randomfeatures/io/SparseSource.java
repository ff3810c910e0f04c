package io.github.randomfeatures.io;

import io.github.randomfeatures.data.RowBatch;
import io.github.randomfeatures.data.RowSource;
import io.github.randomfeatures.linalg.SparseRows;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.nd4j.shade.guava.base.Suppliers;

/**
 * The entries of rows that are wide and mostly zero.
 *
 * @param entryCount an upper bound, or an estimate if the rows contain text
 * @param batches supplies one pass over the rows, as a stream that the caller closes
 */
record SparseSource(long entryCount, Supplier<Stream<RowBatch>> batches) {
    private static final long MAX_ENTRY_COUNT = 1 << 30;

    /** A fit holds the entries as read, a tuning sample, and the scaled entries of each. */
    private static final int COPY_COUNT = 4;

    /** Returns rows that the first pass loads, or null if a fit on them would exceed {@code availableBytes} or the heap. */
    @Nullable
    RowSource tryLoad(long availableBytes) {
        if (entryCount > MAX_ENTRY_COUNT
                || COPY_COUNT * entryCount * SparseRows.ENTRY_BYTES
                        > Math.min(availableBytes, Runtime.getRuntime().maxMemory())) {
            return null;
        }
        Supplier<List<RowBatch>> loadedBatches = Suppliers.memoize(() -> {
            try (Stream<RowBatch> stream = batches.get()) {
                return stream.toList();
            }
        });
        return () -> loadedBatches.get().iterator();
    }
}

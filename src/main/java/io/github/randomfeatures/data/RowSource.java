package io.github.randomfeatures.data;

import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.nd4j.linalg.dataset.api.iterator.DataSetIterator;
import org.nd4j.shade.guava.collect.Iterators;

/**
 * Rows that can be read any number of times. Each iterator is one pass, and a batch is valid only until the iterator is
 * next used. The source owns its batches, so readers do not close them.
 */
@FunctionalInterface
public interface RowSource extends Iterable<RowBatch> {
    static RowSource wrap(RowBatch batch) {
        return List.of(batch)::iterator;
    }

    /** Resets {@code iterator} for each pass. An iterator that cannot be reset is copied into memory. */
    static RowSource wrap(DataSetIterator iterator) {
        if (iterator.resetSupported()) {
            return () -> {
                iterator.reset();
                return Iterators.transform(iterator, RowBatch::wrap);
            };
        }
        List<RowBatch> copies = new ArrayList<>();
        iterator.forEachRemaining(batch -> copies.add(RowBatch.wrap(batch.copy())));
        return copies::iterator;
    }

    /** Returns a source that applies {@code function} to each batch as it is read. */
    default RowSource mapBatches(UnaryOperator<RowBatch> function) {
        return () -> Iterators.transform(iterator(), function::apply);
    }

    /** Returns the same rows in batches of {@code batchRowCount} rows, and a last one that may be smaller. */
    default RowSource regroup(int batchRowCount) {
        return () -> new RegroupingIterator(iterator(), batchRowCount);
    }
}

package io.github.randomfeatures.io;

import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.linalg.Parallel;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** One pass over the elements of an input, a few at a time. */
interface BatchPass<T> extends AutoCloseable {
    /** Returns the next elements, or an empty list at the end. */
    List<T> readBatch();

    @Override
    default void close() {}

    /** Returns a pass over the concatenated results of {@code function} on each batch. It skips empty results. */
    default <R> BatchPass<R> mapBatches(Function<List<T>, List<R>> function) {
        return create(
                () -> {
                    for (List<T> batch = readBatch(); !batch.isEmpty(); batch = readBatch()) {
                        List<R> results = function.apply(batch);
                        if (!results.isEmpty()) {
                            return results;
                        }
                    }
                    return List.of();
                },
                this::close);
    }

    /** Returns a pass over the results of {@code function}, which runs on all cores. */
    default <R> BatchPass<R> mapInParallel(Function<T, R> function) {
        return mapBatches(batch -> Parallel.map(batch.size(), index -> function.apply(batch.get(index))));
    }

    /** Visits the remaining elements, and closes the pass. */
    default void forEachAndClose(Consumer<T> visitor) {
        try (BatchPass<T> pass = this) {
            for (List<T> batch = pass.readBatch(); !batch.isEmpty(); batch = pass.readBatch()) {
                batch.forEach(visitor);
            }
        }
    }

    static <T> BatchPass<T> create(Supplier<List<T>> reader, Runnable closer) {
        return new BatchPass<>() {
            @Override
            public List<T> readBatch() {
                Checks.throwIfInterrupted();
                return reader.get();
            }

            @Override
            public void close() {
                closer.run();
            }
        };
    }

    static <T> BatchPass<T> partition(List<T> elements, int batchSize) {
        Iterator<Integer> starts = IntStream.iterate(0, start -> start < elements.size(), start -> start + batchSize)
                .iterator();
        return () -> {
            int start = starts.hasNext() ? starts.next() : elements.size();
            return elements.subList(start, Math.min(elements.size(), start + batchSize));
        };
    }
}

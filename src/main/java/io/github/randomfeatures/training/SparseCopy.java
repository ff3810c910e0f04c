package io.github.randomfeatures.training;

import io.github.randomfeatures.data.DenseInputs;
import io.github.randomfeatures.data.RowBatch;
import io.github.randomfeatures.data.RowSource;
import io.github.randomfeatures.data.SparseInputs;
import io.github.randomfeatures.linalg.SparseRows;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Collects the batches of one pass by their entries, for as long as every batch is flat, wide and mostly zero. */
final class SparseCopy {
    /** Each stored batch has its own background row, so small batches are concatenated up to this many rows. */
    private static final int MIN_BATCH_ROW_COUNT = 1 << 12;

    private final List<RowBatch> batches = new ArrayList<>();
    private long convertedEntryCount;
    private boolean isAbandoned;

    /** Returns {@code batch} in sparse form if the copy is still complete, and unchanged otherwise. */
    RowBatch addBatch(RowBatch batch) {
        RowBatch sparseBatch = isAbandoned ? null : batch.inputs().getSparseRows() != null ? batch : tryCompress(batch);
        if (sparseBatch == null) {
            isAbandoned = true;
            batches.clear();
            return batch;
        }
        batches.add(sparseBatch);
        return sparseBatch;
    }

    RowSource getRows() {
        int rowCount = batches.stream().mapToInt(RowBatch::getRowCount).sum();
        return batches.size() > 1 && rowCount / batches.size() < MIN_BATCH_ROW_COUNT
                ? RowSource.wrap(RowBatch.concatenate(batches))
                : batches::iterator;
    }

    private @Nullable RowBatch tryCompress(RowBatch batch) {
        if (!(batch.inputs() instanceof DenseInputs dense)
                || dense.exampleShape().length != 1
                || dense.mask() != null) {
            return null;
        }
        SparseRows entries = SparseRows.tryCompress(dense.rows());
        convertedEntryCount += entries == null ? 0 : entries.getEntryCount();
        return entries == null || convertedEntryCount > SparseRows.MAX_CACHED_ENTRIES
                ? null
                : new RowBatch(
                        new SparseInputs(entries),
                        batch.labels().copy(batch.labels().getPrecision()),
                        batch.weights());
    }
}

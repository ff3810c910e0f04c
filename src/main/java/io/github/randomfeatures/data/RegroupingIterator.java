package io.github.randomfeatures.data;

import io.github.randomfeatures.internal.Checks;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.nd4j.shade.guava.collect.AbstractIterator;

/** Cuts large batches into views, and concatenates small ones, to give batches with a fixed number of rows. */
final class RegroupingIterator extends AbstractIterator<RowBatch> {
    private final Iterator<RowBatch> batches;
    private final int batchRowCount;
    private @Nullable RowBatch input;
    private int inputPosition;
    private @Nullable RowBatch output;

    RegroupingIterator(Iterator<RowBatch> batches, int batchRowCount) {
        this.batches = batches;
        this.batchRowCount = batchRowCount;
    }

    @Override
    protected @Nullable RowBatch computeNext() {
        Checks.throwIfInterrupted();
        if (output != null) {
            output.close();
        }
        List<RowBatch> chunks = new ArrayList<>();
        int missingRowCount = batchRowCount;
        while (missingRowCount > 0 && (input != null || batches.hasNext())) {
            RowBatch chunk = takeRows(missingRowCount);
            missingRowCount -= chunk.getRowCount();
            // The source may overwrite this chunk when it reads its next batch.
            chunks.add(missingRowCount > 0 ? RowBatch.concatenate(List.of(chunk)) : chunk);
        }
        if (chunks.size() <= 1) {
            output = chunks.isEmpty() ? endOfData() : chunks.get(0);
        } else {
            output = RowBatch.concatenate(chunks);
            chunks.forEach(RowBatch::close);
        }
        return output;
    }

    private RowBatch takeRows(int maxRowCount) {
        RowBatch batch = input == null ? batches.next() : input;
        int startIndex = input == null ? 0 : inputPosition;
        inputPosition = startIndex + Math.min(maxRowCount, batch.getRowCount() - startIndex);
        input = inputPosition < batch.getRowCount() ? batch : null;
        return batch.sliceRows(startIndex, inputPosition);
    }
}

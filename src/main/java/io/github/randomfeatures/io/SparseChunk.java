package io.github.randomfeatures.io;

import io.github.randomfeatures.data.RowBatch;
import io.github.randomfeatures.data.Schema;
import io.github.randomfeatures.data.SparseInputs;
import io.github.randomfeatures.data.TargetEncoding;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Precision;
import io.github.randomfeatures.linalg.SparseRows;
import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Consecutive sparse rows with their labels.
 *
 * @param labels the class index or the targets of each row, in row-major order; empty if the rows are unlabelled
 */
record SparseChunk(SparseRows inputs, double[] labels) {
    private static final int MAX_LABEL_VALUES_PER_BATCH = 1 << 22;

    /** Returns the rows in batches that are small enough for their one-hot labels to be dense. */
    Stream<RowBatch> splitIntoBatches(Schema schema) {
        int rowCount = inputs.getRowCount();
        int batchSize =
                Math.max(1, MAX_LABEL_VALUES_PER_BATCH / schema.labelNames().size());
        return IntStream.iterate(0, startIndex -> startIndex < rowCount, startIndex -> startIndex + batchSize)
                .mapToObj(startIndex -> createBatch(schema, startIndex, Math.min(rowCount, startIndex + batchSize)));
    }

    private RowBatch createBatch(Schema schema, int startIndex, int endIndex) {
        SparseInputs batchInputs = new SparseInputs(inputs.sliceRows(startIndex, endIndex));
        if (labels.length == 0) {
            return RowBatch.createUnlabelled(batchInputs);
        }
        int valuesPerRow = labels.length / inputs.getRowCount();
        double[] values = Arrays.copyOfRange(labels, startIndex * valuesPerRow, endIndex * valuesPerRow);
        Matrix batchLabels = schema.isRegression()
                ? Matrix.fromRows(Precision.DOUBLE, values).reshape(endIndex - startIndex, valuesPerRow)
                : new TargetEncoding(schema).createLabels(values);
        return new RowBatch(batchInputs, batchLabels, null);
    }
}

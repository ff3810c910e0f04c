package io.github.randomfeatures.validation;

import io.github.randomfeatures.data.DenseInputs;
import io.github.randomfeatures.data.InputBlock;
import io.github.randomfeatures.data.RowSample;
import io.github.randomfeatures.data.Schema;
import io.github.randomfeatures.data.SparseInputs;
import io.github.randomfeatures.linalg.SparseRows;
import java.util.Arrays;
import java.util.Comparator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A date column that orders a table, from earlier to later or the reverse.
 *
 * @param timestamps the column's value in each row of the sample
 */
record OrderingDateColumn(String columnName, double[] timestamps) {
    private static final int MIN_CHANGE_COUNT = 4;

    /** With this many changes of date, the order may have exceptions, as in a file sorted by shop and then by date. */
    private static final int MIN_NOISY_CHANGE_COUNT = 50;

    private static final double MIN_ORDERED_FRACTION = 0.8;

    /** Returns the first date column of {@code schema} that orders the rows, or null. */
    static @Nullable OrderingDateColumn find(RowSample sample, Schema schema) {
        for (int inputIndex : schema.findDateInputs()) {
            double[] timestamps = readColumn(sample.rows().inputs(), inputIndex);
            if (isOrdered(timestamps, sample.sourceIndices())) {
                return new OrderingDateColumn(schema.getColumnName(inputIndex), timestamps);
            }
        }
        return null;
    }

    private static double[] readColumn(InputBlock inputs, int columnIndex) {
        if (inputs instanceof DenseInputs dense) {
            return Arrays.stream(dense.rows()
                            .sliceColumns(columnIndex, columnIndex + 1)
                            .toArrays())
                    .mapToDouble(row -> row[0])
                    .toArray();
        }
        double[] unitVector = new double[inputs.getColumnCount()];
        unitVector[columnIndex] = 1;
        SparseRows rows = ((SparseInputs) inputs).rows();
        return IntStream.range(0, rows.getRowCount())
                .mapToDouble(row -> rows.dotEntries(row, unitVector))
                .toArray();
    }

    private static boolean isOrdered(double[] timestamps, int[] sourceIndices) {
        double[] inFileOrder = IntStream.range(0, timestamps.length)
                .boxed()
                .sorted(Comparator.comparingInt(row -> sourceIndices[row]))
                .mapToDouble(row -> timestamps[row])
                .toArray();
        long increaseCount = IntStream.range(1, inFileOrder.length)
                .filter(row -> inFileOrder[row] > inFileOrder[row - 1])
                .count();
        long decreaseCount = IntStream.range(1, inFileOrder.length)
                .filter(row -> inFileOrder[row] < inFileOrder[row - 1])
                .count();
        long changeCount = increaseCount + decreaseCount;
        double minFraction = changeCount >= MIN_NOISY_CHANGE_COUNT ? MIN_ORDERED_FRACTION : 1;
        return changeCount >= MIN_CHANGE_COUNT
                && (double) Math.max(increaseCount, decreaseCount) >= minFraction * (double) changeCount;
    }
}

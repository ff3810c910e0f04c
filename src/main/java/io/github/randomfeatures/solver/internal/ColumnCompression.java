package io.github.randomfeatures.solver.internal;

import io.github.randomfeatures.linalg.SparseRows;
import java.util.Arrays;

/**
 * Rewrites sparse rows in fewer columns without changing the distances between them, and hence the solution. A column
 * without entries is dropped. The columns that have an entry only in one row become one column, which holds the norm of
 * those entries. Under feature hashing and in text, most columns are of these two kinds.
 */
final class ColumnCompression {
    private final SparseRows rows;
    private final int[] entryCounts;

    /** The new index of each column that has an entry. */
    private final int[] newIndices;

    /** A weight is this multiple of the weight of its new column. */
    private final double[] coefficients;

    private int sharedColumnCount;
    private int privateEntryCount;

    ColumnCompression(SparseRows rows) {
        this.rows = rows;
        entryCounts = rows.countEntriesByColumn();
        newIndices = new int[entryCounts.length];
        coefficients = new double[entryCounts.length];
        for (int column = 0; column < entryCounts.length; column++) {
            if (entryCounts[column] > 1) {
                newIndices[column] = sharedColumnCount++;
                coefficients[column] = 1;
            }
            privateEntryCount += entryCounts[column] == 1 ? 1 : 0;
        }
    }

    /** Returns an upper bound on the number of columns of {@link #compressRows}. */
    int getMaxColumnCount() {
        return sharedColumnCount + Math.min(privateEntryCount, rows.getRowCount());
    }

    SparseRows compressRows() {
        SparseRows.Builder builder = new SparseRows.Builder(rows.getEntryCount());
        double[] squaredNorms = new double[getMaxColumnCount() + 1];
        int columnCount = sharedColumnCount;
        for (int row = 0; row < rows.getRowCount(); row++) {
            int mergedIndex = columnCount;
            rows.forEachEntry(row, (column, offset) -> {
                if (entryCounts[column] > 1) {
                    builder.add(newIndices[column], offset);
                } else {
                    newIndices[column] = mergedIndex;
                    coefficients[column] = offset;
                    squaredNorms[mergedIndex] += offset * offset;
                }
            });
            if (squaredNorms[mergedIndex] > 0) {
                builder.add(columnCount++, Math.sqrt(squaredNorms[mergedIndex]));
            }
            builder.endRow();
        }
        double[] background = new double[Math.max(1, columnCount)];
        for (int column = 0; column < entryCounts.length; column++) {
            if (entryCounts[column] == 1) {
                double norm = Math.sqrt(squaredNorms[newIndices[column]]);
                coefficients[column] = norm > 0 ? coefficients[column] / norm : 0;
            }
            if (coefficients[column] != 0) {
                background[newIndices[column]] += coefficients[column] * rows.getBackgroundRow()[column];
            }
        }
        return builder.build(background);
    }

    /** Returns the weights of the original columns that give the same scores as {@code weights} on the compressed rows. */
    double[] expandWeights(double[] weights) {
        double[] expanded = new double[coefficients.length];
        Arrays.setAll(
                expanded, column -> coefficients[column] == 0 ? 0 : coefficients[column] * weights[newIndices[column]]);
        return expanded;
    }
}

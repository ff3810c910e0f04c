package io.github.randomfeatures.validation;

import io.github.randomfeatures.data.Column;
import io.github.randomfeatures.data.DenseInputs;
import io.github.randomfeatures.data.InputBlock;
import io.github.randomfeatures.data.Schema;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Moments;
import io.github.randomfeatures.linalg.Vectors;
import java.util.Arrays;
import java.util.stream.IntStream;

/** Finds rows whose inputs are copies or near-copies of each other. */
final class DuplicateDetector {
    /** Equal rows count as copies only if there are this many times more pairs of them than chance explains. */
    private static final double MIN_EXCESS_FACTOR = 8;

    private static final int MAX_DISCRETE_COLUMN_COUNT = 1024;
    private static final int FREQUENCY_ROW_COUNT = 5000;

    private DuplicateDetector() {}

    /**
     * Merges the sets of duplicates and of near-duplicates in {@code groups}. Returns whether there are
     * near-duplicates.
     */
    static boolean mergeDuplicates(InputBlock inputs, Schema schema, DisjointSets groups) {
        RowSketches sketches = RowSketches.compute(inputs, computeColumnScales(inputs, schema));
        DisjointSets equalRows = new DisjointSets(inputs.getRowCount());
        equalRows.mergeEqualKeys(sketches.hashes());
        if (equalRows.countPairs() > 0 && areDuplicatesExpected(inputs, schema, equalRows.countPairs())) {
            return false;
        }
        int[] roots = equalRows.getRoots();
        IntStream.range(0, roots.length).forEach(row -> groups.mergeSets(row, roots[row]));
        int[] distinctRows = IntStream.range(0, roots.length)
                .filter(row -> roots[row] == row)
                .toArray();
        return new NearDuplicates(sketches.coordinates(), distinctRows).mergeClusters(groups);
    }

    /** Standardises the columns of a dense table, except those of 0 and 1. */
    private static double[] computeColumnScales(InputBlock inputs, Schema schema) {
        double[] scales = Vectors.createFilled(inputs.getColumnCount(), 1);
        if (schema.getInputKind().hasColumnUnits() && inputs.getSparseRows() == null) {
            Moments moments = new Moments(scales.length);
            inputs.sliceRows(0, Math.min(FREQUENCY_ROW_COUNT, inputs.getRowCount()))
                    .addTo(moments);
            double[] means = moments.getMeans();
            double[] variances = moments.getVariances();
            Arrays.setAll(
                    scales,
                    column -> Math.abs(variances[column] - means[column] * (1 - means[column]))
                                            <= 1e-9 * variances[column]
                                    || variances[column] == 0
                            ? 1
                            : 1 / Math.sqrt(variances[column]));
        }
        return scales;
    }

    /**
     * Returns whether independent rows would coincide about this often, as they do with a few discrete columns. New
     * rows then repeat training rows too, so withholding all equal rows together would understate the accuracy.
     */
    private static boolean areDuplicatesExpected(InputBlock inputs, Schema schema, long pairCount) {
        if (inputs.getColumnCount() > MAX_DISCRETE_COLUMN_COUNT) {
            return false;
        }
        double expectedPairCount = inputs.getRowCount() * (inputs.getRowCount() - 1.0) / 2;
        try (Matrix rows = inputs.sliceRows(0, Math.min(FREQUENCY_ROW_COUNT, inputs.getRowCount()))
                .toMatrix(inputs.getPrecision())) {
            int startIndex = 0;
            for (Column column : schema.tableOrPlain().columns()) {
                if (column.width() > 0) {
                    expectedPairCount *=
                            computeCollisionProbability(rows.sliceColumns(startIndex, startIndex + column.width()));
                    startIndex += column.width();
                }
                if (MIN_EXCESS_FACTOR * expectedPairCount < (double) pairCount) {
                    return false;
                }
            }
        }
        return true;
    }

    /** Returns the fraction of the pairs of distinct rows that have equal values in {@code columns}. */
    private static double computeCollisionProbability(Matrix columns) {
        int rowCount = columns.getRowCount();
        DisjointSets equalRows = new DisjointSets(rowCount);
        equalRows.mergeEqualKeys(RowSketches.compute(new DenseInputs(columns), new double[columns.getColumnCount()])
                .hashes());
        return (double) equalRows.countPairs() / (rowCount * (rowCount - 1.0) / 2);
    }
}

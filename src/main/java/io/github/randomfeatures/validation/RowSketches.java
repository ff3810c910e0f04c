package io.github.randomfeatures.validation;

import io.github.randomfeatures.data.DenseInputs;
import io.github.randomfeatures.data.InputBlock;
import io.github.randomfeatures.data.SparseInputs;
import io.github.randomfeatures.linalg.Parallel;
import io.github.randomfeatures.random.RandomStream;
import java.util.Arrays;

/**
 * A hash and a low-dimensional projection of each row, from one pass over its values.
 *
 * @param hashes equal for rows with equal inputs
 * @param coordinates {@code coordinates[d][row]}: a signed sum of columns, which approximately preserves distances
 */
record RowSketches(long[] hashes, float[][] coordinates) {
    private static final int MAX_DIMENSION = 32;
    private static final int TASK_ROW_COUNT = 1024;

    /** @param columnScales the factor on each column before it is projected */
    static RowSketches compute(InputBlock inputs, double[] columnScales) {
        int dimension = Math.min(MAX_DIMENSION, columnScales.length);
        double[] factors = new double[columnScales.length];
        Arrays.setAll(
                factors, column -> Math.copySign(columnScales[column], (double) RandomStream.deriveSeed(0, column)));
        RowSketches sketches =
                new RowSketches(new long[inputs.getRowCount()], new float[dimension][inputs.getRowCount()]);
        // Coordinates are relative to the first row, so that FLOAT keeps the digits of columns far from zero.
        double[] origin = new double[dimension];
        new Projector(inputs, factors).projectRow(0, origin);
        Parallel.forEachChunk(inputs.getRowCount(), TASK_ROW_COUNT, (startIndex, endIndex) -> {
            Projector projector = new Projector(inputs, factors);
            double[] point = new double[dimension];
            for (int row = startIndex; row < endIndex; row++) {
                sketches.hashes[row] = projector.projectRow(row, point);
                for (int axis = 0; axis < dimension; axis++) {
                    sketches.coordinates[axis][row] = (float) (point[axis] - origin[axis]);
                }
            }
        });
        return sketches;
    }

    private static final class Projector {
        private static final long HASH_MULTIPLIER = 0x9e3779b97f4a7c15L;

        private final InputBlock inputs;
        private final double[] factors;
        private final double[] values;
        private long hash;

        Projector(InputBlock inputs, double[] factors) {
            this.inputs = inputs;
            this.factors = factors;
            values = new double[inputs.getSparseRows() == null ? factors.length : 0];
        }

        /** Overwrites {@code point}, and returns the row's hash. */
        long projectRow(int row, double[] point) {
            Arrays.fill(point, 0);
            hash = 0;
            if (inputs instanceof DenseInputs dense) {
                dense.rows().readRow(row, values);
                for (int column = 0; column < values.length; column++) {
                    addValue(column, values[column], point);
                }
            } else {
                ((SparseInputs) inputs).rows().forEachEntry(row, (column, value) -> addValue(column, value, point));
            }
            return hash;
        }

        private void addValue(int column, double value, double[] point) {
            // Adding 0.0 turns -0.0 into 0.0.
            hash = Long.rotateLeft((hash + column) ^ Double.doubleToLongBits(value + 0.0), 29) * HASH_MULTIPLIER;
            point[column % MAX_DIMENSION] += Double.isNaN(value) ? 0 : factors[column] * value;
        }
    }
}

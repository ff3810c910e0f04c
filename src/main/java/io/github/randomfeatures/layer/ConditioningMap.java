package io.github.randomfeatures.layer;

import io.github.randomfeatures.linalg.Blas;
import io.github.randomfeatures.linalg.FeatureMap;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Parallel;
import org.jspecify.annotations.Nullable;

/**
 * Computes (x − mean) · scale in each column, and then the inner products with the rows of {@code directions}, if any.
 */
record ConditioningMap(
        double[] mean, double[] scale, @Nullable Matrix directions) implements FeatureMap {
    private static final int VALUES_PER_TASK = 1 << 18;

    @Override
    public int getInputCount() {
        return mean.length;
    }

    @Override
    public int getOutputCount() {
        return directions == null ? mean.length : directions.getRowCount();
    }

    @Override
    public void forward(Matrix inputs, Matrix outputs) {
        Parallel.forEachChunk(
                inputs.getRowCount(), Math.max(64, VALUES_PER_TASK / getInputCount()), (startIndex, endIndex) -> {
                    if (directions == null) {
                        shiftAndScale(
                                inputs.sliceRows(startIndex, endIndex), mean, outputs.sliceRows(startIndex, endIndex));
                    } else {
                        try (Matrix scaled =
                                Matrix.allocate(inputs.getPrecision(), endIndex - startIndex, getInputCount())) {
                            shiftAndScale(inputs.sliceRows(startIndex, endIndex), mean, scaled);
                            Blas.multiplyTransposed(scaled, directions, outputs.sliceRows(startIndex, endIndex));
                        }
                    }
                });
    }

    @Override
    public @Nullable ColumnFunction getColumnFunction() {
        return directions == null ? (j, x) -> (x - mean[j]) * scale[j] : null;
    }

    @Override
    public void backward(Matrix inputs, Matrix outputGradient, Matrix inputGradient) {
        if (directions != null) {
            Blas.multiply(outputGradient, directions, inputGradient);
        }
        shiftAndScale(directions == null ? outputGradient : inputGradient, new double[getInputCount()], inputGradient);
    }

    private void shiftAndScale(Matrix inputs, double[] origin, Matrix outputs) {
        double[] row = new double[getInputCount()];
        for (int i = 0; i < inputs.getRowCount(); i++) {
            inputs.readRow(i, row);
            shiftAndScale(row, origin, scale);
            outputs.writeRow(i, row);
        }
    }

    private static void shiftAndScale(double[] row, double[] origin, double[] scale) {
        for (int j = 0; j < row.length; j++) {
            row[j] = (row[j] - origin[j]) * scale[j];
        }
    }
}

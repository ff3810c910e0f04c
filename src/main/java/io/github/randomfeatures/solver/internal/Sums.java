package io.github.randomfeatures.solver.internal;

import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Precision;
import io.github.randomfeatures.linalg.Vectors;
import java.io.Serializable;

/** Computes double-precision sums over all rows. */
final class Sums {
    private Sums() {}

    static double[][] sumMatrices(FeatureRows features, int rowCount, int columnCount, FeatureRows.Term term) {
        try (Matrix total = features.sum(Precision.DOUBLE, rowCount, columnCount, term)) {
            return total.toArrays();
        }
    }

    static double sumScalars(FeatureRows features, ScalarTerm scalarTerm) {
        return sumMatrices(features, 1, 1, (total, block) -> add(total, 0, 0, scalarTerm.evaluate(block)))[0][0];
    }

    /** Computes one block's term of a scalar sum. */
    @FunctionalInterface
    interface ScalarTerm extends Serializable {
        double evaluate(Block block);
    }

    /** Adds {@code values} to consecutive elements of one row of {@code total}, starting at {@code firstColumn}. */
    static void add(Matrix total, int row, int firstColumn, double... values) {
        Matrix cells = total.sliceColumns(firstColumn, firstColumn + values.length);
        double[] sums = cells.getRow(row);
        Vectors.add(1, values, sums);
        cells.writeRow(row, sums);
    }
}

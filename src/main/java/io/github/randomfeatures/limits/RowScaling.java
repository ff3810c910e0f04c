package io.github.randomfeatures.limits;

import io.github.randomfeatures.linalg.Blas;
import io.github.randomfeatures.linalg.Matrix;
import java.util.function.IntToDoubleFunction;

/** Multiplies a matrix in place by a diagonal matrix from the left. */
final class RowScaling {
    private RowScaling() {}

    static void scaleRows(Matrix matrix, IntToDoubleFunction factorByRowIndex) {
        for (int i = 0; i < matrix.getRowCount(); i++) {
            Blas.scale(factorByRowIndex.applyAsDouble(i), matrix.sliceRows(i, i + 1));
        }
    }
}

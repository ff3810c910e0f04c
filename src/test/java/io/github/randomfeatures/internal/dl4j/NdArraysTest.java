package io.github.randomfeatures.internal.dl4j;

import static org.assertj.core.api.Assertions.assertThat;
import static org.nd4j.linalg.indexing.NDArrayIndex.interval;

import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Precision;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

class NdArraysTest {
    @Test
    void aSharedMatrixIsTheSameMemory() {
        for (Precision precision : Precision.values()) {
            try (Matrix matrix = Matrix.fromRows(precision, new double[][] {{1, 2}, {3, 4}, {5, 6}})) {
                INDArray shared = NdArrays.asArray(matrix.sliceRows(1, 3));
                matrix.set(2, 0, 7);
                assertThat(shared.dataType()).isEqualTo(precision.getDataType());
                assertThat(shared.toDoubleMatrix()).isDeepEqualTo(new double[][] {{3, 4}, {7, 6}});
            }
        }
    }

    @Test
    void largeIntegersKeepTheirLastDigit() {
        assertThat(NdArrays.asMatrix(Nd4j.createFromArray(1_700_000_001)).get(0, 0))
                .isEqualTo(1_700_000_001.0);
        assertThat(NdArrays.asMatrix(Nd4j.createFromArray(1_700_000_000_001L)).get(0, 0))
                .isEqualTo(1_700_000_000_001.0);
    }

    @Property(tries = 200, seed = "1")
    void anyRowsOfAnyViewHoldTheirOwnNumbers(
            @ForAll boolean byColumns,
            @ForAll @IntRange(max = 5) int top,
            @ForAll @IntRange(max = 2) int left,
            @ForAll @IntRange(min = 1, max = 4) int columnCount,
            @ForAll @IntRange(max = 10) int startIndex,
            @ForAll @IntRange(min = 1, max = 4) int count) {
        INDArray table = Nd4j.arange(120).reshape(20, 6).dup(byColumns ? 'f' : 'c');
        INDArray view = table.get(interval(top, top + 14), interval(left, left + columnCount));

        Matrix rows = NdArrays.asMatrix(NdArrays.sliceRows(view, startIndex, startIndex + count));

        assertThat(rows.toArrays()).hasDimensions(count, columnCount);
        for (int i = 0; i < count; i++) {
            for (int j = 0; j < columnCount; j++) {
                assertThat(rows.get(i, j)).isEqualTo(6.0 * (top + startIndex + i) + left + j);
            }
        }
    }
}

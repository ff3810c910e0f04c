package io.github.randomfeatures.linalg;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.github.randomfeatures.internal.dl4j.NdArrays;
import io.github.randomfeatures.random.RandomStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.apache.commons.math3.linear.MatrixUtils;
import org.apache.commons.math3.linear.RealMatrix;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** Compares with Commons Math, on strided views and at sizes on both sides of the threading thresholds. */
class BlasTest {
    @Property(seed = "1")
    void gemmMatchesCommonsMath(
            @ForAll @IntRange(min = 1, max = 300) int m,
            @ForAll @IntRange(min = 1, max = 300) int n,
            @ForAll @IntRange(min = 1, max = 300) int k,
            @ForAll boolean transposeA,
            @ForAll boolean transposeB,
            @ForAll Precision precision) {
        Matrix a = transposeA ? createRandomView(precision, k, m) : createRandomView(precision, m, k);
        Matrix b = transposeB ? createRandomView(precision, n, k) : createRandomView(precision, k, n);
        Matrix c = createRandomView(precision, m, n);
        RealMatrix expected = toRealMatrix(a, transposeA)
                .multiply(toRealMatrix(b, transposeB))
                .scalarMultiply(2)
                .add(toRealMatrix(c, false));

        Blas.gemm(2, a, transposeA, b, transposeB, 1, c);

        assertThat(computeRelativeError(c, expected)).isLessThan(precision == Precision.FLOAT ? 1e-5 : 1e-13);
    }

    @Property(seed = "2", tries = 12)
    void choleskySolvesAGramSystem(@ForAll @IntRange(min = 1, max = 600) int n, @ForAll boolean ofColumns) {
        Matrix a =
                ofColumns ? createRandomView(Precision.DOUBLE, 2 * n, n) : createRandomView(Precision.DOUBLE, n, 2 * n);
        Matrix gram = Matrix.allocateDoubles(n, n);
        if (ofColumns) {
            Blas.addColumnGram(1, a, 0, gram);
        } else {
            Blas.addRowGram(1, a, 0, gram);
        }
        RealMatrix x = toRealMatrix(createRandomView(Precision.DOUBLE, ofColumns ? 1 : 3, n), false);
        RealMatrix product = x.multiply(toRealMatrix(a, ofColumns)).multiply(toRealMatrix(a, !ofColumns));
        Matrix rows = Matrix.fromRows(Precision.DOUBLE, product.getData());

        assertThat(Lapack.factorCholesky(gram)).isTrue();
        Lapack.solveCholesky(gram, rows);

        assertThat(computeRelativeError(rows, x)).isLessThan(1e-10);
    }

    @Test
    void eigenvectorsAreRowsInAscendingOrder() {
        Matrix a = Matrix.fromRows(Precision.DOUBLE, new double[] {5, 0}, new double[] {2, 2});

        assertThat(Lapack.computeEigenvectors(a)).containsExactly(new double[] {1, 6}, within(1e-12));
        assertThat(a.get(1, 0) / a.get(1, 1)).isCloseTo(2, within(1e-12));
    }

    @Test
    void anIndefiniteMatrixHasNoCholeskyFactor() {
        assertThat(Lapack.factorCholesky(Matrix.fromRows(Precision.DOUBLE, new double[] {1, 0}, new double[] {2, 1})))
                .isFalse();
    }

    @Test
    void viewsOfNd4jArraysKeepTheirValuesInEveryLayout() {
        INDArray array = Nd4j.createFromArray(new double[][] {{1, 2, 3}, {4, 5, 6}, {7, 8, 9}});

        for (INDArray layout : new INDArray[] {
            array, array.dup('f'), array.transpose(), array.getRow(2, true), array.getColumn(1, true)
        }) {
            assertThat(NdArrays.asMatrix(layout).toArrays()).isDeepEqualTo(layout.toDoubleMatrix());
        }
    }

    @Test
    void aViewOfAClosedMatrixThrowsInsteadOfReadingFreedMemory() {
        Matrix owner = Matrix.allocateDoubles(2, 2);
        Matrix view = owner.sliceRows(0, 1);
        owner.close();

        assertThatThrownBy(() -> view.getRow(0)).isInstanceOf(IllegalStateException.class);
    }

    private static Matrix createRandomView(Precision precision, int rowCount, int columnCount) {
        RandomStream random = RandomStream.of(rowCount, columnCount);
        Matrix padded = Matrix.allocate(precision, rowCount, columnCount + 3);
        for (int i = 0; i < rowCount; i++) {
            padded.writeRow(i, random.fillGaussian(new double[columnCount + 3]));
        }
        return padded.sliceColumns(1, columnCount + 1);
    }

    private static RealMatrix toRealMatrix(Matrix matrix, boolean transpose) {
        RealMatrix realMatrix = MatrixUtils.createRealMatrix(matrix.toArrays());
        return transpose ? realMatrix.transpose() : realMatrix;
    }

    private static double computeRelativeError(Matrix actual, RealMatrix expected) {
        return toRealMatrix(actual, false).subtract(expected).getFrobeniusNorm() / expected.getFrobeniusNorm();
    }
}

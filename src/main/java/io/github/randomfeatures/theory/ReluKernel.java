package io.github.randomfeatures.theory;

import io.github.randomfeatures.geometry.HardMargin;
import io.github.randomfeatures.geometry.Separability;
import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.internal.dl4j.NdArrays;
import io.github.randomfeatures.linalg.Blas;
import io.github.randomfeatures.linalg.Lapack;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Parallel;
import io.github.randomfeatures.linalg.Vectors;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.nd4j.linalg.dataset.DataSet;

/**
 * The limit of the inner product ⟨Φx, Φy⟩ as the width of random ReLU layers tends to infinity. For one layer it is
 * also the exact expectation at every width. It is valid for every λ, with an error of about 1e-10 ‖Φx‖ ‖Φy‖.
 */
public final class ReluKernel {
    private static final int MAX_ROW_COUNT = 8_192;

    private final double[] maxBiases;

    private ReluKernel(double[] maxBiases) {
        this.maxBiases = maxBiases;
    }

    /** Returns the kernel of a network that has one layer for each of {@code maxBiases}, in order. */
    public static ReluKernel of(double... maxBiases) {
        Checks.require(maxBiases.length > 0, "maxBiases must have one value for each layer, but is empty");
        return new ReluKernel(Arrays.stream(maxBiases)
                .map(maxBias -> Checks.requireNonNegative("maxBias", maxBias))
                .toArray());
    }

    /**
     * Returns the one-layer approximation of Proposition 22, which requires {@code maxBias} much larger than both
     * norms.
     */
    public static double approximateProduct(double[] x, double[] y, double maxBias) {
        checkEqualLengths(x, y);
        return approximateProduct(
                Vectors.dot(x, y), Vectors.distance(x, y), Checks.requirePositive("maxBias", maxBias));
    }

    static double approximateProduct(double product, double distance, double maxBias) {
        return product
                + maxBias * maxBias / 3
                + Math.sqrt(2 / Math.PI) * distance * distance * distance / (6 * maxBias);
    }

    public double value(double[] x, double[] y) {
        checkEqualLengths(x, y);
        return computeFromProducts(Vectors.dot(x, x), Vectors.dot(y, y), Vectors.dot(x, y));
    }

    /** Returns the infinite-width limit of ‖Φx − Φy‖. */
    public double computeDistance(double[] x, double[] y) {
        return Math.sqrt(Math.max(0, value(x, x) + value(y, y) - 2 * value(x, y)));
    }

    /** Returns the infinite-width margin of two classes. Its certificates refer to the result of {@link #embedRows}. */
    public Separability margin(DataSet data) {
        return HardMargin.defaults().solve(embedRows(data));
    }

    /**
     * Returns rows whose inner products equal the kernel values of {@code data}, with the same labels. The time is
     * cubic in the row count, which is limited to 8,192.
     */
    public DataSet embedRows(DataSet data) {
        int rowCount = NdArrays.asMatrix(data.getFeatures()).getRowCount();
        Checks.require(
                rowCount <= MAX_ROW_COUNT,
                "the exact kernel is limited to %,d rows, but data has %,d",
                MAX_ROW_COUNT,
                rowCount);
        try (Matrix rows = RowMatrices.copyAsDouble(data.getFeatures());
                Matrix gram = Matrix.allocateDoubles(rowCount, rowCount)) {
            Blas.multiplyTransposed(rows, rows, gram);
            double[] squaredNorms = IntStream.range(0, rowCount)
                    .mapToDouble(i -> gram.get(i, i))
                    .toArray();
            Parallel.forEach(rowCount, i -> {
                double[] row = gram.getRow(i);
                for (int j = 0; j <= i; j++) {
                    row[j] = computeFromProducts(squaredNorms[i], squaredNorms[j], row[j]);
                }
                gram.writeRow(i, row);
            });
            try (Matrix embedded = Lapack.factorGram(gram)) {
                return new DataSet(NdArrays.toArray(embedded), data.getLabels());
            }
        }
    }

    private double computeFromProducts(double xx, double yy, double xy) {
        for (int layer = 0; layer < maxBiases.length - 1; layer++) {
            xy = NeuronMoments.computeExpectedProduct(xx, yy, xy, maxBiases[layer]);
            xx += maxBiases[layer] * maxBiases[layer] / 3;
            yy += maxBiases[layer] * maxBiases[layer] / 3;
        }
        return NeuronMoments.computeExpectedProduct(xx, yy, xy, maxBiases[maxBiases.length - 1]);
    }

    private static void checkEqualLengths(double[] x, double[] y) {
        Checks.require(x.length == y.length, "x has %d entries but y has %d", x.length, y.length);
    }
}

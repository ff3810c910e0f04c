package io.github.randomfeatures.limits;

import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.internal.dl4j.NdArrays;
import io.github.randomfeatures.linalg.Matrices;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.MemoryBudget;
import io.github.randomfeatures.linalg.Precision;
import io.github.randomfeatures.random.RandomStream;
import org.nd4j.linalg.api.ndarray.INDArray;

/**
 * A Gaussian Johnson–Lindenstrauss projection, which converts a bound on the norm into a bound on the dimension (Lemma
 * 5).
 *
 * <p>Apply the same projection to features in the unit ball and to weights of norm at most R. At the dimensions that
 * the static methods return, the expected loss increases by at most η. The paper does not specify the constants. Those
 * used here hold for this projection, whose inner products are unbiased and have a variance of at most 2R²/d.
 */
public final class Projection {
    private final Matrix directions;

    private Projection(Matrix directions) {
        this.directions = directions;
    }

    public static Projection gaussian(int inputCount, int dimension, long seed) {
        Checks.requirePositive("inputCount", inputCount);
        Checks.requirePositive("dimension", dimension);
        MemoryBudget.require(
                (double) Double.BYTES * inputCount * dimension, "the projection", "use a smaller dimension");
        Matrix directions = Matrix.allocateDoubles(dimension, inputCount);
        for (int i = 0; i < dimension; i++) {
            directions.writeRow(i, RandomStream.of(seed, i).fillGaussian(new double[inputCount]));
        }
        return new Projection(directions);
    }

    /**
     * Returns ⌈2R² ln(1/η)⌉ for R = {@code norm}. At that dimension, the 0/1 loss after the projection exceeds the
     * margin loss before it by at most {@code eta}.
     */
    public static double computeZeroOneDimension(double norm, double eta) {
        return Math.ceil(2 * squareNorm(norm) * Math.log(1 / Checks.requireFraction("eta", eta)));
    }

    /**
     * Returns ⌈2(RL/η)²⌉, the dimension for R = {@code norm} and a loss with Lipschitz constant L = {@code lipschitz}.
     */
    public static double computeLipschitzDimension(double norm, double lipschitz, double eta) {
        return Math.ceil(2
                * squareNorm(
                        norm * Checks.requirePositive("lipschitz", lipschitz) / Checks.requirePositive("eta", eta)));
    }

    /**
     * Returns ⌈R²(ε + η)/η²⌉, the dimension for R = {@code norm} and a squared loss of {@code epsilon} before the
     * projection.
     */
    public static double computeSquaredLossDimension(double norm, double epsilon, double eta) {
        return Math.ceil(squareNorm(norm / Checks.requirePositive("eta", eta))
                * (Checks.requireNonNegative("epsilon", epsilon) + eta));
    }

    /** Returns the projection of each row of {@code rows}, in double precision. */
    public INDArray apply(INDArray rows) {
        try (Matrix vectors = NdArrays.asMatrix(rows).copy(Precision.DOUBLE)) {
            Checks.require(
                    vectors.getColumnCount() == directions.getColumnCount(),
                    "rows has %d columns, but the projection's inputCount is %d",
                    vectors.getColumnCount(),
                    directions.getColumnCount());
            try (Matrix projected =
                    Matrices.multiplyTransposed(1 / Math.sqrt(directions.getRowCount()), vectors, directions)) {
                return NdArrays.toArray(projected);
            }
        }
    }

    private static double squareNorm(double norm) {
        return Checks.requireNonNegative("norm", norm) * norm;
    }
}

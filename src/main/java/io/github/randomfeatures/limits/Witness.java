package io.github.randomfeatures.limits;

import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.linalg.Blas;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Vectors;
import java.util.Arrays;

/**
 * Nearly orthogonal hypotheses, selected greedily. Their number is a lower bound on the SQ or minEV dimension.
 *
 * @param members the indices of the hypotheses, in the order of selection
 * @param lambda a lower bound on the eigenvalues of their Gram matrix
 */
public record Witness(int[] members, double lambda) {
    /** The tolerance that accepts exactly orthonormal hypotheses despite rounding errors. */
    private static final double ROUNDING_TOLERANCE = 1e-9;

    /**
     * Selects t hypotheses whose correlations are at most 1/2t in absolute value (Definition 16). The eigenvalues of
     * their Gram matrix are then at least 1/2 (Proposition 18).
     */
    public static Witness findSqWitness(HypothesisClass hypotheses) {
        requireNormalised(hypotheses);
        int[] members = new int[hypotheses.size()];
        double[] negatedMaxCorrelations = new double[members.length];
        int memberCount = 0;
        while (memberCount < members.length) {
            Checks.throwIfInterrupted();
            int nextIndex = Vectors.argmax(negatedMaxCorrelations);
            // The selected correlations never decrease, so this one is the maximum over all pairs of members.
            if (-negatedMaxCorrelations[nextIndex] > 0.5 / (memberCount + 1) + Math.ulp(1.0)) {
                break;
            }
            members[memberCount++] = nextIndex;
            double[] correlations = hypotheses.computeInnerProducts(nextIndex);
            Arrays.setAll(negatedMaxCorrelations, h -> Math.min(negatedMaxCorrelations[h], -Math.abs(correlations[h])));
        }
        return new Witness(Arrays.copyOf(members, memberCount), 0.5);
    }

    /**
     * Selects hypotheses whose Gram matrix G has no eigenvalue below {@code lambda} (Definition 17). They are the
     * pivots of a pivoted Cholesky factorisation of G − λI.
     */
    public static Witness findMinEvWitness(HypothesisClass hypotheses, double lambda) {
        requireNormalised(hypotheses);
        Checks.require(
                lambda > ROUNDING_TOLERANCE && lambda <= 1, "lambda must be above 0 and at most 1, but is %s", lambda);
        double shift = lambda - ROUNDING_TOLERANCE;
        int[] members = new int[Math.min(hypotheses.size(), hypotheses.getPointCount())];
        double[] pivots = new double[hypotheses.size()];
        Arrays.setAll(pivots, h -> hypotheses.getSquaredNorm(h) - shift);
        int memberCount = 0;
        try (Matrix factor = Matrix.allocateDoubles(members.length, pivots.length)) {
            for (; memberCount < members.length; memberCount++) {
                Checks.throwIfInterrupted();
                int nextIndex = Vectors.argmax(pivots);
                if (pivots[nextIndex] < ROUNDING_TOLERANCE / 2) {
                    break;
                }
                members[memberCount] = nextIndex;
                Matrix previousRows = factor.sliceRows(0, memberCount);
                factor.writeRow(memberCount, hypotheses.computeInnerProducts(nextIndex));
                Blas.gemm(
                        -1,
                        previousRows.sliceColumns(nextIndex, nextIndex + 1),
                        true,
                        previousRows,
                        false,
                        1,
                        factor.sliceRows(memberCount, memberCount + 1));
                double[] column = Vectors.scale(1 / Math.sqrt(pivots[nextIndex]), factor.getRow(memberCount));
                factor.writeRow(memberCount, column);
                Arrays.setAll(pivots, h -> h == nextIndex ? -1 : pivots[h] - column[h] * column[h]);
            }
        }
        return new Witness(Arrays.copyOf(members, memberCount), lambda);
    }

    public int size() {
        return members.length;
    }

    /** Returns ⌈(1 − 2ε/λ) · size⌉, which is Theorem 19, or Corollary 20 for an SQ witness. */
    public int lowerBound(double epsilon) {
        Checks.requireNonNegative("epsilon", epsilon);
        return lambda <= 2 * ROUNDING_TOLERANCE
                ? 0
                : (int) Math.max(0, Math.ceil((1 - 2 * epsilon / (lambda - 2 * ROUNDING_TOLERANCE)) * size()));
    }

    private static void requireNormalised(HypothesisClass hypotheses) {
        Checks.require(
                hypotheses.isNormalised(),
                "the SQ and minEV dimensions require hypotheses with a mean square of 1; call normaliseHypotheses() first");
    }
}

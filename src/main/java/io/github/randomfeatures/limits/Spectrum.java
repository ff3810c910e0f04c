package io.github.randomfeatures.limits;

import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.linalg.Lapack;
import io.github.randomfeatures.linalg.Matrices;
import io.github.randomfeatures.linalg.Matrix;
import java.util.Arrays;

/**
 * The eigenvalues μ₁ ≥ … ≥ μ_t of a class's Gram matrix, and the lower bounds that they imply.
 *
 * <p>By the Eckart–Young theorem, the squared loss of any d features, averaged over the t hypotheses, is at least
 * Σ_{i>d} μᵢ / 2t, and so is the maximum loss. The class need not be normalised. An intercept counts as a feature.
 */
public final class Spectrum {
    /** The eigenvalues divided by the number of hypotheses, in ascending order. */
    private final double[] scaledEigenvalues;

    private final int hypothesisCount;
    private final double roundingTolerance;

    Spectrum(double[] scaledEigenvalues, HypothesisClass hypotheses) {
        this.scaledEigenvalues = scaledEigenvalues;
        this.hypothesisCount = hypotheses.size();
        this.roundingTolerance = 4
                * Math.ulp(1.0)
                * (scaledEigenvalues.length + 32 + Math.sqrt(hypotheses.getPointCount()))
                * hypotheses.getMaxSquaredNorm();
    }

    public static Spectrum of(HypothesisClass hypotheses) {
        Matrix values = hypotheses.getValues();
        try (Matrix gram = Matrices.computeSmallerGram(1.0 / values.getRowCount() / values.getColumnCount(), values)) {
            return new Spectrum(Lapack.computeEigenvalues(gram), hypotheses);
        }
    }

    /**
     * Returns the eigenvalues in descending order. If there are fewer points than hypotheses, trailing zeros are
     * omitted.
     */
    public double[] getEigenvalues() {
        double[] descending = new double[scaledEigenvalues.length];
        Arrays.setAll(
                descending, i -> Math.max(0, hypothesisCount * scaledEigenvalues[scaledEigenvalues.length - 1 - i]));
        return descending;
    }

    /**
     * Returns the minimum, over all embeddings of this {@code dimension}, of the squared loss averaged over the
     * hypotheses.
     */
    public double computeMinLoss(int dimension) {
        Checks.require(dimension >= 0, "dimension must not be negative, but is %d", dimension);
        return Math.max(
                0,
                Arrays.stream(scaledEigenvalues, 0, Math.max(0, scaledEigenvalues.length - dimension))
                                .sum()
                        / 2);
    }

    /**
     * Returns the minimum dimension at which {@link #computeMinLoss} is at most {@code epsilon}. Rounding errors can
     * only decrease the result.
     */
    public int lowerBound(double epsilon) {
        Checks.requireNonNegative("epsilon", epsilon);
        int dimension = scaledEigenvalues.length;
        double tailSum = 0;
        while (dimension > 0) {
            tailSum += scaledEigenvalues[scaledEigenvalues.length - dimension];
            if (tailSum / 2 > epsilon + roundingTolerance) {
                break;
            }
            dimension--;
        }
        return dimension;
    }

    /** Returns whether the hypotheses are orthogonal and have equal norms. */
    boolean isFlat() {
        return scaledEigenvalues.length == hypothesisCount
                && scaledEigenvalues[scaledEigenvalues.length - 1] - scaledEigenvalues[0] <= roundingTolerance;
    }
}

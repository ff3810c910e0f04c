package io.github.randomfeatures.limits;

import io.github.randomfeatures.internal.Checks;

/**
 * Sample sizes that suffice to learn with an embedding, computed from its dimension or from the norm of the weights.
 */
public final class SampleSizes {
    private SampleSizes() {}

    /**
     * Returns the sample size m at which C sqrt(d/m) equals {@code gap} (Equation 4). For Theorem 11, pass the
     * dimension at ε/2 and a gap of ε/2. The {@code constant} C depends on the loss and is unknown, so the result is
     * not a guarantee.
     */
    public static double scalingLawFromDimension(int dimension, double gap, double constant) {
        double ratio = Checks.requirePositive("constant", constant) / Checks.requirePositive("gap", gap);
        return Math.ceil(Checks.requireNonNegative("dimension", dimension) * ratio * ratio);
    }

    /**
     * Returns the sample size m at which 2LR/√m equals {@code gap} (Equations 6, 9 and 10). The gap is the expected
     * excess of the population loss over the training loss, for features in the unit ball and a {@code norm} R that is
     * fixed in advance. For Theorem 14, pass the norm at ε/2 and a gap of ε/2. The {@code lipschitz} constant L is 1
     * for the hinge loss, and for the 0/1 loss compared with the margin loss.
     */
    public static double fromNorm(double norm, double lipschitz, double gap) {
        double ratio = 2 * Checks.requirePositive("lipschitz", lipschitz) * Checks.requireNonNegative("norm", norm);
        return Math.ceil(Math.pow(ratio / Checks.requirePositive("gap", gap), 2));
    }

    /**
     * Returns Equation 10's bound on the <i>expected</i> 0/1 loss, for a {@code norm} that is independent of the
     * sample.
     */
    public static double expectedErrorBound(double marginLoss, double norm, long sampleCount) {
        Checks.require(sampleCount > 0, "sampleCount must be at least 1, but is %d", sampleCount);
        return Checks.requireNonNegative("marginLoss", marginLoss)
                + 2 * Checks.requireNonNegative("norm", norm) / Math.sqrt((double) sampleCount);
    }

    /**
     * Returns a bound on the 0/1 loss of one fitted model that fails with probability at most {@code delta}. The
     * {@code norm} may depend on the sample: it is rounded up to 2ʲ, and a union bound assigns the probability δ / ((j
     * + 1)(j + 2)) to level j.
     */
    public static double certifiedErrorBound(double marginLoss, double norm, long sampleCount, double delta) {
        int level = Checks.requireNonNegative("norm", norm) <= 1 ? 0 : Math.getExponent(Math.nextDown(norm)) + 1;
        double expected = expectedErrorBound(marginLoss, Math.scalb(1.0, level), sampleCount);
        double levelDelta = Checks.requireFraction("delta", delta) / ((level + 1.0) * (level + 2.0));
        return Math.min(1, expected + Math.sqrt(Math.log(1 / levelDelta) / (2.0 * sampleCount)));
    }
}

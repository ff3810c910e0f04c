package io.github.randomfeatures.theory;

import io.github.randomfeatures.internal.Checks;

/**
 * Computes the sizes of a two-layer random network that satisfy the conditions of Theorems 2, 3, 4 and 10 with
 * equality.
 *
 * <p>The results are scaling laws, not guarantees, because the paper does not specify its absolute constants. They show
 * how the requirements depend on the geometry of the data; {@link WidthSearch} measures the width that is needed in
 * practice. Theorems 2 to 4 apply to classes in the unit ball. Every λ is at least eδ, as required by Theorem 10, from
 * which the others are derived.
 *
 * @param eta the failure probability
 * @param hiddenConstant the constant implied by each "≳"
 * @param exponentConstant C, in the exponent
 * @param smallConstant c, in the margin and in the covering radius of Theorem 4
 */
public record ScalingLaws(double eta, double hiddenConstant, double exponentConstant, double smallConstant) {
    private static final double LN_10 = Math.log(10);

    public ScalingLaws {
        Checks.requireFraction("eta", eta);
        Checks.requirePositive("hiddenConstant", hiddenConstant);
        Checks.requirePositive("exponentConstant", exponentConstant);
        Checks.requirePositive("smallConstant", smallConstant);
    }

    /** λ, and the base-10 logarithms of n, λ̂, n̂ and μ, whose values can exceed the range of a double. */
    public record Sizes(
            double maxBias,
            double log10Width,
            double log10SecondMaxBias,
            double log10SecondWidth,
            double log10Margin) {}

    /**
     * The properties of one class that the theorems depend on.
     *
     * @param ballCount the number of balls that cover the class
     * @param meanWidth the Gaussian mean width of the class
     * @param componentWidth the maximum mean width of the rows inside one ball; used only by Theorem 10
     * @param directionWidth the mean width of the normalised differences within the class
     */
    public record Complexity(double ballCount, double meanWidth, double componentWidth, double directionWidth) {
        public Complexity {
            Checks.require(ballCount >= 1, "ballCount must be at least 1, but is %s", ballCount);
            Checks.requireNonNegative("meanWidth", meanWidth);
            Checks.requireNonNegative("componentWidth", componentWidth);
            Checks.requireNonNegative("directionWidth", directionWidth);
        }
    }

    /** Returns the laws for failure probability {@code eta}, with every unknown constant set to 1. */
    public static ScalingLaws forFailureRate(double eta) {
        return new ScalingLaws(eta, 1, 1, 1);
    }

    /** Returns the sizes of Theorem 2, for classes of {@code negativeCount} and {@code positiveCount} points. */
    public Sizes finiteSets(double delta, int negativeCount, int positiveCount) {
        Checks.requirePositive("the point count of each class", Math.min(negativeCount, positiveCount));
        double lambda = maxBias(delta);
        double width = Math.pow(lambda / delta, 8) * computePairTerm(negativeCount, positiveCount);
        return computeSizes(delta, lambda, width, Math.sqrt(Math.log(positiveCount)), negativeCount);
    }

    /**
     * Returns the sizes of Theorem 3, for unions of balls. It assumes {@code radius} ≲ {@link #computeCoveringRadius}.
     */
    public Sizes balls(double delta, int negativeCount, int positiveCount, double radius, int dimension) {
        Checks.requirePositive("the ball count of each class", Math.min(negativeCount, positiveCount));
        Checks.requireNonNegative("radius", radius);
        Checks.requirePositive("dimension", dimension);
        double lambda = maxBias(delta);
        double width = (1 + Math.pow(lambda, 6) * Math.pow(delta, -8) * radius * radius) * dimension
                + Math.pow(lambda / delta, 8) * computePairTerm(negativeCount, positiveCount);
        return computeSizes(
                delta,
                lambda,
                width,
                radius * Math.sqrt(dimension) + Math.sqrt(Math.log(positiveCount)),
                negativeCount);
    }

    /** Returns the sizes of Theorem 4. The ball counts must be those of coverings at {@link #computeCoveringRadius}. */
    public Sizes computeGeneralSetSizes(double delta, Complexity negative, Complexity positive) {
        double lambda = maxBias(delta);
        double squaredMeanWidths = Math.pow(negative.meanWidth, 2) + Math.pow(positive.meanWidth, 2);
        double width = computeFirstWidth(delta, lambda, squaredMeanWidths, negative, positive);
        return computeSizes(delta, lambda, width, negative.meanWidth + positive.meanWidth, negative.ballCount);
    }

    /**
     * Returns the sizes of Theorem 10, for classes within {@code radius} ≥ 1 of the origin. The ball counts must be
     * those of a mutual covering.
     */
    public Sizes computeMutualComplexitySizes(double delta, double radius, Complexity negative, Complexity positive) {
        double lambda = maxBias(delta, radius);
        double squaredMeanWidths = Math.pow(negative.componentWidth + positive.componentWidth, 2);
        double biasFactor = negative.componentWidth + positive.meanWidth + lambda;
        double width = computeFirstWidth(delta, lambda, squaredMeanWidths, negative, positive);
        return computeSizes(delta, lambda, width, biasFactor, biasFactor * biasFactor, biasFactor, negative.ballCount);
    }

    /** Returns the minimum λ of Theorems 2 to 4. */
    public double maxBias(double delta) {
        Checks.require(
                delta <= 2, "δ must be at most 2 for classes in the unit ball, but is %s; rescale the data", delta);
        return solveMaxBias(delta, 1, Math.E);
    }

    /** Returns the minimum λ of Theorem 10. */
    public double maxBias(double delta, double radius) {
        Checks.require(
                radius >= 1 && Double.isFinite(radius),
                "radius must be finite and at least 1 for Theorem 10, but is %s",
                radius);
        return solveMaxBias(delta, radius, 1);
    }

    /** Returns cδ²/λ. */
    public double computeCoveringRadius(double delta) {
        return smallConstant * delta * delta / maxBias(delta);
    }

    /**
     * Returns the minimum λ ≥ eδ with λ ≥ {@code hiddenConstant} · {@code radius} · sqrt(log({@code factor} · λ/δ)), by
     * iterating a contraction.
     */
    private double solveMaxBias(double delta, double radius, double factor) {
        double minLambda = Math.E * Checks.requirePositive("δ", delta);
        double lambda = minLambda;
        for (int step = 0; step < 64; step++) {
            lambda = Math.max(minLambda, hiddenConstant * radius * Math.sqrt(Math.log(factor * lambda / delta)));
        }
        return lambda;
    }

    private double computePairTerm(double negativeCount, double positiveCount) {
        return Math.log(2 * negativeCount * positiveCount / eta);
    }

    /** Evaluates eq. 9 and 15. */
    private double computeFirstWidth(
            double delta, double lambda, double squaredMeanWidths, Complexity negative, Complexity positive) {
        return Math.max(
                Math.pow(negative.directionWidth, 2) + Math.pow(positive.directionWidth, 2),
                Math.pow(lambda / delta, 8)
                        * (squaredMeanWidths / (lambda * lambda)
                                + computePairTerm(negative.ballCount, positive.ballCount)));
    }

    /** Evaluates eq. 5 and 6. */
    private Sizes computeSizes(double delta, double lambda, double width, double alpha, double negativeCount) {
        return computeSizes(
                delta, lambda, width, alpha + lambda, alpha * alpha + lambda * lambda, lambda, negativeCount);
    }

    /** Evaluates the common form of eq. 5 and 6 and of eq. 16 and 17. */
    private Sizes computeSizes(
            double delta,
            double lambda,
            double width,
            double biasFactor,
            double exponentFactor,
            double normaliser,
            double negativeCount) {
        double logRatio = Math.log(lambda / delta);
        double logTheta = exponentConstant * exponentFactor * Math.pow(lambda, 6) * Math.pow(delta, -8) * logRatio;
        double logSecondBias = Math.log(hiddenConstant * biasFactor) + 4 * logRatio;
        double logSecondWidth =
                Math.log(hiddenConstant / normaliser * Math.log(negativeCount / eta)) + logSecondBias + logTheta;
        double logMargin = Math.log(smallConstant * normaliser * normaliser) - logSecondBias - logTheta;
        return new Sizes(
                lambda,
                Math.log10(hiddenConstant * width),
                logSecondBias / LN_10,
                logSecondWidth / LN_10,
                logMargin / LN_10);
    }
}

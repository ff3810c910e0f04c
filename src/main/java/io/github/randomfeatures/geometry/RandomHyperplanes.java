package io.github.randomfeatures.geometry;

import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.linalg.Vectors;
import java.util.Arrays;
import org.apache.commons.math3.special.Erf;
import org.nd4j.linalg.dataset.DataSet;

/**
 * The probability that one random hyperplane H[g, τ] t-separates class 0 from class 1 (Dirksen et al., Theorems 6, 14
 * and 18). The offset τ is uniform on [−λ, λ]. Instances are immutable.
 */
public final class RandomHyperplanes {
    /** With fewer separating directions, the sample variance underestimates the contribution of rare directions. */
    private static final int MIN_SUCCESS_COUNT = 30;

    private final double maxBias;
    private final boolean hasUnitNormals;

    private RandomHyperplanes(double maxBias, boolean hasUnitNormals) {
        this.maxBias = Checks.requirePositive("maxBias", maxBias);
        this.hasUnitNormals = hasUnitNormals;
    }

    /** Returns hyperplanes with a standard Gaussian normal, as in a random layer (Theorems 6 and 18). */
    public static RandomHyperplanes gaussian(double maxBias) {
        return new RandomHyperplanes(maxBias, false);
    }

    /** Returns hyperplanes whose normal is uniform on the unit sphere (Theorem 14). */
    public static RandomHyperplanes unit(double maxBias) {
        return new RandomHyperplanes(maxBias, true);
    }

    /**
     * Estimates the probability of t-separation from {@code drawCount} normals. The separating offsets of each normal
     * form an interval, and averaging its length has a much lower variance than sampling offsets. If few normals
     * separate the classes, the upper confidence limit is increased to allow for unobserved ones.
     */
    public Estimate separationChance(DataSet data, double t, int drawCount, long seed) {
        Checks.requireNonNegative("t", t);
        boolean[] isPositive = BinaryClassPartition.createBinaryMask(data);
        CentredPointSet pointSet = new CentredPointSet(data.getFeatures());
        try (GaussianDirections directions = new GaussianDirections(pointSet, drawCount, seed)) {
            GaussianDirections.ProjectionRange positiveRange =
                    directions.computeProjectionRange(BinaryClassPartition.findRowIndices(isPositive, true));
            GaussianDirections.ProjectionRange negativeRange =
                    directions.computeProjectionRange(BinaryClassPartition.findRowIndices(isPositive, false));
            double[] probabilities = new double[drawCount];
            for (int k = 0; k < drawCount; k++) {
                double[] normal = directions.getDirection(k);
                double shift = Vectors.dot(normal, pointSet.getCentroid());
                double scale = hasUnitNormals ? 1 / Vectors.norm(normal) : 1;
                // Each draw covers both g and −g. At most one of them projects class 1 above class 0.
                double forward = computeOffsetProbability(
                        scale * (shift + negativeRange.max()[k]),
                        scale * (shift + positiveRange.min()[k]),
                        t);
                double backward = computeOffsetProbability(
                        scale * (shift + positiveRange.max()[k]),
                        scale * (shift + negativeRange.min()[k]),
                        t);
                probabilities[k] = (forward + backward) / 2;
            }
            Estimate mean = Estimate.estimateMean(probabilities);
            // With 97.5% confidence, a set of directions that no draw fell into has at most this probability.
            double maxUnobservedProbability = 1 - Math.pow(0.025, 1.0 / drawCount);
            boolean hasFewSuccesses = Arrays.stream(probabilities)
                            .filter(probability -> probability > 0)
                            .count()
                    < MIN_SUCCESS_COUNT;
            double upper = Math.min(0.5, mean.upper() + (hasFewSuccesses ? maxUnobservedProbability / 2 : 0));
            return new Estimate(mean.value(), mean.standardError(), Math.max(0, mean.lower()), upper);
        }
    }

    /**
     * Returns the probability that a Gaussian hyperplane t-separates two points at {@code distance} (Theorem 18), in
     * the limit where {@code maxBias} is much larger than their norms. It is an upper bound for every {@code maxBias}.
     */
    public static double computeTwoPointProbability(double distance, double t, double maxBias) {
        Checks.requirePositive("distance", distance);
        double z = 2 * Checks.requireNonNegative("t", t) / distance;
        double meanExcess = Math.exp(-z * z / 2) / Math.sqrt(2 * Math.PI) - z * Erf.erfc(z / Math.sqrt(2)) / 2;
        return distance * meanExcess / (2 * Checks.requirePositive("maxBias", maxBias));
    }

    /**
     * Returns log₁₀ of the probability bound of Theorem 6 for Gaussian normals. It is a scaling law, not a guarantee.
     * The theorem assumes t ≳ w(X⁺ − X⁻) + R and λ ≳ R t / ((1 − ε) γ).
     *
     * @param constant the unknown constant C of the theorem, conventionally 1
     */
    public static double computeLog10GaussianLaw(
            AngularSeparation separation, double t, double maxBias, double constant) {
        double cosine = 1 - separation.epsilon();
        double ratio = Checks.requirePositive("t", t) / (cosine * separation.gamma());
        double exponent = Checks.requirePositive("constant", constant) * ratio * ratio * Math.log10(4 / cosine);
        return Math.log10(t / Checks.requirePositive("maxBias", maxBias)) - exponent;
    }

    /**
     * Returns log₁₀ of the probability bound of Theorem 14 for unit normals. It is a scaling law, not a guarantee. The
     * theorem assumes λ ≥ R.
     *
     * @param factor the unknown constant c of the theorem, conventionally 1
     * @param constant the unknown constant C of the theorem, conventionally 1
     */
    public static double computeLog10UnitLaw(
            AngularSeparation separation, int dimension, double maxBias, double factor, double constant) {
        double epsilon = separation.epsilon();
        double angularFactor = Math.sqrt(epsilon) + 1 / Math.sqrt(Checks.requirePositive("dimension", dimension));
        double t = Checks.requirePositive("factor", factor) * separation.gamma() * (1 - epsilon) * angularFactor;
        double exponent =
                Checks.requirePositive("constant", constant) * epsilon * dimension * Math.log10(2 / (1 - epsilon));
        return Math.log10(t / Checks.requirePositive("maxBias", maxBias)) - exponent;
    }

    /** Returns the fraction of [−λ, λ] that is between {@code lowerProjection} + t and {@code upperProjection} − t. */
    private double computeOffsetProbability(double lowerProjection, double upperProjection, double t) {
        return Math.max(0, Math.min(maxBias, upperProjection - t) - Math.max(-maxBias, lowerProjection + t))
                / (2 * maxBias);
    }
}

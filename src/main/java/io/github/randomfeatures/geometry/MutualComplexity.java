package io.github.randomfeatures.geometry;

/**
 * The (R, δ, λ)-mutual complexity (N⁺, N⁻, w⁺, w⁻) of one {@link MutualCovering} (Dirksen et al., Definition 9). Class
 * 0 is the negative class.
 *
 * @param negativeWidth the maximum estimated mean width of a component; taking the maximum biases it upwards
 * @param radius R, the exact maximum norm of a centre
 * @param delta δ, the exact minimum distance between centres of different classes
 */
public record MutualComplexity(
        int negativeCount,
        int positiveCount,
        Estimate negativeWidth,
        Estimate positiveWidth,
        double radius,
        double delta) {}

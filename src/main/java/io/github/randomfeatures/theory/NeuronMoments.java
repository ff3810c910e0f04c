package io.github.randomfeatures.theory;

import org.apache.commons.math3.analysis.integration.gauss.GaussIntegrator;
import org.apache.commons.math3.analysis.integration.gauss.GaussIntegratorFactory;

/**
 * Computes 2 E[ReLU(⟨g, x⟩ + τ) ReLU(⟨g, y⟩ + τ)] for a standard normal g and τ uniform on [−λ, λ].
 *
 * <p>On the half-space where x has the smaller projection, let A = ⟨g, x⟩ + t and D = ⟨g, y − x⟩ > 0. The integral over
 * τ up to t is then A³/3 + D A²/2 for positive A. Stein's identity reduces the moments of (A, D) on that quadrant to
 * the probability of the quadrant, which is Owen's T function and is evaluated by quadrature.
 */
final class NeuronMoments {
    /** Below this ratio of λ to the larger norm, the rounding error exceeds the error of ignoring the bias. */
    private static final double MIN_RELATIVE_BIAS = 5e-6;
    /** Beyond this many standard deviations, the normal tail probability is below the rounding error. */
    private static final double MAX_Z_SCORE = 9;

    private static final double DENSITY_AT_ZERO = 1 / Math.sqrt(2 * Math.PI);
    private static final GaussIntegrator QUADRATURE_RULE = new GaussIntegratorFactory().legendre(22);

    private NeuronMoments() {}

    /** Returns the expectation for {@code xx} = ⟨x, x⟩, {@code yy} = ⟨y, y⟩ and {@code xy} = ⟨x, y⟩. */
    static double computeExpectedProduct(double xx, double yy, double xy, double maxBias) {
        if (maxBias <= MIN_RELATIVE_BIAS * Math.sqrt(Math.max(xx, yy))) {
            double area = Math.sqrt(Math.max(0, xx * yy - xy * xy));
            return (area + xy * (Math.PI - Math.atan2(area, xy))) / Math.PI;
        }
        // In a basis whose first axis is parallel to y − x, x and y have the same orthogonal component.
        double distance = Math.sqrt(Math.max(0, (xx - xy) + (yy - xy)));
        double parallel = distance == 0 ? 0 : (xy - xx) / distance;
        double orthogonal = Math.sqrt(Math.max(0, xx - parallel * parallel));
        return (integrateHalfSpace(parallel, orthogonal, distance, maxBias)
                        + integrateHalfSpace(-parallel - distance, orthogonal, distance, maxBias))
                / maxBias;
    }

    /**
     * Integrates over τ in [−λ, λ] and the half-space where ({@code parallel}, {@code orthogonal}) has the smaller
     * projection.
     */
    private static double integrateHalfSpace(double parallel, double orthogonal, double distance, double maxBias) {
        double norm = Math.sqrt(parallel * parallel + orthogonal * orthogonal);
        double h = Math.min(MAX_Z_SCORE, maxBias / norm);
        double k = Math.min(MAX_Z_SCORE, maxBias / orthogonal);
        double slope = parallel == 0 ? 0 : parallel / orthogonal;
        double cdfH = computeNormalCdf(h);
        double cdfK = computeNormalCdf(k);
        double cdfSlope = computeNormalCdf(slope * h);
        double owenT = Math.abs(slope) <= 1
                ? computeOwenT(h, slope)
                : Math.signum(slope) * (0.25 - (cdfH - 0.5) * Math.abs(cdfSlope - 0.5))
                        - computeOwenT(slope * h, 1 / slope);
        double densityH = computeNormalDensity(h);
        double densityK = computeNormalDensity(k);

        double difference = 0;
        for (int sign = -1; sign <= 1; sign += 2) {
            double t = sign * maxBias;
            // b_j = E[A^j δ(D / distance); A > 0] and m_j = E[A^j; A > 0, D > 0].
            double b0 = DENSITY_AT_ZERO * (sign > 0 ? cdfK : 1 - cdfK);
            double b1 = t * b0 + DENSITY_AT_ZERO * orthogonal * densityK;
            double b2 = t * b1 + orthogonal * orthogonal * b0;
            double m0 = (sign > 0 ? cdfH : 1 - cdfH) / 2 + owenT;
            double m1 = t * m0 + norm * densityH * (sign > 0 ? 1 - cdfSlope : cdfSlope) + parallel * b0;
            double m2 = t * m1 + norm * norm * m0 + parallel * b1;
            double m3 = t * m2 + 2 * norm * norm * m1 + parallel * b2;
            difference += sign * (m3 / 3 + distance * (2 * parallel * m1 + b2) / 2);
        }
        return difference;
    }

    /** Returns Owen's T(h, a) for |a| ≤ 1. The integrand is even, so half of the quadrature points suffice. */
    private static double computeOwenT(double h, double a) {
        double sum = 0;
        for (int i = 0; i < QUADRATURE_RULE.getNumberOfPoints() / 2 && Math.abs(h) < MAX_Z_SCORE; i++) {
            double x = a * QUADRATURE_RULE.getPoint(i);
            sum += QUADRATURE_RULE.getWeight(i) * Math.exp(-h * h * (1 + x * x) / 2) / (1 + x * x);
        }
        return a * sum / (2 * Math.PI);
    }

    /** Uses Marsaglia's series (2004), which is much faster than the error function of Commons Math. */
    private static double computeNormalCdf(double z) {
        if (Math.abs(z) >= MAX_Z_SCORE) {
            return z > 0 ? 1 : 0;
        }
        double sum = 0;
        double term = z;
        for (int k = 3; Math.abs(term) > 1e-17 * Math.abs(sum); k += 2) {
            sum += term;
            term *= z * z / k;
        }
        return 0.5 + sum * computeNormalDensity(Math.abs(z));
    }

    private static double computeNormalDensity(double z) {
        return z >= MAX_Z_SCORE ? 0 : DENSITY_AT_ZERO * Math.exp(-z * z / 2);
    }
}

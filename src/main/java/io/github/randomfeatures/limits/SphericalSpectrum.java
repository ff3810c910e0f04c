package io.github.randomfeatures.limits;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * The Eckart–Young bound for the infinite class {g(⟨u, x⟩) : ‖u‖ = 1} of a standard normal x in n dimensions.
 *
 * <p>The inner product of two members is Σ aₖ² ⟨u, v⟩ᵏ, where aₖ are the Hermite coefficients of g. That kernel is
 * rotation-invariant, so for uniform u its eigenspaces are the spherical harmonics of each degree (Funk–Hecke). No
 * hypothesis is sampled, so the bound can be exponential in n.
 */
final class SphericalSpectrum {
    /** Smaller coefficients are dropped, which can only decrease the eigenvalues. */
    private static final double MIN_COEFFICIENT = 1e-18;

    /** An eigenspace, whose {@code trace} is its eigenvalue times its {@code multiplicity}. */
    private record Eigenspace(double trace, BigInteger multiplicity, double logEigenvalue) {}

    private SphericalSpectrum() {}

    /**
     * Returns the minimum dimension at which the loss, averaged over u, can be at most {@code epsilon}.
     *
     * @param hermite the leading coefficients of g in the orthonormal Hermite basis
     */
    static BigInteger computeLowerBound(int inputCount, double[] hermite, double epsilon) {
        List<Eigenspace> eigenspaces = listEigenspaces(inputCount, computeTraces(inputCount, hermite));
        eigenspaces.sort(Comparator.comparingDouble(Eigenspace::logEigenvalue));
        // The tolerances exceed the rounding errors of the traces, so those errors cannot increase the bound.
        double discardableTrace = 2 * epsilon * (1 + 1e-6)
                + 1e-12 * eigenspaces.stream().mapToDouble(Eigenspace::trace).sum();
        BigInteger dimension = BigInteger.ZERO;
        for (Eigenspace eigenspace : eigenspaces) {
            double discardedTrace = Math.min(discardableTrace, eigenspace.trace());
            discardableTrace -= discardedTrace;
            dimension = dimension.add(BigDecimal.valueOf(1 - discardedTrace / eigenspace.trace())
                    .multiply(new BigDecimal(eigenspace.multiplicity()))
                    .setScale(0, RoundingMode.CEILING)
                    .toBigInteger());
        }
        return dimension;
    }

    /**
     * Expands Σ aₖ² tᵏ in the Gegenbauer polynomials with P_l(1) = 1. The coefficient of P_l is the trace of degree l.
     * The recurrence t P_l = (l P_{l−1} + (l + n − 2) P_{l+1}) / (2l + n − 2) has no negative term, so it is stable.
     */
    private static double[] computeTraces(int inputCount, double[] hermite) {
        double[] traces = new double[hermite.length];
        // The expansion of tᵏ occupies the degrees with the parity of k, so one array also holds that of tᵏ⁺¹.
        double[] expansion = new double[hermite.length + 1];
        expansion[0] = 1;
        int minDegree = 0;
        int maxDegree = 0;
        for (double coefficient : hermite) {
            for (int degree = minDegree; degree <= maxDegree; degree += 2) {
                double weight = expansion[degree];
                traces[degree] += coefficient * coefficient * weight;
                expansion[degree] = 0;
                if (degree == 0) {
                    expansion[1] += weight;
                } else {
                    double scaledWeight = weight / (2 * degree + inputCount - 2);
                    expansion[degree - 1] += scaledWeight * degree;
                    expansion[degree + 1] += scaledWeight * (degree + inputCount - 2);
                }
            }
            for (minDegree = Math.abs(minDegree - 1); expansion[minDegree] < MIN_COEFFICIENT; minDegree += 2) {
                expansion[minDegree] = 0;
            }
            for (maxDegree++; expansion[maxDegree] < MIN_COEFFICIENT; maxDegree -= 2) {
                expansion[maxDegree] = 0;
            }
        }
        return traces;
    }

    /** The multiplicity of degree l is the number of monomials of degree l minus the number of degree l − 2. */
    private static List<Eigenspace> listEigenspaces(int inputCount, double[] traces) {
        int maxDegree = traces.length - 1;
        while (traces[maxDegree] == 0) {
            maxDegree--;
        }
        List<Eigenspace> eigenspaces = new ArrayList<>();
        BigInteger[] monomialCountByParity = {BigInteger.ZERO, BigInteger.ZERO};
        BigInteger monomialCount = BigInteger.ONE;
        for (int degree = 0; degree <= maxDegree; degree++) {
            BigInteger multiplicity = monomialCount.subtract(monomialCountByParity[degree % 2]);
            if (traces[degree] > 0) {
                eigenspaces.add(new Eigenspace(
                        traces[degree], multiplicity, Math.log(traces[degree]) - computeLog(multiplicity)));
            }
            monomialCountByParity[degree % 2] = monomialCount;
            monomialCount = monomialCount
                    .multiply(BigInteger.valueOf((long) inputCount + degree))
                    .divide(BigInteger.valueOf(degree + 1L));
        }
        return eigenspaces;
    }

    private static double computeLog(BigInteger value) {
        int shift = Math.max(0, value.bitLength() - Long.SIZE);
        return Math.log(value.shiftRight(shift).doubleValue()) + shift * Math.log(2);
    }
}

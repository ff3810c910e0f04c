package io.github.randomfeatures.limits;

import static io.github.randomfeatures.internal.Formats.format;

import io.github.randomfeatures.internal.Checks;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Lower bounds on the number of features, random or not, that a linear model needs for a squared loss of at most ε on
 * every hypothesis of a class. By Theorem 15, they also bound the sample size of a kernel method.
 *
 * @param routes the bound from each applicable argument
 * @param certified false if the points are a sample and no closed form is known, so that the bounds are estimates
 * @param spectrum the eigenvalues of the tabulated hypotheses
 * @param sq a witness of the SQ dimension, or null if the class is not normalised
 * @param minEv the witness of the minEV dimension with the largest bound, or null if the class is not normalised
 */
public record LowerBound(
        List<Route> routes,
        boolean certified,
        Spectrum spectrum,
        @Nullable Witness sq,
        @Nullable Witness minEv) {
    private static final int LAMBDA_COUNT = 6;

    /**
     * One argument and the lower bound that it proves.
     *
     * @param capped whether the bound, although valid, is limited by the number of sampled hypotheses or series terms
     *     rather than by the class, so that the true minimum may be far larger
     */
    public record Route(String argument, BigInteger features, boolean capped) {}

    /** Evaluates every applicable argument. The time is cubic in min(hypothesis count, point count). */
    public static LowerBound of(HypothesisClass hypotheses, double epsilon) {
        Checks.requireNonNegative("epsilon", epsilon);
        HypothesisClass.ClosedForm closedForm = hypotheses.getClosedForm();
        HypothesisClass table = closedForm == null ? hypotheses : closedForm.minorant();
        Spectrum spectrum = Spectrum.of(table);
        int eigenvalueBound = spectrum.lowerBound(epsilon);
        Map<String, Integer> tableBounds = new LinkedHashMap<>();
        tableBounds.put("eigenvalues (Eckart–Young)", eigenvalueBound);
        Witness sq = null;
        Witness minEv = null;
        if (table.isNormalised()) {
            sq = Witness.findSqWitness(table);
            minEv = findBestMinEvWitness(table, spectrum, epsilon);
            tableBounds.put("minEV dimension (Theorem 19)", minEv.lowerBound(epsilon));
            tableBounds.put("SQ dimension (Corollary 20)", sq.lowerBound(epsilon));
            for (Witness witness : List.of(sq, minEv)) {
                if (witness.size() < table.size()) {
                    eigenvalueBound = Math.max(eigenvalueBound, computeSubsetBound(table, witness.members(), epsilon));
                }
            }
        }
        Route classRoute = closedForm == null ? null : closedForm.family().computeClosedFormBound(epsilon);
        boolean isSampled = hypotheses.hasSampledHypotheses();
        List<Route> routes = new ArrayList<>();
        if (classRoute != null) {
            routes.add(classRoute);
        }
        // No bound from a sample of the hypotheses can exceed the sample size.
        if (!isSampled || classRoute == null || classRoute.features().compareTo(BigInteger.valueOf(table.size())) < 0) {
            if (!spectrum.isFlat()) {
                tableBounds.put(
                        "eigenvalues, weighted towards the hardest hypotheses",
                        Reweighting.computeLowerBound(table, epsilon, eigenvalueBound));
            }
            boolean isGrowing = isSampled && growsWithSampleSize(table, spectrum, epsilon);
            tableBounds.forEach((argument, bound) -> {
                boolean capped = isGrowing || (isSampled && 2 * bound >= table.size());
                Route route = new Route(argument, BigInteger.valueOf(bound), capped);
                if (!capped || classRoute == null || route.features().compareTo(classRoute.features()) > 0) {
                    routes.add(route);
                }
            });
        }
        return new LowerBound(List.copyOf(routes), table.isEnumerated(), spectrum, sq, minEv);
    }

    /**
     * Returns ⌈(1 − 2ε) t⌉, the bound for t = {@code hypothesisCount} orthonormal hypotheses, such as the 2ⁿ parities.
     */
    public static BigInteger ofOrthonormal(BigInteger hypothesisCount, double epsilon) {
        BigDecimal twiceEpsilon = BigDecimal.valueOf(Checks.requireNonNegative("epsilon", epsilon))
                .multiply(BigDecimal.valueOf(2));
        return BigDecimal.ONE
                .subtract(twiceEpsilon)
                .multiply(new BigDecimal(hypothesisCount))
                .setScale(0, RoundingMode.CEILING)
                .toBigInteger()
                .max(BigInteger.ZERO);
    }

    /**
     * Evaluates Theorem 22 for 1-sparse predictors under the 0/1 loss: n (1 − h(ε)) / (4 log₂(16e / (1 − h(ε)))), where
     * n is {@code bitCount} and h is the binary entropy. The theorem subtracts an unknown o(n) term, so the result is
     * not a guarantee.
     */
    public static double oneSparseScalingLaw(int bitCount, double epsilon) {
        Checks.requirePositive("bitCount", bitCount);
        if (Checks.requireNonNegative("epsilon", epsilon) >= 0.5) {
            return 0;
        }
        double capacity = epsilon == 0 ? 1 : 1 + epsilon * log2(epsilon) + (1 - epsilon) * log2(1 - epsilon);
        return capacity <= 0 ? 0 : bitCount * capacity / (4 * log2(16 * Math.E / capacity));
    }

    /** Returns the first route with the largest bound. */
    public Route best() {
        return Collections.max(routes, Comparator.comparing(Route::features));
    }

    /** Formats {@code features}. A value of more than 15 digits is rounded down to three significant digits. */
    public static String formatCount(BigInteger features) {
        return features.toString().length() <= 15
                ? format("%,d", features)
                : format("%.2e", new BigDecimal(features, new MathContext(3, RoundingMode.FLOOR)));
    }

    /** Returns whether the eigenvalue bound of {@code sample} is substantially larger than that of its first half. */
    private static boolean growsWithSampleSize(HypothesisClass sample, Spectrum spectrum, double epsilon) {
        int[] firstHalf = IntStream.range(0, sample.size() / 2).toArray();
        return spectrum.lowerBound(epsilon) > 1.25 * computeSubsetBound(sample, firstHalf, epsilon) + 2;
    }

    private static int computeSubsetBound(HypothesisClass table, int[] indices, double epsilon) {
        return Spectrum.of(table.selectHypotheses(indices)).lowerBound(epsilon);
    }

    private static Witness findBestMinEvWitness(HypothesisClass table, Spectrum spectrum, double epsilon) {
        double[] eigenvalues = spectrum.getEigenvalues();
        Witness best = Witness.findMinEvWitness(table, 1);
        for (int i = 1; i <= LAMBDA_COUNT && epsilon < 0.5; i++) {
            double lambda = Math.pow(Math.max(2 * epsilon, 0.01), i / (LAMBDA_COUNT + 1.0));
            // By interlacing, a witness is no larger than the number of eigenvalues that reach λ.
            long maxWitnessSize =
                    Arrays.stream(eigenvalues).filter(value -> value >= lambda).count();
            if ((1 - 2 * epsilon / lambda) * (double) maxWitnessSize > best.lowerBound(epsilon)) {
                Witness witness = Witness.findMinEvWitness(table, lambda);
                best = witness.lowerBound(epsilon) > best.lowerBound(epsilon) ? witness : best;
            }
        }
        return best;
    }

    private static double log2(double x) {
        return Math.log(x) / Math.log(2);
    }
}

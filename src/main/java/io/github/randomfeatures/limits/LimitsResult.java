package io.github.randomfeatures.limits;

import static io.github.randomfeatures.internal.Formats.format;

import java.math.BigInteger;
import java.util.List;

/**
 * The result of {@link Limits#run}.
 *
 * @param hypothesisCount the number of tabulated hypotheses
 * @param hypothesesSampled whether those hypotheses are a sample of a larger class. If so, {@code rank}, {@code cover}
 *     and the witnesses in {@code bound} describe only the sample.
 * @param points the number of tabulated points
 * @param enumerated whether those points are the whole domain
 * @param loss the loss of the headline, the measurements and the cover; {@code bound} is always for the squared loss
 * @param family the description of the measured embeddings
 * @param rank the rank of the tabulated values
 * @param rankRelation how {@code rank} relates to the dimension complexity of Definition 1 under {@code loss}
 * @param maxDimension the upper limit of the search for {@code dimension}
 * @param learningCurve empty unless it was requested and the loss is squared
 * @param remarks sentences that qualify the results or state what else is known about the class
 */
public record LimitsResult(
        String name,
        int hypothesisCount,
        boolean hypothesesSampled,
        int points,
        boolean enumerated,
        double epsilon,
        PointLoss loss,
        String family,
        int draws,
        long seed,
        LowerBound bound,
        int rank,
        RankRelation rankRelation,
        Cover cover,
        int maxDimension,
        Complexity.Dimension dimension,
        Complexity.Norm norm,
        List<Complexity.AtSamples> learningCurve,
        List<String> remarks) {
    /**
     * Returns the largest lower bound on the number of features. It is for the squared loss, whatever {@link #loss} is.
     */
    public BigInteger lowerBound() {
        return bound.best().features();
    }

    /**
     * Returns the main result for {@link #loss} as a sentence: the lower bound for the squared loss, and the measured
     * dimension for the other losses, for which no lower bound is computed.
     */
    public String headline() {
        if (loss != PointLoss.SQUARED) {
            Integer estimate = dimension.estimate();
            return format(
                    estimate == null
                            ? "%s did not reach a %s loss of %s with up to %s; no lower bound is proved for this loss"
                            : "%s reached a %s loss of %s with %s; no lower bound is proved for this loss",
                    name,
                    loss.getDisplayName(),
                    epsilon,
                    formatFeatureCount(BigInteger.valueOf(estimate == null ? maxDimension : estimate)));
        }
        if (lowerBound().signum() == 0) {
            return format("No lower bound applies to %s at a squared loss of %s", name, epsilon);
        }
        return format(
                "%s needs %s %s for a squared loss of %s%s",
                name,
                bound.certified() ? "at least" : "an estimated minimum of",
                formatFeatureCount(lowerBound()),
                epsilon,
                bound.best().capped()
                        ? "; this bound is capped by the size of the computation, and the true minimum may be far larger"
                        : "");
    }

    /** Returns a sentence that relates {@link #rank} to Definition 1, without the rank if the sample size caps it. */
    public String describeRank() {
        return hypothesesSampled
                ? format(
                        "Definition 1's dimension is not computed, because only %,d hypotheses of the class are tabulated.",
                        hypothesisCount)
                : format(
                        "The rank, %,d, %s Definition 1's dimension for a %s loss of 0%s.",
                        rank,
                        rankRelation.getVerbPhrase(),
                        loss.getDisplayName(),
                        loss == PointLoss.SQUARED ? "" : ", which is the sign rank");
    }

    /** Returns the measured dimension as a sentence. */
    public String measurement() {
        Integer estimate = dimension.estimate();
        LossSummary lastLoss =
                dimension.curve().get(dimension.curve().size() - 1).loss();
        return estimate == null
                ? format(
                        "Measured with %s, the worst %s loss was still %.3g at %s, the largest width tried.",
                        family,
                        loss.getDisplayName(),
                        lastLoss.worst(),
                        formatFeatureCount(BigInteger.valueOf(maxDimension)))
                : format(
                        "Measured with %s, the worst %s loss fell to %s at %s.",
                        family, loss.getDisplayName(), epsilon, formatFeatureCount(BigInteger.valueOf(estimate)));
    }

    /**
     * Evaluates Equation 4 at the measured dimension, with a constant of 1 and a gap of ε. Returns NaN if ε is 0 or was
     * not reached.
     */
    public double computeSampleSizeFromDimension() {
        Integer estimate = dimension.estimate();
        return estimate == null || epsilon == 0
                ? Double.NaN
                : SampleSizes.scalingLawFromDimension(estimate, epsilon, 1);
    }

    /**
     * Evaluates Equation 6 at the measured norm, with L = 1 and a gap of ε. Returns NaN if ε is 0 or was not reached.
     * For the squared loss, the result is only a scaling law.
     */
    public double computeSampleSizeFromNorm() {
        Double estimate = norm.estimate();
        return estimate == null || epsilon == 0 ? Double.NaN : SampleSizes.fromNorm(estimate, 1, epsilon);
    }

    private static String formatFeatureCount(BigInteger count) {
        return count.equals(BigInteger.ONE) ? "1 feature" : LowerBound.formatCount(count) + " features";
    }
}

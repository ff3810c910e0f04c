package io.github.randomfeatures.theory;

import io.github.randomfeatures.internal.Checks;
import java.util.List;
import org.apache.commons.math3.distribution.BetaDistribution;
import org.apache.commons.math3.distribution.BinomialDistribution;

/**
 * The result of a {@link WidthSearch}.
 *
 * @param bySeed the minimum separating width of each sampled network, or {@link #BEYOND} if {@code maxWidth} does not
 *     separate the classes
 * @param maxWidth the upper limit of the search
 */
public record LeastWidths(List<Integer> bySeed, int maxWidth) {
    /** The sentinel for a width that exceeds {@code maxWidth} or does not exist. */
    public static final int BEYOND = Integer.MAX_VALUE;

    private static final double TAIL_PROBABILITY = 0.025;

    public LeastWidths {
        bySeed = List.copyOf(bySeed);
    }

    /** An estimated width with its 95% confidence interval. Each component may be {@link #BEYOND}. */
    public record Width(int estimate, int lower, int upper) {}

    /** An estimated probability with its 95% Clopper–Pearson interval. */
    public record Probability(double estimate, double lower, double upper) {}

    /**
     * Estimates the minimum width that separates the classes with probability at least 1 − {@code eta}. The confidence
     * limits are order statistics of {@code bySeed}, so the interval is distribution-free.
     */
    public Width forFailureRate(double eta) {
        double successProbability = 1 - Checks.requireFraction("eta", eta);
        BinomialDistribution rankDistribution = new BinomialDistribution(null, bySeed.size(), successProbability);
        return new Width(
                getOrderStatistic((int) Math.ceil(successProbability * bySeed.size() - 1e-9)),
                getOrderStatistic(rankDistribution.inverseCumulativeProbability(TAIL_PROBABILITY)),
                getOrderStatistic(rankDistribution.inverseCumulativeProbability(1 - TAIL_PROBABILITY) + 1));
    }

    /** Estimates the probability that a network of width {@code width} separates the classes. */
    public Probability estimateProbability(int width) {
        Checks.require(width <= maxWidth, "width must not exceed the search's maxWidth %d, but is %d", maxWidth, width);
        int seedCount = bySeed.size();
        int successCount =
                (int) bySeed.stream().filter(minWidth -> minWidth <= width).count();
        return new Probability(
                (double) successCount / seedCount,
                computeLowerConfidenceBound(successCount, seedCount),
                1 - computeLowerConfidenceBound(seedCount - successCount, seedCount));
    }

    private static double computeLowerConfidenceBound(int successCount, int seedCount) {
        return successCount == 0
                ? 0
                : new BetaDistribution(null, successCount, seedCount - successCount + 1)
                        .inverseCumulativeProbability(TAIL_PROBABILITY);
    }

    /** Returns the width of one-based rank {@code rank} in ascending order. */
    private int getOrderStatistic(int rank) {
        if (rank < 1) {
            return 1;
        }
        return bySeed.stream().sorted().skip(rank - 1L).findFirst().orElse(BEYOND);
    }
}

package io.github.randomfeatures.limits;

import io.github.randomfeatures.linalg.Vectors;
import java.util.Arrays;
import java.util.List;

/**
 * Statistics over a class of each hypothesis's loss, averaged over the draws of an embedding.
 *
 * @param mean the mean over the hypotheses
 * @param worst the maximum over the hypotheses, which the paper's definitions bound
 * @param worstStandardError the standard error of {@code worst} over the draws, or NaN for a single draw
 * @param worstHypothesis the index of the hypothesis that attains {@code worst}
 */
public record LossSummary(double mean, double worst, double worstStandardError, int worstHypothesis) {
    static LossSummary summariseDraws(List<double[]> lossesByDraw) {
        int drawCount = lossesByDraw.size();
        double[] means = new double[lossesByDraw.get(0).length];
        lossesByDraw.forEach(losses -> Vectors.add(1.0 / drawCount, losses, means));
        int worstIndex = Vectors.argmax(means);
        double sumOfSquares = lossesByDraw.stream()
                .mapToDouble(losses -> Math.pow(losses[worstIndex] - means[worstIndex], 2))
                .sum();
        return new LossSummary(
                Arrays.stream(means).average().orElseThrow(),
                means[worstIndex],
                Math.sqrt(sumOfSquares / (drawCount - 1) / drawCount),
                worstIndex);
    }
}

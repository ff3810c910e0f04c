package io.github.randomfeatures.compare;

import io.github.randomfeatures.geometry.Estimate;
import io.github.randomfeatures.linalg.Vectors;
import java.util.Arrays;
import java.util.List;
import java.util.stream.DoubleStream;
import org.apache.commons.math3.distribution.TDistribution;
import org.apache.commons.math3.stat.StatUtils;

/**
 * One arm's errors on the test rows, from which 95% confidence intervals are computed.
 *
 * <p>The variance over test rows and the variance over seeds are added, with Welch's degrees of freedom. Differences
 * between arms are paired by row, which cancels the variance that both arms share.
 *
 * @param errorsBySeed the 0/1 error or squared error, indexed by seed and test row
 */
record TestErrorStatistics(List<double[]> errorsBySeed, boolean regression) {
    /** The Agresti–Coull pseudo-observations, which prevent a zero-width interval for a perfect score. */
    private static final double[] PSEUDO_ERRORS = {0, 0, 1, 1};
    /** The Bonett–Price pseudo-observations, which prevent a zero-width interval for two arms that always agree. */
    private static final double[] PSEUDO_DIFFERENCES = {-1, 1};

    /** Converts a mean error to an accuracy or an RMSE. */
    static double convertErrorToScore(double error, boolean regression) {
        return regression ? Math.sqrt(Math.max(0, error)) : Math.max(0, Math.min(1, 1 - error));
    }

    /** Estimates the accuracy or the RMSE over all seeds. */
    Estimate estimateScore() {
        Estimate error = estimateMean(computeRowMeans(), PSEUDO_ERRORS, List.of(this));
        double value = convertErrorToScore(error.value(), regression);
        double fromLower = convertErrorToScore(error.lower(), regression);
        double fromUpper = convertErrorToScore(error.upper(), regression);
        return new Estimate(
                value,
                regression && value > 0 ? error.standardError() / (2 * value) : error.standardError(),
                Math.min(fromLower, fromUpper),
                Math.max(fromLower, fromUpper));
    }

    /** Estimates this arm's accuracy minus that of {@code other}, or the RMSE of {@code other} minus this arm's. */
    Estimate estimateAdvantageOver(TestErrorStatistics other) {
        double[] differences = other.computeRowMeans();
        Vectors.add(-1, computeRowMeans(), differences);
        Estimate difference = estimateMean(differences, PSEUDO_DIFFERENCES, List.of(this, other));
        if (!regression) {
            // An arm's advantage cannot exceed the other arm's error rate, whatever the variance over seeds.
            return new Estimate(
                    difference.value(),
                    difference.standardError(),
                    Math.max(difference.lower(), estimateScore().lower() - 1),
                    Math.min(difference.upper(), 1 - other.estimateScore().lower()));
        }
        // √a − √b = (a − b) / (√a + √b)
        double rmseSum = estimateScore().value() + other.estimateScore().value();
        double scale = rmseSum > 0 ? 1 / rmseSum : 1;
        return new Estimate(
                scale * difference.value(),
                scale * difference.standardError(),
                scale * difference.lower(),
                scale * difference.upper());
    }

    private Estimate estimateMean(double[] valuesByRow, double[] pseudoObservations, List<TestErrorStatistics> arms) {
        double[] observations = regression
                ? valuesByRow
                : DoubleStream.concat(Arrays.stream(valuesByRow), Arrays.stream(pseudoObservations))
                        .toArray();
        double variance = StatUtils.variance(observations) / observations.length;
        double welchDenominator = variance * variance / (observations.length - 1);
        for (TestErrorStatistics arm : arms) {
            int seedCount = arm.errorsBySeed.size();
            if (seedCount > 1) {
                double seedVariance = StatUtils.variance(arm.computeSeedMeans()) / seedCount;
                variance += seedVariance;
                welchDenominator += seedVariance * seedVariance / (seedCount - 1);
            }
        }
        double degreesOfFreedom =
                welchDenominator > 0 && Double.isFinite(welchDenominator) ? variance * variance / welchDenominator : 1;
        double halfWidth =
                Math.sqrt(variance) * new TDistribution(null, degreesOfFreedom).inverseCumulativeProbability(0.975);
        double value = StatUtils.mean(valuesByRow);
        double centre = StatUtils.mean(observations);
        return new Estimate(
                value, Math.sqrt(variance), Math.min(value, centre - halfWidth), Math.max(value, centre + halfWidth));
    }

    private double[] computeSeedMeans() {
        return errorsBySeed.stream().mapToDouble(StatUtils::mean).toArray();
    }

    private double[] computeRowMeans() {
        double[] means = new double[errorsBySeed.get(0).length];
        errorsBySeed.forEach(errors -> Vectors.add(1, errors, means));
        Arrays.setAll(means, i -> means[i] / errorsBySeed.size());
        return means;
    }
}

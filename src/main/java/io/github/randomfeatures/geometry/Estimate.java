package io.github.randomfeatures.geometry;

import io.github.randomfeatures.internal.Checks;
import org.apache.commons.math3.distribution.TDistribution;
import org.apache.commons.math3.stat.StatUtils;

/** A Monte Carlo estimate, with its standard error and a 95% confidence interval. */
public record Estimate(double value, double standardError, double lower, double upper) {
    /** Returns an estimate of {@code value} with zero error. */
    public static Estimate exact(double value) {
        return new Estimate(value, 0, value, value);
    }

    /** Returns the mean of two or more independent {@code samples}, with Student's t interval. */
    static Estimate estimateMean(double[] samples) {
        int sampleCount = samples.length;
        Checks.require(sampleCount >= 2, "an estimate requires at least 2 samples, but has %d", sampleCount);
        double mean = StatUtils.mean(samples);
        double standardError = Math.sqrt(StatUtils.variance(samples, mean) / sampleCount);
        double halfWidth = standardError * new TDistribution(null, sampleCount - 1).inverseCumulativeProbability(0.975);
        return new Estimate(mean, standardError, mean - halfWidth, mean + halfWidth);
    }
}

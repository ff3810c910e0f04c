package io.github.randomfeatures.compare;

import io.github.randomfeatures.geometry.Estimate;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Locale;

/** The evaluation metric of a comparison, and the formatting of its values. */
public enum Metric {
    ACCURACY,
    RMSE;

    public String getDisplayName() {
        return this == ACCURACY ? "accuracy" : "RMSE";
    }

    /** Formats a score, such as "97.25%" or "0.1234". */
    public String formatScore(double value) {
        return this == ACCURACY ? formatNumber(value, 0) + "%" : formatNumber(value, 4);
    }

    /** Formats a confidence interval, such as "96.90 to 97.60". */
    public String formatInterval(Estimate score) {
        return formatNumber(score.lower(), 4) + " to " + formatNumber(score.upper(), 4);
    }

    /** Formats a difference in percentage points or target units, such as "+1.20 (-0.10 to +2.50)". */
    public String formatAdvantage(Estimate advantage) {
        return formatSigned(advantage.value()) + " (" + formatSigned(advantage.lower()) + " to "
                + formatSigned(advantage.upper()) + ")";
    }

    /** Formats the magnitude of a difference, such as "1.20 percentage points" or "0.05 in RMSE". */
    String formatWithUnit(double difference) {
        return formatMagnitude(difference) + (this == ACCURACY ? " percentage points" : " in RMSE");
    }

    String formatMagnitude(double difference) {
        return formatNumber(Math.abs(difference), 3);
    }

    /** Returns the largest negligible difference: one percentage point of accuracy, or 2% of the RMSE {@code score}. */
    double computeTolerance(double score) {
        return this == ACCURACY ? 0.01 : 0.02 * score;
    }

    private String formatSigned(double value) {
        return (value < 0 ? "-" : "+") + formatMagnitude(value);
    }

    private String formatNumber(double value, int digitCount) {
        return this == ACCURACY
                ? String.format(Locale.ROOT, "%.2f", 100 * value)
                : new BigDecimal(value, new MathContext(digitCount)).toPlainString();
    }
}

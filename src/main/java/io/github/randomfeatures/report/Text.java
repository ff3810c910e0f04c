package io.github.randomfeatures.report;

import static io.github.randomfeatures.internal.Formats.format;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.regex.Pattern;
import org.nd4j.shade.guava.html.HtmlEscapers;

/** Formats numbers and escapes user-supplied text for reports. */
final class Text {
    /** Control characters, unpaired surrogates, U+FFFE and U+FFFF, which XML cannot represent. */
    private static final Pattern UNPRINTABLE = Pattern.compile("[\\p{Cc}\\p{Cs}\\x{FFFE}\\x{FFFF}]");

    private static final int MAX_LABEL_LENGTH = 40;

    private Text() {}

    /** Escapes {@code text} for the content of an HTML element or a quoted attribute. */
    static String escapeHtml(String text) {
        return HtmlEscapers.htmlEscaper().escape(replaceUnprintable(text));
    }

    /** Truncates {@code text} to {@link #MAX_LABEL_LENGTH} code points. The SVG writer escapes the result. */
    static String truncateLabel(String text) {
        String printable = replaceUnprintable(text);
        return printable.codePointCount(0, printable.length()) <= MAX_LABEL_LENGTH
                ? printable
                : printable.substring(0, printable.offsetByCodePoints(0, MAX_LABEL_LENGTH - 1)) + "…";
    }

    static String replaceUnprintable(String text) {
        return UNPRINTABLE.matcher(text).replaceAll(" ");
    }

    /**
     * Formats {@code value} with three significant digits, or as an integer from 1,000 to 10⁹: 0.0123, 12,345, 1.2e-7.
     */
    static String formatNumber(double value) {
        return formatNumber(value, 3);
    }

    static String formatNumber(double value, int digitCount) {
        if (!Double.isFinite(value)) {
            return Double.isNaN(value) ? "–" : value > 0 ? "∞" : "-∞";
        }
        double magnitude = Math.abs(value);
        if (magnitude >= 1000 && magnitude < 1e9) {
            return format("%,.0f", value);
        }
        return magnitude == 0 || (magnitude >= 1e-4 && magnitude < 1000)
                ? roundToDigits(value, digitCount).toPlainString()
                : formatScientific(value, digitCount);
    }

    private static BigDecimal roundToDigits(double value, int digitCount) {
        return new BigDecimal(value, new MathContext(digitCount)).stripTrailingZeros();
    }

    static String formatScientific(double value, int digitCount) {
        BigDecimal rounded = roundToDigits(value, digitCount);
        int exponent = rounded.precision() - rounded.scale() - 1;
        return rounded.movePointLeft(exponent).stripTrailingZeros().toPlainString() + "e" + exponent;
    }

    /** Formats {@code fraction} as a percentage with one decimal place. */
    static String formatPercent(double fraction) {
        return format("%.1f%%", 100 * fraction);
    }
}

package io.github.randomfeatures.internal;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Formats text for messages, independently of the locale. */
public final class Formats {
    private Formats() {}

    public static String format(String format, @Nullable Object... arguments) {
        return String.format(Locale.ROOT, format, arguments);
    }

    /** Rounds {@code bound} down to {@code digits} significant digits, so that it remains a lower bound. */
    public static String formatLowerBound(double bound, int digits) {
        return formatRounded(bound, digits, RoundingMode.FLOOR);
    }

    /** Rounds {@code bound} up to {@code digits} significant digits. */
    public static String formatUpperBound(double bound, int digits) {
        return formatRounded(bound, digits, RoundingMode.CEILING);
    }

    /**
     * Replaces control and bidirectional formatting characters, except tabs and line ends, with Unicode escapes. The
     * escapes are also valid in JSON strings, where they denote the original characters.
     */
    public static String escapeControlCharacters(String text) {
        StringBuilder escaped = new StringBuilder(0);
        int copiedLength = 0;
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            boolean isControl =
                    Character.isISOControl(c) || (c >= 0x202a && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
            if (isControl && c != '\n' && c != '\t' && !text.startsWith("\r\n", i)) {
                escaped.append(text, copiedLength, i).append(format("\\u%04x", (int) c));
                copiedLength = i + 1;
            }
        }
        return copiedLength == 0
                ? text
                : escaped.append(text, copiedLength, text.length()).toString();
    }

    private static String formatRounded(double value, int digits, RoundingMode mode) {
        return value == 0 ? "0" : format("%,." + digits + "g", new BigDecimal(value, new MathContext(digits, mode)));
    }
}

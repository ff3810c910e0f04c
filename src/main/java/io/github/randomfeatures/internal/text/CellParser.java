package io.github.randomfeatures.internal.text;

import java.math.BigDecimal;
import java.text.Normalizer;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** Normalises the text of table cells, and formats it for messages. */
public final class CellParser {
    private static final int MAX_QUOTED_LENGTH = 40;
    private static final int MAX_QUOTED_NAMES = 12;

    private CellParser() {}

    /** Returns whether {@code character} is white space, including no-break and zero-width spaces. */
    public static boolean isSpace(char character) {
        return character <= ' '
                ? character != 0
                : character >= '\u00a0'
                        && (Character.isSpaceChar(character) || character == '\u200b' || character == '\ufeff');
    }

    /** Trims {@code text}, converts CRLF to LF, and applies Unicode normalisation form C. */
    public static String clean(String text) {
        int startIndex = 0;
        int endIndex = text.length();
        while (startIndex < endIndex && isSpace(text.charAt(startIndex))) {
            startIndex++;
        }
        while (startIndex < endIndex && isSpace(text.charAt(endIndex - 1))) {
            endIndex--;
        }
        String trimmed = text.substring(startIndex, endIndex);
        for (int i = startIndex; i < endIndex; i++) {
            if (text.charAt(i) > '~' || text.charAt(i) == '\r') {
                return Normalizer.normalize(trimmed.replace("\r\n", "\n"), Normalizer.Form.NFC);
            }
        }
        return trimmed;
    }

    /** Returns 1 for true or yes and 0 for false or no, in any case and also as initials; otherwise NaN. */
    public static double parseBoolean(String word) {
        return switch (word.toLowerCase(Locale.ROOT)) {
            case "true", "yes", "t", "y" -> 1;
            case "false", "no", "f", "n" -> 0;
            default -> Double.NaN;
        };
    }

    /** Returns whether {@code number} is so large that several integers round to it. */
    public static boolean exceedsExactIntegers(double number) {
        return Math.abs(number) >= 0x1p53;
    }

    /** Returns the shortest text for {@code number}, with no fraction if it is an integer. */
    public static String formatNumber(double number) {
        return number == Math.rint(number) && !exceedsExactIntegers(number)
                ? Long.toString((long) number)
                : BigDecimal.valueOf(number).stripTrailingZeros().toString();
    }

    /** Truncates {@code text} and replaces its control characters, so that it is safe to print. */
    public static String abbreviate(String text) {
        String truncated = text.length() > MAX_QUOTED_LENGTH ? text.substring(0, MAX_QUOTED_LENGTH) + "..." : text;
        return truncated.replaceAll("[\\p{Cc}\\p{Zl}\\p{Zp}]", " ");
    }

    /** Returns the abbreviated {@code text} in double quotes. */
    public static String quote(String text) {
        return '"' + abbreviate(text) + '"';
    }

    /** Quotes the first 12 {@code names}, and appends the count of the others. */
    public static String quoteAll(List<String> names) {
        return names.stream().limit(MAX_QUOTED_NAMES).map(CellParser::quote).collect(Collectors.joining(", "))
                + (names.size() > MAX_QUOTED_NAMES ? " and " + (names.size() - MAX_QUOTED_NAMES) + " more" : "");
    }
}

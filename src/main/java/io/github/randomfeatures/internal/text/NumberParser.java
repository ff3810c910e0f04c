package io.github.randomfeatures.internal.text;

import ch.randelshofer.fastdoubleparser.JavaDoubleParser;
import java.util.stream.DoubleStream;

/** Parses numbers in one notation. The result is NaN for any text that is not a finite number in that notation. */
public enum NumberParser {
    /** A decimal point and no commas, for files that do not show whether "1,234" is 1.234 or 1234. */
    PLAIN('.', " '\u2019\u00a0\u202f"),
    /** 1,234.5 */
    POINT('.', ", '\u2019\u00a0\u202f"),
    /** 1.234,5 */
    COMMA(',', ". '\u2019\u00a0\u202f");

    private static final int MAX_TEXT_LENGTH = 400;
    private static final String MINUS_SIGNS = "-\u2212";
    private static final double[] POWERS_OF_TEN =
            DoubleStream.iterate(1, power -> 10 * power).limit(16).toArray();

    private final char mark;
    private final String groupSeparators;

    NumberParser(char mark, String groupSeparators) {
        this.mark = mark;
        this.groupSeparators = groupSeparators;
    }

    /** Returns the parser whose decimal separator is {@code mark}. */
    public static NumberParser forDecimalMark(char mark) {
        return mark == ',' ? COMMA : POINT;
    }

    /** Returns "." or ",", or an empty string for {@link #PLAIN}. */
    public String getDecimalMark() {
        return this == PLAIN ? "" : String.valueOf(mark);
    }

    /** Returns whether {@code text} is a number with either decimal mark. */
    public static boolean isNumber(String text) {
        return !Double.isNaN(PLAIN.parse(text)) || !Double.isNaN(COMMA.parse(text));
    }

    /** Parses an unformatted number, such as {@code -1.5e3}. */
    public double parse(char[] text, int startIndex, int endIndex) {
        if (startIndex == endIndex || endIndex - startIndex > MAX_TEXT_LENGTH) {
            return Double.NaN;
        }
        int offset = text[startIndex] == '-' || text[startIndex] == '+' ? startIndex + 1 : startIndex;
        long mantissa = 0;
        int digitCount = 0;
        int markIndex = -1;
        for (; offset < endIndex; offset++) {
            char character = text[offset];
            if (character >= '0' && character <= '9') {
                mantissa = 10 * mantissa + (character - '0');
                digitCount++;
            } else if (character == mark && markIndex < 0) {
                markIndex = offset;
            } else {
                break;
            }
        }
        if (digitCount == 0 || (offset < endIndex && !isExponent(text, offset, endIndex))) {
            return Double.NaN;
        }
        if (offset == endIndex && digitCount < POWERS_OF_TEN.length) {
            // Both operands are exact, so the quotient is correctly rounded.
            return (double) (text[startIndex] == '-' ? -mantissa : mantissa)
                    / POWERS_OF_TEN[markIndex < 0 ? 0 : endIndex - markIndex - 1];
        }
        double value = markIndex < 0 || mark == '.'
                ? JavaDoubleParser.parseDouble(text, startIndex, endIndex - startIndex)
                : JavaDoubleParser.parseDouble(new String(text, startIndex, endIndex - startIndex).replace(mark, '.'));
        return Double.isFinite(value) ? value : Double.NaN;
    }

    /** Parses an unformatted or a formatted number. */
    public double parse(String text) {
        double unformattedValue = parse(text.toCharArray(), 0, text.length());
        return Double.isNaN(unformattedValue) ? parseFormatted(text) : unformattedValue;
    }

    /** Parses a number with grouped digits, a currency or percent sign, or parentheses. */
    public double parseFormatted(String text) {
        if (text.isEmpty() || text.length() > MAX_TEXT_LENGTH || Character.isLetter(text.charAt(0))) {
            return Double.NaN;
        }
        TextScanner scanner = new TextScanner(text);
        boolean isParenthesized = scanner.consume('(');
        boolean isNegative = !isParenthesized && scanner.consumeAnyOf(MINUS_SIGNS);
        boolean hasSign = isParenthesized || isNegative || scanner.consume('+');
        if (consumeCurrencySymbol(scanner)) {
            scanner.consumeSpace();
        }
        isNegative |= !hasSign && scanner.consumeAnyOf(MINUS_SIGNS);
        int startIndex = scanner.getIndex();
        if (!consumeGroupedDigits(scanner)) {
            return Double.NaN;
        }
        int endIndex = scanner.getIndex();
        int exponent = 0;
        if (scanner.consumeAnyOf("eE")) {
            int sign = scanner.peek(0) == '-' ? -1 : 1;
            scanner.consumeAnyOf("+-");
            int digitCount = scanner.consumeDigits();
            if (digitCount < 1 || digitCount > 3) {
                return Double.NaN;
            }
            exponent = sign * scanner.getLastInteger();
        }
        // Accounting programs put the sign last.
        isNegative |= !hasSign && !isNegative && scanner.consume('-');
        scanner.consumeSpace();
        if (!consumeCurrencySymbol(scanner) && scanner.consume('%')) {
            exponent -= 2;
        }
        if (scanner.consume(')') != isParenthesized || !scanner.isAtEnd()) {
            return Double.NaN;
        }
        StringBuilder number = new StringBuilder(isParenthesized || isNegative ? "-" : "");
        for (int i = startIndex; i < endIndex; i++) {
            if (text.charAt(i) == mark || TextScanner.isDigit(text.charAt(i))) {
                number.append(text.charAt(i));
            }
        }
        char[] unformatted = (exponent == 0 ? number : number.append('e').append(exponent))
                .toString()
                .toCharArray();
        return parse(unformatted, 0, unformatted.length);
    }

    /** Consumes the integer and the fraction. Returns false unless digits are grouped as in 1,234,567 or 12,34,567. */
    private boolean consumeGroupedDigits(TextScanner scanner) {
        boolean hasLeadingZero = scanner.peek(0) == '0';
        int leadingDigitCount = scanner.consumeDigits();
        while (TextScanner.isDigit(scanner.peek(1)) && scanner.consumeAnyOf(groupSeparators)) {
            int digitCount = scanner.consumeDigits();
            boolean isIndianGroup = digitCount == 2
                    && leadingDigitCount < 3
                    && scanner.peek(0) == ','
                    && this == POINT
                    && TextScanner.isDigit(scanner.peek(1));
            if (hasLeadingZero
                    || leadingDigitCount < 1
                    || leadingDigitCount > 3
                    || (digitCount != 3 && !isIndianGroup)) {
                return false;
            }
        }
        if (scanner.consume(mark)) {
            scanner.consumeDigits();
        }
        return true;
    }

    private static boolean consumeCurrencySymbol(TextScanner scanner) {
        return scanner.consumeIf(Character.getType(scanner.peek(0)) == Character.CURRENCY_SYMBOL);
    }

    private static boolean isExponent(char[] text, int startIndex, int endIndex) {
        int offset = startIndex + 1;
        if (offset < endIndex && (text[offset] == '-' || text[offset] == '+')) {
            offset++;
        }
        if ((text[startIndex] != 'e' && text[startIndex] != 'E') || offset == endIndex) {
            return false;
        }
        while (offset < endIndex && text[offset] >= '0' && text[offset] <= '9') {
            offset++;
        }
        return offset == endIndex;
    }
}

package io.github.randomfeatures.internal.text;

/** Scans the text of a formatted number, which is much faster than matching a regular expression. */
final class TextScanner {
    private final String text;
    private int index;
    private int lastInteger;

    TextScanner(String text) {
        this.text = text;
    }

    int getIndex() {
        return index;
    }

    boolean isAtEnd() {
        return index == text.length();
    }

    /** Returns the character {@code distance} positions after the current index, or 0 past the end. */
    char peek(int distance) {
        return index + distance < text.length() ? text.charAt(index + distance) : 0;
    }

    /** Advances by one character if {@code condition} is true, and returns {@code condition}. */
    boolean consumeIf(boolean condition) {
        index += condition ? 1 : 0;
        return condition;
    }

    boolean consume(char expected) {
        return consumeIf(!isAtEnd() && peek(0) == expected);
    }

    boolean consumeAnyOf(String characters) {
        return consumeIf(characters.indexOf(peek(0)) >= 0);
    }

    boolean consumeSpace() {
        return consumeIf(Character.isSpaceChar(peek(0)));
    }

    /** Consumes consecutive digits and returns their count. */
    int consumeDigits() {
        int startIndex = index;
        for (lastInteger = 0; isDigit(peek(0)); index++) {
            lastInteger = 10 * lastInteger + peek(0) - '0';
        }
        return index - startIndex;
    }

    /** Returns the value of the last {@link #consumeDigits} call, if it consumed no more than nine digits. */
    int getLastInteger() {
        return lastInteger;
    }

    static boolean isDigit(char character) {
        return character >= '0' && character <= '9';
    }
}

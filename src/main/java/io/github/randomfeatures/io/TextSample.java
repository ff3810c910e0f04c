package io.github.randomfeatures.io;

import io.github.randomfeatures.data.TextEncoding;
import io.github.randomfeatures.internal.text.NgramHasher;
import io.github.randomfeatures.random.RandomStream;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** A bounded sample of the distinct values of a column. Values are selected by their hash, so their order has no effect. */
final class TextSample {
    private static final long MAX_CHARACTER_COUNT = 1 << 22;
    private static final int MAX_TEXT_COUNT = 1 << 16;
    private static final int MIN_TEXT_COUNT = 64;
    private static final int EXAMINED_TEXT_COUNT = 200;
    private static final int EXAMINED_CHARACTER_COUNT = 1000;

    private final Set<String> texts = new HashSet<>();
    private long characterCount;

    /** A value is retained if these bits of its hash are 0. */
    private long hashMask;

    void add(String text) {
        if (isRetained(text) && texts.add(text)) {
            characterCount += text.length();
            if (texts.size() > (characterCount > MAX_CHARACTER_COUNT ? MIN_TEXT_COUNT : MAX_TEXT_COUNT)) {
                hashMask = 2 * hashMask + 1;
                texts.removeIf(other -> !isRetained(other));
                characterCount = texts.stream().mapToLong(String::length).sum();
            }
        }
    }

    /**
     * Returns whether the values have a mean of at least {@code minWordCount} words. Only words that start with a letter
     * and have no digit count, so codes and UUIDs are not text.
     */
    boolean hasMeanWordCount(double minWordCount) {
        List<String> examined = texts.stream()
                .limit(EXAMINED_TEXT_COUNT)
                .map(text -> text.substring(0, Math.min(text.length(), EXAMINED_CHARACTER_COUNT)))
                .toList();
        // Loading the tokeniser takes longer than reading a small table, so plain identifiers are rejected first.
        return examined.stream()
                        .anyMatch(text -> minWordCount < 1 || text.chars().anyMatch(TextSample::isSpaceOrNonAscii))
                && (double) examined.stream()
                                .flatMap(text -> NgramHasher.splitWords(text).stream())
                                .filter(word -> Character.isLetter(word.codePointAt(0))
                                        && word.chars().noneMatch(Character::isDigit))
                                .count()
                        >= minWordCount * examined.size();
    }

    TextEncoding fitEncoding() {
        return TextEncoding.fit(List.copyOf(texts));
    }

    private static boolean isSpaceOrNonAscii(int character) {
        return character <= ' ' || character > '~';
    }

    private boolean isRetained(String text) {
        return (RandomStream.deriveSeed(0, text.hashCode()) & hashMask) == 0;
    }
}

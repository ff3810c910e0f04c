package io.github.randomfeatures.internal.text;

import com.ibm.icu.text.BreakIterator;
import com.ibm.icu.text.Normalizer2;
import com.ibm.icu.util.ULocale;
import java.util.ArrayList;
import java.util.List;

/**
 * Converts text to 32-bit keys of its word and character n-grams. Saved models contain these keys, so the normalisation,
 * the n-grams and the hash function are part of the model format.
 *
 * <p>Text is normalised with NFKC and case-folded. ICU finds the word boundaries, with dictionaries for scripts without
 * spaces. A punctuation mark or a symbol counts as a word.
 */
public final class NgramHasher {
    private static final int MAX_CHARACTER_COUNT = 5;
    private static final int MAX_INITIAL_KEY_COUNT = 1 << 14;
    private static final long MULTIPLIER = 0x9e3779b97f4a7c15L;
    private static final ThreadLocal<BreakIterator> WORD_ITERATOR =
            ThreadLocal.withInitial(() -> BreakIterator.getWordInstance(ULocale.ROOT));

    private NgramHasher() {}

    /** Returns the normalised words of {@code text} in order. */
    public static List<String> splitWords(String text) {
        return splitNormalizedText(normalize(text));
    }

    /**
     * Counts the n-grams of {@code text} by their keys. The n-grams are the words, the pairs of adjacent words, and the runs
     * of 2 to 5 characters. The start and the end of the text count as a word and as a space.
     */
    public static KeyCounts countNgrams(String text) {
        String normalizedText = normalize(text);
        KeyCounts counts =
                new KeyCounts(Math.min(MAX_INITIAL_KEY_COUNT, MAX_CHARACTER_COUNT * normalizedText.length()));
        if (!normalizedText.isEmpty()) {
            addWordKeys(splitNormalizedText(normalizedText), counts);
            addCharacterKeys((" " + normalizedText + " ").toCharArray(), counts);
        }
        return counts;
    }

    /** Returns 0 for the key of a word n-gram and 1 for the key of a character n-gram. */
    public static int getGroupIndex(int key) {
        return key & 1;
    }

    /** Also trims the text, and replaces each run of white space by one space. */
    private static String normalize(String text) {
        char[] characters =
                Normalizer2.getNFKCCasefoldInstance().normalize(text).toCharArray();
        int length = 0;
        for (char character : characters) {
            if (!Character.isWhitespace(character)) {
                characters[length++] = character;
            } else if (length > 0 && characters[length - 1] != ' ') {
                characters[length++] = ' ';
            }
        }
        return new String(characters, 0, length).stripTrailing();
    }

    private static List<String> splitNormalizedText(String text) {
        BreakIterator iterator = WORD_ITERATOR.get();
        iterator.setText(text);
        List<String> words = new ArrayList<>();
        int startIndex = iterator.first();
        for (int endIndex = iterator.next(); endIndex != BreakIterator.DONE; endIndex = iterator.next()) {
            if (text.charAt(startIndex) != ' ') {
                words.add(text.substring(startIndex, endIndex));
            }
            startIndex = endIndex;
        }
        return words;
    }

    private static void addWordKeys(List<String> words, KeyCounts counts) {
        // The hash 0 stands for the start and the end of the text.
        long previousHash = 0;
        for (String word : words) {
            long hash = 0;
            for (int index = 0; index < word.length(); index++) {
                hash = extendHash(hash, word.charAt(index));
            }
            counts.add(createKey(hash, 0), 1);
            counts.add(createKey(extendHash(previousHash, hash), 0), 1);
            previousHash = hash;
        }
        counts.add(createKey(extendHash(previousHash, 0), 0), 1);
    }

    private static void addCharacterKeys(char[] characters, KeyCounts counts) {
        for (int startIndex = 0; startIndex < characters.length; startIndex++) {
            long hash = extendHash(0, characters[startIndex]);
            int endIndex = Math.min(characters.length, startIndex + MAX_CHARACTER_COUNT);
            for (int index = startIndex + 1; index < endIndex; index++) {
                hash = extendHash(hash, characters[index]);
                counts.add(createKey(hash, 1), 1);
            }
        }
    }

    private static long extendHash(long hash, long value) {
        long product = (hash * MULTIPLIER + value + 1) * MULTIPLIER;
        return product ^ (product >>> 29);
    }

    private static int createKey(long hash, int groupIndex) {
        return ((int) ((hash * MULTIPLIER) >>> Integer.SIZE) & ~1) | groupIndex;
    }
}

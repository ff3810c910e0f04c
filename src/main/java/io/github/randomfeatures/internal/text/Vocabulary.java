package io.github.randomfeatures.internal.text;

import java.io.Serializable;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Finds a class, category or column by name. If no name is equal, a word matches the only name that differs from it in
 * case, character width or a final period, and a number matches the only name with the same value.
 */
public final class Vocabulary implements Serializable {
    /** The index of a name that is not in the vocabulary. */
    public static final int ABSENT = -1;

    private static final long serialVersionUID = 1;

    /** Matches text that is all upper case, or has upper-case letters only at the starts of words. */
    private static final Pattern ORDINARY_CASE = Pattern.compile("\\P{Ll}*|(?s)(?!.*\\p{L}\\p{Lu}).*");

    /** The full-width form of "!", which the forms of the other printable ASCII characters follow. */
    private static final char FULL_WIDTH_START = '\uff01';

    private static final Pattern INTEGER = Pattern.compile("-?\\d+");

    private final Map<String, Integer> indexByName = new HashMap<>();

    /** The keys are the values of numbers and the folded forms of words. A key that two names share maps to ABSENT. */
    private final Map<Object, Integer> indexByFoldedName = new HashMap<>();

    public Vocabulary(List<String> names) {
        for (int index = 0; index < names.size(); index++) {
            indexByName.putIfAbsent(names.get(index), index);
        }
        for (int index = 0; index < names.size(); index++) {
            String name = names.get(index);
            double number = NumberParser.PLAIN.parse(name);
            String normalizedName = Double.isNaN(number) ? name : normalizeNumber(name);
            indexByName.putIfAbsent(normalizedName, index);
            // Different long integers round to one double, so they match only by their digits.
            if (!CellParser.exceedsExactIntegers(number)
                    || !INTEGER.matcher(normalizedName).matches()) {
                indexByFoldedName.merge(foldName(name, number), index, (first, second) -> ABSENT);
            }
        }
    }

    /**
     * Removes a plus sign, a zero fraction and the sign of zero, so that 1, +1 and 1.0 are one name. Other zeros remain,
     * because they distinguish codes such as 01 and 1, or 1.1 and 1.10.
     */
    public static String normalizeNumber(String text) {
        int endIndex = text.length();
        while (endIndex > 0 && text.charAt(endIndex - 1) == '0') {
            endIndex--;
        }
        boolean hasZeroFraction = endIndex > 1 && text.charAt(endIndex - 1) == '.';
        String normalized =
                text.substring(text.startsWith("+") ? 1 : 0, hasZeroFraction ? endIndex - 1 : text.length());
        return normalized.equals("-0") ? "0" : normalized;
    }

    /**
     * Maps each word to the first word that differs from it only in form, as "Male", "male." and "MALE" do. Codes such
     * as the letters "a" and "A", or the genotypes "Aa" and "aa", remain distinct.
     */
    public static Map<String, String> findFirstSpellings(Collection<String> words) {
        Map<String, String> firstSpellings = new HashMap<>();
        words.stream().collect(Collectors.groupingBy(Vocabulary::foldWord)).forEach((foldedWord, spellings) -> {
            boolean isOneName = spellings.size() > 1
                    && (foldedWord.length() > 2 || foldedWord.equals("no"))
                    && spellings.stream().allMatch(ORDINARY_CASE.asMatchPredicate());
            spellings.forEach(word -> firstSpellings.put(word, isOneName ? spellings.get(0) : word));
        });
        return firstSpellings;
    }

    public int indexOf(String name) {
        Integer index = indexByName.get(name);
        return index != null ? index : indexOf(Cell.fromText(name));
    }

    /** Returns the index of the name that {@code cell} matches. A missing-value marker matches only an equal name. */
    public int indexOf(Cell cell) {
        int index = indexOfExact(cell);
        return index != ABSENT || cell.isMissing()
                ? index
                : indexByFoldedName.getOrDefault(foldName(cell.getText(), cell.getNumber()), ABSENT);
    }

    /** Returns the index of the name that equals the text of {@code cell}, apart from {@link #normalizeNumber}. */
    public int indexOfExact(Cell cell) {
        String text = cell.getText();
        Integer index = indexByName.get(text);
        if (index != null) {
            return index;
        }
        return cell.isNumber() ? indexByName.getOrDefault(normalizeNumber(text), ABSENT) : ABSENT;
    }

    /** Converts full-width characters to ASCII and letters to lower case, and removes the period after a word. */
    private static String foldWord(String word) {
        int length = word.length();
        boolean endsWithPeriod = length > 3 && word.endsWith(".") && Character.isLetter(word.charAt(length - 2));
        char[] characters = word.toCharArray();
        for (int index = 0; index < length; index++) {
            if (characters[index] >= FULL_WIDTH_START && characters[index] <= FULL_WIDTH_START + ('~' - '!')) {
                characters[index] = (char) (characters[index] - FULL_WIDTH_START + '!');
            }
        }
        return new String(characters, 0, endsWithPeriod ? length - 1 : length).toLowerCase(Locale.ROOT);
    }

    /** Adding 0.0 converts -0.0 to 0.0. */
    private static Object foldName(String name, double number) {
        return Double.isNaN(number) ? foldWord(name) : (Object) (number + 0.0);
    }
}

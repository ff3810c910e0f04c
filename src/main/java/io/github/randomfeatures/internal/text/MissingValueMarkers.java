package io.github.randomfeatures.internal.text;

import java.util.Collection;
import java.util.List;
import java.util.Set;

/** The texts that denote a missing value. An empty cell always does. A numeric code such as -999 matches by value. */
public final class MissingValueMarkers {
    public static final List<String> DEFAULT_MARKERS = List.of(
            "NA", "N/A", "n/a", "na", "NaN", "nan", "NAN", "?", "null", "NULL", "Null", "#N/A", "<NA>", "NaT", "\\N");

    /** Written by Python, SAS, Stata, Julia and C runtimes. Among other words, they are ordinary categories. */
    private static final Set<String> MARKERS_AMONG_NUMBERS = Set.of(
            "None",
            ".",
            "..",
            "missing",
            "-nan",
            "+nan",
            "-NaN",
            "+NaN",
            "-NAN",
            "nan(ind)",
            "-nan(ind)",
            "1.#QNAN",
            "-1.#QNAN",
            "1.#IND",
            "-1.#IND",
            "#NA",
            "N.A.",
            "n.a.",
            "#NULL!");

    /** The default markers that are also real codes or names, as NA is for North America and Namibia. */
    private static final Set<String> AMBIGUOUS_MARKERS = Set.of("NA", "na", "NAN", "Null");

    private final Set<String> markers;
    private final double[] codes;

    public MissingValueMarkers(List<String> markers) {
        this.markers = Set.copyOf(markers);
        codes = markers.stream()
                .mapToDouble(NumberParser.PLAIN::parse)
                .filter(Double::isFinite)
                .toArray();
    }

    public boolean isMarker(String text) {
        return text.isEmpty() || markers.contains(text);
    }

    /** Returns whether {@code number} equals a numeric marker. */
    public boolean isCode(double number) {
        for (double code : codes) {
            if (number == code) {
                return true;
            }
        }
        return false;
    }

    /** Returns whether {@code text} denotes a missing value if the rest of its column is numbers, booleans or dates. */
    public static boolean isMarkerAmongNumbers(String text) {
        return MARKERS_AMONG_NUMBERS.contains(text);
    }

    /**
     * Returns the markers of a column that are names of categories or classes. An ambiguous marker is a name if the
     * column has one other way to write a missing value, or if all words are upper-case codes of the marker's length.
     *
     * @param columnMarkers the distinct markers in the column, including the empty string
     * @param words the distinct words in the column
     * @param specifiedMarkers the markers that the user listed, which are never names
     */
    public static List<String> findNames(
            Set<String> columnMarkers, Collection<String> words, List<String> specifiedMarkers) {
        boolean hasOneOtherMarker = columnMarkers.size() == 2 && !AMBIGUOUS_MARKERS.containsAll(columnMarkers);
        return columnMarkers.stream()
                .filter(marker ->
                        !words.isEmpty() && AMBIGUOUS_MARKERS.contains(marker) && !specifiedMarkers.contains(marker))
                .filter(marker -> hasOneOtherMarker
                        || (isUpperCaseCode(marker, marker.length())
                                && words.stream().allMatch(word -> isUpperCaseCode(word, marker.length()))))
                .toList();
    }

    private static boolean isUpperCaseCode(String word, int length) {
        return word.length() == length && word.chars().allMatch(character -> character >= 'A' && character <= 'Z');
    }
}

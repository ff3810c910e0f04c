package io.github.randomfeatures.io;

import java.util.Locale;
import java.util.regex.Pattern;

/** Classifies column titles, for columns of integers whose values alone do not determine their meaning. */
final class ColumnNames {
    private static final int MAX_NAME_LENGTH = 200;
    private static final Pattern WORD_BOUNDARY = Pattern.compile("(?<=\\p{Ll})(?=\\p{Lu})|[^\\p{L}\\p{N}#]+");

    private static final Pattern ROW_NAMES =
            Pattern.compile("unnamed \\d+|row ?(names?|labels?|id|index|num|no|nr)|(index )?level 0");
    private static final Pattern IDENTIFIER =
            Pattern.compile("(.* )?(id|idx|index|key|uid|uuid|guid)|id .*|row|row ?number|no|nr|#");
    private static final Pattern COUNTER = Pattern.compile("(.* )?(no|nr|num|number|#)|(s|sr|sl)no|column 1|obs"
            + "|observation|record|serial|seq|sequence|case|sample|subject|patient|participant|respondent|entry|instant"
            + "|(user|customer|patient|subject|case|sample|record|order|object|item)id");
    private static final Pattern QUANTITY = Pattern.compile(".*(year|month|week|day|hour|minute|second|time|step|period"
            + "|epoch|dose|temp|load|weight|mass|length|height|depth|distance|size|speed|pressure|price).*"
            + "|(.* )?(age|count|mg|g|kg|mm|cm|m|km|ml|s|ms|hz|pct)|[txn]\\d*");
    private static final Pattern DATE = Pattern.compile(
            ".*(date|datum|fecha|time|month|period|yyyymm).*|(.* )?(day|dt|dob|ymd|ym|created|updated)( .*)?");

    private ColumnNames() {}

    /** Returns whether a program writes {@code name} above row names, as pandas, R and readr do. */
    static boolean isRowNames(String name) {
        return name.equals("...1") || matches(ROW_NAMES, name);
    }

    static boolean isIdentifier(String name) {
        return matches(IDENTIFIER, name);
    }

    /** Returns whether {@code name}, such as "case" or "order_no", may number the rows. */
    static boolean isCounter(String name) {
        return matches(COUNTER, name) && !isQuantity(name);
    }

    /** Returns whether {@code name} denotes a time or a measurement. R writes an upper-case X above row numbers. */
    static boolean isQuantity(String name) {
        return !name.equals("X") && matches(QUANTITY, name);
    }

    static boolean isDate(String name) {
        return matches(DATE, name);
    }

    /** Matches the lower-case words of {@code name}, separated by single spaces. */
    private static boolean matches(Pattern pattern, String name) {
        return name.length() <= MAX_NAME_LENGTH
                && pattern.matcher(WORD_BOUNDARY
                                .matcher(name)
                                .replaceAll(" ")
                                .strip()
                                .toLowerCase(Locale.ROOT))
                        .matches();
    }
}

package io.github.randomfeatures.io;

import io.github.randomfeatures.data.Column;
import io.github.randomfeatures.data.Column.Kind;
import io.github.randomfeatures.data.TextEncoding;
import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.internal.text.Cell;
import io.github.randomfeatures.internal.text.CellParser;
import io.github.randomfeatures.internal.text.MissingValueMarkers;
import io.github.randomfeatures.internal.text.Vocabulary;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.LongFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Collects statistics of one training column, and selects its encoding. */
final class ColumnProfile {
    /** Matches a number followed by a unit, or a currency followed by a number with decimals ("C100" is a name). */
    private static final Pattern AMOUNT = Pattern.compile(
            "(?:[-+]?|(?<currency>\\D{1,4})(?=[\\d,]+[.,]\\d\\d$))\\d[\\d,]{0,20}(?:\\.\\d+)?\\h?(?<unit>\\D{0,8})");

    /** Beyond this many distinct values, counting continues only if at least one cell in 20 was a repetition. */
    private static final int MAX_UNIQUE_VALUE_COUNT = 100_000;

    private static final int SMALL_VALUE_COUNT = 12;
    private static final int LARGE_VALUE_COUNT = 50;

    private static final double MIN_WORDS_IF_ONLY_INPUT = 0.9;
    private static final double MIN_WORDS_IF_UNIQUE = 2.5;
    private static final double MIN_WORDS_IF_REPEATED = 5;

    /** The type that the options specify for a column. */
    enum SpecifiedType {
        NONE,
        NUMERIC,
        CATEGORICAL,
        TEXT,
        /** Numbers or dates that order the rows. */
        TIME
    }

    /** @param omissionReason why the column is not used, or empty if it is */
    record Encoding(Column column, String omissionReason) {}

    private final String name;
    private final boolean hasRowNames;
    private final SpecifiedType specifiedType;
    private final boolean isTextColumn;
    private final boolean countsNumbers;
    private final Map<String, long[]> countByWord = new LinkedHashMap<>();
    private final Map<String, long[]> countByNumber = new LinkedHashMap<>();
    private final Map<String, long[]> countByMarker = new LinkedHashMap<>();
    private final DateProfile dates = new DateProfile();
    private final TextSample textSample = new TextSample();
    private long numberCount;
    private long wordCount;
    private long missingCount;

    /** The number of words, such as None, that are missing values unless the column has other words. */
    private long conditionalMarkerCount;

    private double sum;
    private double min = Double.POSITIVE_INFINITY;
    private double max = Double.NEGATIVE_INFINITY;
    private boolean hasFractions;
    private boolean isIncreasing = true;
    private boolean hasUncountedValues;
    private String firstWord = "";
    private long firstWordPosition;

    /**
     * @param isUntitled whether this is a first column whose title is blank
     * @param isTextColumn whether its numbers retain their text
     */
    ColumnProfile(String name, boolean isUntitled, SpecifiedType specifiedType, boolean isTextColumn) {
        this.name = name;
        this.specifiedType = specifiedType;
        this.isTextColumn = isTextColumn;
        hasRowNames = isUntitled || ColumnNames.isRowNames(name);
        countsNumbers = isTextColumn || ColumnNames.isIdentifier(name);
    }

    void addCells(CellBlock block, int columnIndex) {
        for (int rowIndex = 0; rowIndex < block.getRowCount(); rowIndex++) {
            double number = block.getPlainNumber(rowIndex, columnIndex);
            if (Double.isNaN(number) || dates.isCandidate() || (countsNumbers && !hasUncountedValues)) {
                addCell(block.getCell(rowIndex, columnIndex), block.getPosition(rowIndex));
            } else {
                addNumber(number);
            }
        }
    }

    private void addCell(Cell cell, long position) {
        if (cell.isMissing()) {
            missingCount++;
            incrementCount(countByMarker, cell.getText());
            return;
        } else if (cell.isMissingAmongNumbers()) {
            conditionalMarkerCount++;
            incrementCount(countByWord, cell.getText());
            return;
        }
        dates.add(cell, position);
        if (cell.isNumber()) {
            addNumber(cell.getNumber());
            if (specifiedType == SpecifiedType.TEXT) {
                textSample.add(cell.getText());
            } else if (countsNumbers) {
                incrementCount(countByNumber, Vocabulary.normalizeNumber(cell.getText()));
            }
        } else {
            if (wordCount++ == 0) {
                firstWord = cell.getText();
                firstWordPosition = position;
            }
            int distinctCount = countByWord.size();
            incrementCount(countByWord, cell.getText());
            if (hasUncountedValues || countByWord.size() > distinctCount) {
                textSample.add(cell.getText());
            }
        }
    }

    private void addNumber(double number) {
        numberCount++;
        sum += number;
        isIncreasing &= number > max;
        min = number < min ? number : min;
        max = number > max ? number : max;
        hasFractions = hasFractions || number != Math.rint(number);
    }

    private void incrementCount(Map<String, long[]> counts, String value) {
        if (hasUncountedValues) {
            return;
        }
        long[] count = counts.get(value);
        if (count != null) {
            count[0]++;
            return;
        }
        counts.put(value, new long[] {1});
        hasUncountedValues = counts.size() > Limits.MAX_COLUMN_COUNT
                || (counts.size() >= MAX_UNIQUE_VALUE_COUNT
                        && specifiedType != SpecifiedType.CATEGORICAL
                        && 20L * counts.size() > 19 * (numberCount + wordCount));
    }

    /**
     * Returns whether the numbers may be category codes, so that the column must be profiled again with their text.
     * Retaining the text of all numbers would make every table slow to read.
     */
    boolean needsText() {
        return !isTextColumn && numberCount > 0 && (wordCount > 0 || hasLongIntegers());
    }

    /**
     * @param isOnlyInput whether the table has no other input column
     * @param areLabelsSorted whether the rows are in the order of their labels
     * @param locationFormatter formats the location of the cell at a position, for a message
     */
    Encoding selectEncoding(
            boolean isOnlyInput, boolean areLabelsSorted, ReadOptions options, LongFunction<String> locationFormatter) {
        long valueCount = numberCount + wordCount;
        if (specifiedType == SpecifiedType.CATEGORICAL && valueCount + conditionalMarkerCount > 0) {
            Checks.require(
                    !hasUncountedValues,
                    "the column %s has more than %,d categories",
                    CellParser.quote(name),
                    Limits.MAX_COLUMN_COUNT);
            return encodeCategories(options);
        } else if (valueCount == 0) {
            return omitColumn("empty");
        } else if (specifiedType == SpecifiedType.TEXT) {
            return encodeText(options);
        } else if (wordCount == 0) {
            return specifiedType != SpecifiedType.NUMERIC && hasNumericDates()
                    ? useColumn(dates.createColumn(name, options, locationFormatter))
                    : encodeNumbers(isOnlyInput, areLabelsSorted, options);
        }
        String firstWordDescription = locationFormatter.apply(firstWordPosition) + ": " + CellParser.quote(firstWord);
        Checks.require(specifiedType != SpecifiedType.NUMERIC, "%s is not a number", firstWordDescription);
        if (hasRowNames && specifiedType == SpecifiedType.NONE && countDistinctValues() == valueCount) {
            return omitColumn("row names");
        } else if (dates.isMajorityOf(valueCount)) {
            return useColumn(dates.createColumn(name, options, locationFormatter));
        }
        Checks.require(
                specifiedType != SpecifiedType.TIME,
                "%s is not a date or a number, which --time requires",
                firstWordDescription);
        if (isBoolean()) {
            return encodeBooleans();
        } else if (isFreeText(isOnlyInput)) {
            return encodeText(options);
        }
        Checks.require(
                !hasStrayWords() && !hasAmounts(),
                "%s is not a number, in a column of numbers; correct it, list it with --missing, or specify"
                        + " --categorical if the column contains categories",
                firstWordDescription);
        if (isMostlyUnique() || (countDistinctValues() == valueCount && valueCount >= 5 && !isOnlyInput)) {
            return omitColumn("identifiers or free text");
        }
        return countDistinctValues() == 1 && missingCount == 0
                ? omitConstantWord(List.copyOf(countByWord.keySet()))
                : encodeCategories(options);
    }

    /** Integers such as 20240131 are dates if the title says so, or if all are valid and span more than one month. */
    private boolean hasNumericDates() {
        return dates.isMajorityOf(numberCount)
                && (ColumnNames.isDate(name)
                        || (dates.hasOnlyCompleteDates() && numberCount >= SMALL_VALUE_COUNT && max - min > 100));
    }

    private Encoding encodeNumbers(boolean isOnlyInput, boolean areLabelsSorted, ReadOptions options) {
        if (specifiedType == SpecifiedType.NONE && !hasFractions && numberCount > 1) {
            if (!isOnlyInput && hasRowNames) {
                return omitColumn("row numbers");
            } else if (!isOnlyInput && hasIdentifiers(areLabelsSorted)) {
                return omitColumn("identifiers");
            } else if (hasLongIntegers() && !isMostlyUnique() && hasRoundingCollisions()) {
                return encodeCategories(options);
            }
        }
        if (min == max && missingCount + conditionalMarkerCount == 0) {
            return new Encoding(Column.of(name, Kind.CONSTANT, min), "constant");
        }
        // The mean is clamped because the sum can overflow.
        return useColumn(Column.of(name, Kind.NUMBER, Math.max(min, Math.min(max, sum / (double) numberCount))));
    }

    /**
     * A sequence such as 1, 2, 3 may be a measurement, so it is an identifier only if its title says so, or if it
     * increases in a file that is sorted by label, where a row number would reveal the label.
     */
    private boolean hasIdentifiers(boolean areLabelsSorted) {
        if (ColumnNames.isIdentifier(name)) {
            return countByNumber.size() == numberCount || isMostlyUnique();
        }
        double count = (double) numberCount;
        boolean isConsecutive = max - min + 1 == count && sum == count * (min + max) / 2;
        if (numberCount < LARGE_VALUE_COUNT || ColumnNames.isQuantity(name)) {
            return false;
        }
        return (isIncreasing && areLabelsSorted)
                || (ColumnNames.isCounter(name) && (isConsecutive || (isIncreasing && max - min < 2 * count)));
    }

    private boolean hasLongIntegers() {
        return !hasFractions && CellParser.exceedsExactIntegers(Math.max(-min, max));
    }

    private boolean hasRoundingCollisions() {
        Set<Double> values = new HashSet<>();
        return !countByNumber.keySet().stream()
                .allMatch(text -> values.add(Cell.fromText(text).getNumber()));
    }

    private Encoding encodeBooleans() {
        double trueCount = sum;
        for (Map.Entry<String, long[]> entry : countByWord.entrySet()) {
            trueCount += CellParser.parseBoolean(entry.getKey()) == 1 ? (double) entry.getValue()[0] : 0;
        }
        double trueFraction = trueCount / (double) (numberCount + wordCount);
        return (trueFraction == 0 || trueFraction == 1) && missingCount + conditionalMarkerCount == 0
                ? omitConstantWord(
                        trueFraction == 1
                                ? List.of("true", "yes", "t", "y", "1")
                                : List.of("false", "no", "f", "n", "0"))
                : useColumn(Column.of(name, Kind.BOOLEAN, trueFraction));
    }

    private Encoding encodeCategories(ReadOptions options) {
        List<String> markerNames =
                MissingValueMarkers.findNames(countByMarker.keySet(), countByWord.keySet(), options.missingWords);
        Set<String> categories = new TreeSet<>(
                Vocabulary.findFirstSpellings(countByWord.keySet()).values());
        categories.addAll(countByNumber.keySet());
        categories.addAll(markerNames);
        Column column = Column.ofCategories(name, List.copyOf(categories));
        return new Encoding(countByMarker.size() > markerNames.size() ? column.flaggingMissing() : column, "");
    }

    /**
     * Mostly unique values are text if they are longer than a personal name, or if the table has no other input. Repeated
     * values are text if they are many and as long as sentences, and categories otherwise.
     */
    private boolean isFreeText(boolean isOnlyInput) {
        if (wordCount <= numberCount || hasAmounts()) {
            return false;
        } else if (isMostlyUnique() || (countDistinctValues() == numberCount + wordCount && wordCount >= 5)) {
            return textSample.hasMeanWordCount(isOnlyInput ? MIN_WORDS_IF_ONLY_INPUT : MIN_WORDS_IF_UNIQUE);
        }
        return countDistinctValues() > LARGE_VALUE_COUNT && textSample.hasMeanWordCount(MIN_WORDS_IF_REPEATED);
    }

    private Encoding encodeText(ReadOptions options) {
        if (Objects.equals(options.maxTextInputs, 0)) {
            return omitColumn("free text");
        }
        TextEncoding text = textSample.fitEncoding();
        return text.getWidth() == 0 ? omitColumn("empty") : new Encoding(Column.ofText(name, text), "");
    }

    private boolean isBoolean() {
        // T beside Y, or F beside N, are initials of other words.
        long initialStyleCount = streamWords()
                .filter(word -> word.length() == 1)
                .map("tfTF"::contains)
                .distinct()
                .count();
        return streamWords().noneMatch(word -> Double.isNaN(CellParser.parseBoolean(word)))
                && initialStyleCount <= 1
                && (missingCount == 0 || conditionalMarkerCount == 0)
                && (numberCount == 0 || (!hasFractions && min >= 0 && max <= 1 && wordCount > 1));
    }

    /** Returns whether the words are errors among numbers. In a column such as 2, 3, 4, "5more" they are categories. */
    private boolean hasStrayWords() {
        boolean hasFewNumbers = countByNumber.size() <= SMALL_VALUE_COUNT;
        if (numberCount == 0 || (wordCount > numberCount && hasFewNumbers)) {
            return false;
        }
        boolean hasFewRepeatedIntegers = hasFewNumbers && 2L * countByNumber.size() <= numberCount && !hasFractions;
        return wordCount == 1
                || 20 * wordCount < numberCount + wordCount
                || (hasFractions && wordCount <= 4 * numberCount)
                || (!hasFewRepeatedIntegers && countByWord.size() <= SMALL_VALUE_COUNT);
    }

    /** Returns whether the words are numbers with the other decimal mark, or many numbers with one unit. */
    private boolean hasAmounts() {
        Matcher firstAmount = AMOUNT.matcher(firstWord);
        if (!firstAmount.matches()
                || (!getUnit(firstAmount).isEmpty() && countByWord.size() <= 2 * SMALL_VALUE_COUNT)) {
            return false;
        }
        return streamWords()
                .map(AMOUNT::matcher)
                .allMatch(amount -> amount.matches() && getUnit(amount).equals(getUnit(firstAmount)));
    }

    private static String getUnit(Matcher amount) {
        return Objects.toString(amount.group("currency"), "") + amount.group("unit");
    }

    private Stream<String> streamWords() {
        return countByWord.keySet().stream().filter(word -> !MissingValueMarkers.isMarkerAmongNumbers(word));
    }

    /** Returns whether there are many values, and most cells contain a value that occurs only once. */
    private boolean isMostlyUnique() {
        long uniqueCount = Stream.concat(countByWord.values().stream(), countByNumber.values().stream())
                .filter(count -> count[0] == 1)
                .count();
        return hasUncountedValues
                || (countDistinctValues() > LARGE_VALUE_COUNT && 2 * uniqueCount > numberCount + wordCount);
    }

    private int countDistinctValues() {
        return countByWord.size() + countByNumber.size();
    }

    private Encoding useColumn(Column column) {
        return new Encoding(missingCount + conditionalMarkerCount > 0 ? column.flaggingMissing() : column, "");
    }

    private Encoding omitConstantWord(List<String> spellings) {
        return new Encoding(Column.ofConstantWord(name, spellings), "constant");
    }

    private Encoding omitColumn(String reason) {
        return new Encoding(Column.of(name, Kind.LEFT_OUT, 0), reason);
    }
}

package io.github.randomfeatures.io;

import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.internal.text.Cell;
import io.github.randomfeatures.internal.text.CellParser;
import io.github.randomfeatures.internal.text.MissingValueMarkers;
import io.github.randomfeatures.internal.text.NumberParser;
import io.github.randomfeatures.internal.text.Vocabulary;
import io.github.randomfeatures.io.ReadOptions.Task;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;

/** The .ts format of sktime and aeon: declarations, then one series on each line, with colons between channels and before the label. */
final class TsFile {
    private static final Pattern TIMED_VALUE = Pattern.compile("\\([^()]*,([^(),]*)\\)");

    private final MissingValueMarkers markers;
    private final Map<String, TextLine> declarations = new HashMap<>();
    private final boolean hasTimestamps;
    private final boolean hasLabel;
    private final int declaredChannelCount;
    private final int declaredLength;
    private final List<String> declaredClasses;
    private final Vocabulary classVocabulary;

    private TsFile(List<TextLine> header, ReadRequest request) {
        markers = new MissingValueMarkers(request.getMissingMarkers());
        header.forEach(line -> declarations.put(line.text().split("\\s+", 2)[0].toLowerCase(Locale.ROOT), line));
        hasTimestamps = isTrue("@timestamps");
        hasLabel = isTrue("@classlabel") || isTrue("@targetlabel");
        declaredChannelCount = isTrue("@univariate") ? 1 : Math.max(getCount("@dimensions"), getCount("@dimension"));
        declaredLength = isTrue("@equallength") && !hasTimestamps ? getCount("@serieslength") : 0;
        declaredClasses = isTrue("@classlabel")
                ? getArguments("@classlabel").stream()
                        .skip(1)
                        .map(name -> name.toLowerCase(Locale.ROOT))
                        .toList()
                : List.of();
        classVocabulary = new Vocabulary(declaredClasses);
    }

    static SeriesInput open(InputPath input, ReadRequest request) {
        List<TextLine> header = TextLine.readHeader(input, request.options());
        TsFile file = new TsFile(header, request);
        Checks.require(
                file.hasLabel || !request.labelled(),
                "%s has no labels: it declares neither @classLabel true nor @targetLabel true",
                input.getName());
        long dataLineNumber = header.get(header.size() - 1).number();
        return new SeriesInput(
                input.getName(),
                file.isTrue("@classlabel") ? Task.CLASSIFY : Task.REGRESS,
                null,
                List.of(),
                () -> TextLine.openPass(input, request.options(), dataLineNumber)
                        .mapInParallel(line -> file.parseSeries(line, request.labelled())));
    }

    private SeriesRecord parseSeries(TextLine line, boolean requiresLabel) {
        String text = hasTimestamps ? TIMED_VALUE.matcher(line.text()).replaceAll("$1") : line.text();
        String[] fields = text.split(":", -1);
        int channelCount = fields.length - (hasLabel ? 1 : 0);
        if (channelCount == 0) {
            throw line.createException("there is no colon before a label; the line may be truncated");
        } else if (declaredChannelCount > 0 && channelCount != declaredChannelCount) {
            throw line.createException(
                    "the series has %d channels%s, but the header declares %d",
                    channelCount, hasLabel ? " before its label" : "", declaredChannelCount);
        }
        double[][] channels = new double[channelCount][];
        for (int channel = 0; channel < channelCount; channel++) {
            channels[channel] = line.parseValues(fields[channel], ',', NumberParser.PLAIN, markers);
            if (declaredLength > 0 && channels[channel].length != declaredLength) {
                throw line.createException(
                        "channel %d has %d values, but @seriesLength is %d",
                        channel + 1, channels[channel].length, declaredLength);
            }
        }
        return new SeriesRecord(
                channels,
                requiresLabel ? List.of(parseLabel(line, fields[channelCount])) : List.of(),
                line.getLocation());
    }

    private Cell parseLabel(TextLine line, String text) {
        Cell label = TextLine.parseCell(text, NumberParser.PLAIN, markers);
        if (classVocabulary.indexOf(label.getText().toLowerCase(Locale.ROOT)) != Vocabulary.ABSENT) {
            return Cell.fromText(label.getText());
        } else if (!declaredClasses.isEmpty() && !label.isMissing()) {
            throw line.createException(
                    "the class %s is not among those that @classLabel declares", CellParser.quote(label.getText()));
        }
        return label;
    }

    private List<String> getArguments(String keyword) {
        TextLine line = declarations.get(keyword);
        return line == null
                ? List.of()
                : Arrays.stream(line.text().split("\\s+", -1)).skip(1).toList();
    }

    private boolean isTrue(String keyword) {
        return getFirstArgument(keyword, "(?i)true|false", "true or false").equalsIgnoreCase("true");
    }

    private int getCount(String keyword) {
        return Integer.parseInt("0" + getFirstArgument(keyword, "\\d{1,9}", "a whole number"));
    }

    /** Returns the empty string if {@code keyword} is not declared. */
    private String getFirstArgument(String keyword, String pattern, String expected) {
        TextLine line = declarations.get(keyword);
        String argument = getArguments(keyword).stream().findFirst().orElse("");
        if (line != null && !argument.matches(pattern)) {
            throw line.createException("%s must be followed by %s", keyword, expected);
        }
        return argument;
    }
}

package io.github.randomfeatures.tuning;

import io.github.randomfeatures.data.Interval;
import io.github.randomfeatures.data.Schema;
import io.github.randomfeatures.internal.Formats;
import io.github.randomfeatures.internal.text.CellParser;
import io.github.randomfeatures.linalg.Vectors;
import io.github.randomfeatures.training.DatasetStatistics;
import io.github.randomfeatures.training.TargetExtremes;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Describes problems in the data or in the selected model that the metrics alone would hide. */
final class TrainingWarnings {
    /** A class is rare if it has less than this fraction of the rows of the largest class. */
    private static final double MAX_RARE_RATIO = 0.25;

    private static final double MIN_RECALL = 0.25;

    private TrainingWarnings() {}

    static Stream<String> describeClippedTargets(DatasetStatistics statistics, Schema schema) {
        List<TargetExtremes> extremes = statistics.getTargetExtremes();
        return IntStream.range(0, extremes.size())
                .filter(index -> !extremes.get(index)
                        .getInlierRange()
                        .equals(extremes.get(index).getRange()))
                .mapToObj(index -> Formats.format(
                        "the target %s ranges from %s, but all values except isolated outliers range from %s; training clips the outliers to that range",
                        CellParser.quote(schema.labelNames().get(index)),
                        formatRange(extremes.get(index).getRange()),
                        formatRange(extremes.get(index).getInlierRange())));
    }

    /** Names the rare classes that the model predicts for few of their validation rows. */
    static Stream<String> describeUndetectedClasses(ValidationScores validation, TuningSample sample) {
        long[] classSizes = sample.getStatistics().getClassSizes();
        if (classSizes.length == 0) {
            return Stream.of();
        }
        int[] classIndices = sample.getClassIndices(validation.rows());
        int[] rowCounts = new int[classSizes.length];
        int[] correctCounts = new int[classSizes.length];
        for (int row = 0; row < classIndices.length; row++) {
            rowCounts[classIndices[row]]++;
            correctCounts[classIndices[row]] += Vectors.argmax(validation.scores()[row]) == classIndices[row] ? 1 : 0;
        }
        long maxClassSize = Arrays.stream(classSizes).max().orElseThrow();
        int[] undetected = IntStream.range(0, classSizes.length)
                .filter(index -> (double) classSizes[index] < MAX_RARE_RATIO * (double) maxClassSize
                        && correctCounts[index] < MIN_RECALL * rowCounts[index])
                .toArray();
        return undetected.length == 0
                ? Stream.of()
                : Stream.of(Formats.format(
                        "the model detects only %d of the %d validation rows of the rare %s %s; to detect more, at the cost of false positives, set balanced class weights (--balanced) or apply a threshold to the probabilities",
                        Arrays.stream(undetected)
                                .map(index -> correctCounts[index])
                                .sum(),
                        Arrays.stream(undetected).map(index -> rowCounts[index]).sum(),
                        undetected.length == 1 ? "class" : "classes",
                        CellParser.quoteAll(Arrays.stream(undetected)
                                .mapToObj(sample.getSchema().labelNames()::get)
                                .toList())));
    }

    private static String formatRange(Interval range) {
        return CellParser.formatNumber(range.min()) + " to " + CellParser.formatNumber(range.max());
    }
}

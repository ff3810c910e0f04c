package io.github.randomfeatures.tuning;

import io.github.randomfeatures.data.Calibration;
import java.util.Arrays;
import java.util.BitSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.nd4j.shade.guava.primitives.Ints;

/**
 * Scores of rows from fits that did not include them.
 *
 * @param rows indices into the {@link TuningSample}
 * @param scores for each row, one score for each class or target
 */
public record ValidationScores(int[] rows, double[][] scores) {
    public static final ValidationScores EMPTY = new ValidationScores(new int[0], new double[0][]);

    private static final double MIN_PROBABILITY = 1e-6;

    /** Returns the scores of both objects, with those of {@code other} first. */
    public ValidationScores prepend(ValidationScores other) {
        return new ValidationScores(
                Ints.concat(other.rows, rows),
                Stream.concat(Arrays.stream(other.scores), Arrays.stream(scores))
                        .toArray(double[][]::new));
    }

    /** Returns the scores of the rows that {@code other} has too. */
    public ValidationScores intersect(ValidationScores other) {
        BitSet otherRows = new BitSet();
        Arrays.stream(other.rows).forEach(otherRows::set);
        int[] positions = IntStream.range(0, rows.length)
                .filter(position -> otherRows.get(rows[position]))
                .toArray();
        return new ValidationScores(
                Arrays.stream(positions).map(position -> rows[position]).toArray(),
                Arrays.stream(positions).mapToObj(position -> scores[position]).toArray(double[][]::new));
    }

    /** Returns the weighted log loss after temperature scaling, which makes different losses and costs comparable. */
    public static double computeLogLoss(double[][] scores, int[] classIndices, double[] weights) {
        Calibration calibration = Calibration.fitTemperature(scores, classIndices);
        return IntStream.range(0, scores.length)
                .mapToDouble(row -> -weights[row]
                        * Math.log(
                                Math.max(MIN_PROBABILITY, calibration.probabilities(scores[row])[classIndices[row]])))
                .sum();
    }
}

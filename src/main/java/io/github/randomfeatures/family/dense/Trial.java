package io.github.randomfeatures.family.dense;

import io.github.randomfeatures.linalg.Vectors;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.nd4j.shade.guava.primitives.Ints;

/**
 * A candidate's validation result at one cost.
 *
 * @param rows the sample rows that were validated
 * @param losses the loss of each of those rows
 */
record Trial(ArchitectureCandidate candidate, double cost, int[] rows, double[] losses) {
    /** With fewer common rows than this, a difference counts only if it exceeds its standard error. */
    static final int MIN_DECISIVE_ROW_COUNT = 500;

    double getMeanLoss() {
        return Arrays.stream(losses).average().orElseThrow();
    }

    /** Compares the two trials on the rows that both have validated. */
    boolean isBetterThan(Trial other) {
        double[] otherLosses = Vectors.createFilled(1 + Math.max(Ints.max(rows), Ints.max(other.rows)), Double.NaN);
        IntStream.range(0, other.rows.length)
                .forEach(position -> otherLosses[other.rows[position]] = other.losses[position]);
        double[] gains = IntStream.range(0, rows.length)
                .mapToDouble(position -> otherLosses[rows[position]] - losses[position])
                .filter(gain -> !Double.isNaN(gain))
                .toArray();
        double meanGain = Vectors.sum(gains) / gains.length;
        double variance = Math.max(0, Vectors.dot(gains, gains) / gains.length - meanGain * meanGain);
        return meanGain > (gains.length < MIN_DECISIVE_ROW_COUNT ? Math.sqrt(variance / gains.length) : 0);
    }
}

package io.github.randomfeatures.layer;

import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.linalg.Moments;
import java.io.Serializable;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.nd4j.shade.jackson.annotation.JsonCreator;
import org.nd4j.shade.jackson.annotation.JsonProperty;

/** The function of one column in a {@link ColumnEncodingLayer}. Its JSON form is part of the model format. */
final class ColumnCurve implements Serializable {
    private static final long serialVersionUID = 1;

    static final ColumnCurve IDENTITY = new ColumnCurve(new double[] {0}, new double[0], 1);

    /** Strictly ascending. With a single knot, the output is scale · (x − knot). */
    @JsonProperty
    private final double[] knots;

    /** The one output at each knot, before scaling. If empty, each interval between knots has its own output. */
    @JsonProperty
    private final double[] levels;

    @JsonProperty
    private final double scale;

    @JsonCreator
    private ColumnCurve(
            @JsonProperty(value = "knots", required = true) double[] knots,
            @JsonProperty(value = "levels", required = true) double[] levels,
            @JsonProperty(value = "scale", required = true) double scale) {
        Checks.require(
                knots.length > 0 && (levels.length == 0 || levels.length == knots.length),
                "the model is corrupt: a column's encoding has %d knots and %d levels",
                knots.length,
                levels.length);
        this.knots = knots;
        this.levels = levels;
        this.scale = scale;
    }

    /** A constant column has no scale, so its output is 0. */
    static ColumnCurve createStandard(double mean, double variance) {
        return new ColumnCurve(new double[] {mean}, new double[0], computeUnitScale(variance));
    }

    private static double computeUnitScale(double variance) {
        Checks.require(Double.isFinite(variance), "a column's values are too large to square; rescale it");
        Checks.require(
                !Moments.isUnderflow(variance),
                "a column varies by less than 1e-150, which is too little to square; rescale it");
        return variance > 0 ? 1 / Math.sqrt(variance) : 0;
    }

    static ColumnCurve createRanks(double[] sorted, int intervalCount) {
        return fitQuantiles(sorted, intervalCount, true);
    }

    static ColumnCurve createBins(double[] sorted, int intervalCount) {
        return fitQuantiles(sorted, intervalCount, false);
    }

    /**
     * A value's rank is the mean of its position among the rows and among the distinct values. A column that is
     * mostly zero therefore keeps knots for its other values, and a wide step between those and zero.
     */
    private static ColumnCurve fitQuantiles(double[] sorted, int intervalCount, boolean hasSingleOutput) {
        int[] starts = IntStream.rangeClosed(0, sorted.length)
                .filter(i -> i == 0 || i == sorted.length || sorted[i] != sorted[i - 1])
                .toArray();
        int distinctCount = starts.length - 1;
        if (distinctCount == 1) {
            return createStandard(sorted[0], 0);
        }
        double[] ranks = new double[distinctCount];
        Arrays.setAll(ranks, v -> (starts[v] + starts[v + 1]) / (2.0 * sorted.length) + v / (distinctCount - 1.0));
        int[] knotIndices = IntStream.rangeClosed(0, intervalCount)
                .map(q -> Arrays.binarySearch(ranks, 2.0 * q / intervalCount))
                .map(searchResult -> Math.min(distinctCount - 1, searchResult >= 0 ? searchResult : -searchResult - 1))
                .distinct()
                .toArray();
        double[] knots =
                Arrays.stream(knotIndices).mapToDouble(v -> sorted[starts[v]]).toArray();
        double[] levels = hasSingleOutput
                ? Arrays.stream(knotIndices).mapToDouble(v -> ranks[v]).toArray()
                : new double[0];
        return new ColumnCurve(knots, levels, 1).withUnitVariance(sorted);
    }

    private ColumnCurve withUnitVariance(double[] sorted) {
        double[] encoded = new double[getOutputCount()];
        double[] sums = new double[encoded.length];
        double squares = 0;
        for (double value : sorted) {
            encode(value, encoded, 0);
            for (int j = 0; j < sums.length; j++) {
                sums[j] += encoded[j];
                squares += encoded[j] * encoded[j];
            }
        }
        double variance = (squares - Arrays.stream(sums).map(sum -> sum * sum).sum() / sorted.length) / sorted.length;
        return new ColumnCurve(knots, levels, computeUnitScale(variance));
    }

    int getOutputCount() {
        return levels.length == 0 ? Math.max(1, knots.length - 1) : 1;
    }

    /** Writes {@link #getOutputCount()} outputs, starting at {@code offset}. */
    void encode(double value, double[] out, int offset) {
        if (knots.length == 1) {
            out[offset] = scale * (value - knots[0]);
            return;
        }
        int bin = findInterval(value);
        double fraction = Math.min(1, Math.max(0, (value - knots[bin]) / (knots[bin + 1] - knots[bin])));
        if (levels.length > 0) {
            out[offset] = scale * (levels[bin] + fraction * (levels[bin + 1] - levels[bin]));
        } else {
            Arrays.fill(out, offset, offset + bin, scale);
            out[offset + bin] = scale * fraction;
            Arrays.fill(out, offset + bin + 1, offset + getOutputCount(), 0);
        }
    }

    /** Returns the gradient at {@code value}, given the gradient at the outputs. */
    double computeDerivative(double value, double[] outGradient, int offset) {
        if (knots.length == 1) {
            return scale * outGradient[offset];
        }
        if (value < knots[0] || value > knots[knots.length - 1]) {
            return 0;
        }
        int bin = findInterval(value);
        double outputSlope =
                levels.length > 0 ? (levels[bin + 1] - levels[bin]) * outGradient[offset] : outGradient[offset + bin];
        return scale * outputSlope / (knots[bin + 1] - knots[bin]);
    }

    private int findInterval(double value) {
        int searchResult = Arrays.binarySearch(knots, value);
        return Math.max(0, Math.min(knots.length - 2, searchResult >= 0 ? searchResult : -searchResult - 2));
    }

    Object[] getState() {
        return new Object[] {knots, levels, scale};
    }
}

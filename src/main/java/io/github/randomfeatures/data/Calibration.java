package io.github.randomfeatures.data;

import io.github.randomfeatures.internal.Checks;
import java.io.Serializable;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import org.nd4j.shade.jackson.annotation.JsonCreator;
import org.nd4j.shade.jackson.annotation.JsonProperty;

/**
 * Converts a classifier's per-class scores to probabilities. It is immutable, and is saved in the model's JSON.
 *
 * <p>The probabilities are the softmax of g(score) + offset. The link function g is piecewise linear, increasing and
 * shared by all classes, so it adapts to any loss and preserves the order of the scores. The offsets correct the odds
 * for class weights, and are zero for an unweighted classifier.
 *
 * <p>Fit it on out-of-sample scores, because the scores of training rows are overconfident.
 */
public final class Calibration implements Serializable {
    private static final long serialVersionUID = 1;
    private static final int KNOT_COUNT = 7;

    /** The breakpoints of the link function, in ascending order. */
    @JsonProperty
    private final double[] knots;

    /** The slopes below the first knot, between consecutive knots, and above the last knot. */
    @JsonProperty
    private final double[] slopes;

    @JsonProperty
    private final double[] offsets;

    @JsonCreator
    Calibration(
            @JsonProperty(value = "knots", required = true) double[] knots,
            @JsonProperty(value = "slopes", required = true) double[] slopes,
            @JsonProperty(value = "offsets", required = true) double[] offsets) {
        Checks.require(slopes.length == knots.length + 1, "the calibration's slopes do not match its knots");
        this.knots = knots;
        this.slopes = slopes;
        this.offsets = offsets;
    }

    /**
     * Fits a calibration by maximum likelihood.
     *
     * @param scores indexed by row, then by class
     * @param classes the zero-based true class of each row
     */
    public static Calibration fit(double[][] scores, int[] classes) {
        return fit(scores, classes, null);
    }

    /** Fits a classifier that was trained with {@code classWeights}. The probabilities refer to the unweighted data. */
    public static Calibration fit(double[][] scores, int[] classes, double @Nullable [] classWeights) {
        validateArguments(scores, classes, classWeights);
        double[] knots = computeKnots(scores);
        double[] offsets = new double[scores[0].length];
        if (classWeights != null) {
            Arrays.setAll(offsets, k -> -Math.log(classWeights[k]));
        }
        return new Calibration(knots, new LinkFit(scores, classes, knots, offsets).fitSlopes(), offsets);
    }

    /** Fits a linear link function, which is temperature scaling. */
    public static Calibration fitTemperature(double[][] scores, int[] classes) {
        validateArguments(scores, classes, null);
        double[] knots = {};
        double[] offsets = new double[scores[0].length];
        return new Calibration(knots, new LinkFit(scores, classes, knots, offsets).fitSlopes(), offsets);
    }

    /** Returns the same link function with zero offsets for {@code classCount} classes. */
    public Calibration withoutClassWeights(int classCount) {
        return new Calibration(knots, slopes, new double[classCount]);
    }

    /** Returns one probability per class. The probabilities sum to 1. */
    public double[] probabilities(double[] scores) {
        Checks.require(
                scores.length == offsets.length,
                "there are %d scores, but the calibration is for %d classes",
                scores.length,
                offsets.length);
        double[] logits = LinkFit.computeLogits(scores, knots, slopes, offsets);
        LinkFit.applySoftmax(logits);
        return logits;
    }

    /** Returns evenly spaced knots between the 5th and 95th percentiles of the two highest scores of each row. */
    private static double[] computeKnots(double[][] scores) {
        double[] topTwoScores = new double[2 * scores.length];
        Arrays.fill(topTwoScores, Double.NEGATIVE_INFINITY);
        for (int i = 0; i < scores.length; i++) {
            for (double score : scores[i]) {
                if (score > topTwoScores[2 * i + 1]) {
                    topTwoScores[2 * i + 1] = Math.min(score, topTwoScores[2 * i]);
                    topTwoScores[2 * i] = Math.max(score, topTwoScores[2 * i]);
                }
            }
        }
        Arrays.sort(topTwoScores);
        double low = topTwoScores[topTwoScores.length / 20];
        double high = topTwoScores[topTwoScores.length - 1 - topTwoScores.length / 20];
        double[] knots = new double[KNOT_COUNT];
        Arrays.setAll(knots, i -> low + (high - low) * i / (KNOT_COUNT - 1));
        return knots;
    }

    private static void validateArguments(double[][] scores, int[] classes, double @Nullable [] classWeights) {
        Checks.require(
                scores.length > 0 && scores.length == classes.length,
                "calibration needs a class for each row of scores, but has %d for %d",
                classes.length,
                scores.length);
        int classCount = scores[0].length;
        Checks.require(classCount >= 2, "calibration needs a score for each of at least two classes");
        for (int i = 0; i < scores.length; i++) {
            boolean valid = scores[i].length == classCount && classes[i] >= 0 && classes[i] < classCount;
            for (double score : scores[i]) {
                valid &= Double.isFinite(score);
            }
            if (!valid) {
                throw Checks.createException(
                        "row %d needs %d finite scores and a class below %d", i + 1, classCount, classCount);
            }
        }
        if (classWeights != null) {
            Checks.require(
                    classWeights.length == classCount,
                    "%d class weights for %d classes",
                    classWeights.length,
                    classCount);
            Arrays.stream(classWeights).forEach(weight -> Checks.requirePositive("a class weight", weight));
        }
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Calibration that && Arrays.deepEquals(getParameters(), that.getParameters());
    }

    @Override
    public int hashCode() {
        return Arrays.deepHashCode(getParameters());
    }

    private double[][] getParameters() {
        return new double[][] {knots, slopes, offsets};
    }
}

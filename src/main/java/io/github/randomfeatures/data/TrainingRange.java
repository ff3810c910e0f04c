package io.github.randomfeatures.data;

import io.github.randomfeatures.internal.Checks;
import java.io.Serializable;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import org.nd4j.shade.guava.primitives.Ints;
import org.nd4j.shade.jackson.annotation.JsonProperty;

/**
 * The values that a model was trained on. It is saved with the model, to flag rows for which a prediction is an
 * extrapolation, and to keep each prediction on the side of 0 on which all training targets lie.
 *
 * @param inputMinima for each input that is not text, the value below which a row is far outside the training data; empty if not recorded
 * @param inputMaxima the corresponding upper bounds
 * @param targetMinima for each regression target, its smallest training value; empty for classes
 * @param targetMaxima the corresponding largest values
 */
public record TrainingRange(
        @JsonProperty(value = "inputMinima", required = true)
        double[] inputMinima,

        @JsonProperty(value = "inputMaxima", required = true)
        double[] inputMaxima,

        @JsonProperty(value = "targetMinima", required = true)
        double[] targetMinima,

        @JsonProperty(value = "targetMaxima", required = true)
        double[] targetMaxima)
        implements Serializable {
    public TrainingRange {
        Checks.require(
                inputMinima.length == inputMaxima.length && targetMinima.length == targetMaxima.length,
                "the minima and maxima of a training range must have equal lengths");
    }

    /**
     * Returns the indices of the {@code inputs} of one row that are far outside the training data.
     *
     * @param boundedInputs the index of the input to which each pair of bounds applies
     */
    public int[] findOutlyingInputs(double[] inputs, int[] boundedInputs) {
        int[] indices = {};
        for (int index = 0; index < inputMinima.length; index++) {
            double value = inputs[boundedInputs[index]];
            if (value < inputMinima[index] || value > inputMaxima[index]) {
                indices = Ints.concat(indices, new int[] {boundedInputs[index]});
            }
        }
        return indices;
    }

    /** Replaces each of {@code predictions} by 0 if no training target had its sign, and returns the same array. */
    public double[] clipPredictions(double[] predictions) {
        for (int index = 0; index < targetMinima.length; index++) {
            if (predictions[index] < 0 ? targetMinima[index] >= 0 : targetMaxima[index] <= 0) {
                predictions[index] = 0;
            }
        }
        return predictions;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof TrainingRange range && Arrays.deepEquals(listArrays(), range.listArrays());
    }

    @Override
    public int hashCode() {
        return Arrays.deepHashCode(listArrays());
    }

    private double[][] listArrays() {
        return new double[][] {inputMinima, inputMaxima, targetMinima, targetMaxima};
    }
}

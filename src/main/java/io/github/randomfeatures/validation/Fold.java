package io.github.randomfeatures.validation;

import java.util.Arrays;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/**
 * One split. The arrays hold indices into the rows that the {@link DataSplitter} was made for.
 *
 * @param trainingRows in ascending order, so that any prefix is a stratified random sample
 * @param leaveOutGroupSizes if not empty, {@code validationRows} consists of consecutive groups of these sizes, and
 *     each group may be validated against a fit on all other rows of the fold
 */
public record Fold(int[] trainingRows, int[] validationRows, int[] leaveOutGroupSizes) {
    /** Returns the fold that trains on those of {@code rows} that {@code isTraining} accepts. */
    static Fold create(int[] rows, IntPredicate isTraining, int[] validationRows) {
        return new Fold(Arrays.stream(rows).filter(isTraining).toArray(), validationRows, new int[0]);
    }

    /** Returns the training rows followed by the validation rows. */
    public int[] getAllRows() {
        return IntStream.concat(Arrays.stream(trainingRows), Arrays.stream(validationRows))
                .toArray();
    }
}

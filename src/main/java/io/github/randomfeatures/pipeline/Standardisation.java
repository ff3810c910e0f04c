package io.github.randomfeatures.pipeline;

import io.github.randomfeatures.data.Schema;

/**
 * Decides whether columns are standardised when the user has not said, and no search chooses.
 *
 * <p>There are two operations. <em>Full standardisation</em>, by {@code ConditioningLayer.Builder.standardise}, gives
 * every column unit variance. <em>Numeric standardisation</em>, by {@code ColumnEncodingLayer.createStandard}, skips columns
 * of 0 and 1, so that a rare category does not outweigh the other columns.
 */
public final class Standardisation {
    private static final int MIN_WIDE_COLUMN_COUNT = 1024;

    private Standardisation() {}

    /** For untuned models. Wide LIBSVM rows are mostly counts, whose rare columns would dominate if standardised. */
    public static boolean isDefaultForModel(Schema schema) {
        return !isOnlyText(schema)
                && (schema.table() != null || (schema.isTable() && schema.inputs() < MIN_WIDE_COLUMN_COUNT));
    }

    /** For the random layers under which a margin is measured. Points given as plain numbers keep their geometry. */
    public static boolean isDefaultForSeparation(Schema schema) {
        return schema.isTable() && !isOnlyText(schema);
    }

    /** For the arms of a comparison, since gradient descent needs columns of similar size. */
    public static boolean isDefaultForComparison(Schema schema) {
        return schema.getInputKind().hasColumnUnits() && !isOnlyText(schema);
    }

    /** Returns whether all inputs are n-grams, which their encoding has already scaled. */
    public static boolean isOnlyText(Schema schema) {
        return schema.countTextInputs() == schema.inputs();
    }
}

package io.github.randomfeatures.family.dense;

import io.github.randomfeatures.layer.ColumnEncodingLayer;
import io.github.randomfeatures.layer.ConditioningLayer;
import io.github.randomfeatures.layer.FixedLayer;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Moments;
import io.github.randomfeatures.tuning.InputScaling;
import io.github.randomfeatures.tuning.TuningSample;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.math3.stat.StatUtils;
import org.jspecify.annotations.Nullable;

/**
 * The layers between a network's input and its random layers.
 *
 * @param componentCount the number of principal components, or 0 to keep the columns
 */
record InputStage(
        int inputCount,
        InputScaling scaling,
        int componentCount,
        @Nullable ColumnEncodingLayer encoding,
        @Nullable ConditioningLayer conditioning) {
    private static final int MAX_BIN_COUNT = 16;
    private static final int MIN_BIN_COUNT = 4;

    /** The bins of all columns together give at most about this many outputs. */
    private static final int TOTAL_BIN_COUNT = 384;

    private static final int MAX_RANKED_COLUMN_COUNT = 512;

    /** Quantiles are computed from this many rows, or from as few as a quarter of them if there are many columns. */
    private static final int QUANTILE_ROW_COUNT = 32_768;

    private static final int MAX_QUANTILE_VALUE_COUNT = 1 << 26;

    /** Returns a stage whose encoding is fitted and whose conditioning is not. */
    static InputStage create(InputScaling scaling, int componentCount, TuningSample sample) {
        ColumnEncodingLayer encoding = switch (scaling) {
            case NONE, COMMON -> null;
            case STANDARD -> ColumnEncodingLayer.createStandard(sample.getInputMoments());
            // Ranks and bins are constant beyond the training range, which would stop a trend at the last date.
            case RANKS, BINS ->
                fitQuantileEncoding(scaling, sample)
                        .withCurvesOf(
                                ColumnEncodingLayer.createStandard(sample.getInputMoments()),
                                sample.getSchema().findDateInputs());
        };
        return new InputStage(sample.getSchema().inputs(), scaling, componentCount, encoding, null)
                .withNewConditioning(componentCount);
    }

    /**
     * Returns whether a search should try {@code scaling}: it must differ from the simpler ones, and be cheap enough.
     */
    static boolean isApplicable(InputScaling scaling, Moments moments) {
        int numericColumnCount = countNumericColumns(moments);
        return switch (scaling) {
            case NONE -> false;
            case COMMON -> true;
            case STANDARD ->
                numericColumnCount > 0
                        && StatUtils.max(moments.getVariances()) >= 1.25 * StatUtils.min(moments.getVariances());
            case RANKS -> numericColumnCount > 0 && numericColumnCount <= MAX_RANKED_COLUMN_COUNT;
            case BINS -> numericColumnCount > 0 && getBinCount(moments) >= MIN_BIN_COUNT;
        };
    }

    /** Returns a stage with the same encoding and an unfitted conditioning layer. */
    InputStage withNewConditioning(int newComponentCount) {
        ConditioningLayer layer = scaling == InputScaling.NONE
                ? null
                : new ConditioningLayer.Builder()
                        .nIn(encoding == null ? inputCount : encoding.getNOut())
                        .components(newComponentCount)
                        .build();
        return new InputStage(inputCount, scaling, newComponentCount, encoding, layer);
    }

    List<FixedLayer> getLayers() {
        return Stream.<FixedLayer>of(encoding, conditioning)
                .filter(Objects::nonNull)
                .toList();
    }

    int getOutputCount() {
        return conditioning == null ? inputCount : (int) conditioning.getNOut();
    }

    /** Returns the number of outputs of each column, or of each component. */
    int[] getGroupSizes() {
        return encoding != null && componentCount == 0
                ? encoding.widths()
                : IntStream.generate(() -> 1).limit(getOutputCount()).toArray();
    }

    private static ColumnEncodingLayer fitQuantileEncoding(InputScaling scaling, TuningSample sample) {
        Moments moments = sample.getInputMoments();
        int rowCount = Math.min(
                QUANTILE_ROW_COUNT / Math.max(1, Math.min(4, countNumericColumns(moments) / 12)),
                Math.max(
                        MAX_BIN_COUNT,
                        MAX_QUANTILE_VALUE_COUNT / sample.getSchema().inputs()));
        try (Matrix inputs = sample.selectInputs(sample.getTuningRows(rowCount))) {
            return scaling == InputScaling.RANKS
                    ? ColumnEncodingLayer.createRanks(moments, inputs)
                    : ColumnEncodingLayer.createBins(moments, inputs, Math.max(MIN_BIN_COUNT, getBinCount(moments)));
        }
    }

    private static int getBinCount(Moments moments) {
        return Math.min(MAX_BIN_COUNT, TOTAL_BIN_COUNT / Math.max(1, countNumericColumns(moments)));
    }

    private static int countNumericColumns(Moments moments) {
        return ColumnEncodingLayer.findNumericColumns(moments).length;
    }
}

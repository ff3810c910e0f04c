package io.github.randomfeatures.data;

import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.linalg.Matrices;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;

/**
 * Rows in memory, and what they mean.
 *
 * @param rows features with one row an example; labels are one-hot, or have one column for each target
 * @param metadata the groups and times that validation must respect
 */
public record LabelledData(DataSet rows, Schema schema, RowMetadata metadata) {
    public LabelledData {
        int width = getRowWidth(rows.getFeatures());
        Checks.require(
                width == schema.inputs() || schema.getSeries() != null,
                "the rows have %d values each, but the schema describes %d",
                width,
                schema.inputs());
        metadata.validate(rows.numExamples());
    }

    public LabelledData(DataSet rows, Schema schema) {
        this(rows, schema, RowMetadata.NONE);
    }

    /** Plain numbers with one-hot labels, or with one column of ±1. The classes are named 0, 1, 2 and so on. */
    public static LabelledData classification(DataSet rows) {
        int classCount = Math.max(2, getRowWidth(rows.getLabels()));
        return new LabelledData(rows, Schema.classification(getRowWidth(rows.getFeatures()), classCount));
    }

    /** Plain numbers with one label column for each target. */
    public static LabelledData regression(DataSet rows) {
        return new LabelledData(
                rows, Schema.regression(getRowWidth(rows.getFeatures()), getRowWidth(rows.getLabels())));
    }

    /** The number of rows. */
    public int size() {
        return rows.numExamples();
    }

    /** Returns a view of the rows, after checking that they are finite, have no masks and match the schema. */
    public RowBatch toValidatedBatch() {
        RowBatch batch = schema.validateBatch(RowBatch.wrap(rows));
        batch.inputs().requireFinite("features");
        Matrices.requireFinite("labels", batch.labels());
        return batch;
    }

    private static int getRowWidth(INDArray array) {
        Checks.require(array != null && array.rank() > 0 && array.length() > 0, "the data has no rows, or no labels");
        return Math.toIntExact(array.length() / array.size(0));
    }
}

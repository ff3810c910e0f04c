package io.github.randomfeatures.data;

import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.internal.dl4j.NdArrays;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Vectors;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;

/**
 * Some rows with their labels. It is the only form in which rows reach training and prediction: a public method that
 * takes a {@link DataSet} converts it once, with {@link #wrap}.
 *
 * @param labels one row for each example, as described by {@link Labels}, or real targets; no columns if unlabelled
 * @param weights one finite, non-negative number for each row, or null if all are 1
 */
public record RowBatch(InputBlock inputs, Matrix labels, double @Nullable [] weights) implements AutoCloseable {
    public RowBatch(InputBlock inputs, Matrix labels, double @Nullable [] weights) {
        Checks.require(
                labels.getRowCount() == inputs.getRowCount(),
                "there are %d rows of features but %d of labels",
                inputs.getRowCount(),
                labels.getRowCount());
        this.inputs = inputs;
        this.labels = labels;
        this.weights = weights;
    }

    /** Returns a view of {@code data}. A label mask with one column gives the weights. */
    public static RowBatch wrap(DataSet data) {
        Checks.require(data.getFeatures() != null, "the data lacks features");
        DenseInputs inputs = DenseInputs.wrap(data.getFeatures(), data.getFeaturesMaskArray());
        return data.getLabels() == null
                ? createUnlabelled(inputs)
                : new RowBatch(inputs, NdArrays.asMatrix(data.getLabels()), readWeights(data));
    }

    public static RowBatch createUnlabelled(InputBlock inputs) {
        return new RowBatch(inputs, Matrix.allocateDoubles(inputs.getRowCount(), 0), null);
    }

    /** Returns a copy of the rows of all {@code batches}. */
    public static RowBatch concatenate(List<RowBatch> batches) {
        InputBlock labels = InputBlock.concatenate(batches.stream()
                .<InputBlock>map(batch -> new DenseInputs(batch.labels))
                .toList());
        return new RowBatch(
                InputBlock.concatenate(batches.stream().map(RowBatch::inputs).toList()),
                ((DenseInputs) labels).rows(),
                batches.stream()
                        .flatMapToDouble(batch -> Arrays.stream(batch.getWeights()))
                        .toArray());
    }

    public int getRowCount() {
        return inputs.getRowCount();
    }

    public double[] getWeights() {
        return weights == null ? Vectors.createFilled(getRowCount(), 1) : weights;
    }

    /** Returns the labels, and rejects a batch that has none. */
    public Matrix requireLabels() {
        Checks.require(labels.getColumnCount() > 0, "the data lacks labels");
        return labels;
    }

    /** Returns a view of the rows from {@code startIndex} (inclusive) to {@code endIndex} (exclusive). */
    public RowBatch sliceRows(int startIndex, int endIndex) {
        return new RowBatch(
                inputs.sliceRows(startIndex, endIndex),
                labels.sliceRows(startIndex, endIndex),
                weights == null ? null : Arrays.copyOfRange(weights, startIndex, endIndex));
    }

    /** Returns a copy of the rows at {@code rowIndices}, in that order. */
    public RowBatch selectRows(int[] rowIndices) {
        double[] allWeights = weights;
        return new RowBatch(
                inputs.selectRows(rowIndices),
                labels.selectRows(rowIndices),
                allWeights == null
                        ? null
                        : Arrays.stream(rowIndices)
                                .mapToDouble(index -> allWeights[index])
                                .toArray());
    }

    /** Returns a batch with these inputs and a view of the same labels. */
    public RowBatch withInputs(InputBlock newInputs) {
        return new RowBatch(newInputs, labels.sliceRows(0, getRowCount()), weights);
    }

    @Override
    public void close() {
        inputs.close();
        labels.close();
    }

    private static double @Nullable [] readWeights(DataSet data) {
        INDArray mask = data.getLabelsMaskArray();
        if (mask == null) {
            return null;
        }
        Checks.require(
                mask.length() == data.numExamples(),
                "the label mask gives the row weights, so it needs one number for each row, but has shape %s",
                Arrays.toString(mask.shape()));
        double[] weights = NdArrays.asMatrix(mask.reshape(1, mask.length())).getRow(0);
        Arrays.stream(weights).forEach(weight -> Checks.requireNonNegative("a row's weight", weight));
        return weights;
    }
}

package io.github.randomfeatures.data;

import io.github.randomfeatures.internal.dl4j.NdArrays;
import io.github.randomfeatures.linalg.FeatureMap;
import io.github.randomfeatures.linalg.Matrices;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Moments;
import io.github.randomfeatures.linalg.Precision;
import io.github.randomfeatures.linalg.SparseRows;
import io.github.randomfeatures.linalg.Vectors;
import java.util.Arrays;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.ndarray.INDArray;

/**
 * Inputs with one matrix row for each example.
 *
 * @param exampleShape the shape of one example before it was flattened in row-major order
 * @param mask a DL4J feature mask, or null
 * @param seriesChannelCount the number of channels if each row is a {@link SeriesRow}, and 0 otherwise. Series may
 *     contain NaN, and blocks of them may differ in width.
 */
public record DenseInputs(
        Matrix rows, long[] exampleShape, @Nullable Matrix mask, int seriesChannelCount) implements InputBlock {
    public DenseInputs(Matrix rows, long[] exampleShape, @Nullable Matrix mask) {
        this(rows, exampleShape, mask, 0);
    }

    public DenseInputs(Matrix rows) {
        this(rows, new long[] {rows.getColumnCount()}, null);
    }

    /** Returns a view of {@code features}, whose dimension 0 indexes the examples. */
    public static DenseInputs wrap(INDArray features, @Nullable INDArray mask) {
        return new DenseInputs(
                NdArrays.asMatrix(features),
                Arrays.copyOfRange(features.shape(), 1, features.rank()),
                mask == null ? null : NdArrays.asMatrix(mask));
    }

    /** Returns a block of {@link SeriesRow}s, or of plain rows if {@code channelCount} is 0. */
    public static DenseInputs wrapSeries(Matrix rows, int channelCount) {
        return new DenseInputs(rows, new long[] {rows.getColumnCount()}, null, channelCount);
    }

    @Override
    public int getRowCount() {
        return rows.getRowCount();
    }

    @Override
    public int getColumnCount() {
        return rows.getColumnCount();
    }

    @Override
    public long[] getShape() {
        return LongStream.concat(LongStream.of(getRowCount()), Arrays.stream(exampleShape))
                .toArray();
    }

    @Override
    public Precision getPrecision() {
        return rows.getPrecision();
    }

    @Override
    public DenseInputs sliceRows(int startIndex, int endIndex) {
        return new DenseInputs(
                rows.sliceRows(startIndex, endIndex),
                exampleShape,
                mask == null ? null : mask.sliceRows(startIndex, endIndex),
                seriesChannelCount);
    }

    @Override
    public DenseInputs selectRows(int[] rowIndices) {
        return new DenseInputs(
                rows.selectRows(rowIndices),
                exampleShape,
                mask == null ? null : mask.selectRows(rowIndices),
                seriesChannelCount);
    }

    @Override
    public @Nullable SparseRows getSparseRows() {
        return null;
    }

    @Override
    public @Nullable Matrix getMask() {
        return mask;
    }

    @Override
    public void readRow(int rowIndex, double[] values) {
        rows.readRow(rowIndex, values);
    }

    @Override
    public void copyTo(Matrix destination) {
        if (seriesChannelCount == 0 || destination.getColumnCount() == getColumnCount()) {
            destination.assign(rows);
            return;
        }
        int stepCount = getColumnCount() / seriesChannelCount;
        double[] padded = Vectors.createFilled(destination.getColumnCount(), Double.NaN);
        for (int rowIndex = 0; rowIndex < getRowCount(); rowIndex++) {
            double[] row = rows.getRow(rowIndex);
            for (int channel = 0; channel < seriesChannelCount; channel++) {
                System.arraycopy(
                        row,
                        channel * stepCount,
                        padded,
                        channel * (padded.length / seriesChannelCount),
                        Math.min(stepCount, padded.length / seriesChannelCount));
            }
            destination.writeRow(rowIndex, padded);
        }
    }

    @Override
    public Matrix toMatrix(Precision precision) {
        return precision == getPrecision() ? rows.sliceRows(0, getRowCount()) : rows.copy(precision);
    }

    @Override
    public void computeFeatures(FeatureMap map, Matrix features) {
        try (Matrix inputs = toMatrix(features.getPrecision())) {
            map.forward(inputs, features);
        }
    }

    @Override
    public void addTo(Moments moments) {
        moments.add(rows);
    }

    @Override
    public void requireFinite(String name) {
        Matrices.requireFinite(name, rows, seriesChannelCount > 0);
    }

    @Override
    public void close() {
        rows.close();
        if (mask != null) {
            mask.close();
        }
    }
}

package io.github.randomfeatures.data;

import io.github.randomfeatures.internal.dl4j.NdArrays;
import io.github.randomfeatures.linalg.FeatureMap;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Moments;
import io.github.randomfeatures.linalg.Precision;
import io.github.randomfeatures.linalg.SparseRows;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** The inputs of some rows, stored densely or by their entries. Closing a view has no effect. */
public sealed interface InputBlock extends AutoCloseable permits DenseInputs, SparseInputs {
    int getRowCount();

    /** Returns the number of values in a flattened row. */
    int getColumnCount();

    /** Returns the shape of the array that DL4J takes for these rows. Dimension 0 is the row count. */
    long[] getShape();

    Precision getPrecision();

    /** Returns a view of the rows from {@code startIndex} (inclusive) to {@code endIndex} (exclusive). */
    InputBlock sliceRows(int startIndex, int endIndex);

    /** Returns a copy of the rows at {@code rowIndices}, in that order. */
    InputBlock selectRows(int[] rowIndices);

    /** Returns the entries if the rows are stored sparsely, and null otherwise. */
    @Nullable
    SparseRows getSparseRows();

    /** Returns a DL4J feature mask with one row for each example, or null if there is none. */
    default @Nullable Matrix getMask() {
        return null;
    }

    /** Overwrites {@code values} with one row. */
    void readRow(int rowIndex, double[] values);

    /** Returns the number of channels if each row is a {@link SeriesRow}, and 0 otherwise. */
    default int seriesChannelCount() {
        return 0;
    }

    /** Overwrites {@code destination}, which has any precision and the same shape. Series are padded or cropped to its width. */
    void copyTo(Matrix destination);

    /** Returns the rows as a view if they are dense and have this precision, and as a copy otherwise. */
    default Matrix toMatrix(Precision precision) {
        Matrix copy = Matrix.allocate(precision, getRowCount(), getColumnCount());
        copyTo(copy);
        return copy;
    }

    /** Returns a copy with the shape of {@link #getShape}, outside any workspace. */
    default INDArray toArray(Precision precision) {
        INDArray array = Nd4j.createUninitializedDetached(precision.getDataType(), 'c', getShape());
        NdArrays.overwrite(array, this::copyTo);
        return array;
    }

    /** Overwrites {@code features}, which has the precision of {@code map}. */
    void computeFeatures(FeatureMap map, Matrix features);

    void addTo(Moments moments);

    /** Rejects infinity, and NaN except in series. The message calls the rows {@code name}. */
    void requireFinite(String name);

    @Override
    void close();

    /** Returns a copy of the rows of all {@code blocks}, without masks. It is sparse if all of them are. */
    static InputBlock concatenate(List<InputBlock> blocks) {
        List<SparseRows> sparseBlocks = blocks.stream()
                .map(InputBlock::getSparseRows)
                .filter(Objects::nonNull)
                .toList();
        if (sparseBlocks.size() == blocks.size()) {
            return new SparseInputs(SparseRows.concat(sparseBlocks));
        }
        Matrix rows = Matrix.allocate(
                Collections.max(blocks, Comparator.comparing(InputBlock::getPrecision))
                        .getPrecision(),
                blocks.stream().mapToInt(InputBlock::getRowCount).sum(),
                blocks.stream().mapToInt(InputBlock::getColumnCount).max().orElseThrow());
        int startIndex = 0;
        for (InputBlock block : blocks) {
            block.copyTo(rows.sliceRows(startIndex, startIndex + block.getRowCount()));
            startIndex += block.getRowCount();
        }
        return DenseInputs.wrapSeries(rows, blocks.get(0).seriesChannelCount());
    }
}

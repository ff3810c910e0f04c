package io.github.randomfeatures.internal.dl4j;

import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Precision;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.deeplearning4j.nn.workspace.ArrayType;
import org.deeplearning4j.nn.workspace.LayerWorkspaceMgr;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.concurrency.AffinityManager;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.shape.Shape;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;

/** Passes data between ND4J and {@link Matrix}, without a copy where the layout allows. */
public final class NdArrays {
    private NdArrays() {}

    /**
     * Returns the array with one row for each index of its first dimension. It shares the memory of a contiguous
     * c-order FLOAT or DOUBLE array, and is a copy of any other.
     */
    public static Matrix asMatrix(INDArray array) {
        return asMatrix(array, Precision.forDataType(array.dataType()));
    }

    /** Returns the array as a matrix of this precision. */
    public static Matrix asMatrix(INDArray array, Precision precision) {
        if (array.rank() == 0 || array.isEmpty() || array.length() == 0) {
            throw Checks.createException(
                    "expected at least one row of numbers, but the array has shape %s", Arrays.toString(array.shape()));
        }
        INDArray dense = array.castTo(precision.getDataType());
        if (!isRowMajor(dense)) {
            dense = dense.dup('c');
        }
        Nd4j.getAffinityManager().ensureLocation(dense, AffinityManager.Location.HOST);
        int rowCount = Math.toIntExact(dense.size(0));
        int columnCount = Math.toIntExact(dense.length() / rowCount);
        return Matrix.wrap(precision, dense.data().addressPointer().address(), rowCount, columnCount, dense);
    }

    /**
     * Returns a view of some examples. ND4J's own {@code get} returns nothing for the later rows of an array that is a
     * view.
     */
    public static INDArray sliceRows(INDArray array, long startIndex, long endIndex) {
        Objects.checkFromToIndex(startIndex, endIndex, array.size(0));
        long[] shape = array.shape().clone();
        shape[0] = endIndex - startIndex;
        long offset = array.offset() + startIndex * array.stride(0);
        return Nd4j.create(array.data(), shape, array.stride(), offset, Shape.getOrder(shape, array.stride(), -1));
    }

    /** Returns a view of some examples, with their labels and masks. */
    public static DataSet sliceRows(DataSet data, long startIndex, long endIndex) {
        INDArray[] parts = Stream.of(
                        data.getFeatures(), data.getLabels(), data.getFeaturesMaskArray(), data.getLabelsMaskArray())
                .map(array -> array == null ? null : sliceRows(array, startIndex, endIndex))
                .toArray(INDArray[]::new);
        return new DataSet(parts[0], parts[1], parts[2], parts[3]);
    }

    /** Returns a view of a contiguous matrix, valid while that is open. The caller does not close the view. */
    public static INDArray asArray(Matrix matrix) {
        Matrix contiguous = matrix.reshape(matrix.getRowCount(), matrix.getColumnCount());
        long length = (long) contiguous.getRowCount() * contiguous.getColumnCount();
        DataBuffer buffer = Nd4j.createBuffer(
                contiguous.getFloatPointer(0).capacity(length),
                length,
                contiguous.getPrecision().getDataType());
        return Nd4j.create(
                buffer,
                new long[] {contiguous.getRowCount(), contiguous.getColumnCount()},
                new long[] {contiguous.getColumnCount(), 1},
                0,
                'c');
    }

    /** Returns a c-order copy, outside any workspace. */
    public static INDArray toArray(Matrix matrix) {
        return createArray(
                matrix.getPrecision(), matrix.getRowCount(), matrix.getColumnCount(), rows -> rows.assign(matrix));
    }

    /** Returns a c-order array outside any workspace, which {@code writer} must fill completely. */
    public static INDArray createArray(Precision precision, int rowCount, int columnCount, Consumer<Matrix> writer) {
        INDArray array = Nd4j.createUninitializedDetached(precision.getDataType(), 'c', rowCount, columnCount);
        overwrite(array, writer);
        return array;
    }

    /** Returns a c-order copy of the examples at {@code rowIndices}, in FLOAT or DOUBLE and outside any workspace. */
    public static INDArray selectRows(INDArray array, int[] rowIndices) {
        long[] shape = array.shape().clone();
        shape[0] = rowIndices.length;
        Matrix source = asMatrix(array);
        INDArray copy = Nd4j.createUninitializedDetached(source.getPrecision().getDataType(), 'c', shape);
        overwrite(copy, rows -> {
            for (int i = 0; i < rowIndices.length; i++) {
                rows.assignRow(i, source, rowIndices[i]);
            }
        });
        return copy;
    }

    /** Returns a c-order array in a layer's workspace, which {@code writer} must fill completely. */
    public static INDArray createArray(
            LayerWorkspaceMgr workspaces, ArrayType role, DataType type, long[] shape, Consumer<Matrix> writer) {
        INDArray array = workspaces.createUninitialized(role, type, shape, 'c');
        overwrite(array, writer);
        return array;
    }

    /** Fills an array in place, through a copy if its type or layout has no {@link #asMatrix} of its own memory. */
    public static void overwrite(INDArray array, Consumer<Matrix> writer) {
        DataType type = Precision.forDataType(array.dataType()).getDataType();
        if (type == array.dataType() && isRowMajor(array)) {
            writer.accept(asMatrix(array));
            Nd4j.getAffinityManager().tagLocation(array, AffinityManager.Location.HOST);
        } else {
            INDArray copy = Nd4j.createUninitialized(type, array.shape(), 'c');
            overwrite(copy, writer);
            array.assign(copy.castTo(array.dataType()));
        }
    }

    private static boolean isRowMajor(INDArray array) {
        long expected = 1;
        for (int axis = array.rank() - 1; axis >= 0; axis--) {
            if (array.size(axis) > 1 && array.stride(axis) != expected) {
                return false;
            }
            expected *= array.size(axis);
        }
        return true;
    }
}

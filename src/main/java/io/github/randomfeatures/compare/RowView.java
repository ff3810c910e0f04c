package io.github.randomfeatures.compare;

import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.internal.dl4j.NdArrays;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Precision;
import io.github.randomfeatures.linalg.Vectors;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** An ordered selection of the rows of one data set. Selecting rows copies no features. Reads are thread-safe. */
final class RowView {
    /** The number of rows in one prediction batch. */
    private static final int BLOCK_ROW_COUNT = 512;

    private final Source source;
    private final int[] indices;

    private record Source(Encoding encoding, Matrix original, Matrix conditioned, double[][] targets) {}

    private RowView(Source source, int[] indices) {
        this.source = source;
        this.indices = indices;
    }

    static RowView create(Encoding encoding, Matrix features, Matrix labels) {
        double[][] targets =
                Arrays.stream(labels.toArrays()).map(encoding::encodeTarget).toArray(double[][]::new);
        return new RowView(
                new Source(encoding, features, encoding.conditionRows(features), targets),
                IntStream.range(0, targets.length).toArray());
    }

    int getRowCount() {
        return indices.length;
    }

    Encoding getEncoding() {
        return source.encoding();
    }

    RowView sliceRows(int startIndex, int endIndex) {
        return new RowView(source, Arrays.copyOfRange(indices, startIndex, Math.min(endIndex, getRowCount())));
    }

    RowView selectRows(int[] rowIndices) {
        return new RowView(
                source, Arrays.stream(rowIndices).map(i -> indices[i]).toArray());
    }

    /** Returns the features in the form {@code input}, in a new array. */
    INDArray copyFeatures(InputForm input) {
        Matrix sourceFeatures = input == InputForm.CONDITIONED ? source.conditioned() : source.original();
        long[] shape = LongStream.concat(
                        LongStream.of(getRowCount()),
                        Arrays.stream(getEncoding()
                                .getExampleShape(input, source.original().getColumnCount())))
                .toArray();
        INDArray array =
                Nd4j.createUninitializedDetached(sourceFeatures.getPrecision().getDataType(), 'c', shape);
        try (Matrix selected = sourceFeatures.selectRows(indices)) {
            NdArrays.overwrite(array, out -> {
                if (input == InputForm.CENTRED) {
                    getEncoding().centreRows(selected, out);
                } else {
                    out.assign(selected);
                }
            });
        }
        return array;
    }

    /** Returns the {@linkplain Encoding#encodeTarget encoded targets} in a new array. */
    INDArray copyLabels() {
        try (Matrix targets = Matrix.fromRows(Precision.FLOAT, getTargets())) {
            return NdArrays.toArray(targets);
        }
    }

    /** Returns the encoded target of each row. The inner arrays are shared and must not be modified. */
    double[][] getTargets() {
        return Arrays.stream(indices).mapToObj(i -> source.targets()[i]).toArray(double[][]::new);
    }

    int[] getClassIndices() {
        return Arrays.stream(getTargets()).mapToInt(Vectors::argmax).toArray();
    }

    /** Applies {@code predict} to consecutive blocks of rows, and concatenates the outputs. */
    double[][] predictInBlocks(Function<RowView, double[][]> predict) {
        List<double[]> outputs = new ArrayList<>();
        for (int startIndex = 0; startIndex < getRowCount(); startIndex += BLOCK_ROW_COUNT) {
            Checks.throwIfInterrupted();
            Collections.addAll(outputs, predict.apply(sliceRows(startIndex, startIndex + BLOCK_ROW_COUNT)));
        }
        return outputs.toArray(double[][]::new);
    }

    /** Returns the error of each row: 1 if it is misclassified and 0 otherwise, or the squared error for regression. */
    double[] computeErrors(double[][] outputs) {
        double[][] targets = getTargets();
        return IntStream.range(0, getRowCount())
                .mapToDouble(i -> getEncoding().isRegression()
                        ? getEncoding().computeSquaredError(outputs[i], targets[i])
                        : 1 - targets[i][Vectors.argmax(outputs[i])])
                .toArray();
    }
}

package io.github.randomfeatures.report;

import io.github.randomfeatures.data.Labels;
import io.github.randomfeatures.internal.dl4j.NdArrays;
import io.github.randomfeatures.layer.FixedLayer;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Precision;
import io.github.randomfeatures.pipeline.FeaturePipeline;
import io.github.randomfeatures.random.RandomStream;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.dataset.DataSet;

/**
 * A data set in which one class has label 1 and all other classes have label 0. {@code classNames} is indexed by label.
 */
record OneVsRestDataset(Matrix rows, int[] labels, List<String> classNames) {
    static OneVsRestDataset createForClass(DataSet data, List<String> allClassNames, int positiveClass) {
        int[] classes = Labels.classes(data);
        int[] otherClasses = Arrays.stream(classes)
                .filter(k -> k != positiveClass)
                .distinct()
                .toArray();
        return new OneVsRestDataset(
                NdArrays.asMatrix(data.getFeatures()),
                Arrays.stream(classes).map(k -> k == positiveClass ? 1 : 0).toArray(),
                List.of(
                        otherClasses.length == 1 ? "class " + allClassNames.get(otherClasses[0]) : "the other classes",
                        "class " + allClassNames.get(positiveClass)));
    }

    int getRowCount() {
        return labels.length;
    }

    /**
     * Returns a DOUBLE copy of at most {@code maxRowCount} random rows. The two labels are sampled alternately, so that
     * a minority class is always represented.
     */
    OneVsRestDataset sampleRows(int maxRowCount, long seed) {
        int[] order = RandomStream.of(seed).nextPermutation(getRowCount());
        List<int[]> rowsByLabel = IntStream.of(0, 1)
                .mapToObj(label ->
                        Arrays.stream(order).filter(i -> labels[i] == label).toArray())
                .toList();
        int[] selectedRows = IntStream.range(0, maxRowCount)
                .flatMap(rank -> rowsByLabel.stream()
                        .filter(label -> rank < label.length)
                        .mapToInt(label -> label[rank]))
                .limit(maxRowCount)
                .sorted()
                .toArray();
        try (Matrix selected = rows.selectRows(selectedRows)) {
            return new OneVsRestDataset(
                    selected.copy(Precision.DOUBLE),
                    Arrays.stream(selectedRows).map(i -> labels[i]).toArray(),
                    classNames);
        }
    }

    OneVsRestDataset applyLayers(List<? extends FixedLayer> layers) {
        return new OneVsRestDataset(FeaturePipeline.computeFeatures(layers, rows), labels, classNames);
    }

    DataSet toDataSet() {
        return new DataSet(NdArrays.toArray(rows), Labels.oneHot(labels, 2, DataType.DOUBLE));
    }

    /**
     * Returns the entries of {@code values}, which has one entry for each row, for the rows that have {@code label}.
     */
    double[] selectByLabel(int label, double[] values) {
        return Arrays.stream(Labels.findRowIndices(labels, label))
                .mapToDouble(i -> values[i])
                .toArray();
    }
}

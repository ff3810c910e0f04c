package io.github.randomfeatures.theory;

import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.internal.dl4j.NdArrays;
import io.github.randomfeatures.layer.RandomReluLayer;
import io.github.randomfeatures.linalg.Matrices;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Precision;
import io.github.randomfeatures.pipeline.FeaturePipeline;
import java.util.List;
import org.nd4j.linalg.dataset.DataSet;

/** The rows of one class before and after a ReLU layer, with their squared norms. */
record ClassFeatures(Matrix inputs, Matrix features, double[] inputSquaredNorms, double[] featureSquaredNorms)
        implements AutoCloseable {
    /** @param classIndex 0 for the lower of the two classes in {@code data}, or 1 for the higher */
    static ClassFeatures computeForClass(RandomReluLayer layer, DataSet data, int classIndex) {
        requireRelu(layer);
        Checks.require(classIndex == 0 || classIndex == 1, "the class index must be 0 or 1, but is %d", classIndex);
        int[] rowIndices = RowMatrices.findRowIndicesByClass(data)[classIndex];
        Matrix allRows = NdArrays.asMatrix(data.getFeatures());
        Matrices.requireFinite("features", allRows);
        try (Matrix selected = allRows.selectRows(rowIndices)) {
            Matrix inputs = selected.copy(Precision.DOUBLE);
            Matrix features = FeaturePipeline.computeFeatures(List.of(layer), inputs);
            return new ClassFeatures(
                    inputs, features, Matrices.computeSquaredNorms(inputs), Matrices.computeSquaredNorms(features));
        }
    }

    static void requireRelu(RandomReluLayer layer) {
        Checks.require(
                !layer.isThreshold(),
                "this measurement requires the ReLU activation, but layer has the threshold activation");
    }

    int getRowCount() {
        return inputs.getRowCount();
    }

    @Override
    public void close() {
        inputs.close();
        features.close();
    }
}

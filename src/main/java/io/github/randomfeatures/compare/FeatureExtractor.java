package io.github.randomfeatures.compare;

import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.internal.dl4j.NdArrays;
import io.github.randomfeatures.linalg.Matrices;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Precision;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.nd4j.linalg.api.ndarray.INDArray;

/** The layers of an arm that precede its output layer. */
interface FeatureExtractor {
    /** Returns the features of {@code rows} in a new FLOAT matrix. */
    Matrix computeFeatures(RowView rows);

    /** Returns the input and the activations of each layer, by name and in network order. */
    Map<String, INDArray> computeLayerActivations(RowView rows);

    /** Returns the number of weights and constants that the extractor stores. */
    long countWeights();

    /** An extractor that wraps a user-supplied function, whose layers and weights are unknown. */
    record Custom(UnaryOperator<INDArray> function) implements FeatureExtractor {
        @Override
        public Matrix computeFeatures(RowView rows) {
            Matrix features = NdArrays.asMatrix(function.apply(rows.copyFeatures(InputForm.ORIGINAL)));
            Checks.require(
                    features.getRowCount() == rows.getRowCount(),
                    "the feature function returned %d rows for %d input rows",
                    features.getRowCount(),
                    rows.getRowCount());
            Matrices.requireFinite("the extracted features", features);
            return features.copy(Precision.FLOAT);
        }

        @Override
        public Map<String, INDArray> computeLayerActivations(RowView rows) {
            return Map.of("features", function.apply(rows.copyFeatures(InputForm.ORIGINAL)));
        }

        @Override
        public long countWeights() {
            return 0;
        }
    }
}

package io.github.randomfeatures.theory;

import io.github.randomfeatures.layer.RandomReluLayer;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.ops.transforms.Transforms;

final class ReferenceLayers {
    private ReferenceLayers() {}

    static RandomReluLayer createReluLayer(int inputCount, int width, double maxBias, long seed) {
        return new RandomReluLayer.Builder()
                .nIn(inputCount)
                .nOut(width)
                .maxBias(maxBias)
                .seed(seed)
                .build();
    }

    /** Evaluates Definition 1 directly with ND4J. */
    static DataSet computeFeatures(RandomReluLayer layer, DataSet data) {
        INDArray preActivations = data.getFeatures().mmul(layer.weights()).addRowVector(layer.biases());
        return new DataSet(Transforms.relu(preActivations).mul(Math.sqrt(2.0 / layer.getNOut())), data.getLabels());
    }
}

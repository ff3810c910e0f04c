package io.github.randomfeatures.spark;

import io.github.randomfeatures.data.InputBlock;
import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.internal.dl4j.Network;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Precision;
import io.github.randomfeatures.linalg.Vectors;
import io.github.randomfeatures.pipeline.FeaturePipeline;
import io.github.randomfeatures.solver.LinearModel;
import io.github.randomfeatures.solver.internal.Scores;
import io.github.randomfeatures.train.Readout;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.ml.linalg.Vector;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.jspecify.annotations.Nullable;

/**
 * Evaluates a network on vectors, without requiring an ND4J backend on the executors.
 *
 * @param outputModel the output layer, or null to return the features
 */
record NetworkEvaluator(
        FeaturePipeline pipeline,
        Precision precision,
        @Nullable LinearModel outputModel) implements Serializable {
    static NetworkEvaluator createForFeatures(MultiLayerNetwork net) {
        return new NetworkEvaluator(
                FeaturePipeline.extractLeading(net), Network.wrap(net).getPrecision(), null);
    }

    static NetworkEvaluator createForScores(MultiLayerNetwork net) {
        return new NetworkEvaluator(
                FeaturePipeline.extractLeading(net), Network.wrap(net).getPrecision(), Readout.installed(net));
    }

    /** @param columnName the name of the column of {@code vectors}, for error messages */
    double[][] evaluateVectors(String columnName, List<Vector> vectors) {
        for (Vector vector : vectors) {
            int size = Example.requireFinite(columnName, vector).size();
            Checks.require(
                    size == pipeline.inputCount(),
                    "column \"%s\" holds a vector of size %d, but the model takes %d",
                    columnName,
                    size,
                    pipeline.inputCount());
        }
        try (Matrix features = Matrix.allocate(precision, vectors.size(), pipeline.getOutputCount());
                InputBlock inputs = ExampleBatches.toInputs(vectors, precision)) {
            inputs.computeFeatures(pipeline.createFeatureMap(precision), features);
            double[][] results = outputModel == null ? features.toArrays() : Scores.compute(outputModel, features);
            Checks.require(
                    Arrays.stream(results).allMatch(row -> Double.isFinite(Vectors.dot(row, row))),
                    "column \"%s\" holds numbers so large that the model's output overflows",
                    columnName);
            return results;
        }
    }
}

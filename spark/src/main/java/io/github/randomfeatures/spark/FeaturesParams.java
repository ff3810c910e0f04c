package io.github.randomfeatures.spark;

import org.apache.spark.ml.param.Param;

/** The parameters of {@link RandomReluFeatures} and its model. */
public interface FeaturesParams extends LayerParams {
    default Param<String> inputCol() {
        return new Param<>(this, "inputCol", "the column of input vectors");
    }

    default String getInputCol() {
        return getOrDefault(inputCol());
    }

    default Param<String> outputCol() {
        return new Param<>(this, "outputCol", "the column to write the random features to");
    }

    default String getOutputCol() {
        return getOrDefault(outputCol());
    }
}

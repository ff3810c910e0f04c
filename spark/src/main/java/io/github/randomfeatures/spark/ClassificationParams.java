package io.github.randomfeatures.spark;

import java.util.List;
import org.apache.spark.ml.param.Param;
import org.apache.spark.ml.param.ParamValidators;

/** The parameters of {@link RandomReluClassifier} and its model. */
public interface ClassificationParams extends ReadoutParams {
    default Param<String> loss() {
        return new Param<>(
                this,
                "loss",
                "squared-hinge, hinge, squared or logistic",
                ParamValidators.inArray(List.of("squared-hinge", "hinge", "squared", "logistic")));
    }

    default String getLoss() {
        return getOrDefault(loss());
    }

    default Param<String> rawPredictionCol() {
        return new Param<>(this, "rawPredictionCol", "the column to write each class's score to; if empty, none");
    }

    default String getRawPredictionCol() {
        return getOrDefault(rawPredictionCol());
    }
}

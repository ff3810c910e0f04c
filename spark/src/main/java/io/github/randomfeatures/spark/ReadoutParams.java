package io.github.randomfeatures.spark;

import org.apache.spark.ml.param.DoubleParam;
import org.apache.spark.ml.param.IntParam;
import org.apache.spark.ml.param.Param;
import org.apache.spark.ml.param.ParamValidators;

/** The parameters that classifiers and regressors share. */
public interface ReadoutParams extends LayerParams {
    default Param<String> featuresCol() {
        return new Param<>(this, "featuresCol", "the column of input vectors");
    }

    default String getFeaturesCol() {
        return getOrDefault(featuresCol());
    }

    default Param<String> labelCol() {
        return new Param<>(this, "labelCol", "the column of labels");
    }

    default String getLabelCol() {
        return getOrDefault(labelCol());
    }

    default Param<String> weightCol() {
        return new Param<>(this, "weightCol", "the column of the rows' weights; if empty, all weights are 1");
    }

    default String getWeightCol() {
        return getOrDefault(weightCol());
    }

    default Param<String> predictionCol() {
        return new Param<>(this, "predictionCol", "the column to write predictions to; if empty, none");
    }

    default String getPredictionCol() {
        return getOrDefault(predictionCol());
    }

    default DoubleParam cost() {
        return new DoubleParam(
                this,
                "cost",
                "C, the weight of the losses against the penalty; if unset, it follows from relativeCost",
                ParamValidators.gt(0));
    }

    default double getCost() {
        return (Double) getOrDefault(cost());
    }

    default DoubleParam relativeCost() {
        return new DoubleParam(
                this,
                "relativeCost",
                "C times the mean squared norm of the centred features; if unset, 5, or 50 for the logistic loss",
                ParamValidators.gt(0));
    }

    default double getRelativeCost() {
        return (Double) getOrDefault(relativeCost());
    }

    default DoubleParam tol() {
        return new DoubleParam(
                this,
                "tol",
                "the duality gap to stop at, as a fraction of the objective",
                ParamValidators.inRange(0, 1, false, false));
    }

    default double getTol() {
        return (Double) getOrDefault(tol());
    }

    default IntParam maxIter() {
        return new IntParam(this, "maxIter", "the maximum number of passes over the features", ParamValidators.gt(0));
    }

    default int getMaxIter() {
        return (Integer) getOrDefault(maxIter());
    }
}

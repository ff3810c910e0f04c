package io.github.randomfeatures.spark;

import org.apache.spark.ml.param.BooleanParam;
import org.apache.spark.ml.param.DoubleParam;
import org.apache.spark.ml.param.IntParam;
import org.apache.spark.ml.param.LongParam;
import org.apache.spark.ml.param.ParamValidators;
import org.apache.spark.ml.param.Params;

/** The parameters of the conditioning and the random layer. {@code explainParams()} describes each. */
public interface LayerParams extends Params {
    default IntParam width() {
        return new IntParam(this, "width", "the number of random features", ParamValidators.gt(0));
    }

    default int getWidth() {
        return (Integer) getOrDefault(width());
    }

    default DoubleParam maxBias() {
        return new DoubleParam(this, "maxBias", "biases are uniform on [-maxBias, maxBias]", ParamValidators.gtEq(0));
    }

    default double getMaxBias() {
        return (Double) getOrDefault(maxBias());
    }

    default LongParam seed() {
        return new LongParam(this, "seed", "the seed from which the random layer is drawn");
    }

    default long getSeed() {
        return (Long) getOrDefault(seed());
    }

    default BooleanParam standardization() {
        return new BooleanParam(
                this,
                "standardization",
                "whether to scale each input to the same variance; suitable for tables, but not for pixels");
    }

    default boolean getStandardization() {
        return (Boolean) getOrDefault(standardization());
    }
}

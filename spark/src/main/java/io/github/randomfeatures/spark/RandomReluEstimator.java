package io.github.randomfeatures.spark;

import io.github.randomfeatures.data.Schema;
import io.github.randomfeatures.linalg.Precision;
import io.github.randomfeatures.zoo.RandomReluNet;
import org.apache.spark.ml.Estimator;
import org.apache.spark.ml.param.Param;
import org.apache.spark.ml.param.ParamMap;
import org.apache.spark.ml.util.DefaultParamsWritable;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;

/**
 * The base class of estimators that centre and scale their input and pass it through a frozen random ReLU layer.
 *
 * @param <E> the concrete estimator class
 * @param <M> the class of its model
 */
public abstract class RandomReluEstimator<E extends RandomReluEstimator<E, M>, M extends RandomReluModel<M>>
        extends Estimator<M> implements LayerParams, DefaultParamsWritable {
    private static final long serialVersionUID = 1;

    private final String uid;

    RandomReluEstimator(String uid) {
        this.uid = uid;
        setDefault(width(), 4096);
        setDefault(maxBias(), 1.0);
        setDefault(seed(), 1L);
        setDefault(standardization(), true);
    }

    public E setWidth(int value) {
        return setParam(width(), value);
    }

    public E setMaxBias(double value) {
        return setParam(maxBias(), value);
    }

    public E setSeed(long value) {
        return setParam(seed(), value);
    }

    public E setStandardization(boolean value) {
        return setParam(standardization(), value);
    }

    @Override
    public String uid() {
        return uid;
    }

    @Override
    public E copy(ParamMap extra) {
        return defaultCopy(extra);
    }

    /** Returns an unfitted network with this estimator's layer parameters. */
    final MultiLayerNetwork createNetwork(Precision precision, Schema schema) {
        return RandomReluNet.builder()
                .widths(getWidth())
                .maxBias(getMaxBias())
                .seed(getSeed())
                .standardise(getStandardization())
                .dataType(precision.getDataType())
                .build()
                .init(schema);
    }

    final M attachModel(M model) {
        return copyValues(model.setParent(this), ParamMap.empty());
    }

    @SuppressWarnings("unchecked") // Each subclass names itself as E.
    final <T> E setParam(Param<T> param, T value) {
        return (E) set(param, value);
    }
}

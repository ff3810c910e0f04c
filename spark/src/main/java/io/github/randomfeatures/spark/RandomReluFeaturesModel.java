package io.github.randomfeatures.spark;

import java.util.List;
import org.apache.spark.ml.util.MLReader;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;

/** The {@code Transformer} that {@link RandomReluFeatures} fits. It appends a column of random features. */
public final class RandomReluFeaturesModel extends RandomReluModel<RandomReluFeaturesModel> implements FeaturesParams {
    private static final long serialVersionUID = 1;

    RandomReluFeaturesModel(String uid, MultiLayerNetwork net) {
        super(uid, net, NetworkEvaluator.createForFeatures(net));
    }

    public static MLReader<RandomReluFeaturesModel> read() {
        return new ModelPersistence.Reader<>(RandomReluFeaturesModel.class, RandomReluFeaturesModel::new);
    }

    public static RandomReluFeaturesModel load(String path) {
        return read().load(path);
    }

    public RandomReluFeaturesModel setInputCol(String value) {
        return setParam(inputCol(), value);
    }

    public RandomReluFeaturesModel setOutputCol(String value) {
        return setParam(outputCol(), value);
    }

    @Override
    String getInputColumnName() {
        return getInputCol();
    }

    @Override
    List<OutputColumn> listOutputColumns() {
        return OutputColumn.listForFeatures(this, evaluator.pipeline().getOutputCount());
    }

    @Override
    RandomReluFeaturesModel createEmptyCopy() {
        return new RandomReluFeaturesModel(uid(), net);
    }
}

package io.github.randomfeatures.spark;

import java.util.List;
import org.apache.spark.ml.linalg.Vector;
import org.apache.spark.ml.util.MLReader;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;

/** The model that {@link RandomReluRegressor} fits. */
public final class RandomReluRegressionModel extends RandomReluPredictionModel<RandomReluRegressionModel> {
    private static final long serialVersionUID = 1;

    RandomReluRegressionModel(String uid, MultiLayerNetwork net) {
        super(uid, net);
    }

    public static MLReader<RandomReluRegressionModel> read() {
        return new ModelPersistence.Reader<>(RandomReluRegressionModel.class, RandomReluRegressionModel::new);
    }

    public static RandomReluRegressionModel load(String path) {
        return read().load(path);
    }

    @Override
    public double predict(Vector features) {
        return computeScores(features)[0];
    }

    @Override
    List<OutputColumn> listOutputColumns() {
        return OutputColumn.listForRegressor(this);
    }

    @Override
    RandomReluRegressionModel createEmptyCopy() {
        return new RandomReluRegressionModel(uid(), net);
    }
}

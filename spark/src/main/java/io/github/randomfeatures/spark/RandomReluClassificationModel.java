package io.github.randomfeatures.spark;

import io.github.randomfeatures.layer.SvmOutputLayer;
import java.util.List;
import org.apache.spark.ml.linalg.DenseVector;
import org.apache.spark.ml.linalg.Vector;
import org.apache.spark.ml.util.MLReader;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;

/** The model that {@link RandomReluClassifier} fits. It predicts the class with the highest score. */
public final class RandomReluClassificationModel extends RandomReluPredictionModel<RandomReluClassificationModel>
        implements ClassificationParams {
    private static final long serialVersionUID = 1;

    RandomReluClassificationModel(String uid, MultiLayerNetwork net) {
        super(uid, net);
    }

    public static MLReader<RandomReluClassificationModel> read() {
        return new ModelPersistence.Reader<>(RandomReluClassificationModel.class, RandomReluClassificationModel::new);
    }

    public static RandomReluClassificationModel load(String path) {
        return read().load(path);
    }

    public RandomReluClassificationModel setRawPredictionCol(String value) {
        return setParam(rawPredictionCol(), value);
    }

    public int numClasses() {
        return (int) SvmOutputLayer.of(net).getNOut();
    }

    /** Returns one score per class. For two classes, the scores are −f and f, as in {@code LinearSVC}. */
    public Vector predictRaw(Vector features) {
        return new DenseVector(computeScores(features));
    }

    @Override
    public double predict(Vector features) {
        return predictRaw(features).argmax();
    }

    @Override
    List<OutputColumn> listOutputColumns() {
        return OutputColumn.listForClassifier(this, numClasses());
    }

    @Override
    RandomReluClassificationModel createEmptyCopy() {
        return new RandomReluClassificationModel(uid(), net);
    }
}

package io.github.randomfeatures.spark;

import io.github.randomfeatures.data.Schema;
import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.linalg.Precision;
import io.github.randomfeatures.pipeline.FeaturePipeline;
import io.github.randomfeatures.solver.Loss;
import io.github.randomfeatures.solver.Solution;
import io.github.randomfeatures.solver.Svm;
import io.github.randomfeatures.training.OutputLayerTrainer;
import java.util.List;
import java.util.function.Function;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.types.StructType;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;

/**
 * An estimator that solves for a linear function of the random features, with the solvers that run on one machine.
 *
 * @param <E> the estimator's own class
 * @param <M> its model
 */
public abstract class RandomReluPredictor<E extends RandomReluPredictor<E, M>, M extends RandomReluPredictionModel<M>>
        extends RandomReluEstimator<E, M> implements ReadoutParams {
    private static final long serialVersionUID = 1;
    private static final double MIN_FLOAT_TOLERANCE = 1e-5;

    RandomReluPredictor(String uid) {
        super(uid);
        setDefault(featuresCol(), "features");
        setDefault(labelCol(), "label");
        setDefault(weightCol(), "");
        setDefault(predictionCol(), "prediction");
        setDefault(tol(), 1e-3);
        setDefault(maxIter(), 10_000);
    }

    public E setFeaturesCol(String value) {
        return setParam(featuresCol(), value);
    }

    public E setLabelCol(String value) {
        return setParam(labelCol(), value);
    }

    public E setWeightCol(String value) {
        return setParam(weightCol(), value);
    }

    public E setPredictionCol(String value) {
        return setParam(predictionCol(), value);
    }

    public E setCost(double value) {
        return setParam(cost(), value);
    }

    public E setRelativeCost(double value) {
        return setParam(relativeCost(), value);
    }

    public E setTol(double value) {
        return setParam(tol(), value);
    }

    public E setMaxIter(int value) {
        return setParam(maxIter(), value);
    }

    /** Rejects a {@code schema} whose feature, label or weight column is missing or has the wrong type. */
    final void requireInputColumns(StructType schema) {
        DataFrames.requireVectors(schema, getFeaturesCol());
        DataFrames.requireNumbers(schema, getLabelCol());
        if (!getWeightCol().isEmpty()) {
            DataFrames.requireNumbers(schema, getWeightCol());
        }
    }

    /** @param modelFactory creates the model from the fitted network */
    final M fit(Dataset<?> data, Loss loss, boolean regression, Function<MultiLayerNetwork, M> modelFactory) {
        transformSchema(data.schema());
        Svm svm = createSolverSettings().loss(loss);
        List<String> classNames = regression ? List.of() : DataFrames.getClassNames(data.schema(), getLabelCol());
        int maxClassCount = classNames.isEmpty() ? Example.MAX_CLASS_COUNT : classNames.size();
        Example.Columns columns =
                new Example.Columns(getFeaturesCol(), getLabelCol(), getWeightCol(), regression ? 0 : maxClassCount);
        SparkBackend backend = new SparkBackend(columns.readExamples(data), regression, classNames.size());
        int inputCount = backend.getStatistics().getInputCount();
        Schema schema = regression
                ? Schema.regression(inputCount, List.of(getLabelCol()))
                : Schema.classification(inputCount, backend.getTargetEncoding().outputCount());
        MultiLayerNetwork net = createNetwork(
                getTol() < MIN_FLOAT_TOLERANCE
                        ? Precision.DOUBLE
                        : backend.getStatistics().selectPrecision(getStandardization()),
                DataFrames.withInputNames(
                        classNames.isEmpty() ? schema : schema.withLabelNames(classNames), data.schema(), columns));
        Solution solution = OutputLayerTrainer.fit(net, FeaturePipeline.extractLeading(net), backend, svm);
        return attachModel(modelFactory.apply(net).setSolution(solution));
    }

    private Svm createSolverSettings() {
        Checks.require(!isSet(cost()) || !isSet(relativeCost()), "set cost or relativeCost, but not both");
        Svm svm = Svm.defaults().tolerance(getTol()).maxPasses(getMaxIter());
        if (isSet(cost())) {
            return svm.cost(getCost());
        }
        return isSet(relativeCost()) ? svm.relativeCost(getRelativeCost()) : svm;
    }
}

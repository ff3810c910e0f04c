package io.github.randomfeatures.spark;

import io.github.randomfeatures.solver.Solution;
import io.github.randomfeatures.train.ModelFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collections;
import org.apache.spark.ml.linalg.Vector;
import org.apache.spark.ml.param.ParamMap;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.jspecify.annotations.Nullable;

/**
 * The model of a classifier or regressor, which can be exported as a DL4J network.
 *
 * @param <M> the concrete model class
 */
public abstract class RandomReluPredictionModel<M extends RandomReluPredictionModel<M>> extends RandomReluModel<M>
        implements ReadoutParams {
    private static final long serialVersionUID = 1;

    private transient @Nullable Solution solution;

    RandomReluPredictionModel(String uid, MultiLayerNetwork net) {
        super(uid, net, NetworkEvaluator.createForScores(net));
    }

    public M setFeaturesCol(String value) {
        return setParam(featuresCol(), value);
    }

    public M setPredictionCol(String value) {
        return setParam(predictionCol(), value);
    }

    /**
     * Returns the class index or regression value for {@code features}. {@link #transform} is faster for many vectors.
     */
    public abstract double predict(Vector features);

    /** Returns a copy of the network, for use without Spark. */
    public MultiLayerNetwork network() {
        return net.clone();
    }

    /** Writes the DL4J zip that {@code randfeat predict} reads to the driver's disk, atomically. */
    public void export(Path file) throws IOException {
        ModelFiles.save(net, file);
    }

    /** Returns whether {@link #summary} is available, which is false for a loaded model. */
    public boolean hasSummary() {
        return solution != null;
    }

    /** Returns the solution of the fit, including its objective and duality gap. */
    public Solution summary() {
        if (solution == null) {
            throw new IllegalStateException("only a model that was fitted in this process has a summary");
        }
        return solution;
    }

    @Override
    public M copy(ParamMap extra) {
        return super.copy(extra).setSolution(solution);
    }

    @SuppressWarnings("unchecked") // Each subclass names itself as M.
    final M setSolution(@Nullable Solution newSolution) {
        solution = newSolution;
        return (M) this;
    }

    final double[] computeScores(Vector features) {
        return evaluator.evaluateVectors(getInputColumnName(), Collections.singletonList(features))[0];
    }

    @Override
    final String getInputColumnName() {
        return getFeaturesCol();
    }
}

package io.github.randomfeatures.internal.dl4j;

import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.linalg.Precision;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.deeplearning4j.nn.api.Layer;
import org.deeplearning4j.nn.api.Model;
import org.deeplearning4j.nn.conf.InputPreProcessor;
import org.deeplearning4j.nn.graph.ComputationGraph;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.schedule.ISchedule;

/**
 * Either of DL4J's two kinds of network. No call leaves its arrays in the network, so the caller may close them. For
 * one thread.
 */
public sealed interface Network permits SequentialNetwork, GraphNetwork {
    /** Initialises the network if necessary. */
    static Network wrap(Model model) {
        if (model instanceof MultiLayerNetwork net) {
            return new SequentialNetwork(net);
        }
        if (model instanceof ComputationGraph graph) {
            return new GraphNetwork(graph);
        }
        throw Checks.createException("expected a MultiLayerNetwork or a ComputationGraph, not a %s", model.getClass());
    }

    static String getLayerName(Layer layer) {
        return Objects.requireNonNullElse(layer.getConfig().getLayerName(), "layer" + layer.getIndex());
    }

    Model getModel();

    /** Gives the network a private copy of its configuration, or throws if DL4J does not allow that. */
    void copyConfiguration();

    /** Returns the layers in topological order. */
    List<Layer> getLayers();

    /** Returns the output layer, and rejects a graph with several inputs or outputs. */
    Layer getOutputLayer();

    Precision getPrecision();

    /** Returns whether each layer feeds only the next, with no other vertices. */
    boolean isChain();

    @Nullable
    InputPreProcessor getPreprocessor(Layer layer);

    /**
     * Returns the output of each of the {@link #getLayers} at inference. It leaves the network as it was, so a listener
     * may call it in the middle of training. A layer may overwrite or return its input.
     */
    List<INDArray> computeActivations(INDArray[] features, @Nullable INDArray @Nullable [] masks);

    /**
     * Returns the activations before {@code layer}. The last array is what that layer's {@link #getPreprocessor} gets.
     */
    List<INDArray> computeActivationsBelow(Layer layer, INDArray features, @Nullable INDArray mask);

    INDArray computeOutput(INDArray features);

    /** Runs one step of DL4J's own training. */
    void fitBatch(DataSet batch);

    void setLearningRate(ISchedule rate);

    /**
     * Notifies the listeners of one iteration and one epoch, with the gradient of {@code minibatch} at the current
     * weights.
     */
    void notifyListeners(double score, Supplier<DataSet> minibatch);
}

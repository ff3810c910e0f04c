package io.github.randomfeatures.internal.dl4j;

import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.linalg.Precision;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.deeplearning4j.nn.api.Layer;
import org.deeplearning4j.nn.api.Model;
import org.deeplearning4j.nn.conf.ComputationGraphConfiguration;
import org.deeplearning4j.nn.conf.InputPreProcessor;
import org.deeplearning4j.nn.graph.ComputationGraph;
import org.deeplearning4j.nn.graph.vertex.GraphVertex;
import org.deeplearning4j.nn.graph.vertex.impl.LayerVertex;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.schedule.ISchedule;
import org.nd4j.shade.guava.primitives.Ints;

/** A {@link ComputationGraph} as a {@link Network}. */
record GraphNetwork(ComputationGraph graph) implements Network {
    GraphNetwork {
        graph.init();
    }

    @Override
    public Model getModel() {
        return graph;
    }

    @Override
    public void copyConfiguration() {
        throw Checks.createException(
                "the graph shares its configuration with another network, which fitting would change too; create each graph from configuration.clone()");
    }

    @Override
    public List<Layer> getLayers() {
        return Arrays.stream(graph.topologicalSortOrder())
                .mapToObj(index -> graph.getVertices()[index])
                .filter(GraphVertex::hasLayer)
                .map(GraphVertex::getLayer)
                .toList();
    }

    @Override
    public Layer getOutputLayer() {
        Checks.require(
                graph.getNumInputArrays() == 1 && graph.getNumOutputArrays() == 1,
                "the graph must have one input and one output, but has %d and %d",
                graph.getNumInputArrays(),
                graph.getNumOutputArrays());
        Layer output = graph.getOutputLayer(0);
        Checks.require(output != null, "the graph's output must be a layer");
        return output;
    }

    @Override
    public Precision getPrecision() {
        return Precision.forDataType(graph.getConfiguration().getDataType());
    }

    @Override
    public boolean isChain() {
        return graph.getVertices().length == graph.getNumLayers() + 1
                && Arrays.stream(graph.getVertices()).allMatch(vertex -> vertex.getNumOutputConnections() <= 1);
    }

    @Override
    public @Nullable InputPreProcessor getPreprocessor(Layer layer) {
        return getVertex(layer).getLayerPreProcessor();
    }

    private LayerVertex getVertex(Layer layer) {
        return (LayerVertex) graph.getVertex(Network.getLayerName(layer));
    }

    @Override
    public List<INDArray> computeActivations(INDArray[] features, @Nullable INDArray @Nullable [] masks) {
        Checks.require(
                features.length == graph.getNumInputArrays(),
                "the network has %d inputs, but the data has %d",
                graph.getNumInputArrays(),
                features.length);
        Map<String, INDArray> activations = feedForward(graph.getVertices().length - 1, features, masks);
        return getLayers().stream()
                .map(Network::getLayerName)
                .map(activations::get)
                .toList();
    }

    @Override
    public List<INDArray> computeActivationsBelow(Layer layer, INDArray features, @Nullable INDArray mask) {
        int source = getVertex(layer).getInputVertices()[0].getVertexIndex();
        Map<String, INDArray> activations = feedForward(
                Ints.indexOf(graph.topologicalSortOrder(), source),
                new INDArray[] {features},
                mask == null ? null : new INDArray[] {mask});
        return Stream.concat(
                        activations.values().stream(),
                        Stream.of(activations.get(graph.getVertices()[source].getVertexName())))
                .toList();
    }

    /** The outputs of the vertices up to a place in the topological order. */
    private Map<String, INDArray> feedForward(
            int position, INDArray[] features, @Nullable INDArray @Nullable [] masks) {
        INDArray[] inputs = graph.getInputs();
        try {
            graph.clearLayerMaskArrays();
            graph.setLayerMaskArrays(masks, null);
            // graph.output(names) would leave a workspace open.
            return graph.feedForward(features, position, false, true);
        } finally {
            graph.clearLayerMaskArrays();
            graph.setInputs(inputs);
        }
    }

    @Override
    public INDArray computeOutput(INDArray features) {
        INDArray output = graph.outputSingle(features);
        graph.clear();
        return output;
    }

    @Override
    public void fitBatch(DataSet batch) {
        graph.fit(batch);
        graph.clear();
    }

    @Override
    public void setLearningRate(ISchedule rate) {
        graph.setLearningRate(rate);
    }

    @Override
    public void notifyListeners(double score, Supplier<DataSet> minibatch) {

        if (!graph.getListeners().isEmpty()) {
            DataSet batch = minibatch.get();
            graph.setInputs(batch.getFeatures());
            graph.setLabels(batch.getLabels());
            graph.setLayerMaskArrays(
                    batch.getFeaturesMaskArray() == null ? null : new INDArray[] {batch.getFeaturesMaskArray()}, null);
            graph.getListeners().forEach(listener -> listener.onEpochStart(graph));
            graph.computeGradientAndScore();
            graph.clearLayerMaskArrays();
            graph.setScore(score);
            graph.getListeners().forEach(listener -> {
                listener.onGradientCalculation(graph);
                listener.iterationDone(graph, graph.getIterationCount(), graph.getEpochCount());
                listener.onEpochEnd(graph);
            });
            graph.clear();
        }
        graph.setScore(score);
        ComputationGraphConfiguration conf = graph.getConfiguration();
        conf.setIterationCount(conf.getIterationCount() + 1);
        graph.incrementEpochCount();
    }
}

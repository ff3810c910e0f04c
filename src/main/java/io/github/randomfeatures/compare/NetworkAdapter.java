package io.github.randomfeatures.compare;

import io.github.randomfeatures.internal.dl4j.NdArrays;
import io.github.randomfeatures.internal.dl4j.Network;
import io.github.randomfeatures.layer.FixedLayer;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Precision;
import io.github.randomfeatures.train.Readout;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.deeplearning4j.nn.api.Layer;
import org.deeplearning4j.nn.api.Model;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;

/** A MultiLayerNetwork or ComputationGraph together with its input form. It is not thread-safe. */
record NetworkAdapter(Model model, Network network, InputForm input) implements FeatureExtractor {
    /** Initialises {@code model}, and fits the constants of its unfitted fixed layers on {@code train}. */
    static NetworkAdapter create(Model model, InputForm input, RowView train) {
        NetworkAdapter adapter = new NetworkAdapter(model, Network.wrap(model), input);
        if (!adapter.streamFixedLayers().allMatch(FixedLayer::isFitted)) {
            try (INDArray features = train.copyFeatures(input)) {
                Readout.fitConstants(model, new DataSet(features, train.copyLabels()));
            }
        }
        return adapter;
    }

    /** Performs one DL4J training step on {@code batch}. */
    void fitBatch(RowView batch) {
        try (INDArray features = batch.copyFeatures(input);
                INDArray labels = batch.copyLabels()) {
            network.fitBatch(new DataSet(features, labels));
        }
    }

    double[][] computeOutputs(RowView rows) {
        return rows.predictInBlocks(block -> {
            try (INDArray features = block.copyFeatures(input)) {
                return NdArrays.asMatrix(network.computeOutput(features)).toArrays();
            }
        });
    }

    @Override
    public Matrix computeFeatures(RowView rows) {
        try (INDArray inputs = rows.copyFeatures(input);
                INDArray features = Readout.features(model, new DataSet(inputs, rows.copyLabels()))
                        .getFeatures()) {
            return NdArrays.asMatrix(features).copy(Precision.FLOAT);
        }
    }

    @Override
    public Map<String, INDArray> computeLayerActivations(RowView rows) {
        Map<String, INDArray> activationsByName = new LinkedHashMap<>(Map.of(
                "input",
                rows.copyFeatures(
                        rows.getEncoding().isSeries() && input == InputForm.ORIGINAL ? InputForm.CENTRED : input)));
        Iterator<INDArray> activations = network.computeActivations(new INDArray[] {rows.copyFeatures(input)}, null)
                .iterator();
        network.getLayers().forEach(layer -> activationsByName.put(Network.getLayerName(layer), activations.next()));
        activationsByName.remove(Network.getLayerName(network.getOutputLayer()));
        return activationsByName;
    }

    @Override
    public long countWeights() {
        return countHiddenParameters()
                + streamFixedLayers().mapToLong(FixedLayer::numConstants).sum();
    }

    long countHiddenParameters() {
        return streamHiddenLayers().mapToLong(Layer::numParams).sum();
    }

    private Stream<Layer> streamHiddenLayers() {
        return network.getLayers().stream()
                .filter(layer -> layer.getIndex() != network.getOutputLayer().getIndex());
    }

    private Stream<FixedLayer> streamFixedLayers() {
        return streamHiddenLayers()
                .map(Layer::getConfig)
                .filter(FixedLayer.class::isInstance)
                .map(FixedLayer.class::cast);
    }
}

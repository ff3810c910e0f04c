package io.github.randomfeatures.layer;

import io.github.randomfeatures.internal.dl4j.NdArrays;
import io.github.randomfeatures.linalg.Matrix;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.deeplearning4j.nn.api.Layer;
import org.deeplearning4j.nn.conf.ComputationGraphConfiguration;
import org.deeplearning4j.nn.conf.MultiLayerConfiguration;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.graph.LayerVertex;
import org.deeplearning4j.nn.conf.layers.DenseLayer;
import org.deeplearning4j.nn.graph.ComputationGraph;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.deeplearning4j.nn.params.DefaultParamInitializer;
import org.deeplearning4j.nn.weights.WeightInit;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.config.IUpdater;

/**
 * Turns each {@link RandomReluLayer} and {@link GuidedReluLayer} of a network into
 * a stock trainable {@link DenseLayer} with the same outputs.
 *
 * <p>It works on whole networks because a stock layer's configuration cannot hold random biases.
 */
public final class Thaw {
    private Thaw() {}

    /** The parameters of a dense ReLU layer, with one column of {@code weights} for each neuron. */
    record DenseWeights(Matrix weights, double[] biases) {}

    /** Returns a copy of {@code net} whose new dense layers train with {@code updater}. */
    public static MultiLayerNetwork randomLayers(MultiLayerNetwork net, IUpdater updater) {
        MultiLayerConfiguration configuration = net.getLayerWiseConfigurations().clone();
        List<Consumer<Layer>> initialisers = IntStream.range(0, net.getnLayers())
                .mapToObj(index -> thawLayer(net.getLayer(index), configuration.getConf(index), updater))
                .toList();
        MultiLayerNetwork thawed = new MultiLayerNetwork(configuration);
        thawed.init();
        IntStream.range(0, net.getnLayers())
                .forEach(index -> initialisers.get(index).accept(thawed.getLayer(index)));
        return thawed;
    }

    /** Returns a copy of {@code graph} whose new dense layers train with {@code updater}. */
    public static ComputationGraph randomLayers(ComputationGraph graph, IUpdater updater) {
        ComputationGraphConfiguration configuration = graph.getConfiguration().clone();
        Map<String, Consumer<Layer>> initialisers = new HashMap<>();
        configuration.getVertices().forEach((name, vertex) -> {
            if (vertex instanceof LayerVertex layerVertex) {
                initialisers.put(name, thawLayer(graph.getLayer(name), layerVertex.getLayerConf(), updater));
            }
        });
        ComputationGraph thawed = new ComputationGraph(configuration);
        thawed.init();
        initialisers.forEach((name, initialiser) -> initialiser.accept(thawed.getLayer(name)));
        return thawed;
    }

    /**
     * Replaces the layer of {@code copy} if it can be thawed, and returns the function that sets the copy's parameters.
     */
    private static Consumer<Layer> thawLayer(Layer original, NeuralNetConfiguration copy, IUpdater updater) {
        DenseWeights parameters =
                copy.getLayer() instanceof FixedLayer fixedLayer ? fixedLayer.createDenseWeights() : null;
        if (parameters == null) {
            return layer -> {
                if (original.numParams() > 0) {
                    layer.params().assign(original.params());
                }
            };
        }
        DenseLayer denseLayer = new DenseLayer.Builder()
                .name(copy.getLayer().getLayerName())
                .nIn(parameters.weights().getRowCount())
                .nOut(parameters.weights().getColumnCount())
                .activation(Activation.RELU)
                .weightInit(WeightInit.ZERO)
                .updater(updater.clone())
                .build();
        // Building a configuration fills in DL4J's defaults for the other settings.
        copy.setLayer(Objects.requireNonNull(
                new NeuralNetConfiguration.Builder().layer(denseLayer).build().getLayer()));
        return layer -> {
            try (Matrix weights = parameters.weights();
                    INDArray array = NdArrays.toArray(weights)) {
                layer.setParam(DefaultParamInitializer.WEIGHT_KEY, array);
            }
            layer.setParam(DefaultParamInitializer.BIAS_KEY, Nd4j.createFromArray(parameters.biases()));
        };
    }
}

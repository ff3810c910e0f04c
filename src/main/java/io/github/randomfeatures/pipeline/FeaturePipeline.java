package io.github.randomfeatures.pipeline;

import io.github.randomfeatures.data.InputBlock;
import io.github.randomfeatures.data.Schema;
import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.internal.dl4j.Network;
import io.github.randomfeatures.layer.FixedLayer;
import io.github.randomfeatures.layer.SvmOutputLayer;
import io.github.randomfeatures.linalg.FeatureMap;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.MemoryBudget;
import io.github.randomfeatures.linalg.Precision;
import io.github.randomfeatures.linalg.SparseRows;
import io.github.randomfeatures.solver.internal.Block;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.deeplearning4j.nn.api.Layer;
import org.deeplearning4j.nn.api.Model;
import org.deeplearning4j.nn.conf.CNN2DFormat;
import org.deeplearning4j.nn.conf.InputPreProcessor;
import org.deeplearning4j.nn.conf.MultiLayerConfiguration;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.FeedForwardLayer;
import org.deeplearning4j.nn.conf.preprocessor.CnnToFeedForwardPreProcessor;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.deeplearning4j.nn.weights.WeightInit;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.shade.guava.collect.Iterables;

/**
 * The frozen layers between an input and an output layer. A pipeline runs outside DL4J, on any number of threads, and
 * is serialised without the random weights.
 *
 * @param layers the layers in order; an empty list copies the input
 * @param inputCount the number of values in a flattened input row
 */
public record FeaturePipeline(List<FixedLayer> layers, int inputCount) implements Serializable {
    public FeaturePipeline {
        layers = List.copyOf(layers);
    }

    /**
     * Returns the layers of {@code net} before the first that is trainable or has its input changed by a preprocessor.
     */
    public static FeaturePipeline extractLeading(MultiLayerNetwork net) {
        Network network = Network.wrap(net);
        return new FeaturePipeline(findLeadingLayers(network), getInputCount(network));
    }

    /** Returns the pipeline that computes the output layer's input, or null if other operations contribute to it. */
    public static @Nullable FeaturePipeline tryExtract(Model net) {
        Network network = Network.wrap(net);
        return tryExtractBelow(net, network.getOutputLayer());
    }

    /** Returns the pipeline that computes the input of {@code layer}, or null if other operations contribute to it. */
    public static @Nullable FeaturePipeline tryExtractBelow(Model net, Layer layer) {
        Network network = Network.wrap(net);
        List<FixedLayer> leadingLayers = findLeadingLayers(network);
        int layerIndex = Iterables.indexOf(network.getLayers(), other -> other == layer);
        return network.isChain() && layerIndex <= leadingLayers.size() && receivesUnchangedInput(network, layer)
                ? new FeaturePipeline(leadingLayers.subList(0, layerIndex), getInputCount(network))
                : null;
    }

    /**
     * Returns the output of {@code layers} for {@code rows}, in the precision of {@code rows}. The caller closes it.
     */
    public static Matrix computeFeatures(List<? extends FixedLayer> layers, Matrix rows) {
        FeaturePipeline pipeline = new FeaturePipeline(List.copyOf(layers), rows.getColumnCount());
        MemoryBudget.require(
                (double) rows.getPrecision().getByteCount() * rows.getRowCount() * pipeline.getOutputCount(),
                rows.getRowCount() + " rows of " + pipeline.getOutputCount() + " features",
                "use fewer rows or a smaller width");
        // Callers loop over many layers, whose native weights the garbage collector would free too late.
        List<FeatureMap> maps = pipeline.listMaps(layer -> layer.createOwnedFeatureMap(rows.getPrecision()));
        try {
            return FeatureMap.compose(pipeline.inputCount, maps).computeFeatures(rows);
        } finally {
            maps.forEach(FeatureMap::release);
        }
    }

    public int getOutputCount() {
        return layers.isEmpty()
                ? inputCount
                : (int) layers.get(layers.size() - 1).getNOut();
    }

    /** Returns the function that the layers compute. Every layer must be fitted. */
    public FeatureMap createFeatureMap(Precision precision) {
        return FeatureMap.compose(inputCount, listMaps(layer -> layer.getFeatureMap(precision)));
    }

    private List<FeatureMap> listMaps(Function<FixedLayer, FeatureMap> getMap) {
        List<FeatureMap> maps = new ArrayList<>();
        long columnCount = inputCount;
        for (FixedLayer layer : layers) {
            layer.checkInputCount(columnCount);
            maps.add(getMap.apply(layer));
            columnCount = layer.getNOut();
        }
        return maps;
    }

    /** Returns an initialised network of these layers under an unfitted output layer for {@code schema}. */
    public MultiLayerNetwork createNetwork(InputType inputType, Schema schema, long seed, Precision precision) {
        MultiLayerNetwork net =
                new MultiLayerNetwork(createConfiguration(inputType, schema, seed, precision.getDataType()));
        net.init();
        return net;
    }

    /** Returns the configuration of {@link #createNetwork}. Building it gives the layers their input sizes. */
    public MultiLayerConfiguration createConfiguration(
            InputType inputType, Schema schema, long seed, DataType dataType) {
        NeuralNetConfiguration.ListBuilder builder = new NeuralNetConfiguration.Builder()
                .seed(seed)
                .dataType(dataType)
                .weightInit(WeightInit.ZERO)
                .list();
        layers.forEach(builder::layer);
        return builder.layer(new SvmOutputLayer.Builder()
                        .regression(schema.isRegression())
                        .nOut(schema.labelNames().size())
                        .build())
                .setInputType(inputType)
                .build();
    }

    /**
     * Returns the output for {@code inputs} if they are sparse and every layer keeps them sparse, and null otherwise.
     */
    public @Nullable SparseRows tryComputeSparse(InputBlock inputs, Precision precision) {
        SparseRows sparseRows = inputs.getSparseRows();
        FeatureMap.ColumnFunction function =
                sparseRows == null ? null : createFeatureMap(precision).getColumnFunction();
        if (sparseRows == null || function == null) {
            return null;
        }
        checkInputs(inputs);
        return layers.isEmpty() ? sparseRows : sparseRows.mapColumns(function);
    }

    /** Returns a number of rows that is large enough for BLAS, and whose inputs and outputs take a few megabytes. */
    public int getBlockRowCount(Precision precision) {
        return Block.getPreferredRowCount(Math.max(inputCount, getOutputCount()), precision);
    }

    /** Rejects inputs of another width, or of a shape that the first layer would misread. */
    public void checkInputs(InputBlock inputs) {
        if (!layers.isEmpty()) {
            layers.get(0).checkShape(inputs.getShape());
        }
        Checks.require(
                inputs.getColumnCount() == inputCount
                        || (layers.isEmpty()
                                ? inputs.seriesChannelCount() > 0
                                : layers.get(0).getSeriesLayout() != null),
                "the data has %d columns, but the network expects %d",
                inputs.getColumnCount(),
                inputCount);
    }

    private static List<FixedLayer> findLeadingLayers(Network network) {
        return network.getLayers().stream()
                .takeWhile(layer -> receivesUnchangedInput(network, layer))
                .map(layer -> layer.conf().getLayer())
                .takeWhile(FixedLayer.class::isInstance)
                .map(FixedLayer.class::cast)
                .toList();
    }

    private static int getInputCount(Network network) {
        return (int) ((FeedForwardLayer) network.getLayers().get(0).conf().getLayer()).getNIn();
    }

    /** Flattening NCHW images does not change the order of their values. */
    private static boolean receivesUnchangedInput(Network network, Layer layer) {
        InputPreProcessor preprocessor = network.getPreprocessor(layer);
        return preprocessor == null
                || (preprocessor instanceof CnnToFeedForwardPreProcessor flatten
                        && flatten.getFormat() == CNN2DFormat.NCHW);
    }
}

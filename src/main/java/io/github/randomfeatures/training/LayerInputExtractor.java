package io.github.randomfeatures.training;

import io.github.randomfeatures.data.DenseInputs;
import io.github.randomfeatures.data.InputBlock;
import io.github.randomfeatures.data.RowBatch;
import io.github.randomfeatures.data.RowSource;
import io.github.randomfeatures.data.SeriesLayout;
import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.internal.dl4j.NdArrays;
import io.github.randomfeatures.internal.dl4j.Network;
import io.github.randomfeatures.layer.FixedLayer;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.pipeline.FeaturePipeline;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import org.deeplearning4j.nn.api.Layer;
import org.deeplearning4j.nn.conf.InputPreProcessor;
import org.deeplearning4j.nn.conf.layers.FeedForwardLayer;
import org.deeplearning4j.nn.workspace.LayerWorkspaceMgr;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.shade.guava.collect.AbstractIterator;
import org.nd4j.shade.guava.collect.Iterators;

/**
 * Computes the input of one layer of a network from examples. If only fitted frozen layers lie below it, they form a
 * pipeline that runs outside DL4J. Otherwise DL4J computes the input, and the pipeline is empty.
 */
public final class LayerInputExtractor {
    private static final int BATCH_VALUE_COUNT = 1 << 18;
    private static final int MIN_BATCH_ROW_COUNT = 8;
    private static final int MAX_BATCH_ROW_COUNT = 1024;

    private final Network network;
    private final Layer layer;
    private final boolean usesNetwork;
    private final FeaturePipeline pipeline;

    public LayerInputExtractor(Network network, Layer layer) {
        this.network = network;
        this.layer = layer;
        FeaturePipeline frozenLayers = FeaturePipeline.tryExtractBelow(network.getModel(), layer);
        usesNetwork = frozenLayers == null;
        pipeline = frozenLayers != null
                ? frozenLayers
                : new FeaturePipeline(
                        List.of(), (int) ((FeedForwardLayer) layer.conf().getLayer()).getNIn());
    }

    /** Returns how many examples of {@code valueCount} values each to pass to DL4J at once. */
    public static int getBatchRowCount(long valueCount) {
        return (int) Math.max(MIN_BATCH_ROW_COUNT, Math.min(MAX_BATCH_ROW_COUNT, BATCH_VALUE_COUNT / valueCount));
    }

    public FeaturePipeline getPipeline() {
        return pipeline;
    }

    /** Returns {@code examples} as flat series if the network's first layer reads series, and unchanged otherwise. */
    public RowSource adaptExamples(RowSource examples) {
        SeriesLayout layout = getSeriesLayout(network.getLayers().get(0));
        return layout == null
                ? examples
                : examples.mapBatches(batch -> batch.withInputs(layout.toSeries(batch.inputs())));
    }

    private static @Nullable SeriesLayout getSeriesLayout(Layer layer) {
        return layer.conf().getLayer() instanceof FixedLayer fixedLayer ? fixedLayer.getSeriesLayout() : null;
    }

    /** Returns the input of {@link #getPipeline} for {@code examples}. */
    public RowSource toPipelineInput(RowSource examples) {
        if (!usesNetwork) {
            return adaptExamples(examples).mapBatches(batch -> {
                pipeline.checkInputs(batch.inputs());
                return batch;
            });
        }
        return () ->
                Iterators.concat(Iterators.transform(adaptExamples(examples).iterator(), this::runNetworkInChunks));
    }

    /** Returns the layer's input for {@code examples}. */
    public PipelineOutput extract(RowSource examples) {
        return new PipelineOutput(toPipelineInput(examples), pipeline, network.getPrecision());
    }

    private Iterator<RowBatch> runNetworkInChunks(RowBatch batch) {
        int chunkRowCount = getBatchRowCount(batch.inputs().getColumnCount());
        return new AbstractIterator<>() {
            private int startIndex;
            private @Nullable InputBlock activations;

            @Override
            protected @Nullable RowBatch computeNext() {
                Checks.throwIfInterrupted();
                if (activations != null) {
                    activations.close();
                }
                if (startIndex == batch.getRowCount()) {
                    return endOfData();
                }
                RowBatch chunk = batch.sliceRows(startIndex, Math.min(batch.getRowCount(), startIndex + chunkRowCount));
                startIndex += chunk.getRowCount();
                activations = runNetwork(chunk.inputs());
                return activations.getRowCount() == chunk.getRowCount()
                        ? chunk.withInputs(activations)
                        : RowBatch.createUnlabelled(activations);
            }
        };
    }

    /** Closes every array that it creates, since the garbage collector cannot see their size. */
    private InputBlock runNetwork(InputBlock inputs) {
        INDArray features = inputs.toArray(network.getPrecision());
        Matrix mask = inputs.getMask();
        List<INDArray> arrays = new ArrayList<>(
                network.computeActivationsBelow(layer, features, mask == null ? null : NdArrays.toArray(mask)));
        INDArray activations = arrays.get(arrays.size() - 1);
        InputPreProcessor preprocessor = network.getPreprocessor(layer);
        if (preprocessor != null) {
            activations = preprocessor.preProcess(activations, inputs.getRowCount(), LayerWorkspaceMgr.noWorkspaces());
        }
        INDArray rowMajor = activations.dup('c');
        arrays.addAll(List.of(features, activations, rowMajor));
        DenseInputs rows = DenseInputs.wrap(rowMajor, null);
        SeriesLayout layout = getSeriesLayout(layer);
        if (layout == null) {
            pipeline.checkInputs(rows);
        } else {
            // A layer below that changes the number of time steps invalidates the mask.
            boolean isMasked = mask != null && mask.getColumnCount() * layout.channelCount() == rows.getColumnCount();
            rows = layout.toSeries(new DenseInputs(rows.rows(), rows.exampleShape(), isMasked ? mask : null));
        }
        Checks.require(
                rows.getRowCount() == inputs.getRowCount() || layer != network.getOutputLayer(),
                "the network must give one row of features for each example");
        InputBlock copy = rows.selectRows(findUnmaskedRows(rows.getRowCount(), mask));
        arrays.stream().filter(INDArray::closeable).forEach(INDArray::close);
        return copy;
    }

    /** A dense layer on sequences has one row for each step and example, ordered by step. Padding is left out. */
    private static int[] findUnmaskedRows(int rowCount, @Nullable Matrix mask) {
        if (mask == null || mask.getColumnCount() == 1 || rowCount != mask.getRowCount() * mask.getColumnCount()) {
            return IntStream.range(0, rowCount).toArray();
        }
        double[][] steps = mask.toArrays();
        return IntStream.range(0, rowCount)
                .filter(row -> steps[row % steps.length][row / steps.length] != 0)
                .toArray();
    }
}

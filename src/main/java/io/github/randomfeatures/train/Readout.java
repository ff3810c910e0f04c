package io.github.randomfeatures.train;

import io.github.randomfeatures.data.RowBatch;
import io.github.randomfeatures.data.RowSource;
import io.github.randomfeatures.data.TargetEncoding;
import io.github.randomfeatures.internal.dl4j.NdArrays;
import io.github.randomfeatures.internal.dl4j.Network;
import io.github.randomfeatures.io.DataSource;
import io.github.randomfeatures.layer.FixedLayer;
import io.github.randomfeatures.layer.SvmOutputLayer;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.MemoryBudget;
import io.github.randomfeatures.linalg.Precision;
import io.github.randomfeatures.pipeline.FeaturePipeline;
import io.github.randomfeatures.solver.LinearModel;
import io.github.randomfeatures.solver.Solution;
import io.github.randomfeatures.solver.Svm;
import io.github.randomfeatures.training.LayerInputExtractor;
import io.github.randomfeatures.training.LocalBackend;
import io.github.randomfeatures.training.OutputLayerTrainer;
import io.github.randomfeatures.training.OutputWeights;
import org.deeplearning4j.nn.api.Layer;
import org.deeplearning4j.nn.api.Model;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.dataset.api.iterator.DataSetIterator;

/**
 * Solves for the {@link SvmOutputLayer} at the end of a {@code MultiLayerNetwork}, or of a {@code ComputationGraph}
 * with one input and one output. The layers below may be random, trained or both, and their weights do not change.
 *
 * <p>Layers that lack their constants, such as a new {@code ConditioningLayer}, are fitted first. If all layers are
 * frozen, so are those whose constants belong to data with a clearly different centre or scale. A label mask with one
 * column gives the row weights. The network's listeners are notified of the solve as one iteration and one epoch.
 */
public final class Readout {
    private Readout() {}

    public static Solution fit(Model net, DataSet data) {
        return fit(net, data, Svm.defaults());
    }

    public static Solution fit(Model net, DataSet data, Svm svm) {
        return fit(Network.wrap(net), RowSource.wrap(RowBatch.wrap(data)), svm);
    }

    public static Solution fit(Model net, DataSetIterator data) {
        return fit(net, data, Svm.defaults());
    }

    /** Reads {@code data} several times from its start, and computes the features once. */
    public static Solution fit(Model net, DataSetIterator data, Svm svm) {
        return fit(Network.wrap(net), RowSource.wrap(data), svm);
    }

    public static Solution fit(Model net, DataSource data) {
        return fit(net, data, Svm.defaults());
    }

    /** Streams the rows of {@code data}. Wide sparse rows are held by their entries, and are never made dense. */
    public static Solution fit(Model net, DataSource data, Svm svm) {
        Network network = Network.wrap(net);
        return fit(network, data.openRows(network.getPrecision(), MemoryBudget.getAvailableBytes(svm.memory())), svm);
    }

    /** Fits only the layers that lack their constants. {@code data} needs no labels. */
    public static void fitConstants(Model net, DataSet data) {
        fitConstants(Network.wrap(net), RowSource.wrap(wrapInputs(data)));
    }

    /** Fits only the layers that lack their constants, and reads {@code data} at least once for each of them. */
    public static void fitConstants(Model net, DataSetIterator data) {
        fitConstants(Network.wrap(net), RowSource.wrap(data));
    }

    /**
     * Returns the input of the network's last layer, which may be of any class, with the labels and label mask of
     * {@code data}. Layers that lack their constants are fitted to {@code data}.
     */
    public static DataSet features(Model net, DataSet data) {
        return new DataSet(
                computeFeatures(Network.wrap(net), wrapInputs(data)),
                data.getLabels(),
                null,
                data.getLabelsMaskArray());
    }

    /**
     * Returns a copy of the last layer's weights and intercepts, with one row for each output. Any dense layer serves.
     */
    public static LinearModel installed(Model net) {
        return OutputWeights.read(net);
    }

    /**
     * Overwrites the weights of the output layer, and removes its calibration, which belonged to the old weights.
     *
     * @param weights one row for each output; for two classes, the row of the second class is sufficient
     */
    public static void install(Model net, double[][] weights, double[] intercepts) {
        OutputWeights.install(net, new LinearModel(weights, intercepts));
    }

    static INDArray computeFeatures(Network network, RowBatch batch) {
        LayerInputExtractor extractor = new LayerInputExtractor(network, network.getOutputLayer());
        RowSource rows = extractor.adaptExamples(RowSource.wrap(batch));
        rows.forEach(examples -> examples.inputs().requireFinite("features"));
        fitConstants(network, rows);
        return extractor.extract(rows).toArray(batch.getRowCount());
    }

    private static Solution fit(Network network, RowSource rows, Svm svm) {
        return MemoryBudget.callWithLimit(svm.memory(), () -> fitOutputLayer(network, rows, svm));
    }

    private static Solution fitOutputLayer(Network network, RowSource rows, Svm svm) {
        unshareConfiguration(network);
        TargetEncoding encoding = OutputLayerTrainer.getTargetEncoding(network.getModel());
        LayerInputExtractor extractor = new LayerInputExtractor(network, network.getOutputLayer());
        FeaturePipeline pipeline = extractor.getPipeline();
        LocalBackend backend;
        if (FeaturePipeline.tryExtract(network.getModel()) != null) {
            backend = new LocalBackend(extractor.toPipelineInput(rows), encoding);
            // No trained weights depend on these constants, so stale ones can be replaced.
            OutputLayerTrainer.fitConstants(pipeline, backend, network.getPrecision(), true);
        } else {
            // The examples are validated before DL4J runs, so that the trained layers run only once.
            backend =
                    new LocalBackend(extractor.adaptExamples(rows), encoding).transformRows(extractor::toPipelineInput);
            fitConstants(network, rows);
        }
        Solution solution = OutputLayerTrainer.fit(network.getModel(), pipeline, backend, svm);
        // DL4J's score is a mean over the rows, and counts both outputs of two classes.
        double outputsPerProblem = (double) encoding.outputCount() / encoding.getProblemCount();
        double score = outputsPerProblem
                * solution.objective()
                / (solution.cost() * (double) backend.getStatistics().getRowCount());
        network.notifyListeners(score, () -> copyFirstRows(rows, network.getPrecision()));
        return solution;
    }

    private static void fitConstants(Network network, RowSource rows) {
        unshareConfiguration(network);
        for (Layer layer : network.getLayers()) {
            if (layer.conf().getLayer() instanceof FixedLayer fixedLayer) {
                fixedLayer.updateConstants(new LayerInputExtractor(network, layer).extract(rows), false);
            }
        }
    }

    /** Fitting changes the layers' configurations, which DL4J shares between all networks built from one object. */
    private static void unshareConfiguration(Network network) {
        if (network.getLayers().stream()
                .map(layer -> layer.conf().getLayer())
                .anyMatch(layer -> (layer instanceof FixedLayer fixedLayer && fixedLayer.isShared())
                        || (layer instanceof SvmOutputLayer outputLayer && outputLayer.isShared()))) {
            network.copyConfiguration();
            if (network.getOutputLayer().conf().getLayer() instanceof SvmOutputLayer outputLayer) {
                outputLayer.resetObjective();
            }
        }
    }

    private static RowBatch wrapInputs(DataSet data) {
        return RowBatch.wrap(new DataSet(data.getFeatures(), null, data.getFeaturesMaskArray(), null));
    }

    /** Returns the minibatch that listeners find in the network. */
    private static DataSet copyFirstRows(RowSource rows, Precision precision) {
        RowBatch batch = rows.iterator().next();
        RowBatch firstRows = batch.sliceRows(
                0,
                Math.min(
                        batch.getRowCount(),
                        LayerInputExtractor.getBatchRowCount(batch.inputs().getColumnCount())));
        Matrix mask = firstRows.inputs().getMask();
        return new DataSet(
                firstRows.inputs().toArray(precision),
                NdArrays.toArray(firstRows.labels()),
                mask == null ? null : NdArrays.toArray(mask),
                null);
    }
}

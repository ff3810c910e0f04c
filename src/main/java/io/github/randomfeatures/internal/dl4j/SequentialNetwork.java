package io.github.randomfeatures.internal.dl4j;

import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.linalg.Precision;
import java.util.List;
import java.util.function.Supplier;
import org.deeplearning4j.nn.api.Layer;
import org.deeplearning4j.nn.api.Model;
import org.deeplearning4j.nn.conf.InputPreProcessor;
import org.deeplearning4j.nn.conf.MultiLayerConfiguration;
import org.deeplearning4j.nn.layers.wrapper.BaseWrapperLayer;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.schedule.ISchedule;

/** A {@link MultiLayerNetwork} as a {@link Network}. */
record SequentialNetwork(MultiLayerNetwork net) implements Network {
    SequentialNetwork {
        if (!net.isInitCalled()) {
            net.init();
        }
    }

    @Override
    public Model getModel() {
        return net;
    }

    @Override
    public void copyConfiguration() {
        MultiLayerConfiguration copy = net.getLayerWiseConfigurations().clone();
        net.setLayerWiseConfigurations(copy);
        for (int index = 0; index < net.getnLayers(); index++) {
            // The runtime of a wrapper holds the configuration of the wrapped layer, so it cannot take this one.
            if (!(net.getLayer(index) instanceof BaseWrapperLayer)) {
                net.getLayer(index).setConf(copy.getConf(index));
            }
        }
    }

    @Override
    public List<Layer> getLayers() {
        return List.of(net.getLayers());
    }

    @Override
    public Layer getOutputLayer() {
        return net.getLayer(net.getnLayers() - 1);
    }

    @Override
    public Precision getPrecision() {
        return Precision.forDataType(net.getLayerWiseConfigurations().getDataType());
    }

    @Override
    public boolean isChain() {
        return true;
    }

    @Override
    public @Nullable InputPreProcessor getPreprocessor(Layer layer) {
        return net.getLayerWiseConfigurations().getInputPreProcess(layer.getIndex());
    }

    @Override
    public List<INDArray> computeActivations(INDArray[] features, @Nullable INDArray @Nullable [] masks) {
        Checks.require(features.length == 1, "the network has 1 input, but the data has %d", features.length);
        int count = net.getnLayers();
        return feedForward(count, features[0], masks == null ? null : masks[0]).subList(1, count + 1);
    }

    @Override
    public List<INDArray> computeActivationsBelow(Layer layer, INDArray features, @Nullable INDArray mask) {
        return feedForward(layer.getIndex(), features, mask);
    }

    /** The features, and the outputs of this many layers. */
    private List<INDArray> feedForward(int layerCount, INDArray features, @Nullable INDArray mask) {
        if (layerCount == 0) {
            return List.of(features);
        }
        INDArray input = net.getInput();
        INDArray labelMask = net.getMask();
        try {
            net.clearLayerMaskArrays();
            // feedForwardToLayer takes the features' mask from here.
            net.setMask(mask);
            return net.feedForwardToLayer(layerCount - 1, features, false);
        } finally {
            net.clearLayerMaskArrays();
            net.setMask(labelMask);
            net.setInput(input);
        }
    }

    @Override
    public INDArray computeOutput(INDArray features) {
        INDArray output = net.output(features);
        clearBatch();
        return output;
    }

    @Override
    public void fitBatch(DataSet batch) {
        net.fit(batch);
        clearBatch();
    }

    @Override
    public void setLearningRate(ISchedule rate) {
        net.setLearningRate(rate);
    }

    @Override
    public void notifyListeners(double score, Supplier<DataSet> minibatch) {

        if (!net.getListeners().isEmpty()) {
            DataSet batch = minibatch.get();
            net.setInput(batch.getFeatures());
            net.setLabels(batch.getLabels());
            net.setMask(batch.getFeaturesMaskArray());
            net.getListeners().forEach(listener -> listener.onEpochStart(net));
            net.computeGradientAndScore();
            net.clearLayerMaskArrays();
            net.setMask(null);
            net.setScore(score);
            net.getListeners().forEach(listener -> {
                listener.onGradientCalculation(net);
                listener.iterationDone(net, net.getIterationCount(), net.getEpochCount());
                listener.onEpochEnd(net);
            });
            clearBatch();
        }
        net.setScore(score);
        net.setIterationCount(net.getIterationCount() + 1);
        net.incrementEpochCount();
    }

    /** {@code clear()} would also drop the updater's state. */
    private void clearBatch() {
        net.setInput(null);
        net.setLabels(null);
    }
}

package io.github.randomfeatures.layer;

import io.github.randomfeatures.data.DenseInputs;
import io.github.randomfeatures.data.SeriesLayout;
import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.linalg.FeatureMap;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Precision;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Objects;
import org.deeplearning4j.nn.api.Layer;
import org.deeplearning4j.nn.api.ParamInitializer;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.FeedForwardLayer;
import org.deeplearning4j.nn.conf.memory.LayerMemoryReport;
import org.deeplearning4j.nn.conf.memory.MemoryReport;
import org.deeplearning4j.nn.params.EmptyParamInitializer;
import org.deeplearning4j.nn.weights.WeightInitConstant;
import org.deeplearning4j.optimize.api.TrainingListener;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.activations.impl.ActivationIdentity;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.learning.config.NoOp;
import org.nd4j.shade.jackson.annotation.JsonIgnore;
import org.nd4j.shade.jackson.annotation.JsonIgnoreProperties;
import org.nd4j.shade.jackson.annotation.JsonProperty;

/**
 * A layer with no parameters, which training therefore cannot change. It passes gradients to the layers below.
 *
 * <p>Activation, dropout, weight noise, regularisation and constraints do not apply to it, whether they are set on the
 * layer or on the network, and they are not saved with it.
 */
@JsonIgnoreProperties(
        ignoreUnknown = true,
        value = {
            "activationFn",
            "biasInit",
            "biasUpdater",
            "constraints",
            "gainInit",
            "gradientNormalization",
            "gradientNormalizationThreshold",
            "idropout",
            "iupdater",
            "regularization",
            "regularizationBias",
            "weightInitFn",
            "weightNoise"
        })
public abstract class FixedLayer extends FeedForwardLayer {
    private static final long serialVersionUID = 1;

    @JsonProperty
    private int formatVersion = ModelFormat.VERSION;
    /** Clones share it, so a network for each thread costs no more weights. */
    private transient volatile @Nullable Cached cached;

    /** The number of networks that were initialised with this object. */
    private transient int networkCount;

    /** Whether {@link #updateConstants} fitted the constants, and not the user. */
    private transient boolean hasAutomaticConstants;

    /** Whether the constants may have been fitted for another network that shared this configuration. */
    private transient boolean hasForeignConstants;

    private record Cached(Precision precision, long inputs, long outputs, FeatureMap map) {}

    /** For JSON. DL4J takes a layer that lacks these unused settings for one in a format from before 1.0. */
    FixedLayer() {
        activationFn = new ActivationIdentity();
        weightInitFn = new WeightInitConstant();
        iUpdater = new NoOp();
        regularization = new ArrayList<>();
        regularizationBias = new ArrayList<>();
    }

    FixedLayer(FeedForwardLayer.Builder<?> builder) {
        super(builder);
    }

    /** Called once the layer has its sizes and is fitted. */
    abstract FeatureMap createFeatureMap(Precision precision);

    /** All that the layer's outputs depend on besides its sizes, for {@link #equals}. Arrays compare by content. */
    abstract @Nullable Object[] getSettings();

    /**
     * Returns a new instance of the layer's function, which the caller owns and {@linkplain FeatureMap#release
     * releases}.
     */
    public final FeatureMap createOwnedFeatureMap(Precision precision) {
        checkSizes();
        if (!isFitted()) {
            throw new IllegalStateException(
                    describe() + " has not been fitted; call Readout.fit(net, data), or fit(features) on the layer");
        }
        return createFeatureMap(precision);
    }

    /** Returns the layer's function. It is built on first use, and the layer and its clones own it. */
    public final FeatureMap getFeatureMap(Precision precision) {
        Cached current = cached;
        if (current == null
                || current.precision != precision
                || current.inputs != getNIn()
                || current.outputs != getNOut()) {
            current = new Cached(precision, getNIn(), getNOut(), createOwnedFeatureMap(precision));
            cached = current;
        }
        return current.map;
    }

    /** False while the layer still lacks constants that come from training data. */
    @JsonIgnore
    public boolean isFitted() {
        return true;
    }

    /** Takes the layer's constants, if it has any, from its inputs: one example for each index of dimension 0. */
    public final void fit(INDArray inputs) {
        SeriesLayout layout = getSeriesLayout();
        DenseInputs examples = DenseInputs.wrap(inputs, null);
        examples = layout == null ? examples : layout.toSeries(examples);
        Matrix rows = examples.rows();
        if (getNIn() == 0) {
            setNIn(rows.getColumnCount());
        }
        checkShape(inputs.shape());
        checkInputCount(rows.getColumnCount());
        examples.requireFinite("features");
        fitConstants(LayerInput.wrap(rows));
    }

    /** Fits the layer's constants, if it has any, to the training rows. */
    public void fitConstants(LayerInput input) {}

    /**
     * Fits the constants if they are missing or were fitted for another network.
     *
     * @param replacesStale whether to refit constants that do not suit the centre or scale of {@code input}
     */
    public final void updateConstants(LayerInput input, boolean replacesStale) {
        if (!isFitted() || hasForeignConstants || (replacesStale && isStale(input))) {
            fitConstants(input);
            hasAutomaticConstants = true;
            hasForeignConstants = false;
        }
    }

    /**
     * Returns whether the fitted constants belong to data with a clearly different centre or scale than {@code input}.
     */
    boolean isStale(LayerInput input) {
        return false;
    }

    /**
     * Returns whether rows that the constants should centre and scale to a mean squared norm of 1 are far from that.
     */
    static boolean isMisscaled(double squaredMeanNorm, double variance) {
        return !(squaredMeanNorm < 0.25 && variance > 0.25 && variance < 4);
    }

    /** Returns whether several networks were initialised with this object, so that fitting it would change them all. */
    @JsonIgnore
    public final boolean isShared() {
        return networkCount > 1;
    }

    /**
     * Returns the weights of the stock layer that {@link Thaw} puts in place of this one, or null if this one stays
     * frozen.
     */
    Thaw.@Nullable DenseWeights createDenseWeights() {
        return null;
    }

    @Override
    public FixedLayer clone() {
        FixedLayer copy = (FixedLayer) super.clone();
        copy.hasForeignConstants |= isShared() && hasAutomaticConstants;
        copy.networkCount = 0;
        return copy;
    }

    /** Subclasses call this after changing a setting or a constant. */
    final void invalidateFeatureMap() {
        cached = null;
    }

    /** The layer as messages name it. */
    final String describe() {
        return getClass().getSimpleName() + (layerName == null ? "" : " \"" + layerName + "\"");
    }

    /** Refuses a batch of this shape if flattening its examples would hide a mistake. */
    public void checkShape(long[] shape) {}

    /** Returns the layout of the input if the layer reads time series of any length, with masks and NaN. */
    @JsonIgnore
    public @Nullable SeriesLayout getSeriesLayout() {
        return null;
    }

    /** Rejects flattened examples of another size than the layer takes. */
    public void checkInputCount(long columnCount) {
        if (columnCount != getNIn()) {
            throw Checks.createException(
                    "the input has %d columns, but %s expects %d", columnCount, describe(), getNIn());
        }
    }

    private void checkSizes() {
        Checks.require(getNIn() > 0, "%s has no input size; set nIn, or setInputType on the network", describe());
        Checks.require(getNOut() > 0, "%s needs at least one output, but nOut is %d", describe(), getNOut());
    }

    @Override
    public Layer instantiate(
            NeuralNetConfiguration conf,
            @Nullable Collection<TrainingListener> listeners,
            int layerIndex,
            @Nullable INDArray parameters,
            boolean initializeParameters,
            DataType dataType) {
        ModelFormat.checkVersion(formatVersion);
        networkCount++;
        checkSizes();
        Layer runtime = createRuntime(conf, dataType);
        runtime.setListeners(listeners);
        runtime.setIndex(layerIndex);
        return runtime;
    }

    Layer createRuntime(NeuralNetConfiguration conf, DataType dataType) {
        return new FixedLayerRuntime(conf, dataType);
    }

    @Override
    public ParamInitializer initializer() {
        return EmptyParamInitializer.getInstance();
    }

    @Override
    public InputType getOutputType(int layerIndex, InputType inputType) {
        // DL4J's check reads the field, which a subclass may derive from nIn instead.
        nOut = getNOut();
        return super.getOutputType(layerIndex, inputType);
    }

    /** The counterpart of a trainable layer's {@code numParams}: the numbers that it keeps in memory. */
    public long numConstants() {
        return getNIn();
    }

    @Override
    public LayerMemoryReport getMemoryReport(InputType inputType) {
        return new LayerMemoryReport.Builder(layerName, getClass(), inputType, getOutputType(-1, inputType))
                .standardMemory(0, 0)
                .workingMemory(numConstants(), 0, numConstants(), getNOut())
                .cacheMemory(MemoryReport.CACHE_MODE_ALL_ZEROS, MemoryReport.CACHE_MODE_ALL_ZEROS)
                .build();
    }

    @Override
    public final boolean equals(@Nullable Object other) {
        return other instanceof FixedLayer layer
                && getClass() == layer.getClass()
                && Objects.equals(layerName, layer.layerName)
                && getNIn() == layer.getNIn()
                && getNOut() == layer.getNOut()
                && Arrays.deepEquals(getSettings(), layer.getSettings());
    }

    @Override
    public final int hashCode() {
        return Objects.hash(layerName, getNIn(), getNOut(), Arrays.deepHashCode(getSettings()));
    }

    @Override
    public String toString() {
        return describe() + " " + getNIn() + " -> " + getNOut();
    }
}

package io.github.randomfeatures.layer;

import io.github.randomfeatures.data.SeriesLayout;
import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.linalg.FeatureMap;
import io.github.randomfeatures.linalg.Precision;
import java.lang.ref.SoftReference;
import java.nio.DoubleBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.deeplearning4j.nn.api.Layer;
import org.deeplearning4j.nn.conf.InputPreProcessor;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.RNNFormat;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.shade.jackson.annotation.JsonIgnore;
import org.nd4j.shade.jackson.annotation.JsonProperty;

/**
 * Random 1-D convolutions at all time scales, pooled over time into one vector of features for each series.
 *
 * <p>Kernels have 9 Gaussian taps and read up to 3 channels. Each gives four features: the mean sign of its response
 * minus a bias, the mean product of consecutive signs, and two measures of how often it has the largest and the smallest
 * response in a group of 8 kernels. Signs and comparisons are soft, so the features are continuous in the input.
 *
 * <p>The input is [batch, channels, time] or [batch, time, channels], or flat rows that have one channel after another, with any number of time
 * steps. A masked step counts as NaN. Steps at either end whose channels are all NaN are padding, and other NaN values
 * are interpolated linearly. Neither the padding nor the rest of the batch changes a series' features. Responses are
 * computed in single precision, also in a DOUBLE network.
 *
 * <p>The kernels are independent of the data and are saved as a seed. The range of time scales, the biases and the
 * standardisation of channels and features are drawn from the inputs, without labels, by {@code Readout.fit} or {@link
 * #fit(org.nd4j.linalg.api.ndarray.INDArray)}.
 */
public final class RandomConv1DLayer extends RandomLayer {
    /** The number of kernels unless the builder is given another. */
    public static final int DEFAULT_KERNEL_COUNT = 2048;

    public static final int FEATURES_PER_KERNEL = FittedBank.STATISTIC_COUNT;

    private static final long serialVersionUID = 1;
    /** The number of kernels is a multiple of this, which is the size of a bank for one channel. */
    private static final int KERNEL_COUNT_STEP = 32;

    private static final int MAX_KERNEL_COUNT = 1 << 18;
    private static final int MAX_VALUE_COUNT = 1 << 26;
    /** With more channels, banks are as small as possible, so that the kernels read more sets of channels. */
    private static final int MAX_FEW_CHANNELS = 32;

    @JsonProperty
    private int kernels;

    @JsonProperty
    private int channels;

    /** The number of time steps that the input was declared with, or 1 if it was not. Any number is accepted. */
    @JsonProperty
    private int steps;

    @JsonProperty
    private RNNFormat format = RNNFormat.NCW;

    @JsonProperty
    private int typicalLength;

    @JsonProperty
    private double @Nullable [][] channelScaling;

    @JsonProperty
    private byte @Nullable [] biases;

    @JsonProperty
    private byte @Nullable [] featureScaling;

    /** The statistics of the series that the constants were fitted to, which training asks for next. */
    private transient volatile @Nullable SoftReference<Map<DoubleBuffer, float[]>> sampleStatistics;

    private RandomConv1DLayer() {}

    private RandomConv1DLayer(Builder builder) {
        super(builder);
        kernels = builder.kernelCount;
        format = builder.format;
        if (builder.channelCount > 0) {
            setShape(builder.channelCount, builder.stepCount);
        }
    }

    /** Returns the numbers of channels and of declared time steps, or zeros if the input type is not yet known. */
    @JsonIgnore
    public int[] getInputShape() {
        return new int[] {channels, steps};
    }

    @Override
    public long getNIn() {
        return (long) channels * steps;
    }

    @Override
    public long getNOut() {
        return (long) kernels * FEATURES_PER_KERNEL;
    }

    @Override
    public void setNIn(InputType inputType, boolean override) {
        if (inputType instanceof InputType.InputTypeRecurrent sequence) {
            Checks.require(
                    channels == 0 || channels == sequence.getSize(),
                    "%s has %d channels, but its input has %d",
                    describe(),
                    channels,
                    sequence.getSize());
            format = Objects.requireNonNullElse(sequence.getFormat(), RNNFormat.NCW);
            if (channels == 0) {
                setShape(sequence.getSize(), Math.max(1, sequence.getTimeSeriesLength()));
            }
            invalidateFeatureMap();
        } else {
            checkInputCount(inputType.arrayElementsPerExample());
        }
    }

    private void setShape(long channelCount, long stepCount) {
        Checks.require(
                channelCount > 0 && stepCount > 0 && (double) channelCount * (double) stepCount <= MAX_VALUE_COUNT,
                "a series needs from 1 to %,d values, but has %d channels of %d time steps",
                MAX_VALUE_COUNT,
                channelCount,
                stepCount);
        channels = (int) channelCount;
        steps = (int) stepCount;
        nIn = getNIn();
        nOut = getNOut();
    }

    @Override
    public @Nullable InputPreProcessor getPreProcessorForInputType(InputType inputType) {
        return inputType.getType() == InputType.Type.RNN ? null : super.getPreProcessorForInputType(inputType);
    }

    @Override
    public InputType getOutputType(int layerIndex, InputType inputType) {
        return InputType.feedForward(getNOut());
    }

    @Override
    public void checkInputCount(long columnCount) {
        getSeriesLayout().checkShape(new long[] {1, columnCount});
    }

    @Override
    @JsonIgnore
    public SeriesLayout getSeriesLayout() {
        Checks.require(
                channels > 0,
                "%s needs the number of channels; give it inputShape, or give the network InputType.recurrent",
                describe());
        return new SeriesLayout(channels, format);
    }

    @Override
    Layer createRuntime(NeuralNetConfiguration conf, DataType dataType) {
        return new SeriesLayerRuntime(conf, dataType);
    }

    @Override
    @JsonIgnore
    public boolean isFitted() {
        return featureScaling != null;
    }

    @Override
    public void fitConstants(LayerInput input) {

        SeriesSample sample =
                new SeriesSample(input.getBlocks(), getSeriesLayout().channelCount(), createNeuronStream(-1));
        typicalLength = sample.computeMedianLength();
        double[][] scaling = sample.computeChannelScaling();
        channelScaling = scaling;
        biases = ModelFormat.pack(sample.drawBiases(
                drawBanks(), row -> new PreparedSeries(row, scaling[0], scaling[1]), createNeuronStream(-2)));
        List<float[]> statistics = sample.computeStatistics(createConvolution());
        featureScaling = ModelFormat.pack(SeriesSample.computeFeatureScaling(statistics));
        Map<DoubleBuffer, float[]> statisticsByRow = new HashMap<>();
        for (int i = 0; i < statistics.size(); i++) {
            statisticsByRow.put(DoubleBuffer.wrap(sample.getRows().get(i)), statistics.get(i));
        }
        sampleStatistics = new SoftReference<>(statisticsByRow);
        invalidateFeatureMap();
    }

    @Override
    FeatureMap createFeatureMap(Precision precision) {
        double[][] scaling = ModelFormat.unpack(Objects.requireNonNull(featureScaling), 2, (int) getNOut());
        SoftReference<Map<DoubleBuffer, float[]>> cache = sampleStatistics;
        return new SeriesFeatureMap((int) getNIn(), createConvolution(), scaling[0], scaling[1], row -> {
            Map<DoubleBuffer, float[]> statisticsByRow = cache == null ? null : cache.get();
            return statisticsByRow == null ? null : statisticsByRow.get(DoubleBuffer.wrap(row));
        });
    }

    private List<KernelBank> drawBanks() {
        int bankSize = channels == 1
                ? KERNEL_COUNT_STEP
                : channels <= MAX_FEW_CHANNELS ? 2 * KernelBank.GROUP_SIZE : KernelBank.GROUP_SIZE;
        List<KernelBank> banks = new ArrayList<>();
        for (int index = 0; index < kernels / bankSize; index++) {
            banks.add(KernelBank.draw(
                    createNeuronStream(index), index, kernels / bankSize, bankSize, channels, typicalLength));
        }
        return banks;
    }

    SeriesConvolution createConvolution() {
        double[][] scaling = channelScaling;
        if (scaling == null
                || biases == null
                || typicalLength <= 0
                || scaling.length != 2
                || scaling[0].length != channels
                || scaling[1].length != channels) {
            throw Checks.createException("the model is corrupt: the constants of %s do not match its size", describe());
        }
        List<KernelBank> banks = drawBanks();
        double[][] bankBiases = ModelFormat.unpack(biases, banks.size(), kernels / banks.size());
        List<FittedBank> fittedBanks = new ArrayList<>();
        for (KernelBank bank : banks) {
            fittedBanks.add(FittedBank.create(bank, bankBiases[fittedBanks.size()]));
        }
        return new SeriesConvolution(scaling[0], scaling[1], typicalLength, fittedBanks);
    }

    @Override
    public long numConstants() {
        return kernels * ((long) KernelBank.TAP_COUNT * Math.min(channels, KernelBank.MAX_CHANNEL_COUNT) + 1)
                + 2 * getNOut();
    }

    @Override
    @Nullable
    Object[] getSettings() {
        return new @Nullable Object[] {
            getSeed(), channels, format, typicalLength, channelScaling, biases, featureScaling
        };
    }

    /** The number of outputs is {@link #FEATURES_PER_KERNEL} times the number of kernels. */
    @SuppressWarnings("unchecked") // DL4J declares build() with a free type parameter.
    public static final class Builder extends RandomLayer.Builder<Builder> {
        private int kernelCount = DEFAULT_KERNEL_COUNT;
        private int channelCount;
        private int stepCount;
        private RNNFormat format = RNNFormat.NCW;

        public Builder() {
            super.maxBias(0);
        }

        /** Sets the number of kernels, which is rounded up to a multiple of 32. */
        public Builder kernels(int kernelCount) {
            Checks.require(
                    kernelCount > 0 && kernelCount <= MAX_KERNEL_COUNT,
                    "kernels must be from 1 to %,d, but is %d",
                    MAX_KERNEL_COUNT,
                    kernelCount);
            this.kernelCount = (kernelCount + KERNEL_COUNT_STEP - 1) / KERNEL_COUNT_STEP * KERNEL_COUNT_STEP;
            return this;
        }

        /** Needed only if the network's input type is not recurrent. Inputs may have other numbers of steps. */
        public Builder inputShape(int channelCount, int stepCount) {
            this.channelCount = Checks.requirePositive("channelCount", channelCount);
            this.stepCount = stepCount;
            return this;
        }

        /** Sets the order of the input's dimensions, by default NCW. A recurrent input type overrides it. */
        public Builder dataFormat(RNNFormat format) {
            this.format = format;
            return this;
        }

        /** Always throws, because the biases are drawn from the training series. */
        @Override
        public Builder maxBias(double maxBias) {
            throw Checks.createException("a RandomConv1DLayer draws its biases from the data, so it has no maxBias");
        }

        @Override
        Builder self() {
            return this;
        }

        @Override
        public RandomConv1DLayer build() {
            Checks.require(
                    nIn == 0 && nOut == 0, "set inputShape and kernels on a RandomConv1DLayer, not nIn and nOut");
            return new RandomConv1DLayer(this);
        }
    }
}

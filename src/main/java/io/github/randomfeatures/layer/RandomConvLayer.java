package io.github.randomfeatures.layer;

import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.linalg.FeatureMap;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.MemoryBudget;
import io.github.randomfeatures.linalg.Moments;
import io.github.randomfeatures.linalg.Parallel;
import io.github.randomfeatures.linalg.Precision;
import io.github.randomfeatures.linalg.Vectors;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.apache.commons.math3.stat.StatUtils;
import org.deeplearning4j.nn.conf.CNN2DFormat;
import org.deeplearning4j.nn.conf.InputPreProcessor;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.jspecify.annotations.Nullable;
import org.nd4j.shade.jackson.annotation.JsonIgnore;
import org.nd4j.shade.jackson.annotation.JsonProperty;

/**
 * The random ReLU layer on every patch of an image, pooled into one vector of features.
 *
 * <p>For each {@link FilterBank}, a patch loses its mean, is divided by its standard deviation and is partly whitened.
 * Each filter's response z then gives ReLU(z − t) and ReLU(−z − t). These are averaged over a grid of overlapping
 * windows, and the features are the square roots of the averages. Filters are independent of the data:
 * they are Gaussian, made orthogonal in groups, and
 * also respond to the patch's brightness.
 *
 * <p>Images are [channels, height, width] or the same flattened, on any scale. {@code Readout.fit} takes that scale and
 * the whitening from a sample of them, as does {@link #fit(org.nd4j.linalg.api.ndarray.INDArray)}.
 */
public final class RandomConvLayer extends RandomLayer {
    private static final long serialVersionUID = 1;
    private static final int MAX_TAPS = 2048;
    private static final int MAX_VALUE_COUNT = 1 << 27;
    /** The weight of a patch's standardised mean, relative to its contrast, which has unit RMS norm. */
    private static final double BRIGHTNESS_WEIGHT = 0.3;

    @JsonProperty
    private int channels;

    @JsonProperty
    private int height;

    @JsonProperty
    private int width;

    @JsonProperty
    private FilterBank[] banks = {};

    @JsonProperty
    private double pixelMean;

    @JsonProperty
    private double pixelDeviation;

    @JsonProperty
    private byte @Nullable [][] whitening;

    private RandomConvLayer() {}

    private RandomConvLayer(Builder builder) {
        super(builder);
        banks = builder.banks;
        if (builder.shape != null) {
            setShape(builder.shape[0], builder.shape[1], builder.shape[2]);
        }
    }

    public List<FilterBank> banks() {
        return List.of(banks);
    }

    /**
     * Returns the channels, height and width, which are 0 until the builder or the network's input type has given them.
     */
    public int[] inputShape() {
        return new int[] {channels, height, width};
    }

    @Override
    public long getNIn() {
        return (long) channels * height * width;
    }

    @Override
    public long getNOut() {
        return getNIn() == 0
                ? 0
                : createGeometries().stream()
                        .mapToLong(BankGeometry::getOutputCount)
                        .sum();
    }

    @Override
    public void setNIn(InputType input, boolean override) {
        if (input instanceof InputType.InputTypeConvolutional image) {
            Checks.require(
                    image.getFormat() == CNN2DFormat.NCHW,
                    "%s takes images with their channels first (NCHW); permute them",
                    describe());
            setShape(image.getChannels(), image.getHeight(), image.getWidth());
        } else if (input instanceof InputType.InputTypeConvolutionalFlat image) {
            setShape(image.getDepth(), image.getHeight(), image.getWidth());
        } else {
            checkHasShape();
            checkInputCount(input.arrayElementsPerExample());
        }
    }

    private void setShape(long newChannels, long newHeight, long newWidth) {
        long[] shape = {newChannels, newHeight, newWidth};
        Checks.require(
                Arrays.stream(shape).allMatch(size -> size > 0)
                        && (double) newChannels * (double) newHeight * (double) newWidth <= MAX_VALUE_COUNT,
                "channels, height and width must be positive, with a product of at most %,d, but are %s",
                MAX_VALUE_COUNT,
                Arrays.toString(shape));
        Checks.require(
                getNIn() == 0 || Arrays.equals(shape, new long[] {channels, height, width}),
                "%s is for images of shape %s, not %s",
                describe(),
                Arrays.toString(inputShape()),
                Arrays.toString(shape));
        channels = (int) newChannels;
        height = (int) newHeight;
        width = (int) newWidth;
        nIn = getNIn();
        nOut = getNOut();
    }

    private void checkHasShape() {
        Checks.require(
                getNIn() > 0,
                "%s needs the images' shape; give it inputShape, or give the network InputType.convolutional",
                describe());
    }

    /** Images need no flattening. */
    @Override
    public @Nullable InputPreProcessor getPreProcessorForInputType(InputType input) {
        return input.getType() == InputType.Type.CNN ? null : super.getPreProcessorForInputType(input);
    }

    @Override
    public InputType getOutputType(int layerIndex, InputType input) {
        checkHasShape();
        return InputType.feedForward(getNOut());
    }

    /**
     * An image that has its channels last, or its sides exchanged, has the expected number of pixels, so its shape is
     * checked.
     */
    @Override
    public void checkShape(long[] shape) {
        long[] image = Arrays.stream(shape).skip(1).filter(size -> size != 1).toArray();
        long[] expected = Arrays.stream(inputShape())
                .asLongStream()
                .filter(size -> size != 1)
                .toArray();
        Checks.require(
                shape.length <= 2 || Arrays.equals(image, expected),
                "the input has shape %s, but %s expects [images, channels, height, width] = [n, %d, %d, %d]",
                Arrays.toString(shape),
                describe(),
                channels,
                height,
                width);
    }

    private List<BankGeometry> createGeometries() {
        List<BankGeometry> geometries = Arrays.stream(banks)
                .map(bank -> BankGeometry.create(bank, channels, height, width))
                .toList();
        for (BankGeometry bank : geometries) {
            Checks.require(
                    (long) channels * bank.bank().patch() * bank.bank().patch() <= MAX_TAPS,
                    "a patch of %d channels has more than %,d numbers; is the shape in the order channels, height, width?",
                    channels,
                    MAX_TAPS);
            Checks.require(
                    bank.getWorkingValueCount() <= MAX_VALUE_COUNT,
                    "%s is too large for one image; use fewer filters or a lower resolution",
                    bank.bank());
        }
        return geometries;
    }

    @Override
    @JsonIgnore
    public boolean isFitted() {
        return whitening != null;
    }

    @Override
    public void fitConstants(LayerInput input) {
        checkHasShape();
        PatchStatistics statistics = PatchStatistics.compute(input.getBlocks(), createGeometries());
        pixelMean = statistics.pixelMean();
        pixelDeviation = statistics.pixelDeviation();
        whitening = statistics.whitening().stream().map(ModelFormat::pack).toArray(byte[][]::new);
        invalidateFeatureMap();
    }

    @Override
    boolean isStale(LayerInput input) {
        Moments moments = input.computeMoments();
        double[] means = moments.getMeans();
        double mean = StatUtils.mean(means);
        double variance = StatUtils.mean(moments.getVariances()) + StatUtils.populationVariance(means);
        return isMisscaled(
                Math.pow((mean - pixelMean) / pixelDeviation, 2), variance / (pixelDeviation * pixelDeviation));
    }

    @Override
    FeatureMap createFeatureMap(Precision precision) {
        Checks.require(
                whitening != null && whitening.length == banks.length && pixelDeviation > 0,
                "the model is corrupt: the constants of %s do not match its banks",
                describe());
        MemoryBudget.require((double) numConstants() * precision.getByteCount(), toString(), "use fewer filters");
        List<ConvMap.Bank> filterBanks = new ArrayList<>();
        for (BankGeometry bank : createGeometries()) {
            filterBanks.add(new ConvMap.Bank(
                    bank, Matrix.fromRows(precision, createFilterMatrix(filterBanks.size(), bank.getTapCount()))));
        }
        return new ConvMap(filterBanks, pixelMean, pixelDeviation);
    }

    /**
     * Returns a bank's filters as columns: a row for each tap, with the whitening folded in, then brightness, then
     * bias.
     */
    double[][] createFilterMatrix(int bank, int tapCount) {
        double[][] whitener = ModelFormat.unpack(Objects.requireNonNull(whitening)[bank], tapCount, tapCount);
        double[][] columns = new double[tapCount + 2][banks[bank].filters()];
        List<double[]> group = new ArrayList<>();
        for (int filterIndex = 0; filterIndex < banks[bank].filters(); filterIndex++) {
            double[] direction = new double[tapCount];
            columns[tapCount + 1][filterIndex] = drawNeuron(((long) bank << Integer.SIZE) + filterIndex, direction);
            if (group.size() == tapCount) {
                group.clear();
            }
            for (double[] previousFilter : group) {
                Vectors.add(-Vectors.dot(direction, previousFilter) / tapCount, previousFilter, direction);
            }
            double[] filter = Vectors.scale(Math.sqrt(tapCount) / Vectors.norm(direction), direction);
            group.add(filter);
            // Patches are centred, so the filter's mean can serve as the weight of their brightness.
            double mean = Arrays.stream(filter).reduce(0, Double::sum) / tapCount;
            double[] centred = Arrays.stream(filter).map(tap -> tap - mean).toArray();
            for (int tap = 0; tap < tapCount; tap++) {
                columns[tap][filterIndex] = Vectors.dot(whitener[tap], centred);
            }
            columns[tapCount][filterIndex] = BRIGHTNESS_WEIGHT * mean * Math.sqrt(tapCount);
        }
        return columns;
    }

    @Override
    public long numConstants() {
        return createGeometries().stream()
                .mapToLong(bank -> (bank.getTapCount() + 2L) * bank.bank().filters()
                        + Parallel.getThreadCount() * bank.getWorkingValueCount())
                .sum();
    }

    @Override
    @Nullable
    Object[] getSettings() {
        return new @Nullable Object[] {
            getSeed(), getMaxBias(), inputShape(), banks, pixelMean, pixelDeviation, whitening
        };
    }

    /** The number of outputs follows from the banks. */
    @SuppressWarnings("unchecked") // DL4J declares build() with a free type parameter.
    public static final class Builder extends RandomLayer.Builder<Builder> {
        private final FilterBank[] banks;
        private int @Nullable [] shape;

        /** Concatenates the features of {@code banks}. */
        public Builder(FilterBank... banks) {
            Checks.require(banks.length > 0, "a RandomConvLayer needs at least one FilterBank");
            this.banks = banks.clone();
        }

        /** Not needed if the network's input type gives this layer images. */
        public Builder inputShape(int channels, int height, int width) {
            shape = new int[] {channels, height, width};
            return this;
        }

        @Override
        Builder self() {
            return this;
        }

        @Override
        public RandomConvLayer build() {
            Checks.require(nOut == 0, "the width of a RandomConvLayer follows from its banks, so do not set nOut");
            return new RandomConvLayer(this);
        }
    }
}

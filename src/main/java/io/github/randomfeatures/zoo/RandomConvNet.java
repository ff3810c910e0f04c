package io.github.randomfeatures.zoo;

import io.github.randomfeatures.data.LabelledData;
import io.github.randomfeatures.data.Schema;
import io.github.randomfeatures.family.convolution.ConvolutionFamily;
import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.layer.RandomConvLayer;
import io.github.randomfeatures.pipeline.FeaturePipeline;
import io.github.randomfeatures.solver.Svm;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.deeplearning4j.nn.conf.MultiLayerConfiguration;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.linalg.dataset.DataSet;

/**
 * The network for images: a {@link RandomConvLayer} that sees them at several scales, and an SVM.
 *
 * <pre>{@code
 * MultiLayerNetwork net = RandomConvNet.builder().build().fit(train);
 * }</pre>
 */
@SuppressWarnings("unchecked") // DL4J declares init() with a free type parameter.
public final class RandomConvNet extends RandomFeatureModel {
    /** Fitting takes time and memory in proportion to the number of features. */
    public enum Size {
        /** 3,104 features from two banks of filters. */
        STANDARD(ConvolutionFamily.CONV),
        /** 12,624 features from four. */
        WIDE(ConvolutionFamily.CONV_WIDE);

        private final ConvolutionFamily family;

        Size(ConvolutionFamily family) {
            this.family = family;
        }
    }

    private static final int MAX_CHANNEL_COUNT = 4;

    private final Size size;
    private final int width;
    private final double maxBias;
    private int[] shape;

    private RandomConvNet(Builder builder) {
        super(builder);
        size = builder.size;
        width = builder.width;
        maxBias = builder.maxBias;
        shape = builder.shape;
    }

    public static Builder builder() {
        return new Builder();
    }

    @Override
    public Svm svm() {
        return size.family.getSolverSettings();
    }

    /**
     * Features of rank 4, or 3 for grey images, give the images' shape themselves; flat rows must have the builder's.
     */
    @Override
    public MultiLayerNetwork fit(DataSet data) {
        Schema schema = LabelledData.classification(data).schema();
        int[] batchShape = Arrays.stream(data.getFeatures().shape())
                .mapToInt(Math::toIntExact)
                .toArray();
        int[] image = switch (batchShape.length) {
            case 4 -> Arrays.copyOfRange(batchShape, 1, 4);
            case 3 -> new int[] {1, batchShape[1], batchShape[2]};
            default -> resolveImageShape(schema);
        };
        Checks.require(
                image[0] <= MAX_CHANNEL_COUNT || image[2] > MAX_CHANNEL_COUNT || Arrays.equals(image, shape),
                "images of shape %s seem to have their channels last; permute(0, 3, 1, 2) them, or confirm with inputShape",
                Arrays.toString(image));
        return fit(new LabelledData(data, schema.withImageShape(image[0], image[1], image[2])));
    }

    @Override
    Pretrained getMnistModel() {
        return Pretrained.MNIST_CONV;
    }

    @Override
    Schema createDefaultSchema() {
        return Schema.classification(shape[0] * shape[1] * shape[2], classCount)
                .withImageShape(shape[0], shape[1], shape[2]);
    }

    @Override
    MultiLayerConfiguration createConfiguration(Schema schema) {
        int[] image = resolveImageShape(schema);
        return new FeaturePipeline(List.of(size.family.createLayer(width, maxBias)), schema.inputs())
                .createConfiguration(InputType.convolutional(image[1], image[2], image[0]), schema, seed, dataType);
    }

    private int[] resolveImageShape(Schema schema) {
        int[] image = Objects.requireNonNullElse(schema.imageShape(), shape);
        Checks.require(
                schema.inputs() == image[0] * image[1] * image[2],
                "rows of %,d numbers are not images of shape %s; set inputShape(channels, height, width)",
                schema.inputs(),
                Arrays.toString(image));
        return image;
    }

    @Override
    public void setInputShape(int[][] inputShape) {
        Checks.require(
                inputShape.length == 1 && inputShape[0].length == 3,
                "the input shape must be {{channels, height, width}}");
        shape = builder().inputShape(inputShape[0][0], inputShape[0][1], inputShape[0][2]).shape;
    }

    /** Every setting has a default. */
    public static final class Builder extends RandomFeatureModel.Builder<Builder> {
        private int[] shape = {1, 28, 28};
        private Size size = Size.STANDARD;
        private int width;
        private double maxBias = ConvolutionFamily.DEFAULT_MAX_BIAS;

        private Builder() {}

        /** The default is 1 × 28 × 28. */
        public Builder inputShape(int channels, int height, int width) {
            Checks.require(
                    channels > 0 && height > 0 && width > 0 && (double) channels * height * width <= Integer.MAX_VALUE,
                    "there are no images of %d channels and %d x %d pixels",
                    channels,
                    height,
                    width);
            shape = new int[] {channels, height, width};
            return this;
        }

        public Builder size(Size size) {
            this.size = size;
            return this;
        }

        /** Scales the number of filters in each bank to give about this many features. */
        public Builder width(int featureCount) {
            width = Checks.requirePositive("width", featureCount);
            return this;
        }

        /** Sets λ. The filters' biases are uniform on [−λ, λ]. The default is 0.25. */
        public Builder maxBias(double maxBias) {
            this.maxBias = Checks.requireNonNegative("maxBias", maxBias);
            return this;
        }

        public RandomConvNet build() {
            return new RandomConvNet(this);
        }
    }
}

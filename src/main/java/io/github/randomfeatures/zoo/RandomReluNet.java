package io.github.randomfeatures.zoo;

import io.github.randomfeatures.data.InputKind;
import io.github.randomfeatures.data.Schema;
import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.layer.ConditioningLayer;
import io.github.randomfeatures.layer.FixedLayer;
import io.github.randomfeatures.layer.RandomReluLayer;
import io.github.randomfeatures.layer.ReluStack;
import io.github.randomfeatures.pipeline.FeaturePipeline;
import io.github.randomfeatures.pipeline.Standardisation;
import io.github.randomfeatures.solver.Svm;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.deeplearning4j.nn.conf.MultiLayerConfiguration;
import org.jspecify.annotations.Nullable;

/**
 * The network of Dirksen et al.: conditioning, one or two {@link RandomReluLayer}s, and an SVM. Its settings are fixed;
 * {@link AutoModel} chooses them from the data.
 *
 * <pre>{@code
 * MultiLayerNetwork net = RandomReluNet.builder().widths(8192).build().fit(train);
 * }</pre>
 */
@SuppressWarnings("unchecked") // DL4J declares init() with a free type parameter.
public final class RandomReluNet extends RandomFeatureModel {
    private final ReluStack stack;
    private final @Nullable Boolean standardise;
    private final int components;
    private int[] shape;

    private RandomReluNet(Builder builder) {
        super(builder);
        shape = builder.shape;
        stack = ReluStack.create(builder.widths, builder.maxBiases);
        standardise = builder.standardise;
        components = builder.components;
    }

    public static Builder builder() {
        return new Builder();
    }

    @Override
    public Svm svm() {
        return Svm.defaults();
    }

    @Override
    Pretrained getMnistModel() {
        return Pretrained.MNIST_RELU;
    }

    @Override
    Schema createDefaultSchema() {
        return Schema.classification(Arrays.stream(shape).reduce(1, Math::multiplyExact), classCount);
    }

    @Override
    MultiLayerConfiguration createConfiguration(Schema schema) {
        ConditioningLayer conditioning = new ConditioningLayer.Builder()
                .nIn(schema.inputs())
                .standardise(standardise == null ? Standardisation.isDefaultForModel(schema) : standardise)
                .components(components)
                .build();
        List<FixedLayer> layers = new ArrayList<>(List.of(conditioning));
        layers.addAll(stack.createLayers((int) conditioning.getNOut(), seed));
        return new FeaturePipeline(layers, schema.inputs())
                .createConfiguration(InputKind.TABLE.getInputType(schema), schema, seed, dataType);
    }

    @Override
    public void setInputShape(int[][] inputShape) {
        Checks.require(
                inputShape.length == 1, "the network has one input, but %d shapes were given", inputShape.length);
        shape = builder().inputShape(inputShape[0]).shape;
    }

    /** Every setting has a default. */
    public static final class Builder extends RandomFeatureModel.Builder<Builder> {
        private int[] shape = {28 * 28};
        private int[] widths = {4096};
        private double[] maxBiases = {1};
        private @Nullable Boolean standardise;
        private int components;

        private Builder() {}

        /**
         * For {@code init()}: the number of columns, or an image's dimensions, which are flattened. The default is 784.
         */
        public Builder inputShape(int... shape) {
            Checks.require(shape.length > 0, "the input shape is empty");
            this.shape = Arrays.stream(shape)
                    .map(size -> Checks.requirePositive("an input size", size))
                    .toArray();
            return this;
        }

        /** Sets the width of each random layer. The default is a single layer of 4,096. */
        public Builder widths(int... widths) {
            Checks.require(widths.length > 0, "give at least one width");
            this.widths = widths.clone();
            return this;
        }

        /** Sets λ, for all layers or for each. The default is 1. */
        public Builder maxBias(double... maxBiases) {
            this.maxBiases = maxBiases.clone();
            return this;
        }

        /**
         * See {@link ConditioningLayer.Builder#standardise}. By default it is on for tables, except wide LIBSVM files.
         */
        public Builder standardise(boolean standardise) {
            this.standardise = standardise;
            return this;
        }

        /** See {@link ConditioningLayer.Builder#components}. On small images, about 100 is faster and more accurate. */
        public Builder components(int components) {
            this.components = components;
            return this;
        }

        public RandomReluNet build() {
            return new RandomReluNet(this);
        }
    }
}

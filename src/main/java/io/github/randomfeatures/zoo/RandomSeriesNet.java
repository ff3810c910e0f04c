package io.github.randomfeatures.zoo;

import io.github.randomfeatures.data.InputKind;
import io.github.randomfeatures.data.LabelledData;
import io.github.randomfeatures.data.Schema;
import io.github.randomfeatures.family.series.SeriesFamily;
import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.layer.RandomConv1DLayer;
import io.github.randomfeatures.pipeline.FeaturePipeline;
import io.github.randomfeatures.solver.Svm;
import java.util.List;
import org.deeplearning4j.nn.conf.MultiLayerConfiguration;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.dataset.DataSet;

/**
 * The network for time series: a {@link RandomConv1DLayer} and an SVM. It takes [batch, channels, time], with masks.
 *
 * <pre>{@code
 * MultiLayerNetwork net = RandomSeriesNet.builder().build().fit(train);
 * }</pre>
 */
@SuppressWarnings("unchecked") // DL4J declares init() with a free type parameter.
public final class RandomSeriesNet extends RandomFeatureModel {
    private final int kernelCount;
    private int channelCount;
    private int stepCount;

    private RandomSeriesNet(Builder builder) {
        super(builder);
        kernelCount = builder.kernelCount;
        channelCount = builder.channelCount;
        stepCount = builder.stepCount;
    }

    public static Builder builder() {
        return new Builder();
    }

    @Override
    public Svm svm() {
        return SeriesFamily.SERIES.getSolverSettings();
    }

    /** Features of rank 3 give the number of channels themselves; flat rows must have the builder's. */
    @Override
    public MultiLayerNetwork fit(DataSet data) {
        Schema schema = LabelledData.classification(data).schema();
        int dataChannelCount =
                data.getFeatures().rank() == 3 ? (int) data.getFeatures().size(1) : channelCount;
        return fit(new LabelledData(data, toSeriesSchema(schema, dataChannelCount)));
    }

    @Override
    @Nullable
    Pretrained getMnistModel() {
        return null;
    }

    @Override
    Schema createDefaultSchema() {
        return Schema.classification(1, classCount).withSeriesShape(channelCount, stepCount);
    }

    @Override
    MultiLayerConfiguration createConfiguration(Schema schema) {
        Schema seriesSchema = schema.getSeries() != null ? schema : toSeriesSchema(schema, channelCount);
        RandomConv1DLayer layer =
                new RandomConv1DLayer.Builder().kernels(kernelCount).build();
        return new FeaturePipeline(List.of(layer), schema.inputs())
                .createConfiguration(InputKind.SEQUENCE.getInputType(seriesSchema), schema, seed, dataType);
    }

    @Override
    public void setInputShape(int[][] inputShape) {
        Checks.require(
                inputShape.length == 1 && inputShape[0].length == 2, "the input shape must be {{channels, steps}}");
        Builder validated = builder().inputShape(inputShape[0][0], inputShape[0][1]);
        channelCount = validated.channelCount;
        stepCount = validated.stepCount;
    }

    private static Schema toSeriesSchema(Schema schema, int channelCount) {
        return schema.withSeries(new Schema.Series(channelCount, null), Math.max(1, schema.inputs() / channelCount));
    }

    /** Every setting has a default. */
    public static final class Builder extends RandomFeatureModel.Builder<Builder> {
        private int kernelCount = RandomConv1DLayer.DEFAULT_KERNEL_COUNT;
        private int channelCount = 1;
        private int stepCount = 1;

        private Builder() {}

        /** Sets the shape for {@code init()}, by default one channel. Inputs may have any number of time steps. */
        public Builder inputShape(int channelCount, int stepCount) {
            this.channelCount = Checks.requirePositive("channelCount", channelCount);
            this.stepCount = Checks.requirePositive("stepCount", stepCount);
            return this;
        }

        /** Sets the number of kernels, each of which gives four features. */
        public Builder kernels(int kernelCount) {
            this.kernelCount = Checks.requirePositive("kernelCount", kernelCount);
            return this;
        }

        public RandomSeriesNet build() {
            return new RandomSeriesNet(this);
        }
    }
}

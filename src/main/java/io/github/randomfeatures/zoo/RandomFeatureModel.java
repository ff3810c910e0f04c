package io.github.randomfeatures.zoo;

import io.github.randomfeatures.data.LabelledData;
import io.github.randomfeatures.data.Schema;
import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.layer.SvmOutputLayer;
import io.github.randomfeatures.solver.Svm;
import io.github.randomfeatures.train.Readout;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.deeplearning4j.nn.api.Model;
import org.deeplearning4j.nn.conf.MultiLayerConfiguration;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.deeplearning4j.zoo.PretrainedType;
import org.deeplearning4j.zoo.ZooModel;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.dataset.DataSet;

/** A zoo model of frozen layers under an {@link SvmOutputLayer}, which is fitted by one convex solve. */
@SuppressWarnings("unchecked") // DL4J declares init() and initPretrained with a free type parameter.
public abstract class RandomFeatureModel extends ZooModel<MultiLayerNetwork> {
    final int classCount;
    final long seed;
    final DataType dataType;

    RandomFeatureModel(Builder<?> builder) {
        classCount = builder.classCount;
        seed = builder.seed;
        dataType = builder.dataType;
    }

    /** Returns the schema that the builder's input shape and class count describe. */
    abstract Schema createDefaultSchema();

    /** Returns the configuration of the network for {@code schema}. */
    abstract MultiLayerConfiguration createConfiguration(Schema schema);

    /** Returns the network of this kind that was fitted to MNIST, or null if there is none. */
    abstract @Nullable Pretrained getMnistModel();

    /** Returns the solver settings that suit this network. */
    public abstract Svm svm();

    public final MultiLayerConfiguration conf() {
        return createConfiguration(createDefaultSchema());
    }

    /** Returns an unfitted network, for {@code Readout.fit(net, data, svm())}. */
    @Override
    public final MultiLayerNetwork init() {
        MultiLayerNetwork net = new MultiLayerNetwork(conf());
        net.init();
        return net;
    }

    /** Returns an unfitted network that takes its inputs and outputs from the schema, and is saved with it. */
    public final MultiLayerNetwork init(Schema schema) {
        MultiLayerNetwork net = new MultiLayerNetwork(createConfiguration(schema));
        net.init();
        SvmOutputLayer.of(net).setSchema(schema);
        return net;
    }

    /** Returns a new classifier fitted to {@code data}, whose sizes override the builder's. */
    public MultiLayerNetwork fit(DataSet data) {
        return fit(LabelledData.classification(data));
    }

    /** Returns a new network fitted to {@code data}, for the task of its schema. */
    public final MultiLayerNetwork fit(LabelledData data) {
        MultiLayerNetwork net = init(data.schema());
        Readout.fit(net, data.rows(), svm());
        return net;
    }

    @Override
    public final Class<? extends Model> modelType() {
        return MultiLayerNetwork.class;
    }

    /**
     * The network of this kind that was fitted to MNIST, whatever the builder's settings. DL4J has no type for the
     * other {@link Pretrained} models.
     */
    @Override
    public final MultiLayerNetwork initPretrained(PretrainedType type) throws IOException {
        if (!pretrainedAvailable(type)) {
            throw new UnsupportedOperationException("there is no " + modelName() + " for " + type
                    + "; use PretrainedType.MNIST, or load one of Pretrained's " + List.of(Pretrained.values()));
        }
        return Objects.requireNonNull(getMnistModel()).load();
    }

    @Override
    public final @Nullable String pretrainedUrl(PretrainedType type) {
        Pretrained model = getMnistModel();
        return type == PretrainedType.MNIST && model != null ? model.getUrl().toString() : null;
    }

    @Override
    public final long pretrainedChecksum(PretrainedType type) {
        Pretrained model = getMnistModel();
        return type == PretrainedType.MNIST && model != null ? model.getChecksum() : 0;
    }

    /** @deprecated as it is in DL4J */
    @Deprecated
    @Override
    public final org.deeplearning4j.zoo.ModelMetaData metaData() {
        Schema schema = createDefaultSchema();
        int[] shape = Arrays.stream(schema.getInputKind().getExampleShape(schema))
                .mapToInt(Math::toIntExact)
                .toArray();
        return new org.deeplearning4j.zoo.ModelMetaData(new int[][] {shape}, 1, org.deeplearning4j.zoo.ZooType.CNN);
    }

    /** The settings that the zoo's models share. */
    public abstract static class Builder<B extends Builder<B>> {
        private int classCount = 10;
        private long seed = 1;
        private DataType dataType = DataType.FLOAT;

        Builder() {}

        /** Sets the number of classes for {@code init()}. The default is 10. */
        public B numClasses(int classCount) {
            Checks.require(classCount >= 2, "numClasses must be at least 2, but is %d", classCount);
            this.classCount = classCount;
            return (B) this;
        }

        public B seed(long seed) {
            this.seed = seed;
            return (B) this;
        }

        /** The default is FLOAT. */
        public B dataType(DataType dataType) {
            this.dataType = dataType;
            return (B) this;
        }
    }
}

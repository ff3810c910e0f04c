package io.github.randomfeatures.layer;

import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.internal.dl4j.NdArrays;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Parallel;
import io.github.randomfeatures.linalg.Precision;
import io.github.randomfeatures.random.RandomStream;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/**
 * The frozen layer sqrt(2/nOut) · ReLU(Wx + b), with W standard normal and b uniform on [−λ, λ].
 *
 * <p>It is independent of the data. It approximately preserves norms and distances, and expects inputs of about unit
 * norm, such as those of a {@link ConditioningLayer}. The weights take nIn × nOut numbers in memory and none on disk.
 * {@link Thaw} makes it trainable.
 *
 * <p>Dirksen, Genzel, Jacques and Stollenwerk, <i>The Separation Capacity of Random Neural Networks</i>, Definition 1.
 */
public final class RandomReluLayer extends RandomLayer {
    private static final long serialVersionUID = 1;
    private static final int WEIGHTS_PER_TASK = 1 << 14;

    private boolean threshold;

    private RandomReluLayer() {}

    private RandomReluLayer(Builder builder) {
        super(builder);
        threshold = builder.threshold;
    }

    /** Returns whether the activation is the step function instead of ReLU. */
    public boolean isThreshold() {
        return threshold;
    }

    /** Returns a copy of W transposed, [nIn, nOut], in DOUBLE and without the factor sqrt(2/nOut). */
    public INDArray weights() {
        try (Matrix weights = drawNeurons(Precision.DOUBLE, 1).getDenseWeights().weights()) {
            return NdArrays.toArray(weights);
        }
    }

    /** Returns a copy of b, [nOut], in DOUBLE and without the factor sqrt(2/nOut). */
    public INDArray biases() {
        double[] biases = new double[(int) nOut];
        for (int i = 0; i < biases.length; i++) {
            biases[i] = drawBias(createNeuronStream(i));
        }
        return Nd4j.createFromArray(biases);
    }

    @Override
    Thaw.DenseWeights createDenseWeights() {
        Checks.require(!threshold, "%s has the threshold activation, which has no gradient", describe());
        return createFeatureMap(Precision.DOUBLE).getDenseWeights();
    }

    @Override
    DenseReluMap createFeatureMap(Precision precision) {
        return drawNeurons(precision, Math.sqrt(2.0 / nOut));
    }

    private DenseReluMap drawNeurons(Precision precision, double scale) {
        Matrix weights = allocateWeights(precision);
        double[] biases = new double[(int) nOut];
        Parallel.forEachPartition(biases.length, numConstants() / WEIGHTS_PER_TASK, (startIndex, endIndex) -> {
            RandomStream[] streams = new RandomStream[endIndex - startIndex];
            for (int i = 0; i < streams.length; i++) {
                streams[i] = createNeuronStream(startIndex + i);
                biases[startIndex + i] = scale * drawBias(streams[i]);
            }
            double[] row = new double[streams.length];
            for (int j = 0; j < weights.getRowCount(); j++) {
                for (int i = 0; i < row.length; i++) {
                    row[i] = scale * streams[i].nextGaussian();
                }
                weights.sliceColumns(startIndex, endIndex).writeRow(j, row);
            }
        });
        return new DenseReluMap(weights, biases, threshold ? scale : 0);
    }

    @Override
    @Nullable
    Object[] getSettings() {
        return new @Nullable Object[] {getSeed(), getMaxBias(), threshold};
    }

    /** Needs {@code nOut}, the width. */
    @SuppressWarnings("unchecked") // DL4J declares build() with a free type parameter.
    public static final class Builder extends RandomLayer.Builder<Builder> {
        private boolean threshold;

        /** Replaces ReLU by the step from 0 to 1 (Remark 11). Its gradient is zero, so layers below do not learn. */
        public Builder threshold(boolean threshold) {
            this.threshold = threshold;
            return this;
        }

        @Override
        Builder self() {
            return this;
        }

        @Override
        public RandomReluLayer build() {
            Checks.require(nOut > 0, "the width (nOut) must be at least 1, but is %d", nOut);
            return new RandomReluLayer(this);
        }
    }
}

package io.github.randomfeatures.layer;

import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.linalg.Blas;
import io.github.randomfeatures.linalg.Matrices;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Parallel;
import io.github.randomfeatures.linalg.Precision;
import io.github.randomfeatures.linalg.Vectors;
import io.github.randomfeatures.random.RandomStream;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.nd4j.shade.jackson.annotation.JsonProperty;

/**
 * A {@link RandomReluLayer} whose neurons are drawn to favour some directions and columns. It is guided by labels:
 * tuning learns the directions from a first fit. Like any random layer, it saves a seed and no weights.
 *
 * <p>With g standard normal, a neuron's weights are (base · I + DᵀD) g, where D has one row for each favoured
 * direction. If the inputs are given in groups, every second neuron is sparse instead: it draws two groups, possibly
 * the same one twice, and has weights proportional to g on those and zero elsewhere.
 */
public final class GuidedReluLayer extends RandomLayer {
    private static final long serialVersionUID = 1;
    private static final int NEURONS_PER_TASK = 256;
    /** The index of the streams that select groups. The streams of weights have indices from 0. */
    private static final long GROUP_STREAMS = -1;

    @JsonProperty
    private double base;

    @JsonProperty
    private byte[] directions = {};

    @JsonProperty
    private int[] groupSizes = {};

    @JsonProperty
    private double[] groupChances = {};

    @JsonProperty
    private double groupScale;

    private GuidedReluLayer() {}

    private GuidedReluLayer(Builder builder) {
        super(builder);
        base = builder.base;
        directions = ModelFormat.pack(builder.directions);
        groupSizes = builder.groupSizes;
        groupChances = builder.groupProbabilities;
        groupScale = builder.groupScale;
    }

    @Override
    Thaw.DenseWeights createDenseWeights() {
        return createFeatureMap(Precision.DOUBLE).getDenseWeights();
    }

    @Override
    DenseReluMap createFeatureMap(Precision precision) {
        Checks.require(
                groupSizes.length == groupChances.length
                        && (groupSizes.length == 0 || Arrays.stream(groupSizes).sum() == nIn),
                "the groups of %s do not cover its %d inputs",
                describe(),
                nIn);
        int directionCount = (int) (directions.length / (nIn * Float.BYTES));
        Matrix weights = allocateWeights(precision);
        double[] biases = new double[(int) nOut];
        try (Matrix directionMatrix =
                Matrix.fromRows(Precision.DOUBLE, ModelFormat.unpack(directions, directionCount, (int) nIn))) {
            Parallel.forEachChunk(
                    biases.length,
                    NEURONS_PER_TASK,
                    (startIndex, endIndex) -> drawNeurons(
                            startIndex, directionMatrix, weights.sliceColumns(startIndex, endIndex), biases));
        }
        return new DenseReluMap(weights, biases, 0);
    }

    private void drawNeurons(int firstNeuron, Matrix directionMatrix, Matrix weights, double[] biases) {
        double scale = Math.sqrt(2.0 / nOut);
        double[][] normal = new double[weights.getColumnCount()][(int) nIn];
        for (int i = 0; i < normal.length; i++) {
            biases[firstNeuron + i] = scale * drawNeuron(firstNeuron + i, normal[i]);
        }
        try (Matrix neuronWeights = Matrix.fromRows(Precision.DOUBLE, normal);
                Matrix projections = Matrix.allocateDoubles(normal.length, directionMatrix.getRowCount())) {
            if (directionMatrix.getRowCount() > 0) {
                Blas.multiplyTransposed(neuronWeights, directionMatrix, projections);
                Blas.gemm(scale, projections, false, directionMatrix, false, scale * base, neuronWeights);
            } else {
                Blas.scale(scale * base, neuronWeights);
            }
            for (int i = 0; i < normal.length; i++) {
                if (groupSizes.length > 0 && (firstNeuron + i) % 2 == 1) {
                    neuronWeights.writeRow(i, Vectors.scale(scale, drawSparseWeights(firstNeuron + i, normal[i])));
                }
            }
            try (Matrix transposed = Matrices.transpose(neuronWeights)) {
                weights.assign(transposed);
            }
        }
    }

    private double[] drawSparseWeights(int neuron, double[] normal) {
        RandomStream stream =
                RandomStream.of(RandomStream.deriveSeed(Objects.requireNonNull(getSeed()), GROUP_STREAMS), neuron);
        int firstGroup = selectGroup(stream.nextDouble());
        int secondGroup = selectGroup(stream.nextDouble());
        double factor = firstGroup == secondGroup ? groupScale : groupScale * Math.sqrt(0.5);
        double[] weights = new double[normal.length];
        for (int group = 0, offset = 0; group < groupSizes.length; offset += groupSizes[group], group++) {
            if (group == firstGroup || group == secondGroup) {
                for (int j = offset; j < offset + groupSizes[group]; j++) {
                    weights[j] = factor * normal[j];
                }
            }
        }
        return weights;
    }

    private int selectGroup(double uniform) {
        int group = 0;
        for (double cumulativeProbability = groupChances[0];
                cumulativeProbability <= uniform && group < groupChances.length - 1; ) {
            cumulativeProbability += groupChances[++group];
        }
        return group;
    }

    @Override
    @Nullable
    Object[] getSettings() {
        return new @Nullable Object[] {getSeed(), getMaxBias(), base, directions, groupSizes, groupChances, groupScale};
    }

    /** Needs {@code nOut}, the width. With nothing else set, the layer equals a {@link RandomReluLayer}. */
    @SuppressWarnings("unchecked") // DL4J declares build() with a free type parameter.
    public static final class Builder extends RandomLayer.Builder<Builder> {
        private double base = 1;
        private double[][] directions = {};
        private int[] groupSizes = {};
        private double[] groupProbabilities = {};
        private double groupScale;

        /** Sets the base and D, whose rows have nIn entries each. */
        public Builder directions(double base, double[][] directions) {
            this.base = Checks.requireNonNegative("base", base);
            this.directions = directions.clone();
            return this;
        }

        /**
         * Makes every second neuron sparse.
         *
         * @param sizes the number of inputs in each group, in the inputs' order
         * @param relevance proportional to the probability of drawing each group
         * @param scale the factor on g for a neuron on one group; on two, it is smaller by sqrt(2)
         */
        public Builder groups(int[] sizes, double[] relevance, double scale) {
            double total = Checks.requirePositive(
                    "the groups' total relevance", Arrays.stream(relevance).sum());
            groupSizes = sizes.clone();
            groupProbabilities = Vectors.scale(1 / total, relevance);
            groupScale = Checks.requirePositive("scale", scale);
            return this;
        }

        @Override
        Builder self() {
            return this;
        }

        @Override
        public GuidedReluLayer build() {
            Checks.require(nOut > 0, "the width (nOut) must be at least 1, but is %d", nOut);
            return new GuidedReluLayer(this);
        }
    }
}

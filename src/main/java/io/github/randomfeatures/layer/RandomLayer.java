package io.github.randomfeatures.layer;

import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.MemoryBudget;
import io.github.randomfeatures.linalg.Parallel;
import io.github.randomfeatures.linalg.Precision;
import io.github.randomfeatures.random.RandomStream;
import java.util.Collection;
import java.util.Objects;
import org.deeplearning4j.nn.api.Layer;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.layers.FeedForwardLayer;
import org.deeplearning4j.optimize.api.TrainingListener;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.shade.jackson.annotation.JsonProperty;

/**
 * A layer that saves a seed instead of weights. Neuron i depends only on the seed and on i, so a wider layer extends a
 * narrower one.
 *
 * <p>Given no seed, it derives one from the network's seed and its own name and index when the network is first
 * initialised, and keeps it from then on.
 */
public abstract class RandomLayer extends FixedLayer {
    private static final long serialVersionUID = 1;
    private static final int GENERATOR = 1;
    private static final int CHECKSUM_WEIGHT_COUNT = 1024;

    private @Nullable Long seed;
    private double maxBias;

    /** The version of the algorithm that turns the seed into weights. */
    @JsonProperty
    private int generator = GENERATOR;
    /** As read from a saved model, until it has been verified or the layer is resized. */
    private @Nullable Long savedChecksum;

    /** For JSON. */
    RandomLayer() {}

    RandomLayer(Builder<?> builder) {
        super(builder);
        seed = builder.seed;
        maxBias = builder.maxBias;
    }

    /** Fills {@code weights} with the standard normal weights of one neuron, and returns its bias. */
    final double drawNeuron(long index, double[] weights) {
        RandomStream stream = createNeuronStream(index);
        double bias = drawBias(stream);
        stream.fillGaussian(weights);
        return bias;
    }

    /** Returns the stream that gives the neuron's bias first, and then its weights. */
    final RandomStream createNeuronStream(long neuron) {
        if (seed == null) {
            throw new IllegalStateException(
                    describe() + " has no seed yet; give it one, or call init() on its network");
        }
        return RandomStream.of(seed, neuron);
    }

    final double drawBias(RandomStream stream) {
        return maxBias * stream.nextDouble(-1, 1);
    }

    /** Allocates the weights of a dense layer, with one column for each neuron. */
    final Matrix allocateWeights(Precision precision) {
        MemoryBudget.require(
                (double) numConstants() * precision.getByteCount(), "the weights of " + this, "use a smaller width");
        Matrix weights = Matrix.allocate(precision, (int) nIn, (int) nOut);
        // Threads that first write to the same fresh pages, as columns do, wait for each other.
        Parallel.forEachPartition(
                weights.getRowCount(),
                weights.getByteCount() >> 22,
                (startIndex, endIndex) ->
                        weights.sliceRows(startIndex, endIndex).clear());
        return weights;
    }

    @Override
    public long numConstants() {
        return (nIn + 1) * nOut;
    }

    /** Returns null until a seed is set or the network is initialised. */
    public @Nullable Long getSeed() {
        return seed;
    }

    public void setSeed(@Nullable Long seed) {
        this.seed = seed;
        invalidateFeatureMap();
    }

    /** Returns λ. Biases are uniform on [−λ, λ]. */
    public double getMaxBias() {
        return maxBias;
    }

    public void setMaxBias(double maxBias) {
        this.maxBias = Checks.requireNonNegative("maxBias", maxBias);
        invalidateFeatureMap();
    }

    /** Returns a hash of the first and last neuron, by which a loaded model verifies that it draws the same weights. */
    @JsonProperty
    @Nullable
    Long getChecksum() {
        return savedChecksum != null ? savedChecksum : computeChecksum();
    }

    @JsonProperty
    void setChecksum(@Nullable Long checksum) {
        savedChecksum = checksum;
    }

    private @Nullable Long computeChecksum() {
        if (seed == null || getNIn() <= 0 || getNOut() <= 0) {
            return null;
        }
        long hash = getNIn();
        double[] weights = new double[(int) Math.min(getNIn(), CHECKSUM_WEIGHT_COUNT)];
        for (long neuron : new long[] {0, getNOut() - 1}) {
            hash = RandomStream.deriveSeed(hash, Double.doubleToLongBits(drawNeuron(neuron, weights)));
            for (double weight : weights) {
                hash = RandomStream.deriveSeed(hash, Double.doubleToLongBits(weight));
            }
        }
        return hash;
    }

    @Override
    public void setNIn(long inputCount) {
        invalidateChecksumOnResize(nIn, inputCount);
        super.setNIn(inputCount);
    }

    @Override
    public void setNOut(long outputCount) {
        invalidateChecksumOnResize(nOut, outputCount);
        super.setNOut(outputCount);
    }

    private void invalidateChecksumOnResize(long oldSize, long newSize) {
        if (oldSize != 0 && oldSize != newSize) {
            savedChecksum = null;
        }
    }

    @Override
    public Layer instantiate(
            NeuralNetConfiguration conf,
            @Nullable Collection<TrainingListener> listeners,
            int layerIndex,
            @Nullable INDArray parameters,
            boolean initializeParameters,
            DataType dataType) {
        Layer runtime = super.instantiate(conf, listeners, layerIndex, parameters, initializeParameters, dataType);
        Checks.require(
                generator == GENERATOR,
                "%s uses random generator %d, which this release does not have; upgrade dl4j-random-features",
                describe(),
                generator);
        if (seed == null) {
            // Editing a graph renumbers its layers, but their names stay distinct.
            setSeed(RandomStream.deriveSeed(
                    RandomStream.deriveSeed(conf.getSeed(), layerIndex), Objects.hashCode(layerName)));
        }
        Checks.require(
                savedChecksum == null || savedChecksum.equals(computeChecksum()),
                "the model is corrupt: the seed of %s does not give the weights that it was saved with",
                describe());
        savedChecksum = null;
        return runtime;
    }

    /** The settings that all random layers share. */
    public abstract static class Builder<T extends Builder<T>> extends FeedForwardLayer.Builder<T> {
        private @Nullable Long seed;
        private double maxBias = 1;

        abstract T self();

        /** Sets the seed. The default is derived from the network's seed. */
        public T seed(long seed) {
            this.seed = seed;
            return self();
        }

        /** Sets λ. Biases are uniform on [−λ, λ]. The default, 1, suits inputs of about unit norm. */
        public T maxBias(double maxBias) {
            this.maxBias = Checks.requireNonNegative("maxBias", maxBias);
            return self();
        }
    }
}

package io.github.randomfeatures.layer;

import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.linalg.FeatureMap;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Moments;
import io.github.randomfeatures.linalg.Precision;
import java.util.Arrays;
import java.util.Objects;
import java.util.stream.DoubleStream;
import org.deeplearning4j.nn.conf.layers.FeedForwardLayer;
import org.jspecify.annotations.Nullable;
import org.nd4j.shade.jackson.annotation.JsonIgnore;
import org.nd4j.shade.jackson.annotation.JsonProperty;

/**
 * Centres its input and scales it to unit RMS norm, as random layers expect. Optionally it first gives every column the
 * same variance, or projects on partly whitened principal components.
 *
 * <p>Its constants are drawn from the inputs, without labels. {@code Readout.fit} fits it, as does
 * {@link #fit(org.nd4j.linalg.api.ndarray.INDArray)}. Its constants are saved with the network, so a model needs no
 * normaliser beside it. Rows count equally, whatever their weights.
 */
public final class ConditioningLayer extends FixedLayer {
    private static final long serialVersionUID = 1;

    @JsonProperty
    private boolean standardise;

    @JsonProperty
    private int components;

    @JsonProperty
    private double @Nullable [] mean;

    @JsonProperty
    private double @Nullable [] scale;

    @JsonProperty
    private byte @Nullable [] directions;

    private ConditioningLayer() {}

    private ConditioningLayer(Builder builder) {
        super(builder);
        standardise = builder.standardise;
        components = builder.components;
    }

    @Override
    public long getNOut() {
        return components == 0 ? nIn : Math.min(components, nIn);
    }

    @Override
    @JsonIgnore
    public boolean isFitted() {
        return mean != null && mean.length == nIn;
    }

    @Override
    public void fitConstants(LayerInput input) {
        Moments moments = input.computeMoments();
        checkInputCount(moments.getMeans().length);
        double[] means = moments.getMeans();
        double[] scales = computeScales(moments);
        if (components > 0) {
            FeatureMap centring = new ConditioningMap(means, scales, null);
            directions = ModelFormat.pack(
                    PrincipalComponents.compute(input.getBlocks(), moments.getRowCount(), centring, (int) getNOut()));
        }
        setConstants(means, scales);
    }

    @Override
    boolean isStale(LayerInput input) {
        Moments moments = input.computeMoments();
        double[] means = moments.getMeans();
        double[] variances = moments.getVariances();
        double[] fittedMeans = Objects.requireNonNull(mean);
        double[] fittedScales = Objects.requireNonNull(scale);
        double[] newScales = computeScales(moments);
        double squaredMeanNorm = 0;
        double totalVariance = 0;
        boolean hasRescaledColumn = false;
        for (int column = 0; column < means.length; column++) {
            squaredMeanNorm += Math.pow((means[column] - fittedMeans[column]) * fittedScales[column], 2);
            totalVariance += variances[column] * fittedScales[column] * fittedScales[column];
            hasRescaledColumn |=
                    newScales[column] > 0 && Math.abs(Math.log10(fittedScales[column] / newScales[column])) > 1;
        }
        return hasRescaledColumn || isMisscaled(squaredMeanNorm, totalVariance);
    }

    /** Returns the requested number of principal components, or 0. */
    public int components() {
        return components;
    }

    private void setConstants(double[] means, double[] scales) {
        mean = means;
        scale = scales;
        invalidateFeatureMap();
    }

    private double[] computeScales(Moments moments) {
        Checks.require(moments.getRowCount() > 0, "there are no rows to fit %s on", describe());
        double[] variance = moments.getVariances();
        double totalVariance = Arrays.stream(variance).sum();
        Checks.require(
                Double.isFinite(totalVariance), "the input of %s is too large to square; rescale it", describe());
        Checks.require(
                (standardise ? Arrays.stream(variance) : DoubleStream.of(totalVariance))
                        .noneMatch(Moments::isUnderflow),
                "the input of %s varies by less than 1e-150, which is too little to square; rescale it",
                describe());
        long varyingCount = Arrays.stream(variance).filter(v -> v > 0).count();
        // A column that never varied has no scale of its own, so under standardisation it is ignored.
        return Arrays.stream(variance)
                .map(v -> standardise ? v * (double) varyingCount : totalVariance)
                .map(squaredNorm -> squaredNorm > 0 ? 1 / Math.sqrt(squaredNorm) : 0)
                .toArray();
    }

    @Override
    FeatureMap createFeatureMap(Precision precision) {
        Checks.require(
                scale != null && scale.length == nIn && (components > 0) == (directions != null),
                "the model is corrupt: the constants of %s do not match its size",
                describe());
        return new ConditioningMap(
                Objects.requireNonNull(mean),
                Objects.requireNonNull(scale),
                directions == null
                        ? null
                        : Matrix.fromRows(precision, ModelFormat.unpack(directions, (int) getNOut(), (int) nIn)));
    }

    @Override
    public long numConstants() {
        return nIn * (2 + (components == 0 ? 0 : getNOut()));
    }

    @Override
    @Nullable
    Object[] getSettings() {
        return new @Nullable Object[] {standardise, components, mean, scale, directions};
    }

    /** The number of outputs follows from the other settings. */
    @SuppressWarnings("unchecked") // DL4J declares build() with a free type parameter.
    public static final class Builder extends FeedForwardLayer.Builder<Builder> {
        private boolean standardise;
        private int components;

        /** Sets whether each column gets the same variance, which suits tables but not pixels. The default is false. */
        public Builder standardise(boolean standardise) {
            this.standardise = standardise;
            return this;
        }

        /**
         * Projects on this many principal components (at most nIn), each divided by the fourth root of its variance.
         * The default, 0, keeps the columns. The input may have up to 8,192 of them.
         */
        public Builder components(int components) {
            Checks.require(components >= 0, "components must not be negative, but is %d", components);
            this.components = components;
            return this;
        }

        @Override
        public ConditioningLayer build() {
            return new ConditioningLayer(this);
        }
    }
}

package io.github.randomfeatures.layer;

import io.github.randomfeatures.data.Calibration;
import io.github.randomfeatures.data.Schema;
import io.github.randomfeatures.data.TrainingRange;
import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.internal.dl4j.Network;
import io.github.randomfeatures.linalg.Vectors;
import io.github.randomfeatures.solver.Loss;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.deeplearning4j.nn.api.Layer;
import org.deeplearning4j.nn.api.Model;
import org.deeplearning4j.nn.api.ParamInitializer;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.layers.BaseOutputLayer;
import org.deeplearning4j.nn.conf.layers.LayerValidation;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.deeplearning4j.nn.params.DefaultParamInitializer;
import org.deeplearning4j.optimize.api.TrainingListener;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.activations.IActivation;
import org.nd4j.linalg.activations.impl.ActivationIdentity;
import org.nd4j.linalg.activations.impl.ActivationSoftmax;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.learning.regularization.L2Regularization;
import org.nd4j.linalg.learning.regularization.Regularization;
import org.nd4j.linalg.lossfunctions.ILossFunction;
import org.nd4j.shade.guava.collect.Iterables;
import org.nd4j.shade.jackson.annotation.JsonIgnore;
import org.nd4j.shade.jackson.annotation.JsonInclude;
import org.nd4j.shade.jackson.annotation.JsonProperty;

/**
 * A linear SVM, one class against the rest, or ridge regression. It computes one score for each class or
 * target. {@code net.output} gives these scores, or probabilities under the logistic loss or the softmax activation.
 *
 * <p>{@code net.fit} and {@code Readout.fit} minimise the same objective for each output: |w|²/2 + C Σ weightᵢ ·
 * loss(yᵢ, w·xᵢ + b). Labels are one-hot or ±1; two classes may also come as a single column. A label mask with one
 * column gives the rows' weights. Two classes have two outputs, which the solver sets to −f and f.
 */
public final class SvmOutputLayer extends BaseOutputLayer {
    private static final long serialVersionUID = 1;
    private static final IActivation IDENTITY = new ActivationIdentity();

    @JsonProperty
    private int formatVersion = ModelFormat.VERSION;

    @JsonProperty
    private @Nullable Double cost;

    @JsonProperty
    private long rows;

    private @Nullable Schema schema;
    private @Nullable Calibration calibration;

    @JsonInclude(JsonInclude.Include.NON_NULL)
    private @Nullable TrainingRange trainingRange;

    /** IDENTITY or SOFTMAX if the builder set an activation, and otherwise null. */
    @JsonProperty
    @JsonInclude(JsonInclude.Include.NON_NULL)
    private @Nullable Activation outputActivation;

    /** The number of networks that were initialised with this object. */
    private transient int networkCount;

    /** The objective before a solver first recorded its own, or null if none has. */
    private transient @Nullable Objective configuredObjective;

    private record Objective(
            ILossFunction lossFunction, @Nullable Double cost, long rowCount) {}

    private SvmOutputLayer() {}

    private SvmOutputLayer(Builder builder) {
        super(builder);
        outputActivation = activationFn instanceof ActivationSoftmax
                ? Activation.SOFTMAX
                : activationFn instanceof ActivationIdentity ? Activation.IDENTITY : null;
        Checks.require(
                activationFn == null
                        || outputActivation == Activation.IDENTITY
                        || (outputActivation != null && !builder.regression),
                "the activation of an SvmOutputLayer must be IDENTITY, or SOFTMAX for classes, but is %s",
                activationFn);
        activationFn = IDENTITY;
        lossFn = new SvmLoss(builder.loss(), builder.regression);
        cost = builder.cost;
        rows = builder.rows;
        initializeConstraints(builder);
    }

    /** Returns the last layer of {@code net}, which must be of this class. */
    public static SvmOutputLayer of(Model net) {
        return net instanceof MultiLayerNetwork sequential
                ? of(Iterables.getLast(sequential.getLayerWiseConfigurations().getConfs()))
                : of(Network.wrap(net).getOutputLayer().conf());
    }

    /** Returns the layer of {@code configuration}, which must be of this class. */
    public static SvmOutputLayer of(NeuralNetConfiguration configuration) {
        if (configuration.getLayer() instanceof SvmOutputLayer outputLayer) {
            return outputLayer;
        }
        throw Checks.createException(
                "the network must end in an SvmOutputLayer, but ends in a %s",
                configuration.getLayer().getClass().getSimpleName());
    }

    public Loss loss() {
        return ((SvmLoss) lossFn).loss;
    }

    public boolean regression() {
        return ((SvmLoss) lossFn).regression;
    }

    /** Returns C, or null if neither the builder nor a solver has set it. */
    public @Nullable Double cost() {
        return cost;
    }

    /** Returns the number of training rows in the objective, or 0 if it is not set. */
    @JsonIgnore
    public long getTrainingRowCount() {
        return rows;
    }

    /** Sets what {@code net.fit} minimises from now on. The solver records its own objective here. */
    public void setObjective(Loss loss, double cost, long rowCount) {
        configuredObjective =
                configuredObjective != null ? configuredObjective : new Objective(lossFn, this.cost, rows);
        lossFn = new SvmLoss(loss, regression());
        this.cost = Checks.requirePositive("cost", cost);
        this.rows = checkRowCount(rowCount);
    }

    /**
     * Returns the target of each row and output for {@code labels}: real targets as they are, and classes as −1 and +1.
     */
    public double[][] targets(INDArray labels) {
        return ((SvmLoss) lossFn).encodeTargets(labels, nOut);
    }

    /** Returns the names and encodings of the columns that the network was trained on, if they were saved. */
    public @Nullable Schema getSchema() {
        return schema;
    }

    public void setSchema(@Nullable Schema schema) {
        this.schema = schema;
    }

    /** Returns the function from scores to probabilities, or null if none was fitted. */
    public @Nullable Calibration getCalibration() {
        return calibration;
    }

    public void setCalibration(@Nullable Calibration calibration) {
        this.calibration = calibration;
    }

    /** Returns the values that the network was trained on, if they were recorded. */
    public @Nullable TrainingRange getTrainingRange() {
        return trainingRange;
    }

    public void setTrainingRange(@Nullable TrainingRange trainingRange) {
        this.trainingRange = trainingRange;
    }

    /** Restores the loss and the cost that the layer had before any call of {@link #setObjective}. */
    public void resetObjective() {
        if (configuredObjective != null) {
            lossFn = configuredObjective.lossFunction;
            cost = configuredObjective.cost;
            rows = configuredObjective.rowCount;
        }
    }

    /** Makes {@code net.output} give scores, whatever the loss and the builder's activation. */
    public void disableProbabilities() {
        outputActivation = Activation.IDENTITY;
    }

    /** Returns whether several networks were initialised with this object, so that fitting it would change them all. */
    @JsonIgnore
    public boolean isShared() {
        return networkCount > 1;
    }

    /** Returns the function from one row's scores to its outputs, or null for the identity. */
    @Nullable
    UnaryOperator<double[]> createOutputTransform() {
        if (regression()) {
            return trainingRange == null ? null : trainingRange::clipPredictions;
        } else if (outputActivation == Activation.SOFTMAX) {
            return SvmOutputLayer::computeSoftmax;
        } else if (outputActivation != null || loss() != Loss.LOGISTIC) {
            return null;
        }
        // Without the offsets of class weights, the largest probability is that of the predicted class. The fallback
        // normalises the sigmoids of the scores, whose logarithms are minus the logistic losses.
        return calibration != null
                ? calibration.withoutClassWeights((int) nOut)::probabilities
                : scores -> computeSoftmax(Arrays.stream(scores)
                        .map(score -> -Loss.LOGISTIC.value(1, score))
                        .toArray());
    }

    private static double[] computeSoftmax(double[] logits) {
        double maxLogit = logits[Vectors.argmax(logits)];
        double[] exponentials =
                Arrays.stream(logits).map(logit -> Math.exp(logit - maxLogit)).toArray();
        return Vectors.scale(1 / Vectors.sum(exponentials), exponentials);
    }

    @Override
    public SvmOutputLayer clone() {
        SvmOutputLayer copy = (SvmOutputLayer) super.clone();
        copy.networkCount = 0;
        return copy;
    }

    /** The loss always receives the scores. The activation of the whole network is meant for hidden layers. */
    @Override
    public IActivation getActivationFn() {
        return IDENTITY;
    }

    @Override
    public void setActivationFn(@Nullable IActivation ignored) {
        activationFn = IDENTITY;
    }

    /** If a cost is set, returns only the L2 regularisation that it implies. */
    @Override
    public @Nullable List<Regularization> getRegularizationByParam(String parameter) {
        if (cost == null) {
            return super.getRegularizationByParam(parameter);
        }
        return initializer().isWeightParam(this, parameter)
                ? List.of(new L2Regularization(1 / (cost * (double) rows)))
                : List.of();
    }

    @Override
    public ParamInitializer initializer() {
        return DefaultParamInitializer.getInstance();
    }

    @Override
    public Layer instantiate(
            NeuralNetConfiguration conf,
            @Nullable Collection<TrainingListener> listeners,
            int layerIndex,
            INDArray parameters,
            boolean initializeParameters,
            DataType dataType) {
        ModelFormat.checkVersion(formatVersion);
        networkCount++;
        LayerValidation.assertNInNOutSet("SvmOutputLayer", layerName, layerIndex, nIn, nOut);
        Checks.require(regression() || nOut > 1, "a classifier has one output for each class, so nOut cannot be 1");
        SvmOutputRuntime runtime = new SvmOutputRuntime(conf, dataType);
        runtime.setListeners(listeners);
        runtime.setIndex(layerIndex);
        runtime.setParamsViewArray(parameters);
        runtime.setParamTable(initializer().init(conf, parameters, initializeParameters));
        return runtime;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof SvmOutputLayer layer
                && super.equals(layer)
                && Objects.equals(cost, layer.cost)
                && rows == layer.rows
                && Objects.equals(schema, layer.schema)
                && Objects.equals(calibration, layer.calibration)
                && Objects.equals(trainingRange, layer.trainingRange)
                && outputActivation == layer.outputActivation;
    }

    @Override
    public int hashCode() {
        return Objects.hash(super.hashCode(), cost, rows, schema, calibration, trainingRange, outputActivation);
    }

    private static long checkRowCount(long rowCount) {
        Checks.require(rowCount > 0, "rows must be at least 1, but is %d", rowCount);
        return rowCount;
    }

    /** Needs {@code nOut}: the number of classes, or of real targets. */
    @SuppressWarnings("unchecked") // DL4J declares build() with a free type parameter.
    public static final class Builder extends BaseOutputLayer.Builder<Builder> {
        private @Nullable Loss loss;
        private boolean regression;
        private @Nullable Double cost;
        private long rows;

        /** The default is the squared hinge, and for regression the squared loss. */
        public Builder loss(Loss loss) {
            this.loss = loss;
            return this;
        }

        private Loss loss() {
            return Objects.requireNonNullElse(loss, regression ? Loss.SQUARED : Loss.SQUARED_HINGE);
        }

        /** Takes the labels as real numbers, not as classes. */
        public Builder regression(boolean regression) {
            this.regression = regression;
            return this;
        }

        /**
         * Sets C for a training set of this many rows, which under {@code net.fit} is l2 = 1/(C · rows). The network's
         * own regularisation then does not apply to this layer.
         */
        public Builder cost(double cost, long rowCount) {
            this.cost = Checks.requirePositive("cost", cost);
            this.rows = checkRowCount(rowCount);
            return this;
        }

        @Override
        public SvmOutputLayer build() {
            SvmOutputLayer layer = new SvmOutputLayer(this);
            Checks.require(layer.hasBias(), "an SvmOutputLayer always has an intercept");
            return layer;
        }
    }
}

package io.github.randomfeatures.zoo;

import io.github.randomfeatures.Progress;
import io.github.randomfeatures.data.InputKind;
import io.github.randomfeatures.data.LabelledData;
import io.github.randomfeatures.data.RowBatch;
import io.github.randomfeatures.data.RowMetadata;
import io.github.randomfeatures.data.RowSource;
import io.github.randomfeatures.data.Schema;
import io.github.randomfeatures.data.TargetEncoding;
import io.github.randomfeatures.family.convolution.ConvolutionFamily;
import io.github.randomfeatures.family.dense.DenseFamily;
import io.github.randomfeatures.family.series.SeriesFamily;
import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.io.DataSource;
import io.github.randomfeatures.linalg.MemoryBudget;
import io.github.randomfeatures.linalg.Precision;
import io.github.randomfeatures.solver.Loss;
import io.github.randomfeatures.training.LocalBackend;
import io.github.randomfeatures.training.TrainingBackend;
import io.github.randomfeatures.tuning.FitMemory;
import io.github.randomfeatures.tuning.InputScaling;
import io.github.randomfeatures.tuning.ModelFamily;
import io.github.randomfeatures.tuning.ModelSelector;
import io.github.randomfeatures.tuning.TuningOptions;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.dataset.api.iterator.DataSetIterator;

/**
 * Fits a tuned, calibrated network in one call. Settings made here are used as specified, and all others are chosen
 * from the training rows. Each setter returns a new object.
 *
 * <p>Equal rows and settings give equal models on the same number of cores. Interrupting the thread cancels a fit.
 */
public final class AutoModel {
    private @Nullable Net net;
    private List<Integer> widths = List.of();
    private List<Double> maxBiases = List.of();
    private @Nullable Scaling scaling;
    private @Nullable Integer components;
    private @Nullable Loss loss;
    private @Nullable Double cost;
    private @Nullable Double tolerance;
    private boolean balanced;
    private boolean estimate = true;
    private long seed = 1;
    private long memory = MemoryBudget.getDefaultLimit();
    private Progress progress = Progress.NONE;

    /** The model family: the layers between the input and the output layer. Each constant registers one family. */
    public enum Net {
        /** Dense random ReLU layers. */
        RELU(DenseFamily.RELU),
        /** A {@link RandomConvNet}, for images. */
        CONV(ConvolutionFamily.CONV),
        /** Its wide size: slower, and more accurate. */
        CONV_WIDE(ConvolutionFamily.CONV_WIDE),
        /** No random layer. */
        LINEAR(DenseFamily.LINEAR),
        /** A {@link RandomSeriesNet}, for time series. */
        SERIES(SeriesFamily.SERIES);

        @SuppressWarnings("ImmutableEnumChecker") // Families have no state.
        private final ModelFamily family;

        Net(ModelFamily family) {
            this.family = family;
        }

        ModelFamily getFamily() {
            return family;
        }
    }

    private AutoModel() {}

    public static AutoModel defaults() {
        return new AutoModel();
    }

    /**
     * By default images get {@link Net#CONV}, time series {@link Net#SERIES},
     * and other data the best of a linear model and a dense layer whose neurons
     * may be guided. {@link Net#RELU} with a width is the paper's layer on all columns, after centring and scaling.
     */
    public AutoModel net(Net net) {
        return copyWith(model -> model.net = net);
    }

    /** Sets the width of each random layer. A convolutional layer gets the nearest width that its filters allow. */
    public AutoModel widths(int... widths) {
        Arrays.stream(widths).forEach(width -> Checks.requirePositive("the width", width));
        return copyWith(model -> model.widths = Arrays.stream(widths).boxed().toList());
    }

    /** Sets λ, the bound on the biases: one value for all random layers, or one for each layer. */
    public AutoModel maxBiases(double... maxBiases) {
        Arrays.stream(maxBiases).forEach(maxBias -> Checks.requireNonNegative("the maximal bias", maxBias));
        return copyWith(
                model -> model.maxBiases = Arrays.stream(maxBiases).boxed().toList());
    }

    public AutoModel scaling(Scaling scaling) {
        return copyWith(model -> model.scaling = scaling);
    }

    /** Projects the input on this many principal components; 0 keeps the columns. */
    public AutoModel components(int components) {
        Checks.require(components >= 0, "components must not be negative, but is %d", components);
        return copyWith(model -> model.components = components);
    }

    public AutoModel loss(Loss loss) {
        return copyWith(model -> model.loss = loss);
    }

    /** Sets C. A cost is specific to a loss, so a classifier gets the squared hinge unless a loss is set. */
    public AutoModel cost(double cost) {
        return copyWith(model -> model.cost = Checks.requirePositive("the cost", cost));
    }

    /** Sets the relative duality gap at which the final solve stops. */
    public AutoModel tolerance(double tolerance) {
        return copyWith(model -> model.tolerance = Checks.requireFraction("the tolerance", tolerance));
    }

    /** Gives every class the same total weight. Probabilities still refer to the classes' own frequencies. */
    public AutoModel balanced(boolean balanced) {
        return copyWith(model -> model.balanced = balanced);
    }

    /** Sets whether to measure the model on held-out rows, which can take a second solve. The default is true. */
    public AutoModel estimate(boolean estimate) {
        return copyWith(model -> model.estimate = estimate);
    }

    public AutoModel seed(long seed) {
        return copyWith(model -> model.seed = seed);
    }

    /**
     * Sets the limit on the resident bytes of the whole process; the default is three quarters of the machine's or
     * container's memory. Beyond the limit, rows are streamed and features go to a temporary file.
     */
    public AutoModel memory(long bytes) {
        Checks.require(bytes > 0, "memory must be positive, but is %d", bytes);
        return copyWith(model -> model.memory = bytes);
    }

    public AutoModel progress(Progress progress) {
        return copyWith(model -> model.progress = progress);
    }

    /** Loads the rows if they take at most a quarter of the available memory, and otherwise reads them in each pass. */
    public FittedModel fit(DataSource data) {
        Schema schema = data.schema();
        ModelSelector selector = createSelector(schema);
        long availableBytes = MemoryBudget.getAvailableBytes(memory);
        Precision precision =
                schema.getInputKind().hasColumnUnits() && schema.inputs() <= DenseFamily.MAX_DOUBLE_INPUT_COUNT
                        ? Precision.DOUBLE
                        : Precision.FLOAT;
        long loadedBytes = data.bytes(precision.getDataType()) + FitMemory.estimateTargetBytes(data.rows(), schema);
        if (data.isSparse() || loadedBytes > availableBytes / 4) {
            return fitRows(selector, data.openRows(precision, availableBytes), schema, data.getMetadata());
        }
        LabelledData loaded = data.load(precision.getDataType());
        try {
            return fit(loaded);
        } finally {
            loaded.rows().getFeatures().close();
        }
    }

    public FittedModel fit(LabelledData data) {
        return fitRows(
                createSelector(data.schema()),
                RowSource.wrap(RowBatch.wrap(data.rows())),
                data.schema(),
                data.metadata());
    }

    /** Reads {@code data} several times from its start. An iterator that cannot be reset is copied into memory. */
    public FittedModel fit(DataSetIterator data, Schema schema) {
        return fitRows(createSelector(schema), RowSource.wrap(data), schema, RowMetadata.NONE);
    }

    /** Selects and fits a model on rows that any backend holds, such as that of the Spark module. */
    public FittedModel fit(TrainingBackend backend, Schema schema) {
        return fitBackend(createSelector(schema), backend);
    }

    private FittedModel fitBackend(ModelSelector selector, TrainingBackend backend) {
        return FittedModel.create(MemoryBudget.callWithLimit(memory, () -> selector.fitModel(backend)));
    }

    private FittedModel fitRows(ModelSelector selector, RowSource rows, Schema schema, RowMetadata metadata) {
        return fitBackend(
                selector,
                new LocalBackend(rows.mapBatches(schema::validateBatch), new TargetEncoding(schema), metadata));
    }

    private ModelSelector createSelector(Schema schema) {
        InputScaling inputScaling = scaling == null ? null : InputScaling.valueOf(scaling.name());
        TuningOptions options = new TuningOptions(
                widths,
                maxBiases,
                inputScaling,
                components,
                loss,
                cost,
                tolerance,
                balanced,
                estimate,
                seed,
                memory,
                progress);
        ModelFamily family = net != null
                ? net.getFamily()
                : Arrays.stream(Net.values())
                        .map(Net::getFamily)
                        .filter(candidate -> candidate.isDefaultFor(schema, options))
                        .findFirst()
                        .orElse(DenseFamily.AUTOMATIC);
        Checks.require(
                family.supportsInputKind(schema.getInputKind()),
                "the net %s needs inputs of kind %s, but the data has kind %s",
                net,
                Arrays.stream(InputKind.values())
                        .filter(family::supportsInputKind)
                        .toList(),
                schema.getInputKind());
        return new ModelSelector(family, schema, options);
    }

    private AutoModel copyWith(Consumer<AutoModel> change) {
        AutoModel copy = new AutoModel();
        copy.net = net;
        copy.widths = widths;
        copy.maxBiases = maxBiases;
        copy.scaling = scaling;
        copy.components = components;
        copy.loss = loss;
        copy.cost = cost;
        copy.tolerance = tolerance;
        copy.balanced = balanced;
        copy.estimate = estimate;
        copy.seed = seed;
        copy.memory = memory;
        copy.progress = progress;
        change.accept(copy);
        return copy;
    }
}

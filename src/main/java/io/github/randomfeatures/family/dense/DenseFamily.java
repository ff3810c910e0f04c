package io.github.randomfeatures.family.dense;

import io.github.randomfeatures.data.InputKind;
import io.github.randomfeatures.data.Schema;
import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.linalg.Precision;
import io.github.randomfeatures.pipeline.Standardisation;
import io.github.randomfeatures.tuning.Architecture;
import io.github.randomfeatures.tuning.InputScaling;
import io.github.randomfeatures.tuning.ModelFamily;
import io.github.randomfeatures.tuning.TuningOptions;
import io.github.randomfeatures.tuning.TuningSample;
import java.util.List;
import java.util.Objects;

/** Scaled columns under dense random ReLU layers, or under none. */
public enum DenseFamily implements ModelFamily {
    /** The better of a linear model and a ReLU layer whose neurons may be guided. */
    AUTOMATIC,
    /** ReLU layers with standard normal weights. */
    RELU,
    /** No random layer. */
    LINEAR;

    /** Wider tables are read and fitted in FLOAT, to save memory. */
    public static final int MAX_DOUBLE_INPUT_COUNT = 1024;

    @Override
    public boolean supportsInputKind(InputKind kind) {
        return kind != InputKind.SEQUENCE;
    }

    @Override
    public boolean isDefaultFor(Schema schema, TuningOptions options) {
        return this == AUTOMATIC;
    }

    @Override
    public void validateOptions(TuningOptions options) {
        Checks.require(
                this != LINEAR
                        || (options.widths().isEmpty() && options.maxBiases().isEmpty()),
                "a linear net has no random layer, so it takes no width or maximum bias");
        Checks.require(
                options.scaling() != InputScaling.NONE || !options.requestsComponents(),
                "principal components need centred input, so the scaling cannot be none");
    }

    @Override
    public boolean requiresSearch(Schema schema, TuningOptions options) {
        return options.cost() == null || searchesLayers(schema, options);
    }

    @Override
    public Precision getPreferredPrecision(Schema schema) {
        return this == LINEAR && schema.getInputKind().hasColumnUnits() && schema.inputs() <= MAX_DOUBLE_INPUT_COUNT
                ? Precision.DOUBLE
                : Precision.FLOAT;
    }

    @Override
    public Architecture selectArchitecture(TuningSample sample, TuningOptions options) {
        try (CandidateEvaluator evaluator = new CandidateEvaluator(sample, options)) {
            return new ArchitectureSearch(this, sample, options, evaluator).selectArchitecture();
        }
    }

    /** Returns whether the user asked for the layer of Dirksen et al. on all columns, by naming it with a width. */
    boolean isPlainRelu(TuningOptions options) {
        return this == RELU && !options.widths().isEmpty();
    }

    boolean allowsLinear(TuningOptions options) {
        return this == AUTOMATIC
                && options.widths().isEmpty()
                && options.maxBiases().isEmpty();
    }

    /** Returns the scalings to choose from, with the default first. */
    List<InputScaling> listScalings(Schema schema, TuningOptions options) {
        if (options.scaling() != null || !schema.getInputKind().hasColumnUnits()) {
            return List.of(Objects.requireNonNullElse(options.scaling(), InputScaling.COMMON));
        } else if (Standardisation.isOnlyText(schema)) {
            return List.of(options.requestsComponents() ? InputScaling.COMMON : InputScaling.NONE);
        } else if (this != LINEAR && !isPlainRelu(options)) {
            return List.of(InputScaling.STANDARD, InputScaling.COMMON, InputScaling.RANKS, InputScaling.BINS);
        } else if (options.cost() == null) {
            return List.of(InputScaling.STANDARD, InputScaling.COMMON);
        }
        return List.of(Standardisation.isDefaultForModel(schema) ? InputScaling.STANDARD : InputScaling.COMMON);
    }

    boolean searchesLayers(Schema schema, TuningOptions options) {
        boolean areLayersSpecified =
                this == LINEAR || (isPlainRelu(options) && !options.maxBiases().isEmpty());
        return !areLayersSpecified || listScalings(schema, options).size() > 1;
    }
}

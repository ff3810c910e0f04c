package io.github.randomfeatures.compare;

import io.github.randomfeatures.compare.ArmResult.Footprint;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The fitted model of one arm and one seed.
 *
 * @param predict returns one output per class or target for each row
 * @param features the feature extractor, or null for the constant model
 * @param hyperparameter the cost or learning rate that was selected on the validation rows
 * @param setting the description of that hyperparameter
 * @param cutShort whether the time budget ended the fit early
 * @param history the progress of gradient descent, or null for another fitter
 */
record TrialModel(
        Function<RowView, double[][]> predict,
        @Nullable FeatureExtractor features,
        ValidationScore validation,
        Footprint footprint,
        double hyperparameter,
        String setting,
        boolean cutShort,
        @Nullable TrainingHistory history) {}

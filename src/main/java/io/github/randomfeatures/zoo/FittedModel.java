package io.github.randomfeatures.zoo;

import io.github.randomfeatures.solver.Solution;
import io.github.randomfeatures.train.Margins;
import io.github.randomfeatures.train.Metrics;
import io.github.randomfeatures.tuning.Architecture;
import io.github.randomfeatures.tuning.SelectedModel;
import io.github.randomfeatures.validation.ValidationScheme;
import java.time.Duration;
import java.util.List;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.jspecify.annotations.Nullable;

/**
 * The result of {@link AutoModel}.
 *
 * @param network fitted on all rows; its output layer holds the schema and the calibration
 * @param solution the loss, C, and how far the fit can be from optimal
 * @param estimate null if it was switched off, or no row could be held out
 * @param margins of the training rows, or of a sample if they are many; null under regression
 * @param time from rows in memory, or from the start of streaming, to the fitted network
 * @param validation how rows were split for tuning, calibration and the estimate
 * @param warnings problems in the data or the model that the user should know of
 */
public record FittedModel(
        MultiLayerNetwork network,
        Layers layers,
        Solution solution,
        @Nullable Estimate estimate,
        @Nullable Margins margins,
        Duration time,
        ValidationScheme validation,
        List<String> warnings) {

    static FittedModel create(SelectedModel model) {
        Architecture.Summary summary = model.summary();
        Layers layers = new Layers(
                AutoModel.Net.valueOf(summary.familyName()),
                Scaling.valueOf(summary.scaling().name()),
                summary.componentCount(),
                summary.widths(),
                summary.maxBiases(),
                Neurons.valueOf(summary.neuronKind().name()));
        Estimate estimate = model.estimate() == null ? null : new Estimate(model.estimate(), model.estimateRowCount());
        return new FittedModel(
                model.network(),
                layers,
                model.solution(),
                estimate,
                model.margins(),
                model.time(),
                model.validation(),
                model.warnings());
    }

    /**
     * The layers that were given or chosen.
     *
     * @param components the number of principal components, or 0 if the columns were kept
     * @param widths the outputs of each random layer
     */
    public record Layers(
            AutoModel.Net net,
            Scaling scaling,
            int components,
            List<Integer> widths,
            List<Double> maxBiases,
            Neurons neurons) {}

    /** How the weights of the first random layer are drawn. */
    public enum Neurons {
        /** Standard normal, as in the paper. */
        PLAIN,
        /** Favouring the directions that a first fit depended on. */
        GUIDED,
        /** As guided, but every second neuron looks at only one or two columns. */
        SPARSE
    }

    /**
     * The metrics of the chosen settings on rows that were used neither for the choice nor for the measured fit.
     *
     * @param fittedRows the number of rows in the measured fit
     */
    public record Estimate(Metrics metrics, int fittedRows) {}
}

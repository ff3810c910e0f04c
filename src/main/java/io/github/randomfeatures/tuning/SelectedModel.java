package io.github.randomfeatures.tuning;

import io.github.randomfeatures.solver.Solution;
import io.github.randomfeatures.train.Margins;
import io.github.randomfeatures.train.Metrics;
import io.github.randomfeatures.validation.ValidationScheme;
import java.time.Duration;
import java.util.List;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.jspecify.annotations.Nullable;

/**
 * The result of a {@link ModelSelector}; {@code zoo.FittedModel} documents the components.
 *
 * @param estimate the metrics on the held-out rows, or null
 * @param estimateRowCount the number of rows in the fit that {@code estimate} measures
 */
public record SelectedModel(
        MultiLayerNetwork network,
        Architecture.Summary summary,
        Solution solution,
        ValidationScheme validation,
        @Nullable Metrics estimate,
        int estimateRowCount,
        @Nullable Margins margins,
        Duration time,
        List<String> warnings) {
    SelectedModel withNetwork(MultiLayerNetwork newNetwork) {
        return new SelectedModel(
                newNetwork, summary, solution, validation, estimate, estimateRowCount, margins, time, warnings);
    }
}

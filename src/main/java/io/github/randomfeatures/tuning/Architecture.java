package io.github.randomfeatures.tuning;

import io.github.randomfeatures.pipeline.FeaturePipeline;
import io.github.randomfeatures.solver.Svm;
import java.util.BitSet;
import java.util.List;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.jspecify.annotations.Nullable;

/**
 * The layers that a {@link ModelFamily} has chosen.
 *
 * @param network an initialised network of frozen layers under an unfitted output layer
 * @param solverSettings the family's defaults, which the user's options override
 * @param searchesCost false if the cost in {@code solverSettings} is to be used unless the user sets one
 * @param initialCost the cost of ridge regression at which to start the search, or null
 * @param labelGuidedRows the sample rows whose labels have influenced the layers, and which therefore cannot validate
 */
public record Architecture(
        MultiLayerNetwork network,
        Summary summary,
        Svm solverSettings,
        boolean searchesCost,
        @Nullable Double initialCost,
        BitSet labelGuidedRows) {

    /** The constants of {@code zoo.FittedModel.Neurons}, which documents them. */
    public enum NeuronKind {
        PLAIN,
        GUIDED,
        SPARSE
    }

    /**
     * What the user is told about the layers.
     *
     * @param familyName the name of a constant of {@code zoo.AutoModel.Net}
     */
    public record Summary(
            String familyName,
            InputScaling scaling,
            int componentCount,
            List<Integer> widths,
            List<Double> maxBiases,
            NeuronKind neuronKind) {}

    public FeaturePipeline getPipeline() {
        return FeaturePipeline.extractLeading(network);
    }

    /** Returns whether the layers include no random layer. */
    public boolean isLinear() {
        return summary.widths().isEmpty();
    }
}

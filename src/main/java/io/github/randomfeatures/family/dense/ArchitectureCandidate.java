package io.github.randomfeatures.family.dense;

import io.github.randomfeatures.layer.FixedLayer;
import io.github.randomfeatures.layer.RandomReluLayer;
import io.github.randomfeatures.layer.ReluStack;
import io.github.randomfeatures.pipeline.FeaturePipeline;
import io.github.randomfeatures.tuning.Architecture;
import io.github.randomfeatures.tuning.Architecture.NeuronKind;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The layers of a dense network below its output layer.
 *
 * @param widths the width of each random layer; empty for a linear model
 * @param maxBiases one for each random layer
 * @param guide the distribution of the first random layer's weights, or null for the standard normal
 */
record ArchitectureCandidate(
        InputStage stage,
        List<Integer> widths,
        List<Double> maxBiases,
        @Nullable GradientOuterProduct guide) {
    static ArchitectureCandidate createLinear(InputStage stage) {
        return new ArchitectureCandidate(stage, List.of(), List.of(), null);
    }

    ArchitectureCandidate withStage(InputStage newStage) {
        return new ArchitectureCandidate(newStage, widths, maxBiases, guide);
    }

    ArchitectureCandidate withGuide(GradientOuterProduct newGuide) {
        return new ArchitectureCandidate(stage, widths, maxBiases, newGuide);
    }

    ArchitectureCandidate withWidths(List<Integer> newWidths) {
        return new ArchitectureCandidate(stage, newWidths, maxBiases, guide);
    }

    ArchitectureCandidate withMaxBiases(List<Double> newMaxBiases) {
        return new ArchitectureCandidate(stage, widths, newMaxBiases, guide);
    }

    boolean isLinear() {
        return widths.isEmpty();
    }

    Architecture.Summary getSummary() {
        NeuronKind neuronKind =
                guide == null ? NeuronKind.PLAIN : guide.groups() == null ? NeuronKind.GUIDED : NeuronKind.SPARSE;
        int componentCount = stage.componentCount() == 0 ? 0 : stage.getOutputCount();
        return new Architecture.Summary(
                (isLinear() ? DenseFamily.LINEAR : DenseFamily.RELU).name(),
                stage.scaling(),
                componentCount,
                widths,
                maxBiases,
                neuronKind);
    }

    /** Returns the random layers alone, which take the output of the input stage. */
    FeaturePipeline createRandomPipeline(long seed) {
        List<FixedLayer> layers = new ReluStack(widths, maxBiases)
                .createLayers(
                        stage.getOutputCount(),
                        seed,
                        layerIndex -> layerIndex == 0 && guide != null
                                ? guide.createBuilder()
                                : new RandomReluLayer.Builder());
        return new FeaturePipeline(layers, stage.getOutputCount());
    }

    FeaturePipeline createPipeline(long seed) {
        return new FeaturePipeline(
                Stream.concat(stage.getLayers().stream(), createRandomPipeline(seed).layers().stream())
                        .toList(),
                stage.inputCount());
    }
}

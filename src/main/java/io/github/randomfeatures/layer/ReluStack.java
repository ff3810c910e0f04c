package io.github.randomfeatures.layer;

import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.random.RandomStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.IntFunction;

/**
 * The sizes of random ReLU layers that feed one another, from which each seed draws one set of layers.
 *
 * @param maxBiases λ for each layer. A single one stands for all, and none for 1
 */
public record ReluStack(List<Integer> widths, List<Double> maxBiases) {
    public ReluStack {
        widths.forEach(width -> Checks.requirePositive("the width", width));
        maxBiases.forEach(maxBias -> Checks.requireNonNegative("the maximal bias", maxBias));
        checkCounts(widths.size(), maxBiases.size());
        widths = List.copyOf(widths);
        maxBiases = maxBiases.size() > 1
                ? List.copyOf(maxBiases)
                : Collections.nCopies(widths.size(), maxBiases.isEmpty() ? 1 : maxBiases.get(0));
    }

    /** Rejects a number of maximum biases that is neither 1 nor the number of widths. */
    public static void checkCounts(int widths, int maxBiases) {
        Checks.require(
                maxBiases <= 1 || maxBiases == widths,
                "there are %d maximal biases for %d widths; give one, or one for each layer",
                maxBiases,
                widths);
    }

    public static ReluStack create(int[] widths, double... maxBiases) {
        return new ReluStack(
                Arrays.stream(widths).boxed().toList(),
                Arrays.stream(maxBiases).boxed().toList());
    }

    public ReluStack withLastWidth(int width) {
        List<Integer> newWidths = new ArrayList<>(widths);
        newWidths.set(newWidths.size() - 1, width);
        return new ReluStack(newWidths, maxBiases);
    }

    /** Returns {@link RandomReluLayer}s for rows of {@code inputCount} values. */
    public List<FixedLayer> createLayers(int inputCount, long seed) {
        return createLayers(inputCount, seed, layer -> new RandomReluLayer.Builder());
    }

    /** @param builderFactory returns a new builder for the layer at each index */
    public List<FixedLayer> createLayers(
            int inputCount, long seed, IntFunction<RandomLayer.Builder<?>> builderFactory) {
        List<FixedLayer> layers = new ArrayList<>();
        for (int i = 0; i < widths.size(); i++) {
            RandomLayer.Builder<?> builder = builderFactory.apply(i);
            builder.seed(RandomStream.deriveSeed(seed, i))
                    .maxBias(maxBiases.get(i))
                    .nIn(i == 0 ? inputCount : widths.get(i - 1))
                    .nOut(widths.get(i));
            layers.add(builder.build());
        }
        return layers;
    }
}

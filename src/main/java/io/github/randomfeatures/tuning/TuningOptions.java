package io.github.randomfeatures.tuning;

import io.github.randomfeatures.Progress;
import io.github.randomfeatures.solver.Loss;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The user's settings, as {@code AutoModel} documents them. A null value or an empty list is chosen from the data.
 *
 * @param memoryLimit the bytes that the whole process may have resident
 */
public record TuningOptions(
        List<Integer> widths,
        List<Double> maxBiases,
        @Nullable InputScaling scaling,
        @Nullable Integer componentCount,
        @Nullable Loss loss,
        @Nullable Double cost,
        @Nullable Double tolerance,
        boolean isBalanced,
        boolean computesEstimate,
        long seed,
        long memoryLimit,
        Progress progress) {

    public boolean requestsComponents() {
        return componentCount != null && componentCount > 0;
    }

    /** Returns whether a setting applies only to dense layers: a second width, a scaling or principal components. */
    public boolean requiresDenseLayers() {
        return widths.size() > 1 || (scaling != null && scaling != InputScaling.NONE) || requestsComponents();
    }
}

package io.github.randomfeatures.tuning;

import io.github.randomfeatures.internal.Checks;
import java.util.function.DoubleFunction;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/**
 * Searches for the cost C by multiplying or dividing it by 4 for as long as the validation loss falls.
 *
 * @param isAscendingFirst whether to try a larger cost before a smaller one
 */
public record CostSearch(double initialCost, double maxCost, boolean isAscendingFirst) {
    /** The limit on C times the features' mean squared norm. Beyond it, FLOAT rounding errors outweigh the penalty. */
    public static final double MAX_RELATIVE_COST = 1024;

    private static final double STEP_FACTOR = 4;
    private static final int MAX_STEP_COUNT = 12;

    /** A step must lower the loss by this fraction, so that a plateau ends the search. */
    private static final double MIN_GAIN = 0.002;

    /** A step that lowers the loss by less than this fraction is the last. */
    private static final double MIN_CONTINUING_GAIN = 0.008;

    /**
     * Returns the fit with the lowest loss.
     *
     * @param fitAtCost returns the fit at a cost, or null if that cost cannot be solved
     */
    public <T> T selectBestFit(DoubleFunction<@Nullable T> fitAtCost, ToDoubleFunction<T> lossFunction) {
        double cost = Math.min(initialCost, maxCost);
        T bestFit = fitAtCost.apply(cost);
        for (int step = 0; bestFit == null; step++) {
            Checks.require(step < MAX_STEP_COUNT, "the features cannot be fitted at any cost; rescale the input");
            cost /= STEP_FACTOR * STEP_FACTOR;
            bestFit = fitAtCost.apply(cost);
        }
        double minLoss = lossFunction.applyAsDouble(bestFit);
        double factor = isAscendingFirst ? STEP_FACTOR : 1 / STEP_FACTOR;
        for (int step = 0; step < MAX_STEP_COUNT; step++) {
            T fit = cost * factor <= maxCost ? fitAtCost.apply(cost * factor) : null;
            double gain = fit == null ? -1 : 1 - lossFunction.applyAsDouble(fit) / minLoss;
            if (fit != null && gain > MIN_GAIN) {
                bestFit = fit;
                minLoss *= 1 - gain;
                cost *= factor;
                if (gain < MIN_CONTINUING_GAIN) {
                    break;
                }
            } else if (step == 0 && gain < 0) {
                factor = 1 / factor;
            } else {
                break;
            }
        }
        return bestFit;
    }
}

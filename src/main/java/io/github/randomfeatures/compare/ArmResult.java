package io.github.randomfeatures.compare;

import io.github.randomfeatures.geometry.Estimate;
import io.github.randomfeatures.geometry.Separability;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The results of one arm. Scores are accuracies or RMSEs. Times are in seconds on one core, are averaged over the
 * seeds, and exclude the conditioning that all arms share.
 *
 * @param family the name shared by arms that differ only in width
 * @param width the width of the hidden layers, or 0 if the arm is not part of a width series
 * @param score the test score, with a 95% interval for the sampling of the test rows and the seeds
 * @param advantage the paired difference from the best random arm, positive if this arm is better; null for that arm,
 *     or if there is none
 * @param validationScore the mean over the seeds, by which the best arms are selected
 * @param fitSeconds the fit time including the hyperparameter search; for gradient descent, the time of the first seed,
 *     which alone searches for a learning rate
 * @param predictSeconds the time to predict all test rows
 * @param layers the class separation of each layer on a sample of the training rows, for the first seed; empty for
 *     regression
 * @param byRows the first seed's test score against the number of training rows
 * @param bySeconds the first seed's best validation score so far against the elapsed time
 */
public record ArmResult(
        String name,
        Arm.Kind kind,
        String family,
        int width,
        Estimate score,
        @Nullable Estimate advantage,
        double validationScore,
        List<Seed> seeds,
        double fitSeconds,
        double predictSeconds,
        Footprint footprint,
        List<LayerSeparation> layers,
        List<Point> byRows,
        List<Point> bySeconds) {
    /**
     * The result of one seed.
     *
     * @param setting the hyperparameter that was selected on the validation rows
     * @param cutShort whether the time budget ended the fit early
     */
    public record Seed(long seed, double score, String setting, boolean cutShort) {}

    /**
     * Memory use, computed from array sizes rather than measured.
     *
     * @param modelBytes the size of all weights that prediction needs, including frozen ones
     * @param fitBytes {@code modelBytes} plus the size of the training features or of the optimiser state
     */
    public record Footprint(long trainedParameters, long modelBytes, long fitBytes) {
        static Footprint countFloatBytes(long trainedParameterCount, long weightCount, long workingValueCount) {
            return new Footprint(
                    trainedParameterCount, Float.BYTES * weightCount, Float.BYTES * (weightCount + workingValueCount));
        }
    }

    /**
     * The class separation at one layer. Distances are divided by the radius about the centroid.
     *
     * @param deltaOverRadius the minimum distance between rows of different classes
     * @param marginOverRadius a certified lower bound on the minimum one-vs-rest margin
     */
    public record LayerSeparation(
            String layer,
            int rows,
            int width,
            double deltaOverRadius,
            double marginOverRadius,
            Separability.Verdict verdict) {}

    public record Point(double x, double score) {}

    /** Returns the last layer's margin divided by its radius, or NaN if no layer was measured. */
    public double getLastLayerMargin() {
        return layers.isEmpty() ? Double.NaN : layers.get(layers.size() - 1).marginOverRadius();
    }

    public boolean wasCutShort() {
        return seeds.stream().anyMatch(Seed::cutShort);
    }
}

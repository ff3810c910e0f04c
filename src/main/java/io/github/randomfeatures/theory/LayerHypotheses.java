package io.github.randomfeatures.theory;

import io.github.randomfeatures.geometry.ClosestPair;
import io.github.randomfeatures.geometry.MeanWidth;
import io.github.randomfeatures.geometry.Radius;
import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.internal.Formats;
import io.github.randomfeatures.internal.dl4j.NdArrays;
import io.github.randomfeatures.layer.RandomReluLayer;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalDouble;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;

/**
 * Checks the hypotheses of the single-layer results of Dirksen et al. for one layer and two classes.
 *
 * <p>The paper does not specify its absolute constants. They are set to 1 here, unless a method states otherwise, so a
 * successful check is not a guarantee. Each {@code find} method returns a description of every violated condition.
 */
public final class LayerHypotheses {
    private static final int DRAW_COUNT = 256;

    /** Prevents rounding errors from violating λ ≥ R when λ = 1 and the rows are scaled to unit norm. */
    private static final double RELATIVE_TOLERANCE = 1e-9;

    private final double maxBias;
    private final long width;
    private final double eta;
    private final double radius;
    private final double delta;
    private final double pairCount;

    /** w(X⁻ ∪ X⁺). */
    private final double unionMeanWidth;

    /** sqrt(w²(X⁻) + w²(X⁺)). */
    private final double classMeanWidth;

    private LayerHypotheses(RandomReluLayer layer, DataSet data, double eta, long seed) {
        int[][] classRows = RowMatrices.findRowIndicesByClass(data);
        INDArray features = data.getFeatures();
        this.eta = eta;
        maxBias = layer.getMaxBias();
        width = layer.getNOut();
        radius = Radius.aboutOrigin(features);
        delta = ClosestPair.of(data).distance();
        pairCount = (double) classRows[0].length * classRows[1].length;
        unionMeanWidth = MeanWidth.estimate(features, DRAW_COUNT, seed).value();
        classMeanWidth = Math.hypot(
                estimateMeanWidth(features, classRows[0], seed), estimateMeanWidth(features, classRows[1], seed));
    }

    /**
     * Measures the radius, δ and mean widths that the hypotheses depend on.
     *
     * @param data the input rows of {@code layer}, with two classes
     * @param eta the probability with which a result may fail
     * @param seed the seed of the mean width estimates
     */
    public static LayerHypotheses measure(RandomReluLayer layer, DataSet data, double eta, long seed) {
        ClassFeatures.requireRelu(layer);
        return new LayerHypotheses(layer, data, Checks.requireFraction("eta", eta), seed);
    }

    /**
     * Checks that some ε ≤ λ²/e satisfies Theorem 19. Its conditions are weakest at ε = λ²/e, where they reduce to
     * λ ≥ R and a minimum width.
     */
    public List<String> findTheorem19Violations() {
        return findViolations(false, "R", radius, Math.E * Math.E * computeWidthFactor(Math.log(2 / eta)));
    }

    /** Returns the minimum ε that satisfies the hypotheses of Theorem 19, or empty if there is none. */
    public OptionalDouble computeTheorem19Epsilon() {
        if (!findTheorem19Violations().isEmpty()) {
            return OptionalDouble.empty();
        }
        // λ ≥ R sqrt(log(λ²/ε)) and eq. 29, each solved for ε/λ². The failure probability gives u² = log(2/η).
        double biasLimit = Math.exp(-Math.pow(maxBias / radius, 2));
        double widthLimit = Math.sqrt(computeWidthFactor(Math.log(2 / eta)) / width);
        return OptionalDouble.of(maxBias * maxBias * Math.max(biasLimit, widthLimit));
    }

    /**
     * Checks Corollary 20 with C = sqrt(3/2). No smaller constant is valid, because E‖Φx‖² = ‖x‖² + λ²/3 must not
     * exceed λ².
     */
    public List<String> findCorollary20Violations() {
        double minWidth = Math.pow(unionMeanWidth / maxBias, 2) + Math.log(Math.E / eta);
        return findViolations(false, "sqrt(3/2) R", Math.sqrt(1.5) * radius, minWidth);
    }

    public List<String> findCorollary21Violations() {
        double minMaxBias = Math.max(Math.E * delta, radius * Math.sqrt(Math.max(1, Math.log(maxBias / delta))));
        double minWidth = Math.pow(maxBias / delta, 4) * computeWidthFactor(Math.log(Math.E / eta));
        return findViolations(true, "max(eδ, R sqrt(log(λ/δ)))", minMaxBias, minWidth);
    }

    public List<String> findTheorem26Violations() {
        return findViolations(true, "R", radius, maxBias / delta * Math.log(2 * pairCount / eta));
    }

    /** Returns (w²(X⁻) + w²(X⁺)) / λ² + {@code confidenceTerm}. */
    private double computeWidthFactor(double confidenceTerm) {
        return Math.pow(classMeanWidth / maxBias, 2) + confidenceTerm;
    }

    /** The minimum values are undefined for λ = 0 and, if {@code requiresDelta}, for δ = 0. */
    private List<String> findViolations(boolean requiresDelta, String biasFormula, double minMaxBias, double minWidth) {
        if (requiresDelta && delta == 0) {
            return List.of("δ must be positive, but is 0");
        }
        if (maxBias == 0) {
            return List.of("λ must be positive, but is 0");
        }
        List<String> violations = new ArrayList<>();
        if (maxBias < minMaxBias * (1 - RELATIVE_TOLERANCE)) {
            violations.add(Formats.format(
                    "λ must be at least %s = %s, but is %s",
                    biasFormula, Formats.formatUpperBound(Math.min(minMaxBias, Double.MAX_VALUE), 4), maxBias));
        }
        if ((double) width < minWidth) {
            violations.add(Formats.format("the width must be at least %,.0f, but is %,d", Math.ceil(minWidth), width));
        }
        return violations;
    }

    private static double estimateMeanWidth(INDArray features, int[] rowIndices, long seed) {
        try (INDArray rows = NdArrays.selectRows(features, rowIndices)) {
            return MeanWidth.estimate(rows, DRAW_COUNT, seed).value();
        }
    }
}

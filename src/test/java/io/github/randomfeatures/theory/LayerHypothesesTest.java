package io.github.randomfeatures.theory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.github.randomfeatures.data.Labels;
import io.github.randomfeatures.layer.RandomReluLayer;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.DoubleRange;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;

class LayerHypothesesTest {
    private static final double ETA = 0.1;

    /** R = 2 and δ = 1. Each class is a single point, so its mean width is exactly 0. */
    private static final DataSet TWO_POINTS = createCollinearData(1, 2);

    @Test
    void requiresMaxBiasOfAtLeastRadius() {
        LayerHypotheses hypotheses = measureHypotheses(TWO_POINTS, 1_000, 1.5);
        assertThat(hypotheses.findTheorem19Violations()).containsExactly("λ must be at least R = 2.000, but is 1.5");
        assertThat(hypotheses.findTheorem26Violations()).containsExactly("λ must be at least R = 2.000, but is 1.5");
        assertThat(hypotheses.computeTheorem19Epsilon()).isEmpty();
        assertThat(measureHypotheses(TWO_POINTS, 1_000, 2).findTheorem19Violations())
                .isEmpty();
    }

    @Test
    void requiresMinWidthOfEachResult() {
        // At λ = 4: e² log 20 = 22.1, 1/(32π) + log 10e = 3.3, 4⁴ log 10e = 845.5, and 4 log 20 = 11.98.
        LayerHypotheses narrow = measureHypotheses(TWO_POINTS, 3, 4);
        assertThat(narrow.findTheorem19Violations()).containsExactly("the width must be at least 23, but is 3");
        assertThat(narrow.findCorollary20Violations()).containsExactly("the width must be at least 4, but is 3");
        assertThat(narrow.findCorollary21Violations()).containsExactly("the width must be at least 846, but is 3");
        assertThat(narrow.findTheorem26Violations()).containsExactly("the width must be at least 12, but is 3");
        assertThat(measureHypotheses(TWO_POINTS, 846, 4).findCorollary21Violations())
                .isEmpty();
    }

    @Test
    void requiresBothMaxBiasConditionsOfCorollary21() {
        assertThat(measureHypotheses(TWO_POINTS, 1_000, 2.5).findCorollary21Violations())
                .singleElement()
                .asString()
                .endsWith("= 2.719, but is 2.5");
        // R = 10 and δ = 1, so R sqrt(log(λ/δ)) = 15.764 at λ = 12.
        assertThat(measureHypotheses(createCollinearData(9, 10), 100_000, 12).findCorollary21Violations())
                .singleElement()
                .asString()
                .endsWith("= 15.77, but is 12.0");
    }

    @Test
    void rejectsMaxBiasAtWhichCorollary20IsFalse() {
        RandomReluLayer layer = ReferenceLayers.createReluLayer(1, 20_000, 2.2, 1);
        assertThat(DistancePreservation.measure(layer, TWO_POINTS).featureRadius())
                .isGreaterThan(2.2);
        assertThat(LayerHypotheses.measure(layer, TWO_POINTS, ETA, 1).findCorollary20Violations())
                .containsExactly("λ must be at least sqrt(3/2) R = 2.450, but is 2.2");
    }

    /** Evaluates the inequalities of Theorem 19 as the paper states them. */
    @Property(tries = 40, seed = "1")
    void returnsSmallestAdmissibleEpsilon(
            @ForAll @DoubleRange(min = 2.01, max = 10) double maxBias,
            @ForAll @IntRange(min = 23, max = 100_000) int width) {
        double epsilon = measureHypotheses(TWO_POINTS, width, maxBias)
                .computeTheorem19Epsilon()
                .orElseThrow();
        double minMaxBias = 2 * Math.sqrt(Math.log(maxBias * maxBias / epsilon));
        double minWidth = Math.pow(maxBias, 4) * Math.log(2 / ETA) / (epsilon * epsilon);
        assertThat(epsilon).isLessThanOrEqualTo(maxBias * maxBias / Math.E);
        assertThat(Math.max(minMaxBias / maxBias, minWidth / width)).isCloseTo(1, within(1e-9));
    }

    @Test
    void includesMeanWidthsOfBothClasses() {
        // Each class spans a segment of length 6, so w²(X⁻) + w²(X⁺) = 36/π. A large η keeps the other term small.
        RandomReluLayer layer = ReferenceLayers.createReluLayer(1, 10, 4, 1);
        assertThat(LayerHypotheses.measure(layer, createCollinearData(-4, -2, 2, 4), 0.9, 1)
                        .findTheorem19Violations())
                .containsExactly("the width must be at least 12, but is 10");
    }

    @Test
    void reportsZeroDeltaAndZeroMaxBias() {
        LayerHypotheses conflicting = measureHypotheses(createCollinearData(0, 0), 100, 1);
        assertThat(conflicting.findCorollary21Violations()).containsExactly("δ must be positive, but is 0");
        assertThat(conflicting.findTheorem26Violations()).containsExactly("δ must be positive, but is 0");
        assertThat(conflicting.computeTheorem19Epsilon().orElseThrow()).isCloseTo(0.17308, withinPercentage(0.01));
        assertThat(measureHypotheses(TWO_POINTS, 100, 0).findTheorem19Violations())
                .containsExactly("λ must be positive, but is 0");
    }

    @Test
    void rejectsThresholdActivation() {
        RandomReluLayer layer =
                new RandomReluLayer.Builder().threshold(true).nIn(1).nOut(8).build();
        assertThatThrownBy(() -> LayerHypotheses.measure(layer, TWO_POINTS, ETA, 1))
                .hasMessageContaining("threshold");
    }

    private static LayerHypotheses measureHypotheses(DataSet data, int width, double maxBias) {
        return LayerHypotheses.measure(ReferenceLayers.createReluLayer(1, width, maxBias, 1), data, ETA, 1);
    }

    /** Returns one-dimensional rows whose classes alternate between 0 and 1. */
    private static DataSet createCollinearData(double... values) {
        int[] classes = IntStream.range(0, values.length).map(i -> i % 2).toArray();
        return new DataSet(
                Nd4j.createFromArray(values).reshape(values.length, 1), Labels.oneHot(classes, 2, DataType.DOUBLE));
    }
}

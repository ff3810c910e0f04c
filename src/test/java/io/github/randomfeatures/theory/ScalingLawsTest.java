package io.github.randomfeatures.theory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.github.randomfeatures.data.Synthetic;
import io.github.randomfeatures.geometry.ClosestPair;
import io.github.randomfeatures.theory.ScalingLaws.Complexity;
import io.github.randomfeatures.theory.ScalingLaws.Sizes;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.DoubleRange;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.dataset.DataSet;

class ScalingLawsTest {
    private final ScalingLaws laws = ScalingLaws.forFailureRate(0.1);

    /** The expected values come from a separate transcription of the theorems into Python. */
    @Test
    void matchesReferenceValues() {
        Complexity negative = new Complexity(30, 2, 0.3, 3);
        Complexity positive = new Complexity(20, 1.5, 0.2, 3);
        assertSizes(laws.finiteSets(0.5, 30, 20), 1.432736, 4.630359, 2.328960, 5113.855119, -5112.942790);
        assertSizes(laws.balls(0.5, 30, 20, 0.1, 9), 1.432736, 4.632472, 2.368307, 6256.347406, -6255.435077);
        assertSizes(
                laws.computeGeneralSetSizes(0.5, negative, positive),
                1.432736,
                4.752299,
                2.521873,
                14482.811362,
                -14481.899033);
        assertSizes(
                laws.computeMutualComplexitySizes(0.5, 2, negative, positive),
                2.554089,
                6.640685,
                3.471962,
                954220.988651,
                -954219.593591);
    }

    @Property(tries = 50, seed = "1")
    void returnsLargerFiniteSizesForSmallerDelta(@ForAll @DoubleRange(min = 0.01, max = 0.5) double delta) {
        Sizes far = laws.finiteSets(delta, 100, 100);
        Sizes near = laws.finiteSets(delta / 1e6, 100, 100);
        assertThat(near.log10Width()).isGreaterThan(far.log10Width() + 48);
        assertThat(near.log10SecondWidth()).isFinite().isGreaterThan(far.log10SecondWidth());
        assertThat(near.log10Margin()).isFinite().isLessThan(far.log10Margin());
    }

    @Test
    void appliesConstants() {
        Sizes defaultSizes = laws.finiteSets(0.5, 30, 20);
        assertThat(new ScalingLaws(0.1, 1, 1, 0.01).finiteSets(0.5, 30, 20).log10Margin())
                .isCloseTo(defaultSizes.log10Margin() - 2, within(1e-9));
        assertThat(new ScalingLaws(0.1, 1, 2, 1).finiteSets(0.5, 30, 20).log10SecondWidth()
                        / defaultSizes.log10SecondWidth())
                .isCloseTo(2, within(1e-3));
        double lambda = new ScalingLaws(0.1, 3, 1, 1).maxBias(0.5);
        assertThat(lambda).isCloseTo(3 * Math.sqrt(Math.log(Math.E * lambda / 0.5)), within(1e-12));
    }

    @Test
    void scalesDataAndSelectsClassOrder() {
        DataSet data = Synthetic.ballInSphere(5, 0.05).sample(200, 1);
        double delta = ClosestPair.of(data).distance();
        data.getFeatures().muli(1000);
        TheoremSizes sizes = TheoremSizes.of(data, laws, 1);
        assertThat(sizes.delta()).isCloseTo(delta, within(1e-12));
        assertThat(sizes.finiteSets().log10Width())
                .isCloseTo(laws.finiteSets(delta, 100, 100).log10Width(), within(1e-9));
        assertThat(sizes.mutual().log10SecondWidth())
                .as("Figure 6: the sphere's size does not enter Theorem 10's exponent")
                .isLessThan(sizes.generalSets().log10SecondWidth());
        assertThat(TheoremSizes.of(
                                new DataSet(data.getFeatures(), data.getLabels().rsub(1)), laws, 1)
                        .mutual()
                        .log10SecondWidth())
                .isCloseTo(sizes.mutual().log10SecondWidth(), within(1e-6));
    }

    @Test
    void rejectsZeroDelta() {
        assertThatThrownBy(() -> laws.finiteSets(0, 3, 3)).hasMessageContaining("δ must be positive");
    }

    private static void assertSizes(Sizes sizes, double... expected) {
        assertThat(new double[] {
                    sizes.maxBias(),
                    sizes.log10Width(),
                    sizes.log10SecondMaxBias(),
                    sizes.log10SecondWidth(),
                    sizes.log10Margin()
                })
                .containsExactly(expected, within(1e-6));
    }
}

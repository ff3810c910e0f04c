package io.github.randomfeatures.geometry;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.github.randomfeatures.data.Synthetic;
import io.github.randomfeatures.geometry.Separability.Separable;
import io.github.randomfeatures.random.RandomStream;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.dataset.DataSet;

class RandomHyperplanesTest {
    private static final DataSet TWO_POINTS = SampleData.createDataSet(new double[][] {{0.1, 0.2}, {0.4, 0.6}}, 0, 1);
    private static final DataSet RECTANGLE =
            SampleData.createDataSet(new double[][] {{1, 0}, {1, 3}, {5, 0}, {5, 3}}, 0, 0, 1, 1);

    @Test
    void matchesReferenceForTwoPoints() {
        double expectedAtZero = 0.5 / (2 * 10 * Math.sqrt(2 * Math.PI));
        double expectedAtDistance = 0.00424535 * 0.5 / 10;
        assertThat(RandomHyperplanes.computeTwoPointProbability(0.5, 0, 10)).isCloseTo(expectedAtZero, within(1e-15));
        assertThat(RandomHyperplanes.computeTwoPointProbability(0.5, 0.5, 10))
                .isCloseTo(expectedAtDistance, within(5e-9 * 0.5 / 10));
        assertEstimateMatches(
                RandomHyperplanes.gaussian(10).separationChance(TWO_POINTS, 0, 20_000, 1), expectedAtZero);
        assertEstimateMatches(
                RandomHyperplanes.gaussian(10).separationChance(TWO_POINTS, 0.5, 100_000, 1), expectedAtDistance);
        // The mean positive part of a cosine is 1/π.
        assertEstimateMatches(RandomHyperplanes.unit(2).separationChance(TWO_POINTS, 0, 20_000, 1), 0.5 / Math.PI / 4);
    }

    @Test
    void matchesDirectSamplingForSmallMaxBias() {
        RandomStream random = RandomStream.of(5);
        int trialCount = 20_000;
        double successCount = 0;
        for (int i = 0; i < trialCount; i++) {
            Hyperplane hyperplane = Hyperplane.of(random.fillGaussian(new double[2]), random.nextDouble(-3, 3));
            successCount += hyperplane.separates(RECTANGLE, 0.2) ? 1 : 0;
        }
        Estimate probability = RandomHyperplanes.gaussian(3).separationChance(RECTANGLE, 0.2, 50_000, 1);
        assertThat(probability.value())
                .isCloseTo(successCount / trialCount, within(4 * Math.sqrt(successCount) / trialCount));
    }

    @Test
    void returnsPositiveUpperBoundWithoutSuccesses() {
        DataSet smallMarginData = SampleData.createWithMargin(200, 30, 0.01, 1);
        Estimate probability = RandomHyperplanes.gaussian(1).separationChance(smallMarginData, 0, 1000, 1);
        assertThat(probability.value()).isZero();
        assertThat(probability.upper()).isBetween(1e-3, 2e-3);
    }

    @Test
    void usesStrictInequalityOnlyForPositiveClass() {
        assertThat(Hyperplane.of(new double[] {2, 0}, -5).separates(RECTANGLE, 3))
                .isTrue();
        assertThat(Hyperplane.of(new double[] {2, 0}, -7).separates(RECTANGLE, 3))
                .isFalse();
        assertThat(Hyperplane.of(new double[] {2, 0}, -5).margin(RECTANGLE)).isEqualTo(1.5);
    }

    @Test
    void computesEpsilonFromRectangleDiagonal() {
        AngularSeparation actual =
                AngularSeparation.along(new double[] {2, 0}, RECTANGLE).orElseThrow();
        assertThat(actual.epsilon()).isCloseTo(0.2, within(1e-12));
        assertThat(actual.gamma()).isCloseTo(4, within(1e-12));
        assertThat(AngularSeparation.fromMargin(2, 5).epsilon()).isCloseTo(0.2, within(1e-12));
        assertThat(AngularSeparation.along(new double[] {0, 1}, RECTANGLE)).isEmpty();
    }

    @Test
    void satisfiesProposition13() {
        DataSet data = Synthetic.bulkWithOutliers(4, 0.2).sample(700, 1);
        Separation measured = Separation.measure(data);
        Separable verdict = (Separable) measured.verdicts().get(0);
        AngularSeparation actual =
                AngularSeparation.along(verdict.hyperplane().normal(), data).orElseThrow();

        assertThat(actual.gamma()).isCloseTo(measured.delta(), within(1e-9)).isGreaterThan(2 * verdict.marginLower());
        assertThat(actual.marginLower()).isPositive().isLessThan(verdict.marginUpper());
        assertThat(actual.epsilon())
                .isLessThan(AngularSeparation.fromMargin(verdict.marginLower(), 2 * measured.radius())
                        .epsilon());
    }

    @Test
    void matchesFormulasOfTheorems6And14() {
        AngularSeparation separation = new AngularSeparation(0.36, 0.5);
        double theorem6 = 1.0 / 8 * Math.exp(-2 / (0.32 * 0.32) * Math.log(4 / 0.64));
        double theorem14 = 3 * 0.5 / 8 * 0.64 * (0.6 + 0.2) * Math.exp(-2 * 0.36 * 25 * Math.log(2 / 0.64));
        assertThat(RandomHyperplanes.computeLog10GaussianLaw(separation, 1, 8, 2))
                .isCloseTo(Math.log10(theorem6), within(1e-12));
        assertThat(RandomHyperplanes.computeLog10UnitLaw(separation, 25, 8, 3, 2))
                .isCloseTo(Math.log10(theorem14), within(1e-12));
    }

    private static void assertEstimateMatches(Estimate estimate, double expected) {
        assertThat(estimate.standardError()).isLessThan(0.03 * expected);
        assertThat(estimate.value()).isCloseTo(expected, within(4 * estimate.standardError()));
    }
}

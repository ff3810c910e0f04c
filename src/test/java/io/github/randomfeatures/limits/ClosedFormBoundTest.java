package io.github.randomfeatures.limits;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.apache.commons.math3.special.Gamma;
import org.apache.commons.math3.util.CombinatoricsUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests the bounds for classes that are too large to tabulate, and the marking of results that a sample limits. */
class ClosedFormBoundTest {
    private record Eigenspace(double eigenvalue, double multiplicity) {}

    @ParameterizedTest
    @CsvSource({"2, 0.1", "2, 0.0001", "3, 0.001", "8, 0.1", "8, 100", "32, 0.1", "32, 10"})
    void matchesArcCosineKernelEigenvalues(int inputCount, double epsilon) {
        double expected = computeArcCosineBound(inputCount, epsilon);
        LowerBound.Route route = computeClosedFormBound("relu:" + inputCount, epsilon);
        assertThat(route.features().doubleValue()).isBetween(0.98 * expected, expected);
        assertThat(route.capped()).isFalse();
    }

    @ParameterizedTest
    @CsvSource({"relu", "zigzag"})
    void growsExponentiallyWithDimension(String kind) {
        for (int inputCount = 4; inputCount <= 16; inputCount *= 2) {
            BigInteger bound =
                    computeClosedFormBound(kind + ":" + inputCount, 0.1).features();
            assertThat(computeClosedFormBound(kind + ":" + 2 * inputCount, 0.1).features())
                    .isGreaterThan(bound.shiftLeft(inputCount));
        }
    }

    /** In two dimensions, 512 random directions approximate the whole class, so both bounds must nearly agree. */
    @Test
    void matchesSampledZigzagSpectrum() {
        LowerBound bound = LowerBound.of(HypothesisFixtures.tabulateClass("zigzag:2"), 0.05);
        int sampledBound = bound.spectrum().lowerBound(0.05);
        assertThat(bound.routes().get(0).features().intValueExact()).isBetween(sampledBound - 1, sampledBound + 1);
        assertThat(bound.routes()).noneMatch(LowerBound.Route::capped);
    }

    @Test
    void marksTruncatedSeriesAsCapped() {
        assertThat(computeClosedFormBound("zigzag:8", 0.1).capped()).isFalse();
        assertThat(computeClosedFormBound("zigzag:8", 1e-4).capped()).isTrue();
        assertThat(computeClosedFormBound("relu:2", 0).capped()).isTrue();
    }

    /** The class has 4,096 linearly independent members, of which 512 are sampled. */
    @Test
    void marksBoundLimitedBySampleAsCapped() {
        LimitsResult result = createQuickRun("decision-list:1,12").epsilon(1e-5).run();
        assertThat(result.lowerBound()).isLessThanOrEqualTo(BigInteger.valueOf(512));
        assertThat(result.headline()).contains("capped");
        assertThat(result.rankRelation()).isEqualTo(RankRelation.LOWER_BOUND);
    }

    @ParameterizedTest
    @CsvSource({
        "parity:3, SQUARED, EXACT",
        "parity:3, ZERO_ONE, UPPER_BOUND",
        "one-sparse:12, SQUARED, EXACT",
        "parity:12, SQUARED, LOWER_BOUND",
        "parity:12, HINGE, NONE"
    })
    void relatesRankToDefinitionOne(String name, PointLoss loss, RankRelation expected) {
        HypothesisClass hypotheses = HypothesisFixtures.tabulateClass(name);
        assertThat(RankRelation.determineRelation(hypotheses, hypotheses.size(), loss))
                .isEqualTo(expected);
    }

    @Test
    void treatsDeficientRankOfSampledPointsAsLowerBound() {
        HypothesisClass hypotheses = HypothesisFixtures.createClass(new double[] {1, 2}, new double[] {2, 4});
        assertThat(Limits.of("sample", hypotheses.asSample()).run().describeRank())
                .startsWith("The rank, 1, is a lower bound");
    }

    private static Limits createQuickRun(String name) {
        return Limits.of(HardClass.named(name)).draws(1).maxDimension(4).learningCurve(false);
    }

    private static LowerBound.Route computeClosedFormBound(String name, double epsilon) {
        return HardClass.named(name).getFamily().computeClosedFormBound(epsilon);
    }

    /**
     * Computes the bound without Hermite series. ReLU is homogeneous, so the eigenvalue of degree l is n³ c², where c is
     * the Gegenbauer coefficient of [t]₊ on the sphere. It is zero for odd l > 1.
     */
    private static double computeArcCosineBound(int n, double epsilon) {
        double scale = Math.pow(n, 3);
        List<Eigenspace> eigenspaces = new ArrayList<>(List.of(new Eigenspace(scale / (4.0 * n * n), n)));
        double coefficient = Gamma.gamma(n / 2.0) / Gamma.gamma((n + 1) / 2.0) / (2 * Math.sqrt(Math.PI));
        for (int degree = 0; degree < 200; degree += 2) {
            double multiplicity = CombinatoricsUtils.binomialCoefficientDouble(n + degree - 1, n - 1)
                    - (degree < 2 ? 0 : CombinatoricsUtils.binomialCoefficientDouble(n + degree - 3, n - 1));
            eigenspaces.add(new Eigenspace(scale * coefficient * coefficient, multiplicity));
            coefficient *= (1.0 - degree) / (degree + n + 1);
        }
        eigenspaces.sort(Comparator.comparingDouble(Eigenspace::eigenvalue).reversed());
        double excessTrace = n * n / 2.0 - 2 * epsilon;
        double dimension = 0;
        for (int i = 0; excessTrace > 0; i++) {
            Eigenspace eigenspace = eigenspaces.get(i);
            dimension += Math.min(eigenspace.multiplicity(), Math.ceil(excessTrace / eigenspace.eigenvalue()));
            excessTrace -= eigenspace.eigenvalue() * eigenspace.multiplicity();
        }
        return dimension;
    }
}

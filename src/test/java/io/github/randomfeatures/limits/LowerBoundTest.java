package io.github.randomfeatures.limits;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.github.randomfeatures.InvalidInputException;
import io.github.randomfeatures.linalg.Vectors;
import java.math.BigInteger;
import java.util.Arrays;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.apache.commons.math3.linear.EigenDecomposition;
import org.apache.commons.math3.linear.MatrixUtils;
import org.apache.commons.math3.linear.RealMatrix;
import org.apache.commons.math3.linear.SingularValueDecomposition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.nd4j.linalg.factory.Nd4j;

class LowerBoundTest {
    enum Kind {
        SIGNS,
        NORMALISED,
        UNEVEN,
        LOW_RANK,
        TINY
    }

    /** At epsilon 0.25 and 0.125 the bound is an integer, so a rounding error must not add a feature. */
    @ParameterizedTest
    @CsvSource({"0, 64", "0.1, 52", "0.125, 48", "0.25, 32", "0.49, 2", "0.5, 0", "3, 0"})
    void matchesClosedFormParityBound(double epsilon, int featureCount) {
        LowerBound bound = LowerBound.of(HypothesisFixtures.tabulateClass("parity:6"), epsilon);
        assertThat(bound.best().features()).isEqualTo(featureCount);
        assertThat(bound.certified()).isTrue();
        assertThat(bound.sq().size()).isEqualTo(64);
    }

    @Test
    void boundsLargeOrthonormalClassesInClosedForm() {
        assertThat(LowerBound.ofOrthonormal(BigInteger.TWO.pow(100), 0.25)).isEqualTo(BigInteger.TWO.pow(99));
        LowerBound bound = LowerBound.of(HypothesisFixtures.tabulateClass("sparse-parity:20,2"), 0.1);
        assertThat(bound.best().features()).isEqualTo(152);
        assertThat(bound.certified()).isTrue();
        assertThat(LowerBound.formatCount(new BigInteger("9999999999999999999")))
                .isEqualTo("9.99e+18");
    }

    @Property(tries = 150, seed = "1")
    void neverExceedsMeasuredDimension(
            @ForAll Kind kind,
            @ForAll @IntRange(min = 1, max = 14) int hypothesisCount,
            @ForAll @IntRange(min = 1, max = 14) int pointCount,
            @ForAll @IntRange(max = 12) int epsilonLevel,
            @ForAll long seed) {
        HypothesisClass hypotheses = createRandomClass(kind, hypothesisCount, pointCount, seed);
        double epsilon = hypotheses.getMaxSquaredNorm() * epsilonLevel * epsilonLevel / 256;
        LowerBound bound = LowerBound.of(hypotheses, epsilon);
        int lowerBound = bound.best().features().intValueExact();
        assertThat(bound.certified()).isTrue();
        assertThat(hypotheses.rank()).isGreaterThanOrEqualTo(lowerBound);
        assertThat(Cover.greedy(hypotheses, PointLoss.SQUARED, epsilon).dimension())
                .isGreaterThanOrEqualTo(lowerBound);
        // The class's singular vectors minimise the mean loss, so they are the strictest check of the bound.
        double[][] singularVectors = new SingularValueDecomposition(
                        MatrixUtils.createRealMatrix(hypotheses.getValues().toArrays()))
                .getV()
                .getData();
        Embeddings singularEmbeddings = (rows, dimension, draw) -> Nd4j.createFromArray(Arrays.stream(singularVectors)
                .map(row -> Arrays.copyOf(row, dimension))
                .toArray(double[][]::new));
        for (Embeddings family : new Embeddings[] {singularEmbeddings, Embeddings.relu(1)}) {
            assertThat(Complexity.of(hypotheses, family)
                            .draws(2)
                            .seed(seed)
                            .dimension(epsilon, 256)
                            .estimate())
                    .isGreaterThanOrEqualTo(lowerBound);
        }
    }

    @Test
    void matchesGramEigenvalues() {
        HypothesisClass hypotheses = HypothesisFixtures.createClass(HypothesisFixtures.sampleGaussian(9, 5, 1));
        double[] expected = new EigenDecomposition(HypothesisFixtures.computeGram(hypotheses)).getRealEigenvalues();
        Spectrum spectrum = Spectrum.of(hypotheses);
        assertThat(spectrum.getEigenvalues()).containsExactly(Arrays.copyOf(expected, 5), within(1e-12));
        assertThat(spectrum.computeMinLoss(3)).isCloseTo((expected[3] + expected[4]) / 18, within(1e-12));
    }

    @Test
    void reweightsDuplicateHypotheses() {
        int[] members = new int[208];
        Arrays.setAll(members, i -> i < 8 ? i : 0);
        double[][] doubled = Arrays.stream(HypothesisFixtures.tabulateClass("parity:3")
                        .selectHypotheses(members)
                        .getValues()
                        .toArrays())
                .map(row -> Vectors.scale(2, row))
                .toArray(double[][]::new);
        HypothesisClass hypotheses = HypothesisFixtures.createClass(doubled);
        assertThat(Spectrum.of(hypotheses).lowerBound(0.4)).isEqualTo(1);
        assertThat(LowerBound.of(hypotheses, 0.4).best().features()).isEqualTo(7);
    }

    @Property(tries = 30, seed = "2")
    void satisfiesWitnessDefinitions(
            @ForAll @IntRange(min = 1, max = 30) int hypothesisCount,
            @ForAll @IntRange(min = 1, max = 200) int pointCount,
            @ForAll @IntRange(min = 1, max = 10) int tenths,
            @ForAll long seed) {
        HypothesisClass hypotheses =
                HypothesisFixtures.createClass(HypothesisFixtures.sampleSigns(hypothesisCount, pointCount, seed));
        Witness sq = Witness.findSqWitness(hypotheses);
        RealMatrix correlations = HypothesisFixtures.computeGram(hypotheses.selectHypotheses(sq.members()))
                .subtract(MatrixUtils.createRealIdentityMatrix(sq.size()));
        assertThat(Arrays.stream(correlations.getData()).flatMapToDouble(Arrays::stream))
                .allMatch(value -> Math.abs(value) <= 0.5 / sq.size() + 1e-12);
        for (Witness witness : new Witness[] {sq, Witness.findMinEvWitness(hypotheses, tenths / 10.0)}) {
            RealMatrix gram = HypothesisFixtures.computeGram(hypotheses.selectHypotheses(witness.members()));
            assertThat(Arrays.stream(new SingularValueDecomposition(gram).getSingularValues()))
                    .allMatch(value -> value >= witness.lambda() - 2e-9);
        }
    }

    @Test
    void excludesNegatedHypothesisFromSqWitness() {
        assertThat(Witness.findSqWitness(HypothesisFixtures.createClass(new double[] {1, -1}, new double[] {-1, 1}))
                        .size())
                .isEqualTo(1);
    }

    @Test
    void requiresUnitNormsAndEnumeratedPoints() {
        HypothesisClass unnormalised = HypothesisFixtures.createClass(new double[] {2, 2}, new double[] {1, -1});
        assertThatThrownBy(() -> Witness.findSqWitness(unnormalised))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining("normaliseHypotheses()");
        assertThat(Witness.findSqWitness(unnormalised.normaliseHypotheses()).size())
                .isEqualTo(2);
        assertThat(LowerBound.of(unnormalised.asSample(), 0.1).certified()).isFalse();
    }

    @Test
    void matchesOneSparseFormula() {
        // The binary entropy of 0.11 is 0.499916.
        assertThat(LowerBound.oneSparseScalingLaw(1000, 0.11)).isCloseTo(19.4058, within(1e-3));
        assertThat(LowerBound.oneSparseScalingLaw(1000, 0.5)).isZero();
    }

    private static HypothesisClass createRandomClass(Kind kind, int hypothesisCount, int pointCount, long seed) {
        double[][] values = HypothesisFixtures.sampleGaussian(hypothesisCount, pointCount, seed);
        for (int h = 0; h < hypothesisCount; h++) {
            values[h] = switch (kind) {
                case UNEVEN -> Vectors.scale(Math.exp(2 * values[h][0]), values[h]);
                case LOW_RANK -> Vectors.scale(h % 4, values[h < 3 ? h : 1 + h % 2]);
                case TINY -> Vectors.scale(1e-9, values[h]);
                default -> values[h];
            };
        }
        HypothesisClass hypotheses = HypothesisFixtures.createClass(
                kind == Kind.SIGNS ? HypothesisFixtures.sampleSigns(hypothesisCount, pointCount, seed) : values);
        return kind == Kind.NORMALISED ? hypotheses.normaliseHypotheses() : hypotheses;
    }
}

package io.github.randomfeatures.limits;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.github.randomfeatures.InvalidInputException;
import java.util.Arrays;
import java.util.List;
import java.util.function.ToDoubleFunction;
import org.apache.commons.math3.linear.MatrixUtils;
import org.apache.commons.math3.linear.QRDecomposition;
import org.apache.commons.math3.linear.RealMatrix;
import org.apache.commons.math3.linear.RealVector;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.factory.Nd4j;

class ComplexityTest {
    private static final HypothesisClass PARITIES = HypothesisFixtures.tabulateClass("parity:4");
    /** One indicator feature for each point, for which every loss has a closed form. */
    private static final Embeddings ONE_HOT =
            (points, dimension, seed) -> Nd4j.eye(dimension).castTo(DataType.DOUBLE);

    @Test
    void computesMeanParityLossFromRank() {
        Complexity.Dimension result = Complexity.of(HypothesisFixtures.tabulateClass("parity:7"), Embeddings.relu(1))
                .dimension(0.1, 256);
        assertThat(result.curve()).hasSizeGreaterThan(10).allSatisfy(point -> {
            assertThat(point.loss().mean()).isCloseTo((1 - point.rank() / 128) / 2, within(1e-10));
            assertThat(point.loss().worst() <= 0.1).isEqualTo(point.dimension() >= result.estimate());
        });
        assertThat(result.estimate()).isBetween(103, 140);
    }

    @Test
    void matchesQrLeastSquaresLoss() {
        double[][] values = HypothesisFixtures.sampleGaussian(3, 150, 1);
        double[][] features = HypothesisFixtures.sampleGaussian(150, 70, 2);
        Embeddings fixedEmbeddings = (points, dimension, seed) -> Nd4j.createFromArray(Arrays.stream(features)
                .map(row -> Arrays.copyOf(row, dimension))
                .toArray(double[][]::new));
        var curve = Complexity.of(HypothesisFixtures.createClass(values), fixedEmbeddings)
                .draws(1)
                .dimension(0, 70)
                .curve();
        RealMatrix design = MatrixUtils.createRealMatrix(features);
        double maxResidualNorm = Arrays.stream(values)
                .map(MatrixUtils::createRealVector)
                .map(y -> design.operate(new QRDecomposition(design).getSolver().solve(y))
                        .subtract(y))
                .mapToDouble(RealVector::getNorm)
                .max()
                .orElseThrow();
        assertThat(curve.get(curve.size() - 1).loss().worst())
                .isCloseTo(maxResidualNorm * maxResidualNorm / 300, within(1e-12));
    }

    /** Weights of norm R predict ±R/4 at each of the 16 points. */
    @Test
    void matchesClosedFormMinNorm() {
        assertThat(Complexity.of(PARITIES, ONE_HOT).norm(0.125, 16).estimate()).isCloseTo(2, withinPercentage(1));
        assertThat(Complexity.of(PARITIES, Embeddings.relu(1)).norm(0.1, 4).estimate())
                .isNull();
    }

    /** The intercept scales the embedding by 1/√2, so weights of norm R predict ±R/(4√2). */
    @ParameterizedTest
    @CsvSource({"HINGE, 0.5, 2.828", "MARGIN, 0, 5.657", "ZERO_ONE, 0, 5.657"})
    void boundsNormFromAboveWithSurrogate(PointLoss loss, double epsilon, double minNorm) {
        assertThat(Complexity.of(PARITIES, ONE_HOT)
                        .loss(loss)
                        .draws(1)
                        .norm(epsilon, 17)
                        .estimate())
                .isBetween(minNorm, 1.2 * minNorm);
    }

    @Test
    void needsFewerFeaturesForZeroOneLoss() {
        Complexity complexity =
                Complexity.of(HypothesisFixtures.tabulateClass("decision-list:1,4"), Embeddings.relu(1));
        assertThat(complexity.loss(PointLoss.ZERO_ONE).dimension(0.1, 64).estimate())
                .isEqualTo(1);
        assertThat(complexity.dimension(0.01, 64).estimate()).isGreaterThan(14);
    }

    /** The loss is nonzero only at unsampled points, and m samples omit a point with probability (15/16)ᵐ. */
    @Test
    void matchesClosedFormLearningCurve() {
        Complexity.AtSamples point = Complexity.of(PARITIES, ONE_HOT)
                .draws(100)
                .learningCurve(16, 0, 16)
                .get(0);
        assertThat(point.leastNorm().worst())
                .isCloseTo(
                        Math.pow(15.0 / 16, 16) / 2,
                        within(3 * point.leastNorm().worstStandardError()));
        assertThat(point.withinNorm().worst()).isCloseTo(0.5, within(1e-12));
    }

    @Test
    void learnsLinearFunctionsFromCoordinates() {
        HypothesisClass linearFunctions = HypothesisClass.of(
                List.<ToDoubleFunction<double[]>>of(x -> x[0], x -> x[0] - 3 * x[1]),
                Nd4j.createFromArray(HypothesisFixtures.sampleGaussian(50, 2, 1)));
        Complexity complexity = Complexity.of(linearFunctions, (points, dimension, seed) -> points);
        Complexity.NormAndLearningCurve result = complexity.measureNormAndLearningCurve(0.5, 2, 1, 10);
        assertThat(result.curve().get(0).leastNorm().worst()).isGreaterThan(0.1);
        assertThat(result.curve().get(1).leastNorm().worst()).isCloseTo(0, within(1e-12));
        assertThat(result.curve().get(1).withinNorm().worst()).isGreaterThan(0.4);
        assertThat(result.curve())
                .isEqualTo(complexity.learningCurve(2, complexity.norm(0.5, 2).estimate(), 1, 10));
    }

    @Test
    void measuresSpecifiedEmbeddings() {
        Limits limits = Limits.of(HardClass.decisionLists(1, 3))
                .embeddings("hashing", new BlockHashing(1, 3))
                .epsilon(0.01);
        LimitsResult withCurve = limits.run();
        LimitsResult withoutCurve = limits.learningCurve(false).run();
        assertThat(withCurve.measurement()).contains("hashing");
        assertThat(withCurve.dimension().curve().get(1).rank()).isEqualTo(1);
        assertThat(withCurve.learningCurve()).isNotEmpty();
        assertThat(withoutCurve.learningCurve()).isEmpty();
        assertThat(withoutCurve.norm()).isEqualTo(withCurve.norm());
    }

    @Test
    void tabulatesFunctionsAndComputesRank() {
        HypothesisClass linearFunctions = HypothesisClass.of(
                List.<ToDoubleFunction<double[]>>of(x -> x[0], x -> x[1], x -> x[0] - 3 * x[1]),
                Nd4j.createFromArray(HypothesisFixtures.sampleGaussian(20, 2, 1)));
        assertThat(linearFunctions.rank()).isEqualTo(2);
        assertThatThrownBy(() -> Complexity.of(linearFunctions, ONE_HOT).loss(PointLoss.HINGE))
                .isInstanceOf(InvalidInputException.class);
        assertThatThrownBy(() -> Complexity.of(linearFunctions, ONE_HOT).dimension(0, 4))
                .hasMessageContaining("20 points");
    }

    @Test
    void matchesClosedFormOneSparseMargin() {
        HypothesisClass oneSparse = HypothesisFixtures.tabulateClass("one-sparse:4");
        AttainedMargin margin = AttainedMargin.of(oneSparse, oneSparse.points());
        assertThat(0.5).isBetween(margin.lower(), margin.upper());
        assertThat(margin.upper() - margin.lower()).isLessThan(1e-5);
        assertThat(AttainedMargin.of(PARITIES, oneSparse.points()).lower()).isZero();
    }

    @ParameterizedTest
    @CsvSource({
        "ZERO_ONE, 0, 1",
        "ZERO_ONE, -0.1, 0",
        "MARGIN, -1, 1",
        "MARGIN, -1.1, 0",
        "HINGE, 2, 3",
        "SQUARED, 2, 4.5"
    })
    void matchesLossDefinitions(PointLoss loss, double prediction, double expected) {
        assertThat(loss.of(prediction, -1)).isEqualTo(expected);
    }
}

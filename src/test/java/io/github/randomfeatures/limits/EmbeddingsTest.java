package io.github.randomfeatures.limits;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

class EmbeddingsTest {
    /** The weights have norm 2 and predict 1.2 for a label of 1. */
    @Test
    void boundsProjectionLossIncreaseByEta() {
        double eta = 0.2;
        double initialLoss = PointLoss.SQUARED.of(1.2, 1);
        assertThat(computeProjectedLoss(PointLoss.ZERO_ONE, Projection.computeZeroOneDimension(2, eta)))
                .isLessThan(eta);
        assertThat(computeProjectedLoss(PointLoss.HINGE, Projection.computeLipschitzDimension(2, 1, eta)))
                .isLessThan(eta);
        double dimension = Projection.computeSquaredLossDimension(2, initialLoss, eta);
        // The product's variance is (|w|²|x|² + ⟨w, x⟩²) / d.
        assertThat(computeProjectedLoss(PointLoss.SQUARED, dimension))
                .isCloseTo(initialLoss + (4 + 1.44) / dimension / 2, within(0.03))
                .isLessThan(initialLoss + eta);
    }

    @Test
    void preservesSpanUnderFullRankProjection() {
        HypothesisClass oneSparse = HypothesisFixtures.tabulateClass("one-sparse:5");
        Embeddings coordinates = (points, dimension, seed) -> points;
        assertThat(Complexity.of(oneSparse, coordinates.projectedFrom(5))
                        .dimension(1e-9, 8)
                        .estimate())
                .isEqualTo(5);
    }

    @ParameterizedTest
    @EnumSource(names = {"SQUARED", "HINGE", "ZERO_ONE"})
    void coversEveryHypothesisWithinEpsilon(PointLoss loss) {
        HypothesisClass lists = HypothesisFixtures.tabulateClass("decision-list:2,3");
        double epsilon = loss.isConvex() ? 0.5 : 0.25;
        Cover cover = Cover.greedy(lists, loss, epsilon);
        double[][] features = cover.features(lists).transpose().toDoubleMatrix();
        double maxLoss = IntStream.range(0, lists.size())
                .mapToDouble(h -> loss.computeMean(
                        1, features[cover.nearest()[h]], lists.getValues().getRow(h)))
                .max()
                .orElseThrow();
        assertThat(maxLoss).isCloseTo(cover.worstLoss(), within(1e-12)).isLessThanOrEqualTo(epsilon);
        assertThat(cover.dimension()).isLessThan(lists.size());
    }

    @Test
    void preservesKernelInFullRankSampleSpan() {
        INDArray points = Nd4j.createFromArray(HypothesisFixtures.sampleGaussian(40, 3, 1));
        INDArray features = Embeddings.relu(0).embed(points, 4, 7);
        INDArray projected = Embeddings.relu(0).spanOfSamples(4).embed(points, 30, 7);
        assertThat(projected.mmul(projected.transpose()).distance2(features.mmul(features.transpose())))
                .isLessThan(1e-10);
        assertThat(HypothesisClass.of(Embeddings.relu(1).spanOfSamples(64).embed(points, 3, 7))
                        .rank())
                .isLessThanOrEqualTo(3);
    }

    @Test
    void boundsHashingErrorByBlocksOverBuckets() {
        HypothesisClass lists = HypothesisFixtures.tabulateClass("decision-list:2,4");
        INDArray vertices = lists.points();
        BlockHashing hashing = new BlockHashing(2, 4);
        assertThat(hashing.computeDimension(0.25)).isEqualTo(16);
        assertThat(computeHashingError(lists, vertices, hashing, 16, 20)).isBetween(0.05, 0.25);
        assertThat(computeHashingError(lists, vertices, hashing, 4096, 2)).isLessThan(0.01);
    }

    @Test
    void matchesSampleSizeFormulas() {
        assertThat(SampleSizes.scalingLawFromDimension(100, 0.25, 2)).isEqualTo(6400);
        assertThat(SampleSizes.fromNorm(3, 1, 0.25)).isEqualTo(576);
        assertThat(SampleSizes.expectedErrorBound(0.1, 3, 576)).isCloseTo(0.35, within(1e-15));
        // A norm of 3 is rounded up to 2², and level 2 has the failure probability δ/12.
        assertThat(SampleSizes.certifiedErrorBound(0.1, 3, 10_000, 0.12))
                .isCloseTo(0.1 + 0.08 + Math.sqrt(Math.log(100) / 20_000), within(1e-15));
    }

    private static double computeProjectedLoss(PointLoss loss, double dimension) {
        INDArray pair = Nd4j.createFromArray(new double[][] {{2, 0}, {0.6, 0.8}});
        return IntStream.range(0, 400)
                .mapToObj(seed -> Projection.gaussian(2, (int) dimension, seed).apply(pair))
                .mapToDouble(projected ->
                        loss.of(projected.mmul(projected.transpose()).getDouble(0, 1), 1))
                .average()
                .orElseThrow();
    }

    private static double computeHashingError(
            HypothesisClass lists, INDArray vertices, BlockHashing hashing, int dimension, int drawCount) {
        double[] labels =
                Nd4j.createFromArray(lists.getValues().toArrays()).ravel().toDoubleVector();
        return IntStream.range(0, drawCount)
                .mapToObj(seed -> hashing.computeWeights(vertices, dimension, seed)
                        .mmul(hashing.embed(vertices, dimension, seed).transpose()))
                .mapToDouble(scores ->
                        PointLoss.ZERO_ONE.computeMean(1, scores.dup('c').data().asDouble(), labels))
                .average()
                .orElseThrow();
    }
}

package io.github.randomfeatures.geometry;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.github.randomfeatures.data.Synthetic;
import io.github.randomfeatures.linalg.Vectors;
import io.github.randomfeatures.random.RandomStream;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.NDArrayIndex;

class MeanWidthTest {
    private static final double UNIT_SEGMENT_WIDTH = 1 / Math.sqrt(2 * Math.PI);

    @Test
    void matchesReferenceForUnitBall() {
        assertThat(MeanWidth.ofUnitBall(2)).isCloseTo(1.2533141373, within(5e-11));
        assertThat(MeanWidth.ofUnitBall(10)).isCloseTo(3.0843277598, within(5e-11));
        assertThat(MeanWidth.ofUnitBall(100)).isCloseTo(9.9750316396, within(5e-11));
    }

    @Test
    void estimatesDiscWidthForDenseCircle() {
        INDArray circle = Synthetic.concentricSpheres(2, 0.5).sample(1500, 1).getFeatures();
        assertEstimateMatches(MeanWidth.estimate(circle, 4000, 1), 1.2533141373);
        assertEstimateMatches(MeanWidth.ofDirections(circle.get(NDArrayIndex.interval(0, 300)), 1000, 1), 1.2533141373);
    }

    @Test
    void achievesNominalIntervalCoverage() {
        INDArray points = Nd4j.createFromArray(new double[][] {{1e9, 1e9}, {1e9 + 3, 1e9 + 4}});
        long coveredCount = LongStream.range(0, 400)
                .mapToObj(seed -> MeanWidth.estimate(points, 200, seed))
                .filter(width -> width.lower() <= 5 * UNIT_SEGMENT_WIDTH && 5 * UNIT_SEGMENT_WIDTH <= width.upper())
                .count();
        // The expected count is 380, with a standard deviation of 4.4.
        assertThat(coveredCount).isBetween(366L, 394L);
    }

    @Test
    void sumsClassWidthsForDifferences() {
        DataSet segments = SampleData.createDataSet(new double[][] {{0, 0}, {2, 0}, {7, 1}, {7, 4}}, 0, 0, 1, 1);
        assertEstimateMatches(MeanWidth.ofDifferences(segments, 4000, 2), 5 * UNIT_SEGMENT_WIDTH);
    }

    @Test
    void ignoresNormsAndDuplicatesForDirections() {
        DataSet corner =
                SampleData.createDataSet(new double[][] {{0, 0}, {0, 0}, {9, 0}, {0, 1e-7}, {0, 0}}, 0, 0, 1, 1, 1);
        assertEstimateMatches(MeanWidth.ofDirections(corner, 4000, 3), Math.sqrt(2) * UNIT_SEGMENT_WIDTH);
        assertThat(MeanWidth.ofDirections(Nd4j.ones(3, 2), 10, 1)).isEqualTo(Estimate.exact(0));
    }

    /** A large {@code classOffset} makes half of the suprema negative, and 2,100 start rows need two blocks. */
    @ParameterizedTest
    @CsvSource({"2, 0", "2, 20", "12, 0", "12, 20"})
    void matchesBruteForceSuprema(int columnCount, double classOffset) {
        double[][] rows = SampleData.createGaussianRows(2_160, columnCount, 1);
        int[] classes = IntStream.range(0, rows.length).map(i -> i < 60 ? 1 : 0).toArray();
        Arrays.stream(rows, 0, 60).forEach(row -> row[0] += classOffset);
        double sum = 0;
        for (int draw = 0; draw < 4; draw++) {
            double[] g = RandomStream.of(7, draw).fillGaussian(new double[columnCount]);
            DoubleSummaryStatistics projections = new DoubleSummaryStatistics();
            for (int i = 0; i < 60; i++) {
                for (int j = 60; j < rows.length; j++) {
                    projections.accept(
                            (Vectors.dot(g, rows[i]) - Vectors.dot(g, rows[j])) / Vectors.distance(rows[i], rows[j]));
                }
            }
            sum += (projections.getMax() - projections.getMin()) / 2;
        }
        assertThat(MeanWidth.ofDirections(SampleData.createDataSet(rows, classes), 4, 7)
                        .value())
                .isCloseTo(sum / 4, within(1e-8));
    }

    private static void assertEstimateMatches(Estimate estimate, double expected) {
        assertThat(estimate.standardError()).isLessThan(0.02 * expected);
        assertThat(estimate.value()).isCloseTo(expected, within(4 * estimate.standardError()));
    }
}

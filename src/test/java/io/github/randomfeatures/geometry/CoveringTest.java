package io.github.randomfeatures.geometry;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.github.randomfeatures.data.Synthetic;
import io.github.randomfeatures.geometry.MutualCovering.Ball;
import io.github.randomfeatures.linalg.Vectors;
import java.util.Arrays;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.DoubleRange;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;

class CoveringTest {
    @Test
    void boundsCoveringNumberOfEvenlySpacedPoints() {
        // A ball of radius 2 contains five integers, so 5,000 consecutive integers need 1,000 balls.
        Covering covering =
                Covering.greedy(Nd4j.arange(5000).castTo(DataType.DOUBLE).reshape(5000, 1), 2);
        assertThat(covering.lowerBound()).isEqualTo(1000);
        assertThat(covering.getUpperBound()).isEqualTo(1667);
    }

    @Property(tries = 25, seed = "1")
    void returnsValidCoveringAndPacking(
            @ForAll @IntRange(min = 1, max = 700) int rowCount,
            @ForAll @DoubleRange(min = 0, max = 2) double radius,
            @ForAll long seed) {
        double[][] rows = SampleData.createGaussianRows(rowCount, 3, seed);
        Covering covering = Covering.greedy(Nd4j.createFromArray(rows), radius);
        assertThat(List.of(rows))
                .allMatch(row ->
                        Arrays.stream(covering.centres()).anyMatch(c -> Vectors.distance(row, rows[c]) <= radius));
        for (int i : covering.packing()) {
            assertThat(Arrays.stream(covering.packing()).filter(j -> Vectors.distance(rows[i], rows[j]) <= 2 * radius))
                    .containsExactly(i);
        }
    }

    @Property(tries = 25, seed = "1")
    void constructsValidMutualCovering(
            @ForAll @IntRange(min = 0, max = 9) int datasetIndex,
            @ForAll @DoubleRange(min = 0.01, max = 10) double lambda,
            @ForAll long seed) {
        DataSet data = Synthetic.named(Synthetic.names().get(datasetIndex)).sample(600, seed);
        assertThat(MutualCovering.greedy(data, lambda).holdsFor(data)).isTrue();
    }

    @Test
    void verifiesBothConditionsAgainstCentres() {
        DataSet line = SampleData.createDataSet(new double[][] {{0}, {1}, {3}, {4}}, 0, 0, 1, 1);
        // The centres are 4 apart, which allows a radius of 1. The distance 3 to the nearest row would not.
        assertThat(createCovering(1, 1).holdsFor(line)).isTrue();
        assertThat(createCovering(0.99, 1).holdsFor(line)).isFalse();
        assertThat(createCovering(1, 0.99).holdsFor(line)).isFalse();
        assertThat(createCovering(1.01, 1).holdsFor(line)).isFalse();
        assertThat(createCovering(1, 1.01).holdsFor(line)).isFalse();
    }

    @Test
    void computesComplexityFromCentresAndWidestComponents() {
        DataSet line = SampleData.createDataSet(new double[][] {{0}, {1}, {3.5}, {4}}, 0, 0, 1, 1);
        MutualComplexity complexity = createCovering(1, 1).complexity(line, 5000, 1);
        assertThat(complexity.radius()).isEqualTo(4);
        assertThat(complexity.delta()).isEqualTo(4);
        Estimate width = complexity.negativeWidth();
        assertThat(width.value()).isCloseTo(1 / Math.sqrt(2 * Math.PI), within(4 * width.standardError()));
        assertThat(complexity.positiveWidth().value()).isCloseTo(width.value() / 2, within(1e-12));
    }

    @Test
    void usesLargeBallsDespiteOutliers() {
        DataSet data = Synthetic.bulkWithOutliers(2, 0.1).sample(1000, 1);
        MutualComplexity mutual = MutualCovering.greedy(data, 1).complexity(data, 50, 1);
        int uniformBallCount = Covering.greedy(data.getFeatures(), 0.1 * 0.1).lowerBound();
        assertThat(mutual.negativeCount() + mutual.positiveCount()).isLessThan(uniformBallCount / 4);
    }

    private static MutualCovering createCovering(double negativeRadius, double positiveRadius) {
        return new MutualCovering(16, List.of(new Ball(0, negativeRadius)), List.of(new Ball(3, positiveRadius)));
    }
}

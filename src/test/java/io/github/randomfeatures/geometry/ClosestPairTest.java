package io.github.randomfeatures.geometry;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.randomfeatures.data.Labels;
import io.github.randomfeatures.linalg.Vectors;
import java.util.Arrays;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;

class ClosestPairTest {
    @Property(tries = 60, seed = "1")
    void matchesBruteForce(
            @ForAll @IntRange(min = 2, max = 900) int rowCount,
            @ForAll @IntRange(min = 1, max = 12) int columnCount,
            @ForAll @IntRange(min = 2, max = 40) int classCount,
            @ForAll boolean roundsToIntegers,
            @ForAll boolean isFloat,
            @ForAll long seed) {
        double[][] rows = SampleData.createGaussianRows(rowCount, columnCount, seed);
        if (roundsToIntegers) {
            Arrays.stream(rows).forEach(row -> Arrays.setAll(row, j -> Math.rint(2 * row[j])));
        }
        DataSet data = SampleData.createDataSet(rows, SampleData.createCyclicLabels(rowCount, classCount));
        assertMatchesBruteForce(isFloat ? SampleData.convertToFloat(data) : data);
    }

    /** Low ranks use the principal-component index, even with more components than the rank. Full rank does not. */
    @ParameterizedTest
    @ValueSource(ints = {1, 3, 20, 70})
    void matchesBruteForceForEveryIndexType(int rank) {
        double[][] rows = Nd4j.createFromArray(SampleData.createGaussianRows(2500, rank, 1))
                .mmul(Nd4j.createFromArray(SampleData.createGaussianRows(rank, 70, 2)))
                .toDoubleMatrix();
        assertMatchesBruteForce(SampleData.createDataSet(rows, SampleData.createCyclicLabels(2500, 3)));
        assertMatchesBruteForce(SampleData.createDataSet(
                SampleData.createGaussianRows(2500, rank, 3), SampleData.createCyclicLabels(2500, 2)));
    }

    /** As the clusters move apart, cancellation destroys the inner-product distances in float and then in double. */
    @ParameterizedTest
    @ValueSource(doubles = {1e2, 1e5, 1e12})
    void resolvesDistantTightClusters(double clusterDistance) {
        double[][] rows = SampleData.createGaussianRows(1200, 8, 4);
        for (int i = 0; i < 600; i++) {
            rows[i][0] += clusterDistance;
        }
        assertMatchesBruteForce(SampleData.createDataSet(rows, SampleData.createCyclicLabels(1200, 2)));
    }

    /** The row count enables the tree. A lattice produces ties at its splits, and boxes that are exactly δ apart. */
    @ParameterizedTest
    @ValueSource(ints = {2, 6, 20})
    void matchesBruteForceOnLattice(int columnCount) {
        double[][] rows = SampleData.createGaussianRows(6000, columnCount, 5);
        double spread = 60.0 / (columnCount * columnCount) + 0.3;
        Arrays.stream(rows).forEach(row -> Arrays.setAll(row, j -> Math.rint(spread * row[j])));
        int[] parities = Arrays.stream(rows)
                .mapToInt(row -> (int) Arrays.stream(row).sum() & 1)
                .toArray();
        assertMatchesBruteForce(SampleData.createDataSet(rows, parities));
    }

    @Test
    void returnsConflictingRowsAtDistanceZero() {
        DataSet data = SampleData.createDataSet(new double[][] {{5, 5}, {1, 0.0}, {5, 5}, {1, -0.0}}, 0, 1, 0, 0);
        assertThat(ClosestPair.of(data)).isEqualTo(new ClosestPair(0, 1, 3));
    }

    private static void assertMatchesBruteForce(DataSet data) {
        double[][] rows = data.getFeatures().toDoubleMatrix();
        int[] classes = Labels.classes(data);
        ClosestPair expected = new ClosestPair(Double.POSITIVE_INFINITY, 0, 0);
        for (int i = 0; i < rows.length; i++) {
            for (int j = i + 1; j < rows.length; j++) {
                if (classes[i] != classes[j] && Vectors.distance(rows[i], rows[j]) < expected.distance()) {
                    expected = new ClosestPair(Vectors.distance(rows[i], rows[j]), i, j);
                }
            }
        }
        assertThat(ClosestPair.of(data)).isEqualTo(expected);
    }
}

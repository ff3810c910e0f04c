package io.github.randomfeatures.solver.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.github.randomfeatures.linalg.SparseRows;
import io.github.randomfeatures.linalg.Vectors;
import io.github.randomfeatures.random.RandomStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

class ColumnCompressionTest {
    private static double[] readRow(SparseRows rows, int rowIndex) {
        double[] row = new double[rows.getColumnCount()];
        rows.readRow(rowIndex, row);
        return row;
    }

    @Property(tries = 100, seed = "1")
    void preservesDistancesScoresAndTheNormOfTheWeights(
            @ForAll long seed, @ForAll @IntRange(min = 1, max = 60) int columnCount) {
        RandomStream random = RandomStream.of(seed);
        SparseRows.Builder builder = new SparseRows.Builder();
        for (int row = 0; row < 6; row++) {
            for (int column = 0; column < columnCount; column++) {
                if (random.nextInt(6) == 0) {
                    builder.add(column, random.nextInt(5) - 2);
                }
            }
            builder.endRow();
        }
        SparseRows rows = builder.build(random.fillGaussian(new double[columnCount]));
        ColumnCompression compression = new ColumnCompression(rows);
        SparseRows compressed = compression.compressRows();
        // A solution is a combination of differences between rows.
        double[] weights = readRow(compressed, 0);
        Vectors.add(-1, readRow(compressed, 1), weights);
        double[] expanded = compression.expandWeights(weights);

        assertThat(Vectors.norm(expanded)).isCloseTo(Vectors.norm(weights), within(1e-10));
        for (int row = 0; row < 6; row++) {
            assertThat(Vectors.dot(expanded, readRow(rows, row)))
                    .isCloseTo(Vectors.dot(weights, readRow(compressed, row)), within(1e-10));
            assertThat(Vectors.distance(readRow(rows, row), readRow(rows, 2)))
                    .isCloseTo(Vectors.distance(readRow(compressed, row), readRow(compressed, 2)), within(1e-10));
        }
    }
}

package io.github.randomfeatures.layer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.github.randomfeatures.internal.dl4j.NdArrays;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Moments;
import io.github.randomfeatures.linalg.Precision;
import io.github.randomfeatures.pipeline.FeaturePipeline;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ColumnEncodingLayerTest extends FixedLayerContract {
    /** A column that doubles from row to row, a rare indicator, and a constant. */
    private final Matrix table = Matrix.fromRows(
            Precision.DOUBLE,
            IntStream.range(0, 33)
                    .mapToObj(i -> new double[] {Math.pow(2, i), i == 5 ? 1 : 0, 7})
                    .toArray(double[][]::new));

    @Override
    FixedLayer newLayer() {
        Matrix rows = NdArrays.asMatrix(gaussian(4, 40, 5));
        return ColumnEncodingLayer.createBins(computeMoments(rows), rows, 3);
    }

    private static Moments computeMoments(Matrix rows) {
        return Moments.compute(rows.getColumnCount(), List.of(rows));
    }

    private static double[][] applyLayer(FixedLayer layer, Matrix rows) {
        return FeaturePipeline.computeFeatures(List.of(layer), rows).toArrays();
    }

    @Test
    void everyEncodingScalesNumericColumnsKeepsIndicatorsAndZeroesConstants() {
        Moments columns = computeMoments(table);
        for (ColumnEncodingLayer layer : List.of(
                ColumnEncodingLayer.createStandard(columns),
                ColumnEncodingLayer.createRanks(columns, table),
                ColumnEncodingLayer.createBins(columns, table, 4))) {
            int width = layer.widths()[0];
            double[] variance = computeMoments(FeaturePipeline.computeFeatures(List.of(layer), table))
                    .getVariances();
            assertThat(Arrays.stream(variance, 0, width).sum()).isCloseTo(1, within(1e-9));
            assertThat(applyLayer(layer, Matrix.fromRows(Precision.DOUBLE, new double[] {1, 1, 1e9}))[0])
                    .endsWith(1, 0);
        }
    }

    @Test
    void ranksAreEvenlySpacedAndConstantBeyondTheRange() {
        ColumnEncodingLayer layer = ColumnEncodingLayer.createRanks(computeMoments(table), table);
        double[][] ranks = applyLayer(layer, table);
        double step = 1 / Math.sqrt((33 * 33 - 1) / 12.0);
        for (int i = 1; i < 16; i++) {
            assertThat(ranks[i][0] - ranks[i - 1][0]).isCloseTo(step, within(step / 2));
        }
        assertThat(applyLayer(layer, Matrix.fromRows(Precision.DOUBLE, new double[] {1e300, 0, 7}))[0][0])
                .isEqualTo(ranks[32][0]);
    }
}

package io.github.randomfeatures.layer;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.randomfeatures.linalg.FeatureMap;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Precision;
import io.github.randomfeatures.linalg.SparseRows;
import io.github.randomfeatures.solver.LinearModel;
import org.junit.jupiter.api.Test;

class LinearScoreLayerTest extends FixedLayerContract {
    @Override
    FixedLayer newLayer() {
        return new LinearScoreLayer(
                new int[] {0, 3}, new LinearModel(new double[][] {{0, 0.5, -1, 0}, {0.25, 2, 0, 1}}, new double[] {1, -3
                }));
    }

    @Test
    void denseAndSparseRowsGiveTheCopiedInputsAndTheScores() {
        FeatureMap map = newLayer().getFeatureMap(Precision.DOUBLE);
        SparseRows.Builder builder = new SparseRows.Builder();
        builder.add(3, 5);
        builder.add(1, 2);
        builder.endRow();
        Matrix sparseOutputs = Matrix.allocateDoubles(1, 4);
        map.forward(builder.build(new double[] {4, 0, 1, 1}), sparseOutputs);
        Matrix denseOutputs = map.computeFeatures(Matrix.fromRows(Precision.DOUBLE, new double[] {4, 2, 1, 6}));

        assertThat(denseOutputs.getRow(0)).containsExactly(4, 6, 1, 8);
        assertThat(sparseOutputs.getRow(0)).containsExactly(4, 6, 1, 8);
    }
}

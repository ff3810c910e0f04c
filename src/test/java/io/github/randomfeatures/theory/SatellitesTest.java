package io.github.randomfeatures.theory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.github.randomfeatures.data.Labels;
import io.github.randomfeatures.data.Synthetic;
import io.github.randomfeatures.geometry.MutualCovering;
import io.github.randomfeatures.layer.RandomReluLayer;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;

class SatellitesTest {
    private final DataSet moons = Synthetic.moons().sample(280, 1);

    @Test
    void separatesRowsAndBallsByEquation38() {
        RandomReluLayer layer = ReferenceLayers.createReluLayer(2, 500, 1, 1);
        INDArray x = moons.getFeatures();
        INDArray phi = ReferenceLayers.computeFeatures(layer, moons).getFeatures();
        int[] negatives = Labels.findRowIndices(Labels.classes(moons), 0);
        int[] positives = Labels.findRowIndices(Labels.classes(moons), 1);
        MutualCovering covering = MutualCovering.greedy(moons, 8);
        Satellites rows = Satellites.ofRows(layer, moons);
        Satellites balls = Satellites.ofBalls(layer, moons, covering);

        assertThat(rows.computeSeparatedFraction()).isEqualTo(1);
        assertThat(balls.computeSeparatedFraction()).isEqualTo(1);
        assertThat(balls.margins().length).isLessThan(negatives.length);
        for (int k = 0; k < negatives.length; k += 17) {
            double minValue = computeSeparatorValues(phi, negatives[k])
                    .getRows(positives)
                    .minNumber()
                    .doubleValue();
            assertThat(rows.margins()[k]).isCloseTo(minValue / 2, within(1e-12));
        }
        for (int k = 0; k < 5; k++) {
            MutualCovering.Ball ball = covering.negative().get(k);
            INDArray values = computeSeparatorValues(phi, ball.centre());
            double maxValue = 0;
            for (int i : negatives) {
                if (x.getRow(i).distance2(x.getRow(ball.centre())) <= ball.radius()) {
                    maxValue = Math.max(maxValue, values.getDouble(i));
                }
            }
            double minValue = values.getRows(positives).minNumber().doubleValue();
            assertThat(balls.margins()[k]).isCloseTo((minValue - maxValue) / 2, within(1e-12));
        }
    }

    /** Each neuron contributes E[D₊²/2]/2λ = Δ²/8λ, and the normalisation factors multiply that by 2. */
    @Test
    void estimatesTheorem26ConstantAsOneQuarter() {
        DataSet twoPoints = Synthetic.alternatingRay(2).train(1);
        assertThat(Satellites.ofRows(ReferenceLayers.createReluLayer(2, 200_000, 4, 1), twoPoints)
                        .constant())
                .isCloseTo(0.25, within(0.02));
    }

    @Test
    void separatesNoRayPointWithoutBiases() {
        DataSet ray = Synthetic.alternatingRay(8).train(1);
        assertThat(Satellites.ofRows(ReferenceLayers.createReluLayer(2, 500, 0, 1), ray)
                        .computeSeparatedFraction())
                .isZero();
    }

    private static INDArray computeSeparatorValues(INDArray phi, int centre) {
        INDArray inactiveMask = phi.getRow(centre).eq(0).castTo(DataType.DOUBLE);
        return phi.mmul(inactiveMask.div(inactiveMask.norm2Number()).reshape(-1, 1));
    }
}

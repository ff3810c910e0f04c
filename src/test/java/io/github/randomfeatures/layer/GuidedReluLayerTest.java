package io.github.randomfeatures.layer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.github.randomfeatures.linalg.Matrices;
import java.util.Arrays;
import org.junit.jupiter.api.Test;

class GuidedReluLayerTest extends FixedLayerContract {
    private static final double[][] FIRST_AXIS = {{2, 0, 0, 0, 0}};

    @Override
    FixedLayer newLayer() {
        return new GuidedReluLayer.Builder()
                .directions(0.5, FIRST_AXIS)
                .groups(new int[] {2, 1, 2}, new double[] {1, 2, 3}, 1.5)
                .maxBias(0.7)
                .seed(11)
                .nIn(5)
                .nOut(9)
                .build();
    }

    private static double[][] getWeights(FixedLayer layer) {
        return Matrices.transpose(layer.createDenseWeights().weights()).toArrays();
    }

    @Test
    void stretchesThePlainLayersWeightsAlongItsDirections() {
        double[][] plain = getWeights(
                new RandomReluLayer.Builder().seed(3).nIn(5).nOut(300).build());
        double[][] guided = getWeights(new GuidedReluLayer.Builder()
                .directions(0.5, FIRST_AXIS)
                .seed(3)
                .nIn(5)
                .nOut(300)
                .build());
        for (int i = 0; i < plain.length; i++) {
            double[] expected = Arrays.stream(plain[i]).map(w -> w / 2).toArray();
            expected[0] = 4.5 * plain[i][0];
            assertThat(guided[i]).containsExactly(expected, within(1e-12));
        }
    }

    @Test
    void everySecondNeuronDrawsTwoGroupsByRelevance() {
        double[][] weights = getWeights(new GuidedReluLayer.Builder()
                .groups(new int[] {1, 1, 1}, new double[] {3, 1, 0}, 1)
                .seed(3)
                .nIn(3)
                .nOut(4000)
                .build());
        double onFirstAlone = 0;
        for (int i = 1; i < weights.length; i += 2) {
            assertThat(weights[i][2]).isZero();
            onFirstAlone += weights[i][1] == 0 ? 1 / 2000.0 : 0;
        }
        assertThat(onFirstAlone).isCloseTo(0.75 * 0.75, within(0.04));
    }
}

package io.github.randomfeatures.theory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.github.randomfeatures.data.Labels;
import io.github.randomfeatures.data.Synthetic;
import io.github.randomfeatures.geometry.HardMargin;
import io.github.randomfeatures.layer.RandomReluLayer;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.dataset.DataSet;

class SilentNeuronsTest {
    private final DataSet data = Synthetic.ballInSphere(3, 0.25).sample(60, 1);
    private final RandomReluLayer layer = ReferenceLayers.createReluLayer(3, 300, 1, 2);

    @Test
    void selectsInnerBallAsSilentClass() {
        SilentNeurons separator = SilentNeurons.of(layer, data).orElseThrow();
        DataSet features = ReferenceLayers.computeFeatures(layer, data);
        assertThat(separator.silentClass()).isEqualTo(1);
        assertThat(separator.hyperplane().margin(features)).isCloseTo(separator.margin(), within(1e-12));
        assertThat(separator.margin())
                .isBetween(
                        separator.corollaryMargin(),
                        HardMargin.defaults().solve(features).marginUpper());
        assertThat(SilentNeurons.of(layer, data, 0)).isEmpty();
    }

    @Test
    void maximisesCorollary25BoundOverThreshold() {
        double[][] preActivations = data.getFeatures()
                .mmul(layer.weights())
                .addRowVector(layer.biases())
                .toDoubleMatrix();
        int[] classes = Labels.classes(data);
        double[] maxima = IntStream.range(0, 300)
                .mapToDouble(i -> Arrays.stream(Labels.findRowIndices(classes, 1))
                        .mapToDouble(row -> preActivations[row][i])
                        .max()
                        .orElseThrow())
                .toArray();
        double maxBound = 0;
        for (int step = 1; step < 1000; step++) {
            double t = step / 1000.0;
            long minNeuronCount = Arrays.stream(Labels.findRowIndices(classes, 0))
                    .mapToLong(row -> IntStream.range(0, 300)
                            .filter(i -> maxima[i] <= -t && preActivations[row][i] > t)
                            .count())
                    .min()
                    .orElseThrow();
            maxBound = Math.max(maxBound, t * (double) minNeuronCount / 600);
        }
        assertThat(maxBound).isPositive();
        assertThat(SilentNeurons.of(layer, data).orElseThrow().corollaryMargin())
                .isBetween(maxBound, 1.02 * maxBound);
    }

    @Test
    void returnsEmptyForInterleavedClasses() {
        assertThat(SilentNeurons.of(
                        ReferenceLayers.createReluLayer(2, 500, 1, 1),
                        Synthetic.alternatingRay(8).train(1)))
                .isEmpty();
    }
}

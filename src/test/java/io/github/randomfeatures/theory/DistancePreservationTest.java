package io.github.randomfeatures.theory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.github.randomfeatures.data.Labels;
import io.github.randomfeatures.data.Synthetic;
import io.github.randomfeatures.layer.RandomReluLayer;
import io.github.randomfeatures.linalg.Vectors;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.dataset.DataSet;

class DistancePreservationTest {
    private final DataSet data = Synthetic.concentricSpheres(5, 0.3).sample(280, 1);

    @Test
    void matchesBruteForce() {
        RandomReluLayer layer = ReferenceLayers.createReluLayer(5, 37, 2, 1);
        double[][] x = data.getFeatures().toDoubleMatrix();
        double[][] phi =
                ReferenceLayers.computeFeatures(layer, data).getFeatures().toDoubleMatrix();
        int[] classes = Labels.classes(data);
        double[] expectedMaxima = new double[4];
        double[] expectedMinima = {9, 9};
        for (int i : Labels.findRowIndices(classes, 0)) {
            for (int j : Labels.findRowIndices(classes, 1)) {
                double d = Vectors.distance(x[i], x[j]);
                double featureDistance = Vectors.distance(phi[i], phi[j]);
                expectedMaxima[0] = Math.max(
                        expectedMaxima[0],
                        Math.abs(featureDistance * featureDistance - d * d * (1 - 0.7978845608028654 * d / 6)));
                expectedMaxima[1] = Math.max(
                        expectedMaxima[1],
                        Math.abs(Vectors.dot(phi[i], phi[j]) - ReluKernel.approximateProduct(x[i], x[j], 2)));
                expectedMinima[0] = Math.min(expectedMinima[0], d);
                expectedMinima[1] = Math.min(expectedMinima[1], featureDistance);
            }
        }
        for (int i = 0; i < x.length; i++) {
            expectedMaxima[2] = Math.max(
                    expectedMaxima[2], Math.abs(Vectors.dot(phi[i], phi[i]) - Vectors.dot(x[i], x[i]) - 4.0 / 3));
            expectedMaxima[3] = Math.max(expectedMaxima[3], Vectors.norm(phi[i]));
        }
        DistancePreservation actual = DistancePreservation.measure(layer, data);
        assertThat(new double[] {
                    actual.squaredDistanceError(),
                    actual.productError(),
                    actual.squaredNormError(),
                    actual.featureRadius()
                })
                .containsExactly(expectedMaxima, within(1e-12));
        assertThat(new double[] {actual.delta(), actual.featureDelta()}).containsExactly(expectedMinima, within(1e-12));
    }

    @Test
    void reducesErrorsAsWidthGrows() {
        DistancePreservation narrow = DistancePreservation.measure(ReferenceLayers.createReluLayer(5, 100, 3, 1), data);
        DistancePreservation wide =
                DistancePreservation.measure(ReferenceLayers.createReluLayer(5, 10_000, 3, 1), data);
        assertThat(wide.squaredDistanceError()).isLessThan(narrow.squaredDistanceError() / 4);
        assertThat(wide.productError()).isLessThan(narrow.productError() / 4);
        assertThat(wide.featureRadius()).isLessThan(3);
        assertThat(wide.featureDelta()).isBetween(wide.delta() / 2, 1.05 * wide.delta());
    }
}

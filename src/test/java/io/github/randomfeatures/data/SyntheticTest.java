package io.github.randomfeatures.data;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.randomfeatures.linalg.Vectors;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.nd4j.linalg.dataset.DataSet;

class SyntheticTest {
    static List<String> names() {
        return Synthetic.names();
    }

    /** Returns low-dimensional sets, whose samples approach the minimum distance between the classes. */
    static List<Synthetic> denselySampled() {
        return List.of(
                Synthetic.concentricSpheres(2, 0.2),
                Synthetic.moons(),
                Synthetic.checkerboard(3, 0.1),
                Synthetic.balls(2, 7, 0.05, 0.2, 3),
                Synthetic.subspaces(9, 3, 2, 0.4, 3),
                Synthetic.ballInSphere(2, 0.3),
                Synthetic.alternatingRay(10),
                Synthetic.bulkWithOutliers(2, 0.1));
    }

    @ParameterizedTest
    @MethodSource("names")
    void samplesAreSeededBalancedAndInsideTheUnitBall(String name) {
        Synthetic set = Synthetic.named(name);
        DataSet train = set.train(5);
        double[][] rows = train.getFeatures().toDoubleMatrix();

        assertThat(rows)
                .hasDimensions(Map.of("ray", 8, "random-labels", 200).getOrDefault(name, 1_000), set.dimension());
        assertThat(set.train(5).getFeatures().toDoubleMatrix()).isDeepEqualTo(rows);
        assertThat(Labels.findRowIndices(Labels.classes(train), 1)).hasSize(rows.length / 2);
        assertThat(List.of(rows)).allMatch(row -> Vectors.norm(row) <= 1 + 1e-12);
        assertThat(computeMinInterClassDistance(train))
                .isGreaterThan(set.delta().orElse(1e-3) - 1e-12);
        set.test(5)
                .ifPresent(test ->
                        assertThat(test.getFeatures().toDoubleMatrix()[0]).isNotIn((Object[]) rows));
    }

    @ParameterizedTest
    @MethodSource("denselySampled")
    void deltaEqualsInterClassDistance(Synthetic set) {
        double delta = set.delta().orElseThrow();
        assertThat(computeMinInterClassDistance(set.sample(3_000, 1))).isBetween(delta - 1e-12, 1.2 * delta);
    }

    @Test
    void rejectsInfeasibleParameters() {
        assertThatThrownBy(() -> Synthetic.named("spiral")).hasMessageContaining("spirals, spheres");
        assertThatThrownBy(() -> Synthetic.balls(1, 10, 0.4, 0.4, 1)).hasMessageContaining("cannot place 10 balls");
        assertThatThrownBy(() -> Synthetic.subspaces(5, 3, 2, 0.1, 1)).hasMessageContaining("do not fit");
        assertThatThrownBy(() -> Synthetic.checkerboard(4, 0.5)).hasMessageContaining("side of a cell");
    }

    private static double computeMinInterClassDistance(DataSet data) {
        double[][] rows = data.getFeatures().toDoubleMatrix();
        int[] classes = Labels.classes(data);
        int[] positives = Labels.findRowIndices(classes, 1);
        double minDistance = Double.POSITIVE_INFINITY;
        for (int i : Labels.findRowIndices(classes, 0)) {
            for (int j : positives) {
                minDistance = Math.min(minDistance, Vectors.distance(rows[i], rows[j]));
            }
        }
        return minDistance;
    }
}

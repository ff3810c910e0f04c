package io.github.randomfeatures.data;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.github.randomfeatures.InvalidInputException;
import io.github.randomfeatures.random.RandomStream;
import java.util.Arrays;
import java.util.function.DoubleUnaryOperator;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class CalibrationTest {
    /**
     * Draws the probability of class 1 uniformly, and scores each row with {@code scoreFunction} of that probability.
     */
    private static Calibration fitCalibration(DoubleUnaryOperator scoreFunction, double[] classWeights) {
        RandomStream random = RandomStream.of(1);
        double[][] scores = new double[20_000][];
        int[] classes = new int[scores.length];
        for (int i = 0; i < scores.length; i++) {
            double probability = random.nextDouble(0.001, 0.999);
            scores[i] = toBinaryScores(scoreFunction.applyAsDouble(probability));
            classes[i] = random.nextDouble() < probability ? 1 : 0;
        }
        return Calibration.fit(scores, classes, classWeights);
    }

    private static double[] toBinaryScores(double score) {
        return new double[] {-score, score};
    }

    private static void assertRecoversProbabilities(DoubleUnaryOperator scoreFunction, double[] classWeights) {
        Calibration calibration = fitCalibration(scoreFunction, classWeights);
        for (double probability = 0.1; probability < 0.95; probability += 0.1) {
            assertThat(calibration.probabilities(toBinaryScores(scoreFunction.applyAsDouble(probability)))[1])
                    .isCloseTo(probability, within(0.025));
        }
    }

    @Test
    void invertsOptimalScoresOfSquaredAndLogisticLosses() {
        assertRecoversProbabilities(p -> 2 * p - 1, null);
        assertRecoversProbabilities(p -> Math.log(p / (1 - p)), null);
    }

    @Test
    void correctsForClassWeights() {
        assertRecoversProbabilities(p -> Math.log(9 * p / (1 - p)), new double[] {1, 9});
    }

    @Test
    void smoothsProbabilitiesOnSeparableRows() {
        Calibration calibration = Calibration.fit(
                new double[][] {toBinaryScores(1), toBinaryScores(-1), toBinaryScores(1), toBinaryScores(-1)},
                new int[] {1, 0, 1, 0});
        assertThat(calibration.probabilities(toBinaryScores(1))[1]).isCloseTo(5 / 6.0, within(0.02));
    }

    @Property(tries = 30, seed = "1")
    void preservesScoreOrder(@ForAll long seed, @ForAll @IntRange(min = 2, max = 6) int classCount) {
        RandomStream random = RandomStream.of(seed);
        double[][] scores = new double[1 + random.nextInt(40)][classCount];
        Arrays.stream(scores).forEach(random::fillGaussian);
        int[] classes = new int[scores.length];
        Arrays.setAll(classes, i -> random.nextInt(classCount));
        double[] ascending = random.fillGaussian(new double[classCount]);
        Arrays.sort(ascending);

        double[] probabilities = Calibration.fit(scores, classes).probabilities(ascending);

        assertThat(probabilities).isSorted();
        assertThat(Arrays.stream(probabilities).sum()).isCloseTo(1, within(1e-12));
    }

    @Test
    void rejectsNonFiniteScores() {
        assertThatThrownBy(() -> Calibration.fit(new double[][] {toBinaryScores(Double.NaN)}, new int[] {0}))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining("row 1");
    }
}

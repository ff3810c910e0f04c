package io.github.randomfeatures.compare;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.github.randomfeatures.compare.Verdict.Outcome;
import io.github.randomfeatures.geometry.Estimate;
import io.github.randomfeatures.random.RandomStream;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TestErrorStatisticsTest {
    @Test
    void approximatesWilsonIntervalForOneSeed() {
        Estimate accuracy = createWithErrors(100, 1_000).estimateScore();
        assertThat(accuracy.value()).isCloseTo(0.9, within(1e-12));
        assertThat(accuracy.lower()).isCloseTo(0.8799, within(5e-4));
        assertThat(accuracy.upper()).isCloseTo(0.9171, within(5e-4));
    }

    @Test
    void widensIntervalForFewRows() {
        assertThat(createWithErrors(0, 20).estimateScore().lower()).isLessThan(0.85);
        assertThat(createWithErrors(0, 20)
                        .estimateAdvantageOver(createWithErrors(0, 20))
                        .upper())
                .isGreaterThan(0.1);
    }

    @Test
    void detectsPairedDifferenceDespiteOverlappingIntervals() {
        TestErrorStatistics better = createWithErrors(200, 1_000);
        TestErrorStatistics worse = createWithErrors(215, 1_000);
        assertThat(better.estimateScore().lower())
                .isLessThan(worse.estimateScore().upper());
        assertThat(better.estimateAdvantageOver(worse).value()).isCloseTo(0.015, within(1e-12));
        assertThat(better.estimateAdvantageOver(worse).lower()).isPositive();
        assertThat(worse.estimateAdvantageOver(better).upper()).isNegative();
    }

    @Test
    void boundsAdvantageByOtherArmsError() {
        TestErrorStatistics highVariance = new TestErrorStatistics(
                List.of(
                        new double[1_000],
                        createWithErrors(50, 1_000).errorsBySeed().get(0)),
                false);
        assertThat(highVariance
                        .estimateAdvantageOver(createWithErrors(0, 1_000))
                        .upper())
                .isBetween(0.003, 0.005);
    }

    @Test
    void computesRmseDifference() {
        TestErrorStatistics accurate = new TestErrorStatistics(List.of(new double[] {1, 7, 4}), true);
        TestErrorStatistics inaccurate = new TestErrorStatistics(List.of(new double[] {20, 30, 25}), true);
        assertThat(accurate.estimateScore().value()).isEqualTo(2);
        assertThat(accurate.estimateAdvantageOver(inaccurate).value()).isCloseTo(3, within(1e-12));
        TestErrorStatistics perfect = new TestErrorStatistics(List.of(new double[3]), true);
        assertThat(perfect.estimateAdvantageOver(perfect)).isEqualTo(Estimate.exact(0));
    }

    /** The arms have equal expected errors. A seed changes the error rate by about {@code seedDeviation}. */
    @ParameterizedTest
    @CsvSource({"50, 0", "500, 0", "500, 0.05"})
    void controlsFalsePositiveRate(int rowCount, double seedDeviation) {
        RandomStream random = RandomStream.of(1);
        long significantCount = IntStream.range(0, 400)
                .mapToObj(i -> sampleErrors(rowCount, seedDeviation, random)
                        .estimateAdvantageOver(sampleErrors(rowCount, seedDeviation, random)))
                .filter(advantage -> advantage.lower() > 0 || advantage.upper() < 0)
                .count();
        assertThat(significantCount).isBetween(1L, 26L);
    }

    @ParameterizedTest
    @CsvSource({
        "0.001, 0.005, true, LEARNED_WINS",
        "-0.05, -0.001, true, RANDOM_WINS",
        "-0.05, 0.01, true, RANDOM_SUFFICES",
        "0, 0.011, true, NO_CLEAR_DIFFERENCE",
        "-0.005, 0.005, false, NOTHING_LEARNED"
    })
    void derivesOutcomeFromInterval(double lower, double upper, boolean beatsConstant, Outcome expected) {
        Estimate advantage = new Estimate((lower + upper) / 2, (upper - lower) / 4, lower, upper);
        assertThat(Verdict.classifyInterval(advantage, 0.01, beatsConstant)).isEqualTo(expected);
    }

    private static TestErrorStatistics createWithErrors(int errorCount, int rowCount) {
        double[] errors = new double[rowCount];
        Arrays.fill(errors, 0, errorCount, 1);
        return new TestErrorStatistics(List.of(errors), false);
    }

    /** Samples errors for three seeds. Half of the latent variance depends on the row and is shared by the seeds. */
    private static TestErrorStatistics sampleErrors(int rowCount, double seedDeviation, RandomStream random) {
        double[] difficulty = random.fillGaussian(new double[rowCount]);
        return new TestErrorStatistics(
                Stream.generate(() -> {
                            double threshold = 1 + 5 * seedDeviation * random.nextGaussian();
                            return Arrays.stream(difficulty)
                                    .map(row -> row + random.nextGaussian() > threshold ? 1 : 0)
                                    .toArray();
                        })
                        .limit(3)
                        .toList(),
                false);
    }
}

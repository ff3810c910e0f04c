package io.github.randomfeatures.random;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.apache.commons.math3.distribution.NormalDistribution;
import org.apache.commons.math3.stat.inference.ChiSquareTest;
import org.junit.jupiter.api.Test;

class RandomStreamTest {
    @Property(seed = "1")
    void matchesSplitMix64(@ForAll long seed) {
        RandomStream actual = RandomStream.of(seed);
        SplittableRandom reference = new SplittableRandom(seed);
        for (int i = 0; i < 10; i++) {
            assertThat(actual.nextLong()).isEqualTo(reference.nextLong());
        }
    }

    @Test
    void matchesNormalDistributionIncludingTails() {
        int binCount = 90;
        long[] counts = new long[binCount];
        for (int stream = 0; stream < 4_000; stream++) {
            for (double x : RandomStream.of(7, stream).fillGaussian(new double[1_000])) {
                counts[(int) Math.max(0, Math.min(binCount - 1, Math.floor(10 * x) + binCount / 2.0))]++;
            }
        }
        NormalDistribution normal = new NormalDistribution();
        double[] expected = new double[binCount];
        Arrays.setAll(
                expected,
                i -> normal.probability(i == 0 ? -40 : (i - 45) / 10.0, i == binCount - 1 ? 40 : (i - 44) / 10.0));

        assertThat(new ChiSquareTest().chiSquareTest(expected, counts)).isGreaterThan(0.001);
    }

    @Property(seed = "3", tries = 200)
    void preservesClassProportionsInEveryPrefix(
            @ForAll long seed, @ForAll @IntRange(min = 2, max = 40) int minorityCount) {
        int[] classes =
                IntStream.range(0, 200).map(row -> row < minorityCount ? 2 : 0).toArray();
        int[] order = RandomStream.of(seed).nextStratifiedPermutation(classes);
        assertThat(order).containsExactlyInAnyOrder(IntStream.range(0, 200).toArray());
        assertThat(classes[order[0]]).isNotEqualTo(classes[order[1]]);
        for (int length : new int[] {50, 100, 150}) {
            double actualCount = (double) Arrays.stream(order, 0, length)
                    .filter(row -> row < minorityCount)
                    .count();
            assertThat(actualCount).isCloseTo(minorityCount * length / 200.0, within(2.0));
        }
    }

    @Property(seed = "2")
    void permutesEachIndexOnce(@ForAll long seed, @ForAll @IntRange(max = 200) int size) {
        assertThat(RandomStream.of(seed).nextPermutation(size))
                .containsExactlyInAnyOrder(IntStream.range(0, size).toArray());
    }
}

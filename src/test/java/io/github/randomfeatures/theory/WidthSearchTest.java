package io.github.randomfeatures.theory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.github.randomfeatures.data.Labels;
import io.github.randomfeatures.data.Synthetic;
import io.github.randomfeatures.geometry.HardMargin;
import io.github.randomfeatures.layer.RandomReluLayer;
import io.github.randomfeatures.random.RandomStream;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;

class WidthSearchTest {
    private final DataSet ray = Synthetic.alternatingRay(8).train(1);

    @Test
    void findsNoWidthForRayWithoutBiases() {
        LeastWidths widths = WidthSearch.oneLayer(0).seeds(10).maxWidth(2048).run(ray);
        assertThat(widths.bySeed()).containsOnly(LeastWidths.BEYOND);
        assertThat(widths.estimateProbability(2048).estimate()).isZero();
    }

    @Test
    void findsWidthForRayWithBiases() {
        assertThat(WidthSearch.oneLayer(1).run(ray).forFailureRate(0.1).upper()).isBetween(6, 1000);
        assertThat(WidthSearch.twoLayers(64, 0, 1).run(ray).forFailureRate(0.1).upper())
                .isBetween(6, 1000);
    }

    /** Cover (1965): n points in general position are separable with probability 1/2 in n/2 affine dimensions. */
    @Test
    void needsHalfNeuronPerRowForRandomLabels() {
        DataSet noise = Synthetic.randomLabels(10).sample(120, 1);
        LeastWidths widths = WidthSearch.oneLayer(0.1).seeds(15).run(noise);
        assertThat(widths.forFailureRate(0.5).estimate()).isBetween(50, 70);
    }

    @Test
    void returnsMinSeparatingWidth() {
        DataSet moons = Synthetic.moons().sample(40, 1);
        LeastWidths widths = WidthSearch.oneLayer(1).seeds(6).seed(3).run(moons);
        for (int draw = 0; draw < 6; draw++) {
            long seed = RandomStream.deriveSeed(RandomStream.deriveSeed(3, draw), 0);
            int minWidth = widths.bySeed().get(draw);
            for (int width = 1; width <= minWidth + 2; width++) {
                RandomReluLayer layer = ReferenceLayers.createReluLayer(2, width, 1, seed);
                assertThat(HardMargin.defaults()
                                        .solve(ReferenceLayers.computeFeatures(layer, moons))
                                        .marginLower()
                                > 0)
                        .isEqualTo(width >= minWidth);
            }
        }
    }

    /** A neuron separates 0 from 1 unless it is inactive on both, so P = 1/2 + E[g₊]/2λ for λ much larger than 1. */
    @Test
    void matchesClosedFormAtWidthOne() {
        DataSet twoPoints = new DataSet(
                Nd4j.create(new double[][] {{0}, {1}}), Labels.oneHot(new int[] {0, 1}, 2, DataType.DOUBLE));
        LeastWidths.Probability probability =
                WidthSearch.oneLayer(4).seeds(1000).maxWidth(1).run(twoPoints).estimateProbability(1);
        assertThat(0.5 + 1 / Math.sqrt(2 * Math.PI) / 8).isBetween(probability.lower(), probability.upper());
    }

    @Test
    void matchesTabulatedIntervals() {
        LeastWidths widths =
                new LeastWidths(IntStream.rangeClosed(1, 100).boxed().toList(), 100);
        assertThat(widths.forFailureRate(0.5)).isEqualTo(new LeastWidths.Width(50, 40, 61));
        assertThat(widths.forFailureRate(0.01).upper()).isEqualTo(LeastWidths.BEYOND);
        assertThat(widths.estimateProbability(50).lower()).isCloseTo(0.39832, within(1e-5));
        assertThat(widths.estimateProbability(0).upper()).isCloseTo(1 - Math.pow(0.025, 0.01), within(1e-8));
    }
}

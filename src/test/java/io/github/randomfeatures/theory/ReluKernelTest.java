package io.github.randomfeatures.theory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.github.randomfeatures.data.Labels;
import io.github.randomfeatures.data.Synthetic;
import io.github.randomfeatures.geometry.Separability.Verdict;
import io.github.randomfeatures.layer.ReluStack;
import io.github.randomfeatures.linalg.Blas;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Precision;
import io.github.randomfeatures.linalg.Vectors;
import io.github.randomfeatures.pipeline.FeaturePipeline;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.DoubleRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;

class ReluKernelTest {
    private static final double[] X = {0.6, 0};
    private static final double[] Y = {-0.3, 0.4};

    @ParameterizedTest
    @CsvSource({"0, 0.02326427033", "0.5, 0.07543980495", "1, 0.27343808449", "3, 2.86234723909"})
    void matchesScipyQuadrature(double maxBias, double expected) {
        assertThat(ReluKernel.of(maxBias).value(X, Y)).isCloseTo(expected, within(5.1e-12));
    }

    @ParameterizedTest
    @CsvSource({"0.5, 0.15741680114", "1, 0.28037506724", "3, 2.86234724463"})
    void matchesProposition22(double maxBias, double expected) {
        assertThat(ReluKernel.approximateProduct(X, Y, maxBias)).isCloseTo(expected, within(5.1e-12));
    }

    /** The edge cases of the ranges generate zero, equal, parallel and opposite vectors. */
    @Property(tries = 60, seed = "1")
    void matchesDirectIntegration(
            @ForAll @DoubleRange(max = 2) double a,
            @ForAll @DoubleRange(min = -2, max = 2) double b,
            @ForAll @DoubleRange(max = 2) double c,
            @ForAll @DoubleRange(min = 0.01, max = 4) double maxBias) {
        int stepCount = 600;
        double step = 14.0 / stepCount;
        double sum = 0;
        for (int i = 0; i < stepCount * stepCount; i++) {
            int row = i / stepCount;
            double g1 = -7 + (row + 0.5) * step;
            double g2 = -7 + (i % stepCount + 0.5) * step;
            double u = a * g1;
            double v = b * g1 + c * g2;
            double lowerLimit = Math.min(maxBias, Math.max(-maxBias, -Math.min(u, v)));
            double biasIntegral = u * v * (maxBias - lowerLimit)
                    + (u + v) * (maxBias * maxBias - lowerLimit * lowerLimit) / 2
                    + (maxBias * maxBias * maxBias - lowerLimit * lowerLimit * lowerLimit) / 3;
            sum += biasIntegral / maxBias * Math.exp(-(g1 * g1 + g2 * g2) / 2) * step * step / (2 * Math.PI);
        }
        assertThat(ReluKernel.of(maxBias).value(new double[] {a, 0}, new double[] {b, c}))
                .isCloseTo(sum, within(5e-5));
    }

    @Property(tries = 100, seed = "2")
    void computesExactNormsForEveryBias(
            @ForAll @DoubleRange(max = 100) double norm, @ForAll @DoubleRange(max = 100) double maxBias) {
        double[] x = {0.6 * norm, 0.8 * norm};
        double expected = norm * norm + maxBias * maxBias / 3;
        assertThat(ReluKernel.of(maxBias).value(x, x)).isCloseTo(expected, within(1e-10 * expected));
    }

    @Test
    void isContinuousAtZeroBias() {
        for (double maxBias = 1e-5; maxBias > 1e-12; maxBias /= 2) {
            assertThat(ReluKernel.of(maxBias).value(X, Y)).isCloseTo(0.02326427033, within(1e-10));
        }
    }

    @Test
    void matchesTwoWideLayers() {
        ReluStack layers = ReluStack.create(new int[] {1500, 1500}, 0.5, 1);
        double mean = IntStream.range(0, 6)
                .mapToDouble(seed -> {
                    Matrix features = FeaturePipeline.computeFeatures(
                            layers.createLayers(X.length, seed), Matrix.fromRows(Precision.DOUBLE, X, Y));
                    return Blas.dot(features, 0, features, 1);
                })
                .average()
                .orElseThrow();
        assertThat(mean).isCloseTo(ReluKernel.of(0.5, 1).value(X, Y), withinPercentage(6));
    }

    @Test
    void returnsHalfKernelDistanceAsTwoPointMargin() {
        DataSet twoPoints =
                new DataSet(Nd4j.create(new double[][] {X, Y}), Labels.oneHot(new int[] {0, 1}, 2, DataType.DOUBLE));
        double distance = Math.sqrt(Vectors.dot(X, X) + Vectors.dot(Y, Y) + 2.0 / 3 - 2 * 0.27343808449);
        assertThat(ReluKernel.of(1).computeDistance(X, Y)).isCloseTo(distance, within(1e-10));
        assertThat(ReluKernel.of(1).margin(twoPoints).marginLower()).isCloseTo(distance / 2, within(1e-6));
    }

    @Test
    void separatesRayOnlyWithBiases() {
        DataSet ray = Synthetic.alternatingRay(8).train(1);
        assertThat(ReluKernel.of(0).margin(ray).verdict()).isEqualTo(Verdict.OVERLAPPING);
        assertThat(ReluKernel.of(1).margin(ray).verdict()).isEqualTo(Verdict.SEPARABLE);
    }

    @Test
    void convergesToInfiniteWidthMargin() {
        DataSet moons = Synthetic.moons().sample(60, 1);
        double[] errors = MarginSweep.sweepWidths(moons, new int[] {32, 512, 8192}, new double[] {1}, 7, 1).stream()
                .mapToDouble(point -> Math.max(point.max() / point.limit() - 1, 1 - point.min() / point.limit()))
                .toArray();
        assertThat(errors[1]).isLessThan(errors[0] / 2);
        assertThat(errors[2]).isLessThan(errors[1] / 2).isLessThan(0.04);
    }

    @Test
    void convergesForEveryBiasInHighDimension() {
        DataSet data = Synthetic.randomLabels(200).sample(30, 1);
        assertThat(MarginSweep.sweepMaxBiases(data, 4096, new double[] {0, 1, 3}, 3, 1))
                .allSatisfy(point -> assertThat(point.median()).isCloseTo(point.limit(), withinPercentage(4)));
    }
}

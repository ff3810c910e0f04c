package io.github.randomfeatures.theory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.github.randomfeatures.InvalidInputException;
import io.github.randomfeatures.data.Labels;
import io.github.randomfeatures.data.Synthetic;
import io.github.randomfeatures.layer.ConditioningLayer;
import io.github.randomfeatures.layer.RandomReluLayer;
import io.github.randomfeatures.layer.SvmOutputLayer;
import io.github.randomfeatures.linalg.Precision;
import io.github.randomfeatures.linalg.Vectors;
import io.github.randomfeatures.random.RandomStream;
import io.github.randomfeatures.theory.CertifiedRadius.Ball;
import io.github.randomfeatures.train.Readout;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.apache.commons.math3.linear.MatrixUtils;
import org.apache.commons.math3.linear.SingularValueDecomposition;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.DenseLayer;
import org.deeplearning4j.nn.conf.layers.Layer;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;

class CertifiedRadiusTest {
    @ParameterizedTest
    @CsvSource({"2, 1, DOUBLE", "2, 2, DOUBLE", "30, 1, FLOAT", "30, 2, DOUBLE"})
    void admitsAdversarialExamplesOnlyOutsideRadius(int columnCount, int depth, DataType type) {
        DataSet data = createClusters(columnCount);
        MultiLayerNetwork net = fitNetwork(data, type, createReluLayers(depth, 128, 1));
        INDArray rows = data.getRange(0, 30).getFeatures().castTo(type);
        List<Ball> balls = CertifiedRadius.of(net).around(rows);

        assertThat(balls.stream().mapToInt(Ball::predicted).toArray()).isEqualTo(net.predict(rows));
        assertThat(GradientSearch.countAdversarialRows(net, rows, scaleRadii(balls, 1)))
                .isZero();
        assertThat(GradientSearch.countAdversarialRows(net, rows, scaleRadii(balls, depth == 1 ? 2 : 10)))
                .isGreaterThan(15);
    }

    @ParameterizedTest
    @CsvSource({"2, 1", "2, 2", "30, 1", "30, 2"})
    void exceedsSpectralRadius(int columnCount, int depth) {
        DataSet data = createClusters(columnCount);
        List<Ball> balls = CertifiedRadius.of(fitNetwork(data, DataType.DOUBLE, createReluLayers(depth, 128, 1)))
                .around(data.getRange(0, 30).getFeatures());
        assertThat(balls).allMatch(ball -> ball.radius() >= ball.spectralRadius());
        assertThat(balls.stream().mapToDouble(Ball::radius).sum())
                .isGreaterThan(
                        1.5 * balls.stream().mapToDouble(Ball::spectralRadius).sum());
    }

    /** The bound is nearly tight for narrow layers, and a grid can sample a two-dimensional ball densely. */
    @Property(tries = 15, seed = "1")
    void preservesPredictionOnWholeDisc(
            @ForAll @IntRange(min = 1, max = 3) int depth,
            @ForAll @IntRange(min = 2, max = 12) int width,
            @ForAll @IntRange(max = 1000) int seed) {
        DataSet data = Synthetic.moons().sample(20, seed);
        MultiLayerNetwork net = fitNetwork(data, DataType.DOUBLE, createReluLayers(depth, width, seed));
        double[][] centres = data.getFeatures().toDoubleMatrix();
        List<Ball> balls = CertifiedRadius.of(net).around(data.getFeatures());
        double[][] grid = new double[centres.length * 256][];
        Arrays.setAll(grid, k -> {
            double distance = Math.min(100, balls.get(k / 256).radius()) * (k % 4 + 1) / 4;
            double angle = 2 * Math.PI * k / 256;
            double[] centre = centres[k / 256];
            return new double[] {centre[0] + distance * Math.cos(angle), centre[1] + distance * Math.sin(angle)};
        });
        assertThat(net.predict(Nd4j.create(grid)))
                .isEqualTo(IntStream.range(0, grid.length)
                        .map(k -> balls.get(k / 256).predicted())
                        .toArray());
    }

    @Test
    void equalsHyperplaneDistanceForLinearModel() {
        DataSet data = Synthetic.moons().sample(40, 1);
        data.getFeatures().muliRowVector(Nd4j.createFromArray(1000.0, 3.0)).addi(50);
        MultiLayerNetwork net = fitNetwork(data, DataType.DOUBLE);
        double[] scores = net.output(Nd4j.create(new double[][] {{0, 0}, {1, 0}, {0, 1}}))
                .getColumn(1)
                .toDoubleVector();
        double gradientNorm = Math.hypot(scores[1] - scores[0], scores[2] - scores[0]);
        double[] distances = Arrays.stream(
                        net.output(data.getFeatures()).getColumn(1).toDoubleVector())
                .map(score -> Math.abs(score) / gradientNorm)
                .toArray();
        assertThat(scaleRadii(CertifiedRadius.of(net).around(data.getFeatures()), 1))
                .containsExactly(distances, within(1e-8));
    }

    @ParameterizedTest
    @CsvSource({"1, 5", "3, 200", "150, 120"})
    void boundsSpectralNormTightly(int inputCount, int width) {
        RandomReluLayer layer = ReferenceLayers.createReluLayer(inputCount, width, 1, 1);
        double norm = Math.sqrt(2.0 / width)
                * new SingularValueDecomposition(
                                MatrixUtils.createRealMatrix(layer.weights().toDoubleMatrix()))
                        .getNorm();
        assertThat(ReluRelaxation.createFirst(layer, neurons -> neurons.copy(Precision.DOUBLE))
                        .getLipschitzBound())
                .isBetween(norm, 1.011 * norm);
    }

    @Test
    void scalesRadiiWithInputUnits() {
        DataSet metres = createClusters(5);
        DataSet millimetres = new DataSet(metres.getFeatures().mul(1000).add(7), metres.getLabels());
        assertThat(computeMeanRadius(millimetres)).isCloseTo(1000 * computeMeanRadius(metres), withinPercentage(1));
    }

    @Test
    void countsCorrectRowsWithSufficientRadius() {
        CertifiedAccuracy accuracy = new CertifiedAccuracy(
                List.of(new Ball(0, 1, 0.5), new Ball(1, 3, 1), new Ball(1, 9, 9), new Ball(0, 2, 2)),
                new int[] {0, 1, 0, 0});
        assertThat(accuracy.accuracy()).isEqualTo(0.75);
        assertThat(accuracy.computeCertifiedAccuracy(2)).isEqualTo(0.5);
        assertThat(accuracy.computeSpectralAccuracy(2)).isEqualTo(0.25);
        assertThat(accuracy.radiusAt(0.5)).isEqualTo(2);
    }

    @Test
    void rejectsUnsupportedLayersAndInvalidRows() {
        DataSet data = createClusters(5);
        Layer thresholdLayer =
                new RandomReluLayer.Builder().nOut(8).threshold(true).build();
        for (Layer layer :
                List.of(thresholdLayer, new DenseLayer.Builder().nOut(8).build())) {
            MultiLayerNetwork net = fitNetwork(data, DataType.DOUBLE, layer);
            assertThatThrownBy(() -> CertifiedRadius.of(net)).isInstanceOf(InvalidInputException.class);
        }
        CertifiedRadius certifier = CertifiedRadius.of(fitNetwork(data, DataType.DOUBLE));
        assertThatThrownBy(() -> certifier.around(Nd4j.zeros(1, 4))).hasMessageContaining("4 columns");
        assertThatThrownBy(() -> certifier.around(Nd4j.valueArrayOf(1, 5, Double.NaN)))
                .hasMessageContaining("NaN");
    }

    private static double computeMeanRadius(DataSet data) {
        return CertifiedRadius.of(fitNetwork(data, DataType.DOUBLE, createReluLayers(1, 64, 1)))
                .around(data.getFeatures())
                .stream()
                .mapToDouble(Ball::radius)
                .average()
                .orElseThrow();
    }

    private static double[] scaleRadii(List<Ball> balls, double factor) {
        return balls.stream().mapToDouble(ball -> factor * ball.radius()).toArray();
    }

    /** Returns three classes of two clusters each, offset from the origin. */
    private static DataSet createClusters(int columnCount) {
        RandomStream random = RandomStream.of(columnCount);
        double[][] rows = new double[180][];
        for (int i = 0; i < rows.length; i++) {
            rows[i] = Vectors.scale(20, RandomStream.of(1, i % 6).fillGaussian(new double[columnCount]));
            Vectors.add(5, random.fillGaussian(new double[columnCount]), rows[i]);
        }
        int[] classes = IntStream.range(0, rows.length).map(i -> i % 3).toArray();
        return new DataSet(Nd4j.create(rows).addi(100), Labels.oneHot(classes, 3, DataType.DOUBLE));
    }

    private static Layer[] createReluLayers(int depth, int width, long seed) {
        return IntStream.range(0, depth)
                .mapToObj(layer -> ReferenceLayers.createReluLayer(0, width, 1, RandomStream.deriveSeed(seed, layer)))
                .toArray(Layer[]::new);
    }

    private static MultiLayerNetwork fitNetwork(DataSet data, DataType type, Layer... hidden) {
        NeuralNetConfiguration.ListBuilder layers = new NeuralNetConfiguration.Builder()
                .dataType(type)
                .list()
                .layer(new ConditioningLayer.Builder().standardise(true).build());
        Arrays.stream(hidden).forEach(layers::layer);
        MultiLayerNetwork net = new MultiLayerNetwork(layers.layer(
                        new SvmOutputLayer.Builder().nOut(data.numOutcomes()).build())
                .setInputType(InputType.feedForward(data.numInputs()))
                .build());
        net.init();
        Readout.fit(net, data);
        return net;
    }
}

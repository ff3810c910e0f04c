package io.github.randomfeatures.train;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.github.randomfeatures.data.Labels;
import io.github.randomfeatures.data.RowBatch;
import io.github.randomfeatures.data.SparseInputs;
import io.github.randomfeatures.inference.Scorer;
import io.github.randomfeatures.internal.dl4j.NdArrays;
import io.github.randomfeatures.layer.ConditioningLayer;
import io.github.randomfeatures.layer.RandomReluLayer;
import io.github.randomfeatures.layer.SvmOutputLayer;
import io.github.randomfeatures.linalg.SparseRows;
import io.github.randomfeatures.random.RandomStream;
import io.github.randomfeatures.solver.LinearModel;
import io.github.randomfeatures.solver.Loss;
import io.github.randomfeatures.solver.Solution;
import io.github.randomfeatures.solver.Svm;
import io.github.randomfeatures.solver.internal.Scores;
import io.github.randomfeatures.solver.internal.Solver;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.deeplearning4j.datasets.iterator.ExistingDataSetIterator;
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
import org.nd4j.linalg.ops.transforms.Transforms;

/** Rows that are mostly zero take their own paths, which must give what dense arithmetic gives. */
class SparseTest {
    private static final int ROWS = 60;
    private static final int COLUMNS = 1100;
    private static final int CLASSES = 3;

    /** The first column is always filled, the second is constant, and row 7 has nothing else. */
    private static DataSet generateDocuments(int rowCount, long seed) {
        RandomStream random = RandomStream.of(seed);
        double[][] cells = new double[rowCount][COLUMNS];
        for (int i = 0; i < rowCount; i++) {
            for (int entry = 0; entry < 12 && i != 7; entry++) {
                cells[i][random.nextInt(1 + random.nextInt(COLUMNS))] = 1 + random.nextGaussian();
            }
            cells[i][0] = 20 + random.nextGaussian();
            cells[i][1] = 0.1;
        }
        int[] classes = IntStream.range(0, rowCount).map(i -> i % CLASSES).toArray();
        return new DataSet(Nd4j.createFromArray(cells), Labels.oneHot(classes, CLASSES, DataType.DOUBLE));
    }

    private static RowBatch compress(DataSet data) {
        return RowBatch.wrap(data)
                .withInputs(new SparseInputs(SparseRows.tryCompress(NdArrays.asMatrix(data.getFeatures()))));
    }

    private static double[][] scoreEntries(MultiLayerNetwork net, DataSet data) {
        return Scorer.create(net, Predictor.of(net).schema())
                .computeScores(compress(data).inputs());
    }

    private static MultiLayerNetwork createNetwork(DataType type, Layer... layers) {
        NeuralNetConfiguration.ListBuilder list =
                new NeuralNetConfiguration.Builder().seed(1).dataType(type).list();
        Arrays.stream(layers).forEach(list::layer);
        MultiLayerNetwork net = new MultiLayerNetwork(
                list.layer(new SvmOutputLayer.Builder().nOut(CLASSES).build())
                        .setInputType(InputType.feedForward(COLUMNS))
                        .build());
        net.init();
        return net;
    }

    private static Layer createConditioningLayer() {
        return new ConditioningLayer.Builder().standardise(true).build();
    }

    private static Layer createRandomLayer(int width) {
        return new RandomReluLayer.Builder().nOut(width).build();
    }

    private static INDArray standardiseColumns(INDArray x) {
        INDArray deviation = x.std(false, 0);
        INDArray varies = deviation.gt(1e-9).castTo(DataType.DOUBLE);
        return x.subRowVector(x.mean(0))
                .mulRowVector(varies)
                .divRowVector(deviation.add(varies.rsub(1)))
                .div(Math.sqrt(varies.sumNumber().doubleValue()));
    }

    @ParameterizedTest
    @CsvSource({"SQUARED_HINGE, 3", "HINGE, 3", "SQUARED, 3", "LOGISTIC, 3", "SQUARED, 1e5", "LOGISTIC, 1e5"})
    void aLinearFitReachesTheDenseSolversObjective(Loss loss, double cost) {
        DataSet data = generateDocuments(ROWS, 1);
        data.setLabelsMaskArray(Nd4j.arange(ROWS).reshape(ROWS, 1).div(ROWS));
        Svm svm = Svm.withCost(cost).loss(loss).tolerance(1e-7);
        Solution dense = new Solver(svm)
                .solve(
                        NdArrays.asMatrix(standardiseColumns(data.getFeatures())),
                        NdArrays.asMatrix(data.getLabels().mul(2).sub(1)),
                        data.getLabelsMaskArray().toDoubleVector());
        MultiLayerNetwork net = createNetwork(DataType.DOUBLE, createConditioningLayer());
        Solution sparse = Readout.fit(
                net,
                new ExistingDataSetIterator(List.of(NdArrays.sliceRows(data, 0, 9), NdArrays.sliceRows(data, 9, ROWS))),
                svm);
        assertThat(sparse.converged()).isTrue();
        assertThat(sparse.objective()).isCloseTo(dense.objective(), withinPercentage(1e-4));
        assertThat(net.score(data) * cost * ROWS).isCloseTo(dense.objective(), withinPercentage(1e-4));
    }

    @Test
    void newtonSolvesFromGivenWeights() {
        DataSet data = generateDocuments(ROWS, 1);
        Svm svm = Svm.withCost(3).tolerance(1e-7);
        Solution ascent = Readout.fit(createNetwork(DataType.DOUBLE), data, svm);
        LinearModel zero = new LinearModel(new double[CLASSES][COLUMNS], new double[CLASSES]);
        Solution newton = Readout.fit(createNetwork(DataType.DOUBLE), data, svm.startFrom(zero));
        assertThat(newton.method()).isEqualTo("Newton");
        assertThat(newton.objective()).isCloseTo(ascent.objective(), withinPercentage(1e-4));
    }

    @Property(tries = 12, seed = "1")
    void aRandomLayerFollowsItsDefinitionAtEveryInterface(
            @ForAll @IntRange(min = 2, max = 150) int rowCount,
            @ForAll @IntRange(min = 1, max = 300) int width,
            @ForAll boolean single) {
        DataSet data = generateDocuments(rowCount, width);
        MultiLayerNetwork net = createNetwork(
                single ? DataType.FLOAT : DataType.DOUBLE, createConditioningLayer(), createRandomLayer(width));
        Readout.fit(net, data);
        RandomReluLayer layer = (RandomReluLayer) net.getLayer(1).conf().getLayer();
        INDArray x = data.getFeatures();
        INDArray features = Transforms.relu(
                        standardiseColumns(x).mmul(layer.weights()).addRowVector(layer.biases()))
                .mul(Math.sqrt(2.0 / width));
        INDArray expected = Nd4j.createFromArray(Scores.compute(Readout.installed(net), NdArrays.asMatrix(features)));
        Predictor predictor = Predictor.of(net);
        double[][] oneByOne = Arrays.stream(x.toDoubleMatrix())
                .map(row -> predictor.predict(row).scores())
                .toArray(double[][]::new);
        for (double[][] scores :
                List.of(net.output(x).toDoubleMatrix(), predictor.scores(x), scoreEntries(net, data), oneByOne)) {
            assertThat(Nd4j.createFromArray(scores).distance2(expected)).isCloseTo(0, within(single ? 1e-2 : 1e-10));
        }
    }

    @Test
    void everyKindOfNetworkTreatsSparseAndDenseRowsAlike() {
        DataSet data = generateDocuments(ROWS, 2);
        for (MultiLayerNetwork net : List.of(
                createNetwork(DataType.DOUBLE, createConditioningLayer()),
                createNetwork(
                        DataType.DOUBLE,
                        createConditioningLayer(),
                        createRandomLayer(9),
                        createConditioningLayer(),
                        createRandomLayer(8)),
                createNetwork(
                        DataType.DOUBLE,
                        new ConditioningLayer.Builder().components(5).build(),
                        createRandomLayer(8)),
                createNetwork(DataType.DOUBLE, new DenseLayer.Builder().nOut(4).build()))) {
            Solution solution = Readout.fit(net, data, Svm.withCost(2));
            assertThat(net.score(data) * 2 * ROWS).isCloseTo(solution.objective(), withinPercentage(1e-6));
            assertThat(Nd4j.createFromArray(scoreEntries(net, data)).distance2(net.output(data.getFeatures())))
                    .isLessThan(1e-10);
        }
    }

    @Test
    void marginsOfSparseAndDenseRowsAreEqual() {
        DataSet data = generateDocuments(ROWS, 4);
        MultiLayerNetwork net = createNetwork(DataType.DOUBLE, createConditioningLayer());
        Readout.fit(net, generateDocuments(ROWS, 5));
        Margins sparse = Margins.compute(net, compress(data));
        Margins dense = Margins.of(net, data);
        assertThat(sparse.radius()).isCloseTo(dense.radius(), within(1e-9));
        assertThat(sparse.overall().least()).isCloseTo(dense.overall().least(), within(1e-9));
    }

    @Test
    void rowsThatTurnDenseLateLoseNothing() {
        DataSet data = generateDocuments(ROWS, 3);
        NdArrays.sliceRows(data.getFeatures(), 40, ROWS).addi(1);
        MultiLayerNetwork net = createNetwork(DataType.DOUBLE, createConditioningLayer());
        List<DataSet> batches = List.of(NdArrays.sliceRows(data, 0, 40), NdArrays.sliceRows(data, 40, ROWS));
        Solution solution = Readout.fit(net, new ExistingDataSetIterator(batches), Svm.withCost(2));
        assertThat(net.score(data) * 2 * ROWS).isCloseTo(solution.objective(), withinPercentage(1e-6));
        assertThat(Readout.features(net, data).getFeatures().distance2(standardiseColumns(data.getFeatures())))
                .isLessThan(1e-10);
    }

    @Test
    void theWrongWidthIsRejected() {
        DataSet data = generateDocuments(ROWS, 1);
        DataSet wider = new DataSet(Nd4j.hstack(data.getFeatures(), data.getFeatures()), data.getLabels());
        for (MultiLayerNetwork net : List.of(
                createNetwork(DataType.DOUBLE),
                createNetwork(DataType.DOUBLE, createConditioningLayer()),
                createNetwork(DataType.DOUBLE, createRandomLayer(3)))) {
            assertThatThrownBy(() -> Readout.fit(net, wider)).hasMessageContaining("2200 columns");
        }
    }
}

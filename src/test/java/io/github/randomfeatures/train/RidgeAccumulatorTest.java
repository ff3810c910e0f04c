package io.github.randomfeatures.train;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.github.randomfeatures.InvalidInputException;
import io.github.randomfeatures.data.Calibration;
import io.github.randomfeatures.data.LabelledData;
import io.github.randomfeatures.data.Labels;
import io.github.randomfeatures.data.Schema;
import io.github.randomfeatures.internal.dl4j.NdArrays;
import io.github.randomfeatures.io.DataSource;
import io.github.randomfeatures.layer.RandomReluLayer;
import io.github.randomfeatures.layer.SvmOutputLayer;
import io.github.randomfeatures.random.RandomStream;
import io.github.randomfeatures.solver.Loss;
import io.github.randomfeatures.solver.Svm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;

class RidgeAccumulatorTest {
    private static final double COST = 3;
    private static final int ROW_COUNT = 90;

    private final INDArray inputs = Nd4j.createFromArray(RandomStream.of(1).fillGaussian(new double[ROW_COUNT * 4]))
            .reshape(ROW_COUNT, 4);

    @TempDir
    Path outputDirectory;

    /** Rows 0 to 59 are a or b, and the rest b or c. */
    private LabelledData createRows(int startIndex, int endIndex, String... names) {
        int[] classes = IntStream.range(startIndex, endIndex)
                .map(i -> List.of(names).indexOf(i % 2 == 0 ? "b" : i < 60 ? "a" : "c"))
                .toArray();
        return new LabelledData(
                new DataSet(
                        NdArrays.sliceRows(inputs, startIndex, endIndex),
                        Labels.oneHot(classes, names.length, DataType.DOUBLE)),
                Schema.classification(4, List.of(names)));
    }

    private static MultiLayerNetwork fitInOneBatch(LabelledData data, long seed) {
        Schema schema = data.schema();
        MultiLayerNetwork net = new MultiLayerNetwork(new NeuralNetConfiguration.Builder()
                .dataType(DataType.DOUBLE)
                .list()
                .layer(new RandomReluLayer.Builder().seed(seed).nIn(4).nOut(25).build())
                .layer(new SvmOutputLayer.Builder()
                        .regression(schema.isRegression())
                        .nIn(25)
                        .nOut(schema.labelNames().size())
                        .build())
                .build());
        net.init();
        Readout.fit(net, data.rows(), Svm.withCost(COST).loss(Loss.SQUARED).tolerance(1e-13));
        SvmOutputLayer.of(net).setSchema(schema);
        return net;
    }

    private void assertSolvesAs(RidgeAccumulator accumulator, LabelledData all) {
        MultiLayerNetwork solved = accumulator.solve(COST);
        assertThat(SvmOutputLayer.of(solved).getSchema()).isEqualTo(all.schema());
        assertThat(solved.output(inputs).distance2(fitInOneBatch(all, 1).output(inputs)))
                .isLessThan(1e-6);
    }

    @Test
    void newRowsAndANewClassGiveTheBatchFitAfterSaving() throws IOException {
        MultiLayerNetwork net = fitInOneBatch(createRows(0, 40, "a", "b"), 1);
        Path file = outputDirectory.resolve("sums");
        try (RidgeAccumulator first = RidgeAccumulator.of(net)) {
            first.add(createRows(0, 40, "a", "b"));
            first.add(
                    DataSource.of(createRows(40, 60, "b", "a")).iterator(7, DataType.DOUBLE),
                    createRows(40, 60, "b", "a").schema());
            assertSolvesAs(first, createRows(0, 60, "a", "b"));
            first.save(file);
        }
        try (RidgeAccumulator later = RidgeAccumulator.load(file, net)) {
            later.add(createRows(60, ROW_COUNT, "c", "b"));
            assertThat(later.rows()).isEqualTo(ROW_COUNT);
            assertSolvesAs(later, createRows(0, ROW_COUNT, "a", "b", "c"));
        }
    }

    @Test
    void mergingGivesTheBatchFit() {
        MultiLayerNetwork net = fitInOneBatch(createRows(0, 40, "a", "b"), 1);
        try (RidgeAccumulator one = RidgeAccumulator.of(net);
                RidgeAccumulator other = RidgeAccumulator.of(net)) {
            one.add(createRows(0, 60, "a", "b"));
            other.add(createRows(60, ROW_COUNT, "b", "c"));
            one.merge(other);
            assertSolvesAs(one, createRows(0, ROW_COUNT, "a", "b", "c"));
        }
    }

    @Test
    void skipsRowsThatWereAlreadyAdded() throws IOException {
        MultiLayerNetwork net = fitInOneBatch(createRows(0, 40, "a", "b"), 1);
        Path file = outputDirectory.resolve("sums");
        try (RidgeAccumulator accumulator = RidgeAccumulator.of(net)) {
            accumulator.add(createRows(0, 20, "a", "b"));
            accumulator.add(createRows(20, 40, "a", "b"));
            accumulator.save(file);
        }
        try (RidgeAccumulator accumulator = RidgeAccumulator.load(file, net);
                RidgeAccumulator copy = RidgeAccumulator.load(file, net)) {
            LabelledData reordered = createRows(20, 40, "b", "a");
            DataSet shuffled = reordered.rows().copy();
            shuffled.shuffle(1);
            accumulator.add(new LabelledData(shuffled, reordered.schema()));
            assertThat(accumulator.rows()).isEqualTo(40);
            // A cumulative data set contributes only its new rows.
            accumulator.add(createRows(0, 55, "a", "b"));
            accumulator.add(createRows(0, ROW_COUNT, "a", "b", "c"));
            assertSolvesAs(accumulator, createRows(0, ROW_COUNT, "a", "b", "c"));
            assertThatThrownBy(() -> accumulator.merge(copy)).hasMessageContaining("count them twice");
        }
    }

    @Test
    void countsRepeatedSmallBatchesButNotRepeatedFiles() {
        try (RidgeAccumulator accumulator = RidgeAccumulator.of(fitInOneBatch(createRows(0, 40, "a", "b"), 1))) {
            for (int repetition = 0; repetition < 2; repetition++) {
                accumulator.add(createRows(0, 1, "a", "b"));
                accumulator.add(DataSource.of(createRows(1, 4, "a", "b")));
            }
            assertThat(accumulator.rows()).isEqualTo(2 + 3);
        }
    }

    @Test
    void rejectsSumsThatAreOlderThanTheModelOrTheFile() throws IOException {
        MultiLayerNetwork net = fitInOneBatch(createRows(0, 20, "a", "b"), 1);
        Path file = outputDirectory.resolve("sums");
        try (RidgeAccumulator accumulator = RidgeAccumulator.of(net)) {
            accumulator.add(createRows(0, 20, "a", "b"));
            accumulator.save(file);
        }
        Path staleFile = Files.copy(file, outputDirectory.resolve("stale"));
        try (RidgeAccumulator first = RidgeAccumulator.load(file, net);
                RidgeAccumulator second = RidgeAccumulator.load(file, net)) {
            first.add(createRows(20, 40, "a", "b"));
            first.save(file);
            first.save(file);
            second.add(createRows(40, 60, "a", "b"));
            assertThatThrownBy(() -> second.save(file)).hasMessageContaining("another update changed");

            MultiLayerNetwork updated = first.solve(COST);
            try (RidgeAccumulator stale = RidgeAccumulator.load(staleFile, updated);
                    RidgeAccumulator current = RidgeAccumulator.load(file, updated)) {
                // Other rows do not replace the missing ones, whether there are as many or more.
                for (LabelledData data : List.of(createRows(40, 60, "a", "b"), createRows(60, ROW_COUNT, "b", "c"))) {
                    stale.add(data);
                    assertThatThrownBy(() -> stale.solve(COST)).hasMessageContaining("does not contain the 40 rows");
                }
                assertSolvesAs(current, createRows(0, 40, "a", "b"));
            }
        }
    }

    @Test
    void calibratesOnExactLeaveOneOutScores() throws IOException {
        int rowCount = 12;
        double[][] expectedScores = new double[rowCount][];
        MultiLayerNetwork net = fitInOneBatch(createRows(0, rowCount, "a", "b"), 1);
        for (int heldOut = 0; heldOut < rowCount; heldOut++) {
            try (RidgeAccumulator others = RidgeAccumulator.of(net)) {
                for (int i = 0; i < rowCount; i++) {
                    if (i != heldOut) {
                        others.add(createRows(i, i + 1, "a", "b"));
                    }
                }
                expectedScores[heldOut] = others.solve(COST).output(inputs).toDoubleMatrix()[heldOut];
            }
        }
        Calibration expected = Calibration.fit(
                expectedScores, Labels.classes(createRows(0, rowCount, "a", "b").rows()));
        Path file = outputDirectory.resolve("sums");
        try (RidgeAccumulator accumulator = RidgeAccumulator.of(net)) {
            accumulator.add(createRows(0, rowCount, "b", "a"));
            accumulator.save(file);
        }
        try (RidgeAccumulator accumulator = RidgeAccumulator.load(file, net)) {
            Calibration actual = SvmOutputLayer.of(accumulator.solve(COST)).getCalibration();
            for (double[] scores : expectedScores) {
                assertThat(actual.probabilities(scores)).containsExactly(expected.probabilities(scores), within(1e-4));
            }
        }
    }

    @Test
    void fitsSeveralTargetsFarFromZero() {
        LabelledData all =
                LabelledData.regression(new DataSet(inputs, inputs.mul(inputs).add(1e4)));
        try (RidgeAccumulator accumulator = RidgeAccumulator.of(fitInOneBatch(all, 1))) {
            accumulator.add(LabelledData.regression(NdArrays.sliceRows(all.rows(), 0, 1)));
            accumulator.add(LabelledData.regression(NdArrays.sliceRows(all.rows(), 1, ROW_COUNT)));
            assertSolvesAs(accumulator, all);
        }
    }

    @Test
    void addsNothingIfOneRowIsInvalid() {
        try (RidgeAccumulator accumulator = RidgeAccumulator.of(fitInOneBatch(createRows(0, 40, "a", "b"), 1))) {
            inputs.putScalar(80, 2, Double.NaN);
            assertThatThrownBy(() -> accumulator.add(createRows(0, ROW_COUNT, "a", "b", "c")))
                    .hasMessageContaining("row 81, column 3");
            assertThat(accumulator.rows()).isZero();
            assertThat(accumulator.schema().labelNames()).containsExactly("a", "b");
        }
    }

    @Test
    void rejectsOtherLayersAndCorruptFiles() throws IOException {
        MultiLayerNetwork net = fitInOneBatch(createRows(0, 40, "a", "b"), 1);
        MultiLayerNetwork otherNet = fitInOneBatch(createRows(0, 40, "a", "b"), 2);
        Path file = outputDirectory.resolve("sums");
        try (RidgeAccumulator accumulator = RidgeAccumulator.of(net)) {
            accumulator.add(createRows(0, 40, "a", "b"));
            accumulator.save(file);
            assertThatThrownBy(() -> accumulator.merge(RidgeAccumulator.of(otherNet)))
                    .hasMessageContaining("different layers");
        }
        assertThatThrownBy(() -> RidgeAccumulator.load(file, otherNet)).hasMessageContaining("fingerprint");
        byte[] content = Files.readAllBytes(file);
        for (int offset : new int[] {0, 9, 20, 46, 49, 51, 52, 100, content.length - 1_190, content.length - 1}) {
            byte[] flipped = content.clone();
            flipped[offset] ^= 0x40;
            for (byte[] corrupt : List.of(flipped, Arrays.copyOf(content, offset))) {
                Files.write(file, corrupt);
                assertThatThrownBy(() -> RidgeAccumulator.load(file, net)).isInstanceOf(InvalidInputException.class);
            }
        }
    }
}

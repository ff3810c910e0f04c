package io.github.randomfeatures.bench;

import io.github.randomfeatures.Progress;
import io.github.randomfeatures.bench.SeparationBenchmark.Case;
import io.github.randomfeatures.data.LabelledData;
import io.github.randomfeatures.data.Labels;
import io.github.randomfeatures.data.Synthetic;
import io.github.randomfeatures.geometry.Covering;
import io.github.randomfeatures.geometry.MeanWidth;
import io.github.randomfeatures.geometry.MutualCovering;
import io.github.randomfeatures.geometry.PairGeometry;
import io.github.randomfeatures.geometry.Separation;
import io.github.randomfeatures.internal.dl4j.NdArrays;
import io.github.randomfeatures.layer.RandomReluLayer;
import io.github.randomfeatures.limits.HardClass;
import io.github.randomfeatures.limits.Limits;
import io.github.randomfeatures.limits.PointLoss;
import io.github.randomfeatures.linalg.Blas;
import io.github.randomfeatures.linalg.Precision;
import io.github.randomfeatures.theory.CertifiedAccuracy;
import io.github.randomfeatures.theory.DistancePreservation;
import io.github.randomfeatures.theory.ReluKernel;
import io.github.randomfeatures.theory.Satellites;
import io.github.randomfeatures.theory.SilentNeurons;
import io.github.randomfeatures.theory.WidthSearch;
import io.github.randomfeatures.train.Margins;
import io.github.randomfeatures.train.Readout;
import io.github.randomfeatures.zoo.RandomReluNet;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.shade.guava.base.Suppliers;

/**
 * Times the other measurements of the geometry, theory and limits packages. The baseline is the time of a job's matrix
 * products at the throughput of a large DOUBLE product. It is 0 if the job has no baseline or is compared with
 * {@code benchmarks/peers/run geometry}. The arguments select jobs by name prefix; by default all jobs run.
 */
public final class TheoryBenchmark {
    private static final int DRAW_COUNT = 64;

    private final List<String> namePrefixes;
    private final double multiplyAddsPerSecond = SeparationBenchmark.measureMultiplyAddsPerSecond(Precision.DOUBLE);

    private TheoryBenchmark(List<String> namePrefixes) {
        this.namePrefixes = namePrefixes;
    }

    public static void main(String[] args) {
        System.out.println("job                                          seconds  products, s");
        TheoryBenchmark benchmark = new TheoryBenchmark(List.of(args));
        benchmark.timeGeometry(20_000, 20);
        benchmark.timeGeometry(10_000, 784);
        benchmark.timeTheory();
        benchmark.timeNetworks(2, 1_024, 2);
        benchmark.timeNetworks(784, 4_096, 10);
        benchmark.timeNetworks(30, 2_048, 200);
        benchmark.timeNetworks(784, 4_096, 10, 4_096);
    }

    private void timeGeometry(int rowCount, int columnCount) {
        String shape = " " + rowCount + "x" + columnCount;
        Supplier<DataSet> data = () -> createGaussianData(rowCount, columnCount, 2, 8);
        double pairCount = 0.25 * rowCount * rowCount;
        timeJob(
                "width" + shape,
                1_000.0 * rowCount * columnCount,
                data,
                dataSet -> MeanWidth.estimate(dataSet.getFeatures(), 1_000, 1));
        timeJob(
                "directions" + shape,
                pairCount * (columnCount + DRAW_COUNT),
                data,
                dataSet -> MeanWidth.ofDirections(dataSet, DRAW_COUNT, 1));
        timeJob(
                "covering" + shape,
                2 * pairCount * columnCount,
                data,
                dataSet -> Covering.greedy(dataSet.getFeatures(), 0.1));
        timeJob(
                "mutual" + shape,
                3 * pairCount * columnCount,
                data,
                dataSet -> MutualCovering.greedy(dataSet, 4).complexity(dataSet, DRAW_COUNT, 1));
        timeJob(
                "pair" + shape,
                pairCount * (6 * columnCount + DRAW_COUNT),
                data,
                dataSet -> PairGeometry.of(dataSet, Separation.measure(dataSet), 4, 1, Progress.NONE));
    }

    private void timeTheory() {
        for (int rowCount : new int[] {200, 1_000}) {
            timeJob(
                    "search " + rowCount,
                    0,
                    () -> Synthetic.randomLabels(10).sample(rowCount, 1),
                    WidthSearch.oneLayer(1)::run);
        }
        timeJob("search spirals", 0, () -> Synthetic.spirals(2).sample(10_000, 1), WidthSearch.oneLayer(1)::run);
        timeJob("kernel 2000", 0, () -> createGaussianData(2_000, 20, 2, 1), ReluKernel.of(1)::margin);
        RandomReluLayer layer =
                new RandomReluLayer.Builder().nIn(20).nOut(2_048).seed(1).build();
        Supplier<DataSet> data = () -> createGaussianData(8_000, 20, 2, 30);
        double multiplyAdds = 4_000.0 * 4_000 * 2_048;
        timeJob("preservation", multiplyAdds, data, dataSet -> DistancePreservation.measure(layer, dataSet));
        timeJob("satellites", multiplyAdds, data, dataSet -> Satellites.ofRows(layer, dataSet));
        timeJob("silent", 8_000.0 * 20 * 2_048, data, dataSet -> SilentNeurons.of(layer, dataSet));
        for (String name : List.of("parity:10", "parity:20", "relu:10", "zigzag:4", "decision-list:3,3")) {
            timeJob("limits " + name, 0, () -> Limits.of(HardClass.named(name)), Limits::run);
        }
        timeJob(
                "limits no curve parity:10",
                0,
                () -> Limits.of(HardClass.parities(10)).learningCurve(false),
                Limits::run);
        timeJob(
                "limits hinge parity:8",
                0,
                () -> Limits.of(HardClass.parities(8)).loss(PointLoss.HINGE),
                Limits::run);
    }

    private void timeNetworks(int columnCount, int width, int classCount, int... laterWidths) {
        int[] widths =
                IntStream.concat(IntStream.of(width), IntStream.of(laterWidths)).toArray();
        String shape = " " + columnCount + "-" + Arrays.toString(widths) + "-" + classCount;
        Supplier<DataSet> data = Suppliers.memoize(() -> createGaussianData(4_000, columnCount, classCount, 6));
        Supplier<MultiLayerNetwork> fitted = Suppliers.memoize(() -> {
            MultiLayerNetwork net = RandomReluNet.builder()
                    .widths(widths)
                    .build()
                    .init(LabelledData.classification(data.get()).schema());
            Readout.fit(net, data.get());
            return net;
        });
        double multiplyAddsPerRow =
                (double) width * (columnCount + IntStream.of(laterWidths).sum());
        timeJob(
                "margins" + shape,
                4_000 * (multiplyAddsPerRow + width * classCount) / 2,
                fitted,
                net -> Margins.of(net, data.get()));
        timeJob(
                "radii" + shape,
                1_000 * multiplyAddsPerRow * (4 + classCount),
                fitted,
                net -> CertifiedAccuracy.of(net, NdArrays.sliceRows(data.get(), 0, 1_000)));
    }

    /** Returns Gaussian rows of approximately unit norm. */
    private static DataSet createGaussianData(int rowCount, int columnCount, int classCount, double shift) {
        Case shape = new Case("", rowCount, columnCount, classCount, shift);
        INDArray features = shape.createFeatures(DataType.DOUBLE);
        Blas.scale(1 / Math.hypot(shift, Math.sqrt(columnCount)), NdArrays.asMatrix(features));
        return new DataSet(features, Labels.oneHot(shape.createLabels(), classCount, DataType.DOUBLE));
    }

    private <T> void timeJob(String name, double multiplyAdds, Supplier<T> inputSupplier, Consumer<T> job) {
        if (namePrefixes.isEmpty() || namePrefixes.stream().anyMatch(name::startsWith)) {
            T input = inputSupplier.get();
            long startNanos = System.nanoTime();
            job.accept(input);
            System.out.printf(
                    Locale.ROOT,
                    "%-42s %9.2f %12.2f%n",
                    name,
                    (System.nanoTime() - startNanos) / 1e9,
                    multiplyAdds / multiplyAddsPerSecond);
        }
    }
}

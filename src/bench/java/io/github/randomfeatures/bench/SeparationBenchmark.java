package io.github.randomfeatures.bench;

import io.github.randomfeatures.geometry.HardMargin;
import io.github.randomfeatures.geometry.Separation;
import io.github.randomfeatures.internal.dl4j.NdArrays;
import io.github.randomfeatures.linalg.Blas;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Precision;
import io.github.randomfeatures.linalg.Vectors;
import io.github.randomfeatures.random.RandomStream;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/**
 * Times the margins, δ and certificate verification on Gaussian classes of various shapes. The baseline for δ is the
 * time to compare all pairs of rows from different classes at the throughput of a large FLOAT matrix product. The
 * arguments select cases by name; by default all cases run.
 */
public final class SeparationBenchmark {
    private static final List<Case> CASES = List.of(
            new Case("tiny", 100, 2, 2, 8),
            new Case("wide", 100, 20_000, 2, 0),
            new Case("wider", 2_000, 20_000, 2, 0),
            new Case("tall-apart", 1_000_000, 2, 2, 16),
            new Case("tall-mixed", 1_000_000, 2, 2, 1),
            new Case("table", 200_000, 20, 2, 1),
            new Case("table-10x", 2_000_000, 20, 2, 1),
            new Case("dense", 50_000, 100, 2, 1),
            new Case("rare", 1_000_000, 20, 1, 12),
            new Case("capacity", 2_000, 1_000, 2, 0),
            new Case("classes-mixed", 20_000, 50, 200, 3),
            new Case("classes-apart", 20_000, 512, 200, 12));

    /**
     * @param classCount the number of classes of equal size; 1 means one large class and one class of five rows
     * @param shift the distance of each class mean from the origin, in standard deviations; 0 gives random labels
     */
    record Case(String name, int rowCount, int columnCount, int classCount, double shift) {
        int[] createLabels() {
            return IntStream.range(0, rowCount)
                    .map(i -> classCount > 1 ? i % classCount : i < 5 ? 1 : 0)
                    .toArray();
        }

        INDArray createFeatures(DataType type) {
            RandomStream random = RandomStream.of(1);
            double[][] means = new double[Math.max(2, classCount)][columnCount];
            Arrays.stream(means).forEach(random::fillGaussian);
            int[] labels = createLabels();
            INDArray features = Nd4j.createUninitialized(type, rowCount, columnCount);
            NdArrays.overwrite(features, out -> {
                double[] row = new double[columnCount];
                for (int i = 0; i < rowCount; i++) {
                    double[] mean = means[labels[i]];
                    Vectors.add(shift / Vectors.norm(mean), mean, random.fillGaussian(row));
                    out.writeRow(i, row);
                }
            });
            return features;
        }

        double countPairs() {
            return classCount > 1 ? 0.5 * rowCount * rowCount * (1 - 1.0 / classCount) : 5.0 * rowCount;
        }
    }

    private SeparationBenchmark() {}

    public static void main(String[] args) {
        double multiplyAddsPerSecond = measureMultiplyAddsPerSecond(Precision.FLOAT);
        System.out.println(
                "case                rows  columns  verdict      margins, s  delta, s  all pairs, s  check, s");
        for (Case benchmarkCase : CASES) {
            if (args.length == 0 || List.of(args).contains(benchmarkCase.name())) {
                runCase(benchmarkCase, multiplyAddsPerSecond);
            }
        }
    }

    /** Returns the highest throughput of four large matrix products, on all cores. */
    static double measureMultiplyAddsPerSecond(Precision precision) {
        int matrixSize = 1_536;
        try (Matrix a = Matrix.allocate(precision, matrixSize, matrixSize);
                Matrix c = Matrix.allocate(precision, matrixSize, matrixSize)) {
            long minNanos = Long.MAX_VALUE;
            for (int round = 0; round < 4; round++) {
                long startNanos = System.nanoTime();
                Blas.multiplyTransposed(a, a, c);
                minNanos = Math.min(minNanos, System.nanoTime() - startNanos);
            }
            return 1e9 * matrixSize * matrixSize * matrixSize / (double) minNanos;
        }
    }

    private static void runCase(Case benchmarkCase, double multiplyAddsPerSecond) {
        int[] classes = benchmarkCase.createLabels();
        try (INDArray rows = benchmarkCase.createFeatures(DataType.DOUBLE)) {
            long startNanos = System.nanoTime();
            Separation separation = Separation.measure(rows, classes, HardMargin.defaults());
            long endNanos = System.nanoTime();
            if (!separation.converged() || !separation.holdsFor(rows, classes)) {
                throw new IllegalStateException(benchmarkCase.name() + " did not converge to a valid certificate");
            }
            System.out.printf(
                    Locale.ROOT,
                    "%-14s %,9d %,8d  %-12s %10.2f %9.2f %13.2f %9.2f%n",
                    benchmarkCase.name(),
                    benchmarkCase.rowCount(),
                    benchmarkCase.columnCount(),
                    separation.verdict(),
                    separation.marginSeconds(),
                    (endNanos - startNanos) / 1e9 - separation.marginSeconds(),
                    benchmarkCase.countPairs() * benchmarkCase.columnCount() / multiplyAddsPerSecond,
                    (System.nanoTime() - endNanos) / 1e9);
        }
    }
}

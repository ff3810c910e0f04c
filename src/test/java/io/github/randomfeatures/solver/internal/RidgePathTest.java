package io.github.randomfeatures.solver.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.github.randomfeatures.linalg.FeatureMap;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Precision;
import io.github.randomfeatures.linalg.Vectors;
import io.github.randomfeatures.pipeline.FeaturePipeline;
import io.github.randomfeatures.random.RandomStream;
import io.github.randomfeatures.solver.LinearModel;
import io.github.randomfeatures.solver.Loss;
import io.github.randomfeatures.solver.Solution;
import io.github.randomfeatures.solver.Svm;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.apache.commons.math3.linear.Array2DRowRealMatrix;
import org.apache.commons.math3.linear.ArrayRealVector;
import org.apache.commons.math3.linear.QRDecomposition;
import org.junit.jupiter.api.Test;
import org.nd4j.shade.guava.primitives.Ints;

class RidgePathTest {
    private record Rows(double[][] x, double[][] y, double[] weights) {
        static Rows random(long seed, int rowCount, int columnCount, double weight) {
            RandomStream random = RandomStream.of(seed);
            Rows data = new Rows(new double[rowCount][columnCount], new double[rowCount][2], new double[rowCount]);
            for (int i = 0; i < rowCount; i++) {
                Arrays.setAll(data.x[i], j -> 3 + random.nextGaussian());
                random.fillGaussian(data.y[i]);
                data.weights[i] = weight * random.nextDouble(0.5, 2);
            }
            return data;
        }

        FeatureMap identity(Precision precision) {
            return new FeaturePipeline(List.of(), x[0].length).createFeatureMap(precision);
        }

        RidgePath path(Precision precision, int rowCount, int validationRowCount) {
            Matrix inputs = Matrix.fromRows(precision, x).sliceRows(0, rowCount);
            return RidgePath.create(
                    inputs,
                    identity(precision),
                    Arrays.copyOf(y, rowCount),
                    Arrays.copyOf(weights, rowCount),
                    IntStream.generate(() -> 1).limit(validationRowCount).toArray());
        }

        double objective(double cost, int target, double[] w, double b) {
            return Vectors.dot(w, w) / 2
                    + IntStream.range(0, x.length)
                            .mapToDouble(i -> cost * weights[i] * Math.pow(Vectors.dot(w, x[i]) + b - y[i][target], 2))
                            .sum();
        }

        /**
         * Solves ridge regression with Commons Math, as least squares with one penalty row per weight. The intercept is
         * last.
         */
        double[] plainRidge(double cost, int target, int... excludedRows) {
            int columnCount = x[0].length;
            double[][] a = new double[x.length + columnCount][columnCount + 1];
            double[] b = new double[a.length];
            for (int i = 0; i < x.length; i++) {
                double root = Ints.contains(excludedRows, i) ? 0 : Math.sqrt(weights[i]);
                a[i] = Vectors.scale(root, Arrays.copyOf(x[i], columnCount + 1));
                a[i][columnCount] = root;
                b[i] = root * y[i][target];
            }
            for (int j = 0; j < columnCount; j++) {
                a[x.length + j][j] = Math.sqrt(0.5 / cost);
            }
            return new QRDecomposition(new Array2DRowRealMatrix(a))
                    .getSolver()
                    .solve(new ArrayRealVector(b))
                    .toArray();
        }

        void assertLeaveOneOut(Precision precision, double cost, int validationRowCount, double tolerance) {
            try (RidgePath path = path(precision, x.length, validationRowCount)) {
                double[][] scores = path.solveAt(cost).validationScores();
                assertThat(scores.length).isEqualTo(validationRowCount);
                for (int i = 0, row = x.length - validationRowCount; i < validationRowCount; i++, row++) {
                    double[] w = plainRidge(cost, 1, row);
                    assertThat(scores[i][1]).isCloseTo(Vectors.dot(x[row], w) + w[w.length - 1], within(tolerance));
                }
            }
        }
    }

    @Property(tries = 25, seed = "1")
    void leaveOneOutEqualsFittingWithoutTheRow(
            @ForAll long seed,
            @ForAll @IntRange(min = 2, max = 14) int rowCount,
            @ForAll @IntRange(min = 1, max = 14) int columnCount) {
        Rows data = Rows.random(seed, rowCount, columnCount, 1);
        data.assertLeaveOneOut(Precision.DOUBLE, 0.7, rowCount, 1e-9);
        data.assertLeaveOneOut(Precision.FLOAT, 0.7, rowCount / 2, 1e-3);
    }

    @Property(tries = 25, seed = "1")
    void leaveGroupOutEqualsFittingWithoutTheGroup(
            @ForAll long seed,
            @ForAll @IntRange(min = 8, max = 14) int rowCount,
            @ForAll @IntRange(min = 1, max = 20) int columnCount) {
        Rows data = Rows.random(seed, rowCount, columnCount, 1);
        int[] groupSizes = {3, 1, 2};
        try (RidgePath path = RidgePath.create(
                Matrix.fromRows(Precision.DOUBLE, data.x),
                data.identity(Precision.DOUBLE),
                data.y,
                data.weights,
                groupSizes)) {
            double[][] scores = path.solveAt(0.7).validationScores();
            int startIndex = rowCount - scores.length;
            for (int size : groupSizes) {
                int[] group = IntStream.range(startIndex, startIndex + size).toArray();
                double[] weights = data.plainRidge(0.7, 1, group);
                for (int row : group) {
                    assertThat(scores[row - rowCount + scores.length][1])
                            .isCloseTo(Vectors.dot(data.x[row], weights) + weights[columnCount], within(1e-9));
                }
                startIndex += size;
            }
        }
    }

    @Test
    void agreesUnderHugeWeightsOrATinyPenalty() {
        for (int columnCount : new int[] {4, 30}) {
            Rows.random(1, 12, columnCount, 1e12).assertLeaveOneOut(Precision.DOUBLE, 1, 12, 1e-6);
            Rows.random(2, 12, columnCount, 1).assertLeaveOneOut(Precision.DOUBLE, 1e14, 12, 1e-6);
        }
    }

    @Test
    void scoresAreFiniteOrNullForDuplicateRowsAndColumns() {
        Rows data = Rows.random(3, 12, 6, 1);
        Arrays.stream(data.x).forEach(row -> Arrays.fill(row, row[0]));
        for (int rowCount : new int[] {5, 12}) {
            try (RidgePath path = data.path(Precision.FLOAT, rowCount, rowCount)) {
                assertThat(path.solveAt(1)).isNotNull();
                for (double cost = 1; cost < 1e300; cost *= 1e4) {
                    RidgePath.Point point = path.solveAt(cost);
                    double[][] scores = point == null ? new double[0][] : point.validationScores();
                    assertThat(Arrays.stream(scores)
                                    .flatMapToDouble(Arrays::stream)
                                    .allMatch(Double::isFinite))
                            .isTrue();
                }
            }
        }
    }

    @Test
    void extendsToMoreRowsThanOneBlockHolds() {
        Rows data = Rows.random(4, 2500, 5, 1);
        double[] expected = data.plainRidge(0.01, 0, -1);
        for (int first : new int[] {3, 1100}) {
            try (RidgePath path = data.path(Precision.DOUBLE, first, 0)) {
                LinearModel model = path.solveExtended(
                        Matrix.fromRows(Precision.DOUBLE, data.x),
                        data.identity(Precision.DOUBLE),
                        data.y,
                        data.weights,
                        0.01);
                assertThat(model.weights()[0]).containsExactly(Arrays.copyOf(expected, 5), within(1e-10));
                assertThat(model.intercepts()[0]).isCloseTo(expected[5], within(1e-10));
            }
        }
    }

    /** Column variances differ widely, so the data dominates the penalty in only some directions. */
    @Property(tries = 30, seed = "1")
    void streamingSolveFromSubsetHasValidGap(
            @ForAll long seed,
            @ForAll @IntRange(min = 60, max = 1500) int summed,
            @ForAll @IntRange(min = 1, max = 1500) int batchRows,
            @ForAll @IntRange(min = -3, max = 1) int magnitude,
            @ForAll Precision precision) {
        Rows data = Rows.random(seed, 1500, 6, 1);
        Arrays.stream(data.x).forEach(row -> Arrays.setAll(row, j -> Math.scalb(row[j], -2 * j)));
        double cost = Math.pow(10, magnitude);
        List<RidgePath.Batch> batches = IntStream.iterate(
                        0, startIndex -> startIndex < 1500, startIndex -> startIndex + batchRows)
                .mapToObj(startIndex -> new RidgePath.Batch(
                        Matrix.fromRows(
                                Precision.DOUBLE,
                                Arrays.copyOfRange(data.x, startIndex, Math.min(1500, startIndex + batchRows))),
                        row -> data.y[startIndex + row],
                        row -> data.weights[startIndex + row]))
                .toList();

        Solution solution;
        try (RidgePath path = data.path(precision, summed, 0)) {
            solution = path.solveAll(batches, data.identity(precision), cost, Svm.defaults());
        }

        double reached = 0;
        double least = 0;
        for (int k = 0; k < 2; k++) {
            double[] best = data.plainRidge(cost, k, -1);
            least += data.objective(cost, k, Arrays.copyOf(best, 6), best[6]);
            reached += data.objective(cost, k, solution.weights()[k], solution.intercepts()[k]);
        }
        assertThat(solution.objective() / reached).isCloseTo(1, within(1e-6));
        assertThat(reached - least).isLessThanOrEqualTo(solution.dualityGap() + 1e-9 * least);
        assertThat(solution.dualityGap()).isLessThanOrEqualTo(1e-3 * solution.objective());
    }

    @Test
    void exactInitialModelNeedsNoIteration() {
        Rows data = Rows.random(5, 300, 20, 1);
        try (RidgePath path = data.path(Precision.DOUBLE, 300, 0)) {
            Solution solution = new Solver(Svm.withCost(2)
                            .loss(Loss.SQUARED)
                            .tolerance(1e-10)
                            .startFrom(path.solveAt(2).model()))
                    .solve(
                            Matrix.fromRows(Precision.DOUBLE, data.x),
                            Matrix.fromRows(Precision.DOUBLE, data.y),
                            data.weights);
            assertThat(solution.converged()).isTrue();
            assertThat(solution.passes()).isZero();
        }
    }
}

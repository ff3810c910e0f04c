package io.github.randomfeatures.solver.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.github.randomfeatures.InvalidInputException;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Precision;
import io.github.randomfeatures.random.RandomStream;
import io.github.randomfeatures.solver.LinearModel;
import io.github.randomfeatures.solver.Loss;
import io.github.randomfeatures.solver.Solution;
import io.github.randomfeatures.solver.Svm;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class SvmTest {
    private static final int FEW_FEATURES = 6;
    private static final int MANY_FEATURES = 250;

    @Property(tries = 60, seed = "1")
    void dualityGapBoundsSuboptimality(
            @ForAll Loss loss,
            @ForAll @IntRange(min = 2, max = 260) int rowCount,
            @ForAll @IntRange(min = 1, max = 260) int featureCount,
            @ForAll @IntRange(min = -3, max = 4) int logCost,
            @ForAll Precision precision,
            @ForAll long seed) {
        SyntheticProblem problem = SyntheticProblem.createRandom(rowCount, featureCount, 2, seed);
        double cost = Math.pow(10, logCost);
        Solution approximate = problem.solve(Svm.withCost(cost).loss(loss), precision, null);
        Solution precise = problem.solve(Svm.withCost(cost).loss(loss).tolerance(1e-7));
        assertThat(approximate.converged()).as(approximate.advice()).isTrue();
        assertThat(precise.converged()).as(precise.advice()).isTrue();
        assertThat(problem.computeObjective(loss, cost, precise.weights(), precise.intercepts()))
                .isBetween(
                        (approximate.objective() - approximate.dualityGap()) * (1 - 1e-5),
                        approximate.objective() * (1 + 1e-5));
    }

    @Property(tries = 24, seed = "2")
    void integerWeightEqualsRepeatedRows(@ForAll Loss loss, @ForAll boolean wide, @ForAll long seed) {
        SyntheticProblem problem = SyntheticProblem.createRandom(200, wide ? MANY_FEATURES : FEW_FEATURES, 1, seed);
        RandomStream random = RandomStream.of(seed);
        double[] weights =
                IntStream.range(0, 200).mapToDouble(i -> random.nextInt(4)).toArray();
        int[] copies = IntStream.range(0, 200)
                .flatMap(i -> IntStream.range(0, (int) weights[i]).map(copy -> i))
                .toArray();
        Svm svm = Svm.withCost(2).loss(loss).tolerance(1e-8);
        assertSameSolution(problem.selectRows(copies).solve(svm), problem.solve(svm, Precision.DOUBLE, weights));
    }

    @ParameterizedTest
    @EnumSource
    void classWeightsEqualRowWeights(Loss loss) {
        SyntheticProblem problem = SyntheticProblem.createRandom(100, FEW_FEATURES, 1, 3);
        double[] weights =
                Arrays.stream(problem.y()).mapToDouble(y -> y[0] > 0 ? 5 : 0.5).toArray();
        Svm svm = Svm.withCost(1).loss(loss).tolerance(1e-8);
        assertSameSolution(problem.solve(svm.classWeights(0.5, 5)), problem.solve(svm, Precision.DOUBLE, weights));
    }

    @ParameterizedTest
    @ValueSource(ints = {FEW_FEATURES, MANY_FEATURES})
    void solutionIsInvariantToRowOrder(int featureCount) {
        SyntheticProblem problem = SyntheticProblem.createRandom(300, featureCount, 3, 4);
        Svm svm = Svm.withCost(1).tolerance(1e-8);
        assertSameSolution(
                problem.solve(svm),
                problem.selectRows(RandomStream.of(1).nextPermutation(300)).solve(svm));
    }

    @Test
    void interceptIsUnpenalised() {
        SyntheticProblem offsetProblem =
                new SyntheticProblem(new double[][] {{1000}, {1002}}, new double[][] {{-1}, {1}});
        Solution solution =
                offsetProblem.solve(Svm.withCost(100).loss(Loss.HINGE).tolerance(1e-9));
        assertThat(solution.weights()[0][0]).isCloseTo(1, within(1e-6));
        assertThat(solution.intercepts()[0]).isCloseTo(-1001, within(1e-3));
    }

    @ParameterizedTest
    @EnumSource
    void convergesWithConflictingRowsConstantFeaturesAndAbsentClass(Loss loss) {
        SyntheticProblem conflict = new SyntheticProblem(
                new double[][] {{1, 7}, {1 + 1e-12, 7}, {3, 7}}, new double[][] {{1, -1}, {-1, -1}, {1, -1}});
        Solution solution = conflict.solve(Svm.withCost(1e4).loss(loss));
        assertThat(solution.converged()).as(solution.advice()).isTrue();
        assertThat(solution.weights()[1]).containsExactly(new double[2], within(1e-3));
        assertThat(solution.intercepts()[1]).isLessThan(-0.99);
    }

    @ParameterizedTest
    @EnumSource
    void costPathMatchesIndependentFits(Loss loss) {
        SyntheticProblem problem = SyntheticProblem.createRandom(300, MANY_FEATURES, 2, 5);
        Svm svm = Svm.defaults().loss(loss).tolerance(1e-7);
        double[] costs = {0.1, 1, 3000, 0.5};
        List<Solution> path = new Solver(svm)
                .solvePath(
                        Matrix.fromRows(Precision.DOUBLE, problem.x()),
                        Matrix.fromRows(Precision.DOUBLE, problem.y()),
                        null,
                        costs);
        for (int i = 0; i < costs.length; i++) {
            assertSameSolution(path.get(i), problem.solve(svm.cost(costs[i])));
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {100, 400})
    void spilledFeaturesGiveSameSolution(int featureCount, @TempDir Path spillDirectory) {
        int rowCount = 12_000;
        SyntheticProblem problem = SyntheticProblem.createRandom(rowCount, featureCount, 2, 6);
        Svm svm = Svm.withCost(1).tolerance(1e-7);
        long budget = Basis.estimateWorkingBytes(featureCount)
                + Newton.estimateWorkingBytes(featureCount, 2)
                + rowCount * (Block.getStateBytesPerRow(2) + 5L * featureCount);
        Path missingDirectory = spillDirectory.resolve("missing");
        assertThatThrownBy(
                        () -> new LocalRows(featureCount, 2, Precision.DOUBLE, rowCount, budget, 0, missingDirectory))
                .hasMessageContaining(missingDirectory.toString());
        try (LocalRows rows = new LocalRows(featureCount, 2, Precision.DOUBLE, rowCount, budget, 0, spillDirectory)) {
            for (int startIndex = 0; startIndex < rowCount; startIndex += rows.getBlockRowCount()) {
                SyntheticProblem chunk =
                        problem.selectRows(IntStream.range(startIndex, startIndex + rows.getBlockRowCount())
                                .toArray());
                rows.addBlock(chunk.y(), null, out -> out.assign(Matrix.fromRows(Precision.DOUBLE, chunk.x())));
            }
            assertThat(rows.isSpilled()).isTrue();
            assertSameSolution(new Solver(svm).solve(rows), problem.solve(svm));
        }
    }

    @Property(tries = 24, seed = "3")
    void unequalPartitionsGiveSameObjective(
            @ForAll Loss loss,
            @ForAll @IntRange(min = 2, max = 6) int partitionCount,
            @ForAll boolean sorted,
            @ForAll long seed) {
        SyntheticProblem shuffled = SyntheticProblem.createRandom(600, MANY_FEATURES, 2, seed);
        SyntheticProblem problem = sorted ? sortByClass(shuffled) : shuffled;
        int[] boundaries = IntStream.rangeClosed(0, partitionCount)
                .map(p -> 600 * p * p / (partitionCount * partitionCount))
                .toArray();
        Svm svm = Svm.withCost(2).loss(loss);
        try (PartitionedRows rows =
                PartitionedRows.create(Matrix.fromRows(Precision.DOUBLE, problem.x()), problem.y(), boundaries)) {
            Solution split = new Solver(svm).solve(rows);
            assertThat(split.converged()).as(split.advice()).isTrue();
            assertThat(split.method()).startsWith("dual coordinate ascent");
            assertThat(problem.computeObjective(loss, 2, split.weights(), split.intercepts()))
                    .isCloseTo(problem.solve(svm).objective(), withinPercentage(0.1));
        }
    }

    @ParameterizedTest
    @EnumSource
    void dualAscentConvergesOnRowsSortedByClass(Loss loss) {
        SyntheticProblem problem = sortByClass(SyntheticProblem.createRandom(13_000, MANY_FEATURES, 1, 11));
        Svm svm = Svm.withCost(1).loss(loss);
        Solution ascent = problem.solve(svm, Precision.FLOAT, null);
        Solution newton =
                problem.solve(svm.startFrom(createZeroModel(1, MANY_FEATURES)).tolerance(1e-6));
        assertThat(ascent.method()).isEqualTo("dual coordinate ascent");
        assertThat(problem.computeObjective(loss, 1, ascent.weights(), ascent.intercepts()))
                .isCloseTo(newton.objective(), withinPercentage(0.1));
    }

    @Test
    void sketchedBasisBoundsNewtonPassesOnDecayingSpectrum() {
        SyntheticProblem problem = SyntheticProblem.createRandom(2500, 1300, 1, 12);
        // Column j now has variance 1 / j², as smooth features of a few inputs do.
        Arrays.stream(problem.x()).forEach(row -> Arrays.setAll(row, j -> row[j] / Math.sqrt(j + 1)));
        Solution solution =
                problem.solve(Svm.withCost(1000).startFrom(createZeroModel(1, 1300)), Precision.FLOAT, null);
        assertThat(solution.converged()).isTrue();
        assertThat(solution.passes()).isLessThan(35);
    }

    /** Returns a zero model. An initial model makes the solver use Newton's method. */
    private static LinearModel createZeroModel(int problemCount, int featureCount) {
        return new LinearModel(new double[problemCount][featureCount], new double[problemCount]);
    }

    private static SyntheticProblem sortByClass(SyntheticProblem shuffled) {
        return shuffled.selectRows(IntStream.range(0, shuffled.y().length)
                .boxed()
                .sorted(Comparator.comparing(i -> shuffled.y()[i][0] > 0))
                .mapToInt(i -> i)
                .toArray());
    }

    @Test
    void dualAscentConvergesOnIdenticallyDistributedPartitions() {
        SyntheticProblem problem = SyntheticProblem.createRandom(4000, MANY_FEATURES, 2, 10);
        try (PartitionedRows rows =
                PartitionedRows.create(Matrix.fromRows(Precision.FLOAT, problem.x()), problem.y(), 0, 1500, 4000)) {
            Solution solution = new Solver(Svm.withCost(1).tolerance(0.01)).solve(rows);
            assertThat(solution.converged()).isTrue();
            assertThat(solution.method()).isEqualTo("dual coordinate ascent");
        }
    }

    @Test
    void rejectsJobWhoseSolverStateExceedsMemory() {
        assertThatThrownBy(() -> new Solver(Svm.defaults()).allocateRows(4096, 1000, Precision.FLOAT, 1_000_000_000))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContainingAll("1,000,000,000 rows", "memory");
    }

    @ParameterizedTest
    @ValueSource(ints = {FEW_FEATURES, MANY_FEATURES})
    void reportsNonConvergence(int featureCount) {
        Solution solution = SyntheticProblem.createRandom(400, featureCount, 1, 7)
                .solve(Svm.withCost(50).maxPasses(1));
        assertThat(solution.converged()).isFalse();
        assertThat(solution.relativeGap()).isGreaterThan(1e-3);
        assertThat(solution.advice()).contains("passes");
    }

    @ParameterizedTest
    @ValueSource(ints = {FEW_FEATURES, MANY_FEATURES})
    void progressIsMonotonicAndInterruptCancels(int featureCount) {
        SyntheticProblem problem = SyntheticProblem.createRandom(400, featureCount, 3, 8);
        List<Double> reports = new ArrayList<>();
        problem.solve(Svm.withCost(50).progress((stage, fraction) -> reports.add(fraction)));
        assertThat(reports).hasSizeGreaterThan(2).isSorted().endsWith(1.0);

        reports.clear();
        Svm interrupting = Svm.withCost(50).progress((stage, fraction) -> {
            reports.add(fraction);
            Thread.currentThread().interrupt();
        });
        assertThatThrownBy(() -> problem.solve(interrupting)).isInstanceOf(CancellationException.class);
        assertThat(Thread.interrupted()).isTrue();
        assertThat(reports).hasSize(1);
    }

    @Test
    void concurrentFitsAreBitIdentical() {
        SyntheticProblem problem = SyntheticProblem.createRandom(1500, MANY_FEATURES, 3, 9);
        CompletableFuture<Solution> other = CompletableFuture.supplyAsync(() -> problem.solve(Svm.defaults()));
        assertThat(problem.solve(Svm.defaults()).weights())
                .isDeepEqualTo(other.join().weights());
    }

    private static void assertSameSolution(Solution a, Solution b) {
        assertThat(a.converged() && b.converged()).as(a.advice() + b.advice()).isTrue();
        assertThat(a.objective()).isCloseTo(b.objective(), withinPercentage(2e-5));
        // The objective is 1-strongly convex in w.
        double weightTolerance = Math.sqrt(2 * a.dualityGap()) + Math.sqrt(2 * b.dualityGap()) + 1e-6;
        for (int k = 0; k < a.weights().length; k++) {
            assertThat(a.weights()[k]).containsExactly(b.weights()[k], within(weightTolerance));
        }
    }
}

package io.github.randomfeatures.solver.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import de.bwaldvogel.liblinear.Feature;
import de.bwaldvogel.liblinear.FeatureNode;
import de.bwaldvogel.liblinear.Linear;
import de.bwaldvogel.liblinear.Model;
import de.bwaldvogel.liblinear.Parameter;
import de.bwaldvogel.liblinear.SolverType;
import io.github.randomfeatures.TestData;
import io.github.randomfeatures.internal.dl4j.NdArrays;
import io.github.randomfeatures.io.DataFiles;
import io.github.randomfeatures.io.ReadOptions;
import io.github.randomfeatures.linalg.Precision;
import io.github.randomfeatures.solver.Loss;
import io.github.randomfeatures.solver.Solution;
import io.github.randomfeatures.solver.Svm;
import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.dataset.DataSet;

/** Compares the solvers with independent reference solutions. */
class SvmReferenceTest {
    /** The expected values are from an interior-point solver. */
    @ParameterizedTest
    @CsvSource({
        "HINGE, 92.473375, 1.049097",
        "SQUARED_HINGE, 114.914455, 0.680803",
        "SQUARED, 121.606018, 0.412096",
        "LOGISTIC, 94.655224, 1.486928"
    })
    void matchesInteriorPointSolutionOnHeartScale(Loss loss, double objective, double intercept) {
        DataSet data = DataFiles.open(TestData.path("libsvm/heart_scale"), ReadOptions.defaults())
                .load(DataType.DOUBLE)
                .rows();
        Solution solution = new Solver(Svm.withCost(1).loss(loss).tolerance(1e-12))
                .solve(
                        NdArrays.asMatrix(data.getFeatures()),
                        NdArrays.asMatrix(data.getLabels().mul(2).sub(1)).sliceColumns(1, 2),
                        null);
        assertThat(solution.objective()).isCloseTo(objective, within(1e-6));
        assertThat(solution.intercepts()[0]).isCloseTo(intercept, within(1e-5));
    }

    static Stream<Arguments> shapes() {
        return Arrays.stream(Loss.values())
                .flatMap(loss -> Stream.of(
                        Arguments.of(loss, 300, 8, 3.0, "Newton"),
                        Arguments.of(loss, 20, 700, 3.0, "Newton"),
                        Arguments.of(loss, 200, 230, 3.0, "dual coordinate ascent"),
                        Arguments.of(loss, 150, 230, 100.0, "dual coordinate ascent")));
    }

    @ParameterizedTest
    @MethodSource("shapes")
    void agreesWithLiblinear(Loss loss, int rowCount, int featureCount, double cost, String method) {
        SyntheticProblem problem =
                SyntheticProblem.createRandom(rowCount, featureCount, 1, 1).addMirroredRows();
        double expectedObjective = problem.computeObjective(
                loss, cost, new double[][] {fitWithLiblinear(problem, loss, cost)}, new double[1]);
        for (Precision precision : Precision.values()) {
            Solution solution = problem.solve(Svm.withCost(cost).loss(loss).tolerance(1e-4), precision, null);
            assertThat(solution.converged()).as(solution.advice()).isTrue();
            assertThat(solution.method()).startsWith(method);
            // FLOAT rounding of the scores adds C times the rounding error for each row on the hinge's margin.
            double roundingTolerance = precision == Precision.FLOAT ? 3e-4 * cost : 1e-8;
            assertThat(problem.computeObjective(loss, cost, solution.weights(), solution.intercepts()))
                    .isCloseTo(solution.objective(), withinPercentage(roundingTolerance))
                    .isCloseTo(expectedObjective, withinPercentage(0.01 + roundingTolerance));
            assertThat(solution.objective() - solution.dualityGap()).isLessThan(expectedObjective * (1 + 1e-6));
        }
    }

    /** LIBLINEAR penalises its intercept, so it runs without one. */
    private static double[] fitWithLiblinear(SyntheticProblem problem, Loss loss, double cost) {
        de.bwaldvogel.liblinear.Problem data = new de.bwaldvogel.liblinear.Problem();
        data.l = problem.x().length;
        data.n = problem.x()[0].length;
        data.bias = -1;
        data.y = Arrays.stream(problem.y()).mapToDouble(y -> y[0]).toArray();
        data.x = Arrays.stream(problem.x())
                .map(row -> IntStream.range(0, row.length)
                        .mapToObj(j -> new FeatureNode(j + 1, row[j]))
                        .toArray(Feature[]::new))
                .toArray(Feature[][]::new);
        SolverType type = switch (loss) {
            case HINGE -> SolverType.L2R_L1LOSS_SVC_DUAL;
            case SQUARED_HINGE -> SolverType.L2R_L2LOSS_SVC;
            case SQUARED -> SolverType.L2R_L2LOSS_SVR;
            case LOGISTIC -> SolverType.L2R_LR;
        };
        Linear.disableDebugOutput();
        Model model = Linear.train(data, new Parameter(type, cost, 1e-7, 100_000, 0));
        return model.getFeatureWeights();
    }
}

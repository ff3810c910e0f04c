package io.github.randomfeatures.geometry;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.github.randomfeatures.data.Synthetic;
import io.github.randomfeatures.geometry.Separability.Overlapping;
import io.github.randomfeatures.geometry.Separability.Separable;
import io.github.randomfeatures.geometry.Separability.Undecided;
import io.github.randomfeatures.linalg.Vectors;
import io.github.randomfeatures.random.RandomStream;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CancellationException;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;

class HardMarginTest {
    private static final DataSet XOR =
            SampleData.createDataSet(new double[][] {{0, 0}, {1, 1}, {0, 1}, {1, 0}}, 0, 0, 1, 1);

    @Test
    void findsXorOverlapAtCentre() {
        Separability verdict = solveAndVerify(XOR);
        assertThat(verdict).isInstanceOf(Overlapping.class);
        assertThat(verdict.hullPoints().weights()).containsExactly(new double[] {0.5, 0.5, 0.5, 0.5}, within(1e-12));
    }

    @Test
    void doesNotPenaliseIntercept() {
        Separable verdict = (Separable) solveAndVerify(SampleData.createDataSet(new double[][] {{1000}, {1002}}, 0, 1));
        assertBoundsMargin(verdict, 1);
        assertThat(verdict.hyperplane().normal()).containsExactly(new double[] {1}, within(1e-15));
        assertThat(verdict.hyperplane().computeIntercept()).isCloseTo(-1001, within(1e-9));
    }

    @Test
    void findsMarginBetweenNearlyEqualRows() {
        double gap = 0x1p-22;
        assertBoundsMargin(
                solveAndVerify(SampleData.createDataSet(
                        new double[][] {{0, 1}, {1, 3}, {1 + gap, 3}, {2, 0}}, 0, 0, 1, 1)),
                gap / 2);
    }

    /** The outlier increases the column ranges until the margin is below the overlap tolerance. */
    @ParameterizedTest
    @CsvSource({"1, 1e12", "5, 1e9", "5, 1e11"})
    void findsMarginDespiteDistantOutlier(int columnCount, double distance) {
        double[][] rows = SampleData.createWithMargin(200, columnCount, 0.25, 8)
                .getFeatures()
                .toDoubleMatrix();
        double[] normal = ((Separable)
                        solveAndVerify(SampleData.createDataSet(rows, SampleData.createCyclicLabels(200, 2))))
                .hyperplane()
                .normal();
        Vectors.add(distance, normal, rows[5]);
        DataSet data = SampleData.createDataSet(rows, SampleData.createCyclicLabels(200, 2));
        Separability verdict = HardMargin.defaults().solve(data);
        assertThat(verdict).isInstanceOf(Separable.class);
        assertThat(verdict.holdsFor(data)).isTrue();
        assertThat(0.25).isBetween(verdict.marginLower(), verdict.marginUpper());
    }

    @Test
    void reportsOverlapForConflictingLabels() {
        assertThat(solveAndVerify(SampleData.createWithMargin(300, 20, 0, 1))).isInstanceOf(Overlapping.class);
        assertThat(solveAndVerify(SampleData.createDataSet(new double[][] {{3, 3}, {3, 3}, {3, 3}}, 0, 1, 0)))
                .isInstanceOf(Overlapping.class);
    }

    @ParameterizedTest
    @CsvSource({"2, 1, 1", "200, 2, 1e-6", "40, 500, 0.3", "600, 150, 1e-5", "6000, 30, 1e-3", "20000, 3, 0.01"})
    void findsAMarginKnownByConstruction(int rowCount, int columnCount, double margin) {
        assertBoundsMargin(
                solveAndVerify(SampleData.createWithMargin(rowCount, columnCount, margin, rowCount)), margin);
    }

    @Test
    void isInvariantToRowOrder() {
        DataSet data = SampleData.createWithMargin(300, 10, 0.05, 9);
        Hyperplane before = ((Separable) solveAndVerify(data)).hyperplane();
        data.shuffle(1);
        Hyperplane after = ((Separable) solveAndVerify(data)).hyperplane();
        assertThat(after.normal()).containsExactly(before.normal(), within(1e-6));
        assertThat(after.computeIntercept()).isCloseTo(before.computeIntercept(), within(1e-6));
    }

    @Test
    void ignoresDuplicateRowsAndConstantColumns() {
        DataSet data = SampleData.createWithMargin(100, 8, 0.05, 2);
        data.setFeatures(Nd4j.hstack(
                data.getFeatures(),
                Nd4j.ones(100, 2).castTo(data.getFeatures().dataType()).mul(0.1)));
        assertBoundsMargin(solveAndVerify(DataSet.merge(List.of(data, data, data))), 0.05);
    }

    @Test
    void isInvariantToTranslation() {
        double[][] rows =
                SampleData.createWithMargin(200, 6, 0.01, 3).getFeatures().toDoubleMatrix();
        // Multiples of 2⁻¹² stay exact when 2⁴⁰ is added.
        Arrays.stream(rows).forEach(row -> Arrays.setAll(row, j -> Math.rint(row[j] * 0x1p12) * 0x1p-12));
        Separability original = solveAndVerify(SampleData.createDataSet(rows, SampleData.createCyclicLabels(200, 2)));
        Arrays.stream(rows).forEach(row -> Arrays.setAll(row, j -> row[j] + 0x1p40));
        Separability translated = solveAndVerify(SampleData.createDataSet(rows, SampleData.createCyclicLabels(200, 2)));
        assertThat(translated.marginLower()).isPositive().isCloseTo(original.marginLower(), within(2e-8));
    }

    @ParameterizedTest
    @CsvSource({"3, true", "6, true", "8, true", "12, false", "30, false"})
    void preservesVerdictUnderColumnScaling(int scaleExponent, boolean mustConverge) {
        for (boolean separable : new boolean[] {true, false}) {
            double[][] rows = separable
                    ? SampleData.createWithMargin(400, 12, 0.01, 4)
                            .getFeatures()
                            .toDoubleMatrix()
                    : SampleData.createGaussianRows(400, 12, 4);
            Arrays.stream(rows)
                    .forEach(row -> Arrays.setAll(row, j -> row[j] * Math.pow(10, scaleExponent * j / 11.0)));
            DataSet data = SampleData.createDataSet(rows, SampleData.createCyclicLabels(400, 2));
            Separability verdict =
                    mustConverge ? solveAndVerify(data) : HardMargin.defaults().solve(data);
            assertThat(verdict).isInstanceOf(separable ? Separable.class : Overlapping.class);
            assertThat(verdict.holdsFor(data)).isTrue();
        }
    }

    @Test
    void returnsSameMarginForFloatAndDouble() {
        DataSet floatData = SampleData.convertToFloat(SampleData.createWithMargin(500, 40, 1e-3, 5));
        DataSet doubleData = SampleData.createDataSet(
                floatData.getFeatures().toDoubleMatrix(), SampleData.createCyclicLabels(500, 2));
        assertThat(solveAndVerify(floatData).marginLower())
                .isCloseTo(solveAndVerify(doubleData).marginLower(), within(1e-12));
    }

    /** Both verdicts are common at about two rows per column. Rounding to integers produces ties and duplicates. */
    @Property(tries = 300, seed = "1")
    void returnsValidCertificateForEveryVerdict(
            @ForAll @IntRange(min = 1, max = 40) int columnCount,
            @ForAll @IntRange(min = 2, max = 100) int rowCount,
            @ForAll boolean roundsToIntegers,
            @ForAll long seed) {
        double[][] rows = SampleData.createGaussianRows(rowCount, columnCount, seed);
        if (roundsToIntegers) {
            Arrays.stream(rows).forEach(row -> Arrays.setAll(row, j -> Math.rint(0.6 * row[j])));
        }
        DataSet data = SampleData.createDataSet(rows, SampleData.createCyclicLabels(rowCount, 2));
        Separability first = HardMargin.defaults().firstVerdict().solve(data);
        assertThat(first.holdsFor(data)).isTrue();
        assertThat(first.verdict()).isEqualTo(solveAndVerify(data).verdict());
    }

    @Test
    void solvesMulticlassDataOneVsRest() {
        DataSet data = SampleData.createDataSet(new double[][] {{0}, {1}, {3}, {7}}, 0, 0, 1, 3);
        List<Separability> verdicts = HardMargin.defaults().oneVsRest(data);
        assertThat(verdicts).extracting(Separability::positiveClass).containsExactly(0, 1, 3);
        assertThat(verdicts).allMatch(verdict -> verdict.holdsFor(data));
        assertBoundsMargin(verdicts.get(0), 1);
        assertThat(verdicts.get(1)).isInstanceOf(Overlapping.class);
        assertBoundsMargin(verdicts.get(2), 2);
    }

    /**
     * The class count exceeds the number of concurrent searches. The 400-column cases are first solved in the row span.
     */
    @ParameterizedTest
    @CsvSource({"900, 30, false", "900, 30, true", "150, 400, false", "150, 400, true"})
    void matchesSeparateSolvesOfEachClass(int rowCount, int columnCount, boolean useFloat) {
        double[][] rows = SampleData.createGaussianRows(rowCount, columnCount, 1);
        int[] classes = SampleData.createCyclicLabels(rowCount, 50);
        double[][] means = SampleData.createGaussianRows(50, columnCount, 2);
        for (int i = 0; i < rowCount; i++) {
            Vectors.add(classes[i] / 40.0, means[classes[i]], rows[i]);
        }
        rows[1] = rows[0];
        DataSet data = useFloat
                ? SampleData.convertToFloat(SampleData.createDataSet(rows, classes))
                : SampleData.createDataSet(rows, classes);
        List<Separability> verdicts = HardMargin.defaults().oneVsRest(data);
        assertThat(verdicts).allMatch(verdict -> verdict.converged() && verdict.holdsFor(data));
        assertThat(verdicts)
                .extracting(Separability::verdict)
                .contains(Separability.Verdict.OVERLAPPING, Separability.Verdict.SEPARABLE);
        for (int positiveClass : new int[] {0, 20, 49}) {
            int[] binaryLabels =
                    Arrays.stream(classes).map(k -> k == positiveClass ? 1 : 0).toArray();
            Separability expected = HardMargin.defaults()
                    .oneVsRest(data.getFeatures(), binaryLabels)
                    .get(0);
            assertThat(verdicts.get(positiveClass).marginLower()).isCloseTo(expected.marginLower(), within(1e-5));
        }
    }

    /** The margin is below the precision of the Gram matrix, so the search must continue on the original rows. */
    @Test
    void resolvesTinyMarginInHighDimension() {
        Separability verdict =
                HardMargin.defaults().tolerance(1e-3).solve(SampleData.createWithMargin(40, 200, 1e-7, 1));
        assertThat(verdict.marginLower()).isBetween(0.999e-7, 1.0001e-7);
    }

    @Test
    void returnsSameMarginAfterWarmStart() {
        int[] classes = SampleData.createCyclicLabels(300, 2);
        HardMargin solver = HardMargin.defaults();
        INDArray separableFeatures =
                SampleData.createWithMargin(300, 10, 0.05, 9).getFeatures();
        List<Separability> noiseVerdicts =
                solver.oneVsRest(Nd4j.createFromArray(SampleData.createGaussianRows(300, 60, 1)), classes);
        assertBoundsMargin(
                solver.oneVsRest(separableFeatures, classes, noiseVerdicts).get(0), 0.05);
        assertThatThrownBy(
                        () -> solver.oneVsRest(separableFeatures, SampleData.createCyclicLabels(300, 3), noiseVerdicts))
                .hasMessageContaining("other rows or classes");
    }

    @Test
    void returnsValidBoundsWithZeroBudget() {
        DataSet data = SampleData.createWithMargin(500, 30, 0.01, 6);
        Separability verdict = HardMargin.defaults().budget(Duration.ZERO).solve(data);
        assertThat(verdict).isInstanceOf(Undecided.class);
        assertThat(verdict.marginUpper()).isGreaterThan(0.01);
        assertThat(verdict.holdsFor(data)).isTrue();
    }

    @Test
    void cancelsSearchOnInterrupt() {
        DataSet data = SampleData.createWithMargin(500, 30, 0.01, 6);
        HardMargin interrupted = HardMargin.defaults()
                .progress((stage, fraction) -> Thread.currentThread().interrupt());
        try {
            assertThatThrownBy(() -> interrupted.solve(data)).isInstanceOf(CancellationException.class);
        } finally {
            assertThat(Thread.interrupted()).isTrue();
        }
    }

    @Test
    void rejectsInvalidCertificates() {
        DataSet data = SampleData.createWithMargin(50, 4, 0.1, 7);
        Separable valid = (Separable) solveAndVerify(data);
        HullPoints points = valid.hullPoints();
        Hyperplane randomHyperplane = Hyperplane.of(RandomStream.of(1).fillGaussian(new double[4]), 0);
        HullPoints affine = new HullPoints(new int[] {0, 1, 2}, new double[] {2, -1, 1});

        assertThat(new Separable(1, valid.hyperplane(), 0.1001, points, 0.2, true).holdsFor(data))
                .isFalse();
        assertThat(new Separable(1, valid.hyperplane(), 0.09, points, 0.0999, true).holdsFor(data))
                .isFalse();
        assertThat(new Separable(1, randomHyperplane, 1e-9, points, 0.2, true).holdsFor(data))
                .isFalse();
        assertThat(new Overlapping(1, points, 0.2, 1e-9).holdsFor(data)).isFalse();
        assertThat(new Overlapping(1, affine, 1, 1e-9)
                        .holdsFor(SampleData.createDataSet(new double[][] {{1}, {0}, {2}}, 0, 0, 1)))
                .isFalse();
        assertThat(new Overlapping(1, new HullPoints(new int[] {0, 2}, new double[] {0, 0}), 1, 1e-9).holdsFor(XOR))
                .isFalse();
        assertThat(solveAndVerify(XOR).holdsFor(Synthetic.moons().sample(4, 1))).isFalse();
    }

    @Test
    void rejectsInvalidInput() {
        assertRejected(SampleData.createDataSet(new double[][] {{0}, {1}}, 1, 1), "every row has class 1");
        assertRejected(SampleData.createDataSet(new double[][] {{0}, {1}, {2}}, 0, 1, 2), "expected two classes");
        assertRejected(
                SampleData.createDataSet(new double[][] {{0, 1}, {1, Double.NaN}}, 0, 1), "row 2, column 2 is NaN");
        assertRejected(SampleData.createDataSet(new double[][] {{0}, {1e200}}, 0, 1), "rescale");
        assertRejected(SampleData.createDataSet(new double[][] {{0}, {1e-200}}, 0, 1), "rescale");
    }

    private static Separability solveAndVerify(DataSet data) {
        Separability verdict = HardMargin.defaults().solve(data);
        assertThat(verdict.converged()).as("%s", verdict).isTrue();
        assertThat(verdict.holdsFor(data)).as("%s", verdict).isTrue();
        return verdict;
    }

    /** The absolute tolerance of 1e-15 covers the rounding error in constructing the data. */
    private static void assertBoundsMargin(Separability verdict, double margin) {
        assertThat(verdict.marginLower()).isBetween(margin * (1 - 1e-6), margin + 1e-15);
        assertThat(verdict.marginUpper()).isBetween(margin - 1e-15, margin * (1 + 1e-6));
    }

    private static void assertRejected(DataSet data, String message) {
        assertThatThrownBy(() -> HardMargin.defaults().solve(data)).hasMessageContaining(message);
    }
}

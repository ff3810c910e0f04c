package io.github.randomfeatures.validation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.randomfeatures.data.Column;
import io.github.randomfeatures.data.DenseInputs;
import io.github.randomfeatures.data.RowBatch;
import io.github.randomfeatures.data.RowMetadata;
import io.github.randomfeatures.data.RowSample;
import io.github.randomfeatures.data.Schema;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Precision;
import io.github.randomfeatures.random.RandomStream;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DataSplittersTest {
    private static double[][] generateGaussianRows(int rowCount, int columnCount, long seed) {
        double[][] rows = new double[rowCount][columnCount];
        Arrays.stream(rows).forEach(RandomStream.of(seed)::fillGaussian);
        return rows;
    }

    private static DataSplitter selectSplitter(
            double[][] rows, int[] classIndices, RowMetadata metadata, Schema schema) {
        RowBatch batch = RowBatch.createUnlabelled(new DenseInputs(Matrix.fromRows(Precision.DOUBLE, rows)));
        return DataSplitters.selectSplitter(
                new RowSample(batch, listIndices(rows.length), classIndices, metadata), schema);
    }

    private static DataSplitter selectSplitter(double[][] rows) {
        return selectSplitter(rows, new int[rows.length], RowMetadata.NONE, Schema.regression(rows[0].length, 1));
    }

    private static int[] listIndices(int count) {
        return IntStream.range(0, count).toArray();
    }

    private static Set<Long> collectKeys(int[] rows, long[] keys) {
        return Arrays.stream(rows).mapToObj(row -> keys[row]).collect(Collectors.toSet());
    }

    @Property(tries = 60, seed = "1")
    void foldsNeverLeakGroupsTimesOrExcludedRows(
            @ForAll long seed,
            @ForAll @IntRange(min = 4, max = 200) int rowCount,
            @ForAll @IntRange(min = 2, max = 60) int groupCount,
            @ForAll boolean hasGroups,
            @ForAll boolean hasTimes) {
        RandomStream random = RandomStream.of(seed);
        long[] groups = IntStream.range(0, rowCount)
                .mapToLong(row -> hasGroups && row > 1 ? random.nextInt(groupCount) : row)
                .toArray();
        double[] times = IntStream.range(0, rowCount)
                .mapToDouble(row -> row > 1 ? random.nextInt(30) : row)
                .toArray();
        int[] classIndices = IntStream.range(0, rowCount)
                .map(row -> random.nextInt(1 + random.nextInt(3)))
                .toArray();
        BitSet excludedRows = new BitSet();
        excludedRows.set(0, rowCount / 10);
        DataSplitter splitter = selectSplitter(
                generateGaussianRows(rowCount, 6, seed),
                classIndices,
                new RowMetadata(hasGroups ? groups : null, hasTimes ? times : null),
                Schema.classification(6, 3));

        Set<Integer> validatedRows = new HashSet<>();
        splitter.createFolds(listIndices(rowCount), rowCount / 4, excludedRows).forEachRemaining(fold -> {
            assertThat(collectKeys(fold.trainingRows(), groups))
                    .doesNotContainAnyElementsOf(collectKeys(fold.validationRows(), groups));
            assertThat(fold.trainingRows()).isSorted();
            assertThat(Arrays.stream(fold.trainingRows())
                            .map(row -> classIndices[row])
                            .toArray())
                    .contains(classIndices);
            for (int row : fold.validationRows()) {
                assertThat(validatedRows.add(row) && !excludedRows.get(row)).isTrue();
                // The only exception is the single row that represents a class which appears late.
                for (int trainingRow : fold.trainingRows()) {
                    if (hasTimes && times[trainingRow] >= times[row]) {
                        assertThat(Arrays.stream(fold.trainingRows())
                                        .filter(other -> classIndices[other] == classIndices[trainingRow]))
                                .hasSize(1);
                    }
                }
            }
        });
        assertThat(validatedRows.size()).isGreaterThanOrEqualTo(rowCount >= 50 && !hasGroups ? rowCount / 5 : 0);
    }

    @ParameterizedTest
    @CsvSource({"0, 2, 300", "0, 7, 300", "0.001, 3, 60", "0.02, 5, 300", "0.05, 8, 3000", "0.1, 100, 200"})
    void copiesAndNearCopiesStayTogether(double noise, int columnCount, int subjectCount) {
        RandomStream random = RandomStream.of(3);
        double[][] centres = generateGaussianRows(subjectCount, columnCount, 1);
        long[] subjects = Arrays.stream(random.nextPermutation(4 * subjectCount))
                .mapToLong(index -> index / 4)
                .toArray();
        double[][] rows = Arrays.stream(subjects)
                .mapToObj(subject -> IntStream.range(0, columnCount)
                        .mapToDouble(column -> 1e6
                                + Math.pow(10, column % 3)
                                        * (centres[(int) subject][column] + noise * random.nextGaussian()))
                        .toArray())
                .toArray(double[][]::new);

        DataSplitter splitter = selectSplitter(rows);
        Fold fold = splitter.createHoldOut(listIndices(rows.length), rows.length / 5, new BitSet());

        assertThat(splitter.getScheme().scheme()).isEqualTo("duplicates");
        Set<Long> leakedSubjects = collectKeys(fold.validationRows(), subjects);
        leakedSubjects.retainAll(collectKeys(fold.trainingRows(), subjects));
        assertThat(leakedSubjects.size()).isLessThanOrEqualTo(subjectCount / 500);
        assertThat(fold.validationRows().length).isBetween(rows.length / 5, rows.length / 4);
    }

    @Property(tries = 30, seed = "1")
    void independentRowsAreSplitAtRandom(
            @ForAll long seed,
            @ForAll @IntRange(min = 2, max = 2000) int rowCount,
            @ForAll @IntRange(min = 2, max = 12) int columnCount,
            @ForAll boolean isDiscrete) {
        double[][] rows = generateGaussianRows(rowCount, columnCount, seed);
        if (isDiscrete) {
            Arrays.stream(rows).forEach(row -> Arrays.setAll(row, column -> column < 3 ? Math.rint(row[column]) : 0));
        }
        assertThat(selectSplitter(rows).getScheme().scheme()).isEqualTo("random");
    }

    @ParameterizedTest
    @CsvSource({"ascending, time", "descending, time", "by-shop, time", "shuffled, random"})
    void aDateColumnThatOrdersTheFileValidatesOnLaterRows(String order, String expectedScheme) {
        Schema.Table table = Schema.Table.of(
                List.of(Column.of("size", Column.Kind.NUMBER, 0), Column.of("day", Column.Kind.DATE, 0)));
        double[][] rows = generateGaussianRows(300, table.width(), 1);
        int[] shuffled = RandomStream.of(2).nextPermutation(rows.length);
        for (int row = 0; row < rows.length; row++) {
            rows[row][1] = switch (order) {
                case "ascending" -> row;
                case "descending" -> 299 - row;
                case "by-shop" -> 3 * (row % 100);
                default -> shuffled[row];
            };
        }

        DataSplitter splitter = selectSplitter(
                rows,
                new int[300],
                RowMetadata.NONE,
                Schema.regression(table.width(), 1).withTable(table));
        Fold fold = splitter.createLeaveOutFold(listIndices(300), 60, new BitSet());

        assertThat(splitter.getScheme().scheme()).isEqualTo(expectedScheme);
        assertThat(fold.validationRows()).hasSize(60);
        assertThat(Arrays.stream(fold.validationRows()).allMatch(row -> rows[row][1] >= 240))
                .isEqualTo(expectedScheme.equals("time"));
        assertThat(fold.leaveOutGroupSizes().length == 0).isEqualTo(expectedScheme.equals("time"));
    }

    @Test
    void rejectsASingleGroupOrTime() {
        double[][] rows = generateGaussianRows(9, 2, 1);
        assertThatThrownBy(() ->
                        selectSplitter(rows, new int[9], new RowMetadata(new long[9], null), Schema.regression(2, 1)))
                .hasMessageContaining("at least 2 groups");
        assertThatThrownBy(() ->
                        selectSplitter(rows, new int[9], new RowMetadata(null, new double[9]), Schema.regression(2, 1)))
                .hasMessageContaining("at least 2 times");
    }
}

package io.github.randomfeatures.compare;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.github.randomfeatures.data.LabelledData;
import io.github.randomfeatures.data.Labels;
import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;

class SplitTest {
    @Property(tries = 25, seed = "1")
    void partitionsRowsWithStratification(
            @ForAll @IntRange(min = 20, max = 300) int rowCount,
            @ForAll @IntRange(min = 1, max = 10) int minorityCount,
            @ForAll long seed) {
        Split split = Split.create(createIndexedRows(rowCount, minorityCount, 0), null, 0.2, seed);
        assertThat(Stream.of(split.train(), split.validation(), split.test())
                        .flatMapToDouble(partition -> Arrays.stream(readFeatureValues(partition, InputForm.ORIGINAL)))
                        .sorted()
                        .toArray())
                .containsExactly(IntStream.range(0, rowCount).asDoubleStream().toArray());
        assertThat(split.test().getRowCount()).isEqualTo(Math.round(0.2 * rowCount));
        assertThat(Arrays.stream(split.train().getClassIndices()).sum())
                .isPositive()
                .isCloseTo(minorityCount * split.train().getRowCount() / rowCount, within(2));
    }

    @Test
    void fitsConditioningOnTrainingRowsInFullPrecision() {
        Split split = Split.create(
                createIndexedRows(100, 50, 1.7e9),
                createIndexedRows(30, 10, 9e9).rows(),
                0.2,
                1);
        double[] conditioned = readFeatureValues(split.train(), InputForm.CONDITIONED);
        assertThat(Arrays.stream(conditioned).distinct()).hasSize(80);
        assertThat(Arrays.stream(conditioned).sum()).isCloseTo(0, within(1e-4));
        assertThat(Arrays.stream(conditioned).map(x -> x * x).sum()).isCloseTo(80, within(1e-3));
    }

    @Test
    void rejectsUnusableData() {
        assertThatThrownBy(() -> Split.create(createIndexedRows(19, 9, 0), null, 0.2, 1))
                .hasMessageContaining("at least 20 rows");
        assertThatThrownBy(() -> Split.create(createIndexedRows(50, 0, 0), null, 0.2, 1))
                .hasMessageContaining("same class");
        assertThatThrownBy(() -> Split.create(createIndexedRows(50, 9, 0), null, 0.9, 1))
                .hasMessageContaining("too few");
        assertThatThrownBy(() -> Split.create(createIndexedRows(50, 9, Double.NaN), null, 0.2, 1))
                .hasMessageContaining("row 1");
        DataSet wider =
                new DataSet(Nd4j.ones(4, 2), createIndexedRows(4, 2, 0).rows().getLabels());
        assertThatThrownBy(() -> Split.create(createIndexedRows(50, 9, 0), wider, 0.2, 1))
                .hasMessageContaining("2 values each");
    }

    /**
     * Creates rows whose only feature is {@code offset} plus the row index. The first {@code minorityCount} rows have
     * class 1.
     */
    private static LabelledData createIndexedRows(int rowCount, int minorityCount, double offset) {
        double[] featureValues =
                IntStream.range(0, rowCount).mapToDouble(i -> offset + i).toArray();
        int[] classes =
                IntStream.range(0, rowCount).map(i -> i < minorityCount ? 1 : 0).toArray();
        return LabelledData.classification(new DataSet(
                Nd4j.createFromArray(featureValues).reshape(rowCount, 1), Labels.oneHot(classes, 2, DataType.FLOAT)));
    }

    private static double[] readFeatureValues(RowView rows, InputForm input) {
        return rows.copyFeatures(input).data().asDouble();
    }
}

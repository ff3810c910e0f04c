package io.github.randomfeatures.data;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.randomfeatures.InvalidInputException;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;

class LabelsTest {
    private static final int[] CLASSES = {2, 0, 1, 2};

    @Test
    void allEncodingsGiveSameClasses() {
        INDArray oneHot = Labels.oneHot(CLASSES, 3, DataType.FLOAT);
        assertThat(oneHot.toIntMatrix()).isDeepEqualTo(new int[][] {{0, 0, 1}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}});
        assertThat(Labels.classes(oneHot.dup('f'))).isEqualTo(CLASSES);
        assertThat(Labels.classes(oneHot.castTo(DataType.INT32))).isEqualTo(CLASSES);
        assertThat(Labels.classes(oneHot.mul(2).sub(1))).isEqualTo(CLASSES);
        assertThat(Labels.classes(Nd4j.createFromArray(-1.0, 1.0))).containsExactly(0, 1);
        assertThat(Labels.classes(Nd4j.createFromArray(1f, 0f).reshape(2, 1))).containsExactly(1, 0);
    }

    @Test
    void twoClassesAreOneProblemWithClassOnePositive() {
        assertThat(OneVsRest.encodeTargets(0, 2)).containsExactly(-1);
        assertThat(OneVsRest.encodeTargets(1, 2)).containsExactly(1);
        assertThat(OneVsRest.encodeTargets(1, 3)).containsExactly(-1, 1, -1);
        assertThat(OneVsRest.toClassScores(new double[] {0.5})).containsExactly(-0.5, 0.5);
    }

    @Test
    void pairPreservesRowOrder() {
        INDArray features = Nd4j.createFromArray(10.0, 11.0, 12.0, 13.0).reshape(4, 1);
        DataSet pair = Labels.pair(new DataSet(features, Labels.oneHot(CLASSES, 3, DataType.DOUBLE)), 2, 0);
        assertThat(pair.getFeatures().toDoubleVector()).containsExactly(10, 11, 13);
        assertThat(Labels.classes(pair)).containsExactly(0, 1, 0);
    }

    @Test
    void rejectsInvalidLabels() {
        assertRejected(Nd4j.createFromArray(0.0, 1.0, 2.0), "row 3, column 1 is 2.0");
        assertRejected(Nd4j.createFromArray(0.0, 1.0, -1.0), "both 0 and -1");
        assertRejected(Nd4j.createFromArray(new double[][] {{1, 0}, {1, 1}}), "row 2 marks 2 classes");
        assertRejected(Nd4j.createFromArray(new double[][] {{0, 0}}), "row 1 marks 0 classes");
        assertRejected(Nd4j.createFromArray(new double[][] {{1, Double.NaN}}), "NaN");
        assertThatThrownBy(() -> Labels.oneHot(CLASSES, 2, DataType.FLOAT)).hasMessageContaining("row 1 has class 2");
        assertThatThrownBy(() -> Labels.classes(new DataSet(Nd4j.ones(3, 2), Nd4j.ones(2, 1))))
                .hasMessageContaining("3 rows of features but 2 labels");
    }

    private static void assertRejected(INDArray labels, String expectedMessage) {
        assertThatThrownBy(() -> Labels.classes(labels))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining(expectedMessage);
    }
}

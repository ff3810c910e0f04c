package io.github.randomfeatures.layer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.github.randomfeatures.internal.dl4j.NdArrays;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Precision;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

class ConditioningLayerTest extends FixedLayerContract {
    @Override
    FixedLayer newLayer() {
        return new ConditioningLayer.Builder()
                .nIn(6)
                .standardise(true)
                .components(4)
                .build();
    }

    private static INDArray applyConditioning(ConditioningLayer.Builder builder, INDArray rows) {
        ConditioningLayer layer = builder.build();
        layer.fit(rows);
        Matrix out = Matrix.allocateDoubles(rows.rows(), (int) layer.getNOut());
        layer.getFeatureMap(Precision.DOUBLE).forward(NdArrays.asMatrix(rows), out);
        return NdArrays.toArray(out);
    }

    @Property(tries = 20, seed = "1")
    void givesZeroMeanAndUnitNormEvenFarFromTheOrigin(
            @ForAll @IntRange(min = 2, max = 3000) int rowCount,
            @ForAll @IntRange(min = 1, max = 9) int columnCount,
            @ForAll @IntRange(max = 12) int components,
            @ForAll boolean standardise) {
        INDArray out = applyConditioning(
                new ConditioningLayer.Builder().standardise(standardise).components(components),
                gaussian(rowCount, rowCount, columnCount).add(1e8));
        assertThat(out.mean(0).norm2Number().doubleValue()).isLessThan(1e-5);
        assertThat(out.mul(out).sumNumber().doubleValue() / rowCount).isCloseTo(1, within(1e-5));
    }

    @Test
    void componentsKeepTheSquareRootOfTheirVariance() {
        // Variances 16, 0 and 1 along the axes become 4 : 1 : 0.
        INDArray rows = Nd4j.createFromArray(new double[][] {{4, 7, 1}, {4, 7, -1}, {-4, 7, 1}, {-4, 7, -1}});
        INDArray out = applyConditioning(new ConditioningLayer.Builder().components(3), rows);
        assertThat(flat(out.var(false, 0))).containsExactly(new double[] {0.8, 0.2, 0}, within(1e-6));
    }

    @Test
    void constantColumnsChangeNoComponentEvenIfTheyOutnumberTheRows() {
        INDArray rows = gaussian(1, 12, 7);
        INDArray padded = Nd4j.hstack(rows, Nd4j.ones(rows.dataType(), 12, 9_000));
        ConditioningLayer.Builder five = new ConditioningLayer.Builder().components(5);
        assertThat(flat(applyConditioning(five, padded)))
                .containsExactly(flat(applyConditioning(five, rows)), within(1e-6));
    }

    @Test
    void standardisingIgnoresAConstantColumn() {
        INDArray rows = Nd4j.createFromArray(new double[][] {{0, 0.1, 5}, {2000, 0.1, 7}});
        double half = Math.sqrt(0.5);
        assertThat(flat(applyConditioning(new ConditioningLayer.Builder().standardise(true), rows)))
                .containsExactly(new double[] {-half, 0, -half, half, 0, half}, within(1e-12));
    }

    @Test
    void anUnfittedLayerNamesTheCallThatFitsIt() {
        assertThatThrownBy(() -> newLayer().getFeatureMap(Precision.FLOAT)).hasMessageContaining("Readout.fit");
    }
}

package io.github.randomfeatures.limits;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.github.randomfeatures.InvalidInputException;
import io.github.randomfeatures.data.Labels;
import io.github.randomfeatures.random.RandomStream;
import java.util.Arrays;
import java.util.List;
import org.apache.commons.math3.linear.RealMatrix;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.nd4j.linalg.dataset.DataSet;

class HardClassTest {
    @ParameterizedTest
    @ValueSource(strings = {"parity:4", "sparse-parity:5,2", "one-sparse:3", "decision-list:3,2", "decision-list:4,1"})
    void matchesEnumeratedInnerProducts(String name) {
        assertInnerProducts(
                HardClass.named(name).getFamily(),
                HypothesisFixtures.computeGram(HypothesisFixtures.tabulateClass(name)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"relu:2", "zigzag:2"})
    void matchesQuadratureInnerProducts(String name) {
        RidgeFunctions family = (RidgeFunctions) HardClass.named(name).getFamily();
        List<RidgeFunctions.Member> members = family.listMembers(3, RandomStream.of(1));
        double step = 0.0137;
        for (RidgeFunctions.Member other : members) {
            double sum = 0;
            for (int i = -500; i <= 500; i++) {
                for (int j = -500; j <= 500; j++) {
                    double[] x = {i * step, j * step};
                    double density = Math.exp(-(x[0] * x[0] + x[1] * x[1]) / 2) / (2 * Math.PI);
                    sum += density
                            * family.evaluateMember(members.get(0), x)
                            * family.evaluateMember(other, x)
                            * step
                            * step;
                }
            }
            assertThat(family.computeInnerProduct(members.get(0), other)).isCloseTo(sum, within(1e-3));
        }
    }

    /** Appendix E writes ψ_a as −1 + [z + a]₊ + Σ 2 (−1)ⁱ [z + a − 2i]₊ − [z − a]₊, for i from 1 to a − 1. */
    @Test
    void matchesZigzagReluExpansion() {
        int a = 7;
        for (int tenths = -100; tenths <= 100; tenths++) {
            double z = tenths / 10.0;
            double sum = -1 + Math.max(0, z + a) - Math.max(0, z - a);
            for (int i = 1; i < a; i++) {
                sum += (i % 2 == 0 ? 2 : -2) * Math.max(0, z + a - 2 * i);
            }
            assertThat(RidgeFunctions.evaluateZigzag(a, z)).isCloseTo(sum, within(1e-12));
        }
    }

    @Test
    void labelsParityDataByProduct() {
        DataSet data = HardClass.parities(5).sample(50, 1);
        int[] expected = Arrays.stream(data.getFeatures().toDoubleMatrix())
                .mapToInt(row -> Arrays.stream(row).reduce(1, (a, b) -> a * b) > 0 ? 1 : 0)
                .toArray();
        assertThat(Labels.classes(data)).containsExactly(expected);
    }

    @ParameterizedTest
    @ValueSource(strings = {"parity:0", "parity:x", "parity:3,4", "parity:99999", "sparse-parity:3,4", "xor"})
    void rejectsInvalidNames(String name) {
        assertThatThrownBy(() -> HardClass.named(name)).isInstanceOf(InvalidInputException.class);
    }

    private static <M> void assertInnerProducts(FunctionFamily<M> family, RealMatrix gram) {
        List<M> members = family.listMembers(1 << family.inputCount(), RandomStream.of(1));
        assertThat(members).hasSize(gram.getRowDimension());
        for (int i = 0; i < members.size(); i++) {
            M member = members.get(i);
            assertThat(members.stream()
                            .mapToDouble(other -> family.computeInnerProduct(member, other))
                            .toArray())
                    .containsExactly(gram.getRow(i), within(1e-12));
        }
    }
}

package io.github.randomfeatures.linalg;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.randomfeatures.InvalidInputException;
import io.github.randomfeatures.data.LabelledData;
import io.github.randomfeatures.data.Labels;
import io.github.randomfeatures.data.Synthetic;
import io.github.randomfeatures.solver.Svm;
import io.github.randomfeatures.train.Readout;
import io.github.randomfeatures.zoo.AutoModel;
import io.github.randomfeatures.zoo.RandomReluNet;
import java.util.stream.IntStream;
import org.bytedeco.javacpp.Pointer;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;

class MemoryBudgetTest {

    @Test
    void limitAppliesToMatricesInEveryParallelTask() {
        MemoryBudget.callWithLimit(
                1,
                () -> Parallel.map(
                        64,
                        index -> assertThatThrownBy(MemoryBudgetTest::allocateMatrix)
                                .isInstanceOf(InvalidInputException.class)
                                .hasMessageContainingAll("1024 x 1024", "8 MB", "raise the memory limit")));

        assertThatCode(() -> Parallel.forEach(64, index -> allocateMatrix())).doesNotThrowAnyException();
    }

    @Test
    void lowerEnclosingLimitStaysInForce() {
        long availableBytes = MemoryBudget.callWithLimit(
                1, () -> MemoryBudget.callWithLimit(1L << 50, () -> MemoryBudget.getAvailableBytes(1L << 50)));

        assertThat(availableBytes).isZero();
    }

    @Test
    void limitEndsWhenTheJobThrows() {
        assertThatThrownBy(() -> MemoryBudget.callWithLimit(1, MemoryBudgetTest::allocateMatrix))
                .isInstanceOf(InvalidInputException.class);

        assertThat(MemoryBudget.getJobLimit()).isEqualTo(MemoryBudget.NO_LIMIT);
    }

    @Test
    void readoutLimitAppliesToLayerWeights() {
        LabelledData data =
                LabelledData.classification(Synthetic.randomLabels(50_000).sample(4, 1));
        MultiLayerNetwork net = RandomReluNet.builder().widths(10_000).build().init(data.schema());

        assertThatThrownBy(() -> Readout.fit(net, data.rows(), Svm.defaults().memory(getLimitAboveResidentBytes())))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContainingAll("weights", "2.0 GB", "raise the memory limit");
    }

    @Test
    void autoModelRejectsManyClassesBeforeTuning() {
        int classCount = 4000;
        LabelledData data = LabelledData.classification(new DataSet(
                Nd4j.ones(classCount, 2),
                Labels.oneHot(IntStream.range(0, classCount).toArray(), classCount, DataType.FLOAT)));

        assertThatThrownBy(() -> AutoModel.defaults()
                        .memory(getLimitAboveResidentBytes())
                        .fit(data))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContainingAll("4,000 outputs", "raise the memory limit");
    }

    /** Returns a limit that leaves about 1 GB for the job, in addition to what earlier tests left resident. */
    private static long getLimitAboveResidentBytes() {
        return Pointer.physicalBytes() + (1L << 30);
    }

    private static long allocateMatrix() {
        try (Matrix matrix = Matrix.allocateDoubles(1024, 1024)) {
            return matrix.getByteCount();
        }
    }
}

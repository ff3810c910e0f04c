package io.github.randomfeatures.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.randomfeatures.io.ReadOptions.Task;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.buffer.DataType;

class LimitsTest extends ReaderFixture {
    @Test
    void limitsColumnCount() {
        assertRejected(() -> open("1,".repeat(Limits.MAX_COLUMN_COUNT) + "1\n"), "more than 1,000,000 columns");
        assertThat(open("1,".repeat(20_000) + "p\n" + "2,".repeat(20_000) + "q\n")
                        .schema()
                        .inputs())
                .isEqualTo(20_000);
        assertThat(open("1 1000000:1\n2 1:1\n").schema().inputs()).isEqualTo(Limits.MAX_COLUMN_COUNT);
    }

    @Test
    void limitsClassCount() {
        ReadOptions classify = DEFAULTS.task(Task.CLASSIFY);
        assertThat(open(joinLines(Limits.MAX_CLASS_COUNT, i -> i + " 1:1"), classify)
                        .schema()
                        .labelNames())
                .hasSize(Limits.MAX_CLASS_COUNT);
        assertRejected(
                () -> open(joinLines(Limits.MAX_CLASS_COUNT + 1, i -> i + " 1:1"), classify),
                "more than 10,000 classes");
    }

    @Test
    void rejectsOverlongLine() {
        String endless = "7".repeat(Limits.MAX_ROW_LENGTH + 1);
        assertRejected(() -> open("1 1:1\n".repeat(30_000) + endless), "line 30001", "longer than");
        assertRejected(() -> open("1,1\n".repeat(40_000) + '"' + endless), "line 40001", "longer than");
    }

    @Test
    void rejectsOversizedDataBeforeLoading() {
        DataSource sparse = open("1 1000000:1\n2 1:1\n".repeat(200_000));
        assertThatThrownBy(() -> sparse.load(DataType.DOUBLE)).hasMessageContainingAll("3,200.0 GB", "batches");
    }

    @Test
    void rejectsFloatOverflow() {
        assertThatThrownBy(() -> open("x,y\n1,p\n1e39,q\n").load(DataType.FLOAT))
                .hasMessageContainingAll("row 2", "single precision");
    }
}

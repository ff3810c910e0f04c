package io.github.randomfeatures.cli;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class RandfeatTest {
    @Test
    void printsUsageWithoutArguments() {
        assertThat(CommandRun.execute().status()).isEqualTo(2);
        assertThat(CommandRun.execute().err()).contains("demo", "predict", "limits");
        assertThat(CommandRun.execute("help", "predict").out())
                .contains("--scores")
                .isEqualTo(CommandRun.execute("predict", "--help").out());
    }

    @Test
    void suggestsCorrectionForTypo() {
        CommandRun.execute("predcit", "model.zip").assertRejected("did you mean predict");
        CommandRun.execute("predict", "a", "b", "--score").assertRejected("--scores");
    }
}

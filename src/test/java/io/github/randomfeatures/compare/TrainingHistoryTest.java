package io.github.randomfeatures.compare;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.randomfeatures.compare.TrainingHistory.Checkpoint;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TrainingHistoryTest {
    @ParameterizedTest(name = "{0}")
    @CsvSource({
        "decreasing error, 1500, 0.55, 0.50, 0.50, 1, true",
        "plateau, 1500, 0.500, 0.495, 0.495, 1, false",
        "gain from decay only, 1500, 0.50, 0.50, 0.45, 1, false",
        "gain below the resolution, 1500, 0.010, 0.009, 0.009, 1, false",
        "decreasing loss at constant error, 1500, 0.10, 0.10, 0.10, 0.8, true",
        "plateau in a short plan, 1000, 0.50, 0.50, 0.50, 1, true",
        "zero error in a short plan, 1000, 0.50, 0.10, 0, 0.1, false",
        "no finite score at the midpoint, 1500, Infinity, 0.50, 0.50, 1, true"
    })
    void detectsImprovementDuringConstantRatePhase(
            String description,
            int plannedSteps,
            double midpointError,
            double decayStartError,
            double finalError,
            double lossRatio,
            boolean expected) {
        List<Checkpoint> checkpoints = List.of(
                new Checkpoint(300, 3, midpointError, 1),
                new Checkpoint(600, 6, decayStartError, lossRatio),
                new Checkpoint(1_000, 10, finalError, lossRatio));
        TrainingHistory history = new TrainingHistory(checkpoints, plannedSteps, 1_500, 600, 0.01);
        assertThat(TrainingHistory.isStillImproving(List.of(history), 0.002))
                .as(description)
                .isEqualTo(expected);
    }
}

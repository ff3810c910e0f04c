package io.github.randomfeatures.cli;

import io.github.randomfeatures.data.LabelledData;
import io.github.randomfeatures.data.Synthetic;
import io.github.randomfeatures.limits.HardClass;
import io.github.randomfeatures.random.RandomStream;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.nd4j.linalg.dataset.DataSet;

/** The generated data sets that a command accepts instead of a file: synthetic sets and hard classes. Features are DOUBLE. */
final class BuiltInSets {
    private static final int TRAINING_ROW_COUNT = 10_000;
    private static final int TEST_ROW_COUNT = 4_000;

    private BuiltInSets() {}

    static List<String> listNames() {
        return Stream.concat(Synthetic.names().stream(), HardClass.listNames().stream())
                .toList();
    }

    static boolean contains(String name) {
        return Synthetic.names().contains(name) || HardClass.isName(name);
    }

    static LabelledData createTrainingSet(String name, long seed) {
        return HardClass.isName(name)
                ? drawSample(HardClass.named(name), TRAINING_ROW_COUNT, seed)
                : LabelledData.classification(Synthetic.named(name).train(seed));
    }

    /** Returns a sample that is independent of the training sample, or empty if training covers the whole set. */
    static Optional<LabelledData> createTestSet(String name, long seed) {
        return HardClass.isName(name)
                ? Optional.of(drawSample(HardClass.named(name), TEST_ROW_COUNT, RandomStream.deriveSeed(seed, -1)))
                : Synthetic.named(name).test(seed).map(LabelledData::classification);
    }

    private static LabelledData drawSample(HardClass hardClass, int rowCount, long seed) {
        DataSet sample = hardClass.sample(rowCount, seed);
        return hardClass.isRegression() ? LabelledData.regression(sample) : LabelledData.classification(sample);
    }
}

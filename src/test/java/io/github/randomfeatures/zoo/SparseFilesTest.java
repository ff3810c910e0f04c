package io.github.randomfeatures.zoo;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.randomfeatures.data.Schema;
import io.github.randomfeatures.io.DataFiles;
import io.github.randomfeatures.io.DataSource;
import io.github.randomfeatures.io.ReadOptions;
import io.github.randomfeatures.random.RandomStream;
import io.github.randomfeatures.train.Metrics;
import io.github.randomfeatures.train.Predictor;
import io.github.randomfeatures.train.Readout;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.nd4j.linalg.api.buffer.DataType;

/** Wide LIBSVM files, in which one of a row's words is from the ten that give its label away. */
class SparseFilesTest {
    private static final int WORDS = 6000;

    @TempDir
    Path folder;

    private Path writeFile(int rowCount, boolean unscaledColumn) throws IOException {
        RandomStream random = RandomStream.of(rowCount);
        List<String> lines = new ArrayList<>();
        for (int i = 0; i < rowCount; i++) {
            String noise = unscaledColumn ? " 99:" + 1e4 * random.nextGaussian() : "";
            lines.add("%d %d:1%s %d:1 %d:1"
                    .formatted(
                            i % 3,
                            1 + i % 3 * 10 + random.nextInt(10),
                            noise,
                            100 + random.nextInt(5000),
                            WORDS - i % 2));
        }
        return Files.write(folder.resolve(rowCount + ".txt"), lines);
    }

    private double computeAccuracy(MultiLayerNetwork net, Schema schema, boolean unscaledColumn) throws IOException {
        DataSource test = DataFiles.open(writeFile(90, unscaledColumn), schema, ReadOptions.defaults());
        Predictor predictor = Predictor.of(net, schema);
        double accuracy = ((Metrics.Classification) predictor.evaluate(test)).accuracy();
        assertThat(((Metrics.Classification) predictor.evaluate(test.load(DataType.FLOAT))).accuracy())
                .isEqualTo(accuracy);
        return accuracy;
    }

    @ParameterizedTest
    @CsvSource({"false, COMMON", "true, STANDARD"})
    void columnsAreStandardisedOnlyIfOneWouldDrownTheRest(boolean unscaledColumn, Scaling expected) throws IOException {
        DataSource train = DataFiles.open(writeFile(600, unscaledColumn), ReadOptions.defaults());
        FittedModel model = AutoModel.defaults().fit(train);
        assertThat(model.layers().scaling()).isEqualTo(expected);
        assertThat(model.solution().converged()).isTrue();
        assertThat(computeAccuracy(model.network(), train.schema(), unscaledColumn))
                .isEqualTo(1);
    }

    @Test
    void aRandomLayerAcceptsSparseRows() throws IOException {
        DataSource train = DataFiles.open(writeFile(600, false), ReadOptions.defaults());
        assertThat(computeAccuracy(AutoModel.defaults().widths(512).fit(train).network(), train.schema(), false))
                .isGreaterThan(0.9);
        MultiLayerNetwork net = RandomReluNet.builder().widths(512).build().init(train.schema());
        Readout.fit(net, train);
        assertThat(computeAccuracy(net, train.schema(), false)).isGreaterThan(0.6);
    }

    @Test
    void regressionChoosesItsCostOnValidationRows() throws IOException {
        DataSource train =
                DataFiles.open(writeFile(600, false), ReadOptions.defaults().task(ReadOptions.Task.REGRESS));
        Predictor predictor = Predictor.of(AutoModel.defaults().fit(train).network());
        Metrics metrics =
                predictor.evaluate(DataFiles.open(writeFile(90, false), train.schema(), ReadOptions.defaults()));
        assertThat(((Metrics.Regression) metrics).rmse()).isLessThan(0.05);
    }
}

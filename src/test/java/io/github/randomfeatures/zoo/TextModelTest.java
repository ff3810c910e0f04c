package io.github.randomfeatures.zoo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.github.randomfeatures.io.DataFiles;
import io.github.randomfeatures.io.DataSource;
import io.github.randomfeatures.io.ReadOptions;
import io.github.randomfeatures.random.RandomStream;
import io.github.randomfeatures.train.Metrics;
import io.github.randomfeatures.train.ModelFiles;
import io.github.randomfeatures.train.Predictor;
import io.github.randomfeatures.train.RidgeAccumulator;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;

class TextModelTest {
    private static final ReadOptions DEFAULTS = ReadOptions.defaults();
    private static final ReadOptions REGRESSION = DEFAULTS.task(ReadOptions.Task.REGRESS);
    private static final String[] KEYWORDS = {"broken", "lovely", "refund"};

    @TempDir
    Path directory;

    /** Returns {@code keyword} among random words, which let a linear model fit any training labels. */
    private static String createText(String keyword, RandomStream random) {
        return Stream.concat(
                        Stream.generate(() -> IntStream.range(0, 5)
                                        .mapToObj(index -> Character.toString('a' + random.nextInt(26)))
                                        .collect(Collectors.joining()))
                                .limit(3),
                        Stream.of(keyword))
                .collect(Collectors.joining(" "));
    }

    private Path writeTable(String header, int rowCount, long seed, Function<RandomStream, String> createRow)
            throws IOException {
        RandomStream random = RandomStream.of(seed);
        return Files.write(
                directory.resolve(seed + ".csv"),
                Stream.concat(
                                Stream.of(header),
                                Stream.generate(() -> createRow.apply(random)).limit(rowCount))
                        .toList());
    }

    private static Metrics evaluate(FittedModel model, Path file) {
        Predictor predictor = Predictor.of(model.network());
        return predictor.evaluate(DataFiles.open(file, predictor.schema(), DEFAULTS));
    }

    @Test
    void classifiesTextAloneAfterSaving() throws IOException {
        Path file = writeTable("text,label", 200, 1, random -> {
            int classIndex = random.nextInt(3);
            return createText(KEYWORDS[classIndex], random) + ",class" + classIndex;
        });
        FittedModel model = AutoModel.defaults().fit(DataFiles.open(file, DEFAULTS));
        ModelFiles.save(model.network(), directory.resolve("model.zip"));
        Predictor predictor = Predictor.of(ModelFiles.load(directory.resolve("model.zip")));

        assertThat(model.solution().converged()).isTrue();
        assertThat(predictor.schema()).isEqualTo(Predictor.of(model.network()).schema());
        assertThat(predictor.predict(Map.of("text", "It arrived BROKEN")).label())
                .isEqualTo("class0");
        assertThat(predictor.predict(Map.of("text", "refunds, please")).label()).isEqualTo("class2");
    }

    @Test
    void learnsTextBesideANonlinearColumn() throws IOException {
        Function<RandomStream, String> createRow = random -> {
            int keywordIndex = random.nextInt(2);
            double size = random.nextDouble(-2, 2);
            return createText(KEYWORDS[keywordIndex], random) + "," + (1000 * size) + ","
                    + (2 * keywordIndex + size * size + 0.3 * random.nextGaussian());
        };
        FittedModel model =
                AutoModel.defaults().fit(DataFiles.open(writeTable("text,size,y", 400, 1, createRow), REGRESSION));
        Path testFile = writeTable("text,size,y", 300, 2, createRow);
        double rmse = ((Metrics.Regression) evaluate(model, testFile)).rmse();

        // The noise alone gives 0.3. Without the text the best RMSE is 1.04, and that of a linear model is 1.23.
        assertThat(rmse).isLessThan(0.5);
        assertThat(((Metrics.Regression) model.estimate().metrics()).rmse()).isCloseTo(rmse, within(0.12));

        model.network().save(directory.resolve("model.zip").toFile());
        MultiLayerNetwork loaded = ModelFiles.load(directory.resolve("model.zip"));
        Predictor predictor = Predictor.of(loaded);
        DataSource test = DataFiles.open(testFile, predictor.schema(), DEFAULTS);
        INDArray rows = test.iterator(3, DataType.FLOAT).next().getFeatures();
        assertThat(loaded.output(rows).toDoubleVector())
                .containsExactly(
                        predictor
                                .predict(test)
                                .limit(3)
                                .mapToDouble(prediction -> prediction.value())
                                .toArray(),
                        within(1e-3));
        assertThat(predictor.predict(Map.of("text", "lovely", "size", 0)).getOutlyingColumns())
                .isEmpty();
        assertThat(predictor.predict(Map.of("text", "lovely", "size", 1e6)).getOutlyingColumns())
                .containsExactly("size");
        assertThatThrownBy(() -> RidgeAccumulator.of(loaded)).hasMessageContaining("text scores");
    }

    @Test
    void ignoresUninformativeTextAndAcceptsAClassWithOneRow() throws IOException {
        Function<RandomStream, String> createRow = random -> {
            double size = random.nextDouble(-2, 2);
            return size + "," + createText("", random) + "," + (Math.abs(size) < 1 ? "inner" : "outer");
        };
        Path file = writeTable("size,text,label", 300, 1, createRow);
        Files.writeString(file, Files.readString(file) + "9,a row on its own,rare\n");
        FittedModel model = AutoModel.defaults().fit(DataFiles.open(file, DEFAULTS));

        assertThat(model.warnings()).anyMatch(warning -> warning.contains("does not use the text in \"text\""));
        assertThat(((Metrics.Classification) evaluate(model, writeTable("size,text,label", 300, 2, createRow)))
                        .accuracy())
                .isGreaterThan(0.95);
    }

    @Test
    void textThatOnlyIdentifiesTheGroupDoesNotRaiseTheEstimate() throws IOException {
        Path file = writeTable("author,size,text,label", 400, 1, random -> {
            int author = random.nextInt(80);
            RandomStream authorRandom = RandomStream.of(5, author);
            return author + "," + random.nextGaussian() + "," + createText(createText("", authorRandom), random) + ","
                    + (authorRandom.nextInt(2) == 0 ? "a" : "b");
        });
        AutoModel settings = AutoModel.defaults().net(AutoModel.Net.LINEAR);

        assertThat(((Metrics.Classification) settings.fit(DataFiles.open(file, DEFAULTS.group("author")))
                                .estimate()
                                .metrics())
                        .accuracy())
                .isLessThan(0.75);
    }
}

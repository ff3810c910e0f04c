package io.github.randomfeatures.zoo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.github.randomfeatures.data.InputKind;
import io.github.randomfeatures.data.LabelledData;
import io.github.randomfeatures.data.Labels;
import io.github.randomfeatures.data.Schema;
import io.github.randomfeatures.io.DataSource;
import io.github.randomfeatures.random.RandomStream;
import io.github.randomfeatures.solver.Loss;
import io.github.randomfeatures.solver.Solution;
import io.github.randomfeatures.train.Metrics;
import io.github.randomfeatures.train.ModelFiles;
import io.github.randomfeatures.train.Predictor;
import io.github.randomfeatures.zoo.AutoModel.Net;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;

/** The behaviour that every model family must have, on generated data of the kind of input that it is made for. */
class ModelFamilyContractTest {
    private static final int INPUT_COUNT = 64;

    /** Returns rows whose label is the frequency of a noisy wave along the inputs. */
    private static LabelledData generateRows(Net net, int rowCount, boolean isRegression, long seed) {
        RandomStream random = RandomStream.of(seed);
        int[] classIndices =
                IntStream.range(0, rowCount).map(row -> random.nextInt(3)).toArray();
        double[][] inputs = new double[rowCount][INPUT_COUNT];
        for (int row = 0; row < rowCount; row++) {
            double frequency = 0.4 + 0.8 * classIndices[row];
            Arrays.setAll(inputs[row], column -> Math.sin(frequency * column) + 0.5 * random.nextGaussian());
        }
        INDArray labels = isRegression
                ? Nd4j.createFromArray(classIndices).reshape(rowCount, 1).castTo(DataType.DOUBLE)
                : Labels.oneHot(classIndices, 3, DataType.DOUBLE);
        Schema schema = isRegression ? Schema.regression(INPUT_COUNT, 1) : Schema.classification(INPUT_COUNT, 3);
        InputKind kind = Arrays.stream(InputKind.values())
                .filter(net.getFamily()::supportsInputKind)
                .findFirst()
                .orElseThrow();
        return new LabelledData(
                new DataSet(Nd4j.createFromArray(inputs), labels),
                switch (kind) {
                    case TABLE -> schema;
                    case IMAGE -> schema.withImageShape(1, 8, 8);
                    case SEQUENCE -> schema.withSeriesShape(1, INPUT_COUNT);
                });
    }

    private static AutoModel createSettings(Net net) {
        return net == Net.LINEAR
                ? AutoModel.defaults().net(net)
                : AutoModel.defaults().net(net).widths(400);
    }

    @ParameterizedTest
    @EnumSource
    void fitsACalibratedClassifierThatSurvivesSaving(Net net) throws IOException {
        FittedModel model = createSettings(net).fit(generateRows(net, 200, false, 1));
        LabelledData test = generateRows(net, 200, false, 2);
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        ModelFiles.save(model.network(), file);
        Predictor loaded = Predictor.of(ModelFiles.load(new ByteArrayInputStream(file.toByteArray()), "model"));

        assertThat(model.layers().net()).isEqualTo(net);
        assertThat(model.solution().converged()).isTrue();
        assertThat(model.margins()).isNotNull();
        assertThat(((Metrics.Classification) model.estimate().metrics()).accuracy())
                .isGreaterThan(0.85);
        assertThat(((Metrics.Classification) loaded.evaluate(test)).logLoss()).isLessThan(0.3);
        long[] shape = LongStream.concat(
                        LongStream.of(test.size()),
                        Arrays.stream(test.schema().getInputKind().getExampleShape(test.schema())))
                .toArray();
        INDArray outputs =
                model.network().output(test.rows().getFeatures().reshape(shape)).castTo(DataType.DOUBLE);
        assertThat(Nd4j.createFromArray(loaded.scores(test.rows())).distance2(outputs))
                .isLessThan(1e-2);
    }

    @ParameterizedTest
    @EnumSource
    void fitsTheSameRegressionFromAStream(Net net) {
        LabelledData training = generateRows(net, 200, true, 1);
        FittedModel model = createSettings(net).fit(training);
        FittedModel streamed =
                createSettings(net).fit(DataSource.of(training).iterator(33, DataType.DOUBLE), training.schema());

        assertThat(((Metrics.Regression) Predictor.of(model.network()).evaluate(generateRows(net, 200, true, 2)))
                        .rmse())
                .isLessThan(0.4);
        assertThat(streamed.layers()).isEqualTo(model.layers());
        assertThat(streamed.solution().objective() / model.solution().objective())
                .isCloseTo(1, within(1e-2));
    }

    @ParameterizedTest
    @EnumSource
    void usesTheSpecifiedLossAndCost(Net net) {
        Solution solution = createSettings(net)
                .loss(Loss.LOGISTIC)
                .cost(0.25)
                .fit(generateRows(net, 60, false, 1))
                .solution();

        assertThat(solution.loss()).isEqualTo(Loss.LOGISTIC);
        assertThat(solution.cost()).isEqualTo(0.25);
    }
}

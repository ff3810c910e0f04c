package io.github.randomfeatures.zoo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.github.randomfeatures.data.Column;
import io.github.randomfeatures.data.LabelledData;
import io.github.randomfeatures.data.Labels;
import io.github.randomfeatures.data.RowMetadata;
import io.github.randomfeatures.data.Schema;
import io.github.randomfeatures.internal.dl4j.NdArrays;
import io.github.randomfeatures.random.RandomStream;
import io.github.randomfeatures.train.Metrics;
import io.github.randomfeatures.train.Predictor;
import java.util.Arrays;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;

/** Default models at and beyond the edges of their training data. */
class TrainingRangeTest {
    private static final AutoModel NARROW = AutoModel.defaults().widths(128);

    private static double[][] generateRows(int rowCount, int columnCount, long seed) {
        double[][] rows = new double[rowCount][columnCount];
        Arrays.stream(rows).forEach(RandomStream.of(seed)::fillGaussian);
        return rows;
    }

    private static LabelledData createRegression(double[][] rows, ToDoubleFunction<double[]> target) {
        INDArray targets = Nd4j.createFromArray(
                        Arrays.stream(rows).mapToDouble(target).toArray())
                .reshape(rows.length, 1);
        return LabelledData.regression(new DataSet(Nd4j.createFromArray(rows), targets));
    }

    private static double computeRmse(FittedModel model, LabelledData data) {
        return ((Metrics.Regression) Predictor.of(model.network()).evaluate(data)).rmse();
    }

    @ParameterizedTest
    @ValueSource(doubles = {1, -1})
    void predictionsKeepTheSignOfAllTargets(double sign) {
        MultiLayerNetwork net = NARROW.fit(createRegression(generateRows(300, 3, 1), row -> sign * Math.max(0, row[0])))
                .network();
        INDArray rows = Nd4j.createFromArray(generateRows(500, 3, 2));

        assertThat(net.output(rows).mul(sign).minNumber().doubleValue()).isZero();
        assertThat(Predictor.of(net).predict(rows).stream()
                        .mapToDouble(prediction -> sign * prediction.value() + 0.0)
                        .min())
                .hasValue(0);
    }

    @ParameterizedTest
    @ValueSource(doubles = {999_999, -9999, 1e300})
    void anIsolatedTargetIsClippedAndReported(double outlier) {
        LabelledData data = createRegression(generateRows(600, 3, 1), row -> 50 + 10 * row[0]);
        data.rows().getLabels().putScalar(77, 0, outlier);
        FittedModel model = NARROW.fit(data);

        assertThat(computeRmse(model, createRegression(generateRows(300, 3, 2), row -> 50 + 10 * row[0])))
                .isLessThan(1);
        assertThat(model.warnings()).singleElement().asString().contains("outliers");
    }

    @Test
    void aLongTailIsNotClipped() {
        assertThat(NARROW.fit(createRegression(generateRows(2000, 2, 1), row -> Math.exp(2 * row[0])))
                        .warnings())
                .isEmpty();
    }

    @Test
    void onlyValuesFarOutsideTheTrainingRangeAreFlagged() {
        Predictor predictor = Predictor.of(NARROW.fit(createRegression(generateRows(300, 3, 1), row -> row[0]))
                .network());

        assertThat(predictor.predict(0, -1000, 0).getOutlyingColumns()).containsExactly("column 2");
        assertThat(predictor.predict(Nd4j.createFromArray(generateRows(2000, 3, 2))))
                .allMatch(prediction -> prediction.getOutlyingColumns().isEmpty());
    }

    /**
     * The step in the other column favours bins. Shuffled rows are validated at random, which cannot reveal the fault.
     */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aTrendContinuesPastTheLastDate(boolean isShuffled) {
        Schema.Table table = Schema.Table.of(
                List.of(Column.of("size", Column.Kind.NUMBER, 0), Column.of("day", Column.Kind.DATE, 0)));
        Schema schema = Schema.regression(table.width(), 1).withTable(table);
        double[][] rows = generateRows(1000, table.width(), 1);
        int[] days = isShuffled
                ? RandomStream.of(1).nextPermutation(800)
                : IntStream.range(0, 800).toArray();
        IntStream.range(0, 1000).forEach(row -> rows[row][1] = row < 800 ? days[row] : row);
        RandomStream noise = RandomStream.of(3);
        DataSet data = createRegression(rows, row -> 0.2 * row[1] + (row[0] > 0 ? 25 : 0) + 4 * noise.nextGaussian())
                .rows();

        FittedModel model = AutoModel.defaults().fit(new LabelledData(NdArrays.sliceRows(data, 0, 800), schema));

        // A prediction that is constant after day 800 has an RMSE of 23 on these rows.
        assertThat(computeRmse(model, new LabelledData(NdArrays.sliceRows(data, 800, 1000), schema)))
                .isLessThan(10);
        assertThat(model.validation().scheme()).isEqualTo(isShuffled ? "random" : "time");
    }

    @Test
    void aRareClassThatIsNotDetectedIsNamed() {
        double[][] rows = generateRows(1500, 3, 1);
        int[] classIndices = IntStream.range(0, rows.length)
                .map(row -> row % 30 == 0 ? 1 : 0)
                .toArray();
        IntStream.range(0, rows.length).forEach(row -> rows[row][0] += classIndices[row]);
        LabelledData data = new LabelledData(
                new DataSet(Nd4j.createFromArray(rows), Labels.oneHot(classIndices, 2, DataType.DOUBLE)),
                Schema.classification(3, List.of("normal", "faulty")));

        assertThat(NARROW.fit(data).warnings()).singleElement().asString().contains("faulty", "--balanced");
        assertThat(NARROW.balanced(true).fit(data).warnings()).isEmpty();
    }

    /** Each subject's class is random, so only a leak can give an accuracy well above one half. */
    @ParameterizedTest
    @ValueSource(doubles = {0, 0.03, 0.5})
    void theEstimateIsForNewSubjects(double noise) {
        double[][] subjects = generateRows(600, 12, 1);
        double[][] rows = generateRows(2400, 12, 2);
        IntStream.range(0, 2400)
                .forEach(row ->
                        Arrays.setAll(rows[row], column -> subjects[row / 4][column] + noise * rows[row][column]));
        DataSet data = new DataSet(
                Nd4j.createFromArray(rows),
                Labels.oneHot(IntStream.range(0, 2400).map(row -> row / 4 % 2).toArray(), 2, DataType.DOUBLE));
        RowMetadata metadata = noise < 0.1
                ? RowMetadata.NONE
                : new RowMetadata(LongStream.range(0, 2400).map(row -> row / 4).toArray(), null);

        FittedModel model =
                AutoModel.defaults().widths(512).fit(new LabelledData(data, Schema.classification(12, 2), metadata));

        Metrics.Classification metrics =
                (Metrics.Classification) model.estimate().metrics();
        assertThat(metrics.accuracy()).isLessThan(0.68);
        assertThat(metrics.logLoss()).isCloseTo(Math.log(2), within(0.08));
    }
}

package io.github.randomfeatures.training.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.github.randomfeatures.InvalidInputException;
import io.github.randomfeatures.data.Labels;
import io.github.randomfeatures.data.RowSample;
import io.github.randomfeatures.data.Schema;
import io.github.randomfeatures.layer.ConditioningLayer;
import io.github.randomfeatures.layer.RandomReluLayer;
import io.github.randomfeatures.linalg.Precision;
import io.github.randomfeatures.pipeline.FeaturePipeline;
import io.github.randomfeatures.random.RandomStream;
import io.github.randomfeatures.solver.Solution;
import io.github.randomfeatures.solver.Svm;
import io.github.randomfeatures.train.Metrics;
import io.github.randomfeatures.train.Predictor;
import io.github.randomfeatures.train.Readout;
import io.github.randomfeatures.training.OutputLayerTrainer;
import io.github.randomfeatures.training.TrainingBackend;
import io.github.randomfeatures.zoo.AutoModel;
import io.github.randomfeatures.zoo.FittedModel;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;

/** The behaviour that every {@link TrainingBackend} must have. The Spark module's tests extend this class too. */
public abstract class TrainingBackendContract {
    private static final int ROW_COUNT = 300;
    private static final int RARE_ROW = 137;

    private final double[][] inputs = new double[ROW_COUNT][3];
    private final int[] classIndices = new int[ROW_COUNT];

    /** Column 0 holds the row index. The class depends on the other two, except that one row alone has class 2. */
    protected TrainingBackendContract() {
        RandomStream random = RandomStream.of(1);
        for (int row = 0; row < ROW_COUNT; row++) {
            random.fillGaussian(inputs[row])[0] = row;
            classIndices[row] = row == RARE_ROW ? 2 : inputs[row][1] * inputs[row][2] > 0 ? 1 : 0;
        }
    }

    /** Returns a backend that holds these rows of 3 classes in several batches or partitions. */
    protected abstract TrainingBackend createBackend(double[][] rows, int[] classes);

    @Test
    void countsRowsAndClasses() {
        TrainingBackend backend = createBackend(inputs, classIndices);

        assertThat(backend.getStatistics().getRowCount()).isEqualTo(ROW_COUNT);
        assertThat(backend.getStatistics().getClassSizes())
                .containsExactly(IntStream.range(0, 3)
                        .mapToLong(k ->
                                Arrays.stream(classIndices).filter(c -> c == k).count())
                        .toArray());
        assertThat(backend.getInputMoments().getMeans()[0]).isCloseTo((ROW_COUNT - 1) / 2.0, within(1e-9));
        assertThat(backend.getInputMoments().getVariances()[0])
                .isCloseTo((ROW_COUNT * ROW_COUNT - 1) / 12.0, within(1e-6));
    }

    @Test
    void samplesDistinctRowsOfEveryClass() {
        TrainingBackend backend = createBackend(inputs, classIndices);
        RowSample sample = backend.sampleRows(40, Precision.DOUBLE, 5);
        double[][] rows = sample.rows().inputs().toMatrix(Precision.DOUBLE).toArrays();

        assertThat(Arrays.stream(rows).map(row -> row[0])).hasSize(40).doesNotHaveDuplicates();
        assertThat(Arrays.copyOf(sample.classIndices(), 3)).containsExactlyInAnyOrder(0, 1, 2);
        for (int position = 0; position < rows.length; position++) {
            assertThat(rows[position]).containsExactly(inputs[(int) rows[position][0]]);
            assertThat(sample.classIndices()[position]).isEqualTo(classIndices[(int) rows[position][0]]);
        }
        assertThat(backend.sampleRows(40, Precision.DOUBLE, 5)
                        .rows()
                        .inputs()
                        .toMatrix(Precision.DOUBLE)
                        .toArrays())
                .isDeepEqualTo(rows);
    }

    /** DL4J's own forward pass and loss are the reference for the objective. */
    @Test
    void fitsStackedLayersToTheObjectiveOfTheNetwork() {
        Schema schema = Schema.classification(3, 3);
        FeaturePipeline pipeline = new FeaturePipeline(
                List.of(
                        new ConditioningLayer.Builder().standardise(true).build(),
                        new RandomReluLayer.Builder().nOut(20).build(),
                        new ConditioningLayer.Builder().components(5).build()),
                3);
        MultiLayerNetwork net = pipeline.createNetwork(InputType.feedForward(3), schema, 1, Precision.DOUBLE);

        Solution solution = OutputLayerTrainer.fit(
                net, FeaturePipeline.extractLeading(net), createBackend(inputs, classIndices), Svm.withCost(2));

        DataSet data = new DataSet(Nd4j.createFromArray(inputs), Labels.oneHot(classIndices, 3, DataType.DOUBLE));
        assertThat(solution.converged()).isTrue();
        assertThat(net.score(data) * 2 * ROW_COUNT).isCloseTo(solution.objective(), within(1e-6));
        assertThat(Readout.features(net, data).getFeatures().norm2Number().doubleValue())
                .isCloseTo(Math.sqrt(ROW_COUNT), within(1e-3));
    }

    @Test
    void selectsACalibratedModel() {
        FittedModel model =
                AutoModel.defaults().widths(128).fit(createBackend(inputs, classIndices), Schema.classification(3, 3));

        assertThat(((Metrics.Classification) model.estimate().metrics()).accuracy())
                .isGreaterThan(0.8);
        assertThat(Predictor.of(model.network()).predict(10, 1, 1).probabilities()[1])
                .isGreaterThan(0.8);
    }

    @Test
    void rejectsNonFiniteInputsAndASingleClass() {
        assertThatThrownBy(() -> createBackend(inputs, new int[ROW_COUNT]).getStatistics())
                .hasMessageContaining("two classes");
        inputs[200][1] = Double.NaN;
        assertThatThrownBy(() -> createBackend(inputs, classIndices).getStatistics())
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining("NaN");
    }
}

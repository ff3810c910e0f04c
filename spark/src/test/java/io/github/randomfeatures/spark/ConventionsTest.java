package io.github.randomfeatures.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.github.randomfeatures.InvalidInputException;
import io.github.randomfeatures.io.DataFiles;
import io.github.randomfeatures.io.DataSource;
import io.github.randomfeatures.io.ReadOptions;
import io.github.randomfeatures.train.ModelFiles;
import io.github.randomfeatures.train.Prediction;
import io.github.randomfeatures.train.Predictor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.spark.api.java.function.FilterFunction;
import org.apache.spark.ml.Pipeline;
import org.apache.spark.ml.PipelineModel;
import org.apache.spark.ml.PipelineStage;
import org.apache.spark.ml.attribute.AttributeGroup;
import org.apache.spark.ml.attribute.NominalAttribute;
import org.apache.spark.ml.evaluation.BinaryClassificationEvaluator;
import org.apache.spark.ml.linalg.DenseVector;
import org.apache.spark.ml.linalg.SparseVector;
import org.apache.spark.ml.linalg.Vector;
import org.apache.spark.ml.param.ParamMap;
import org.apache.spark.ml.tuning.CrossValidator;
import org.apache.spark.ml.tuning.CrossValidatorModel;
import org.apache.spark.ml.tuning.ParamGridBuilder;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.nd4j.linalg.factory.Nd4j;

/** Tests MLlib's estimator conventions and the export to DL4J. */
class ConventionsTest {
    private static final RingDataset SAMPLE = RingDataset.createInterleaved(240, 3, 1);
    private static final AtomicInteger READ_COUNT = new AtomicInteger();
    private static SparkSession spark;
    private static Dataset<Row> data;
    private static RandomReluClassificationModel model;

    @BeforeAll
    static void startSession() {
        spark = Sessions.configureLocal(2).getOrCreate();
        data = SAMPLE.toDataFrame(spark, 2);
        model = createClassifier().fit(data);
    }

    @AfterAll
    static void stopSession() {
        spark.stop();
    }

    private static RandomReluClassifier createClassifier() {
        return new RandomReluClassifier().setWidth(64);
    }

    @Test
    void transformPredictAndTheNetworkAgree() {
        double[][] expected =
                model.network().output(Nd4j.createFromArray(SAMPLE.x())).toDoubleMatrix();
        Dataset<Row> result = model.transform(data);
        List<Row> rows = result.collectAsList();
        assertThat(rows).hasSameSizeAs(expected);
        for (int i = 0; i < expected.length; i++) {
            Row row = rows.get(i);
            assertThat(row.<Vector>getAs("rawPrediction").toArray()).containsExactly(expected[i], within(1e-5));
            assertThat(row.<Double>getAs("prediction"))
                    .isEqualTo(new DenseVector(expected[i]).argmax())
                    .isEqualTo(model.predict(row.getAs("features")));
        }
        assertThat(result.schema()).isEqualTo(model.transformSchema(data.schema()));
        assertThat(AttributeGroup.fromStructField(result.schema().apply("rawPrediction"))
                        .size())
                .isEqualTo(3);
    }

    @Test
    void otherColumnsPassThroughWithTheirMetadata() {
        Dataset<Row> wide = data.withColumnRenamed("features", "in.put")
                .withColumn("day", functions.expr("date'2024-02-29'"))
                .withColumn("nested", functions.expr("map('a', array(named_struct('b', 1.5BD), null))"))
                .withMetadata(
                        "label", NominalAttribute.defaultAttr().withNumValues(3).toMetadata());
        Dataset<Row> result = model.copy(ParamMap.empty())
                .setFeaturesCol("in.put")
                .setRawPredictionCol("")
                .transform(wide);
        assertThat(result.drop("prediction").schema()).isEqualTo(wide.schema());
        assertThat(result.drop("prediction").collectAsList()).isEqualTo(wide.collectAsList());
    }

    @Test
    void aPipelineOfAllThreeStagesSavesAndLoads(@TempDir Path directory) throws IOException {
        Pipeline pipeline = new Pipeline().setStages(new PipelineStage[] {
            new RandomReluFeatures().setWidth(16).setSeed(7).setMaxBias(0.5).setOutputCol("hidden"),
            createClassifier()
                    .setFeaturesCol("hidden")
                    .setLoss("logistic")
                    .setCost(4)
                    .setStandardization(false),
            new RandomReluRegressor().setWidth(8).setPredictionCol("estimate")
        });
        pipeline.save(directory.resolve("pipeline").toString());
        PipelineModel fitted =
                Pipeline.load(directory.resolve("pipeline").toString()).fit(data);
        fitted.save(directory.resolve("model").toString());
        PipelineModel loaded = PipelineModel.load(directory.resolve("model").toString());

        assertThat(loaded.transform(data).collectAsList())
                .isEqualTo(fitted.transform(data).collectAsList());
        RandomReluClassificationModel stage = (RandomReluClassificationModel) loaded.stages()[1];
        assertThat(stage.explainParams()).isEqualTo(pipeline.getStages()[1].explainParams());
        assertThat(stage.numFeatures()).isEqualTo(16);
        assertThat(stage.hasSummary()).isFalse();
    }

    @Test
    void crossValidationSelectsWiderLayer() {
        RandomReluClassifier classifier = createClassifier();
        CrossValidatorModel tuned = new CrossValidator()
                .setEstimator(classifier)
                .setEstimatorParamMaps(new ParamGridBuilder()
                        .addGrid(classifier.width(), new int[] {2, 64})
                        .build())
                .setEvaluator(new BinaryClassificationEvaluator())
                .setNumFolds(2)
                .setParallelism(2)
                .fit(data.where("label < 2"));
        assertThat(((RandomReluClassificationModel) tuned.bestModel()).getWidth())
                .isEqualTo(64);
        assertThat(tuned.avgMetrics()[1]).isGreaterThan(0.9);
    }

    @Test
    void exportedModelRetainsColumnAndClassNames(@TempDir Path directory) throws IOException {
        Path zip = directory.resolve("model.zip");
        assertThat(QuickStart.trainAndExport(spark, 2000, zip)).isGreaterThan(0.85);

        Predictor predictor = Predictor.of(ModelFiles.load(zip));
        Path csv = Files.writeString(directory.resolve("rows.csv"), "y,x\n0.5,0.5\n0.5,1.5\n1.5,1.5\n");
        DataSource rows = DataFiles.openUnlabelled(csv, predictor.schema(), ReadOptions.defaults());
        assertThat(predictor.predict(rows).map(Prediction::label)).containsExactly("black", "white", "black");
    }

    static Stream<Arguments> badRows() {
        Vector validVector = new DenseVector(new double[5]);
        return Stream.of(
                Arguments.of(null, 0.0, 1.0, "\"features\" holds a null"),
                Arguments.of(new DenseVector(new double[] {0, 0, Double.NaN, 0, 0}), 0.0, 1.0, "NaN at index 2"),
                Arguments.of(
                        new SparseVector(5, new int[] {3}, new double[] {Double.POSITIVE_INFINITY}),
                        0.0,
                        1.0,
                        "Infinity at index 3"),
                Arguments.of(new DenseVector(new double[4]), 0.0, 1.0, "size 4"),
                Arguments.of(validVector, null, 1.0, "label that is null"),
                Arguments.of(validVector, Double.NaN, 1.0, "label that is NaN"),
                Arguments.of(validVector, -1.0, 1.0, "the label -1.0"),
                Arguments.of(validVector, 0.5, 1.0, "the label 0.5"),
                Arguments.of(validVector, 1e9, 1.0, "from 0 to 9999"),
                Arguments.of(validVector, 0.0, -2.0, "the weight -2.0"),
                Arguments.of(validVector, 0.0, null, "the weight null"));
    }

    @ParameterizedTest
    @MethodSource("badRows")
    void rejectsInvalidRowInSharedOrSeparatePartition(
            Vector features, Double label, Double weight, String expectedMessage) {
        Dataset<Row> invalidData =
                data.union(RingDataset.toDataFrame(spark, List.of(RowFactory.create(features, label, weight)), 1));
        assertRejected(createClassifier().setWeightCol("weight"), invalidData, expectedMessage);
        assertRejected(createClassifier().setWeightCol("weight"), invalidData.coalesce(1), expectedMessage);
        if (Objects.equals(label, 0.0) && Objects.equals(weight, 1.0)) {
            assertThatThrownBy(() -> model.transform(invalidData).collectAsList())
                    .hasMessageContaining(expectedMessage);
        }
    }

    @Test
    void rejectsUntrainableDataAndInvalidParameters() {
        assertRejected(createClassifier(), data.where("label > 5"), "no rows");
        assertRejected(createClassifier(), data.where("label = 1"), "at least two classes");
        assertRejected(createClassifier().setFeaturesCol("weight"), data, "must hold vectors");
        assertRejected(createClassifier().setLabelCol("features"), data, "must hold numbers");
        assertRejected(createClassifier().setWeightCol("mass"), data, "no column \"mass\"");
        assertRejected(createClassifier().setPredictionCol("weight"), data, "already a column \"weight\"");
        assertRejected(createClassifier().setCost(1).setRelativeCost(1), data, "not both");
        assertThatThrownBy(() -> createClassifier().setLoss("huber")).hasMessageContaining("huber");
    }

    @Test
    void rejectsRowsThatChangeBetweenPasses() {
        Dataset<Row> nondeterministicData =
                data.filter((FilterFunction<Row>) row -> READ_COUNT.incrementAndGet() <= 400);
        assertRejected(createClassifier(), nondeterministicData, "other rows when it was read again");
    }

    private static void assertRejected(RandomReluClassifier classifier, Dataset<Row> rows, String expectedMessage) {
        assertThatThrownBy(() -> classifier.fit(rows))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining(expectedMessage);
    }
}

package io.github.randomfeatures.spark;

import io.github.randomfeatures.data.Schema;
import io.github.randomfeatures.linalg.Precision;
import io.github.randomfeatures.pipeline.FeaturePipeline;
import io.github.randomfeatures.training.OutputLayerTrainer;
import org.apache.spark.ml.util.DefaultParamsReader;
import org.apache.spark.ml.util.Identifiable;
import org.apache.spark.ml.util.MLReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.types.StructType;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;

/**
 * Fits a {@code Transformer} that outputs the random features. The fit is one pass, which determines the input's size,
 * mean and scale. A classifier or regressor with the same parameters uses the same features.
 */
public final class RandomReluFeatures extends RandomReluEstimator<RandomReluFeatures, RandomReluFeaturesModel>
        implements FeaturesParams {
    private static final long serialVersionUID = 1;

    public RandomReluFeatures() {
        this(Identifiable.randomUID("randomReluFeatures"));
    }

    public RandomReluFeatures(String uid) {
        super(uid);
        setDefault(inputCol(), "features");
        setDefault(outputCol(), "randomFeatures");
    }

    public static MLReader<RandomReluFeatures> read() {
        return new DefaultParamsReader<>();
    }

    public static RandomReluFeatures load(String path) {
        return read().load(path);
    }

    public RandomReluFeatures setInputCol(String value) {
        return setParam(inputCol(), value);
    }

    public RandomReluFeatures setOutputCol(String value) {
        return setParam(outputCol(), value);
    }

    @Override
    public RandomReluFeaturesModel fit(Dataset<?> data) {
        transformSchema(data.schema());
        Example.Columns columns = new Example.Columns(getInputCol(), "", "", 0);
        SparkBackend backend = new SparkBackend(columns.readExamples(data), true, 0);
        Precision precision = backend.getStatistics().selectPrecision(getStandardization());
        // DL4J cannot restore a network without parameters, so this network has an unused output layer.
        MultiLayerNetwork net = createNetwork(
                precision, Schema.regression(backend.getStatistics().getInputCount(), 1));
        OutputLayerTrainer.fitConstants(FeaturePipeline.extractLeading(net), backend, precision);
        return attachModel(new RandomReluFeaturesModel(uid(), net));
    }

    @Override
    public StructType transformSchema(StructType schema) {
        DataFrames.requireVectors(schema, getInputCol());
        return DataFrames.appendColumns(schema, OutputColumn.listForFeatures(this, getWidth()));
    }
}

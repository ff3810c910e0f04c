package io.github.randomfeatures.spark;

import io.github.randomfeatures.solver.Loss;
import java.util.Locale;
import org.apache.spark.ml.util.DefaultParamsReader;
import org.apache.spark.ml.util.Identifiable;
import org.apache.spark.ml.util.MLReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.types.StructType;

/**
 * Fits a one-vs-rest SVM on a frozen random ReLU layer. Labels are zero-based class indices, as produced by {@code
 * StringIndexer}.
 */
public final class RandomReluClassifier extends RandomReluPredictor<RandomReluClassifier, RandomReluClassificationModel>
        implements ClassificationParams {
    private static final long serialVersionUID = 1;

    public RandomReluClassifier() {
        this(Identifiable.randomUID("randomReluClassifier"));
    }

    public RandomReluClassifier(String uid) {
        super(uid);
        setDefault(loss(), "squared-hinge");
        setDefault(rawPredictionCol(), "rawPrediction");
    }

    public static MLReader<RandomReluClassifier> read() {
        return new DefaultParamsReader<>();
    }

    public static RandomReluClassifier load(String path) {
        return read().load(path);
    }

    public RandomReluClassifier setLoss(String value) {
        return setParam(loss(), value);
    }

    public RandomReluClassifier setRawPredictionCol(String value) {
        return setParam(rawPredictionCol(), value);
    }

    @Override
    public RandomReluClassificationModel fit(Dataset<?> data) {
        Loss loss = Loss.valueOf(getLoss().toUpperCase(Locale.ROOT).replace('-', '_'));
        return fit(data, loss, false, net -> new RandomReluClassificationModel(uid(), net));
    }

    @Override
    public StructType transformSchema(StructType schema) {
        requireInputColumns(schema);
        return DataFrames.appendColumns(schema, OutputColumn.listForClassifier(this, OutputColumn.UNKNOWN_SIZE));
    }
}

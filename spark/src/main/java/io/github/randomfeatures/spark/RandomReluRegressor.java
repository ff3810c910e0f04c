package io.github.randomfeatures.spark;

import io.github.randomfeatures.solver.Loss;
import org.apache.spark.ml.util.DefaultParamsReader;
import org.apache.spark.ml.util.Identifiable;
import org.apache.spark.ml.util.MLReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.types.StructType;

/** Fits ridge regression on a frozen random ReLU layer. */
public final class RandomReluRegressor extends RandomReluPredictor<RandomReluRegressor, RandomReluRegressionModel> {
    private static final long serialVersionUID = 1;

    public RandomReluRegressor() {
        this(Identifiable.randomUID("randomReluRegressor"));
    }

    public RandomReluRegressor(String uid) {
        super(uid);
    }

    public static MLReader<RandomReluRegressor> read() {
        return new DefaultParamsReader<>();
    }

    public static RandomReluRegressor load(String path) {
        return read().load(path);
    }

    @Override
    public RandomReluRegressionModel fit(Dataset<?> data) {
        return fit(data, Loss.SQUARED, true, net -> new RandomReluRegressionModel(uid(), net));
    }

    @Override
    public StructType transformSchema(StructType schema) {
        requireInputColumns(schema);
        return DataFrames.appendColumns(schema, OutputColumn.listForRegressor(this));
    }
}

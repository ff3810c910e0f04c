package io.github.randomfeatures.spark;

import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.apache.spark.ml.attribute.AttributeGroup;
import org.apache.spark.ml.attribute.NominalAttribute;
import org.apache.spark.ml.linalg.DenseVector;
import org.apache.spark.ml.linalg.SQLDataTypes;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.StructField;

/** A column that a model appends, with the function that computes a cell from the network's output for that row. */
record OutputColumn(StructField field, CellFunction cellFunction) implements Serializable {
    /** Marks a vector size or class count that is unknown before the fit. */
    static final int UNKNOWN_SIZE = -1;

    @FunctionalInterface
    interface CellFunction extends Function<double[], Object>, Serializable {}

    static List<OutputColumn> listForClassifier(ClassificationParams params, int classCount) {
        NominalAttribute nominal = NominalAttribute.defaultAttr();
        Metadata metadata = (classCount == UNKNOWN_SIZE ? nominal : nominal.withNumValues(classCount)).toMetadata();
        return filterEnabled(
                createVectorColumn(params.getRawPredictionCol(), classCount),
                createNumberColumn(
                        params.getPredictionCol(), metadata, scores -> (double) new DenseVector(scores).argmax()));
    }

    static List<OutputColumn> listForRegressor(ReadoutParams params) {
        return filterEnabled(createNumberColumn(params.getPredictionCol(), Metadata.empty(), scores -> scores[0]));
    }

    static List<OutputColumn> listForFeatures(FeaturesParams params, int width) {
        return filterEnabled(createVectorColumn(params.getOutputCol(), width));
    }

    private static OutputColumn createVectorColumn(String name, int size) {
        Metadata metadata = size == UNKNOWN_SIZE ? Metadata.empty() : new AttributeGroup("output", size).toMetadata();
        return new OutputColumn(new StructField(name, SQLDataTypes.VectorType(), false, metadata), DenseVector::new);
    }

    private static OutputColumn createNumberColumn(String name, Metadata metadata, CellFunction cell) {
        return new OutputColumn(new StructField(name, DataTypes.DoubleType, false, metadata), cell);
    }

    /** Omits columns whose name is empty, as MLlib does. */
    private static List<OutputColumn> filterEnabled(OutputColumn... outputs) {
        return Arrays.stream(outputs)
                .filter(output -> !output.field.name().isEmpty())
                .toList();
    }
}

package io.github.randomfeatures.spark;

import io.github.randomfeatures.internal.Checks;
import java.io.Serializable;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.ml.linalg.SparseVector;
import org.apache.spark.ml.linalg.Vector;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.jspecify.annotations.Nullable;

/** A validated training row. */
record Example(Vector features, double label, double weight) implements Serializable {
    /** The maximum number of classes in a label column. */
    static final int MAX_CLASS_COUNT = 10_000;

    /**
     * The names of the columns that hold the examples.
     *
     * @param label empty if there is no label column
     * @param weight empty for unit weights
     * @param classCount the exclusive upper bound on class labels, or 0 to accept any finite label
     */
    record Columns(String features, String label, String weight, int classCount) implements Serializable {
        JavaRDD<Example> readExamples(Dataset<?> data) {
            return data.select(quoteColumn(features), selectNumber(label, 0), selectNumber(weight, 1))
                    .javaRDD()
                    .map(this::parseRow);
        }

        private static Column selectNumber(String name, double defaultValue) {
            return name.isEmpty()
                    ? functions.lit(defaultValue)
                    : quoteColumn(name).cast(DataTypes.DoubleType);
        }

        private Example parseRow(Row row) {
            Vector x = requireFinite(features, row.getAs(0));
            Double y = row.getAs(1);
            Double w = row.getAs(2);
            Checks.require(y != null && Double.isFinite(y), "column \"%s\" holds a label that is %s", label, y);
            Checks.require(
                    classCount == 0 || (y >= 0 && y < classCount && y == Math.rint(y)),
                    "column \"%s\" holds the label %s, but a class is a whole number from 0 to %d; StringIndexer makes"
                            + " such labels, and RandomReluRegressor takes any number",
                    label,
                    y,
                    classCount - 1);
            Checks.require(
                    w != null && w >= 0 && Double.isFinite(w),
                    "column \"%s\" holds the weight %s, but a weight must be finite and not negative",
                    weight,
                    w);
            return new Example(x, y, w);
        }
    }

    /** Returns the column {@code name}, quoted so that dots are not parsed as field access. */
    static Column quoteColumn(String name) {
        return functions.col("`" + name.replace("`", "``") + "`");
    }

    /** Returns {@code vector}, and rejects it if it is null or contains NaN or infinity. */
    static Vector requireFinite(String columnName, @Nullable Vector vector) {
        if (vector == null) {
            throw Checks.createException(
                    "column \"%s\" holds a null in place of a vector; drop or fill such rows", columnName);
        }
        double[] values = vector instanceof SparseVector sparse ? sparse.values() : vector.toArray();
        for (int j = 0; j < values.length; j++) {
            if (!Double.isFinite(values[j])) {
                throw Checks.createException(
                        "column \"%s\" holds a vector with %s at index %d; drop such rows, or fill them with Imputer",
                        columnName, values[j], vector instanceof SparseVector sparse ? sparse.indices()[j] : j);
            }
        }
        return vector;
    }
}

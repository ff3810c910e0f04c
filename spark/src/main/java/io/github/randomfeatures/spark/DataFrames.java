package io.github.randomfeatures.spark;

import io.github.randomfeatures.data.Column;
import io.github.randomfeatures.data.Schema;
import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.linalg.Parallel;
import io.github.randomfeatures.linalg.Precision;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.api.java.function.MapPartitionsFunction;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.ml.attribute.Attribute;
import org.apache.spark.ml.attribute.AttributeGroup;
import org.apache.spark.ml.attribute.NominalAttribute;
import org.apache.spark.ml.linalg.SQLDataTypes;
import org.apache.spark.ml.linalg.Vector;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.nd4j.shade.guava.collect.Iterators;
import org.nd4j.shade.guava.collect.Lists;
import scala.Option;

/** Checks, reads and extends the columns of data frames. */
final class DataFrames {
    private static final int MAX_BATCH_ROW_COUNT = 512;

    private DataFrames() {}

    static void requireVectors(StructType schema, String name) {
        StructField field = requireField(schema, name);
        Checks.require(
                field.dataType().equals(SQLDataTypes.VectorType()),
                "column \"%s\" must hold vectors, as VectorAssembler makes them, but holds %s",
                name,
                field.dataType().simpleString());
    }

    static void requireNumbers(StructType schema, String name) {
        StructField field = requireField(schema, name);
        Checks.require(
                field.dataType() instanceof NumericType,
                "column \"%s\" must hold numbers, but holds %s; cast it, or index classes with StringIndexer",
                name,
                field.dataType().simpleString());
    }

    private static StructField requireField(StructType schema, String name) {
        List<String> names = List.of(schema.fieldNames());
        Checks.require(names.contains(name), "there is no column \"%s\", only %s", name, names);
        return schema.apply(name);
    }

    /** Returns the class names in the metadata of the column {@code label}, or an empty list if it has none. */
    static List<String> getClassNames(StructType schema, String label) {
        if (Attribute.fromStructField(schema.apply(label)) instanceof NominalAttribute nominal
                && nominal.getNumValues().isDefined()) {
            int classCount = (Integer) nominal.getNumValues().get();
            Checks.require(
                    classCount <= Example.MAX_CLASS_COUNT,
                    "column \"%s\" has %,d classes, but the limit is %,d",
                    label,
                    classCount,
                    Example.MAX_CLASS_COUNT);
            return nominal.values().isDefined()
                    ? List.of(nominal.values().get())
                    : IntStream.range(0, classCount).mapToObj(Integer::toString).toList();
        }
        return List.of();
    }

    /**
     * Adds the input names from {@code VectorAssembler}, if there are any, so that a file's columns are matched by
     * name.
     */
    static Schema withInputNames(Schema unnamedSchema, StructType schema, Example.Columns columns) {
        Option<Attribute[]> attributes =
                AttributeGroup.fromStructField(schema.apply(columns.features())).attributes();
        List<String> names = Arrays.stream(attributes.isDefined() ? attributes.get() : new Attribute[0])
                .filter(attribute -> attribute.name().isDefined())
                .map(attribute -> attribute.name().get())
                .distinct()
                .toList();
        if (names.size() != unnamedSchema.inputs() || names.contains(columns.label())) {
            return unnamedSchema;
        }
        List<Column> table = new ArrayList<>();
        names.forEach(name -> table.add(Column.of(name, Column.Kind.NUMBER, Double.NaN)));
        table.add(Column.of(columns.label(), Column.Kind.LABEL, Double.NaN));
        return unnamedSchema.withTable(Schema.Table.of(table));
    }

    static StructType appendColumns(StructType schema, List<OutputColumn> outputs) {
        StructType result = schema;
        for (OutputColumn output : outputs) {
            String name = output.field().name();
            Checks.require(!List.of(result.fieldNames()).contains(name), "there is already a column \"%s\"", name);
            result = result.add(output.field());
        }
        return result;
    }

    /**
     * Appends {@code outputs} to every row. A batch reads the layer's weights once, whereas a UDF would read them for
     * each row.
     */
    static Dataset<Row> appendOutputs(
            Dataset<?> data, StructType result, String input, NetworkEvaluator evaluator, List<OutputColumn> outputs) {
        Broadcast<SerializedValue<NetworkEvaluator>> broadcastEvaluator = JavaSparkContext.fromSparkContext(
                        data.sparkSession().sparkContext())
                .broadcast(SerializedValue.serialize(evaluator));
        int inputIndex = result.fieldIndex(input);
        int batchRowCount = Math.min(MAX_BATCH_ROW_COUNT, evaluator.pipeline().getBlockRowCount(Precision.DOUBLE));
        MapPartitionsFunction<Row, Row> appendToPartition =
                rows -> Iterators.concat(Iterators.transform(Iterators.partition(rows, batchRowCount), batch -> {
                    List<Vector> vectors = Lists.transform(batch, row -> row.getAs(inputIndex));
                    double[][] values = Parallel.runSingleThreaded(
                            () -> broadcastEvaluator.value().get().evaluateVectors(input, vectors));
                    return IntStream.range(0, values.length)
                            .mapToObj(i -> appendCells(batch.get(i), values[i], outputs))
                            .iterator();
                }));
        return restoreMetadata(data.toDF().mapPartitions(appendToPartition, Encoders.row(result)), result.fields());
    }

    /** Restores the column metadata that an encoder drops. Columns are matched by index, because names may repeat. */
    private static Dataset<Row> restoreMetadata(Dataset<Row> data, StructField[] fields) {
        String[] positionalNames =
                IntStream.range(0, fields.length).mapToObj(j -> "c" + j).toArray(String[]::new);
        return data.toDF(positionalNames)
                .select(SparkJobs.toSeq(IntStream.range(0, fields.length)
                        .mapToObj(j -> functions.col(positionalNames[j]).as(fields[j].name(), fields[j].metadata()))
                        .toList()));
    }

    private static Row appendCells(Row row, double[] values, List<OutputColumn> outputs) {
        Object[] cells = new Object[row.size() + outputs.size()];
        Arrays.setAll(
                cells,
                j -> j < row.size()
                        ? row.get(j)
                        : outputs.get(j - row.size()).cellFunction().apply(values));
        return RowFactory.create(cells);
    }
}

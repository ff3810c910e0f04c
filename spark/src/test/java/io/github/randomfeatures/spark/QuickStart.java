package io.github.randomfeatures.spark;

import static org.apache.spark.sql.functions.expr;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Locale;
import org.apache.spark.ml.Pipeline;
import org.apache.spark.ml.PipelineModel;
import org.apache.spark.ml.PipelineStage;
import org.apache.spark.ml.evaluation.MulticlassClassificationEvaluator;
import org.apache.spark.ml.feature.StringIndexer;
import org.apache.spark.ml.feature.VectorAssembler;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;

/** Learns a chequerboard in Spark's local mode, and exports the model. The manual quotes it. */
public final class QuickStart {
    private QuickStart() {}

    public static void main(String[] arguments) throws IOException {
        SparkSession spark = Sessions.configureLocal(Runtime.getRuntime().availableProcessors())
                .getOrCreate();
        Path zip = Path.of("chequerboard.zip");
        double accuracy = trainAndExport(spark, 50_000, zip);
        System.out.printf(Locale.ROOT, "Test accuracy %.1f%%. Wrote %s, for rows of x and y.%n", 100 * accuracy, zip);
        spark.stop();
    }

    static double trainAndExport(SparkSession spark, int rowCount, Path zip) throws IOException {
        Dataset<Row> training = createChequerboard(spark, rowCount, 1_000);
        Dataset<Row> test = createChequerboard(spark, rowCount / 5, 2_000);

        Pipeline pipeline = new Pipeline().setStages(new PipelineStage[] {
            new VectorAssembler().setInputCols(new String[] {"x", "y"}).setOutputCol("features"),
            new StringIndexer().setInputCol("colour").setOutputCol("label"),
            new RandomReluClassifier().setWidth(512).setRelativeCost(100)
        });
        PipelineModel fitted = pipeline.fit(training);
        double accuracy = new MulticlassClassificationEvaluator()
                .setMetricName("accuracy")
                .evaluate(fitted.transform(test));

        RandomReluClassificationModel model = (RandomReluClassificationModel) fitted.stages()[2];
        model.export(zip);
        return accuracy;
    }

    private static Dataset<Row> createChequerboard(SparkSession spark, int rowCount, int seed) {
        return spark.range(rowCount)
                .select(
                        functions.rand(seed).multiply(3).as("x"),
                        functions.rand(seed + 500).multiply(3).as("y"))
                .withColumn("colour", expr("if((floor(x) + floor(y)) % 2 = 0, 'black', 'white')"));
    }
}

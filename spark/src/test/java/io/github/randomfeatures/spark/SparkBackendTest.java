package io.github.randomfeatures.spark;

import io.github.randomfeatures.training.TrainingBackend;
import io.github.randomfeatures.training.contract.TrainingBackendContract;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.ml.linalg.Vectors;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;

class SparkBackendTest extends TrainingBackendContract {
    private static SparkSession spark;

    @BeforeAll
    static void startSession() {
        spark = Sessions.configureLocal(2).getOrCreate();
    }

    @AfterAll
    static void stopSession() {
        spark.stop();
    }

    @Override
    protected TrainingBackend createBackend(double[][] rows, int[] classes) {
        List<Row> examples = IntStream.range(0, rows.length)
                .mapToObj(row -> RowFactory.create(Vectors.dense(rows[row]), (double) classes[row], 1.0))
                .toList();
        return new SparkBackend(
                new Example.Columns("features", "label", "weight", 3)
                        .readExamples(RingDataset.toDataFrame(spark, examples, 5)),
                false,
                3);
    }
}

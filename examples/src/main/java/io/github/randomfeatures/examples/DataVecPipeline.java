package io.github.randomfeatures.examples;

import io.github.randomfeatures.layer.ConditioningLayer;
import io.github.randomfeatures.layer.RandomReluLayer;
import io.github.randomfeatures.layer.SvmOutputLayer;
import io.github.randomfeatures.train.Readout;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.datavec.api.records.reader.RecordReader;
import org.datavec.api.records.reader.impl.csv.CSVRecordReader;
import org.datavec.api.records.reader.impl.transform.TransformProcessRecordReader;
import org.datavec.api.split.FileSplit;
import org.datavec.api.transform.TransformProcess;
import org.datavec.api.transform.schema.Schema;
import org.deeplearning4j.datasets.datavec.RecordReaderDataSetIterator;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.evaluation.classification.Evaluation;
import org.nd4j.linalg.dataset.api.iterator.DataSetIterator;

/** Trains from a DataVec reader and transform, through an iterator. */
public final class DataVecPipeline {
    private DataVecPipeline() {}

    public static void main(String[] args) throws IOException, InterruptedException {
        Path file = Files.createTempFile("greenhouse", ".csv");
        Files.write(
                file,
                IntStream.range(0, 600)
                        .mapToObj(DataVecPipeline::generateCsvLine)
                        .toList());

        Schema columns = new Schema.Builder()
                .addColumnString("id")
                .addColumnsDouble("temperature", "humidity")
                .addColumnCategorical("crop", "basil", "lettuce")
                .addColumnCategorical("state", "stressed", "thriving")
                .build();
        TransformProcess transform = new TransformProcess.Builder(columns)
                .removeColumns("id")
                .categoricalToOneHot("crop")
                .categoricalToInteger("state")
                .build();

        try (RecordReader records = new TransformProcessRecordReader(new CSVRecordReader(), transform)) {
            records.initialize(new FileSplit(file.toFile()));
            DataSetIterator batches = new RecordReaderDataSetIterator.Builder(records, /* batchSize= */ 100)
                    .classification(/* labelIndex= */ 4, /* numClasses= */ 2)
                    .build();

            MultiLayerNetwork net = new MultiLayerNetwork(new NeuralNetConfiguration.Builder()
                    .seed(1)
                    .list()
                    .layer(new ConditioningLayer.Builder().standardise(true).build())
                    .layer(new RandomReluLayer.Builder().nOut(512).build())
                    .layer(new SvmOutputLayer.Builder().nOut(2).build())
                    .setInputType(InputType.feedForward(4))
                    .build());
            net.init();
            Readout.fit(net, batches);

            batches.reset();
            Evaluation evaluation = net.evaluate(batches);
            System.out.printf("Training accuracy: %.3f%n", evaluation.accuracy());
        } finally {
            Files.delete(file);
        }
    }

    /** Returns a synthetic CSV line. Each crop thrives near its own temperature and a humidity of 60. */
    private static String generateCsvLine(int rowIndex) {
        int temperature = 10 + rowIndex % 23;
        int humidity = 35 + rowIndex % 51;
        boolean basil = rowIndex % 2 == 0;
        boolean thriving = Math.hypot(temperature - (basil ? 25 : 17), (humidity - 60) / 3.0) < 7;
        return "r%d,%d,%d,%s,%s"
                .formatted(
                        rowIndex,
                        temperature,
                        humidity,
                        basil ? "basil" : "lettuce",
                        thriving ? "thriving" : "stressed");
    }
}

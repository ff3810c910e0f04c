package io.github.randomfeatures.bench;

import io.github.randomfeatures.data.LabelledData;
import io.github.randomfeatures.internal.dl4j.NdArrays;
import io.github.randomfeatures.io.DataFiles;
import io.github.randomfeatures.io.ReadOptions;
import java.nio.file.Path;
import java.util.Locale;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.deeplearning4j.zoo.model.LeNet;
import org.nd4j.evaluation.classification.Evaluation;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.learning.config.Adam;

/** Times one epoch of DL4J's LeNet with Adam. The arguments are a directory of IDX files and an optional row count. */
public final class LeNetBenchmark {
    private static final int BATCH_SIZE = 128;

    private LeNetBenchmark() {}

    public static void main(String[] args) {
        Path directory = Path.of(args[0]);
        LabelledData training = DataFiles.read(directory);
        DataSet train = training.rows();
        DataSet test = DataFiles.read(
                        DataFiles.testSplit(directory).orElseThrow(), training.schema(), ReadOptions.defaults())
                .rows();
        int rowCount = args.length > 1 ? Integer.parseInt(args[1]) : train.numExamples();

        long startNanos = System.nanoTime();
        MultiLayerNetwork net = (MultiLayerNetwork)
                LeNet.builder().numClasses(10).updater(new Adam()).build().init();
        for (int startIndex = 0; startIndex < rowCount; startIndex += BATCH_SIZE) {
            net.fit(NdArrays.sliceRows(train, startIndex, Math.min(rowCount, startIndex + BATCH_SIZE)));
        }
        long fitEndNanos = System.nanoTime();
        Evaluation evaluation = new Evaluation();
        for (int startIndex = 0, end = Math.min(rowCount, test.numExamples());
                startIndex < end;
                startIndex += BATCH_SIZE) {
            DataSet batch = NdArrays.sliceRows(test, startIndex, Math.min(end, startIndex + BATCH_SIZE));
            evaluation.eval(batch.getLabels(), net.output(batch.getFeatures()));
        }
        System.out.printf(
                Locale.ROOT,
                "{\"epochs\": 1, \"fit_s\": %.1f, \"predict_s\": %.1f, \"accuracy\": %.4f}%n",
                (fitEndNanos - startNanos) / 1e9,
                (System.nanoTime() - fitEndNanos) / 1e9,
                evaluation.accuracy());
    }
}

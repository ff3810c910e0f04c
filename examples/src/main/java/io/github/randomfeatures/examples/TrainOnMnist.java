package io.github.randomfeatures.examples;

import io.github.randomfeatures.data.LabelledData;
import io.github.randomfeatures.io.DataFiles;
import io.github.randomfeatures.io.ReadOptions;
import io.github.randomfeatures.train.Metrics;
import io.github.randomfeatures.train.Predictor;
import io.github.randomfeatures.zoo.RandomConvNet;
import java.nio.file.Path;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;

/** Trains the convolutional network on a directory of MNIST's IDX files, or of Fashion-MNIST's. */
public final class TrainOnMnist {
    private TrainOnMnist() {}

    public static void main(String[] args) {
        if (args.length != 1) {
            System.err.println("Specify the directory that contains the train-* and t10k-* files.");
            System.exit(2);
        }
        Path directory = Path.of(args[0]);
        LabelledData train = DataFiles.read(directory);
        Path testImages = DataFiles.testSplit(directory).orElseThrow();
        LabelledData test = DataFiles.read(testImages, train.schema(), ReadOptions.defaults());

        long startNanos = System.nanoTime();
        MultiLayerNetwork net = RandomConvNet.builder().build().fit(train);
        System.out.printf("Fitted %,d images in %.1f s%n", train.size(), (System.nanoTime() - startNanos) / 1e9);

        Metrics.Classification metrics =
                (Metrics.Classification) Predictor.of(net).evaluate(test);
        System.out.printf("Test accuracy: %.4f%n", metrics.accuracy());
    }
}

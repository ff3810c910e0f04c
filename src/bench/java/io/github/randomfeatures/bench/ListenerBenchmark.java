package io.github.randomfeatures.bench;

import io.github.randomfeatures.io.DataFiles;
import io.github.randomfeatures.train.SeparationListener;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.DenseLayer;
import org.deeplearning4j.nn.conf.layers.OutputLayer;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.deeplearning4j.nn.weights.WeightInit;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.learning.config.Adam;

/**
 * Measures the overhead of a default {@link SeparationListener} in each epoch of an MLP, from a cold start. The
 * argument is a directory of IDX files.
 */
public final class ListenerBenchmark {
    private static final int EPOCH_COUNT = 4;
    private static final int BATCH_SIZE = 128;

    private ListenerBenchmark() {}

    public static void main(String[] args) {
        DataSet train = DataFiles.read(Path.of(args[0])).rows();
        List<DataSet> batches = train.batchBy(BATCH_SIZE);
        MultiLayerNetwork net = createMlp(train.numInputs(), train.numOutcomes());
        long constructionStartNanos = System.nanoTime();
        SeparationListener listener = new SeparationListener(train);
        System.out.printf(
                Locale.ROOT, "making the listener: %.2f s%n", (System.nanoTime() - constructionStartNanos) / 1e9);
        net.setListeners(listener);
        System.out.println("epoch  training, s  listener, s   added  entries so far");
        for (int epoch = 1; epoch <= EPOCH_COUNT; epoch++) {
            long previousListenerNanos = listener.timeSpent().toNanos();
            long startNanos = System.nanoTime();
            batches.forEach(net::fit);
            double listenerSeconds = (listener.timeSpent().toNanos() - previousListenerNanos) / 1e9;
            double trainingSeconds = (System.nanoTime() - startNanos) / 1e9 - listenerSeconds;
            System.out.printf(
                    Locale.ROOT,
                    "%5d %12.2f %12.2f %6.1f%% %15d%n",
                    epoch,
                    trainingSeconds,
                    listenerSeconds,
                    100 * listenerSeconds / trainingSeconds,
                    listener.history().size());
        }
        listener.measure(net).forEach(System.out::println);
    }

    private static MultiLayerNetwork createMlp(int inputCount, int classCount) {
        MultiLayerNetwork net = new MultiLayerNetwork(new NeuralNetConfiguration.Builder()
                .seed(1)
                .activation(Activation.RELU)
                .weightInit(WeightInit.RELU)
                .updater(new Adam(1e-3))
                .list()
                .layer(new DenseLayer.Builder().nOut(256).build())
                .layer(new DenseLayer.Builder().nOut(128).build())
                .layer(new OutputLayer.Builder()
                        .nOut(classCount)
                        .activation(Activation.SOFTMAX)
                        .build())
                .setInputType(InputType.feedForward(inputCount))
                .build());
        net.init();
        return net;
    }
}

package io.github.randomfeatures.examples;

import io.github.randomfeatures.data.Synthetic;
import io.github.randomfeatures.layer.RandomReluLayer;
import io.github.randomfeatures.layer.SvmOutputLayer;
import io.github.randomfeatures.train.MarginListener;
import io.github.randomfeatures.train.Margins;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.learning.config.Adam;

/** Records the margins while {@code fit} trains an SVM output layer by gradient descent. */
public final class WatchMargins {
    private WatchMargins() {}

    public static void main(String[] args) {
        DataSet train = Synthetic.moons().train(1);
        MultiLayerNetwork net = new MultiLayerNetwork(new NeuralNetConfiguration.Builder()
                .seed(1)
                .updater(new Adam(0.05))
                .list()
                .layer(new RandomReluLayer.Builder().nOut(128).build())
                .layer(new SvmOutputLayer.Builder()
                        .nOut(2)
                        .cost(100, train.numExamples())
                        .build())
                .setInputType(InputType.feedForward(2))
                .build());
        net.init();

        MarginListener listener = new MarginListener(train, /* frequency= */ 25);
        net.setListeners(listener);
        for (int step = 0; step <= 150; step++) {
            net.fit(train);
        }

        for (MarginListener.Entry entry : listener.history()) {
            Margins.Summary margins = entry.margins().overall();
            System.out.printf(
                    "Iteration %3d: %3d errors, median margin %.4f, minimum margin %.4f%n",
                    entry.iteration(), margins.errors(), margins.median(), margins.least());
        }
    }
}

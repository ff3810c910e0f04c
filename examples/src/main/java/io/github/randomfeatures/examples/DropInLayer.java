package io.github.randomfeatures.examples;

import io.github.randomfeatures.data.Synthetic;
import io.github.randomfeatures.layer.RandomReluLayer;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.OutputLayer;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.evaluation.classification.Evaluation;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.learning.config.Adam;

/** Puts a frozen random layer into an ordinary network, which then trains as usual with {@code fit}. */
public final class DropInLayer {
    private DropInLayer() {}

    public static void main(String[] args) {
        DataSet train = Synthetic.moons().train(1);
        DataSet test = Synthetic.moons().test(1).orElseThrow();

        MultiLayerNetwork net = new MultiLayerNetwork(new NeuralNetConfiguration.Builder()
                .seed(1)
                .updater(new Adam(0.05))
                .list()
                .layer(new RandomReluLayer.Builder().nOut(256).maxBias(1).build())
                .layer(new OutputLayer.Builder()
                        .nOut(2)
                        .activation(Activation.SOFTMAX)
                        .build())
                .setInputType(InputType.feedForward(2))
                .build());
        net.init();
        for (int step = 0; step < 100; step++) {
            net.fit(train);
        }

        Evaluation evaluation = new Evaluation();
        evaluation.eval(test.getLabels(), net.output(test.getFeatures()));
        System.out.printf("Trainable parameters: %d, none of them in the random layer%n", net.numParams());
        System.out.printf("Test accuracy: %.3f%n", evaluation.accuracy());
    }
}

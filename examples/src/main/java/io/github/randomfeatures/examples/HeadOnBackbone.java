package io.github.randomfeatures.examples;

import io.github.randomfeatures.data.Synthetic;
import io.github.randomfeatures.layer.SvmOutputLayer;
import io.github.randomfeatures.solver.Solution;
import io.github.randomfeatures.train.Readout;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.DenseLayer;
import org.deeplearning4j.nn.conf.layers.OutputLayer;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.deeplearning4j.nn.transferlearning.FineTuneConfiguration;
import org.deeplearning4j.nn.transferlearning.TransferLearning;
import org.nd4j.evaluation.classification.Evaluation;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.learning.config.Adam;

/** Replaces the softmax layer of a briefly trained network by an SVM, solved on the features it has learned. */
public final class HeadOnBackbone {
    private HeadOnBackbone() {}

    public static void main(String[] args) {
        DataSet train = Synthetic.named("spheres").train(1);
        DataSet test = Synthetic.named("spheres").test(1).orElseThrow();

        MultiLayerNetwork backbone = new MultiLayerNetwork(new NeuralNetConfiguration.Builder()
                .seed(1)
                .updater(new Adam(0.01))
                .list()
                .layer(new DenseLayer.Builder()
                        .nOut(64)
                        .activation(Activation.RELU)
                        .build())
                .layer(new OutputLayer.Builder()
                        .nOut(2)
                        .activation(Activation.SOFTMAX)
                        .build())
                .setInputType(InputType.feedForward(train.numInputs()))
                .build());
        backbone.init();
        for (int step = 0; step < 20; step++) {
            backbone.fit(train);
        }

        MultiLayerNetwork net = new TransferLearning.Builder(backbone)
                .fineTuneConfiguration(new FineTuneConfiguration.Builder().build())
                .removeOutputLayer()
                .addLayer(new SvmOutputLayer.Builder().nIn(64).nOut(2).build())
                .build();
        Solution solution = Readout.fit(net, train);

        System.out.printf("Softmax accuracy: %.3f%n", computeAccuracy(backbone, test));
        System.out.printf("SVM accuracy: %.3f%n", computeAccuracy(net, test));
        System.out.printf("The SVM's objective is within %.3f%% of its optimum%n", 100 * solution.relativeGap());
    }

    private static double computeAccuracy(MultiLayerNetwork net, DataSet test) {
        Evaluation evaluation = new Evaluation();
        evaluation.eval(test.getLabels(), net.output(test.getFeatures()));
        return evaluation.accuracy();
    }
}

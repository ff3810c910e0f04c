package io.github.randomfeatures.bench;

import io.github.randomfeatures.data.Labels;
import io.github.randomfeatures.internal.dl4j.NdArrays;
import io.github.randomfeatures.io.DataFiles;
import io.github.randomfeatures.layer.SvmOutputLayer;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Parallel;
import io.github.randomfeatures.solver.LinearModel;
import io.github.randomfeatures.solver.Loss;
import io.github.randomfeatures.solver.Svm;
import io.github.randomfeatures.train.Margins;
import io.github.randomfeatures.train.Readout;
import io.github.randomfeatures.zoo.RandomReluNet;
import java.nio.file.Path;
import java.util.Locale;
import java.util.function.Consumer;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.layers.OutputLayer;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.deeplearning4j.nn.weights.WeightInit;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.learning.config.Adam;
import org.nd4j.linalg.lossfunctions.LossFunctions.LossFunction;

/**
 * Fits an SVM on the same random features with this library, liblinear-java, and a stock DL4J output layer with Adam.
 * Each time includes computing the features once. The arguments are a directory of IDX files and, optionally, the
 * training row count (20,000), the width (2,048) and the loss (SQUARED_HINGE, HINGE or LOGISTIC).
 */
public final class JobBenchmark {
    private static final double COST = 7;
    private static final int EPOCH_COUNT = 10;
    private static final int BATCH_SIZE = 256;

    private final DataSet train;
    private final DataSet validation;
    private final int width;
    private final Loss loss;

    private JobBenchmark(DataSet data, int rowCount, int width, Loss loss) {
        int splitIndex = data.numExamples() * 5 / 6;
        train = NdArrays.sliceRows(data, 0, Math.min(rowCount, splitIndex));
        validation = NdArrays.sliceRows(data, splitIndex, data.numExamples());
        this.width = width;
        this.loss = loss;
    }

    public static void main(String[] args) {
        JobBenchmark job = new JobBenchmark(
                DataFiles.read(Path.of(args[0])).rows(),
                args.length > 1 ? Integer.parseInt(args[1]) : 20_000,
                args.length > 2 ? Integer.parseInt(args[2]) : 2048,
                args.length > 3 ? Loss.valueOf(args[3]) : Loss.SQUARED_HINGE);
        job.measureFit(
                "Readout.fit",
                net -> Readout.fit(net, job.train, Svm.withCost(COST).loss(job.loss)));
        job.measureFit("liblinear-java", job::fitWithLiblinear);
        job.measureFit("stock DL4J, " + EPOCH_COUNT + " epochs", job::fitWithAdam);
    }

    private void measureFit(String name, Consumer<MultiLayerNetwork> fit) {
        MultiLayerNetwork net = RandomReluNet.builder()
                .inputShape(train.getFeatures().columns())
                .numClasses(train.numOutcomes())
                .widths(width)
                .build()
                .init();
        long startNanos = System.nanoTime();
        fit.accept(net);
        double seconds = (System.nanoTime() - startNanos) / 1e9;
        SvmOutputLayer.of(net).setObjective(loss, COST, train.numExamples());
        System.out.printf(
                Locale.ROOT,
                "%-24s %7.2f s   objective %,.0f   held-out accuracy %.4f%n",
                name,
                seconds,
                net.score(train) * COST * train.numExamples(),
                1 - Margins.of(net, validation).overall().errors() / (double) validation.numExamples());
    }

    private void fitWithLiblinear(MultiLayerNetwork net) {
        Matrix features = NdArrays.asMatrix(Readout.features(net, train).getFeatures());
        LinearModel model = new Liblinear(features, Labels.classes(train), train.numOutcomes())
                .fit(Liblinear.getSolverTypes(loss).get(0), COST);
        Readout.install(net, model.weights(), model.intercepts());
    }

    private void fitWithAdam(MultiLayerNetwork net) {
        INDArray features = Readout.features(net, train).getFeatures();
        boolean logistic = loss == Loss.LOGISTIC;
        DataSet rows = new DataSet(
                features,
                logistic ? train.getLabels() : train.getLabels().mul(2).sub(1));
        LossFunction function = logistic ? LossFunction.XENT : LossFunction.valueOf(loss.name());
        MultiLayerNetwork outputNetwork = new MultiLayerNetwork(new NeuralNetConfiguration.Builder()
                .updater(new Adam(0.02))
                .weightInit(WeightInit.ZERO)
                .l2(1 / (COST * train.numExamples()))
                .list(new OutputLayer.Builder(function)
                        .nIn(width)
                        .nOut(train.numOutcomes())
                        .activation(logistic ? Activation.SIGMOID : Activation.IDENTITY)
                        .build())
                .build());
        outputNetwork.init();
        // Limit OpenBLAS to one thread, because its spinning workers contend with those of ND4J.
        Parallel.forEach(1, task -> {
            for (int epoch = 0; epoch < EPOCH_COUNT; epoch++) {
                for (int startIndex = 0; startIndex < rows.numExamples(); startIndex += BATCH_SIZE) {
                    outputNetwork.fit(NdArrays.sliceRows(
                            rows, startIndex, Math.min(rows.numExamples(), startIndex + BATCH_SIZE)));
                }
            }
        });
        net.getOutputLayer().setParams(outputNetwork.params());
    }
}

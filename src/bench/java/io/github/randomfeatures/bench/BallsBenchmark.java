package io.github.randomfeatures.bench;

import io.github.randomfeatures.data.LabelledData;
import io.github.randomfeatures.data.Synthetic;
import io.github.randomfeatures.internal.dl4j.NdArrays;
import io.github.randomfeatures.io.DataFiles;
import io.github.randomfeatures.io.ReadOptions;
import io.github.randomfeatures.solver.Svm;
import io.github.randomfeatures.theory.CertifiedAccuracy;
import io.github.randomfeatures.theory.CertifiedRadius.Ball;
import io.github.randomfeatures.theory.GradientSearch;
import io.github.randomfeatures.train.Readout;
import io.github.randomfeatures.zoo.RandomReluNet;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Locale;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.linalg.dataset.DataSet;

/**
 * Compares certified radii with the spectral lower bound and with adversarial examples from a gradient search. The
 * argument is the MNIST directory.
 */
public final class BallsBenchmark {
    private static final int TRAINING_ROW_COUNT = 10_000;
    private static final int TEST_ROW_COUNT = 100;

    private BallsBenchmark() {}

    public static void main(String[] args) {
        LabelledData mnist = DataFiles.read(Path.of(args[0]));
        DataSet mnistTraining = NdArrays.sliceRows(mnist.rows(), 0, TRAINING_ROW_COUNT);
        DataSet mnistTest = DataFiles.read(
                        DataFiles.testSplit(Path.of(args[0])).orElseThrow(), mnist.schema(), ReadOptions.defaults())
                .rows();
        Synthetic spirals = Synthetic.named("spirals");
        System.out.println(
                "data     widths        median radius  over spectral  ms a row  adversarial rows at 1x, 2x, 4x");
        for (int[] widths : new int[][] {{1_024}, {1_024, 1_024}}) {
            measureRadii("spirals", spirals.train(1), spirals.test(1).orElseThrow(), Svm.withCost(10_000), widths);
            measureRadii("MNIST", mnistTraining, mnistTest, Svm.defaults(), widths);
        }
    }

    private static void measureRadii(String name, DataSet train, DataSet fullTestSet, Svm svm, int[] widths) {
        MultiLayerNetwork net = RandomReluNet.builder()
                .widths(widths)
                .build()
                .init(LabelledData.classification(train).schema());
        Readout.fit(net, train, svm);
        DataSet test = NdArrays.sliceRows(fullTestSet, 0, TEST_ROW_COUNT);
        long startNanos = System.nanoTime();
        CertifiedAccuracy certified = CertifiedAccuracy.of(net, test);
        double milliseconds = (System.nanoTime() - startNanos) / 1e6;

        double[] radiusRatios = certified.balls().stream()
                .mapToDouble(ball -> ball.radius() / ball.spectralRadius())
                .sorted()
                .toArray();
        long[] adversarialCounts = Arrays.stream(new int[] {1, 2, 4})
                .mapToLong(factor -> GradientSearch.countAdversarialRows(
                        net,
                        test.getFeatures(),
                        certified.balls().stream()
                                .mapToDouble(Ball::radius)
                                .map(r -> factor * r)
                                .toArray()))
                .toArray();
        System.out.printf(
                Locale.ROOT,
                "%-8s %-13s %13.3g %13.1fx %9.1f  %s of %d%n",
                name,
                Arrays.toString(widths),
                certified.radiusAt(0.5),
                radiusRatios[TEST_ROW_COUNT / 2],
                milliseconds / TEST_ROW_COUNT,
                Arrays.toString(adversarialCounts),
                TEST_ROW_COUNT);
    }
}

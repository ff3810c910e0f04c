package io.github.randomfeatures.examples;

import io.github.randomfeatures.train.Predictor;
import io.github.randomfeatures.zoo.RandomSeriesNet;
import java.util.Random;
import java.util.stream.IntStream;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.evaluation.classification.Evaluation;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;

/** Classifies time series of unequal lengths by the frequency of a noisy wave, from DL4J's masked sequences. */
public final class ClassifySeries {
    private static final int MAX_LENGTH = 120;

    private ClassifySeries() {}

    public static void main(String[] args) {
        MultiLayerNetwork net = RandomSeriesNet.builder().build().fit(generateWaves(90, 1));

        DataSet test = generateWaves(150, 2);
        Evaluation evaluation = new Evaluation();
        evaluation.eval(test.getLabels(), net.output(test.getFeatures(), false, test.getFeaturesMaskArray(), null));
        System.out.printf("Test accuracy: %.4f%n", evaluation.accuracy());

        // A predictor takes a series of any length, with NaN for a missing value.
        double[] series = IntStream.range(0, 200)
                .mapToDouble(step -> step == 50 ? Double.NaN : Math.sin(0.6 * step))
                .toArray();
        System.out.println(
                "Class of a longer series: " + Predictor.of(net).predict(series).label());
    }

    /** Returns features of shape [series, 1 channel, time] with a mask. Class k has the frequency 0.2 (k + 1). */
    private static DataSet generateWaves(int seriesCount, long seed) {
        Random random = new Random(seed);
        float[][][] features = new float[seriesCount][1][MAX_LENGTH];
        float[][] mask = new float[seriesCount][MAX_LENGTH];
        float[][] labels = new float[seriesCount][3];
        for (int series = 0; series < seriesCount; series++) {
            int classIndex = series % 3;
            int length = MAX_LENGTH / 2 + random.nextInt(MAX_LENGTH / 2);
            double phase = 2 * Math.PI * random.nextDouble();
            labels[series][classIndex] = 1;
            for (int step = 0; step < length; step++) {
                features[series][0][step] =
                        (float) (Math.sin(phase + 0.2 * (classIndex + 1) * step) + 0.5 * random.nextGaussian());
                mask[series][step] = 1;
            }
        }
        return new DataSet(
                Nd4j.createFromArray(features), Nd4j.createFromArray(labels), Nd4j.createFromArray(mask), null);
    }
}

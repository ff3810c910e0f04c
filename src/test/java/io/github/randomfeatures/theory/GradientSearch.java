package io.github.randomfeatures.theory;

import io.github.randomfeatures.internal.dl4j.NdArrays;
import io.github.randomfeatures.linalg.Blas;
import io.github.randomfeatures.linalg.FeatureMap;
import io.github.randomfeatures.linalg.Matrices;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Precision;
import io.github.randomfeatures.linalg.Vectors;
import io.github.randomfeatures.pipeline.FeaturePipeline;
import io.github.randomfeatures.random.RandomStream;
import java.util.stream.IntStream;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.linalg.api.ndarray.INDArray;

/** Searches for adversarial examples by projected gradient descent on the score margin, with random restarts. */
public final class GradientSearch {
    private static final int RESTART_COUNT = 4;
    private static final int STEP_COUNT = 20;

    private GradientSearch() {}

    /** Returns the number of {@code rows} for which a point within the row's radius has a different predicted class. */
    public static long countAdversarialRows(MultiLayerNetwork net, INDArray rows, double[] radii) {
        FeatureMap map = FeaturePipeline.extractLeading(net).createFeatureMap(Precision.DOUBLE);
        Matrix outputWeights =
                RowMatrices.copyAsDouble(net.getOutputLayer().getParam("W").transpose());
        double[] intercepts = net.getOutputLayer().getParam("b").toDoubleVector();
        double[][] centres = NdArrays.asMatrix(rows).toArrays();
        int[] predicted = net.predict(rows);
        boolean[] hasAdversarialExample = new boolean[centres.length];
        RandomStream random = RandomStream.of(1);
        try (Matrix points = Matrix.allocateDoubles(centres.length, map.getInputCount());
                Matrix gradients = Matrix.allocateDoubles(centres.length, map.getInputCount());
                Matrix features = Matrix.allocateDoubles(centres.length, map.getOutputCount())) {
            for (int restart = 0; restart < RESTART_COUNT; restart++) {
                double[][] offsets = new double[centres.length][map.getInputCount()];
                for (int i = 0; i < centres.length && restart > 0; i++) {
                    takeProjectedStep(
                            offsets[i], random.fillGaussian(new double[map.getInputCount()]), radii[i], radii[i]);
                }
                for (int step = 0; step < STEP_COUNT; step++) {
                    for (int i = 0; i < centres.length; i++) {
                        double[] point = centres[i].clone();
                        Vectors.add(1, offsets[i], point);
                        points.writeRow(i, point);
                    }
                    map.forward(points, features);
                    double[][] scores = Matrices.multiplyTransposed(features, outputWeights);
                    for (int i = 0; i < centres.length; i++) {
                        Vectors.add(1, intercepts, scores[i]);
                        int otherClass = findBestOtherClass(scores[i], predicted[i]);
                        hasAdversarialExample[i] |= scores[i][otherClass] >= scores[i][predicted[i]];
                        features.writeRow(i, outputWeights.getRow(otherClass));
                        Blas.axpy(-1, outputWeights, predicted[i], features, i);
                    }
                    map.backward(points, features, gradients);
                    for (int i = 0; i < centres.length; i++) {
                        takeProjectedStep(offsets[i], gradients.getRow(i), radii[i] * 2 / (2 + step), radii[i]);
                    }
                }
            }
        }
        return IntStream.range(0, hasAdversarialExample.length)
                .filter(i -> hasAdversarialExample[i])
                .count();
    }

    private static int findBestOtherClass(double[] scores, int predicted) {
        return IntStream.range(0, scores.length)
                .filter(k -> k != predicted)
                .reduce((a, b) -> scores[a] >= scores[b] ? a : b)
                .orElseThrow();
    }

    private static void takeProjectedStep(double[] offset, double[] direction, double stepLength, double radius) {
        Vectors.add(stepLength / Math.max(Double.MIN_NORMAL, Vectors.norm(direction)), direction, offset);
        double norm = Vectors.norm(offset);
        if (norm > radius) {
            Vectors.add(radius / norm - 1, offset.clone(), offset);
        }
    }
}

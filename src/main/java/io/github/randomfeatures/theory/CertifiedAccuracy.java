package io.github.randomfeatures.theory;

import io.github.randomfeatures.data.Labels;
import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.theory.CertifiedRadius.Ball;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.linalg.dataset.DataSet;

/** The {@link CertifiedRadius certified balls} around labelled rows, and the true class of each row. */
public record CertifiedAccuracy(List<Ball> balls, int[] classes) {
    public static CertifiedAccuracy of(MultiLayerNetwork net, DataSet data) {
        int[] classes = Labels.classes(data);
        return new CertifiedAccuracy(CertifiedRadius.of(net).around(data.getFeatures()), classes);
    }

    /** Returns the fraction of rows that are classified correctly. */
    public double accuracy() {
        return computeCertifiedAccuracy(0);
    }

    /** Returns a certified lower bound on the accuracy when each row may be perturbed by up to {@code radius}. */
    public double computeCertifiedAccuracy(double radius) {
        return computeCorrectFraction(ball -> ball.radius() >= radius);
    }

    /** Returns the weaker lower bound on that accuracy that the product of the layers' spectral norms certifies. */
    public double computeSpectralAccuracy(double radius) {
        return computeCorrectFraction(ball -> ball.spectralRadius() >= radius);
    }

    /** Returns a quantile of the certified radii of all rows: 0 is the minimum, 0.5 the median and 1 the maximum. */
    public double radiusAt(double quantile) {
        Checks.require(quantile >= 0 && quantile <= 1, "quantile must be in [0, 1], but is %s", quantile);
        return balls.stream().mapToDouble(Ball::radius).sorted().toArray()[(int) (quantile * (balls.size() - 1))];
    }

    private double computeCorrectFraction(Predicate<Ball> isLargeEnough) {
        long correctCount = IntStream.range(0, classes.length)
                .filter(i -> balls.get(i).predicted() == classes[i] && isLargeEnough.test(balls.get(i)))
                .count();
        return (double) correctCount / classes.length;
    }
}

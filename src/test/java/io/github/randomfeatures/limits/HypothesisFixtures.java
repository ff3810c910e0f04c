package io.github.randomfeatures.limits;

import io.github.randomfeatures.random.RandomStream;
import java.util.Arrays;
import java.util.stream.Stream;
import org.apache.commons.math3.linear.MatrixUtils;
import org.apache.commons.math3.linear.RealMatrix;
import org.nd4j.linalg.factory.Nd4j;

/** Creates small hypothesis classes, and computes their Gram matrices with Commons Math. */
final class HypothesisFixtures {
    private HypothesisFixtures() {}

    static HypothesisClass createClass(double[]... values) {
        return HypothesisClass.of(Nd4j.createFromArray(values));
    }

    static HypothesisClass tabulateClass(String name) {
        return HardClass.named(name).tabulateHypotheses(1);
    }

    static double[][] sampleGaussian(int rowCount, int columnCount, long seed) {
        RandomStream random = RandomStream.of(seed);
        return Stream.generate(() -> random.fillGaussian(new double[columnCount]))
                .limit(rowCount)
                .toArray(double[][]::new);
    }

    static double[][] sampleSigns(int rowCount, int columnCount, long seed) {
        return Arrays.stream(sampleGaussian(rowCount, columnCount, seed))
                .map(row -> Arrays.stream(row).map(Math::signum).toArray())
                .toArray(double[][]::new);
    }

    static RealMatrix computeGram(HypothesisClass hypotheses) {
        RealMatrix values = MatrixUtils.createRealMatrix(hypotheses.getValues().toArrays());
        return values.multiply(values.transpose()).scalarMultiply(1.0 / hypotheses.getPointCount());
    }
}

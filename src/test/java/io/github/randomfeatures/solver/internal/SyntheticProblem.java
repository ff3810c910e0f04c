package io.github.randomfeatures.solver.internal;

import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Precision;
import io.github.randomfeatures.linalg.Vectors;
import io.github.randomfeatures.random.RandomStream;
import io.github.randomfeatures.solver.Loss;
import io.github.randomfeatures.solver.Solution;
import io.github.randomfeatures.solver.Svm;
import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Noisy linear classification problems, with a reference implementation of the objective. */
record SyntheticProblem(double[][] x, double[][] y) {
    /** Returns columns of decreasing variance and nonzero mean, with rows of approximately unit norm. */
    static SyntheticProblem createRandom(int rowCount, int featureCount, int problemCount, long seed) {
        RandomStream random = RandomStream.of(seed);
        double[][] trueWeights = new double[problemCount][featureCount];
        Arrays.stream(trueWeights).forEach(random::fillGaussian);
        double[][] x = new double[rowCount][featureCount];
        double[][] y = new double[rowCount][problemCount];
        for (int i = 0; i < rowCount; i++) {
            for (int j = 0; j < featureCount; j++) {
                x[i][j] = (random.nextGaussian() + 0.3) / Math.sqrt((j + 1) * Math.log(featureCount + 2));
            }
            for (int k = 0; k < problemCount; k++) {
                boolean positive =
                        i < 2 ? i == 0 : Vectors.dot(trueWeights[k], x[i]) + 0.3 * random.nextGaussian() > 0.2;
                y[i][k] = positive ? 1 : -1;
            }
        }
        return new SyntheticProblem(x, y);
    }

    /** Appends the negation of each row with the opposite label, so that an intercept of 0 is optimal. */
    SyntheticProblem addMirroredRows() {
        return new SyntheticProblem(appendNegatedRows(x), appendNegatedRows(y));
    }

    private static double[][] appendNegatedRows(double[][] rows) {
        return Stream.concat(Arrays.stream(rows), Arrays.stream(rows).map(row -> Vectors.scale(-1, row)))
                .toArray(double[][]::new);
    }

    SyntheticProblem selectRows(int[] rows) {
        return new SyntheticProblem(
                IntStream.of(rows).mapToObj(i -> x[i]).toArray(double[][]::new),
                IntStream.of(rows).mapToObj(i -> y[i]).toArray(double[][]::new));
    }

    Solution solve(Svm svm) {
        return solve(svm, Precision.DOUBLE, null);
    }

    Solution solve(Svm svm, Precision precision, double[] weights) {
        return new Solver(svm).solve(Matrix.fromRows(precision, x), Matrix.fromRows(precision, y), weights);
    }

    double computeObjective(Loss loss, double cost, double[][] w, double[] b) {
        double total = 0;
        for (int k = 0; k < w.length; k++) {
            total += Vectors.dot(w[k], w[k]) / 2;
            for (int i = 0; i < x.length; i++) {
                double margin = y[i][k] * (Vectors.dot(w[k], x[i]) + b[k]);
                total += cost
                        * switch (loss) {
                            case HINGE -> Math.max(0, 1 - margin);
                            case SQUARED_HINGE -> Math.pow(Math.max(0, 1 - margin), 2);
                            case SQUARED -> Math.pow(1 - margin, 2);
                            case LOGISTIC -> Math.log(1 + Math.exp(-margin));
                        };
            }
        }
        return total;
    }
}

package io.github.randomfeatures.bench;

import de.bwaldvogel.liblinear.Feature;
import de.bwaldvogel.liblinear.FeatureNode;
import de.bwaldvogel.liblinear.Linear;
import de.bwaldvogel.liblinear.Model;
import de.bwaldvogel.liblinear.Parameter;
import de.bwaldvogel.liblinear.Problem;
import de.bwaldvogel.liblinear.SolverType;
import io.github.randomfeatures.data.OneVsRest;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.solver.LinearModel;
import io.github.randomfeatures.solver.Loss;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** Runs liblinear-java at its default tolerances on the nonzero features and a constant feature. */
final class Liblinear {
    private final Problem problem = new Problem();
    private final int[] labels;
    private final int classCount;

    Liblinear(Matrix features, int[] labels, int classCount) {
        this.labels = labels;
        this.classCount = classCount;
        problem.l = features.getRowCount();
        problem.n = features.getColumnCount() + 1;
        problem.bias = 1;
        problem.x = IntStream.range(0, problem.l)
                .mapToObj(i -> toFeatureNodes(features.getRow(i)))
                .toArray(Feature[][]::new);
        Linear.disableDebugOutput();
    }

    private static Feature[] toFeatureNodes(double[] row) {
        return IntStream.rangeClosed(0, row.length)
                .filter(j -> j == row.length || row[j] != 0)
                .mapToObj(j -> new FeatureNode(j + 1, j == row.length ? 1 : row[j]))
                .toArray(Feature[]::new);
    }

    /** Returns the solver types for {@code loss}, with the dual solver first. */
    static List<SolverType> getSolverTypes(Loss loss) {
        return switch (loss) {
            case SQUARED_HINGE -> List.of(SolverType.L2R_L2LOSS_SVC_DUAL, SolverType.L2R_L2LOSS_SVC);
            case HINGE -> List.of(SolverType.L2R_L1LOSS_SVC_DUAL);
            case LOGISTIC -> List.of(SolverType.L2R_LR_DUAL, SolverType.L2R_LR);
            case SQUARED -> List.of(SolverType.L2R_L2LOSS_SVR_DUAL, SolverType.L2R_L2LOSS_SVR);
        };
    }

    /** Fits one one-vs-rest problem per class. */
    LinearModel fit(SolverType method, double cost) {
        double primalTolerance = method.isSupportVectorRegression() ? 1e-4 : 0.01;
        Parameter settings = new Parameter(method, cost, method.name().endsWith("DUAL") ? 0.1 : primalTolerance, 0.0);
        double[][] weights = new double[OneVsRest.countProblems(classCount)][problem.n - 1];
        double[] intercepts = new double[weights.length];
        for (int k = 0; k < weights.length; k++) {
            int positiveClass = classCount - weights.length + k;
            problem.y = Arrays.stream(labels)
                    .mapToDouble(label -> label == positiveClass ? 1 : -1)
                    .toArray();
            Model model = Linear.train(problem, settings);
            int sign = method.isSupportVectorRegression() ? 1 : model.getLabels()[0];
            double[] featureWeights = model.getFeatureWeights();
            Arrays.setAll(weights[k], j -> sign * featureWeights[j]);
            intercepts[k] = sign * featureWeights[problem.n - 1];
        }
        return new LinearModel(weights, intercepts);
    }
}

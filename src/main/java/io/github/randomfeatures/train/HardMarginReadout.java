package io.github.randomfeatures.train;

import io.github.randomfeatures.data.Labels;
import io.github.randomfeatures.geometry.HardMargin;
import io.github.randomfeatures.geometry.Separability;
import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.internal.dl4j.NdArrays;
import io.github.randomfeatures.layer.SvmOutputLayer;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Precision;
import io.github.randomfeatures.linalg.Vectors;
import io.github.randomfeatures.solver.LinearModel;
import io.github.randomfeatures.solver.internal.Scores;
import java.util.Arrays;
import java.util.List;
import org.deeplearning4j.nn.api.Model;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;

/**
 * Makes the hyperplanes of largest margin a network's {@link SvmOutputLayer}: the limit of {@link Readout} as the cost
 * grows. Each output is at least 1 on its own class and at most −1 on the others, up to the network's rounding.
 */
public final class HardMarginReadout {
    private HardMarginReadout() {}

    /** Fits with {@link HardMargin#defaults()}. */
    public static List<Separability> fit(Model net, DataSet data) {
        return fit(net, data, HardMargin.defaults());
    }

    /**
     * Returns the verdicts on {@link Readout#features}, all of them separable.
     *
     * @throws io.github.randomfeatures.InvalidInputException if a class is not; the output layer then stays as it was
     */
    public static List<Separability> fit(Model net, DataSet data, HardMargin solver) {
        SvmOutputLayer outputLayer = SvmOutputLayer.of(net);
        Checks.require(
                !outputLayer.regression(), "a hard margin separates classes, but the output layer is for regression");
        Checks.require(data.getLabelsMaskArray() == null, "a hard margin takes no row weights; drop the label mask");
        int[] classes = Labels.classes(data);
        int classCount = Labels.count(data.getLabels());
        Checks.require(
                classCount == outputLayer.getNOut(),
                "the labels have %d classes, but the output layer %d",
                classCount,
                outputLayer.getNOut());
        try (INDArray array = Readout.features(net, data).getFeatures()) {
            Matrix features = NdArrays.asMatrix(array);
            List<Separability> verdicts = solver.oneVsRest(array, classes);
            double[][] weights = new double[classCount][features.getColumnCount()];
            // A class without rows is never predicted.
            double[] intercepts = Vectors.createFilled(classCount, -1);
            for (Separability verdict : verdicts) {
                Separability.Separable separable = requireSeparable(verdict);
                double scale = 1 / separable.marginLower();
                weights[verdict.positiveClass()] =
                        Vectors.scale(scale, separable.hyperplane().normal());
                intercepts[verdict.positiveClass()] =
                        scale * separable.hyperplane().computeIntercept();
            }
            if (verdicts.size() == 1) {
                int positive = verdicts.get(0).positiveClass();
                int negative = Arrays.stream(classes).min().orElseThrow();
                weights[negative] = Vectors.scale(-1, weights[positive]);
                intercepts[negative] = -intercepts[positive];
            }
            requireMarginSurvivesRounding(features, classes, weights, intercepts);
            Readout.install(net, weights, intercepts);
            return verdicts;
        }
    }

    private static Separability.Separable requireSeparable(Separability verdict) {
        if (verdict instanceof Separability.Separable separable) {
            return separable;
        }
        throw Checks.createException(
                "class %d against the rest is %s, so there is no hard margin to install; widen the layer below, or "
                        + "use Readout.fit",
                verdict.positiveClass(), verdict.verdict());
    }

    /** The solver works in double and about the centroid, but the network computes neither way. */
    private static void requireMarginSurvivesRounding(
            Matrix features, int[] classes, double[][] weights, double[] intercepts) {
        Precision precision = features.getPrecision();
        try (Matrix rounded = Matrix.fromRows(precision, intercepts)) {
            double[][] scores = Scores.compute(new LinearModel(weights, rounded.getRow(0)), features);
            for (int i = 0; i < classes.length; i++) {
                for (int k = 0; k < weights.length; k++) {
                    if (!((classes[i] == k ? 1 : -1) * scores[i][k] > 0.5)) {
                        throw Checks.createException(
                                "the margin of class %d is too small for %s arithmetic; centre the input with a "
                                        + "ConditioningLayer%s",
                                k, precision, precision == Precision.FLOAT ? ", or make the network DOUBLE" : "");
                    }
                }
            }
        }
    }
}

package io.github.randomfeatures.layer;

import io.github.randomfeatures.data.TargetEncoding;
import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.internal.dl4j.NdArrays;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Vectors;
import io.github.randomfeatures.solver.Loss;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.DoubleBinaryOperator;
import org.jspecify.annotations.Nullable;
import org.nd4j.common.primitives.Pair;
import org.nd4j.linalg.activations.IActivation;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.lossfunctions.ILossFunction;
import org.nd4j.shade.jackson.annotation.JsonCreator;
import org.nd4j.shade.jackson.annotation.JsonProperty;

/** The solvers' {@link Loss} for gradient training. DL4J's own hinge losses do not treat a label of 0 as −1. */
final class SvmLoss implements ILossFunction {
    private static final long serialVersionUID = 1;
    private static final double[] UNWEIGHTED = {1};

    @JsonProperty
    final Loss loss;

    @JsonProperty
    final boolean regression;

    @JsonCreator
    SvmLoss(@JsonProperty("loss") Loss loss, @JsonProperty("regression") boolean regression) {
        Checks.require(!regression || loss == Loss.SQUARED, "regression needs the squared loss, not %s", loss);
        this.loss = loss;
        this.regression = regression;
    }

    /** Returns the target of each row and output: real targets as they are, and classes as −1 and +1. */
    double[][] encodeTargets(INDArray labels, long outputCount) {
        return new TargetEncoding((int) outputCount, regression).encodeOutputs(NdArrays.asMatrix(labels));
    }

    /** Returns the loss's derivative at each row and output. */
    double[][] computeSlopes(INDArray labels, INDArray scores, @Nullable INDArray mask) {
        return applyToTargets(loss::computeDerivative, labels, scores, mask);
    }

    /** @param mask a weight for each row, or for each row and output */
    private double[][] applyToTargets(
            DoubleBinaryOperator function, INDArray labels, INDArray scores, @Nullable INDArray mask) {
        double[][] values = encodeTargets(labels, scores.size(1));
        double[][] outputs = NdArrays.asMatrix(scores).toArrays();
        Matrix weights = mask == null ? null : NdArrays.asMatrix(mask);
        Checks.require(
                values.length == outputs.length,
                "there are %d rows of features but %d of labels",
                outputs.length,
                values.length);
        if (weights != null) {
            Checks.require(
                    weights.getRowCount() == values.length
                            && (weights.getColumnCount() == 1 || weights.getColumnCount() == scores.size(1)),
                    "the label mask needs one number for each row, or for each row and output, but is %s",
                    weights);
        }
        for (int i = 0; i < values.length; i++) {
            double[] weight = weights == null ? UNWEIGHTED : weights.getRow(i);
            for (int k = 0; k < outputs[i].length; k++) {
                values[i][k] =
                        weight[Math.min(k, weight.length - 1)] * function.applyAsDouble(values[i][k], outputs[i][k]);
            }
        }
        return values;
    }

    private double[] computeRowLosses(INDArray labels, INDArray scores, @Nullable INDArray mask) {
        return Arrays.stream(applyToTargets(loss::value, labels, scores, mask))
                .mapToDouble(Vectors::sum)
                .toArray();
    }

    @Override
    public double computeScore(
            INDArray labels, INDArray scores, IActivation identity, @Nullable INDArray mask, boolean average) {
        return Arrays.stream(computeRowLosses(labels, scores, mask)).sum() / (average ? (double) scores.size(0) : 1);
    }

    @Override
    public INDArray computeScoreArray(INDArray labels, INDArray scores, IActivation identity, @Nullable INDArray mask) {
        return Nd4j.createFromArray(computeRowLosses(labels, scores, mask))
                .reshape(-1, 1)
                .castTo(scores.dataType());
    }

    @Override
    public INDArray computeGradient(INDArray labels, INDArray scores, IActivation identity, @Nullable INDArray mask) {
        return Nd4j.createFromArray(computeSlopes(labels, scores, mask)).castTo(scores.dataType());
    }

    @Override
    public Pair<Double, INDArray> computeGradientAndScore(
            INDArray labels, INDArray scores, IActivation identity, @Nullable INDArray mask, boolean average) {
        return new Pair<>(
                computeScore(labels, scores, identity, mask, average), computeGradient(labels, scores, identity, mask));
    }

    @Override
    public String name() {
        return "SvmLoss(" + loss + ")";
    }

    @Override
    public String toString() {
        return name();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof SvmLoss that && loss == that.loss && regression == that.regression;
    }

    @Override
    public int hashCode() {
        return Objects.hash(loss, regression);
    }
}

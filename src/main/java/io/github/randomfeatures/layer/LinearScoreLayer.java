package io.github.randomfeatures.layer;

import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.linalg.FeatureMap;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Parallel;
import io.github.randomfeatures.linalg.Precision;
import io.github.randomfeatures.linalg.SparseRows;
import io.github.randomfeatures.linalg.Vectors;
import io.github.randomfeatures.solver.LinearModel;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.nd4j.shade.jackson.annotation.JsonProperty;

/**
 * Outputs some of its inputs unchanged, followed by the scores of a fixed linear model. {@code AutoModel} uses it to
 * reduce the n-grams of text columns to a few numbers beside the other columns.
 *
 * <p>It is guided by labels. Its scores on the rows that the model was fitted to are too accurate, so the layers above it
 * must be fitted on other rows or on out-of-fold scores.
 */
public final class LinearScoreLayer extends FixedLayer {
    private static final long serialVersionUID = 1;
    private static final int VALUES_PER_TASK = 1 << 18;

    @JsonProperty
    private int[] copiedInputs = {};

    @JsonProperty
    private byte[] weights = {};

    @JsonProperty
    private double[] intercepts = {};

    private LinearScoreLayer() {}

    /**
     * @param copiedInputs the indices of the inputs that become the first outputs
     * @param model one weight for every input in each row; the weights are stored in single precision
     */
    public LinearScoreLayer(int[] copiedInputs, LinearModel model) {
        this.copiedInputs = copiedInputs.clone();
        weights = ModelFormat.pack(model.weights());
        intercepts = model.intercepts().clone();
        nIn = model.weights()[0].length;
        nOut = (long) copiedInputs.length + intercepts.length;
    }

    @Override
    FeatureMap createFeatureMap(Precision precision) {
        Checks.require(
                copiedInputs.length + intercepts.length == nOut
                        && Arrays.stream(copiedInputs).allMatch(index -> index >= 0 && index < nIn),
                "the model is corrupt: the constants of %s do not match its size",
                describe());
        int[] outputIndices = new int[(int) nIn];
        Arrays.fill(outputIndices, -1);
        IntStream.range(0, copiedInputs.length).forEach(index -> outputIndices[copiedInputs[index]] = index);
        return new ScoreMap(
                copiedInputs, outputIndices, ModelFormat.unpack(weights, intercepts.length, (int) nIn), intercepts);
    }

    @Override
    public long numConstants() {
        return (nIn + 1) * intercepts.length;
    }

    @Override
    @Nullable
    Object[] getSettings() {
        return new @Nullable Object[] {copiedInputs, weights, intercepts};
    }

    /** @param outputIndices the inverse of {@code copiedInputs}, with -1 for an input that is not copied */
    private record ScoreMap(int[] copiedInputs, int[] outputIndices, double[][] weights, double[] intercepts)
            implements FeatureMap {
        @Override
        public int getInputCount() {
            return outputIndices.length;
        }

        @Override
        public int getOutputCount() {
            return copiedInputs.length + intercepts.length;
        }

        @Override
        public void forward(Matrix in, Matrix out) {
            Parallel.forEachChunk(in.getRowCount(), 1 + VALUES_PER_TASK / getInputCount(), (startIndex, endIndex) -> {
                double[] inputs = new double[getInputCount()];
                for (int rowIndex = startIndex; rowIndex < endIndex; rowIndex++) {
                    in.readRow(rowIndex, inputs);
                    out.writeRow(rowIndex, computeOutputs(inputs));
                }
            });
        }

        @Override
        public void forward(SparseRows in, Matrix out) {
            double[] backgroundOutputs = computeOutputs(in.getBackgroundRow());
            for (int rowIndex = 0; rowIndex < in.getRowCount(); rowIndex++) {
                double[] outputs = backgroundOutputs.clone();
                in.forEachEntry(rowIndex, (inputIndex, offset) -> {
                    if (outputIndices[inputIndex] >= 0) {
                        outputs[outputIndices[inputIndex]] += offset;
                    }
                });
                for (int scoreIndex = 0; scoreIndex < weights.length; scoreIndex++) {
                    outputs[copiedInputs.length + scoreIndex] += in.dotEntries(rowIndex, weights[scoreIndex]);
                }
                out.writeRow(rowIndex, outputs);
            }
        }

        @Override
        public void backward(Matrix in, Matrix outGradient, Matrix inGradient) {
            for (int rowIndex = 0; rowIndex < in.getRowCount(); rowIndex++) {
                double[] outputs = outGradient.getRow(rowIndex);
                double[] inputs = new double[getInputCount()];
                for (int index = 0; index < copiedInputs.length; index++) {
                    inputs[copiedInputs[index]] = outputs[index];
                }
                for (int scoreIndex = 0; scoreIndex < weights.length; scoreIndex++) {
                    Vectors.add(outputs[copiedInputs.length + scoreIndex], weights[scoreIndex], inputs);
                }
                inGradient.writeRow(rowIndex, inputs);
            }
        }

        private double[] computeOutputs(double[] inputs) {
            double[] outputs = new double[getOutputCount()];
            Arrays.setAll(
                    outputs,
                    index -> index < copiedInputs.length
                            ? inputs[copiedInputs[index]]
                            : intercepts[index - copiedInputs.length]
                                    + Vectors.dot(inputs, weights[index - copiedInputs.length]));
            return outputs;
        }
    }
}

package io.github.randomfeatures.layer;

import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.internal.dl4j.NdArrays;
import io.github.randomfeatures.linalg.Blas;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Precision;
import io.github.randomfeatures.linalg.Vectors;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.gradient.DefaultGradient;
import org.deeplearning4j.nn.gradient.Gradient;
import org.deeplearning4j.nn.layers.BaseOutputLayer;
import org.deeplearning4j.nn.params.DefaultParamInitializer;
import org.deeplearning4j.nn.workspace.ArrayType;
import org.deeplearning4j.nn.workspace.LayerWorkspaceMgr;
import org.jspecify.annotations.Nullable;
import org.nd4j.common.primitives.Pair;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;

/**
 * Runs an {@link SvmOutputLayer}. It multiplies on this library's threads, because those of ND4J and OpenBLAS would
 * spin afterwards, and
 * take the cores from the layers below.
 */
final class SvmOutputRuntime extends BaseOutputLayer<SvmOutputLayer> {
    private static final long serialVersionUID = 1;

    private final Precision precision;
    private final InputGradientTracker gradientTracker = new InputGradientTracker();

    SvmOutputRuntime(NeuralNetConfiguration conf, DataType dataType) {
        super(conf, dataType);
        precision = Precision.forDataType(dataType);
    }

    @Override
    protected Pair<INDArray, INDArray> preOutputWithPreNorm(
            boolean training, boolean forBackprop, LayerWorkspaceMgr workspaces) {
        assertInputSet(forBackprop);
        applyDropOutIfNecessary(training, workspaces);
        if (input.rank() != 2 || input.size(1) != layerConf().getNIn()) {
            throw Checks.createException(
                    "the input has shape %s, but the SvmOutputLayer expects rows of %d numbers",
                    Arrays.toString(input.shape()), layerConf().getNIn());
        }
        Matrix weights = getWeights(training, workspaces);
        double[] bias = NdArrays.asMatrix(getParamWithNoise(DefaultParamInitializer.BIAS_KEY, training, workspaces))
                .reshape(1, weights.getRowCount())
                .getRow(0);
        long[] shape = {input.size(0), bias.length};
        INDArray scores = NdArrays.createArray(workspaces, ArrayType.ACTIVATIONS, dataType, shape, out -> {
            for (int i = 0; i < out.getRowCount(); i++) {
                out.writeRow(i, bias);
            }
            Blas.gemm(1, NdArrays.asMatrix(input, precision), false, weights, true, 1, out);
        });
        return new Pair<>(scores, scores);
    }

    @Override
    public Pair<Gradient, INDArray> backpropGradient(@Nullable INDArray epsilon, LayerWorkspaceMgr workspaces) {
        assertInputSet(true);
        SvmLoss loss = (SvmLoss) layerConf().getLossFn();
        double[][] slopes = loss.computeSlopes(labels, preOutput(true, workspaces), maskArray);
        Matrix weights = getWeights(true, workspaces);
        double[] biasGradient = new double[weights.getRowCount()];
        Arrays.stream(slopes).forEach(row -> Vectors.add(1, row, biasGradient));
        INDArray weightGradientView = Objects.requireNonNull(gradientViews.get(DefaultParamInitializer.WEIGHT_KEY));
        INDArray biasGradientView = Objects.requireNonNull(gradientViews.get(DefaultParamInitializer.BIAS_KEY));
        Gradient gradient = new DefaultGradient();
        gradient.setGradientFor(DefaultParamInitializer.WEIGHT_KEY, weightGradientView);
        gradient.setGradientFor(DefaultParamInitializer.BIAS_KEY, biasGradientView);
        try (Matrix delta = Matrix.fromRows(precision, slopes)) {
            NdArrays.overwrite(
                    weightGradientView.transpose(),
                    out -> Blas.gemm(1, delta, true, NdArrays.asMatrix(input, precision), false, 0, out));
            NdArrays.overwrite(
                    biasGradientView, out -> out.reshape(1, biasGradient.length).writeRow(0, biasGradient));
            boolean skipsInputGradient = gradientTracker.finishPass() && hasAllParameters();
            INDArray inputGradient = NdArrays.createArray(
                    workspaces,
                    ArrayType.ACTIVATION_GRAD,
                    dataType,
                    input.shape(),
                    skipsInputGradient ? Matrix::clear : out -> Blas.multiply(delta, weights, out));
            return new Pair<>(gradient, backpropDropOutIfPresent(inputGradient));
        }
    }

    /** Applies the output transform, which the loss and its gradient never see. */
    @Override
    public INDArray activate(boolean training, LayerWorkspaceMgr workspaces) {
        INDArray outputs = super.activate(training, workspaces);
        UnaryOperator<double[]> transform = layerConf().createOutputTransform();
        if (transform != null) {
            NdArrays.overwrite(outputs, rows -> {
                double[][] scores = NdArrays.asMatrix(outputs).toArrays();
                IntStream.range(0, scores.length).forEach(row -> rows.writeRow(row, transform.apply(scores[row])));
            });
        }
        return outputs;
    }

    @Override
    public void setIterationCount(int iterationCount) {
        super.setIterationCount(iterationCount);
        gradientTracker.recordIterationCount();
    }

    @Override
    public void setInputMiniBatchSize(int size) {
        gradientTracker.recordBatchSize();
    }

    @Override
    protected INDArray getLabels2d(LayerWorkspaceMgr workspaces, ArrayType role) {
        return labels;
    }

    /** Returns the weights with one row for each output. */
    private Matrix getWeights(boolean training, LayerWorkspaceMgr workspaces) {
        INDArray weights = getParamWithNoise(DefaultParamInitializer.WEIGHT_KEY, training, workspaces);
        return NdArrays.asMatrix(weights.transpose(), precision);
    }

    /** Returns whether no other layer has parameters. A layer's gradient is a view of the whole network's. */
    private boolean hasAllParameters() {
        DataBuffer networkGradient = gradientsFlattened.data().originalDataBuffer();
        return networkGradient != null && networkGradient.length() == numParams();
    }

    /** The mask holds the rows' weights, which belong in the loss. DL4J would also multiply the scores by them. */
    @Override
    protected void applyMask(INDArray scores) {}
}

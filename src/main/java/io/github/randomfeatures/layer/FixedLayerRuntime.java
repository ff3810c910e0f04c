package io.github.randomfeatures.layer;

import io.github.randomfeatures.internal.dl4j.NdArrays;
import io.github.randomfeatures.linalg.Blas;
import io.github.randomfeatures.linalg.FeatureMap;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Precision;
import java.util.stream.IntStream;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.gradient.DefaultGradient;
import org.deeplearning4j.nn.gradient.Gradient;
import org.deeplearning4j.nn.layers.AbstractLayer;
import org.deeplearning4j.nn.workspace.ArrayType;
import org.deeplearning4j.nn.workspace.LayerWorkspaceMgr;
import org.jspecify.annotations.Nullable;
import org.nd4j.common.primitives.Pair;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** Runs any {@link FixedLayer} inside a network. */
class FixedLayerRuntime extends AbstractLayer<FixedLayer> {
    private static final long serialVersionUID = 1;

    private final Precision precision;
    private final InputGradientTracker gradientTracker = new InputGradientTracker();
    /** Whether the last forward pass showed that only fixed layers lie below. */
    private boolean overConstants;

    FixedLayerRuntime(NeuralNetConfiguration conf, DataType dataType) {
        super(conf, dataType);
        precision = Precision.forDataType(dataType);
    }

    @Override
    public INDArray activate(boolean training, LayerWorkspaceMgr workspaces) {
        assertInputSet(false);
        FeatureMap map = layerConf().getFeatureMap(precision);
        Matrix in = inputRows();
        long[] shape = {in.getRowCount(), map.getOutputCount()};
        INDArray features =
                NdArrays.createArray(workspaces, ArrayType.ACTIVATIONS, dataType, shape, out -> map.forward(in, out));
        // In a graph, index 0 is an input.
        overConstants = index == 0 || InputGradientTracker.isFrozenOutput(input);
        if (training && overConstants) {
            InputGradientTracker.markFrozenOutput(features);
        }
        if (maskArray != null) {
            applyMask(features);
        }
        return features;
    }

    @Override
    public Pair<Gradient, INDArray> backpropGradient(INDArray epsilon, LayerWorkspaceMgr workspaces) {
        assertInputSet(true);
        FeatureMap map = layerConf().getFeatureMap(precision);
        if (maskArray != null) {
            applyMask(epsilon);
        }
        Matrix outGradient = NdArrays.asMatrix(epsilon, precision);
        // An output layer under which nothing learns sends zeros.
        boolean skip = (gradientTracker.finishPass() && overConstants) || isZero(outGradient);
        INDArray below = NdArrays.createArray(
                workspaces,
                ArrayType.ACTIVATION_GRAD,
                dataType,
                input.shape(),
                skip ? Matrix::clear : inGradient -> map.backward(inputRows(), outGradient, inGradient));
        return new Pair<>(new DefaultGradient(), below);
    }

    Matrix inputRows() {
        Matrix rows = NdArrays.asMatrix(input, precision);
        layerConf().checkShape(input.shape());
        layerConf().checkInputCount(rows.getColumnCount());
        return rows;
    }

    private static boolean isZero(Matrix rows) {
        return IntStream.range(0, rows.getRowCount()).allMatch(i -> Blas.dot(rows, i, rows, i) == 0);
    }

    /** Empty rather than null, which transfer learning cannot handle. */
    @Override
    @SuppressWarnings("try")
    public INDArray params() {
        try (MemoryWorkspace outside = Nd4j.getMemoryManager().scopeOutOfWorkspaces()) {
            return Nd4j.create(dataType, 0);
        }
    }

    @Override
    public void setParams(@Nullable INDArray parameters) {
        super.setParams(parameters == null || parameters.length() == 0 ? null : parameters);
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
    public boolean isPretrainLayer() {
        return false;
    }

    @Override
    public void clearNoiseWeightParams() {}
}

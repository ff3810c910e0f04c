package io.github.randomfeatures.layer;

import io.github.randomfeatures.data.DenseInputs;
import io.github.randomfeatures.data.SeriesLayout;
import io.github.randomfeatures.internal.dl4j.NdArrays;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Precision;
import java.util.Arrays;
import java.util.Objects;
import org.deeplearning4j.nn.api.MaskState;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.RNNFormat;
import org.deeplearning4j.nn.gradient.Gradient;
import org.deeplearning4j.nn.workspace.LayerWorkspaceMgr;
import org.jspecify.annotations.Nullable;
import org.nd4j.common.primitives.Pair;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;

/** Runs a {@link RandomConv1DLayer}. The mask selects time steps of the input, and does not apply to the output. */
final class SeriesLayerRuntime extends FixedLayerRuntime {
    private static final long serialVersionUID = 1;

    private @Nullable INDArray stepMask;

    SeriesLayerRuntime(NeuralNetConfiguration conf, DataType dataType) {
        super(conf, dataType);
    }

    @Override
    Matrix inputRows() {
        Matrix rows = NdArrays.asMatrix(input, Precision.forDataType(dataType));
        long[] exampleShape = Arrays.copyOfRange(input.shape(), 1, input.rank());
        return getLayout()
                .toSeries(new DenseInputs(rows, exampleShape, stepMask == null ? null : NdArrays.asMatrix(stepMask)))
                .rows();
    }

    @Override
    public Pair<Gradient, INDArray> backpropGradient(INDArray epsilon, LayerWorkspaceMgr workspaces) {
        Pair<Gradient, INDArray> result = super.backpropGradient(epsilon, workspaces);
        if (input.rank() == 3 && getLayout().format() == RNNFormat.NWC) {
            // The gradient's memory is in the order of the flat rows.
            result.setSecond(result.getSecond()
                    .reshape('c', input.size(0), input.size(2), input.size(1))
                    .permute(0, 2, 1));
        }
        return result;
    }

    @Override
    public void setMaskArray(@Nullable INDArray mask) {
        stepMask = mask;
    }

    @Override
    public Pair<@Nullable INDArray, @Nullable MaskState> feedForwardMaskArray(
            @Nullable INDArray mask, @Nullable MaskState state, int batchSize) {
        stepMask = mask;
        return new Pair<>(null, null);
    }

    @Override
    public void clear() {
        super.clear();
        stepMask = null;
    }

    private SeriesLayout getLayout() {
        return Objects.requireNonNull(layerConf().getSeriesLayout());
    }
}

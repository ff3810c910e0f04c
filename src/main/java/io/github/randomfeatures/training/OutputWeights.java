package io.github.randomfeatures.training;

import io.github.randomfeatures.data.TargetEncoding;
import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.internal.dl4j.NdArrays;
import io.github.randomfeatures.internal.dl4j.Network;
import io.github.randomfeatures.layer.SvmOutputLayer;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Vectors;
import io.github.randomfeatures.solver.LinearModel;
import java.util.Arrays;
import java.util.Map;
import org.deeplearning4j.nn.api.Layer;
import org.deeplearning4j.nn.api.Model;
import org.deeplearning4j.nn.params.DefaultParamInitializer;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;

/** Reads and writes the weights and intercepts of a network's last layer. */
public final class OutputWeights {
    private OutputWeights() {}

    /** Returns a copy with one row for each output. The last layer may be any dense layer. */
    public static LinearModel read(Model net) {
        Map<String, INDArray> parameters = Network.wrap(net).getOutputLayer().paramTable();
        INDArray weights = parameters.get(DefaultParamInitializer.WEIGHT_KEY);
        INDArray bias = parameters.get(DefaultParamInitializer.BIAS_KEY);
        if (weights == null || weights.rank() != 2) {
            throw Checks.createException("the network's last layer does not score its input linearly");
        }
        return new LinearModel(
                NdArrays.asMatrix(weights.transpose()).toArrays(),
                bias == null ? new double[weights.columns()] : bias.toDoubleVector());
    }

    /**
     * Overwrites the weights of an {@link SvmOutputLayer}, and removes the calibration and the training range, which
     * belonged to the old ones.
     *
     * @param model one row for each output; for two classes, the row of the second class is sufficient
     */
    public static void install(Model net, LinearModel model) {
        Network network = Network.wrap(net);
        SvmOutputLayer configuration = SvmOutputLayer.of(net);
        TargetEncoding encoding = OutputLayerTrainer.getTargetEncoding(net);
        double[][] weights = model.weights();
        Checks.require(
                (weights.length == encoding.outputCount() || weights.length == encoding.getProblemCount())
                        && model.intercepts().length == weights.length
                        && Arrays.stream(weights).allMatch(row -> row.length == configuration.getNIn()),
                "the output layer takes %d rows of %d weights, each with an intercept",
                configuration.getNOut(),
                configuration.getNIn());
        if (weights.length < encoding.outputCount()) {
            weights = new double[][] {Vectors.scale(-1, weights[0]), weights[0]};
        }
        Layer layer = network.getOutputLayer();
        try (Matrix rows = Matrix.fromRows(network.getPrecision(), weights)) {
            layer.setParam(
                    DefaultParamInitializer.WEIGHT_KEY, NdArrays.toArray(rows).transpose());
        }
        INDArray bias = layer.getParam(DefaultParamInitializer.BIAS_KEY);
        bias.assign(Nd4j.createFromArray(encoding.toOutputScores(model.intercepts()))
                .reshape(bias.shape()));
        configuration.setCalibration(null);
        configuration.setTrainingRange(null);
    }
}

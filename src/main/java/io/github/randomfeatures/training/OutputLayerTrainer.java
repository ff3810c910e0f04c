package io.github.randomfeatures.training;

import io.github.randomfeatures.data.TargetEncoding;
import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.internal.dl4j.Network;
import io.github.randomfeatures.layer.FixedLayer;
import io.github.randomfeatures.layer.SvmOutputLayer;
import io.github.randomfeatures.linalg.Precision;
import io.github.randomfeatures.pipeline.FeaturePipeline;
import io.github.randomfeatures.solver.LinearModel;
import io.github.randomfeatures.solver.Loss;
import io.github.randomfeatures.solver.Solution;
import io.github.randomfeatures.solver.Svm;
import io.github.randomfeatures.solver.internal.SvmProblem;
import java.util.List;
import org.deeplearning4j.nn.api.Model;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The training procedure: fit the constants of the frozen layers, solve for the output layer, and install the result.
 */
public final class OutputLayerTrainer {
    private static final Logger LOG = LoggerFactory.getLogger(OutputLayerTrainer.class);

    private OutputLayerTrainer() {}

    /**
     * Fits {@code net}, whose output layer receives the output of {@code pipeline} on the rows of {@code backend}. A
     * loss or cost that {@code svm} does not set is taken from the output layer.
     */
    public static Solution fit(Model net, FeaturePipeline pipeline, TrainingBackend backend, Svm svm) {
        SvmOutputLayer outputLayer = SvmOutputLayer.of(net);
        Svm settings = svm.orElse(outputLayer.loss(), outputLayer.cost());
        Checks.require(
                !outputLayer.regression() || settings.loss() == Loss.SQUARED,
                "regression needs the squared loss, not %s",
                settings.loss());
        Precision precision = Network.wrap(net).getPrecision();
        fitConstants(pipeline, backend, precision);
        Solution solution;
        try (SvmProblem problem =
                backend.createProblem(new FeatureRowEncoder(pipeline, precision, getTargetEncoding(net)), settings)) {
            solution = problem.solve();
        }
        if (!solution.converged()) {
            LOG.warn("Not converged: {}", solution.advice());
        }
        installSolution(net, solution, backend.getStatistics().getRowCount());
        return solution;
    }

    /** Sets the output layer's weights, and records the objective so that {@code net.fit} can continue from them. */
    public static void installSolution(Model net, Solution solution, long rowCount) {
        OutputWeights.install(net, new LinearModel(solution.weights(), solution.intercepts()));
        SvmOutputLayer.of(net).setObjective(solution.loss(), solution.cost(), rowCount);
    }

    /**
     * Fits each layer of {@code pipeline} that lacks its constants to the output of the layers before it.
     *
     * @param replacesStale whether to refit constants that belong to data with another centre or scale
     */
    public static void fitConstants(
            FeaturePipeline pipeline, TrainingBackend backend, Precision precision, boolean replacesStale) {
        List<FixedLayer> layers = pipeline.layers();
        for (int layerIndex = 0; layerIndex < layers.size(); layerIndex++) {
            FeaturePipeline earlierLayers = new FeaturePipeline(layers.subList(0, layerIndex), pipeline.inputCount());
            layers.get(layerIndex).updateConstants(backend.getLayerInput(earlierLayers, precision), replacesStale);
        }
    }

    /** Fits only the constants that are missing. */
    public static void fitConstants(FeaturePipeline pipeline, TrainingBackend backend, Precision precision) {
        fitConstants(pipeline, backend, precision, false);
    }

    public static TargetEncoding getTargetEncoding(Model net) {
        SvmOutputLayer outputLayer = SvmOutputLayer.of(net);
        return new TargetEncoding((int) outputLayer.getNOut(), outputLayer.regression());
    }
}

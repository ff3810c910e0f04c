package io.github.randomfeatures.theory;

import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.layer.ConditioningLayer;
import io.github.randomfeatures.layer.FixedLayer;
import io.github.randomfeatures.layer.RandomReluLayer;
import io.github.randomfeatures.layer.SvmOutputLayer;
import io.github.randomfeatures.linalg.FeatureMap;
import io.github.randomfeatures.linalg.Matrices;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Parallel;
import io.github.randomfeatures.linalg.Precision;
import io.github.randomfeatures.linalg.Vectors;
import io.github.randomfeatures.pipeline.FeaturePipeline;
import io.github.randomfeatures.solver.LinearModel;
import io.github.randomfeatures.train.Readout;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.linalg.api.ndarray.INDArray;

/**
 * Certifies a Euclidean radius around each row within which the predicted class is constant (Dirksen et al., Theorem
 * 3). The radius is in the units of the network's input. Instances are thread-safe.
 *
 * <p>The score margin is the score of the predicted class minus that of another class. For a trial radius,
 * {@link ReluRelaxation} gives a linear lower bound on the score margin, layer by layer, and a search finds the radius
 * at which that bound is 0. The certificate applies to the network in exact arithmetic, with the score margin reduced
 * by a few rounding errors of the network's data type. A row costs about five backward passes, plus at most one for
 * each class that does not limit its radius.
 */
public final class CertifiedRadius {
    private static final int ROWS_PER_TASK = 64;
    /** The upper end of the search interval, as a multiple of the spectral radius. */
    private static final double MAX_RADIUS_FACTOR = 1 << 20;
    /** The search stops within this fraction of the largest radius that the relaxation can certify. */
    private static final double RELATIVE_TOLERANCE = 2e-3;

    private static final int MAX_STEP_COUNT = 20;
    private static final int ROUNDING_ULP_COUNT = 8;

    private final FeatureMap conditioning;
    private final List<ReluRelaxation> layers = new ArrayList<>();
    private final double[][] classWeights;
    private final double[] intercepts;
    private final double relativeRoundingError;

    /**
     * The certificate of one row.
     *
     * @param predicted the class predicted for every point of the ball
     * @param radius the certified radius
     * @param spectralRadius the smaller radius that the product of the layers' spectral norms certifies
     */
    public record Ball(int predicted, double radius, double spectralRadius) {}

    private CertifiedRadius(MultiLayerNetwork net) {
        FeaturePipeline pipeline = FeaturePipeline.extractLeading(net);
        List<FixedLayer> fixedLayers = pipeline.layers();
        List<FixedLayer> conditioningLayers = fixedLayers.stream()
                .takeWhile(ConditioningLayer.class::isInstance)
                .toList();
        conditioning = new FeaturePipeline(
                        conditioningLayers,
                        pipeline.createFeatureMap(Precision.DOUBLE).getInputCount())
                .createFeatureMap(Precision.DOUBLE);
        for (FixedLayer layer : fixedLayers.subList(conditioningLayers.size(), fixedLayers.size())) {
            if (!(layer instanceof RandomReluLayer relu) || relu.isThreshold()) {
                throw Checks.createException(
                        "CertifiedRadius supports conditioning followed by random ReLU layers, but net contains %s",
                        layer);
            }
            layers.add(
                    layers.isEmpty()
                            ? ReluRelaxation.createFirst(relu, this::backpropagateToInput)
                            : layers.get(layers.size() - 1).createNext(relu));
        }
        LinearModel outputModel = Readout.installed(net);
        classWeights = outputModel.weights();
        intercepts = outputModel.intercepts();
        Precision precision =
                Precision.forDataType(net.getLayerWiseConfigurations().getDataType());
        relativeRoundingError = ROUNDING_ULP_COUNT * (precision == Precision.DOUBLE ? Math.ulp(1.0) : Math.ulp(1f));
    }

    /**
     * Creates a certifier for {@code net}, a fitted classifier that consists of conditioning, any number of random ReLU
     * layers and an {@link SvmOutputLayer}. This copies the weights and bounds the spectral norm of each layer.
     */
    public static CertifiedRadius of(MultiLayerNetwork net) {
        Checks.require(
                !SvmOutputLayer.of(net).regression(),
                "CertifiedRadius requires a classifier, but net is a regression model");
        Checks.require(
                FeaturePipeline.tryExtract(net) != null,
                "CertifiedRadius supports conditioning followed by random ReLU layers, but net has another hidden layer");
        return new CertifiedRadius(net);
    }

    /** Returns the certified ball around each row of {@code features}. */
    public List<Ball> around(INDArray features) {
        try (Matrix rows = RowMatrices.copyAsDouble(features)) {
            Checks.require(
                    rows.getColumnCount() == conditioning.getInputCount(),
                    "features has %d columns, but the network expects %d",
                    rows.getColumnCount(),
                    conditioning.getInputCount());
            Ball[] balls = new Ball[rows.getRowCount()];
            Parallel.forEachChunk(rows.getRowCount(), ROWS_PER_TASK, (startIndex, endIndex) -> {
                List<RowState> states = runForwardPass(rows.sliceRows(startIndex, endIndex));
                for (int rank = 0; rank < intercepts.length - 1; rank++) {
                    reduceRadii(rank, states);
                }
                for (int i = startIndex; i < endIndex; i++) {
                    RowState state = states.get(i - startIndex);
                    balls[i] = new Ball(state.predicted, state.radius, state.spectralRadius);
                }
            });
            return List.of(balls);
        }
    }

    private List<RowState> runForwardPass(Matrix rows) {
        double[][] activations;
        try (Matrix conditioned = conditioning.computeFeatures(rows)) {
            activations = conditioned.toArrays();
        }
        List<double[][]> preActivations = new ArrayList<>();
        for (ReluRelaxation layer : layers) {
            preActivations.add(layer.computePreActivations(activations));
            activations = Arrays.stream(preActivations.get(preActivations.size() - 1))
                    .map(row -> Arrays.stream(row).map(z -> Math.max(0, z)).toArray())
                    .toArray(double[][]::new);
        }
        List<RowState> states = new ArrayList<>();
        for (int i = 0; i < activations.length; i++) {
            int row = i;
            states.add(new RowState(
                    preActivations.stream().map(layer -> layer[row]).toList(), activations[i]));
        }
        return states;
    }

    /**
     * Reduces each radius until its ball excludes {@code otherClasses[rank]}. The searches of all rows run as one
     * batch.
     */
    private void reduceRadii(int rank, List<RowState> states) {
        List<RadiusSearch> activeSearches = new ArrayList<>();
        for (RowState state : states) {
            RadiusSearch search = new RadiusSearch(state, state.otherClasses[rank]);
            state.spectralRadius = Math.min(state.spectralRadius, search.certifiedRadius);
            if (search.certifiedRadius > 0 && search.certifiedRadius < search.radiusUpperBound) {
                activeSearches.add(search);
            } else {
                state.radius = Math.min(state.radius, search.certifiedRadius);
            }
        }
        for (int step = 0; step < MAX_STEP_COUNT && !activeSearches.isEmpty(); step++) {
            double[] decreases = boundMarginDecreases(activeSearches);
            for (int k = 0; k < decreases.length; k++) {
                activeSearches.get(k).updateInterval(decreases[k]);
            }
            activeSearches.removeIf(
                    search -> search.certifiedRadius * (1 + RELATIVE_TOLERANCE) >= search.radiusUpperBound);
        }
    }

    /** Returns, for each search, an upper bound on the decrease of the score margin within its trial radius. */
    private double[] boundMarginDecreases(List<RadiusSearch> searches) {
        double[] decreases = new double[searches.size()];
        double[][] slopes =
                searches.stream().map(search -> search.weights.clone()).toArray(double[][]::new);
        for (int layer = layers.size() - 1; layer >= 0; layer--) {
            ReluRelaxation.UnstableNeurons workspace = layers.get(layer).createWorkspace();
            for (int k = 0; k < decreases.length; k++) {
                RadiusSearch search = searches.get(k);
                decreases[k] += layers.get(layer)
                        .relaxActivations(
                                slopes[k], search.state.preActivations.get(layer), search.trialRadius, workspace);
            }
            slopes = layers.get(layer).backpropagate(slopes);
        }
        double[] norms = computeInputNorms(slopes);
        Arrays.setAll(decreases, k -> decreases[k] + searches.get(k).trialRadius * norms[k]);
        return decreases;
    }

    private double[] computeInputNorms(double[]... slopes) {
        try (Matrix conditioned = Matrix.fromRows(Precision.DOUBLE, slopes);
                Matrix inputGradients = backpropagateToInput(conditioned)) {
            return Arrays.stream(Matrices.computeSquaredNorms(inputGradients))
                    .map(Math::sqrt)
                    .toArray();
        }
    }

    /** Converts {@code gradients} with respect to the conditioned row into gradients with respect to the input row. */
    private Matrix backpropagateToInput(Matrix gradients) {
        Matrix inputGradients = Matrix.allocateDoubles(gradients.getRowCount(), conditioning.getInputCount());
        try (Matrix unusedInputs = Matrix.allocateDoubles(gradients.getRowCount(), conditioning.getInputCount())) {
            conditioning.backward(unusedInputs, gradients, inputGradients);
        }
        return inputGradients;
    }

    /** The pre-activations and class scores of one row, and its current radii. */
    private final class RowState {
        final List<double[]> preActivations;
        final double[] scores = new double[intercepts.length];
        final double[] scoreErrors = new double[intercepts.length];
        final int predicted;
        final int[] otherClasses;
        double radius = Double.POSITIVE_INFINITY;
        double spectralRadius = Double.POSITIVE_INFINITY;

        RowState(List<double[]> preActivations, double[] features) {
            this.preActivations = preActivations;
            for (int k = 0; k < scores.length; k++) {
                scores[k] = Vectors.dot(classWeights[k], features) + intercepts[k];
                scoreErrors[k] = relativeRoundingError * Math.abs(intercepts[k]);
                for (int j = 0; j < features.length; j++) {
                    scoreErrors[k] += relativeRoundingError * Math.abs(classWeights[k][j] * features[j]);
                }
            }
            int[] order = IntStream.range(0, scores.length)
                    .boxed()
                    .sorted(Comparator.comparingDouble(k -> -scores[k]))
                    .mapToInt(k -> k)
                    .toArray();
            predicted = order[0];
            otherClasses = Arrays.copyOfRange(order, 1, order.length);
        }
    }

    /** The search interval for the radius of one row against one other class. */
    private final class RadiusSearch {
        final RowState state;
        final double[] weights;
        final double scoreMargin;
        double certifiedRadius;
        double radiusUpperBound;
        double trialRadius;
        double previousRadius = Double.NaN;
        double previousDecrease = Double.NaN;

        RadiusSearch(RowState state, int otherClass) {
            this.state = state;
            int predicted = state.predicted;
            weights = classWeights[predicted].clone();
            Vectors.add(-1, classWeights[otherClass], weights);
            scoreMargin = state.scores[predicted]
                    - state.scores[otherClass]
                    - state.scoreErrors[predicted]
                    - state.scoreErrors[otherClass];
            double lipschitzBound = layers.isEmpty()
                    ? computeInputNorms(weights)[0]
                    : Vectors.norm(weights) * layers.get(layers.size() - 1).getLipschitzBound();
            certifiedRadius = scoreMargin > 0 ? scoreMargin / lipschitzBound : 0;
            radiusUpperBound =
                    Math.min(state.radius, layers.isEmpty() ? certifiedRadius : MAX_RADIUS_FACTOR * certifiedRadius);
            // Most classes do not reduce the current radius, and one trial at that radius shows this.
            trialRadius = state.radius == radiusUpperBound ? radiusUpperBound : certifiedRadius;
        }

        /**
         * Narrows the interval, and selects the next trial radius by modelling {@code decrease} as a power of the
         * radius.
         */
        void updateInterval(double decrease) {
            if (decrease < scoreMargin) {
                certifiedRadius = trialRadius;
                radiusUpperBound = Math.min(radiusUpperBound, trialRadius * scoreMargin / decrease);
            } else {
                radiusUpperBound = trialRadius;
            }
            state.radius = certifiedRadius;
            double exponent = Math.log(decrease / previousDecrease) / Math.log(trialRadius / previousRadius);
            previousRadius = trialRadius;
            previousDecrease = decrease;
            trialRadius *=
                    Math.pow((1 - RELATIVE_TOLERANCE / 2) * scoreMargin / decrease, exponent > 1 ? 1 / exponent : 1);
            if (!(trialRadius > certifiedRadius && trialRadius < radiusUpperBound)) {
                trialRadius = Math.sqrt(certifiedRadius) * Math.sqrt(radiusUpperBound);
            }
        }
    }
}

package io.github.randomfeatures.theory;

import io.github.randomfeatures.internal.dl4j.NdArrays;
import io.github.randomfeatures.layer.RandomReluLayer;
import io.github.randomfeatures.linalg.Blas;
import io.github.randomfeatures.linalg.Lapack;
import io.github.randomfeatures.linalg.Matrices;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Precision;
import io.github.randomfeatures.linalg.Vectors;
import java.util.Arrays;
import java.util.function.UnaryOperator;

/**
 * Computes a linear lower bound on a weighted sum of one layer's ReLU outputs, for network inputs inside a ball.
 *
 * <p>Let t be the change of the pre-activations z. A ball of radius r implies |tᵢ| ≤ r ·
 * {@code neuronLipschitzBounds[i]} and ‖t‖ ≤ ρ = r · {@code lipschitzBound}. The second constraint keeps the bound
 * tight in high dimensions, where no single direction changes every neuron by its maximum. For all slopes αᵢ in [0, 1]
 * and every Lagrange multiplier κ ≥ 0,
 *
 * <pre>Σ vᵢ ReLU(zᵢ + tᵢ) ≥ Σ vᵢ ReLU(zᵢ) + Σ vᵢ αᵢ tᵢ − κρ² − Σ lossᵢ</pre>
 *
 * <p>Here lossᵢ is the maximum over tᵢ of the amount by which neuron i is below its linear approximation, minus κtᵢ².
 * ReLU is convex, so the loss is non-zero only for neurons with vᵢ < 0 whose pre-activation can change sign. The values
 * of α and κ affect only the tightness of the bound.
 */
final class ReluRelaxation {
    /** The ratio of the ends of the logarithmic search interval for κ. At its upper end, κρ² alone exceeds any gain. */
    private static final double MULTIPLIER_RANGE = 1e4;

    private static final int MULTIPLIER_STEP_COUNT = 8;
    /** Compensates for the rounding error of a factorisation or a norm. */
    private static final double ROUNDING_FACTOR = 1 + 1e-6;
    /** A squared spectral norm is overestimated by at most the square of this factor. */
    private static final double NORM_STEP = 1.01;

    private final Matrix weights;
    private final double[] biases;
    private final double[] neuronLipschitzBounds;
    private final double lipschitzBound;

    /**
     * @param toInput converts the weight rows into gradients with respect to an earlier vector in the network
     * @param inputLipschitzBound a Lipschitz bound of that vector as a function of the network's input
     */
    private ReluRelaxation(RandomReluLayer layer, UnaryOperator<Matrix> toInput, double inputLipschitzBound) {
        double scale = Math.sqrt(2.0 / layer.getNOut());
        weights = NdArrays.asMatrix(layer.weights().transpose());
        Blas.scale(scale, weights);
        biases = Vectors.scale(scale, layer.biases().toDoubleVector());
        try (Matrix neurons = toInput.apply(weights)) {
            neuronLipschitzBounds = Arrays.stream(Matrices.computeSquaredNorms(neurons))
                    .map(squaredNorm -> ROUNDING_FACTOR * inputLipschitzBound * Math.sqrt(squaredNorm))
                    .toArray();
            lipschitzBound = ROUNDING_FACTOR * inputLipschitzBound * boundSpectralNorm(neurons);
        }
    }

    /**
     * @param toInput converts gradients with respect to the layer's input into gradients with respect to the network's
     *     input
     */
    static ReluRelaxation createFirst(RandomReluLayer layer, UnaryOperator<Matrix> toInput) {
        return new ReluRelaxation(layer, toInput, 1);
    }

    ReluRelaxation createNext(RandomReluLayer nextLayer) {
        return new ReluRelaxation(nextLayer, neurons -> neurons.sliceRows(0, neurons.getRowCount()), lipschitzBound);
    }

    /** Returns an upper bound on the product of the spectral norms of all layers up to and including this one. */
    double getLipschitzBound() {
        return lipschitzBound;
    }

    /** Returns the pre-activations z for each row of {@code inputs}. */
    double[][] computePreActivations(double[][] inputs) {
        try (Matrix rows = Matrix.fromRows(Precision.DOUBLE, inputs)) {
            double[][] preActivations = Matrices.multiplyTransposed(rows, weights);
            Arrays.stream(preActivations).forEach(row -> Vectors.add(1, biases, row));
            return preActivations;
        }
    }

    /**
     * Converts {@code slopes}, gradients with respect to the pre-activations, into gradients with respect to the
     * layer's input.
     */
    double[][] backpropagate(double[][] slopes) {
        try (Matrix gradients = Matrix.fromRows(Precision.DOUBLE, slopes);
                Matrix inputGradients = Matrix.allocateDoubles(slopes.length, weights.getColumnCount())) {
            Blas.multiply(gradients, weights, inputGradients);
            return inputGradients.toArrays();
        }
    }

    /** Allocates a workspace for {@link #relaxActivations}, for use by one thread. */
    UnstableNeurons createWorkspace() {
        return new UnstableNeurons(biases.length);
    }

    /** Replaces each weight vᵢ by the slope vᵢ αᵢ, and returns κρ² + Σ lossᵢ. */
    double relaxActivations(double[] v, double[] z, double radius, UnstableNeurons neurons) {
        neurons.neuronCount = 0;
        neurons.activationSum = 0;
        neurons.maxChangeNorm = radius * lipschitzBound;
        for (int i = 0; i < v.length; i++) {
            if (v[i] < 0 && Math.abs(z[i]) < radius * neuronLipschitzBounds[i]) {
                neurons.addNeuron(i, -v[i], z[i], radius * neuronLipschitzBounds[i]);
            } else if (z[i] <= 0) {
                v[i] = 0;
            }
        }
        double multiplier = neurons.optimiseMultiplier();
        for (int k = 0; k < neurons.neuronCount; k++) {
            v[neurons.indices[k]] *= neurons.computeSlope(k, multiplier);
        }
        return neurons.computeRelaxationError(multiplier);
    }

    /**
     * Returns an upper bound on the spectral norm: μ exceeds all eigenvalues of aᵀa if μI − aᵀa has a Cholesky factor.
     */
    private static double boundSpectralNorm(Matrix a) {
        double high = Arrays.stream(Matrices.computeSquaredNorms(a)).sum();
        double low = high / Math.min(a.getRowCount(), a.getColumnCount());
        // The asymptotic value for a Gaussian matrix, which brackets the norm of a large one in two trials.
        double gaussianEstimate =
                high * Math.pow(1 / Math.sqrt(a.getRowCount()) + 1 / Math.sqrt(a.getColumnCount()), 2);
        try (Matrix negated = Matrices.computeSmallerGram(-1, a)) {
            for (int step = 0; high > 1.001 * NORM_STEP * NORM_STEP * low; step++) {
                double trial = step == 0 ? gaussianEstimate * NORM_STEP : gaussianEstimate / NORM_STEP;
                if (!(trial > low && trial < high)) {
                    trial = Math.sqrt(low) * Math.sqrt(high);
                }
                if (isPositiveDefinite(negated, trial)) {
                    high = trial;
                } else {
                    low = trial;
                }
            }
        }
        return Math.sqrt(high);
    }

    private static boolean isPositiveDefinite(Matrix symmetric, double shift) {
        try (Matrix shifted = symmetric.copy(Precision.DOUBLE)) {
            for (int i = 0; i < shifted.getRowCount(); i++) {
                shifted.set(i, i, shifted.get(i, i) + shift);
            }
            return Lapack.factorCholesky(shifted);
        }
    }

    /** The neurons that have a negative weight and whose pre-activation can change sign within the ball. */
    static final class UnstableNeurons {
        private final int[] indices;
        private final double[] magnitudes;
        private final double[] preActivations;
        private final double[] maxChanges;
        /** Slope α = 1/2 + preActivation · max(κ · slopeFactor, minSlopeFactor), clamped to [0, 1]. */
        private final double[] slopeFactors;

        private final double[] minSlopeFactors;
        private final double[] weightedSlopes;
        private final double[] losses;
        private double maxChangeNorm;
        /** Σ magnitude · ReLU(preActivation). */
        private double activationSum;

        private int neuronCount;

        private UnstableNeurons(int capacity) {
            indices = new int[capacity];
            magnitudes = new double[capacity];
            preActivations = new double[capacity];
            maxChanges = new double[capacity];
            slopeFactors = new double[capacity];
            minSlopeFactors = new double[capacity];
            weightedSlopes = new double[capacity];
            losses = new double[capacity];
        }

        private void addNeuron(int neuron, double magnitude, double z, double maxChange) {
            indices[neuronCount] = neuron;
            magnitudes[neuronCount] = magnitude;
            preActivations[neuronCount] = z;
            activationSum += magnitude * Math.max(0, z);
            slopeFactors[neuronCount] = Math.min(Double.MAX_VALUE, 2 / magnitude);
            minSlopeFactors[neuronCount] = 0.5 / maxChange;
            maxChanges[neuronCount++] = maxChange;
        }

        /** Returns the κ that minimises the relaxation error, from a golden-section search and the candidate κ = 0. */
        private double optimiseMultiplier() {
            if (neuronCount == 0) {
                return 0;
            }
            double goldenRatio = (Math.sqrt(5) - 1) / 2;
            double end = Math.log(Math.sqrt(Vectors.dot(magnitudes, magnitudes, neuronCount)) / maxChangeNorm);
            double start = end - Math.log(MULTIPLIER_RANGE);
            double best = start + goldenRatio * (end - start);
            double minError = computeRelaxationError(Math.exp(best));
            for (int step = 0; step < MULTIPLIER_STEP_COUNT; step++) {
                double candidate = start + end - best;
                double error = computeRelaxationError(Math.exp(candidate));
                if (error < minError) {
                    end = best;
                    best = candidate;
                    minError = error;
                } else {
                    start = end;
                    end = candidate;
                }
            }
            return minError < computeRelaxationError(0) ? Math.exp(best) : 0;
        }

        /** Returns the slope that approximately equalises the losses for positive and negative pre-activations. */
        private double computeSlope(int k, double multiplier) {
            return Math.min(
                    1,
                    Math.max(0, 0.5 + preActivations[k] * Math.max(multiplier * slopeFactors[k], minSlopeFactors[k])));
        }

        /** Returns κρ² + Σ lossᵢ. Each loop is short enough for the JIT compiler to vectorise. */
        private double computeRelaxationError(double multiplier) {
            double changePerSlope = Math.min(Double.MAX_VALUE, 0.5 / multiplier);
            for (int k = 0; k < neuronCount; k++) {
                weightedSlopes[k] = magnitudes[k] * computeSlope(k, multiplier);
            }
            for (int k = 0; k < neuronCount; k++) {
                double remainingSlope = magnitudes[k] - weightedSlopes[k];
                double increase = Math.min(maxChanges[k], remainingSlope * changePerSlope);
                losses[k] = increase * (remainingSlope - multiplier * increase) + magnitudes[k] * preActivations[k];
            }
            for (int k = 0; k < neuronCount; k++) {
                double decrease = Math.min(maxChanges[k], weightedSlopes[k] * changePerSlope);
                losses[k] = Math.max(losses[k], decrease * (weightedSlopes[k] - multiplier * decrease));
            }
            double total = multiplier * maxChangeNorm * maxChangeNorm - activationSum;
            for (int k = 0; k < neuronCount; k++) {
                total += losses[k];
            }
            return total;
        }
    }
}

package io.github.randomfeatures.theory;

import io.github.randomfeatures.geometry.Hyperplane;
import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.internal.dl4j.NdArrays;
import io.github.randomfeatures.layer.RandomReluLayer;
import io.github.randomfeatures.linalg.Matrices;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Parallel;
import io.github.randomfeatures.linalg.Vectors;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.IntStream;
import org.nd4j.linalg.dataset.DataSet;

/**
 * The separator of Lemma 24: the unweighted sum of the neurons that are inactive ("silent") on every row of one class.
 * It needs no optimisation, and it separates the classes if each row of the other class activates at least one of these
 * neurons.
 *
 * @param silentClass the class on which the neurons are inactive, 0 or 1
 * @param neurons the number of neurons that are inactive on {@code silentClass}
 * @param hyperplane the separator in feature space, midway between the classes, with class 1 on its positive side
 * @param margin the exact margin of {@code hyperplane}
 * @param corollaryMargin the lower bound t n′ / 2n of Corollary 25 on {@code margin}, maximised over t
 */
public record SilentNeurons(
        int silentClass, int neurons, Hyperplane hyperplane, double margin, double corollaryMargin) {

    /**
     * Returns the separator with the larger margin over both class orders (Remark 11), or empty if neither separates.
     */
    public static Optional<SilentNeurons> of(RandomReluLayer layer, DataSet data) {
        try (ClassFeatures negative = ClassFeatures.computeForClass(layer, data, 0);
                ClassFeatures positive = ClassFeatures.computeForClass(layer, data, 1)) {
            return Parallel.map(
                            2,
                            classIndex -> classIndex == 0
                                    ? createSeparator(layer, negative, positive, 0)
                                    : createSeparator(layer, positive, negative, 1))
                    .stream()
                    .flatMap(Optional::stream)
                    .max(Comparator.comparingDouble(SilentNeurons::margin));
        }
    }

    /**
     * Returns the separator for {@code silentClass}, or empty if a row of the other class activates none of its
     * neurons.
     */
    public static Optional<SilentNeurons> of(RandomReluLayer layer, DataSet data, int silentClass) {
        try (ClassFeatures silent = ClassFeatures.computeForClass(layer, data, silentClass);
                ClassFeatures other = ClassFeatures.computeForClass(layer, data, 1 - silentClass)) {
            return createSeparator(layer, silent, other, silentClass);
        }
    }

    private static Optional<SilentNeurons> createSeparator(
            RandomReluLayer layer, ClassFeatures silent, ClassFeatures other, int silentClass) {
        double[] negatedMaxima = computeNegatedMaxPreActivations(layer, silent.inputs());
        int width = negatedMaxima.length;
        int[] inactiveNeurons =
                IntStream.range(0, width).filter(i -> negatedMaxima[i] >= 0).toArray();
        double minActivationSum = Double.POSITIVE_INFINITY;
        // Entry k is the maximum t at which inactiveNeurons.length - k neurons t-separate each row so far.
        double[] maxThresholds = Vectors.createFilled(inactiveNeurons.length, Double.POSITIVE_INFINITY);
        double[] features = new double[width];
        double[] sorted = new double[inactiveNeurons.length];
        for (int row = 0; row < other.getRowCount(); row++) {
            other.features().readRow(row, features);
            minActivationSum = Math.min(
                    minActivationSum,
                    Arrays.stream(inactiveNeurons).mapToDouble(i -> features[i]).sum());
            if (minActivationSum <= 0) {
                return Optional.empty();
            }
            Arrays.setAll(
                    sorted,
                    k -> Math.min(
                            negatedMaxima[inactiveNeurons[k]], features[inactiveNeurons[k]] * Math.sqrt(width / 2.0)));
            Arrays.sort(sorted);
            Arrays.setAll(maxThresholds, k -> Math.min(maxThresholds[k], sorted[k]));
        }
        double bound = IntStream.range(0, maxThresholds.length)
                .mapToDouble(k -> maxThresholds[k] * (maxThresholds.length - k) / (2.0 * width))
                .max()
                .orElseThrow();
        double margin = minActivationSum / Math.sqrt(inactiveNeurons.length) / 2;
        int sign = silentClass == 0 ? 1 : -1;
        double[] normal = new double[width];
        Arrays.stream(inactiveNeurons).forEach(i -> normal[i] = sign / Math.sqrt(inactiveNeurons.length));
        return Optional.of(new SilentNeurons(
                silentClass, inactiveNeurons.length, Hyperplane.of(normal, -sign * margin), margin, bound));
    }

    /** Returns the negated maximum pre-activation of each neuron over {@code rows}. */
    private static double[] computeNegatedMaxPreActivations(RandomReluLayer layer, Matrix rows) {
        Matrix weights = NdArrays.asMatrix(layer.weights().transpose());
        double[] maxima = Vectors.createFilled(weights.getRowCount(), Double.NEGATIVE_INFINITY);
        for (int startIndex = 0; startIndex < rows.getRowCount(); startIndex += RowMatrices.BLOCK_ROW_COUNT) {
            Checks.throwIfInterrupted();
            for (double[] products : Matrices.multiplyTransposed(
                    rows.sliceRows(startIndex, Math.min(rows.getRowCount(), startIndex + RowMatrices.BLOCK_ROW_COUNT)),
                    weights)) {
                Arrays.setAll(maxima, i -> Math.max(maxima[i], products[i]));
            }
        }
        Vectors.add(1, layer.biases().toDoubleVector(), maxima);
        return Vectors.scale(-1, maxima);
    }
}

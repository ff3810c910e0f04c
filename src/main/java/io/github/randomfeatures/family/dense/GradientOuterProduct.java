package io.github.randomfeatures.family.dense;

import io.github.randomfeatures.layer.GuidedReluLayer;
import io.github.randomfeatures.linalg.Blas;
import io.github.randomfeatures.linalg.FeatureMap;
import io.github.randomfeatures.linalg.Lapack;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Precision;
import io.github.randomfeatures.linalg.Vectors;
import io.github.randomfeatures.random.RandomStream;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The directions and columns that a fitted function depends on, from which new neurons are drawn.
 *
 * <p>With M the mean outer product of the function's gradients, new weights are approximately M^½ times standard normal
 * ones, as in recursive feature machines. The components are the parameters of {@link GuidedReluLayer.Builder}.
 *
 * @param groups null unless every second neuron is sparse
 */
record GradientOuterProduct(
        double base, double[][] directions, @Nullable ColumnGroups groups) {
    /** The limit on the order of the eigendecomposition. */
    static final int MAX_INPUT_COUNT = 1024;

    private static final int MAX_DIRECTION_COUNT = 64;

    /** Every direction keeps this fraction of the leading direction's weight, in case the first fit missed it. */
    private static final double MIN_RELATIVE_GAIN = 0.05;

    /**
     * @param sizes the number of inputs that each column has
     * @param scale the factor that gives a sparse neuron a pre-activation of unit variance
     */
    record ColumnGroups(int[] sizes, double[] relevances, double scale) {}

    /**
     * Returns null if the function is constant.
     *
     * @param inputs centred rows
     * @param weights the function's weights on the features of {@code map}, with one row for each problem
     * @param groupSizes the number of inputs that each column has
     */
    static @Nullable GradientOuterProduct compute(
            Matrix inputs, FeatureMap map, double[][] weights, int[] groupSizes, RandomStream random) {
        try (Matrix gradients = computeGradients(inputs, map, weights, random);
                Matrix outerProduct = computeMeanOuterProduct(gradients);
                Matrix covarianceMatrix = computeMeanOuterProduct(inputs);
                Matrix eigenvectors = Matrix.allocateDoubles(
                        Math.min(MAX_DIRECTION_COUNT, inputs.getColumnCount()), inputs.getColumnCount())) {
            double[][] covariance = covarianceMatrix.toArrays();
            ColumnGroups groups = computeGroups(outerProduct.toArrays(), covariance, groupSizes);
            if (groups == null) {
                return null;
            }
            double[] gains = Arrays.stream(Lapack.computeLeadingEigenvectors(outerProduct, eigenvectors))
                    .map(eigenvalue -> Math.sqrt(Math.max(0, eigenvalue)))
                    .toArray();
            double base = gains[0] + MIN_RELATIVE_GAIN * gains[gains.length - 1];
            double[][] directions = eigenvectors.toArrays();
            double squaredNorm = base * base * computeTrace(covariance, 0, covariance.length);
            for (int k = 0; k < directions.length; k++) {
                double gain = base + gains[k] - gains[0];
                squaredNorm += (gain * gain - base * base) * computeVarianceAlong(covariance, directions[k]);
            }
            double scale = 1 / Math.sqrt(squaredNorm);
            Arrays.setAll(directions, k -> Vectors.scale(Math.sqrt(scale * (gains[k] - gains[0])), directions[k]));
            return new GradientOuterProduct(scale * base, directions, groups);
        }
    }

    GradientOuterProduct withoutSparseNeurons() {
        return new GradientOuterProduct(base, directions, null);
    }

    GuidedReluLayer.Builder createBuilder() {
        GuidedReluLayer.Builder builder = new GuidedReluLayer.Builder().directions(base, directions);
        return groups == null ? builder : builder.groups(groups.sizes, groups.relevances, groups.scale);
    }

    /**
     * Each row takes the gradient of a randomly signed sum of the problems, whose mean outer product is that of all.
     */
    private static Matrix computeGradients(Matrix inputs, FeatureMap map, double[][] weights, RandomStream random) {
        double[][] signs = new double[inputs.getRowCount()][weights.length];
        Arrays.stream(signs).forEach(row -> Arrays.setAll(row, problem -> 2 * random.nextInt(2) - 1));
        Precision precision = inputs.getPrecision();
        try (Matrix signMatrix = Matrix.fromRows(precision, signs);
                Matrix weightMatrix = Matrix.fromRows(precision, weights);
                Matrix featureGradients = Matrix.allocate(precision, inputs.getRowCount(), map.getOutputCount())) {
            Blas.multiply(signMatrix, weightMatrix, featureGradients);
            Matrix gradients = Matrix.allocate(precision, inputs.getRowCount(), inputs.getColumnCount());
            map.backward(inputs, featureGradients, gradients);
            return gradients;
        }
    }

    /** Returns the lower triangle, in DOUBLE. */
    private static Matrix computeMeanOuterProduct(Matrix rows) {
        try (Matrix product = Matrix.allocate(rows.getPrecision(), rows.getColumnCount(), rows.getColumnCount())) {
            Blas.addColumnGram(1.0 / rows.getRowCount(), rows, 0, product);
            return product.copy(Precision.DOUBLE);
        }
    }

    /** A column's relevance is the first-order standard deviation of the function as that column varies. */
    private static @Nullable ColumnGroups computeGroups(double[][] outerProduct, double[][] covariance, int[] sizes) {
        double[] relevances = new double[sizes.length];
        double weightedVariance = 0;
        for (int group = 0, offset = 0; group < sizes.length; offset += sizes[group], group++) {
            double variance = 0;
            for (int j = offset; j < offset + sizes[group]; j++) {
                variance += 2 * Vectors.dot(outerProduct[j], covariance[j], offset, j)
                        + outerProduct[j][j] * covariance[j][j];
            }
            relevances[group] = Math.sqrt(Math.max(0, variance));
            weightedVariance += relevances[group] * computeTrace(covariance, offset, offset + sizes[group]);
        }
        double scale = Math.sqrt(Arrays.stream(relevances).sum() / weightedVariance);
        return Double.isFinite(scale) ? new ColumnGroups(sizes, relevances, scale) : null;
    }

    private static double computeTrace(double[][] matrix, int startIndex, int endIndex) {
        return IntStream.range(startIndex, endIndex)
                .mapToDouble(j -> matrix[j][j])
                .sum();
    }

    private static double computeVarianceAlong(double[][] lowerCovariance, double[] direction) {
        return IntStream.range(0, direction.length)
                .mapToDouble(j -> direction[j]
                        * (2 * Vectors.dot(lowerCovariance[j], direction, j) + lowerCovariance[j][j] * direction[j]))
                .sum();
    }
}

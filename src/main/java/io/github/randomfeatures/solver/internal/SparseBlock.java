package io.github.randomfeatures.solver.internal;

import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Moments;
import io.github.randomfeatures.linalg.SparseRows;
import io.github.randomfeatures.linalg.Vectors;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A block of {@link SparseRows}, which does not support {@link #getFeatures}. The centring and the constant column are
 * part of the background row, which all blocks of a fit share, so the cost of a row is proportional to its entry count.
 */
final class SparseBlock extends Block {
    private SparseRows features;
    /** The inner product of each row's entries with the background. */
    private final double[] backgroundProducts;

    SparseBlock(long id, SparseRows features, double[][] targets, double @Nullable [] weights) {
        super(id, features.getColumnCount(), targets, weights);
        this.features = features.subtractRow(new double[featureCount + 1]);
        backgroundProducts = new double[rowCount];
    }

    @Override
    double estimateTotalVariance() {
        Moments moments = new Moments(featureCount + 1);
        moments.add(features);
        return Arrays.stream(moments.getVariances()).sum();
    }

    @Override
    void subtractRow(Matrix shift) {
        features = features.subtractRow(shift.getRow(0));
        System.arraycopy(features.computeSquaredNorms(), 0, squaredNorms, 0, rowCount);
        Arrays.setAll(backgroundProducts, i -> features.dotEntries(i, features.getBackgroundRow()));
    }

    @Override
    void multiply(Matrix vectors, double[][] products) {
        features.multiply(vectors.toArrays(), products);
    }

    @Override
    void addCombinations(double[][] coefficients, Matrix total) {
        for (int k = 0; k < coefficients.length; k++) {
            double[] sum = Vectors.scale(Arrays.stream(coefficients[k]).sum(), features.getBackgroundRow());
            for (int i = 0; i < rowCount; i++) {
                if (coefficients[k][i] != 0) {
                    features.addEntries(coefficients[k][i], i, sum);
                }
            }
            Sums.add(total, k, 0, sum);
        }
    }

    @Override
    void addGramProducts(double[][] factors, Matrix vectors, Matrix total) {
        addGramProductsInTwoPasses(factors, vectors, total);
    }

    /** Returns incremental weights that are valid for all blocks of this fit. */
    IncrementalWeights createIncrementalWeights(double[] start) {
        return new LazyWeights(start.clone(), features.getBackgroundRow());
    }

    /**
     * Represents {@code explicitWeights + backgroundCoefficient · background}, and evaluates that sum only in toArray.
     */
    private static final class LazyWeights implements IncrementalWeights {
        private final double[] explicitWeights;
        private final double[] background;
        private final double backgroundSquaredNorm;
        private double backgroundCoefficient;
        /** The inner product of the weights with the background. */
        private double backgroundScore;

        LazyWeights(double[] start, double[] background) {
            explicitWeights = start;
            this.background = background;
            backgroundSquaredNorm = Vectors.dot(background, background);
            backgroundScore = Vectors.dot(background, start);
        }

        @Override
        public double dot(Block block, int row) {
            SparseBlock sparse = (SparseBlock) block;
            return sparse.features.dotEntries(row, explicitWeights)
                    + backgroundCoefficient * sparse.backgroundProducts[row]
                    + backgroundScore;
        }

        @Override
        public void add(double factor, Block block, int row) {
            SparseBlock sparse = (SparseBlock) block;
            sparse.features.addEntries(factor, row, explicitWeights);
            backgroundCoefficient += factor;
            backgroundScore += factor * (sparse.backgroundProducts[row] + backgroundSquaredNorm);
        }

        @Override
        public double[] toArray() {
            double[] weights = explicitWeights.clone();
            Vectors.add(backgroundCoefficient, background, weights);
            return weights;
        }
    }
}

package io.github.randomfeatures.limits;

import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.internal.dl4j.NdArrays;
import io.github.randomfeatures.layer.RandomReluLayer;
import io.github.randomfeatures.linalg.Blas;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Precision;
import io.github.randomfeatures.random.RandomStream;
import java.util.stream.IntStream;
import org.nd4j.linalg.api.ndarray.INDArray;

/** A family of random embeddings: the distribution 𝒫 of Definitions 2 and 4, for each dimension. */
@FunctionalInterface
public interface Embeddings {
    /**
     * Returns the features of the draw {@code seed}: one row for each row of {@code points}, and {@code dimension}
     * columns.
     */
    INDArray embed(INDArray points, int dimension, long seed);

    /**
     * Returns whether, for a fixed seed, the first d columns of any embedding span the same functions as the embedding
     * of dimension d. If so, one factorisation measures every dimension.
     */
    default boolean isNested() {
        return false;
    }

    /** Returns the features of a {@link RandomReluLayer} whose biases are uniform on [−maxBias, maxBias]. */
    static Embeddings relu(double maxBias) {
        Checks.requireNonNegative("maxBias", maxBias);
        return new Embeddings() {
            @Override
            public INDArray embed(INDArray points, int dimension, long seed) {
                RandomReluLayer layer = new RandomReluLayer.Builder()
                        .nIn(points.size(1))
                        .nOut(dimension)
                        .maxBias(maxBias)
                        .seed(seed)
                        .build();
                try (Matrix rows = NdArrays.asMatrix(points).copy(Precision.DOUBLE);
                        Matrix features = layer.getFeatureMap(Precision.DOUBLE).computeFeatures(rows)) {
                    return NdArrays.toArray(features);
                }
            }

            @Override
            public boolean isNested() {
                return true;
            }
        };
    }

    /** Returns this family at dimension {@code width}, followed by a random {@link Projection} (Lemma 5). */
    default Embeddings projectedFrom(int width) {
        return (points, dimension, seed) -> Projection.gaussian(width, dimension, RandomStream.deriveSeed(seed, 0))
                .apply(embed(points, width, seed));
    }

    /**
     * Returns this family at dimension {@code width}, projected onto the span of d randomly sampled points, where d is
     * the requested dimension (Theorem 15). Any predictor that a kernel method learns from those samples is linear in
     * the result.
     */
    default Embeddings spanOfSamples(int width) {
        return (points, dimension, seed) -> {
            RandomStream random = RandomStream.of(seed, 0);
            int pointCount = (int) points.size(0);
            int[] sampleIndices = IntStream.generate(() -> random.nextInt(pointCount))
                    .limit(dimension)
                    .toArray();
            try (Matrix features = NdArrays.asMatrix(embed(points, width, seed)).copy(Precision.DOUBLE);
                    Matrix samples = features.selectRows(sampleIndices);
                    OrthonormalBasis basis = OrthonormalBasis.orthonormaliseRows(samples);
                    Matrix coordinates = Matrix.allocateDoubles(pointCount, dimension)) {
                Blas.multiplyTransposed(features, basis.getVectors(), coordinates.sliceColumns(0, basis.getRank()));
                return NdArrays.toArray(coordinates);
            }
        };
    }
}

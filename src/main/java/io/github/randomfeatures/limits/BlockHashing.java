package io.github.randomfeatures.limits;

import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.internal.dl4j.NdArrays;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.random.RandomStream;
import java.util.Arrays;
import org.nd4j.linalg.api.ndarray.INDArray;

/**
 * The embedding of Theorem 6, which approximates {@linkplain HardClass#decisionLists decision lists} in a low
 * dimension.
 *
 * <p>Each of the k blocks is hashed into q = dimension / k buckets and one-hot encoded. A prediction is wrong only if
 * two unequal blocks collide, so the expected 0/1 loss is at most k/q for any block length.
 *
 * @param blockCount the number of blocks, k
 * @param bits the number of bits in each block
 */
public record BlockHashing(int blockCount, int bits) implements Embeddings {
    /** The weights double with each block, and their sum must be exactly representable as a double. */
    private static final int MAX_BLOCKS = 50;

    public BlockHashing {
        Checks.requirePositive("bits", bits);
        Checks.requirePositive("blockCount", blockCount);
    }

    /** Returns k ⌈k / {@code epsilon}⌉, a dimension at which the expected 0/1 loss is at most {@code epsilon}. */
    public double computeDimension(double epsilon) {
        return blockCount * Math.ceil(blockCount / Checks.requirePositive("epsilon", epsilon));
    }

    /** Columns from index k · q onwards are zero. */
    @Override
    public INDArray embed(INDArray points, int dimension, long seed) {
        Matrix vertices = validateVertices(points);
        int bucketCount = Checks.requirePositive("dimension", dimension) / blockCount;
        try (Matrix features = Matrix.allocateDoubles(vertices.getRowCount(), dimension)) {
            for (int i = 0; i < vertices.getRowCount() && bucketCount > 0; i++) {
                double[] vertex = vertices.getRow(i);
                for (int block = 0; block < blockCount; block++) {
                    features.set(i, computeColumnIndex(vertex, block, bucketCount, seed), 1);
                }
            }
            return NdArrays.toArray(features);
        }
    }

    /**
     * Returns one row of weights for each row of {@code lists}, for the embedding with the same {@code dimension} and
     * {@code seed}. A decision list is encoded as its pattern of ±1 values.
     */
    public INDArray computeWeights(INDArray lists, int dimension, long seed) {
        Matrix vertices = validateVertices(lists);
        int bucketCount = dimension / blockCount;
        Checks.require(bucketCount > 0, "dimension must be at least blockCount (%d), but is %d", blockCount, dimension);
        Checks.require(
                blockCount <= MAX_BLOCKS,
                "weights are exact only for a blockCount of at most %d, but it is %d",
                MAX_BLOCKS,
                blockCount);
        try (Matrix weights = Matrix.allocateDoubles(vertices.getRowCount(), dimension)) {
            for (int i = 0; i < vertices.getRowCount(); i++) {
                double[] list = vertices.getRow(i);
                double[] row = new double[dimension];
                // Exactly one bucket of the first block is 1, so the prediction is +1 if no block matches.
                Arrays.fill(row, 0, bucketCount, 1);
                for (int block = 0; block < blockCount; block++) {
                    row[computeColumnIndex(list, block, bucketCount, seed)] +=
                            Math.scalb((double) DecisionLists.getBlockLabel(block), block + 1);
                }
                weights.writeRow(i, row);
            }
            return NdArrays.toArray(weights);
        }
    }

    private Matrix validateVertices(INDArray rows) {
        Matrix vertices = NdArrays.asMatrix(rows);
        Checks.require(
                vertices.getColumnCount() == (long) blockCount * bits,
                "the rows have %d columns, but %d blocks of %d bits are expected",
                vertices.getColumnCount(),
                blockCount,
                bits);
        return vertices;
    }

    private int computeColumnIndex(double[] vertex, int block, int bucketCount, long seed) {
        long hash = RandomStream.deriveSeed(seed, block);
        for (int j = block * bits; j < (block + 1) * bits; j++) {
            hash = RandomStream.deriveSeed(hash, vertex[j] > 0 ? 0 : 1);
        }
        return block * bucketCount + RandomStream.of(hash).nextInt(bucketCount);
    }
}

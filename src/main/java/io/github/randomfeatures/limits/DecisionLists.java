package io.github.randomfeatures.limits;

import io.github.randomfeatures.random.RandomStream;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/**
 * The decision lists of Appendix B.1. A member is a vertex of the hypercube. Its value is −1 if the last block in which
 * it equals the point has an odd 1-based index, and +1 otherwise.
 */
record DecisionLists(int blockCount, int bitsPerBlock) implements FunctionFamily<double[]> {
    /** Returns the label for the case that the 0-based {@code block} is the last matching block. */
    static int getBlockLabel(int block) {
        return block % 2 == 0 ? -1 : 1;
    }

    @Override
    public int inputCount() {
        return blockCount * bitsPerBlock;
    }

    @Override
    public boolean isBoolean() {
        return true;
    }

    @Override
    public List<double[]> listMembers(int maxCount, RandomStream random) {
        return countMembers() <= maxCount
                ? List.of(BooleanHypercube.enumerateVertices(inputCount(), 1 << inputCount()))
                : Stream.generate(() -> BooleanHypercube.sampleVertex(inputCount(), random))
                        .limit(maxCount)
                        .toList();
    }

    @Override
    public double evaluateMember(double[] member, double[] point) {
        for (int block = blockCount - 1; block >= 0; block--) {
            if (isBlockEqual(member, point, block)) {
                return getBlockLabel(block);
            }
        }
        return 1;
    }

    @Override
    public double computeInnerProduct(double[] first, double[] second) {
        double probability = Math.pow(2, -bitsPerBlock);
        // Both expectations, of one list and of the product of the two, cover the blocks processed so far.
        double mean = 1;
        double product = 1;
        for (int block = 0; block < blockCount; block++) {
            product = isBlockEqual(first, second, block)
                    ? probability + (1 - probability) * product
                    : 2 * probability * getBlockLabel(block) * mean + (1 - 2 * probability) * product;
            mean = probability * getBlockLabel(block) + (1 - probability) * mean;
        }
        return product;
    }

    @Override
    public double countMembers() {
        return Math.pow(2, inputCount());
    }

    private boolean isBlockEqual(double[] first, double[] second, int block) {
        return Arrays.equals(
                first,
                block * bitsPerBlock,
                (block + 1) * bitsPerBlock,
                second,
                block * bitsPerBlock,
                (block + 1) * bitsPerBlock);
    }
}

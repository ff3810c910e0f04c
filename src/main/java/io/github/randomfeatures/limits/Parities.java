package io.github.randomfeatures.limits;

import io.github.randomfeatures.random.RandomStream;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.commons.math3.util.Combinations;
import org.nd4j.shade.guava.math.BigIntegerMath;

/**
 * The products of the subsets of the bits: either all subsets, or those of one size. A member is an ascending array of
 * bit indices.
 */
record Parities(int inputCount, int minSubsetSize, int maxSubsetSize) implements FunctionFamily<int[]> {
    @Override
    public boolean isBoolean() {
        return true;
    }

    @Override
    public List<int[]> listMembers(int maxCount, RandomStream random) {
        if (countMembers() <= maxCount) {
            List<int[]> subsets = new ArrayList<>();
            for (int size = minSubsetSize; size <= maxSubsetSize; size++) {
                new Combinations(inputCount, size).forEach(subsets::add);
            }
            return subsets;
        }
        Set<BitSet> sampledSubsets = new LinkedHashSet<>();
        while (sampledSubsets.size() < maxCount) {
            IntStream subset = minSubsetSize == maxSubsetSize
                    ? Arrays.stream(selectTargetMember(random))
                    : IntStream.range(0, inputCount).filter(bit -> random.nextInt(2) == 0);
            sampledSubsets.add(subset.collect(BitSet::new, BitSet::set, BitSet::or));
        }
        return sampledSubsets.stream().map(subset -> subset.stream().toArray()).toList();
    }

    @Override
    public int[] selectTargetMember(RandomStream random) {
        return Arrays.stream(random.nextPermutation(inputCount), 0, maxSubsetSize)
                .sorted()
                .toArray();
    }

    @Override
    public double evaluateMember(int[] subset, double[] point) {
        // Counting signs is faster than a chain of products.
        long negativeCount = 0;
        for (int bit : subset) {
            negativeCount += Double.doubleToRawLongBits(point[bit]) >>> 63;
        }
        return negativeCount % 2 == 0 ? 1 : -1;
    }

    @Override
    public double computeInnerProduct(int[] first, int[] second) {
        return Arrays.equals(first, second) ? 1 : 0;
    }

    @Override
    public double countMembers() {
        return countSubsets().doubleValue();
    }

    @Override
    public LowerBound.Route computeClosedFormBound(double epsilon) {
        return new LowerBound.Route(
                "all members are orthonormal (Theorem 19)", LowerBound.ofOrthonormal(countSubsets(), epsilon), false);
    }

    private BigInteger countSubsets() {
        return minSubsetSize == maxSubsetSize
                ? BigIntegerMath.binomial(inputCount, maxSubsetSize)
                : BigInteger.TWO.pow(inputCount);
    }
}

package io.github.randomfeatures.limits;

import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.internal.dl4j.NdArrays;
import io.github.randomfeatures.linalg.Matrices;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Vectors;
import java.util.ArrayList;
import java.util.List;
import org.nd4j.linalg.api.ndarray.INDArray;

/**
 * A subset of a class such that every hypothesis is within a loss of ε of some member (Lemma 8). The members' values
 * form an embedding, so their number is an upper bound on the probabilistic dimension complexity.
 *
 * @param members the indices of the selected hypotheses
 * @param nearest for each hypothesis, the index in {@code members} of its nearest member
 * @param worstLoss the maximum loss between a hypothesis and its nearest member
 */
public record Cover(int[] members, int[] nearest, double worstLoss) {
    /**
     * Repeatedly adds the hypothesis with the largest loss until no loss exceeds {@code epsilon}. A hypothesis is
     * predicted by its nearest member with weight 1, or slightly more than 1 for the margin loss.
     */
    public static Cover greedy(HypothesisClass hypotheses, PointLoss loss, double epsilon) {
        Checks.requireNonNegative("epsilon", epsilon);
        Complexity.requireCompatibleLabels(hypotheses, loss);
        // Between ±1 functions, squared and hinge loss are both twice the rate of disagreement.
        double factor = loss.isConvex() ? 1 : 0.5;
        double[] losses = Vectors.createFilled(hypotheses.size(), Double.POSITIVE_INFINITY);
        int[] nearest = new int[losses.length];
        List<Integer> members = new ArrayList<>();
        int worstIndex = 0;
        while (losses[worstIndex] > epsilon) {
            Checks.throwIfInterrupted();
            int member = worstIndex;
            double[] innerProducts = hypotheses.computeInnerProducts(member);
            for (int h = 0; h < losses.length; h++) {
                double meanSquaredNorm = (hypotheses.getSquaredNorm(h) + hypotheses.getSquaredNorm(member)) / 2;
                double distance = h == member ? 0 : factor * Math.max(0, meanSquaredNorm - innerProducts[h]);
                if (distance < losses[h]) {
                    losses[h] = distance;
                    nearest[h] = members.size();
                }
            }
            members.add(member);
            worstIndex = Vectors.argmax(losses);
        }
        return new Cover(members.stream().mapToInt(Integer::intValue).toArray(), nearest, losses[worstIndex]);
    }

    public int dimension() {
        return members.length;
    }

    /** Returns the embedding, with one row for each point of {@code hypotheses} and one column for each member. */
    public INDArray features(HypothesisClass hypotheses) {
        try (Matrix memberValues = hypotheses.getValues().selectRows(members);
                Matrix features = Matrices.transpose(memberValues)) {
            return NdArrays.toArray(features);
        }
    }
}

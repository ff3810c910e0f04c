package io.github.randomfeatures.limits;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * The Pareto frontier of norm and loss over some predictors of one hypothesis. It bounds the optimal loss from above.
 */
final class NormLossFrontier {
    private final List<Predictor> paretoOptimal = new ArrayList<>();
    private final boolean isConvex;

    record Predictor(double norm, double loss) {}

    /** Creates the frontier of {@code predictors}, which must include the zero predictor. */
    NormLossFrontier(List<Predictor> predictors, PointLoss loss) {
        isConvex = loss.isConvex();
        for (Predictor predictor : predictors.stream()
                .sorted(Comparator.comparingDouble(Predictor::norm))
                .toList()) {
            if (paretoOptimal.isEmpty()
                    || predictor.loss()
                            < paretoOptimal.get(paretoOptimal.size() - 1).loss()) {
                paretoOptimal.add(predictor);
            }
        }
    }

    double getLossWithinNorm(double norm) {
        int lastIndex = paretoOptimal.size() - 1;
        int i = 0;
        while (i < lastIndex && paretoOptimal.get(i + 1).norm() <= norm) {
            i++;
        }
        Predictor lower = paretoOptimal.get(i);
        if (!isConvex || i == lastIndex) {
            return lower.loss();
        }
        // Linear interpolation is an upper bound, because both the norm and the loss are convex in the weights.
        Predictor upper = paretoOptimal.get(i + 1);
        double fraction = (norm - lower.norm()) / (upper.norm() - lower.norm());
        return lower.loss() + fraction * (upper.loss() - lower.loss());
    }
}

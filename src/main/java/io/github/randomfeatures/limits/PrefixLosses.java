package io.github.randomfeatures.limits;

import io.github.randomfeatures.linalg.Matrices;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Vectors;
import java.util.Arrays;

/** The minimum squared loss of each hypothesis on the first d columns of one embedding, for every d. */
final class PrefixLosses implements AutoCloseable {
    private final int[] ranks;
    /** One row for each rank, starting at 0, and one column for each hypothesis. */
    private final Matrix losses;

    PrefixLosses(Matrix features, HypothesisClass hypotheses) {
        int pointCount = hypotheses.getPointCount();
        try (OrthonormalBasis basis = OrthonormalBasis.orthonormaliseColumns(features);
                Matrix coefficients = Matrices.multiplyTransposed(1, basis.getVectors(), hypotheses.getValues())) {
            ranks = new int[features.getColumnCount() + 1];
            Arrays.setAll(ranks, basis::getPrefixRank);
            losses = Matrix.allocateDoubles(basis.getRank() + 1, hypotheses.size());
            double[] residualLosses = new double[hypotheses.size()];
            Arrays.setAll(residualLosses, h -> hypotheses.getSquaredNorm(h) / 2);
            losses.writeRow(0, residualLosses);
            // The residual is zero when the rank equals pointCount, so that row is not written.
            for (int rank = 1; rank <= Math.min(basis.getRank(), pointCount - 1); rank++) {
                double[] coefficientRow = coefficients.getRow(rank - 1);
                Arrays.setAll(
                        residualLosses,
                        h -> Math.max(0, residualLosses[h] - coefficientRow[h] * coefficientRow[h] / (2 * pointCount)));
                // On sampled points, correct the training loss for the degrees of freedom of the fit.
                double correction = hypotheses.isEnumerated() ? 1 : (double) pointCount / (pointCount - rank);
                losses.writeRow(rank, Vectors.scale(correction, residualLosses));
            }
        }
    }

    int getRank(int dimension) {
        return ranks[dimension];
    }

    double[] getLosses(int dimension) {
        return losses.getRow(ranks[dimension]);
    }

    @Override
    public void close() {
        losses.close();
    }
}

package io.github.randomfeatures.limits;

/**
 * How the rank of the tabulated values relates to the dimension complexity of Definition 1. That complexity is the rank
 * of the complete matrix for the squared loss, and its sign rank for the other losses. The sign rank is not computed.
 */
public enum RankRelation {
    /** The loss is squared, and the table has the rank of the complete matrix. */
    EXACT("equals"),
    /** The loss is squared, and the table is a submatrix whose rank may be smaller. */
    LOWER_BOUND("is a lower bound on"),
    /** The complexity is a sign rank, and the table has the rank of the complete matrix. */
    UPPER_BOUND("is an upper bound on"),
    /** The complexity is a sign rank, and the table is a submatrix whose rank may be smaller. */
    NONE("does not bound");

    private final String verbPhrase;

    RankRelation(String verbPhrase) {
        this.verbPhrase = verbPhrase;
    }

    /** Returns the relation for {@code hypotheses}, whose table has rank {@code rank}. */
    static RankRelation determineRelation(HypothesisClass hypotheses, int rank, PointLoss loss) {
        // More points cannot increase a rank that already equals the number of hypotheses.
        boolean isCompleteRank =
                !hypotheses.hasSampledHypotheses() && (hypotheses.isEnumerated() || rank == hypotheses.size());
        if (loss == PointLoss.SQUARED) {
            return isCompleteRank ? EXACT : LOWER_BOUND;
        }
        return isCompleteRank ? UPPER_BOUND : NONE;
    }

    String getVerbPhrase() {
        return verbPhrase;
    }
}

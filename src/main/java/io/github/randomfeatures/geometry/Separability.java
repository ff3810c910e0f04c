package io.github.randomfeatures.geometry;

import io.github.randomfeatures.data.Labels;
import io.github.randomfeatures.internal.dl4j.NdArrays;
import java.util.List;
import java.util.Locale;
import org.nd4j.linalg.dataset.DataSet;

/**
 * Whether a hyperplane separates one class from the rest, with a certificate.
 *
 * <p>The margin is half the distance between the two convex hulls. For every verdict it is between
 * {@link #marginLower()} and {@link #marginUpper()}, which include the rounding error.
 */
public sealed interface Separability {
    /** The possible outcomes, ordered from worst to best. */
    enum Verdict {
        OVERLAPPING,
        UNDECIDED,
        SEPARABLE;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** Returns the class that is compared with the rest; class 1 if there are two classes. */
    int positiveClass();

    /** Returns a certified lower bound on the margin, which is positive if and only if this is {@link Separable}. */
    default double marginLower() {
        return 0;
    }

    /** Returns a certified upper bound on the margin. */
    double marginUpper();

    /** Returns the certificate of the upper bound. */
    HullPoints hullPoints();

    Verdict verdict();

    /** Returns whether the solver reached its tolerance before its time budget or double precision was exhausted. */
    boolean converged();

    /** Verifies the certificates against {@code data} in double precision, independently of the solver. */
    default boolean holdsFor(DataSet data) {
        int[] classes = Labels.classes(data);
        return CertificateVerifier.verifyCertificates(List.of(this), NdArrays.asMatrix(data.getFeatures()), classes);
    }

    /** Every row is on the correct side of {@code hyperplane}, at a distance of at least {@code marginLower}. */
    record Separable(
            int positiveClass,
            Hyperplane hyperplane,
            double marginLower,
            HullPoints hullPoints,
            double marginUpper,
            boolean converged)
            implements Separability {
        @Override
        public Verdict verdict() {
            return Verdict.SEPARABLE;
        }
    }

    /**
     * The convex hulls intersect: in every column, {@code hullPoints} differ by at most {@code tolerance} times its
     * range.
     */
    record Overlapping(int positiveClass, HullPoints hullPoints, double marginUpper, double tolerance)
            implements Separability {
        @Override
        public Verdict verdict() {
            return Verdict.OVERLAPPING;
        }

        @Override
        public boolean converged() {
            return true;
        }
    }

    /** The solver stopped without a certificate of either separability or overlap. */
    record Undecided(int positiveClass, HullPoints hullPoints, double marginUpper) implements Separability {
        @Override
        public Verdict verdict() {
            return Verdict.UNDECIDED;
        }

        @Override
        public boolean converged() {
            return false;
        }
    }
}

package io.github.randomfeatures.geometry;

import io.github.randomfeatures.linalg.Vectors;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The best certificates found so far for one problem. Each certificate is evaluated on the data, so an error in the
 * solver can only loosen a bound. The bounds are widened by the maximum rounding error of this evaluation and of
 * {@link CertificateVerifier}.
 */
final class MarginBounds {
    private static final double EPSILON = Math.ulp(1.0);
    /** Hulls within the overlap tolerance may still be separable, so the search continues to this multiple of it. */
    private static final double NEGLIGIBLE_TOLERANCE_FACTOR = 1e-4;

    private final HardMargin settings;
    private final CentredPointSet pointSet;
    private final boolean[] isPositive;
    private @Nullable Hyperplane hyperplane;
    private double lowerBound;
    private HullPoints hullPoints = new HullPoints(new int[0], new double[0]);
    private double upperBound = Double.POSITIVE_INFINITY;
    private boolean hullsOverlap;
    private boolean hullsCoincide;

    MarginBounds(HardMargin settings, CentredPointSet pointSet, boolean[] isPositive) {
        this.settings = settings;
        this.pointSet = pointSet;
        this.isPositive = isPositive;
    }

    /**
     * Updates the lower bound from the best hyperplane with normal {@code direction}. Returns ⟨direction, x − centroid⟩
     * for each row x, recomputed accurately for the rows that may attain the extreme projection of their class.
     */
    double[] updateLowerBound(double[] direction, CentredPointSet.ApproximateProjections approximation) {
        double[] projections = approximation.projections();
        if (approximation.maxError() > 0) {
            pointSet.projectRows(
                    direction, findRowsNearExtremes(projections, 2 * approximation.maxError()), projections);
        }
        double minPositive = findExtremeProjection(projections, true);
        double maxNegative = findExtremeProjection(projections, false);
        double norm = Vectors.norm(direction);
        double roundingError = (pointSet.getColumnCount() + 8) * EPSILON * computeMaxAbsoluteSum(direction);
        double margin = ((minPositive - maxNegative) / 2 - roundingError) / norm;
        if (norm > 0 && margin > lowerBound) {
            lowerBound = margin;
            double offset = -(minPositive + maxNegative) / 2 / norm;
            hyperplane = new Hyperplane(
                    Vectors.scale(1 / norm, direction), pointSet.getCentroid().clone(), offset);
        }
        return projections;
    }

    /** Updates the upper bound from {@code points}, and returns the positive point minus the negative point. */
    double[] updateUpperBound(HullPoints points) {
        double[] difference = new double[pointSet.getColumnCount()];
        CentredPointSet.Reader reader = pointSet.createReader();
        for (int i = 0; i < points.rows().length; i++) {
            int row = points.rows()[i];
            Vectors.add(
                    isPositive[row] ? points.weights()[i] : -points.weights()[i],
                    reader.readCentredRow(row),
                    difference);
        }
        double roundingError = (points.rows().length + 8) * EPSILON * 4;
        boolean overlap = isWithinTolerance(difference, settings.overlapTolerance - roundingError);
        hullsCoincide |= overlap && isNegligible(difference);
        double[] differenceBound = new double[difference.length];
        Arrays.setAll(differenceBound, j -> Math.abs(difference[j]) + roundingError * pointSet.getColumnRanges()[j]);
        double margin = Vectors.norm(differenceBound) / 2 * (1 + pointSet.getColumnCount() * EPSILON);
        // Without a hyperplane, points that certify overlap take precedence over closer points that do not.
        boolean changesVerdict = hyperplane == null && overlap != hullsOverlap;
        if (changesVerdict ? overlap : margin < upperBound) {
            upperBound = margin;
            hullPoints = points;
            hullsOverlap = overlap;
        }
        return difference;
    }

    /** Returns whether no hyperplane has been found and {@code difference} is too small for the search to continue. */
    boolean isNegligible(double[] difference) {
        return hyperplane == null
                && isWithinTolerance(difference, NEGLIGIBLE_TOLERANCE_FACTOR * settings.overlapTolerance);
    }

    /** Returns whether every entry of {@code difference} is at most {@code tolerance} times the range of its column. */
    private boolean isWithinTolerance(double[] difference, double tolerance) {
        for (int j = 0; j < difference.length; j++) {
            if (!(Math.abs(difference[j]) <= tolerance * pointSet.getColumnRanges()[j])) {
                return false;
            }
        }
        return true;
    }

    boolean isDecided() {
        return hyperplane != null || hullsOverlap;
    }

    /**
     * Returns whether the relative gap is at most {@code tolerance} or, without a hyperplane, the hull points coincide.
     */
    boolean isConverged(double tolerance) {
        return hyperplane == null ? hullsCoincide : getRelativeGap() <= tolerance;
    }

    double getRelativeGap() {
        return upperBound == 0 ? 0 : (upperBound - lowerBound) / upperBound;
    }

    Separability createVerdict(int positiveClass) {
        if (hyperplane != null) {
            return new Separability.Separable(
                    positiveClass, hyperplane, lowerBound, hullPoints, upperBound, isConverged(settings.tolerance));
        }
        return hullsOverlap
                ? new Separability.Overlapping(positiveClass, hullPoints, upperBound, settings.overlapTolerance)
                : new Separability.Undecided(positiveClass, hullPoints, upperBound);
    }

    /** Returns the minimum projection of the positive class, or the maximum projection of the negative class. */
    private double findExtremeProjection(double[] projections, boolean ofPositiveClass) {
        double sign = ofPositiveClass ? 1 : -1;
        double min = Double.POSITIVE_INFINITY;
        for (int i = 0; i < projections.length; i++) {
            if (sign * projections[i] < min && isPositive[i] == ofPositiveClass) {
                min = sign * projections[i];
            }
        }
        return sign * min;
    }

    private int[] findRowsNearExtremes(double[] projections, double maxOffset) {
        double positiveLimit = findExtremeProjection(projections, true) + maxOffset;
        double negativeLimit = findExtremeProjection(projections, false) - maxOffset;
        IntStream.Builder nearRows = IntStream.builder();
        for (int i = 0; i < projections.length; i++) {
            if (isPositive[i] ? projections[i] <= positiveLimit : projections[i] >= negativeLimit) {
                nearRows.add(i);
            }
        }
        return nearRows.build().toArray();
    }

    /** Returns an upper bound on Σ |directionⱼ xⱼ| over all centred rows x. */
    private double computeMaxAbsoluteSum(double[] direction) {
        double sum = 0;
        for (int j = 0; j < direction.length; j++) {
            sum += Math.abs(direction[j]) * pointSet.getColumnRanges()[j];
        }
        return sum;
    }
}

package io.github.randomfeatures.geometry;

import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Vectors;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;
import org.nd4j.shade.guava.primitives.Booleans;

/**
 * Solves one hard-margin problem by selecting the rows that enter the {@link ActiveSet} and testing convergence.
 *
 * <p>Each iteration updates the bounds from a pass over all rows, copies the rows with the smallest slacks into a
 * working set, and takes many inexpensive steps on that set. The caller performs the pass, so that several problems can
 * share it: it projects the rows onto {@link #getDirection()} and passes the result to {@link #runIteration}.
 */
final class MarginSearch implements AutoCloseable {
    /** The search moves to the next phase when rounding errors stall it. */
    private enum Phase {
        /** Evaluates the warm-start hull points without taking steps. */
        CHECK_INITIAL_POINTS,
        CHOLESKY,
        /** Uses a slower but numerically more stable factorisation. */
        GRAM_SCHMIDT,
        /** Scales all columns to the same range, which changes the margin but not the verdict. */
        RESCALED
    }

    /** A step near the optimum can improve by less than the rounding error, so a stall needs this many such steps. */
    private static final int MAX_STALLED_STEP_COUNT = 30;
    /** The working set is replaced once its gap has decreased by this factor, because other rows then dominate. */
    private static final double WORKING_SET_GAP_FACTOR = 0.1;

    private static final int MIN_ENTERING_ROW_COUNT = 4;
    private static final int MAX_ENTERING_ROW_COUNT = 256;

    private final HardMargin settings;
    private final CentredPointSet pointSet;
    private final boolean[] isPositive;
    private final int positiveClass;
    private final Thread callerThread = Thread.currentThread();
    private final MarginBounds bounds;

    /** Column j is multiplied by {@code columnScales[j]} before it is passed to the active set. */
    private final double[] columnScales;

    private Phase phase = Phase.CHECK_INITIAL_POINTS;
    private @Nullable ActiveSet activeSet;
    private HullPoints hullPoints;
    private double[] direction;
    private boolean isStalled;
    private double tolerance;
    private double minSquaredNorm;
    private int stalledStepCount;
    private int enteringRowCount;
    /** The start time, shifted to exclude the time spent waiting for other searches. */
    private long startNanos;

    private long elapsedNanos;

    /** Interrupting the thread that calls this constructor cancels the search, even if it runs on another thread. */
    MarginSearch(
            HardMargin settings,
            CentredPointSet pointSet,
            int[] classes,
            int positiveClass,
            @Nullable HullPoints initialPoints) {
        this.settings = settings;
        this.pointSet = pointSet;
        this.positiveClass = positiveClass;
        isPositive = BinaryClassPartition.createOneVsRestMask(classes, positiveClass);
        bounds = new MarginBounds(settings, pointSet, isPositive);
        tolerance = settings.tolerance;
        double diagonal = Vectors.norm(pointSet.getColumnRanges());
        columnScales = Vectors.createFilled(pointSet.getColumnCount(), diagonal == 0 ? 1 : 1 / diagonal);
        hullPoints = initialPoints == null ? createInitialHullPoints() : initialPoints;
        direction = scaleColumns(bounds.updateUpperBound(hullPoints));
        if (initialPoints == null) {
            startPhase(Phase.CHOLESKY);
        }
    }

    double[] getDirection() {
        return direction;
    }

    /**
     * Runs one iteration, and returns whether another is needed.
     *
     * @param projections the projections of all rows onto {@link #getDirection()}
     * @param passNanos the part of the projection time that counts against this problem's budget
     */
    boolean runIteration(CentredPointSet.ApproximateProjections projections, long passNanos) {
        startNanos = System.nanoTime() - elapsedNanos - passNanos;
        double[] scores = bounds.updateLowerBound(direction, projections);
        if (bounds.isConverged(tolerance) || !isWithinBudget()) {
            return false;
        }
        if (activeSet != null && !isStalled) {
            isStalled = !optimiseWorkingSet(activeSet, selectWorkingSet(activeSet, scores));
            updateFromActiveSet(activeSet);
        } else if (phase == Phase.RESCALED || (phase == Phase.GRAM_SCHMIDT && bounds.isDecided())) {
            return false;
        } else {
            startPhase(
                    phase == Phase.CHECK_INITIAL_POINTS
                            ? Phase.CHOLESKY
                            : phase == Phase.CHOLESKY ? Phase.GRAM_SCHMIDT : Phase.RESCALED);
        }
        elapsedNanos = System.nanoTime() - startNanos;
        return !bounds.isConverged(tolerance);
    }

    Separability createVerdict() {
        return bounds.createVerdict(positiveClass);
    }

    /** Returns log(relative gap) / log(tolerance), clamped to [0, 1]. */
    double getProgress() {
        double fraction = Math.log(bounds.getRelativeGap()) / Math.log(settings.tolerance);
        return fraction > 0 ? Math.min(1, fraction) : 0;
    }

    @Override
    public void close() {
        if (activeSet != null) {
            activeSet.close();
        }
    }

    private HullPoints createInitialHullPoints() {
        int[] rows = {Booleans.indexOf(isPositive, false), Booleans.indexOf(isPositive, true)};
        return new HullPoints(rows, new double[] {1, 1});
    }

    private void startPhase(Phase nextPhase) {
        phase = nextPhase;
        if (phase == Phase.RESCALED) {
            double sqrtColumnCount = Math.sqrt(columnScales.length);
            Arrays.setAll(
                    columnScales,
                    j -> pointSet.getColumnRanges()[j] < Double.MIN_NORMAL
                            ? 0
                            : 1 / (sqrtColumnCount * pointSet.getColumnRanges()[j]));
            tolerance = 1;
            hullPoints = createInitialHullPoints();
        }
        isStalled = false;
        minSquaredNorm = Double.POSITIVE_INFINITY;
        stalledStepCount = 0;
        enteringRowCount = MIN_ENTERING_ROW_COUNT;
        close();
        activeSet = new ActiveSet(isPositive, pointSet.getColumnCount(), phase != Phase.CHOLESKY);
        try (Matrix vectors = copySignedRows(hullPoints.rows())) {
            activeSet.initialise(hullPoints, vectors);
        }
        updateFromActiveSet(activeSet);
    }

    private void updateFromActiveSet(ActiveSet set) {
        hullPoints = set.getHullPoints();
        bounds.updateUpperBound(hullPoints);
        direction = scaleColumns(set.getDifference());
    }

    /** Returns the non-member rows with the smallest slacks, or all rows if the working set can hold them. */
    private int[] selectWorkingSet(ActiveSet set, double[] projections) {
        // A larger working set makes each step more expensive, and a smaller one needs more passes.
        int workingSetSize = Math.max(3 * (int) Math.sqrt(pointSet.getRowCount()), 32 + 2 * set.getMemberCount());
        if (workingSetSize >= pointSet.getRowCount()) {
            return pointSet.getRowIndices();
        }
        for (int i = 0; i < projections.length; i++) {
            projections[i] = isPositive[i] ? projections[i] : -projections[i];
        }
        return IndexSorter.selectSmallest(
                set.computeSlacks(pointSet.getRowIndices(), projections), workingSetSize, Double.POSITIVE_INFINITY);
    }

    /**
     * Takes steps until the gap on {@code workingSet} reaches its target. Returns false if the search stalls or times
     * out.
     */
    private boolean optimiseWorkingSet(ActiveSet set, int[] workingSet) {
        try (Matrix vectors = copySignedRows(workingSet)) {
            double targetGap = 0.9 * tolerance;
            for (int step = 0; isWithinBudget(); step++) {
                double squaredNorm = Vectors.dot(set.getDifference(), set.getDifference());
                stalledStepCount = squaredNorm < minSquaredNorm * (1 - 1e-13) ? 0 : stalledStepCount + 1;
                minSquaredNorm = Math.min(minSquaredNorm, squaredNorm);
                if (stalledStepCount > MAX_STALLED_STEP_COUNT || !(squaredNorm > 0) || isDifferenceNegligible(set)) {
                    return false;
                }
                double[] slacks = set.computeSlacks(workingSet, set.computeScores(vectors));
                double gap = set.computeRelativeGap(workingSet, slacks);
                if (step == 0 && workingSet.length < pointSet.getRowCount()) {
                    targetGap = Math.max(targetGap, WORKING_SET_GAP_FACTOR * gap);
                } else if (step > 0 && gap <= targetGap) {
                    return true;
                }
                int[] enteringIndices = IndexSorter.selectSmallest(slacks, enteringRowCount, -1e-3 * tolerance);
                int retainedCount = set.takeStep(
                        Arrays.stream(enteringIndices).map(i -> workingSet[i]).toArray(), vectors, enteringIndices);
                // Rows that are removed in the same step cost as much as retained rows, so adapt to retainedCount.
                enteringRowCount = Math.min(
                        MAX_ENTERING_ROW_COUNT,
                        MIN_ENTERING_ROW_COUNT + Math.min(3 * retainedCount / 2, set.getMemberCount() / 4));
            }
            return false;
        }
    }

    private boolean isDifferenceNegligible(ActiveSet set) {
        double[] difference = set.getDifference().clone();
        Arrays.setAll(difference, j -> columnScales[j] == 0 ? 0 : difference[j] / columnScales[j]);
        return bounds.isNegligible(difference);
    }

    /** Returns a centred and scaled copy of {@code rows}, with the rows of the negative class negated. */
    private Matrix copySignedRows(int[] rows) {
        Matrix vectors = Matrix.allocateDoubles(rows.length, pointSet.getColumnCount());
        pointSet.forEachChunk(rows.length, (startIndex, endIndex) -> {
            CentredPointSet.Reader reader = pointSet.createReader();
            for (int i = startIndex; i < endIndex; i++) {
                double[] row = reader.readCentredRow(rows[i]);
                double sign = isPositive[rows[i]] ? 1 : -1;
                for (int j = 0; j < row.length; j++) {
                    row[j] *= sign * columnScales[j];
                }
                vectors.writeRow(i, row);
            }
        });
        return vectors;
    }

    private double[] scaleColumns(double[] vector) {
        double[] product = new double[vector.length];
        Arrays.setAll(product, j -> vector[j] * columnScales[j]);
        return product;
    }

    private boolean isWithinBudget() {
        if (callerThread.isInterrupted()) {
            throw new CancellationException("interrupted");
        }
        return Duration.ofNanos(System.nanoTime() - startNanos).compareTo(settings.budget) < 0;
    }
}

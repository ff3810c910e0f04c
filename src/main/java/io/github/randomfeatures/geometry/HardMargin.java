package io.github.randomfeatures.geometry;

import io.github.randomfeatures.Progress;
import io.github.randomfeatures.data.Labels;
import io.github.randomfeatures.internal.Checks;
import java.time.Duration;
import java.util.List;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;

/**
 * Decides whether a hyperplane separates two classes, and bounds the margin (Dirksen et al., eq. 1). Instances are
 * immutable.
 *
 * <p>The solver finds the nearest points of the two convex hulls with Wolfe's active-set method (1976). The method
 * terminates at the exact solution, so its running time depends little on the size of the margin. The verdict applies
 * to the stored values: FLOAT rows are read in place, and all arithmetic is in double precision. With d columns and k ≤
 * d + 2 support vectors, it needs O(k (k + d)) memory, and O(k² (k + d)) time plus several passes over the rows.
 * Interrupt the calling thread to cancel it.
 */
public final class HardMargin {
    private static final HardMargin DEFAULTS = new HardMargin(1e-6, 1e-9, Duration.ofMinutes(10), Progress.NONE);

    final double tolerance;
    final double overlapTolerance;
    final Duration budget;
    final Progress progress;

    private HardMargin(double tolerance, double overlapTolerance, Duration budget, Progress progress) {
        this.tolerance = tolerance;
        this.overlapTolerance = overlapTolerance;
        this.budget = budget;
        this.progress = progress;
    }

    /** Returns a solver with a tolerance of 1e-6, an overlap tolerance of 1e-9 and a time budget of ten minutes. */
    public static HardMargin defaults() {
        return DEFAULTS;
    }

    /**
     * Returns a solver that stops when the bounds on a positive margin differ by at most {@code relativeTolerance}
     * times the upper bound.
     */
    public HardMargin tolerance(double relativeTolerance) {
        return new HardMargin(
                Checks.requireFraction("tolerance", relativeTolerance), overlapTolerance, budget, progress);
    }

    /** Returns a solver that stops at the first certificate of separability or overlap, regardless of the gap. */
    public HardMargin firstVerdict() {
        return new HardMargin(1, overlapTolerance, budget, progress);
    }

    /**
     * Returns a solver that reports overlap if it finds no hyperplane and a point of each convex hull differs from the
     * other by at most {@code relativeTolerance} times the range of each column.
     */
    public HardMargin overlapTolerance(double relativeTolerance) {
        return new HardMargin(
                tolerance, Checks.requireFraction("overlapTolerance", relativeTolerance), budget, progress);
    }

    /**
     * Returns a solver that spends {@code timeLimit} on each problem, and then finishes its current step and returns
     * the bounds certified so far.
     */
    public HardMargin budget(Duration timeLimit) {
        Checks.require(!timeLimit.isNegative(), "budget must not be negative, but is %s", timeLimit);
        return new HardMargin(tolerance, overlapTolerance, timeLimit, progress);
    }

    public HardMargin progress(Progress listener) {
        return new HardMargin(tolerance, overlapTolerance, budget, listener);
    }

    /** Returns the verdict for {@code data}, which must have two classes. */
    public Separability solve(DataSet data) {
        BinaryClassPartition.createBinaryMask(data);
        return oneVsRest(data).get(0);
    }

    /** Returns a one-vs-rest verdict for each class that has rows, or a single verdict if there are two classes. */
    public List<Separability> oneVsRest(DataSet data) {
        int[] classes = Labels.classes(data);
        return oneVsRest(data.getFeatures(), classes);
    }

    /** Like {@link #oneVsRest(DataSet)}, with the class index of each row in {@code classes}. */
    public List<Separability> oneVsRest(INDArray features, int[] classes) {
        return oneVsRest(features, classes, List.of());
    }

    /**
     * Like {@link #oneVsRest(INDArray, int[])}, but warm-starts from the hull points of {@code previousVerdicts}, which
     * were computed on other features of the same rows. This is faster if the features are similar, such as those of a
     * slightly wider layer.
     */
    public List<Separability> oneVsRest(INDArray features, int[] classes, List<Separability> previousVerdicts) {
        return new OneVsRestMarginSearch(this, new CentredPointSet(features), classes).findVerdicts(previousVerdicts);
    }
}

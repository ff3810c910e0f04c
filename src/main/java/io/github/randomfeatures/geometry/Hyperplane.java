package io.github.randomfeatures.geometry;

import io.github.randomfeatures.data.Labels;
import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.internal.dl4j.NdArrays;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Vectors;
import org.nd4j.linalg.dataset.DataSet;

/**
 * The set of points x with ⟨normal, x − origin⟩ + offset = 0. It certifies a lower bound on the margin.
 *
 * <p>An {@code origin} close to the data keeps distances accurate for data far from 0.
 *
 * @param normal the direction towards the positive class; {@link HardMargin} returns a unit vector
 */
public record Hyperplane(double[] normal, double[] origin, double offset) {
    public Hyperplane {
        Checks.require(
                normal.length == origin.length,
                "normal has %d entries, but origin has %d",
                normal.length,
                origin.length);
        Checks.requirePositive("the norm of normal", Vectors.norm(normal));
    }

    /** Returns the hyperplane ⟨normal, x⟩ + intercept = 0, which the paper writes H[v, τ]. */
    public static Hyperplane of(double[] normal, double intercept) {
        return new Hyperplane(normal, new double[normal.length], intercept);
    }

    /** Returns τ in the equivalent form ⟨normal, x⟩ + τ = 0. */
    public double computeIntercept() {
        return offset - Vectors.dot(normal, origin);
    }

    /** Returns the distance of {@code point} from the hyperplane, negated on the side of the negative class. */
    public double computeSignedDistance(double[] point) {
        return computeDecisionValue(point) / Vectors.norm(normal);
    }

    /**
     * Returns the minimum distance of a row from the hyperplane, which is negative if a row is misclassified. Class 1
     * is the positive class.
     */
    public double margin(DataSet data) {
        return margin(data, BinaryClassPartition.getBinaryPositiveClass(data));
    }

    /** Like {@link #margin(DataSet)}, for {@code positiveClass} against all other classes. */
    public double margin(DataSet data, int positiveClass) {
        int[] classes = Labels.classes(data);
        Matrix rows = NdArrays.asMatrix(data.getFeatures());
        double[] row = new double[rows.getColumnCount()];
        double minValue = Double.POSITIVE_INFINITY;
        for (int i = 0; i < rows.getRowCount(); i++) {
            rows.readRow(i, row);
            minValue = Math.min(minValue, (classes[i] == positiveClass ? 1 : -1) * computeDecisionValue(row));
        }
        return minValue / Vectors.norm(normal);
    }

    /**
     * Returns whether the hyperplane t-separates the classes (Definition 12a): the decision value is at most −t on
     * class 0 and greater than t on class 1.
     */
    public boolean separates(DataSet data, double t) {
        Checks.requireNonNegative("t", t);
        boolean[] isPositive = BinaryClassPartition.createBinaryMask(data);
        Matrix rows = NdArrays.asMatrix(data.getFeatures());
        for (int i = 0; i < isPositive.length; i++) {
            double value = computeDecisionValue(rows.getRow(i));
            if (!(isPositive[i] ? value > t : value <= -t)) {
                return false;
            }
        }
        return true;
    }

    void checkColumnCount(int columnCount) {
        if (columnCount != normal.length) {
            throw Checks.createException(
                    "the rows have %d columns, but the hyperplane's normal has %d entries", columnCount, normal.length);
        }
    }

    private double computeDecisionValue(double[] point) {
        checkColumnCount(point.length);
        double sum = 0;
        for (int j = 0; j < normal.length; j++) {
            sum += normal[j] * (point[j] - origin[j]);
        }
        return sum + offset;
    }
}

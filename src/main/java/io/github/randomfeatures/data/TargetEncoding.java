package io.github.randomfeatures.data;

import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Precision;
import java.io.Serializable;

/**
 * Converts labels to the targets of an output layer: −1 and +1 for classes, and real numbers for regression.
 *
 * @param outputCount the number of classes or of real targets
 */
public record TargetEncoding(int outputCount, boolean isRegression) implements Serializable {
    public TargetEncoding(Schema schema) {
        this(schema.labelNames().size(), schema.isRegression());
    }

    /** Returns the number of linear functions to solve for. Two classes share one. */
    public int getProblemCount() {
        return isRegression ? outputCount : OneVsRest.countProblems(outputCount);
    }

    /** Returns a label matrix from one number for each row: the class index, or the single real target. */
    public Matrix createLabels(double[] values) {
        if (isRegression) {
            return Matrix.fromRows(Precision.DOUBLE, values).reshape(values.length, 1);
        }
        Matrix labels = Matrix.allocate(Precision.FLOAT, values.length, outputCount);
        for (int rowIndex = 0; rowIndex < values.length; rowIndex++) {
            labels.set(rowIndex, (int) values[rowIndex], 1);
        }
        return labels;
    }

    /** Returns one target for each row and output. A row may mark several classes, or none. */
    public double[][] encodeOutputs(Matrix labels) {
        boolean isSingleColumn = !isRegression && outputCount == 2 && labels.getColumnCount() == 1;
        Checks.require(
                isSingleColumn || labels.getColumnCount() == outputCount,
                "the labels have %d columns, but the output layer has %d%s",
                labels.getColumnCount(),
                outputCount,
                isRegression ? "" : "; give one column for each class");
        double[][] targets = labels.toArrays();
        for (int rowIndex = 0; rowIndex < targets.length; rowIndex++) {
            double[] row = targets[rowIndex];
            for (int columnIndex = 0; columnIndex < row.length; columnIndex++) {
                double label = row[columnIndex];
                if (isRegression ? !Double.isFinite(label) : (label != 0 && Math.abs(label) != 1)) {
                    throw Checks.createException(
                            "labels: row %d, column %d is %s%s",
                            rowIndex + 1,
                            columnIndex + 1,
                            label,
                            isRegression ? "" : ", but classes are given as 0 and 1, or -1 and +1");
                }
                row[columnIndex] = isRegression || label != 0 ? label : -1;
            }
            if (isSingleColumn) {
                targets[rowIndex] = OneVsRest.toClassScores(row);
            }
        }
        return targets;
    }

    /** Returns one target for each row and problem. */
    public double[][] encodeProblems(Matrix labels) {
        double[][] targets = encodeOutputs(labels);
        if (getProblemCount() < outputCount) {
            for (int rowIndex = 0; rowIndex < targets.length; rowIndex++) {
                double[] row = targets[rowIndex];
                Checks.require(row[0] != row[1], "labels: each row must mark one of the two classes");
                targets[rowIndex] = new double[] {row[1]};
            }
        }
        return targets;
    }

    /** Returns one score for each output from one for each problem. */
    public double[] toOutputScores(double[] problemScores) {
        return isRegression ? problemScores : OneVsRest.toClassScores(problemScores);
    }
}

package io.github.randomfeatures.geometry;

import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.MemoryBudget;
import io.github.randomfeatures.linalg.Parallel;
import io.github.randomfeatures.linalg.Vectors;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * The upper triangular R with RᵀR = AᵀA, updated as columns of A are appended and removed.
 *
 * <p>A column of A is the vector of an {@link ActiveSet} member followed by two class indicators, so linearly
 * independent columns correspond to affinely independent rows. An instance appends all columns either from their inner
 * products (Cholesky) or from their vectors (Gram–Schmidt, which also stores the Q of A = QR).
 */
final class ActiveSetCholeskyFactor {
    /** The value of a class indicator. It is close to the norm of a typical vector; all norms are at most 1. */
    private static final double CLASS_INDICATOR = 0.125;
    /** A column is treated as dependent if its pivot is below this fraction of its norm. */
    private static final double MIN_CHOLESKY_PIVOT = 1e-6;

    private static final double MIN_ORTHOGONAL_PIVOT = 1e-14;

    private final List<double[]> q = new ArrayList<>();
    /** Row i stores the entries of R at column indices i and above. The lower triangle is never read. */
    private double[][] r = new double[0][];
    /** R⁻ᵀ applied to the indicator of class 0, the indicator of class 1, and the score residuals. */
    private final double[][] forwardSolutions = new double[3][0];

    private int columnCount;

    /**
     * Appends each linearly independent candidate, and returns whether each candidate was appended.
     *
     * @param products for each candidate, its inner products with the existing columns followed by the candidates;
     *     overwritten
     * @param classIndices the class of each candidate, 0 or 1
     */
    boolean[] appendProducts(double[][] products, int[] classIndices) {
        int previousCount = columnCount;
        ensureCapacity(previousCount + classIndices.length);
        Parallel.forEachPartition(
                classIndices.length,
                ((long) previousCount * previousCount * classIndices.length) >> 21,
                (startIndex, endIndex) -> {
                    solveTransposed(Arrays.copyOfRange(products, startIndex, endIndex), previousCount);
                });
        boolean[] isIndependent = new boolean[classIndices.length];
        int[] appendedCandidates = new int[classIndices.length];
        for (int c = 0; c < classIndices.length; c++) {
            // By linearity, the class indicators add a multiple of forwardSolutions[class].
            double[] column = Arrays.copyOf(products[c], previousCount + classIndices.length);
            for (int i = 0; i < previousCount; i++) {
                column[i] += CLASS_INDICATOR * CLASS_INDICATOR * forwardSolutions[classIndices[c]][i];
            }
            for (int i = previousCount; i < columnCount; i++) {
                int previousCandidate = appendedCandidates[i - previousCount];
                double product = products[c][previousCount + previousCandidate]
                        + (classIndices[previousCandidate] == classIndices[c] ? CLASS_INDICATOR * CLASS_INDICATOR : 0);
                column[i] = (product - Vectors.dot(products[previousCandidate], column, i)) / r[i][i];
            }
            double squaredNorm = products[c][previousCount + c] + CLASS_INDICATOR * CLASS_INDICATOR;
            double squaredPivot = squaredNorm - Vectors.dot(column, column, columnCount);
            if (squaredPivot > MIN_CHOLESKY_PIVOT * MIN_CHOLESKY_PIVOT * squaredNorm) {
                isIndependent[c] = true;
                appendedCandidates[columnCount - previousCount] = c;
                products[c] = column;
                appendColumn(column, Math.sqrt(squaredPivot), classIndices[c]);
            }
        }
        return isIndependent;
    }

    /** Like {@link #appendProducts}, but takes the candidates as the rows of {@code vectors}. */
    boolean[] appendVectors(Matrix vectors, int[] classIndices) {
        ensureCapacity(columnCount + classIndices.length);
        requireHeap((double) (columnCount + classIndices.length) * (vectors.getColumnCount() + r.length));
        boolean[] isIndependent = new boolean[classIndices.length];
        for (int c = 0; c < classIndices.length; c++) {
            double[] residual = new double[vectors.getColumnCount() + 2];
            vectors.readRow(c, residual);
            residual[vectors.getColumnCount() + classIndices[c]] = CLASS_INDICATOR;
            double norm = Vectors.norm(residual);
            double[] column = new double[columnCount];
            // The second pass removes the cancellation error of the first.
            for (int pass = 0; pass < 2; pass++) {
                for (int i = 0; i < columnCount; i++) {
                    double coefficient = Vectors.dot(q.get(i), residual);
                    Vectors.add(-coefficient, q.get(i), residual);
                    column[i] += coefficient;
                }
            }
            double pivot = Vectors.norm(residual);
            if (pivot > MIN_ORTHOGONAL_PIVOT * norm) {
                isIndependent[c] = true;
                q.add(Vectors.scale(1 / pivot, residual));
                appendColumn(column, pivot, classIndices[c]);
            }
        }
        return isIndependent;
    }

    /** Sets the required increase of each member's score, up to an additive constant for each class. */
    void setScoreResiduals(double[] scoreResiduals) {
        System.arraycopy(scoreResiduals, 0, forwardSolutions[2], 0, columnCount);
        solveTransposed(new double[][] {forwardSolutions[2]}, columnCount);
    }

    /** Returns the weight changes that eliminate the score residuals and preserve the weight sum of each class. */
    double[] solveWeightStep() {
        double[] negative = forwardSolutions[0];
        double[] positive = forwardSolutions[1];
        double[] residuals = forwardSolutions[2];
        double nn = Vectors.dot(negative, negative, columnCount);
        double np = Vectors.dot(negative, positive, columnCount);
        double pp = Vectors.dot(positive, positive, columnCount);
        double nr = Vectors.dot(negative, residuals, columnCount);
        double pr = Vectors.dot(positive, residuals, columnCount);
        double determinant = nn * pp - np * np;
        Vectors.add((np * pr - pp * nr) / determinant, negative, residuals);
        Vectors.add((np * nr - nn * pr) / determinant, positive, residuals);
        double[] weightStep = new double[columnCount];
        for (int i = columnCount - 1; i >= 0; i--) {
            weightStep[i] = (residuals[i] - Vectors.dot(r[i], weightStep, i + 1, columnCount)) / r[i][i];
        }
        return weightStep;
    }

    /** Updates the score residuals after {@code stepLength} times the last {@link #solveWeightStep} was applied. */
    void applyStepLength(double stepLength) {
        forwardSolutions[2] = Vectors.scale(1 - stepLength, forwardSolutions[2]);
    }

    /** Removes {@code column} and restores the triangular form with Givens rotations. */
    void removeColumn(int column) {
        columnCount--;
        for (int i = 0; i <= column; i++) {
            System.arraycopy(r[i], column + 1, r[i], column, columnCount - column);
        }
        for (int i = column; i < columnCount; i++) {
            System.arraycopy(r[i + 1], i + 1, r[i + 1], i, columnCount - i);
            double norm = Math.sqrt(r[i][i] * r[i][i] + r[i + 1][i] * r[i + 1][i]);
            double cos = r[i][i] / norm;
            double sin = r[i + 1][i] / norm;
            applyGivensRotation(r[i], r[i + 1], i, columnCount, cos, sin);
            if (!q.isEmpty()) {
                applyGivensRotation(q.get(i), q.get(i + 1), 0, q.get(i).length, cos, sin);
            }
            for (double[] vector : forwardSolutions) {
                double upper = vector[i];
                vector[i] = cos * upper + sin * vector[i + 1];
                vector[i + 1] = cos * vector[i + 1] - sin * upper;
            }
        }
        if (!q.isEmpty()) {
            q.remove(columnCount);
        }
    }

    private void appendColumn(double[] column, double pivot, int classIndex) {
        for (int i = 0; i < columnCount; i++) {
            r[i][columnCount] = column[i];
        }
        r[columnCount][columnCount] = pivot;
        for (int k = 0; k < 2; k++) {
            forwardSolutions[k][columnCount] =
                    ((k == classIndex ? 1 : 0) - Vectors.dot(column, forwardSolutions[k], columnCount)) / pivot;
        }
        columnCount++;
    }

    /**
     * Multiplies the first {@code blockSize} entries of each vector by the inverse of the leading block of Rᵀ, in
     * place.
     */
    private void solveTransposed(double[][] vectors, int blockSize) {
        // Blocks of four rows of R are applied to all vectors, so R is read once and each vector a quarter as often.
        for (int startIndex = 0; startIndex < blockSize; startIndex += 4) {
            int endIndex = Math.min(blockSize, startIndex + 4);
            for (double[] x : vectors) {
                for (int i = startIndex; i < endIndex; i++) {
                    x[i] /= r[i][i];
                    for (int j = i + 1; j < endIndex; j++) {
                        x[j] -= x[i] * r[i][j];
                    }
                }
                if (endIndex < blockSize) {
                    eliminateFourRows(x, startIndex, blockSize);
                }
            }
        }
    }

    private void eliminateFourRows(double[] x, int firstRow, int blockSize) {
        double[] r0 = r[firstRow];
        double[] r1 = r[firstRow + 1];
        double[] r2 = r[firstRow + 2];
        double[] r3 = r[firstRow + 3];
        double x0 = x[firstRow];
        double x1 = x[firstRow + 1];
        double x2 = x[firstRow + 2];
        double x3 = x[firstRow + 3];
        for (int j = firstRow + 4; j < blockSize; j++) {
            x[j] -= (x0 * r0[j] + x1 * r1[j]) + (x2 * r2[j] + x3 * r3[j]);
        }
    }

    private static void applyGivensRotation(
            double[] upper, double[] lower, int startIndex, int endIndex, double cos, double sin) {
        for (int j = startIndex; j < endIndex; j++) {
            double a = upper[j];
            double b = lower[j];
            upper[j] = cos * a + sin * b;
            lower[j] = cos * b - sin * a;
        }
    }

    private void ensureCapacity(int minCapacity) {
        if (minCapacity > r.length) {
            int capacity = 16 + minCapacity + minCapacity / 2;
            requireHeap((double) capacity * capacity);
            r = Arrays.copyOf(r, capacity);
            Arrays.setAll(r, i -> r[i] == null ? new double[capacity] : Arrays.copyOf(r[i], capacity));
            Arrays.setAll(forwardSolutions, k -> Arrays.copyOf(forwardSolutions[k], capacity));
        }
    }

    private static void requireHeap(double elementCount) {
        MemoryBudget.require(
                elementCount * Double.BYTES,
                Runtime.getRuntime().maxMemory() / 4 * 3,
                "factorising the support vectors",
                "raise -Xmx, or use fewer rows or columns");
    }
}

package io.github.randomfeatures.geometry;

import io.github.randomfeatures.linalg.Blas;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Parallel;
import io.github.randomfeatures.linalg.Vectors;
import java.util.Arrays;

/**
 * Computes the squared distances between two sets of rows, with a relative error of at most {@link #MAX_RELATIVE_ERROR}
 * in each distance.
 */
final class PairwiseDistances {
    static final int BLOCK_ROW_COUNT = 256;
    static final int COLUMN_BLOCK_SIZE = 2_048;
    static final double MAX_RELATIVE_ERROR = 1e-9;

    /**
     * Receives the squared distances from {@code row} to {@code otherRows}, and their minimum. It may be called on any
     * thread.
     */
    @FunctionalInterface
    interface Visitor {
        void visitRow(int row, int[] otherRows, double[] squaredDistances, double minSquaredDistance);
    }

    private PairwiseDistances() {}

    /**
     * Visits every pair of {@code rows} and {@code otherRows} once, taking {@code otherRows} in blocks of
     * {@link #COLUMN_BLOCK_SIZE}. Each block of {@link #BLOCK_ROW_COUNT} rows is visited in order, by one thread at a
     * time.
     */
    static void forEachRow(CentredPointSet pointSet, int[] rows, int[] otherRows, Visitor visitor) {
        for (int blockStart = 0; blockStart < otherRows.length; blockStart += COLUMN_BLOCK_SIZE) {
            try (AugmentedRows otherBlock = augmentRows(
                    pointSet,
                    Arrays.copyOfRange(
                            otherRows, blockStart, Math.min(otherRows.length, blockStart + COLUMN_BLOCK_SIZE)),
                    true)) {
                Parallel.forEachChunk(rows.length, BLOCK_ROW_COUNT, (startIndex, endIndex) -> {
                    try (AugmentedRows block =
                            augmentRows(pointSet, Arrays.copyOfRange(rows, startIndex, endIndex), false)) {
                        visitBlock(pointSet, block, otherBlock, visitor);
                    }
                });
            }
        }
    }

    /**
     * Returns whether {@code row} is within {@code radius} of {@code centre}. The distance is recomputed exactly if
     * {@code squaredDistance} is within rounding error of the boundary.
     */
    static boolean isInBall(CentredPointSet pointSet, int row, int centre, double squaredDistance, double radius) {
        return Math.abs(squaredDistance - radius * radius) < 3 * MAX_RELATIVE_ERROR * radius * radius
                ? pointSet.createReader().computeDistance(row, centre) <= radius
                : squaredDistance <= radius * radius;
    }

    /**
     * Returns a threshold above which a computed squared distance is certainly outside a ball of radius {@code radius}.
     */
    static double computeSquaredRadiusBound(double radius) {
        return (1 + 3 * MAX_RELATIVE_ERROR) * radius * radius;
    }

    /**
     * Centred rows augmented to (x, ‖x‖², 1), or to (−2y, 1, ‖y‖²) for the right operand, so that their inner products
     * are squared distances.
     */
    private record AugmentedRows(int[] rows, Matrix vectors, double[] squaredNorms) implements AutoCloseable {
        @Override
        public void close() {
            vectors.close();
        }
    }

    private static AugmentedRows augmentRows(CentredPointSet pointSet, int[] rows, boolean isRightOperand) {
        int columnCount = pointSet.getColumnCount();
        AugmentedRows augmented =
                new AugmentedRows(rows, Matrix.allocateDoubles(rows.length, columnCount + 2), new double[rows.length]);
        pointSet.forEachChunk(rows.length, (startIndex, endIndex) -> {
            CentredPointSet.Reader reader = pointSet.createReader();
            double[] vector = new double[columnCount + 2];
            for (int i = startIndex; i < endIndex; i++) {
                double[] centred = reader.readCentredRow(rows[i]);
                augmented.squaredNorms[i] = Vectors.dot(centred, centred);
                Arrays.fill(vector, 0);
                Vectors.add(isRightOperand ? -2 : 1, centred, vector);
                vector[columnCount] = isRightOperand ? 1 : augmented.squaredNorms[i];
                vector[columnCount + 1] = isRightOperand ? augmented.squaredNorms[i] : 1;
                augmented.vectors.writeRow(i, vector);
            }
        });
        return augmented;
    }

    private static void visitBlock(
            CentredPointSet pointSet, AugmentedRows block, AugmentedRows otherBlock, Visitor visitor) {
        double cancellationThreshold = (pointSet.getColumnCount() + 8) * Math.ulp(1.0) / MAX_RELATIVE_ERROR;
        double maxSquaredNorm = Arrays.stream(otherBlock.squaredNorms).max().orElseThrow();
        double[] squaredDistances = new double[otherBlock.rows.length];
        CentredPointSet.Reader reader = pointSet.createReader();
        // Small tiles stay in the cache when there are few columns; BLAS needs larger tiles when there are many.
        int tileRowCount = Math.min(block.rows.length, Math.max(32, pointSet.getColumnCount()));
        try (Matrix tile = Matrix.allocateDoubles(tileRowCount, squaredDistances.length)) {
            for (int i = 0; i < block.rows.length; i++) {
                if (i % tileRowCount == 0) {
                    Matrix slice = block.vectors.sliceRows(i, Math.min(block.rows.length, i + tileRowCount));
                    Blas.multiplyTransposed(slice, otherBlock.vectors, tile.sliceRows(0, slice.getRowCount()));
                }
                tile.readRow(i % tileRowCount, squaredDistances);
                double minSquaredDistance = findMin(squaredDistances);
                if (minSquaredDistance <= cancellationThreshold * (block.squaredNorms[i] + maxSquaredNorm)) {
                    for (int j = 0; j < squaredDistances.length; j++) {
                        if (squaredDistances[j]
                                <= cancellationThreshold * (block.squaredNorms[i] + otherBlock.squaredNorms[j])) {
                            squaredDistances[j] =
                                    Math.pow(reader.computeDistance(block.rows[i], otherBlock.rows[j]), 2);
                        }
                    }
                    minSquaredDistance = findMin(squaredDistances);
                }
                visitor.visitRow(block.rows[i], otherBlock.rows, squaredDistances, minSquaredDistance);
            }
        }
    }

    /** Returns the minimum of {@code values}. A rarely taken branch is faster than {@link Math#min}. */
    private static double findMin(double[] values) {
        double min = Double.POSITIVE_INFINITY;
        for (double value : values) {
            if (value < min) {
                min = value;
            }
        }
        return min;
    }
}

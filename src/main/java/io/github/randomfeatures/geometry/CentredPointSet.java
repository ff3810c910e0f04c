package io.github.randomfeatures.geometry;

import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.internal.dl4j.NdArrays;
import io.github.randomfeatures.linalg.Blas;
import io.github.randomfeatures.linalg.Lapack;
import io.github.randomfeatures.linalg.Matrices;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Parallel;
import io.github.randomfeatures.linalg.Precision;
import io.github.randomfeatures.linalg.Vectors;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.ndarray.INDArray;

/**
 * A view of finite, contiguous FLOAT or DOUBLE rows that reads them as doubles relative to their centroid. Centring
 * each row as it is read preserves accuracy for data far from the origin, without copying the matrix.
 */
final class CentredPointSet {
    /** Squared distances could overflow above this magnitude, and underflow below its reciprocal. */
    private static final double MAX_MAGNITUDE = 1e100;

    private static final int CHUNK_ELEMENT_COUNT = 1 << 18;
    private static final int GRAM_BLOCK_COLUMN_COUNT = 1_024;

    private final Matrix rows;
    /**
     * A direct view of {@code rows}, which avoids a native call for each row; null if {@code rows} exceeds a buffer's
     * capacity.
     */
    private final @Nullable ByteBuffer bytes;

    private final int[] rowIndices;
    private final double[] centroid;
    private final double[] columnRanges;

    private record ColumnStatistics(double[] sum, double[] min, double[] max) {
        static ColumnStatistics createEmpty(int columnCount) {
            return new ColumnStatistics(
                    new double[columnCount],
                    Vectors.createFilled(columnCount, Double.POSITIVE_INFINITY),
                    Vectors.createFilled(columnCount, Double.NEGATIVE_INFINITY));
        }

        void accumulate(double[] otherSum, double[] otherMin, double[] otherMax) {
            for (int j = 0; j < sum.length; j++) {
                sum[j] += otherSum[j];
                if (otherMin[j] < min[j]) {
                    min[j] = otherMin[j];
                }
                if (otherMax[j] > max[j]) {
                    max[j] = otherMax[j];
                }
            }
        }
    }

    CentredPointSet(INDArray points) {
        this(NdArrays.asMatrix(points));
    }

    CentredPointSet(Matrix rows) {
        Checks.require(
                rows.getRowCount() > 0 && rows.getColumnCount() > 0,
                "features must have at least one row and one column, but is %s",
                rows);
        this.rows = rows;
        bytes = rows.getByteCount() <= Integer.MAX_VALUE ? rows.asBytes() : null;
        rowIndices = IntStream.range(0, rows.getRowCount()).toArray();
        ColumnStatistics statistics = computeColumnStatistics();
        centroid = new double[getColumnCount()];
        columnRanges = new double[getColumnCount()];
        for (int j = 0; j < centroid.length; j++) {
            if (!Double.isFinite(statistics.sum[j])) {
                Matrices.requireFinite("features", rows);
            }
            if (statistics.min[j] < -MAX_MAGNITUDE || statistics.max[j] > MAX_MAGNITUDE) {
                throw Checks.createException(
                        "features: column %d has values of magnitude above %s; rescale it", j + 1, MAX_MAGNITUDE);
            }
            // Clamping makes a constant column exactly 0 after centring.
            centroid[j] = Math.max(statistics.min[j], Math.min(statistics.max[j], statistics.sum[j] / getRowCount()));
            columnRanges[j] = statistics.max[j] - statistics.min[j];
        }
        double maxRange = Arrays.stream(columnRanges).max().orElseThrow();
        Checks.require(
                maxRange == 0 || maxRange >= 1 / MAX_MAGNITUDE,
                "features: the largest column range is %s, below the minimum %s; rescale the columns",
                maxRange,
                1 / MAX_MAGNITUDE);
    }

    int getRowCount() {
        return rows.getRowCount();
    }

    int getColumnCount() {
        return rows.getColumnCount();
    }

    /** Returns the centroid. Callers must not modify the array. */
    double[] getCentroid() {
        return centroid;
    }

    /** Returns the maximum minus the minimum of each column. Callers must not modify the array. */
    double[] getColumnRanges() {
        return columnRanges;
    }

    /** Returns the indices of all rows in ascending order. Callers must not modify the array. */
    int[] getRowIndices() {
        return rowIndices;
    }

    Reader createReader() {
        return new Reader();
    }

    /**
     * Runs {@code task} in parallel on subranges of [0, {@code itemCount}) that hold about {@code CHUNK_ELEMENT_COUNT}
     * values each.
     */
    void forEachChunk(int itemCount, Parallel.Range task) {
        Parallel.forEachChunk(itemCount, Math.max(1, CHUNK_ELEMENT_COUNT / getColumnCount()), task);
    }

    /** Returns ⟨direction, x − centroid⟩ for every row x. */
    double[] projectRows(double[] direction) {
        double[] products = new double[getRowCount()];
        projectRows(direction, getRowIndices(), products);
        return products;
    }

    /**
     * Writes ⟨direction, x − centroid⟩ for each of {@code selectedRows} to {@code products}, at the index of the row.
     */
    void projectRows(double[] direction, int[] selectedRows, double[] products) {
        forEachChunk(selectedRows.length, (startIndex, endIndex) -> {
            Reader reader = createReader();
            for (int i = startIndex; i < endIndex; i++) {
                products[selectedRows[i]] = Vectors.dot(reader.readCentredRow(selectedRows[i]), direction);
            }
        });
    }

    /** Projections that differ from the result of {@link #projectRows} by at most {@code maxError}. */
    record ApproximateProjections(double[] projections, double maxError) {}

    /**
     * Projects all rows onto all {@code directions} with one matrix product, which is faster than {@link #projectRows}.
     * DOUBLE rows are multiplied in place and centred afterwards.
     */
    List<ApproximateProjections> projectRowsApproximately(double[]... directions) {
        boolean inPlace = rows.getPrecision() == Precision.DOUBLE;
        double[][] projections = new double[directions.length][getRowCount()];
        try (Matrix vectors = Matrix.fromRows(Precision.DOUBLE, directions)) {
            forEachChunk(getRowCount(), (startIndex, endIndex) -> {
                try (Matrix block = inPlace
                        ? rows.sliceRows(startIndex, endIndex)
                        : copyCentredRows(Arrays.copyOfRange(rowIndices, startIndex, endIndex))) {
                    double[][] products = Matrices.multiplyTransposed(vectors, block);
                    for (int k = 0; k < products.length; k++) {
                        System.arraycopy(products[k], 0, projections[k], startIndex, endIndex - startIndex);
                    }
                }
            });
        }
        return IntStream.range(0, directions.length)
                .mapToObj(k -> inPlace
                        ? centreProjections(projections[k], directions[k])
                        : new ApproximateProjections(projections[k], 0))
                .toList();
    }

    /** Subtracts the centroid's projection, and bounds the cancellation error, which grows with the centroid's norm. */
    private ApproximateProjections centreProjections(double[] projections, double[] direction) {
        double shift = Vectors.dot(direction, centroid);
        for (int i = 0; i < projections.length; i++) {
            projections[i] -= shift;
        }
        double maxAbsoluteSum = 0;
        for (int j = 0; j < direction.length; j++) {
            maxAbsoluteSum += Math.abs(direction[j]) * (Math.abs(centroid[j]) + columnRanges[j]);
        }
        return new ApproximateProjections(projections, 2 * (getColumnCount() + 8) * Math.ulp(1.0) * maxAbsoluteSum);
    }

    /**
     * Returns the centred rows, uniformly scaled, in an orthonormal basis of their span. The factorisation of the Gram
     * matrix loses half of the significant digits. The caller closes the result.
     */
    Matrix projectOntoRowSpan() {
        try (Matrix gram = Matrix.allocateDoubles(getRowCount(), getRowCount());
                Matrix buffer =
                        Matrix.allocateDoubles(getRowCount(), Math.min(getColumnCount(), GRAM_BLOCK_COLUMN_COUNT))) {
            for (int startColumn = 0; startColumn < getColumnCount(); startColumn += GRAM_BLOCK_COLUMN_COUNT) {
                Matrix columnBlock = rows.sliceColumns(
                        startColumn, Math.min(getColumnCount(), startColumn + GRAM_BLOCK_COLUMN_COUNT));
                Matrix centred = buffer.sliceColumns(0, columnBlock.getColumnCount());
                double[] blockCentroid =
                        Arrays.copyOfRange(centroid, startColumn, startColumn + columnBlock.getColumnCount());
                Parallel.forEachPartition(
                        getRowCount(), columnBlock.getByteCount() / CHUNK_ELEMENT_COUNT, (startIndex, endIndex) -> {
                            double[] row = new double[blockCentroid.length];
                            for (int i = startIndex; i < endIndex; i++) {
                                columnBlock.readRow(i, row);
                                Vectors.add(-1, blockCentroid, row);
                                centred.writeRow(i, row);
                            }
                        });
                Blas.addRowGram(
                        1 / Math.max(Double.MIN_NORMAL, Vectors.dot(columnRanges, columnRanges)), centred, 1, gram);
            }
            return Lapack.factorGram(gram);
        }
    }

    double computeRadiusAboutOrigin() {
        return computeRadius(new double[getColumnCount()]);
    }

    double computeRadiusAboutCentroid() {
        return computeRadius(centroid);
    }

    /** Returns the maximum distance of a row from {@code point}. */
    private double computeRadius(double[] point) {
        double[] distances = new double[getRowCount()];
        forEachChunk(getRowCount(), (startIndex, endIndex) -> {
            Reader reader = createReader();
            for (int i = startIndex; i < endIndex; i++) {
                distances[i] = Vectors.distance(reader.readRow(i), point);
            }
        });
        return Arrays.stream(distances).max().orElseThrow();
    }

    /** Returns a centred DOUBLE copy of {@code selectedRows}. The caller closes it. */
    Matrix copyCentredRows(int[] selectedRows) {
        Matrix block = Matrix.allocateDoubles(selectedRows.length, getColumnCount());
        forEachChunk(selectedRows.length, (startIndex, endIndex) -> {
            Reader reader = createReader();
            for (int i = startIndex; i < endIndex; i++) {
                block.writeRow(i, reader.readCentredRow(selectedRows[i]));
            }
        });
        return block;
    }

    private ColumnStatistics computeColumnStatistics() {
        // The partition count is independent of the core count, so the centroid is reproducible.
        int partitionCount = (int) Math.min(
                Math.min(16, getRowCount()), 1 + (long) getRowCount() * getColumnCount() / CHUNK_ELEMENT_COUNT);
        List<ColumnStatistics> partitionStatistics = Parallel.map(partitionCount, partition -> {
            ColumnStatistics accumulator = ColumnStatistics.createEmpty(getColumnCount());
            Reader reader = createReader();
            for (long i = (long) getRowCount() * partition / partitionCount;
                    i < getRowCount() * (partition + 1L) / partitionCount;
                    i++) {
                double[] row = reader.readRow((int) i);
                accumulator.accumulate(row, row, row);
            }
            return accumulator;
        });
        ColumnStatistics statistics = ColumnStatistics.createEmpty(getColumnCount());
        partitionStatistics.forEach(partition -> statistics.accumulate(partition.sum, partition.min, partition.max));
        return statistics;
    }

    /** Reads rows on one thread. A returned array is valid until the next call. */
    final class Reader {
        private final double[] row = new double[getColumnCount()];
        private final double[] otherRow = new double[getColumnCount()];
        private final float[] floatRow = new float[rows.getPrecision() == Precision.FLOAT ? getColumnCount() : 0];

        private final @Nullable DoubleBuffer doubles = bytes == null ? null : bytes.asDoubleBuffer();
        private final @Nullable FloatBuffer floats = bytes == null ? null : bytes.asFloatBuffer();

        double[] readRow(int index) {
            return readRowInto(index, row);
        }

        double[] readCentredRow(int index) {
            Vectors.add(-1, centroid, readRowInto(index, row));
            return row;
        }

        /** Computes the distance between two rows from their coordinate differences, which avoids cancellation. */
        double computeDistance(int firstRow, int secondRow) {
            return Vectors.distance(readRowInto(firstRow, row), readRowInto(secondRow, otherRow));
        }

        private double[] readRowInto(int index, double[] destination) {
            if (doubles == null || floats == null) {
                rows.readRow(index, destination);
            } else if (floatRow.length == 0) {
                doubles.get(index * destination.length, destination);
            } else {
                floats.get(index * floatRow.length, floatRow);
                for (int j = 0; j < floatRow.length; j++) {
                    destination[j] = floatRow[j];
                }
            }
            Reference.reachabilityFence(rows);
            return destination;
        }
    }
}

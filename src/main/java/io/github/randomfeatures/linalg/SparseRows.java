package io.github.randomfeatures.linalg;

import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Immutable double-precision rows, stored as sparse offsets from a common background row. The background of raw data is
 * zero. Centring or scaling the columns changes the background and adds no entries.
 */
public final class SparseRows {
    public static final int ENTRY_BYTES = Integer.BYTES + Double.BYTES;
    /** The number of entries that may be cached without checking the available memory. */
    public static final long MAX_CACHED_ENTRIES = MemoryBudget.MAX_CACHE_BYTES / ENTRY_BYTES;

    private static final int MIN_COLUMNS = 1024;
    /** One sparse entry costs about as much as this number of elements of a dense product. */
    private static final int DENSE_ELEMENTS_PER_ENTRY = 20;

    /** Row i has the entries from {@code rowStarts[i]} (inclusive) to {@code rowStarts[i + 1]} (exclusive). */
    private final int[] rowStarts;

    private final int[] columnIndices;
    /** The value of each entry minus the background value of its column. */
    private final double[] offsets;

    private final double[] background;

    private SparseRows(int[] starts, int[] indices, double[] offsets, double[] background) {
        this.rowStarts = starts;
        this.columnIndices = indices;
        this.offsets = offsets;
        this.background = background;
    }

    /** Returns whether the sparse format is faster than the dense format for this shape and {@code entryCount}. */
    public static boolean isSparseEnough(long entryCount, long rowCount, int columnCount) {
        return columnCount >= MIN_COLUMNS && entryCount * DENSE_ELEMENTS_PER_ENTRY <= rowCount * columnCount;
    }

    /**
     * Returns {@code rows} in sparse format, or null if they are too dense. Dense input is detected within a few rows.
     */
    public static @Nullable SparseRows tryCompress(Matrix rows) {
        return rows.getColumnCount() < MIN_COLUMNS
                ? null
                : tryCompressRelativeTo(new double[rows.getColumnCount()], rows);
    }

    /** Like {@link #tryCompress}, but also compresses sparse rows to which a constant row was added. */
    public static @Nullable SparseRows tryCompressWithBackground(Matrix rows) {
        SparseRows unshifted = tryCompress(rows);
        if (unshifted != null || rows.getRowCount() < DENSE_ELEMENTS_PER_ENTRY || rows.getColumnCount() < MIN_COLUMNS) {
            return unshifted;
        }
        double[][] first = rows.sliceRows(0, 3).toArrays();
        Arrays.setAll(first[0], j -> first[1][j] == first[2][j] ? first[1][j] : first[0][j]);
        return Double.isFinite(Vectors.norm(first[0])) ? tryCompressRelativeTo(first[0], rows) : null;
    }

    private static @Nullable SparseRows tryCompressRelativeTo(double[] background, Matrix rows) {
        int elementBytes = rows.getPrecision().getByteCount();
        ByteBuffer backgroundBytes =
                ByteBuffer.allocate(elementBytes * background.length).order(ByteOrder.nativeOrder());
        for (int j = 0; j < background.length; j++) {
            if (background[j] != 0 && elementBytes == Float.BYTES) {
                backgroundBytes.putFloat(j * elementBytes, (float) background[j]);
            } else if (background[j] != 0) {
                backgroundBytes.putDouble(j * elementBytes, background[j]);
            }
        }
        Builder builder = new Builder();
        for (int i = 0; i < rows.getRowCount(); i++) {
            ByteBuffer row = rows.sliceRows(i, i + 1).asBytes();
            // ByteBuffer.mismatch skips equal ranges with vector instructions.
            for (int j = 0, equalByteCount;
                    (equalByteCount =
                                    row.position(j * elementBytes).mismatch(backgroundBytes.position(j * elementBytes)))
                            >= 0;
                    j++) {
                j += equalByteCount / elementBytes;
                builder.add(
                        j,
                        (elementBytes == Float.BYTES ? row.getFloat(j * elementBytes) : row.getDouble(j * elementBytes))
                                - background[j]);
                if (!isSparseEnough(builder.entryCount, Math.min(rows.getRowCount(), i + 4), background.length)) {
                    return null;
                }
            }
            builder.endRow();
        }
        Reference.reachabilityFence(rows);
        return builder.build(background);
    }

    /** Concatenates {@code batches}, which must have equal background rows. */
    public static SparseRows concat(List<SparseRows> batches) {
        if (batches.size() == 1) {
            return batches.get(0);
        }
        Builder builder = new Builder(
                batches.stream().mapToLong(SparseRows::getEntryCount).sum());
        batches.forEach(batch -> IntStream.range(0, batch.getRowCount()).forEach(i -> builder.addRow(batch, i)));
        return builder.build(batches.get(0).background);
    }

    public int getRowCount() {
        return rowStarts.length - 1;
    }

    public int getColumnCount() {
        return background.length;
    }

    public int getEntryCount() {
        return rowStarts[getRowCount()] - rowStarts[0];
    }

    /** Returns the background row without copying it. */
    public double[] getBackgroundRow() {
        return background;
    }

    /** Returns a view of rows {@code startIndex} (inclusive) to {@code endIndex} (exclusive). */
    public SparseRows sliceRows(int startIndex, int endIndex) {
        Objects.checkFromToIndex(startIndex, endIndex, getRowCount());
        return new SparseRows(
                Arrays.copyOfRange(rowStarts, startIndex, endIndex + 1), columnIndices, offsets, background);
    }

    /** Returns a copy of the rows at {@code rowIndices}, in that order. */
    public SparseRows selectRows(int[] rowIndices) {
        Builder copy = new Builder(Arrays.stream(rowIndices)
                .mapToLong(i -> rowStarts[i + 1] - rowStarts[i])
                .sum());
        Arrays.stream(rowIndices).forEach(i -> copy.addRow(this, i));
        return copy.build(background);
    }

    public int[] countEntriesByColumn() {
        int[] entryCounts = new int[getColumnCount()];
        for (int e = rowStarts[0]; e < rowStarts[getRowCount()]; e++) {
            entryCounts[columnIndices[e]]++;
        }
        return entryCounts;
    }

    /**
     * Returns a view with {@code row} subtracted from each row. If {@code row} is longer, zero columns are appended
     * first.
     */
    public SparseRows subtractRow(double[] row) {
        double[] shifted = Arrays.copyOf(background, row.length);
        Vectors.add(-1, row, shifted);
        return new SparseRows(rowStarts, columnIndices, offsets, shifted);
    }

    /** Returns the result of applying {@code function} to every element. */
    public SparseRows mapColumns(FeatureMap.ColumnFunction function) {
        double[] mapped = new double[getColumnCount()];
        Arrays.setAll(mapped, j -> function.apply(j, background[j]));
        int first = rowStarts[0];
        int[] columns = first == 0 ? columnIndices : Arrays.copyOfRange(columnIndices, first, first + getEntryCount());
        double[] values = new double[getEntryCount()];
        for (int e = 0; e < values.length; e++) {
            int j = columns[e];
            values[e] = function.apply(j, background[j] + offsets[first + e]) - mapped[j];
        }
        return new SparseRows(
                Arrays.stream(rowStarts).map(start -> start - first).toArray(), columns, values, mapped);
    }

    public void readRow(int row, double[] destination) {
        System.arraycopy(background, 0, destination, 0, getColumnCount());
        addEntries(1, row, destination);
    }

    /** Writes these rows to {@code out}, which must have the same shape. */
    public void writeTo(Matrix out) {
        double[] row = new double[getColumnCount()];
        for (int i = 0; i < getRowCount(); i++) {
            readRow(i, row);
            out.writeRow(i, row);
        }
    }

    /** Sets {@code products[k][i]} to the inner product of vector k with row i. */
    public void multiply(double[][] vectors, double[][] products) {
        Parallel.forEach(vectors.length, k -> {
            double backgroundProduct = Vectors.dot(background, vectors[k]);
            Arrays.setAll(products[k], i -> backgroundProduct + dotEntries(i, vectors[k]));
        });
    }

    /** Returns the inner product of {@code vector} with the offsets of {@code row} from the background. */
    public double dotEntries(int row, double[] vector) {
        // Independent sums hide the latency of an addition.
        double sum0 = 0;
        double sum1 = 0;
        double sum2 = 0;
        double sum3 = 0;
        int e = rowStarts[row];
        int end = rowStarts[row + 1];
        for (; e < end - 3; e += 4) {
            sum0 += offsets[e] * vector[columnIndices[e]];
            sum1 += offsets[e + 1] * vector[columnIndices[e + 1]];
            sum2 += offsets[e + 2] * vector[columnIndices[e + 2]];
            sum3 += offsets[e + 3] * vector[columnIndices[e + 3]];
        }
        for (; e < end; e++) {
            sum0 += offsets[e] * vector[columnIndices[e]];
        }
        return (sum0 + sum1) + (sum2 + sum3);
    }

    /** Adds {@code factor} times the offsets of {@code row} from the background to {@code vector}. */
    public void addEntries(double factor, int row, double[] vector) {
        for (int e = rowStarts[row], end = rowStarts[row + 1]; e < end; e++) {
            vector[columnIndices[e]] += factor * offsets[e];
        }
    }

    public double[] computeSquaredNorms() {
        double backgroundProduct = Vectors.dot(background, background);
        double[] squaredNorms = new double[getRowCount()];
        Arrays.setAll(
                squaredNorms,
                i -> Math.max(
                        0,
                        Vectors.dot(offsets, offsets, rowStarts[i], rowStarts[i + 1])
                                + 2 * dotEntries(i, background)
                                + backgroundProduct));
        return squaredNorms;
    }

    public void forEachEntry(int row, EntryVisitor visitor) {
        for (int e = rowStarts[row]; e < rowStarts[row + 1]; e++) {
            visitor.accept(columnIndices[e], offsets[e]);
        }
    }

    /** Receives the column index of an entry and its offset from the background. */
    @FunctionalInterface
    public interface EntryVisitor {
        void accept(int column, double offset);
    }

    /** Builds rows entry by entry. A column index may occur at most once per row. */
    public static final class Builder {
        private final IntStream.Builder starts = IntStream.builder().add(0);
        private int[] indices;
        private double[] offsets;
        private int entryCount;

        public Builder() {
            this(64);
        }

        public Builder(long expectedEntryCount) {
            indices = new int[Math.toIntExact(Math.max(1, expectedEntryCount))];
            offsets = new double[indices.length];
        }

        public void add(int column, double offset) {
            if (entryCount == indices.length) {
                indices = Arrays.copyOf(indices, Math.multiplyExact(2, entryCount));
                offsets = Arrays.copyOf(offsets, indices.length);
            }
            indices[entryCount] = column;
            offsets[entryCount++] = offset;
        }

        public void endRow() {
            starts.add(entryCount);
        }

        /** The builder must have been created with capacity for the row. */
        private void addRow(SparseRows source, int row) {
            int startIndex = source.rowStarts[row];
            int length = source.rowStarts[row + 1] - startIndex;
            System.arraycopy(source.columnIndices, startIndex, indices, entryCount, length);
            System.arraycopy(source.offsets, startIndex, offsets, entryCount, length);
            entryCount += length;
            endRow();
        }

        /** Adds {@code columnOffset} to the column index of every existing entry. */
        public void shiftColumns(int columnOffset) {
            for (int e = 0; e < entryCount; e++) {
                indices[e] += columnOffset;
            }
        }

        public SparseRows build(double[] background) {
            return new SparseRows(starts.build().toArray(), indices, offsets, background);
        }
    }
}

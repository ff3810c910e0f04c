package io.github.randomfeatures.linalg;

import java.io.Serializable;
import java.util.List;

/** Accumulates the mean and variance of each column, with a numerically stable update for columns with large means. */
public final class Moments implements Serializable {
    private static final long serialVersionUID = 1;
    private static final int MAX_ROWS_PER_TASK = 1024;
    private static final int ELEMENTS_PER_TASK = 1 << 20;

    private final double[] mean;
    /** Sums of squared deviations from the mean. */
    private final double[] scatter;

    private long totalRowCount;

    public Moments(int columnCount) {
        mean = new double[columnCount];
        scatter = new double[columnCount];
    }

    public static Moments compute(int columnCount, Iterable<Matrix> blocks) {
        Moments total = new Moments(columnCount);
        blocks.forEach(total::add);
        return total;
    }

    public void add(Matrix rows) {
        int chunkRowCount = Math.max(64, Math.min(MAX_ROWS_PER_TASK, ELEMENTS_PER_TASK / Math.max(1, mean.length)));
        List<Moments> chunkMoments = Parallel.map(
                (rows.getRowCount() + chunkRowCount - 1) / chunkRowCount,
                chunk -> computeBlockMoments(rows.sliceRows(
                        chunk * chunkRowCount, Math.min(rows.getRowCount(), (chunk + 1) * chunkRowCount))));
        chunkMoments.forEach(this::merge);
    }

    /** Adds {@code rows}, which must not be empty. */
    public void add(SparseRows rows) {
        Moments chunk = new Moments(rows.getColumnCount());
        double[] firstRow = new double[rows.getColumnCount()];
        rows.addEntries(1, 0, firstRow);
        int[] entryCounts = new int[firstRow.length];
        for (int i = 0; i < rows.getRowCount(); i++) {
            rows.forEachEntry(i, (j, offset) -> {
                entryCounts[j]++;
                chunk.mean[j] += offset - firstRow[j];
                chunk.scatter[j] += (offset - firstRow[j]) * (offset - firstRow[j]);
            });
        }
        for (int j = 0; j < firstRow.length; j++) {
            chunk.mean[j] -= (rows.getRowCount() - entryCounts[j]) * firstRow[j];
            chunk.scatter[j] += (rows.getRowCount() - entryCounts[j]) * firstRow[j] * firstRow[j];
        }
        rows.readRow(0, firstRow);
        merge(chunk.convertOffsetSums(firstRow, rows.getRowCount()));
    }

    /** Merges {@code other} into this object (Chan, Golub and LeVeque, 1979), and returns this object. */
    public Moments merge(Moments other) {
        if (other.totalRowCount > 0) {
            double fraction = other.totalRowCount / (double) (totalRowCount + other.totalRowCount);
            for (int j = 0; j < mean.length; j++) {
                double shift = other.mean[j] - mean[j];
                mean[j] += fraction * shift;
                scatter[j] += other.scatter[j] + shift * shift * fraction * (double) totalRowCount;
            }
            totalRowCount += other.totalRowCount;
        }
        return this;
    }

    public long getRowCount() {
        return totalRowCount;
    }

    public double[] getMeans() {
        return mean.clone();
    }

    /** Returns the population variances. The variance of a constant column is exactly 0. */
    public double[] getVariances() {
        double[] variance = new double[mean.length];
        for (int j = 0; j < variance.length; j++) {
            variance[j] = scatter[j] / (double) totalRowCount;
        }
        return variance;
    }

    /** Returns whether a column varies, but by so little that {@code variance} is dominated by underflow. */
    public static boolean isUnderflow(double variance) {
        return variance > 0 && variance < 1e-300;
    }

    private static Moments computeBlockMoments(Matrix rows) {
        Moments moments = new Moments(rows.getColumnCount());
        double[] origin = rows.getRow(0);
        double[] row = new double[origin.length];
        for (int i = 1; i < rows.getRowCount(); i++) {
            rows.readRow(i, row);
            accumulateOffsets(row, origin, moments.mean, moments.scatter);
        }
        return moments.convertOffsetSums(origin, rows.getRowCount());
    }

    /**
     * Converts {@code mean} and {@code scatter} from sums of offsets and squared offsets from {@code origin} to
     * moments.
     */
    private Moments convertOffsetSums(double[] origin, int rowCount) {
        totalRowCount = rowCount;
        for (int j = 0; j < origin.length; j++) {
            double offset = mean[j] / rowCount;
            // Offsets whose squares underflow must not look like a constant column.
            scatter[j] = Math.max(mean[j] == 0 ? 0 : rowCount * Double.MIN_NORMAL, scatter[j] - offset * mean[j]);
            mean[j] = origin[j] + offset;
        }
        return this;
    }

    private static void accumulateOffsets(double[] row, double[] origin, double[] sum, double[] squares) {
        for (int j = 0; j < row.length; j++) {
            double offset = row[j] - origin[j];
            sum[j] += offset;
            squares[j] += offset * offset;
        }
    }
}

package io.github.randomfeatures.solver.internal;

import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Parallel;
import io.github.randomfeatures.linalg.Precision;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;

/** Simulates the partitioned rows of a cluster. */
record PartitionedRows(List<LocalRows> partitions) implements FeatureRows, AutoCloseable {
    /** @param boundaries the start index of each partition, followed by the row count */
    static PartitionedRows create(Matrix features, double[][] targets, int... boundaries) {
        List<LocalRows> partitionList = new ArrayList<>();
        for (int p = 0; p < boundaries.length - 1; p++) {
            LocalRows partition = new LocalRows(
                    features.getColumnCount(),
                    targets[0].length,
                    features.getPrecision(),
                    boundaries[p + 1] - boundaries[p],
                    1L << 32,
                    p,
                    LocalRows.getDefaultSpillDirectory());
            for (int startIndex = boundaries[p];
                    startIndex < boundaries[p + 1];
                    startIndex += partition.getBlockRowCount()) {
                int endIndex = Math.min(boundaries[p + 1], startIndex + partition.getBlockRowCount());
                Matrix rows = features.sliceRows(startIndex, endIndex);
                partition.addBlock(Arrays.copyOfRange(targets, startIndex, endIndex), null, out -> out.assign(rows));
            }
            partitionList.add(partition);
        }
        return new PartitionedRows(partitionList);
    }

    @Override
    public int getFeatureCount() {
        return partitions.get(0).getFeatureCount();
    }

    @Override
    public int getProblemCount() {
        return partitions.get(0).getProblemCount();
    }

    @Override
    public Precision getPrecision() {
        return partitions.get(0).getPrecision();
    }

    @Override
    public long getAvailableBytes() {
        return partitions.get(0).getAvailableBytes();
    }

    @Override
    public int getPartitionCount() {
        return partitions.size();
    }

    @Override
    public void update(Update change) {
        Parallel.forEach(getPartitionCount(), p -> partitions.get(p).update(change));
    }

    @Override
    public Matrix sum(Precision precision, int rowCount, int columnCount, Term term) {
        return sumOverPartitions(partition -> partition.sum(precision, rowCount, columnCount, term));
    }

    @Override
    public Matrix sweep(int rowCount, int columnCount, Sweep sweep) {
        return sumOverPartitions(partition -> partition.sweep(rowCount, columnCount, sweep));
    }

    private Matrix sumOverPartitions(Function<LocalRows, Matrix> partialSumFunction) {
        List<Matrix> partialSums = Parallel.map(getPartitionCount(), p -> partialSumFunction.apply(partitions.get(p)));
        for (Matrix other : partialSums.subList(1, getPartitionCount())) {
            partialSums.get(0).add(other);
            other.close();
        }
        return partialSums.get(0);
    }

    @Override
    public void close() {
        partitions.forEach(LocalRows::close);
    }
}

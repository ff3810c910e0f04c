package io.github.randomfeatures.validation;

import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.Iterator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Validates on the latest rows and trains on earlier ones, and each further fold moves back in time. Rows with equal
 * timestamps stay on one side, and so do the rows of a group.
 */
final class TimeSplitter implements DataSplitter {
    /** If groups span the whole period, only one in this many is validated, so that the others remain for training. */
    private static final int RECURRING_GROUP_STRIDE = 3;

    private final ValidationScheme scheme;
    private final int[] classIndices;
    private final int[] groupIds;
    private final double[] timestamps;
    private final int[] chronologicalRows;

    TimeSplitter(ValidationScheme scheme, int[] classIndices, int[] groupIds, double[] timestamps) {
        this.scheme = scheme;
        this.classIndices = classIndices;
        this.groupIds = groupIds;
        this.timestamps = timestamps;
        chronologicalRows = IntStream.range(0, timestamps.length)
                .boxed()
                .sorted(Comparator.comparingDouble(row -> timestamps[row]))
                .mapToInt(row -> row)
                .toArray();
    }

    @Override
    public ValidationScheme getScheme() {
        return scheme;
    }

    @Override
    public Iterator<Fold> createFolds(int[] rows, int validationRowCount, BitSet excludedRows) {
        BitSet isIncluded = new BitSet();
        Arrays.stream(rows).forEach(isIncluded::set);
        int[] sortedRows =
                Arrays.stream(chronologicalRows).filter(isIncluded::get).toArray();
        return Stream.iterate(
                        new int[] {findStart(sortedRows, sortedRows.length, validationRowCount), sortedRows.length},
                        // Only the first fold may train on less than a third of the rows.
                        range -> range[0] > 0
                                && range[0] < range[1]
                                && (range[1] == rows.length || 3 * range[0] >= rows.length),
                        range -> new int[] {findStart(sortedRows, range[0], validationRowCount), range[0]})
                .map(range -> createFold(rows, sortedRows, range[0], range[1], excludedRows))
                .filter(fold -> fold.validationRows().length > 0)
                .iterator();
    }

    @Override
    public int[] assignPartitions(int partitionCount) {
        return Partitions.assignInOrder(chronologicalRows, groupIds, partitionCount);
    }

    /** Returns the change of timestamp that is nearest to {@code rowCount} rows before {@code endIndex}, or 0. */
    private int findStart(int[] sortedRows, int endIndex, int rowCount) {
        int startIndex = Math.max(1, endIndex - rowCount);
        for (int distance = 0; rowCount > 0 && distance < endIndex; distance++) {
            for (int index : new int[] {startIndex - distance, startIndex + distance}) {
                if (index > 0
                        && index < endIndex
                        && timestamps[sortedRows[index - 1]] < timestamps[sortedRows[index]]) {
                    return index;
                }
            }
        }
        return 0;
    }

    private Fold createFold(int[] rows, int[] sortedRows, int startIndex, int endIndex, BitSet excludedRows) {
        BitSet validationGroups = new BitSet();
        Arrays.stream(sortedRows, startIndex, endIndex).forEach(row -> validationGroups.set(groupIds[row]));
        excludedRows.stream().forEach(row -> validationGroups.clear(groupIds[row]));
        long recurringRowCount = Arrays.stream(sortedRows, 0, startIndex)
                .filter(row -> validationGroups.get(groupIds[row]))
                .count();
        if (2 * recurringRowCount > startIndex) {
            int[] candidates = validationGroups.stream().toArray();
            IntStream.range(0, candidates.length)
                    .filter(index -> index % RECURRING_GROUP_STRIDE != 0)
                    .forEach(index -> validationGroups.clear(candidates[index]));
        }
        BitSet isTraining = new BitSet();
        BitSet trainedClasses = new BitSet();
        for (int index = 0; index < startIndex; index++) {
            if (!validationGroups.get(groupIds[sortedRows[index]])) {
                isTraining.set(sortedRows[index]);
                trainedClasses.set(classIndices[sortedRows[index]]);
            }
        }
        // The solver needs every class, so a class that first appears later gives its earliest row to training.
        for (int row : sortedRows) {
            if (!trainedClasses.get(classIndices[row])) {
                trainedClasses.set(classIndices[row]);
                isTraining.set(row);
                validationGroups.clear(groupIds[row]);
            }
        }
        return Fold.create(
                rows,
                isTraining::get,
                Arrays.stream(sortedRows, startIndex, endIndex)
                        .filter(row -> validationGroups.get(groupIds[row]))
                        .toArray());
    }
}

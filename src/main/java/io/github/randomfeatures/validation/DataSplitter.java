package io.github.randomfeatures.validation;

import java.util.BitSet;
import java.util.Iterator;

/**
 * Splits subsets of one {@code RowSample}. Tuning, calibration, the held-out estimate and comparisons all take their
 * folds from here. Every fold trains on at least one row of each class that is among the rows to split.
 */
public interface DataSplitter {
    ValidationScheme getScheme();

    /**
     * Returns folds with disjoint validation rows, each created on demand. There are none if no row can be validated.
     *
     * @param rows the ascending indices of the rows to split
     * @param validationRowCount the intended size of each validation set, which whole groups or times may exceed
     * @param excludedRows rows that must not be validated, because their labels have already influenced the model
     */
    Iterator<Fold> createFolds(int[] rows, int validationRowCount, BitSet excludedRows);

    /**
     * Assigns every row to one of {@code partitionCount} partitions of similar size, for out-of-fold scores. Related rows
     * share a partition, so a partition may be empty. If the rows have times, the last partition has the latest rows.
     */
    int[] assignPartitions(int partitionCount);

    /** Returns the first of {@link #createFolds}, or a fold without validation rows if there is none. */
    default Fold createHoldOut(int[] rows, int validationRowCount, BitSet excludedRows) {
        Iterator<Fold> folds = createFolds(rows, validationRowCount, excludedRows);
        return folds.hasNext() ? folds.next() : new Fold(rows, new int[0], new int[0]);
    }

    /**
     * Returns a fold for a model with closed-form leave-group-out scores, in which nearly all rows may be validated. A
     * splitter under which that would leak or be slow returns a hold-out of at most a third of the rows.
     */
    default Fold createLeaveOutFold(int[] rows, int validationRowCount, BitSet excludedRows) {
        return createHoldOut(rows, Math.min(validationRowCount, rows.length / 3), excludedRows);
    }
}

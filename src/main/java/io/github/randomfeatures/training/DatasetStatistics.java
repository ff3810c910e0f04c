package io.github.randomfeatures.training;

import io.github.randomfeatures.data.RowBatch;
import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.linalg.Moments;
import io.github.randomfeatures.linalg.Precision;
import io.github.randomfeatures.linalg.SparseRows;
import io.github.randomfeatures.linalg.Vectors;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Counts and moments from one pass over labelled rows. Statistics of separate partitions can be merged. */
public final class DatasetStatistics implements Serializable {
    private static final long serialVersionUID = 1;

    private final boolean isRegression;
    private long rowCount;
    private long positiveWeightRowCount;
    private int inputCount;
    private long entryCount;
    private boolean isSparse = true;
    private boolean isSeries;
    private long[] classSizes = {};
    private long[] positiveWeightClassSizes = {};
    private @Nullable Moments inputMoments;
    private @Nullable Moments targetMoments;
    private final List<TargetExtremes> targetExtremes = new ArrayList<>();

    public DatasetStatistics(boolean isRegression) {
        this.isRegression = isRegression;
    }

    /** @param targets one for each row and output, from {@code TargetEncoding} */
    public void addBatch(RowBatch batch, double[][] targets, boolean includeInputMoments) {
        isSeries = batch.inputs().seriesChannelCount() > 0;
        setInputCount(batch.inputs().getColumnCount());
        SparseRows sparseRows = batch.inputs().getSparseRows();
        isSparse &= sparseRows != null;
        entryCount += sparseRows == null ? (long) batch.getRowCount() * inputCount : sparseRows.getEntryCount();
        rowCount += batch.getRowCount();
        if (includeInputMoments) {
            inputMoments = Objects.requireNonNullElseGet(inputMoments, () -> new Moments(inputCount));
            batch.inputs().addTo(inputMoments);
        }
        if (isRegression) {
            targetMoments = Objects.requireNonNullElseGet(targetMoments, () -> new Moments(targets[0].length));
            targetMoments.add(batch.labels());
            IntStream.range(0, targets[0].length)
                    .forEach(index -> getOrCreateExtremes(index)
                            .addValues(Arrays.stream(targets)
                                    .mapToDouble(row -> row[index])
                                    .toArray()));
        } else {
            countClasses(targets, batch.getWeights());
        }
    }

    /** Adds the rows that {@code other} has counted, and returns this object. */
    public DatasetStatistics merge(DatasetStatistics other) {
        if (other.rowCount > 0) {
            isSeries = other.isSeries;
            setInputCount(other.inputCount);
            rowCount += other.rowCount;
            positiveWeightRowCount += other.positiveWeightRowCount;
            entryCount += other.entryCount;
            isSparse &= other.isSparse;
            classSizes = addCounts(classSizes, other.classSizes);
            positiveWeightClassSizes = addCounts(positiveWeightClassSizes, other.positiveWeightClassSizes);
            inputMoments = mergeMoments(inputMoments, other.inputMoments);
            targetMoments = mergeMoments(targetMoments, other.targetMoments);
            IntStream.range(0, other.targetExtremes.size())
                    .forEach(index -> getOrCreateExtremes(index).merge(other.targetExtremes.get(index)));
        }
        return this;
    }

    /** Rejects an empty data set, and one whose rows of positive weight all have the same class. */
    public void requireTrainable() {
        Checks.require(rowCount > 0, "there are no rows to fit");
        Checks.require(
                isRegression
                        || Arrays.stream(positiveWeightClassSizes)
                                .anyMatch(size -> size > 0 && size < positiveWeightRowCount),
                "the rows must have at least two classes, but all %d rows of positive weight have the same class",
                positiveWeightRowCount);
    }

    public long getRowCount() {
        return rowCount;
    }

    /** Returns the width of the rows, or of the widest batch of series. */
    public int getInputCount() {
        return inputCount;
    }

    /** Returns the number of stored input values: the entries of sparse rows, and all values of dense ones. */
    public long getEntryCount() {
        return entryCount;
    }

    /** Returns whether every batch was stored sparsely. */
    public boolean isSparse() {
        return isSparse;
    }

    /** Returns the number of rows of each class. The array is empty for regression. */
    public long[] getClassSizes() {
        return classSizes.clone();
    }

    /** Returns the fraction of the rows outside the largest class, or 1 for regression. */
    public double getMinorityFraction() {
        return 1 - (double) Arrays.stream(classSizes).max().orElse(0) / (double) rowCount;
    }

    /** Returns one element for each regression target, and none for classes. */
    public List<TargetExtremes> getTargetExtremes() {
        return List.copyOf(targetExtremes);
    }

    /** Returns null unless the batches were added with their input moments. */
    public @Nullable Moments getInputMoments() {
        return inputMoments;
    }

    /**
     * Returns FLOAT, unless it would round away the variation of a target or an input, as with close timestamps.
     *
     * @param scalesEachColumn whether each column's own variance matters, and not only the total variance
     */
    public Precision selectPrecision(boolean scalesEachColumn) {
        return fitsFloat(targetMoments, true) && fitsFloat(inputMoments, scalesEachColumn)
                ? Precision.FLOAT
                : Precision.DOUBLE;
    }

    /** Rejects two rows whose numbers of inputs differ or are 0. */
    public static void requireSameSize(int firstSize, int secondSize) {
        if (firstSize != secondSize || firstSize == 0) {
            throw Checks.createException(
                    "the features have rows of size %d and of size %d, but all must have the same positive size",
                    firstSize, secondSize);
        }
    }

    private void setInputCount(int count) {
        requireSameSize(rowCount == 0 || isSeries ? count : inputCount, count);
        inputCount = Math.max(inputCount, count);
    }

    private TargetExtremes getOrCreateExtremes(int targetIndex) {
        if (targetIndex == targetExtremes.size()) {
            targetExtremes.add(new TargetExtremes());
        }
        return targetExtremes.get(targetIndex);
    }

    private void countClasses(double[][] targets, double[] weights) {
        classSizes = addCounts(classSizes, new long[targets[0].length]);
        positiveWeightClassSizes = Arrays.copyOf(positiveWeightClassSizes, classSizes.length);
        for (int rowIndex = 0; rowIndex < targets.length; rowIndex++) {
            int weightIndicator = weights[rowIndex] > 0 ? 1 : 0;
            positiveWeightRowCount += weightIndicator;
            for (int classIndex = 0; classIndex < targets[rowIndex].length; classIndex++) {
                if (targets[rowIndex][classIndex] > 0) {
                    classSizes[classIndex]++;
                    positiveWeightClassSizes[classIndex] += weightIndicator;
                }
            }
        }
    }

    private static long[] addCounts(long[] counts, long[] increments) {
        long[] sums = Arrays.copyOf(counts, Math.max(counts.length, increments.length));
        IntStream.range(0, increments.length).forEach(index -> sums[index] += increments[index]);
        return sums;
    }

    private static @Nullable Moments mergeMoments(@Nullable Moments first, @Nullable Moments second) {
        return first == null ? second : second == null ? first : first.merge(second);
    }

    private static boolean fitsFloat(@Nullable Moments moments, boolean scalesEachColumn) {
        if (moments == null) {
            return true;
        }
        double[] means = moments.getMeans();
        double[] variances = moments.getVariances();
        double totalVariance = Vectors.sum(variances);
        return IntStream.range(0, means.length)
                .allMatch(index ->
                        Precision.fitsFloat(means[index], scalesEachColumn ? variances[index] : totalVariance));
    }
}

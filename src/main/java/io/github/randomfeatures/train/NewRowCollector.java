package io.github.randomfeatures.train;

import io.github.randomfeatures.data.InputBlock;
import io.github.randomfeatures.data.Labels;
import io.github.randomfeatures.data.RowBatch;
import io.github.randomfeatures.data.Schema;
import io.github.randomfeatures.data.TargetEncoding;
import io.github.randomfeatures.linalg.FeatureMap;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Precision;
import io.github.randomfeatures.random.RandomStream;
import io.github.randomfeatures.train.AccumulatorHistory.RowDigest;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Summarises one data set in a single pass, without its leading rows if they equal data sets that were added before.
 */
final class NewRowCollector implements AutoCloseable {
    /** Fewer rows may equal an earlier data set by chance, if the inputs are discrete. */
    private static final int MIN_IDENTIFYING_ROWS = 20;

    /** An input counts as varying if it differs from its earlier constant in this fraction of the new rows. */
    static final double MIN_VARYING_FRACTION = 0.05;

    private final FeatureMap featureMap;
    private final Precision precision;
    private final Schema schema;
    private final Set<RowDigest> knownDigests;
    private final double[] previousConstants;
    private final long[] deviationCounts;

    /** The row count of a data set that is a whole file, or -1. Such a data set is identified however small it is. */
    private final long fileRowCount;

    private RowSummary summary;
    private RowDigest allRows = RowDigest.EMPTY;
    private RowDigest newRows = RowDigest.EMPTY;

    NewRowCollector(
            FeatureMap featureMap,
            Precision precision,
            Schema schema,
            Set<RowDigest> knownDigests,
            RowSummary previous,
            long fileRowCount) {
        this.featureMap = featureMap;
        this.precision = precision;
        this.schema = schema;
        this.knownDigests = knownDigests;
        previousConstants = IntStream.range(0, featureMap.getInputCount())
                .mapToDouble(j -> previous.minima[j] == previous.maxima[j] ? previous.minima[j] : Double.NaN)
                .toArray();
        this.fileRowCount = fileRowCount;
        deviationCounts = new long[previousConstants.length];
        summary = createSummary();
    }

    void addBatch(RowBatch batch) {
        batch.inputs().requireFinite(allRows.rowCount() == 0 ? "features" : "features after row " + allRows.rowCount());
        int[] classIndices = schema.isRegression() ? new int[0] : Labels.getClassIndices(batch.labels());
        double[][] targets = schema.isRegression()
                ? new TargetEncoding(schema).encodeOutputs(batch.labels())
                : new double[classIndices.length][schema.labelNames().size()];
        try (Matrix inputs = batch.inputs().toMatrix(precision);
                Matrix rows = toModelWidth(batch.inputs(), inputs)) {
            double[] row = new double[rows.getColumnCount()];
            int startIndex = 0;
            for (int i = 0; i < targets.length; i++) {
                rows.readRow(i, row);
                long labelHash = schema.isRegression()
                        ? RowDigest.hashRow(targets[i], 0)
                        : schema.labelNames().get(classIndices[i]).hashCode();
                long rowHash = RowDigest.hashRow(row, labelHash);
                summary.extendRanges(row, 0);
                for (int j = 0; j < row.length; j++) {
                    deviationCounts[j] += row[j] == previousConstants[j] ? 0 : 1;
                }
                allRows = allRows.addRow(rowHash);
                newRows = newRows.addRow(rowHash);
                if (schema.isRegression()) {
                    summary.extendRanges(targets[i], row.length);
                } else {
                    targets[i][classIndices[i]] = 1;
                    summary.sample.offerRow(RandomStream.deriveSeed(allRows.hashSum(), i), row, classIndices[i]);
                }
                if (isKnown(allRows) || isKnown(newRows)) {
                    discardRows();
                    startIndex = i + 1;
                }
            }
            summary.getSums()
                    .add(
                            inputs.sliceRows(startIndex, targets.length),
                            featureMap,
                            Arrays.copyOfRange(targets, startIndex, targets.length),
                            null);
        }
    }

    /** The ranges and the calibration sample have the model's width, so series of other lengths are padded or cropped. */
    private Matrix toModelWidth(InputBlock block, Matrix inputs) {
        if (inputs.getColumnCount() == deviationCounts.length) {
            return inputs.sliceRows(0, inputs.getRowCount());
        }
        Matrix rows = Matrix.allocate(precision, inputs.getRowCount(), deviationCounts.length);
        block.copyTo(rows);
        return rows;
    }

    RowSummary getSummary() {
        return summary;
    }

    long getSkippedRowCount() {
        return allRows.rowCount() - newRows.rowCount();
    }

    /** Returns the digests by which later data sets are recognised as this one or as its new rows. */
    List<RowDigest> getDigests() {
        return Stream.of(allRows, newRows)
                .filter(digest -> newRows.rowCount() > 0 && isIdentifying(digest))
                .toList();
    }

    /** Returns the indices of the inputs that were constant before, and have other values in the new rows. */
    IntStream findVaryingInputs() {
        return IntStream.range(0, deviationCounts.length)
                .filter(j -> !Double.isNaN(previousConstants[j])
                        && deviationCounts[j] > MIN_VARYING_FRACTION * (double) newRows.rowCount());
    }

    private boolean isKnown(RowDigest digest) {
        return isIdentifying(digest) && knownDigests.contains(digest);
    }

    private boolean isIdentifying(RowDigest digest) {
        return digest.rowCount() >= MIN_IDENTIFYING_ROWS || digest.rowCount() == fileRowCount;
    }

    private void discardRows() {
        summary.close();
        summary = createSummary();
        newRows = RowDigest.EMPTY;
        Arrays.fill(deviationCounts, 0);
    }

    private RowSummary createSummary() {
        return new RowSummary(
                featureMap.getInputCount(), featureMap.getOutputCount(), schema.labelNames(), schema.isRegression());
    }

    @Override
    public void close() {
        summary.close();
    }
}

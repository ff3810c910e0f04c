package io.github.randomfeatures.tuning;

import io.github.randomfeatures.data.DenseInputs;
import io.github.randomfeatures.data.RowBatch;
import io.github.randomfeatures.data.RowSample;
import io.github.randomfeatures.data.Schema;
import io.github.randomfeatures.data.TargetEncoding;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.MemoryBudget;
import io.github.randomfeatures.linalg.Moments;
import io.github.randomfeatures.linalg.Precision;
import io.github.randomfeatures.linalg.Vectors;
import io.github.randomfeatures.random.RandomStream;
import io.github.randomfeatures.solver.Loss;
import io.github.randomfeatures.training.DatasetStatistics;
import io.github.randomfeatures.training.TrainingBackend;
import io.github.randomfeatures.validation.DataSplitter;
import io.github.randomfeatures.validation.DataSplitters;
import io.github.randomfeatures.validation.Fold;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The rows in memory on which all choices are made, with the splitter that validates them. Rows are addressed by their
 * index in the sample. The held-out rows serve only the final estimate.
 */
public final class TuningSample implements AutoCloseable {
    /** Sparse rows with more columns stay sparse. Narrower ones are made dense, so that every search applies. */
    public static final int MAX_DENSE_INPUT_COUNT = 4096;

    private static final int MAX_HELD_OUT_ROW_COUNT = 5000;
    private static final int HELD_OUT_DIVISOR = 5;
    private static final double RARE_FRACTION = 0.03;
    private static final int MAX_GRAM_ORDER = 4096;

    /** An upper bound on the bytes that ridge regression uses for each entry of its Gram matrix. */
    private static final int GRAM_ENTRY_BYTES = 48;

    /** The bytes that the heap and the allocator retain after tuning, and that the final solve therefore lacks. */
    private static final long RETAINED_BYTES = 192 << 20;

    private final TrainingBackend backend;
    private final Schema schema;
    private final Precision precision;
    private final long availableBytes;
    private final RowBatch rows;
    private final int[] classIndices;
    private final double[][] targets;
    private final double[] classWeights;
    private final double[] targetScales;
    private final DataSplitter splitter;
    private final Fold holdOut;
    private final int classCount;

    /** Draws one row of each class, at most {@code maxRowCount} further tuning rows, and the held-out rows. */
    TuningSample(TrainingBackend backend, Schema schema, Precision precision, int maxRowCount, TuningOptions options) {
        this.backend = backend;
        this.schema = schema;
        this.precision = precision;
        availableBytes = MemoryBudget.getAvailableBytes(options.memoryLimit());
        long[] classSizes = backend.getStatistics().getClassSizes();
        classCount = Math.max(
                1, (int) Arrays.stream(classSizes).filter(size -> size > 0).count());
        classWeights = computeClassWeights(classSizes, options.isBalanced());
        int heldOutCount = (int) Math.min(
                Math.min(MAX_HELD_OUT_ROW_COUNT, maxRowCount),
                (getStatistics().getRowCount() - classCount) / HELD_OUT_DIVISOR);
        RowSample sample = backend.sampleRows(
                classCount + maxRowCount + heldOutCount, precision, RandomStream.deriveSeed(options.seed(), -1));
        rows = sample.rows().inputs().getSparseRows() == null || isWideSparse(getStatistics())
                ? sample.rows()
                : new RowBatch(
                        new DenseInputs(sample.rows().inputs().toMatrix(precision)),
                        sample.rows().labels(),
                        null);
        classIndices = sample.classIndices();
        targets = new TargetEncoding(schema).encodeProblems(rows.labels());
        targetScales = schema.isRegression()
                ? Arrays.stream(Moments.compute(targets[0].length, List.of(rows.labels()))
                                .getVariances())
                        .map(variance -> variance > 0 ? 1 / Math.sqrt(variance) : 0)
                        .toArray()
                : Vectors.createFilled(classWeights.length, 1);
        splitter = DataSplitters.selectSplitter(
                new RowSample(rows, sample.sourceIndices(), classIndices, sample.metadata()), schema);
        holdOut = splitter.createHoldOut(IntStream.range(0, rows.getRowCount()).toArray(), heldOutCount, new BitSet());
    }

    /** Returns whether rows with these statistics stay sparse in the sample. */
    public static boolean isWideSparse(DatasetStatistics statistics) {
        return statistics.isSparse() && statistics.getInputCount() > MAX_DENSE_INPUT_COUNT;
    }

    /** Returns {@code rowCount} times 0.03 / the minority fraction, with that factor clamped to [1, 4]. */
    public static int scaleRowCountForImbalance(int rowCount, DatasetStatistics statistics) {
        return (int) (rowCount * Math.max(1, Math.min(4, RARE_FRACTION / statistics.getMinorityFraction())));
    }

    public boolean hasDominantClass() {
        return getStatistics().getMinorityFraction() < RARE_FRACTION;
    }

    public Schema getSchema() {
        return schema;
    }

    public Precision getPrecision() {
        return precision;
    }

    /** Returns the statistics of all training rows, not only of the sample. */
    public DatasetStatistics getStatistics() {
        return backend.getStatistics();
    }

    /** Returns the input moments of all training rows. */
    public Moments getInputMoments() {
        return backend.getInputMoments();
    }

    public DataSplitter getSplitter() {
        return splitter;
    }

    /** Returns the number of classes that have rows, or 1 for regression. That many rows are never validated. */
    public int getClassCount() {
        return classCount;
    }

    public int getRowCount() {
        return rows.getRowCount();
    }

    public int getTuningRowCount() {
        return holdOut.trainingRows().length;
    }

    /** Returns a stratified random subset of the tuning rows. A larger subset contains a smaller one. */
    public int[] getTuningRows(int maxRowCount) {
        return Arrays.copyOf(holdOut.trainingRows(), Math.min(maxRowCount, getTuningRowCount()));
    }

    int[] getHeldOutRows() {
        return holdOut.validationRows();
    }

    /** Returns the bytes that the memory limit left before the sample was drawn. */
    long getAvailableBytes() {
        return availableBytes;
    }

    /** Returns the order of the largest Gram matrix that the memory limit allows. */
    public int getMaxGramOrder() {
        double gramBytes = (double) (availableBytes - RETAINED_BYTES) - FitMemory.estimateSchemaBytes(schema);
        // The Gram matrix also has a row and a column for each target.
        double order = Math.sqrt(Math.max(0, gramBytes) / GRAM_ENTRY_BYTES)
                - schema.labelNames().size();
        return Integer.highestOneBit((int) Math.max(256, Math.min(MAX_GRAM_ORDER, order)));
    }

    /** Returns the rows at {@code rowIndices}, which the caller closes. Consecutive rows are not copied. */
    public RowBatch selectRows(int[] rowIndices) {
        return isRange(rowIndices)
                ? rows.sliceRows(rowIndices[0], rowIndices[0] + rowIndices.length)
                : rows.selectRows(rowIndices);
    }

    /** Returns the inputs at {@code rowIndices} as a dense matrix, which the caller closes. */
    public Matrix selectInputs(int[] rowIndices) {
        return rows.inputs() instanceof DenseInputs dense
                ? selectMatrixRows(dense.rows(), rowIndices)
                : rows.inputs().selectRows(rowIndices).toMatrix(precision);
    }

    /** Returns a view if {@code rowIndices} are consecutive, and a copy otherwise. */
    public static Matrix selectMatrixRows(Matrix matrix, int[] rowIndices) {
        return isRange(rowIndices)
                ? matrix.sliceRows(rowIndices[0], rowIndices[0] + rowIndices.length)
                : matrix.selectRows(rowIndices);
    }

    public int[] getClassIndices(int[] rowIndices) {
        return Arrays.stream(rowIndices).map(row -> classIndices[row]).toArray();
    }

    /** Returns one target for each row and problem. The inner arrays are shared. */
    public double[][] getTargets(int[] rowIndices) {
        return Arrays.stream(rowIndices).mapToObj(row -> targets[row]).toArray(double[][]::new);
    }

    /** Returns the weight of each row's class. */
    public double[] getWeights(int[] rowIndices) {
        return Arrays.stream(rowIndices)
                .mapToDouble(row -> classWeights[classIndices[row]])
                .toArray();
    }

    /** Returns one weight for each class, or a single 1 for regression. */
    double[] getClassWeights() {
        return classWeights;
    }

    /** Returns the factor that makes the errors of this problem comparable with those of the others. */
    public double getTargetScale(int problemIndex) {
        return targetScales[problemIndex];
    }

    /** Returns each row's weighted squared error, or for classes its squared hinge loss, summed over the problems. */
    public double[] computeRowLosses(ValidationScores validation) {
        Loss loss = schema.isRegression() ? Loss.SQUARED : Loss.SQUARED_HINGE;
        double[] losses = new double[validation.rows().length];
        for (int position = 0; position < losses.length; position++) {
            int row = validation.rows()[position];
            double[] scores = validation.scores()[position];
            // The single problem of two classes is the last output.
            int offset = scores.length - targets[row].length;
            for (int problem = 0; problem < targets[row].length; problem++) {
                losses[position] += classWeights[classIndices[row]]
                        * loss.value(
                                targetScales[problem] * targets[row][problem],
                                targetScales[problem] * scores[offset + problem]);
            }
        }
        return losses;
    }

    /** Returns the summed loss by which output layers are compared: the calibrated log loss, or the squared error. */
    public double computeSelectionLoss(ValidationScores validation) {
        return schema.isRegression() || validation.rows().length == 0
                ? Vectors.sum(computeRowLosses(validation))
                : ValidationScores.computeLogLoss(
                        validation.scores(), getClassIndices(validation.rows()), getWeights(validation.rows()));
    }

    @Override
    public void close() {
        rows.close();
    }

    private static boolean isRange(int[] indices) {
        return indices.length > 0
                && IntStream.range(0, indices.length).allMatch(position -> indices[position] == indices[0] + position);
    }

    /** Balanced weights give every class that has rows the same total weight, and have a mean of 1 over the rows. */
    private static double[] computeClassWeights(long[] classSizes, boolean isBalanced) {
        if (!isBalanced) {
            return Vectors.createFilled(Math.max(1, classSizes.length), 1);
        }
        double meanSize =
                Arrays.stream(classSizes).filter(size -> size > 0).average().orElseThrow();
        return Arrays.stream(classSizes)
                .mapToDouble(size -> size > 0 ? meanSize / (double) size : 1)
                .toArray();
    }
}

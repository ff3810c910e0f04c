package io.github.randomfeatures.training;

import io.github.randomfeatures.data.DenseInputs;
import io.github.randomfeatures.data.Interval;
import io.github.randomfeatures.data.Labels;
import io.github.randomfeatures.data.RowBatch;
import io.github.randomfeatures.data.RowMetadata;
import io.github.randomfeatures.data.RowSample;
import io.github.randomfeatures.data.RowSource;
import io.github.randomfeatures.data.TargetEncoding;
import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Moments;
import io.github.randomfeatures.linalg.Precision;
import io.github.randomfeatures.linalg.SparseRows;
import io.github.randomfeatures.linalg.Vectors;
import io.github.randomfeatures.random.RandomStream;
import io.github.randomfeatures.solver.Svm;
import io.github.randomfeatures.solver.internal.LocalRows;
import io.github.randomfeatures.solver.internal.Solver;
import io.github.randomfeatures.solver.internal.SvmProblem;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.nd4j.shade.guava.collect.Lists;

/**
 * The backend for rows that this process holds in memory or streams from a file. The first pass validates and counts
 * them. If all rows turn out to be wide and mostly zero, later passes use a sparse copy.
 */
public final class LocalBackend implements TrainingBackend {
    private final TargetEncoding targetEncoding;
    private final RowMetadata metadata;
    private RowSource rows;
    private @Nullable DatasetStatistics statistics;
    private int[] classIndices = {};

    /** @param metadata has one element for each row, in the order of a pass */
    public LocalBackend(RowSource rows, TargetEncoding targetEncoding, RowMetadata metadata) {
        this.rows = rows;
        this.targetEncoding = targetEncoding;
        this.metadata = metadata;
    }

    public LocalBackend(RowSource rows, TargetEncoding targetEncoding) {
        this(rows, targetEncoding, RowMetadata.NONE);
    }

    /**
     * Returns a backend whose inputs are transformed by {@code function}. The statistics still describe the originals.
     */
    public LocalBackend transformRows(UnaryOperator<RowSource> function) {
        DatasetStatistics originalStatistics = getStatistics();
        LocalBackend transformed = new LocalBackend(function.apply(rows), targetEncoding, metadata);
        transformed.statistics = originalStatistics;
        transformed.classIndices = classIndices;
        return transformed;
    }

    @Override
    public <S> S aggregateRows(RowAggregator<S> aggregator) {
        return aggregator.aggregate(getLocalRows());
    }

    @Override
    public DatasetStatistics getStatistics() {
        return statistics != null ? statistics : scanRows(false);
    }

    @Override
    public Moments getInputMoments() {
        Moments moments = statistics == null ? null : statistics.getInputMoments();
        return moments != null ? moments : Objects.requireNonNull(scanRows(true).getInputMoments());
    }

    @Override
    public RowSource getLocalRows() {
        getStatistics();
        return rows;
    }

    @Override
    public LocalBackend clipTargets(List<Interval> ranges) {
        return new LocalBackend(
                getLocalRows().mapBatches(batch -> {
                    double[][] targets = batch.labels().toArrays();
                    Arrays.stream(targets)
                            .forEach(row -> Arrays.setAll(
                                    row, index -> ranges.get(index).clip(row[index])));
                    return new RowBatch(batch.inputs(), Matrix.fromRows(Precision.DOUBLE, targets), batch.weights());
                }),
                targetEncoding,
                metadata);
    }

    @Override
    public RowSample sampleRows(int maxRowCount, Precision precision, long seed) {
        int rowCount = Math.toIntExact(getStatistics().getRowCount());
        int[] sourceIndices = Arrays.copyOf(
                RandomStream.of(seed).nextStratifiedPermutation(classIndices), Math.min(maxRowCount, rowCount));
        RowBatch sample =
                getStatistics().isSparse() ? copySparseRows(sourceIndices) : copyDenseRows(sourceIndices, precision);
        // The labels are read again, because an iterator may shuffle its rows between passes.
        int[] sampleClasses =
                targetEncoding.isRegression() ? new int[sourceIndices.length] : Labels.getClassIndices(sample.labels());
        return new RowSample(sample, sourceIndices, sampleClasses, metadata.selectRows(sourceIndices));
    }

    @Override
    public SvmProblem createProblem(FeatureRowEncoder encoder, Svm svm) {
        long rowCount = getStatistics().getRowCount();
        SvmProblem sparseProblem = getStatistics().isSparse() ? tryCreateSparseProblem(encoder, svm) : null;
        if (sparseProblem != null) {
            return sparseProblem;
        }
        LocalRows features = new Solver(svm)
                .allocateRows(
                        encoder.pipeline().getOutputCount(),
                        targetEncoding.getProblemCount(),
                        encoder.precision(),
                        rowCount);
        try {
            requireRowCount(encoder.addRows(
                    rows, features, added -> svm.progress().update("features", (double) added / (double) rowCount)));
        } catch (RuntimeException e) {
            features.close();
            throw e;
        }
        return new SvmProblem(features, svm, features::close);
    }

    private @Nullable SvmProblem tryCreateSparseProblem(FeatureRowEncoder encoder, Svm svm) {
        List<SparseRows> features = new ArrayList<>();
        List<double[]> targets = new ArrayList<>();
        DoubleStream.Builder weights = DoubleStream.builder();
        for (RowBatch batch : rows) {
            SparseRows batchFeatures = encoder.pipeline().tryComputeSparse(batch.inputs(), encoder.precision());
            if (batchFeatures == null) {
                return null;
            }
            features.add(batchFeatures);
            Collections.addAll(targets, targetEncoding.encodeProblems(batch.labels()));
            Arrays.stream(batch.getWeights()).forEach(weights);
        }
        return SvmProblem.createSparse(
                SparseRows.concat(features),
                targets.toArray(double[][]::new),
                weights.build().toArray(),
                svm);
    }

    private DatasetStatistics scanRows(boolean includeInputMoments) {
        DatasetStatistics scanned = new DatasetStatistics(targetEncoding.isRegression());
        IntStream.Builder classes = IntStream.builder();
        SparseCopy sparseCopy = new SparseCopy();
        for (RowBatch batch : rows) {
            Checks.throwIfInterrupted();
            batch.inputs()
                    .requireFinite(
                            scanned.getRowCount() == 0 ? "features" : "features after row " + scanned.getRowCount());
            double[][] targets = targetEncoding.encodeOutputs(batch.requireLabels());
            Arrays.stream(targets).forEach(row -> classes.add(targetEncoding.isRegression() ? 0 : Vectors.argmax(row)));
            scanned.addBatch(sparseCopy.addBatch(batch), targets, includeInputMoments);
        }
        scanned.requireTrainable();
        metadata.validate(scanned.getRowCount());
        if (scanned.isSparse()) {
            rows = sparseCopy.getRows();
        }
        classIndices = classes.build().toArray();
        statistics = scanned;
        return scanned;
    }

    private RowBatch copySparseRows(int[] sourceIndices) {
        try (RowBatch allRows = RowBatch.concatenate(Lists.newArrayList(rows))) {
            return allRows.selectRows(sourceIndices);
        }
    }

    private RowBatch copyDenseRows(int[] sourceIndices, Precision precision) {
        int[] positions = new int[classIndices.length];
        Arrays.fill(positions, -1);
        IntStream.range(0, sourceIndices.length).forEach(position -> positions[sourceIndices[position]] = position);
        Matrix inputs =
                Matrix.allocate(precision, sourceIndices.length, getStatistics().getInputCount());
        double[][] labels = new double[sourceIndices.length][];
        double[] weights = new double[sourceIndices.length];
        int seriesChannelCount = 0;
        int sourceIndex = 0;
        for (RowBatch batch : rows) {
            seriesChannelCount = batch.inputs().seriesChannelCount();
            double[] batchWeights = batch.getWeights();
            for (int rowIndex = 0; rowIndex < batch.getRowCount(); rowIndex++, sourceIndex++) {
                int position = sourceIndex < positions.length ? positions[sourceIndex] : -1;
                if (position >= 0) {
                    batch.inputs().sliceRows(rowIndex, rowIndex + 1).copyTo(inputs.sliceRows(position, position + 1));
                    labels[position] = batch.labels().getRow(rowIndex);
                    weights[position] = batchWeights[rowIndex];
                }
            }
        }
        requireRowCount(sourceIndex);
        return new RowBatch(
                DenseInputs.wrapSeries(inputs, seriesChannelCount),
                Matrix.fromRows(targetEncoding.isRegression() ? Precision.DOUBLE : Precision.FLOAT, labels),
                weights);
    }

    private void requireRowCount(long rowCount) {
        Checks.require(
                rowCount == getStatistics().getRowCount(),
                "the data had %d rows in one pass and %d in the next",
                getStatistics().getRowCount(),
                rowCount);
    }
}

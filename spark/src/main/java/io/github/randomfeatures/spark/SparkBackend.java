package io.github.randomfeatures.spark;

import io.github.randomfeatures.data.Interval;
import io.github.randomfeatures.data.RowBatch;
import io.github.randomfeatures.data.RowSample;
import io.github.randomfeatures.data.RowSource;
import io.github.randomfeatures.data.TargetEncoding;
import io.github.randomfeatures.linalg.Moments;
import io.github.randomfeatures.linalg.Precision;
import io.github.randomfeatures.random.RandomStream;
import io.github.randomfeatures.solver.Svm;
import io.github.randomfeatures.solver.internal.SvmProblem;
import io.github.randomfeatures.training.DatasetStatistics;
import io.github.randomfeatures.training.FeatureRowEncoder;
import io.github.randomfeatures.training.LocalBackend;
import io.github.randomfeatures.training.TrainingBackend;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.spark.api.java.JavaRDD;
import org.jspecify.annotations.Nullable;
import org.nd4j.shade.guava.collect.Iterators;

/** The {@link TrainingBackend} for the rows of a data frame. Rows and features stay on the executors. */
final class SparkBackend implements TrainingBackend {
    /** A batch of this many rows stays in the cache. */
    private static final int BATCH_ROW_COUNT = 128;

    /** The assumed size of one partition's aggregate, which is not known before the first pass. */
    private static final long AGGREGATE_BYTES = 256 << 10;

    private final JavaRDD<Example> examples;
    private final DatasetStatistics statistics;
    private final Map<Integer, Long> partitionRowCounts;
    private final TargetEncoding targetEncoding;

    private record Scan(DatasetStatistics statistics, Map<Integer, Long> partitionRowCounts) implements Serializable {
        Scan merge(Scan other) {
            statistics.merge(other.statistics);
            partitionRowCounts.putAll(other.partitionRowCounts);
            return this;
        }
    }

    /**
     * Makes one pass, which validates and counts the rows.
     *
     * @param minClassCount the number of classes that the label column declares, or 0
     */
    SparkBackend(JavaRDD<Example> examples, boolean isRegression, int minClassCount) {
        this.examples = examples;
        Scan scan = reduce(
                (partitionIndex, rows) -> scanPartition(partitionIndex, rows, isRegression),
                Scan::merge,
                new Scan(new DatasetStatistics(isRegression), new HashMap<>()));
        statistics = scan.statistics();
        statistics.requireTrainable();
        partitionRowCounts = scan.partitionRowCounts();
        targetEncoding = new TargetEncoding(
                isRegression ? 1 : Math.max(minClassCount, statistics.getClassSizes().length), isRegression);
    }

    TargetEncoding getTargetEncoding() {
        return targetEncoding;
    }

    @Override
    public <S> S aggregateRows(RowAggregator<S> aggregator) {
        TargetEncoding encoding = targetEncoding;
        return reduce(
                (partitionIndex, rows) -> aggregator.aggregate(
                        ExampleBatches.toRowSource(rows, BATCH_ROW_COUNT, encoding, Precision.DOUBLE)),
                aggregator::merge,
                aggregator.aggregate(Collections::emptyIterator));
    }

    @Override
    public DatasetStatistics getStatistics() {
        return statistics;
    }

    @Override
    public Moments getInputMoments() {
        return Objects.requireNonNull(statistics.getInputMoments());
    }

    /** Collects about {@code maxRowCount} random rows, and at least one of each class, and orders them on the driver. */
    @Override
    public RowSample sampleRows(int maxRowCount, Precision precision, long seed) {
        // The margin of 4 standard deviations makes a shortfall unlikely.
        double probability = (maxRowCount + 4 * Math.sqrt(maxRowCount)) / (double) statistics.getRowCount();
        boolean isRegression = targetEncoding.isRegression();
        List<List<Example>> partitions = SparkJobs.mapPartitions(
                examples,
                SparkJobs.listIndices(examples.getNumPartitions()),
                (partitionIndex, rows) ->
                        samplePartition(rows, probability, isRegression, RandomStream.of(seed, partitionIndex)));
        try (RowBatch rows =
                ExampleBatches.toBatch(partitions.stream().flatMap(List::stream).toList(), targetEncoding, precision)) {
            return new LocalBackend(RowSource.wrap(rows), targetEncoding).sampleRows(maxRowCount, precision, seed);
        }
    }

    @Override
    public SparkBackend clipTargets(List<Interval> ranges) {
        Interval range = ranges.get(0);
        return new SparkBackend(
                examples.map(example -> new Example(example.features(), range.clip(example.label()), example.weight())),
                true,
                0);
    }

    @Override
    public @Nullable RowSource getLocalRows() {
        return null;
    }

    @Override
    public SvmProblem createProblem(FeatureRowEncoder encoder, Svm svm) {
        SparkRows rows = createFeatureRows(encoder);
        return new SvmProblem(rows, svm, rows::close);
    }

    SparkRows createFeatureRows(FeatureRowEncoder encoder) {
        return new SparkRows(PartitionLayout.create(examples, partitionRowCounts, encoder), encoder);
    }

    private <S> S reduce(SparkJobs.Task<Example, S> task, SparkJobs.Merge<S> merge, S identity) {
        return SparkJobs.reducePartitions(
                        examples, SparkJobs.computeFanIn(examples.getNumPartitions(), AGGREGATE_BYTES), task, merge)
                .stream()
                .reduce(identity, merge);
    }

    private static Scan scanPartition(int partitionIndex, Iterator<Example> rows, boolean isRegression) {
        DatasetStatistics statistics = new DatasetStatistics(isRegression);
        Iterators.partition(rows, BATCH_ROW_COUNT).forEachRemaining(chunk -> {
            // The number of classes is not known yet, so each batch has as many as its largest label needs.
            int classCount = Math.max(
                    2,
                    1 + (int) chunk.stream().mapToDouble(Example::label).max().orElseThrow());
            TargetEncoding encoding = new TargetEncoding(isRegression ? 1 : classCount, isRegression);
            try (RowBatch batch = ExampleBatches.toBatch(chunk, encoding, Precision.DOUBLE)) {
                statistics.addBatch(batch, encoding.encodeOutputs(batch.labels()), true);
            }
        });
        return new Scan(statistics, new HashMap<>(Map.of(partitionIndex, statistics.getRowCount())));
    }

    private static List<Example> samplePartition(
            Iterator<Example> rows, double probability, boolean isRegression, RandomStream random) {
        List<Example> sample = new ArrayList<>();
        Map<Double, Example> unsampledClasses = new LinkedHashMap<>();
        rows.forEachRemaining(example -> {
            if (random.nextDouble() < probability) {
                sample.add(example);
            } else if (!isRegression) {
                unsampledClasses.putIfAbsent(example.label(), example);
            }
        });
        sample.forEach(example -> unsampledClasses.remove(example.label()));
        sample.addAll(unsampledClasses.values());
        return sample;
    }
}

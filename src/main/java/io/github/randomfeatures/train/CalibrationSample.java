package io.github.randomfeatures.train;

import io.github.randomfeatures.data.Calibration;
import io.github.randomfeatures.linalg.FeatureMap;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Precision;
import io.github.randomfeatures.solver.internal.RidgeSolution;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.nd4j.shade.guava.collect.Lists;

/**
 * A uniform sample of an accumulator's rows, as classes and leave-one-out scores, on which the calibration is refitted.
 *
 * <p>It retains the rows with the smallest random keys, so samples merge exactly. A row's inputs are held only in
 * memory: a saved row keeps the scores of the last solution before it was saved.
 */
final class CalibrationSample {
    private static final int MAX_ROW_COUNT = 2_000;
    private static final int MIN_ROW_COUNT = 200;
    private static final int MAX_INPUT_VALUES = 1 << 23;
    private static final int BLOCK_ROWS = 512;

    /** @param scores one for each class known when they were computed; empty until then */
    private record Entry(int classIndex, double[] scores, double @Nullable [] inputs) {}

    private final NavigableMap<Long, Entry> entriesByKey = new TreeMap<>();
    private final int capacity;
    private long populationSize;

    CalibrationSample(int inputCount) {
        capacity = Math.max(MIN_ROW_COUNT, Math.min(MAX_ROW_COUNT, MAX_INPUT_VALUES / inputCount));
    }

    /** @param key uniformly distributed, and independent of the other rows' keys */
    void offerRow(long key, double[] inputs, int classIndex) {
        populationSize++;
        if (entriesByKey.size() < capacity || key < entriesByKey.lastKey()) {
            insert(key, new Entry(classIndex, new double[0], inputs.clone()));
        }
    }

    /** @param otherClasses the class names of {@code other}, all of which are in {@code classes} */
    void merge(CalibrationSample other, List<String> otherClasses, List<String> classes) {
        int[] sourceIndices = classes.stream().mapToInt(otherClasses::indexOf).toArray();
        populationSize += other.populationSize;
        other.entriesByKey.forEach((key, entry) -> insert(
                key,
                new Entry(
                        classes.indexOf(otherClasses.get(entry.classIndex)),
                        Arrays.stream(sourceIndices)
                                .mapToDouble(index -> getScore(entry, index))
                                .toArray(),
                        entry.inputs)));
    }

    boolean hasInputs() {
        return entriesByKey.values().stream().anyMatch(entry -> entry.inputs != null);
    }

    /** Recomputes the scores of the rows whose inputs are in memory. {@code solution} is for targets of 0 and 1. */
    void updateScores(RidgeSolution solution, FeatureMap featureMap, Precision precision) {
        List<Long> keys = entriesByKey.keySet().stream()
                .filter(key -> getEntry(key).inputs != null)
                .toList();
        for (List<Long> block : Lists.partition(keys, BLOCK_ROWS)) {
            double[][] targets = new double[block.size()][solution.getModel().intercepts().length];
            IntStream.range(0, targets.length).forEach(i -> targets[i][getEntry(block.get(i)).classIndex] = 1);
            try (Matrix inputs = Matrix.fromRows(
                            precision,
                            block.stream().map(key -> getEntry(key).inputs).toArray(double[][]::new));
                    Matrix features = featureMap.computeFeatures(inputs)) {
                double[][] predictions = solution.predictLeaveOneOut(features, targets);
                for (int i = 0; i < predictions.length; i++) {
                    Entry entry = getEntry(block.get(i));
                    double[] scores = Arrays.stream(predictions[i])
                            .map(value -> 2 * value - 1)
                            .toArray();
                    entriesByKey.put(block.get(i), new Entry(entry.classIndex, scores, entry.inputs));
                }
            }
        }
    }

    /** Returns null if the sample was drawn from fewer than half of the {@code rowCount} rows. */
    @Nullable
    Calibration fitCalibration(int classCount, long rowCount) {
        if (2 * populationSize < rowCount || entriesByKey.size() < 2) {
            return null;
        }
        return Calibration.fit(
                entriesByKey.values().stream()
                        .map(entry -> getScores(entry, classCount))
                        .toArray(double[][]::new),
                entriesByKey.values().stream().mapToInt(Entry::classIndex).toArray());
    }

    void writeTo(DataOutput output, int classCount) throws IOException {
        output.writeLong(populationSize);
        output.writeInt(entriesByKey.size());
        for (long key : entriesByKey.keySet()) {
            output.writeLong(key);
            output.writeInt(getEntry(key).classIndex);
            for (double score : getScores(getEntry(key), classCount)) {
                output.writeDouble(score);
            }
        }
    }

    void readFrom(DataInput input, int classCount) throws IOException {
        populationSize = input.readLong();
        for (int remainingCount = input.readInt(); remainingCount > 0; remainingCount--) {
            long key = input.readLong();
            int classIndex = input.readInt();
            double[] scores = new double[classCount];
            for (int k = 0; k < classCount; k++) {
                scores[k] = input.readDouble();
            }
            insert(key, new Entry(classIndex, scores, null));
        }
    }

    private void insert(long key, Entry entry) {
        entriesByKey.put(key, entry);
        if (entriesByKey.size() > capacity) {
            entriesByKey.pollLastEntry();
        }
    }

    private Entry getEntry(long key) {
        return Objects.requireNonNull(entriesByKey.get(key));
    }

    private static double[] getScores(Entry entry, int classCount) {
        return IntStream.range(0, classCount)
                .mapToDouble(classIndex -> getScore(entry, classIndex))
                .toArray();
    }

    /** A solution scores -1 for a class of which it has no rows. */
    private static double getScore(Entry entry, int classIndex) {
        return classIndex >= 0 && classIndex < entry.scores.length ? entry.scores[classIndex] : -1;
    }
}

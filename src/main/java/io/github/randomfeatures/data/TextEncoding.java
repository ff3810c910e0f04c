package io.github.randomfeatures.data;

import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.internal.text.KeyCounts;
import io.github.randomfeatures.internal.text.NgramHasher;
import io.github.randomfeatures.linalg.Parallel;
import io.github.randomfeatures.linalg.SparseRows;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.nd4j.shade.jackson.annotation.JsonAutoDetect;
import org.nd4j.shade.jackson.annotation.JsonAutoDetect.Visibility;
import org.nd4j.shade.jackson.annotation.JsonCreator;
import org.nd4j.shade.jackson.annotation.JsonProperty;

/**
 * Encodes free text as tf-idf values of hashed n-grams, with one input for each retained key. It is immutable, is drawn
 * from the inputs without their labels, and its JSON form is part of the model format.
 *
 * <p>An n-gram that occurs t times in a text and in d of n training texts has the value (1 + ln t)(1 + ln((1 + n) / (1 +
 * d))). The word n-grams and the character n-grams of a text are each scaled to a squared norm of 1/2. N-grams without an
 * input count towards that norm with d = 1, so that a new text is scaled as a validation row is.
 */
@JsonAutoDetect(getterVisibility = Visibility.NONE, isGetterVisibility = Visibility.NONE)
public final class TextEncoding implements Serializable {
    private static final long serialVersionUID = 1;

    /** The number of distinct training texts. */
    @JsonProperty
    private final int documentCount;

    /** The key of each input, in descending order of frequency, so that the weights in most use share cache lines. */
    @JsonProperty
    private final int[] keys;

    /** The number of training texts that contain each key. */
    @JsonProperty
    private final int[] documentFrequencies;

    private final transient double[] inverseFrequencies;
    private final double unknownInverseFrequency;

    private final transient KeyCounts keyTable;

    @JsonCreator
    private TextEncoding(
            @JsonProperty(value = "documentCount", required = true) int documentCount,
            @JsonProperty(value = "keys", required = true) int[] keys,
            @JsonProperty(value = "documentFrequencies", required = true) int[] documentFrequencies) {
        Checks.require(
                keys.length == documentFrequencies.length,
                "the model is corrupt: a text column has %d keys but %d document frequencies",
                keys.length,
                documentFrequencies.length);
        this.documentCount = documentCount;
        this.keys = keys;
        this.documentFrequencies = documentFrequencies;
        unknownInverseFrequency = computeInverseFrequency(1);
        inverseFrequencies = new double[keys.length];
        keyTable = new KeyCounts(keys.length);
        for (int index = 0; index < keys.length; index++) {
            int frequency = documentFrequencies[index];
            inverseFrequencies[index] = index > 0 && frequency == documentFrequencies[index - 1]
                    ? inverseFrequencies[index - 1]
                    : computeInverseFrequency(frequency);
            keyTable.add(keys[index], frequency);
        }
        Checks.require(keyTable.getKeyCount() == keys.length, "the model is corrupt: a text column repeats a key");
    }

    /** Returns an encoding with an input for every n-gram of {@code texts}. */
    public static TextEncoding fit(List<String> texts) {
        KeyCounts frequencies = new KeyCounts(texts.size());
        Parallel.forEachPartition(texts.size(), Integer.MAX_VALUE, (startIndex, endIndex) -> {
            KeyCounts partition = new KeyCounts(texts.size());
            texts.subList(startIndex, endIndex).forEach(text -> addKeys(NgramHasher.countNgrams(text), partition));
            synchronized (frequencies) {
                IntStream.range(0, partition.getKeyCount())
                        .forEach(index -> frequencies.add(partition.getKey(index), partition.getCount(index)));
            }
        });
        // Sorting these pairs also makes the order independent of the threads.
        long[] pairs = new long[frequencies.getKeyCount()];
        Arrays.setAll(
                pairs,
                index -> ((long) -frequencies.getCount(index) << Integer.SIZE)
                        | Integer.toUnsignedLong(frequencies.getKey(index)));
        Arrays.sort(pairs);
        return new TextEncoding(
                texts.size(),
                Arrays.stream(pairs).mapToInt(pair -> (int) pair).toArray(),
                Arrays.stream(pairs)
                        .mapToInt(pair -> -(int) (pair >> Integer.SIZE))
                        .toArray());
    }

    /** Returns an encoding that retains only the {@code maxWidth} keys with the largest document frequencies. */
    public TextEncoding limitWidth(int maxWidth) {
        return keys.length <= maxWidth
                ? this
                : new TextEncoding(
                        documentCount, Arrays.copyOf(keys, maxWidth), Arrays.copyOf(documentFrequencies, maxWidth));
    }

    /** Returns the number of inputs. */
    public int getWidth() {
        return keys.length;
    }

    /** Returns the mean number of non-zero inputs of a training text, rounded up. */
    public long getMeanEntryCount() {
        return 1 + Arrays.stream(documentFrequencies).asLongStream().sum() / Math.max(1, documentCount);
    }

    /** Passes the non-zero inputs of {@code text} to {@code visitor}. */
    public void encode(String text, SparseRows.EntryVisitor visitor) {
        KeyCounts ngrams = NgramHasher.countNgrams(text);
        int[] inputIndices = new int[ngrams.getKeyCount()];
        double[] values = new double[inputIndices.length];
        double[] squaredNorms = new double[2];
        for (int position = 0; position < values.length; position++) {
            int inputIndex = keyTable.findIndex(ngrams.getKey(position));
            int count = ngrams.getCount(position);
            inputIndices[position] = inputIndex;
            values[position] = (count == 1 ? 1 : 1 + StrictMath.log(count))
                    * (inputIndex < 0 ? unknownInverseFrequency : inverseFrequencies[inputIndex]);
            squaredNorms[NgramHasher.getGroupIndex(ngrams.getKey(position))] += values[position] * values[position];
        }
        double[] scales = {1 / Math.sqrt(2 * squaredNorms[0]), 1 / Math.sqrt(2 * squaredNorms[1])};
        for (int position = 0; position < values.length; position++) {
            if (inputIndices[position] >= 0) {
                visitor.accept(
                        inputIndices[position],
                        values[position] * scales[NgramHasher.getGroupIndex(ngrams.getKey(position))]);
            }
        }
    }

    private double computeInverseFrequency(int documentFrequency) {
        return 1 + StrictMath.log((1.0 + documentCount) / (1.0 + documentFrequency));
    }

    private static void addKeys(KeyCounts ngrams, KeyCounts frequencies) {
        for (int index = 0; index < ngrams.getKeyCount(); index++) {
            frequencies.add(ngrams.getKey(index), 1);
        }
    }

    private Object readResolve() {
        return new TextEncoding(documentCount, keys, documentFrequencies);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof TextEncoding that
                && documentCount == that.documentCount
                && Arrays.equals(keys, that.keys)
                && Arrays.equals(documentFrequencies, that.documentFrequencies);
    }

    @Override
    public int hashCode() {
        return Objects.hash(documentCount, Arrays.hashCode(keys));
    }
}

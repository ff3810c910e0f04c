package io.github.randomfeatures.tuning;

import io.github.randomfeatures.data.Schema;
import io.github.randomfeatures.linalg.MemoryBudget;
import java.util.Locale;

/**
 * Estimates the memory of model selection that a smaller sample or a spill file cannot reduce, so that a job above the
 * limit is rejected before it is tuned. The constants count the simultaneous copies of each value.
 */
public final class FitMemory {
    private static final int ARRAY_HEADER_BYTES = 24;
    /** For each column: its moments, scaling, background value and JSON, and the vectors of one solve. */
    private static final int BYTES_PER_INPUT = 160;
    /**
     * The sample has a row of each class, with its labels, targets and dual variables; the confusion matrix is as
     * large.
     */
    private static final int BYTES_PER_CLASS_PAIR = 96;

    /** An output weight has copies in the network, in the solutions that a search retains, and in their scorers. */
    private static final int BYTES_PER_OUTPUT_WEIGHT = 64;

    private FitMemory() {}

    /** Returns the resident bytes of the heap arrays that hold the targets of {@code rowCount} rows. */
    public static long estimateTargetBytes(long rowCount, Schema schema) {
        long rowBytes =
                ARRAY_HEADER_BYTES + (long) Double.BYTES * schema.labelNames().size();
        return MemoryBudget.HEAP_OVERHEAD_FACTOR * rowCount * rowBytes;
    }

    /**
     * Rejects an output layer on {@code featureCount} features that needs more memory than was available for tuning.
     */
    public static void requireOutputLayerFits(int featureCount, TuningSample sample) {
        int outputCount = sample.getSchema().labelNames().size();
        MemoryBudget.require(
                estimateSchemaBytes(sample.getSchema()) + (double) BYTES_PER_OUTPUT_WEIGHT * featureCount * outputCount,
                sample.getAvailableBytes(),
                String.format(Locale.ROOT, "fitting %,d outputs on %,d features", outputCount, featureCount),
                "raise the memory limit, or use fewer features or classes");
    }

    /** Returns the bytes that the columns and classes of {@code schema} need, for any sample size and width. */
    static double estimateSchemaBytes(Schema schema) {
        double classCount = schema.isRegression() ? 0 : schema.labelNames().size();
        return (double) BYTES_PER_INPUT * schema.inputs() + BYTES_PER_CLASS_PAIR * classCount * classCount;
    }

    /** Rejects a {@code schema} whose columns and classes alone need more memory than {@code memoryLimit} leaves. */
    static void requireSchemaFits(Schema schema, long memoryLimit) {
        int outputCount = schema.labelNames().size();
        MemoryBudget.require(
                estimateSchemaBytes(schema),
                MemoryBudget.getAvailableBytes(memoryLimit),
                String.format(Locale.ROOT, "a model with %,d inputs and %,d outputs", schema.inputs(), outputCount),
                "raise the memory limit, or use fewer columns or classes");
    }
}

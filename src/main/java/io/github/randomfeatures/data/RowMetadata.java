package io.github.randomfeatures.data;

import io.github.randomfeatures.internal.Checks;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Values that decide how rows may be split for validation. Each array that is present has one element for each row.
 *
 * @param groupKeys rows with equal keys are never on opposite sides of a split
 * @param timestamps validation rows are later than training rows; any unit serves
 */
public record RowMetadata(long @Nullable [] groupKeys, double @Nullable [] timestamps) {
    public static final RowMetadata NONE = new RowMetadata(null, null);

    /** Rejects arrays whose length is not {@code rowCount}, and timestamps that are not finite. */
    public void validate(long rowCount) {
        Checks.require(
                (groupKeys == null || groupKeys.length == rowCount)
                        && (timestamps == null || timestamps.length == rowCount),
                "groupKeys and timestamps must have one element for each of the %d rows",
                rowCount);
        Checks.require(
                timestamps == null || Arrays.stream(timestamps).allMatch(Double::isFinite),
                "timestamps must be finite");
    }

    public RowMetadata selectRows(int[] rowIndices) {
        long[] keys = groupKeys;
        double[] times = timestamps;
        return new RowMetadata(
                keys == null
                        ? null
                        : Arrays.stream(rowIndices)
                                .mapToLong(index -> keys[index])
                                .toArray(),
                times == null
                        ? null
                        : Arrays.stream(rowIndices)
                                .mapToDouble(index -> times[index])
                                .toArray());
    }
}

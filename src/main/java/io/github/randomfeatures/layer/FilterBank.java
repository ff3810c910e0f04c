package io.github.randomfeatures.layer;

import io.github.randomfeatures.internal.Checks;
import java.io.Serializable;
import org.nd4j.shade.jackson.annotation.JsonProperty;

/**
 * One scale of a {@link RandomConvLayer}. It gives 2 · filters · grid² features, as each filter is used with both
 * signs.
 *
 * @param filters the number of random filters; time and memory grow in proportion
 * @param patch the side of a filter, in pixels, from 2 to 16
 * @param grid responses are averaged on this many overlapping windows each way, or one a pixel if there are fewer
 *     pixels
 * @param resolution images of more than resolution² pixels are first shrunk to about that many, keeping their shape
 * @param whitening from 0, which leaves patches as they are, to 0.5, which gives all their directions the same variance
 * @param threshold subtracted from every bias. Responses have unit variance, so at 1 a filter fires on about one patch
 *     in six
 * @param weight a factor on the features, which sets this bank's influence relative to the others
 */
public record FilterBank(
        @JsonProperty("filters") int filters,
        @JsonProperty("patch") int patch,
        @JsonProperty("grid") int grid,
        @JsonProperty("resolution") int resolution,
        @JsonProperty("whitening") double whitening,
        @JsonProperty("threshold") double threshold,
        @JsonProperty("weight") double weight)
        implements Serializable {
    private static final int MAX_FILTERS = 1 << 16;
    private static final int MAX_PATCH_SIZE = 16;
    private static final int MAX_RESOLUTION = 512;

    public FilterBank {
        checkRange("filters", filters, 1, MAX_FILTERS);
        checkRange("patch", patch, 2, MAX_PATCH_SIZE);
        checkRange("grid", grid, 1, MAX_RESOLUTION);
        checkRange("resolution", resolution, 1, MAX_RESOLUTION);
        Checks.require(whitening >= 0 && whitening <= 0.5, "whitening must be from 0 to 0.5, but is %s", whitening);
        Checks.requireNonNegative("threshold", threshold);
        Checks.requirePositive("weight", weight);
    }

    /** Returns a bank of small patches on a fine grid, which detects texture and the positions of edges. */
    public static FilterBank fine(int filters) {
        return new FilterBank(filters, 3, 7, 48, 0.5, 0.25, 1);
    }

    /** Returns a bank of larger patches of a downsampled image on a coarse grid, which detects shapes. */
    public static FilterBank coarse(int filters) {
        return new FilterBank(filters, 5, 4, 19, 0.2, 1, 1);
    }

    public FilterBank withFilters(int count) {
        return new FilterBank(count, patch, grid, resolution, whitening, threshold, weight);
    }

    private static void checkRange(String name, int value, int min, int max) {
        Checks.require(value >= min && value <= max, "%s must be from %d to %d, but is %d", name, min, max, value);
    }
}

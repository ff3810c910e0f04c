package io.github.randomfeatures.zoo;

/**
 * How {@link AutoModel} prepares the input columns. All but {@link #NONE} end by centring the rows and scaling them to
 * unit RMS norm. Columns that hold only 0 and 1 are never scaled by themselves.
 */
public enum Scaling {
    /** The numbers as read. */
    NONE,
    /** One factor for all columns: for pixels, and other columns that share a unit. */
    COMMON,
    /** Each column gets the same variance. */
    STANDARD,
    /** Each value becomes its rank: for skewed columns and outliers. */
    RANKS,
    /** Each column is spread over several inputs, one for each range of ranks: for effects with sharp steps. */
    BINS
}

package io.github.randomfeatures.data;

import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The roles of the columns of a table that holds time series. Columns without a header are named "column 1" and so on.
 *
 * @param id the column that identifies each series, or null if there is none
 * @param time the column that orders the time steps, or null if the rows are in order or the layout is wide
 * @param values the channels, or for {@link Layout#WIDE} the time steps, channel after channel
 * @param ignored the columns that are not read
 * @param missingWords what stands for a missing value, besides an empty cell
 */
public record SeriesColumns(
        Layout layout,
        List<String> labels,
        @Nullable String id,
        @Nullable String time,
        List<String> values,
        List<String> ignored,
        List<String> missingWords)
        implements Serializable {
    /** How the series are arranged in rows and files. */
    public enum Layout {
        /** One series in each row, with named columns. */
        WIDE,
        /** One time step in each row, with the identifier of its series. */
        LONG,
        /** One file for each series, with one time step in each row. */
        FILE,
        /** One series in each row, without a header, after the label. */
        LABEL_FIRST,
        /** One series in each row, without a header, before the label. */
        LABEL_LAST
    }

    public SeriesColumns {
        labels = List.copyOf(labels);
        values = List.copyOf(values);
        ignored = List.copyOf(ignored);
        missingWords = List.copyOf(missingWords);
    }
}

package io.github.randomfeatures.io;

import io.github.randomfeatures.data.Schema;
import io.github.randomfeatures.data.SeriesColumns;
import io.github.randomfeatures.internal.text.MissingValueMarkers;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The parameters of one call that opens data.
 *
 * @param schema the model's schema, to which the rows must conform; null for training data, which defines a schema
 * @param labelled whether the labels are requested
 */
record ReadRequest(ReadOptions options, @Nullable Schema schema, boolean labelled) {
    Schema.@Nullable Table getModelTable() {
        return schema == null ? null : schema.table();
    }

    Schema.@Nullable Series series() {
        return schema == null ? null : schema.getSeries();
    }

    @Nullable
    SeriesColumns seriesColumns() {
        Schema.Series series = series();
        return series == null ? null : series.columns();
    }

    /** Returns the format that the model or the options require, or null if the content decides. */
    ReadOptions.@Nullable Format format() {
        return series() != null || options.seriesId != null ? ReadOptions.Format.SERIES : options.format;
    }

    /** Returns the model's markers or the default markers, followed by those of the options. */
    List<String> getMissingMarkers() {
        Schema.Table table = getModelTable();
        SeriesColumns columns = seriesColumns();
        List<String> baseMarkers = table != null
                ? table.missingWords()
                : columns != null ? columns.missingWords() : MissingValueMarkers.DEFAULT_MARKERS;
        return Stream.concat(
                        baseMarkers.stream()
                                .filter(marker -> options.usesDefaultMissingWords
                                        || !MissingValueMarkers.DEFAULT_MARKERS.contains(marker)),
                        options.missingWords.stream())
                .distinct()
                .toList();
    }
}

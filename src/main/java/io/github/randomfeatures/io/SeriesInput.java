package io.github.randomfeatures.io;

import io.github.randomfeatures.data.SeriesColumns;
import io.github.randomfeatures.io.ReadOptions.Task;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Series in any format, which {@link SeriesData} validates and opens.
 *
 * @param defaultTask the task that the file declares, or null
 * @param columns the roles of the columns if the series come from a table, and null otherwise
 * @param passes starts a pass over all series
 */
record SeriesInput(
        String name,
        @Nullable Task defaultTask,
        @Nullable SeriesColumns columns,
        List<String> notes,
        Supplier<BatchPass<SeriesRecord>> passes) {}

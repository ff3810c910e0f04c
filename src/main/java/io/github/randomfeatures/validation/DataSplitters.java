package io.github.randomfeatures.validation;

import io.github.randomfeatures.data.RowSample;
import io.github.randomfeatures.data.Schema;
import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.internal.Formats;
import io.github.randomfeatures.internal.text.CellParser;
import java.util.Arrays;
import java.util.stream.IntStream;

/** Chooses the splitter for a data set. A new splitter is registered in {@link #selectSplitter}. */
public final class DataSplitters {
    private DataSplitters() {}

    /**
     * Uses the groups and timestamps of the sample's metadata. Without either, validation is on later rows if a date
     * column orders the data, and on random rows otherwise. Duplicates and near-duplicates always stay on one side.
     */
    public static DataSplitter selectSplitter(RowSample sample, Schema schema) {
        int rowCount = sample.rows().getRowCount();
        long[] groupKeys = sample.metadata().groupKeys();
        double[] timestamps = sample.metadata().timestamps();
        DisjointSets groups = new DisjointSets(rowCount);
        if (groupKeys != null) {
            groups.mergeEqualKeys(groupKeys);
            Checks.require(
                    Arrays.stream(groupKeys).anyMatch(key -> key != groupKeys[0]),
                    "validation by group needs at least 2 groups, but all rows have the same group");
        }
        if (timestamps != null) {
            Checks.require(
                    Arrays.stream(timestamps).anyMatch(time -> time != timestamps[0]),
                    "validation on later rows needs at least 2 times, but all rows have the same time");
            ValidationScheme scheme = groupKeys == null
                    ? new ValidationScheme("time", "a time column was specified")
                    : new ValidationScheme("group-time", "a group column and a time column were specified");
            return new TimeSplitter(scheme, sample.classIndices(), groups.getRoots(), timestamps);
        }
        OrderingDateColumn dateColumn = groupKeys == null ? OrderingDateColumn.find(sample, schema) : null;
        if (dateColumn != null) {
            ValidationScheme scheme = new ValidationScheme(
                    "time", "the date column " + CellParser.quote(dateColumn.columnName()) + " orders the rows");
            return new TimeSplitter(scheme, sample.classIndices(), groups.getRoots(), dateColumn.timestamps());
        }
        boolean hasNearDuplicates =
                DuplicateDetector.mergeDuplicates(sample.rows().inputs(), schema, groups);
        int[] groupIds = groups.getRoots();
        long repeatCount =
                IntStream.range(0, rowCount).filter(row -> groupIds[row] != row).count();
        ValidationScheme scheme;
        if (groupKeys != null) {
            scheme = new ValidationScheme("group", "a group column was specified");
        } else if (repeatCount > 0) {
            scheme = new ValidationScheme(
                    "duplicates",
                    Formats.format(
                            "%,d of %,d rows examined %s another row",
                            repeatCount, rowCount, hasNearDuplicates ? "repeat or nearly repeat" : "repeat"));
        } else {
            scheme = new ValidationScheme("random", "no copied rows and no date order were found");
        }
        return new GroupSplitter(scheme, sample.classIndices(), groupIds);
    }
}

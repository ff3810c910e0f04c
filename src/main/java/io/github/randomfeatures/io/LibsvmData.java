package io.github.randomfeatures.io;

import io.github.randomfeatures.data.RowMetadata;
import io.github.randomfeatures.data.Schema;
import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.internal.text.Cell;
import io.github.randomfeatures.linalg.SparseRows;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Opens a LIBSVM file as a {@link DataSource}. The training file determines the index base and the input count. */
final class LibsvmData {
    private final Supplier<LibsvmParser> parserFactory;
    private final String name;
    private final ReadRequest request;
    private final LabelScan labelScan;
    private final List<Cell> cachedLabels = new ArrayList<>();
    private SparseRows.@Nullable Builder cachedRows = new SparseRows.Builder();
    private long rowCount;
    private long entryCount;
    private long ignoredEntryCount;
    private int maxIndex = -1;
    private @Nullable String firstZeroIndexLocation;

    private LibsvmData(Path file, String name, ReadRequest request, LabelScan labelScan) {
        parserFactory = () -> new LibsvmParser(file, name, request);
        this.name = name;
        this.request = request;
        this.labelScan = labelScan;
    }

    static DataSource open(Path file, String name, ReadRequest request) {
        return open(file, name, request, SparseRows.MAX_CACHED_ENTRIES);
    }

    /** @param maxCachedEntryCount a file with no more entries than this is cached, and so parsed only once */
    static DataSource open(Path file, String name, ReadRequest request, long maxCachedEntryCount) {
        Schema modelSchema = request.schema();
        Checks.require(
                request.getModelTable() == null,
                "%s is a LIBSVM file, but the model was trained on a table, whose columns match by name",
                name);
        Checks.require(
                modelSchema == null
                        || !request.labelled()
                        || !modelSchema.isRegression()
                        || modelSchema.labelNames().size() == 1,
                "%s is a LIBSVM file, which has one target, but the model has several",
                name);
        LibsvmData data = new LibsvmData(file, name, request, new LabelScan(request, null));
        data.scanRows(maxCachedEntryCount);
        LabelScan correctedScan = data.labelScan.createCorrectedScan();
        if (correctedScan != null) {
            data = new LibsvmData(file, name, request, correctedScan);
            data.scanRows(maxCachedEntryCount);
        }
        return data.createSource();
    }

    private void scanRows(long maxCachedEntryCount) {
        Schema modelSchema = request.schema();
        try (LibsvmParser parser = parserFactory.get()) {
            while (parser.readRow()) {
                if (request.labelled() && labelScan.isMissing(parser.label)) {
                    labelScan.skipRow(parser.label, parser::formatLocation);
                    continue;
                } else if (request.labelled()) {
                    labelScan.add(parser.label, parser::formatLocation);
                }
                rowCount++;
                for (int entryIndex = 0; entryIndex < parser.entryCount; entryIndex++) {
                    int index = parser.indices[entryIndex];
                    if (index == 0 && firstZeroIndexLocation == null) {
                        firstZeroIndexLocation = parser.formatLocation();
                    }
                    maxIndex = Math.max(maxIndex, index);
                    if (parser.values[entryIndex] != 0) {
                        entryCount++;
                        ignoredEntryCount +=
                                modelSchema != null && LibsvmRows.toInputIndex(modelSchema, index) < 0 ? 1 : 0;
                    }
                }
                if (cachedRows != null
                        && entryCount + LibsvmRows.OVERHEAD_ENTRIES_PER_ROW * rowCount <= maxCachedEntryCount) {
                    LibsvmRows.appendRow(parser, modelSchema, cachedRows);
                    cachedLabels.add(parser.label);
                } else {
                    cachedRows = null;
                }
            }
        }
    }

    private DataSource createSource() {
        Schema modelSchema = request.schema();
        String labelDescription = "the label of " + name;
        labelScan.requireLabels(labelDescription, /* isDefaultColumn= */ false);
        if (rowCount == 0) {
            throw InputStreams.createNoRowsException(name);
        }
        Checks.require(modelSchema != null || maxIndex >= 0, "%s has labels, but no index:value pairs", name);
        Checks.require(
                modelSchema == null
                        || firstZeroIndexLocation == null
                        || modelSchema.indexBase() == 0
                        || maxIndex >= modelSchema.inputs(),
                "%s has index 0, and the file lacks the model's highest index, so it appears to count from 0 where the"
                        + " training file counted from 1; renumber it or, if both count from 0, train with 0:0 in a row",
                firstZeroIndexLocation);
        int indexBase = firstZeroIndexLocation == null ? 1 : 0;
        Schema labelSchema = request.labelled()
                ? labelScan.createSchema(maxIndex - indexBase + 1, List.of("target"), labelDescription)
                : Objects.requireNonNull(modelSchema);
        Schema schema = modelSchema == null ? labelSchema.withIndexBase(indexBase) : labelSchema;
        List<String> notes = new ArrayList<>(labelScan.getNotes());
        if (ignoredEntryCount > 0) {
            notes.add(
                    name + ": ignored " + ignoredEntryCount + " values at indices that the training data lacks (it has "
                            + schema.indexBase() + " to " + (schema.indexBase() + schema.inputs() - 1) + ")");
        }
        LibsvmRows rows = new LibsvmRows(parserFactory, name, schema, request.labelled() ? labelScan : null, rowCount);
        if (cachedRows != null) {
            cachedRows.shiftColumns(modelSchema == null ? -indexBase : 0);
            rows.cacheRows(cachedRows, cachedLabels);
        }
        SparseSource sparseSource = SparseRows.isSparseEnough(entryCount, rowCount, schema.inputs())
                ? new SparseSource(entryCount, rows::openBatches)
                : null;
        return new DataSource(
                name,
                schema,
                rowCount,
                request.labelled(),
                notes,
                List.of(),
                rows.createCursors(),
                sparseSource,
                RowMetadata.NONE);
    }
}

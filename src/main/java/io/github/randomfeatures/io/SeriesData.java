package io.github.randomfeatures.io;

import io.github.randomfeatures.data.RowMetadata;
import io.github.randomfeatures.data.Schema;
import io.github.randomfeatures.data.SeriesColumns;
import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.internal.text.CellParser;
import io.github.randomfeatures.io.ReadOptions.Task;
import io.github.randomfeatures.linalg.MemoryBudget;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Opens series as a {@link DataSource}. One scan validates them, and caches them if they fit in a memory budget. */
final class SeriesData {
    private static final int CACHE_BATCH_SIZE = 256;

    private final SeriesInput input;
    private final ReadRequest request;
    /** Every series, without its values once those exceed the budget. */
    private final List<SeriesRecord> records = new ArrayList<>();

    private long byteCount;
    private int channelCount;
    private int maxStepCount;
    private int minStepCount = Integer.MAX_VALUE;

    private SeriesData(SeriesInput input, ReadRequest request) {
        this.input = input;
        this.request = request;
    }

    static DataSource open(SeriesInput input, ReadRequest request) {
        Schema modelSchema = request.schema();
        Checks.require(
                modelSchema == null || modelSchema.getSeries() != null,
                "%s holds time series, but the model does not take series",
                input.name());
        SeriesData data = new SeriesData(input, request);
        input.passes().get().forEachAndClose(data::addRecord);
        if (data.records.isEmpty()) {
            throw InputStreams.createNoRowsException(input.name());
        }
        return data.createSource();
    }

    private boolean isCached() {
        return byteCount <= MemoryBudget.MAX_CACHE_BYTES;
    }

    private void addRecord(SeriesRecord record) {
        Schema.Series model = request.series();
        if (channelCount == 0) {
            channelCount = model == null ? record.channels().length : model.channels();
        }
        Checks.require(
                record.channels().length == channelCount,
                "%s: the series has %d channels, but %s has %d",
                record.location(),
                record.channels().length,
                model == null ? "the first series" : "the model",
                channelCount);
        Checks.require(record.hasValue(), "%s: the series has no values", record.location());
        Checks.require(
                (long) channelCount * record.getStepCount() <= Limits.SERIES_VALUES,
                "%s: the series has more than %,d values",
                record.location(),
                Limits.SERIES_VALUES);
        Checks.require(
                !request.labelled() || !record.labels().isEmpty(), "%s: the series has no label", record.location());
        maxStepCount = Math.max(maxStepCount, record.getStepCount());
        minStepCount = Math.min(minStepCount, record.getStepCount());
        boolean wasCached = isCached();
        byteCount += (long) Double.BYTES * channelCount * record.getStepCount();
        if (wasCached && !isCached()) {
            records.replaceAll(SeriesRecord::withoutValues);
        }
        records.add(isCached() ? record : record.withoutValues());
    }

    private DataSource createSource() {
        SeriesColumns columns = input.columns();
        List<String> notes = new ArrayList<>(input.notes());
        Schema schema = request.schema();
        Predicate<SeriesRecord> isRetained = record -> true;
        if (request.labelled()) {
            List<String> labelNames =
                    columns == null || columns.labels().isEmpty() ? List.of("target") : columns.labels();
            LabelScan firstScan =
                    scanLabels(new LabelScan(request, labelNames.size() > 1 ? Task.REGRESS : input.defaultTask()));
            LabelScan correctedScan = firstScan.createCorrectedScan();
            LabelScan scan = correctedScan == null ? firstScan : scanLabels(correctedScan);
            String description = "the label of " + input.name();
            scan.requireLabels(description, true);
            schema = scan.createSchema(1, labelNames, description);
            Checks.require(
                    labelNames.size() == 1 || schema.isRegression(),
                    "several label columns are the targets of a regression; to classify, specify one");
            notes.addAll(scan.getNotes());
            isRetained = record -> record.labels().stream().noneMatch(scan::isMissing);
        }
        List<SeriesRecord> retained = records.stream().filter(isRetained).toList();
        Schema seriesSchema = Objects.requireNonNull(schema)
                .withSeries(
                        Objects.requireNonNullElse(request.series(), new Schema.Series(channelCount, columns)),
                        maxStepCount);
        if (request.schema() == null) {
            notes.add(0, describe(retained.size()));
        }
        Predicate<SeriesRecord> filter = isRetained;
        Supplier<Cursor> cursors = () -> createCursor(
                isCached()
                        ? BatchPass.partition(retained, CACHE_BATCH_SIZE)
                        : input.passes()
                                .get()
                                .mapBatches(
                                        batch -> batch.stream().filter(filter).toList()),
                seriesSchema);
        List<String> identifiers =
                retained.stream().map(SeriesRecord::identifier).toList();
        return new DataSource(
                        input.name(),
                        seriesSchema,
                        retained.size(),
                        request.labelled(),
                        notes,
                        identifiers.get(0).isEmpty() ? List.of() : identifiers,
                        cursors,
                        null,
                        createMetadata(retained))
                .withIdentifierTitle(columns == null || columns.id() == null ? "file" : columns.id());
    }

    private String describe(int seriesCount) {
        SeriesColumns columns = input.columns();
        return String.format(
                Locale.ROOT,
                "%s: %,d series with %d channel%s and %s%,d time steps%s",
                input.name(),
                seriesCount,
                channelCount,
                channelCount == 1 ? "" : "s",
                minStepCount == maxStepCount ? "" : String.format(Locale.ROOT, "%,d to ", minStepCount),
                maxStepCount,
                columns == null || columns.labels().isEmpty()
                        ? ""
                        : "; the label is " + CellParser.quoteAll(columns.labels()));
    }

    private LabelScan scanLabels(LabelScan scan) {
        for (SeriesRecord record : records) {
            record.labels().stream()
                    .filter(scan::isMissing)
                    .findFirst()
                    .ifPresentOrElse(
                            label -> scan.skipRow(label, record::location),
                            () -> record.labels().forEach(label -> scan.add(label, record::location)));
        }
        return scan;
    }

    private static RowMetadata createMetadata(List<SeriesRecord> records) {
        Map<@Nullable String, Long> keyByGroup = new HashMap<>();
        return new RowMetadata(
                records.get(0).group() == null
                        ? null
                        : records.stream()
                                .mapToLong(record ->
                                        keyByGroup.computeIfAbsent(record.group(), group -> (long) keyByGroup.size()))
                                .toArray(),
                Double.isNaN(records.get(0).timestamp())
                        ? null
                        : records.stream().mapToDouble(SeriesRecord::timestamp).toArray());
    }

    private Cursor createCursor(BatchPass<SeriesRecord> pass, Schema schema) {
        LabelScan.Encoder encoder = new LabelScan.Encoder(schema, input.name());
        return new Cursor() {
            private Iterator<SeriesRecord> batch = Collections.emptyIterator();

            @Override
            public boolean next(double[] inputs, double[] label) {
                batch = batch.hasNext() ? batch : pass.readBatch().iterator();
                if (!batch.hasNext()) {
                    return false;
                }
                SeriesRecord record = batch.next();
                if (record.channels().length != channelCount
                        || record.getStepCount() > maxStepCount
                        || record.labels().size() < label.length) {
                    throw InputStreams.createChangedException(input.name());
                }
                record.writeRow(inputs);
                Arrays.setAll(label, index -> encoder.encode(record.labels().get(index)));
                return true;
            }

            @Override
            public void close() {
                pass.close();
            }
        };
    }
}

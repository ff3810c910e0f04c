package io.github.randomfeatures.io;

import io.github.randomfeatures.data.SeriesColumns;
import io.github.randomfeatures.data.SeriesColumns.Layout;
import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.internal.text.Cell;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** A table of several series. It is long if the rows of a series share an identifier, and otherwise wide, with one series in each row. */
final class SeriesTable {
    private final ReadRequest request;
    private final SeriesRoles roles;
    private final TableRows rows;
    private final TimeColumnReader times;
    private final Map<String, Integer> rowCountById = new HashMap<>();
    private final Map<String, String> firstLabelById = new HashMap<>();
    private boolean hasConstantLabels = true;

    private SeriesTable(Table table, ReadRequest request) {
        this.request = request;
        roles = new SeriesRoles(table, request, false);
        times = new TimeColumnReader(roles);
        rows = new TableRows(table);
        rows.scan(roles.getTextColumns(), block -> block, (blocks, sameBlocks) -> blocks.forEach(this::scanBlock));
    }

    static SeriesInput open(Table table, ReadRequest request) {
        SeriesTable series = new SeriesTable(table, request);
        return series.isLong() ? series.openLong() : series.openWide();
    }

    private void scanBlock(CellBlock block) {
        times.addBlock(block);
        for (int rowIndex = 0; roles.idIndex >= 0 && rowIndex < block.getRowCount(); rowIndex++) {
            String id = block.getCell(rowIndex, roles.idIndex).getText();
            rowCountById.merge(id, 1, Integer::sum);
            Cell label = roles.labelIndices.length == 0 ? Cell.EMPTY : block.getCell(rowIndex, roles.labelIndices[0]);
            hasConstantLabels &= label.isMissing()
                    || firstLabelById
                            .computeIfAbsent(id, key -> label.getText())
                            .equals(label.getText());
        }
    }

    private boolean isLong() {
        SeriesColumns model = request.seriesColumns();
        boolean hasRepeatedIds = roles.idIndex >= 0 && rowCountById.size() < rows.getRowCount();
        if (model != null && (model.layout() == Layout.LONG || model.layout() == Layout.WIDE)) {
            return model.layout() == Layout.LONG;
        }
        Checks.require(
                roles.idIndex >= 0 || roles.timeIndex < 0 || roles.hasNumberedColumns(),
                "%s has a time column but no identifier of the series; specify it with --series-id",
                roles.table.name());
        // A wide table may repeat the identifier of a subject, and may have a column for the time of each series.
        return hasRepeatedIds
                && (request.options().seriesId != null
                        || !roles.hasNumberedColumns()
                        || (roles.timeIndex >= 0 && hasConstantLabels));
    }

    private SeriesInput openWide() {
        int[][] steps = roles.findSteps();
        boolean isTimed = request.options().timeColumn != null && request.schema() == null;
        if (isTimed) {
            times.finish(request.options());
        }
        SeriesColumns columns = roles.createColumns(
                Layout.WIDE, Arrays.stream(steps).flatMapToInt(Arrays::stream).toArray());
        return new SeriesInput(
                roles.table.name(),
                null,
                columns,
                roles.getNotes(),
                () -> openBlocks()
                        .mapBatches(blocks -> blocks.stream()
                                .flatMap(block -> IntStream.range(0, block.getRowCount())
                                        .mapToObj(rowIndex -> readWideRow(block, rowIndex, steps, isTimed)))
                                .toList()));
    }

    private SeriesRecord readWideRow(CellBlock block, int rowIndex, int[][] steps, boolean isTimed) {
        double[][] channels = new double[steps.length][steps[0].length];
        for (int channel = 0; channel < steps.length; channel++) {
            for (int step = 0; step < steps[channel].length; step++) {
                channels[channel][step] = roles.readValue(block, rowIndex, steps[channel][step]);
            }
        }
        return new SeriesRecord(
                channels,
                roles.readLabels(block, rowIndex),
                roles.table.name() + ", " + roles.table.positionUnit() + " " + block.getPosition(rowIndex),
                roles.idIndex < 0 ? "" : block.getCell(rowIndex, roles.idIndex).getText(),
                roles.readGroup(block, rowIndex),
                isTimed ? times.readTime(block, rowIndex) : Double.NaN);
    }

    /** Series are returned in the order of their first rows, each as soon as it is complete, so a sorted file streams. */
    private SeriesInput openLong() {
        Checks.require(
                roles.idIndex >= 0,
                "%s has no identifier of the series; specify it with --series-id",
                roles.table.name());
        times.finish(request.options());
        int[] channels = roles.findChannels();
        return new SeriesInput(
                roles.table.name(), null, roles.createColumns(Layout.LONG, channels), roles.getNotes(), () -> {
                    Map<String, SeriesBuilder> builders = new LinkedHashMap<>();
                    return openBlocks().mapBatches(blocks -> {
                        blocks.forEach(block -> addLongRows(block, channels, builders));
                        List<SeriesRecord> complete = new ArrayList<>();
                        for (Iterator<Map.Entry<String, SeriesBuilder>> entries =
                                        builders.entrySet().iterator();
                                entries.hasNext();
                                entries.remove()) {
                            Map.Entry<String, SeriesBuilder> entry = entries.next();
                            if (entry.getValue().getRowCount() < rowCountById.getOrDefault(entry.getKey(), 0)) {
                                break;
                            }
                            complete.add(entry.getValue().build(List.of()));
                        }
                        return complete;
                    });
                });
    }

    private void addLongRows(CellBlock block, int[] channels, Map<String, SeriesBuilder> builders) {
        for (int rowIndex = 0; rowIndex < block.getRowCount(); rowIndex++) {
            String id = block.getCell(rowIndex, roles.idIndex).getText();
            if (id.isEmpty()) {
                throw Checks.createException(
                        "%s: the identifier of the series is missing",
                        roles.table.formatLocation(block.getPosition(rowIndex), roles.names.get(roles.idIndex)));
            }
            builders.computeIfAbsent(id, key -> new SeriesBuilder(roles, channels, key))
                    .addRow(block, rowIndex, times.readTime(block, rowIndex));
        }
    }

    private BatchPass<CellBlock> openBlocks() {
        Table.Pass pass = rows.openPass();
        return BatchPass.create(pass::readBlocks, pass::close);
    }
}

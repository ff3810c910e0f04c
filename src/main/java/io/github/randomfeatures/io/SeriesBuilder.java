package io.github.randomfeatures.io;

import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.internal.text.Cell;
import io.github.randomfeatures.internal.text.CellParser;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Collects the rows of one series, which has one time step in each row, in any order. */
final class SeriesBuilder {
    /** An interval is a multiple of the sampling interval if it is within this fraction of that interval from one. */
    private static final double GRID_TOLERANCE = 0.02;
    /** Absent time steps become missing values only if the series gets at most this many times as long. */
    private static final int MAX_EXPANSION = 4;

    @SuppressWarnings("ArrayRecordComponent") // Steps are never compared.
    private record Step(double time, long position, double[] values) {}

    private final SeriesRoles roles;
    private final int[] channelIndices;
    private final String identifier;
    private final List<Step> steps = new ArrayList<>();
    private List<Cell> labels = List.of();
    private @Nullable String group;

    SeriesBuilder(SeriesRoles roles, int[] channelIndices, String identifier) {
        this.roles = roles;
        this.channelIndices = channelIndices;
        this.identifier = identifier;
    }

    int getRowCount() {
        return steps.size();
    }

    /** The label may be in every row or only in some, but must not change. */
    void addRow(CellBlock block, int rowIndex, double time) {
        double[] values = new double[channelIndices.length];
        Arrays.setAll(values, channel -> roles.readValue(block, rowIndex, channelIndices[channel]));
        steps.add(new Step(time, block.getPosition(rowIndex), values));
        group = group != null ? group : roles.readGroup(block, rowIndex);
        List<Cell> rowLabels = roles.readLabels(block, rowIndex);
        if (labels.isEmpty() || labels.get(0).isMissing()) {
            labels = rowLabels;
        }
        for (int index = 0; index < rowLabels.size(); index++) {
            Cell label = rowLabels.get(index);
            Cell first = labels.get(index);
            if (!label.isMissing()
                    && label.getNumber() != first.getNumber()
                    && !label.getText().equals(first.getText())) {
                throw Checks.createException(
                        "%s: the label is %s, but an earlier row of the series %s has %s; specify a --label that is constant within each series",
                        roles.table.formatLocation(
                                block.getPosition(rowIndex), roles.names.get(roles.labelIndices[index])),
                        CellParser.quote(label.getText()),
                        CellParser.quote(identifier),
                        CellParser.quote(first.getText()));
            }
        }
    }

    /** @param defaultLabels the labels if the table has no label column */
    SeriesRecord build(List<Cell> defaultLabels) {
        if (steps.isEmpty()) {
            throw InputStreams.createNoRowsException(roles.table.name());
        }
        String location = formatLocation(steps.get(0));
        steps.sort(Comparator.comparingDouble(Step::time));
        int[] stepIndices = computeStepIndices();
        double[][] channels = new double[channelIndices.length][stepIndices[stepIndices.length - 1] + 1];
        for (int channel = 0; channel < channels.length; channel++) {
            Arrays.fill(channels[channel], Double.NaN);
            for (int index = 0; index < stepIndices.length; index++) {
                channels[channel][stepIndices[index]] = steps.get(index).values[channel];
            }
        }
        return new SeriesRecord(
                channels, labels.isEmpty() ? defaultLabels : labels, location, identifier, group, Double.NaN);
    }

    /** Returns each row's index on the regular grid of its times, or consecutive indices if the times are irregular. */
    private int[] computeStepIndices() {
        double minInterval = Double.POSITIVE_INFINITY;
        for (int index = 1; index < steps.size(); index++) {
            double interval = steps.get(index).time - steps.get(index - 1).time;
            if (interval == 0) {
                throw Checks.createException(
                        "%s: the series %s has this time at %s %d too; each row must be one time step, with a column for each channel",
                        formatLocation(steps.get(index)),
                        CellParser.quote(identifier),
                        roles.table.positionUnit(),
                        steps.get(index - 1).position);
            }
            minInterval = Math.min(minInterval, interval);
        }
        int[] gridIndices = new int[steps.size()];
        boolean isRegular = roles.timeIndex >= 0;
        for (int index = 1; isRegular && index < steps.size(); index++) {
            double multiple = (steps.get(index).time - steps.get(index - 1).time) / minInterval;
            isRegular = Math.abs(multiple - Math.rint(multiple)) <= GRID_TOLERANCE
                    && gridIndices[index - 1] + multiple <= (double) MAX_EXPANSION * steps.size();
            gridIndices[index] = gridIndices[index - 1] + (int) Math.rint(multiple);
        }
        return isRegular ? gridIndices : IntStream.range(0, steps.size()).toArray();
    }

    private String formatLocation(Step step) {
        return roles.table.name() + ", " + roles.table.positionUnit() + " " + step.position;
    }
}

package io.github.randomfeatures.report;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Plots test accuracy against fit time for the README, from the CSV output of {@code benchmarks/conv}. */
public final class AccuracyTimePlot {
    private static final int MODEL_COLUMN = 0;
    private static final int EPOCHS_COLUMN = 1;
    private static final int SECONDS_COLUMN = 3;
    private static final int ACCURACY_COLUMN = 5;

    private static final List<Map.Entry<String, String>> LEGEND_LABEL_BY_MODEL_PATTERN = List.of(
            Map.entry("conv.*", "This library: conv, conv-wide"),
            Map.entry("cnn", "PyTorch CNN: doubling from 1 epoch"),
            Map.entry("relu", "This library: relu"),
            Map.entry("mlp", "PyTorch MLP: 2, 8, 20 epochs"),
            Map.entry("nystroem", "scikit-learn Nystroem"),
            Map.entry("lenet", "DL4J LeNet: 1 epoch"));

    private AccuracyTimePlot() {}

    public static void writePlot(Path csvFile, Path svgFile, String title) throws IOException {
        List<String[]> rows = Files.readAllLines(csvFile).stream()
                .map(line -> line.split(",", -1))
                .toList();
        Chart chart = Chart.create(title, "seconds to fit", "test accuracy")
                .useLogScaleX()
                .usePercentLabelsY();
        for (Map.Entry<String, String> series : LEGEND_LABEL_BY_MODEL_PATTERN) {
            Collection<List<String[]>> rowGroups = rows.stream()
                    .filter(row -> row[MODEL_COLUMN].matches(series.getKey()))
                    .collect(Collectors.groupingBy(
                            row -> row[MODEL_COLUMN] + row[EPOCHS_COLUMN], LinkedHashMap::new, Collectors.toList()))
                    .values();
            if (!rowGroups.isEmpty()) {
                chart.addLine(
                        series.getValue(),
                        averageOverSeeds(rowGroups, SECONDS_COLUMN),
                        averageOverSeeds(rowGroups, ACCURACY_COLUMN));
            }
        }
        chart.writeSvg(svgFile);
    }

    private static double[] averageOverSeeds(Collection<List<String[]>> rowGroups, int columnIndex) {
        return rowGroups.stream()
                .mapToDouble(seedRows -> seedRows.stream()
                        .collect(Collectors.averagingDouble(row -> Double.parseDouble(row[columnIndex]))))
                .toArray();
    }
}

package io.github.randomfeatures.cli;

import io.github.randomfeatures.data.Schema;
import io.github.randomfeatures.internal.Formats;
import io.github.randomfeatures.internal.text.CellParser;
import io.github.randomfeatures.train.Metrics;
import io.github.randomfeatures.train.Metrics.ClassFigures;
import io.github.randomfeatures.train.Metrics.Classification;
import io.github.randomfeatures.train.Metrics.Regression;
import io.github.randomfeatures.train.Metrics.TargetFigures;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Formats a model's metrics as text and JSON.
 *
 * @param schema the schema of the evaluated data, which names the classes or targets
 */
record MetricsReport(Metrics metrics, Schema schema) {
    /** A wider confusion matrix would not fit a terminal. JSON always has it. */
    private static final int MAX_CONFUSION_MATRIX_CLASSES = 12;

    /** Returns a summary such as "accuracy 92.75% on 10,000 rows". */
    String formatHeadline() {
        String figure = metrics instanceof Classification classes
                ? "accuracy " + formatPercent(classes.accuracy())
                : "RMSE " + formatNumber(((Regression) metrics).rmse());
        return Formats.format("%s on %,d rows", figure, metrics.rows());
    }

    /** Prints the metrics of each class or target, and the confusion matrix. */
    void printDetails(Output output) {
        if (metrics instanceof Classification classes) {
            printClasses(classes, output);
        } else {
            List<TargetFigures> targets = ((Regression) metrics).perTarget();
            List<List<String>> table = new ArrayList<>(List.of(List.of("target", "RMSE", "MAE", "R2")));
            for (int t = 0; t < targets.size(); t++) {
                TargetFigures figures = targets.get(t);
                table.add(List.of(
                        getLabelName(t),
                        formatNumber(figures.rmse()),
                        formatNumber(figures.mae()),
                        formatNumber(figures.r2())));
            }
            output.printTable(table);
        }
    }

    /** Returns a new mutable map of the JSON fields. */
    Map<String, @Nullable Object> createJsonFields() {
        Map<String, @Nullable Object> json = new LinkedHashMap<>();
        if (metrics instanceof Classification classes) {
            json.put("accuracy", classes.accuracy());
            json.put("rows", classes.rows());
            json.put("balanced_accuracy", classes.balancedAccuracy());
            json.put("calibration_error", classes.calibrationError());
            json.put("log_loss", classes.logLoss());
            json.put("classes", schema.labelNames());
            json.put("per_class", classes.perClass());
            json.put("confusion", classes.confusion());
        } else {
            Regression errors = (Regression) metrics;
            json.put("rmse", errors.rmse());
            json.put("rows", errors.rows());
            json.put("targets", schema.labelNames());
            json.put("per_target", errors.perTarget());
        }
        return json;
    }

    private void printClasses(Classification classes, Output output) {
        output.printLine("balanced accuracy %s", formatPercent(classes.balancedAccuracy()));
        if (!Double.isNaN(classes.logLoss())) {
            output.printLine("calibration error %.4f, log loss %.4f", classes.calibrationError(), classes.logLoss());
        }
        List<ClassFigures> perClass = classes.perClass();
        List<List<String>> table = new ArrayList<>(List.of(List.of("class", "rows", "precision", "recall", "F1")));
        for (int k = 0; k < perClass.size(); k++) {
            ClassFigures figures = perClass.get(k);
            table.add(List.of(
                    getLabelName(k),
                    Long.toString(figures.rows()),
                    formatPercent(figures.precision()),
                    formatPercent(figures.recall()),
                    formatPercent(figures.f1())));
        }
        output.printTable(table);
        if (perClass.size() <= MAX_CONFUSION_MATRIX_CLASSES) {
            List<List<String>> matrix = new ArrayList<>();
            matrix.add(createRow(
                    "actual \\ predicted", IntStream.range(0, perClass.size()).mapToObj(this::getLabelName)));
            for (int k = 0; k < perClass.size(); k++) {
                matrix.add(createRow(
                        getLabelName(k), Arrays.stream(classes.confusion()[k]).mapToObj(Long::toString)));
            }
            output.printTable(matrix);
        }
    }

    private static List<String> createRow(String title, Stream<String> cells) {
        return Stream.concat(Stream.of(title), cells).toList();
    }

    private String getLabelName(int outputIndex) {
        return CellParser.abbreviate(schema.labelNames().get(outputIndex));
    }

    private static String formatPercent(double fraction) {
        return Formats.format("%.2f%%", 100 * fraction);
    }

    private static String formatNumber(double value) {
        return Double.isNaN(value) ? "-" : Formats.format("%.6g", value);
    }
}

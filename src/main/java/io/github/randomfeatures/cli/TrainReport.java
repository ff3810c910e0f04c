package io.github.randomfeatures.cli;

import io.github.randomfeatures.data.Column;
import io.github.randomfeatures.internal.text.CellParser;
import io.github.randomfeatures.io.DataSource;
import io.github.randomfeatures.solver.Solution;
import io.github.randomfeatures.train.Margins;
import io.github.randomfeatures.train.Metrics;
import io.github.randomfeatures.zoo.FittedModel;
import io.github.randomfeatures.zoo.FittedModel.Estimate;
import io.github.randomfeatures.zoo.FittedModel.Layers;
import io.github.randomfeatures.zoo.FittedModel.Neurons;
import java.math.BigDecimal;
import java.math.MathContext;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What {@code train} prints.
 *
 * @param tested null if there was no test data
 * @param saved where the model went, if anywhere
 */
record TrainReport(
        FittedModel model,
        DataSource training,
        @Nullable MetricsReport tested,
        @Nullable Path saved) {
    void print(Output output) {
        Solution solution = model.solution();
        Estimate estimate = model.estimate();
        MetricsReport figures =
                tested != null || estimate == null ? tested : new MetricsReport(estimate.metrics(), training.schema());
        if (!solution.converged()) {
            output.printNote("warning: not converged: %s", solution.advice());
        }
        model.warnings().forEach(warning -> output.printNote("warning: %s", warning));
        if (figures == null) {
            output.printNote("too few rows to hold any out; give --test to measure the model");
        }
        output.printLine(
                "data     %,d rows, %s%s",
                training.rows(),
                training.schema(),
                labels().isEmpty() ? "" : ", label " + CellParser.quoteAll(labels()));
        output.printLine("net      %s", describe(model.layers()));
        output.printLine("split    %s", model.validation());
        BigDecimal cost = new BigDecimal(solution.cost(), MathContext.DECIMAL32);
        output.printLine(
                "loss     %s, C = %s",
                Randfeat.formatEnum(solution.loss()), cost.stripTrailingZeros().toPlainString());
        output.printLine(
                "fit      %.2f s; objective %.6g, relative gap %.1e%s",
                seconds(), solution.objective(), solution.relativeGap(), solution.converged() ? "" : ", NOT converged");
        Margins margins = model.margins();
        if (margins != null) {
            int rowCount = margins.overall().rows();
            output.printLine(
                    "margins  %s%s",
                    rowCount < training.rows() ? String.format(Locale.ROOT, "of %,d training rows, ", rowCount) : "",
                    margins);
        }
        if (saved != null) {
            output.printLine("saved    %s", saved);
        }
        if (figures != null) {
            output.printLine(
                    "%s",
                    tested != null || estimate == null
                            ? "test     " + figures.formatHeadline()
                            : heldOut(figures, estimate));
            figures.printDetails(output);
        }
        output.printJson(json(figures));
    }

    private static String heldOut(MetricsReport figures, Estimate estimate) {
        String error = "";
        if (figures.metrics() instanceof Metrics.Classification classes) {
            // Agresti and Coull's, which is not zero when a few rows are all right.
            double rows = (double) classes.rows() + 4;
            double fraction = (classes.accuracy() * (rows - 4) + 2) / rows;
            error = String.format(
                    Locale.ROOT, " (standard error %.2f)", 100 * Math.sqrt(fraction * (1 - fraction) / rows));
        }
        return String.format(
                Locale.ROOT,
                "held out %s%s, from a fit on %,d others",
                figures.formatHeadline(),
                error,
                estimate.fittedRows());
    }

    private static String describe(Layers layers) {
        StringBuilder text = new StringBuilder(Randfeat.formatEnum(layers.net()));
        if (!layers.widths().isEmpty()) {
            text.append(", width ").append(joined(layers.widths()));
        }
        if (!layers.maxBiases().isEmpty()) {
            text.append(", max bias ").append(joined(layers.maxBiases()));
        }
        if (layers.neurons() != Neurons.PLAIN) {
            text.append(", ").append(Randfeat.formatEnum(layers.neurons())).append(" neurons");
        }
        text.append(", scale ").append(Randfeat.formatEnum(layers.scaling()));
        if (layers.components() > 0) {
            text.append(", ").append(layers.components()).append(" components");
        }
        return text.toString();
    }

    private static String joined(List<? extends Number> values) {
        return values.stream()
                .map(value -> CellParser.formatNumber(value.doubleValue()))
                .collect(Collectors.joining(","));
    }

    private List<String> labels() {
        return training.schema().columnNames(Column.Kind.LABEL);
    }

    private double seconds() {
        return (double) model.time().toNanos() / 1e9;
    }

    private Map<String, @Nullable Object> json(@Nullable MetricsReport figures) {
        Map<String, @Nullable Object> json = new LinkedHashMap<>();
        json.put(training.schema().isRegression() ? "rmse" : "accuracy", null);
        json.put("measured_on", tested != null ? "test" : figures != null ? "held-out" : null);
        json.put("validation", model.validation());
        json.put("warnings", model.warnings());
        Solution solution = model.solution();
        json.put("fit_seconds", seconds());
        json.put("objective", solution.objective());
        json.put("relative_gap", solution.relativeGap());
        json.put("converged", solution.converged());
        json.put("advice", solution.converged() ? null : solution.advice());
        json.put("training_rows", training.rows());
        json.put("label", labels().isEmpty() ? null : String.join(",", labels()));
        Layers layers = model.layers();
        json.put("net", layers.net());
        json.put("width", layers.widths());
        json.put("max_bias", layers.maxBiases());
        json.put("neurons", layers.neurons());
        json.put("scale", layers.scaling());
        json.put("components", layers.components());
        json.put("loss", solution.loss());
        json.put("cost", solution.cost());
        json.put("margins", model.margins());
        json.put("model", saved == null ? null : saved.toString());
        if (figures != null) {
            json.putAll(figures.createJsonFields());
        }
        return json;
    }
}

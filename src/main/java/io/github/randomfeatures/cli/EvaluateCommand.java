package io.github.randomfeatures.cli;

import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.internal.text.CellParser;
import io.github.randomfeatures.io.DataSource;
import io.github.randomfeatures.train.Metrics;
import io.github.randomfeatures.train.Metrics.ClassFigures;
import io.github.randomfeatures.train.Predictor;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(name = "evaluate", description = "Measure a model on labelled data.")
final class EvaluateCommand implements Callable<Integer> {
    @Parameters(index = "0", paramLabel = "MODEL", description = ModelArgument.DESCRIPTION)
    private String model;

    @Parameters(
            index = "1",
            paramLabel = "DATA",
            description = DataOptions.DATA + " If it has a test split, that split is evaluated.")
    private String data;

    @Mixin
    private DataOptions reading;

    @Mixin
    private Output output;

    @Override
    public Integer call() throws IOException {
        Predictor predictor = Predictor.of(ModelArgument.load(model));
        DataSource source = reading.openTest(data, predictor.schema(), true);
        Metrics metrics = predictor.evaluate(source);
        int modelClassCount = predictor.schema().labelNames().size();
        List<String> classes = source.schema().labelNames();
        if (metrics instanceof Metrics.Classification classification && classes.size() > modelClassCount) {
            long unknownRowCount = classification.perClass().stream()
                    .skip(modelClassCount)
                    .mapToLong(ClassFigures::rows)
                    .sum();
            String unknownClasses = CellParser.quoteAll(classes.subList(modelClassCount, classes.size()));
            Checks.require(
                    2 * unknownRowCount < metrics.rows(),
                    "half or more of the labels in %s are %s, but the model's classes are %s",
                    data,
                    unknownClasses,
                    CellParser.quoteAll(classes.subList(0, modelClassCount)));
            output.printNote(
                    "%s: %,d rows count as errors, since the model lacks their class: %s",
                    data, unknownRowCount, unknownClasses);
        }
        reading.printNotes(output);
        MetricsReport report = new MetricsReport(metrics, source.schema());
        output.printLine("%s", report.formatHeadline());
        report.printDetails(output);
        output.printJson(report.createJsonFields());
        return 0;
    }
}

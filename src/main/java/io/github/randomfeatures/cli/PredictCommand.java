package io.github.randomfeatures.cli;

import io.github.randomfeatures.internal.AtomicFiles;
import io.github.randomfeatures.io.DataSource;
import io.github.randomfeatures.train.Predictor;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "predict", description = "Write a CSV file with one prediction for each row or image.")
final class PredictCommand implements Callable<Integer> {
    @Parameters(index = "0", paramLabel = "MODEL", description = ModelArgument.DESCRIPTION)
    private String model;

    @Parameters(
            index = "1..*",
            arity = "1..*",
            paramLabel = "DATA",
            description = DataOptions.DATA + " Image files too. Labels are not needed.")
    private List<String> data;

    @Option(names = "--scores", description = "Add each class's raw score.")
    private boolean withScores;

    @Option(names = "--out", paramLabel = "FILE", description = "Write to this file instead of standard output.")
    private @Nullable Path outputFile;

    @Mixin
    private DataOptions reading;

    @Mixin
    private Output output;

    @Override
    public Integer call() throws IOException {
        if (outputFile != null) {
            OutputPathValidator.validatePath(
                    "--out",
                    outputFile,
                    Stream.concat(Stream.of(model), data.stream()).toArray());
        }
        Predictor predictor = Predictor.of(ModelArgument.load(model));
        List<DataSource> sources = reading.openUnlabelled(data, predictor.schema());
        PredictionWriter predictions = new PredictionWriter(predictor, sources, withScores);
        if (outputFile == null) {
            writePredictions(predictions, output.getWriter());
        } else {
            AtomicFiles.write(
                    outputFile,
                    bytes -> writePredictions(predictions, new OutputStreamWriter(bytes, StandardCharsets.UTF_8)));
        }
        reading.printNotes(output);
        predictions.getOutliers().printWarning(output);
        return 0;
    }

    private void writePredictions(PredictionWriter predictions, Writer destination) throws IOException {
        if (output.isJson()) {
            predictions.writeJson(destination);
        } else {
            predictions.writeCsv(destination);
        }
    }
}

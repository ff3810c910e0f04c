package io.github.randomfeatures.cli;

import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.internal.ExclusiveFileLock;
import io.github.randomfeatures.internal.Formats;
import io.github.randomfeatures.io.DataSource;
import io.github.randomfeatures.layer.SvmOutputLayer;
import io.github.randomfeatures.solver.Loss;
import io.github.randomfeatures.train.ModelFiles;
import io.github.randomfeatures.train.RidgeAccumulator;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "update", description = "Add rows or classes to a squared-loss model, without its old rows.")
final class UpdateCommand implements Callable<Integer> {
    @Parameters(index = "0", paramLabel = "MODEL", description = ModelArgument.DESCRIPTION)
    private String model;

    @Parameters(index = "1..*", paramLabel = "DATA", description = "The new rows, in the form of the training data.")
    private List<String> data = List.of();

    @Option(
            names = "--sums",
            required = true,
            paramLabel = "FILE",
            description = "The sums of the rows so far, from train --sums. The new rows are added to this file.")
    private Path sumsFile = Path.of("");

    @Option(names = "--new", description = "Start the file of sums with no rows, to merge it elsewhere later.")
    private boolean startsEmpty;

    @Option(names = "--merge", paramLabel = "FILE", description = "Other sums for the same model, to add as well.")
    private List<Path> mergedFiles = List.of();

    @Option(names = "--cost", paramLabel = "C", description = "By default the model's.")
    private @Nullable Double cost;

    @Option(names = "--out", paramLabel = "MODEL.zip", description = "Where to save the model of all the rows.")
    private @Nullable Path outputFile;

    @Mixin
    private Output output;

    @Mixin
    private DataOptions reading;

    @Override
    @SuppressWarnings("try")
    public Integer call() throws IOException {
        validatePaths();
        // Held until the model is saved, so that concurrent updates run in turn and each sees the other's files.
        try (ExclusiveFileLock lock = ExclusiveFileLock.acquire(sumsFile)) {
            Checks.require(!startsEmpty || !Files.exists(sumsFile), "--new would discard the sums in %s", sumsFile);
            MultiLayerNetwork net = ModelArgument.load(model);
            try (RidgeAccumulator accumulator =
                    startsEmpty ? RidgeAccumulator.of(net) : RidgeAccumulator.load(sumsFile, net)) {
                applyUpdate(accumulator, net);
            }
        }
        return 0;
    }

    private void applyUpdate(RidgeAccumulator accumulator, MultiLayerNetwork net) throws IOException {
        double selectedCost = selectCost(SvmOutputLayer.of(net));
        long initialRowCount = accumulator.rows();
        for (Path file : mergedFiles) {
            try (RidgeAccumulator other = RidgeAccumulator.load(file, net)) {
                accumulator.merge(other);
            }
        }
        for (String name : data) {
            DataSource source = reading.openAdditionalTraining(name, accumulator.schema());
            long expectedRowCount = accumulator.rows() + source.rows();
            accumulator.add(source);
            if (accumulator.rows() < expectedRowCount) {
                reading.addNote(Formats.format(
                        "%s: skipped %,d rows that were already added", name, expectedRowCount - accumulator.rows()));
            }
        }
        MultiLayerNetwork solved = outputFile == null ? null : accumulator.solve(selectedCost);
        // The sums are saved first: if saving the model fails, repeating the command skips the rows and solves again.
        accumulator.save(sumsFile);
        if (solved != null && outputFile != null) {
            ModelFiles.save(solved, outputFile);
        }
        long addedRowCount = accumulator.rows() - initialRowCount;
        reading.printNotes(output);
        output.printLine(
                "added %,d rows; %s now holds %,d, with %s",
                addedRowCount, sumsFile, accumulator.rows(), accumulator.schema());
        if (outputFile != null) {
            output.printLine("saved %s", outputFile);
        }
        output.printJson(Map.of(
                "added_rows",
                addedRowCount,
                "training_rows",
                accumulator.rows(),
                "labels",
                accumulator.schema().labelNames(),
                "cost",
                selectedCost));
    }

    private void validatePaths() throws IOException {
        Object[] inputs = Stream.concat(data.stream(), mergedFiles.stream()).toArray();
        OutputPathValidator.validatePath("--sums", sumsFile, inputs);
        OutputPathValidator.validatePath("--out", outputFile, inputs);
        // A model of only the new rows must not replace the model that has the old ones.
        OutputPathValidator.validatePath(
                "--out", outputFile, sumsFile, startsEmpty && mergedFiles.isEmpty() ? model : null);
    }

    private double selectCost(SvmOutputLayer outputLayer) {
        Double selectedCost = cost == null && outputLayer.loss() == Loss.SQUARED ? outputLayer.cost() : cost;
        if (selectedCost == null) {
            throw Checks.createException("%s has no C for the squared loss; specify --cost", model);
        }
        return Checks.requirePositive("--cost", selectedCost);
    }
}

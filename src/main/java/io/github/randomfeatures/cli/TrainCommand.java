package io.github.randomfeatures.cli;

import io.github.randomfeatures.InvalidInputException;
import io.github.randomfeatures.data.Schema;
import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.internal.text.CellParser;
import io.github.randomfeatures.io.DataSource;
import io.github.randomfeatures.layer.SeriesWarmUp;
import io.github.randomfeatures.linalg.MemoryBudget;
import io.github.randomfeatures.solver.Loss;
import io.github.randomfeatures.solver.internal.RidgeSums;
import io.github.randomfeatures.train.ModelFiles;
import io.github.randomfeatures.train.Predictor;
import io.github.randomfeatures.train.RidgeAccumulator;
import io.github.randomfeatures.zoo.AutoModel;
import io.github.randomfeatures.zoo.FittedModel;
import io.github.randomfeatures.zoo.Scaling;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "train", description = "Fit a model. What is not given is chosen from the training data.")
final class TrainCommand implements Callable<Integer> {
    @Parameters(paramLabel = "DATA", description = DataOptions.DATA)
    private String data;

    @Option(
            names = "--test",
            paramLabel = "DATA",
            description = "Data to measure the model on; by default DATA's own test split, or else held-out rows.")
    private @Nullable String test;

    @Option(names = "--out", paramLabel = "MODEL.zip", description = "Where to save the model.")
    private @Nullable Path out;

    @Option(
            names = "--net",
            paramLabel = "relu|conv|conv-wide|linear|series",
            description =
                    "By default conv for images and series for time series. With --width, relu is the paper's layer on all columns.")
    private AutoModel.@Nullable Net net;

    @Option(
            names = "--width",
            split = ",",
            paramLabel = "N",
            description = "Features of each random layer; two widths stack two layers.")
    private int[] widths = {};

    @Option(
            names = "--max-bias",
            split = ",",
            paramLabel = "L",
            description = "Biases are uniform on [-L, L]: one value, or one for each layer.")
    private double[] maxBiases = {};

    @Option(
            names = "--loss",
            paramLabel = "squared-hinge|hinge|squared|logistic",
            description = "With --cost, the default is squared-hinge. Regression is always squared.")
    private @Nullable Loss loss;

    @Option(names = "--cost", paramLabel = "C", description = "The weight of the losses against |w|^2/2.")
    private @Nullable Double cost;

    @Option(
            names = "--scale",
            paramLabel = "none|common|standard|ranks|bins",
            description = "How to prepare the columns; none takes the numbers as read.")
    private @Nullable Scaling scaling;

    @Option(names = "--components", paramLabel = "K", description = "Principal components to project on; 0 for none.")
    private @Nullable Integer components;

    @Option(names = "--balanced", description = "Give every class the same total weight.")
    private boolean balanced;

    @Option(
            names = "--tolerance",
            paramLabel = "GAP",
            description = "The relative duality gap to stop at (default: 0.001).")
    private @Nullable Double tolerance;

    @Option(
            names = "--memory",
            paramLabel = "SIZE",
            converter = ByteSize.class,
            description = "Stay under this, such as 3g, by streaming and a temporary file (default: 3/4 of all).")
    private @Nullable Long memory;

    @Option(
            names = "--sums",
            paramLabel = "FILE",
            description = "Fit the squared loss, and also save what the update command needs to add rows later.")
    private @Nullable Path sums;

    @Mixin
    private Output output;

    @Mixin
    private DataOptions reading;

    /** Starts to compile the convolution while the native libraries load, if the arguments suggest time series. */
    void startWarmUp() {
        String[] entries = Objects.requireNonNullElse(new File(data).list(), new String[] {data});
        if (net == AutoModel.Net.SERIES
                || Arrays.stream(entries).anyMatch(name -> name.endsWith(".ts") || name.contains("_TRAIN."))) {
            Thread warmUp = new Thread(SeriesWarmUp::compileLoops, "warm-up");
            warmUp.setDaemon(true);
            warmUp.start();
        }
    }

    @Override
    public Integer call() throws IOException {
        if (memory == null) {
            return trainModel();
        }
        try {
            return MemoryBudget.callWithLimit(memory, this::trainModel);
        } catch (OutOfMemoryError e) {
            // The launcher derives the maximum heap size from --memory.
            throw new InvalidInputException(
                    "the job needs more than the Java heap of "
                            + MemoryBudget.formatBytes(
                                    (double) Runtime.getRuntime().maxMemory())
                            + "; raise --memory, or use fewer rows, columns or classes",
                    e);
        }
    }

    private int trainModel() throws IOException {
        AutoModel settings = settings();
        OutputPathValidator.validatePath("--out", out, data, test);
        OutputPathValidator.validatePath("--sums", sums, data, test, out);
        if (net == AutoModel.Net.SERIES) {
            reading.readAsSeries();
        }
        // An update cannot extend the n-grams or refit the text scores.
        DataSource training = reading.open(
                data,
                sums == null
                        ? reading.createReadOptions()
                        : reading.createReadOptions().maxTextInputs(0));
        if (sums != null) {
            requireMemoryForSums(training);
        }
        String testName = test == null && reading.hasTestSplit(data) ? data : test;
        DataSource testing = testName == null ? null : openTest(testName, training.schema());
        FittedModel model = output.withProgress(progress ->
                settings.estimate(testing == null).progress(progress).fit(training));
        // The sums can still be rejected, so they are saved before the model.
        if (sums != null) {
            try (RidgeAccumulator accumulator = RidgeAccumulator.of(model.network())) {
                accumulator.add(training);
                accumulator.save(sums);
            }
        }
        if (out != null) {
            ModelFiles.save(model.network(), out);
        }
        MetricsReport tested = testing == null
                ? null
                : new MetricsReport(Predictor.of(model.network()).evaluate(testing), testing.schema());
        reading.printNotes(output);
        new TrainReport(model, training, tested, out).print(output);
        return 0;
    }

    /** A rare class may be missing from the training rows, but more are a sign of the wrong file or column. */
    private DataSource openTest(String name, Schema schema) {
        DataSource testing = reading.openTest(name, schema, true);
        List<String> known = schema.labelNames();
        List<String> all = testing.schema().labelNames();
        List<String> strangers = all.subList(known.size(), all.size());
        Checks.require(
                strangers.size() < known.size(),
                "%s has the labels %s, but the training data's are %s",
                name,
                CellParser.quoteAll(strangers),
                CellParser.quoteAll(known));
        if (!strangers.isEmpty()) {
            reading.addNote(
                    name + ": rows count as errors if training lacks their class: " + CellParser.quoteAll(strangers));
        }
        return testing;
    }

    /** Rejects {@code --sums} before the fit if the options or the data already determine too many features. */
    private void requireMemoryForSums(DataSource training) {
        boolean mayBeLinear = net == null ? training.isSparse() : net == AutoModel.Net.LINEAR;
        int labelCount = training.schema().labelNames().size();
        if (widths.length > 0) {
            RidgeSums.requireMemory(widths[widths.length - 1], labelCount, "omit --sums, or use a smaller --width");
        } else if (mayBeLinear && (components == null || components == 0)) {
            RidgeSums.requireMemory(training.schema().inputs(), labelCount, "omit --sums, or specify --width");
        }
    }

    private AutoModel settings() {
        AutoModel model = AutoModel.defaults()
                .seed(reading.getSeed())
                .widths(widths)
                .maxBiases(maxBiases)
                .balanced(balanced);
        model = net == null ? model : model.net(net);
        model = loss == null ? model : model.loss(loss);
        if (sums != null) {
            Checks.require(
                    (loss == null || loss == Loss.SQUARED) && !balanced && out != null,
                    "--sums needs --out and the squared loss, without --balanced");
            model = model.loss(Loss.SQUARED);
        }
        model = cost == null ? model : model.cost(cost);
        model = scaling == null ? model : model.scaling(scaling);
        model = components == null ? model : model.components(components);
        model = tolerance == null ? model : model.tolerance(tolerance);
        return memory == null ? model : model.memory(memory);
    }
}

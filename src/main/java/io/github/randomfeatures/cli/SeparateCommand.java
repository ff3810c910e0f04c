package io.github.randomfeatures.cli;

import io.github.randomfeatures.Progress;
import io.github.randomfeatures.data.InputBlock;
import io.github.randomfeatures.data.LabelledData;
import io.github.randomfeatures.data.Labels;
import io.github.randomfeatures.data.Schema;
import io.github.randomfeatures.data.SeriesLayout;
import io.github.randomfeatures.geometry.ClosestPair;
import io.github.randomfeatures.geometry.HardMargin;
import io.github.randomfeatures.geometry.PairGeometry;
import io.github.randomfeatures.geometry.Separation;
import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.internal.dl4j.NdArrays;
import io.github.randomfeatures.internal.text.CellParser;
import io.github.randomfeatures.internal.text.Vocabulary;
import io.github.randomfeatures.io.DataSource;
import io.github.randomfeatures.layer.ConditioningLayer;
import io.github.randomfeatures.layer.FixedLayer;
import io.github.randomfeatures.layer.LayerInput;
import io.github.randomfeatures.layer.RandomConv1DLayer;
import io.github.randomfeatures.layer.RandomReluLayer;
import io.github.randomfeatures.layer.ReluStack;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.pipeline.FeaturePipeline;
import io.github.randomfeatures.pipeline.Standardisation;
import io.github.randomfeatures.report.SeparationReport;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.deeplearning4j.nn.conf.RNNFormat;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.dataset.api.iterator.DataSetIterator;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "separate", description = "Prove whether a hyperplane separates the classes, and by what margin.")
final class SeparateCommand implements Callable<Integer> {
    @Parameters(paramLabel = "DATA", description = DataOptions.DATA)
    private String dataName;

    @Option(
            names = "--classes",
            paramLabel = "A,B",
            description = "Use only these two classes. By default each class is compared with the rest.")
    private @Nullable String classPair;

    @Option(
            names = "--width",
            split = ",",
            paramLabel = "N",
            description =
                    "Measure after random ReLU layers of these widths. On series the first is convolutional. By default the input values are measured unscaled.")
    private int[] widths = {};

    @Option(
            names = "--max-bias",
            split = ",",
            paramLabel = "L",
            description = "Biases are uniform on [-L, L]: one value, or one for each layer (default: 1).")
    private double[] maxBiases = {};

    @Option(names = "--scale", paramLabel = "none", description = "Do not centre and scale the layers' input.")
    private @Nullable String scale;

    @Option(names = "--threshold", description = "Use the step function instead of ReLU.")
    private boolean threshold;

    @Option(
            names = "--tolerance",
            paramLabel = "T",
            description = "The relative gap between the margin's bounds at which to stop (default: 1e-6).")
    private @Nullable Double tolerance;

    @Option(
            names = "--budget",
            paramLabel = "SECONDS",
            description = "The solver's time limit for each class (default: 600).")
    private @Nullable Double budgetSeconds;

    @Option(
            names = "--geometry",
            description =
                    "For two classes, add mean widths, coverings and the probability that one neuron separates them.")
    private boolean includeGeometry;

    @Option(names = "--certificates", description = "Add the hyperplanes and convex combinations to --json.")
    private boolean includeCertificates;

    @Mixin
    private ReportOption report;

    @Mixin
    private Output output;

    @Mixin
    private DataOptions dataOptions;

    /** The rows to measure, and the index of each in the input file. */
    private record Selection(LabelledData data, int[] sourceRows) {}

    @Override
    public Integer call() throws IOException {
        checkOptions();
        ReluStack.checkCounts(widths.length, maxBiases.length);
        report.validatePath(dataName);
        HardMargin solver = createSolver();
        Selection selection = selectRows(
                dataOptions.open(dataName, dataOptions.createReadOptions().denseRows()));
        Schema schema = selection.data.schema();
        if (includeGeometry) {
            Checks.require(
                    schema.labelNames().size() == 2,
                    "--geometry requires two classes, but the data has %d; select two with --classes",
                    schema.labelNames().size());
            PairGeometry.checkRowCount(selection.data.size());
        }

        long startNanos = System.nanoTime();
        List<FixedLayer> seriesLayers = createSeriesLayers(schema);
        Selection input = schema.getSeries() == null ? selection : convertToFixedWidth(selection, seriesLayers);
        int[] classes = Labels.classes(input.data.rows());
        Matrix rows = NdArrays.asMatrix(input.data.rows().getFeatures());
        List<FixedLayer> layers = createLayers(seriesLayers.size(), rows, schema);
        try (Matrix features = layers.isEmpty() ? rows : FeaturePipeline.computeFeatures(layers, rows)) {
            INDArray featureArray = NdArrays.asArray(features);
            double featureSeconds = (System.nanoTime() - startNanos) / 1e9;
            Separation separation = output.withProgress(
                    progress -> Separation.measure(featureArray, classes, solver.progress(progress)));
            if (!separation.holdsFor(featureArray, classes)) {
                throw new IllegalStateException("a certificate failed verification; please report this as a bug");
            }
            double seconds = (System.nanoTime() - startNanos) / 1e9;
            dataOptions.printNotes(output);
            SeparationSummary summary = new SeparationSummary(output, schema.labelNames(), input.sourceRows);
            summary.addInput(
                    features,
                    Stream.concat(seriesLayers.stream(), layers.stream()).toList());
            summary.addSeparation(separation, includeCertificates);
            summary.addSeconds(featureSeconds + separation.marginSeconds(), seconds);
            if (includeGeometry) {
                DataSet featureData =
                        new DataSet(featureArray, input.data.rows().getLabels());
                summary.addGeometry(
                        output.withProgress(progress -> measureGeometry(featureData, separation, progress)));
            }
            summary.printJson();
            report.writeReport(
                    output, file -> createReport(input, layers, separation).write(file));
        }
        return 0;
    }

    private void checkOptions() {
        Checks.require(scale == null || scale.equals("none"), "--scale must be none, but is %s", scale);
        if (widths.length == 0) {
            Checks.require(!threshold, "--threshold requires a random layer; specify --width");
            Checks.require(
                    maxBiases.length == 0 || includeGeometry,
                    "--max-bias requires a random layer or --geometry; specify --width");
        }
    }

    private HardMargin createSolver() {
        HardMargin solver = HardMargin.defaults();
        solver = tolerance == null ? solver : solver.tolerance(tolerance);
        return budgetSeconds == null
                ? solver
                : solver.budget(
                        Duration.ofMillis(Math.round(1e3 * Checks.requireNonNegative("--budget", budgetSeconds))));
    }

    private Selection selectRows(DataSource source) {
        Schema schema = source.schema();
        Checks.require(!schema.isRegression(), "%s has a regression target, not classes", dataName);
        if (classPair == null) {
            LabelledData allRows = source.load(DataType.DOUBLE);
            return new Selection(allRows, IntStream.range(0, allRows.size()).toArray());
        }
        int[] classIndices = parseClassPair(classPair, schema.labelNames());
        List<DataSet> selectedBatches = new ArrayList<>();
        IntStream.Builder sourceRows = IntStream.builder();
        int rowOffset = 0;
        for (DataSetIterator batches = source.stream(DataType.DOUBLE); batches.hasNext(); ) {
            DataSet batch = batches.next();
            int[] classes = Labels.classes(batch);
            int[] selectedRows = Labels.findRowIndices(classes, classIndices[0], classIndices[1]);
            if (selectedRows.length > 0) {
                int[] labels = Arrays.stream(selectedRows)
                        .map(i -> classes[i] == classIndices[1] ? 1 : 0)
                        .toArray();
                selectedBatches.add(new DataSet(
                        NdArrays.selectRows(batch.getFeatures(), selectedRows),
                        Labels.oneHot(labels, 2, DataType.DOUBLE)));
            }
            for (int row : selectedRows) {
                sourceRows.add(rowOffset + row);
            }
            rowOffset += classes.length;
        }
        Checks.require(
                !selectedBatches.isEmpty(), "%s has no rows of the classes %s", dataName, CellParser.quote(classPair));
        List<String> names =
                Arrays.stream(classIndices).mapToObj(schema.labelNames()::get).toList();
        return new Selection(
                new LabelledData(DataSet.merge(selectedBatches), schema.withLabelNames(names)),
                sourceRows.build().toArray());
    }

    /** Splits {@code text} into two class indices. Every comma is tried, because a class name may contain one. */
    private static int[] parseClassPair(String text, List<String> names) {
        Vocabulary classes = new Vocabulary(names);
        for (int comma = text.indexOf(','); comma >= 0; comma = text.indexOf(',', comma + 1)) {
            int first = classes.indexOf(CellParser.clean(text.substring(0, comma)));
            int second = classes.indexOf(CellParser.clean(text.substring(comma + 1)));
            if (first != Vocabulary.ABSENT && second != Vocabulary.ABSENT && first != second) {
                return new int[] {first, second};
            }
        }
        throw Checks.createException(
                "--classes must name two different classes, but is %s; the data has %s",
                CellParser.quote(text), CellParser.quoteAll(names));
    }

    /** Returns the first random layer if the rows are series, for which it is convolutional, and otherwise no layer. */
    private List<FixedLayer> createSeriesLayers(Schema schema) {
        if (schema.getSeries() == null || widths.length == 0) {
            return List.of();
        }
        Checks.require(
                widths.length > 1 || (!threshold && maxBiases.length == 0),
                "--threshold and --max-bias apply to ReLU layers, but the first layer on series is convolutional; add a second --width");
        long[] shape = schema.getInputKind().getExampleShape(schema);
        return List.of(new RandomConv1DLayer.Builder()
                .kernels(Math.max(1, widths[0] / RandomConv1DLayer.FEATURES_PER_KERNEL))
                .inputShape((int) shape[0], (int) shape[1])
                .seed(dataOptions.getSeed())
                .build());
    }

    /** Replaces series by the output of {@code seriesLayers} or, without one, interpolates them and pads them with zeros. */
    private static Selection convertToFixedWidth(Selection series, List<FixedLayer> seriesLayers) {
        InputBlock inputs = series.data.toValidatedBatch().inputs();
        Matrix rows = inputs.toMatrix(inputs.getPrecision());
        seriesLayers.forEach(layer -> layer.fitConstants(LayerInput.wrap(rows)));
        try (Matrix points = seriesLayers.isEmpty()
                ? new SeriesLayout(inputs.seriesChannelCount(), RNNFormat.NCW)
                        .toMaskedSequences(inputs)
                        .rows()
                : FeaturePipeline.computeFeatures(seriesLayers, rows)) {
            Schema schema = Schema.classification(
                    points.getColumnCount(), series.data.schema().labelNames());
            return new Selection(
                    new LabelledData(
                            new DataSet(
                                    NdArrays.toArray(points), series.data.rows().getLabels()),
                            schema),
                    series.sourceRows);
        }
    }

    /** Returns the layers for the widths after the first {@code skippedCount}. */
    private List<FixedLayer> createLayers(int skippedCount, Matrix rows, Schema schema) {
        if (skippedCount == widths.length) {
            return List.of();
        }
        ReluStack stack = ReluStack.create(
                Arrays.copyOfRange(widths, skippedCount, widths.length),
                maxBiases.length > 1 ? Arrays.copyOfRange(maxBiases, skippedCount, maxBiases.length) : maxBiases);
        List<FixedLayer> layers = new ArrayList<>();
        if (scale == null) {
            layers.add(new ConditioningLayer.Builder()
                    .standardise(Standardisation.isDefaultForSeparation(schema))
                    .nIn(rows.getColumnCount())
                    .build());
            layers.get(0).fitConstants(LayerInput.wrap(rows));
        }
        layers.addAll(stack.createLayers(
                rows.getColumnCount(), dataOptions.getSeed(), i -> new RandomReluLayer.Builder().threshold(threshold)));
        return layers;
    }

    private SeparationReport createReport(Selection selection, List<FixedLayer> layers, Separation separation) {
        ClosestPair pair = separation.closestPair();
        Separation renumbered = new Separation(
                new ClosestPair(
                        pair.distance(), selection.sourceRows[pair.first()], selection.sourceRows[pair.second()]),
                separation.radius(),
                separation.centroidRadius(),
                separation.verdicts(),
                separation.marginSeconds());
        // The report may be shared, so its title omits the directory of the data.
        String title = DataOptions.getDisplayName(dataName);
        return output.withProgress(progress ->
                SeparationReport.of(title, selection.data, layers, renumbered, dataOptions.getSeed(), progress));
    }

    /** The theorems assume λ ≳ R, so λ defaults to the radius about the origin. */
    private PairGeometry measureGeometry(DataSet featureData, Separation separation, Progress progress) {
        boolean hasExplicitLambda = widths.length == 0 && maxBiases.length > 0;
        double lambda = hasExplicitLambda ? maxBiases[0] : separation.radius() > 0 ? separation.radius() : 1;
        return PairGeometry.of(featureData, separation, lambda, dataOptions.getSeed(), progress);
    }
}

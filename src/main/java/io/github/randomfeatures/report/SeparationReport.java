package io.github.randomfeatures.report;

import static io.github.randomfeatures.internal.Formats.format;
import static io.github.randomfeatures.report.Text.formatNumber;

import io.github.randomfeatures.Progress;
import io.github.randomfeatures.data.LabelledData;
import io.github.randomfeatures.data.Labels;
import io.github.randomfeatures.geometry.ClosestPair;
import io.github.randomfeatures.geometry.Hyperplane;
import io.github.randomfeatures.geometry.Separability;
import io.github.randomfeatures.geometry.Separation;
import io.github.randomfeatures.internal.Formats;
import io.github.randomfeatures.layer.ConditioningLayer;
import io.github.randomfeatures.layer.FixedLayer;
import io.github.randomfeatures.layer.LayerInput;
import io.github.randomfeatures.layer.RandomReluLayer;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Precision;
import io.github.randomfeatures.linalg.Vectors;
import io.github.randomfeatures.pipeline.Standardisation;
import io.github.randomfeatures.solver.Solution;
import io.github.randomfeatures.solver.Svm;
import io.github.randomfeatures.solver.internal.Solver;
import io.github.randomfeatures.theory.CertifiedAccuracy;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** An HTML report of whether classes are separable, of their margin, and of the layer width that separates them. */
public final class SeparationReport {
    private static final int STUDY_ROW_COUNT = 300;
    private static final int SVM_ROW_COUNT = 2_000;
    private static final int CURVE_STEP_COUNT = 30;

    private final Page page;

    private SeparationReport(Page page) {
        this.page = page;
    }

    /**
     * Creates the report. This takes several seconds, because it runs experiments on a sample of 300 rows. With more
     * than two classes, the charts show the class of {@link Separation#hardest()} against the rest.
     *
     * @param name the name of the data set, for the title
     * @param layers the fitted conditioning and random ReLU layers; may be empty
     * @param separation the measurements of {@code data} after {@code layers}
     */
    public static SeparationReport of(
            String name,
            LabelledData data,
            List<? extends FixedLayer> layers,
            Separation separation,
            long seed,
            Progress progress) {
        List<String> classNames = data.schema().labelNames();
        Separability hardest = separation.hardest();
        OneVsRestDataset classes = OneVsRestDataset.createForClass(data.rows(), classNames, hardest.positiveClass());
        Page page = new Page(
                "Separation of " + name,
                format(
                        "%,d rows of %,d columns, %s; seed %d",
                        classes.getRowCount(), classes.rows().getColumnCount(), describeLayers(layers), seed));
        addVerdict(page, separation, classes, hardest);
        page.addKeyFigures(createKeyFigures(separation));
        findBoundary(classes, layers, hardest, seed)
                .ifPresent(boundary -> page.addCharts(boundary.createCharts(classes, seed)));
        if (separation.verdicts().size() > 1) {
            page.addHeading("Each class against the rest")
                    .addTable(
                            List.of("Class", "Verdict", "Margin at least", "Margin at most"),
                            separation.verdicts().stream()
                                    .map(verdict -> List.of(
                                            classNames.get(verdict.positiveClass()),
                                            verdict.verdict().toString(),
                                            Formats.formatLowerBound(verdict.marginLower(), 6),
                                            Formats.formatUpperBound(verdict.marginUpper(), 6)))
                                    .toList());
        }
        addStudy(page, classes, layers, Standardisation.isDefaultForSeparation(data.schema()), seed, progress);
        return new SeparationReport(page);
    }

    /** Adds a section on the certified test accuracy of a network that was trained on the report's layers. */
    public SeparationReport with(CertifiedAccuracy accuracy) {
        double maxRadius = accuracy.radiusAt(1);
        double[] radii = IntStream.rangeClosed(0, CURVE_STEP_COUNT)
                .mapToDouble(i -> maxRadius * i / CURVE_STEP_COUNT)
                .toArray();
        page.addHeading("Certified radii")
                .addParagraph(format(
                        "With an SVM output layer, the network classifies %s of %,d test rows correctly. For half of "
                                + "the test rows, no perturbation of norm up to %s changes the predicted class.",
                        Text.formatPercent(accuracy.accuracy()),
                        accuracy.balls().size(),
                        formatNumber(accuracy.radiusAt(0.5))))
                .addCharts(Chart.create(
                                "Certified accuracy against radius", "radius, in the units of the input", "test rows")
                        .setCaption("The fraction of rows whose entire ball is certified to be classified correctly.")
                        .usePercentLabelsY()
                        .addReferenceCurve(
                                "by the spectral norms",
                                radii,
                                Arrays.stream(radii)
                                        .map(accuracy::computeSpectralAccuracy)
                                        .toArray())
                        .addLine(
                                "certified",
                                radii,
                                Arrays.stream(radii)
                                        .map(accuracy::computeCertifiedAccuracy)
                                        .toArray()));
        return this;
    }

    /** Writes the report to {@code file} atomically, as a single HTML file. */
    public void write(Path file) throws IOException {
        page.write(file);
    }

    /**
     * Adds a study of the ReLU layers in {@code layers} or, if there are none, of a default layer after conditioning.
     */
    private static void addStudy(
            Page page,
            OneVsRestDataset dataset,
            List<? extends FixedLayer> layers,
            boolean standardise,
            long seed,
            Progress progress) {
        OneVsRestDataset sample = dataset.sampleRows(STUDY_ROW_COUNT, seed);
        List<? extends FixedLayer> inputLayers = layers.stream()
                .takeWhile(layer -> !(layer instanceof RandomReluLayer))
                .toList();
        List<RandomReluLayer> reluLayers = selectReluLayers(layers);
        if (layers.isEmpty()) {
            ConditioningLayer conditioning = new ConditioningLayer.Builder()
                    .standardise(standardise)
                    .nIn(sample.rows().getColumnCount())
                    .build();
            conditioning.fitConstants(LayerInput.wrap(sample.rows()));
            inputLayers = List.of(conditioning);
        }
        OneVsRestDataset input = sample.applyLayers(inputLayers);
        boolean hasThresholdLayer = reluLayers.stream().anyMatch(RandomReluLayer::isThreshold);
        reluLayers = reluLayers.isEmpty()
                ? List.of(createReluLayer(input.rows().getColumnCount(), SeparationStudy.SWEEP_WIDTH, 1, seed))
                : reluLayers.stream()
                        .map(layer -> createReluLayer(
                                layer.getNIn(),
                                layer.getNOut(),
                                layer.getMaxBias(),
                                Objects.requireNonNull(layer.getSeed())))
                        .toList();
        SeparationStudy study = SeparationStudy.runStudy(input.toDataSet(), reluLayers, seed, progress);
        boolean usesAllRows = sample.getRowCount() == dataset.getRowCount();
        String scope = format(
                "The figures below are for %s against %s, on %s%s%s.%s",
                dataset.classNames().get(1),
                dataset.classNames().get(0),
                usesAllRows
                        ? format("all %,d rows", dataset.getRowCount())
                        : format("a sample of %,d rows", sample.getRowCount()),
                inputLayers.isEmpty() ? "" : ", centred and scaled to about unit norm",
                hasThresholdLayer ? ", with ReLU in place of the step function" : "",
                usesAllRows ? "" : " More rows need at least as many neurons, and leave no larger a margin.");
        StudySections.addSections(page, study, scope);
    }

    private static RandomReluLayer createReluLayer(long inputCount, long width, double maxBias, long seed) {
        return new RandomReluLayer.Builder()
                .nIn(inputCount)
                .nOut(width)
                .maxBias(maxBias)
                .seed(seed)
                .build();
    }

    private static String describeLayers(List<? extends FixedLayer> layers) {
        List<RandomReluLayer> reluLayers = selectReluLayers(layers);
        if (reluLayers.isEmpty()) {
            return layers.isEmpty() ? "as read" : "after conditioning";
        }
        return reluLayers.stream()
                .map(layer -> format("%,d random neurons (λ = %s)", layer.getNOut(), formatNumber(layer.getMaxBias())))
                .collect(Collectors.joining(", then ", "through ", ""));
    }

    private static List<RandomReluLayer> selectReluLayers(List<? extends FixedLayer> layers) {
        return layers.stream()
                .filter(RandomReluLayer.class::isInstance)
                .map(RandomReluLayer.class::cast)
                .toList();
    }

    private static void addVerdict(Page page, Separation separation, OneVsRestDataset classes, Separability hardest) {
        String classPair =
                classes.classNames().get(1) + " from " + classes.classNames().get(0);
        if (separation.delta() == 0) {
            ClosestPair closest = separation.closestPair();
            page.addVerdict(
                    Page.VerdictStyle.BAD,
                    "The classes overlap",
                    format(
                            "Rows %,d and %,d are the same point but differ in class, so no hyperplane separates "
                                    + "them. If they are equal in the data too, no layer can.",
                            closest.first() + 1, closest.second() + 1));
        } else if (hardest instanceof Separability.Separable) {
            page.addVerdict(
                    Page.VerdictStyle.GOOD,
                    "The classes are separable",
                    format(
                            "A hyperplane separates %s with every row at least %s away, and none can keep them more "
                                    + "than %s away. Both bounds come with a certificate.%s",
                            classPair,
                            Formats.formatLowerBound(hardest.marginLower(), 6),
                            Formats.formatUpperBound(hardest.marginUpper(), 6),
                            separation.verdicts().size() > 1 ? " No other class has a smaller certified margin." : ""));
        } else if (hardest instanceof Separability.Overlapping) {
            page.addVerdict(
                    Page.VerdictStyle.BAD,
                    "The classes overlap",
                    format(
                            "No hyperplane separates %s: a weighted average of the rows of one equals a weighted "
                                    + "average of the rows of the other. A wide enough random layer can change that.",
                            classPair));
        } else {
            page.addVerdict(
                    Page.VerdictStyle.NEUTRAL,
                    "Undecided",
                    format(
                            "The solver stopped before it knew whether a hyperplane separates %s. If one does, its "
                                    + "margin is at most %s.",
                            classPair, Formats.formatUpperBound(hardest.marginUpper(), 6)));
        }
    }

    private static List<Page.KeyFigure> createKeyFigures(Separation separation) {
        return List.of(
                new Page.KeyFigure(
                        "Margin",
                        Formats.formatLowerBound(separation.marginLower(), 3),
                        separation.marginLower() > 0
                                ? "certified: no row is nearer to the hyperplane"
                                : "no separating hyperplane was found"),
                new Page.KeyFigure(
                        "Margin / radius",
                        formatNumber(separation.relativeMarginLower()),
                        "the number by which to compare features"),
                new Page.KeyFigure("δ", formatNumber(separation.delta()), "exact: the least distance between classes"),
                new Page.KeyFigure(
                        "Radius",
                        formatNumber(separation.centroidRadius()),
                        "exact: the farthest row from the centroid"));
    }

    /**
     * Returns the certified hyperplane if there is one, and otherwise that of a soft-margin SVM. The result is empty if
     * the SVM's weights are all 0.
     */
    private static Optional<DecisionBoundary> findBoundary(
            OneVsRestDataset classes, List<? extends FixedLayer> layers, Separability verdict, long seed) {
        if (verdict instanceof Separability.Separable separable) {
            return Optional.of(
                    new DecisionBoundary(layers, separable.hyperplane(), "the hyperplane of largest margin"));
        }
        OneVsRestDataset sample = classes.sampleRows(SVM_ROW_COUNT, seed).applyLayers(layers);
        try (Matrix features = sample.rows();
                Matrix signs = Matrix.fromRows(Precision.DOUBLE, Labels.toSigns(sample.labels(), 1))) {
            Solution solution =
                    new Solver(Svm.defaults()).solve(features, signs.reshape(sample.getRowCount(), 1), null);
            return Optional.of(solution.weights()[0])
                    .filter(normal -> Vectors.norm(normal) > 0)
                    .map(normal -> Hyperplane.of(normal, solution.intercepts()[0]))
                    .map(hyperplane -> new DecisionBoundary(layers, hyperplane, "the hyperplane of a soft-margin SVM"));
        }
    }
}

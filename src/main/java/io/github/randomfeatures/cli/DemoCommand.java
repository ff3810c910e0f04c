package io.github.randomfeatures.cli;

import io.github.randomfeatures.data.LabelledData;
import io.github.randomfeatures.data.Synthetic;
import io.github.randomfeatures.geometry.Separability;
import io.github.randomfeatures.geometry.Separation;
import io.github.randomfeatures.internal.AtomicFiles;
import io.github.randomfeatures.pipeline.FeaturePipeline;
import io.github.randomfeatures.report.SeparationReport;
import io.github.randomfeatures.solver.Solution;
import io.github.randomfeatures.solver.Svm;
import io.github.randomfeatures.theory.CertifiedAccuracy;
import io.github.randomfeatures.train.Readout;
import io.github.randomfeatures.zoo.RandomReluNet;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.dataset.DataSet;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "demo", description = "Train on two spirals, certify the margin and write a report.")
final class DemoCommand implements Callable<Integer> {
    private static final Synthetic SPIRALS = Synthetic.named("spirals");
    private static final int WIDTH = 1_024;
    /** The spirals have no label noise, so the SVM needs little regularisation. */
    private static final double COST = 10_000;

    @Option(
            names = "--report",
            paramLabel = "FILE.html",
            description = "Where to write the report (default: ${DEFAULT-VALUE}).")
    private Path reportFile = Path.of("randfeat-demo.html");

    @Option(
            names = "--seed",
            paramLabel = "S",
            description = "The seed of the sample and of the layer (default: ${DEFAULT-VALUE}).")
    private long seed = 1;

    @Mixin
    private Output output;

    private final Map<String, Object> json = new LinkedHashMap<>();

    @Override
    public Integer call() throws IOException {
        AtomicFiles.checkWritable(reportFile);
        DataSet trainingData = SPIRALS.train(seed);
        output.printLine(
                "Two spirals in the plane: %,d rows to train on, and as many to test.", trainingData.numExamples());
        Separability.Verdict inputVerdict = Separation.measure(trainingData).verdict();
        output.printLine("As they are, the classes are %s.", inputVerdict);
        json.put("input_verdict", inputVerdict);

        MultiLayerNetwork net = trainNetwork(trainingData);
        CertifiedAccuracy accuracy = evaluateNetwork(net, SPIRALS.test(seed).orElseThrow());
        Separation separation = measureSeparation(net, trainingData);

        LabelledData labelledData = LabelledData.classification(trainingData);
        output.withProgress(progress -> SeparationReport.of(
                        "two spirals",
                        labelledData,
                        FeaturePipeline.extractLeading(net).layers(),
                        separation,
                        seed,
                        progress))
                .with(accuracy)
                .write(reportFile);
        output.printLine("%nWrote %s. For your own data, try: randfeat train FILE.csv", reportFile);
        json.put("report", reportFile.toString());
        output.printJson(json);
        return 0;
    }

    private MultiLayerNetwork trainNetwork(DataSet trainingData) {
        long startNanos = System.nanoTime();
        MultiLayerNetwork net = RandomReluNet.builder()
                .inputShape(2)
                .numClasses(2)
                .widths(WIDTH)
                .seed(seed)
                .dataType(DataType.DOUBLE)
                .build()
                .init();
        Solution solution = Readout.fit(net, trainingData, Svm.withCost(COST));
        double seconds = (System.nanoTime() - startNanos) / 1e9;
        output.printLine("%nThrough %,d frozen random ReLU neurons, with an SVM solved on top:", WIDTH);
        output.printLine("  fit       %.1f s, with a duality gap of %.3f%%", seconds, 100 * solution.relativeGap());
        json.put("fit_seconds", seconds);
        json.put("relative_gap", solution.relativeGap());
        return net;
    }

    private CertifiedAccuracy evaluateNetwork(MultiLayerNetwork net, DataSet testData) {
        CertifiedAccuracy accuracy = CertifiedAccuracy.of(net, testData);
        output.printLine("  accuracy  %.1f%% on the test rows", 100 * accuracy.accuracy());
        output.printLine(
                "  balls     half of them can move by %.3g and provably keep their class", accuracy.radiusAt(0.5));
        json.put("accuracy", accuracy.accuracy());
        json.put("median_certified_radius", accuracy.radiusAt(0.5));
        return accuracy;
    }

    private Separation measureSeparation(MultiLayerNetwork net, DataSet trainingData) {
        Separation separation = Separation.measure(Readout.features(net, trainingData));
        output.printLine(
                "  margin    %s (certified): the training rows are %s",
                SeparationSummary.formatBounds(separation.marginLower(), separation.marginUpper()),
                separation.verdict());
        json.put("verdict", separation.verdict());
        json.put("margin_lower", separation.marginLower());
        json.put("margin_upper", separation.marginUpper());
        json.put("delta", separation.delta());
        return separation;
    }
}

package io.github.randomfeatures.cli;

import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.io.DataFiles;
import io.github.randomfeatures.limits.HardClass;
import io.github.randomfeatures.limits.HypothesisClass;
import io.github.randomfeatures.limits.Limits;
import io.github.randomfeatures.limits.LimitsResult;
import io.github.randomfeatures.limits.LowerBound;
import io.github.randomfeatures.limits.PointLoss;
import io.github.randomfeatures.report.LimitsReport;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.ndarray.INDArray;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "limits", description = "Prove how many features, random or not, a class of functions needs.")
final class LimitsCommand implements Callable<Integer> {
    @Parameters(
            paramLabel = "CLASS",
            description = "parity:BITS, sparse-parity:BITS,SIZE, one-sparse:BITS, relu:DIMENSION, zigzag:DIMENSION,"
                    + " decision-list:BLOCKS,BITS, or a CSV file with a row for each hypothesis and a column for each"
                    + " point.")
    private String classArgument;

    @Option(names = "--epsilon", paramLabel = "E", description = "The target loss (default: ${DEFAULT-VALUE}).")
    private double epsilon = 0.1;

    @Option(
            names = "--loss",
            paramLabel = "squared|hinge|margin|zero-one",
            description =
                    "The loss of the headline and the measurements (default: squared). Lower bounds are proved only"
                            + " for the squared loss, (f - y)^2 / 2.")
    private PointLoss loss = PointLoss.SQUARED;

    @Option(
            names = "--points",
            paramLabel = "FILE",
            description = "The coordinates of a CSV class's points, one per row (default: the bits of the index).")
    private @Nullable Path pointsFile;

    @Option(names = "--sampled", description = "A CSV class's points are a sample, not its whole domain.")
    private boolean sampled;

    @Option(names = "--draws", paramLabel = "N", description = "The number of embeddings to average over (default: 4).")
    private @Nullable Integer drawCount;

    @Option(names = "--max-width", paramLabel = "N", description = "The maximum number of random features to measure.")
    private @Nullable Integer maxWidth;

    @Mixin
    private ReportOption report;

    @Mixin
    private Output output;

    @Mixin
    private DataOptions dataOptions;

    @Override
    public Integer call() throws IOException {
        report.validatePath(classArgument, pointsFile);
        Limits limits = createLimits()
                .epsilon(epsilon)
                .loss(loss)
                .seed(dataOptions.getSeed())
                .learningCurve(output.isJson() || report.isRequested());
        if (drawCount != null) {
            limits.draws(drawCount);
        }
        if (maxWidth != null) {
            limits.maxDimension(maxWidth);
        }
        LimitsResult result =
                output.withProgress(progress -> limits.progress(progress).run());
        printResult(result);
        output.printJson(createJson(result));
        report.writeReport(output, file -> LimitsReport.of(result).write(file));
        return 0;
    }

    private Limits createLimits() {
        if (!DataOptions.exists(classArgument)) {
            Checks.require(
                    HardClass.isName(classArgument),
                    "CLASS %s is neither an existing file nor one of %s",
                    classArgument,
                    String.join(", ", HardClass.listNames()));
            Checks.require(
                    pointsFile == null && !sampled,
                    "--points and --sampled require CLASS to be a CSV file, but it is %s",
                    classArgument);
            return Limits.of(HardClass.named(classArgument));
        }
        INDArray values = DataFiles.readMatrix(Path.of(classArgument), dataOptions.createReadOptions());
        HypothesisClass hypotheses = pointsFile == null
                ? HypothesisClass.of(values)
                : HypothesisClass.of(values, DataFiles.readMatrix(pointsFile, dataOptions.createReadOptions()));
        return Limits.of(DataOptions.getDisplayName(classArgument), sampled ? hypotheses.asSample() : hypotheses);
    }

    private void printResult(LimitsResult result) {
        output.printLine("%s.", result.headline());
        output.printLine("%s%n", result.measurement());
        output.printLine("%,d hypotheses at %,d points", result.hypothesisCount(), result.points());
        output.printLine(
                "%s lower bounds for the squared loss%s",
                result.bound().certified() ? "Certified" : "Estimated",
                loss == PointLoss.SQUARED ? "" : ", which do not apply to the " + loss.getDisplayName() + " loss");
        for (LowerBound.Route route : result.bound().routes()) {
            output.printLine(
                    "  %-54s %19s%s",
                    route.argument(), LowerBound.formatCount(route.features()), route.capped() ? " (capped)" : "");
        }
        output.printLine("%s", result.describeRank());
        if (!result.hypothesesSampled()) {
            output.printLine(
                    "A greedy cover (Lemma 8) reaches the target loss on these points in dimension %,d.",
                    result.cover().dimension());
        }
        Double norm = result.norm().estimate();
        if (norm != null) {
            output.printLine(
                    "With %,d random features, weights of norm %,.2f suffice.",
                    result.norm().dimension(), norm);
        }
        result.remarks().forEach(remark -> output.printLine("%s", remark));
    }

    private static Map<String, ?> createJson(LimitsResult result) {
        Map<String, @Nullable Object> json = new LinkedHashMap<>();
        json.put("class", result.name());
        json.put("epsilon", result.epsilon());
        json.put("headline", result.headline());
        json.put("lower_bound", result.lowerBound());
        json.put("lower_bound_loss", PointLoss.SQUARED);
        json.put("capped", result.bound().best().capped());
        json.put("certified", result.bound().certified());
        json.put("routes", result.bound().routes());
        json.put("hypotheses", result.hypothesisCount());
        json.put("hypotheses_sampled", result.hypothesesSampled());
        json.put("points", result.points());
        json.put("enumerated", result.enumerated());
        json.put("rank", result.rank());
        json.put("rank_relation", result.rankRelation());
        json.put("loss", result.loss());
        json.put("draws", result.draws());
        json.put("seed", result.seed());
        json.put("dimension", result.dimension());
        json.put("norm", result.norm());
        json.put("learning_curve", result.learningCurve());
        json.put("samples_from_dimension_scaling_law", result.computeSampleSizeFromDimension());
        json.put("samples_from_norm", result.computeSampleSizeFromNorm());
        json.put("sq_witness", result.bound().sq());
        json.put("min_ev_witness", result.bound().minEv());
        json.put("cover", result.cover());
        json.put("remarks", result.remarks());
        return json;
    }
}

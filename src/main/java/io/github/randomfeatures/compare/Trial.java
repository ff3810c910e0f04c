package io.github.randomfeatures.compare;

import io.github.randomfeatures.compare.Arm.Label;
import io.github.randomfeatures.compare.ArmResult.Footprint;
import io.github.randomfeatures.compare.ArmResult.LayerSeparation;
import io.github.randomfeatures.compare.TrialSchedule.Job;
import io.github.randomfeatures.compare.TrialSchedule.Purpose;
import io.github.randomfeatures.geometry.HardMargin;
import io.github.randomfeatures.geometry.Separation;
import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.internal.dl4j.NdArrays;
import io.github.randomfeatures.linalg.Matrix;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.ndarray.INDArray;

/**
 * The results that are retained from one fit.
 *
 * @param errors the error of each test row
 */
record Trial(
        Label label,
        Job job,
        double[] errors,
        double validationError,
        double fitSeconds,
        double predictSeconds,
        Footprint footprint,
        String setting,
        boolean cutShort,
        @Nullable TrainingHistory history,
        List<LayerSeparation> layers) {
    private static final int SEPARATION_ROWS = 300;
    private static final int MAX_LAYERS = 8;
    private static final Duration SEPARATION_TIMEOUT = Duration.ofSeconds(1);

    /** Evaluates {@code model} on the test rows, which no other method uses. */
    static Trial evaluateModel(Label label, Job job, TrialModel model, double fitSeconds, boolean cutShort) {
        RowView test = job.split().test();
        TimeBudget timer = TimeBudget.startTimer(0);
        double[][] outputs = model.predict().apply(test);
        double predictSeconds = timer.getElapsedSeconds();
        Checks.require(
                ValidationScore.compute(test, outputs).isBetterThan(ValidationScore.WORST),
                "the predictions on the test rows are not finite");
        FeatureExtractor features = model.features();
        boolean measuresSeparation =
                job.purpose() == Purpose.FIRST_SEED && !test.getEncoding().isRegression();
        return new Trial(
                label,
                job,
                test.computeErrors(outputs),
                model.validation().error(),
                fitSeconds,
                predictSeconds,
                model.footprint(),
                model.setting(),
                cutShort,
                model.history(),
                features != null && measuresSeparation
                        ? measureSeparation(features, job.split().train().sliceRows(0, SEPARATION_ROWS))
                        : List.of());
    }

    private static List<LayerSeparation> measureSeparation(FeatureExtractor features, RowView sample) {
        int[] classes = sample.getClassIndices();
        HardMargin solver = HardMargin.defaults()
                .tolerance(0.02)
                .budget(SEPARATION_TIMEOUT.dividedBy(
                        Arrays.stream(classes).distinct().count()));
        Map<String, INDArray> layers = features.computeLayerActivations(sample);
        return layers.entrySet().stream()
                .skip(Math.max(0, layers.size() - MAX_LAYERS))
                .map(layer -> {
                    Matrix rows = NdArrays.asMatrix(layer.getValue());
                    Separation separation = Separation.measure(layer.getValue(), classes, solver);
                    double radius = separation.centroidRadius();
                    return new LayerSeparation(
                            layer.getKey(),
                            rows.getRowCount(),
                            rows.getColumnCount(),
                            radius == 0 ? 0 : separation.delta() / radius,
                            separation.relativeMarginLower(),
                            separation.verdict());
                })
                .toList();
    }
}

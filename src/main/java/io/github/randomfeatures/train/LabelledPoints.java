package io.github.randomfeatures.train;

import io.github.randomfeatures.data.DenseInputs;
import io.github.randomfeatures.data.Labels;
import io.github.randomfeatures.data.SeriesLayout;
import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.internal.dl4j.NdArrays;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.random.RandomStream;
import java.util.Arrays;
import java.util.function.IntPredicate;
import java.util.function.IntUnaryOperator;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.deeplearning4j.nn.conf.RNNFormat;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.dataset.api.MultiDataSet;

/**
 * The points whose separation a listener measures. With one label for each example, each example is a point. With labels
 * over time, as under {@code RnnOutputLayer}, each time step that the masks retain is a point.
 */
final class LabelledPoints {
    /** The step of a point that is a whole example. */
    private static final int NO_STEP = -1;

    private final int[] examples;
    private final int[] steps;
    private final int[] classes;
    /** The number of time steps of the labels, or 0 if they have none. */
    private final int stepCount;

    private final boolean isTimeMajor;

    private LabelledPoints(int[] examples, int[] steps, int[] classes, int stepCount, boolean isTimeMajor) {
        this.examples = examples;
        this.steps = steps;
        this.classes = classes;
        this.stepCount = stepCount;
        this.isTimeMajor = isTimeMajor;
    }

    static LabelledPoints find(DataSet data) {
        Checks.require(data.getFeatures() != null && data.getLabels() != null, "the data needs features and labels");
        return find(data.toMultiDataSet());
    }

    /** Uses the first labels, and for labels over time their mask, or else the mask of the first features. */
    static LabelledPoints find(MultiDataSet data) {
        Checks.require(
                data.numFeatureArrays() > 0 && data.numLabelsArrays() > 0, "the probe needs features and labels");
        INDArray labels = data.getLabels(0);
        for (INDArray input : data.getFeatures()) {
            Checks.require(
                    input.size(0) == labels.size(0),
                    "there are %d rows of features but %d labels",
                    input.size(0),
                    labels.size(0));
        }
        if (labels.rank() != 3) {
            int[] classes = Labels.classes(labels);
            return new LabelledPoints(
                    IntStream.range(0, classes.length).toArray(),
                    IntStream.generate(() -> NO_STEP).limit(classes.length).toArray(),
                    classes,
                    0,
                    false);
        }
        INDArray mask = data.getLabelsMaskArray(0) != null ? data.getLabelsMaskArray(0) : data.getFeaturesMaskArray(0);
        boolean isTimeMajor = isTimeMajor(labels, data.getFeatures(0), mask);
        int stepCount = (int) labels.size(isTimeMajor ? 1 : 2);
        Checks.require(
                mask == null || mask.length() == labels.size(0) * stepCount,
                "the mask needs one number for each example and time step");
        double[] retained = mask == null
                ? null
                : NdArrays.asMatrix(mask).reshape(1, (int) mask.length()).getRow(0);
        int[] points = IntStream.range(0, Math.toIntExact(labels.size(0) * stepCount))
                .filter(point -> retained == null || retained[point] != 0)
                .toArray();
        Checks.require(points.length > 0, "the mask retains no label");
        try (Matrix pointLabels = toStepRows(labels, isTimeMajor).selectRows(points)) {
            return new LabelledPoints(
                    Arrays.stream(points).map(point -> point / stepCount).toArray(),
                    Arrays.stream(points).map(point -> point % stepCount).toArray(),
                    Labels.getClassIndices(pointLabels),
                    stepCount,
                    isTimeMajor);
        }
    }

    /** A data set does not record its format, so it follows from the sizes or, if those fit both, from the one-hot axis. */
    private static boolean isTimeMajor(INDArray labels, INDArray features, @Nullable INDArray mask) {
        IntPredicate isTimeAxis = axis -> (mask == null || mask.size(1) == labels.size(axis))
                && (features.rank() != 3 || features.size(axis) == labels.size(axis));
        return isTimeAxis.test(1)
                && (!isTimeAxis.test(2) || labels.sum(1).maxNumber().doubleValue() > 1);
    }

    /** Returns one row for each example and step, in that order. */
    private static Matrix toStepRows(INDArray sequences, boolean isTimeMajor) {
        INDArray timeMajor = isTimeMajor ? sequences : sequences.permute(0, 2, 1);
        return NdArrays.asMatrix(timeMajor)
                .reshape(Math.toIntExact(timeMajor.size(0) * timeMajor.size(1)), (int) timeMajor.size(2));
    }

    int[] getClasses() {
        return classes;
    }

    /** Returns the indices of the examples that have a point, in ascending order. */
    int[] getExamples() {
        return Arrays.stream(examples).distinct().toArray();
    }

    /** Returns at most {@code maxCount} points, in their order, with every class in its proportion and at least once. */
    LabelledPoints sample(int maxCount) {
        int[] indices = Arrays.stream(RandomStream.of(0).nextStratifiedPermutation(classes))
                .limit(maxCount)
                .sorted()
                .toArray();
        UnaryOperator<int[]> select =
                values -> Arrays.stream(indices).map(index -> values[index]).toArray();
        return new LabelledPoints(
                select.apply(examples), select.apply(steps), select.apply(classes), stepCount, isTimeMajor);
    }

    /**
     * Returns a copy of the points in {@code activations}, one in each row.
     *
     * @param batchExamples the ascending indices of the examples that {@code activations} holds, each of which has a point
     * @param mask the batch's feature mask, or null
     * @param isInput whether the array is an input, whose step alone says little about the only label of a series
     */
    Matrix selectPoints(INDArray activations, int[] batchExamples, @Nullable INDArray mask, boolean isInput) {
        int[] points = IntStream.range(0, examples.length)
                .filter(point -> Arrays.binarySearch(batchExamples, examples[point]) >= 0)
                .toArray();
        IntUnaryOperator rowOf = point -> Arrays.binarySearch(batchExamples, examples[point]);
        boolean usesSteps = stepCount > 0 && !(isInput && getExamples().length == examples.length);
        if (usesSteps && activations.rank() == 3 && activations.size(isTimeMajor ? 1 : 2) == stepCount) {
            return toStepRows(activations, isTimeMajor)
                    .selectRows(Arrays.stream(points)
                            .map(point -> rowOf.applyAsInt(point) * stepCount + steps[point])
                            .toArray());
        } else if (usesSteps && activations.size(0) == (long) batchExamples.length * stepCount) {
            // A dense layer on sequences has one row for each step and example, in that order.
            return NdArrays.asMatrix(activations)
                    .selectRows(Arrays.stream(points)
                            .map(point -> steps[point] * batchExamples.length + rowOf.applyAsInt(point))
                            .toArray());
        }
        try (Matrix rows = flattenExamples(activations, batchExamples.length, mask, isInput)) {
            return rows.selectRows(Arrays.stream(points).map(rowOf).toArray());
        }
    }

    /** Sequences start at their first retained step and end in zeros, so that their padding does not count. */
    private Matrix flattenExamples(INDArray activations, int exampleCount, @Nullable INDArray mask, boolean isInput) {
        Matrix rows = NdArrays.asMatrix(activations);
        long maskLength = mask == null || mask.rank() != 2 ? -1 : mask.size(1);
        if (activations.rank() == 2 && maskLength > 1 && activations.size(0) == exampleCount * maskLength) {
            return flattenExamples(
                    activations.dup('c').reshape(maskLength, exampleCount, -1).permute(1, 2, 0),
                    exampleCount,
                    mask,
                    false);
        } else if (activations.rank() != 3
                || !(isInput || activations.size(1) == maskLength || activations.size(2) == maskLength)) {
            return rows.reshape(exampleCount, Math.toIntExact(activations.length() / exampleCount));
        }
        boolean hasTimeFirst = activations.size(1) == maskLength && (isTimeMajor || activations.size(2) != maskLength);
        SeriesLayout layout = new SeriesLayout(
                (int) activations.size(hasTimeFirst ? 2 : 1), hasTimeFirst ? RNNFormat.NWC : RNNFormat.NCW);
        return layout.toMaskedSequences(layout.toSeries(DenseInputs.wrap(activations, mask)))
                .rows();
    }
}

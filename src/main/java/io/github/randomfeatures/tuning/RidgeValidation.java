package io.github.randomfeatures.tuning;

import io.github.randomfeatures.data.Labels;
import io.github.randomfeatures.data.RowSource;
import io.github.randomfeatures.data.TargetEncoding;
import io.github.randomfeatures.linalg.FeatureMap;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.solver.LinearModel;
import io.github.randomfeatures.solver.Solution;
import io.github.randomfeatures.solver.Svm;
import io.github.randomfeatures.solver.internal.RidgePath;
import io.github.randomfeatures.solver.internal.Scores;
import io.github.randomfeatures.validation.Fold;
import java.util.Arrays;
import java.util.BitSet;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.nd4j.shade.guava.collect.Iterables;
import org.nd4j.shade.guava.primitives.Ints;

/**
 * Ridge regression on one fold, at any number of costs from a single Gram matrix. If the fold allows it, all of its
 * rows are fitted, and the validation rows get exact leave-group-out scores.
 */
public final class RidgeValidation implements AutoCloseable {
    /** Raw input columns may differ in size by orders of magnitude, so a linear model may need a far larger cost. */
    private static final double MAX_LINEAR_RELATIVE_COST = 1 << 26;

    /**
     * Added to a classifier's loss: once nearly every row is correct by a wide margin, a lower loss corrects no errors.
     */
    private static final double CLASSIFICATION_LOSS_FLOOR = 0.03;

    private final TuningSample sample;
    private final FeatureMap map;
    private final int[] fittedRows;
    private final int[] validationRows;
    private final RidgePath path;

    /** The features of the validation rows if they are not fitted, and null otherwise. */
    private final @Nullable Matrix heldOutFeatures;

    /** The solution at one cost. */
    public record Result(double cost, LinearModel model, ValidationScores validation) {}

    /** @param inputs returns the input of {@code map} for some sample rows, as a matrix that this class closes */
    public RidgeValidation(TuningSample sample, Fold fold, Function<int[], Matrix> inputs, FeatureMap map) {
        this.sample = sample;
        this.map = map;
        validationRows = fold.validationRows();
        boolean isHoldOut = fold.leaveOutGroupSizes().length == 0 && validationRows.length > 0;
        fittedRows = isHoldOut ? fold.trainingRows() : fold.getAllRows();
        try (Matrix fittedInputs = inputs.apply(fittedRows);
                Matrix heldOutInputs = isHoldOut ? inputs.apply(validationRows) : null) {
            path = RidgePath.create(
                    fittedInputs,
                    map,
                    sample.getTargets(fittedRows),
                    sample.getWeights(fittedRows),
                    fold.leaveOutGroupSizes());
            heldOutFeatures = heldOutInputs == null ? null : map.computeFeatures(heldOutInputs);
        }
    }

    /** Returns null if {@code cost} is too large for the precision of the Gram matrix. */
    public @Nullable Result solveAt(double cost) {
        RidgePath.Point point = path.solveAt(cost);
        if (point == null) {
            return null;
        }
        double[][] scores =
                heldOutFeatures == null ? point.validationScores() : Scores.compute(point.model(), heldOutFeatures);
        TargetEncoding encoding = new TargetEncoding(sample.getSchema());
        return new Result(
                cost,
                point.model(),
                new ValidationScores(
                        validationRows,
                        Arrays.stream(scores).map(encoding::toOutputScores).toArray(double[][]::new)));
    }

    /** @param initialCost null to derive it from the size of the features */
    public Result searchCost(@Nullable Double initialCost, boolean isLinear) {
        double squaredNorm = path.getMeanSquaredNorm();
        double unitCost = squaredNorm > 0 ? Math.scalb(1.0, -Math.getExponent(squaredNorm) - 1) : 1;
        double maxCost = (isLinear ? MAX_LINEAR_RELATIVE_COST : CostSearch.MAX_RELATIVE_COST) * unitCost;
        double lossFloor = sample.getSchema().isRegression() ? 0 : CLASSIFICATION_LOSS_FLOOR;
        return new CostSearch(initialCost != null ? initialCost : 4 * unitCost, maxCost, true)
                .selectBestFit(
                        this::solveAt,
                        result -> lossFloor
                                + Arrays.stream(sample.computeRowLosses(result.validation()))
                                        .average()
                                        .orElseThrow());
    }

    int getFittedRowCount() {
        return fittedRows.length;
    }

    double getMeanSquaredNorm() {
        return path.getMeanSquaredNorm();
    }

    /**
     * Adds all other rows of the sample to the Gram matrix, and returns the solution, or null as {@link #solveAt} does.
     */
    @Nullable
    LinearModel extendToSample(double cost) {
        BitSet otherRows = new BitSet();
        otherRows.set(0, sample.getRowCount());
        Arrays.stream(fittedRows).forEach(otherRows::clear);
        int[] rows = Ints.concat(fittedRows, otherRows.stream().toArray());
        try (Matrix inputs = sample.selectInputs(rows)) {
            return path.solveExtended(inputs, map, sample.getTargets(rows), sample.getWeights(rows), cost);
        }
    }

    /**
     * Solves on dense {@code rows}, which include all fitted rows, in a few passes that store no features. Returns null
     * if that would be slower than the general solver.
     */
    @Nullable
    Solution solveStreaming(RowSource rows, double cost, Svm svm) {
        TargetEncoding encoding = new TargetEncoding(sample.getSchema());
        double[] classWeights = sample.getClassWeights();
        Iterable<RidgePath.Batch> batches = Iterables.transform(rows, batch -> {
            Matrix inputs = batch.inputs().toMatrix(batch.inputs().getPrecision());
            double[][] targets = encoding.encodeProblems(batch.labels());
            int[] classIndices =
                    encoding.isRegression() ? new int[targets.length] : Labels.getClassIndices(batch.labels());
            return new RidgePath.Batch(inputs, row -> targets[row], row -> classWeights[classIndices[row]]);
        });
        return path.solveAll(batches, map, cost, svm);
    }

    @Override
    public void close() {
        path.close();
        if (heldOutFeatures != null) {
            heldOutFeatures.close();
        }
    }
}

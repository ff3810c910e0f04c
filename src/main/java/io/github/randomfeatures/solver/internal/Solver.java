package io.github.randomfeatures.solver.internal;

import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.MemoryBudget;
import io.github.randomfeatures.linalg.Precision;
import io.github.randomfeatures.solver.Loss;
import io.github.randomfeatures.solver.Solution;
import io.github.randomfeatures.solver.Svm;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Fits linear models to feature rows with the specified {@code settings}. */
public record Solver(Svm settings) {
    /**
     * Fits a copy of {@code features}.
     *
     * @param targets one column per problem, with values of ±1, or any finite values for the squared loss
     * @param rowWeights one weight per row, or null for unit weights
     */
    public Solution solve(Matrix features, Matrix targets, double @Nullable [] rowWeights) {
        try (LocalRows rows = copyToRows(features, targets, rowWeights)) {
            return solve(rows);
        }
    }

    /** Returns one solution per element of {@code costs}, with warm starts. Ascending costs are fastest. */
    public List<Solution> solvePath(Matrix features, Matrix targets, double @Nullable [] rowWeights, double[] costs) {
        try (LocalRows rows = copyToRows(features, targets, rowWeights);
                WarmStartSolver solver = new WarmStartSolver(rows, settings)) {
            return Arrays.stream(costs)
                    .mapToObj(cost -> solver.solve(settings.cost(cost)))
                    .toList();
        }
    }

    /** Fits local or distributed {@code rows}. Their features are centred in place, so they cannot be fitted again. */
    public Solution solve(FeatureRows rows) {
        try (WarmStartSolver solver = new WarmStartSolver(rows, settings)) {
            return solver.solve(settings);
        }
    }

    /**
     * Allocates storage for {@code rowCount} rows within the {@link Svm#memory(long)} limit.
     *
     * @throws io.github.randomfeatures.InvalidInputException if the solver state and buffers exceed the limit
     */
    public LocalRows allocateRows(int featureCount, int problemCount, Precision precision, long rowCount) {
        return new LocalRows(
                featureCount,
                problemCount,
                precision,
                rowCount,
                getAvailableBytes(),
                0,
                LocalRows.getDefaultSpillDirectory());
    }

    /** Returns the bytes that are currently available under the {@link Svm#memory(long)} limit. */
    public long getAvailableBytes() {
        return MemoryBudget.getAvailableBytes(settings.memory());
    }

    private LocalRows copyToRows(Matrix features, Matrix targets, double @Nullable [] weights) {
        int rowCount = features.getRowCount();
        Checks.require(
                targets.getRowCount() == rowCount && (weights == null || weights.length == rowCount),
                "there are %d rows of features, but %d of targets and %d weights",
                rowCount,
                targets.getRowCount(),
                weights == null ? rowCount : weights.length);
        double[][] y = targets.toArrays();
        boolean isRegression = settings.loss() == Loss.SQUARED;
        Checks.require(
                Arrays.stream(y)
                        .flatMapToDouble(Arrays::stream)
                        .allMatch(v -> isRegression ? Double.isFinite(v) : v * v == 1),
                isRegression ? "targets must be finite" : "targets must be -1 or +1");
        LocalRows rows =
                allocateRows(features.getColumnCount(), targets.getColumnCount(), features.getPrecision(), rowCount);
        rows.addRows(
                y,
                weights,
                (startIndex, out) -> out.assign(features.sliceRows(startIndex, startIndex + out.getRowCount())));
        return rows;
    }
}

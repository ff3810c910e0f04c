package io.github.randomfeatures.solver.internal;

import io.github.randomfeatures.linalg.MemoryBudget;
import io.github.randomfeatures.linalg.SparseRows;
import io.github.randomfeatures.solver.Solution;
import io.github.randomfeatures.solver.Svm;
import java.util.Arrays;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Computed features, which can be solved for one cost after another. Each solve starts from the previous solution. */
public final class SvmProblem implements AutoCloseable {
    private final FeatureRows rows;
    private final Svm settings;
    private final Runnable releaseRows;
    private final UnaryOperator<double[]> expandWeights;
    private @Nullable WarmStartSolver solver;

    /** @param releaseRows frees {@code rows}, which this problem owns and centres in place */
    public SvmProblem(FeatureRows rows, Svm settings, Runnable releaseRows) {
        this(rows, settings, releaseRows, UnaryOperator.identity());
    }

    private SvmProblem(FeatureRows rows, Svm settings, Runnable releaseRows, UnaryOperator<double[]> expandWeights) {
        this.rows = rows;
        this.settings = settings;
        this.releaseRows = releaseRows;
        this.expandWeights = expandWeights;
    }

    /** Returns a problem in DOUBLE whose time and memory are proportional to the entries of {@code features}. */
    public static SvmProblem createSparse(SparseRows features, double[][] targets, double[] rowWeights, Svm settings) {
        ColumnCompression compression = new ColumnCompression(features);
        boolean isCompressed =
                settings.start() == null && compression.getMaxColumnCount() < 0.75 * features.getColumnCount();
        MemoryBudget.require(
                (double) MemoryBudget.HEAP_OVERHEAD_FACTOR
                        * Double.BYTES
                        * features.getColumnCount()
                        * targets[0].length,
                "the weights of " + features.getColumnCount() + " features",
                "use fewer columns or classes");
        LocalRows rows = LocalRows.wrapSparse(
                isCompressed ? compression.compressRows() : features,
                targets,
                rowWeights,
                new Solver(settings).getAvailableBytes());
        return new SvmProblem(
                rows, settings, rows::close, isCompressed ? compression::expandWeights : UnaryOperator.identity());
    }

    /** Solves at the cost of the settings. */
    public Solution solve() {
        return solve(settings);
    }

    /** Solves at the cost or relative cost of {@code costSettings}, whose other values are ignored. */
    public Solution solve(Svm costSettings) {
        if (solver == null) {
            solver = new WarmStartSolver(rows, settings);
        }
        Solution solution = solver.solve(costSettings);
        Arrays.setAll(solution.weights(), problemIndex -> expandWeights.apply(solution.weights()[problemIndex]));
        return solution;
    }

    @Override
    public void close() {
        if (solver != null) {
            solver.close();
        }
        releaseRows.run();
    }
}

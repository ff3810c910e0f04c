package io.github.randomfeatures.linalg;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A fixed function from input rows to feature rows, used by layers, solvers and predictors.
 *
 * <p>Implementations are thread-safe. All matrices must have the precision for which the map was created. A call uses
 * all cores, unless the caller is a {@link Parallel} task.
 */
public interface FeatureMap {
    /** Returns the map that applies {@code maps} in order to rows of {@code inputCount} columns. */
    static FeatureMap compose(int inputCount, List<FeatureMap> maps) {
        return maps.stream().reduce(ChainedFeatureMap::new).orElseGet(() -> new IdentityFeatureMap(inputCount));
    }

    int getInputCount();

    int getOutputCount();

    /** Overwrites each row of {@code out} with the features of the same row of {@code in}. */
    void forward(Matrix in, Matrix out);

    /** Computes the features of sparse rows. The default implementation converts them to dense rows in chunks. */
    default void forward(SparseRows in, Matrix out) {
        ColumnFunction function = getColumnFunction();
        if (function != null) {
            in.mapColumns(function).writeTo(out);
            return;
        }
        Parallel.forEachChunk(in.getRowCount(), Math.max(1, (1 << 20) / getInputCount()), (startIndex, endIndex) -> {
            try (Matrix dense = Matrix.allocate(out.getPrecision(), endIndex - startIndex, getInputCount())) {
                in.sliceRows(startIndex, endIndex).writeTo(dense);
                forward(dense, out.sliceRows(startIndex, endIndex));
            }
        });
    }

    /**
     * Returns the equivalent element-wise function, or null if there is none. An element-wise map preserves sparsity.
     */
    default @Nullable ColumnFunction getColumnFunction() {
        return null;
    }

    /** Returns the features of {@code in} in a new matrix, which the caller must close. */
    default Matrix computeFeatures(Matrix in) {
        Matrix out = Matrix.allocate(in.getPrecision(), in.getRowCount(), getOutputCount());
        forward(in, out);
        return out;
    }

    /**
     * Overwrites {@code inGradient} with the gradient with respect to {@code in}, by backpropagating {@code
     * outGradient}.
     */
    void backward(Matrix in, Matrix outGradient, Matrix inGradient);

    /** Frees the map's native memory before the garbage collector would. Only the map's sole owner may call it. */
    default void release() {}

    /** Computes one output element from the input element in the same column. */
    @FunctionalInterface
    interface ColumnFunction {
        double apply(int column, double input);
    }
}

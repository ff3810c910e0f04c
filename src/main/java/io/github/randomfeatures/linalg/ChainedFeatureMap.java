package io.github.randomfeatures.linalg;

import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Applies {@code first} and then {@code second}, through a bounded buffer. Sparse rows stay sparse where possible. */
record ChainedFeatureMap(FeatureMap first, FeatureMap second) implements FeatureMap {
    private static final int BUFFER_ELEMENT_COUNT = 1 << 22;

    @Override
    public int getInputCount() {
        return first.getInputCount();
    }

    @Override
    public int getOutputCount() {
        return second.getOutputCount();
    }

    @Override
    public @Nullable ColumnFunction getColumnFunction() {
        ColumnFunction inner = first.getColumnFunction();
        ColumnFunction outer = second.getColumnFunction();
        return inner == null || outer == null ? null : (j, x) -> outer.apply(j, inner.apply(j, x));
    }

    @Override
    public void forward(Matrix in, Matrix out) {
        SparseRows sparse = first.getColumnFunction() == null ? null : SparseRows.tryCompress(in);
        if (sparse != null) {
            forward(sparse, out);
        } else {
            forwardInChunks(
                    out,
                    (startIndex, intermediate) -> first.forward(
                            in.sliceRows(startIndex, startIndex + intermediate.getRowCount()), intermediate));
        }
    }

    @Override
    public void forward(SparseRows in, Matrix out) {
        ColumnFunction inner = first.getColumnFunction();
        if (inner != null) {
            second.forward(in.mapColumns(inner), out);
        } else {
            forwardInChunks(
                    out,
                    (startIndex, intermediate) -> first.forward(
                            in.sliceRows(startIndex, startIndex + intermediate.getRowCount()), intermediate));
        }
    }

    /** @param firstStage fills a buffer with the first map's features, starting at the given row index */
    private void forwardInChunks(Matrix out, BiConsumer<Integer, Matrix> firstStage) {
        int chunkRowCount = Math.max(256, BUFFER_ELEMENT_COUNT / first.getOutputCount());
        try (Matrix buffer = Matrix.allocate(
                out.getPrecision(), Math.min(chunkRowCount, out.getRowCount()), first.getOutputCount())) {
            for (int startIndex = 0; startIndex < out.getRowCount(); startIndex += chunkRowCount) {
                int endIndex = Math.min(out.getRowCount(), startIndex + chunkRowCount);
                firstStage.accept(startIndex, buffer.sliceRows(0, endIndex - startIndex));
                second.forward(buffer.sliceRows(0, endIndex - startIndex), out.sliceRows(startIndex, endIndex));
            }
        }
    }

    @Override
    public void backward(Matrix in, Matrix outGradient, Matrix inGradient) {
        try (Matrix intermediate = first.computeFeatures(in);
                Matrix gradient = Matrix.allocate(in.getPrecision(), in.getRowCount(), first.getOutputCount())) {
            second.backward(intermediate, outGradient, gradient);
            first.backward(in, gradient, inGradient);
        }
    }
}

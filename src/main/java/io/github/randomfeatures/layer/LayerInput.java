package io.github.randomfeatures.layer;

import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Moments;
import java.util.List;

/** The training rows as a {@link FixedLayer} receives them, from which it fits its constants. All values are finite. */
public interface LayerInput {
    /** Returns the column means and variances of all training rows. */
    Moments computeMoments();

    /**
     * Returns the rows in dense blocks. Each iteration is one pass, and a block is valid only until the next one is
     * requested. A distributed backend returns a random sample of the rows.
     */
    Iterable<Matrix> getBlocks();

    /** Wraps rows that are already in memory, without copying them. */
    static LayerInput wrap(Matrix rows) {
        return new LayerInput() {
            @Override
            public Moments computeMoments() {
                return Moments.compute(rows.getColumnCount(), getBlocks());
            }

            @Override
            public Iterable<Matrix> getBlocks() {
                return List.of(rows);
            }
        };
    }
}

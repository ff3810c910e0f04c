package io.github.randomfeatures.geometry;

import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.linalg.Blas;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.MemoryBudget;
import io.github.randomfeatures.linalg.Parallel;
import io.github.randomfeatures.linalg.Vectors;
import io.github.randomfeatures.random.RandomStream;
import java.util.Arrays;
import java.util.function.ObjIntConsumer;

/**
 * Standard Gaussian directions g, and the projections of rows onto them. Direction i depends only on the seed and i.
 */
final class GaussianDirections implements AutoCloseable {
    private static final int TILE_ELEMENT_COUNT = 1 << 20;

    /** The minimum and maximum of ⟨g, x − centroid⟩ over a set of rows, for each direction g. */
    record ProjectionRange(double[] min, double[] max) {
        static ProjectionRange createEmpty(int drawCount) {
            return new ProjectionRange(
                    Vectors.createFilled(drawCount, Double.POSITIVE_INFINITY),
                    Vectors.createFilled(drawCount, Double.NEGATIVE_INFINITY));
        }

        void accumulate(double[] projections) {
            for (int k = 0; k < min.length; k++) {
                if (projections[k] < min[k]) {
                    min[k] = projections[k];
                }
                if (projections[k] > max[k]) {
                    max[k] = projections[k];
                }
            }
        }

        /** Returns the mean of the suprema along g and −g for each direction, which is invariant to translation. */
        double[] computeHalfWidths() {
            double[] halfWidths = new double[min.length];
            Arrays.setAll(halfWidths, k -> (max[k] - min[k]) / 2);
            return halfWidths;
        }

        Estimate estimateMeanWidth() {
            return Estimate.estimateMean(computeHalfWidths());
        }
    }

    private final CentredPointSet pointSet;
    private final Matrix vectors;

    GaussianDirections(CentredPointSet pointSet, int drawCount, long seed) {
        Checks.require(drawCount >= 2, "drawCount must be at least 2, but is %d", drawCount);
        MemoryBudget.require(
                (double) Double.BYTES * drawCount * (pointSet.getColumnCount() + 16.0),
                "the Gaussian directions",
                "reduce drawCount");
        this.pointSet = pointSet;
        vectors = Matrix.allocateDoubles(drawCount, pointSet.getColumnCount());
        pointSet.forEachChunk(drawCount, (startIndex, endIndex) -> {
            for (int k = startIndex; k < endIndex; k++) {
                vectors.writeRow(k, RandomStream.of(seed, k).fillGaussian(new double[pointSet.getColumnCount()]));
            }
        });
    }

    double[] getDirection(int drawIndex) {
        return vectors.getRow(drawIndex);
    }

    ProjectionRange computeProjectionRange(int[] rows) {
        ProjectionRange range = ProjectionRange.createEmpty(vectors.getRowCount());
        // Large partitions are faster, because updates of the minimum and maximum become rare.
        Parallel.forEachPartition(
                rows.length, rows.length / PairwiseDistances.BLOCK_ROW_COUNT, (startIndex, endIndex) -> {
                    ProjectionRange partitionRange = ProjectionRange.createEmpty(vectors.getRowCount());
                    projectRows(
                            rows, startIndex, endIndex, (projections, row) -> partitionRange.accumulate(projections));
                    synchronized (range) {
                        range.accumulate(partitionRange.min);
                        range.accumulate(partitionRange.max);
                    }
                });
        return range;
    }

    /** Returns ⟨g, x − centroid⟩, indexed by row x and then by direction g. */
    double[][] projectAllRows() {
        double byteCount = (double) Double.BYTES * pointSet.getRowCount() * vectors.getRowCount();
        MemoryBudget.require(
                byteCount,
                Runtime.getRuntime().maxMemory() / 2,
                "the projections",
                "use fewer rows, or reduce drawCount");
        double[][] projectionsByRow = new double[pointSet.getRowCount()][];
        Parallel.forEachChunk(projectionsByRow.length, PairwiseDistances.COLUMN_BLOCK_SIZE, (startIndex, endIndex) -> {
            projectRows(
                    pointSet.getRowIndices(),
                    startIndex,
                    endIndex,
                    (projections, row) -> projectionsByRow[row] = projections.clone());
        });
        return projectionsByRow;
    }

    private void projectRows(int[] rows, int startIndex, int endIndex, ObjIntConsumer<double[]> visitor) {
        int blockRowCount = Math.min(
                endIndex - startIndex,
                Math.max(1, Math.min(PairwiseDistances.BLOCK_ROW_COUNT, TILE_ELEMENT_COUNT / vectors.getRowCount())));
        double[] projections = new double[vectors.getRowCount()];
        try (Matrix tile = Matrix.allocateDoubles(blockRowCount, projections.length)) {
            for (int blockStart = startIndex; blockStart < endIndex; blockStart += blockRowCount) {
                int[] block = Arrays.copyOfRange(rows, blockStart, Math.min(endIndex, blockStart + blockRowCount));
                try (Matrix centred = pointSet.copyCentredRows(block)) {
                    Blas.multiplyTransposed(centred, vectors, tile.sliceRows(0, block.length));
                }
                for (int i = 0; i < block.length; i++) {
                    tile.readRow(i, projections);
                    visitor.accept(projections, block[i]);
                }
            }
        }
    }

    @Override
    public void close() {
        vectors.close();
    }
}

package io.github.randomfeatures.geometry;

import io.github.randomfeatures.Progress;
import io.github.randomfeatures.linalg.Blas;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Parallel;
import io.github.randomfeatures.linalg.Precision;
import io.github.randomfeatures.random.RandomStream;
import java.nio.ByteBuffer;
import java.nio.FloatBuffer;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BinaryOperator;

/**
 * Finds the {@link ClosestPair}. A {@link DistanceLowerBoundIndex} prunes most pairs, and the distances of the
 * remaining pairs are computed exactly. The search starts with the cheapest index, and switches to a tighter one if too
 * many pairs remain.
 */
final class ClosestPairSearch {
    private static final Comparator<ClosestPair> PAIR_ORDER = Comparator.comparingDouble(ClosestPair::distance)
            .thenComparingInt(ClosestPair::first)
            .thenComparingInt(ClosestPair::second);
    private static final int[] COMPONENT_COUNTS = {32, 128};
    /** With fewer rows per component, computing principal components costs more time than it saves. */
    private static final int MIN_ROWS_PER_COMPONENT = 64;
    /** One exact distance costs about as much as this many pairs in a matrix product over all columns. */
    private static final int PAIRS_PER_CHECK = 200;

    private final CentredPointSet pointSet;
    private final int[] classes;
    private final Progress progress;
    private final AtomicReference<ClosestPair> closestPair =
            new AtomicReference<>(new ClosestPair(Double.POSITIVE_INFINITY, 0, 0));

    ClosestPairSearch(CentredPointSet pointSet, int[] classes, Progress progress) {
        BinaryClassPartition.findPresentClasses(classes, pointSet.getRowCount());
        this.pointSet = pointSet;
        this.classes = classes;
        this.progress = progress;
    }

    ClosestPair findClosestPair() {
        int[] rows = findDistinctRows();
        if (getClosestPair().distance() == 0) {
            return getClosestPair();
        }
        for (int componentCount : COMPONENT_COUNTS) {
            if (2 * componentCount < pointSet.getColumnCount()
                    && rows.length >= MIN_ROWS_PER_COMPONENT * componentCount) {
                if (searchIndex(
                        DistanceLowerBoundIndex.createOnPrincipalComponents(pointSet, classes, rows, componentCount),
                        true)) {
                    return getClosestPair();
                }
            }
        }
        if (!searchIndex(DistanceLowerBoundIndex.createOnColumns(pointSet, classes, rows, Precision.FLOAT), true)) {
            searchIndex(DistanceLowerBoundIndex.createOnColumns(pointSet, classes, rows, Precision.DOUBLE), false);
        }
        return getClosestPair();
    }

    /**
     * Returns the row indices without duplicates, whose tied distances no index can prune. Duplicates are detected by
     * hashing a random projection. A duplicate that a hash collision hides affects only the running time.
     */
    private int[] findDistinctRows() {
        double[] direction = RandomStream.of(0).fillGaussian(new double[pointSet.getColumnCount()]);
        double[] projections = pointSet.projectRows(direction);
        CentredPointSet.Reader reader = pointSet.createReader();
        long[] byHash = new long[projections.length];
        Arrays.setAll(byHash, row -> (long) Double.hashCode(projections[row]) << 32 | row);
        Arrays.sort(byHash);
        boolean[] isDuplicate = new boolean[projections.length];
        int originalRow = (int) byHash[0];
        for (int i = 1; i < byHash.length; i++) {
            int row = (int) byHash[i];
            isDuplicate[row] = byHash[i] >> 32 == byHash[i - 1] >> 32 && reader.computeDistance(originalRow, row) == 0;
            if (!isDuplicate[row]) {
                originalRow = row;
            } else if (classes[originalRow] != classes[row]) {
                updateClosestPair(0, originalRow, row);
            }
        }
        return BinaryClassPartition.findRowIndices(isDuplicate, false);
    }

    /** Compares all candidate pairs of leaves and closes {@code index}. Returns false if the search was aborted. */
    private boolean searchIndex(DistanceLowerBoundIndex index, boolean mayAbort) {
        try (index) {
            List<KdTreeLeaf> leaves = index.getLeaves();
            // The initial distance bound is loose and causes many checks, so allow the cost of building a new index.
            double initialCheckCount = 2_000 + index.getRowCount() * (4 + 5e-5 * index.getRowCount());
            CheckBudget budget = new CheckBudget(mayAbort ? initialCheckCount : Double.POSITIVE_INFINITY);
            int taskCount = Math.min(leaves.size(), 64);
            int[] completedCount = {0};
            Parallel.forEach(taskCount, task -> {
                try (LeafComparator comparator = new LeafComparator(index, budget)) {
                    for (int a = task; a < leaves.size() && !budget.isExhausted; a += taskCount) {
                        KdTreeLeaf leaf = leaves.get(a);
                        index.forEachCandidateLeaf(
                                a,
                                () -> index.scaleDistance(getClosestPair().distance()),
                                other -> comparator.compareLeaves(leaf, other));
                    }
                }
                synchronized (completedCount) {
                    progress.update("closest pair", (double) ++completedCount[0] / taskCount);
                }
            });
            return !budget.isExhausted;
        }
    }

    private ClosestPair getClosestPair() {
        return Objects.requireNonNull(closestPair.get());
    }

    private void updateClosestPair(double distance, int row, int other) {
        if (distance <= getClosestPair().distance()) {
            ClosestPair pair = new ClosestPair(distance, Math.min(row, other), Math.max(row, other));
            closestPair.accumulateAndGet(pair, BinaryOperator.minBy(PAIR_ORDER));
        }
    }

    /** Detects when the exact distance checks of an index cost more than switching to a tighter index. */
    private static final class CheckBudget {
        private final double initialCheckCount;
        private final LongAdder pairCount = new LongAdder();
        private final LongAdder checkCount = new LongAdder();
        volatile boolean isExhausted;

        CheckBudget(double initialCheckCount) {
            this.initialCheckCount = initialCheckCount;
        }

        void recordWork(long newPairCount, long newCheckCount) {
            pairCount.add(newPairCount);
            checkCount.add(newCheckCount);
            if (checkCount.doubleValue() > initialCheckCount + pairCount.doubleValue() / (4 * PAIRS_PER_CHECK)) {
                isExhausted = true;
            }
        }
    }

    /** Compares pairs of leaves on one thread, reusing its buffers. */
    private final class LeafComparator implements AutoCloseable {
        private final DistanceLowerBoundIndex index;
        private final CheckBudget budget;
        private final CentredPointSet.Reader reader = pointSet.createReader();
        private final Matrix products;
        private final Matrix left;
        private final Matrix right;
        private final FloatBuffer productFloats;
        private final ByteBuffer leftBytes;
        private final ByteBuffer rightBytes;
        /** The score −d²/2 of each pair of rows in the current leaves, where d is a lower bound on their distance. */
        private final float[][] scores = new float[KdTreeLeaf.MAX_ROW_COUNT][KdTreeLeaf.MAX_ROW_COUNT];
        /** The maximum of each column of {@code scores}, which allows most columns to be skipped. */
        private final float[] maxScores = new float[KdTreeLeaf.MAX_ROW_COUNT];

        LeafComparator(DistanceLowerBoundIndex index, CheckBudget budget) {
            this.index = index;
            this.budget = budget;
            int maxRowCount = index.getMaxLeafRowCount();
            products = Matrix.allocate(index.getPrecision(), KdTreeLeaf.MAX_ROW_COUNT, KdTreeLeaf.MAX_ROW_COUNT);
            left = Matrix.allocate(index.getPrecision(), maxRowCount, index.getCoordinateCount());
            right = Matrix.allocate(index.getPrecision(), maxRowCount, index.getCoordinateCount());
            productFloats = products.asBytes().asFloatBuffer();
            leftBytes = left.asBytes();
            rightBytes = right.asBytes();
        }

        void compareLeaves(KdTreeLeaf a, KdTreeLeaf b) {
            double distance = index.scaleDistance(getClosestPair().distance());
            int[] indicesA = a.findRowsNear(b.box(), distance);
            int[] indicesB = indicesA.length == 0 ? indicesA : b.findRowsNear(a.box(), distance);
            if (indicesB.length > 0 && !budget.isExhausted) {
                compareLeaves(
                        a.rows().selectRows(indicesA, left, leftBytes),
                        b.rows().selectRows(indicesB, right, rightBytes));
            }
        }

        private void compareLeaves(KdTreeLeaf.Rows a, KdTreeLeaf.Rows b) {
            Matrix productTile = products.reshape(a.indices().length, b.indices().length);
            Blas.multiplyTransposed(a.coordinates(), b.coordinates(), productTile);
            Arrays.fill(maxScores, Float.NEGATIVE_INFINITY);
            if (productTile.getPrecision() == Precision.FLOAT) {
                computeFloatScores(a.halfSquaredNorms(), b.halfSquaredNorms());
            } else {
                computeDoubleScores(productTile, a.halfSquaredNorms(), b.halfSquaredNorms());
            }
            budget.recordWork(
                    (long) productTile.getRowCount() * productTile.getColumnCount(),
                    checkCandidatePairs(a.indices(), b.indices()));
        }

        /** Computes the exact distance of each pair that may be closest, and returns the number of such pairs. */
        private int checkCandidatePairs(int[] rows, int[] otherRows) {
            int checkCount = 0;
            double threshold = computeScoreThreshold();
            for (int j = 0; j < otherRows.length; j++) {
                for (int i = 0; i < rows.length && maxScores[j] >= threshold; i++) {
                    if (scores[i][j] >= threshold && classes[rows[i]] != classes[otherRows[j]]) {
                        checkCount++;
                        updateClosestPair(reader.computeDistance(rows[i], otherRows[j]), rows[i], otherRows[j]);
                        threshold = computeScoreThreshold();
                    }
                }
            }
            return checkCount;
        }

        /** Returns the score of the current closest pair, minus the float rounding error. */
        private double computeScoreThreshold() {
            double distance = index.scaleDistance(getClosestPair().distance());
            return -distance * distance / 2 * (1 + Math.ulp(1f)) - Float.MIN_VALUE;
        }

        private void computeFloatScores(double[] rowHalfNorms, double[] columnHalfNorms) {
            float[] floatHalfNorms = new float[columnHalfNorms.length];
            for (int j = 0; j < floatHalfNorms.length; j++) {
                floatHalfNorms[j] = (float) columnHalfNorms[j];
            }
            for (int i = 0; i < rowHalfNorms.length; i++) {
                productFloats.get(i * floatHalfNorms.length, scores[i], 0, floatHalfNorms.length);
                subtractNorms(scores[i], (float) rowHalfNorms[i], floatHalfNorms, maxScores);
            }
        }

        /** This method is short and uses only floats, so that the JIT compiler vectorises it. */
        private static void subtractNorms(
                float[] products, float rowHalfNorm, float[] columnHalfNorms, float[] maxScores) {
            for (int j = 0; j < columnHalfNorms.length; j++) {
                products[j] -= rowHalfNorm + columnHalfNorms[j];
                maxScores[j] = Math.max(maxScores[j], products[j]);
            }
        }

        private void computeDoubleScores(Matrix productTile, double[] rowHalfNorms, double[] columnHalfNorms) {
            double[] productRow = new double[columnHalfNorms.length];
            for (int i = 0; i < rowHalfNorms.length; i++) {
                productTile.readRow(i, productRow);
                for (int j = 0; j < productRow.length; j++) {
                    scores[i][j] = (float) (productRow[j] - (rowHalfNorms[i] + columnHalfNorms[j]));
                    maxScores[j] = Math.max(maxScores[j], scores[i][j]);
                }
            }
        }

        @Override
        public void close() {
            products.close();
            left.close();
            right.close();
        }
    }
}

package io.github.randomfeatures.geometry;

import io.github.randomfeatures.linalg.Blas;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.MemoryBudget;
import io.github.randomfeatures.linalg.Parallel;
import io.github.randomfeatures.linalg.Precision;
import io.github.randomfeatures.linalg.Vectors;
import io.github.randomfeatures.random.RandomStream;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.DoubleSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Stores rows in the leaves of a {@link KdTree}, in coordinates whose distances are lower bounds on the true distances
 * even after rounding. The coordinates are the centred columns or their projections onto orthonormal directions,
 * multiplied by {@code scale}.
 */
final class DistanceLowerBoundIndex implements AutoCloseable {
    /** The tree and the bounding boxes use at most this many coordinates, those with the largest ranges. */
    private static final int MAX_AXIS_COUNT = 16;

    private static final int SAMPLE_ROW_COUNT = 1024;

    /** The scaled projection of each row onto an orthonormal basis, and the squared norm of each scaled row. */
    private record Projection(Matrix coordinates, double[] squaredNorms) {}

    private final CentredPointSet pointSet;
    private final int[] classes;
    /** Null if the coordinates are the columns. It is read only during construction. */
    private final @Nullable Projection projection;

    private final Precision precision;
    private final double scale;
    private final int rowCount;
    private final int coordinateCount;
    private final int[] axes;
    private final List<KdTreeLeaf> leaves;
    /** The bounding boxes of a balanced binary tree over {@code leaves}, in pre-order. */
    private final BoundingBox[] boxes;

    private DistanceLowerBoundIndex(
            CentredPointSet pointSet, int[] classes, int[] rows, @Nullable Projection projection, Precision precision) {
        this.pointSet = pointSet;
        this.classes = classes;
        this.projection = projection;
        this.precision = precision;
        rowCount = rows.length;
        scale = computeScale(pointSet);
        coordinateCount = projection == null ? pointSet.getColumnCount() : projection.coordinates.getColumnCount();
        double byteCount = (double) rowCount * coordinateCount * precision.getByteCount();
        if (byteCount > 1e8) {
            MemoryBudget.require(byteCount, "the search for the closest pair", "use fewer rows or columns");
        }
        // Principal components are already sorted by decreasing variance, so their keys are all 0.
        double[] negatedRanges =
                projection == null ? Vectors.scale(-scale, pointSet.getColumnRanges()) : new double[coordinateCount];
        axes = IndexSorter.selectSmallest(
                negatedRanges, hasManyPairs(rows, classes) ? MAX_AXIS_COUNT : 0, Double.POSITIVE_INFINITY);
        List<int[]> rowsByLeaf = KdTree.partitionIntoLeaves(
                rows, getMaxLeafRowCount(), classes, axes.length > 0 ? computeAxisCoordinates(rows) : new float[0][]);
        leaves = Parallel.map(rowsByLeaf.size(), i -> createLeaf(rowsByLeaf.get(i)));
        boxes = new BoundingBox[2 * leaves.size() - 1];
        buildBoxes(0, 0, leaves.size());
    }

    /** Returns whether enough rows are outside the largest class for a tree to be faster than comparing all pairs. */
    private static boolean hasManyPairs(int[] rows, int[] classes) {
        int[] classSizes = new int[Arrays.stream(classes).max().orElseThrow() + 1];
        Arrays.stream(rows).forEach(row -> classSizes[classes[row]]++);
        return rows.length - Arrays.stream(classSizes).max().orElseThrow() > 4 * KdTreeLeaf.MAX_ROW_COUNT;
    }

    private BoundingBox buildBoxes(int nodeIndex, int startIndex, int endIndex) {
        int middleIndex = (startIndex + endIndex) / 2;
        boxes[nodeIndex] = endIndex - startIndex == 1
                ? leaves.get(startIndex).box()
                : buildBoxes(nodeIndex + 1, startIndex, middleIndex)
                        .computeUnion(buildBoxes(nodeIndex + 2 * (middleIndex - startIndex), middleIndex, endIndex));
        return boxes[nodeIndex];
    }

    /**
     * Visits each leaf at {@code leafIndex} or later that may contain a row within {@code maxDistance} of that leaf.
     * The value of {@code maxDistance} may decrease during the traversal.
     */
    void forEachCandidateLeaf(int leafIndex, DoubleSupplier maxDistance, Consumer<KdTreeLeaf> visitor) {
        visitSubtree(0, 0, leaves.size(), leafIndex, maxDistance, visitor);
    }

    private void visitSubtree(
            int nodeIndex,
            int startIndex,
            int endIndex,
            int leafIndex,
            DoubleSupplier maxDistance,
            Consumer<KdTreeLeaf> visitor) {
        if (endIndex <= leafIndex
                || !leaves.get(leafIndex).box().mayContainPair(boxes[nodeIndex], maxDistance.getAsDouble())) {
            return;
        }
        if (endIndex - startIndex == 1) {
            visitor.accept(leaves.get(startIndex));
        } else {
            int middleIndex = (startIndex + endIndex) / 2;
            visitSubtree(nodeIndex + 1, startIndex, middleIndex, leafIndex, maxDistance, visitor);
            visitSubtree(
                    nodeIndex + 2 * (middleIndex - startIndex), middleIndex, endIndex, leafIndex, maxDistance, visitor);
        }
    }

    /** Creates an index whose coordinates are all columns. */
    static DistanceLowerBoundIndex createOnColumns(
            CentredPointSet pointSet, int[] classes, int[] rows, Precision precision) {
        return new DistanceLowerBoundIndex(pointSet, classes, rows, null, precision);
    }

    /** Creates an index on approximate principal components, which give tight bounds if the columns are correlated. */
    static DistanceLowerBoundIndex createOnPrincipalComponents(
            CentredPointSet pointSet, int[] classes, int[] rows, int componentCount) {
        RandomStream random = RandomStream.of(0);
        int[] sampleRows = new int[SAMPLE_ROW_COUNT];
        Arrays.setAll(sampleRows, i -> rows[random.nextInt(rows.length)]);
        try (Matrix sample = pointSet.copyCentredRows(sampleRows);
                Matrix scores = Matrix.allocateDoubles(componentCount, SAMPLE_ROW_COUNT);
                Matrix basis = sample.sliceRows(0, componentCount).copy(Precision.DOUBLE)) {
            for (int iteration = 0; iteration < 2; iteration++) {
                Blas.multiplyTransposed(basis, sample, scores);
                Blas.gemm(
                        1 / Vectors.dot(pointSet.getColumnRanges(), pointSet.getColumnRanges()),
                        scores,
                        false,
                        sample,
                        false,
                        0,
                        basis);
                orthonormaliseRows(basis);
            }
            try (Matrix coordinates = Matrix.allocateDoubles(pointSet.getRowCount(), componentCount)) {
                return new DistanceLowerBoundIndex(
                        pointSet, classes, rows, projectRows(pointSet, basis, coordinates), Precision.FLOAT);
            }
        }
    }

    private static Projection projectRows(CentredPointSet pointSet, Matrix basis, Matrix coordinates) {
        double scale = computeScale(pointSet);
        double[] squaredNorms = new double[pointSet.getRowCount()];
        Parallel.forEachChunk(pointSet.getRowCount(), KdTreeLeaf.MAX_ROW_COUNT, (startIndex, endIndex) -> {
            try (Matrix centred =
                    pointSet.copyCentredRows(Arrays.copyOfRange(pointSet.getRowIndices(), startIndex, endIndex))) {
                Blas.gemm(scale, centred, false, basis, true, 0, coordinates.sliceRows(startIndex, endIndex));
                for (int i = 0; i < centred.getRowCount(); i++) {
                    squaredNorms[startIndex + i] = Blas.dot(centred, i, centred, i) * scale * scale;
                }
            }
        });
        return new Projection(coordinates, squaredNorms);
    }

    /** Returns the factor that maps every centred row into the unit ball, which prevents float overflow. */
    private static double computeScale(CentredPointSet pointSet) {
        return 1 / Vectors.norm(pointSet.getColumnRanges());
    }

    int getRowCount() {
        return rowCount;
    }

    Precision getPrecision() {
        return precision;
    }

    int getCoordinateCount() {
        return coordinateCount;
    }

    /** Returns {@link KdTreeLeaf#MAX_ROW_COUNT}, reduced if a leaf would exceed the capacity of a byte buffer. */
    int getMaxLeafRowCount() {
        return Math.min(KdTreeLeaf.MAX_ROW_COUNT, Integer.MAX_VALUE / precision.getByteCount() / coordinateCount);
    }

    List<KdTreeLeaf> getLeaves() {
        return leaves;
    }

    /** Converts {@code distance} to the units of this index, rounding up. */
    double scaleDistance(double distance) {
        return distance * scale * (1 + 1e-9);
    }

    @Override
    public void close() {
        leaves.forEach(leaf -> leaf.rows().coordinates().close());
    }

    /** Applies Gram–Schmidt twice. A linearly dependent row becomes 0, which loosens the bound but keeps it valid. */
    private static void orthonormaliseRows(Matrix basis) {
        for (int i = 0; i < basis.getRowCount(); i++) {
            double initialNorm = Math.sqrt(Blas.dot(basis, i, basis, i));
            for (int j = 0; j < 2 * i; j++) {
                Blas.axpy(-Blas.dot(basis, i, basis, j % i), basis, j % i, basis, i);
            }
            double residualNorm = Math.sqrt(Blas.dot(basis, i, basis, i));
            Blas.scale(residualNorm > 1e-10 * initialNorm ? 1 / residualNorm : 0, basis.sliceRows(i, i + 1));
        }
    }

    /** Returns the coordinates of {@code rows}, indexed by axis and then by row index in {@code pointSet}. */
    private float[][] computeAxisCoordinates(int[] rows) {
        float[][] axisCoordinates = new float[axes.length][pointSet.getRowCount()];
        Parallel.forEachChunk(rows.length, KdTreeLeaf.MAX_ROW_COUNT, (startIndex, endIndex) -> {
            int[] chunk = Arrays.copyOfRange(rows, startIndex, endIndex);
            visitRows(chunk, (i, coordinates, squaredNorm) -> {
                for (int a = 0; a < axes.length; a++) {
                    axisCoordinates[a][chunk[i]] = (float) coordinates[axes[a]];
                }
            });
        });
        return axisCoordinates;
    }

    private KdTreeLeaf createLeaf(int[] rows) {
        boolean isFloat = precision == Precision.FLOAT;
        double epsilon = isFloat ? Math.ulp(1f) : Math.ulp(1.0);
        double underflow = isFloat ? Float.MIN_NORMAL : Double.MIN_NORMAL;
        Matrix leafCoordinates = Matrix.allocate(precision, rows.length, coordinateCount);
        double[] halfSquaredNorms = new double[rows.length];
        float[][] axisCoordinates = new float[axes.length][rows.length];
        double[] low = Vectors.createFilled(axes.length, Double.POSITIVE_INFINITY);
        double[] high = Vectors.createFilled(axes.length, Double.NEGATIVE_INFINITY);
        visitRows(rows, (i, coordinates, squaredNorm) -> {
            leafCoordinates.writeRow(i, coordinates);
            double roundingError = (coordinateCount + 16) * (epsilon * squaredNorm + underflow);
            halfSquaredNorms[i] = (Vectors.dot(coordinates, coordinates) - roundingError) / 2;
            double padding = 4 * epsilon * Math.sqrt(squaredNorm);
            for (int a = 0; a < axes.length; a++) {
                axisCoordinates[a][i] = (float) coordinates[axes[a]];
                low[a] = Math.min(low[a], coordinates[axes[a]] - padding);
                high[a] = Math.max(high[a], coordinates[axes[a]] + padding);
            }
        });
        boolean isSingleClass = Arrays.stream(rows).allMatch(row -> classes[row] == classes[rows[0]]);
        return new KdTreeLeaf(
                new KdTreeLeaf.Rows(rows, leafCoordinates, halfSquaredNorms),
                axisCoordinates,
                new BoundingBox(isSingleClass ? classes[rows[0]] : -1, low, high));
    }

    private interface RowVisitor {
        /** @param squaredNorm the squared norm of the centred and scaled row, over all columns */
        void visitRow(int i, double[] coordinates, double squaredNorm);
    }

    private void visitRows(int[] rows, RowVisitor visitor) {
        CentredPointSet.Reader reader = pointSet.createReader();
        for (int i = 0; i < rows.length; i++) {
            if (projection == null) {
                double[] coordinates = reader.readCentredRow(rows[i]);
                for (int j = 0; j < coordinates.length; j++) {
                    coordinates[j] *= scale;
                }
                visitor.visitRow(i, coordinates, Vectors.dot(coordinates, coordinates));
            } else {
                visitor.visitRow(i, projection.coordinates.getRow(rows[i]), projection.squaredNorms[rows[i]]);
            }
        }
    }
}

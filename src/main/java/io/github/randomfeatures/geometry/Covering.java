package io.github.randomfeatures.geometry;

import io.github.randomfeatures.internal.Checks;
import java.util.Arrays;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import org.nd4j.linalg.api.ndarray.INDArray;

/**
 * Certified bounds on the covering number, the minimum number of balls of radius {@code radius} that cover the rows
 * (Dirksen et al., eq. 8).
 *
 * @param centres the indices of rows whose balls cover all rows
 * @param packing the indices of rows that are more than twice {@code radius} apart, so that no ball contains two of
 *     them
 */
public record Covering(double radius, int[] centres, int[] packing) {
    /** Selects, in order, each row that no previous centre covers. The cost is rows × centres × columns operations. */
    public static Covering greedy(INDArray points, double radius) {
        Checks.requireNonNegative("radius", radius);
        CentredPointSet pointSet = new CentredPointSet(points);
        // The padding is twice the distance error, so two rows exactly 2r apart never both enter the packing.
        double packingDistance = 2 * radius * (1 + 2 * PairwiseDistances.MAX_RELATIVE_ERROR);
        int[] packing = selectCentres(pointSet, pointSet.getRowIndices(), row -> packingDistance);
        // If every ball of twice the radius contains one row, so does every ball of the radius.
        boolean isEveryRowPacked = packing.length == pointSet.getRowCount();
        return new Covering(
                radius,
                isEveryRowPacked ? packing.clone() : selectCentres(pointSet, pointSet.getRowIndices(), row -> radius),
                packing);
    }

    public int lowerBound() {
        return packing.length;
    }

    public int getUpperBound() {
        return centres.length;
    }

    /** Returns each row of {@code order} that is outside the balls of all previously selected centres. */
    static int[] selectCentres(CentredPointSet pointSet, int[] order, IntToDoubleFunction radiusByRow) {
        return selectCentres(
                pointSet, order, radiusByRow, PairwiseDistances.COLUMN_BLOCK_SIZE, new boolean[pointSet.getRowCount()]);
    }

    /** Selects centres among {@code batchSize} rows at a time, and then removes the remaining rows that they cover. */
    private static int[] selectCentres(
            CentredPointSet pointSet,
            int[] order,
            IntToDoubleFunction radiusByRow,
            int batchSize,
            boolean[] isCovered) {
        IntStream.Builder centres = IntStream.builder();
        for (int[] uncoveredRows = order; uncoveredRows.length > 0; ) {
            int[] batch = Arrays.copyOf(uncoveredRows, Math.min(uncoveredRows.length, batchSize));
            int[] newCentres = batchSize > PairwiseDistances.BLOCK_ROW_COUNT
                    ? selectCentres(pointSet, batch, radiusByRow, PairwiseDistances.BLOCK_ROW_COUNT, isCovered)
                    : selectCentresInBlock(pointSet, batch, radiusByRow, isCovered);
            Arrays.stream(newCentres).forEach(centres);
            int[] remainingRows = Arrays.copyOfRange(uncoveredRows, batch.length, uncoveredRows.length);
            double[] radii = Arrays.stream(newCentres).mapToDouble(radiusByRow).toArray();
            double maxSquaredDistance = PairwiseDistances.computeSquaredRadiusBound(
                    Arrays.stream(radii).max().orElseThrow());
            PairwiseDistances.forEachRow(
                    pointSet, remainingRows, newCentres, (row, otherRows, squaredDistances, minSquaredDistance) -> {
                        for (int j = 0;
                                j < otherRows.length && minSquaredDistance <= maxSquaredDistance && !isCovered[row];
                                j++) {
                            isCovered[row] = squaredDistances[j] <= maxSquaredDistance
                                    && PairwiseDistances.isInBall(
                                            pointSet, row, otherRows[j], squaredDistances[j], radii[j]);
                        }
                    });
            uncoveredRows =
                    Arrays.stream(remainingRows).filter(row -> !isCovered[row]).toArray();
        }
        return centres.build().toArray();
    }

    private static int[] selectCentresInBlock(
            CentredPointSet pointSet, int[] block, IntToDoubleFunction radiusByRow, boolean[] isCovered) {
        PairwiseDistances.forEachRow(pointSet, block, block, (row, otherRows, squaredDistances, minSquaredDistance) -> {
            double radius = radiusByRow.applyAsDouble(row);
            // All previous rows have been processed, so this row is a centre unless isCovered[row] is set.
            for (int j = otherRows.length - 1; otherRows[j] != row && !isCovered[row]; j--) {
                isCovered[otherRows[j]] |=
                        PairwiseDistances.isInBall(pointSet, otherRows[j], row, squaredDistances[j], radius);
            }
        });
        return Arrays.stream(block).filter(row -> !isCovered[row]).toArray();
    }
}

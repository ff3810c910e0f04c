package io.github.randomfeatures.geometry;

import io.github.randomfeatures.linalg.Parallel;
import io.github.randomfeatures.linalg.Vectors;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Computes the supremum of ⟨g, u⟩ for each direction g and its opposite, over the unit vectors u from a start row to an
 * end row.
 *
 * <p>A pair can increase a supremum only if the difference of its projections exceeds a threshold. The start rows are
 * therefore sorted along each direction, and most pairs are skipped.
 */
final class NormalisedDifferences {
    /** Pairs closer than this fraction of the radius are ignored, because rounding error dominates their direction. */
    private static final double MIN_RELATIVE_DISTANCE = 1e-12;

    private final CentredPointSet pointSet;
    private final double[][] projections;
    private final int drawCount;
    private final double minValidSquaredDistance;
    /** Entry 2k is the supremum along direction k, and entry 2k + 1 is the supremum along its opposite. */
    private final double[] suprema;

    /** The indices within a block of rows, sorted by their projections onto one direction, and those projections. */
    private record SortedProjections(int[] indices, double[] projections) {}

    NormalisedDifferences(CentredPointSet pointSet, GaussianDirections directions) {
        this.pointSet = pointSet;
        projections = directions.projectAllRows();
        drawCount = projections[0].length;
        minValidSquaredDistance = Math.pow(MIN_RELATIVE_DISTANCE * pointSet.computeRadiusAboutCentroid(), 2);
        suprema = Vectors.createFilled(2 * drawCount, Double.NEGATIVE_INFINITY);
    }

    Estimate estimateMeanWidth(int[] endRows, int[] startRows) {
        for (int blockStart = 0; blockStart < startRows.length; blockStart += PairwiseDistances.COLUMN_BLOCK_SIZE) {
            int[] block = Arrays.copyOfRange(
                    startRows,
                    blockStart,
                    Math.min(startRows.length, blockStart + PairwiseDistances.COLUMN_BLOCK_SIZE));
            List<SortedProjections> sortedByDirection = Parallel.map(drawCount, k -> sortProjections(block, k));
            PairwiseDistances.forEachRow(
                    pointSet,
                    endRows,
                    block,
                    (endRow, unusedRows, squaredDistances, minSquaredDistance) ->
                            updateSuprema(endRow, sortedByDirection, squaredDistances));
        }
        double[] halfWidths = new double[drawCount];
        Arrays.setAll(halfWidths, k -> (suprema[2 * k] + suprema[2 * k + 1]) / 2);
        return Double.isFinite(halfWidths[0]) ? Estimate.estimateMean(halfWidths) : Estimate.exact(0);
    }

    private SortedProjections sortProjections(int[] block, int drawIndex) {
        double[] blockProjections = Arrays.stream(block)
                .mapToDouble(row -> projections[row][drawIndex])
                .toArray();
        int[] indices = IntStream.range(0, block.length)
                .boxed()
                .sorted(Comparator.comparingDouble(index -> blockProjections[index]))
                .mapToInt(index -> index)
                .toArray();
        return new SortedProjections(
                indices,
                Arrays.stream(indices)
                        .mapToDouble(sortedIndex -> blockProjections[sortedIndex])
                        .toArray());
    }

    private void updateSuprema(int endRow, List<SortedProjections> sortedByDirection, double[] squaredDistances) {
        double minSquaredDistance = Double.POSITIVE_INFINITY;
        double maxSquaredDistance = 0;
        for (double squaredDistance : squaredDistances) {
            if (squaredDistance < minSquaredDistance && squaredDistance > minValidSquaredDistance) {
                minSquaredDistance = squaredDistance;
            }
            if (squaredDistance > maxSquaredDistance) {
                maxSquaredDistance = squaredDistance;
            }
        }
        double[] localSuprema;
        synchronized (suprema) {
            localSuprema = suprema.clone();
        }
        for (int k = 0; k < localSuprema.length && maxSquaredDistance > minValidSquaredDistance; k++) {
            double minDifference =
                    localSuprema[k] * Math.sqrt(localSuprema[k] < 0 ? maxSquaredDistance : minSquaredDistance);
            localSuprema[k] = computeSupremum(
                    localSuprema[k],
                    k % 2 == 0 ? 1 : -1,
                    projections[endRow][k / 2],
                    sortedByDirection.get(k / 2),
                    minDifference,
                    squaredDistances);
        }
        synchronized (suprema) {
            Arrays.setAll(suprema, k -> Math.max(suprema[k], localSuprema[k]));
        }
    }

    /**
     * Returns {@code supremum} updated with the start rows whose projected difference exceeds {@code minDifference}.
     */
    private double computeSupremum(
            double supremum,
            int sign,
            double endProjection,
            SortedProjections starts,
            double minDifference,
            double[] squaredDistances) {
        for (int i = sign > 0 ? 0 : squaredDistances.length - 1; i >= 0 && i < squaredDistances.length; i += sign) {
            double difference = sign * (endProjection - starts.projections[i]);
            if (difference <= minDifference) {
                break;
            }
            double squaredDistance = squaredDistances[starts.indices[i]];
            // Comparing signed squares avoids a square root for most pairs.
            if (difference * Math.abs(difference) > supremum * Math.abs(supremum) * squaredDistance
                    && squaredDistance > minValidSquaredDistance) {
                supremum = difference / Math.sqrt(squaredDistance);
            }
        }
        return supremum;
    }
}

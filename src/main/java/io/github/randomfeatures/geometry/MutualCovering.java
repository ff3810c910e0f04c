package io.github.randomfeatures.geometry;

import io.github.randomfeatures.Progress;
import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.internal.dl4j.NdArrays;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Vectors;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.nd4j.linalg.dataset.DataSet;

/**
 * A λ-mutual covering of two classes (Dirksen et al., Definition 8). Balls cover each class, and the radius of a ball
 * is at most the squared distance from its centre to the centres of the other class, divided by λ. Regions far from the
 * other class therefore need few balls.
 */
public record MutualCovering(double lambda, List<Ball> negative, List<Ball> positive) {
    /** @param centre the index of the row at the centre of the ball */
    public record Ball(int centre, double radius) {}

    /**
     * Selects centres in order of decreasing distance from the other class. Each radius is computed as if every row of
     * the other class were a centre, so later selections cannot invalidate it. This compares all pairs of rows.
     */
    public static MutualCovering greedy(DataSet data, double lambda) {
        Checks.requirePositive("lambda", lambda);
        boolean[] isPositive = BinaryClassPartition.createBinaryMask(data);
        CentredPointSet pointSet = new CentredPointSet(data.getFeatures());
        int[] positiveRows = BinaryClassPartition.findRowIndices(isPositive, true);
        int[] negativeRows = BinaryClassPartition.findRowIndices(isPositive, false);
        return new MutualCovering(
                lambda,
                coverClass(pointSet, negativeRows, positiveRows, lambda),
                coverClass(pointSet, positiveRows, negativeRows, lambda));
    }

    /** Verifies both conditions of Definition 8 on {@code data}, independently of the code in {@link #greedy}. */
    public boolean holdsFor(DataSet data) {
        boolean[] isPositive = BinaryClassPartition.createBinaryMask(data);
        Matrix rows = NdArrays.asMatrix(data.getFeatures());
        if (Stream.concat(negative.stream(), positive.stream())
                .anyMatch(ball -> ball.centre < 0 || ball.centre >= rows.getRowCount())) {
            return false;
        }
        return verifyClassCovering(rows, BinaryClassPartition.findRowIndices(isPositive, false), negative, positive)
                && verifyClassCovering(rows, BinaryClassPartition.findRowIndices(isPositive, true), positive, negative);
    }

    /**
     * Returns the complexity of this covering of {@code data}, estimating mean widths from {@code drawCount}
     * directions.
     */
    public MutualComplexity complexity(DataSet data, int drawCount, long seed) {
        boolean[] isPositive = BinaryClassPartition.createBinaryMask(data);
        Matrix rows = NdArrays.asMatrix(data.getFeatures());
        CentredPointSet pointSet = new CentredPointSet(rows);
        double[][] projections;
        try (GaussianDirections directions = new GaussianDirections(pointSet, drawCount, seed)) {
            projections = directions.projectAllRows();
        }
        int[] centres = IntStream.concat(Arrays.stream(getCentreRows(negative)), Arrays.stream(getCentreRows(positive)))
                .toArray();
        int[] classes = IntStream.range(0, centres.length)
                .map(i -> i < negative.size() ? 0 : 1)
                .toArray();
        try (Matrix centreRows = rows.selectRows(centres)) {
            CentredPointSet centrePoints = new CentredPointSet(centreRows);
            return new MutualComplexity(
                    negative.size(),
                    positive.size(),
                    estimateMaxComponentWidth(
                            pointSet, negative, BinaryClassPartition.findRowIndices(isPositive, false), projections),
                    estimateMaxComponentWidth(
                            pointSet, positive, BinaryClassPartition.findRowIndices(isPositive, true), projections),
                    centrePoints.computeRadiusAboutOrigin(),
                    new ClosestPairSearch(centrePoints, classes, Progress.NONE)
                            .findClosestPair()
                            .distance());
        }
    }

    private static List<Ball> coverClass(CentredPointSet pointSet, int[] rows, int[] otherRows, double lambda) {
        double[] radii = Vectors.createFilled(pointSet.getRowCount(), Double.POSITIVE_INFINITY);
        PairwiseDistances.forEachRow(
                pointSet, rows, otherRows, (row, blockRows, squaredDistances, minSquaredDistance) -> {
                    radii[row] = Math.min(
                            radii[row], minSquaredDistance / lambda * (1 - 4 * PairwiseDistances.MAX_RELATIVE_ERROR));
                });
        int[] order = IndexSorter.sortByKey(rows, row -> -Math.log(radii[row] + Double.MIN_VALUE));
        return Arrays.stream(Covering.selectCentres(pointSet, order, row -> radii[row]))
                .mapToObj(row -> new Ball(row, radii[row]))
                .toList();
    }

    private boolean verifyClassCovering(Matrix rows, int[] classRows, List<Ball> balls, List<Ball> otherBalls) {
        double[][] centres =
                balls.stream().map(ball -> rows.getRow(ball.centre)).toArray(double[][]::new);
        for (int rowIndex : classRows) {
            double[] row = rows.getRow(rowIndex);
            if (IntStream.range(0, centres.length)
                    .noneMatch(j -> Vectors.distance(row, centres[j]) <= balls.get(j).radius)) {
                return false;
            }
        }
        for (Ball other : otherBalls) {
            double[] otherCentre = rows.getRow(other.centre);
            for (int j = 0; j < centres.length; j++) {
                double distance = Vectors.distance(centres[j], otherCentre);
                if (!(balls.get(j).radius <= distance * distance / lambda)) {
                    return false;
                }
            }
        }
        return true;
    }

    /**
     * A component consists of all {@code classRows} inside one ball, including rows that are also inside other balls.
     */
    private static Estimate estimateMaxComponentWidth(
            CentredPointSet pointSet, List<Ball> balls, int[] classRows, double[][] projections) {
        double[] radii = new double[pointSet.getRowCount()];
        GaussianDirections.ProjectionRange[] ranges = new GaussianDirections.ProjectionRange[pointSet.getRowCount()];
        for (Ball ball : balls) {
            radii[ball.centre] = ball.radius;
            ranges[ball.centre] = GaussianDirections.ProjectionRange.createEmpty(projections[0].length);
        }
        PairwiseDistances.forEachRow(
                pointSet,
                getCentreRows(balls),
                classRows,
                (centre, otherRows, squaredDistances, minSquaredDistance) -> {
                    double maxSquaredDistance = PairwiseDistances.computeSquaredRadiusBound(radii[centre]);
                    for (int j = 0; j < otherRows.length && minSquaredDistance <= maxSquaredDistance; j++) {
                        if (squaredDistances[j] <= maxSquaredDistance
                                && PairwiseDistances.isInBall(
                                        pointSet, otherRows[j], centre, squaredDistances[j], radii[centre])) {
                            ranges[centre].accumulate(projections[otherRows[j]]);
                        }
                    }
                });
        return balls.stream()
                .map(ball -> ranges[ball.centre])
                .max(Comparator.comparingDouble(
                        range -> Arrays.stream(range.computeHalfWidths()).sum()))
                .orElseThrow()
                .estimateMeanWidth();
    }

    private static int[] getCentreRows(List<Ball> balls) {
        return balls.stream().mapToInt(Ball::centre).toArray();
    }
}

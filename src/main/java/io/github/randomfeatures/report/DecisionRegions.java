package io.github.randomfeatures.report;

import java.awt.geom.Path2D;
import java.awt.geom.Rectangle2D;
import java.util.List;
import java.util.function.Function;

/** Adds the decision regions and hyperplanes of a classifier to a chart of two-dimensional data. */
final class DecisionRegions {
    private static final int GRID_SIZE = 160;

    private final Chart chart;
    private final Rectangle2D bounds;

    /** Sets the axis ranges of {@code chart} to the padded bounding box of {@code points}. */
    DecisionRegions(Chart chart, double[][] points) {
        Rectangle2D pointBounds = new Rectangle2D.Double(points[0][0], points[0][1], 0, 0);
        for (double[] point : points) {
            pointBounds.add(point[0], point[1]);
        }
        double maxExtent = Math.max(pointBounds.getWidth(), pointBounds.getHeight());
        double defaultPadding = maxExtent > 0 ? maxExtent / 2 : 1;
        double dx = pointBounds.getWidth() > 0 ? pointBounds.getWidth() / 12 : defaultPadding;
        double dy = pointBounds.getHeight() > 0 ? pointBounds.getHeight() / 12 : defaultPadding;
        this.bounds = new Rectangle2D.Double(
                pointBounds.getX() - dx,
                pointBounds.getY() - dy,
                pointBounds.getWidth() + 2 * dx,
                pointBounds.getHeight() + 2 * dy);
        this.chart = chart.setRangeX(bounds.getMinX(), bounds.getMaxX()).setRangeY(bounds.getMinY(), bounds.getMaxY());
    }

    /** @param classifier maps each two-dimensional point to an index into {@code classNames} */
    DecisionRegions addRegions(List<String> classNames, Function<double[][], int[]> classifier) {
        double width = bounds.getWidth() / GRID_SIZE;
        double height = bounds.getHeight() / GRID_SIZE;
        double[][] centres = new double[GRID_SIZE * GRID_SIZE][];
        for (int cell = 0; cell < centres.length; cell++) {
            int row = cell / GRID_SIZE;
            centres[cell] =
                    new double[] {bounds.getX() + (cell % GRID_SIZE + 0.5) * width, bounds.getY() + (row + 0.5) * height
                    };
        }
        int[] classes = classifier.apply(centres);
        List<Path2D.Double> areas =
                classNames.stream().map(name -> new Path2D.Double()).toList();
        int startIndex = 0;
        for (int endIndex = 1; endIndex <= classes.length; endIndex++) {
            if (endIndex % GRID_SIZE == 0 || classes[endIndex] != classes[startIndex]) {
                double left = centres[startIndex][0] - width / 2;
                double bottom = centres[startIndex][1] - height / 2;
                areas.get(classes[startIndex])
                        .append(new Rectangle2D.Double(left, bottom, (endIndex - startIndex) * width, height), false);
                startIndex = endIndex;
            }
        }
        for (int k = 0; k < areas.size(); k++) {
            chart.addRegion(classNames.get(k), areas.get(k));
        }
        return this;
    }

    /** Adds the lines {@code a x + b y + c = 0}, each specified as {a, b, c}. */
    DecisionRegions addLines(String name, List<double[]> lines) {
        Path2D path = new Path2D.Double();
        for (double[] line : lines) {
            if (Math.abs(line[1]) * bounds.getHeight() > Math.abs(line[0]) * bounds.getWidth()) {
                path.moveTo(bounds.getMinX(), -(line[2] + line[0] * bounds.getMinX()) / line[1]);
                path.lineTo(bounds.getMaxX(), -(line[2] + line[0] * bounds.getMaxX()) / line[1]);
            } else if (line[0] != 0) {
                path.moveTo(-(line[2] + line[1] * bounds.getMinY()) / line[0], bounds.getMinY());
                path.lineTo(-(line[2] + line[1] * bounds.getMaxY()) / line[0], bounds.getMaxY());
            }
        }
        chart.addHairlines(name, path);
        return this;
    }
}

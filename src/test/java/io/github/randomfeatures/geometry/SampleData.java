package io.github.randomfeatures.geometry;

import io.github.randomfeatures.data.Labels;
import io.github.randomfeatures.linalg.Vectors;
import io.github.randomfeatures.random.RandomStream;
import java.util.Arrays;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;

/** Small data sets for the tests of this package. */
final class SampleData {
    private SampleData() {}

    static DataSet createDataSet(double[][] rows, int... classes) {
        int classCount = Math.max(2, Arrays.stream(classes).max().orElseThrow() + 1);
        return new DataSet(Nd4j.createFromArray(rows), Labels.oneHot(classes, classCount, DataType.DOUBLE));
    }

    static double[][] createGaussianRows(int rowCount, int columnCount, long seed) {
        RandomStream random = RandomStream.of(seed);
        double[][] values = new double[rowCount][];
        Arrays.setAll(values, i -> random.fillGaussian(new double[columnCount]));
        return values;
    }

    /** Returns the labels 0, 1, ..., {@code classCount} − 1, repeated cyclically. */
    static int[] createCyclicLabels(int rowCount, int classCount) {
        int[] classes = new int[rowCount];
        Arrays.setAll(classes, i -> i % classCount);
        return classes;
    }

    /**
     * Returns Gaussian rows that are shifted apart along a random direction. The last two rows attain {@code margin}
     * exactly.
     */
    static DataSet createWithMargin(int rowCount, int columnCount, double margin, long seed) {
        double[][] rows = createGaussianRows(rowCount, columnCount, seed);
        double[] normal = createGaussianRows(1, columnCount, ~seed)[0];
        normal = Vectors.scale(1 / Vectors.norm(normal), normal);
        rows[rowCount - 1] = rows[rowCount - 2].clone();
        for (int i = 0; i < rowCount; i++) {
            double projection = Vectors.dot(rows[i], normal);
            double distance = margin + (i >= rowCount - 2 ? 0 : Math.abs(projection));
            Vectors.add((i % 2 == 1 ? distance : -distance) - projection, normal, rows[i]);
        }
        return createDataSet(rows, createCyclicLabels(rowCount, 2));
    }

    static DataSet convertToFloat(DataSet data) {
        return new DataSet(data.getFeatures().castTo(DataType.FLOAT), data.getLabels());
    }
}

package io.github.randomfeatures.data;

import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.internal.dl4j.NdArrays;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Precision;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;

/**
 * Converts between encodings of class labels.
 *
 * <p>A label array has one column per class, with 1 for the row's class and 0 or −1 elsewhere. Binary labels may also
 * be a single column, in which 1 is class 1 and 0 or −1 is class 0. Class 1 is always the positive class.
 */
public final class Labels {
    private Labels() {}

    /** Returns the number of classes that {@code labels} can encode, including classes without rows. */
    public static int count(INDArray labels) {
        return labels.rank() < 2 ? 2 : (int) Math.max(2, labels.size(1));
    }

    /** Returns the class index of each row of {@code data}, which must have one label per row. */
    public static int[] classes(DataSet data) {
        INDArray labels = requireNonEmpty(data.getLabels(), "labels");
        long rowCount = requireNonEmpty(data.getFeatures(), "features").size(0);
        int[] classes = classes(labels);
        Checks.require(
                classes.length == rowCount, "there are %d rows of features but %d labels", rowCount, classes.length);
        return classes;
    }

    /** Returns the zero-based class index of each row. */
    public static int[] classes(INDArray labels) {
        Checks.require(
                labels.rank() <= 2, "labels must be a matrix, but have shape %s", Arrays.toString(labels.shape()));
        return getClassIndices(NdArrays.asMatrix(labels));
    }

    /** Returns the class of each row of a label matrix. */
    public static int[] getClassIndices(Matrix rows) {
        int[] classes = new int[rows.getRowCount()];
        double[] row = new double[rows.getColumnCount()];
        for (int i = 0; i < classes.length; i++) {
            rows.readRow(i, row);
            classes[i] = decodeClassIndex(row, i);
        }
        if (row.length == 1) {
            double[] labelValues = rows.reshape(1, classes.length).getRow(0);
            Checks.require(
                    Arrays.stream(labelValues)
                                    .filter(label -> label != 1)
                                    .map(Math::abs)
                                    .distinct()
                                    .count()
                            < 2,
                    "a single column of labels holds both 0 and -1; three classes need three one-hot columns");
        }
        return classes;
    }

    /** Returns the one-hot encoding of {@code classes}, with {@code classCount} columns. */
    public static INDArray oneHot(int[] classes, int classCount, DataType type) {
        Checks.require(classes.length > 0, "there are no labels");
        Checks.requirePositive("the number of classes", classCount);
        try (Matrix labels = Matrix.allocate(Precision.forDataType(type), classes.length, classCount)) {
            for (int i = 0; i < classes.length; i++) {
                if (classes[i] < 0 || classes[i] >= classCount) {
                    throw Checks.createException(
                            "row %d has class %d, but classes run from 0 to %d", i + 1, classes[i], classCount - 1);
                }
                labels.set(i, classes[i], 1);
            }
            return NdArrays.toArray(labels).castTo(type);
        }
    }

    /** Returns +1 for each row of {@code positiveClass}, and −1 for each other row. */
    public static double[] toSigns(int[] classes, int positiveClass) {
        return Arrays.stream(classes)
                .mapToDouble(k -> k == positiveClass ? 1 : -1)
                .toArray();
    }

    /** Returns the indices of the rows of {@code classIndex}, in ascending order. */
    public static int[] findRowIndices(int[] classes, int classIndex) {
        return findRowIndices(classes, classIndex, classIndex);
    }

    /** Returns the indices of the rows of either class in ascending order, which is the row order of {@link #pair}. */
    public static int[] findRowIndices(int[] classes, int firstClass, int secondClass) {
        return IntStream.range(0, classes.length)
                .filter(i -> classes[i] == firstClass || classes[i] == secondClass)
                .toArray();
    }

    /**
     * Copies the rows of two classes in order, and relabels {@code negativeClass} as 0 and {@code positiveClass} as 1.
     */
    public static DataSet pair(DataSet data, int negativeClass, int positiveClass) {
        Checks.require(negativeClass != positiveClass, "the two classes must differ, but both are %d", negativeClass);
        int[] classes = classes(data);
        for (int classIndex : new int[] {negativeClass, positiveClass}) {
            Checks.require(findRowIndices(classes, classIndex).length > 0, "class %d has no rows", classIndex);
        }
        int[] rows = findRowIndices(classes, negativeClass, positiveClass);
        int[] binaryClasses = Arrays.stream(rows)
                .map(i -> classes[i] == positiveClass ? 1 : 0)
                .toArray();
        INDArray features = NdArrays.selectRows(data.getFeatures(), rows);
        return new DataSet(features, oneHot(binaryClasses, 2, features.dataType()));
    }

    /** Returns the class index that the label {@code row} encodes. {@code rowIndex} is used only in error messages. */
    public static int decodeClassIndex(double[] row, int rowIndex) {
        int classIndex = 0;
        int positiveCount = 0;
        for (int j = 0; j < row.length; j++) {
            if (row[j] == 1) {
                classIndex = j;
                positiveCount++;
            } else if (row[j] != 0 && row[j] != -1) {
                throw Checks.createException(
                        "labels: row %d, column %d is %s, but class labels are one-hot or ±1; "
                                + "Labels.oneHot converts class numbers",
                        rowIndex + 1, j + 1, row[j]);
            }
        }
        if (row.length == 1) {
            return positiveCount;
        }
        if (positiveCount != 1) {
            throw Checks.createException(
                    "labels: row %d marks %d classes, but must mark exactly one", rowIndex + 1, positiveCount);
        }
        return classIndex;
    }

    private static INDArray requireNonEmpty(@Nullable INDArray array, String name) {
        if (array == null || array.isEmpty()) {
            throw Checks.createException("the data set has no %s", name);
        }
        return array;
    }
}

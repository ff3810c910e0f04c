package io.github.randomfeatures.geometry;

import io.github.randomfeatures.data.Labels;
import io.github.randomfeatures.internal.Checks;
import java.util.Arrays;
import java.util.BitSet;
import java.util.stream.IntStream;
import org.nd4j.linalg.dataset.DataSet;

/** Partitions rows into a negative and a positive class, and checks that neither is empty. */
final class BinaryClassPartition {
    private BinaryClassPartition() {}

    /** Checks that {@code data} has two classes, and returns the index of the positive class, 1. */
    static int getBinaryPositiveClass(DataSet data) {
        Labels.classes(data);
        int classCount = Labels.count(data.getLabels());
        Checks.require(
                classCount == 2,
                "expected two classes, but the labels have %d; select two with Labels.pair",
                classCount);
        return 1;
    }

    /** Checks that {@code data} has two classes, and returns whether each row belongs to class 1. */
    static boolean[] createBinaryMask(DataSet data) {
        return createOneVsRestMask(Labels.classes(data), getBinaryPositiveClass(data));
    }

    static boolean[] createOneVsRestMask(int[] classes, int positiveClass) {
        boolean[] isPositive = new boolean[classes.length];
        int positiveCount = 0;
        for (int i = 0; i < classes.length; i++) {
            isPositive[i] = classes[i] == positiveClass;
            positiveCount += isPositive[i] ? 1 : 0;
        }
        Checks.require(
                positiveCount > 0, "separation requires rows of two classes, but class %d has no rows", positiveClass);
        Checks.require(
                positiveCount < classes.length,
                "separation requires rows of two classes, but every row has class %d",
                positiveClass);
        return isPositive;
    }

    /**
     * Returns the distinct values of {@code classes} in ascending order. Requires {@code rowCount} labels and at least
     * two distinct values.
     */
    static int[] findPresentClasses(int[] classes, int rowCount) {
        requireLabelCount(classes, rowCount);
        int minClass = Arrays.stream(classes).min().orElse(0);
        Checks.require(minClass >= 0, "class indices must not be negative, but one is %d", minClass);
        int[] presentClasses = IntStream.of(classes).collect(BitSet::new, BitSet::set, BitSet::or).stream()
                .toArray();
        Checks.require(
                presentClasses.length > 1,
                "separation requires rows of two classes, but every row has class %d",
                minClass);
        return presentClasses;
    }

    static void requireLabelCount(int[] classes, int rowCount) {
        Checks.require(
                classes.length == rowCount, "there are %d rows of features but %d labels", rowCount, classes.length);
    }

    /** Returns the indices at which {@code mask} equals {@code value}. */
    static int[] findRowIndices(boolean[] mask, boolean value) {
        return IntStream.range(0, mask.length).filter(i -> mask[i] == value).toArray();
    }
}

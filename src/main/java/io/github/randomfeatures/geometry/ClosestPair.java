package io.github.randomfeatures.geometry;

import io.github.randomfeatures.Progress;
import io.github.randomfeatures.data.Labels;
import org.nd4j.linalg.dataset.DataSet;

/**
 * The two closest rows of different classes, and their exact distance δ (Dirksen et al., Problem 1).
 *
 * <p>If δ is 0, the rows are equal but have different labels, so no model can fit both. The search compares all pairs
 * of rows in the worst case, and allocates at most one additional copy of the data.
 *
 * @param first the smaller row index, counted from 0
 * @param second the larger row index
 */
public record ClosestPair(double distance, int first, int second) {
    /** Finds the closest pair in {@code data}, which may have any number of classes. */
    public static ClosestPair of(DataSet data) {
        int[] classes = Labels.classes(data);
        return new ClosestPairSearch(new CentredPointSet(data.getFeatures()), classes, Progress.NONE).findClosestPair();
    }
}

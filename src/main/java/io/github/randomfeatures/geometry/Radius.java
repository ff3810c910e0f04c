package io.github.randomfeatures.geometry;

import org.nd4j.linalg.api.ndarray.INDArray;

/** Computes the exact maximum distance of a row from a centre. */
public final class Radius {
    private Radius() {}

    /** Returns the maximum norm of a row, which is R in the theorems of Dirksen et al. */
    public static double aboutOrigin(INDArray points) {
        return new CentredPointSet(points).computeRadiusAboutOrigin();
    }

    /**
     * Returns the radius about the centroid. Like the margin, it is invariant to translation, so their ratio is
     * comparable between feature maps.
     */
    public static double aboutCentroid(INDArray points) {

        return new CentredPointSet(points).computeRadiusAboutCentroid();
    }
}

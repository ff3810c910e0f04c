package io.github.randomfeatures.geometry;

import io.github.randomfeatures.data.Labels;
import io.github.randomfeatures.internal.dl4j.NdArrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;

/**
 * The margins, class distance and radii of a labelled data set.
 *
 * @param closestPair the exact δ, and the rows that attain it
 * @param radius the exact radius R about the origin, as in the theorems of Dirksen et al.
 * @param centroidRadius the exact radius about the centroid
 * @param verdicts the one-vs-rest verdict of each class that has rows, or a single verdict for two classes
 * @param marginSeconds the time taken to compute {@code verdicts}
 */
public record Separation(
        ClosestPair closestPair,
        double radius,
        double centroidRadius,
        List<Separability> verdicts,
        double marginSeconds) {
    /** Measures {@code data} with {@link HardMargin#defaults()}. */
    public static Separation measure(DataSet data) {
        return measure(data, HardMargin.defaults());
    }

    public static Separation measure(DataSet data, HardMargin solver) {
        int[] classes = Labels.classes(data);
        return measure(data.getFeatures(), classes, solver);
    }

    /** Like {@link #measure(DataSet, HardMargin)}, with the class index of each row in {@code classes}. */
    public static Separation measure(INDArray features, int[] classes, HardMargin solver) {
        long startNanos = System.nanoTime();
        CentredPointSet pointSet = new CentredPointSet(features);
        List<Separability> verdicts = new OneVsRestMarginSearch(solver, pointSet, classes).findVerdicts(List.of());
        double marginSeconds = (System.nanoTime() - startNanos) / 1e9;
        return new Separation(
                new ClosestPairSearch(pointSet, classes, solver.progress).findClosestPair(),
                pointSet.computeRadiusAboutOrigin(),
                pointSet.computeRadiusAboutCentroid(),
                verdicts,
                marginSeconds);
    }

    public double delta() {
        return closestPair.distance();
    }

    /** Returns the worst verdict, breaking ties by the smallest margin. */
    public Separability hardest() {
        return Collections.min(
                verdicts,
                Comparator.comparing(Separability::verdict)
                        .thenComparingDouble(Separability::marginLower)
                        .thenComparingDouble(Separability::marginUpper));
    }

    /**
     * Returns {@code SEPARABLE} if every class is separable, {@code OVERLAPPING} if any class overlaps, and otherwise
     * {@code UNDECIDED}.
     */
    public Separability.Verdict verdict() {
        return hardest().verdict();
    }

    /** Returns a certified lower bound on the minimum margin over all classes. */
    public double marginLower() {
        return hardest().marginLower();
    }

    /** Returns a certified upper bound on the minimum margin over all classes. */
    public double marginUpper() {
        return verdicts.stream().mapToDouble(Separability::marginUpper).min().orElseThrow();
    }

    /** Returns {@link #marginLower()} divided by {@code centroidRadius}, which is comparable between feature maps. */
    public double relativeMarginLower() {
        return centroidRadius == 0 ? 0 : marginLower() / centroidRadius;
    }

    /** Verifies every certificate against {@code data}, independently of the solver. */
    public boolean holdsFor(DataSet data) {
        int[] classes = Labels.classes(data);
        return holdsFor(data.getFeatures(), classes);
    }

    /** Like {@link #holdsFor(DataSet)}, with the class index of each row in {@code classes}. */
    public boolean holdsFor(INDArray features, int[] classes) {
        return CertificateVerifier.verifyCertificates(verdicts, NdArrays.asMatrix(features), classes);
    }

    /** Returns whether every verdict reached the solver's tolerance. */
    public boolean converged() {
        return verdicts.stream().allMatch(Separability::converged);
    }
}

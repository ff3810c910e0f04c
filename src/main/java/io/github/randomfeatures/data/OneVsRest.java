package io.github.randomfeatures.data;

import java.util.Arrays;

/** Encodes classes as binary problems with targets of ±1: one per class, or only that of class 1 for two classes. */
public final class OneVsRest {
    private OneVsRest() {}

    public static int countProblems(int classCount) {
        return classCount == 2 ? 1 : classCount;
    }

    /** Returns the target of each problem for a row of class {@code label}. */
    public static double[] encodeTargets(int label, int classCount) {
        double[] targets = new double[countProblems(classCount)];
        Arrays.setAll(targets, k -> label == classCount - targets.length + k ? 1 : -1);
        return targets;
    }

    /** Converts per-problem scores to per-class scores. A single score f becomes −f and f. */
    public static double[] toClassScores(double[] problemScores) {
        return problemScores.length == 1 ? new double[] {-problemScores[0], problemScores[0]} : problemScores;
    }
}

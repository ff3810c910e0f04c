package io.github.randomfeatures.geometry;

import io.github.randomfeatures.geometry.Separability.Separable;
import io.github.randomfeatures.linalg.Matrices;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Parallel;
import io.github.randomfeatures.linalg.Precision;
import io.github.randomfeatures.linalg.Vectors;
import java.nio.DoubleBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;

/** Verifies certificates against the data in double precision, independently of the solver except for BLAS. */
final class CertificateVerifier {
    private static final int BLOCK_ELEMENT_COUNT = 1 << 16;

    private CertificateVerifier() {}

    static boolean verifyCertificates(List<Separability> verdicts, Matrix rows, int[] classes) {
        BinaryClassPartition.requireLabelCount(classes, rows.getRowCount());
        // Hyperplanes with the same origin are verified in one pass over the rows.
        Map<DoubleBuffer, List<Separable>> byOrigin = verdicts.stream()
                .filter(Separable.class::isInstance)
                .map(Separable.class::cast)
                .collect(Collectors.groupingBy(
                        separable -> DoubleBuffer.wrap(separable.hyperplane().origin())));
        return byOrigin.values().stream().allMatch(group -> verifyLowerBounds(group, rows, classes))
                && !Parallel.map(verdicts.size(), k -> verifyUpperBound(verdicts.get(k), rows, classes))
                        .contains(false);
    }

    private static boolean verifyLowerBounds(List<Separable> verdicts, Matrix rows, int[] classes) {
        double[] origin = verdicts.get(0).hyperplane().origin();
        verdicts.get(0).hyperplane().checkColumnCount(rows.getColumnCount());
        double[][] normals = verdicts.stream()
                .map(separable -> separable.hyperplane().normal())
                .toArray(double[][]::new);
        double[] norms = Arrays.stream(normals).mapToDouble(Vectors::norm).toArray();
        AtomicBoolean isValid = new AtomicBoolean(verdicts.stream().allMatch(separable -> separable.marginLower() > 0));
        try (Matrix directions = Matrix.fromRows(Precision.DOUBLE, normals)) {
            Parallel.forEachChunk(
                    rows.getRowCount(), Math.max(16, BLOCK_ELEMENT_COUNT / origin.length), (startIndex, endIndex) -> {
                        double[][] products = projectRows(directions, rows.sliceRows(startIndex, endIndex), origin);
                        for (int k = 0; k < products.length; k++) {
                            Separable separable = verdicts.get(k);
                            for (int i = startIndex; i < endIndex; i++) {
                                double distance = (products[k][i - startIndex]
                                                + separable.hyperplane().offset())
                                        / norms[k];
                                if (!((classes[i] == separable.positiveClass() ? distance : -distance)
                                        >= separable.marginLower())) {
                                    isValid.set(false);
                                }
                            }
                        }
                    });
        }
        return isValid.get();
    }

    /** Returns ⟨direction, x − origin⟩, indexed by direction and then by row. */
    private static double[][] projectRows(Matrix directions, Matrix rows, double[] origin) {
        try (Matrix shifted = Matrix.allocateDoubles(rows.getRowCount(), origin.length)) {
            double[] row = new double[origin.length];
            for (int i = 0; i < rows.getRowCount(); i++) {
                rows.readRow(i, row);
                Vectors.add(-1, origin, row);
                shifted.writeRow(i, row);
            }
            return Matrices.multiplyTransposed(directions, shifted);
        }
    }

    private static boolean verifyUpperBound(Separability verdict, Matrix rows, int[] classes) {
        HullPoints points = verdict.hullPoints();
        return points.computeDistance(rows, classes, verdict.positiveClass()) / 2 <= verdict.marginUpper()
                && (!(verdict instanceof Separability.Overlapping overlap)
                        || points.isWithinTolerance(rows, classes, overlap.positiveClass(), overlap.tolerance()));
    }
}

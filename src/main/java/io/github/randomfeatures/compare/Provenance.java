package io.github.randomfeatures.compare;

import io.github.randomfeatures.internal.BuildInfo;
import io.github.randomfeatures.internal.dl4j.NdArrays;
import io.github.randomfeatures.linalg.Matrix;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.shade.guava.hash.Hasher;
import org.nd4j.shade.guava.hash.Hashing;

/**
 * The inputs and settings needed to reproduce a comparison.
 *
 * @param checksum the SHA-256 hash of the features and then the labels, as big-endian doubles in row order, followed by
 *     those of any separate test data
 * @param seeds the seeds of the fits; the first also determines the split
 * @param steps the requested number of training steps, or null for the default
 * @param workers the number of concurrent fits
 */
public record Provenance(
        String data,
        String checksum,
        int trainingRows,
        int validationRows,
        int testRows,
        int inputs,
        String conditioning,
        List<Integer> widths,
        List<Long> seeds,
        @Nullable Integer steps,
        double budgetSeconds,
        int workers,
        Map<String, String> versions) {
    static String computeChecksum(List<DataSet> dataSets) {
        Hasher hasher = Hashing.sha256().newHasher();
        for (DataSet dataSet : dataSets) {
            for (INDArray array : List.of(dataSet.getFeatures(), dataSet.getLabels())) {
                Matrix rows = NdArrays.asMatrix(array);
                ByteBuffer bytes = ByteBuffer.allocate(Double.BYTES * rows.getColumnCount());
                for (int i = 0; i < rows.getRowCount(); i++) {
                    bytes.asDoubleBuffer().put(rows.getRow(i));
                    hasher.putBytes(bytes.array());
                }
            }
        }
        return hasher.hash().toString();
    }

    static Map<String, String> readVersions() {
        Map<String, String> versions = new LinkedHashMap<>();
        versions.put("dl4j-random-features", BuildInfo.getVersion());
        versions.put("deeplearning4j", BuildInfo.getDl4jVersion());
        versions.put("backend", Nd4j.getBackend().getClass().getSimpleName());
        versions.put("java", Runtime.version().toString());
        versions.put("system", System.getProperty("os.name") + " " + System.getProperty("os.arch"));
        return versions;
    }
}

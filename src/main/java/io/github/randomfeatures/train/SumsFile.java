package io.github.randomfeatures.train;

import io.github.randomfeatures.internal.AtomicFiles;
import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.linalg.FeatureMap;
import io.github.randomfeatures.linalg.Vectors;
import io.github.randomfeatures.train.AccumulatorHistory.RowDigest;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UTFDataFormatException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import java.util.zip.CheckedOutputStream;

/**
 * The content of a saved {@link RidgeAccumulator}. docs/model-format.md specifies the format.
 *
 * @param checksum the CRC-32 at the end of the file, which also identifies this version of it
 */
record SumsFile(RowSummary summary, AccumulatorHistory history, long checksum) {
    /** "RFSUMS01" in ASCII. This format ends after the sums. */
    private static final long FORMAT_1_SIGNATURE = 0x5246_5355_4d53_3031L;

    private static final long FORMAT_2_SIGNATURE = 0x5246_5355_4d53_3032L;

    /** Writes {@code file} atomically in the latest format, and returns its checksum. */
    static long write(Path file, String fingerprint, RowSummary summary, AccumulatorHistory history)
            throws IOException {
        CRC32 checksum = new CRC32();
        AtomicFiles.write(file, bytes -> {
            DataOutputStream output = new DataOutputStream(new CheckedOutputStream(bytes, checksum));
            output.writeLong(FORMAT_2_SIGNATURE);
            output.writeUTF(fingerprint);
            output.writeInt(summary.getLabelNames().size());
            for (String labelName : summary.getLabelNames()) {
                output.writeUTF(labelName);
            }
            summary.getSums().writeTo(output);
            for (int j = 0; j < summary.minima.length; j++) {
                output.writeDouble(summary.minima[j]);
                output.writeDouble(summary.maxima[j]);
            }
            history.writeTo(output);
            summary.sample.writeTo(output, summary.getLabelNames().size());
            new DataOutputStream(bytes).writeLong(checksum.getValue());
        });
        return checksum.getValue();
    }

    /** @param modelRowCount the training rows of the model, which format 1 is assumed to contain if it has as many */
    static SumsFile read(Path file, String fingerprint, FeatureMap featureMap, boolean isRegression, long modelRowCount)
            throws IOException {
        Checks.require(Files.isRegularFile(file), "there is no sums file %s", file);
        CRC32 checksum = new CRC32();
        try (DataInputStream input = new DataInputStream(
                new CheckedInputStream(new BufferedInputStream(Files.newInputStream(file)), checksum))) {
            long signature = input.readLong();
            Checks.require(
                    signature == FORMAT_1_SIGNATURE || signature == FORMAT_2_SIGNATURE,
                    "%s is not a sums file, or is from a newer release",
                    file);
            String savedFingerprint = input.readUTF();
            Checks.require(
                    savedFingerprint.equals(fingerprint),
                    "sums file %s has fingerprint %s, but the model's layers and schema have fingerprint %s",
                    file,
                    savedFingerprint,
                    fingerprint);
            List<String> labelNames = new ArrayList<>();
            for (int labelCount = input.readInt(); labelNames.size() < labelCount; ) {
                labelNames.add(input.readUTF());
            }
            double dimension = (double) featureMap.getOutputCount() + labelNames.size();
            if (labelNames.isEmpty() || dimension * dimension / 2 * Double.BYTES >= (double) Files.size(file)) {
                throw new EOFException();
            }
            RowSummary summary =
                    new RowSummary(featureMap.getInputCount(), featureMap.getOutputCount(), labelNames, isRegression);
            AccumulatorHistory history = new AccumulatorHistory();
            summary.getSums().readFrom(input);
            if (signature == FORMAT_2_SIGNATURE) {
                for (int j = 0; j < summary.minima.length; j++) {
                    summary.minima[j] = input.readDouble();
                    summary.maxima[j] = input.readDouble();
                }
                history.readFrom(input);
                summary.sample.readFrom(input, labelNames.size());
            } else {
                summary.extendRanges(Vectors.createFilled(summary.minima.length, Double.NaN), 0);
                // The checksum stands in for the unknown digest, so that the file cannot be merged twice.
                history.digests.add(new RowDigest(summary.getRowCount(), checksum.getValue()));
                history.modelRowCounts.addAll(
                        List.of(Math.min(modelRowCount, summary.getRowCount()), summary.getRowCount()));
            }
            long computedChecksum = checksum.getValue();
            Checks.require(
                    input.readLong() == computedChecksum, "sums file %s is corrupt: its checksum does not match", file);
            return new SumsFile(summary, history, computedChecksum);
        } catch (EOFException | UTFDataFormatException e) {
            throw Checks.createException("%s is truncated or corrupt, or is not a sums file", file);
        }
    }

    /** Returns whether {@code file} still ends with {@code checksum}. */
    static boolean hasChecksum(Path file, long checksum) throws IOException {
        try (RandomAccessFile input = new RandomAccessFile(file.toFile(), "r")) {
            input.seek(Math.max(0, input.length() - Long.BYTES));
            return input.length() >= Long.BYTES && input.readLong() == checksum;
        }
    }
}

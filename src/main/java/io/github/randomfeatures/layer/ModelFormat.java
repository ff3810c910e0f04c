package io.github.randomfeatures.layer;

import io.github.randomfeatures.internal.Checks;
import java.nio.ByteBuffer;

/** The version and the matrix encoding that all saved layer configurations share. */
public final class ModelFormat {
    /** Raised whenever a saved field changes its meaning, or an older release would misread a new one. */
    static final int VERSION = 2;

    private ModelFormat() {}

    /** Rejects a {@code version} that is newer than this release reads. */
    public static void checkVersion(int version) {
        Checks.require(
                version <= VERSION,
                "the model has format %d, but this release reads formats up to %d; upgrade dl4j-random-features",
                version,
                VERSION);
    }

    /** Returns big-endian floats. As Base64 in a zip, they take less than half the size of decimal numbers. */
    static byte[] pack(double[][] rows) {
        ByteBuffer bytes = ByteBuffer.allocate(rows.length == 0 ? 0 : rows.length * rows[0].length * Float.BYTES);
        for (double[] row : rows) {
            for (double value : row) {
                bytes.putFloat((float) value);
            }
        }
        return bytes.array();
    }

    static double[][] unpack(byte[] packed, int rowCount, int columnCount) {
        Checks.require(
                packed.length == (long) rowCount * columnCount * Float.BYTES,
                "the model is corrupt: %d bytes cannot hold %d x %d numbers",
                packed.length,
                rowCount,
                columnCount);
        ByteBuffer bytes = ByteBuffer.wrap(packed);
        double[][] values = new double[rowCount][columnCount];
        for (double[] row : values) {
            for (int j = 0; j < columnCount; j++) {
                row[j] = bytes.getFloat();
            }
        }
        return values;
    }
}

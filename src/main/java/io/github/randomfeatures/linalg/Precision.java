package io.github.randomfeatures.linalg;

import org.nd4j.linalg.api.buffer.DataType;

/** The element type of a {@link Matrix}. */
public enum Precision {
    FLOAT(Float.BYTES),
    DOUBLE(Double.BYTES);

    /** Up to this ratio of a column's mean to its standard deviation, FLOAT retains three digits of the deviations. */
    private static final double MAX_MEAN_TO_DEVIATION_RATIO = 1e4;
    /** Sums of squares neither overflow nor underflow in FLOAT for magnitudes between this value and its reciprocal. */
    private static final double MAX_MAGNITUDE = 1e14;

    private final int byteCount;

    Precision(int byteCount) {
        this.byteCount = byteCount;
    }

    public int getByteCount() {
        return byteCount;
    }

    public DataType getDataType() {
        return this == DOUBLE ? DataType.DOUBLE : DataType.FLOAT;
    }

    /** Returns whether FLOAT represents a column with this {@code mean} and {@code variance} accurately. */
    public static boolean fitsFloat(double mean, double variance) {
        double deviation = Math.sqrt(variance);
        return Math.max(Math.abs(mean), deviation) <= MAX_MAGNITUDE
                && (deviation == 0
                        || deviation >= Math.max(Math.abs(mean) / MAX_MEAN_TO_DEVIATION_RATIO, 1 / MAX_MAGNITUDE));
    }

    /** Returns FLOAT, unless it would round values of {@code type}. */
    public static Precision forDataType(DataType type) {
        return type == DataType.DOUBLE || (type.isIntType() && type.width() >= Integer.BYTES) ? DOUBLE : FLOAT;
    }
}

package io.github.randomfeatures.io;

/** The sizes above which input is rejected. docs/input-formats.md states them. */
final class Limits {
    /** The number of columns in a table, and of inputs in a row. */
    static final int MAX_COLUMN_COUNT = 1_000_000;

    static final int MAX_LIBSVM_INDEX = 1 << 22;

    /** The number of values in one series, over all channels. */
    static final int SERIES_VALUES = 1 << 24;

    static final int MAX_CLASS_COUNT = 10_000;

    /** The number of characters in a row of a text file. */
    static final int MAX_ROW_LENGTH = 1 << 25;

    static final long MAX_IMAGE_PIXEL_COUNT = 250_000_000;

    /** The height or width of an image after resizing. */
    static final int MAX_IMAGE_SIDE = 512;

    private Limits() {}

    /** Returns the default number of n-grams of a table, which bounds the number of weights of a linear model. */
    static int getTextInputCount(int outputCount) {
        return Math.max(1 << 15, Math.min(1 << 18, (1 << 22) / outputCount));
    }

    /** Returns the default number of n-grams of a table that is stored densely, which bounds the number of values. */
    static int getDenseTextInputCount(long rowCount) {
        return (int) Math.max(1 << 6, Math.min(1 << 12, (1 << 25) / rowCount));
    }
}

package io.github.randomfeatures.layer;

/** The positions of a {@link FilterBank}'s patches and pooling windows on images of one shape. */
record BankGeometry(FilterBank bank, int channelCount, Axis vertical, Axis horizontal) {
    /** After downsampling, neither side of an image exceeds this multiple of the bank's resolution. */
    private static final int MAX_SIDE_FACTOR = 4;

    static BankGeometry create(FilterBank bank, int channels, int height, int width) {
        double scaleFactor = Math.min(1, bank.resolution() / Math.sqrt((double) height * width));
        return new BankGeometry(
                bank, channels, createAxis(bank, height, scaleFactor), createAxis(bank, width, scaleFactor));
    }

    private static Axis createAxis(FilterBank bank, int pixelCount, double scaleFactor) {
        int positionCount = (int)
                Math.max(1, Math.min(Math.round(pixelCount * scaleFactor), MAX_SIDE_FACTOR * (long) bank.resolution()));
        return new Axis(pixelCount, positionCount, bank.patch(), Math.min(bank.grid(), positionCount));
    }

    /** Returns the number of values in a patch. */
    int getTapCount() {
        return channelCount * bank.patch() * bank.patch();
    }

    /**
     * Patches are numbered along the rows of the padded image, so that each tap is one run of its pixels. The last
     * patch − 1 numbers of each row would wrap round the edge, and are never used.
     */
    int getPositionCount() {
        return getRowStart(vertical.positionCount() - 1) + horizontal.positionCount();
    }

    /** Returns the index of the first patch of {@code row}. */
    int getRowStart(int row) {
        return row * horizontal.getPaddedLength();
    }

    /** Returns the offset of the first patch's {@code tap} in the padded, channel-major image. */
    int getTapOffset(int tap) {
        int patchSize = bank.patch();
        return getRowStart(tap / (patchSize * patchSize) * vertical.getPaddedLength() + tap / patchSize % patchSize)
                + tap % patchSize;
    }

    /** Returns the approximate number of values that a thread holds for one image. */
    long getWorkingValueCount() {
        return (2L * getTapCount() + 3L * bank.filters()) * getPositionCount() + getOutputCount();
    }

    /** Returns the number of features, which is one for each sign, window and filter. */
    long getOutputCount() {
        return 2L * vertical.windowCount() * horizontal.windowCount() * bank.filters();
    }

    /**
     * One direction of the image. Shrinking, padding and pooling are all separable, so each is a matrix for each axis.
     *
     * @param positionCount the number of pixels after downsampling, each of which is the centre of a patch
     */
    record Axis(int pixelCount, int positionCount, int patchSize, int windowCount) {
        int getPaddedLength() {
            return positionCount + patchSize - 1;
        }

        /**
         * Returns the [padded, pixel] matrix that downsamples, and repeats border pixels so that padding adds no edge.
         */
        double[][] createResamplingMatrix() {
            double[][] downsampling = createTriangularWindows(positionCount, pixelCount);
            double[][] rows = new double[getPaddedLength()][];
            for (int i = 0; i < rows.length; i++) {
                rows[i] = downsampling[Math.max(0, Math.min(positionCount - 1, i - (patchSize - 1) / 2))];
            }
            return rows;
        }

        /** Returns the [window, position] weights. A position lies in at most two windows, which are adjacent. */
        double[][] createPoolingMatrix() {
            return createTriangularWindows(windowCount, positionCount);
        }

        /** Evenly spaced triangular windows, each reaching to its neighbours' centres and summing to 1. */
        private static double[][] createTriangularWindows(int count, int length) {
            double[][] windows = new double[count][length];
            for (int i = 0; i < count; i++) {
                double sum = 0;
                for (int j = 0; j < length; j++) {
                    // Integer arithmetic ensures that a window's end is exactly 0.
                    long distance = Math.abs((2L * j + 1) * count - (2L * i + 1) * length);
                    windows[i][j] = (double) Math.max(0, 2L * length - distance);
                    sum += windows[i][j];
                }
                for (int j = 0; j < length; j++) {
                    windows[i][j] /= sum;
                }
            }
            return windows;
        }
    }
}

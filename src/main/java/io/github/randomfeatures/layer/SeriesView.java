package io.github.randomfeatures.layer;

/** What the taps of a {@link KernelBank} read: the mean of a signal over as many time steps as lie between two taps. */
enum SeriesView {
    /** The values, under kernels of zero mean, which ignore a constant offset. */
    SHAPE(Signal.VALUE, true),
    /** The first differences, under kernels of zero mean, which also ignore a linear trend. */
    SLOPE(Signal.DIFFERENCE, true),
    /** The values, under kernels that respond to an offset. */
    LEVEL(Signal.VALUE, false),
    /** The absolute first differences, whose mean is the envelope of the high frequencies. */
    ENVELOPE(Signal.ABSOLUTE_DIFFERENCE, false);

    /** A function of a channel with one value for each time step. Differences are 0 at the first step. */
    enum Signal {
        VALUE(0),
        DIFFERENCE(1),
        ABSOLUTE_DIFFERENCE(2);

        /** The index of the signal in arrays of prefix sums. */
        final int index;

        Signal(int index) {
            this.index = index;
        }
    }

    final Signal signal;
    final boolean hasZeroMeanKernels;

    SeriesView(Signal signal, boolean hasZeroMeanKernels) {
        this.signal = signal;
        this.hasZeroMeanKernels = hasZeroMeanKernels;
    }
}

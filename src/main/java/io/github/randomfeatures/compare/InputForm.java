package io.github.randomfeatures.compare;

/** The representations in which an arm can receive its rows. */
enum InputForm {
    /** The caller's values, shape and precision. */
    ORIGINAL,
    /** The original values in the shape [rows, channels, height, width]. */
    IMAGES,
    /** Centred and flattened, with a mean square of 1 per value. */
    CENTRED,
    /** Centred and flattened, with an RMS row norm of 1. Images are projected onto their principal components. */
    CONDITIONED
}

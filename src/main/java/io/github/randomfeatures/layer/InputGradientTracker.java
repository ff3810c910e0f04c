package io.github.randomfeatures.layer;

import java.io.Serializable;
import java.lang.ref.WeakReference;
import org.nd4j.linalg.api.ndarray.INDArray;

/**
 * Decides whether a layer may skip the gradient at its input, which is most of the work of {@code net.fit} above frozen
 * layers. DL4J requests that gradient in every backward pass, but only {@code calculateGradients} returns it.
 *
 * <p>The two passes differ in the calls that a layer receives. A training pass sets the iteration count, and then sets
 * the batch size at most once. {@code calculateGradients} sets no iteration count, and sets the batch size twice. After
 * any other sequence of calls the gradient is computed.
 */
final class InputGradientTracker implements Serializable {
    private static final long serialVersionUID = 1;
    private static final ThreadLocal<WeakReference<INDArray>> LATEST_FROZEN_OUTPUT = new ThreadLocal<>();

    private boolean isTrainingPass;
    private boolean isBatchSizeSet;

    /** Records that {@code activations} have passed through frozen layers alone. */
    static void markFrozenOutput(INDArray activations) {
        LATEST_FROZEN_OUTPUT.set(new WeakReference<>(activations));
    }

    static boolean isFrozenOutput(INDArray activations) {
        WeakReference<INDArray> latest = LATEST_FROZEN_OUTPUT.get();
        return latest != null && latest.refersTo(activations);
    }

    void recordIterationCount() {
        isTrainingPass = true;
        isBatchSizeSet = false;
    }

    void recordBatchSize() {
        isTrainingPass &= !isBatchSizeSet;
        isBatchSizeSet = true;
    }

    /** Returns whether DL4J discards the network's input gradient in this backward pass. Call it once in each pass. */
    boolean finishPass() {
        boolean isDiscarded = isTrainingPass;
        isTrainingPass = false;
        return isDiscarded;
    }
}

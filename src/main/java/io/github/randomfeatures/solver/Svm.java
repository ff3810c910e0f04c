package io.github.randomfeatures.solver;

import io.github.randomfeatures.Progress;
import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.linalg.MemoryBudget;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Immutable settings for minimising |w|²/2 + C Σ weightᵢ · loss(yᵢ, w·xᵢ + b), where the intercept b is not penalised.
 * Each setter returns a modified copy. To fit a network, pass the settings to {@code Readout.fit}.
 *
 * <p>A fit stops when its relative duality gap is at most the tolerance. Results are deterministic for a fixed core
 * count. Interrupting the thread cancels the fit with a {@link java.util.concurrent.CancellationException}.
 */
public final class Svm {
    private static final double DEFAULT_RELATIVE_COST = 5;
    /**
     * The logistic loss has less curvature than the other losses, so it needs a larger C for the same training error.
     */
    private static final double LOGISTIC_COST_FACTOR = 10;

    private @Nullable Loss loss;
    private @Nullable Double cost;
    private @Nullable Double relativeCost;
    private long memoryLimit;
    private double tolerance = 1e-3;
    private int maxPasses = 10_000;
    private double[] classWeights = {};
    private Progress progress = Progress.NONE;
    private @Nullable LinearModel start;

    private Svm() {}

    /**
     * Returns settings that use the output layer's loss and C, or else the squared hinge and a {@link #relativeCost} of
     * 5.
     */
    public static Svm defaults() {
        return new Svm();
    }

    public static Svm withCost(double cost) {
        return defaults().cost(cost);
    }

    public Svm loss(Loss loss) {
        return copyWith(svm -> svm.loss = loss);
    }

    /** Sets C. A larger value reduces the training loss and increases the solve time. */
    public Svm cost(double cost) {
        return copyWith(svm -> svm.cost = Checks.requirePositive("cost", cost));
    }

    /** Sets C to {@code relativeCost} divided by the mean squared norm of the centred features. */
    public Svm relativeCost(double relativeCost) {
        return copyWith(svm -> {
            svm.cost = null;
            svm.relativeCost = Checks.requirePositive("relativeCost", relativeCost);
        });
    }

    /**
     * Sets the relative duality gap at which a fit stops. The default is 0.001, and FLOAT features reach about 1e-6.
     */
    public Svm tolerance(double tolerance) {
        return copyWith(svm -> svm.tolerance = Checks.requireFraction("tolerance", tolerance));
    }

    /** Sets the maximum number of passes over the rows. The default is 10,000. */
    public Svm maxPasses(int maxPasses) {
        return copyWith(svm -> svm.maxPasses = Checks.requirePositive("maxPasses", maxPasses));
    }

    /** Sets one weight per class, which multiplies the weight of each row of that class in all problems. */
    public Svm classWeights(double... classWeights) {
        Arrays.stream(classWeights).forEach(weight -> Checks.requirePositive("a class weight", weight));
        return copyWith(svm -> svm.classWeights = classWeights.clone());
    }

    /**
     * Sets the limit on the resident memory of the whole process. Features that exceed it are spilled to a temporary
     * file. The default is three quarters of the memory of the machine or container.
     */
    public Svm memory(long bytes) {
        Checks.require(bytes > 0, "memory must be positive, but is %d", bytes);
        return copyWith(svm -> svm.memoryLimit = bytes);
    }

    /** Sets the initial model. If it is already within the tolerance, the fit only computes its duality gap. */
    public Svm startFrom(LinearModel start) {
        return copyWith(svm -> svm.start = start);
    }

    public Svm progress(Progress progress) {
        return copyWith(svm -> svm.progress = progress);
    }

    public Progress progress() {
        return progress;
    }

    /** Returns a copy that uses {@code fallbackLoss} if no loss is set, and {@code fallbackCost} if no cost is set. */
    public Svm orElse(Loss fallbackLoss, @Nullable Double fallbackCost) {
        return copyWith(svm -> {
            svm.loss = Objects.requireNonNullElse(loss, fallbackLoss);
            svm.cost = cost == null && relativeCost == null ? fallbackCost : cost;
        });
    }

    public Loss loss() {
        return Objects.requireNonNullElse(loss, Loss.SQUARED_HINGE);
    }

    public double tolerance() {
        return tolerance;
    }

    public int maxPasses() {
        return maxPasses;
    }

    /** Returns one weight per class, or an empty array if the classes are unweighted. */
    public double[] getClassWeights() {
        return classWeights.clone();
    }

    public long memory() {
        return memoryLimit == 0 ? MemoryBudget.getDefaultLimit() : memoryLimit;
    }

    public @Nullable LinearModel start() {
        return start;
    }

    /** Returns the value of C for centred features whose mean squared norm is {@code meanSquaredNorm}. */
    public double computeCost(double meanSquaredNorm) {
        double defaultRelativeCost = DEFAULT_RELATIVE_COST * (loss() == Loss.LOGISTIC ? LOGISTIC_COST_FACTOR : 1);
        return cost != null ? cost : Objects.requireNonNullElse(relativeCost, defaultRelativeCost) / meanSquaredNorm;
    }

    private Svm copyWith(Consumer<Svm> mutation) {
        Svm copy = new Svm();
        copy.loss = loss;
        copy.cost = cost;
        copy.relativeCost = relativeCost;
        copy.memoryLimit = memoryLimit;
        copy.tolerance = tolerance;
        copy.maxPasses = maxPasses;
        copy.classWeights = classWeights;
        copy.progress = progress;
        copy.start = start;
        mutation.accept(copy);
        return copy;
    }
}

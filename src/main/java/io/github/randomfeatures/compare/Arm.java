package io.github.randomfeatures.compare;

import io.github.randomfeatures.internal.Checks;
import java.util.Arrays;
import java.util.function.BiFunction;
import java.util.function.LongFunction;
import java.util.function.UnaryOperator;
import org.deeplearning4j.nn.api.Model;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;

/**
 * One model that a {@link Comparison} fits and scores. Instances are immutable.
 *
 * <p>A custom arm receives the caller's original features, without conditioning. Its labels are one-hot classes or
 * standardised targets. Its factory function is called for each seed, possibly from several threads concurrently, and
 * must return a new object each time.
 */
public final class Arm {
    private static final double[] DEFAULT_RATES = {3e-3, 1e-3, 1e-2};

    /** The role of an arm. The verdict compares the best RANDOM arm with the best LEARNED arm. */
    public enum Kind {
        BASELINE,
        RANDOM,
        LEARNED,
        OTHER
    }

    /**
     * The identity of an arm in the results.
     *
     * @param family the name shared by arms that differ only in width
     * @param width the width of the hidden layers, or 0 if the arm is not part of a width series
     */
    record Label(String name, Kind kind, String family, int width) {
        static final String SVM_SUFFIX = " + SVM";

        Label(String name, Kind kind) {
            this(name, kind, name, 0);
        }

        Label createSvmLabel() {
            return new Label(name + SVM_SUFFIX, kind, family + SVM_SUFFIX, width);
        }
    }

    @FunctionalInterface
    interface Fitter {
        TrialModel fit(TrialSchedule.Job job, TimeBudget budget);

        /**
         * Returns a fitter for the arm's later jobs that skips the hyperparameter search, if that search is expensive.
         */
        default Fitter reuseHyperparameter(TrialModel firstSeedModel) {
            return this;
        }
    }

    final Label label;
    final Fitter fitter;

    Arm(Label label, Fitter fitter) {
        Checks.require(!label.name().isBlank(), "the name of an arm must not be blank");
        this.label = label;
        this.fitter = fitter;
    }

    /**
     * Creates a LEARNED arm that is trained end to end with the network's own updater and loss.
     *
     * @param networkFactory creates a MultiLayerNetwork or ComputationGraph from a seed
     * @param rates the candidate peak learning rates; the default is 0.001, 0.003 and 0.01
     */
    public static Arm trained(String name, LongFunction<? extends Model> networkFactory, double... rates) {
        Arrays.stream(rates).forEach(rate -> Checks.requirePositive("each of rates", rate));
        return new Arm(
                new Label(name, Kind.LEARNED),
                new GradientDescentFitter(
                        job -> NetworkAdapter.create(
                                networkFactory.apply(job.seed()),
                                InputForm.ORIGINAL,
                                job.split().train()),
                        rates.length == 0 ? DEFAULT_RATES : rates.clone(),
                        128,
                        20,
                        1_500));
    }

    /**
     * Creates an arm that replaces the last layer of a network with the SVM head, and leaves the other layers
     * unchanged.
     */
    public static Arm frozen(String name, LongFunction<? extends Model> networkFactory) {
        return createSvmArm(
                new Label(name, Kind.OTHER),
                (split, seed) -> NetworkAdapter.create(networkFactory.apply(seed), InputForm.ORIGINAL, split.train()));
    }

    /**
     * Creates an arm that fits the SVM head on custom features.
     *
     * @param extractor creates, from the training rows and a seed, a function from rows to their features
     */
    public static Arm features(String name, BiFunction<DataSet, Long, UnaryOperator<INDArray>> extractor) {
        return createSvmArm(new Label(name, Kind.OTHER), (split, seed) -> {
            DataSet train = new DataSet(
                    split.train().copyFeatures(InputForm.ORIGINAL),
                    split.train().copyLabels());
            return new FeatureExtractor.Custom(extractor.apply(train, seed));
        });
    }

    /** Returns this arm with the specified {@code kind}. Frozen networks and custom features default to OTHER. */
    public Arm as(Kind kind) {
        return new Arm(new Label(label.name(), kind), fitter);
    }

    static Arm createSvmArm(Label label, BiFunction<Split, Long, FeatureExtractor> features) {
        return new Arm(
                label, (job, budget) -> SvmHead.fit(features.apply(job.split(), job.seed()), 0, job.split(), budget));
    }

    /**
     * Returns whether the arm is trained end to end. The features of such an arm are also evaluated with the SVM head.
     */
    boolean isTrained() {
        return fitter instanceof GradientDescentFitter;
    }

    @Override
    public String toString() {
        return label.name();
    }
}

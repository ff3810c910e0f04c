package io.github.randomfeatures.train;

import io.github.randomfeatures.InvalidInputException;
import io.github.randomfeatures.geometry.HardMargin;
import io.github.randomfeatures.geometry.Separability;
import io.github.randomfeatures.geometry.Separation;
import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.internal.dl4j.NdArrays;
import io.github.randomfeatures.linalg.Matrix;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.LongSupplier;
import org.deeplearning4j.nn.api.Model;
import org.deeplearning4j.optimize.api.BaseTrainingListener;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.dataset.api.MultiDataSet;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Logs and records δ, the radius and the margin of a probe set at the input and after each layer of a {@code
 * MultiLayerNetwork} or {@code ComputationGraph}, as training goes. Training itself is unchanged.
 *
 * <p>It measures the input once, when it is made. It measures the layers after the first iteration, and again whenever
 * its total time is within a budget, which is a fraction of the time spent training.
 */
public final class SeparationListener extends BaseTrainingListener {
    private static final Logger LOG = LoggerFactory.getLogger(SeparationListener.class);

    /**
     * The measurements of the probe at one layer. δ and the radius about the centroid are exact; the bounds are
     * certified, and are those of the class with the least margin against the rest.
     */
    public record Reading(
            String layer,
            double delta,
            double radius,
            Separability.Verdict verdict,
            double marginLower,
            double marginUpper) {
        /** Returns the lower bound divided by the radius, which does not depend on a layer's scale. */
        public double relativeMarginLower() {
            return radius == 0 ? 0 : marginLower / radius;
        }

        @Override
        public String toString() {
            return String.format(
                    Locale.ROOT,
                    "%s: %s, margin %.4g to %.4g, delta %.4g, radius %.4g",
                    layer,
                    verdict,
                    marginLower,
                    marginUpper,
                    delta,
                    radius);
        }
    }

    /** The readings after an iteration. DL4J counts iterations and epochs from 0. */
    public record Entry(int iteration, int epoch, List<Reading> readings) {}

    private final Probe probe;
    private final HardMargin solver;
    private final double budget;
    private final int frequency;
    private final LongSupplier clock;
    private final List<Entry> history = new ArrayList<>();
    private final List<Reading> inputReadings = new ArrayList<>();
    private long startTime;
    private long spentNanoseconds;

    /** With the defaults of {@link Builder}. */
    public SeparationListener(DataSet probe) {
        this(builder(probe));
    }

    private SeparationListener(Builder builder) {
        probe = new Probe(builder.probe, builder.maxRowCount);
        solver = builder.solver;
        budget = builder.budget;
        frequency = builder.frequency;
        clock = builder.clock;
        List<Matrix> rows = probe.getInputs();
        for (int i = 0; i < rows.size(); i++) {
            measureLayer(rows.size() == 1 ? "input" : "input" + i, rows.get(i), inputReadings);
        }
    }

    /** @param probe rows with class labels, as the network takes them; they are copied */
    public static Builder builder(DataSet probe) {
        // Invalid labels are rejected here, before training starts.
        LabelledPoints.find(probe);
        return builder(probe.toMultiDataSet());
    }

    /** For a graph with several inputs or outputs. The first labels are the classes. */
    public static Builder builder(MultiDataSet probe) {
        return new Builder(probe);
    }

    @Override
    public synchronized void iterationDone(Model model, int iteration, int epoch) {
        long now = clock.getAsLong();
        if (history.isEmpty()) {
            startTime = now;
        }
        boolean isWithinBudget = (double) spentNanoseconds <= budget * (double) (now - startTime - spentNanoseconds);
        if (Probe.isWholeNetwork(model) && (frequency > 0 ? iteration % frequency == 0 : isWithinBudget)) {
            Entry entry = new Entry(iteration, epoch, measure(model));
            history.add(entry);
            entry.readings.forEach(reading -> LOG.info("Iteration {}, {}", iteration, reading));
            spentNanoseconds += clock.getAsLong() - now;
        }
    }

    /** Measures a network now, outside the budget and the history. A layer whose output is not finite is left out. */
    public synchronized List<Reading> measure(Model model) {
        List<Reading> readings = new ArrayList<>(inputReadings);
        List<Matrix> outputs = probe.computeOutputs(model);
        try {
            List<String> names = Probe.getLayerNames(model);
            for (int i = 0; i < names.size(); i++) {
                measureLayer(names.get(i), outputs.get(i), readings);
            }
        } finally {
            outputs.forEach(Matrix::close);
        }
        return List.copyOf(readings);
    }

    /** Returns all entries, oldest first. */
    public synchronized List<Entry> history() {
        return List.copyOf(history);
    }

    /** Returns the total time spent on the entries. */
    public synchronized Duration timeSpent() {
        return Duration.ofNanos(spentNanoseconds);
    }

    private void measureLayer(String layer, Matrix rows, List<Reading> readings) {
        try {
            Separation separation = Separation.measure(NdArrays.asArray(rows), probe.getClassIndices(), solver);
            readings.add(new Reading(
                    layer,
                    separation.delta(),
                    separation.centroidRadius(),
                    separation.verdict(),
                    separation.marginLower(),
                    separation.marginUpper()));
        } catch (InvalidInputException e) {
            // A listener must not stop the training of a network that diverges.
            LOG.warn("Cannot measure {}: {}", layer, e.getMessage());
        }
    }

    /** The settings of a {@link SeparationListener}. */
    public static final class Builder {
        private final MultiDataSet probe;
        private int maxRowCount = 250;
        private double budget = 0.03;
        private int frequency;
        private HardMargin solver = HardMargin.defaults().tolerance(0.01).budget(Duration.ofSeconds(1));
        private LongSupplier clock = System::nanoTime;

        private Builder(MultiDataSet probe) {
            this.probe = probe;
        }

        /** A larger probe is cut to a fixed sample of this many rows, with every class in it. The default is 250. */
        public Builder mostRows(int rowCount) {
            maxRowCount = Checks.requirePositive("mostRows", rowCount);
            return this;
        }

        /** Sets the listener's time as a fraction of the training time. The default is 0.03. */
        public Builder budget(double fraction) {
            budget = Checks.requirePositive("budget", fraction);
            return this;
        }

        /** Measures at this interval of iterations, regardless of the budget, so that two runs can be compared. */
        public Builder every(int iterations) {
            frequency = Checks.requirePositive("iterations", iterations);
            return this;
        }

        /** By default the margin's bounds close to 1%, with at most a second for each class and layer. */
        public Builder solver(HardMargin solver) {
            this.solver = solver;
            return this;
        }

        Builder clock(LongSupplier nanoseconds) {
            clock = nanoseconds;
            return this;
        }

        public SeparationListener build() {
            return new SeparationListener(this);
        }
    }
}

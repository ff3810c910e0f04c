package io.github.randomfeatures.train;

import io.github.randomfeatures.internal.Checks;
import java.util.ArrayList;
import java.util.List;
import org.deeplearning4j.nn.api.Model;
import org.deeplearning4j.optimize.api.BaseTrainingListener;
import org.nd4j.linalg.dataset.DataSet;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Logs and records the {@link Margins} of a probe set: at a fixed interval of iterations of {@code net.fit}, at the end
 * of each epoch, and after {@link Readout#fit}. Each entry costs one forward pass over the probe, and leaves training
 * unchanged.
 */
public final class MarginListener extends BaseTrainingListener {
    private static final Logger LOG = LoggerFactory.getLogger(MarginListener.class);

    private final DataSet probe;
    private final int frequency;
    private final List<Entry> history = new ArrayList<>();
    private int iteration;
    private int epoch;
    private boolean isUpToDate = true;

    /** The margins after an iteration. DL4J counts iterations and epochs from 0. */
    public record Entry(int iteration, int epoch, Margins margins) {}

    /**
     * @param probe labelled rows, usually a few thousand of the training set; they are copied
     * @param frequency the number of iterations between entries
     */
    public MarginListener(DataSet probe, int frequency) {
        // Invalid labels are rejected here, before training starts.
        LabelledPoints.find(probe);
        this.probe = probe.copy();
        this.frequency = Checks.requirePositive("frequency", frequency);
    }

    @Override
    public synchronized void iterationDone(Model model, int iteration, int epoch) {
        if (!Probe.isWholeNetwork(model)) {
            return;
        }
        this.iteration = iteration;
        this.epoch = epoch;
        isUpToDate = false;
        if (iteration % frequency == 0) {
            recordMargins(model);
        }
    }

    @Override
    public synchronized void onEpochEnd(Model model) {
        if (!isUpToDate) {
            recordMargins(model);
        }
    }

    private void recordMargins(Model model) {
        Margins margins = Margins.of(model, probe);
        history.add(new Entry(iteration, epoch, margins));
        isUpToDate = true;
        LOG.info("Iteration {}, {}", iteration, margins);
    }

    /** Returns all entries, oldest first. */
    public synchronized List<Entry> history() {
        return List.copyOf(history);
    }
}

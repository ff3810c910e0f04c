package io.github.randomfeatures.train;

import io.github.randomfeatures.data.Calibration;
import io.github.randomfeatures.data.Schema;
import io.github.randomfeatures.linalg.Vectors;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The immutable prediction for one row. Arrays follow the order of {@link Schema#labelNames()}. */
public final class Prediction {
    private final Schema schema;
    private final @Nullable Calibration calibration;
    private final double[] scores;
    private final List<String> unseenColumns;
    private final List<String> outlyingColumns;

    Prediction(
            Schema schema,
            @Nullable Calibration calibration,
            double[] scores,
            List<String> unseenColumns,
            List<String> outlyingColumns) {
        this.outlyingColumns = outlyingColumns;
        this.schema = schema;
        this.calibration = calibration;
        this.scores = scores;
        this.unseenColumns = List.copyOf(unseenColumns);
    }

    /** Returns the class with the highest score, spelled as in the training data. */
    public String label() {
        return schema.labelNames().get(classIndex());
    }

    /** Returns the index of {@link #label()} among the classes. */
    public int classIndex() {
        if (schema.isRegression()) {
            throw new IllegalStateException("a regression has no classes; call value() or scores()");
        }
        return Vectors.argmax(scores);
    }

    /** Returns the estimate of a regression with one target. */
    public double value() {
        if (!schema.isRegression() || scores.length > 1) {
            throw new IllegalStateException("only a regression with one target has a value; call label() or scores()");
        }
        return scores[0];
    }

    /** Returns a raw score for each class, or an estimate for each target. */
    public double[] scores() {
        return scores.clone();
    }

    /**
     * Returns one probability for each class. Only a {@linkplain Predictor#isCalibrated() calibrated} model has them.
     */
    public double[] probabilities() {
        if (calibration == null) {
            throw new IllegalStateException("the model has no probabilities; set a Calibration on its SvmOutputLayer");
        }
        return calibration.probabilities(scores);
    }

    /** Returns the columns of a raw record that held a category unseen in training, which was treated as missing. */
    public List<String> unseenColumns() {
        return unseenColumns;
    }

    /**
     * Returns the columns whose values are far outside those of the training rows. If there are any, the prediction is
     * an extrapolation, and its probabilities are not reliable.
     */
    public List<String> getOutlyingColumns() {
        return outlyingColumns;
    }

    @Override
    public String toString() {
        return schema.isRegression() ? Arrays.toString(scores) : label();
    }
}

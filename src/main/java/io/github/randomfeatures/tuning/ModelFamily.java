package io.github.randomfeatures.tuning;

import io.github.randomfeatures.data.InputKind;
import io.github.randomfeatures.data.Schema;
import io.github.randomfeatures.linalg.Precision;

/**
 * A kind of frozen layers, with the search that chooses them. {@link ModelSelector} does the rest for every family: it
 * samples and splits the rows, chooses the loss and the cost, calibrates, estimates, and fits all rows.
 */
public interface ModelFamily {
    boolean supportsInputKind(InputKind kind);

    /** Returns whether this family is used if the user names none. */
    boolean isDefaultFor(Schema schema, TuningOptions options);

    /** Rejects options that do not apply to this family. */
    void validateOptions(TuningOptions options);

    /** Returns false if the options leave nothing to choose, so that a small sample suffices for calibration. */
    boolean requiresSearch(Schema schema, TuningOptions options);

    /** Returns the precision to compute in, unless the data needs DOUBLE. */
    default Precision getPreferredPrecision(Schema schema) {
        return Precision.FLOAT;
    }

    /** Chooses the layers, using only the tuning rows of {@code sample}. Constants may be left for the final fit. */
    Architecture selectArchitecture(TuningSample sample, TuningOptions options);
}

package io.github.randomfeatures.tuning;

import io.github.randomfeatures.solver.LinearModel;
import io.github.randomfeatures.solver.Svm;
import org.jspecify.annotations.Nullable;

/**
 * Settings for the output layer, with their validation on the tuning rows.
 *
 * @param rowCount the number of tuning rows that were fitted or validated
 * @param model one of the validated fits, or null if no row could be validated
 * @param fittedRowCount the number of rows that {@code model} was fitted on
 * @param ridge present if ridge regression chose the cost; its Gram matrix accelerates fits on more rows
 */
record OutputLayerFit(
        Svm svm,
        double cost,
        ValidationScores validation,
        int rowCount,
        @Nullable LinearModel model,
        int fittedRowCount,
        @Nullable RidgeValidation ridge)
        implements AutoCloseable {

    OutputLayerFit withSvm(Svm newSvm) {
        return new OutputLayerFit(newSvm, cost, validation, rowCount, model, fittedRowCount, ridge);
    }

    @Override
    public void close() {
        if (ridge != null) {
            ridge.close();
        }
    }
}

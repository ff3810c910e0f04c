package io.github.randomfeatures.cli;

import io.github.randomfeatures.internal.text.CellParser;
import io.github.randomfeatures.train.Prediction;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Counts the predictions for rows that are far outside the training data. */
final class OutlierSummary {
    private final Set<String> columnNames = new LinkedHashSet<>();
    private long rowCount;
    private long outlierCount;
    private long firstRowNumber;

    void addPrediction(Prediction prediction) {
        rowCount++;
        if (!prediction.getOutlyingColumns().isEmpty()) {
            columnNames.addAll(prediction.getOutlyingColumns());
            firstRowNumber = outlierCount++ == 0 ? rowCount : firstRowNumber;
        }
    }

    void printWarning(Output output) {
        if (outlierCount > 0) {
            output.printNote(
                    "warning: %,d of %,d rows, first row %,d, have values far outside the training range in %s, so their predictions are extrapolations; --json marks them",
                    outlierCount, rowCount, firstRowNumber, CellParser.quoteAll(List.copyOf(columnNames)));
        }
    }
}

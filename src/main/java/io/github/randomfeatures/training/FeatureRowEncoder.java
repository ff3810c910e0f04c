package io.github.randomfeatures.training;

import io.github.randomfeatures.data.RowBatch;
import io.github.randomfeatures.data.RowSource;
import io.github.randomfeatures.data.TargetEncoding;
import io.github.randomfeatures.linalg.FeatureMap;
import io.github.randomfeatures.linalg.Precision;
import io.github.randomfeatures.pipeline.FeaturePipeline;
import io.github.randomfeatures.solver.internal.LocalRows;
import java.io.Serializable;
import java.util.function.LongConsumer;

/** Converts labelled rows to the features and targets that the solver stores. Every backend uses it. */
public record FeatureRowEncoder(FeaturePipeline pipeline, Precision precision, TargetEncoding targetEncoding)
        implements Serializable {
    /**
     * Adds all rows of {@code source} to {@code destination}, and returns their number.
     *
     * @param progress receives the number of rows added so far, before each block
     */
    public long addRows(RowSource source, LocalRows destination, LongConsumer progress) {
        FeatureMap map = pipeline.createFeatureMap(precision);
        long rowCount = 0;
        for (RowBatch block :
                source.regroup(Math.min(destination.getBlockRowCount(), pipeline.getBlockRowCount(precision)))) {
            progress.accept(rowCount);
            pipeline.checkInputs(block.inputs());
            destination.addBlock(
                    targetEncoding.encodeProblems(block.labels()),
                    block.getWeights(),
                    features -> block.inputs().computeFeatures(map, features));
            rowCount += block.getRowCount();
        }
        return rowCount;
    }
}

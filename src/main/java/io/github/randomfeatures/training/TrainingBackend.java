package io.github.randomfeatures.training;

import io.github.randomfeatures.data.Interval;
import io.github.randomfeatures.data.RowSample;
import io.github.randomfeatures.data.RowSource;
import io.github.randomfeatures.layer.LayerInput;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Moments;
import io.github.randomfeatures.linalg.Precision;
import io.github.randomfeatures.pipeline.FeaturePipeline;
import io.github.randomfeatures.solver.Svm;
import io.github.randomfeatures.solver.internal.SvmProblem;
import java.io.Serializable;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Labelled rows wherever they are stored. Training and model selection use only this interface, so they run unchanged
 * on one machine and on a cluster.
 */
public interface TrainingBackend {
    /** The number of rows from which a layer fits its constants if the rows cannot be streamed to this process. */
    int LAYER_SAMPLE_ROW_COUNT = 20_000;

    /** Reduces the rows to a value, one partition at a time. */
    interface RowAggregator<S> extends Serializable {
        /** Reads {@code partition}, which may be empty, at most once. */
        S aggregate(RowSource partition);

        S merge(S first, S second);
    }

    <S> S aggregateRows(RowAggregator<S> aggregator);

    /** Returns the statistics, which are computed once. Invalid rows are rejected here. */
    DatasetStatistics getStatistics();

    /** Returns the moments of the input columns. If called before {@link #getStatistics}, one pass serves both. */
    Moments getInputMoments();

    /** Returns a copy of at most {@code maxRowCount} random rows, which the caller closes. */
    RowSample sampleRows(int maxRowCount, Precision precision, long seed);

    /**
     * Returns a backend with the same rows, but with each regression target clipped to its element of {@code ranges}.
     */
    TrainingBackend clipTargets(List<Interval> ranges);

    /** Returns all rows if this process can stream them, and null otherwise. */
    @Nullable
    RowSource getLocalRows();

    /** Computes the features of all rows and stores them for the solver, within the memory limit of {@code svm}. */
    SvmProblem createProblem(FeatureRowEncoder encoder, Svm svm);

    /** Returns the output of {@code pipeline} on the rows, for the next layer to fit its constants to. */
    default LayerInput getLayerInput(FeaturePipeline pipeline, Precision precision) {
        return new LayerInput() {
            @Override
            public Moments computeMoments() {
                return pipeline.layers().isEmpty()
                        ? getInputMoments()
                        : aggregateRows(new PipelineOutput.MomentsAggregator(pipeline, precision));
            }

            @Override
            public Iterable<Matrix> getBlocks() {
                // A layer must not see rows that would be rejected.
                getStatistics();
                RowSource rows = Objects.requireNonNullElseGet(
                        getLocalRows(),
                        () -> RowSource.wrap(
                                sampleRows(LAYER_SAMPLE_ROW_COUNT, precision, 0).rows()));
                return new PipelineOutput(rows, pipeline, precision).getBlocks();
            }
        };
    }
}

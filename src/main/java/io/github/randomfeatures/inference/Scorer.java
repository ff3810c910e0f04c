package io.github.randomfeatures.inference;

import io.github.randomfeatures.data.InputBlock;
import io.github.randomfeatures.data.Schema;
import io.github.randomfeatures.internal.dl4j.Network;
import io.github.randomfeatures.linalg.Parallel;
import io.github.randomfeatures.pipeline.FeaturePipeline;
import io.github.randomfeatures.training.OutputWeights;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;

/** A snapshot of a network that any number of threads can run at once, which {@code net.output} does not allow. */
public abstract sealed class Scorer permits PipelineScorer, NetworkScorer {
    private static final int MIN_TASK_ROW_COUNT = 16;
    private static final int MAX_TASK_ROW_COUNT = 1024;

    Scorer() {}

    public static Scorer create(MultiLayerNetwork net, Schema schema) {
        FeaturePipeline pipeline = FeaturePipeline.tryExtract(net);
        return pipeline == null
                ? new NetworkScorer(net, schema)
                : new PipelineScorer(
                        pipeline, OutputWeights.read(net), Network.wrap(net).getPrecision());
    }

    /** Returns the raw scores of each row. One row runs on the calling thread, and a batch uses every core. */
    public double[][] computeScores(InputBlock inputs) {
        int rowCount = inputs.getRowCount();
        int rowsPerThread = 1 + (rowCount - 1) / Parallel.getThreadCount();
        // A task on sparse rows has a fixed cost for each column, so each thread gets one task.
        int taskRowCount = inputs.getSparseRows() != null ? rowsPerThread : Math.min(MAX_TASK_ROW_COUNT, rowsPerThread);
        double[][] scores = new double[rowCount][];
        Parallel.forEachChunk(
                rowCount,
                Math.max(MIN_TASK_ROW_COUNT, taskRowCount),
                (startIndex, endIndex) -> System.arraycopy(
                        scoreChunk(inputs.sliceRows(startIndex, endIndex)),
                        0,
                        scores,
                        startIndex,
                        endIndex - startIndex));
        return scores;
    }

    abstract double[][] scoreChunk(InputBlock inputs);
}

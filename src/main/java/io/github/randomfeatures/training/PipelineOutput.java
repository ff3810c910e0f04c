package io.github.randomfeatures.training;

import io.github.randomfeatures.data.InputBlock;
import io.github.randomfeatures.data.RowBatch;
import io.github.randomfeatures.data.RowSource;
import io.github.randomfeatures.internal.dl4j.NdArrays;
import io.github.randomfeatures.layer.LayerInput;
import io.github.randomfeatures.linalg.FeatureMap;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.MemoryBudget;
import io.github.randomfeatures.linalg.Moments;
import io.github.randomfeatures.linalg.Precision;
import io.github.randomfeatures.linalg.SparseRows;
import io.github.randomfeatures.pipeline.FeaturePipeline;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.shade.guava.collect.AbstractIterator;

/** The output of {@code pipeline} on {@code rows}, computed again in each pass, a block at a time. */
public record PipelineOutput(RowSource rows, FeaturePipeline pipeline, Precision precision) implements LayerInput {
    record MomentsAggregator(FeaturePipeline pipeline, Precision precision)
            implements TrainingBackend.RowAggregator<Moments> {
        @Override
        public Moments aggregate(RowSource partition) {
            return new PipelineOutput(partition, pipeline, precision).computeMoments();
        }

        @Override
        public Moments merge(Moments first, Moments second) {
            return first.merge(second);
        }
    }

    /** Sparse rows are measured by their entries if the pipeline keeps them sparse. */
    @Override
    public Moments computeMoments() {
        Moments moments = new Moments(pipeline.getOutputCount());
        for (RowBatch batch : rows) {
            SparseRows sparseFeatures = pipeline.tryComputeSparse(batch.inputs(), precision);
            if (sparseFeatures != null) {
                moments.add(sparseFeatures);
            } else {
                new PipelineOutput(RowSource.wrap(batch), pipeline, precision)
                        .getBlocks()
                        .forEach(moments::add);
            }
        }
        return moments;
    }

    @Override
    public Iterable<Matrix> getBlocks() {
        FeatureMap map = pipeline.createFeatureMap(precision);
        RowSource blocks = rows.regroup(pipeline.getBlockRowCount(precision));
        return () -> new AbstractIterator<>() {
            private final Iterator<RowBatch> remainingBlocks = blocks.iterator();
            private Matrix buffer = Matrix.allocate(precision, 0, map.getOutputCount());

            @Override
            protected @Nullable Matrix computeNext() {
                if (!remainingBlocks.hasNext()) {
                    buffer.close();
                    return endOfData();
                }
                InputBlock inputs = remainingBlocks.next().inputs();
                pipeline.checkInputs(inputs);
                if (pipeline.layers().isEmpty() && inputs.seriesChannelCount() > 0) {
                    // Blocks of series differ in width, so the buffer cannot hold them.
                    return inputs.toMatrix(inputs.getPrecision());
                }
                if (buffer.getRowCount() < inputs.getRowCount()) {
                    buffer = Matrix.allocate(precision, inputs.getRowCount(), map.getOutputCount());
                }
                Matrix features = buffer.sliceRows(0, inputs.getRowCount());
                inputs.computeFeatures(map, features);
                return features;
            }
        };
    }

    /** Returns the output for all {@code rowCount} rows in a new array. */
    public INDArray toArray(int rowCount) {
        MemoryBudget.require(
                (double) rowCount * pipeline.getOutputCount() * precision.getByteCount(),
                "the features",
                "use fewer rows, or a smaller width");
        FeatureMap map = pipeline.createFeatureMap(precision);
        return NdArrays.createArray(precision, rowCount, map.getOutputCount(), features -> {
            int startIndex = 0;
            for (RowBatch block : rows.regroup(pipeline.getBlockRowCount(precision))) {
                pipeline.checkInputs(block.inputs());
                block.inputs().computeFeatures(map, features.sliceRows(startIndex, startIndex + block.getRowCount()));
                startIndex += block.getRowCount();
            }
        });
    }
}

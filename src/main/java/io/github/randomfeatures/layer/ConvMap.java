package io.github.randomfeatures.layer;

import io.github.randomfeatures.linalg.Blas;
import io.github.randomfeatures.linalg.FeatureMap;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Parallel;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.ObjIntConsumer;

/** Computes the features of one image at a time, so that its patches and responses stay in the cache. */
final class ConvMap implements FeatureMap {
    private static final int IMAGES_PER_TASK = 8;

    /** @param filters a column for each filter, a row for each row of {@link Patches#extractPatches} */
    record Bank(BankGeometry geometry, Matrix filters) {}

    private record Stage(Patches patches, Matrix filters, Pooling pooling, int startIndex, int endIndex) {
        void computeResponses(Matrix image) {
            Blas.gemm(1, patches.extractPatches(image), true, filters, false, 0, pooling.getResponses());
        }
    }

    private final List<Bank> banks;
    private final double pixelMean;
    private final double pixelDeviation;
    private final int outputCount;
    /** Allocating a thread's buffers takes longer than one image, so they are reused between calls. */
    private final Queue<Stage[]> idleStages = new ConcurrentLinkedQueue<>();

    ConvMap(List<Bank> banks, double pixelMean, double pixelDeviation) {
        this.banks = banks;
        this.pixelMean = pixelMean;
        this.pixelDeviation = pixelDeviation;
        outputCount = Math.toIntExact(
                banks.stream().mapToLong(bank -> bank.geometry.getOutputCount()).sum());
    }

    @Override
    public int getInputCount() {
        BankGeometry geometry = banks.get(0).geometry;
        return geometry.channelCount()
                * geometry.vertical().pixelCount()
                * geometry.horizontal().pixelCount();
    }

    @Override
    public int getOutputCount() {
        return outputCount;
    }

    @Override
    public void forward(Matrix inputs, Matrix outputs) {
        forEachImage(inputs.getRowCount(), (stage, i) -> {
            stage.computeResponses(inputs.sliceRows(i, i + 1));
            outputs.sliceRows(i, i + 1)
                    .sliceColumns(stage.startIndex, stage.endIndex)
                    .assign(stage.pooling.computeFeatures());
        });
    }

    @Override
    public void backward(Matrix inputs, Matrix outputGradient, Matrix inputGradient) {
        inputGradient.clear();
        forEachImage(inputs.getRowCount(), (stage, i) -> {
            stage.computeResponses(inputs.sliceRows(i, i + 1));
            stage.pooling.backward(outputGradient
                    .sliceColumns(stage.startIndex, stage.endIndex)
                    .getRow(i));
            Matrix responses = stage.pooling.getResponses();
            try (Matrix gradient =
                    Matrix.allocate(inputs.getPrecision(), stage.filters.getRowCount(), responses.getRowCount())) {
                Blas.multiplyTransposed(stage.filters, responses, gradient);
                stage.patches.backward(gradient.toArrays(), inputGradient.sliceRows(i, i + 1));
            }
        });
    }

    private void forEachImage(int imageCount, ObjIntConsumer<Stage> action) {
        Parallel.forEachChunk(imageCount, IMAGES_PER_TASK, (startIndex, endIndex) -> {
            Stage[] cachedStages = idleStages.poll();
            Stage[] stages = cachedStages == null ? createStages() : cachedStages;
            for (Stage stage : stages) {
                for (int i = startIndex; i < endIndex; i++) {
                    action.accept(stage, i);
                }
            }
            idleStages.add(stages);
        });
    }

    private Stage[] createStages() {
        Stage[] stages = new Stage[banks.size()];
        for (int bankIndex = 0, startIndex = 0; bankIndex < stages.length; startIndex = stages[bankIndex++].endIndex) {
            BankGeometry geometry = banks.get(bankIndex).geometry;
            Matrix filters = banks.get(bankIndex).filters;
            stages[bankIndex] = new Stage(
                    new Patches(geometry, pixelMean, pixelDeviation, filters.getPrecision()),
                    filters,
                    new Pooling(geometry, outputCount, filters.getPrecision()),
                    startIndex,
                    startIndex + (int) geometry.getOutputCount());
        }
        return stages;
    }
}

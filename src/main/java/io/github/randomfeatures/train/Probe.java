package io.github.randomfeatures.train;

import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.internal.dl4j.NdArrays;
import io.github.randomfeatures.internal.dl4j.Network;
import io.github.randomfeatures.linalg.Matrices;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.MemoryBudget;
import io.github.randomfeatures.training.LayerInputExtractor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.deeplearning4j.nn.api.Layer;
import org.deeplearning4j.nn.api.Model;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.api.MultiDataSet;

/** A copy of some labelled examples, and what each layer of a network makes of them. */
final class Probe {
    private final INDArray[] features;
    private final @Nullable INDArray @Nullable [] masks;
    private final LabelledPoints points;
    /** The index in the original data of each example in {@link #features}. */
    private final int[] examples;

    /** The first labels are the classes. At most {@code maxPointCount} points are retained, with every class among them. */
    Probe(MultiDataSet data, int maxPointCount) {
        points = LabelledPoints.find(data).sample(maxPointCount);
        int[] classes = points.getClasses();
        Checks.require(Arrays.stream(classes).anyMatch(k -> k != classes[0]), "the probe needs rows of two classes");
        examples = points.getExamples();
        features = select(data.getFeatures(), examples);
        masks = data.getFeaturesMaskArrays() == null ? null : select(data.getFeaturesMaskArrays(), examples);
        Arrays.stream(features)
                .forEach(input -> Matrices.requireFinite("the probe", NdArrays.asMatrix(input), input.rank() == 3));
    }

    int[] getClassIndices() {
        return points.getClasses();
    }

    List<Matrix> getInputs() {
        return IntStream.range(0, features.length)
                .mapToObj(index ->
                        points.selectPoints(features[index], examples, masks == null ? null : masks[index], true))
                .toList();
    }

    /** Pretraining tells listeners of single layers, whose input is not the probe. */
    static boolean isWholeNetwork(Model model) {
        return !(model instanceof Layer layer) || layer.type() == Layer.Type.MULTILAYER;
    }

    /** In the order of {@link #computeOutputs}. */
    static List<String> getLayerNames(Model model) {
        return Network.wrap(model).getLayers().stream()
                .map(Network::getLayerName)
                .toList();
    }

    /** Returns each layer's output at inference, with one row for each point. The caller closes them. */
    List<Matrix> computeOutputs(Model model) {
        return computePoints(Network.wrap(model)::computeActivations);
    }

    /** Returns the input of the output layer, with one row for each point. The caller closes it. */
    Matrix computeOutputLayerInput(Network network) {
        return computePoints((inputs, inputMasks) -> {
                    List<INDArray> below = network.computeActivationsBelow(
                            network.getOutputLayer(), inputs[0], inputMasks == null ? null : inputMasks[0]);
                    return below.subList(below.size() - 1, below.size());
                })
                .get(0);
    }

    private interface ForwardPass {
        List<INDArray> run(INDArray[] inputs, @Nullable INDArray @Nullable [] inputMasks);
    }

    private List<Matrix> computePoints(ForwardPass forwardPass) {
        int batchSize = LayerInputExtractor.getBatchRowCount(
                Arrays.stream(features).mapToLong(INDArray::length).sum() / examples.length);
        List<Matrix> outputs = new ArrayList<>();
        int pointCount = 0;
        for (int startIndex = 0; startIndex < examples.length; startIndex += batchSize) {
            int endIndex = Math.min(examples.length, startIndex + batchSize);
            int[] rows = IntStream.range(startIndex, endIndex).toArray();
            int[] batchExamples = Arrays.copyOfRange(examples, startIndex, endIndex);
            // The pass gets copies, since a layer may overwrite or return its input.
            List<INDArray> activations =
                    forwardPass.run(select(features, rows), masks == null ? null : select(masks, rows));
            INDArray mask = masks == null ? null : select(masks, rows)[0];
            List<Matrix> batchPoints = activations.stream()
                    .map(array -> points.selectPoints(array, batchExamples, mask, false))
                    .toList();
            if (startIndex == 0) {
                allocate(batchPoints, outputs);
            }
            int batchPointCount = batchPoints.get(0).getRowCount();
            for (int layer = 0; layer < batchPoints.size(); layer++) {
                outputs.get(layer)
                        .sliceRows(pointCount, pointCount + batchPointCount)
                        .assign(batchPoints.get(layer));
            }
            pointCount += batchPointCount;
            batchPoints.forEach(Matrix::close);
            activations.stream().filter(INDArray::closeable).forEach(INDArray::close);
        }
        return outputs;
    }

    private void allocate(List<Matrix> batchPoints, List<Matrix> outputs) {
        double pointBytes = batchPoints.stream()
                .mapToDouble(rows -> (double) rows.getByteCount() / rows.getRowCount())
                .sum();
        MemoryBudget.require(pointBytes * getClassIndices().length, "the probe's activations", "use fewer rows");
        batchPoints.forEach(rows ->
                outputs.add(Matrix.allocate(rows.getPrecision(), getClassIndices().length, rows.getColumnCount())));
    }

    private static INDArray[] select(@Nullable INDArray[] arrays, int[] rows) {
        return Arrays.stream(arrays)
                .map(array -> array == null ? null : NdArrays.selectRows(array, rows))
                .toArray(INDArray[]::new);
    }
}

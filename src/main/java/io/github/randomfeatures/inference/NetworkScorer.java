package io.github.randomfeatures.inference;

import io.github.randomfeatures.data.DenseInputs;
import io.github.randomfeatures.data.InputBlock;
import io.github.randomfeatures.data.InputKind;
import io.github.randomfeatures.data.Schema;
import io.github.randomfeatures.data.SeriesLayout;
import io.github.randomfeatures.internal.dl4j.NdArrays;
import io.github.randomfeatures.internal.dl4j.Network;
import io.github.randomfeatures.layer.SvmOutputLayer;
import io.github.randomfeatures.linalg.Precision;
import java.util.Arrays;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.LongStream;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.ndarray.INDArray;

/** Scores a network that has trained layers through DL4J. It keeps one clone for each concurrent call. */
final class NetworkScorer extends Scorer {
    private static final int BATCH_ROW_COUNT = 256;

    private final MultiLayerNetwork original;
    private final Queue<MultiLayerNetwork> idleClones = new ConcurrentLinkedQueue<>();
    private final Precision precision;

    /** The shape of a batch, with -1 for the number of rows. */
    private final long[] batchShape;
    /** Null unless the network takes time series. */
    private final @Nullable SeriesLayout seriesLayout;

    NetworkScorer(MultiLayerNetwork net, Schema schema) {
        original = net.clone();
        SvmOutputLayer.of(original).disableProbabilities();
        seriesLayout = NetworkInputs.findSeriesLayout(net, schema);
        precision = Network.wrap(net).getPrecision();
        InputKind layout = NetworkInputs.takesImages(net) ? schema.getInputKind() : InputKind.TABLE;
        batchShape = LongStream.concat(LongStream.of(-1), Arrays.stream(layout.getExampleShape(schema)))
                .toArray();
    }

    @Override
    double[][] scoreChunk(InputBlock inputs) {
        MultiLayerNetwork net = acquireClone();
        double[][] scores = new double[inputs.getRowCount()][];
        for (int startIndex = 0; startIndex < scores.length; startIndex += BATCH_ROW_COUNT) {
            InputBlock batch = inputs.sliceRows(startIndex, Math.min(scores.length, startIndex + BATCH_ROW_COUNT));
            try (DenseInputs masked = seriesLayout != null && !NetworkInputs.takesFlatSeries(net)
                            ? seriesLayout.toMaskedSequences(batch)
                            : null;
                    INDArray features = (masked == null ? batch : masked).toArray(precision);
                    INDArray mask = masked == null || masked.mask() == null
                            ? null
                            : NdArrays.toArray(masked.mask().copy(precision));
                    INDArray outputs = net.output(
                            seriesLayout == null ? features.reshape('c', batchShape) : features, false, mask, null)) {
                System.arraycopy(NdArrays.asMatrix(outputs).toArrays(), 0, scores, startIndex, batch.getRowCount());
            }
        }
        idleClones.add(net);
        return scores;
    }

    private MultiLayerNetwork acquireClone() {
        MultiLayerNetwork clone = idleClones.poll();
        if (clone != null) {
            return clone;
        }
        synchronized (original) {
            return original.clone();
        }
    }
}

package io.github.randomfeatures.compare;

import io.github.randomfeatures.layer.ReluStack;
import io.github.randomfeatures.layer.Thaw;
import io.github.randomfeatures.random.RandomStream;
import java.util.List;
import org.deeplearning4j.nn.api.Layer;
import org.deeplearning4j.nn.conf.ConvolutionMode;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.ActivationLayer;
import org.deeplearning4j.nn.conf.layers.BaseLayer;
import org.deeplearning4j.nn.conf.layers.BatchNormalization;
import org.deeplearning4j.nn.conf.layers.ConvolutionLayer;
import org.deeplearning4j.nn.conf.layers.DenseLayer;
import org.deeplearning4j.nn.conf.layers.GlobalPoolingLayer;
import org.deeplearning4j.nn.conf.layers.OutputLayer;
import org.deeplearning4j.nn.conf.layers.PoolingType;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.deeplearning4j.nn.weights.WeightInit;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.learning.config.Adam;
import org.nd4j.linalg.learning.regularization.WeightDecay;
import org.nd4j.linalg.lossfunctions.LossFunctions.LossFunction;

/** Creates the networks of the standard arms. */
final class Architectures {
    private static final double WEIGHT_DECAY = 0.1;
    private static final int MAX_FEATURE_MAP_SIDE = 16;

    private static final int MIN_SERIES_DEPTH = 3;
    private static final int MAX_SERIES_MAP_LENGTH = 16;

    private Architectures() {}

    /** Creates one frozen random layer for each of {@code widths}, which may be empty, followed by an output layer. */
    static MultiLayerNetwork createRandomNetwork(Encoding encoding, InputForm input, long seed, int... widths) {
        NeuralNetConfiguration.ListBuilder layers = createListBuilder(seed);
        int inputCount = (int) encoding.getExampleShape(input)[0];
        ReluStack.create(widths).createLayers(inputCount, seed).forEach(layers::layer);
        return buildNetwork(layers, encoding, InputType.feedForward(inputCount));
    }

    /** Creates the network of {@link #createRandomNetwork} with the same initial weights, all of them trainable. */
    static MultiLayerNetwork createLearnedNetwork(Encoding encoding, long seed, int... widths) {
        // Dense layers overfit more on images than on tables, and more at depth two than at depth one.
        boolean isDeep = widths.length > 1;
        double decay = encoding.isImages() ? (isDeep ? 4 : 1) * WEIGHT_DECAY : (isDeep ? 1 : 0.1) * WEIGHT_DECAY;
        return applyWeightDecay(
                Thaw.randomLayers(createRandomNetwork(encoding, InputForm.CONDITIONED, seed, widths), new Adam()),
                decay);
    }

    /**
     * Creates the CNN. It uses strides instead of pooling, because DL4J's CPU time grows with the number of
     * activations.
     */
    static MultiLayerNetwork createCnn(Encoding encoding, long seed) {
        long[] shape = encoding.getExampleShape(InputForm.IMAGES);
        NeuralNetConfiguration.ListBuilder layers = createListBuilder(seed);
        long shortSide = Math.min(shape[1], shape[2]);
        long longSide = Math.max(shape[1], shape[2]);
        for (int depth = 0; depth == 0 || longSide > MAX_FEATURE_MAP_SIDE; depth++) {
            int kernelSize = depth == 0 ? 5 : 3;
            boolean padded = shortSide < 2L * kernelSize;
            layers.layer(new ConvolutionLayer.Builder(kernelSize, kernelSize)
                    .stride(2, 2)
                    .convolutionMode(padded ? ConvolutionMode.Same : ConvolutionMode.Truncate)
                    .nOut(depth == 0 ? 16 : 32)
                    .build());
            shortSide = (shortSide - (padded ? 1 : kernelSize)) / 2 + 1;
            longSide = (longSide - (padded ? 1 : kernelSize)) / 2 + 1;
        }
        layers.layer(new DenseLayer.Builder().nOut(128).build());
        return applyWeightDecay(
                buildNetwork(layers, encoding, InputType.convolutionalFlat(shape[1], shape[2], shape[0])),
                WEIGHT_DECAY);
    }

    /**
     * A fully convolutional network for series, with batch normalisation and global average pooling. Strides widen the
     * receptive field to most of the series at a fraction of the cost of wide kernels.
     */
    static MultiLayerNetwork createSeriesCnn(Encoding encoding, long seed) {
        long[] shape = encoding.getExampleShape(InputForm.ORIGINAL);
        NeuralNetConfiguration.ListBuilder layers = createListBuilder(seed);
        long length = shape[1];
        for (int depth = 0; depth < MIN_SERIES_DEPTH || length > MAX_SERIES_MAP_LENGTH; depth++) {
            int stride = length > 8 * MAX_SERIES_MAP_LENGTH ? 4 : length > MAX_SERIES_MAP_LENGTH ? 2 : 1;
            layers.layer(new ConvolutionLayer.Builder(1, depth == 0 || stride == 4 ? 9 : 5)
                            .stride(1, stride)
                            .convolutionMode(ConvolutionMode.Same)
                            .activation(Activation.IDENTITY)
                            .nOut(depth == 0 ? 32 : 64)
                            .build())
                    .layer(new BatchNormalization.Builder()
                            .activation(Activation.IDENTITY)
                            .build())
                    .layer(new ActivationLayer(Activation.RELU));
            length = (length + stride - 1) / stride;
        }
        layers.layer(new GlobalPoolingLayer.Builder(PoolingType.AVG).build());
        return buildNetwork(layers, encoding, InputType.convolutionalFlat(1, shape[1], shape[0]));
    }

    private static NeuralNetConfiguration.ListBuilder createListBuilder(long seed) {
        return new NeuralNetConfiguration.Builder()
                // ND4J replaces a seed of 0 with the system time.
                .seed(RandomStream.deriveSeed(seed, -3) | 1)
                .updater(new Adam())
                .weightInit(WeightInit.RELU)
                .activation(Activation.RELU)
                .list();
    }

    private static MultiLayerNetwork buildNetwork(
            NeuralNetConfiguration.ListBuilder layers, Encoding encoding, InputType input) {
        boolean isRegression = encoding.isRegression();
        layers.layer(new OutputLayer.Builder(isRegression ? LossFunction.MSE : LossFunction.MCXENT)
                .activation(isRegression ? Activation.IDENTITY : Activation.SOFTMAX)
                .weightInit(WeightInit.XAVIER)
                .nOut(encoding.getOutputCount())
                .build());
        MultiLayerNetwork network =
                new MultiLayerNetwork(layers.setInputType(input).build());
        network.init();
        return network;
    }

    /** Adds decoupled weight decay (AdamW) to each layer. DL4J would apply a network-level decay twice. */
    private static MultiLayerNetwork applyWeightDecay(MultiLayerNetwork network, double decay) {
        for (Layer layer : network.getLayers()) {
            ((BaseLayer) layer.conf().getLayer()).setRegularization(List.of(new WeightDecay(decay, true)));
        }
        return network;
    }
}

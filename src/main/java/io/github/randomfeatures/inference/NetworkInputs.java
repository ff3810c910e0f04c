package io.github.randomfeatures.inference;

import io.github.randomfeatures.data.Schema;
import io.github.randomfeatures.data.SeriesLayout;
import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.layer.FixedLayer;
import io.github.randomfeatures.layer.RandomConv1DLayer;
import io.github.randomfeatures.layer.RandomConvLayer;
import io.github.randomfeatures.layer.SvmOutputLayer;
import org.deeplearning4j.nn.conf.InputPreProcessor;
import org.deeplearning4j.nn.conf.RNNFormat;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.BaseRecurrentLayer;
import org.deeplearning4j.nn.conf.layers.Convolution1DLayer;
import org.deeplearning4j.nn.conf.layers.DenseLayer;
import org.deeplearning4j.nn.conf.layers.FeedForwardLayer;
import org.deeplearning4j.nn.conf.layers.Layer;
import org.deeplearning4j.nn.conf.layers.misc.FrozenLayer;
import org.deeplearning4j.nn.conf.layers.recurrent.Bidirectional;
import org.deeplearning4j.nn.conf.layers.wrapper.BaseWrapperLayer;
import org.deeplearning4j.nn.conf.preprocessor.CnnToFeedForwardPreProcessor;
import org.deeplearning4j.nn.conf.preprocessor.FeedForwardToCnnPreProcessor;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.jspecify.annotations.Nullable;

/** Infers the form of a network's input from its configuration, since DL4J does not retain the {@code InputType}. */
public final class NetworkInputs {
    private NetworkInputs() {}

    /** Returns a schema of plain numbers or images, with classes named 0, 1, 2 and so on. */
    public static Schema inferSchema(MultiLayerNetwork net) {
        InputPreProcessor first = getFirstPreprocessor(net);
        if (first instanceof FeedForwardToCnnPreProcessor image) {
            return createImageSchema(net, image.getNumChannels(), image.getInputHeight(), image.getInputWidth());
        } else if (first instanceof CnnToFeedForwardPreProcessor image) {
            return createImageSchema(net, image.getNumChannels(), image.getInputHeight(), image.getInputWidth());
        } else if (first == null && getFirstLayer(net) instanceof RandomConvLayer convolution) {
            int[] shape = convolution.inputShape();
            return createImageSchema(net, shape[0], shape[1], shape[2]);
        } else if (first == null && getFirstLayer(net) instanceof RandomConv1DLayer convolution) {
            int[] shape = convolution.getInputShape();
            return createPlainSchema(net, 1).withSeriesShape(shape[0], shape[1]);
        } else if (first == null && takesFlatRows(net) && getFirstLayer(net) instanceof FeedForwardLayer layer) {
            return createPlainSchema(net, layer.getNIn());
        }
        throw Checks.createException(
                "the network does not show the size of its input; set a Schema on its SvmOutputLayer");
    }

    /** Returns the layout in which {@code net} takes the series of {@code schema}, or null if it takes no series. */
    public static @Nullable SeriesLayout findSeriesLayout(MultiLayerNetwork net, Schema schema) {
        Layer layer = getFirstLayer(net);
        if (layer instanceof FixedLayer fixedLayer) {
            return fixedLayer.getSeriesLayout();
        }
        Schema.Series series = schema.getSeries();
        return series == null || layer instanceof DenseLayer || layer instanceof SvmOutputLayer
                ? null
                : new SeriesLayout(series.channels(), getSequenceFormat(layer));
    }

    /** Returns whether the first layer takes flat series, with NaN for padding and missing values. */
    static boolean takesFlatSeries(MultiLayerNetwork net) {
        return getFirstLayer(net) instanceof FixedLayer;
    }

    /** Whether {@code net.output} needs channels, height and width as dimensions of their own. */
    static boolean takesImages(MultiLayerNetwork net) {
        InputPreProcessor first = getFirstPreprocessor(net);
        return first == null ? !takesFlatRows(net) : first instanceof CnnToFeedForwardPreProcessor;
    }

    /** Returns whether DL4J would flatten an image before the first layer. */
    private static boolean takesFlatRows(MultiLayerNetwork net) {
        return getFirstLayer(net).getPreProcessorForInputType(InputType.convolutional(1, 1, 1))
                instanceof CnnToFeedForwardPreProcessor;
    }

    private static RNNFormat getSequenceFormat(Layer layer) {
        if (layer instanceof Convolution1DLayer convolution) {
            return convolution.getRnnDataFormat();
        }
        if (layer instanceof Bidirectional bidirectional) {
            return bidirectional.getRNNDataFormat();
        }
        return layer instanceof BaseRecurrentLayer recurrent ? recurrent.getRnnDataFormat() : RNNFormat.NCW;
    }

    private static Schema createImageSchema(MultiLayerNetwork net, long channels, long height, long width) {
        return createPlainSchema(net, channels * height * width)
                .withImageShape((int) channels, (int) height, (int) width);
    }

    private static Schema createPlainSchema(MultiLayerNetwork net, long inputCount) {
        SvmOutputLayer head = SvmOutputLayer.of(net);
        return head.regression()
                ? Schema.regression((int) inputCount, (int) head.getNOut())
                : Schema.classification((int) inputCount, (int) head.getNOut());
    }

    private static @Nullable InputPreProcessor getFirstPreprocessor(MultiLayerNetwork net) {
        return net.getLayerWiseConfigurations().getInputPreProcess(0);
    }

    private static Layer getFirstLayer(MultiLayerNetwork net) {
        Layer layer = net.getLayerWiseConfigurations().getConf(0).getLayer();
        if (layer instanceof FrozenLayer frozen) {
            return frozen.getLayer();
        }
        return layer instanceof BaseWrapperLayer wrapper ? wrapper.getUnderlying() : layer;
    }
}

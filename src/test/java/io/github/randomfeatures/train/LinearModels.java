package io.github.randomfeatures.train;

import io.github.randomfeatures.data.Calibration;
import io.github.randomfeatures.data.Schema;
import io.github.randomfeatures.layer.SvmOutputLayer;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.factory.Nd4j;

/** Networks whose answers can be worked out by hand. */
public final class LinearModels {
    private LinearModels() {}

    /** @param weights one row for each output; there are no intercepts */
    public static MultiLayerNetwork createNetwork(Schema schema, double[]... weights) {
        MultiLayerNetwork net = new MultiLayerNetwork(new NeuralNetConfiguration.Builder()
                .dataType(DataType.DOUBLE)
                .list()
                .layer(new SvmOutputLayer.Builder()
                        .nIn(schema.inputs())
                        .nOut(weights.length)
                        .regression(schema.isRegression())
                        .build())
                .build());
        net.init();
        net.setParam("0_W", Nd4j.createFromArray(weights).transpose());
        SvmOutputLayer.of(net).setSchema(schema);
        return net;
    }

    /** Its outputs are its inputs. */
    public static MultiLayerNetwork createIdentityNetwork(Schema schema) {
        double[][] weights = new double[schema.inputs()][schema.inputs()];
        for (int i = 0; i < weights.length; i++) {
            weights[i][i] = 1;
        }
        return createNetwork(schema, weights);
    }

    /** Gives a two-class model odds of 3 to the power of the difference between its scores. */
    public static MultiLayerNetwork addCalibration(MultiLayerNetwork net) {
        double[][] scores = new double[40_000][];
        int[] classes = new int[scores.length];
        for (int i = 0; i < scores.length; i++) {
            scores[i] = new double[] {0, 1};
            classes[i] = i % 4 == 0 ? 0 : 1;
        }
        SvmOutputLayer.of(net).setCalibration(Calibration.fitTemperature(scores, classes));
        return net;
    }
}

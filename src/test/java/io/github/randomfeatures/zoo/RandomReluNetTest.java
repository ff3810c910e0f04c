package io.github.randomfeatures.zoo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.randomfeatures.data.Labels;
import io.github.randomfeatures.data.Synthetic;
import io.github.randomfeatures.layer.RandomReluLayer;
import io.github.randomfeatures.train.Margins;
import io.github.randomfeatures.train.Readout;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;

class RandomReluNetTest {
    @Test
    void fitsWithNoSettingGiven() {
        Synthetic spheres = Synthetic.concentricSpheres(5, 0.5);
        MultiLayerNetwork net = RandomReluNet.builder().build().fit(spheres.sample(500, 1));
        assertThat(Margins.of(net, spheres.sample(500, 2)).separated()).isTrue();
    }

    @Test
    void stacksTwoLayersWithTheirOwnBiasesOnImages() {
        RandomReluNet model = RandomReluNet.builder()
                .inputShape(1, 2, 3)
                .numClasses(3)
                .widths(16, 8)
                .maxBias(1, 3)
                .build();
        MultiLayerNetwork net = model.init();
        DataSet images =
                new DataSet(Nd4j.arange(18).reshape(3, 1, 2, 3), Labels.oneHot(new int[] {0, 1, 2}, 3, DataType.FLOAT));
        Readout.fit(net, images, model.svm().cost(1e4));

        assertThat(((RandomReluLayer) net.getLayer(2).getConfig()).getMaxBias()).isEqualTo(3);
        assertThat(net.layerInputSize(3)).isEqualTo(8);
        assertThat(net.predict(images.getFeatures())).containsExactly(0, 1, 2);
        assertThatThrownBy(() -> RandomReluNet.builder().maxBias(1, 2).build())
                .hasMessageContaining("2 maximal biases");
    }
}

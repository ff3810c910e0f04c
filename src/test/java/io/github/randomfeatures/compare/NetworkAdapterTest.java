package io.github.randomfeatures.compare;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.randomfeatures.data.LabelledData;
import io.github.randomfeatures.data.Synthetic;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.junit.jupiter.api.Test;

class NetworkAdapterTest {
    @Test
    void matchesMultiLayerNetworkFit() {
        RowView rows = Split.create(
                        LabelledData.classification(Synthetic.moons().sample(60, 1)), null, 0.2, 1)
                .train();
        MultiLayerNetwork reference = Architectures.createLearnedNetwork(rows.getEncoding(), 1, 8);
        NetworkAdapter adapter = NetworkAdapter.create(
                Architectures.createLearnedNetwork(rows.getEncoding(), 1, 8), InputForm.CONDITIONED, rows);
        for (int startIndex = 0; startIndex < 30; startIndex += 10) {
            RowView batch = rows.sliceRows(startIndex, startIndex + 10);
            reference.fit(batch.copyFeatures(InputForm.CONDITIONED), batch.copyLabels());
            adapter.fitBatch(batch);
            adapter.computeOutputs(rows);
        }
        assertThat(adapter.model().params().toDoubleVector())
                .containsExactly(reference.params().toDoubleVector());
    }
}

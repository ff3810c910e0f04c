package io.github.randomfeatures.training;

import io.github.randomfeatures.data.Labels;
import io.github.randomfeatures.data.RowBatch;
import io.github.randomfeatures.data.RowSource;
import io.github.randomfeatures.data.TargetEncoding;
import io.github.randomfeatures.training.contract.TrainingBackendContract;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;

class LocalBackendTest extends TrainingBackendContract {
    @Override
    protected TrainingBackend createBackend(double[][] rows, int[] classes) {
        DataSet data = new DataSet(Nd4j.createFromArray(rows), Labels.oneHot(classes, 3, DataType.DOUBLE));
        return new LocalBackend(RowSource.wrap(RowBatch.wrap(data)).regroup(37), new TargetEncoding(3, false));
    }
}

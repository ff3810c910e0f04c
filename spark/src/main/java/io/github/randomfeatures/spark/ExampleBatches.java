package io.github.randomfeatures.spark;

import io.github.randomfeatures.data.DenseInputs;
import io.github.randomfeatures.data.InputBlock;
import io.github.randomfeatures.data.RowBatch;
import io.github.randomfeatures.data.RowSource;
import io.github.randomfeatures.data.SparseInputs;
import io.github.randomfeatures.data.TargetEncoding;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Precision;
import io.github.randomfeatures.linalg.SparseRows;
import io.github.randomfeatures.training.DatasetStatistics;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.ml.linalg.SparseVector;
import org.apache.spark.ml.linalg.Vector;
import org.jspecify.annotations.Nullable;
import org.nd4j.shade.guava.collect.AbstractIterator;
import org.nd4j.shade.guava.collect.Iterators;
import org.nd4j.shade.guava.collect.Lists;

/** Converts Spark's vectors and examples to the library's batches. */
final class ExampleBatches {
    private ExampleBatches() {}

    /** Returns vectors of equal size in sparse form if that is faster, and otherwise densely in {@code precision}. */
    static InputBlock toInputs(List<Vector> vectors, Precision precision) {
        int size = vectors.get(0).size();
        long entryCount = 0;
        for (Vector vector : vectors) {
            DatasetStatistics.requireSameSize(size, vector.size());
            entryCount += vector.numActives();
        }
        if (SparseRows.isSparseEnough(entryCount, vectors.size(), size)) {
            SparseRows.Builder rows = new SparseRows.Builder(entryCount);
            for (Vector vector : vectors) {
                SparseVector row = vector.toSparse();
                for (int entry = 0; entry < row.numActives(); entry++) {
                    rows.add(row.indices()[entry], row.values()[entry]);
                }
                rows.endRow();
            }
            return new SparseInputs(rows.build(new double[size]));
        }
        Matrix rows = Matrix.allocate(precision, vectors.size(), size);
        for (int rowIndex = 0; rowIndex < vectors.size(); rowIndex++) {
            rows.writeRow(rowIndex, vectors.get(rowIndex).toArray());
        }
        return new DenseInputs(rows);
    }

    static RowBatch toBatch(List<Example> examples, TargetEncoding encoding, Precision precision) {
        return new RowBatch(
                toInputs(Lists.transform(examples, Example::features), precision),
                encoding.createLabels(
                        examples.stream().mapToDouble(Example::label).toArray()),
                examples.stream().mapToDouble(Example::weight).toArray());
    }

    /** Returns a source that can be read once. Each batch is closed when the next is requested. */
    static RowSource toRowSource(
            Iterator<Example> examples, int batchRowCount, TargetEncoding encoding, Precision precision) {
        Iterator<List<Example>> chunks = Iterators.partition(examples, batchRowCount);
        return () -> new AbstractIterator<>() {
            private @Nullable RowBatch batch;

            @Override
            protected @Nullable RowBatch computeNext() {
                if (batch != null) {
                    batch.close();
                }
                batch = chunks.hasNext() ? toBatch(chunks.next(), encoding, precision) : endOfData();
                return batch;
            }
        };
    }
}

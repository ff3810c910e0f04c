package io.github.randomfeatures.compare;

import io.github.randomfeatures.data.LabelledData;
import io.github.randomfeatures.data.Labels;
import io.github.randomfeatures.data.RowBatch;
import io.github.randomfeatures.data.RowSample;
import io.github.randomfeatures.data.RowSource;
import io.github.randomfeatures.data.Schema;
import io.github.randomfeatures.data.TargetEncoding;
import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.internal.dl4j.NdArrays;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.random.RandomStream;
import io.github.randomfeatures.training.LocalBackend;
import io.github.randomfeatures.validation.DataSplitter;
import io.github.randomfeatures.validation.DataSplitters;
import io.github.randomfeatures.validation.Fold;
import io.github.randomfeatures.validation.ValidationScheme;
import java.util.Arrays;
import java.util.BitSet;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.dataset.DataSet;

/**
 * The training, validation and test rows that all arms share. Any prefix of the training rows is a stratified sample.
 */
record Split(RowView train, RowView validation, RowView test, ValidationScheme scheme) {
    static final int MIN_ROWS = 20;

    /** Splits {@code data}. If {@code testData} is null, {@code testFraction} of the rows become the test rows. */
    static Split create(LabelledData data, @Nullable DataSet testData, double testFraction, long seed) {
        Schema schema = data.schema();
        Checks.require(
                data.size() >= MIN_ROWS, "a comparison needs at least %d rows, but has %d", MIN_ROWS, data.size());
        RowBatch batch = data.toValidatedBatch();
        Matrix features = batch.inputs().toMatrix(batch.inputs().getPrecision());
        Matrix labels = encodeLabels(data.rows(), schema);
        RowSample sample = new LocalBackend(RowSource.wrap(batch), new TargetEncoding(schema), data.metadata())
                .sampleRows(data.size(), features.getPrecision(), RandomStream.deriveSeed(seed, -1));
        DataSplitter splitter = DataSplitters.selectSplitter(sample, schema);
        sample.rows().close();
        int testRowCount = testData == null ? (int) Math.max(2, Math.round(testFraction * data.size())) : 0;
        Fold testFold = splitter.createHoldOut(IntStream.range(0, data.size()).toArray(), testRowCount, new BitSet());
        Fold validationFold = splitter.createHoldOut(
                testFold.trainingRows(), computeValidationRowCount(testFold.trainingRows().length), new BitSet());
        Checks.require(
                validationFold.trainingRows().length >= MIN_ROWS / 2 && validationFold.validationRows().length > 0,
                "holding out %s leaves too few rows to train and validate on under the validation scheme %s",
                testFraction,
                splitter.getScheme());
        UnaryOperator<int[]> toSourceIndices = rows ->
                Arrays.stream(rows).map(row -> sample.sourceIndices()[row]).toArray();
        int[] trainingIndices = toSourceIndices.apply(validationFold.trainingRows());
        long[] shape = data.rows().getFeatures().shape();
        Encoding encoding;
        try (Matrix trainingFeatures = features.selectRows(trainingIndices);
                Matrix trainingLabels = labels.selectRows(trainingIndices)) {
            encoding =
                    new Encoding(schema, Arrays.copyOfRange(shape, 1, shape.length), trainingFeatures, trainingLabels);
        }
        RowView allRows = RowView.create(encoding, features, labels);
        RowView test = testData == null
                ? allRows.selectRows(toSourceIndices.apply(testFold.validationRows()))
                : RowView.create(
                        encoding,
                        new LabelledData(testData, schema)
                                .toValidatedBatch()
                                .inputs()
                                .toMatrix(features.getPrecision()),
                        encodeLabels(testData, schema));
        Checks.require(
                test.getRowCount() >= 2, "a comparison needs at least 2 test rows, but has %d", test.getRowCount());
        Split split = new Split(
                allRows.selectRows(trainingIndices),
                allRows.selectRows(toSourceIndices.apply(validationFold.validationRows())),
                test,
                splitter.getScheme());
        Checks.require(split.canTrain(), "the training rows are all of one class");
        return split;
    }

    Encoding getEncoding() {
        return train.getEncoding();
    }

    Split truncateTrainingRows(int rowCount) {
        return new Split(train.sliceRows(0, rowCount), validation, test, scheme);
    }

    boolean canTrain() {
        return getEncoding().isRegression()
                || Arrays.stream(train.getClassIndices()).distinct().count() > 1;
    }

    /** Returns a fifth of {@code rowCount} up to 500 rows or a tenth of it, whichever is larger, and at most 5,000. */
    private static int computeValidationRowCount(int rowCount) {
        return Math.min(5_000, Math.max(rowCount / 10, Math.min(500, rowCount / 5)));
    }

    /** Returns the labels with one column for each class or target. */
    private static Matrix encodeLabels(DataSet data, Schema schema) {
        return NdArrays.asMatrix(
                schema.isRegression()
                        ? data.getLabels()
                        : Labels.oneHot(
                                Labels.classes(data), schema.labelNames().size(), DataType.FLOAT));
    }
}

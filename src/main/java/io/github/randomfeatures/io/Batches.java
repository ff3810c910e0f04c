package io.github.randomfeatures.io;

import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.internal.dl4j.NdArrays;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Parallel;
import io.github.randomfeatures.linalg.Precision;
import java.util.List;
import java.util.NoSuchElementException;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.concurrency.AffinityManager;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.dataset.api.DataSetPreProcessor;
import org.nd4j.linalg.dataset.api.iterator.DataSetIterator;
import org.nd4j.linalg.factory.Nd4j;

/** Iterates over the rows of a source in batches, which are written directly to ND4J's memory. */
final class Batches implements DataSetIterator {
    private static final long serialVersionUID = 1;
    private static final int VALUES_PER_BLOCK = 1 << 13;
    private static final int BLOCKS_PER_TASK = 64;

    private final DataSource source;
    private final int batchSize;
    private final DataType type;
    private final boolean reusesBuffers;
    private final ArrayProvider features;
    private final ArrayProvider labels;
    private @Nullable Cursor cursor;
    private @Nullable DataSetPreProcessor preProcessor;
    private long nextRowIndex;

    Batches(DataSource source, int batchSize, DataType type, boolean reusesBuffers) {
        Checks.require(
                type == DataType.FLOAT || type == DataType.DOUBLE, "type must be FLOAT or DOUBLE, but is %s", type);
        this.source = source;
        this.batchSize = batchSize;
        this.type = type;
        this.reusesBuffers = reusesBuffers;
        features = new ArrayProvider(inputColumns());
        labels = new ArrayProvider(totalOutcomes());
    }

    @Override
    public boolean hasNext() {
        return nextRowIndex < source.rows();
    }

    @Override
    public DataSet next() {
        return next(batchSize);
    }

    @Override
    public DataSet next(int maxRowCount) {
        if (!hasNext()) {
            throw new NoSuchElementException("no more rows; call reset()");
        }
        int rowCount =
                (int) Math.min(Checks.requirePositive("the batch size", maxRowCount), source.rows() - nextRowIndex);
        DataSet batch =
                new DataSet(features.getArray(rowCount), source.isLabelled() ? labels.getArray(rowCount) : null);
        try {
            fillBatch(batch, rowCount);
        } catch (RuntimeException exception) {
            reset();
            throw exception;
        }
        if (preProcessor != null) {
            preProcessor.preProcess(batch);
        }
        return batch;
    }

    private void fillBatch(DataSet batch, int rowCount) {
        Matrix inputs = getHostView(batch.getFeatures());
        Matrix targets = source.isLabelled() ? getHostView(batch.getLabels()) : null;
        int rowsPerBlock = Math.max(1, VALUES_PER_BLOCK / (inputColumns() + totalOutcomes()));
        Cursor.RandomAccessSupplier cachedRows = source.held();
        if (cachedRows != null) {
            Parallel.forEachChunk(
                    rowCount,
                    BLOCKS_PER_TASK * rowsPerBlock,
                    (startIndex, endIndex) -> copyRows(
                            cachedRows.from(nextRowIndex + startIndex),
                            inputs,
                            targets,
                            startIndex,
                            endIndex,
                            rowsPerBlock));
        } else {
            cursor = cursor != null ? cursor : source.cursor();
            copyRows(cursor, inputs, targets, 0, rowCount, rowsPerBlock);
        }
        nextRowIndex += rowCount;
        if (!hasNext() && cursor != null) {
            source.requireEnd(cursor);
            closeCursor();
        }
    }

    private static Matrix getHostView(INDArray array) {
        Matrix view = NdArrays.asMatrix(array);
        Nd4j.getAffinityManager().tagLocation(array, AffinityManager.Location.HOST);
        return view;
    }

    /** Fills the rows from {@code startIndex} to {@code endIndex} of a batch. {@code pass} is at the first of them. */
    private void copyRows(
            Cursor pass, Matrix inputs, @Nullable Matrix targets, int startIndex, int endIndex, int rowsPerBlock) {
        RowWriter inputWriter =
                new RowWriter(inputs.sliceRows(startIndex, endIndex), nextRowIndex + startIndex, rowsPerBlock);
        RowWriter targetWriter = targets == null
                ? null
                : new RowWriter(targets.sliceRows(startIndex, endIndex), nextRowIndex + startIndex, rowsPerBlock);
        double[] row = new double[inputColumns()];
        double[] label = source.newLabel();
        double[] oneHot = new double[totalOutcomes()];
        for (int rowIndex = startIndex; rowIndex < endIndex; rowIndex++) {
            if (!pass.next(row, label)) {
                throw InputStreams.createChangedException(source.name());
            }
            inputWriter.writeRow(row);
            if (targetWriter != null && source.schema().isRegression()) {
                targetWriter.writeRow(label);
            } else if (targetWriter != null) {
                oneHot[(int) label[0]] = 1;
                targetWriter.writeRow(oneHot);
                oneHot[(int) label[0]] = 0;
            }
        }
    }

    @Override
    public void reset() {
        closeCursor();
        nextRowIndex = 0;
    }

    private void closeCursor() {
        if (cursor != null) {
            cursor.close();
            cursor = null;
        }
    }

    @Override
    public int inputColumns() {
        return source.schema().inputs();
    }

    @Override
    public int totalOutcomes() {
        return getLabels().size();
    }

    @Override
    public boolean resetSupported() {
        return true;
    }

    @Override
    public boolean asyncSupported() {
        return !reusesBuffers;
    }

    @Override
    public int batch() {
        return batchSize;
    }

    @Override
    public void setPreProcessor(DataSetPreProcessor preProcessor) {
        this.preProcessor = preProcessor;
    }

    @Override
    public @Nullable DataSetPreProcessor getPreProcessor() {
        return preProcessor;
    }

    @Override
    public List<String> getLabels() {
        return source.schema().labelNames();
    }

    /** Provides arrays with a fixed column count: new arrays, or views of one reused array. */
    private final class ArrayProvider {
        private final int columnCount;
        private @Nullable INDArray reusedArray;

        ArrayProvider(int columnCount) {
            this.columnCount = columnCount;
        }

        @SuppressWarnings("try") // The scope variable is not referenced.
        INDArray getArray(int rowCount) {
            if (!reusesBuffers) {
                return Nd4j.createUninitialized(type, new long[] {rowCount, columnCount}, 'c');
            }
            try (MemoryWorkspace scope = Nd4j.getMemoryManager().scopeOutOfWorkspaces()) {
                if (reusedArray == null || reusedArray.wasClosed() || reusedArray.size(0) < rowCount) {
                    reusedArray = Nd4j.createUninitialized(type, new long[] {rowCount, columnCount}, 'c');
                }
                return NdArrays.sliceRows(reusedArray, 0, rowCount);
            }
        }
    }

    /** Buffers rows on the heap, since a native call for each short row would cost more than parsing it. */
    private final class RowWriter {

        private final Matrix target;
        private final long firstRowIndex;
        private final double[] doubleBuffer;
        private final float[] floatBuffer;
        private final int rowCapacity;
        private int writtenRowCount;
        private int bufferedRowCount;

        RowWriter(Matrix target, long firstRowIndex, int rowsPerBlock) {
            this.target = target;
            this.firstRowIndex = firstRowIndex;
            rowCapacity = Math.min(target.getRowCount(), rowsPerBlock);
            boolean isFloat = target.getPrecision() == Precision.FLOAT;
            doubleBuffer = new double[isFloat ? 0 : rowCapacity * target.getColumnCount()];
            floatBuffer = new float[isFloat ? rowCapacity * target.getColumnCount() : 0];
        }

        void writeRow(double[] row) {
            int offset = bufferedRowCount++ * row.length;
            if (doubleBuffer.length > 0) {
                System.arraycopy(row, 0, doubleBuffer, offset, row.length);
            } else {
                for (int columnIndex = 0; columnIndex < row.length; columnIndex++) {
                    if (Math.abs(row[columnIndex]) > Float.MAX_VALUE) {
                        throw Checks.createException(
                                "%s, row %d: %s is too large for single precision",
                                source.name(), firstRowIndex + writtenRowCount + bufferedRowCount, row[columnIndex]);
                    }
                    floatBuffer[offset + columnIndex] = (float) row[columnIndex];
                }
            }
            if (bufferedRowCount == rowCapacity || writtenRowCount + bufferedRowCount == target.getRowCount()) {
                flush();
            }
        }

        private void flush() {
            Checks.throwIfInterrupted();
            Matrix block = target.sliceRows(writtenRowCount, writtenRowCount + bufferedRowCount)
                    .reshape(1, bufferedRowCount * target.getColumnCount());
            if (doubleBuffer.length > 0) {
                block.writeRow(0, doubleBuffer);
            } else {
                block.writeRow(0, floatBuffer);
            }
            writtenRowCount += bufferedRowCount;
            bufferedRowCount = 0;
        }
    }
}

package io.github.randomfeatures.linalg;

import java.io.Serializable;
import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Objects;
import org.bytedeco.javacpp.DoublePointer;
import org.bytedeco.javacpp.FloatPointer;
import org.bytedeco.javacpp.Pointer;
import org.jspecify.annotations.Nullable;

/**
 * A row-major matrix in native memory, which BLAS reads without copying.
 *
 * <p>Close large matrices: the garbage collector frees an unreachable matrix, but does not account for its size. A view
 * shares the memory of its owner, and closing a view has no effect. Threads may access disjoint rows concurrently.
 */
public final class Matrix implements AutoCloseable, Serializable {
    private static final long serialVersionUID = 1;
    private static final Cleaner CLEANER = Cleaner.create();
    private static final int CACHE_LINE_BYTES = 64;
    private static final int BULK_READ_ELEMENT_COUNT = 1024;

    private final Precision precision;
    private final long address;
    private final int rowCount;
    private final int columnCount;
    private final int stride;
    private final Storage storage;
    private final Cleaner.@Nullable Cleanable release;

    /** State shared by a matrix and its views. It keeps the memory reachable and records whether it was freed. */
    private static final class Storage {
        @SuppressWarnings("UnusedVariable") // Prevents garbage collection of the owner.
        final Object owner;

        boolean closed;

        Storage(Object owner) {
            this.owner = owner;
        }
    }

    private Matrix(
            Precision precision,
            long address,
            int rowCount,
            int columnCount,
            int stride,
            Storage storage,
            Cleaner.@Nullable Cleanable release) {
        this.precision = precision;
        this.address = address;
        this.rowCount = rowCount;
        this.columnCount = columnCount;
        this.stride = Math.max(1, stride);
        this.storage = storage;
        this.release = release;
    }

    public static Matrix allocate(Precision precision, int rowCount, int columnCount) {
        if (rowCount < 0 || columnCount < 0) {
            throw new IllegalArgumentException("negative shape " + rowCount + " x " + columnCount);
        }
        Blas.loadNativeLibraries();
        long byteCount = (long) rowCount * columnCount * precision.getByteCount();
        MemoryBudget.requireMatrix(byteCount, rowCount, columnCount);
        Pointer memory = Pointer.calloc(byteCount + CACHE_LINE_BYTES, 1);
        if (memory == null || memory.isNull()) {
            throw new OutOfMemoryError("cannot allocate a " + rowCount + " x " + columnCount + " matrix");
        }
        Storage storage = new Storage(memory);
        long alignedAddress = (memory.address() + CACHE_LINE_BYTES - 1) & -CACHE_LINE_BYTES;
        Cleaner.Cleanable release = CLEANER.register(storage, () -> Pointer.free(memory));
        return new Matrix(precision, alignedAddress, rowCount, columnCount, columnCount, storage, release);
    }

    public static Matrix allocateDoubles(int rowCount, int columnCount) {
        return allocate(Precision.DOUBLE, rowCount, columnCount);
    }

    /** Copies {@code rows}, which must have equal lengths, into a new matrix. */
    public static Matrix fromRows(Precision precision, double[]... rows) {
        Matrix matrix = allocate(precision, rows.length, rows.length == 0 ? 0 : rows[0].length);
        for (int i = 0; i < rows.length; i++) {
            matrix.writeRow(i, rows[i]);
        }
        return matrix;
    }

    /**
     * Returns a view of the contiguous memory at {@code address}, which must stay valid while {@code owner} is
     * reachable.
     */
    public static Matrix wrap(Precision precision, long address, int rowCount, int columnCount, Object owner) {
        Blas.loadNativeLibraries();
        return new Matrix(precision, address, rowCount, columnCount, columnCount, new Storage(owner), null);
    }

    public Precision getPrecision() {
        return precision;
    }

    public int getRowCount() {
        return rowCount;
    }

    public int getColumnCount() {
        return columnCount;
    }

    public long getByteCount() {
        return (long) rowCount * columnCount * precision.getByteCount();
    }

    /** Returns a view of rows {@code startIndex} (inclusive) to {@code endIndex} (exclusive). */
    public Matrix sliceRows(int startIndex, int endIndex) {
        Objects.checkFromToIndex(startIndex, endIndex, rowCount);
        return new Matrix(
                precision, getAddress(startIndex, 0), endIndex - startIndex, columnCount, stride, storage, null);
    }

    /** Returns a view of columns {@code startIndex} (inclusive) to {@code endIndex} (exclusive). */
    public Matrix sliceColumns(int startIndex, int endIndex) {
        Objects.checkFromToIndex(startIndex, endIndex, columnCount);
        return new Matrix(precision, getAddress(0, startIndex), rowCount, endIndex - startIndex, stride, storage, null);
    }

    /** Returns a view of the first {@code newRowCount * newColumnCount} elements of this contiguous matrix. */
    public Matrix reshape(int newRowCount, int newColumnCount) {
        if (!isContiguous()
                || newRowCount < 0
                || newColumnCount < 0
                || (long) newRowCount * newColumnCount > (long) rowCount * columnCount) {
            throw new IllegalArgumentException("cannot view " + this + " as " + newRowCount + " x " + newColumnCount);
        }
        return new Matrix(precision, address, newRowCount, newColumnCount, newColumnCount, storage, null);
    }

    /** Returns one element. Each call is a native call, so loops should use {@link #readRow}. */
    public double get(int rowIndex, int columnIndex) {
        double[] value = new double[1];
        sliceColumns(columnIndex, columnIndex + 1).readRow(rowIndex, value);
        return value[0];
    }

    public void set(int rowIndex, int columnIndex, double value) {
        sliceColumns(columnIndex, columnIndex + 1).writeRow(rowIndex, new double[] {value});
    }

    public double[] getRow(int rowIndex) {
        double[] values = new double[columnCount];
        readRow(rowIndex, values);
        return values;
    }

    public void readRow(int rowIndex, double[] destination) {
        Objects.checkFromIndexSize(0, columnCount, destination.length);
        if (precision == Precision.DOUBLE) {
            getDoublePointer(rowIndex).get(destination, 0, columnCount);
        } else {
            float[] floatValues = new float[columnCount];
            readRow(rowIndex, floatValues);
            for (int j = 0; j < floatValues.length; j++) {
                destination[j] = floatValues[j];
            }
        }
        Reference.reachabilityFence(this);
    }

    public void readRow(int rowIndex, float[] destination) {
        Objects.checkFromIndexSize(0, columnCount, destination.length);
        if (precision == Precision.FLOAT) {
            getFloatPointer(rowIndex).get(destination, 0, columnCount);
        } else {
            double[] doubleValues = getRow(rowIndex);
            for (int j = 0; j < doubleValues.length; j++) {
                destination[j] = (float) doubleValues[j];
            }
        }
        Reference.reachabilityFence(this);
    }

    public void writeRow(int rowIndex, double[] values) {
        Objects.checkFromIndexSize(0, columnCount, values.length);
        if (precision == Precision.DOUBLE) {
            getDoublePointer(rowIndex).put(values, 0, columnCount);
        } else {
            float[] floatValues = new float[columnCount];
            for (int j = 0; j < floatValues.length; j++) {
                floatValues[j] = (float) values[j];
            }
            writeRow(rowIndex, floatValues);
        }
        Reference.reachabilityFence(this);
    }

    public void writeRow(int rowIndex, float[] values) {
        Objects.checkFromIndexSize(0, columnCount, values.length);
        if (precision == Precision.FLOAT) {
            getFloatPointer(rowIndex).put(values, 0, columnCount);
        } else {
            double[] doubleValues = new double[columnCount];
            for (int j = 0; j < doubleValues.length; j++) {
                doubleValues[j] = values[j];
            }
            writeRow(rowIndex, doubleValues);
        }
        Reference.reachabilityFence(this);
    }

    public double[][] toArrays() {
        double[][] values = new double[rowCount][];
        // Short rows are read in bulk, because one native call costs as much as copying 100 elements.
        int chunkRowCount = isContiguous() ? Math.max(1, BULK_READ_ELEMENT_COUNT / Math.max(1, columnCount)) : 1;
        for (int startIndex = 0; startIndex < rowCount; startIndex += chunkRowCount) {
            int count = Math.min(chunkRowCount, rowCount - startIndex);
            double[] flat = sliceRows(startIndex, startIndex + count)
                    .reshape(1, count * columnCount)
                    .getRow(0);
            for (int i = 0; i < count; i++) {
                values[startIndex + i] =
                        count == 1 ? flat : Arrays.copyOfRange(flat, i * columnCount, (i + 1) * columnCount);
            }
        }
        return values;
    }

    /** Copies {@code source}, which must have the same shape, and converts its precision if necessary. */
    public void assign(Matrix source) {
        if (source.rowCount != rowCount || source.columnCount != columnCount) {
            throw new IllegalArgumentException("cannot assign " + source + " to " + this);
        }
        if (source.precision != precision) {
            float[] rowBuffer = new float[columnCount];
            for (int i = 0; i < rowCount; i++) {
                source.readRow(i, rowBuffer);
                writeRow(i, rowBuffer);
            }
        } else if (isContiguous() && source.isContiguous() && rowCount > 0) {
            Pointer.memcpy(getFloatPointer(0), source.getFloatPointer(0), getByteCount());
        } else {
            for (int i = 0; i < rowCount; i++) {
                Pointer.memcpy(
                        getFloatPointer(i), source.getFloatPointer(i), (long) columnCount * precision.getByteCount());
            }
        }
        Reference.reachabilityFence(this);
        Reference.reachabilityFence(source);
    }

    /**
     * Copies one row of {@code source}, which must have the same column count, and converts its precision if necessary.
     */
    public void assignRow(int rowIndex, Matrix source, int sourceRowIndex) {
        sliceRows(rowIndex, rowIndex + 1).assign(source.sliceRows(sourceRowIndex, sourceRowIndex + 1));
    }

    /** Adds {@code addend}, which must have the same shape and may have either precision. */
    public void add(Matrix addend) {
        if (addend.rowCount != rowCount || addend.columnCount != columnCount) {
            throw new IllegalArgumentException("cannot add " + addend + " to " + this);
        }
        try (Matrix converted = allocate(precision, addend.precision == precision ? 0 : 1, columnCount)) {
            for (int i = 0; i < rowCount; i++) {
                if (addend.precision == precision) {
                    Blas.axpy(1, addend, i, this, i);
                } else {
                    converted.assignRow(0, addend, i);
                    Blas.axpy(1, converted, 0, this, i);
                }
            }
        }
    }

    public Matrix copy(Precision targetPrecision) {
        Matrix copy = allocate(targetPrecision, rowCount, columnCount);
        copy.assign(this);
        return copy;
    }

    /** Returns a copy of the rows at {@code rowIndices}, in that order. */
    public Matrix selectRows(int[] rowIndices) {
        Matrix copy = allocate(precision, rowIndices.length, columnCount);
        for (int i = 0; i < rowIndices.length; i++) {
            copy.assignRow(i, this, rowIndices[i]);
        }
        return copy;
    }

    public void clear() {
        int chunkRowCount = isContiguous() ? rowCount : 1;
        for (int i = 0; i < rowCount; i += chunkRowCount) {
            Pointer.memset(getFloatPointer(i), 0, (long) chunkRowCount * columnCount * precision.getByteCount());
        }
        Reference.reachabilityFence(this);
    }

    @Override
    public void close() {
        if (release != null) {
            storage.closed = true;
            release.clean();
        }
    }

    @Override
    public String toString() {
        return rowCount + " x " + columnCount + " " + precision;
    }

    /**
     * Returns a byte view of this contiguous matrix of less than 2 GB. It is valid while the matrix is open and
     * reachable.
     */
    public ByteBuffer asBytes() {
        if (!isContiguous() || getByteCount() > Integer.MAX_VALUE) {
            throw new IllegalArgumentException("cannot view " + this + " as bytes");
        }
        return getByteCount() == 0
                ? ByteBuffer.allocate(0)
                : getFloatPointer(0).capacity(getByteCount() / Float.BYTES).asByteBuffer();
    }

    /** Uses the native byte order, because serialisation only transfers matrices between the processes of one job. */
    private Object writeReplace() {
        try (Matrix contiguous = copy(precision)) {
            byte[] content = new byte[Math.toIntExact(getByteCount())];
            contiguous.asBytes().get(content);
            return new Serialised(precision, rowCount, columnCount, content);
        }
    }

    private record Serialised(Precision precision, int rowCount, int columnCount, byte[] content)
            implements Serializable {
        private Object readResolve() {
            Matrix matrix = allocate(precision, rowCount, columnCount);
            matrix.asBytes().put(content);
            return matrix;
        }
    }

    int getStride() {
        return stride;
    }

    public FloatPointer getFloatPointer(int rowIndex) {
        return new FloatAddress(getAddress(Objects.checkIndex(rowIndex, rowCount), 0));
    }

    DoublePointer getDoublePointer(int rowIndex) {
        return new DoubleAddress(getAddress(Objects.checkIndex(rowIndex, rowCount), 0));
    }

    private boolean isContiguous() {
        return stride == columnCount || rowCount <= 1 || columnCount == 0;
    }

    private long getAddress(int rowIndex, int columnIndex) {
        if (storage.closed) {
            throw new IllegalStateException("the matrix is closed");
        }
        return address + ((long) rowIndex * stride + columnIndex) * precision.getByteCount();
    }

    private static final class FloatAddress extends FloatPointer {
        FloatAddress(long offset) {
            address = offset;
        }
    }

    private static final class DoubleAddress extends DoublePointer {
        DoubleAddress(long offset) {
            address = offset;
        }
    }
}

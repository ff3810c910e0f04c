package io.github.randomfeatures.spark;

import io.github.randomfeatures.linalg.Matrix;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A snapshot of an object in Java serialisation format. Spark transfers only the bytes, so any Spark serialiser works.
 */
final class SerializedValue<T> implements Serializable {
    private static final long serialVersionUID = 1;

    private final byte[] bytes;
    private transient @Nullable T value;

    SerializedValue(byte[] bytes) {
        this.bytes = bytes;
    }

    static <T> SerializedValue<T> serialize(T value) {
        ByteArrayOutputStream buffer = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(buffer)) {
            out.writeObject(value);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return new SerializedValue<>(buffer.toByteArray());
    }

    byte[] getBytes() {
        return bytes;
    }

    /** Returns the deserialised value, which is cached. */
    synchronized T get() {
        if (value == null) {
            value = deserialize(new ArrayList<>());
        }
        return value;
    }

    /** Applies {@code function} to a new copy, and then closes the copy's matrices to free their native memory. */
    <R> R applyToCopy(Function<T, R> function) {
        List<Matrix> matrices = new ArrayList<>();
        try {
            return function.apply(deserialize(matrices));
        } finally {
            matrices.forEach(Matrix::close);
        }
    }

    @SuppressWarnings("unchecked") // The bytes were written from a T.
    private T deserialize(List<Matrix> matrices) {
        try (ObjectInputStream in = new MatrixTrackingStream(bytes, matrices)) {
            return (T) in.readObject();
        } catch (IOException | ClassNotFoundException e) {
            throw new IllegalStateException("the driver and the executors must have the same jars", e);
        }
    }

    private static final class MatrixTrackingStream extends ObjectInputStream {
        private final List<Matrix> matrices;

        MatrixTrackingStream(byte[] bytes, List<Matrix> matrices) throws IOException {
            super(new ByteArrayInputStream(bytes));
            this.matrices = matrices;
            enableResolveObject(true);
        }

        @Override
        protected Object resolveObject(Object object) {
            if (object instanceof Matrix matrix) {
                matrices.add(matrix);
            }
            return object;
        }
    }
}

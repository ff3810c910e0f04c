package io.github.randomfeatures.io;

import io.github.randomfeatures.internal.Checks;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;

/** One pass over an IDX file: a big-endian array whose first dimension counts the items. */
final class IdxFile implements AutoCloseable {
    private static final int UNSIGNED_BYTE = 0x08;
    private static final int SIGNED_BYTE = 0x09;
    private static final int SHORT = 0x0b;
    private static final int INT = 0x0c;
    private static final int FLOAT = 0x0d;
    private static final int DOUBLE = 0x0e;
    private static final int MAX_DIMENSIONS = 4;

    private final String name;
    private final DataInputStream in;
    private final int type;
    private final int[] shape;
    private final int valueCount;
    private final ByteBuffer item;
    private final double[] byteValues = new double[256];
    private int itemIndex;

    private IdxFile(Path file, String name, InputStream bytes, double divisor) throws IOException {
        this.name = name;
        in = new DataInputStream(bytes);
        int magic = in.readInt();
        Checks.require(isMagicNumber(magic), "%s is not an IDX file: its magic number is 0x%08x", name, magic);
        type = magic >> 8;
        shape = new int[magic & 0xff];
        long product = 1;
        for (int axis = 0; axis < shape.length; axis++) {
            shape[axis] = in.readInt();
            if (axis == 0 && shape[0] == 0) {
                throw InputStreams.createNoRowsException(name);
            }
            Checks.require(shape[axis] > 0, "%s has a corrupt header: a dimension of %d", name, shape[axis]);
            product *= axis == 0 ? 1 : shape[axis];
            Checks.require(
                    product <= Limits.MAX_COLUMN_COUNT,
                    "%s has more than %,d values in each item",
                    name,
                    Limits.MAX_COLUMN_COUNT);
        }
        valueCount = (int) product;
        long expectedBytes = 4L + 4L * shape.length + product * getElementBytes(type) * shape[0];
        double maxBytes = (double) Files.size(file) * Compression.detect(file).getMaxRatio();
        Checks.require(
                expectedBytes <= maxBytes,
                "%s is truncated: its header declares %,d items in %,d bytes, but the file has %,d",
                name,
                shape[0],
                expectedBytes,
                Files.size(file));
        item = ByteBuffer.allocate(valueCount * getElementBytes(type));
        for (int i = 0; i < byteValues.length; i++) {
            byteValues[i] = type == UNSIGNED_BYTE ? i / divisor : (byte) i;
        }
    }

    /** @param divisor the divisor of unsigned bytes; other element types are not scaled */
    static IdxFile open(Path file, String name, double divisor) {
        try {
            InputStream bytes = InputStreams.openBytes(file);
            try {
                return new IdxFile(file, name, bytes, divisor);
            } catch (IOException | RuntimeException e) {
                bytes.close();
                throw e;
            }
        } catch (IOException e) {
            throw InputStreams.translateException(name, e);
        }
    }

    static boolean hasMagicNumber(Path file, String name) {
        try (InputStream in = InputStreams.openBytes(file)) {
            byte[] start = in.readNBytes(Integer.BYTES);
            return start.length == Integer.BYTES
                    && isMagicNumber(ByteBuffer.wrap(start).getInt());
        } catch (IOException e) {
            throw InputStreams.translateException(name, e);
        }
    }

    private static boolean isMagicNumber(int magic) {
        return getElementBytes(magic >> 8) > 0 && (magic & 0xff) >= 1 && (magic & 0xff) <= MAX_DIMENSIONS;
    }

    private static int getElementBytes(int type) {
        return switch (type) {
            case UNSIGNED_BYTE, SIGNED_BYTE -> 1;
            case SHORT -> 2;
            case INT, FLOAT -> 4;
            case DOUBLE -> 8;
            default -> 0;
        };
    }

    int[] getShape() {
        return shape.clone();
    }

    int getItemCount() {
        return shape[0];
    }

    /** Returns the number of values in one item. */
    int getValueCount() {
        return valueCount;
    }

    boolean hasIntegerElements() {
        return type < FLOAT;
    }

    /** Reads the next item. After the last, it checks that nothing follows and returns false. */
    boolean readItem(double[] values) {
        try {
            if (itemIndex == getItemCount()) {
                Checks.require(
                        in.read() < 0,
                        "%s contains more than the %,d items that its header declares",
                        name,
                        getItemCount());
                return false;
            }
            in.readFully(item.array());
        } catch (IOException e) {
            throw InputStreams.translateException(name, e);
        }
        itemIndex++;
        if (getElementBytes(type) == 1) {
            byte[] bytes = item.array();
            for (int j = 0; j < bytes.length; j++) {
                values[j] = byteValues[bytes[j] & 0xff];
            }
            return true;
        }
        item.rewind();
        for (int j = 0; j < valueCount; j++) {
            values[j] = switch (type) {
                case SHORT -> item.getShort();
                case INT -> item.getInt();
                case FLOAT -> item.getFloat();
                default -> item.getDouble();
            };
            if (!Double.isFinite(values[j])) {
                throw Checks.createException("%s, item %d: value %d is %s", name, itemIndex, j + 1, values[j]);
            }
        }
        return true;
    }

    @Override
    public void close() {
        InputStreams.close(in);
    }
}

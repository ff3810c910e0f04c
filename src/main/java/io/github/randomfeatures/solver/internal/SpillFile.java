package io.github.randomfeatures.solver.internal;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.MemoryBudget;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;

/** A temporary file of matrices. On Unix it is unlinked when opened, so it is deleted even if the process is killed. */
final class SpillFile implements AutoCloseable {
    private final FileChannel channel;
    private long size;

    SpillFile(Path directory, long expectedBytes) {
        try {
            long freeBytes = Files.getFileStore(directory).getUsableSpace();
            Checks.require(
                    expectedBytes <= freeBytes,
                    "the features that do not fit in memory need %s on disk, but %s has %s free; use a smaller width,"
                            + " or set java.io.tmpdir (on Spark, spark.local.dir) to a larger disk",
                    MemoryBudget.formatBytes((double) expectedBytes),
                    directory,
                    MemoryBudget.formatBytes((double) freeBytes));
            channel = FileChannel.open(Files.createTempFile(directory, "features", null), READ, WRITE, DELETE_ON_CLOSE);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Reserves {@code bytes} at the end of the file, and returns their position. */
    long reserve(long bytes) {
        size += bytes;
        return size - bytes;
    }

    void write(Matrix source, long position) {
        transferBytes(source, position, true);
    }

    void read(Matrix destination, long position) {
        transferBytes(destination, position, false);
    }

    private void transferBytes(Matrix matrix, long position, boolean write) {
        ByteBuffer bytes = matrix.asBytes();
        try {
            while (bytes.hasRemaining()) {
                long offset = position + bytes.position();
                if ((write ? channel.write(bytes, offset) : channel.read(bytes, offset)) < 0) {
                    throw new EOFException("the temporary feature file is truncated");
                }
            }
        } catch (IOException e) {
            // An interrupt closes the channel.
            Checks.throwIfInterrupted();
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        try {
            channel.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}

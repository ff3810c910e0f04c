package io.github.randomfeatures.internal;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.util.Objects;
import java.util.UUID;

/** Writes files atomically, through a temporary file in the same directory. */
public final class AtomicFiles {
    private AtomicFiles() {}

    /** Produces a file's bytes. */
    @FunctionalInterface
    public interface Content {
        void writeTo(OutputStream out) throws IOException;
    }

    /** Throws unless {@code target} can be written, so that a long job can fail before it starts. */
    public static void checkWritable(Path target) {
        Checks.require(!Files.isDirectory(target), "cannot write %s: it is a directory", target);
        Path directory = Objects.requireNonNull(target.toAbsolutePath().getParent());
        Checks.require(Files.isDirectory(directory), "cannot write %s: there is no directory %s", target, directory);
        Checks.require(Files.isWritable(directory), "cannot write %s: the directory is read-only", target);
        Checks.require(
                !Files.exists(target) || Files.isRegularFile(target),
                "cannot write %s: it is not a regular file",
                target);
        Checks.require(!Files.exists(target) || Files.isWritable(target), "cannot write %s: it is read-only", target);
    }

    /** An existing file keeps its permissions, and its content until the new one is complete. Links are followed. */
    public static void write(Path target, Content content) throws IOException {
        checkWritable(target);
        Path destination = Files.exists(target) ? target.toRealPath() : target;
        Path temporaryFile = destination.resolveSibling("." + UUID.randomUUID() + ".part");
        temporaryFile.toFile().deleteOnExit();
        try {
            try (OutputStream out = new BufferedOutputStream(
                    Files.newOutputStream(temporaryFile, StandardOpenOption.CREATE_NEW), 1 << 16)) {
                copyPermissions(destination, temporaryFile);
                content.writeTo(out);
            }
            // Without this sync, a power failure could leave the renamed file empty.
            try (FileChannel written = FileChannel.open(temporaryFile, StandardOpenOption.WRITE)) {
                written.force(false);
            }
            Files.move(temporaryFile, destination, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(temporaryFile);
        }
    }

    private static void copyPermissions(Path source, Path destination) throws IOException {
        PosixFileAttributeView posix = Files.getFileAttributeView(destination, PosixFileAttributeView.class);
        if (posix != null && Files.exists(source)) {
            posix.setPermissions(Files.getPosixFilePermissions(source));
        }
    }
}

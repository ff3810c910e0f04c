package io.github.randomfeatures.internal;

import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Objects;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;
import org.nd4j.shade.guava.cache.CacheBuilder;
import org.nd4j.shade.guava.cache.CacheLoader;
import org.nd4j.shade.guava.cache.LoadingCache;

/**
 * A reentrant lock on a file, across threads and processes. An atomic write replaces the file itself, so the lock is
 * held on an empty sibling, {@code .NAME.lock}. The sibling is never deleted, since deleting it would be a race.
 */
public final class ExclusiveFileLock implements Closeable {
    /** The operating system's lock belongs to the whole process, so threads are serialised separately. */
    private static final LoadingCache<Path, ReentrantLock> THREAD_LOCKS =
            CacheBuilder.newBuilder().weakValues().build(CacheLoader.from(() -> new ReentrantLock()));

    private final ReentrantLock threadLock;
    private @Nullable FileChannel channel;

    private ExclusiveFileLock(ReentrantLock threadLock) {
        this.threadLock = threadLock;
    }

    /** Waits until no other thread or process holds the lock on {@code file}, which need not exist. */
    @SuppressWarnings("LockNotBeforeTry")
    public static ExclusiveFileLock acquire(Path file) throws IOException {
        Path target = Files.exists(file) ? file.toRealPath() : file.toAbsolutePath();
        Path lockFile =
                Objects.requireNonNull(target.getParent()).toRealPath().resolve("." + target.getFileName() + ".lock");
        ExclusiveFileLock lock = new ExclusiveFileLock(THREAD_LOCKS.getUnchecked(lockFile));
        lock.threadLock.lock();
        try {
            if (lock.threadLock.getHoldCount() == 1) {
                lock.channel = FileChannel.open(lockFile, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
                lock.channel.lock();
            }
            return lock;
        } catch (IOException | RuntimeException e) {
            lock.close();
            throw e;
        }
    }

    @Override
    public void close() throws IOException {
        try {
            if (channel != null) {
                channel.close();
            }
        } finally {
            threadLock.unlock();
        }
    }
}

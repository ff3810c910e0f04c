package io.github.randomfeatures.cli;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.nd4j.shade.guava.util.concurrent.Uninterruptibles;

/** While it is open, Ctrl-C or SIGTERM interrupts the thread that opened it, and the JVM waits for it to be closed. */
final class GracefulShutdown implements AutoCloseable {
    private static final long TIMEOUT_SECONDS = 30;

    private final CountDownLatch closed = new CountDownLatch(1);

    GracefulShutdown() {
        Thread owner = Thread.currentThread();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            if (closed.getCount() > 0) {
                owner.interrupt();
                Uninterruptibles.awaitUninterruptibly(closed, TIMEOUT_SECONDS, TimeUnit.SECONDS);
            }
        }));
    }

    @Override
    public void close() {
        closed.countDown();
    }
}
